use super::cache_generate::{Funnel, Generate, Negatives, Prompts, Review};
use super::model::ModelFlags;
use super::reading::Reading;
use super::terminal::aligned;
use super::{Terminal, choice, wrong_usage};
use crate::engine::cache::calibrate::check_limit;
use crate::engine::cache::log::ImportRequest;
use crate::engine::cache::replay::{Replay, ReplayRequest, Simulated};
use crate::engine::cache::set::QuerySet;
use crate::engine::cache::strategy::{Preset, Strategy};
use crate::engine::export::{CacheScope, Source, TableName};
use crate::engine::progress::Progress;
use crate::engine::run::{Request, command_line, flag};
use crate::engine::store::Workspace;
use anyhow::Result;
use std::path::PathBuf;

#[derive(clap::Subcommand)]
pub enum Cache {
    /// Import a log of queries, with or without groups
    Import(Import),
    /// Have a model write questions, variations and hard negatives from documents
    Generate(Box<Generate>),
    /// Make a new set from another, with hard negatives by rule and no model
    Negatives(Negatives),
    /// Write the prompts of `generate` to a folder, for editing
    Prompts(Prompts),
    /// Show what each stage of generation kept and dropped
    Funnel(Funnel),
    /// Report the share correct among 100 random questions and 100 variations
    Review(Review),
    /// Send a set of queries through a simulated semantic cache, and count its hits and misses
    Replay(Box<ReplayCommand>),
    /// Send a set of queries through a real cache, over the protocol of GPTCache's server
    ReplayServer(super::cache_server::ReplayServer),
    /// Show a set's replays side by side
    Report(Report),
    /// Find the lowest threshold that keeps incorrect hits under a limit, with 95% confidence
    Calibrate(Box<Calibrate>),
}

impl Cache {
    pub fn run(self, workspace: &Workspace, terminal: Terminal) -> Result<()> {
        match self {
            Cache::Import(command) => terminal.execute(workspace, command.log.request(command.file, command.name)),
            Cache::Generate(command) => command.run(workspace, terminal),
            Cache::Negatives(command) => command.run(workspace, terminal),
            Cache::Prompts(command) => command.run(terminal),
            Cache::Funnel(command) => command.run(workspace, terminal),
            Cache::Review(command) => command.run(workspace, terminal),
            Cache::Replay(command) => command.run(workspace, terminal),
            Cache::ReplayServer(command) => command.run(workspace, terminal),
            Cache::Report(command) => command.run(workspace, terminal),
            Cache::Calibrate(command) => command.run(workspace, terminal),
        }
    }
}

#[derive(clap::Args)]
pub struct Import {
    /// CSV, JSON Lines or Parquet with the column query, and perhaps group, answer and kind; or Qasper's JSON
    #[arg(required_unless_present = "sample")]
    file: Option<PathBuf>,
    /// Import the built-in queries about a lending library, which a model wrote
    #[arg(long, conflicts_with_all = ["file", "query_column", "group_column", "encoding", "raw"])]
    sample: bool,
    /// What to call the set
    #[arg(long)]
    name: Option<String>,
    #[command(flatten)]
    log: LogFlags,
}

#[derive(clap::Args)]
struct LogFlags {
    /// The file's column of queries [default: query]
    #[arg(long, value_name = "NAME", requires = "file")]
    query_column: Option<String>,
    /// The file's column of groups; queries of one group may share an answer [default: group]
    #[arg(long, value_name = "NAME", requires = "file")]
    group_column: Option<String>,
    #[command(flatten)]
    reading: Reading,
}

impl LogFlags {
    /// Without a file, for the sample.
    fn request(self, file: Option<PathBuf>, name: Option<String>) -> Request {
        let Self { query_column, group_column, reading: Reading { encoding, raw } } = self;
        let (sample, file) = (file.is_none(), file.unwrap_or_default());
        Request::Queries(ImportRequest { file, sample, name, query_column, group_column, encoding, raw })
    }
}

/// The flags that choose queries: a file, or a set that is in the workspace.
#[derive(clap::Args)]
pub struct QueryFlags {
    /// A log to import first, with the columns query and group
    file: Option<PathBuf>,
    /// A set of the workspace [default: the one used last]
    #[arg(long, value_name = "NAME", conflicts_with = "file")]
    set: Option<String>,
    #[command(flatten)]
    log: LogFlags,
}

impl QueryFlags {
    pub fn set(self, workspace: &Workspace) -> Result<QuerySet> {
        let imported = self
            .file
            .map(|file| self.log.request(Some(file), None).execute(workspace, &Progress::default()))
            .transpose()?;
        Ok(QuerySet::find(
            workspace,
            imported.as_ref().and_then(|it| it.figures["set"].as_str()).or(self.set.as_deref()),
        )?)
    }
}

#[derive(clap::Args)]
#[command(mut_arg("model", |model| model.required(false).default_value("").hide_default_value(true)))]
struct StrategyFlags {
    /// In place of --model, and downloaded if need be: all-MiniLM-L6-v2; the VaryGen paper's distilbert-base-uncased;
    /// or its SBERT, which is MiniLM with quora-distilroberta-base
    #[arg(long, value_parser = choice::<Preset>(), ignore_case = true, conflicts_with = "model")]
    preset: Option<Preset>,
    /// A cross-encoder that scores the nearest entries; the threshold is then on its score
    #[arg(long, value_name = "M")]
    scorer: Option<String>,
    /// How many entries the cross-encoder scores [default: 1]
    #[arg(long, value_name = "N")]
    top_k: Option<usize>,
    /// The most entries; the one used least recently makes room
    #[arg(long, value_name = "N")]
    capacity: Option<usize>,
    #[command(flatten)]
    model: ModelFlags,
}

impl StrategyFlags {
    /// `None` when no flag was given.
    fn strategy(self) -> Option<Strategy> {
        let Self { preset, scorer, top_k, capacity, model } = self;
        let mut model = model.choice();
        if preset.is_none() && model.model.is_empty() {
            return (scorer.is_some() || top_k.or(capacity).is_some())
                .then(|| wrong_usage("name an encoder with --model or --preset"));
        }
        let usual = Strategy::of(preset.unwrap_or_default());
        let scorer = scorer.or(usual.scorer);
        if top_k.is_some() && scorer.is_none() {
            wrong_usage("--top-k is for a cross-encoder; name one with --scorer");
        }
        if preset.is_some() {
            model.model = usual.model.model;
        }
        Some(Strategy { model, scorer, top_k: top_k.unwrap_or(1), capacity })
    }
}

#[derive(clap::Args)]
pub struct ReplayCommand {
    #[command(flatten)]
    queries: QueryFlags,
    /// The least score that is a hit
    #[arg(long, value_name = "T", allow_negative_numbers = true, default_value_t = ReplayRequest::default().threshold)]
    threshold: f64,
    /// What to call the replay in tables
    #[arg(long)]
    name: Option<String>,
    #[command(flatten)]
    strategy: StrategyFlags,
}

impl ReplayCommand {
    fn run(self, workspace: &Workspace, terminal: Terminal) -> Result<()> {
        let strategy =
            self.strategy.strategy().unwrap_or_else(|| wrong_usage("name an encoder with --model or --preset"));
        let mut request = ReplayRequest { set: None, name: self.name, strategy, threshold: self.threshold };
        request.check().unwrap_or_else(|error| wrong_usage(error));
        request.set = Some(self.queries.set(workspace)?.name);
        terminal.execute_with(&request.strategy.models(), workspace, Request::Replay(request.into()))
    }
}

#[derive(clap::Args)]
pub struct Report {
    /// The query set [default: the one used last]
    #[arg(long, value_name = "NAME")]
    set: Option<String>,
    /// Use this labeller's verdicts alone [default: the majority's]
    #[arg(long, value_name = "NAME", value_parser = super::label::labeller)]
    by: Option<String>,
}

impl Report {
    fn run(self, workspace: &Workspace, terminal: Terminal) -> Result<()> {
        let set = QuerySet::find(workspace, self.set.as_deref())?;
        let (scope, progress) = (&CacheScope { set: self.set, ..CacheScope::default() }, &Progress::default());
        let table =
            Source { scope, workspace, labeller: self.by.as_deref(), seed: 0, progress }.table(TableName::Replays)?;
        // Without the columns of the unjudged, where there can be none.
        let shown = aligned(&table, if set.facts.ungrouped > 0 { 7 } else { 5 });
        terminal.print(
            &serde_json::json!({ "set": set.name, "replays": table.to_json() }),
            &format!("{}\n\n{shown}", set.outcome().message),
        )
    }
}

#[derive(clap::Args)]
pub struct Calibrate {
    #[command(flatten)]
    queries: QueryFlags,
    /// The largest share of hits that may be incorrect, such as 0.05
    #[arg(long, value_name = "E")]
    max_error: f64,
    /// Calibrate this replay's strategy [default: that of the flags, or of the newest replay]
    #[arg(long, value_name = "NAME", conflicts_with_all = ["model", "preset"])]
    replay: Option<String>,
    /// Use this labeller's verdicts alone [default: the majority's]
    #[arg(long, value_name = "NAME", value_parser = super::label::labeller)]
    by: Option<String>,
    #[command(flatten)]
    strategy: StrategyFlags,
}

impl Calibrate {
    fn run(self, workspace: &Workspace, terminal: Terminal) -> Result<()> {
        check_limit(self.max_error).unwrap_or_else(|error| wrong_usage(error));
        let (strategy, set) = (self.strategy.strategy(), self.queries.set(workspace)?);
        let (replay, calibration) = terminal.with_progress(|progress| {
            let replay = match strategy {
                Some(strategy) => replay_of(strategy, &set, workspace, progress)?,
                None => Replay::find(workspace, &set, self.replay.as_deref())?,
            };
            progress.restart();
            let scope =
                &CacheScope { set: Some(set.name.clone()), replay: Some(replay.name.clone()), ..CacheScope::default() };
            Ok((
                replay,
                Source { scope, workspace, labeller: self.by.as_deref(), seed: 0, progress }
                    .calibration(self.max_error)?,
            ))
        })?;
        let (strategy, mut lines) = (&replay.simulated()?.strategy, vec![calibration.verdict()]);
        let settings = calibration.safe.iter().flat_map(|safe| strategy.settings(safe.threshold));
        lines.extend(settings.map(|(_, name, value)| format!("  {name}: {value}")).chain(calibration.advice()));
        if calibration.need.as_ref().is_some_and(|need| !need.queue.is_empty()) {
            let named =
                [flag("set", Some(&set.name)), flag("replay", Some(&replay.name)), flag("by", self.by)].concat();
            let arguments = [vec!["export".into(), "hits".into()], named, flag("queue", Some(self.max_error))].concat();
            lines.push(format!("These are the hits to label: {}", command_line(workspace.path(), arguments)));
        }
        let mut figures = calibration.figures(strategy);
        (figures["set"], figures["replay"], figures["cut"]) =
            (set.name.into(), replay.name.into(), replay.facts.cut.len().into());
        terminal.print(&figures, &lines.join("\n"))
    }
}

/// The newest replay with this strategy if its models are the hub's, or else a new one.
fn replay_of(
    mut strategy: Strategy,
    set: &QuerySet,
    workspace: &Workspace,
    progress: &Progress,
) -> crate::engine::Result<Replay> {
    strategy.models().iter().try_for_each(|model| model.fetch(progress))?;
    progress.restart();
    strategy.settle()?;
    let is_same = |it: &Simulated| it.strategy == strategy && strategy.is_from_hub();
    if let Some(known) =
        Replay::all(workspace, set)?.into_iter().rfind(|it| it.facts.simulated.as_ref().is_some_and(is_same))
    {
        return Ok(known);
    }
    let request = ReplayRequest { set: Some(set.name.clone()), strategy, ..ReplayRequest::default() };
    Replay::find(
        workspace,
        set,
        Request::Replay(request.into()).execute(workspace, progress)?.figures["replay"].as_str(),
    )
}
