use super::Terminal;
use crate::engine::merge::{self, Merged, Source};
use crate::engine::shard::Shard;
use crate::engine::store::Workspace;
use anyhow::Result;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct ShardFlag {
    /// Do only part I of N, counted from 0; `merge` joins the parts
    #[arg(long, value_name = "I/N", default_value_t, hide_default_value = true)]
    pub shard: Shard,
}

#[derive(clap::Args)]
pub struct Merge {
    /// The workspaces to bring in; they are only read
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Leave out their runs
    #[arg(long)]
    labels_only: bool,
    /// Only the first N entries of a file's log of labels
    #[arg(long, value_name = "N", requires = "labels_only")]
    last_label: Option<i64>,
    /// Only the run with this number there, with its dataset or query set, and no labels
    #[arg(long, value_name = "N", conflicts_with = "labels_only")]
    run: Option<i64>,
}

impl Merge {
    /// The workspace is opened, and so created, only once every file has passed its check.
    pub fn run(self, open: impl Fn() -> crate::engine::Result<Workspace>, terminal: Terminal) -> Result<()> {
        let merged = terminal.with_progress(|progress| {
            let mut sources = Source::check_all(&self.files, &progress.part(0.3))?;
            if self.labels_only {
                sources = sources.into_iter().map(|source| source.labels_only(self.last_label)).collect();
            }
            if let Some(run) = self.run {
                sources = sources.into_iter().map(|source| source.one_run(run)).collect::<Result<_, _>>()?;
            }
            merge::merge(&open()?, &sources, &progress.part(0.7))
        })?;
        report(&merged, terminal)
    }
}

pub fn report(merged: &Merged, terminal: Terminal) -> Result<()> {
    merged.warnings.iter().for_each(|warning| terminal.warn(warning));
    terminal.print(&serde_json::to_value(merged)?, &merged.message())
}
