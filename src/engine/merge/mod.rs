//! Brings other workspaces into this one, in one transaction. See `docs/cluster.md`.

mod copy;
mod join;
mod labels;
mod links;
mod rows;
mod shards;
mod source;

pub use source::Source;

use super::progress::Progress;
use super::report::count;
use super::store::runs::{Run, Status};
use super::store::{Workspace, to_json};
use super::{Error, Result};
use links::Links;
use rusqlite::params;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use source::Entry;

#[derive(Debug, Default, Serialize)]
pub struct Merged {
    pub files: usize,
    /// The numbers that the new runs have here, with those that were joined.
    pub runs: Vec<i64>,
    pub joined: Vec<i64>,
    /// Runs and shards that were here already.
    pub known: usize,
    pub labels: usize,
    /// Items that one labeller judged on both sides, differently.
    pub conflicts: usize,
    pub warnings: Vec<String>,
    /// What each joined run found.
    #[serde(skip)]
    findings: Vec<String>,
}

impl Merged {
    pub fn message(&self) -> String {
        let message = match (self.runs.len(), self.labels) {
            (0, 0) => format!("There is nothing new in {}.", count(self.files, "file")),
            (runs, labels) => {
                format!(
                    "Merged {} and {} from {}.",
                    count(runs, "run"),
                    count(labels, "label"),
                    count(self.files, "file")
                )
            }
        };
        self.findings.iter().fold(message, |message, finding| format!("{message}\n{finding}"))
    }
}

/// Adds the finished runs and the labels that the workspace lacks, and joins the shards of which it then has all. If
/// anything fails, nothing is changed.
pub fn merge(workspace: &Workspace, sources: &[Source], progress: &Progress) -> Result<Merged> {
    let (files, sources) = (sources.len(), Vec::from_iter(sources.iter().filter(|it| it.path != workspace.path())));
    workspace.write(|_| {
        let here = source::entries(workspace)?;
        let known = here.iter().flat_map(|it| it.origins.iter().map(|origin| (origin.clone(), it.run.id))).collect();
        let merged = Merged { files, ..Merged::default() };
        let shards = here.iter().filter(|it| !it.shard.is_whole()).map(|it| it.run.id).collect();
        let mut merger = Merger { workspace, progress, known, shards, merged };
        let groups = shards::complete(&here, &sources, &mut merger)?;
        let in_groups = shards::origins(&groups);
        let share = 1.0 / (sources.len() + groups.iter().map(|it| it.len()).sum::<usize>()).max(1) as f64;
        for source in &sources {
            let is_apart = |entry: &Entry| entry.origins.iter().any(|origin| in_groups.contains(&**origin));
            merger.add(source, is_apart).map_err(source::blame(&source.path))?;
            progress.advance(share);
        }
        for group in &groups {
            group.join(&mut merger, &progress.part(share * group.len() as f64))?;
        }
        merger.merged.warnings.extend(displaced(&here, &workspace.runs()?));
        Ok(merger.merged)
    })
}

/// Commands read the run of a kind with the highest number, which after a merge need not be the latest.
fn displaced(before: &[Entry], now: &[Run]) -> Vec<String> {
    let warning = |kind: &str| {
        let was = before.iter().rfind(|it| it.run.kind == kind && it.shard.is_whole())?;
        let is = now
            .iter()
            .find(|it| it.kind == kind && it.id > before[before.len() - 1].run.id && it.status == Status::Done)?;
        (is.started < was.run.started && is.inputs != was.run.inputs).then(|| {
            format!("commands now read the {kind} run {} unless told, though run {} began later", is.id, was.run.id)
        })
    };
    ["mine", "dataset", "queries", "metrics", "suite", "experiment"].into_iter().filter_map(warning).collect()
}

struct Merger<'a> {
    workspace: &'a Workspace,
    progress: &'a Progress,
    /// The run here that each origin is.
    known: FxHashMap<String, i64>,
    /// The runs here that are shards.
    shards: FxHashSet<i64>,
    merged: Merged,
}

impl Merger<'_> {
    /// A shard is here if a run that joins it is. Two runs that share a shard are not therefore the same.
    fn find(&self, entry: &Entry) -> Option<i64> {
        let mut own =
            entry.origins.iter().filter(|origin| origin.starts_with(source::OF_SHARD) != entry.shard.is_whole());
        own.find_map(|origin| self.known.get(origin).copied())
    }

    /// Notes that `run` has the entry's rows. A shard that had some of them gives way.
    fn remember(&mut self, entry: &Entry, run: i64) -> Result<()> {
        let db = self.workspace.db();
        for origin in &entry.origins {
            match self.known.insert(origin.clone(), run) {
                Some(same) if same == run => continue,
                Some(shard) if self.shards.remove(&shard) => {
                    rows::remove_shard(self.workspace, shard)?;
                    db.execute("UPDATE origins SET run = ? WHERE run = ?", [run, shard])?;
                    self.known.values_mut().filter(|it| **it == shard).for_each(|it| *it = run);
                    self.merged.runs.retain(|it| *it != shard);
                }
                _ => {}
            }
            db.prepare_cached("INSERT OR REPLACE INTO origins VALUES (?, ?)")?.execute(params![origin, run])?;
        }
        Ok(())
    }

    /// Adds a file's labels and its runs, but for those that are set apart to be joined.
    fn add(&mut self, source: &Source, is_apart: impl Fn(&Entry) -> bool) -> Result<()> {
        self.progress.set_activity(&format!("Merging {}", source.path.display()));
        let (from, to) = (&source.open()?, self.workspace);
        let copier = copy::Copier { from, to, progress: self.progress };
        let (alike, last_run) =
            (labels::add((from, &source.path), to, source.last_label, &mut self.merged)?, rows::last_id(to, "runs")?);
        self.merged.warnings.extend(source.unfinished());
        for entry in source.entries.iter().filter(|entry| !is_apart(entry)) {
            if let Some(id) =
                self.find(entry).map_or_else(|| rows::twin(&copier, entry, last_run), |id| Ok(Some(id)))?
            {
                self.merged.known += 1;
                self.remember(entry, id)?;
                continue;
            }
            let mut run = Run { labels: entry.run.labels.filter(|&last| last <= alike), ..entry.run.clone() };
            run.id = self.record(&run)?;
            self.shards.extend(Some(run.id).filter(|_| !entry.shard.is_whole()));
            self.remember(entry, run.id)?;
            let links = Links { from, to, entries: &source.entries, merger: self };
            rows::of_run(&copier, &links, &entry.run, run.id)?;
            links.rename(entry.run.id, &mut run)?;
            self.amend(&run)?;
        }
        rows::memos(&copier, &source.entries)
    }

    /// Adds the record of a finished run, and gives its number here.
    fn record(&mut self, run: &Run) -> Result<i64> {
        let sql = "INSERT INTO runs (kind, request, status, version, started, finished, labels)
                   VALUES (?, ?, 'done', ?, ?, ?, ?)";
        let values = params![run.kind, to_json(&run.request)?, run.version, run.started, run.finished, run.labels];
        let id = self.workspace.db().prepare_cached(sql)?.insert(values)?;
        self.merged.runs.push(id);
        Ok(id)
    }

    /// Completes that record, once the run's rows have their names here.
    fn amend(&self, run: &Run) -> Result<()> {
        let mut outcome = run.outcome.clone();
        outcome
            .as_object_mut()
            .ok_or_else(|| Error::Input("a run's outcome is damaged".into()))?
            .insert("run".into(), run.id.into());
        let sql = "UPDATE runs SET request = ?, inputs = ?, outcome = ? WHERE id = ?";
        let values = params![to_json(&run.request)?, run.inputs, to_json(&outcome)?, run.id];
        Ok(self.workspace.db().prepare_cached(sql)?.execute(values).map(drop)?)
    }
}
