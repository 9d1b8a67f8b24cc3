//! Reading Python, which is tree-sitter's work, and finding a folder's modules.

pub mod folder;
pub mod literal;

use tree_sitter::{Node, Parser, Tree};

#[rustfmt::skip]
const KEYWORDS: [&str; 35] = [
    "False", "None", "True", "and", "as", "assert", "async", "await", "break", "class", "continue", "def", "del",
    "elif", "else", "except", "finally", "for", "from", "global", "if", "import", "in", "is", "lambda", "nonlocal",
    "not", "or", "pass", "raise", "return", "try", "while", "with", "yield",
];

pub fn is_keyword(word: &str) -> bool {
    KEYWORDS.contains(&word)
}

pub fn is_name(word: &str) -> bool {
    let is_word = word.chars().all(|it| it.is_alphanumeric() || it == '_');
    is_word && word.starts_with(|it: char| !it.is_numeric()) && !is_keyword(word)
}

pub fn parse(text: &str) -> Tree {
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_python::LANGUAGE.into()).expect("the grammar is pinned with the library");
    parser.parse(text, None).expect("a parser with a language and no time limit gives a tree")
}

/// Its named children, without comments.
pub fn parts(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).filter(|it| !it.is_extra() || it.is_error()).collect()
}

/// The node and all inside it, in the order of the text, but for the insides of those that are not `entered`.
pub fn walk<'a>(node: Node<'a>, entered: impl Fn(Node) -> bool) -> impl Iterator<Item = Node<'a>> {
    let (mut cursor, mut is_over) = (node.walk(), false);
    std::iter::from_fn(move || {
        let node = Some(cursor.node()).filter(|_| !is_over)?;
        if !(entered(node) && cursor.goto_first_child()) {
            while !is_over && !cursor.goto_next_sibling() {
                is_over = !cursor.goto_parent();
            }
        }
        Some(node)
    })
}

/// A whole string is one of them.
pub fn tokens(node: Node) -> impl Iterator<Item = Node> {
    walk(node, |it| it.kind() != "string").filter(|it| it.child_count() == 0 || it.kind() == "string")
}

/// Without comments, and with one space between tokens.
pub fn normalised(node: Node, text: &str) -> String {
    let words = tokens(node).filter(|it| it.kind() != "comment").map(|it| &text[it.byte_range()]);
    words.collect::<Vec<_>>().join(" ")
}

/// The name and the body of each function whose name begins with `test`.
pub fn tests<'a>(root: Node<'a>, text: &'a str) -> impl Iterator<Item = (&'a str, Node<'a>)> {
    walk(root, |it| it.kind() != "function_definition").filter(|it| it.kind() == "function_definition").filter_map(
        |it| {
            let name = &text[it.child_by_field_name("name")?.byte_range()];
            Some((name, it.child_by_field_name("body").filter(|_| name.starts_with("test"))?))
        },
    )
}

/// The text as the tokens that colour it. What lies between tree-sitter's is space.
#[cfg(feature = "gui")]
pub fn coloured(text: &str) -> Vec<super::java::lexer::Token<'_>> {
    use super::java::Span;
    use super::java::lexer::{Token, TokenKind};
    let (tree, mut all, mut at) = (parse(text), Vec::new(), 0);
    let mut add = |kind, end: usize| {
        all.extend(text.get(at..end).filter(|it| !it.is_empty()).map(|text| Token {
            kind,
            text,
            span: Span::new(std::mem::replace(&mut at, end) as u32, end as u32),
        }));
    };
    for node in tokens(tree.root_node()) {
        let kind = match node.kind() {
            "comment" => TokenKind::Comment,
            "string" => TokenKind::Text,
            "integer" | "float" => TokenKind::Number,
            _ if text[node.byte_range()].starts_with(|it: char| it.is_alphabetic() || it == '_') => TokenKind::Word,
            _ => TokenKind::Symbol,
        };
        add(TokenKind::Space, node.start_byte());
        add(kind, node.end_byte());
    }
    add(TokenKind::Space, text.len());
    all
}

#[cfg(all(test, feature = "gui"))]
mod tests {
    proptest::proptest! {
        #![proptest_config(crate::engine::testing::seeded())]

        #[test]
        fn colouring_loses_no_character(text in r#"(def f\(\):|if |"""|f"|['"{}#\\é1 \n\t(]|x){0,30}"#) {
            assert_eq!(super::coloured(&text).iter().map(|it| it.text).collect::<String>(), text);
        }
    }
}
