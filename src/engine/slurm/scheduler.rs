//! `sbatch`, `squeue` and `scancel`. They get their arguments with no shell between.

use crate::engine::Result;
use crate::engine::error::refuse;
use serde::{Deserialize, Serialize};
use std::path::Path;
use std::process::{Command, Stdio};

/// What is not given is left to the cluster's defaults. Values are in Slurm's own notation.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Resources {
    pub partition: Option<String>,
    pub account: Option<String>,
    pub time: Option<String>,
    pub memory: Option<String>,
    pub gpus: Option<String>,
    pub cpus: Option<u32>,
    /// The most shards that run together.
    pub at_once: Option<u32>,
    pub merge_partition: Option<String>,
    pub merge_time: Option<String>,
    /// More arguments of `sbatch`, for the shards and the merge.
    pub more: Vec<String>,
}

fn given(flags: &[(&str, Option<&String>)]) -> Vec<String> {
    flags.iter().filter_map(|(name, value)| Some(format!("--{name}={}", (*value)?))).collect()
}

impl Resources {
    /// Takes what `newer` gives, and keeps the rest.
    pub(super) fn overlay(&mut self, newer: Self) {
        let old = std::mem::take(self);
        *self = Self {
            partition: newer.partition.or(old.partition),
            account: newer.account.or(old.account),
            time: newer.time.or(old.time),
            memory: newer.memory.or(old.memory),
            gpus: newer.gpus.or(old.gpus),
            cpus: newer.cpus.or(old.cpus),
            at_once: newer.at_once.or(old.at_once),
            merge_partition: newer.merge_partition.or(old.merge_partition),
            merge_time: newer.merge_time.or(old.merge_time),
            more: if newer.more.is_empty() { old.more } else { newer.more },
        };
    }

    fn common(&self, partition: Option<&String>, time: Option<&String>) -> Vec<String> {
        let (partition, time) = (partition.or(self.partition.as_ref()), time.or(self.time.as_ref()));
        let (account, memory) = (self.account.as_ref(), self.memory.as_ref());
        [given(&[("partition", partition), ("account", account), ("time", time), ("mem", memory)]), self.more.clone()]
            .concat()
    }

    pub(super) fn of_array(&self, indexes: &str) -> Vec<String> {
        let array = self.at_once.map_or(indexes.into(), |most| format!("{indexes}%{most}"));
        let cpus = self.cpus.map(|cpus| cpus.to_string());
        let own = given(&[("gpus", self.gpus.as_ref()), ("cpus-per-task", cpus.as_ref()), ("array", Some(&array))]);
        [self.common(None, None), own].concat()
    }

    /// A merge takes one core and no GPU.
    pub(super) fn of_merge(&self) -> Vec<String> {
        self.common(self.merge_partition.as_ref(), self.merge_time.as_ref())
    }
}

fn output(command: &mut Command) -> Result<String> {
    let program = command.get_program().to_string_lossy().into_owned();
    match command.stdin(Stdio::null()).output() {
        Ok(output) if output.status.success() => Ok(String::from_utf8_lossy(&output.stdout).into()),
        Ok(output) => refuse!("{program} failed: {}", String::from_utf8_lossy(&output.stderr).trim()),
        Err(cause) => {
            refuse!("{program} cannot be run ({cause}); give this command on a login node of a Slurm cluster")
        }
    }
}

pub fn check() -> Result<()> {
    output(Command::new("sbatch").arg("--version")).map(drop)
}

/// `log` is a pattern of Slurm's, for its own messages. It reads the whole path as one, in which `%` can be escaped, but
/// a backslash turns every pattern off. So scripts send their output to their logs themselves.
pub fn submit(folder: &Path, name: &str, [script, log]: [&str; 2], flags: Vec<String>) -> Result<u64> {
    let (mut command, place) = (Command::new("sbatch"), folder.to_string_lossy().replace('%', "%%"));
    let log = if place.contains('\\') { "/dev/null".into() } else { format!("{place}/{log}") };
    command.current_dir(folder).args(["--parsable", "--open-mode=append"]);
    command.args([format!("--job-name={name}"), format!("--output={log}")]);
    let printed = output(command.args(flags).arg(script))?;
    // It is the id, and perhaps a semicolon and a cluster. A site's plugins may print lines before it.
    match printed.lines().last().and_then(|line| line.split(';').next()?.trim().parse().ok()) {
        Some(id) => Ok(id),
        None => refuse!("sbatch gave no job id, but {printed:?}"),
    }
}

pub fn cancel(ids: &[u64]) -> Result<()> {
    if ids.is_empty() { Ok(()) } else { output(Command::new("scancel").args(ids.iter().map(u64::to_string))).map(drop) }
}

/// A job, or one task of an array, that has not ended.
#[derive(Debug, PartialEq)]
pub struct Queued {
    pub id: u64,
    pub index: Option<usize>,
    pub is_waiting: bool,
    /// Why it waits, or where it runs.
    pub detail: String,
}

impl Queued {
    fn parse(line: &str) -> Option<Self> {
        let mut fields = line.trim().splitn(4, '|');
        let (id, index) = (fields.next()?.parse().ok()?, fields.next()?.parse().ok());
        let (is_waiting, detail) = (fields.next()? == "PENDING", fields.next()?.trim_matches(['(', ')']).into());
        Some(Self { id, index, is_waiting, detail })
    }
}

/// It asks by name, since `squeue` refuses an id that Slurm has forgotten.
pub fn queued(names: &[String]) -> Result<Vec<Queued>> {
    let mut command = Command::new("squeue");
    // A user's own defaults could hide jobs.
    for (variable, _) in std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("SQUEUE_")) {
        command.env_remove(variable);
    }
    command.args(["--all", "--array", "--noheader", "--format=%F|%K|%T|%R", &format!("--name={}", names.join(","))]);
    Ok(output(&mut command)?.lines().filter_map(Queued::parse).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::engine::testing::seeded())]

        #[test]
        fn a_line_of_the_queue_is_read_whatever_its_reason(id: u64, index: Option<usize>, reason in "[A-Za-z][ -'*-~]{0,20}[a-z]") {
            let line = format!("{id}|{}|PENDING|({reason})", index.map_or("N/A".into(), |it| it.to_string()));
            prop_assert_eq!(Queued::parse(&line), Some(Queued { id, index, is_waiting: true, detail: reason }));
        }
    }
}
