//! Unique words. CK splits the source as Eclipse prints it, at spaces and some marks, and drops each piece
//! that still holds another mark. So whether a name counts depends on what is printed next to it.

use super::file::{is_class, own};
use crate::engine::java::Span;
use crate::engine::java::ast::{Kind, Node, Role};
use crate::engine::java::lexer::{Token, TokenKind, code_tokens, is_keyword};
use crate::engine::java::unit::Unit;
use rustc_hash::FxHashSet;

const SEPARATORS: &str = " \t\n(){}=>&|!+*/-;";
/// Keywords that are not on CK's list.
const SURVIVORS: [&str; 7] = ["assert", "enum", "strictfp", "var", "null", "true", "false"];

/// The pieces of a file that count, by offset. Those of a Javadoc comment are at the start of its declaration.
pub struct Words<'a>(Vec<(u32, &'a str)>);

impl<'a> Words<'a> {
    pub fn new(unit: &'a Unit) -> Self {
        let (mut found, mut spaces) = (Vec::new(), FxHashSet::default());
        for node in unit.root().descendants() {
            spaces.extend(spaces_in(node));
            let doc = is_documentable(node).then(|| unit.doc(node)).flatten();
            found.extend(doc.into_iter().flat_map(|doc| pieces(doc.of(&unit.text))).map(|it| (node.span().start, it)));
        }
        let tokens: Vec<_> = code_tokens(&unit.text).collect();
        let text = |at: Option<usize>| at.and_then(|at| tokens.get(at)).map_or("", |token| token.text);
        for (at, &Token { kind, text: own, span }) in tokens.iter().enumerate() {
            let (before, after) = (text(at.checked_sub(1)), text(Some(at + 1)));
            let joins_before = match before {
                "." => text(at.checked_sub(2)) != ".",
                ":" => text(at.checked_sub(2)) == ":",
                _ => matches!(before, "," | "<" | "[" | "@" | "~"),
            };
            let joins_after = matches!(after, "." | "," | "<" | "[" | "]" | ":" | "%" | "^");
            let is_joined =
                (joins_before && !spaces.contains(&span.start)) || (joins_after && !spaces.contains(&span.end));
            if kind == TokenKind::Text || (kind != TokenKind::Symbol && !is_joined) {
                found.extend(pieces(own).map(|piece| (span.start, piece)));
            }
        }
        found.sort_by_key(|&(offset, _)| offset);
        Self(found)
    }

    /// A class's words leave out the classes in it.
    pub fn of_class(&self, class: Node) -> usize {
        self.count(class.span(), own(class).filter(|&it| is_class(it)).map(Node::span).collect())
    }

    /// A method's leave out only its local classes. Printed alone, it has no space after a parameter's comma.
    pub fn of_method(&self, method: Node) -> usize {
        let joined = method.list(Role::Parameters).skip(1).map(|it| Span::new(it.span().start, it.span().start + 1));
        let local = own(method).filter(|&it| is_class(it) && it.kind().declares_type());
        self.count(method.span(), joined.chain(local.map(Node::span)).collect())
    }

    /// `holes` are in order.
    fn count(&self, span: Span, holes: Vec<Span>) -> usize {
        let before = |offset| self.0.partition_point(|&(at, _)| at < offset);
        let starts = std::iter::once(span.start).chain(holes.iter().map(|hole| hole.end));
        let ends = holes.iter().map(|hole| hole.start).chain([span.end]);
        let kept = starts.zip(ends).flat_map(|(start, end)| self.0.get(before(start)..before(end)).unwrap_or_default());
        kept.flat_map(|(_, piece)| split(piece)).collect::<FxHashSet<_>>().len()
    }
}

fn is_documentable(node: Node) -> bool {
    super::class::is_method(node)
        || node.kind().declares_type()
        || matches!(node.kind(), Kind::FieldDeclaration | Kind::EnumConstant | Kind::AnnotationTypeElementDeclaration)
}

/// The offsets at which a space is printed between a child of `node` and a mark that does not separate.
fn spaces_in(node: Node<'_>) -> impl Iterator<Item = u32> {
    let (before, after) = match node.kind() {
        Kind::BinaryExpression | Kind::TernaryExpression | Kind::EnhancedForStatement | Kind::AssertStatement => {
            (true, true)
        }
        Kind::FieldDeclaration
        | Kind::LocalVariableDeclaration
        | Kind::ForStatement
        | Kind::Throws
        | Kind::TypeList => (true, false),
        _ => (false, false),
    };
    let stands_apart =
        |child: Node| matches!(child.kind(), Kind::FormalParameter | Kind::SpreadParameter | Kind::EnumConstant);
    let (first, last) = (node.span().start, node.span().end);
    node.children().flat_map(move |child| {
        let Span { start, end } = child.span();
        let before = (before && start != first) || stands_apart(child);
        before.then_some(start).into_iter().chain((after && end != last).then_some(end))
    })
}

fn pieces(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| SEPARATORS.contains(c)).filter(|piece| {
        piece.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
            && !piece.bytes().all(|byte| byte.is_ascii_digit())
            && (!is_keyword(piece) || SURVIVORS.contains(piece))
            && *piece != "String"
    })
}

/// Cuts before each capital and at each underscore, even where that leaves an empty word.
fn split(piece: &str) -> impl Iterator<Item = &str> {
    let cuts = piece.bytes().enumerate().skip(1).filter(|(_, byte)| *byte == b'_' || byte.is_ascii_uppercase());
    let mut from = 0;
    cuts.chain([(piece.len(), 0)]).map(move |(at, byte)| {
        let word = &piece[from..at];
        from = at + usize::from(byte == b'_');
        word
    })
}
