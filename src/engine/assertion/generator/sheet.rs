//! Storing a generator's answers as they come.

use super::{Answer, Facts, Generator};
use crate::engine::Result;
use crate::engine::assertion::ask::BATCH;
use crate::engine::assertion::dataset::{Dataset, Example, Split};
use crate::engine::assertion::text;
use crate::engine::report::{count, grouped};
use crate::engine::run::{Outcome, free_name};
use crate::engine::shard::Shard;
use crate::engine::store::{Workspace, to_json};
use rusqlite::params;
use std::time::Instant;

pub struct Sheet<'a> {
    workspace: &'a Workspace,
    run: i64,
    name: &'a str,
    shard: Shard,
    pub dataset: Dataset,
    /// The shard's part of the test split, and their numbers in it.
    pub examples: Vec<Example>,
    numbers: Vec<i64>,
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

/// A shard has whole batches, so that a model sees the same ones as without shards.
fn own<T>(shard: Shard, split: impl IntoIterator<Item = T>) -> impl Iterator<Item = T> {
    split.into_iter().enumerate().filter(move |(at, _)| shard.has(at / BATCH)).map(|(_, item)| item)
}

impl<'a> Sheet<'a> {
    /// With whatever this run stored before it was interrupted.
    pub fn open(workspace: &'a Workspace, run: i64, dataset: Option<&str>, name: Option<&'a str>) -> Result<Self> {
        Self::of_shard(workspace, run, dataset, name, Shard::default())
    }

    pub fn of_shard(
        workspace: &'a Workspace,
        run: i64,
        dataset: Option<&str>,
        name: Option<&'a str>,
        shard: Shard,
    ) -> Result<Self> {
        let (dataset, name) = (Dataset::find(workspace, dataset)?, name.unwrap_or_default());
        let is_begun = |it: &Generator| it.run == run && (it.name == name || !shard.is_whole());
        let begun = Generator::with_shards(workspace, &dataset)?.into_iter().find(is_begun);
        let answered =
            begun.as_ref().map(|generator| generator.answers(workspace)).transpose()?.unwrap_or_default().len();
        let (id, facts) = begun.map(|generator| (generator.id, generator.facts)).unzip();
        let (numbers, examples) = own(shard, (1..).zip(dataset.examples(workspace, Split::Test)?)).unzip();
        Ok(Self {
            workspace,
            run,
            name,
            shard,
            numbers,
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

    /// Those that go with [`Self::examples`], of items that go with the whole test split.
    pub fn own<T>(&self, split: impl IntoIterator<Item = T>) -> Vec<T> {
        own(self.shard, split).collect()
    }

    fn stored_name(&self) -> Result<String> {
        if self.shard.is_whole() {
            return settle_name(self.workspace, &self.dataset, &mut Some(self.name.into()), "")
                .map(|()| self.name.into());
        }
        let taken: Vec<_> =
            Generator::with_shards(self.workspace, &self.dataset)?.into_iter().map(|it| it.name).collect();
        Ok(free_name(&format!("{}, shard {}", self.name, self.shard), &taken))
    }

    /// Stores the answers to the next examples.
    pub fn add(&mut self, answers: &[Answer]) -> Result<()> {
        self.facts.seconds += std::mem::replace(&mut self.since, Instant::now()).elapsed().as_secs_f64();
        let id = self.workspace.write(|db| {
            let id = match self.id {
                Some(id) => id,
                None => {
                    let sql = "INSERT INTO generators VALUES (NULL, ?, ?, ?, '', 0)";
                    db.prepare_cached(sql)?.insert(params![self.run, self.dataset.id, self.stored_name()?])?
                }
            };
            let mut insert = db.prepare_cached("INSERT INTO answers VALUES (?, ?, ?, ?, ?)")?;
            for (at, answer) in (self.answered..).zip(answers) {
                let key = text::key(&self.examples[at].key, answer.best());
                insert.execute(params![id, self.numbers[at], key, to_json(&answer.candidates)?, answer.note])?;
            }
            let done = self.shard.is_whole() && self.answered + answers.len() == self.examples.len();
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
        let own = Generator::with_shards(self.workspace, &self.dataset)?.into_iter().find(|it| Some(it.id) == self.id);
        let answers = own.map(|it| it.answers(self.workspace)).transpose()?.unwrap_or_default();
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
        let message = match n {
            0 => format!("Examples are dealt in batches of {BATCH}, and none was left for this shard."),
            _ => format!(
                "{} ({}) matches {} of {} exactly.",
                self.name,
                facts.description,
                grouped(exact),
                count(n, "test example")
            ),
        };
        Ok(Outcome { inputs: self.dataset.hash, figures, message })
    }
}
