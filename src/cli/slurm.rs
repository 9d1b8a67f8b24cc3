//! The commands that run shards on a Slurm cluster.

use super::ability::Ability;
use super::assert::Assert;
use super::java::allowed;
use super::search::Search;
use super::{Cli, Command, Terminal, between, wrong_usage};
use crate::engine::report::count;
use crate::engine::run::{Request, command_line};
use crate::engine::shard::{self, MOST_SHARDS};
use crate::engine::slurm::{Job, Resources, Stage};
use crate::engine::store::Workspace;
use anyhow::Result;
use clap::Parser;
use serde_json::json;
use std::ffi::OsString;
use std::path::Path;
use strum::VariantArray;

#[derive(clap::Subcommand)]
pub enum Slurm {
    /// Submit `mine`, `assert predict`, `ability run` or `search` as an array of shards, and a merge that follows it
    Submit(Submit),
    /// Show which shards are done, running, waiting or failed
    Status(Which),
    /// Submit the shards that failed, which go on from where they stopped, and a new merge
    Resubmit {
        #[command(flatten)]
        which: Which,
        #[command(flatten)]
        resources: ResourceFlags,
    },
    /// Stop a job; `resubmit` goes on with it
    Cancel(Which),
    /// What a job's scripts run: one shard, or else the merge
    #[command(hide = true)]
    Work {
        job: u32,
        #[arg(long)]
        index: Option<usize>,
    },
}

#[derive(clap::Args)]
pub struct Which {
    /// The job's number, from `submit` [default: the newest]
    job: Option<u32>,
}

#[derive(clap::Args)]
pub struct Submit {
    /// How many parts the work is dealt into
    #[arg(long, value_name = "N", value_parser = between(1, MOST_SHARDS))]
    shards: usize,
    /// The command, as it would be given without Slurm
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
    #[command(flatten)]
    resources: ResourceFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Passed on to sbatch")]
pub struct ResourceFlags {
    /// The partition
    #[arg(long, value_name = "NAME")]
    partition: Option<String>,
    /// The account to charge
    #[arg(long, value_name = "NAME")]
    account: Option<String>,
    /// The time limit of each shard, such as 2:00:00
    #[arg(long)]
    time: Option<String>,
    /// The memory of each shard, such as 8G
    #[arg(long, value_name = "SIZE", visible_alias = "memory")]
    mem: Option<String>,
    /// The GPUs of each shard, such as 1 or a100:1
    #[arg(long, value_name = "N")]
    gpus: Option<String>,
    /// The cores of each shard
    #[arg(long, value_name = "N", visible_alias = "cpus-per-task", value_parser = clap::value_parser!(u32).range(1..))]
    cpus: Option<u32>,
    /// The most shards that run together
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    at_once: Option<u32>,
    /// The partition of the merge, which takes no GPU [default: the shards']
    #[arg(long, value_name = "NAME")]
    merge_partition: Option<String>,
    /// The time limit of the merge [default: a shard's]
    #[arg(long, value_name = "TIME")]
    merge_time: Option<String>,
    /// Any other flag of sbatch, as in --sbatch=--qos=long; it can be repeated
    #[arg(long, value_name = "FLAG", allow_hyphen_values = true)]
    sbatch: Vec<String>,
}

impl ResourceFlags {
    fn resources(self) -> Resources {
        let Self {
            partition,
            account,
            time,
            mem: memory,
            gpus,
            cpus,
            at_once,
            merge_partition,
            merge_time,
            sbatch: more,
        } = self;
        if let Some(word) = more.iter().find(|word| !word.starts_with('-')) {
            wrong_usage(format!("--sbatch takes a whole flag, as in --sbatch=--qos=long, and not {word:?}"));
        }
        Resources { partition, account, time, memory, gpus, cpus, at_once, merge_partition, merge_time, more }
    }
}

impl Slurm {
    pub fn run(self, path: &Path, terminal: Terminal) -> Result<()> {
        match self {
            Slurm::Submit(command) => command.run(path, terminal),
            Slurm::Status(which) => status(&Job::find(path, which.job)?, path, terminal),
            Slurm::Resubmit { which, resources } => {
                let mut job = Job::find(path, which.job)?;
                let shards = job.resubmit(resources.resources())?;
                submitted(&job, &shards, path, terminal)
            }
            Slurm::Cancel(which) => {
                let job = Job::find(path, which.job)?;
                let cancelled = job.cancel()?;
                let text =
                    format!("Job {} {}.", job.number, if cancelled { "is cancelled" } else { "has already ended" });
                terminal.print(&json!({ "job": job.number, "cancelled": cancelled }), &text)
            }
            Slurm::Work { job, index } => {
                terminal.note(&Job::opening_line());
                let job = Job::find(path, Some(job))?;
                let Some(index) = index else {
                    return super::merge::report(&terminal.with_progress(|it| job.run_merge(path, it))?, terminal);
                };
                let outcome = terminal.with_progress(|progress| job.run_shard(index, progress))?;
                terminal.print(&outcome.figures, &outcome.message)
            }
        }
    }
}

impl Submit {
    fn run(self, path: &Path, terminal: Terminal) -> Result<()> {
        let words = self.command.strip_prefix(&["testloom".into()]).unwrap_or(&self.command);
        let inner = Cli::parse_from(["testloom".into()].iter().chain(words));
        let request = match inner.command {
            Some(Command::Mine(command)) => command.request(),
            Some(Command::Assert(Assert::Predict(command))) => Request::Predict(command.request().into()),
            Some(Command::Ability(Ability::Run(it))) if !it.estimate => Request::Experiment(it.request().into()),
            Some(Command::Search(Search::Java(command))) => Request::Search(command.request().into()),
            Some(Command::Search(Search::Python(command))) => Request::Search(command.request().into()),
            _ => wrong_usage("only mine, assert predict, ability run, search java and search python have shards"),
        };
        if !request.shard().is_whole() {
            wrong_usage("leave out --shard; each task of the array gets its own");
        }
        // The global flags may follow the command, as they may without Slurm.
        let (path, terminal) =
            (inner.workspace.as_deref().unwrap_or(path), Terminal { json: terminal.json || inner.json });
        let (shards, resources, workspace) = (self.shards, self.resources.resources(), Workspace::open(path)?);
        if request.arguments().iter().any(|it| it == "--spending-cap") {
            terminal.warn(&format!("the spending cap is each shard's, so the job may spend {shards} times as much"));
        }
        let request = allowed(request, &workspace)?;
        let job = terminal.with_progress(|progress| Job::submit(&workspace, request, (shards, resources), progress))?;
        submitted(&job, &Vec::from_iter(0..shards), path, terminal)
    }
}

fn command(path: &Path, job: &Job, verb: &str) -> String {
    command_line(path, vec!["slurm".into(), verb.into(), job.number.to_string()])
}

fn submitted(job: &Job, shards: &[usize], path: &Path, terminal: Terminal) -> Result<()> {
    let (array, merge) =
        (job.arrays.last().filter(|_| !shards.is_empty()), job.merges.last().copied().unwrap_or_default());
    let of_array = array.map(|id| format!("{} as Slurm's array {id}, and ", shard::named(shards))).unwrap_or_default();
    let text = format!(
        "Job {}: submitted {of_array}the merge as Slurm's job {merge}.\nTo see how far it is: {}",
        job.number,
        command(path, job, "status")
    );
    let folder = job.folder.to_string_lossy();
    terminal
        .print(&json!({ "job": job.number, "folder": folder, "shards": shards, "array": array, "merge": merge }), &text)
}

fn status(job: &Job, path: &Path, terminal: Terminal) -> Result<()> {
    const SHOWN: usize = 10;
    let (state, folder) = (job.state()?, job.folder.to_string_lossy());
    let mut object = json!({ "job": job.number, "folder": folder, "command": job.request.command(path) });
    let mut lines =
        vec![format!("Job {}, in {}: {}", job.number, count(job.shards, "shard"), job.request.command(path))];
    for &stage in Stage::VARIANTS {
        let shards = state.shards_at(stage);
        lines.extend(shards.first().map(|&first| match stage {
            Stage::Waiting => format!("  {stage:<8} {} ({})", shard::ranges(&shards), state.shards[first].detail),
            _ => format!("  {stage:<8} {}", shard::ranges(&shards)),
        }));
        object[stage.to_string()] = shards.into();
    }
    let failed = state.shards_at(Stage::Failed);
    lines.extend(failed.iter().take(SHOWN).map(|&index| format!("    shard {index}: {}", state.shards[index].detail)));
    lines.push(format!("Merge {}: {}", state.merge.stage, state.merge.detail));
    if !failed.is_empty() || state.merge.stage == Stage::Failed {
        lines.push(format!("The logs are in {folder}. To go on: {}", command(path, job, "resubmit")));
    }
    (object["shards"], object["merge"]) = (json!(state.shards), json!(state.merge));
    terminal.print(&object, &lines.join("\n"))
}
