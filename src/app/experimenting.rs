//! What the window does on the Ability screen: its actions, its forms, and asking for the analysis.

use super::Window;
use super::action::{Action, Screen};
use super::dialogs::{Dialog, ability as forms, export};
use super::loader::ability::{Analysed, Brought, Evaluated, Opened};
use super::work::Work;
use crate::engine::ability::route::RouteRequest;
use crate::engine::export::AbilityScope;
use crate::engine::run::Request;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum AbilityTab {
    #[default]
    Grid,
    Results,
    Correlations,
    Router,
    Metrics,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AbilityForm {
    /// An experiment that is small enough for a laptop.
    Sample,
    Experiment,
    Route,
    Metrics,
    Table,
}

#[derive(Clone)]
pub enum AbilityAction {
    Show(AbilityTab),
    /// Turns a tab to the runs with these ids, of the kind that it shows, or to the newest.
    Turn(AbilityTab, Vec<i64>),
    /// Pools the experiments with these ids.
    Pool(Vec<i64>),
    /// Analyses a table, or the experiment again.
    Analyse(Option<Box<Brought>>),
    Open(Opened),
    Back,
    /// These act on what is under the cursor.
    OpenAttempts,
    OpenClass,
    Across(isize),
    NextText,
}

impl From<AbilityAction> for Action {
    fn from(action: AbilityAction) -> Self {
        Action::Ability(action)
    }
}

impl From<Opened> for Action {
    fn from(opened: Opened) -> Self {
        AbilityAction::Open(opened).into()
    }
}

impl AbilityAction {
    /// What turns to a request's work, if this screen shows that: to this run of it, or to the newest.
    pub fn shows(request: &Request, run: Option<i64>) -> Option<Self> {
        let tab = match request {
            Request::Experiment(_) => AbilityTab::Grid,
            Request::Route(_) => AbilityTab::Router,
            Request::Metrics(_) => AbilityTab::Metrics,
            _ => return None,
        };
        Some(Self::Turn(tab, Vec::from_iter(run)))
    }
}

impl Window {
    pub(super) fn perform_for_ability(&mut self, action: AbilityAction) {
        let (ability, loaded) = (&mut self.ability, &self.ability_readers.loader.loaded);
        match action {
            AbilityAction::Show(tab) => ability.show(tab),
            AbilityAction::Turn(tab, runs) => ability.turn(tab, runs),
            AbilityAction::Pool(runs) => ability.wish.runs = runs,
            AbilityAction::Analyse(table) => {
                (self.screen, self.ability_readers.analysis) = (Screen::Ability, Default::default());
                ability.analyse(table);
            }
            AbilityAction::Open(opened) => ability.open(opened),
            AbilityAction::Back => _ = ability.back(),
            AbilityAction::OpenAttempts => ability.open_attempts(),
            AbilityAction::OpenClass => ability.open_class(loaded),
            AbilityAction::Across(steps) => ability.move_across(steps),
            AbilityAction::NextText => ability.next_text(),
        }
    }

    pub(super) fn load_for_ability(&mut self) {
        let (readers, ability) = (&mut self.ability_readers, &self.ability);
        let shown = self.screen == Screen::Ability && self.session.snapshot.is_some();
        readers.loader.show(&self.ctx, shown.then(|| ability.wish.clone()));
        if let Some(question) = ability.analysis().filter(|_| shown) {
            readers.analysis.ask(&self.ctx, question, Analysed::of);
        }
        if let Some(question) = ability.evaluation().filter(|_| shown) {
            readers.evaluation.ask(&self.ctx, question, Evaluated::of);
        }
    }

    pub(super) fn is_experimenting(&self) -> bool {
        self.jobs.iter().any(|job| matches!(job.work, Work::Run(Request::Experiment(_))))
    }

    pub(super) fn exports_an_experiment(&self) -> bool {
        self.screen == Screen::Ability && self.ability_readers.loader.loaded.experiment.is_some()
    }

    pub(super) fn experiment_export(&self) -> Option<Dialog> {
        let experiments = self.ability_readers.loader.loaded.experiment.as_ref()?.results.runs.clone();
        self.export_form(export::Source::experiment(AbilityScope { experiments, state: self.ability.wish.mode }))
    }

    /// An experiment starts from what was last asked for, in this window or else in the workspace.
    pub(super) fn ability_form(&self, form: AbilityForm) -> Option<Dialog> {
        let (path, loaded, models) = (&self.session.path, &self.ability_readers.loader.loaded, self.coding_models());
        let last =
            if let Some(Request::Experiment(it)) = &self.last_java { Some(&**it) } else { loaded.last.as_deref() };
        Some(match (form, last, &loaded.experiment) {
            (AbilityForm::Experiment, Some(last), _) => {
                Dialog::new(forms::Experiment::like(path, models, last.clone()))
            }
            // The router learns from an experiment, so that comes first.
            (AbilityForm::Experiment | AbilityForm::Sample, ..) | (AbilityForm::Route, _, None) => {
                Dialog::new(forms::Experiment::sample(path, models))
            }
            (AbilityForm::Route, _, Some(shown)) => {
                let (experiments, target) = (shown.results.runs.clone(), self.ability.target());
                let usual = RouteRequest::default();
                let request = RouteRequest { experiments, chance: target.chance, coverage: target.coverage, ..usual };
                Dialog::new(forms::Route::new(path, request, &self.machine))
            }
            (AbilityForm::Metrics, ..) => Dialog::new(forms::Metrics::new(path)),
            (AbilityForm::Table, ..) => Dialog::new(forms::Table::new(path, self.ability.table())),
        })
    }
}
