//! One reply of a model, and what came of it. An attempt is one pass, or several that build one suite.

use super::state::Mode;
use super::suite::Repair;
use crate::engine::runner::protocol::Counters;
use crate::engine::runner::{Outcome, Report};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

/// How a pass ended. Only the first is a success.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, IntoStaticStr, VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Ending {
    Passed,
    /// The prompt and the longest reply do not fit the model.
    TooLong,
    NoCode,
    /// The reply reached its limit before one test was whole.
    CutOff,
    /// In a later pass, no new test.
    NoTest,
    UnknownName,
    PrivateAccess,
    OtherCompileError,
    AssertionFailed,
    Exception,
    TimedOut,
    Crashed,
    /// The tests pass without running any code of the subject.
    NotReached,
}

impl Ending {
    /// The first error decides, as later ones often follow from it.
    pub(super) fn of(report: &Report, counters: Option<Counters>) -> Self {
        let first = report.detail.lines().next().unwrap_or_default();
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| first.contains(phrase));
        let thrown = first.split(':').next().unwrap_or_default();
        match report.outcome {
            Outcome::Passed if counters.is_some_and(|it| it.instructions.covered > 0) => Ending::Passed,
            Outcome::Passed => Ending::NotReached,
            Outcome::Skipped => Ending::NoTest,
            Outcome::DidNotCompile if says(&["cannot find symbol", "does not exist"]) => Ending::UnknownName,
            Outcome::DidNotCompile if says(&["has private access", "has protected access", "is not public in"]) => {
                Ending::PrivateAccess
            }
            Outcome::DidNotCompile => Ending::OtherCompileError,
            Outcome::Failed if thrown.contains("Assertion") || thrown.ends_with("Failure") => Ending::AssertionFailed,
            Outcome::Failed => Ending::Exception,
            Outcome::TimedOut => Ending::TimedOut,
            Outcome::Crashed => Ending::Crashed,
        }
    }

    /// For people to read.
    pub fn label(self) -> String {
        self.to_string().replace('-', " ")
    }
}

/// An attempt among those of its run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub run: i64,
    /// The places of the model in the request, and of the subject in the run.
    pub model: usize,
    pub subject: usize,
    pub multi: bool,
    /// From 0.
    pub repetition: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Pass {
    /// `None` until its suite has been run.
    pub ending: Option<Ending>,
    /// The whole prompt, also where repetitions shared the work on it.
    pub input_tokens: usize,
    pub output_tokens: usize,
    /// The model's time. Repetitions that are written together share theirs equally.
    pub seconds: f64,
    pub price: Option<f64>,
    /// The reply ended at the limit on tokens.
    pub is_cut: bool,
    pub repairs: BTreeSet<Repair>,
    /// What follows is of the suite so far, with the tests of earlier passes.
    pub tests: usize,
    pub test_seconds: f64,
    /// Of the subject and the classes nested in it, if the suite ran.
    pub counters: Option<Counters>,
    pub state_in_test: Option<f64>,
    pub state_in_oracle: Option<f64>,
}

impl Pass {
    pub fn passed(&self) -> bool {
        self.ending == Some(Ending::Passed)
    }

    /// Branch coverage or, of a class without branches, instruction coverage.
    pub fn coverage(&self) -> Option<f64> {
        self.counters.and_then(|it| it.branches.share().or(it.instructions.share()))
    }

    pub fn state(&self, mode: Mode) -> Option<f64> {
        if mode == Mode::Test { self.state_in_test } else { self.state_in_oracle }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Transcript {
    /// These two are stored apart, once for all repetitions.
    #[serde(skip)]
    pub system: String,
    #[serde(skip)]
    pub prompt: String,
    pub reply: String,
    /// The class that was run; empty when there was none.
    pub suite: String,
    /// What the compiler said, how each test failed, or why nothing was run.
    pub messages: String,
}
