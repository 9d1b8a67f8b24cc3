use super::filter::{Choice, warn_if_incomplete};
use super::reading::Reading;
use super::terminal::aligned;
use super::{Terminal, choice};
use crate::engine::assertion::dataset::build::BuildRequest;
use crate::engine::assertion::dataset::import::ImportRequest;
use crate::engine::assertion::dataset::lengths::Lengths;
use crate::engine::assertion::dataset::{self, Limits, SplitBy};
use crate::engine::report::count;
use crate::engine::run::{Outcome, Request};
use crate::engine::store::Workspace;
use anyhow::Result;
use std::path::PathBuf;

#[derive(clap::Subcommand)]
pub enum Dataset {
    /// Freeze mined triples into a dataset, split 8:1:1
    Build {
        #[command(flatten)]
        shape: Shape,
        /// Also keep triples whose focal method has no summary
        #[arg(long)]
        unsummarised: bool,
        #[command(flatten)]
        choice: Box<Choice>,
    },
    /// Import ATLAS, Methods2Test, or tables with the columns prefix and assertion
    Import {
        /// A folder that holds the three splits, or one JSON Lines, CSV or Parquet file
        path: PathBuf,
        #[command(flatten)]
        shape: Shape,
        #[command(flatten)]
        reading: Reading,
    },
    /// Show a dataset's splits, what was left out, and its lengths
    Show {
        /// Its name [default: the newest]
        name: Option<String>,
    },
    /// Write a dataset as a folder that Hugging Face `datasets` loads
    Export {
        /// Its name [default: the newest]
        name: Option<String>,
        /// The folder for train.jsonl, validation.jsonl and test.jsonl
        #[arg(short, long, value_name = "DIR")]
        output: PathBuf,
    },
}

#[derive(clap::Args)]
pub struct Shape {
    /// What to call the dataset
    #[arg(long)]
    name: Option<String>,
    /// What no two splits may share
    #[arg(long, value_name = "GROUP", default_value_t, value_parser = choice::<SplitBy>(), ignore_case = true)]
    split_by: SplitBy,
    /// Leave out examples whose test and focal method, or assertion, have more Java tokens
    #[arg(long, value_name = "N", default_value_t = Limits::default().max_length)]
    max_length: usize,
    /// Keep at most so many assertions of one test, drawn at random
    #[arg(long, value_name = "N")]
    per_test: Option<usize>,
    /// Keep at most so many examples of one repository, drawn at random
    #[arg(long, value_name = "N")]
    per_repository: Option<usize>,
    /// The seed for the split and the draws
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

impl Shape {
    fn limits(&self) -> Limits {
        Limits { max_length: self.max_length, per_test: self.per_test, per_repository: self.per_repository }
    }
}

impl Dataset {
    pub fn run(self, workspace: &Workspace, terminal: Terminal) -> Result<()> {
        match self {
            Dataset::Build { shape, unsummarised, choice } => {
                let (limits, Shape { name, split_by, seed, .. }, run) = (shape.limits(), shape, choice.run);
                warn_if_incomplete(workspace, run, terminal)?;
                let view = choice.view();
                let (filter, labeller) = (view.filter, view.labeller);
                let request = BuildRequest { name, run, filter, labeller, unsummarised, split_by, limits, seed };
                terminal.execute(workspace, Request::Dataset(request))
            }
            Dataset::Import { path, shape, reading: Reading { encoding, raw } } => {
                let (limits, Shape { name, split_by, seed, .. }) = (shape.limits(), shape);
                terminal.execute(
                    workspace,
                    Request::DatasetImport(ImportRequest { path, name, split_by, limits, seed, encoding, raw }),
                )
            }
            Dataset::Show { name } => {
                let dataset = dataset::Dataset::find(workspace, name.as_deref())?;
                let lengths = terminal.with_progress(|progress| Lengths::load(workspace, &dataset, progress))?.table();
                let Outcome { mut figures, message, .. } = dataset.outcome();
                figures["lengths"] = lengths.to_json();
                terminal.print(&figures, &format!("{message}\n\n{}", aligned(&lengths, usize::MAX)))
            }
            Dataset::Export { name, output } => {
                let dataset = dataset::Dataset::find(workspace, name.as_deref())?;
                let written = terminal
                    .with_progress(|progress| dataset::export::write(workspace, &dataset, &output, progress))?;
                let object = serde_json::json!({ "dataset": dataset.name, "examples": written, "folder": output.to_string_lossy() });
                terminal.print(&object, &format!("Wrote {} to {}.", count(written, "example"), output.display()))
            }
        }
    }
}
