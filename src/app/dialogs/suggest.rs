use super::{Chrome, Form, Reply, row};
use crate::app::action::{Action, Screen};
use crate::app::session::Snapshot;
use crate::app::work::Machine;
use crate::engine::assertion::ask::{MAX_CANDIDATES, MAX_TOKENS};
use crate::engine::assertion::suggest::{SuggestRequest, Summaries};
use crate::engine::model::catalogue::{self, Role};
use crate::engine::report::grouped;
use crate::engine::review::filter::Filter;
use crate::engine::run::Request;
use crate::views::widgets::button::Button;
use crate::views::widgets::{number, picker, segments};
use egui::{DragValue, Ui};
use lucide_icons::Icon;
use std::path::{Path, PathBuf};

pub struct Suggest {
    workspace: PathBuf,
    /// It names the current triple.
    request: SuggestRequest,
    models: Vec<String>,
    listed: (usize, Filter),
    all: bool,
}

impl Suggest {
    pub fn new(
        workspace: &Path,
        mut request: SuggestRequest,
        machine: &Machine,
        snapshot: &Snapshot,
        filter: &Filter,
    ) -> Self {
        let writes = |id: &String| catalogue::entries().iter().any(|it| it.id == *id && it.role.writes());
        let mut models: Vec<_> =
            machine.models.iter().filter(|it| it.complete).map(|it| it.id.clone()).filter(writes).collect();
        let chosen = &mut request.model.model;
        if chosen.is_empty() {
            // A model that follows instructions needs no fine-tuning.
            let is_coder = |id: &&String| catalogue::entries().iter().any(|it| it.id == **id && it.role == Role::Code);
            *chosen = models.iter().find(is_coder).or(models.first()).cloned().unwrap_or_default();
        } else if !models.contains(chosen) {
            models.insert(0, chosen.clone());
        }
        Self {
            workspace: workspace.into(),
            request,
            models,
            listed: (snapshot.listed.len(), filter.clone()),
            all: false,
        }
    }
}

impl Form for Suggest {
    fn width(&self) -> f32 {
        620.0
    }

    fn ui(&mut self, ui: &mut Ui, chrome: &mut Chrome) -> Option<Reply> {
        if self.models.is_empty() {
            chrome.heading(
                ui,
                "No model yet",
                "Suggestions need a model. Download one, or name a folder or an endpoint.",
            );
            return chrome.finish(ui, "Go to Models", None, Some(Action::Show(Screen::Models)));
        }
        chrome.heading(ui, "Suggest assertions", "G then suggests for any triple in the same way.");
        let (request, mut elsewhere) = (&mut self.request, false);
        row(ui, "Model", |ui| {
            ui.horizontal(|ui| {
                let names: Vec<_> = self.models.iter().map(|it| (&**it, it.rsplit('/').next().unwrap_or(it))).collect();
                if let Some(model) = picker(ui, "Model", &*request.model.model, &names) {
                    request.model.model = model.into();
                }
                elsewhere = ui.add(Button::new("Others…").icon(Icon::Boxes).quiet()).clicked();
            })
        });
        let all = format!("All {} listed", grouped(self.listed.0));
        row(ui, "Triples", |ui| segments(ui, &mut self.all, &[(false, "This one"), (true, &all)]));
        let summaries = [(Summaries::With, "With"), (Summaries::Without, "Without"), (Summaries::Both, "Both ways")];
        row(ui, "Summary", |ui| segments(ui, &mut request.summaries, &summaries));
        row(ui, "Limits", |ui| {
            ui.horizontal(|ui| {
                for (value, most, name) in [
                    (&mut request.candidates, MAX_CANDIDATES, "candidates"),
                    (&mut request.max_input, 1 << 17, "tokens in"),
                    (&mut request.max_tokens, MAX_TOKENS, "tokens out"),
                ] {
                    number(ui, DragValue::new(value).range(1..=most), name);
                }
            })
        });
        let mut request = request.clone();
        if self.all {
            (request.keys, request.filter) = (Vec::new(), self.listed.1.clone());
        }
        let request = Request::Suggest(request.into());
        let reply = chrome.run(ui, "Suggest", &self.workspace, Some(request));
        reply.or(elsewhere.then_some(Reply::Do(Action::Show(Screen::Models))))
    }
}
