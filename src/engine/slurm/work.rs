//! What a job's tasks do on their nodes. Each can be run again, and goes on from where it was stopped.

use super::{Job, SEED, stem};
use crate::engine::error::refuse;
use crate::engine::merge::{self, Merged, Source};
use crate::engine::progress::Progress;
use crate::engine::report::write_atomically;
use crate::engine::run::{self, Outcome, Request};
use crate::engine::shard::{self, Shard};
use crate::engine::store::runs::Status;
use crate::engine::store::{Workspace, is_in_use, iso_time, now};
use crate::engine::{Error, Result};
use std::fs;
use std::io::Write;
use std::path::Path;
use std::time::{Duration, Instant};

/// A log is appended to, and this starts each try's part of it.
pub const BEGINS: &str = "Begun at ";

/// How long the merge waits for the workspace to be closed.
const PATIENCE: Duration = Duration::from_secs(60);

impl Job {
    pub fn opening_line() -> String {
        format!("{BEGINS}{}", iso_time(now()))
    }

    pub fn run_shard(&self, index: usize, progress: &Progress) -> Result<Outcome> {
        let (shard, path) = (Shard::new(index, self.shards).map_err(Error::Input)?, self.file(Some(index), "db"));
        let seed = self.folder.join(SEED);
        if seed.exists() && !path.exists() {
            write_atomically(&path, |out| Ok(std::io::copy(&mut fs::File::open(&seed)?, out)?))?;
        }
        let (workspace, request) = (Workspace::open(&path)?, self.request.clone().with_shard(shard));
        let is_ours = |other: Request| other.arguments() == request.arguments();
        let begun = workspace.runs()?.into_iter().find(|run| Request::of(run).is_ok_and(is_ours));
        let outcome = match begun {
            Some(run) if run.status == Status::Done => {
                Outcome { inputs: run.inputs, figures: run.outcome, message: format!("Shard {shard} is done.") }
            }
            Some(run) => run::resume(&workspace, run.id, progress)?,
            None => request.execute_as_settled(&workspace, progress)?,
        };
        // Another host may open the file as soon as the marker is there.
        drop(workspace);
        self.write(&format!("{}.done", stem(Some(index))), &outcome.message).map(|()| outcome)
    }

    pub fn run_merge(&self, workspace: &Path, progress: &Progress) -> Result<Merged> {
        let missing: Vec<_> = (0..self.shards).filter(|&index| !self.file(Some(index), "done").exists()).collect();
        if !missing.is_empty() {
            refuse!("nothing was merged, since {} did not finish", shard::named(&missing));
        }
        // Every file is checked before one is refused, so that a single `resubmit` takes all the damaged ones.
        let sources =
            (0..self.shards).map(|index| progress.check().map(|()| self.checked(index))).collect::<Result<Vec<_>>>()?;
        let sources = sources.into_iter().collect::<Result<Vec<_>>>()?;
        // SQLite cannot keep two hosts apart, and labels that are being written on another could be lost.
        let (workspace, began) = (workspace.canonicalize().map_err(Error::at(workspace))?, Instant::now());
        while is_in_use(&workspace) {
            if began.elapsed() > PATIENCE {
                refuse!(
                    "nothing was merged, since {} is open; close it, or if nothing has it open, run `doctor` on it",
                    workspace.display()
                );
            }
            progress.check()?;
            std::thread::sleep(Duration::from_millis(200));
        }
        let merged = merge::merge(&Workspace::open(&workspace)?, &sources, progress)?;
        self.write("merge.done", &merged.message()).map(|()| merged)
    }

    /// A shard whose file is damaged or gone has failed after all. What is left of it is set aside.
    fn checked(&self, index: usize) -> Result<Source> {
        let file = |extension| self.file(Some(index), extension);
        Source::check(&file("db")).inspect_err(|error| {
            for ending in ["db", "db-wal", "db-shm"] {
                _ = fs::rename(file(ending), self.file(Some(index), &format!("damaged.{ending}")));
            }
            _ = fs::remove_file(file("done"));
            _ = fs::File::options().append(true).open(file("log")).and_then(|mut log| writeln!(log, "error: {error}"));
        })
    }
}
