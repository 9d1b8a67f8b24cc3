//! Storing a generator's answers as they come.

use super::{Answer, Facts, Generator};
use crate::engine::Result;
use crate::engine::assertion::dataset::{Dataset, Example, Split};
use crate::engine::assertion::text;
use crate::engine::report::{count, grouped};
use crate::engine::run::Outcome;
use crate::engine::store::{Workspace, to_json};
use rusqlite::params;
use std::time::Instant;

pub struct Sheet<'a> {
    workspace: &'a Workspace,
    run: i64,
    name: &'a str,
    pub dataset: Dataset,
    /// The test split.
    pub examples: Vec<Example>,
    /// How many of those have their answers.
    pub answered: usize,
    pub facts: Facts,
    /// It is stored with its first answers, so one that never starts takes no name.
    id: Option<i64>,
    since: Instant,
}

/// The name that a new generator of a dataset gets.
pub fn settle_name(workspace: &Workspace, dataset: &Dataset, name: &mut Option<String>, usual: &str) -> Result<()> {
    let taken: Vec<_> = Generator::all(workspace, dataset)?.into_iter().map(|generator| generator.name).collect();
    crate::engine::run::settle_name(name, usual, &taken, "generator")
}

impl<'a> Sheet<'a> {
    /// With whatever this run stored before it was interrupted.
    pub fn open(workspace: &'a Workspace, run: i64, dataset: Option<&str>, name: Option<&'a str>) -> Result<Self> {
        let (dataset, name) = (Dataset::find(workspace, dataset)?, name.unwrap_or_default());
        let begun = Generator::all(workspace, &dataset)?.into_iter().find(|it| it.run == run && it.name == name);
        let answered =
            begun.as_ref().map(|generator| generator.answers(workspace)).transpose()?.unwrap_or_default().len();
        let (id, facts) = begun.map(|generator| (generator.id, generator.facts)).unzip();
        let examples = dataset.examples(workspace, Split::Test)?;
        Ok(Self {
            workspace,
            run,
            name,
            dataset,
            examples,
            answered,
            facts: facts.unwrap_or_default(),
            id,
            since: Instant::now(),
        })
    }

    pub fn is_done(&self) -> bool {
        self.answered == self.examples.len()
    }

    /// Stores the answers to the next examples.
    pub fn add(&mut self, answers: &[Answer]) -> Result<()> {
        self.facts.seconds += std::mem::replace(&mut self.since, Instant::now()).elapsed().as_secs_f64();
        let id = self.workspace.write(|db| {
            let id = match self.id {
                Some(id) => id,
                None => {
                    settle_name(self.workspace, &self.dataset, &mut Some(self.name.into()), "")?;
                    let sql = "INSERT INTO generators VALUES (NULL, ?, ?, ?, '', 0)";
                    db.prepare_cached(sql)?.insert(params![self.run, self.dataset.id, self.name])?
                }
            };
            let mut insert = db.prepare_cached("INSERT INTO answers VALUES (?, ?, ?, ?, ?)")?;
            for (at, answer) in (self.answered..).zip(answers) {
                let key = text::key(&self.examples[at].key, answer.best());
                insert.execute(params![id, at as i64 + 1, key, to_json(&answer.candidates)?, answer.note])?;
            }
            let done = self.answered + answers.len() == self.examples.len();
            db.execute(
                "UPDATE generators SET facts = ?, done = ? WHERE id = ?",
                params![to_json(&self.facts)?, done, id],
            )?;
            Ok(id)
        })?;
        (self.id, self.answered) = (Some(id), self.answered + answers.len());
        Ok(())
    }

    pub fn outcome(self) -> Result<Outcome> {
        let answers = Generator::find(self.workspace, &self.dataset, self.name)?.answers(self.workspace)?;
        let exact =
            answers.iter().zip(&self.examples).filter(|(answer, it)| text::same(answer.best(), &it.assertion)).count();
        let (n, facts) = (answers.len(), &self.facts);
        let mut figures = serde_json::json!({
            "dataset": self.dataset.name, "generator": self.name, "description": facts.description, "n": n,
            "exact_match": exact as f64 / n as f64, "seconds": facts.seconds,
        });
        if let Some(model) = &facts.model {
            let more = serde_json::json!({
                "model": model.name, "revision": model.revision, "device": model.device, "precision": model.precision,
                "input_tokens": facts.input_tokens, "output_tokens": facts.output_tokens,
            });
            more.as_object().into_iter().flatten().for_each(|(key, value)| figures[key] = value.clone());
        }
        let message = format!(
            "{} ({}) matches {} of {} exactly.",
            self.name,
            facts.description,
            grouped(exact),
            count(n, "test example")
        );
        Ok(Outcome { inputs: self.dataset.hash, figures, message })
    }
}
