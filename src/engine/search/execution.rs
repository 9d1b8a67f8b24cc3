//! Running tests, and what comes back. It comes from a process that runs other people's code, so it is only data.

use super::bits::Bits;
use super::catalogue::{Addition, Catalogue, Role};
use super::goals::Goals;
use super::test::{Test, Value};
use crate::engine::Result;
use serde::{Deserialize, Serialize};

/// What a test that ends its process costs, in the terms of [`Execution::cost`].
const CRASH: u64 = 3000;

/// The surroundings of a test.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum World {
    /// Clocks and hashes repeat, so that a search does.
    Frozen,
    Usual,
    /// Another day, place and language. An assertion has to hold here too.
    Foreign,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Order {
    /// See [`Goals::wanted`].
    pub wanted: String,
    /// The most that a test may take.
    pub steps: u64,
    pub seed: i32,
    /// Tell each statement's value, and the static state that a test changes.
    pub observes: bool,
}

pub trait Executor {
    fn define(&mut self, addition: &Addition) -> Result<()>;

    fn enter(&mut self, world: World);

    /// Runs the first of the tests and perhaps more, in order. Whatever a test does is an execution, and no error.
    fn run(&mut self, tests: &[&Test], order: &Order) -> Result<Vec<Execution>>;
}

/// Finds the test that ends an executor's process: those that ran with it are run again, one by one.
#[derive(Default)]
pub struct Suspects(usize);

impl Suspects {
    /// The tests to send together.
    pub fn batch<'a, 'b>(&mut self, tests: &'a [&'b Test]) -> &'a [&'b Test] {
        let size = if self.0 > 0 { 1 } else { tests.len() };
        self.0 = self.0.saturating_sub(1);
        &tests[..size]
    }

    /// After a batch has ended the process: the execution of its test, or `None` if it had several and is to be run again.
    pub fn blame(&mut self, batch: &[&Test], reason: &str) -> Option<Execution> {
        let [test] = batch else {
            self.0 = batch.len();
            return None;
        };
        self.0 = 0;
        Some(Execution { ran: test.len(), stop: Some(reason.into()), cost: CRASH, ..Execution::default() })
    }
}

/// What a test had, and what would have matched.
#[derive(Clone, Debug, Deserialize)]
pub struct Operands {
    pub had: Value,
    pub wanted: Value,
    /// `wanted` is a regular expression.
    pub is_pattern: bool,
}

/// The nearest that a test came to a goal whose branch it executed.
#[derive(Clone, Debug, Deserialize)]
pub struct Miss {
    pub goal: usize,
    /// The bits of an `f32`.
    pub bits: u32,
    pub statement: usize,
    pub operands: Option<Operands>,
}

impl Miss {
    pub fn distance(&self) -> f64 {
        f32::from_bits(self.bits).clamp(0.0, f32::MAX).into()
    }
}

/// A statement's value, in the terms of its language.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
pub struct Seen {
    pub kind: String,
    pub text: String,
    pub items: Vec<Seen>,
}

#[derive(Clone, Debug, Default, Deserialize)]
pub struct Execution {
    /// How many statements came to their end.
    pub ran: usize,
    /// The class of what the next one threw.
    pub thrown: Option<String>,
    /// Why the next one was stopped, or the whole test if there is no next.
    pub stop: Option<String>,
    /// Of the stop, in milliseconds or so.
    pub cost: u64,
    /// The last statement that took a path, anywhere in the project, that no test had taken.
    pub novel: Option<usize>,
    /// The first statement from which values may differ between runs.
    pub unsteady: Option<usize>,
    /// The goals of the statements that ended, and those of the one that threw.
    pub clean: Bits,
    pub last: Bits,
    pub misses: Vec<Miss>,
    /// A few of its comparisons.
    pub operands: Vec<Operands>,
    /// Of each statement that ended, and then the message of what the next one threw.
    pub values: Vec<Seen>,
    pub changed: Vec<String>,
}

impl Execution {
    pub fn has(&self, goal: usize) -> bool {
        self.clean.has(goal) || self.last.has(goal)
    }

    /// Cuts the test to what could be exported, and itself to that test.
    pub fn settle(&mut self, test: &mut Test, catalogue: &Catalogue, goals: &Goals) {
        self.ran = self.ran.min(test.len());
        if self.stop.is_some() && self.ran == test.len() {
            (self.ran, self.clean) = Default::default();
        }
        let role = test.0.get(self.ran).and_then(|it| it.role(catalogue));
        if self.stop.is_some() || !matches!(role, Some(Role::Target | Role::Modifier | Role::Uninterpreted)) {
            self.thrown = None;
        }
        test.0.truncate(self.ran + usize::from(self.thrown.is_some()));
        self.clean.truncate(goals.all.len());
        self.last.truncate(if self.thrown.is_some() { goals.all.len() } else { 0 });
        self.misses.retain(|it| it.goal < goals.all.len() && it.statement < test.len());
        self.novel = self.novel.filter(|&it| it < test.len());
        let calls = test.0[..self.ran].iter().filter_map(|it| goals.unit_of(&catalogue.callables[it.callable()?]));
        calls.for_each(|unit| _ = self.clean.add(goals.returned(unit)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn after_a_crash_tests_run_alone_until_one_is_blamed() {
        let (mut suspects, test) = (Suspects::default(), Test::default());
        let tests = [&test; 3];
        assert_eq!(suspects.batch(&tests).len(), 3);
        assert!(suspects.blame(&tests, "why").is_none());
        assert_eq!([suspects.batch(&tests).len(), suspects.batch(&tests[1..]).len()], [1, 1]);
        assert_eq!(suspects.blame(&tests[1..2], "why").unwrap().stop.unwrap(), "why");
        assert_eq!(suspects.batch(&tests).len(), 3);
    }
}
