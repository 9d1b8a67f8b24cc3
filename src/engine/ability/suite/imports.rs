//! The imports that a suite needs and its model left out.

use super::{JUnit, Suite, Target};
use crate::engine::java::lexer::{TokenKind, code_tokens};
use crate::engine::java::simple_name;
use rustc_hash::FxHashSet;

#[rustfmt::skip]
const PACKAGES: [(&str, &[&str]); 5] = [
    ("java.util", &[
        "ArrayDeque", "ArrayList", "Arrays", "Collection", "Collections", "Comparator", "Deque", "HashMap", "HashSet",
        "Iterator", "LinkedHashMap", "LinkedHashSet", "LinkedList", "List", "Locale", "Map", "NoSuchElementException",
        "Objects", "Optional", "Queue", "Random", "Set", "Stack", "TreeMap", "TreeSet",
    ]),
    ("java.util.stream", &["Collectors", "IntStream", "Stream"]),
    ("java.io", &["ByteArrayInputStream", "ByteArrayOutputStream", "IOException", "StringReader", "StringWriter"]),
    ("java.math", &["BigDecimal", "BigInteger"]),
    ("java.time", &["Duration", "Instant", "LocalDate"]),
];
#[rustfmt::skip]
const OF_JUNIT_5: [(&str, &[&str]); 3] = [
    ("org.junit.jupiter.api", &[
        "AfterAll", "AfterEach", "Assertions", "BeforeAll", "BeforeEach", "Disabled", "DisplayName", "Nested",
        "RepeatedTest", "Test", "Timeout",
    ]),
    ("org.junit.jupiter.params", &["ParameterizedTest"]),
    ("org.junit.jupiter.params.provider", &["CsvSource", "MethodSource", "ValueSource"]),
];
const OF_JUNIT_4: [(&str, &[&str]); 1] =
    [("org.junit", &["After", "AfterClass", "Assert", "Before", "BeforeClass", "Ignore", "Rule", "Test"])];

/// The JUnit that an import belongs to.
pub fn junit_of(import: &str) -> Option<JUnit> {
    let within = import.trim_start_matches("static ").strip_prefix("org.junit.")?;
    Some(if within.starts_with("jupiter") { JUnit::Five } else { JUnit::Four })
}

/// Each is on demand, or one of the subject's own, so none hides a class of the project.
pub fn missing(suite: &Suite, target: &Target) -> Vec<String> {
    let (mut used, mut called) = (FxHashSet::default(), FxHashSet::default());
    for text in suite.members.iter().map(|member| &member.text).chain([&suite.annotations, &suite.extends]) {
        let tokens: Vec<_> = code_tokens(text).collect();
        for (at, token) in tokens.iter().enumerate().filter(|(_, token)| token.kind == TokenKind::Word) {
            if at == 0 || tokens[at - 1].text != "." {
                used.insert(token.text);
                called.extend(tokens.get(at + 1).filter(|next| next.text == "(").map(|_| token.text));
            }
        }
    }
    for name in suite.members.iter().map(|it| &*it.name).chain(suite.imports.iter().map(|it| simple_name(it))) {
        used.remove(name);
        called.remove(name);
    }
    let (junit, assertions) = match suite.junit(target) {
        JUnit::Five => (&OF_JUNIT_5[..], "static org.junit.jupiter.api.Assertions.*"),
        JUnit::Four => (&OF_JUNIT_4[..], "static org.junit.Assert.*"),
    };
    let mut missing: Vec<_> = target.imports.iter().filter(|it| used.remove(simple_name(it))).cloned().collect();
    let packages = junit.iter().chain(&PACKAGES).filter(|(_, names)| names.iter().any(|name| used.contains(name)));
    missing.extend(packages.map(|(package, _)| format!("{package}.*")));
    let has_assertions = |import: &String| import.starts_with("static org.junit.") && import.ends_with('*');
    if called.iter().any(|name| name.starts_with("assert") && name.len() > 6 || *name == "fail")
        && !suite.imports.iter().any(has_assertions)
        && !suite.extends.contains("TestCase")
    {
        missing.push(assertions.into());
    }
    missing.retain(|import| !suite.imports.contains(import));
    missing
}
