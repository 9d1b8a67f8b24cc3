//! Cases as a pytest file that needs nothing else.

use super::body::{body, is_new};
use super::spell::{marked, shortened, snake};
use crate::engine::search::catalogue::Catalogue;
use crate::engine::search::polish::Case;
use crate::engine::search::polish::names::{Words, test_names};
use crate::engine::search::site::MARK;
use crate::engine::search::test::Test;
use std::collections::BTreeSet;
use std::ops::Range;

const WORDS: Words = Words { null: "None", throws: "Raises", is_new };
const LONGEST_NAME: usize = 90;
const RESTORING: &str = r#".fixture(autouse=True)
def restore_state():
    """These tests change state that others could see, so it is put back after each."""
"#;
const REFILLING: &str = "    for it, saved in collections:
        it.clear()
        it.update(saved) if isinstance(it, (dict, set)) else it.extend(saved)
";
const RESETTING: &str = "    for it, saved in objects:
        for name in {*vars(it), *saved}:
            if name not in saved:
                delattr(it, name)
            elif vars(it).get(name, objects) is not saved[name]:
                setattr(it, name, saved[name])
";
const COLLECTING: &str = r#"

async def collect(items):
    """The first twenty items of an asynchronous iterator."""
    found = []
    async for item in items:
        found.append(item)
        if len(found) == 20:
            break
    return found
"#;

const ENTERING: &str = "

async def enter(manager):
    async with manager as value:
        return value
";

pub struct File {
    pub text: String,
    /// Each case's function, and its lines.
    pub tests: Vec<(String, Range<u32>)>,
    pub assertions: usize,
}

/// A test's statements, for people to read.
pub fn show(test: &Test, catalogue: &Catalogue) -> String {
    shortened(&body(&Case { test: test.clone(), ..Case::default() }, catalogue).lines.join("\n")).0
}

/// The worker names a collection with `[]` after it.
fn restoring(cases: &[Case]) -> String {
    let changed: BTreeSet<_> = cases.iter().flat_map(|it| &it.changed).filter(|it| !it.contains('\n')).collect();
    let (collections, objects): (Vec<_>, Vec<_>) = changed.iter().partition(|it| it.ends_with("[]"));
    let listed = |paths: &[&&String]| paths.iter().map(|it| it.trim_end_matches("[]")).collect::<Vec<_>>().join(", ");
    let parts = [
        (
            !collections.is_empty(),
            format!("    collections = [(it, it.copy()) for it in [{}]]\n", listed(&collections)),
        ),
        (!objects.is_empty(), format!("    objects = [(it, dict(vars(it))) for it in [{}]]\n", listed(&objects))),
        (true, "    yield\n".into()),
        (!collections.is_empty(), REFILLING.into()),
        (!objects.is_empty(), RESETTING.into()),
    ];
    let lines: String = parts.into_iter().filter(|it| it.0).map(|it| it.1).collect();
    if changed.is_empty() { String::new() } else { format!("\n\n@{}{RESTORING}{lines}", marked("pytest", "")) }
}

pub fn file(cases: &[Case], catalogue: &Catalogue, module: &str) -> File {
    let (mut code, mut tests, mut assertions) = (String::new(), Vec::<(String, Range<u32>)>::new(), 0);
    for case in cases {
        let aimed = |name: &str| if name.is_empty() { snake(&case.aim) } else { snake(name) };
        let whole = |name: &String| format!("test_{}", aimed(name)).chars().take(LONGEST_NAME).collect::<String>();
        let names: Vec<_> = test_names(case, catalogue, &WORDS).1.iter().map(whole).collect();
        let is_free = |name: &str| tests.iter().all(|it| it.0 != name);
        let numbered = (2..).map(|it| format!("{}_{it}", names[0]));
        let name = names.iter().cloned().chain(numbered).find(|it| is_free(it)).unwrap_or_default();
        let (body, first) = (body(case, catalogue), code.lines().count() as u32);
        let remark =
            (body.assertions == 0).then_some("# It raises nothing, and gives nothing that is always the same.");
        let lines = remark.into_iter().chain(body.lines.iter().flat_map(|it| it.lines()));
        code += &format!("\n\ndef {name}():\n{}", lines.map(|it| format!("    {it}\n")).collect::<String>());
        tests.push((name, first..code.lines().count() as u32));
        assertions += body.assertions;
    }
    let helpers =
        [("collect", COLLECTING), ("enter", ENTERING)].into_iter().filter(|it| code.contains(&marked("", it.0)));
    let helpers = helpers.fold(restoring(cases), |all, it| all + it.1);
    let (whole, imports) = shortened(&(helpers.clone() + &code));
    // The standard library, pytest and the project, each with plain imports first.
    let package = |name: &str| name.split('.').next().unwrap_or_default().to_owned();
    let group = |name: &str| usize::from(name == "pytest") + 2 * usize::from(package(name) == package(module));
    let mut imports: Vec<_> = imports.iter().collect();
    imports.sort_by_key(|(name, line)| (group(name), line.starts_with("from")));
    let blocks = imports.chunk_by(|a, b| group(&a.0) == group(&b.0));
    let blocks: String = blocks.map(|it| it.iter().fold("\n".to_owned(), |block, it| block + &it.1 + "\n")).collect();
    let head =
        format!("# {MARK}\n\"\"\"These record what {module} does, which may not be what it should do.\"\"\"\n{blocks}");
    let first = (head.lines().count() + helpers.lines().count()) as u32 + 1;
    tests.iter_mut().for_each(|(_, lines)| *lines = lines.start + first..lines.end + first);
    File { text: head + &whole, tests, assertions }
}
