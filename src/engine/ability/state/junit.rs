//! What a test framework runs, and which calls assert.

use crate::engine::java::ast::{Node, Role};
use crate::engine::java::body::Call;
use crate::engine::java::index::{ClassId, Index};
use crate::engine::java::unit::{MethodDecl, Modifiers, Unit};

const TESTS: [&str; 6] = ["Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "TestTemplate", "Theory"];
const FIXTURES: [&str; 8] =
    ["Before", "BeforeEach", "BeforeAll", "BeforeClass", "After", "AfterEach", "AfterAll", "AfterClass"];
const LIBRARIES: [&str; 4] = ["org.junit.", "junit.", "org.assertj.", "org.hamcrest."];

pub fn is_marked_test(method: &MethodDecl) -> bool {
    method.modifiers.has(&TESTS)
}

/// Whether running `class` runs `method` as a test.
pub fn runs(index: &Index, class: ClassId, method: &MethodDecl) -> bool {
    let is_junit3 = method.name.starts_with("test") && index.external_ancestors(class).any(|name| name == "TestCase");
    let is_off = |modifiers: &Modifiers| modifiers.has(&["Disabled", "Ignore"]);
    let mut around = index.enclosing(class).map(|class| &index.class(class).decl.modifiers);
    (is_marked_test(method) || is_junit3) && !is_off(&method.modifiers) && !around.any(is_off)
}

/// Whether `method` runs before or after the tests of its class.
pub fn is_fixture(method: &MethodDecl) -> bool {
    method.is_constructor() || method.modifiers.has(&FIXTURES) || matches!(&*method.name, "setUp" | "tearDown")
}

pub fn imports_a_library(unit: &Unit) -> bool {
    unit.imports.iter().any(|import| LIBRARIES.iter().any(|library| import.path.starts_with(library)))
}

/// Whether a call is named like an assertion, or like the start of a chain of them.
pub fn asserts(node: Node, call: &Call) -> bool {
    match call.name {
        // These only run other assertions.
        "assertAll" | "assertSoftly" => false,
        "expectThrows" | "checkThat" => true,
        "then" | "thenThrownBy" | "thenCode" => call.is_static || node.child(Role::Object).is_none(),
        name => name.starts_with("assert"),
    }
}

/// Whether a call in an assertion runs `equals`.
pub fn compares(call: &Call) -> bool {
    matches!(call.name, "assertEquals" | "assertNotEquals" | "isEqualTo" | "isNotEqualTo" | "equalTo")
}
