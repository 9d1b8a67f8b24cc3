//! Every piece of work is a [`Request`]. The window and the command line fill in the same ones,
//! and running one records enough to repeat or resume it.

use super::ability::experiment::ExperimentRequest;
use super::ability::route::RouteRequest;
use super::assertion::dataset::{self, build::BuildRequest};
use super::assertion::generator::import::AnswersRequest;
use super::assertion::generator::predict::{Method, PredictRequest};
use super::assertion::propose::ProposeRequest;
use super::assertion::suggest::{self, SuggestRequest};
use super::assertion::tuning::TrainRequest;
use super::assertion::tuning::ablate::AblateRequest;
use super::assertion::verify::VerifyRequest;
use super::cache::{self, replay::ReplayRequest};
use super::coverage::suite::SuiteRequest;
use super::error::refuse;
use super::metrics::MetricsRequest;
use super::mining::{self, MineRequest};
use super::model::ModelChoice;
use super::progress::Progress;
use super::review::import::{self, ImportRequest};
use super::review::sample::{self, SampleRequest};
use super::runner::build::Origin;
use super::runner::{Permission, Runner, Settings};
use super::search::request::SearchRequest;
use super::shard::Shard;
use super::store::Workspace;
use super::store::runs::{ActiveRun, Run, Status};
use super::{Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::path::Path;
use strum::IntoStaticStr;

#[derive(Clone, Debug, Serialize, Deserialize, IntoStaticStr)]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Request {
    Mine(MineRequest),
    Sample(SampleRequest),
    Import(ImportRequest),
    Suggest(Box<SuggestRequest>),
    Dataset(BuildRequest),
    DatasetImport(dataset::import::ImportRequest),
    Train(Box<TrainRequest>),
    Ablate(Box<AblateRequest>),
    Predict(Box<PredictRequest>),
    Answers(AnswersRequest),
    Queries(cache::log::ImportRequest),
    Replay(Box<ReplayRequest>),
    ServerReplay(cache::server::ServerRequest),
    Generate(Box<cache::generate::GenerateRequest>),
    Negatives(cache::rules::NegativesRequest),
    Suite(SuiteRequest),
    Verify(VerifyRequest),
    Propose(Box<ProposeRequest>),
    Metrics(MetricsRequest),
    Experiment(Box<ExperimentRequest>),
    Route(Box<RouteRequest>),
    Search(Box<SearchRequest>),
}

/// What a run that went well gives back.
pub struct Outcome {
    /// A hash of what was read.
    pub inputs: String,
    /// A JSON object, which is what `--json` prints.
    pub figures: Value,
    /// The same in a sentence.
    pub message: String,
}

impl Request {
    pub fn of(run: &Run) -> Result<Self> {
        serde_json::from_value(run.request.clone())
            .map_err(|error| Error::Input(format!("run {} cannot be read: {error}", run.id)))
    }

    /// The shell command that makes this request.
    pub fn command(&self, workspace: &Path) -> String {
        command_line(workspace, self.arguments())
    }

    pub fn arguments(&self) -> Vec<String> {
        match self {
            Request::Mine(request) => request.arguments(),
            Request::Sample(request) => request.arguments(),
            Request::Import(request) => request.arguments(),
            Request::Suggest(request) => request.arguments(),
            Request::Dataset(request) => request.arguments(),
            Request::DatasetImport(request) => request.arguments(),
            Request::Train(request) => request.arguments(),
            Request::Ablate(request) => request.arguments(),
            Request::Predict(request) => request.arguments(),
            Request::Answers(request) => request.arguments(),
            Request::Queries(request) => request.arguments(),
            Request::Replay(request) => request.arguments(),
            Request::ServerReplay(request) => request.arguments(),
            Request::Generate(request) => request.arguments(),
            Request::Negatives(request) => request.arguments(),
            Request::Suite(request) => request.arguments(),
            Request::Verify(request) => request.arguments(),
            Request::Propose(request) => request.arguments(),
            Request::Metrics(request) => request.arguments(),
            Request::Experiment(request) => request.arguments(),
            Request::Route(request) => request.arguments(),
            Request::Search(request) => request.arguments(),
        }
    }

    pub fn shard(&self) -> Shard {
        match self {
            Request::Mine(request) => request.shard,
            Request::Predict(request) => request.shard,
            Request::Experiment(request) => request.shard,
            Request::Search(request) => request.shard,
            _ => Shard::default(),
        }
    }

    /// Has no effect on a kind of work that cannot be shared.
    pub fn with_shard(mut self, shard: Shard) -> Self {
        match &mut self {
            Request::Mine(request) => request.shard = shard,
            Request::Predict(request) => request.shard = shard,
            Request::Experiment(request) => request.shard = shard,
            Request::Search(request) => request.shard = shard,
            _ => {}
        }
        self
    }

    /// Downloads and builds what its shards need, so that they need no network.
    pub fn provision(&mut self, workspace: &Workspace, progress: &Progress) -> Result<()> {
        self.check(workspace)?;
        if let Request::Search(search) = &*self
            && search.python.is_none()
            && search.settings.classpath.is_empty()
            && search.origin.folder().is_some_and(|project| search.output.starts_with(project))
        {
            refuse!(
                "give --output a folder outside the project, or each shard's tests make the next one build it again"
            );
        }
        let (models, is_python): (Vec<&ModelChoice>, _) = match &*self {
            Request::Predict(request) if request.method == Method::Model => (vec![&request.model], false),
            Request::Experiment(request) => (request.models.iter().map(|it| &it.model).collect(), false),
            Request::Search(request) => (request.recipe.model.iter().collect(), request.python.is_some()),
            _ => Default::default(),
        };
        models.into_iter().try_for_each(|model| model.fetch(progress))?;
        for (settings, origins) in self.running(workspace)?.iter().filter(|_| !is_python) {
            origins.iter().try_for_each(|it| Runner::prepare(it, settings, 0, workspace.path(), progress).map(drop))?;
        }
        Ok(())
    }

    /// Runs the request as a new run. One that cannot start leaves no record.
    pub fn execute(mut self, workspace: &Workspace, progress: &Progress) -> Result<Outcome> {
        self.check(workspace)?;
        self.execute_as_settled(workspace, progress)
    }

    /// Runs a request that was checked elsewhere, with the names and the prompts that it got there.
    pub fn execute_as_settled(&self, workspace: &Workspace, progress: &Progress) -> Result<Outcome> {
        self.carry_out(workspace, workspace.begin_run(self.into(), self)?, progress)
    }

    /// Settles it, and refuses it unless all that it takes has been allowed.
    pub fn check(&mut self, workspace: &Workspace) -> Result<()> {
        self.wanted(workspace)?.first().map_or(Ok(()), Permission::refuse)
    }

    /// If it runs Java: how, and in which projects.
    fn running(&self, workspace: &Workspace) -> Result<Option<(&Settings, Vec<Origin>)>> {
        Ok(match self {
            Request::Suite(request) => Some((&request.settings, vec![request.origin.clone()])),
            Request::Verify(request) => Some((&request.settings, request.origins(workspace)?)),
            Request::Propose(request) => Some((&request.settings, vec![request.origin.clone()])),
            Request::Experiment(request) => Some((&request.settings, vec![request.origin.clone()])),
            Request::Route(request) => Some((&request.attempts.settings, vec![request.attempts.origin.clone()])),
            Request::Search(request) => Some((&request.settings, vec![request.origin.clone()])),
            _ => None,
        })
    }

    /// What the user has to allow before it can run. This reads the projects, so it can take a moment.
    pub fn wanted(&mut self, workspace: &Workspace) -> Result<Vec<Permission>> {
        self.settle(workspace)?;
        if let Request::Search(request) = self
            && request.python.is_some()
        {
            return Ok(request.settings.unprotected().into_iter().collect());
        }
        self.running(workspace)?
            .map_or(Ok(Vec::new()), |(settings, origins)| settings.wanted(&origins, workspace.path()))
    }

    pub fn allow(&mut self, permission: &Permission) {
        match self {
            Request::Suite(request) => request.settings.allow(permission),
            Request::Verify(request) => request.settings.allow(permission),
            Request::Propose(request) => request.settings.allow(permission),
            Request::Experiment(request) => request.settings.allow(permission),
            Request::Route(request) => request.attempts.settings.allow(permission),
            Request::Search(request) => request.settings.allow(permission),
            _ => {}
        }
    }

    /// What a run makes keeps its name for good, so the command of a finished run, given again, gets a new one.
    fn rename_if_repeated(&mut self, workspace: &Workspace) -> Result<()> {
        let (command, runs) = (self.command(workspace.path()), workspace.runs()?);
        let mut done = runs.iter().filter(|run| run.status == Status::Done).filter_map(|run| Self::of(run).ok());
        if done.any(|earlier| earlier.command(workspace.path()) == command) {
            match self {
                Request::Dataset(request) => request.name = None,
                Request::DatasetImport(request) => request.name = None,
                Request::Train(request) => request.output = None,
                Request::Ablate(request) => request.train.output = None,
                Request::Predict(request) => request.name = None,
                Request::Answers(request) => request.name = None,
                Request::Queries(request) => request.name = None,
                Request::Replay(request) => request.name = None,
                Request::ServerReplay(request) => request.name = None,
                Request::Generate(request) => request.name = None,
                Request::Negatives(request) => request.name = None,
                _ => {}
            }
        }
        Ok(())
    }

    /// Checks the request, and fills in what it leaves open.
    pub fn settle(&mut self, workspace: &Workspace) -> Result<()> {
        self.rename_if_repeated(workspace)?;
        match self {
            Request::Mine(request) => request.settle()?,
            Request::Sample(request) => request.settle(workspace)?,
            Request::Import(request) => request.settle()?,
            Request::Suggest(request) => request.settle(workspace)?,
            Request::Dataset(request) => request.settle(workspace)?,
            Request::DatasetImport(request) => request.settle(workspace)?,
            Request::Train(request) => request.settle(workspace)?,
            Request::Ablate(request) => request.settle(workspace)?,
            Request::Predict(request) => request.settle(workspace)?,
            Request::Answers(request) => request.settle(workspace)?,
            Request::Queries(request) => request.settle(workspace)?,
            Request::Replay(request) => request.settle(workspace)?,
            Request::ServerReplay(request) => request.settle(workspace)?,
            Request::Generate(request) => request.settle(workspace)?,
            Request::Negatives(request) => request.settle(workspace)?,
            Request::Suite(request) => request.settle()?,
            Request::Verify(request) => request.settle(workspace)?,
            Request::Propose(request) => request.settle()?,
            Request::Metrics(request) => request.settle()?,
            Request::Experiment(request) => request.settle()?,
            Request::Route(request) => request.settle(workspace)?,
            Request::Search(request) => request.settle()?,
        }
        // A shard gives way to its joined run, and what was made of it could not be made again.
        match self.mined().map(|run| workspace.run(run)).transpose()? {
            Some(run) if run.outcome["shard"].is_string() => {
                refuse!("run {} is only one shard of a mining run; join its shards with `merge` first", run.id)
            }
            _ => Ok(()),
        }
    }

    /// The mining run whose triples and labels it reads, once it is settled.
    pub fn mined(&self) -> Option<i64> {
        match self {
            Request::Sample(request) => request.run,
            Request::Dataset(request) => request.run,
            Request::Suggest(request) => request.run,
            _ => None,
        }
    }

    fn carry_out(&self, workspace: &Workspace, run: ActiveRun, progress: &Progress) -> Result<Outcome> {
        let mut result = match self {
            Request::Mine(request) => mining::mine(workspace, run.id, request, progress),
            Request::Sample(request) => sample::draw(workspace, run.id, request),
            Request::Import(request) => import::import(workspace, request, progress),
            Request::Suggest(request) => suggest::suggest(workspace, run.id, request, progress),
            Request::Dataset(request) => request.carry_out(workspace, run.id, progress),
            Request::DatasetImport(request) => request.carry_out(workspace, run.id, progress),
            Request::Train(request) => request.carry_out(workspace, run.id, progress),
            Request::Ablate(request) => request.carry_out(workspace, run.id, progress),
            Request::Predict(request) => request.carry_out(workspace, run.id, progress),
            Request::Answers(request) => request.carry_out(workspace, run.id),
            Request::Queries(request) => request.carry_out(workspace, run.id),
            Request::Replay(request) => request.carry_out(workspace, run.id, progress),
            Request::ServerReplay(request) => request.carry_out(workspace, run.id, progress),
            Request::Generate(request) => request.carry_out(workspace, run.id, progress),
            Request::Negatives(request) => request.carry_out(workspace, run.id),
            Request::Suite(request) => request.carry_out(workspace, run.id, progress),
            Request::Verify(request) => request.carry_out(workspace, run.id, progress),
            Request::Propose(request) => request.carry_out(workspace, run.id, progress),
            Request::Metrics(request) => request.carry_out(workspace, run.id, progress),
            Request::Experiment(request) => request.carry_out(workspace, run.id, progress),
            Request::Route(request) => request.carry_out(workspace, run.id, progress),
            Request::Search(request) => request.carry_out(workspace, run.id, progress),
        };
        if let Ok(outcome) = &mut result {
            outcome.figures["run"] = run.id.into();
            if !self.shard().is_whole() {
                outcome.figures["shard"] = self.shard().to_string().into();
                outcome.message = format!("Shard {}: {}", self.shard(), outcome.message);
            }
        }
        let recorded = workspace.end_run(run, result.as_ref().map(|outcome| (&*outcome.inputs, &outcome.figures)));
        // When both fail, the first failure is the cause.
        result.and_then(|outcome| recorded.map(|()| outcome))
    }
}

/// Finishes a run that stopped early, keeping what it had committed.
pub fn resume(workspace: &Workspace, id: i64, progress: &Progress) -> Result<Outcome> {
    let run = workspace.run(id)?;
    if run.status == Status::Done {
        refuse!("run {id} is already done");
    }
    if run.version != env!("CARGO_PKG_VERSION") {
        refuse!(
            "run {id} was begun by testloom {}; start it again, so that one version makes all its rows",
            run.version
        );
    }
    Request::of(&run)?.carry_out(workspace, workspace.reopen_run(id)?, progress)
}

/// `testloom` with these arguments, quoted for a POSIX shell.
pub fn command_line(workspace: &Path, arguments: Vec<String>) -> String {
    let head = ["testloom".into(), "-w".into(), workspace.to_string_lossy().into_owned()];
    shell_words(head.into_iter().chain(arguments))
}

/// The words, each quoted for a POSIX shell.
pub fn shell_words(words: impl IntoIterator<Item = String>) -> String {
    let quote = |word: String| shlex::Quoter::new().allow_nul(true).quote(&word).map(Into::into).unwrap_or_default();
    words.into_iter().map(quote).collect::<Vec<String>>().join(" ")
}

/// A flag with its value, if it has one. A value that looks like a flag is joined on with `=`.
pub fn flag(name: &str, value: Option<impl ToString>) -> Vec<String> {
    match value.map(|value| value.to_string()) {
        Some(value) if value.starts_with('-') => vec![format!("--{name}={value}")],
        Some(value) => vec![format!("--{name}"), value],
        None => Vec::new(),
    }
}

/// A flag without a value, if it is on.
pub fn switch(name: &str, on: bool) -> Vec<String> {
    on.then(|| format!("--{name}")).into_iter().collect()
}

/// Checks a name that the user gave, or chooses a free one that begins as `usual`.
pub fn settle_name(name: &mut Option<String>, usual: &str, taken: &[String], kind: &str) -> Result<()> {
    const LONGEST_NAME: usize = 100;
    // Lists of names are written with commas.
    let is_barred = |c: char| c == ',' || c.is_control();
    let is_taken = |name: &str| taken.iter().any(|other| other.eq_ignore_ascii_case(name));
    let usual: String = usual.trim().replace(is_barred, "-").chars().take(LONGEST_NAME - 10).collect();
    *name = match name.as_deref().map(str::trim).filter(|given| !given.is_empty()) {
        Some(given) if given.contains(is_barred) || given.chars().count() > LONGEST_NAME => {
            refuse!("a {kind}'s name is one line of at most {LONGEST_NAME} characters, without a comma")
        }
        Some(given) if is_taken(given) => refuse!("there is already a {kind} called {given}; choose another name"),
        Some(given) => Some(given.into()),
        None => Some(free_name(&usual, taken)),
    };
    Ok(())
}

/// `wanted`, with a number after it if it is taken.
pub fn free_name(wanted: &str, taken: &[String]) -> String {
    let mut names = std::iter::once(wanted.to_owned()).chain((2..).map(|number| format!("{wanted}-{number}")));
    names.find(|name| !taken.iter().any(|other| other.eq_ignore_ascii_case(name))).unwrap_or_default()
}
