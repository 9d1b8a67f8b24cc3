//! Finding the assertion in a model's reply, and comparing it with the developer's.

use crate::engine::java::lexer::{self, Token, TokenKind, code_tokens};
use similar::{Algorithm, DiffTag};

/// The first statement of a reply, without its semicolon, comments or code fence.
pub fn first_statement(reply: &str) -> String {
    let fenced = reply.split_once("```").filter(|(before, _)| !before.contains('('));
    let code = fenced.map_or(reply, |(_, inside)| inside.trim_start_matches("java"));
    let code = code.split("```").next().unwrap_or_default().trim().trim_matches('`');
    let mut depth = 0;
    let mut ends = |token: &Token| {
        depth += i32::from(matches!(token.text, "(" | "[" | "{")) - i32::from(matches!(token.text, ")" | "]" | "}"));
        depth < 0 || (depth == 0 && token.text == ";")
    };
    let end = code_tokens(code).find(&mut ends).map_or(code.len(), |token| token.span.start as usize);
    lexer::strip_comments(&code[..end]).trim().into()
}

/// An assertion as a dataset holds it.
pub fn without_semicolon(statement: &str) -> &str {
    statement.trim().trim_end_matches(';').trim_end()
}

/// Code on one line. Strings keep their spaces.
pub fn on_one_line(code: &str) -> String {
    lexer::tokens(code).map(|token| if token.kind == TokenKind::Space { " " } else { token.text }).collect()
}

/// A method without the indentation that it had in its class, which is that of its last line.
pub fn dedented(method: &str) -> String {
    let last = method.rsplit('\n').next().unwrap_or_default();
    method.replace(&format!("\n{}", &last[..last.len() - last.trim_start().len()]), "\n")
}

/// Whether a token is a name or a keyword.
pub fn is_word(token: &str) -> bool {
    token.starts_with(|c: char| c.is_alphabetic() || "_$".contains(c))
}

fn words(code: &str) -> Vec<&str> {
    code_tokens(code).map(|token| token.text).collect()
}

/// Whether two assertions have the same Java tokens.
pub fn same(a: &str, b: &str) -> bool {
    words(a) == words(b)
}

/// Whether an assertion's tokens already stand in its test's prefix.
pub fn repeats(prefix: &str, assertion: &str) -> bool {
    let assertion = words(assertion);
    !assertion.is_empty() && words(prefix).windows(assertion.len()).any(|earlier| earlier == assertion)
}

/// A prediction's key covers its triple and its tokens. So when two models write the same
/// assertion, one label serves both.
pub fn key(triple: &str, predicted: &str) -> String {
    let hash = blake3::hash(format!("{triple}\0{}", words(predicted).join("\0")).as_bytes());
    format!("p{}", &hash.to_hex()[..23])
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edit {
    Same,
    /// Only the developer wrote it.
    Missing,
    /// Only the model wrote it.
    Extra,
}

/// The runs of tokens that turn `expected` into `predicted`, each with the spaces before it.
pub fn diff(expected: &str, predicted: &str) -> Vec<(Edit, String)> {
    let (old, new): (Vec<_>, Vec<_>) = (code_tokens(expected).collect(), code_tokens(predicted).collect());
    let run = |text: &str, tokens: &[Token], range: std::ops::Range<usize>| {
        let end_of = |count: usize| count.checked_sub(1).map_or(0, |last| tokens[last].span.end as usize);
        text[end_of(range.start)..end_of(range.end)].to_owned()
    };
    let mut runs = Vec::new();
    for step in similar::capture_diff_slices(Algorithm::Myers, &words(expected), &words(predicted)) {
        let (tag, before, after) = step.as_tag_tuple();
        if tag == DiffTag::Equal {
            runs.push((Edit::Same, run(predicted, &new, after)));
        } else {
            runs.extend([(Edit::Missing, run(expected, &old, before)), (Edit::Extra, run(predicted, &new, after))]);
        }
    }
    runs.retain(|(_, text)| !text.is_empty());
    runs
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn the_assertion_is_found_however_it_is_wrapped() {
        let assertion = r#"assertThrows(E.class, () -> { f(";"); })"#;
        for reply in ["#", "#;", " #; // done\nmore();", "`#;`", "```java\n#;\n```", "Here it is:\n```\n#\n```", "#\n}"]
        {
            assert_eq!(first_statement(&reply.replace('#', assertion)), assertion, "{reply}");
        }
    }

    #[test]
    fn layout_is_no_difference_but_a_space_in_a_string_is() {
        assert!(same("f(a,\n  b)", "f( a, b )"));
        assert_eq!(key("t", "f(a,b)"), key("t", "f(a, b)"));
        assert!(!same(r#"f("a b")"#, r#"f("a  b")"#));
        assert_ne!(key("t", "f(a)"), key("u", "f(a)"));
    }

    #[test]
    fn a_repeat_is_of_whole_tokens_of_code() {
        let prefix = r#"assertTrue(a.has( 1 )); /* assertNull(a); */ log("fail()"); <AssertPlaceHolder>;"#;
        assert!(repeats(prefix, "assertTrue(a.has(1))"));
        for other in ["assertTrue(a.has(2))", "True(a.has(1))", "assertNull(a)", "fail()", ""] {
            assert!(!repeats(prefix, other), "{other}");
        }
    }

    #[test]
    fn a_method_moves_to_the_margin() {
        assert_eq!(dedented("void f() {\n\t\tg();\n\t}"), "void f() {\n\tg();\n}");
    }

    #[test]
    fn a_diff_marks_whole_tokens() {
        let runs = diff("assertEquals(10, size())", "assertEquals(11, size())");
        let expected =
            [(Edit::Same, "assertEquals("), (Edit::Missing, "10"), (Edit::Extra, "11"), (Edit::Same, ", size())")];
        assert_eq!(runs, expected.map(|(edit, text)| (edit, text.to_owned())));
    }

    proptest! {
        #![proptest_config(crate::engine::testing::seeded())]

        #[test]
        fn a_diff_holds_the_prediction(expected in "[ab(), é]{0,30}", reply in "[ab(), é;`\"/*{}\n]{0,40}") {
            let predicted = first_statement(&reply);
            let kept = diff(&expected, &predicted).into_iter().filter(|(edit, _)| *edit != Edit::Missing);
            prop_assert!(same(&kept.map(|(_, text)| text).collect::<String>(), &predicted));
        }
    }
}
