//! Which folders are projects, and which of their files are read.

use super::*;

const MAIN: &str = "class Stack { int pop() { return 0; } }";
const TEST: &str = "import org.junit.Test; class StackTest { @Test void t() { assertEquals(0, new Stack().pop()); } }";

/// Files named `Stack.java` and `StackTest.java` get the code above. Each project that has Java
/// files shows as `name: files, linked tests`, and the outermost folder is named `root`.
#[track_caller]
fn check_layout(paths: &[&str], expected: &[&str]) {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().join("root");
    for path in paths {
        let text = if path.ends_with("Test.java") { TEST } else { MAIN };
        write(&root, &format!("//- {path}\n{text}"));
    }
    let describe = |(name, mined): &(String, Mined)| {
        format!("{name}: {}, {}", mined.file_count, mined.tests.iter().filter(|test| test.unlinked.is_none()).count())
    };
    let projects = mine_folder(Preset::Default, &root);
    assert_eq!(projects.iter().filter(|(_, mined)| mined.file_count > 0).map(describe).collect::<Vec<_>>(), expected);
}

#[test]
fn any_build_system_or_none() {
    let (main, test) = ("src/main/java/Stack.java", "src/test/java/StackTest.java");
    for paths in [
        &["pom.xml", main, test][..],
        &["build.gradle.kts", main, test],
        &["build.xml", "source/Stack.java", "junit/StackTest.java"],
        &[main, test],
        &["src/Stack.java", "test/StackTest.java"],
        &["Stack.java", "StackTest.java"],
        &["code/Stack.java", "checks/StackTest.java"],
    ] {
        check_layout(paths, &["root: 2, 1"]);
    }
}

#[test]
fn modules_belong_to_one_project() {
    let sources = ["core/src/main/java/Stack.java", "checks/src/test/java/StackTest.java"];
    check_layout(&[&["pom.xml", "core/pom.xml", "checks/pom.xml"], &sources[..]].concat(), &["root: 2, 1"]);
    check_layout(&[&["settings.gradle", "core/build.gradle"], &sources[..]].concat(), &["root: 2, 1"]);
}

#[test]
fn a_test_never_links_into_another_project() {
    check_layout(
        &[
            "a/pom.xml",
            "a/Stack.java",
            "owner/b/.git/HEAD",
            "owner/b/StackTest.java",
            "c/src/Stack.java",
            "c/src/StackTest.java",
            "Stack.java",
        ],
        &["a: 1, 0", "c: 2, 1", "owner/b: 1, 0", "root: 1, 0"],
    );
}

#[test]
fn a_project_may_be_named_test() {
    check_layout(
        &["a/pom.xml", "a/Stack.java", "test/pom.xml", "test/Stack.java", "test/StackTest.java"],
        &["a: 1, 0", "test: 2, 1"],
    );
}

#[test]
fn build_output_and_hidden_folders_are_left_out_but_a_package_named_build_is_not() {
    check_layout(
        &[
            "pom.xml",
            "src/build/Stack.java",
            "src/StackTest.java",
            "target/StackTest.java",
            "build/StackTest.java",
            ".cache/StackTest.java",
        ],
        &["root: 2, 1"],
    );
}

#[test]
fn of_two_classes_with_one_name_the_one_in_the_same_module_counts() {
    let module = |name| {
        format!(
            "//- {name}/src/main/java/Stack.java\nclass Stack {{ /** Of {name}. */ int pop() {{ return 0; }} }}
            //- {name}/src/test/java/StackTest.java\n{TEST}"
        )
    };
    check(Show::Summaries, &module("one"), &module("two"), &["Of one.", "Of two."]);
}

#[test]
fn a_production_package_may_be_named_test() {
    let main = "//- src/main/java/acme/test/Stack.java\npackage acme.test; public class Stack { public int pop() { return 0; } }";
    check(Show::Focal, main, &format!("import acme.test.Stack; {TEST}"), &["acme.test.Stack.pop()"]);
}

#[test]
fn silent_tests_are_found_in_the_modules_of_a_folder_without_a_build() {
    let folder = tempfile::tempdir().unwrap();
    let test = "class StackTest { @Test void t() { new Stack().pop(); } }";
    write(folder.path(), &format!("//- core/src/main/Stack.java\n{MAIN}"));
    write(folder.path(), &format!("//- app/src/test/StackTest.java\n{test}"));
    let found = crate::engine::mining::silent::find(Some(folder.path()), &Progress::default()).unwrap();
    let paths = found.iter().map(|it| (&*it.test.path, it.focal.as_ref().map(|(focal, _)| &*focal.path)));
    assert_eq!(paths.collect::<Vec<_>>(), [("app/src/test/StackTest.java", Some("core/src/main/Stack.java"))]);
}
