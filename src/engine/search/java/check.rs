//! Runs the file as its user would, until it passes in any order, and then against mutants.

use super::file::{File, file};
use super::subject::Subject;
use crate::engine::Result;
use crate::engine::error::refuse;
use crate::engine::progress::Progress;
use crate::engine::runner::protocol::{Counter, Covered, Focus, Job, Selector, Source, Status};
use crate::engine::runner::{Outcome, Report, Worker};
use crate::engine::search::evolve::Evolution;
use crate::engine::search::polish::{Case, mend};
use std::collections::BTreeSet;

const SHUFFLES: u64 = 5;
const MOST_RUNS: u64 = 60;
/// The milliseconds after which a mutant is taken to loop, beyond three times what its tests take.
const PATIENCE: u64 = 150;
/// A mutant meets so many tests first, and the others only if it lives.
const FIRST_TESTS: usize = 8;

pub struct Checker<'a, 'b, 'c> {
    worker: &'a mut Worker<'b>,
    subject: &'a Subject,
    evolution: &'a mut Evolution<'c>,
    cases: Vec<Case>,
    /// The assertions that were taken out.
    pub unstable: usize,
    /// What each test took in the last run.
    seconds: Vec<f64>,
}

impl<'a, 'b, 'c> Checker<'a, 'b, 'c> {
    pub fn new(
        worker: &'a mut Worker<'b>,
        subject: &'a Subject,
        evolution: &'a mut Evolution<'c>,
        cases: Vec<Case>,
    ) -> Self {
        Self { worker, subject, evolution, cases, unstable: 0, seconds: Vec::new() }
    }

    /// All of the file's tests, or those at these places.
    fn job(&self, file: &File, places: Option<&[usize]>) -> Job<'a> {
        let class_name = self.subject.test_path().trim_end_matches(".java").replace('/', ".");
        let selector = |method| Selector { class_name: class_name.clone(), method };
        let tests = places
            .map_or(vec![selector(None)], |it| it.iter().map(|&at| selector(Some(file.tests[at].0.clone()))).collect());
        let sources = vec![Source { path: self.subject.test_path(), text: file.text.clone() }];
        Job { sources, tests, subject: Some(&self.subject.binary_name), ..Job::default() }
    }

    /// The file, once it has passed in five orders in a row, and what it covers.
    pub fn settle(&mut self) -> Result<(File, Covered)> {
        let mut passes = 0;
        for seed in 0..MOST_RUNS {
            let file = file(&self.cases, &self.evolution.catalogue, self.subject);
            let mut report = self.worker.run(&Job { shuffle: Some(seed), ..self.job(&file, None) })?;
            passes = if report.passed() || self.cases.is_empty() { passes + 1 } else { 0 };
            match report.reply.covered.pop() {
                Some(covered) if passes == SHUFFLES => {
                    let took =
                        |name: &str| report.reply.results.iter().find(|it| it.name.trim_end_matches("()") == name);
                    self.seconds = file.tests.iter().map(|it| took(&it.0).map_or(0.0, |it| it.seconds)).collect();
                    return Ok((file, covered));
                }
                _ if passes == 0 => self.mend(&file, &report)?,
                _ => {}
            }
        }
        refuse!("its tests do not pass five times in a row, however many are taken out")
    }

    fn mend(&mut self, file: &File, report: &Report) -> Result<()> {
        let all = 0..self.cases.len();
        let (blamed, reason): (BTreeSet<_>, _) = match report.outcome {
            Outcome::DidNotCompile => {
                let has_error =
                    |&at: &usize| report.reply.diagnostics.iter().any(|it| file.tests[at].1.contains(&it.line));
                (all.filter(has_error).collect(), "it does not compile")
            }
            Outcome::Failed => {
                let failed = || report.reply.results.iter().filter(|it| it.status == Status::Failed);
                let has_failed = |&at: &usize| failed().any(|it| it.name.trim_end_matches("()") == file.tests[at].0);
                (all.filter(has_failed).collect(), "it does not pass in every order")
            }
            _ => {
                let alone = all.map(|at| Ok((!self.worker.run(&self.job(file, Some(&[at])))?.passed()).then_some(at)));
                (alone.filter_map(Result::transpose).collect::<Result<_>>()?, "it does not end under JUnit")
            }
        };
        if blamed.is_empty() {
            refuse!("the file of its tests {}", report.outcome.with(&report.detail));
        }
        self.unstable += mend(&mut self.cases, &blamed, reason, self.evolution);
        Ok(())
    }

    /// By PIT's default operators. `None` if it is cancelled.
    pub fn mutation_score(&mut self, file: &File, progress: &Progress) -> Result<Option<Counter>> {
        let goals = self.evolution.goals;
        let owners: BTreeSet<_> =
            goals.units.iter().filter_map(|it| Some(it.key.split_once('(')?.0.rsplit_once('.')?.0)).collect();
        let mut score = Counter::default();
        for owner in &owners {
            let focus = Focus {
                class_name: owner.to_string(),
                method: String::new(),
                first_line: 0,
                last_line: i32::MAX as u32,
            };
            let mutants = self.worker.mutants(&focus)?;
            for (number, mutant) in mutants.iter().enumerate() {
                if progress.is_cancelled() {
                    return Ok(None);
                }
                progress.set_activity(&format!("Trying mutant {} of {} in {owner}", number + 1, mutants.len()));
                progress.advance(1.0 / (owners.len() * mutants.len()) as f64);
                let tests = self.meeting(mutant.line);
                let (first, rest) = tests.split_at(tests.len().min(FIRST_TESTS));
                let mut is_killed = false;
                for places in [first, rest].into_iter().filter(|it| !it.is_empty()) {
                    let patience = PATIENCE + (3000.0 * places.iter().map(|&at| self.seconds[at]).sum::<f64>()) as u64;
                    let job = Job {
                        focus: Some(&focus),
                        mutant: Some(number),
                        patience: Some(patience),
                        ..self.job(file, Some(places))
                    };
                    is_killed = is_killed || self.worker.kills(&job)?;
                }
                *(if is_killed { &mut score.covered } else { &mut score.missed }) += 1;
            }
        }
        Ok(Some(score))
    }

    /// The cases that enter a method with this line, first those that have a goal on it.
    fn meeting(&self, line: u32) -> Vec<usize> {
        let goals = self.evolution.goals;
        let holds =
            |unit: usize| goals.units[unit].first.min(goals.units[unit].last) <= line && line <= goals.units[unit].last;
        let near = |at: &usize| {
            let reached = self.cases[*at].reached.iter().filter_map(|it| goals.all.get(it)).filter(|it| holds(it.unit));
            reached.map(|it| it.line.abs_diff(line).min(it.leads.abs_diff(line))).min()
        };
        let mut places: Vec<_> = (0..self.cases.len()).filter_map(|at| Some((near(&at)?, at))).collect();
        places.sort_unstable();
        places.into_iter().map(|it| it.1).collect()
    }
}
