//! What the window does on the Assertions screen: following its work, and labelling answers.

use super::Window;
use super::action::{AbilityAction, CoverageAction, CoverageTab, Motion, Screen, Tab};
use super::dialogs::model_field::ModelField;
use super::loader::coverage::Chosen;
use super::notice::Notice;
use super::session::Ask;
use crate::engine::assertion::tuning::curves::Training;
use crate::engine::model::ModelChoice;
use crate::engine::model::catalogue::Role;
use crate::engine::run::Request;
use crate::engine::store::labels::Verdict;

impl Window {
    pub(super) fn show_tab(&mut self, tab: Tab) {
        (self.screen, self.assertions.tab) = (Screen::Assertions, tab);
    }

    /// Turns to where a request's work will appear.
    pub(super) fn follow(&mut self, request: &Request) {
        match request {
            Request::Dataset(_) | Request::DatasetImport(_) => self.show_tab(Tab::Dataset),
            Request::Train(_) | Request::Ablate(_) => {
                self.assertions.trainings.chosen = None;
                self.show_tab(Tab::Training);
            }
            Request::Predict(_) | Request::Answers(_) => self.show_tab(Tab::Results),
            Request::Verify(_) => self.show_tab(Tab::Verification),
            Request::Suite(_) => self.perform_for_coverage(CoverageAction::Show(CoverageTab::Files)),
            Request::Propose(_) => self.perform_for_coverage(CoverageAction::Show(CoverageTab::Proposals)),
            Request::Search(_) => self.perform_for_coverage(CoverageAction::ShowSearch(Chosen::Newest)),
            request => {
                if let Some(shown) = AbilityAction::shows(request, None) {
                    self.screen = Screen::Ability;
                    self.perform_for_ability(shown);
                }
            }
        }
    }

    pub(super) fn trainable_models(&self) -> ModelField {
        let base = ModelChoice { device: self.settings.suggest.model.device, ..ModelChoice::default() };
        ModelField::new(base, &self.machine, Vec::new(), |role| role == Role::Assertions)
    }

    pub(super) fn coding_models(&self) -> ModelField {
        let chosen = &self.settings.suggest.model;
        let base = ModelChoice { device: chosen.device, endpoint: chosen.endpoint.clone(), ..ModelChoice::default() };
        ModelField::new(base, &self.machine, Vec::new(), |role| role == Role::Code)
    }

    /// The newest of these fine-tunings comes first, and the model that suggests after them.
    pub(super) fn writing_models(&self, trainings: &[Training]) -> ModelField {
        let chosen = &self.settings.suggest.model;
        let mut own: Vec<_> =
            trainings.iter().rev().filter(|it| it.done).map(|it| (it.folder.clone(), it.name.clone())).collect();
        own.extend((!chosen.model.is_empty()).then(|| (chosen.model.clone(), chosen.model.clone())));
        ModelField::new(chosen.clone(), &self.machine, own, Role::writes)
    }

    pub(super) fn lists_examples(&self) -> bool {
        (self.screen, self.assertions.tab) == (Screen::Assertions, Tab::Examples)
    }

    pub(super) fn judge_answer(&mut self, verdict: Option<Verdict>) {
        match self.assertions.examples.judgement(&self.loader.loaded, verdict) {
            Some(judgement) => self.session.ask(Ask::Judge(judgement)),
            None => self.tell(Notice::info("An exact match or a missing answer takes no verdict.")),
        }
        if verdict.is_some() {
            self.assertions.examples.move_cursor(Motion::Rows(1));
        }
    }

    pub(super) fn next_unlabelled_answer(&mut self) {
        let Some(snapshot) = &self.session.snapshot else { return };
        if !self.assertions.examples.next_unlabelled(&self.loader.loaded, &snapshot.verdicts) {
            self.tell(Notice::info("Every answer in this list is decided by a rule, or has your verdict."));
        }
    }
}
