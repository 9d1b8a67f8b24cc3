//! Choosing a model in a form, and fetching it first if that is needed.

use super::row;
use crate::app::action::Action;
use crate::app::work::{Machine, Work};
use crate::engine::model::ModelChoice;
use crate::engine::model::catalogue::{self, Role};
use crate::engine::report::size;
use crate::engine::run::Request;
use crate::views::widgets::{bar, caption, picker, text_field};
use egui::Ui;

#[derive(Clone)]
pub struct ModelField {
    /// Its device, precision and endpoint apply to whichever model is chosen.
    base: ModelChoice,
    /// Each model with its name. The last is the one that the user types.
    options: Vec<(String, String)>,
    chosen: usize,
    machine: Machine,
}

impl ModelField {
    /// Offers `own` models first, and then those of the catalogue, the ones on this machine before the rest.
    pub fn new(base: ModelChoice, machine: &Machine, own: Vec<(String, String)>, fits: fn(Role) -> bool) -> Self {
        let cached: Vec<_> = machine.models.iter().filter(|it| it.complete).map(|it| it.id.clone()).collect();
        let mut known: Vec<_> = catalogue::entries().iter().filter(|it| fits(it.role)).collect();
        known.retain(|it| own.iter().all(|(model, _)| *model != it.id));
        // A model that follows instructions needs no fine-tuning.
        known.sort_by_key(|it| (!cached.contains(&it.id), it.role != Role::Code));
        let named = known.iter().map(|it| {
            let download = if cached.contains(&it.id) { String::new() } else { format!(" · {}", size(it.bytes)) };
            (it.id.clone(), format!("{}{download}", it.id.rsplit('/').next().unwrap_or_default()))
        });
        let options = own.into_iter().chain(named).chain([(String::new(), "Another…".into())]).collect();
        Self { base, options, chosen: 0, machine: machine.clone() }
    }

    pub fn choice(&self) -> ModelChoice {
        ModelChoice { model: self.options[self.chosen].0.trim().into(), ..self.base.clone() }
    }

    pub fn choose(&mut self, model: &str) {
        self.chosen = self.options.iter().position(|it| it.0 == model).unwrap_or(self.options.len() - 1);
        self.options[self.chosen].0 = model.into();
    }

    /// Chooses the first model that is not taken, or else leaves one to be typed.
    pub fn choose_other_than(&mut self, is_taken: impl Fn(&str) -> bool) {
        self.chosen = self.options.iter().position(|it| !is_taken(&it.0)).unwrap_or(self.options.len() - 1);
    }

    /// Chooses a model as it was chosen before, with its endpoint and its precision.
    pub fn restored(mut self, choice: &ModelChoice) -> Self {
        self.choose(&choice.model);
        Self { base: choice.clone(), ..self }
    }

    pub fn ui(&mut self, ui: &mut Ui) {
        self.named(ui, "Model");
    }

    pub fn named(&mut self, ui: &mut Ui, name: &str) {
        self.beside(ui, name, |_| {});
    }

    /// With more fields at the end of its line, laid out from the right.
    pub fn beside(&mut self, ui: &mut Ui, name: &str, more: impl FnOnce(&mut Ui)) {
        row(ui, name, |ui| {
            let choose = |ui: &mut Ui| {
                let names: Vec<_> = self.options.iter().map(|(_, name)| name).enumerate().collect();
                self.chosen = picker(ui, name, self.chosen, &names).unwrap_or(self.chosen);
                if self.chosen + 1 == self.options.len() {
                    let typed = text_field(&mut self.options[self.chosen].0, "A hub id, a folder, or openai:NAME");
                    ui.add(typed).accessible_name("Hub id or folder");
                }
            };
            bar(ui, choose, more);
            if self.machine.lacks(&self.choice()) {
                ui.label(caption(ui, "It is not on this machine. You see its size before it is downloaded."));
            } else if self.choice().is_remote() {
                let url = text_field(&mut self.base.endpoint.url, "The endpoint's URL");
                ui.add(url).accessible_name(format!("{name}'s endpoint"));
                ui.label(caption(ui, "The texts are sent to this server."));
            }
        });
    }

    /// What starts a request that uses this model, once one is named.
    pub fn start(&self, request: Request) -> Option<Action> {
        self.fetching(Work::Run(request)).map(Action::Start)
    }

    pub fn fetching(&self, work: Work) -> Option<Work> {
        Some(self.choice()).filter(|choice| !choice.model.is_empty()).map(|choice| self.machine.fetching(&choice, work))
    }
}
