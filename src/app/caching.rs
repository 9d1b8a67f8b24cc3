//! What the window does on the Cache screen: its forms, the sweep of thresholds, and labelling.

use super::Window;
use super::action::{Action, Motion, Screen};
use super::dialogs::model_field::ModelField;
use super::dialogs::{Dialog, cache as forms};
use super::loader::cache::Listed;
use super::notice::Notice;
use super::session::Ask;
use super::work::Work;
use crate::engine::Result;
use crate::engine::cache::judge::Queries;
use crate::engine::cache::log::ImportRequest;
use crate::engine::cache::replay::{Replay, ReplayRequest};
use crate::engine::cache::sweep::Sweep;
use crate::engine::model::ModelChoice;
use crate::engine::model::catalogue::Role;
use crate::engine::progress::Progress;
use crate::engine::run::{Outcome, Request};
use crate::engine::store::Workspace;
use crate::engine::store::labels::Verdict;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CacheTab {
    #[default]
    Queries,
    Review,
    Replays,
    Hits,
    Threshold,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CacheForm {
    Import,
    Generate,
    Negatives,
    Replay,
    Server,
}

#[derive(Clone)]
pub enum CacheAction {
    Show(CacheTab),
    /// Turns to the set and the replay with these names, or to the newest.
    Choose(Option<String>, Option<String>, CacheTab),
    /// Moves the slider to this place among the thresholds, or by so many places.
    Level(usize),
    Step(isize),
    List(Listed),
    Sweep,
    Swept(Swept),
    TrySample,
}

impl From<CacheAction> for Action {
    fn from(action: CacheAction) -> Self {
        Action::Cache(action)
    }
}

/// The sweep of the replay with this id. It is seeded, so the id tells it from any other.
#[derive(Clone)]
pub struct Swept {
    pub replay: i64,
    pub sweep: Arc<Sweep>,
}

impl PartialEq for Swept {
    fn eq(&self, other: &Self) -> bool {
        self.replay == other.replay
    }
}

impl Swept {
    pub(super) fn run(workspace: &Workspace, replay: &Replay, queries: &Queries, progress: &Progress) -> Result<Self> {
        let (thresholds, orders) = (replay.thresholds(workspace)?, replay.cheap_orders(queries.all.len()));
        let sweep = Sweep::run(workspace, replay, queries, thresholds, (orders, 0), progress)?;
        Ok(Self { replay: replay.id, sweep: sweep.into() })
    }
}

/// Turns to the set, or to its replay, that a run has made.
pub(super) fn turn_to(outcome: &Outcome, tab: CacheTab) -> Action {
    let named = |figure: &str| outcome.figures[figure].as_str().map(String::from);
    CacheAction::Choose(named("set"), named("replay"), tab).into()
}

pub(super) fn first_replay(workspace: &Workspace, progress: &Progress) -> Result<Action> {
    let import = Request::Queries(ImportRequest { sample: true, ..ImportRequest::default() });
    let set = import.execute(workspace, &progress.part(0.0))?.figures["set"].as_str().map(String::from);
    let replay = Request::Replay(ReplayRequest { set, ..ReplayRequest::default() }.into());
    Ok(turn_to(&replay.execute(workspace, progress)?, CacheTab::Hits))
}

impl Window {
    pub(super) fn perform_for_cache(&mut self, action: CacheAction) {
        let loaded = &self.cache_loader.loaded;
        match action {
            CacheAction::Show(tab) => self.cache.wish.tab = tab,
            CacheAction::Choose(set, replay, tab) => self.cache.choose(set, replay, tab),
            CacheAction::Level(level) => self.cache.set_level(level),
            CacheAction::Step(steps) => self.cache.step(loaded, steps),
            CacheAction::List(listed) => self.cache.open(listed),
            CacheAction::Sweep => {
                let Some((replay, queries)) = loaded.replay.clone().zip(loaded.queries.clone()) else { return };
                // The screen shows one replay, so a sweep of another is of no use any more.
                self.jobs
                    .iter()
                    .filter(|job| matches!(job.work, Work::Sweep(..)))
                    .for_each(|job| job.progress.cancel());
                self.spawn(Work::Sweep(replay, queries), None);
            }
            CacheAction::Swept(swept) => self.cache.take_in(loaded, swept),
            CacheAction::TrySample => {
                self.screen = Screen::Cache;
                self.start(self.machine.fetching(&ReplayRequest::default().strategy.model, Work::FirstReplay), None);
            }
        }
    }

    pub(super) fn load_for_cache(&mut self) {
        self.cache.wish.labeller.clone_from(&self.settings.labeller);
        let shown = self.screen == Screen::Cache && self.session.snapshot.is_some();
        self.cache_loader.show(&self.ctx, shown.then(|| self.cache.wish.clone()));
    }

    pub(super) fn sweeping(&self) -> Option<Progress> {
        self.jobs.iter().rfind(|job| matches!(job.work, Work::Sweep(..))).map(|job| job.progress.clone())
    }

    pub(super) fn judge_query(&mut self, verdict: Option<Verdict>) {
        match self.cache.judgement(verdict) {
            Some(judgement) => self.session.ask(Ask::Judge(judgement)),
            None => self.tell(Notice::info("A miss takes no verdict.")),
        }
        if verdict.is_some() {
            self.cache.move_cursor(Motion::Rows(1));
        }
    }

    pub(super) fn next_unlabelled_query(&mut self) {
        let Some(snapshot) = &self.session.snapshot else { return };
        if !self.cache.next_unlabelled(&snapshot.verdicts) {
            self.tell(Notice::info("Nothing in this list awaits your verdict."));
        }
    }

    pub(super) fn cache_form(&self, form: CacheForm) -> Option<Dialog> {
        let (path, loaded, chosen) = (&self.session.path, &self.cache_loader.loaded, &self.settings.suggest.model);
        let base = ModelChoice { device: chosen.device, endpoint: chosen.endpoint.clone(), ..ModelChoice::default() };
        let models = |fits| ModelField::new(base.clone(), &self.machine, Vec::new(), fits);
        let (encoders, set) = (models(|role| role == Role::Embeddings), loaded.set.as_ref());
        Some(match form {
            CacheForm::Import => Dialog::new(forms::Import::new(path)),
            CacheForm::Generate => {
                Dialog::new(forms::Generate::new(path, set, models(|role| role == Role::Code), encoders))
            }
            CacheForm::Negatives => Dialog::new(forms::Negatives::new(path, set?)),
            CacheForm::Replay => {
                Dialog::new(forms::Replay::new(path, set?, encoders, models(|role| role == Role::Pairs)))
            }
            CacheForm::Server => Dialog::new(forms::Server::new(path, set?)),
        })
    }
}
