//! The form that has a model write queries.

use super::queries::rules_row;
use crate::app::action::Action;
use crate::app::dialogs::model_field::ModelField;
use crate::app::dialogs::{Chrome, Form, Reply, given, name_row, row};
use crate::app::theme;
use crate::app::work::Work;
use crate::engine::cache::generate::{GenerateRequest, MAX_COUNT, Prompts, Source, Task};
use crate::engine::cache::set::QuerySet;
use crate::engine::run::Request;
use crate::views::widgets::button::Button;
use crate::views::widgets::path_field::{PathField, Pick};
use crate::views::widgets::{bar, caption, heading_of, number, optional_number, segments, text_field};
use egui::{DragValue, ScrollArea, TextEdit, Ui};
use lucide_icons::Icon;
use std::path::{Path, PathBuf};
use strum::VariantArray;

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
        self.embedder.named(ui, "Embedder");
        let hint = "Words of the domain for questions to use, with commas between";
        row(ui, "Terms", |ui| ui.add(text_field(&mut self.terms, hint)).accessible_name("Terms"));
        let request = &mut self.request;
        row(ui, "How many", |ui| {
            ui.horizontal(|ui| {
                optional_number(ui, &mut request.limit, "All", "passages");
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
        row(ui, "Prompts", |ui| {
            let name = if request.prompts == Prompts::default() { "Edit the prompts" } else { "Edit your prompts" };
            self.editing = ui.add(Button::new(name).icon(Icon::Pencil)).clicked().then_some(Task::Facts);
        });
        name_row(ui, &mut self.name);
    }

    fn edit(&mut self, ui: &mut Ui, chrome: &Chrome, mut task: Task) {
        chrome.heading(ui, "Prompts", "Jinja templates. What follows “=== reply ===” begins a local model's reply.");
        let tasks: Vec<_> = Task::VARIANTS.iter().map(|&it| (it, heading_of(&it.to_string()))).collect();
        segments(ui, &mut task, &tasks);
        let template = self.request.prompts.0.entry(task).or_default();
        ScrollArea::vertical().id_salt(task as usize).max_height(ui.available_height() - 60.0).show(ui, |ui| {
            let field = TextEdit::multiline(template).font(theme::mono(12.0)).margin(8).desired_rows(18);
            ui.add(field.desired_width(f32::INFINITY)).accessible_name(format!("The {task} prompt"));
        });
        self.editing = Some(task);
        let note =
            |ui: &mut Ui| _ = ui.label(caption(ui, "Edited prompts are saved in a folder beside the workspace."));
        bar(ui, note, |ui| {
            self.editing.take_if(|_| ui.add(Button::new("Done").primary()).clicked());
            if ui.add(Button::new("Restore this one")).clicked() {
                *template = Prompts::default().0.remove(&task).unwrap_or_default();
            }
        });
    }
}

impl Form for Generate {
    fn width(&self) -> f32 {
        680.0
    }

    fn edits_lines(&self) -> bool {
        self.editing.is_some()
    }

    fn ui(&mut self, ui: &mut Ui, chrome: &mut Chrome) -> Option<Reply> {
        if let Some(task) = self.editing {
            self.edit(ui, chrome, task);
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
            terms: self.terms.split(',').filter_map(given).collect(),
            prompts_folder: self.request.prompts.folder_beside(&Prompts::default(), &self.workspace),
            ..self.request.clone()
        });
        let request = request.map(|request| Request::Generate(request.into()));
        let command = request.as_ref().map(|request| request.command(&self.workspace));
        let work = request.and_then(|request| self.model.fetching(self.embedder.fetching(Work::Run(request))?));
        chrome.finish(ui, "Generate", command, work.map(Action::Start))
    }
}
