use super::Repair::*;
use super::*;
use crate::engine::java::parse::{Detail, parse};
use crate::engine::testing::seeded;

const ONE: &str = "@Test void one() { assertTrue(new Tree().ok()); }";
const TWO: &str = "@Test void two() { assertFalse(new Tree().has(\"}```\")); }";
const IMPORTS: &str = "import org.junit.jupiter.api.Test;\nimport static org.junit.jupiter.api.Assertions.*;\n";

fn target() -> Target {
    Target { package: "p".into(), names: vec!["Tree".into()], imports: vec!["q.Key".into()], junit: JUnit::Five }
}

/// The source of the replies merged, which has to be well formed.
#[track_caller]
fn check(replies: &[&str], members: &[&str], repairs: &[Repair]) -> String {
    let (mut suite, mut found) = (Suite::default(), BTreeSet::new());
    for reply in replies {
        let extraction = Extraction::of(reply, &target());
        suite.merge(extraction.suite, &target());
        found = extraction.repairs;
    }
    let source = suite.source(&target());
    assert_eq!(suite.members.iter().map(|it| &*it.name).collect::<Vec<_>>(), members, "{source}");
    assert_eq!(Vec::from_iter(found), repairs, "{source}");
    let unit = parse(String::new(), source.clone(), Detail::Bodies).unwrap();
    let top: Vec<_> = unit.types.iter().filter(|it| it.outer.is_none()).map(|it| &*it.name).collect();
    assert!(!unit.has_errors && unit.package == "p" && top == ["TreeGeneratedTest"], "{source}");
    source
}

#[test]
fn a_clean_reply_needs_no_repair() {
    let class = format!("package other;\n{IMPORTS}class T {{\n  {ONE}\n  {TWO}\n}}");
    for reply in [format!("```java\n{class}\n```"), format!("```\r\n{class}```\r\n"), class] {
        assert!(check(&[&reply], &["one", "two"], &[]).contains(TWO));
    }
}

#[test]
fn prose_thoughts_and_other_languages_are_left_out() {
    let class = format!("{IMPORTS}class T {{ {ONE} }}");
    for reply in [
        format!("Here's one: ```java\n{class}\n```\nRun it:\n```sh\nmvn test;\n```"),
        format!("<think>\n```java\n{TWO}\n```\n</think>Sure, it's this.\n{class}\nThat's all."),
    ] {
        check(&[&reply], &["one"], &[Prose]);
    }
}

#[test]
fn several_blocks_and_loose_methods_make_one_class() {
    let reply = format!("```java\n{IMPORTS}{ONE}\n```\n```java\n{TWO}\n```\n```java\nnew Tree().add(1);\n```");
    check(&[&reply], &["one", "two"], &[SeveralBlocks, NoClass]);
}

#[test]
fn imports_are_added_for_the_junit_that_is_meant() {
    let body = "{ List<Key> keys = null; assertNull(keys); } }";
    let five = check(&[&format!("class T {{ @Test void a() {body}")], &["a"], &[MissingImports]);
    for import in ["static org.junit.jupiter.api.Assertions.*", "org.junit.jupiter.api.*", "java.util.*", "q.Key"] {
        assert!(five.contains(&format!("import {import};")), "{five}");
    }
    for start in ["import org.junit.Test;\nclass T { @Test", "class T { @Test(expected = Error.class)"] {
        let four = check(&[&format!("{start} public void a() {body}")], &["a"], &[MissingImports]);
        assert!(four.contains("import static org.junit.Assert.*;") && !four.contains("jupiter"), "{four}");
    }
}

#[test]
fn a_cut_off_end_loses_only_the_unfinished_member() {
    let whole = format!("```java\n{IMPORTS}class T {{\n{ONE}\n{TWO}");
    for end in whole.len() - TWO.len()..whole.len() {
        // Cut just after them, the backticks in the literal read as a fence.
        if !whole[..end].ends_with("```") {
            check(&[&whole[..end]], &["one"], &[CutOff]);
        }
    }
}

#[test]
fn a_copy_of_the_subject_never_takes_its_place() {
    let copy = "class Tree { boolean ok() { return true; } }";
    for reply in [
        format!("{IMPORTS}import com.example.Tree;\n{copy}\nclass T {{ {ONE} }}"),
        format!("{IMPORTS}class T {{ static {copy} {ONE} }}"),
        format!("{IMPORTS}class Tree {{ boolean ok() {{ return true; }} {ONE} }}"),
    ] {
        assert!(!check(&[&reply], &["one"], &[SubjectCopied]).contains("example"));
    }
}

#[test]
fn helpers_are_nested_and_the_class_keeps_its_head() {
    let reply = format!(
        "{IMPORTS}public class Aid {{ int[] a = {{1}}; }}\n@SuppressWarnings({{\"x\"}}) class T extends B {{ \
         int[] n = {{1, 2}}; T() {{ }} {ONE} }}"
    );
    let source = check(&[&reply], &["Aid", "n", "T", "one"], &[]);
    for part in ["static class Aid", "\"x\"})\npublic class TreeGeneratedTest extends B {", "TreeGeneratedTest() {"] {
        assert!(source.contains(part), "{source}");
    }
}

#[test]
fn merging_drops_repeats_numbers_namesakes_and_keeps_overloads() {
    let first = format!("{IMPORTS}class T {{ int n = 1; void aid(int a) {{ }} {ONE} }}");
    let second = format!(
        "import org.junit.Test;\nimport static org.junit.Assert.*;\nclass U {{ int n = 2; void aid(int b) {{ n++; }} \
         void aid(long a) {{ }} {} {} }}",
        ONE.replace("one", "again"),
        TWO.replace("two", "one")
    );
    let source = check(&[&first, &second], &["n", "aid", "one", "aid", "one2"], &[]);
    assert!(source.contains("n = 1") && source.contains("void one2()") && !source.contains("org.junit.Test"));
}

#[test]
fn a_refusal_has_no_code() {
    for reply in ["", "I can't write tests for this; sorry.", "```java\n```", "```python\nprint(1)\n```"] {
        assert!(!Extraction::of(reply, &target()).has_code, "{reply}");
    }
}

proptest::proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_reply_gives_a_suite_that_merging_with_itself_leaves_alone(
        reply in "(```java\n|```\n|class |Tree|T |@Test |@|void a|import |static |é|\"|'|/\\*|//|[(){};=.,\n ]){0,40}"
    ) {
        let mut suite = Extraction::of(&reply, &target()).suite;
        let (tests, again) = (suite.tests(), suite.clone());
        suite.merge(again, &target());
        assert_eq!(suite.tests(), tests);
        assert!(suite.source(&target()).starts_with("package p;"));
    }
}
