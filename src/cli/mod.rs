//! The command line: parse, call the engine, print.

mod ability;
mod ability_analyze;
mod ability_run;
mod assert;
mod assert_predict;
mod assert_report;
mod assert_score;
mod assert_train;
mod cache;
mod cache_generate;
mod cache_server;
mod dataset;
mod doctor;
mod doctor_java;
mod export;
mod filter;
mod install;
mod java;
mod label;
mod merge;
mod metrics;
mod mine;
mod model;
mod model_flags;
mod model_generate;
mod model_run;
mod package;
mod reading;
mod review;
mod runs;
mod scope;
mod search;
mod search_compare;
mod slurm;
mod terminal;

use crate::engine::store::Workspace;
use anyhow::Result;
use clap::builder::{PossibleValuesParser, RangedU64ValueParser, TypedValueParser};
use clap::error::ErrorKind;
use clap::{CommandFactory, Parser, Subcommand};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use terminal::Terminal;

const DEFAULT_WORKSPACE: &str = "testloom.db";

/// A workbench for people who study and use LLM-made tests. With no command, it opens its window.
#[derive(Parser)]
#[command(name = "testloom", version)]
struct Cli {
    /// The workspace file, created when missing [default: testloom.db]
    #[arg(short, long, global = true, value_name = "FILE", help_heading = "Global options")]
    workspace: Option<PathBuf>,
    /// Print the result as one JSON object
    #[arg(long, global = true, help_heading = "Global options")]
    json: bool,
    /// A workspace file or a project folder to open in the window
    path: Option<PathBuf>,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Mine test, focal method and summary triples from Java projects
    Mine(mine::Mine),
    /// Record a verdict on an item
    Label(label::Label),
    /// Draw a seeded sample of triples to label
    Sample(review::Sample),
    /// Report the precision of the links and the agreement between labellers
    Report(review::Report),
    /// Write a table as CSV, JSON Lines, Parquet or LaTeX
    Export(export::Table),
    /// Write a chart as SVG, PDF or PNG
    Figure(export::Figure),
    /// Build, import, show or export a dataset of assertions
    #[command(subcommand)]
    Dataset(dataset::Dataset),
    /// Train, run and score generators of assertions, and inspect a model's attention
    #[command(subcommand)]
    Assert(assert::Assert),
    /// Make queries, replay them through a semantic cache, and calibrate its threshold
    #[command(subcommand)]
    Cache(cache::Cache),
    /// Find which models can test which classes, and route classes to them
    #[command(subcommand)]
    Ability(ability::Ability),
    /// Run Java tests in the sandbox, and measure their coverage
    #[command(subcommand)]
    Java(java::Java),
    /// Search for tests that cover a Java class or a Python module, with a model's hints on a plateau
    #[command(subcommand)]
    Search(search::Search),
    /// Measure CK's metrics of classes and methods, or import them
    Metrics(metrics::Metrics),
    /// Bring data into the workspace
    #[command(subcommand)]
    Import(label::Import),
    /// Run, list, download or remove models
    #[command(subcommand)]
    Model(model::Model),
    /// Join shards, or bring in the runs and labels of other workspaces
    Merge(merge::Merge),
    /// Run a command's shards as a Slurm job array, and merge them
    #[command(subcommand)]
    Slurm(slurm::Slurm),
    /// Write a replication package: data, labels, tables, figures, and a script that makes them again
    Package(package::Package),
    /// List the runs, each with the command that repeats it
    Runs,
    /// Finish a run that was cancelled or interrupted
    Resume(runs::Resume),
    /// Check this installation and the workspace
    Doctor,
    /// Print a script that completes testloom's commands in a shell
    Completions(install::Completions),
    /// Add testloom to the menu of a Linux desktop
    #[cfg(all(feature = "gui", target_os = "linux"))]
    DesktopEntry(install::DesktopEntry),
}

/// Parses the name of one of an enum's variants, in any letter case.
fn choice<T>() -> impl TypedValueParser<Value = T>
where
    T: strum::VariantArray + std::str::FromStr<Err = strum::ParseError> + Copy + Into<&'static str> + Send + Sync,
{
    PossibleValuesParser::new(T::VARIANTS.iter().map(|&variant| variant.into())).try_map(|name| name.parse::<T>())
}

fn between(low: usize, high: usize) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(low as u64..=high as u64)
}

fn wrong_usage(message: impl std::fmt::Display) -> ! {
    Cli::command().error(ErrorKind::InvalidValue, message).exit()
}

/// A mistyped command is taken for a path, and what follows it gets the blame. This names the typo.
fn explain(error: clap::Error) -> clap::Error {
    let read = Cli::command().ignore_errors(true).try_get_matches();
    match read.ok().filter(|_| error.use_stderr()).and_then(|mut read| read.remove_one::<PathBuf>("path")) {
        Some(path) if !path.exists() => Cli::command().error(ErrorKind::InvalidSubcommand, unknown(&path)),
        _ => error,
    }
}

fn unknown(word: &Path) -> String {
    let commands: Vec<_> = Cli::command().get_subcommands().map(|command| command.get_name().to_owned()).collect();
    format!("'{}' is not a command, a workspace or a folder; the commands are {}", word.display(), commands.join(", "))
}

pub fn main() -> ExitCode {
    // Past a limit on the size of files, a write should fail with a message, not kill the program.
    #[cfg(unix)]
    let _ = nix::sys::signal::SigSet::from(nix::sys::signal::Signal::SIGXFSZ).thread_block();
    let cli = Cli::try_parse().unwrap_or_else(|error| explain(error).exit());
    let terminal = Terminal { json: cli.json };
    match run(cli, terminal) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => terminal.fail(&error),
    }
}

fn run(cli: Cli, terminal: Terminal) -> Result<()> {
    let command = match (cli.command, cli.path) {
        (Some(command), None) => command,
        (None, None) => return window(cli.workspace, None),
        (None, Some(path)) if path.is_dir() => return window(cli.workspace, Some(path)),
        (None, Some(path)) if path.is_file() && cli.workspace.is_none() => return window(Some(path), None),
        (_, Some(path)) if path.exists() => {
            wrong_usage(format!("unexpected argument '{}'; name the workspace once, with -w", path.display()))
        }
        (_, Some(path)) => wrong_usage(unknown(&path)),
    };
    let path = cli.workspace.unwrap_or_else(|| DEFAULT_WORKSPACE.into());
    let open = || Workspace::open(&path);
    match command {
        Command::Mine(command) => terminal.execute(&open()?, command.request()),
        Command::Label(command) => command.run(&open()?, terminal),
        Command::Sample(command) => command.run(&open()?, terminal),
        Command::Report(command) => command.run(&open()?, terminal),
        Command::Export(command) => command.run(&open()?, terminal),
        Command::Figure(command) => command.run(&open()?, terminal),
        Command::Dataset(command) => command.run(&open()?, terminal),
        Command::Assert(command) => command.run(open, terminal),
        Command::Cache(command) => command.run(&open()?, terminal),
        Command::Ability(command) => command.run(open, terminal),
        Command::Java(command) => command.run(&open()?, terminal),
        Command::Search(command) => command.run(&open()?, terminal),
        Command::Metrics(command) => command.run(&open()?, terminal),
        Command::Import(command) => command.run(&open()?, terminal),
        Command::Model(command) => command.run(terminal),
        Command::Merge(command) => command.run(open, terminal),
        Command::Slurm(command) => command.run(&path, terminal),
        Command::Completions(command) => command.run(terminal),
        #[cfg(all(feature = "gui", target_os = "linux"))]
        Command::DesktopEntry(command) => command.run(terminal),
        Command::Package(command) => command.run(&open()?, terminal),
        Command::Runs => runs::list(&open()?, terminal),
        Command::Resume(command) => command.run(&open()?, terminal),
        Command::Doctor => doctor::run(&path, terminal),
    }
}

fn has_display() -> bool {
    let is_set = |name: &&str| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    !cfg!(target_os = "linux") || ["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"].iter().any(is_set)
}

#[cfg(feature = "gui")]
fn window(workspace: Option<PathBuf>, project: Option<PathBuf>) -> Result<()> {
    anyhow::ensure!(
        has_display(),
        "cannot open a window, since there is no display; use the commands in `testloom --help`"
    );
    crate::app::run(&workspace.unwrap_or_else(|| DEFAULT_WORKSPACE.into()), project)
}

#[cfg(not(feature = "gui"))]
fn window(_workspace: Option<PathBuf>, _project: Option<PathBuf>) -> Result<()> {
    wrong_usage("this build has no window; give a command")
}
