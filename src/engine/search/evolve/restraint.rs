//! Keeps count of the tests that were stopped, and keeps those that are slow to stop from eating the budget.

use crate::engine::search::catalogue::{CallableId, Catalogue};
use crate::engine::search::execution::Execution;
use crate::engine::search::test::Test;
use rustc_hash::FxHashMap;

const FIRST_STEPS: u64 = 100_000;
const MOST_STEPS: u64 = 100_000_000;
const OUT_OF_STEPS: &str = "it takes too many steps";
/// Over so many tests it is judged whether the subject simply needs more steps.
const WINDOW: u64 = 200;
/// A callable rests for so many executions for each millisecond that its earlier stops have cost.
const REST: u64 = 20;
const MOST_REASONS: usize = 20;

pub struct Restraint {
    pub steps: u64,
    /// Each reason, how often it was given, and the shortest test.
    pub stopped: Vec<(String, usize, Test)>,
    /// What each callable has cost, and the execution from which it may run again.
    resting: FxHashMap<CallableId, (u64, u64)>,
    seen: u64,
    /// In this window, the tests that ran out of steps in their first call.
    starved: u64,
    has_returned: bool,
}

impl Default for Restraint {
    fn default() -> Self {
        let (stopped, resting, seen, starved, has_returned) = Default::default();
        Self { steps: FIRST_STEPS, stopped, resting, seen, starved, has_returned }
    }
}

impl Restraint {
    pub fn hold_back(&self, test: &mut Test, now: u64) {
        let rests = |at: usize| test.0[at].callable().and_then(|it| self.resting.get(&it)).is_some_and(|it| it.1 > now);
        if !self.resting.is_empty() && (0..test.len()).any(rests) {
            *test = test.keeping(|at| !rests(at)).pruned();
        }
    }

    pub fn note(&mut self, test: &Test, execution: &Execution, catalogue: &Catalogue) {
        self.seen += 1;
        let is_subjects = |id: CallableId| catalogue.callables[id].unit.is_some();
        self.has_returned |= test.0.iter().take(execution.ran).filter_map(|it| it.callable()).any(is_subjects);
        if let Some(reason) = &execution.stop {
            self.starved += u64::from(reason == OUT_OF_STEPS);
            let last = execution.ran.min(test.len().saturating_sub(1));
            // What is noticed only at a test's end could be the doing of any of its calls.
            let suspects = test.0.iter().skip(if execution.ran < test.len() { last } else { 0 }).take(last + 1);
            let suspects: Vec<_> = suspects.filter_map(|it| it.callable()).collect();
            let suspects = &suspects[..if execution.ran < test.len() { suspects.len().min(1) } else { suspects.len() }];
            for &callable in suspects.iter().filter(|_| execution.cost > 0) {
                let (cost, until) = self.resting.entry(callable).or_default();
                *until = self.seen + if suspects.len() == 1 { REST * *cost } else { *cost };
                *cost += execution.cost.min(10_000) / suspects.len() as u64;
            }
            self.withhold(
                reason,
                || if execution.ran < test.len() { test.slice(last, catalogue) } else { test.clone() },
            );
        }
        if self.seen.is_multiple_of(WINDOW) {
            if !std::mem::take(&mut self.has_returned) && self.starved > 0 {
                self.steps = (self.steps * 10).min(MOST_STEPS);
            }
            self.starved = 0;
        }
    }

    pub fn withhold(&mut self, reason: &str, test: impl FnOnce() -> Test) {
        let reason: String = reason.chars().take(300).collect();
        let is_full = self.stopped.len() >= MOST_REASONS;
        match self.stopped.iter_mut().find(|it| it.0 == reason) {
            Some((_, count, shortest)) => {
                *count += 1;
                if let Some(test) = (*count < 100).then(test).filter(|it| it.size() < shortest.size()) {
                    *shortest = test;
                }
            }
            None if is_full => {}
            None => self.stopped.push((reason, 1, test())),
        }
    }
}
