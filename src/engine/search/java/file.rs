//! Cases as a JUnit 5 file that needs nothing else.

use super::body::body;
use super::names::test_names;
use super::spell::{self, marked, shortened};
use super::subject::Subject;
use crate::engine::java::lexer::code_tokens;
use crate::engine::search::catalogue::Catalogue;
use crate::engine::search::polish::Case;
use crate::engine::search::polish::names::free;
use crate::engine::search::site::MARK;
use crate::engine::search::test::Test;
use std::collections::BTreeSet;
use std::ops::Range;

/// `«a.B»` is a class to import, and `KEPT` the calls that note each field.
const RESTORING: &str = include_str!("../../../../assets/restore-static-state.txt");
#[rustfmt::skip]
const ASSERTIONS: [&str; 8] = [
    "assertArrayEquals", "assertDoesNotThrow", "assertEquals", "assertFalse", "assertNotNull", "assertNull", "assertThrows", "assertTrue",
];

pub struct File {
    pub text: String,
    /// Each case's method, and its lines.
    pub tests: Vec<(String, Range<u32>)>,
    pub assertions: usize,
}

/// A test's statements, for people to read.
pub fn show(test: &Test, catalogue: &Catalogue, package: &str) -> String {
    let case = Case { test: test.clone(), ..Case::default() };
    shortened(&body(&case, catalogue, false).lines.join("\n"), package).0
}

/// What puts back the static state that the cases change.
fn restoring(cases: &[Case]) -> String {
    let is_path = |path: &&String| {
        path.split(' ').all(|it| {
            it.split_once('#').is_some_and(|it| {
                [it.0, it.1].map(|it| spell::class(&it.replace('$', "_"))).iter().all(Option::is_some)
            })
        })
    };
    let paths: BTreeSet<_> = cases.iter().flat_map(|it| &it.changed).filter(is_path).collect();
    let kept: Vec<_> = paths.iter().map(|it| format!("        keep(\"{}\");", it.replace(' ', "\", \""))).collect();
    let text = RESTORING.replace('«', "\u{3}").replace('»', "\u{4}").replace("KEPT", &kept.join("\n"));
    if paths.is_empty() { String::new() } else { text }
}

pub fn file(cases: &[Case], catalogue: &Catalogue, subject: &Subject) -> File {
    let (mut code, mut tests, mut assertions) = (restoring(cases), Vec::<(String, Range<u32>)>::new(), 0);
    let mut line = code.lines().count() as u32;
    for case in cases {
        let (names, is_free) = (test_names(case, catalogue), |name: &str| tests.iter().all(|it| it.0 != name));
        let name = names.iter().find(|it| is_free(it)).cloned().unwrap_or_else(|| free(&names[0], is_free));
        let raised = case.test.0.iter().take(case.test.len() - usize::from(case.thrown.is_some()));
        let raised = raised.filter_map(|it| catalogue.callables[it.callable()?].raises.as_deref()).max();
        let clause = raised.map(|it| format!(" throws {}", marked(&format!("java.lang.{it}")))).unwrap_or_default();
        let body = body(case, catalogue, true);
        let lines: String = body.lines.iter().flat_map(|it| it.lines()).map(|it| format!("        {it}\n")).collect();
        let method =
            format!("\n    @{}\n    void {name}(){clause} {{\n{lines}    }}\n", marked("org.junit.jupiter.api.Test"));
        let end = line + method.lines().count() as u32;
        tests.push((name, std::mem::replace(&mut line, end)..end));
        code += &method;
        assertions += body.assertions;
    }
    let (code, imports) = shortened(&code, &subject.package);
    let words: BTreeSet<_> = code_tokens(&code).map(|it| it.text).collect();
    let statics = ASSERTIONS.iter().filter(|it| words.contains(*it));
    let blocks = [
        if subject.package.is_empty() { String::new() } else { format!("package {};\n", subject.package) },
        statics.map(|it| format!("import static org.junit.jupiter.api.Assertions.{it};\n")).collect(),
        imports.iter().map(|it| format!("import {it};\n")).collect(),
        format!(
            "/** These record what {} does, which may not be what it should do. */\nclass {} {{\n",
            subject.short_name(),
            subject.test_class()
        ),
    ];
    let head = format!("// {MARK}\n") + &blocks.into_iter().filter(|it| !it.is_empty()).collect::<Vec<_>>().join("\n");
    let first = head.lines().count() as u32 + 1;
    tests.iter_mut().for_each(|(_, lines)| *lines = lines.start + first..lines.end + first);
    // In ASCII, whatever encoding the user's compiler assumes.
    let unit = |unit: u16| if unit < 0x80 { char::from(unit as u8).to_string() } else { format!("\\u{unit:04x}") };
    File { text: format!("{head}{code}}}\n").encode_utf16().map(unit).collect(), tests, assertions }
}
