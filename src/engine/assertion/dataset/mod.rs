//! Frozen datasets of examples, in three splits. See `docs/datasets.md`.

pub mod lengths;
pub mod tables;

pub mod build;
pub mod export;
pub mod import;

mod freeze;
mod sieve;
mod split;

pub use sieve::Limits;

use crate::engine::Result;
use crate::engine::error::refuse;
use crate::engine::store::{Workspace, json};
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

/// From this Jaccard similarity of their tokens on, two examples are near-duplicates.
pub const NEAR_DUPLICATE: f64 = 0.8;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, IntoStaticStr, VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Split {
    Train,
    Validation,
    Test,
}

/// What no two splits share.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, IntoStaticStr, VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum SplitBy {
    #[default]
    Repository,
    /// The outermost class around the focal method.
    Class,
    /// Nothing but the example itself.
    Example,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Example {
    pub key: String,
    pub repository: String,
    /// The class of the focal method.
    pub class: String,
    pub prefix: String,
    pub focal: String,
    pub summary: String,
    pub assertion: String,
    /// The fields and imported names of the test's file, with spaces between.
    pub scope: String,
    /// The most similar example of an earlier split.
    pub nearest: Option<Nearest>,
}

impl Example {
    /// Its prefix, its focal method and, if wanted, its summary.
    pub fn parts(&self, summary: bool) -> [&str; 3] {
        [&self.prefix, &self.focal, if summary { &self.summary } else { "" }]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Nearest {
    pub split: Split,
    /// From 1.
    pub number: usize,
    pub similarity: f64,
}

impl Nearest {
    pub fn is_duplicate(self) -> bool {
        self.similarity >= NEAR_DUPLICATE
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Facts {
    /// `mined`, `atlas`, `methods2test` or `table`.
    pub origin: String,
    /// `None` when the splits came with the data.
    pub split_by: Option<SplitBy>,
    /// Each of these is by [`Split`].
    pub examples: [usize; 3],
    pub repositories: [usize; 3],
    pub near_duplicates: [usize; 3],
    pub with_summary: usize,
    /// How many were left out, for each reason in the order applied.
    pub dropped: Vec<(String, usize)>,
    /// What a user should know before trusting results on it.
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Dataset {
    pub id: i64,
    pub run: i64,
    pub name: String,
    pub hash: String,
    pub facts: Facts,
}

impl Dataset {
    /// Newest first.
    pub fn all(workspace: &Workspace) -> Result<Vec<Self>> {
        workspace.rows("SELECT id, run, name, hash, facts FROM datasets ORDER BY id DESC", [], |row| {
            Ok(Self { id: row.get(0)?, run: row.get(1)?, name: row.get(2)?, hash: row.get(3)?, facts: json(row, 4)? })
        })
    }

    /// The one with this name, or the newest.
    pub fn find(workspace: &Workspace, name: Option<&str>) -> Result<Self> {
        let all = Self::all(workspace)?;
        match all.iter().find(|dataset| name.is_none_or(|name| dataset.name.eq_ignore_ascii_case(name.trim()))) {
            Some(dataset) => Ok(dataset.clone()),
            None if all.is_empty() => refuse!("there is no dataset yet; make one with `testloom dataset build`"),
            None => {
                let names: Vec<_> = all.iter().map(|dataset| &*dataset.name).collect();
                refuse!("there is no dataset called {:?}; there are {}", name.unwrap_or_default(), names.join(", "))
            }
        }
    }

    pub fn size(&self, split: Split) -> usize {
        self.facts.examples[split as usize]
    }

    /// A split's examples in order: the first has the number 1.
    pub fn examples(&self, workspace: &Workspace, split: Split) -> Result<Vec<Example>> {
        self.some_examples(workspace, split, 1..=self.size(split))
    }

    pub fn some_examples(
        &self,
        workspace: &Workspace,
        split: Split,
        numbers: std::ops::RangeInclusive<usize>,
    ) -> Result<Vec<Example>> {
        let sql = "SELECT key, repository, class, prefix, focal, summary, assertion, scope, coalesce(nearest, 'null')
                   FROM examples WHERE dataset = ? AND split = ? AND number BETWEEN ? AND ? ORDER BY number";
        workspace.rows(sql, (self.id, <&str>::from(split), *numbers.start() as i64, *numbers.end() as i64), |row| {
            Ok(Example {
                key: row.get(0)?,
                repository: row.get(1)?,
                class: row.get(2)?,
                prefix: row.get(3)?,
                focal: row.get(4)?,
                summary: row.get(5)?,
                assertion: row.get(6)?,
                scope: row.get(7)?,
                nearest: json(row, 8)?,
            })
        })
    }
}
