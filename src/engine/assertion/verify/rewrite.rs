//! Changing a test's source: the edits themselves, the import that an assertion needs, and the tests to leave out.

use crate::engine::java::ast::{Kind, Node};
use crate::engine::java::lexer::lexemes;
use crate::engine::java::unit::{MethodDecl, Unit};
use crate::engine::java::{Span, simple_name};

const JUNIT_4: &str = "org.junit.Assert";
const JUNIT_5: &str = "org.junit.jupiter.api.Assertions";
#[rustfmt::skip]
const IN_BOTH: [&str; 11] = [
    "assertArrayEquals", "assertEquals", "assertFalse", "assertNotEquals", "assertNotNull", "assertNotSame",
    "assertNull", "assertSame", "assertThrows", "assertTrue", "fail",
];
#[rustfmt::skip]
const IN_JUNIT_5: [&str; 7] = [
    "assertAll", "assertDoesNotThrow", "assertInstanceOf", "assertIterableEquals", "assertLinesMatch",
    "assertThrowsExactly", "assertTimeout",
];

/// Text in the place of a span, which is empty for an insertion.
#[derive(Clone, Debug, PartialEq)]
pub struct Edit(pub Span, pub String);

impl Edit {
    pub fn insert(at: u32, text: impl Into<String>) -> Self {
        Self(Span::new(at, at), text.into())
    }
}

/// Edits at one place keep their order. One that overlaps an earlier one is left out.
pub fn apply(source: &str, edits: impl IntoIterator<Item = Edit>) -> String {
    let (mut edits, mut text, mut from) = (edits.into_iter().collect::<Vec<_>>(), String::new(), 0);
    edits.sort_by_key(|edit| (edit.0.start, edit.0.end));
    for Edit(span, new) in edits {
        if span.start >= from {
            text.extend([Span::new(from, span.start).of(source), &new]);
            from = span.end;
        }
    }
    text + Span::new(from, source.len() as u32).of(source)
}

/// The innermost node that holds a span.
fn node_around(unit: &Unit, span: Span) -> Node<'_> {
    let root = unit.root();
    std::iter::successors(Some(root), |node| node.children().find(|child| child.span().contains(span)))
        .last()
        .unwrap_or(root)
}

/// The static import of the JUnit method that `assertion` calls, if the file lacks it. Any editor would add it.
pub fn import_for(unit: &Unit, assertion: &str) -> Option<Edit> {
    let [name, "(", ..] = lexemes(assertion)[..] else { return None };
    let is_junit_5 = unit.imports.iter().any(|import| import.path.starts_with("org.junit.jupiter."));
    let provides = |path: &str, wildcard| {
        if wildcard {
            ["Assert", "Assertions", "TestCase"].contains(&simple_name(path)) && path.contains("junit")
        } else {
            simple_name(path) == name
        }
    };
    let is_imported = unit.imports.iter().any(|import| import.is_static && provides(&import.path, import.wildcard));
    // A test of JUnit 3 may be a distant heir of `TestCase`, and then names JUnit nowhere.
    let is_inherited = (unit.types.iter().flat_map(|it| &it.supers))
        .any(|it| simple_name(&it.name) == "TestCase" || !unit.text.contains("org.junit."));
    if is_imported || is_inherited || !(IN_BOTH.contains(&name) || (is_junit_5 && IN_JUNIT_5.contains(&name))) {
        return None;
    }
    let line = format!("import static {}.{name};", if is_junit_5 { JUNIT_5 } else { JUNIT_4 });
    let heads =
        || unit.root().children().filter(|it| matches!(it.kind(), Kind::PackageDeclaration | Kind::ImportDeclaration));
    Some(match heads().filter(|it| it.text().starts_with("import static")).last().or(heads().last()) {
        Some(last) => Edit::insert(last.span().end, format!("\n{line}")),
        None => Edit::insert(0, line + "\n"),
    })
}

/// Empties the file's other tests, which makes it several times as quick to compile. Lines keep their numbers.
pub fn without_other_tests(unit: &Unit, test: Span) -> Vec<Edit> {
    let is_test = |method: &&MethodDecl| {
        method.modifiers.annotations.iter().any(|it| it.name.ends_with("Test")) && !method.span.contains(test)
    };
    let bodies = unit.types.iter().flat_map(|it| &it.methods).filter(is_test).filter_map(|method| method.body);
    let emptied =
        |body: Node| Edit(body.span(), format!("{{ throw null; {}}}", "\n".repeat(body.text().matches('\n').count())));
    bodies.map(|body| emptied(unit.node(body))).collect()
}

/// Leaves the other assertions running but unable to fail, and ends the test once the assertion has had its say.
/// Then it alone decides whether the test passes.
pub fn isolating(unit: &Unit, test: Span, assertion: Span, others: &[Span]) -> Vec<Edit> {
    let around: Vec<_> = std::iter::successors(Some(node_around(unit, assertion)), |node| node.parent())
        .take_while(|node| node.span() != test && test.contains(node.span()))
        .collect();
    // In a loop or a lambda, the assertion may run again.
    let runs_once =
        |node: &&Node| matches!(node.kind(), Kind::Block | Kind::IfStatement | Kind::TryStatement | Kind::CatchClause);
    let first = around.len() - around.iter().rev().take_while(runs_once).count();
    let last =
        around[first.saturating_sub(1)..].iter().find(|node| node.parent().is_some_and(|it| it.kind() == Kind::Block));
    let end = last.map_or(test.end, |statement| statement.span().end);

    let mut edits = Vec::new();
    for &other in others.iter().filter(|other| other.start < end && **other != assertion) {
        let node = node_around(unit, other);
        let statement = match node.kind() {
            Kind::AssertStatement => Some(node),
            _ => node.parent().filter(|parent| parent.kind() == Kind::ExpressionStatement),
        };
        if let Some(Span { start, end }) = statement.map(Node::span) {
            edits.extend([
                Edit::insert(start, "{ try { "),
                Edit::insert(end, " } catch (AssertionError ignored$) {} }"),
            ]);
        }
    }
    edits.extend(last.map(|_| Edit::insert(end, " if (true) return;")));
    edits
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::java::parse::{Detail, parse};
    use proptest::prelude::*;

    fn unit(text: &str) -> Unit {
        parse(String::new(), text.into(), Detail::Bodies).unwrap()
    }

    /// The assertion is `mine()`, and the others are `other()`.
    fn isolated(body: &str) -> String {
        let unit = unit(&format!("class T {{ void t() {{ {body} }} }}"));
        let spans = |name: &str| {
            unit.text
                .match_indices(name)
                .map(|(at, _)| Span::new(at as u32, (at + name.len()) as u32))
                .collect::<Vec<_>>()
        };
        let edits = isolating(&unit, unit.types[0].methods[0].span, spans("mine()")[0], &spans("other()"));
        let text = apply(&unit.text, edits);
        assert!(!self::unit(&text).has_errors, "{text}");
        let text = text
            .replace("{ try { other(); } catch (AssertionError ignored$) {} }", "SOFT")
            .replace("if (true) return;", "END");
        text["class T { void t() { ".len()..text.len() - 4].into()
    }

    #[test]
    fn a_test_ends_after_its_assertion_or_after_what_repeats_it() {
        assert_eq!(isolated("other(); mine(); other();"), "SOFT mine(); END other();");
        assert_eq!(isolated("try (R r = f()) { mine(); other(); }"), "try (R r = f()) { mine(); END other(); }");
        assert_eq!(isolated("while (a) { mine(); other(); } other();"), "while (a) { mine(); SOFT } END other();");
        assert_eq!(isolated("each(x -> mine()); other();"), "each(x -> mine()); END other();");
        assert_eq!(isolated("if (a) mine(); else other(); f();"), "if (a) mine(); else SOFT END f();");
        assert_eq!(isolated("E e = other(); E f = mine(); g();"), "E e = other(); E f = mine(); END g();");
    }

    #[test]
    fn only_a_missing_import_of_junit_is_added() {
        let added = |head: &str, assertion| {
            import_for(&unit(&format!("package a; {head} class T {{}}")), assertion).map(|it| it.1)
        };
        let five = "import org.junit.jupiter.api.Test;";
        assert_eq!(
            added(five, "assertNull(a)").unwrap(),
            "\nimport static org.junit.jupiter.api.Assertions.assertNull;"
        );
        assert_eq!(added("", "fail()").unwrap(), "\nimport static org.junit.Assert.fail;");
        assert_eq!(added("import static org.junit.Assert.*;", "assertNull(a)"), None);
        assert_eq!(added("import static b.C.assertNull;", "assertNull(a)"), None);
        assert_eq!(added(five, "assertMagic(a)"), None);
        assert_eq!(added("class U extends Base {}", "assertNull(a)"), None);
        assert!(added("import org.junit.Test; class U extends FileTestCase {}", "assertNull(a)").is_some());
    }

    proptest! {
        #![proptest_config(crate::engine::testing::seeded())]

        #[test]
        fn an_isolated_test_still_parses(wrappers in proptest::collection::vec(0..6_usize, 0..5)) {
            let forms = ["{ other(); # }", "if (a) #", "for (;;) { # other(); }", "try { # } finally { other(); }", "run(() -> { # });", "do # while (a);"];
            let body = wrappers.iter().fold("mine();".to_owned(), |inner, &at| forms[at].replace('#', &inner));
            prop_assert_eq!(isolated(&body).matches("END").count(), 1);
        }
    }
}
