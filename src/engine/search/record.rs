//! What is known of one search, while it runs and afterwards.

use crate::engine::runner::protocol::{Counter, Counters, Line};
use crate::engine::stats::share;
use serde::{Deserialize, Serialize};
use strum::{Display, IntoStaticStr};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Display, IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum State {
    #[default]
    Searching,
    /// Its tests are being minimised, checked and scored.
    Finishing,
    Done,
    /// It was cancelled or interrupted. After a cancel, its best suite so far was written.
    Stopped,
    /// The subject cannot be searched, for the reason in `problem`.
    Failed,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Language {
    #[default]
    Java,
    Python,
}

/// A point in a search, by both of its clocks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Moment {
    pub seconds: f64,
    pub executions: u64,
}

/// A stretch with no new goal that grew longer than the search's limit.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plateau {
    /// The last gain before it.
    pub from: Moment,
    /// `None` if nothing has ended it.
    pub to: Option<Moment>,
    /// The number of the hint that ended it, by itself or through its offspring.
    pub hint: Option<usize>,
}

/// A method or a function of the subject.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CallableCoverage {
    /// Such as `parse(String, int)`.
    pub name: String,
    pub line: u32,
    pub is_entered: bool,
    pub branches: Counter,
}

/// A branch that a hint won.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Won {
    pub line: u32,
    /// By a test that was bred from the hint, and not by the hint as it came.
    pub is_bred: bool,
}

/// One reply of a model. Its words are in an [`Exchange`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Hint {
    /// The callable that the model was asked to test.
    pub target: String,
    pub asked: Moment,
    pub answered: Moment,
    /// How many statements the search could use, and how many of those are uninterpreted.
    pub kept: usize,
    pub uninterpreted: usize,
    pub dropped: usize,
    pub won: Vec<Won>,
    /// To the nearest of the project's own tests, from 0 to 1. It is worked out when the search ends.
    pub similarity: Option<f64>,
    /// That test, as `Class.method` or `file.py::function`.
    pub nearest: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Exchange {
    pub system: String,
    /// The prompt and the reply; and then, if there were any, the compiler's errors and a second reply.
    pub messages: Vec<String>,
    /// Each test as the search took it, in the subject's language.
    pub tests: Vec<String>,
    pub dropped: Vec<Dropped>,
}

/// A statement of a reply that the search could not use.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dropped {
    pub code: String,
    pub reason: String,
}

/// Tests that are never exported, all for one reason.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Withheld {
    /// Such as `it changes a file`.
    pub reason: String,
    pub count: usize,
    /// One of them, in the subject's language.
    pub example: String,
}

/// The file that a search wrote.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Export {
    pub path: String,
    pub tests: usize,
    pub assertions: usize,
    /// Those that were left out because their value differed between runs.
    pub unstable: usize,
    /// Measured on the file itself, by JaCoCo for Java, and for Python as coverage.py counts.
    pub counters: Counters,
    /// The covered ones are those that the file kills.
    pub mutants: Option<Counter>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    /// The name of its configuration. Searches of one name differ only in subject and seed.
    pub name: String,
    /// Such as `lend.Isbn`.
    pub subject: String,
    pub language: Language,
    pub seed: u64,
    pub state: State,
    pub problem: String,
    pub warnings: Vec<String>,
    /// How far the search has come.
    pub now: Moment,
    pub branches: usize,
    /// How many of them were covered from each moment on. It has a point for each gain.
    pub curve: Vec<(Moment, usize)>,
    pub plateaus: Vec<Plateau>,
    pub hints: Vec<Hint>,
    pub callables: Vec<CallableCoverage>,
    /// Those with branches while it runs, and every line with code once there is an export.
    pub lines: Vec<Line>,
    pub withheld: Vec<Withheld>,
    pub export: Option<Export>,
}

impl Record {
    /// What the search itself has reached, which the exported file may fall a little short of.
    pub fn reached(&self) -> Option<f64> {
        share(self.curve.last().map_or(0, |point| point.1), self.branches)
    }

    /// That of the exported file. A subject without branches is judged by its methods.
    pub fn coverage(&self) -> Option<f64> {
        let counters = self.export.as_ref().map(|it| it.counters).filter(|_| self.state != State::Failed)?;
        counters.branches.share().or(counters.methods.share())
    }

    pub fn executions_per_second(&self) -> Option<f64> {
        (self.now.seconds > 0.0).then(|| self.now.executions as f64 / self.now.seconds)
    }
}
