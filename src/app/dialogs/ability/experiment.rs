//! The form that starts an experiment, once its cost has been estimated.

use super::contenders::Contenders;
use super::{FORECAST_HEIGHT, classes_row, forecast};
use crate::app::action::Action;
use crate::app::dialogs::java::{Advanced, Project};
use crate::app::dialogs::model_field::ModelField;
use crate::app::dialogs::{Chrome, Form, Reply, names, prompts, row};
use crate::app::loader::Inquiry;
use crate::app::work::Work;
use crate::engine::ability::experiment::{Estimate, ExperimentRequest, MOST_PASSES, MOST_REPETITIONS};
use crate::engine::ability::recipe::{MOST_TOKENS, Preset, Recipe, Task};
use crate::engine::coverage::suite::SOURCE_SECONDS;
use crate::engine::run::Request;
use crate::engine::store::Workspace;
use crate::views::widgets::{caption, number, segments};
use egui::{DragValue, Ui};
use std::path::{Path, PathBuf};

const SMALL_MODELS: [&str; 2] = ["HuggingFaceTB/SmolLM2-135M-Instruct", "HuggingFaceTB/SmolLM2-360M-Instruct"];

pub struct Experiment {
    workspace: PathBuf,
    project: Project,
    classes: String,
    models: Contenders,
    request: ExperimentRequest,
    advanced: Advanced,
    /// The template that is being edited, in place of the other fields.
    editing: Option<Task>,
    estimate: Inquiry<ExperimentRequest, Estimate>,
}

impl Experiment {
    pub fn like(workspace: &Path, models: ModelField, request: ExperimentRequest) -> Self {
        let request = ExperimentRequest { shard: Default::default(), ..request };
        Self {
            workspace: workspace.into(),
            project: Project::of_subjects(Some(&request.origin)),
            classes: request.classes.join(", "),
            models: Contenders::like(models, &request.models),
            advanced: Advanced::of(&request.settings),
            request,
            editing: None,
            estimate: Inquiry::typed(),
        }
    }

    pub fn sample(workspace: &Path, models: ModelField) -> Self {
        let mut form = Self::like(workspace, models, ExperimentRequest { repetitions: 3, ..Default::default() });
        SMALL_MODELS.into_iter().for_each(|model| form.models.add(model));
        form
    }

    /// Another preset brings its numbers of attempts, and its text for each prompt that was not edited.
    fn preset_row(&mut self, ui: &mut Ui) {
        let ExperimentRequest { recipe, repetitions, multi_pass, .. } = &mut self.request;
        let before = recipe.preset;
        row(ui, "Prompts", |ui| {
            ui.horizontal(|ui| {
                segments(ui, &mut recipe.preset, &[(Preset::Default, "For any class"), (Preset::Paper, "The paper's")]);
                self.editing = prompts::button(ui, &recipe.prompts, &before.prompts());
                if before == Preset::Paper {
                    ui.label(caption(ui, "Tests may assert only repOK."));
                }
            })
        });
        if recipe.preset != before {
            (*repetitions, *multi_pass) = recipe.preset.attempts();
            let (old, new) = (before.prompts(), recipe.preset.prompts());
            let unedited = recipe.prompts.0.iter_mut().filter(|(task, text)| *text == old.template(**task));
            unedited.for_each(|(task, text)| *text = new.template(*task).into());
        }
    }

    fn fields(&mut self, ui: &mut Ui) {
        classes_row(ui, &mut self.classes);
        self.models.ui(ui);
        self.preset_row(ui);
        let ExperimentRequest { recipe, repetitions, multi_pass, passes, seed, .. } = &mut self.request;
        row(ui, "Attempts", |ui| {
            ui.horizontal(|ui| {
                number(ui, DragValue::new(repetitions).range(0..=MOST_REPETITIONS), "single-pass");
                number(ui, DragValue::new(multi_pass).range(0..=MOST_REPETITIONS), "multi-pass");
                if *multi_pass > 0 {
                    number(ui, DragValue::new(passes).range(2..=MOST_PASSES), "passes at most");
                }
                ui.label(caption(ui, "of each model at each class"));
            })
        });
        row(ui, "Sampling", |ui| {
            ui.horizontal(|ui| {
                number(ui, DragValue::new(&mut recipe.max_tokens).range(1..=MOST_TOKENS).speed(8), "tokens a reply");
                number(ui, DragValue::new(&mut recipe.temperature).range(0.0..=2.0).speed(0.01), "temperature");
                number(ui, DragValue::new(&mut recipe.top_p).range(0.0..=1.0).speed(0.01), "top-p");
                number(ui, DragValue::new(seed), "seed");
            })
        });
        self.advanced.ui(ui, SOURCE_SECONDS, "suite");
    }

    /// Or what it still needs. It names no folder of prompts, so that settling it writes nothing.
    fn request(&self) -> Result<ExperimentRequest, &'static str> {
        Ok(ExperimentRequest {
            origin: self.project.origin().ok_or("name a project, and its cost is estimated here")?,
            classes: names(&self.classes),
            models: self.models.chosen()?,
            recipe: Recipe { prompts_folder: None, ..self.request.recipe.clone() },
            settings: self.advanced.settings(),
            ..self.request.clone()
        })
    }
}

impl Form for Experiment {
    fn width(&self) -> f32 {
        super::WIDTH
    }

    fn height(&self) -> f32 {
        780.0
    }

    fn edits_lines(&self) -> bool {
        self.editing.is_some()
    }

    fn ui(&mut self, ui: &mut Ui, chrome: &mut Chrome) -> Option<Reply> {
        if let Some(task) = self.editing {
            let purpose = "Jinja templates of class, package, source, test_class, junit and invariant. More asks for \
                           further tests in a multi-pass attempt.";
            chrome.heading(ui, "Prompts", purpose);
            let recipe = &mut self.request.recipe;
            self.editing = prompts::edit(ui, task, &mut recipe.prompts, &recipe.preset.prompts());
            return None;
        }
        let purpose = "Each model writes tests for each class, which run in a sandbox. You are asked before a download \
                       or a build.";
        chrome.heading(ui, "Run an experiment", purpose);
        self.project.ui(ui, chrome);
        chrome.scrolled_above(ui, FORECAST_HEIGHT, |ui| self.fields(ui));

        let (request, workspace) = (self.request(), self.workspace.clone());
        self.estimate.poll();
        if let Ok(request) = &request {
            self.estimate.ask(ui, request.clone(), move |mut request, progress| {
                request.settle()?;
                request.estimate(&Workspace::open(&workspace)?, progress)
            });
        }
        forecast(ui, &self.estimate, request.as_ref().err().copied(), |estimate| &estimate.sentence);
        let request = request.ok().map(|mut request| {
            let recipe = &mut request.recipe;
            recipe.prompts_folder = recipe.prompts.folder_beside(&recipe.preset.prompts(), &self.workspace);
            Request::Experiment(request.into())
        });
        let command = request.as_ref().map(|request| request.command(&self.workspace));
        let work =
            request.filter(|_| self.estimate.fresh().is_some()).and_then(|it| self.models.fetching(Work::Run(it)));
        chrome.finish(ui, "Start", command, work.map(Action::Start))
    }
}
