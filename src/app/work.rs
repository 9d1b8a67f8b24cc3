//! The kinds of work that a job can do, and what follows each.

use super::action::{Action, CacheAction, CacheTab, CoverageAction, CoverageTab, Tab};
use super::caching::{self, Swept};
use super::running::java_of;
use crate::engine::Result;
use crate::engine::assertion::attention::Study;
use crate::engine::assertion::dataset::build::BuildRequest;
use crate::engine::assertion::dataset::{self, Dataset, SplitBy};
use crate::engine::assertion::generator::predict::{Method, PredictRequest};
use crate::engine::assertion::stored::Suggestion;
use crate::engine::cache::judge::Queries;
use crate::engine::cache::replay::Replay;
use crate::engine::export::Export;
use crate::engine::merge::{self, Source};
use crate::engine::mining::MineRequest;
use crate::engine::mining::stored::choose_run;
use crate::engine::model::{DeviceChoice, Endpoint, ModelChoice, hub, local};
use crate::engine::package::Package;
use crate::engine::progress::Progress;
use crate::engine::report;
use crate::engine::report::count;
use crate::engine::report::figure::{Drawing, Picture};
use crate::engine::report::table::{Format, Table};
use crate::engine::review::filter::Filter;
use crate::engine::run::{self, Outcome, Request};
use crate::engine::store::Workspace;
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::time::Duration;

#[derive(Clone)]
pub enum Work {
    Run(Request),
    Resume(i64),
    /// Brings in these workspaces; `true` takes only their labels.
    Merge(Vec<PathBuf>, bool),
    Package(Package),
    /// Builds a dataset, of the sample if nothing is mined, and answers it by retrieval.
    FirstResults,
    /// Imports the sample queries, and replays them.
    FirstReplay,
    /// Replays at every threshold.
    Sweep(Arc<Replay>, Arc<Queries>),
    Dataset(Box<Dataset>, PathBuf),
    Export(Box<Export>, PathBuf),
    /// A table as it is on screen; `true` turns off the guard against formulas.
    Table(Arc<Table>, Format, bool, PathBuf),
    Numbers(Arc<dyn Drawing>, Format, bool, PathBuf),
    Picture(Arc<dyn Drawing>, Picture, PathBuf),
    /// The attention behind a suggestion's prediction of this rank.
    Attend(Arc<Suggestion>, usize),
    /// Looks at the device, and at the models on disk.
    Survey(DeviceChoice),
    /// Asks the hub how large a download would be. Some work may be waiting for the model.
    Size(String, Option<Box<Work>>),
    Download(String, Option<Box<Work>>),
    Remove(String),
    Connect(Endpoint),
}

/// What was found on this machine.
#[derive(Clone, Default)]
pub struct Machine {
    pub device: String,
    pub folder: PathBuf,
    pub models: Arc<[hub::Cached]>,
}

impl Machine {
    pub fn lacks(&self, model: &ModelChoice) -> bool {
        model.hub_id().is_some_and(|id| !self.models.iter().any(|it| it.complete && it.id == id))
    }

    /// The same work, after the offer to download a model if that is not here.
    pub fn fetching(&self, model: &ModelChoice, work: Work) -> Work {
        if self.lacks(model) { Work::Size(model.model.clone(), Some(work.into())) } else { work }
    }
}

/// What to tell the user of a job that went well, and what to do next.
#[derive(Default)]
pub struct Done {
    pub message: Option<String>,
    pub next: Option<Action>,
}

impl Work {
    pub fn title(&self) -> String {
        match self {
            Work::Run(Request::Mine(_)) => "Mining".into(),
            Work::Run(Request::Sample(_)) => "Drawing a sample".into(),
            Work::Run(Request::Import(_)) => "Importing labels".into(),
            Work::Run(Request::Suggest(_)) => "Suggesting".into(),
            Work::Run(Request::Dataset(_)) => "Building a dataset".into(),
            Work::Run(Request::DatasetImport(_)) => "Importing a dataset".into(),
            Work::Run(Request::Train(_)) => "Training".into(),
            Work::Run(Request::Ablate(_)) => "Summary ablation".into(),
            Work::Run(Request::Predict(_)) => "Predicting".into(),
            Work::Run(Request::Answers(_)) => "Importing predictions".into(),
            Work::FirstResults => "Trying retrieval".into(),
            Work::Run(Request::Queries(_)) => "Importing queries".into(),
            Work::Run(Request::Generate(_)) => "Generating queries".into(),
            Work::Run(Request::Negatives(_)) => "Adding hard negatives".into(),
            Work::Run(Request::Replay(_)) => "Replaying".into(),
            Work::Run(Request::ServerReplay(_)) => "Replaying through the server".into(),
            Work::Run(Request::Suite(_)) => "Running tests".into(),
            Work::Run(Request::Verify(_)) => "Running the answers".into(),
            Work::Run(Request::Propose(_)) => "Proposing assertions".into(),
            Work::Run(Request::Metrics(_)) => "Measuring".into(),
            Work::Run(Request::Experiment(_)) => "Experiment".into(),
            Work::Run(Request::Route(_)) => "Routing".into(),
            Work::Run(Request::Search(_)) => "Searching".into(),
            Work::FirstReplay => "Replaying the sample".into(),
            Work::Merge(..) => "Merging".into(),
            Work::Package(_) => "Writing the package".into(),
            Work::Sweep(..) => "Trying every threshold".into(),
            Work::Resume(run) => format!("Resuming run {run}"),
            Work::Export(..) | Work::Dataset(..) | Work::Table(..) | Work::Numbers(..) | Work::Picture(..) => {
                "Exporting".into()
            }
            Work::Attend(..) => "Reading the attention".into(),
            Work::Survey(_) => "Looking for models".into(),
            Work::Size(id, _) => format!("Asking about {id}"),
            Work::Download(..) => "Download".into(),
            Work::Remove(id) => format!("Removing {id}"),
            Work::Connect(_) => "Connecting".into(),
        }
    }

    pub fn carry_out(self, workspace: &Path, progress: &Progress) -> Result<Done> {
        let said = |message| Done { message: Some(message), next: None };
        let then = |action| Done { message: None, next: Some(action) };
        let wrote = |rows, path: &Path| said(format!("Wrote {} to {}", count(rows, "row"), path.display()));
        let write = |table: &Table, format, raw, path: &Path| {
            report::save(workspace, path, |out| table.write(format, raw, out)).map(|rows| wrote(rows, path))
        };
        let open = || Workspace::open(workspace);
        Ok(match self {
            Work::Run(mut request) => {
                let workspace = open()?;
                let wanted = if java_of(&mut request).is_some() { request.wanted(&workspace)? } else { Vec::new() };
                if wanted.is_empty() {
                    ran(&request.clone(), request.execute(&workspace, progress)?)
                } else {
                    progress.check()?;
                    then(Action::AskConsent(request.into(), wanted))
                }
            }
            Work::Resume(id) => {
                let workspace = open()?;
                ran(&Request::of(&workspace.run(id)?)?, run::resume(&workspace, id, progress)?)
            }
            Work::Merge(files, labels_only) => {
                let sources = Source::check_all(&files, &progress.part(0.3))?.into_iter();
                let sources: Vec<_> = sources.map(|it| if labels_only { it.labels_only(None) } else { it }).collect();
                let merged = merge::merge(&open()?, &sources, &progress.part(0.7))?;
                said(with_warning(&merged.message(), &merged.warnings))
            }
            Work::Package(package) => {
                let packed = package.write(&open()?, progress)?;
                said(with_warning(&packed.message(), &packed.warnings))
            }
            Work::FirstResults => {
                first_results(&open()?, progress)?;
                said("Click any cell or bar to open its examples.".into())
            }
            Work::FirstReplay => {
                let next = Some(caching::first_replay(&open()?, progress)?);
                Done { next, ..said("Mark a hit with 1 or 2, or press T to calibrate the threshold.".into()) }
            }
            Work::Sweep(replay, queries) => {
                then(Action::Cache(CacheAction::Swept(Swept::run(&open()?, &replay, &queries, progress)?)))
            }
            Work::Dataset(dataset, folder) => {
                let written = dataset::export::write(&open()?, &dataset, &folder, progress)?;
                said(format!("Wrote {} to {}", count(written, "example"), folder.display()))
            }
            Work::Export(export, path) => {
                wrote(report::save(workspace, &path, |out| export.write(&open()?, progress, out))?, &path)
            }
            Work::Table(table, format, raw, path) => write(&table, format, raw, &path)?,
            Work::Numbers(drawing, format, raw, path) => write(&drawing.table(), format, raw, &path)?,
            Work::Picture(drawing, picture, path) => {
                report::save(workspace, &path, |out| picture.write(&*drawing, out))?;
                said(format!("Wrote the figure to {}", path.display()))
            }
            Work::Attend(suggestion, rank) => then(Action::Attended(
                Study::compute(&open()?, Arc::unwrap_or_clone(suggestion), rank, progress)?.into(),
            )),
            Work::Survey(device) => {
                let device = local::describe_device(device).unwrap_or_else(|_| format!("No {device} device"));
                then(Action::Surveyed(Machine { device, folder: hub::cache_folder(), models: hub::cached().into() }))
            }
            Work::Size(id, waiting) => {
                then(unless_cancelled(progress, move || Ok(Action::OfferDownload(hub::size(&id)?, id, waiting)))?)
            }
            Work::Download(id, waiting) => {
                hub::download(&id, progress)?;
                Done { next: waiting.map(|work| Action::Start(*work)), ..said(format!("Downloaded {id}.")) }
            }
            Work::Remove(id) => hub::remove(&id).map(|()| said(format!("Removed {id}.")))?,
            Work::Connect(endpoint) => then(Action::Connected(unless_cancelled(progress, move || endpoint.models())?)),
        })
    }
}

/// For the status bar, which has one line.
fn with_warning(message: &str, warnings: &[String]) -> String {
    let message = message.lines().next().unwrap_or_default();
    if warnings.is_empty() { message.into() } else { format!("{message} Note that {}.", warnings.join("; ")) }
}

/// Turns to what a run has made.
fn ran(request: &Request, outcome: Outcome) -> Done {
    let named = |figure: &str| outcome.figures[figure].as_str().map(String::from);
    let next = match request {
        Request::Mine(_) => Some(Action::ChooseRun(None)),
        Request::Sample(_) => Some(Action::Filter(Filter { sample: named("name"), ..Filter::default() })),
        Request::Dataset(_) | Request::DatasetImport(_) => Some(Action::ChooseDataset(None, Tab::Dataset)),
        Request::Ablate(_) => named("a").zip(named("b")).map(|names| Action::Compare(names.into())),
        Request::Queries(_) => Some(caching::turn_to(&outcome, CacheTab::Queries)),
        Request::Replay(_) | Request::ServerReplay(_) => Some(caching::turn_to(&outcome, CacheTab::Replays)),
        Request::Suite(_) => Some(CoverageAction::Choose(outcome.figures["run"].as_i64(), CoverageTab::Files).into()),
        Request::Propose(_) => {
            Some(CoverageAction::Choose(outcome.figures["run"].as_i64(), CoverageTab::Proposals).into())
        }
        _ => None,
    };
    // The status bar has one line, and the screens show the rest.
    Done { next, message: outcome.message.lines().next().map(|line| line.trim_end_matches(':').into()) }
}

fn first_results(workspace: &Workspace, progress: &Progress) -> Result<()> {
    let mine = Request::Mine(MineRequest { sample: true, ..MineRequest::default() });
    let build = Request::Dataset(BuildRequest { split_by: SplitBy::Class, ..BuildRequest::default() });
    let predict = |method| Request::Predict(PredictRequest { method, ..PredictRequest::default() }.into());
    let mut requests = vec![build, predict(Method::Retrieval), predict(Method::Adapted)];
    if choose_run(workspace, None)?.is_none() {
        requests.insert(0, mine);
    }
    let part = progress.part(1.0 / requests.len() as f64);
    requests.into_iter().try_for_each(|request| request.execute(workspace, &part).map(drop))
}

/// Asks a server a question that changes nothing, and so can be abandoned at any moment.
fn unless_cancelled<T: Send + 'static>(
    progress: &Progress,
    ask: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let (sender, answer) = mpsc::channel();
    std::thread::spawn(move || sender.send(ask()));
    loop {
        progress.check()?;
        match answer.recv_timeout(Duration::from_millis(50)) {
            Err(mpsc::RecvTimeoutError::Timeout) => {}
            answered => return answered.map_err(std::io::Error::other)?,
        }
    }
}
