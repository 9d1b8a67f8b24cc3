//! What testloom and its worker say to each other. The other side is `assets/worker/Protocol.java`.
//!
//! Replies come from a process that runs other people's code, so they are only ever data.

use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Setup<'a> {
    pub token: &'a str,
    pub root: &'a Path,
    pub classes: &'a [PathBuf],
    pub test_classes: &'a [PathBuf],
    pub libraries: &'a [PathBuf],
    /// The project's own JUnit, which is not among its libraries here.
    pub replaced: &'a [PathBuf],
    /// The pinned JUnit, and the worker's classes.
    pub bridge: [&'a Path; 2],
    pub output_limit: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Request<'a> {
    Run(&'a Job<'a>),
    Mutants(&'a Focus),
    /// Of the tests.
    Classes {},
    Report(&'a [Probes]),
    Describe(&'a str),
    Read(&'a serde_json::Value),
}

#[derive(Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Job<'a> {
    /// Compiled in memory. Their classes take the place of the project's.
    pub sources: Vec<Source>,
    /// Compile them against the project's own JUnit, as its build would, and not against the pinned one.
    pub as_built: bool,
    pub tests: Vec<Selector>,
    /// Go on with the classes, threads and files of the job before, as the classes of one suite do.
    pub keep: bool,
    /// Tell all that ran.
    pub probes: bool,
    /// The class to measure, with those nested in it.
    pub subject: Option<&'a str>,
    /// The method to measure, or to mutate.
    pub focus: Option<&'a Focus>,
    pub mutant: Option<usize>,
    /// The milliseconds after which a mutant is made to throw.
    pub patience: Option<u64>,
    /// The seed of a random order for JUnit 5's tests.
    pub shuffle: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Source {
    pub path: String,
    pub text: String,
}

/// A class, or one method of it. An abstract class stands for its concrete heirs.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Selector {
    pub class_name: String,
    pub method: Option<String>,
}

/// A method, told from its overloads by its lines. With no name, it is all the code in those lines.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Focus {
    pub class_name: String,
    pub method: String,
    pub first_line: u32,
    pub last_line: u32,
}

/// JaCoCo's record of what ran in one class.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Probes {
    id: String,
    name: String,
    bits: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "(u32, u32)", into = "(u32, u32)")]
pub struct Counter {
    pub missed: u32,
    pub covered: u32,
}

impl From<(u32, u32)> for Counter {
    fn from((missed, covered): (u32, u32)) -> Self {
        Self { missed, covered }
    }
}

impl From<Counter> for (u32, u32) {
    fn from(counter: Counter) -> Self {
        (counter.missed, counter.covered)
    }
}

impl Counter {
    pub fn total(self) -> usize {
        self.missed as usize + self.covered as usize
    }

    pub fn share(self) -> Option<f64> {
        crate::engine::stats::share(self.covered as usize, self.total())
    }

    fn plus(self, other: Self) -> Self {
        Self { missed: self.missed.saturating_add(other.missed), covered: self.covered.saturating_add(other.covered) }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Counters {
    pub instructions: Counter,
    pub branches: Counter,
    pub lines: Counter,
    pub methods: Counter,
}

impl Counters {
    pub fn all(self) -> [Counter; 4] {
        [self.instructions, self.branches, self.lines, self.methods]
    }
}

impl std::iter::Sum for Counters {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |sum, it| {
            let [instructions, branches, lines, methods] = std::array::from_fn(|at| sum.all()[at].plus(it.all()[at]));
            Self { instructions, branches, lines, methods }
        })
    }
}

/// A line that has code.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "[u32; 5]", into = "[u32; 5]")]
pub struct Line {
    pub number: u32,
    pub instructions: Counter,
    pub branches: Counter,
}

impl From<[u32; 5]> for Line {
    fn from([number, a, b, c, d]: [u32; 5]) -> Self {
        Self { number, instructions: (a, b).into(), branches: (c, d).into() }
    }
}

impl From<Line> for [u32; 5] {
    fn from(Line { number, instructions, branches }: Line) -> Self {
        [number, instructions.missed, instructions.covered, branches.missed, branches.covered]
    }
}

/// The coverage of a source file, a class or a method.
#[derive(Clone, Debug, Deserialize)]
pub struct Covered {
    /// Such as `lend/Shelf.java`.
    pub path: String,
    /// `None` for a method that has no code.
    pub counters: Option<Counters>,
    pub lines: Vec<Line>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mutant {
    pub line: u32,
    pub description: String,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Diagnostic {
    pub line: u32,
    pub message: String,
}

/// A value that a test had, or that one of its getters gave.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Observation {
    pub subject: usize,
    pub accessor: String,
    /// `null`, `enum`, `String`, or the name of a boxed type.
    pub kind: String,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Status {
    Passed,
    Failed,
    Skipped,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TestResult {
    pub name: String,
    pub status: Status,
    pub message: String,
    pub seconds: f64,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Reply {
    pub diagnostics: Vec<Diagnostic>,
    pub results: Vec<TestResult>,
    pub observations: Vec<Observation>,
    pub probes: Vec<Probes>,
    pub covered: Vec<Covered>,
    pub(super) mutants: Vec<Mutant>,
    pub(super) classes: Vec<String>,
    pub(super) answer: serde_json::Value,
    pub(super) crash: Option<String>,
    pub(super) error: Option<String>,
    pub(super) spent: bool,
}
