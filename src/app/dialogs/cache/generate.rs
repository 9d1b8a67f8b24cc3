//! The form that has a model write queries.

use super::queries::rules_row;
use crate::app::action::Action;
use crate::app::dialogs::model_field::ModelField;
use crate::app::dialogs::{Chrome, Form, Reply, given, name_row, names, prompts, row};
use crate::app::work::Work;
use crate::engine::cache::generate::{GenerateRequest, MAX_COUNT, Prompts, Source, Task};
use crate::engine::cache::set::QuerySet;
use crate::engine::run::Request;
use crate::views::widgets::path_field::{PathField, Pick};
use crate::views::widgets::{number, optional_number, segments, text_field};
use egui::{DragValue, Ui};
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, PartialEq)]
enum Origin {
    File,
    Folder,
    Sample,
    Set,
}

pub struct Generate {
    workspace: PathBuf,
    /// The one on screen.
    set: Option<String>,
    origin: Origin,
    path: PathField,
    model: ModelField,
    embedder: ModelField,
    terms: String,
    name: String,
    request: GenerateRequest,
    /// The template that is being edited, in place of the other fields.
    editing: Option<Task>,
}

impl Generate {
    pub fn new(workspace: &Path, set: Option<&QuerySet>, model: ModelField, mut embedder: ModelField) -> Self {
        let (path, terms, name, request): (_, _, _, GenerateRequest) = Default::default();
        embedder.choose(&request.embedder.model);
        let (workspace, set) = (workspace.into(), set.map(|set| set.name.clone()));
        Self { workspace, set, origin: Origin::File, path, model, embedder, terms, name, request, editing: None }
    }

    /// Gives the source once it is named.
    fn source(&mut self, ui: &mut Ui, chrome: &mut Chrome) -> Option<Source> {
        let mut origins =
            vec![(Origin::File, "A file"), (Origin::Folder, "A folder"), (Origin::Sample, "The sample handbook")];
        origins.extend(self.set.as_ref().map(|_| (Origin::Set, "This set's questions")));
        row(ui, "From", |ui| {
            segments(ui, &mut self.origin, &origins);
            let (hint, pick) = match self.origin {
                Origin::File => ("Text, Markdown, PDF, or Qasper's JSON", Pick::File),
                Origin::Folder => ("A folder of text, Markdown and PDF files", Pick::Folder),
                Origin::Sample => return Some(Source::Sample),
                Origin::Set => return self.set.clone().map(Source::Set),
            };
            chrome.focus(&self.path.ui(ui, "Documents", hint, pick));
            self.path.path().map(|path| Source::Files(vec![path]))
        })
    }

    fn fields(&mut self, ui: &mut Ui) {
        self.model.ui(ui);
        self.embedder.named(ui, "Encoder");
        let hint = "Words of the domain for questions to use, with commas between";
        row(ui, "Terms", |ui| ui.add(text_field(&mut self.terms, hint)).accessible_name("Terms"));
        let request = &mut self.request;
        row(ui, "How many", |ui| {
            ui.horizontal(|ui| {
                optional_number(ui, &mut request.limit, "all", "passages");
                number(ui, DragValue::new(&mut request.facts).range(1..=MAX_COUNT), "facts each");
                number(ui, DragValue::new(&mut request.variations).range(0..=MAX_COUNT), "variations");
                number(ui, DragValue::new(&mut request.negatives).range(0..=MAX_COUNT), "negatives a question");
            })
        });
        row(ui, "Keep", |ui| {
            ui.horizontal(|ui| {
                number(ui, DragValue::new(&mut request.top).range(1..=1000), "passages retrieved");
                ui.checkbox(&mut request.filter, "Judge each, and drop those that drifted");
            })
        });
        rules_row(ui, &mut request.rules);
        self.editing = row(ui, "Prompts", |ui| prompts::button(ui, &request.prompts, &Prompts::default()));
        name_row(ui, &mut self.name);
    }
}

impl Form for Generate {
    fn width(&self) -> f32 {
        680.0
    }

    fn height(&self) -> f32 {
        700.0
    }

    fn edits_lines(&self) -> bool {
        self.editing.is_some()
    }

    fn ui(&mut self, ui: &mut Ui, chrome: &mut Chrome) -> Option<Reply> {
        if let Some(task) = self.editing {
            let purpose = "Jinja templates. What follows “=== reply ===” begins a local model's reply.";
            chrome.heading(ui, "Prompts", purpose);
            self.editing = prompts::edit(ui, task, &mut self.request.prompts, &Prompts::default());
            return None;
        }
        chrome.heading(ui, "Generate queries", "Facts, a question for each, its variations, and hard negatives.");
        let source = self.source(ui, chrome);
        chrome.scrolled(ui, |ui| self.fields(ui));
        let request = source.map(|source| GenerateRequest {
            source,
            name: given(&self.name),
            model: self.model.choice(),
            embedder: self.embedder.choice(),
            terms: names(&self.terms),
            prompts_folder: self.request.prompts.folder_beside(&Prompts::default(), &self.workspace),
            ..self.request.clone()
        });
        let request = request.map(|request| Request::Generate(request.into()));
        let command = request.as_ref().map(|request| request.command(&self.workspace));
        let work = request.and_then(|request| self.model.fetching(self.embedder.fetching(Work::Run(request))?));
        chrome.finish(ui, "Generate", command, work.map(Action::Start))
    }
}
