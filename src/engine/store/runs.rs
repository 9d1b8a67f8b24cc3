//! The record of every piece of work.

use super::{Workspace, json, named, now, sidecar, to_json};
use crate::engine::error::refuse;
use crate::engine::{Error, Result};
use rusqlite::params;
use serde_json::Value;
use std::fs::{File, TryLockError};
use std::path::PathBuf;
use strum::{Display, EnumString, IntoStaticStr};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Status {
    Running,
    Done,
    Cancelled,
    Failed,
    /// Recorded as running, but its process is gone.
    Interrupted,
}

#[derive(Clone, Debug)]
pub struct Run {
    pub id: i64,
    pub kind: String,
    pub request: Value,
    pub status: Status,
    pub version: String,
    pub inputs: String,
    pub outcome: Value,
    pub error: String,
    pub started: i64,
    pub finished: Option<i64>,
    /// The id of the last label when it began, if that is known.
    pub labels: Option<i64>,
}

impl Run {
    /// The name of the dataset that it works on.
    pub fn dataset(&self) -> Option<&str> {
        self.request["dataset"].as_str().or(self.request["train"]["dataset"].as_str())
    }
}

/// A run in progress. It holds a lock on a file beside the workspace, which the system releases
/// however the process ends; that is how others tell a live run from an interrupted one.
pub struct ActiveRun {
    pub id: i64,
    lock: (File, PathBuf),
}

impl Drop for ActiveRun {
    fn drop(&mut self) {
        // A lock file that stays behind is harmless.
        _ = std::fs::remove_file(&self.lock.1);
    }
}

impl Workspace {
    fn lock_path(&self, run: i64) -> PathBuf {
        sidecar(&self.path, &format!("run{run}"))
    }

    fn claim(&self, id: i64) -> Result<ActiveRun> {
        let path = self.lock_path(id);
        let file = File::create(&path).map_err(Error::at(&path))?;
        if matches!(file.try_lock(), Err(TryLockError::WouldBlock)) {
            refuse!("run {id} is still running");
        }
        Ok(ActiveRun { id, lock: (file, path) })
    }

    fn is_live(&self, run: i64) -> bool {
        File::open(self.lock_path(run))
            .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    pub fn begin_run(&self, kind: &str, request: &impl serde::Serialize) -> Result<ActiveRun> {
        self.write(|db| {
            db.execute(
                "INSERT INTO runs (kind, request, status, version, started, labels) VALUES (?, ?, 'running', ?, ?, ?)",
                params![kind, to_json(request)?, env!("CARGO_PKG_VERSION"), now(), self.last_label()?],
            )?;
            self.claim(db.last_insert_rowid())
        })
    }

    pub fn reopen_run(&self, id: i64) -> Result<ActiveRun> {
        self.write(|db| {
            let run = self.claim(id)?;
            db.execute("UPDATE runs SET status = 'running', error = '', finished = NULL WHERE id = ?", [id])?;
            Ok(run)
        })
    }

    /// Records how a run ended: with the hash of its inputs and its figures, or with an error.
    pub fn end_run(&self, run: ActiveRun, result: Result<(&str, &Value), &Error>) -> Result<()> {
        let (status, inputs, outcome, error) = match result {
            Ok((inputs, outcome)) => (Status::Done, inputs, to_json(outcome)?, String::new()),
            Err(Error::Cancelled) => (Status::Cancelled, "", "{}".into(), String::new()),
            Err(error) => (Status::Failed, "", "{}".into(), error.to_string()),
        };
        self.db.execute(
            "UPDATE runs SET status = ?, inputs = ?, outcome = ?, error = ?, finished = ? WHERE id = ?",
            params![<&str>::from(status), inputs, outcome, error, now(), run.id],
        )?;
        Ok(())
    }

    /// Every run, newest first.
    pub fn runs(&self) -> Result<Vec<Run>> {
        let sql = "SELECT id, kind, request, status, version, inputs, outcome, error, started, finished, labels
                   FROM runs ORDER BY id DESC";
        self.rows(sql, [], |row| {
            let (id, status) = (row.get(0)?, named(row, 3)?);
            Ok(Run {
                id,
                kind: row.get(1)?,
                request: json(row, 2)?,
                status: if status == Status::Running && !self.is_live(id) { Status::Interrupted } else { status },
                version: row.get(4)?,
                inputs: row.get(5)?,
                outcome: json(row, 6)?,
                error: row.get(7)?,
                started: row.get(8)?,
                finished: row.get(9)?,
                labels: row.get(10)?,
            })
        })
    }

    pub fn run(&self, id: i64) -> Result<Run> {
        let found = self.runs()?.into_iter().find(|run| run.id == id);
        found.ok_or_else(|| Error::Input(format!("there is no run {id}; `testloom runs` lists them")))
    }
}
