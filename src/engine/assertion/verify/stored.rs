//! What was found by running a dataset's test examples.

use super::bench::Numbered;
use crate::engine::Result;
use crate::engine::assertion::dataset::Dataset;
use crate::engine::runner::Outcome;
use crate::engine::runner::protocol::Counters;
use crate::engine::store::{Workspace, json, to_json};
use rusqlite::params;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// The place of an example's assertion, as the controls found it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Site {
    /// Why nothing can be learnt by running a candidate here.
    pub obstacle: Option<String>,
    /// The test's other assertions cannot fail, and it ends after this one.
    pub isolated: bool,
    pub mutants: Vec<Numbered>,
    /// The numbers of the mutants that the test kills with no assertion here, and with the developer's.
    pub killed_without: Vec<usize>,
    pub killed_by_developer: Vec<usize>,
}

impl Site {
    pub(super) fn barred(why: &str) -> Self {
        Self { obstacle: Some(why.into()), ..Self::default() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    pub outcome: Outcome,
    pub detail: String,
    /// Of the focal method.
    pub coverage: Option<Counters>,
    /// The numbers of the mutants that the test kills with it, if it passes. They include the site's `killed_without`.
    pub killed: Vec<usize>,
}

/// All of a dataset's sites and trials, by the numbers of its test examples.
#[derive(Debug, Default)]
pub struct Findings {
    /// Each with a hash of its build and its limits.
    pub sites: FxHashMap<usize, (String, Site)>,
    /// Also by the candidate's key as a prediction.
    pub trials: FxHashMap<(usize, String), Trial>,
}

impl Findings {
    pub fn load(workspace: &Workspace, dataset: &Dataset) -> Result<Self> {
        let sites =
            workspace.rows("SELECT number, build, facts FROM sites WHERE dataset = ?", [dataset.id], |row| {
                Ok((row.get::<_, u32>(0)? as usize, (row.get(1)?, json(row, 2)?)))
            })?;
        let trials =
            workspace.rows("SELECT number, key, facts FROM trials WHERE dataset = ?", [dataset.id], |row| {
                Ok(((row.get::<_, u32>(0)? as usize, row.get(1)?), json(row, 2)?))
            })?;
        Ok(Self { sites: sites.into_iter().collect(), trials: trials.into_iter().collect() })
    }

    /// It changes whenever something is stored.
    pub fn version(workspace: &Workspace) -> Result<(i64, i64)> {
        let sql = "SELECT (SELECT coalesce(max(rowid) + max(run), 0) FROM sites), (SELECT coalesce(max(rowid), 0) FROM trials)";
        Ok(workspace.db().query_row(sql, [], |row| row.try_into())?)
    }
}

/// Where a run stores what it finds.
pub(super) struct Store<'a> {
    pub workspace: &'a Workspace,
    pub dataset: i64,
    pub run: i64,
}

impl Store<'_> {
    /// A new site, with the hash of its build, drops the trials of the one before.
    pub fn save(&self, number: usize, site: Option<(&str, &Site)>, trials: &[(&str, Trial)]) -> Result<()> {
        let (dataset, number) = (self.dataset, number as i64);
        self.workspace.write(|db| {
            if let Some((build, site)) = site {
                db.execute("DELETE FROM trials WHERE dataset = ? AND number = ?", [dataset, number])?;
                let values = params![dataset, number, self.run, build, to_json(site)?];
                db.execute("INSERT OR REPLACE INTO sites VALUES (?, ?, ?, ?, ?)", values)?;
            }
            for (key, trial) in trials {
                db.execute(
                    "INSERT OR REPLACE INTO trials VALUES (?, ?, ?, ?)",
                    params![dataset, number, key, to_json(trial)?],
                )?;
            }
            Ok(())
        })
    }
}
