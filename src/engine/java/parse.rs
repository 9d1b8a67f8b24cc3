//! From bytes to a [`Unit`], within stated limits.

use super::ast::{Ast, Kind, Role, Slot};
use super::condense::{self, Condensed};
use super::lexer::{self, Token, TokenKind, code_tokens};
use super::unit::Unit;
use super::{Span, declare, repair};
use std::cell::RefCell;
use std::ops::ControlFlow;
use std::sync::LazyLock;
use tree_sitter::{Language, ParseOptions, ParseState, Parser, Tree};

pub const MAX_FILE_BYTES: u64 = 4 << 20;
/// The deepest nesting of brackets that is read.
pub const MAX_NESTING: usize = 500;
/// The deepest syntax tree that is read. A long `a + b + …` is as deep as it is long.
pub const MAX_TREE_DEPTH: usize = 5_000;
/// The stack that a thread needs to recurse over trees within the limits above.
pub const STACK_BYTES: usize = 256 << 20;

/// A thread for each core, with stacks of [`STACK_BYTES`].
pub fn threads() -> std::io::Result<rayon::ThreadPool> {
    rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build().map_err(std::io::Error::other)
}

#[derive(Debug, thiserror::Error, PartialEq, Eq)]
pub enum Refusal {
    #[error("larger than the limit of {} MiB", MAX_FILE_BYTES >> 20)]
    TooLarge,
    #[error("a binary file")]
    Binary,
    #[error("brackets nested deeper than the limit of {MAX_NESTING}")]
    TooNested,
    #[error("an expression or statement nested deeper than the limit of {MAX_TREE_DEPTH}")]
    TooDeep,
    #[error("too far from Java for the parser to recover")]
    Unparsable,
}

/// How much of a file to keep.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    /// Bodies are empty, and syntax errors in them may go unnoticed.
    Declarations,
    Bodies,
}

/// The text of a source file, with `\n` line ends.
pub fn decode(bytes: &[u8]) -> Result<String, Refusal> {
    let (text, _, _) = encoding_rs::UTF_8.decode(bytes);
    // A literal or a comment may hold any character.
    if text.contains('\0') && code_tokens(&text).any(|token| token.text == "\0") {
        return Err(Refusal::Binary);
    }
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into_owned() })
}

pub fn parse(path: String, text: String, detail: Detail) -> Result<Unit, Refusal> {
    if text.len() as u64 > MAX_FILE_BYTES {
        return Err(Refusal::TooLarge);
    }
    let Scan { mut tokens, comments, mut has_errors, unclosed_braces } = scan(&text)?;
    if unclosed_braces > 0 {
        tokens = repair::close_braces(&tokens, unclosed_braces);
    } else if detail == Detail::Declarations && !has_errors {
        condense::drop_bodies(&mut tokens);
    }
    let mut input = Condensed::new(&tokens);
    let mut tree = run_parser(&input.bytes)?;
    if tree.root_node().has_error() && repair::drop_grammar_gaps(&mut tokens) {
        input = Condensed::new(&tokens);
        tree = run_parser(&input.bytes)?;
    }
    has_errors |= tree.root_node().has_error();
    let ast = Ast { slots: lower(&tree, &input)?, comments };
    Ok(declare::unit(path, text, ast, has_errors))
}

/// What the lexer alone can tell of a file.
#[derive(Default)]
struct Scan<'t> {
    tokens: Vec<Token<'t>>,
    comments: Vec<Span>,
    /// A literal, a comment or a bracket lacks its other end.
    has_errors: bool,
    unclosed_braces: usize,
}

fn scan(text: &str) -> Result<Scan<'_>, Refusal> {
    let mut scan = Scan { tokens: Vec::with_capacity(text.len() / 8), ..Scan::default() };
    let (mut braces, mut others) = (0_isize, 0_isize);
    for token in lexer::tokens(text) {
        match (token.kind, token.text) {
            (TokenKind::Space, _) => continue,
            (TokenKind::Comment | TokenKind::Text, _) if repair::is_unclosed(&token) => {
                scan.has_errors = true;
                continue;
            }
            (TokenKind::Comment, _) => {
                scan.comments.push(token.span);
                continue;
            }
            (TokenKind::Symbol, "{") => braces += 1,
            (TokenKind::Symbol, "}") => braces -= 1,
            (TokenKind::Symbol, "(" | "[") => others += 1,
            (TokenKind::Symbol, ")" | "]") => others -= 1,
            _ => {}
        }
        if braces + others > MAX_NESTING as isize {
            return Err(Refusal::TooNested);
        }
        scan.tokens.push(token);
    }
    scan.has_errors |= (braces, others) != (0, 0);
    scan.unclosed_braces = braces.max(0).unsigned_abs();
    Ok(scan)
}

struct Grammar {
    language: Language,
    kinds: Vec<Kind>,
    roles: Vec<Role>,
}

static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| {
    let language = Language::from(tree_sitter_java::LANGUAGE);
    let kind = |id| match language.node_kind_for_id(id) {
        Some(name) if language.node_kind_is_named(id) => name.parse().unwrap_or(Kind::Other),
        _ => Kind::Token,
    };
    let role = |id| language.field_name_for_id(id).and_then(|name| name.parse().ok());
    Grammar {
        kinds: (0..language.node_kind_count() as u16).map(kind).collect(),
        roles: (0..=language.field_count() as u16).map(|id| role(id).unwrap_or(Role::None)).collect(),
        language,
    }
});

fn run_parser(bytes: &[u8]) -> Result<Tree, Refusal> {
    thread_local!(static PARSER: RefCell<Parser> = RefCell::new(Parser::new()));
    PARSER.with_borrow_mut(|parser| {
        parser.set_language(&GRAMMAR.language).map_err(|_| Refusal::Unparsable)?;
        // tree-sitter reports progress every hundred operations, and Java takes fewer than two a
        // byte. Counting reports, not seconds, gives the same verdict on every machine.
        let mut budget = 1_000 + bytes.len() / 10;
        let mut spend = |_: &ParseState| match budget.checked_sub(1) {
            Some(left) => {
                budget = left;
                ControlFlow::Continue(())
            }
            None => ControlFlow::Break(()),
        };
        let options = ParseOptions::new().progress_callback(&mut spend);
        let mut read = |at: usize, _| bytes.get(at..).unwrap_or_default();
        parser.parse_with_options(&mut read, None, Some(options)).ok_or(Refusal::Unparsable)
    })
}

fn lower(tree: &Tree, input: &Condensed) -> Result<Vec<Slot>, Refusal> {
    let grammar = &*GRAMMAR;
    let mut slots: Vec<Slot> = Vec::with_capacity(tree.root_node().descendant_count());
    let mut open: Vec<u32> = Vec::new();
    let mut cursor = tree.walk();
    loop {
        let node = cursor.node();
        let kind = grammar.kinds.get(node.kind_id() as usize).copied().unwrap_or(Kind::Error);
        if kind != Kind::Token {
            let (at, span) = (slots.len() as u32, input.source_span(node.start_byte(), node.end_byte()));
            let role = grammar.roles[cursor.field_id().map_or(0, |id| id.get() as usize)];
            slots.push(Slot { kind, role, span, parent: open.last().copied().unwrap_or(0), after: at + 1 });
            if node.named_child_count() > 0 && cursor.goto_first_child() {
                open.push(at);
                if open.len() > MAX_TREE_DEPTH {
                    return Err(Refusal::TooDeep);
                }
                continue;
            }
        }
        while !cursor.goto_next_sibling() {
            let Some(done) = open.pop() else {
                slots.shrink_to_fit();
                return Ok(slots);
            };
            slots[done as usize].after = slots.len() as u32;
            cursor.goto_parent();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn unit(text: &str) -> Result<Unit, Refusal> {
        parse("A.java".into(), text.into(), Detail::Bodies)
    }

    #[test]
    fn gaps_in_the_grammar_are_no_errors() {
        for member in [
            "void f(String @A ... xs) {}",
            "int f(Object o) { return switch (o) { case final S s -> 1; default -> 0; }; }",
            "boolean f(Object o) { return o instanceof Outer.C(String id); }",
        ] {
            let unit = unit(&format!("class A {{ {member} void g() {{}} }}")).unwrap();
            assert!(!unit.has_errors, "{member}");
            let names: Vec<_> = unit.types[0].methods.iter().map(|method| &*method.name).collect();
            assert_eq!(names, ["f", "g", "<init>"]);
        }
    }

    #[test]
    fn declarations_are_the_same_with_or_without_bodies() {
        let text = r#"@A({1, 2}) class A { static { int x; } int[] xs = {1}; Object o = f(new B() { int hidden; });
            /** Doc. */ void record(String s) { if (a) { g("}", '{'); } }
            enum E { X { void f() {} }, Y(1) {}; void g() { } } record R(@B({}) int x) { R { h(A.class); } }
            @interface N { int[] v() default {}; } }"#;
        let outline = |detail| {
            let unit = parse("A.java".into(), text.into(), detail).unwrap();
            assert!(!unit.has_errors);
            let methods = unit.types.iter().flat_map(|decl| decl.methods.iter().map(move |method| (decl, method)));
            methods.map(|(decl, it)| (decl.name.clone(), decl.fields.len(), it.span, it.doc)).collect::<Vec<_>>()
        };
        assert_eq!(outline(Detail::Declarations), outline(Detail::Bodies));
        assert_eq!(outline(Detail::Declarations)[0].2.of(text), r#"void record(String s) { if (a) { g("}", '{'); } }"#);
    }

    #[test]
    fn limits_refuse_with_their_reason() {
        let nested = format!("class A {{ int x = {}1{}; }}", "(".repeat(10_000), ")".repeat(10_000));
        assert_eq!(unit(&nested).unwrap_err(), Refusal::TooNested);
        let deep = format!("class A {{ boolean x = {}true; }}", "!".repeat(10_000));
        assert_eq!(unit(&deep).unwrap_err(), Refusal::TooDeep);
        assert_eq!(decode(b"\xCA\xFE\xBA\xBE\0\0").unwrap_err(), Refusal::Binary);
        assert!(unit(&format!("class A {{ String s = \"{}\"; }}", "(".repeat(10_000))).is_ok());
    }
}
