//! Experiments as they are read back: attempts in a grid of models and subjects. One that is under way reads too.

mod charts;
mod score;
mod study;
mod tables;
#[cfg(test)]
mod tests;

pub use score::{Measure, Score};
pub use tables::*;

use super::experiment::{Contender, ExperimentRequest};
use super::pass::{Ending, Pass, Place};
use super::recipe::Recipe;
use super::state::Mode;
use super::stored;
use super::subject::Subject;
use crate::engine::Result;
use crate::engine::error::refuse;
use crate::engine::run::Request;
use crate::engine::store::Workspace;
use crate::engine::store::runs::Run;
use rustc_hash::{FxHashMap, FxHashSet};

/// A model, asked once or in several passes.
#[derive(Clone, Debug)]
pub struct Arm {
    pub name: String,
    pub contender: Contender,
    /// The most in an attempt.
    pub passes: usize,
}

impl Arm {
    pub fn is_multi(&self) -> bool {
        self.passes > 1
    }
}

#[derive(Clone, Debug)]
pub struct Attempt {
    /// Its places in [`Results::arms`] and [`Results::subjects`].
    pub arm: usize,
    pub subject: usize,
    /// Where its transcripts are.
    pub place: Place,
    /// At least one.
    pub passes: Vec<Pass>,
    /// Only attempts that are done count in any figure.
    pub is_done: bool,
}

impl Attempt {
    /// The last pass whose suite passed.
    pub fn kept(&self) -> Option<&Pass> {
        self.passes.iter().rfind(|pass| pass.passed())
    }

    pub fn succeeded(&self) -> bool {
        self.kept().is_some()
    }

    pub fn survived(&self) -> usize {
        self.passes.iter().filter(|pass| pass.passed()).count()
    }

    /// That of its last pass.
    pub fn ending(&self) -> Option<Ending> {
        self.passes.last()?.ending
    }

    pub fn sum(&self, amount: impl Fn(&Pass) -> f64) -> f64 {
        self.passes.iter().map(amount).sum()
    }

    pub fn price(&self) -> Option<f64> {
        self.passes.iter().map(|pass| pass.price).sum()
    }
}

#[derive(Clone, Debug, Default)]
pub struct Cell {
    /// Places in [`Results::attempts`].
    pub attempts: Vec<usize>,
    /// How many there are in the end.
    pub planned: usize,
}

#[derive(Clone, Debug)]
pub struct Results {
    pub runs: Vec<i64>,
    pub recipe: Recipe,
    /// Which state coverage the scores use. It begins as the preset's.
    pub mode: Mode,
    pub arms: Vec<Arm>,
    pub subjects: Vec<Subject>,
    /// For each subject, the run and the number under which its source is stored.
    pub sources: Vec<(i64, usize)>,
    pub attempts: Vec<Attempt>,
    /// Which attempts were made depended on how others went, so they are no fair sample.
    pub is_routed: bool,
    cells: FxHashMap<(usize, usize), Cell>,
}

/// Newest first.
pub fn experiments(workspace: &Workspace) -> Result<Vec<(Run, ExperimentRequest)>> {
    let read = |run: Run| match Request::of(&run) {
        Ok(Request::Experiment(request)) => Some((run, *request)),
        _ => None,
    };
    Ok(workspace.runs()?.into_iter().filter(|run| run.kind == "experiment").filter_map(read).collect())
}

impl Results {
    fn of(runs: Vec<i64>) -> Self {
        let (recipe, arms, subjects, sources, attempts, is_routed, cells) = Default::default();
        Self { runs, mode: Mode::Oracle, recipe, arms, subjects, sources, attempts, is_routed, cells }
    }

    /// Pools these runs, or reads the newest experiment that has begun.
    pub fn load(workspace: &Workspace, runs: &[i64]) -> Result<Self> {
        let mut results = Self::of(runs.to_vec());
        results.runs.sort_unstable();
        results.runs.dedup();
        for (run, _) in if runs.is_empty() { experiments(workspace)? } else { Vec::new() } {
            if !stored::subjects(workspace, run.id)?.is_empty() {
                results.runs.push(run.id);
                break;
            }
        }
        let Some(&first) = results.runs.first() else {
            refuse!("there is no experiment yet; `testloom ability run` makes one");
        };
        let mut seen = FxHashSet::default();
        for run in results.runs.clone() {
            let request = match Request::of(&workspace.run(run)?)? {
                Request::Experiment(request) => *request,
                Request::Route(request) => {
                    results.is_routed = true;
                    request.attempts
                }
                _ => refuse!("run {run} is not an experiment; `testloom runs` lists them"),
            };
            if run == first {
                (results.recipe, results.mode) = (request.recipe.clone(), request.recipe.preset.state_mode());
            } else if !results.recipe.asks_as(&request.recipe) {
                refuse!("runs {first} and {run} have other prompts or sampling, so they cannot be pooled");
            }
            let (subjects, attempts) = (stored::subjects(workspace, run)?, stored::attempts(workspace, run)?);
            results.add((run, &request), subjects, attempts, &mut seen);
        }
        Ok(results)
    }

    /// A run with the seed of an earlier one repeats its replies, which must not count twice. `seen` has the cell, the
    /// seed and the repetition of each attempt so far.
    fn add(
        &mut self,
        (run, request): (i64, &ExperimentRequest),
        subjects: Vec<Subject>,
        attempts: Vec<(Place, Vec<Pass>)>,
        seen: &mut FxHashSet<(usize, usize, u64, usize)>,
    ) {
        let known: FxHashMap<_, _> = self.subjects.iter().map(|it| it.key()).zip(0..).collect();
        let mut rows = Vec::new();
        for (number, subject) in subjects.into_iter().enumerate() {
            rows.push(known.get(&subject.key()).copied().unwrap_or_else(|| {
                self.subjects.push(subject);
                self.sources.push((run, number));
                self.subjects.len() - 1
            }));
        }
        let (mut arms, mut planned) = (FxHashMap::default(), FxHashMap::default());
        for (multi, repetitions, passes) in request.kinds() {
            for (model, contender) in request.models.iter().enumerate() {
                let arm = self.arm(contender, passes);
                arms.insert((model, multi), arm);
                planned.extend(rows.iter().map(|&subject| ((arm, subject), repetitions)));
            }
        }
        for (place, passes) in attempts {
            let Some((&arm, &subject)) = arms.get(&(place.model, place.multi)).zip(rows.get(place.subject)) else {
                continue;
            };
            let cell = self.cells.entry((arm, subject)).or_default();
            planned.entry((arm, subject)).and_modify(|left| *left = left.saturating_sub(1));
            if seen.insert((arm, subject, request.seed, place.repetition)) {
                let is_over = |last: Ending| last != Ending::Passed || passes.len() == self.arms[arm].passes;
                let is_done = passes.last().and_then(|last| last.ending).is_some_and(is_over);
                cell.attempts.push(self.attempts.len());
                cell.planned += 1;
                self.attempts.push(Attempt { arm, subject, place, passes, is_done });
            }
        }
        for (cell, left) in planned.into_iter().filter(|_| !self.is_routed) {
            self.cells.entry(cell).or_default().planned += left;
        }
    }

    /// The place of the arm, which is added if it is new.
    fn arm(&mut self, contender: &Contender, passes: usize) -> usize {
        let name = if passes > 1 { format!("{} ×{passes}", contender.name()) } else { contender.name() };
        let at = self.arms.iter().position(|arm| arm.name == name).unwrap_or(self.arms.len());
        // The newest run knows best where the model is, and what it charges.
        let arm = Arm { name, contender: contender.clone(), passes };
        if at == self.arms.len() {
            self.arms.push(arm)
        } else {
            self.arms[at] = arm
        }
        at
    }

    /// `None` where no run has this arm try this subject.
    pub fn cell(&self, arm: usize, subject: usize) -> Option<&Cell> {
        self.cells.get(&(arm, subject))
    }

    /// Of an arm at one subject, or at all.
    pub fn done(&self, arm: usize, subject: Option<usize>) -> impl Iterator<Item = &Attempt> {
        let cells = subject.map_or(0..self.subjects.len(), |one| one..one + 1).filter_map(move |at| self.cell(arm, at));
        cells.flat_map(|cell| &cell.attempts).map(|&at| &self.attempts[at]).filter(|attempt| attempt.is_done)
    }

    /// How many attempts are yet to be done.
    pub fn left(&self) -> usize {
        let done = self.attempts.iter().filter(|attempt| attempt.is_done).count();
        self.cells.values().map(|cell| cell.planned).sum::<usize>() - done
    }

    /// Whether cost is money, and not time.
    pub fn is_priced(&self) -> bool {
        self.arms.iter().all(|arm| arm.contender.price.is_some())
    }

    /// The short name of each subject, or its whole name where two share that.
    pub fn labels(&self) -> Vec<String> {
        let mut counts = FxHashMap::<&str, usize>::default();
        for subject in &self.subjects {
            [subject.simple_name(), &subject.class].into_iter().for_each(|name| *counts.entry(name).or_default() += 1);
        }
        let label = |(subject, (run, _)): (&Subject, &(i64, usize))| {
            // In the default package the two names are one, and are counted twice.
            let once = 1 + usize::from(subject.class == subject.simple_name());
            let free = [subject.simple_name(), &subject.class].into_iter().find(|name| counts[name] == once);
            free.map_or_else(|| format!("{} (run {run})", subject.class), String::from)
        };
        self.subjects.iter().zip(&self.sources).map(label).collect()
    }
}
