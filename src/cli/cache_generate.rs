//! The commands that make query sets, and show how good they are.

use super::model::ModelFlags;
use super::terminal::aligned;
use super::{Terminal, choice, wrong_usage};
use crate::engine::cache::funnel;
use crate::engine::cache::generate::{self, GenerateRequest, Source};
use crate::engine::cache::review::QueryReview;
use crate::engine::cache::rules::{NegativesRequest, Rule};
use crate::engine::cache::set::QuerySet;
use crate::engine::model::{Endpoint, ModelChoice};
use crate::engine::run::{Request, command_line, flag};
use crate::engine::store::Workspace;
use anyhow::Result;
use serde_json::json;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("source").required(true).args(["paths", "sample", "set"])))]
pub struct Generate {
    /// Text, Markdown or PDF documents, folders of them, or Qasper's JSON
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Start from the built-in handbook of a lending library
    #[arg(long)]
    sample: bool,
    /// Start from one question of each group of this query set
    #[arg(long, value_name = "NAME")]
    set: Option<String>,
    /// What to call the new set
    #[arg(long)]
    name: Option<String>,
    /// Only the VaryGen paper's stages: the same as --no-filter --no-rules
    #[arg(long, value_parser = ["paper"], ignore_case = true, conflicts_with_all = ["rules", "min_similarity"])]
    preset: Option<String>,
    /// Start from at most so many passages or questions, drawn by --seed
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// The most facts from each passage
    #[arg(long, value_name = "N", default_value_t = GenerateRequest::default().facts)]
    facts: usize,
    /// Words of the domain for questions to use
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    terms: Vec<String>,
    /// Keep a question if its passage is among so many retrieved
    #[arg(long, value_name = "N", default_value_t = GenerateRequest::default().top)]
    top: usize,
    /// How many variations the model writes for each question
    #[arg(long, value_name = "N", default_value_t = GenerateRequest::default().variations)]
    variations: usize,
    /// How many hard negatives the model writes for each question
    #[arg(long, value_name = "N", default_value_t = GenerateRequest::default().negatives)]
    negatives: usize,
    #[command(flatten)]
    rules: RuleFlags,
    /// Make no hard negatives by rule
    #[arg(long, conflicts_with = "rules")]
    no_rules: bool,
    /// Do not judge what the model writes
    #[arg(long, conflicts_with = "min_similarity")]
    no_filter: bool,
    /// Drop a variation whose cosine with its question is lower
    #[arg(long, value_name = "S", allow_negative_numbers = true, default_value_t = GenerateRequest::default().min_similarity)]
    min_similarity: f64,
    /// A folder of edited templates, from `cache prompts`
    #[arg(long, value_name = "DIR")]
    prompts: Option<PathBuf>,
    /// The seed for sampling and for the order of the queries
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The encoder for retrieval and the filter, or openai:NAME [default: all-MiniLM-L6-v2, if it is downloaded]
    #[arg(long, value_name = "M", help_heading = "Model")]
    embedder: Option<String>,
    /// The address of the encoder's server [default: --endpoint]
    #[arg(long, value_name = "URL", requires = "embedder", help_heading = "Endpoint")]
    embedder_endpoint: Option<String>,
    #[command(flatten)]
    model: ModelFlags,
}

#[derive(clap::Args)]
struct RuleFlags {
    /// The rules that make hard negatives [default: all]
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = choice::<Rule>(), ignore_case = true)]
    rules: Vec<Rule>,
}

impl RuleFlags {
    fn or(self, usual: Vec<Rule>) -> Vec<Rule> {
        if self.rules.is_empty() { usual } else { self.rules }
    }
}

impl Generate {
    pub fn run(self, workspace: &Workspace, terminal: Terminal) -> Result<()> {
        let Self { name, limit, facts, terms, top, variations, negatives, min_similarity, seed, .. } = self;
        let (usual, model) = (GenerateRequest::default(), self.model.choice());
        let source = if self.sample { Source::Sample } else { self.set.map_or(Source::Files(self.paths), Source::Set) };
        let named = self.embedder.map(|name| embedder(name, self.embedder_endpoint, &model));
        // Only a model that is named may be downloaded.
        let fetched: Vec<_> = std::iter::once(model.clone()).chain(named.clone()).collect();
        let rules = if self.no_rules { Vec::new() } else { self.rules.or(usual.rules) };
        #[rustfmt::skip]
        let request = GenerateRequest {
            embedder: named.unwrap_or(usual.embedder), filter: !self.no_filter, prompts_folder: self.prompts,
            prompts: usual.prompts,
            source, name, model, limit, facts, terms, top, variations, negatives, rules, min_similarity, seed,
        };
        let mut request = if self.preset.is_some() { request.paper() } else { request };
        request.check().unwrap_or_else(|error| wrong_usage(error));
        request.source.settle(workspace)?;
        request.source.check(workspace)?;
        terminal.execute_with(&fetched, workspace, Request::Generate(request.into()))
    }
}

fn embedder(name: String, url: Option<String>, writer: &ModelChoice) -> ModelChoice {
    let is_elsewhere = url.is_some();
    let endpoint = Endpoint { url: url.unwrap_or_else(|| writer.endpoint.url.clone()), ..writer.endpoint.clone() };
    let choice = ModelChoice { model: name, endpoint, ..ModelChoice::default() };
    match choice.is_remote() {
        true if choice.endpoint.url.is_empty() => {
            wrong_usage("an encoder named openai:NAME needs --embedder-endpoint URL")
        }
        false if is_elsewhere => wrong_usage("with --embedder-endpoint, name the encoder as openai:NAME"),
        _ => choice,
    }
}

#[derive(clap::Args)]
pub struct Negatives {
    /// The query set [default: the one used last]
    #[arg(long, value_name = "NAME")]
    set: Option<String>,
    /// What to call the new set
    #[arg(long)]
    name: Option<String>,
    #[command(flatten)]
    rules: RuleFlags,
    /// The seed for the places of the negatives
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

impl Negatives {
    pub fn run(self, workspace: &Workspace, terminal: Terminal) -> Result<()> {
        let Self { set, name, rules, seed } = self;
        let rules = rules.or(NegativesRequest::default().rules);
        terminal.execute(workspace, Request::Negatives(NegativesRequest { set, name, rules, seed }))
    }
}

#[derive(clap::Args)]
pub struct Prompts {
    /// The folder to write them to, created when missing
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

impl Prompts {
    pub fn run(self, terminal: Terminal) -> Result<()> {
        terminal.wrote_prompts(&generate::Prompts::default().write(&self.folder)?)
    }
}

#[derive(clap::Args)]
pub struct Funnel {
    /// The query set [default: that of the newest run with a funnel]
    #[arg(long, value_name = "NAME")]
    set: Option<String>,
    /// The run, which may have ended without a set
    #[arg(long, value_name = "N", conflicts_with = "set")]
    run: Option<i64>,
}

impl Funnel {
    pub fn run(self, workspace: &Workspace, terminal: Terminal) -> Result<()> {
        let funnel = funnel::Funnel::find(workspace, self.run, self.set.as_deref())?;
        let table = funnel.table();
        terminal.print(&json!({ "run": funnel.run, "funnel": table.to_json() }), &aligned(&table, usize::MAX))
    }
}

#[derive(clap::Args)]
pub struct Review {
    /// The query set [default: the one used last]
    #[arg(long, value_name = "NAME")]
    set: Option<String>,
    /// The same seed and set give the same sample
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Use this labeller's verdicts alone [default: the majority's]
    #[arg(long, value_name = "NAME", value_parser = super::label::labeller)]
    by: Option<String>,
}

impl Review {
    pub fn run(self, workspace: &Workspace, terminal: Terminal) -> Result<()> {
        let set = QuerySet::find(workspace, self.set.as_deref())?;
        let table = QueryReview::draw(workspace, &set, self.seed)?.figure(self.by.as_deref()).data;
        let chosen = [flag("set", Some(&set.name)), flag("seed", Some(self.seed)), flag("by", self.by)].concat();
        let export = command_line(workspace.path(), [vec!["export".into(), "query-sample".into()], chosen].concat());
        let text = format!(
            "The share correct, with its 95% Wilson interval:\n{}\n\nThese are the queries to label: {export}",
            aligned(&table, usize::MAX)
        );
        terminal.print(&json!({ "set": set.name, "seed": self.seed, "review": table.to_json() }), &text)
    }
}
