//! The form that searches for tests.

use super::{Advanced, Project};
use crate::app::action::Action;
use crate::app::dialogs::model_field::ModelField;
use crate::app::dialogs::{Chrome, Form, Reply, given, name_row, names, row};
use crate::app::work::Work;
use crate::engine::python::folder::is_python;
use crate::engine::run::Request;
use crate::engine::runner::Settings;
use crate::engine::runner::build::Origin;
use crate::engine::search::recipe::{MOST_QUERIES, MOST_SECONDS, Preset, Recipe, Targeting, USUAL_SECONDS};
use crate::engine::search::record::Language;
use crate::engine::search::request::{MOST_REPETITIONS, Python, SearchRequest, TEST_SECONDS};
use crate::views::widgets::path_field::{PathField, Pick};
use crate::views::widgets::{caption, number, optional_number, segments, text_field};
use egui::{DragValue, Ui};
use std::path::{Path, PathBuf};

const PRESETS: [(Preset, &str, &str); 6] = [
    (Preset::Default, "Default", "DynaMOSA, aimed at one goal at a time. It goes on while a model thinks."),
    (Preset::Mosa, "MOSA", "The baseline of the CodaMOSA paper."),
    (Preset::Dynamosa, "DynaMOSA", "MOSA on only those branches that can be reached next."),
    (Preset::Codamosa, "CodaMOSA", "MOSA with a model's hints on each plateau, as published."),
    (Preset::ModelOnly, "Model only", "The model's tests, and no search."),
    (Preset::Random, "Random", "New random tests, and no breeding."),
];

pub struct Search {
    workspace: PathBuf,
    project: Project,
    language: Language,
    /// The project for which the language was last guessed.
    guessed: Option<Origin>,
    interpreter: PathField,
    imports: String,
    classes: String,
    package: String,
    name: String,
    with_model: bool,
    model: ModelField,
    output: PathField,
    /// It holds the fields that are not above.
    request: SearchRequest,
    advanced: Advanced,
}

impl Search {
    pub fn like(workspace: &Path, project: Project, model: ModelField, request: SearchRequest) -> Self {
        let request = SearchRequest { shard: Default::default(), ..request };
        let Python { interpreter, imports } = request.python.clone().unwrap_or_default();
        Self {
            workspace: workspace.into(),
            guessed: project.origin(),
            project,
            language: request.language(),
            interpreter: interpreter.as_deref().map(PathField::of).unwrap_or_default(),
            imports: std::env::join_paths(imports).unwrap_or_default().to_string_lossy().into(),
            classes: request.classes.join(", "),
            package: request.package.clone().unwrap_or_default(),
            // A name that stayed would pool this search with one of other settings.
            name: String::new(),
            with_model: request.recipe.model.is_some(),
            model: request.recipe.model.iter().fold(model, ModelField::restored),
            output: PathField::of(&request.output),
            advanced: Advanced::of(&request.settings),
            request,
        }
    }

    fn asks_model(&self) -> bool {
        let preset = self.request.recipe.preset;
        preset.needs_model() || (preset.takes_model() && self.with_model)
    }

    /// Another preset brings its own settings, and keeps the budget.
    fn preset_row(&mut self, ui: &mut Ui) {
        let (mut preset, recipe) = (self.request.recipe.preset, &mut self.request.recipe);
        row(ui, "Preset", |ui| {
            segments(ui, &mut preset, &PRESETS.map(|it| (it.0, it.1)));
            PRESETS.iter().filter(|it| it.0 == preset).for_each(|it| _ = ui.label(caption(ui, it.2)));
        });
        if preset != recipe.preset {
            *recipe = Recipe { seconds: recipe.seconds, executions: recipe.executions, ..Recipe::of(preset) };
        }
        if preset.takes_model() && !preset.needs_model() {
            row(ui, "Hints", |ui| segments(ui, &mut self.with_model, &[(false, "None"), (true, "From a model")]));
        }
    }

    /// A folder that is newly named brings its own language.
    fn project_rows(&mut self, ui: &mut Ui, chrome: &mut Chrome) {
        row(ui, "Language", |ui| {
            segments(ui, &mut self.language, &[(Language::Java, "Java"), (Language::Python, "Python")])
        });
        self.project.in_language(ui, chrome, self.language);
        let origin = self.project.origin();
        if std::mem::replace(&mut self.guessed, origin.clone()) != origin
            && let Some(language) = origin.as_ref().and_then(Origin::folder).and_then(language_of)
        {
            self.language = language;
        }
    }

    fn fields(&mut self, ui: &mut Ui) {
        let is_python = self.language == Language::Python;
        let (subjects, subject) = if is_python { ("Modules", "module") } else { ("Classes", "class") };
        row(ui, subjects, |ui| {
            ui.columns(2, |sides| {
                sides[0].add(text_field(&mut self.classes, "All, or some names with commas")).accessible_name(subjects);
                sides[1].add(text_field(&mut self.package, "Or a package")).accessible_name("Package");
            })
        });
        if is_python {
            let hint = "That of the project's virtual environment, or python3";
            row(ui, "Interpreter", |ui| self.interpreter.ui(ui, "Interpreter", hint, Pick::File));
        }
        self.preset_row(ui);
        if self.asks_model() {
            self.model.ui(ui);
        }
        let SearchRequest { recipe, seed, repetitions, mutation, .. } = &mut self.request;
        row(ui, "Budget", |ui| {
            ui.horizontal(|ui| {
                let usual = if recipe.executions.is_some() { "any".into() } else { USUAL_SECONDS.to_string() };
                budget(ui, &mut recipe.seconds, &usual, "seconds");
                budget(ui, &mut recipe.executions, "any", "executions");
                recipe.seconds = recipe.seconds.map(|seconds| seconds.min(MOST_SECONDS));
                ui.label(caption(ui, format!("for each {subject} and seed")));
            })
        });
        row(ui, "Seeds", |ui| {
            ui.horizontal(|ui| {
                number(ui, DragValue::new(repetitions).range(1..=MOST_REPETITIONS), "in all");
                number(ui, DragValue::new(seed), "is the first");
                ui.label(caption(ui, "A comparison needs four or more."));
            })
        });
        row(ui, "Folder", |ui| {
            self.output.ui(ui, "Folder", "The folder for the tests", Pick::Folder);
            if !is_python {
                ui.checkbox(mutation, "Work out the mutation score of each file");
            }
        });
        if !is_python {
            self.advanced.ui(ui, TEST_SECONDS, "test");
        } else if self.advanced.fold(ui) {
            let field = text_field(&mut self.imports, "More folders to import from, as in PYTHONPATH");
            row(ui, "Import path", |ui| ui.add(field).accessible_name("Import path"));
            self.advanced.limits(ui, TEST_SECONDS, "test", "process");
        }
        if self.advanced.is_open() {
            name_row(ui, &mut self.name);
            if self.asks_model() {
                ablations(ui, &mut self.request.recipe);
            }
        }
    }

    fn request(&self) -> Option<Request> {
        let Recipe { preset, seconds, executions, .. } = self.request.recipe;
        let recipe = match self.asks_model() {
            true => Recipe { model: Some(self.model.choice()), ..self.request.recipe.clone() },
            false => Recipe { seconds, executions, ..Recipe::of(preset) },
        };
        let origin = self.project.origin()?;
        let imports = Settings::split_classpath(self.imports.trim().as_ref());
        let python =
            (self.language == Language::Python).then(|| Python { interpreter: self.interpreter.path(), imports });
        let settings = match (self.advanced.settings(), &python) {
            (Settings { seconds, mebibytes, .. }, Some(_)) => Settings { seconds, mebibytes, ..Settings::default() },
            (settings, None) => settings,
        };
        let request = SearchRequest {
            python,
            tests: self.request.tests.clone().filter(|_| origin == self.request.origin),
            origin,
            classes: names(&self.classes),
            package: given(&self.package),
            recipe,
            name: given(&self.name),
            output: self.output.path()?,
            settings,
            ..self.request.clone()
        };
        Some(Request::Search(request.into()))
    }
}

/// The folders on the way to a project say nothing, so it has to hold a build file or Python of its own.
pub fn language_of(folder: &Path) -> Option<Language> {
    let entries: Vec<_> = folder.read_dir().ok()?.take(1000).flatten().map(|it| it.file_name()).collect();
    let has = |ends: &[&str]| entries.iter().any(|name| ends.iter().any(|it| name.to_string_lossy().ends_with(it)));
    let is_project = has(&["pom.xml", ".gradle", ".gradle.kts", ".java", "pyproject.toml", ".py"]);
    is_project.then(|| if is_python(folder) { Language::Python } else { Language::Java })
}

fn budget(ui: &mut Ui, budget: &mut Option<u64>, unset: &str, name: &str) {
    let mut count = budget.map(|it| it as usize);
    optional_number(ui, &mut count, unset, name);
    *budget = count.map(|it| it as u64);
}

fn ablations(ui: &mut Ui, recipe: &mut Recipe) {
    row(ui, "Asking", |ui| {
        ui.horizontal(|ui| {
            number(ui, DragValue::new(&mut recipe.plateau).range(1..=1_000_000), "generations make a plateau");
            number(ui, DragValue::new(&mut recipe.queries).range(1..=MOST_QUERIES), "replies a round");
            optional_number(ui, &mut recipe.rounds, "any", "rounds");
        })
    });
    row(ui, "Sampling", |ui| {
        ui.horizontal(|ui| {
            number(ui, DragValue::new(&mut recipe.temperature).range(0.0..=2.0).speed(0.01), "temperature");
            number(ui, DragValue::new(&mut recipe.prompt_tokens).speed(8), "tokens a prompt");
            number(ui, DragValue::new(&mut recipe.max_tokens).speed(8), "tokens a reply");
        })
    });
    let targets = [(Targeting::LowCoverage, "Callables with low coverage"), (Targeting::Random, "Any callable")];
    row(ui, "Targets", |ui| segments(ui, &mut recipe.targeting, &targets));
    row(ui, "", |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        ui.checkbox(&mut recipe.uninterpreted, "Keep uninterpreted statements");
        ui.checkbox(&mut recipe.example, "Put an example test in the prompt");
        if recipe.preset.needs_model() {
            ui.checkbox(&mut recipe.chat, "Send the prompt as a message, for a model that only chats");
        } else {
            ui.checkbox(&mut recipe.waits, "Stand still while the model writes");
        }
    });
}

impl Form for Search {
    fn width(&self) -> f32 {
        super::WIDTH
    }

    fn height(&self) -> f32 {
        820.0
    }

    fn ui(&mut self, ui: &mut Ui, chrome: &mut Chrome) -> Option<Reply> {
        let purpose = match self.language {
            Language::Java => {
                "Each class is searched in a sandbox, and gets a JUnit file. You are asked before a build."
            }
            Language::Python => "Each module is imported and searched in a sandbox, and gets a pytest file.",
        };
        chrome.heading(ui, "Search for tests", purpose);
        self.project_rows(ui, chrome);
        chrome.scrolled(ui, |ui| self.fields(ui));
        let request = self.request();
        let command = request.as_ref().map(|request| request.command(&self.workspace));
        let start = |it| if self.asks_model() { self.model.start(it) } else { Some(Action::Start(Work::Run(it))) };
        chrome.finish(ui, "Search", command, request.and_then(start))
    }
}
