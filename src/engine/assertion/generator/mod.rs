//! Ways of writing assertions, each applied to the test split of a dataset. See `docs/generators.md`.

pub mod import;
pub mod predict;

mod adapt;
mod prompt;
mod retrieve;
mod sheet;
mod vet;

pub use vet::parses;

use super::dataset::Dataset;
use crate::engine::Result;
use crate::engine::error::refuse;
use crate::engine::model::Info;
use crate::engine::store::{Workspace, json};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Candidate {
    pub text: String,
    /// A model's probability, or the similarity of a retrieved example.
    pub score: Option<f64>,
}

/// What a generator gave for one example.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Answer {
    /// Best first. A generator may give none.
    pub candidates: Vec<Candidate>,
    /// Where it came from, or what was cut or dropped on the way.
    pub note: String,
}

impl Answer {
    /// The first candidate, or nothing.
    pub fn best(&self) -> &str {
        self.candidates.first().map_or("", |best| &best.text)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Facts {
    /// What it is, in a phrase.
    pub description: String,
    pub model: Option<Info>,
    /// The time spent answering, without any training.
    pub seconds: f64,
    pub input_tokens: usize,
    pub output_tokens: usize,
}

impl Facts {
    fn without_cost(self) -> Self {
        Self { description: self.description, model: self.model, ..Self::default() }
    }

    /// Those of a generator, from those of its shards.
    pub fn sum(shards: Vec<Self>) -> Self {
        let add = |sum: Self, more: Self| Self {
            seconds: sum.seconds + more.seconds,
            input_tokens: sum.input_tokens + more.input_tokens,
            output_tokens: sum.output_tokens + more.output_tokens,
            ..sum
        };
        shards.into_iter().reduce(add).unwrap_or_default()
    }
}

#[derive(Clone, Debug)]
pub struct Generator {
    pub id: i64,
    pub run: i64,
    pub name: String,
    pub facts: Facts,
    /// It has answered every example.
    pub done: bool,
}

impl Generator {
    /// Oldest first, with any that are not done.
    pub fn all(workspace: &Workspace, dataset: &Dataset) -> Result<Vec<Self>> {
        Ok(Self::with_shards(workspace, dataset)?.into_iter().filter(|it| !it.name.contains(',')).collect())
    }

    /// A shard's answers are kept under a name with a comma, which no user can give.
    fn with_shards(workspace: &Workspace, dataset: &Dataset) -> Result<Vec<Self>> {
        let sql = "SELECT id, run, name, facts, done FROM generators WHERE dataset = ? ORDER BY id";
        workspace.rows(sql, [dataset.id], |row| {
            Ok(Self { id: row.get(0)?, run: row.get(1)?, name: row.get(2)?, facts: json(row, 3)?, done: row.get(4)? })
        })
    }

    /// The one with this name, which must be done.
    pub fn find(workspace: &Workspace, dataset: &Dataset, name: &str) -> Result<Self> {
        let all = Self::all(workspace, dataset)?;
        match all.iter().find(|generator| generator.name.eq_ignore_ascii_case(name.trim())) {
            Some(found) if found.done => Ok(found.clone()),
            Some(found) => {
                refuse!("{} has not answered every example; finish it with `testloom resume {}`", found.name, found.run)
            }
            None if all.is_empty() => {
                refuse!("{} has no generator yet; `testloom assert predict` adds one", dataset.name)
            }
            None => {
                let names: Vec<_> = all.iter().map(|generator| &*generator.name).collect();
                refuse!("{} has no generator called {name:?}; it has {}", dataset.name, names.join(", "))
            }
        }
    }

    /// In the order of the test split.
    pub fn answers(&self, workspace: &Workspace) -> Result<Vec<Answer>> {
        let sql = "SELECT candidates, note FROM answers WHERE generator = ? ORDER BY number";
        workspace.rows(sql, [self.id], |row| Ok(Answer { candidates: json(row, 0)?, note: row.get(1)? }))
    }
}
