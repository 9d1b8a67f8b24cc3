//! From the archive to the cases of a suite: each test is made small, and given the assertions that always hold.

pub mod names;

mod minimise;
mod observe;

use super::bits::Bits;
use super::catalogue::{Catalogue, Role};
use super::evolve::Evolution;
use super::execution::{Execution, Executor, Order, Seen};
use super::test::Test;
use crate::engine::Result;
use std::collections::BTreeSet;

#[derive(Clone, Debug, Default)]
pub struct Case {
    pub test: Test,
    /// The class of what its last statement throws.
    pub thrown: Option<String>,
    /// Of that exception, for the test's name.
    pub message: String,
    /// The name of the unit with the deepest goal that no other case reaches.
    pub aim: String,
    /// For each statement, the value to assert.
    pub checks: Vec<Option<Seen>>,
    /// The static state that it changes, in the executor's terms.
    pub changed: Vec<String>,
    pub reached: Bits,
}

impl Case {
    /// Keeps only these statements, which must be all that the kept ones use.
    fn retain(&mut self, keeps: impl Fn(usize) -> bool) {
        self.checks = (0..self.test.len()).filter(|&at| keeps(at)).map(|at| self.checks[at].clone()).collect();
        self.test = self.test.keeping(keeps);
    }

    /// Takes out its observers, or else its other checks, and says how many checks that was.
    fn weaken(&mut self, catalogue: &Catalogue) -> usize {
        let count = |case: &Self| case.checks.iter().flatten().count();
        let observes: Vec<_> = self.test.0.iter().map(|it| it.role(catalogue) == Some(Role::Observer)).collect();
        let before = count(self);
        self.retain(|at| !observes[at]);
        if count(self) == before {
            self.checks.fill(None);
        }
        before - count(self)
    }
}

/// Each case that is blamed loses some checks, or else its place. Gives how many checks were lost.
pub fn mend(cases: &mut Vec<Case>, blamed: &BTreeSet<usize>, reason: &str, evolution: &mut Evolution) -> usize {
    let mut lost = 0;
    for &at in blamed.iter().rev() {
        let checks = cases[at].weaken(&evolution.catalogue);
        lost += checks;
        if checks == 0 {
            let case = cases.remove(at);
            evolution.restraint.withhold(reason, || case.test);
        }
    }
    lost
}

pub struct Polisher<'a, 'b> {
    pub evolution: &'a mut Evolution<'b>,
    pub executor: &'a mut dyn Executor,
}

impl Polisher<'_, '_> {
    /// In the order of the subject's units, with the number of assertions that were left out as unstable.
    pub fn cases(&mut self) -> Result<(Vec<Case>, usize)> {
        let tests = self.minimal_suite()?;
        let (mut cases, unstable) = self.observed(tests)?;
        let Evolution { catalogue, goals, .. } = &*self.evolution;
        cases.sort_by_cached_key(|case| {
            let calls = case.test.0.iter().filter_map(|it| Some(&catalogue.callables[it.callable()?]));
            let last = calls.rev().find(|it| it.role == Role::Target).and_then(|it| goals.unit_of(it));
            (last.map(|it| goals.units[it].first), case.test.size())
        });
        Ok((cases, unstable))
    }

    fn run(&mut self, tests: &[&Test], observes: bool) -> Result<Vec<Execution>> {
        // A test that was just within the limit gets its observers too.
        let steps = self.evolution.restraint.steps * if observes { 10 } else { 1 };
        let order = Order { wanted: self.evolution.goals.wanted(&[]), steps, seed: 0, observes };
        let mut executions = Vec::new();
        while executions.len() < tests.len() {
            executions.extend(self.executor.run(&tests[executions.len()..], &order)?);
        }
        Ok(executions)
    }
}
