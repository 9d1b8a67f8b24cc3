//! Cuts a model's reply into tests, and those into statements that parse.

use crate::engine::java::items::{self, Head, Item, items};
use crate::engine::java::lexer::{TokenKind, code_tokens, lexemes, strip_comments};
use crate::engine::java::parse::{Detail, parse};
use crate::engine::java::unit::Unit;
use crate::engine::search::record::Dropped;

const LONGEST_REPLY: usize = 1 << 16;
const MOST_TESTS: usize = 20;
const MOST_STATEMENTS: usize = 100;
const DEEPEST_CLASS: usize = 3;

#[derive(Debug, Default)]
pub struct Draft {
    /// As they stand after `import`.
    pub imports: Vec<String>,
    /// Each begins with the fields and the set-up of its class.
    pub tests: Vec<Vec<String>>,
    pub dropped: Vec<Dropped>,
    pub texts: Vec<String>,
    pub bodies: Vec<String>,
}

/// Without comments, and with one space between tokens.
pub fn normalised(code: &str) -> String {
    lexemes(code).join(" ")
}

fn parses(statement: &str) -> bool {
    let text = format!("class A {{ void a() {{\n{statement}\n}} }}");
    let written = |unit: &Unit| unit.types[0].methods.iter().filter(|it| !it.span.is_empty()).count();
    parse(String::new(), text, Detail::Bodies).is_ok_and(|unit| !unit.has_errors && written(&unit) == 1)
}

/// What stands between an item's braces, or after the first of them if it was cut off.
fn inside<'a>(item: &Item<'a>) -> Option<&'a str> {
    let open = code_tokens(item.text).find(|it| it.text == "{")?;
    Some(&item.text[open.span.end as usize..item.text.len() - usize::from(item.is_whole)])
}

/// The value of a literal without escapes but the usual few.
fn text_of(literal: &str) -> Option<String> {
    serde_json::from_str(&literal.replace("\\'", "'")).ok()
}

impl Draft {
    /// With `goes_on`, the reply continues a test method that the prompt has opened.
    pub fn of(reply: &str, goes_on: bool) -> Self {
        // Controls mark holes and classes in our templates, and an escape could hide a brace from us.
        let reply =
            &reply[..reply.floor_char_boundary(LONGEST_REPLY)].replace(|it: char| it.is_control() && it != '\n', " ");
        let (mut draft, code) = (Self::default(), items::code(reply));
        let blocks = match goes_on && !reply.trim_start().starts_with("```") {
            true => vec![format!("void test() {{{}", reply.split("```").next().unwrap_or_default())],
            false if reply.contains("```") => code.blocks.iter().map(|it| it.to_string()).collect(),
            // Statements with no class around them look like prose at first.
            false => vec![code.blocks.first().filter(|it| it.contains('{')).map_or(reply.clone(), |it| it.to_string())],
        };
        for block in blocks.iter().map(|it| strip_comments(it)) {
            let literals = code_tokens(&block).filter(|it| it.kind == TokenKind::Text);
            draft.texts.extend(literals.filter_map(|it| text_of(it.text)).filter(|it| !it.is_empty()));
            draft.members(&block, 0);
        }
        let mut seen = rustc_hash::FxHashSet::default();
        draft.texts.retain(|it| seen.insert(it.clone()));
        draft.tests.truncate(MOST_TESTS);
        draft
    }

    fn members(&mut self, text: &str, depth: usize) {
        let (mut shared, mut tests, mut loose) = (Vec::new(), Vec::new(), String::new());
        for item in items(text) {
            let head = Head::of(item.text);
            let is_method = head.ends_with("(") && head.has("void");
            match inside(&item) {
                _ if head.has("import") => {
                    let name = normalised(item.text).replace(" . ", ".").replace(" ;", "");
                    let name = name
                        .strip_prefix("import ")
                        .filter(|it| it.chars().all(|c| c.is_alphanumeric() || "._$* ".contains(c)));
                    self.imports
                        .extend(name.filter(|_| item.is_whole && parses_as_import(item.text)).map(String::from));
                }
                _ if head.has("package") => {}
                Some(members) if head.declared_type().is_some() && head.ends_with("{") => {
                    if depth < DEEPEST_CLASS {
                        self.members(members, depth + 1);
                    }
                }
                Some(body) if is_method && head.annotations.iter().any(|it| it.starts_with("Before")) => {
                    shared.extend(self.statements(body))
                }
                Some(body) if is_method => tests.push(body),
                Some(_) if head.ends_with("(") && ["public", "private", "static"].iter().any(|it| head.has(it)) => {}
                _ if depth == 0 => loose += item.text,
                _ => {
                    let is_modifier =
                        |word: &str| ["public", "protected", "private", "static", "final"].contains(&word);
                    let start =
                        head.words.iter().find(|it| !is_modifier(it.text)).map_or(0, |it| it.span.start as usize);
                    shared.extend(self.statements(&item.text[start..]));
                }
            }
        }
        for body in tests.into_iter().chain([&*loose]) {
            let own = self.statements(body);
            if !own.is_empty() {
                self.bodies.push(normalised(&own.join("\n")));
                self.tests.push([shared.clone(), own].concat());
            }
        }
    }

    fn statements(&mut self, body: &str) -> Vec<String> {
        let mut whole: Vec<String> = Vec::new();
        for item in items(body).into_iter().take(MOST_STATEMENTS) {
            let first = code_tokens(item.text).next().map_or("", |it| it.text);
            let is_after =
                |word: &str| whole.last().is_some_and(|it| code_tokens(it).next().is_some_and(|it| it.text == word));
            let goes_on = ["else", "catch", "finally", "."].contains(&first) || (first == "while" && is_after("do"));
            // A block that was cut off keeps the statements that it has.
            let text = match inside(&item)
                .filter(|_| !item.is_whole && !item.text.contains("->") && ["try", "for", "if"].contains(&first))
            {
                Some(cut) => {
                    let kept: String = items(cut).iter().filter(|it| it.is_whole).map(|it| it.text).collect();
                    let head = if first == "try" && code_tokens(item.text).nth(1).is_some_and(|it| it.text == "{") {
                        "{"
                    } else {
                        &item.text[..item.text.len() - cut.len()]
                    };
                    format!("{head}{kept} }}")
                }
                None => item.text.into(),
            };
            match whole.last_mut().filter(|_| goes_on) {
                Some(last) if item.is_whole => *last += &text,
                Some(last) => *last += if first == "catch" { " finally {}" } else { "" },
                None => whole.push(text),
            }
        }
        let is_sound = |it: &String| parses(it) && !code_tokens(it).any(|it| it.text == "\\");
        let (sound, broken): (Vec<_>, Vec<_>) = whole.iter().map(|it| dedented(it)).partition(is_sound);
        self.dropped.extend(broken.into_iter().map(|code| Dropped { code, reason: "it does not parse".into() }));
        sound
    }
}

fn parses_as_import(text: &str) -> bool {
    parse(String::new(), text.into(), Detail::Bodies).is_ok_and(|unit| !unit.has_errors && unit.imports.len() == 1)
}

/// Its last line tells how far the whole was indented.
fn dedented(statement: &str) -> String {
    let indent = |line: &str| line.len() - line.trim_start_matches(' ').len();
    let least = statement.trim().lines().skip(1).map(indent).last().unwrap_or(0);
    statement.trim().lines().map(|line| &line[indent(line).min(least)..]).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_class_in_prose_gives_each_test_with_its_set_up() {
        let draft = Draft::of(
            "Sure:\n```java\nimport java.util.List;\nclass ATest {\n  private final A a = new A(\"x\\n\");\n  \
             @BeforeEach void up() { a.open(); }\n  @Test void one() { if (a.f()) { a.g(); } else { a.h(); } a.f( ; }\n  \
             @Test void two() { a.g(1); // why\n try { a.h(); a.g(",
            false,
        );
        assert_eq!(draft.imports, ["java.util.List"]);
        assert_eq!(draft.tests[0], ["A a = new A(\"x\\n\");", "a.open();", "if (a.f()) { a.g(); } else { a.h(); }"]);
        assert_eq!(draft.tests[1][2..], ["a.g(1);", "{ a.h(); }"]);
        assert_eq!((draft.dropped[0].code.as_str(), &draft.texts[..]), ("a.f( ;", &["x\n".to_owned()][..]));
    }

    #[test]
    fn a_completion_ends_its_method_and_may_begin_more() {
        let draft = Draft::of("\n  A.f(1);\n}\n@Test\nvoid more() {\n  A.f(2);\n  A.f(", true);
        assert_eq!(draft.tests, [["A.f(1);"], ["A.f(2);"]]);
        assert_eq!(Draft::of("A a = new A();\na.f();", false).tests, [["A a = new A();", "a.f();"]]);
        assert!(Draft::of("I cannot help with that.", false).tests.is_empty());
    }

    proptest::proptest! {
        #![proptest_config(crate::engine::testing::seeded())]

        #[test]
        fn whatever_a_model_writes_each_statement_stays_in_its_method(
            reply in r#"(class A |void f\(\)|try |catch |a\.f\(\);|import a;|```|[{}();="é\n\x01]|\\u007d|/\*){0,25}"#,
            goes_on: bool,
        ) {
            for statement in Draft::of(&reply, goes_on).tests.concat() {
                let depth = |depth: i32, it: &&str| Some(depth + i32::from(*it == "{") - i32::from(*it == "}")).filter(|it| *it >= 0);
                assert_eq!(lexemes(&statement).iter().try_fold(0, depth), Some(0), "{statement}");
                assert!(!statement.contains('\u{1}'));
            }
        }
    }
}
