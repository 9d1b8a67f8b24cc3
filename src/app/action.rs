pub use super::caching::{CacheAction, CacheForm, CacheTab, Swept};
pub use super::experimenting::{AbilityAction, AbilityForm, AbilityTab};
use super::loader::Browse;
pub use super::running::{CoverageAction, CoverageTab, JavaForm};
use super::session::Change;
use super::settings::Appearance;
use super::work::{Machine, Work};
use crate::engine::assertion::attention::Study;
use crate::engine::assertion::suggest::Summaries;
use crate::engine::mining::MineRequest;
use crate::engine::model::ModelChoice;
use crate::engine::report::figure::Drawing;
use crate::engine::report::table::Table;
use crate::engine::review::filter::Filter;
use crate::engine::run::Request;
use crate::engine::runner::Permission;
use crate::engine::store::labels::Verdict;
use std::path::PathBuf;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Screen {
    #[default]
    Overview,
    Triples,
    Assertions,
    Attention,
    Coverage,
    Cache,
    Ability,
    Runs,
    Models,
}

/// The parts of the Assertions screen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tab {
    Dataset,
    Training,
    #[default]
    Results,
    Verification,
    Examples,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Search,
    Note,
    Summary,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Motion {
    Rows(isize),
    Pages(isize),
}

impl Motion {
    /// How far it goes in a list with so many rows to a page.
    pub fn rows(self, page: usize) -> isize {
        match self {
            Motion::Rows(rows) => rows,
            Motion::Pages(pages) => pages * page as isize,
        }
    }
}

/// A dialog that needs nothing but the state of the window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Open {
    Palette,
    Keys,
    Workspace,
    Mine,
    Sample,
    Import,
    Export,
    Merge,
    Package,
    Labeller,
    Candidates,
    Suggest,
    BuildDataset,
    ImportDataset,
    ExportDataset,
    Train,
    Ablate,
    AddGenerator,
    Cache(CacheForm),
    Java(JavaForm),
    Ability(AbilityForm),
}

/// Everything that a user can ask for, by whatever means.
#[derive(Clone)]
pub enum Action {
    Show(Screen),
    Open(Open),
    OpenWorkspace(PathBuf),
    /// Shows a mining run, or the newest.
    ChooseRun(Option<i64>),
    Start(Work),
    CancelJobs,
    Dismiss,
    ExportTable(&'static str, Arc<Table>),
    ExportFigure(&'static str, Arc<dyn Drawing>),
    /// Lists these triples.
    Filter(Filter),
    Refresh,
    Move(Motion),
    NextUnlabelled,
    Focus(Field),
    /// Judges the current triple, answer, query or hit, and moves on.
    Judge(Verdict),
    Withdraw,
    Revise(u32, Change),
    Undo,
    Redo,
    LabelAs(String),
    Appearance(Appearance),
    /// Asks the chosen model about the current triple; as last time, unless told.
    Suggest(Option<Summaries>),
    /// Shows the suggestion of this run that was made with, or without, the summary.
    ChooseSuggestion(i64, bool),
    ToggleSuggestions,
    /// Shows the attention behind the prediction with this key.
    Inspect(String),
    ShowTab(Tab),
    /// Turns the Assertions screen to a dataset, or the newest.
    ChooseDataset(Option<i64>, Tab),
    Browse(Browse),
    /// Shows the comparison of the generators with these names.
    Compare([String; 2]),
    Cache(CacheAction),
    Coverage(CoverageAction),
    Ability(AbilityAction),
    /// Asks the user for what a request needs before it can run.
    AskConsent(Box<Request>, Vec<Permission>),
    UseModel(Box<ModelChoice>),
    /// Asks the user about so many bytes of this model, which some work may be waiting for.
    OfferDownload(u64, String, Option<Box<Work>>),
    OfferRemoval(u64, String),
    /// What background work found.
    Attended(Arc<Study>),
    Surveyed(Machine),
    Connected(Vec<String>),
}

impl Action {
    pub fn mine_sample() -> Self {
        Action::Start(Work::Run(Request::Mine(MineRequest { sample: true, ..MineRequest::default() })))
    }
}
