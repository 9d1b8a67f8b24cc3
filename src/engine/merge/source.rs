//! A file to merge. It is only read, and is open only while it is, since there may be thousands.

use crate::engine::error::refuse;
use crate::engine::progress::Progress;
use crate::engine::report::listed;
use crate::engine::run::Request;
use crate::engine::shard::Shard;
use crate::engine::store::Workspace;
use crate::engine::store::runs::{Run, Status};
use crate::engine::{Error, Result};
use rustc_hash::FxHashMap;
use std::path::{Path, PathBuf};
use tempfile::TempDir;

const UPGRADED: &str = "upgraded.db";
/// What the origin of a shard begins with.
pub(super) const OF_SHARD: &str = "shard ";

/// A finished run.
pub(super) struct Entry {
    pub run: Run,
    pub shard: Shard,
    /// What it is known as in any copy of this file, and then in the files that it was merged from.
    pub origins: Vec<String>,
}

/// Oldest first.
pub(super) fn entries(workspace: &Workspace) -> Result<Vec<Entry>> {
    let mut earlier = FxHashMap::<i64, Vec<String>>::default();
    for (run, origin) in workspace.rows("SELECT run, origin FROM origins", [], |row| row.try_into())? {
        earlier.entry(run).or_default().push(origin);
    }
    let entry = |run: Run| {
        let own = format!("{} {} {} {:?}", run.kind, run.request, run.started, run.finished);
        let shard = Request::of(&run)?.shard();
        let mark = if shard.is_whole() { "" } else { OF_SHARD };
        let mut origins = vec![format!("{mark}{}", &blake3::hash(own.as_bytes()).to_hex()[..32])];
        origins.extend(earlier.remove(&run.id).unwrap_or_default());
        Ok(Entry { shard, run, origins })
    };
    workspace.runs()?.into_iter().rev().filter(|run| run.status == Status::Done).map(entry).collect()
}

pub struct Source {
    pub(super) path: PathBuf,
    /// A file of an earlier format is read through an upgraded copy.
    upgraded: Option<TempDir>,
    pub(super) entries: Vec<Entry>,
    unfinished: Vec<i64>,
    pub(super) last_label: i64,
}

impl Source {
    /// Checks every page of each file. One that is named twice counts once.
    pub fn check_all(paths: &[PathBuf], progress: &Progress) -> Result<Vec<Self>> {
        let (mut sources, mut seen) = (Vec::new(), rustc_hash::FxHashSet::default());
        for path in paths {
            progress.check()?;
            progress.set_activity(&format!("Checking {}", path.display()));
            if seen.insert(path.canonicalize().map_err(Error::at(path))?) {
                sources.push(Self::check(path)?);
            }
            progress.advance(1.0 / paths.len() as f64);
        }
        Ok(sources)
    }

    pub fn check(path: &Path) -> Result<Self> {
        let path = path.canonicalize().map_err(Error::at(path))?;
        let (file, format) = Workspace::inspected(&path).map_err(blame(&path))?;
        if format == 0 {
            refuse!("{} is empty, and no workspace", path.display());
        }
        Self::upgraded(&file, format).map_err(blame(&path))
    }

    /// A workspace that is open, and so needs no check.
    pub fn trusted(workspace: &Workspace) -> Result<Self> {
        let runs = workspace.runs()?;
        let unfinished = runs.iter().rev().filter(|it| it.status != Status::Done).map(|it| it.id).collect();
        let (path, entries) = (workspace.path().into(), entries(workspace)?);
        Ok(Self { path, upgraded: None, entries, unfinished, last_label: i64::MAX })
    }

    fn upgraded(file: &Workspace, format: usize) -> Result<Self> {
        file.check_fully()?;
        if format == file.format() {
            return Self::trusted(file);
        }
        let folder = tempfile::tempdir()?;
        file.copy_to(&folder.path().join(UPGRADED))?;
        let copy = Self::trusted(&Workspace::open(&folder.path().join(UPGRADED))?)?;
        Ok(Self { path: file.path().into(), upgraded: Some(folder), ..copy })
    }

    /// Leaves out the other runs.
    pub fn only(mut self, is_wanted: impl Fn(&Run) -> bool) -> Self {
        self.entries.retain(|entry| is_wanted(&entry.run));
        self
    }

    /// Leaves out the labels, and all runs but this one and the one that made its dataset or query set.
    pub fn one_run(self, id: i64) -> Result<Self> {
        let Some(Entry { run, .. }) = self.entries.iter().find(|it| it.run.id == id) else {
            refuse!("{} has no finished run {id}", self.path.display());
        };
        let sql = "SELECT run FROM datasets WHERE name = ? UNION SELECT run FROM query_sets WHERE name = ?";
        let needed: Vec<i64> =
            self.open()?.rows(sql, [run.dataset(), run.request["set"].as_str()], |row| row.get(0))?;
        let source = self.only(|run| run.id == id || needed.contains(&run.id));
        Ok(Self { unfinished: Vec::new(), ..source.without_labels() })
    }

    pub fn without_labels(self) -> Self {
        Self { last_label: 0, ..self }
    }

    /// Leaves out all but the log of labels, as far as the entry with this id.
    pub fn labels_only(self, last: Option<i64>) -> Self {
        Self { entries: Vec::new(), unfinished: Vec::new(), last_label: last.unwrap_or(i64::MAX), ..self }
    }

    pub(super) fn open(&self) -> Result<Workspace> {
        Workspace::reader(&self.upgraded.as_ref().map_or(self.path.clone(), |folder| folder.path().join(UPGRADED)))
    }

    pub(super) fn unfinished(&self) -> Option<String> {
        let (path, numbers) = (self.path.display(), self.unfinished.iter().map(i64::to_string).collect::<Vec<_>>());
        match &numbers[..] {
            [] => None,
            [one] => Some(format!("run {one} of {path} is left out, since it did not finish; `resume` finishes it")),
            _ => Some(format!("runs {} of {path} are left out, since they did not finish", listed(&numbers))),
        }
    }
}

/// For `map_err`: names the file that could not be merged.
pub(super) fn blame(path: &Path) -> impl Fn(Error) -> Error {
    move |error| match error {
        Error::Cancelled => error,
        _ if error.to_string().contains(&*path.to_string_lossy()) => error,
        _ => Error::Input(format!("nothing was merged; while reading {}: {error}", path.display())),
    }
}
