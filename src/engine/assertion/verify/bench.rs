//! One test in its project, which can be run with edits, and against the mutants of its focal method.

use super::rewrite::{self, Edit};
use crate::engine::Result;
use crate::engine::java::unit::Unit;
use crate::engine::java::{Lines, Span};
use crate::engine::runner::protocol::{Focus, Job, Mutant, Selector, Source};
use crate::engine::runner::{Report, Worker};

/// A mutant gets so many milliseconds, and so many times what the test took with its compilation.
const PATIENCE: (u64, u64) = (1000, 2);

pub struct Bench {
    pub unit: Unit,
    pub test: Selector,
    pub focus: Option<Focus>,
    /// Made in every run.
    pub edits: Vec<Edit>,
}

/// A mutant, with its number among all those of its method.
pub type Numbered = (usize, Mutant);

/// The method that a span of a file holds.
pub fn focus(class: &str, name: &str, span: Span, source: &str) -> Focus {
    let lines = Lines::new(source);
    Focus {
        class_name: class.into(),
        method: name.into(),
        first_line: lines.line(span.start),
        last_line: lines.line(span.end),
    }
}

impl Bench {
    pub fn job(&self, edits: &[Edit]) -> Job<'_> {
        let text = rewrite::apply(&self.unit.text, edits.iter().chain(&self.edits).cloned());
        let sources = vec![Source { path: self.unit.path.clone(), text }];
        Job { sources, tests: vec![self.test.clone()], focus: self.focus.as_ref(), as_built: true, ..Job::default() }
    }

    /// At most so many, spread evenly over the method.
    pub fn mutants(&self, worker: &mut Worker, most: usize) -> Result<Vec<Numbered>> {
        let Some(focus) = self.focus.as_ref().filter(|_| most > 0) else { return Ok(Vec::new()) };
        let all = worker.mutants(focus)?;
        let taken = most.min(all.len());
        Ok((0..taken).map(|at| at * all.len() / taken).map(|number| (number, all[number].clone())).collect())
    }
}

/// The numbers of the mutants under which `job`, which has passed with this report, no longer does. Those in `known`
/// are taken as killed. None is skipped for being on an uncovered line, since JaCoCo misses the lines before a throw.
pub fn killed(
    worker: &mut Worker,
    job: &Job,
    passed: &Report,
    mutants: &[Numbered],
    known: &[usize],
) -> Result<Vec<usize>> {
    let (patience, mut killed) = (PATIENCE.0 + PATIENCE.1 * passed.time.as_millis() as u64, Vec::new());
    for (number, _) in mutants {
        let job = Job { mutant: Some(*number), patience: Some(patience), ..job.clone() };
        if known.contains(number) || worker.kills(&job)? {
            killed.push(*number);
        }
    }
    Ok(killed)
}
