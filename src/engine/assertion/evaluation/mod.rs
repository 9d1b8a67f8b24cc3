//! Scores generators on a dataset's test split, as the SAGA paper does. See `docs/evaluation.md`.

pub mod breakdown;
pub mod comparison;
pub mod execution;
pub mod files;
pub mod metrics;
pub mod selection;
pub mod tables;

mod assert_type;
mod equivalence;
mod figures;
#[cfg(test)]
mod tests;

pub use assert_type::AssertType;
pub use comparison::{Comparison, compare};
pub use equivalence::is_vacuous;
pub use selection::{Outcome, Selection};

use super::dataset::{Dataset, Example, Nearest, Split};
use super::generator::{Answer, Generator};
use super::text;
use super::verify::stored::{Findings, Site};
use crate::engine::error::refuse;
use crate::engine::java::lexer::lexemes;
use crate::engine::progress::Progress;
use crate::engine::review::Judgement;
use crate::engine::store::Workspace;
use crate::engine::store::labels::{Kind, Label};
use crate::engine::{Error, Result, runner};
use execution::Tried;
use metrics::{Scores, Tally};
use rayon::prelude::*;
use std::collections::HashMap;
use std::sync::Arc;

/// A test example.
#[derive(Clone, Debug)]
pub struct Case {
    pub example: Example,
    pub assert_type: AssertType,
    /// Of its assertion, in Java tokens.
    pub length: usize,
    /// `None` until it has been run.
    pub site: Option<Site>,
}

impl Case {
    pub fn is_near_duplicate(&self) -> bool {
        self.example.nearest.is_some_and(Nearest::is_duplicate)
    }
}

/// One generator's answer to one example.
#[derive(Clone, Debug)]
pub struct Attempt {
    pub answer: Answer,
    /// Of the first candidate, as a prediction to label.
    pub key: String,
    /// Of the first candidate that is exact, from 1.
    pub rank: Option<usize>,
    /// The edits, in tokens, between the first candidate and the developer's assertion.
    pub distance: usize,
    /// A rule finds that the first candidate checks what the developer's assertion does.
    pub equivalent: bool,
    /// How each candidate ran, once all have.
    pub tried: Option<Vec<Tried>>,
}

impl Attempt {
    fn of(example: &Example, answer: Answer) -> Result<(Self, Tally), String> {
        let (expected, predicted) = (&example.assertion, answer.best());
        metrics::check_length(expected).map_err(|why| format!("the assertion {why}"))?;
        metrics::check_length(predicted).map_err(|why| format!("the prediction {why}"))?;
        let (key, tally) = (text::key(&example.key, predicted), metrics::tally(expected, predicted));
        let rank = answer.candidates.iter().position(|it| text::same(expected, &it.text)).map(|at| at + 1);
        let (distance, equivalent) =
            (metrics::distance(expected, predicted), equivalence::equivalent(expected, predicted));
        Ok((Self { answer, key, rank, distance, equivalent, tried: None }, tally))
    }

    fn with_trials(self, number: usize, case: &Case, findings: &Findings) -> Self {
        let tried = case.usable_site().and_then(|site| {
            let tried = |text: &str| {
                let trial = findings.trials.get(&(number, text::key(&case.example.key, text)))?.clone();
                let kills = trial.killed.len() > site.killed_without.len();
                let repeats = trial.outcome == runner::Outcome::Passed && text::repeats(&case.example.prefix, text);
                Some(Tried { vacuous: is_vacuous(text), kills, repeats, trial })
            };
            self.answer.candidates.iter().map(|candidate| tried(&candidate.text)).collect()
        });
        Self { tried, ..self }
    }

    pub fn is_exact(&self) -> bool {
        self.rank == Some(1)
    }
}

#[derive(Clone, Debug)]
pub struct Scored {
    pub generator: Generator,
    /// One for each case.
    pub attempts: Arc<[Attempt]>,
    pub scores: Scores,
}

/// Clones share the examples and the answers, so they are cheap.
#[derive(Clone, Debug)]
pub struct Evaluation {
    pub dataset: Dataset,
    /// The test split in order: the case at 0 has the number 1.
    pub cases: Arc<[Case]>,
    pub generators: Vec<Scored>,
    labels: HashMap<String, Vec<Label>>,
    labeller: Option<String>,
}

impl Evaluation {
    /// Scores the generators with these names or, with none, all that are done. There may be none.
    /// The verdicts are the majority's.
    pub fn load(
        workspace: &Workspace,
        dataset: &Dataset,
        names: &[String],
        seed: u64,
        progress: &Progress,
    ) -> Result<Self> {
        let generators = chosen(workspace, dataset, names)?;
        let findings = &Findings::load(workspace, dataset)?;
        let case = |(number, example): (usize, Example)| {
            let (assert_type, length) = (AssertType::of(&example.assertion), lexemes(&example.assertion).len());
            Case { example, assert_type, length, site: findings.sites.get(&number).map(|(_, site)| site.clone()) }
        };
        let cases: Arc<[_]> = (1..).zip(dataset.examples(workspace, Split::Test)?).map(case).collect();
        let score = |generator: &Generator| {
            progress.set_activity(&format!("Scoring {}", generator.name));
            let scored = Scored::of(generator, generator.answers(workspace)?, (&cases, findings), seed, progress);
            progress.advance(1.0 / generators.len() as f64);
            scored
        };
        let generators = generators.iter().map(score).collect::<Result<_>>()?;
        let mut evaluation =
            Self { dataset: dataset.clone(), cases, generators, labels: HashMap::new(), labeller: None };
        evaluation.refresh_labels(workspace, None)?;
        Ok(evaluation)
    }

    /// Reads the labels again, and from now on goes by one labeller's or by the majority's.
    pub fn refresh_labels(&mut self, workspace: &Workspace, labeller: Option<&str>) -> Result<()> {
        let current = workspace.current_labels()?;
        self.labeller = labeller.map(Into::into);
        self.labels.clear();
        for label in current.into_iter().filter(|label| label.kind == Kind::Prediction) {
            self.labels.entry(label.key.clone()).or_default().push(label);
        }
        Ok(())
    }

    /// Each labeller's current opinion of its first candidate.
    pub fn labels(&self, attempt: &Attempt) -> &[Label] {
        self.labels.get(&attempt.key).map_or(&[], Vec::as_slice)
    }

    pub fn judgement(&self, attempt: &Attempt) -> Judgement<'_> {
        Judgement::of(self.labels(attempt), self.labeller.as_deref())
    }

    pub fn generator(&self, name: &str) -> Option<&Scored> {
        self.generators.iter().find(|it| it.name().eq_ignore_ascii_case(name.trim()))
    }
}

fn chosen(workspace: &Workspace, dataset: &Dataset, names: &[String]) -> Result<Vec<Generator>> {
    if names.is_empty() {
        return Ok(Generator::all(workspace, dataset)?.into_iter().filter(|it| it.done).collect());
    }
    let mut found = Vec::<Generator>::new();
    for name in names {
        let generator = Generator::find(workspace, dataset, name)?;
        if found.iter().any(|other| other.id == generator.id) {
            refuse!("the generator {} is named twice", generator.name);
        }
        found.push(generator);
    }
    Ok(found)
}

impl Scored {
    fn of(
        generator: &Generator,
        answers: Vec<Answer>,
        (cases, findings): (&[Case], &Findings),
        seed: u64,
        progress: &Progress,
    ) -> Result<Self> {
        let name = &generator.name;
        if answers.len() != cases.len() {
            refuse!("{name} has {} answers for {} test examples", answers.len(), cases.len());
        }
        let attempt = |(at, answer): (usize, Answer)| {
            progress.check()?;
            Attempt::of(&cases[at].example, answer)
                .map(|(attempt, tally)| (attempt.with_trials(at + 1, &cases[at], findings), tally))
                .map_err(|why| Error::Input(format!("{name}, test example {}: {why}", at + 1)))
        };
        let (attempts, tallies): (Vec<_>, Vec<_>) =
            answers.into_par_iter().enumerate().map(attempt).collect::<Result<_>>()?;
        let scores = Scores::of(&tallies, seed)?;
        Ok(Self { generator: generator.clone(), attempts: attempts.into(), scores })
    }

    pub fn name(&self) -> &str {
        &self.generator.name
    }

    /// The most candidates that it gave for any example.
    pub fn k(&self) -> usize {
        self.attempts.iter().map(|it| it.answer.candidates.len()).max().unwrap_or(0)
    }
}
