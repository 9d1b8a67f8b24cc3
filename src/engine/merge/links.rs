//! What the runs, datasets, query sets, samples and generators of another file are called here.

use super::Merger;
use super::source::Entry;
use crate::engine::Result;
use crate::engine::error::refuse;
use crate::engine::store::Workspace;
use crate::engine::store::runs::Run;
use rusqlite::params;
use serde_json::Value;

const NAMED: [&str; 5] = ["datasets", "query_sets", "samples", "generators", "replays"];

pub struct Links<'a> {
    pub from: &'a Workspace,
    pub to: &'a Workspace,
    pub entries: &'a [Entry],
    pub merger: &'a Merger<'a>,
}

/// The ids and names of what a run made.
pub fn made(workspace: &Workspace, table: &str, run: i64) -> Result<Vec<(i64, String)>> {
    let sql = format!("SELECT rowid, name FROM {table} WHERE run = ? ORDER BY rowid");
    workspace.rows(&sql, [run], |row| row.try_into())
}

impl Links<'_> {
    pub fn run(&self, id: i64) -> Option<i64> {
        let at = self.entries.binary_search_by_key(&id, |entry| entry.run.id).ok()?;
        self.merger.find(&self.entries[at])
    }

    /// The id and name here of the row that `clause` chooses there. It has the same place among those of its run.
    fn find(&self, table: &str, clause: &str, values: impl rusqlite::Params) -> Result<Option<(i64, String)>> {
        let sql = format!("SELECT rowid, run FROM {table} WHERE {clause}");
        let Some((id, run)) = self.from.rows(&sql, values, |row| <(i64, i64)>::try_from(row))?.pop() else {
            return Ok(None);
        };
        let place = made(self.from, table, run)?.iter().position(|it| it.0 == id);
        let here = self.run(run).map(|run| made(self.to, table, run)).transpose()?.unwrap_or_default();
        Ok(place.and_then(|place| here.into_iter().nth(place)))
    }

    /// The id here of a dataset or a query set.
    pub fn id(&self, table: &str, id: i64) -> Result<i64> {
        match self.find(table, "id = ?", [id])? {
            Some((id, _)) => Ok(id),
            None => refuse!("one of its runs rests on a run that did not finish; finish that one with `resume`"),
        }
    }

    /// Rewrites a run's request and outcome, so that its command means here what it meant there as run `old`.
    pub fn rename(&self, old: i64, run: &mut Run) -> Result<()> {
        let dataset = run.request["dataset"].as_str().unwrap_or_default().to_owned();
        let name = |value: Option<&mut Value>, table: &str| -> Result<()> {
            let Some(Value::String(name)) = value else { return Ok(()) };
            let found = match table {
                "generators" => {
                    let clause = "name = ? AND dataset = (SELECT id FROM datasets WHERE name = ?)";
                    self.find(table, clause, params![name.trim(), dataset])?
                }
                _ => self.find(table, "name = ?", [name.trim()])?,
            };
            found.into_iter().for_each(|it| *name = it.1);
            Ok(())
        };
        let Run { request, outcome, id, .. } = run;
        for (pointer, table) in [
            ("/dataset", "datasets"),
            ("/train/dataset", "datasets"),
            ("/set", "query_sets"),
            ("/source/set", "query_sets"),
            ("/filter/sample", "samples"),
            ("/from", "generators"),
        ] {
            name(request.pointer_mut(pointer), table)?;
            name(outcome.pointer_mut(pointer), table)?;
        }
        for generator in request.get_mut("generators").and_then(Value::as_array_mut).into_iter().flatten() {
            name(Some(generator), "generators")?;
        }
        if let Some(mined) = request.get_mut("run") {
            *mined = mined.as_i64().and_then(|id| self.run(id)).into();
        }
        if let Some(Value::Array(runs)) = request.get_mut("experiments") {
            *runs = runs.iter().filter_map(|id| self.run(id.as_i64()?)).map(Value::from).collect();
        }
        for table in NAMED {
            for ((_, there), (_, here)) in made(self.from, table, old)?.into_iter().zip(made(self.to, table, *id)?) {
                for record in [&mut *request, &mut *outcome].into_iter().filter_map(Value::as_object_mut) {
                    let own =
                        record.iter_mut().filter(|(key, _)| ["name", "generator", "replay"].contains(&key.as_str()));
                    own.filter(|(_, value)| **value == there).for_each(|(_, value)| *value = here.clone().into());
                }
            }
        }
        Ok(())
    }
}
