//! The forms that replay a query set: through a simulated cache, and through a real one.

use crate::app::action::Action;
use crate::app::dialogs::model_field::ModelField;
use crate::app::dialogs::{Chrome, Form, Reply, given, name_row, row};
use crate::app::work::Work;
use crate::engine::cache::replay::ReplayRequest;
use crate::engine::cache::server::ServerRequest;
use crate::engine::cache::set::QuerySet;
use crate::engine::cache::strategy::{MAX_TOP_K, Preset, Strategy};
use crate::engine::run::Request;
use crate::views::widgets::{self, caption, number, optional_number, segments, text_field};
use egui::{DragValue, Ui};
use std::path::{Path, PathBuf};

const PRESETS: [(Option<Preset>, &str); 3] = [
    (Some(Preset::Minilm), "MiniLM"),
    (Some(Preset::Distilbert), "VaryGen's DistilBERT"),
    (Some(Preset::Sbert), "VaryGen's SBERT"),
];

pub struct Replay {
    workspace: PathBuf,
    /// Its models are those of the two fields.
    request: ReplayRequest,
    encoder: ModelField,
    scorer: ModelField,
    rescores: bool,
    name: String,
}

impl Replay {
    pub fn new(workspace: &Path, set: &QuerySet, encoder: ModelField, scorer: ModelField) -> Self {
        let request = ReplayRequest { set: Some(set.name.clone()), ..ReplayRequest::default() };
        let mut form =
            Self { workspace: workspace.into(), request, encoder, scorer, rescores: false, name: String::new() };
        form.take_up(Preset::default());
        form
    }

    fn take_up(&mut self, preset: Preset) {
        let strategy = Strategy::of(preset);
        self.encoder.choose(&strategy.model.model);
        strategy.scorer.iter().for_each(|scorer| self.scorer.choose(scorer));
        (self.rescores, self.request.strategy) = (strategy.scorer.is_some(), strategy);
    }

    fn strategy(&self) -> Strategy {
        let scorer = self.rescores.then(|| self.scorer.choice().model);
        Strategy { model: self.encoder.choice(), scorer, ..self.request.strategy.clone() }
    }

    fn fields(&mut self, ui: &mut Ui) {
        let models = |it: Strategy| (it.model.model, it.scorer);
        let is_chosen = |preset: &Preset| models(Strategy::of(*preset)) == models(self.strategy());
        let current = PRESETS.iter().filter_map(|it| it.0).find(is_chosen);
        let mut chosen = current;
        row(ui, "Preset", |ui| segments(ui, &mut chosen, &PRESETS));
        chosen.filter(|_| chosen != current).into_iter().for_each(|preset| self.take_up(preset));
        self.encoder.named(ui, "Encoder");
        row(ui, "Score", |ui| {
            segments(
                ui,
                &mut self.rescores,
                &[(false, "The cosine"), (true, "A cross-encoder, on the nearest entries")],
            )
        });
        if self.rescores {
            self.scorer.named(ui, "Scorer");
        }
        row(ui, "Cache", |ui| {
            ui.horizontal(|ui| {
                let ReplayRequest { threshold, strategy, .. } = &mut self.request;
                number(ui, DragValue::new(threshold).speed(0.002).max_decimals(4), "threshold");
                optional_number(ui, &mut strategy.capacity, "unlimited", "entries, by LRU");
                if self.rescores {
                    number(ui, DragValue::new(&mut strategy.top_k).range(1..=MAX_TOP_K), "nearest are scored");
                }
            });
            ui.label(caption(ui, "You can move the threshold afterwards."));
        });
    }
}

impl Form for Replay {
    fn width(&self) -> f32 {
        620.0
    }

    fn ui(&mut self, ui: &mut Ui, chrome: &mut Chrome) -> Option<Reply> {
        let set = self.request.set.as_deref().unwrap_or_default();
        chrome.heading(ui, "Add a replay", &format!("The queries of {set} go, in order, to a simulated cache."));
        chrome.scrolled(ui, |ui| {
            self.fields(ui);
            name_row(ui, &mut self.name);
        });
        let request = ReplayRequest { name: given(&self.name), strategy: self.strategy(), ..self.request.clone() };
        let request = Request::Replay(request.into());
        let (command, work) = (request.command(&self.workspace), Work::Run(request));
        let work = if self.rescores { self.scorer.fetching(work) } else { Some(work) };
        chrome.finish(ui, "Replay", Some(command), work.and_then(|it| self.encoder.fetching(it)).map(Action::Start))
    }
}

pub struct Server {
    workspace: PathBuf,
    request: ServerRequest,
    warning: String,
    name: String,
}

impl Server {
    pub fn new(workspace: &Path, set: &QuerySet) -> Self {
        let request = ServerRequest { set: Some(set.name.clone()), ..ServerRequest::default() };
        Self { workspace: workspace.into(), request, warning: ServerRequest::warning(set), name: String::new() }
    }
}

impl Form for Server {
    fn ui(&mut self, ui: &mut Ui, chrome: &mut Chrome) -> Option<Reply> {
        let purpose = "An empty GPTCache server. It tells no scores, so the replay has counts and hits, but no slider.";
        chrome.heading(ui, "Replay through a real cache", purpose);
        let address = row(ui, "Address", |ui| {
            ui.add(text_field(&mut self.request.url, "Such as http://localhost:8000")).accessible_name("Address")
        });
        chrome.focus(&address);
        // The consent is for one cache.
        self.request.write &= !address.changed();
        name_row(ui, &mut self.name);
        widgets::warning(ui, &self.warning);
        ui.checkbox(&mut self.request.write, "This cache can be thrown away, so write to it");
        let request = given(&self.request.url).filter(|_| self.request.write);
        let request = request.map(|url| ServerRequest { url, name: given(&self.name), ..self.request.clone() });
        chrome.run(ui, "Write to the cache", &self.workspace, request.map(Request::ServerReplay))
    }
}
