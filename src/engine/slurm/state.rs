//! How far a job has come. It needs no accounting database: what has left the queue without its marker has failed.

use super::Job;
use super::scheduler::{self, Queued};
use crate::engine::Result;
use serde::Serialize;
use strum::{Display, VariantArray};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Display, VariantArray)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Stage {
    Done,
    Running,
    Waiting,
    Failed,
}

#[derive(Serialize)]
pub struct Task {
    #[serde(rename = "state")]
    pub stage: Stage,
    /// What it found, where it runs, why it waits, or the end of its log.
    pub detail: String,
}

pub struct State {
    pub shards: Vec<Task>,
    pub merge: Task,
    /// The ids of those still in the queue.
    pub(super) arrays: Vec<u64>,
    pub(super) merges: Vec<u64>,
}

impl State {
    pub fn shards_at(&self, stage: Stage) -> Vec<usize> {
        (0..self.shards.len()).filter(|&index| self.shards[index].stage == stage).collect()
    }
}

impl Job {
    pub fn state(&self) -> Result<State> {
        // The queue comes before the markers, so that a task which ends between the two is not taken for failed.
        let queue = scheduler::queued(&self.names())?;
        let live = |ids: &[u64]| ids.iter().copied().filter(|id| queue.iter().any(|it| it.id == *id)).collect();
        let ours = queue.iter().filter(|it| self.arrays.contains(&it.id));
        let tasks: rustc_hash::FxHashMap<_, _> = ours.map(|it| (it.index, it)).collect();
        let shards = (0..self.shards).map(Some).map(|index| self.task(index, tasks.get(&index).copied())).collect();
        let merge = self.task(None, queue.iter().find(|it| Some(&it.id) == self.merges.last()));
        Ok(State { shards, merge, arrays: live(&self.arrays), merges: live(&self.merges) })
    }

    fn task(&self, shard: Option<usize>, queued: Option<&Queued>) -> Task {
        let read = |extension: &str| {
            let bytes = std::fs::read(self.file(shard, extension)).ok()?;
            Some(String::from_utf8_lossy(&bytes).trim().to_owned())
        };
        let (stage, detail) = match (read("done"), queued) {
            (Some(found), _) => (Stage::Done, found),
            (_, Some(it)) => (if it.is_waiting { Stage::Waiting } else { Stage::Running }, it.detail.clone()),
            (_, None) => (Stage::Failed, cause(&read("log").unwrap_or_default())),
        };
        Task { stage, detail }
    }
}

/// Why the last try ended. Slurm's word, such as a time limit, comes first: ours then only says that it was stopped.
fn cause(log: &str) -> String {
    let last = log.rsplit(super::work::BEGINS).next().unwrap_or_default();
    let line = |sign: &str| last.lines().skip(1).find(|line| line.contains(sign));
    let line = line("slurmstepd")
        .or(line("error"))
        .or(line("panicked"))
        .or(last.lines().last().filter(|_| !log.contains(super::work::BEGINS)));
    match line {
        Some(line) => line.trim_start_matches("error: ").into(),
        None if log.is_empty() => "it never began, or its node cannot write to the job's folder".into(),
        None => "it was killed, and left no message".into(),
    }
}
