//! Dropping candidates that do not parse, or that use names which their test does not have.

use super::Answer;
use crate::engine::assertion::dataset::Example;
use crate::engine::assertion::text::is_word;
use crate::engine::java::index::is_jdk_type;
use crate::engine::java::lexer::{TokenKind, code_tokens, is_keyword, lexemes};
use crate::engine::java::parse::{Detail, parse};
use crate::engine::mining::triple::PLACEHOLDER;
use rustc_hash::FxHashSet;

/// The classes of assertions, and the first names of packages.
const QUALIFIERS: [&str; 16] = [
    "Assert",
    "Assertions",
    "TestCase",
    "MatcherAssert",
    "Matchers",
    "CoreMatchers",
    "Truth",
    "Mockito",
    "org",
    "com",
    "net",
    "io",
    "java",
    "javax",
    "jakarta",
    "junit",
];

pub fn vet(answer: Answer, example: &Example) -> Answer {
    let (scope, mut first_flaw, before) = (Scope::of(example), None, answer.candidates.len());
    let mut candidates = answer.candidates;
    candidates.retain(|candidate| {
        let flaw = match parses(&candidate.text) {
            true => scope.stranger(&candidate.text).map(|name| format!("{name} is not in scope")),
            false => Some("it does not parse".into()),
        };
        flaw.map(|flaw| _ = first_flaw.get_or_insert(flaw)).is_none()
    });
    let dropped = |flaw| format!("dropped {} of {before}, the first because {flaw}", before - candidates.len());
    Answer { note: first_flaw.map_or(answer.note, dropped), candidates }
}

/// As a statement that can check something: a call, an `assert`, or an annotation's `expected = …`.
pub fn parses(code: &str) -> bool {
    let tokens = lexemes(code);
    let checks = matches!(tokens[..], ["assert", ..] | ["expected" | "expectedExceptions", "=", ..] | [.., ")"]);
    let source = format!("class C {{ void m() {{ {code}\n; }} }}");
    checks && parse(String::new(), source, Detail::Bodies).is_ok_and(|unit| !unit.has_errors)
}

struct Scope<'a> {
    /// The names in the test and its file.
    own: FxHashSet<&'a str>,
    /// Of the names around the focal method, the test can use the types, but not the variables.
    around: FxHashSet<&'a str>,
}

impl<'a> Scope<'a> {
    fn of(example: &'a Example) -> Self {
        let words =
            |code: &'a str| code_tokens(code).filter(|token| token.kind == TokenKind::Word).map(|token| token.text);
        let own = example.prefix.split(PLACEHOLDER).flat_map(words).chain(example.scope.split(' ')).chain(QUALIFIERS);
        let described = example.summary.split(|c: char| !c.is_alphanumeric() && c != '_');
        Self {
            own: own.collect(),
            around: words(&example.focal).chain(example.class.split('.')).chain(described).collect(),
        }
    }

    /// The first variable or type that is not known. Members and calls would need types to resolve, and pass.
    fn stranger<'c>(&self, code: &'c str) -> Option<&'c str> {
        let tokens = lexemes(code);
        let is_name = |token: &str| is_word(token) && !is_keyword(token);
        let is_type = |token: &str| token.starts_with(char::is_uppercase) && token.contains(char::is_lowercase);
        let mut declared = FxHashSet::default();
        for (at, &token) in tokens.iter().enumerate().filter(|(_, token)| is_name(token)) {
            let (before, after) = (at.checked_sub(1).map_or("", |before| tokens[before]), &tokens[at + 1..]);
            let rest_of_list = after.iter().take_while(|&&next| next == "," || is_name(next)).count();
            let is_parameter =
                matches!(after, ["->", ..]) || (!is_type(token) && matches!(after[rest_of_list..], [")", "->", ..]));
            if is_parameter
                || matches!(after, ["=" | ":", ..])
                    && (at == 0 || is_name(before) || is_keyword(before) || [">", "]"].contains(&before))
            {
                declared.insert(token);
            }
            let is_member = [".", "::"].contains(&before) || (after.first() == Some(&"(") && before != "new");
            let is_known_type = is_type(token) && (self.around.contains(token) || is_jdk_type(token));
            if !(is_member || is_known_type || self.own.contains(token) || declared.contains(token)) {
                return Some(token);
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::assertion::generator::Candidate;
    use proptest::prelude::*;

    fn note(text: &str) -> String {
        let example = Example {
            prefix: "void t() { Shelf shelf = make(); <AssertPlaceHolder>; }".into(),
            focal: "Book find(String title) { return books.get(title); }".into(),
            class: "lend.Library".into(),
            scope: "LIMIT clock".into(),
            ..Example::default()
        };
        let vetted = vet(
            Answer { candidates: vec![Candidate { text: text.into(), score: None }], note: String::new() },
            &example,
        );
        assert_eq!(vetted.candidates.is_empty(), !vetted.note.is_empty());
        vetted.note
    }

    #[test]
    fn what_the_test_can_name_stays() {
        for sound in [
            "assertEquals(LIMIT, shelf.size(clock))",
            "org.junit.Assert.assertEquals(new Book(\"title\"), Library.open().first)",
            "assertThrows(IllegalStateException.class, () -> { int n = 1; shelf.take(n); })",
            "assertTrue(shelf.all((a, b) -> a == b) && shelf.any(x -> x.is(String::trim)))",
            "expected = NullPointerException.class",
            "assert shelf != null",
        ] {
            assert_eq!(note(sound), "", "{sound}");
        }
    }

    #[test]
    fn the_rest_goes_with_its_reason() {
        for (flawed, reason) in [
            ("assertEquals(title, shelf.name())", "title is not in scope"),
            ("assertNull(new Crate())", "Crate is not in scope"),
            ("assertEquals(MAX, 1)", "MAX is not in scope"),
            ("assertTrue(shelf.isEmpty()", "it does not parse"),
            ("assertEquals(1,, 2)", "it does not parse"),
            ("shelf", "it does not parse"),
            ("", "it does not parse"),
        ] {
            assert_eq!(note(flawed), format!("dropped 1 of 1, the first because {reason}"));
        }
    }

    proptest! {
        #![proptest_config(crate::engine::testing::seeded())]

        #[test]
        fn what_stays_has_balanced_brackets(text in r"(f|shelf|x|\(|\)|,|->|\{|\}|=|é| ){0,14}") {
            prop_assert!(!note(&text).is_empty() || text.matches('(').count() == text.matches(')').count());
        }
    }
}
