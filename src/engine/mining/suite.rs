//! Tells tests from other methods, and test code from production code.

use crate::engine::java::index::{ClassId, Index, MethodId};
use crate::engine::java::parse::Detail;
use crate::engine::java::simple_name;
use crate::engine::java::types::Ty;
use crate::engine::java::unit::{Modifiers, TypeRef, Unit};

const TEST_ANNOTATIONS: [&str; 6] =
    ["Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "TestTemplate", "Theory"];
const SET_UP_ANNOTATIONS: [&str; 6] =
    ["Before", "BeforeEach", "BeforeAll", "BeforeClass", "BeforeMethod", "BeforeTest"];

/// The tests of a project.
pub struct Suite<'a> {
    pub index: &'a Index<'a>,
    /// Each test once, under the class that declares it, in source order.
    pub tests: Vec<MethodId>,
    test_files: Vec<bool>,
}

impl<'a> Suite<'a> {
    pub fn new(index: &'a Index<'a>) -> Self {
        let methods = index.classes().flat_map(|class| index.methods(class));
        let tests: Vec<_> = methods.filter(|&method| is_test(index, method)).collect();
        let mut test_files: Vec<_> = index.units().iter().map(is_test_file).collect();
        for test in &tests {
            test_files[index.class(test.class).file] = true;
        }
        Self { index, tests, test_files }
    }

    pub fn is_test_code(&self, class: ClassId) -> bool {
        self.test_files.get(self.index.class(class).file) == Some(&true)
    }

    pub fn is_production(&self, class: ClassId) -> bool {
        self.test_files.get(self.index.class(class).file) == Some(&false)
    }

    /// The production class that the outermost class around `test_class` is named after.
    pub fn subject(&self, test_class: ClassId) -> Option<ClassId> {
        let outermost = self.index.class(self.index.enclosing(test_class).last()?);
        let subject = self.index.resolve(&TypeRef::named(subject_of(&outermost.decl.name)), test_class, &[]);
        subject.class().filter(|&class| self.is_production(class))
    }

    /// What runs before each test of `class`: outer classes first, and superclasses before theirs.
    pub fn set_up(&self, class: ClassId) -> Vec<MethodId> {
        let mut around: Vec<_> = self.index.enclosing(class).collect();
        around.reverse();
        let owners = around.into_iter().flat_map(|class| self.index.ancestor_classes(class).rev());
        let methods = owners.filter(|&owner| self.is_test_code(owner)).flat_map(|owner| self.index.methods(owner));
        let mut found: Vec<_> = methods
            .filter(|&id| {
                let method = self.index.method(id);
                method.is_constructor() || method.name == "setUp" || method.modifiers.has(&SET_UP_ANNOTATIONS)
            })
            .collect();
        found.sort_by_key(|&id| !self.index.method(id).is_constructor());
        found
    }
}

/// The name of a test class without `Test`, `Tests`, `TestCase` and the like.
pub fn subject_of(test_class: &str) -> &str {
    let name = test_class.trim_end_matches(char::is_numeric);
    let endings = ["TestCase", "UnitTest", "IntegrationTest", "Tests", "Test", "ITCase", "IT", "Spec", "Should"];
    let without_ending = endings.iter().find_map(|ending| name.strip_suffix(ending));
    without_ending.or_else(|| name.strip_prefix("Test")).unwrap_or(name).trim_matches('_')
}

/// Production code is needed only for its declarations, which saves most of the time and memory.
/// This errs towards keeping bodies, since it must decide before the parse.
pub fn detail_needed(path: &str, text: &str) -> Detail {
    let marked = ["junit", "testng", "@Test", "void test"].iter().any(|mark| text.contains(mark));
    if marked || path.contains("Test") || path.split('/').any(is_test_folder) {
        Detail::Bodies
    } else {
        Detail::Declarations
    }
}

fn is_test_folder(name: &str) -> bool {
    ["test", "tests", "it", "testFixtures", "src-test", "test-src"].iter().any(|known| name.eq_ignore_ascii_case(known))
        || ["Test", "-test", "-tests"].iter().any(|ending| name.ends_with(ending))
}

pub fn is_test_file(unit: &Unit) -> bool {
    // The package's own folders say nothing: `com.acme.test` may be production code.
    let folder = unit.path.rsplit_once('/').map_or("", |(folder, _)| folder);
    let source_root = folder.strip_suffix(&unit.package.replace('.', "/")).unwrap_or(folder);
    let deciding = source_root.rsplit('/').find(|&name| name == "main" || is_test_folder(name));
    match deciding {
        Some(name) => name != "main",
        None => unit.imports.iter().any(|import| {
            ["org.junit.", "junit.framework", "org.testng."].iter().any(|name| import.path.starts_with(name))
        }),
    }
}

fn is_test(index: &Index, id: MethodId) -> bool {
    let method = index.method(id);
    let modifiers = &method.modifiers;
    if method.body.is_none() || method.is_constructor() {
        return false;
    }
    if has_test_annotation(index, id.class, modifiers, 2) {
        return true;
    }
    let is_configuration = modifiers.annotations.iter().map(|found| simple_name(&found.name)).any(|name| {
        name.starts_with("Before") || name.starts_with("After") || name == "DataProvider" || name == "Factory"
    });
    if !modifiers.is_public || modifiers.is_static || method.returns.name != "void" || is_configuration {
        return false;
    }
    let mut ancestors = index.ancestor_classes(id.class).map(|class| index.class(class));
    let is_junit3 = method.name.starts_with("test") && method.params.is_empty();
    (is_junit3 && index.external_ancestors(id.class).any(|name| name.ends_with("TestCase")))
        || ancestors
            .any(|class| class.decl.modifiers.has(&["Test"]) || (is_junit3 && class.name == "junit.framework.TestCase"))
}

/// JUnit 5 lets a project define its own annotation on top of `@Test`; `depth` bounds that chain.
fn has_test_annotation(index: &Index, class: ClassId, modifiers: &Modifiers, depth: usize) -> bool {
    modifiers.has(&TEST_ANNOTATIONS)
        || depth > 0
            && modifiers.annotations.iter().filter(|found| found.name != "Override").any(|found| {
                let Ty::Class(own, _) = index.resolve(&TypeRef::named(&found.name), class, &[]) else { return false };
                has_test_annotation(index, own, &index.class(own).decl.modifiers, depth - 1)
            })
}
