//! The form that writes a patch with assertions for the tests that have none.

use super::{Advanced, Project};
use crate::app::action::Action;
use crate::app::dialogs::model_field::ModelField;
use crate::app::dialogs::{Chrome, Form, Reply, row};
use crate::app::theme::tokens;
use crate::app::work::Work;
use crate::engine::assertion::propose::ProposeRequest;
use crate::engine::assertion::verify::SECONDS;
use crate::engine::run::Request;
use crate::views::widgets::path_field::{PathField, Pick};
use crate::views::widgets::{caption, segments};
use egui::Ui;
use std::path::{Path, PathBuf};

pub struct Propose {
    workspace: PathBuf,
    project: Project,
    patch: PathField,
    with_model: bool,
    model: ModelField,
    advanced: Advanced,
}

impl Propose {
    pub fn new(workspace: &Path, project: Project, model: ModelField, advanced: Advanced) -> Self {
        let patch = PathField::of(&workspace.with_file_name("assertions.patch"));
        Self { workspace: workspace.into(), project, patch, with_model: false, model, advanced }
    }

    fn fields(&mut self, ui: &mut Ui) {
        row(ui, "Patch", |ui| {
            self.patch.ui(ui, "Patch", "The file to write", Pick::NewFile);
            if self.patch.path().is_some_and(|path| path.is_file()) {
                ui.label(caption(ui, "This file exists, and will be replaced.").color(tokens(ui).unsure));
            }
        });
        row(ui, "Candidates", |ui| {
            segments(ui, &mut self.with_model, &[(false, "From observed values"), (true, "Also from a model")])
        });
        if self.with_model {
            self.model.ui(ui);
        }
        self.advanced.ui(ui, SECONDS, "test");
    }

    fn request(&self) -> Option<Request> {
        let (origin, output) = (self.project.origin()?, self.patch.path()?);
        let (model, settings) = (self.with_model.then(|| self.model.choice()), self.advanced.settings());
        Some(Request::Propose(ProposeRequest { origin, model, output, settings }.into()))
    }
}

impl Form for Propose {
    fn width(&self) -> f32 {
        super::WIDTH
    }

    fn ui(&mut self, ui: &mut Ui, chrome: &mut Chrome) -> Option<Reply> {
        let purpose = "Tests that assert nothing get assertions that pass, in a patch to review. No source is changed.";
        chrome.heading(ui, "Propose assertions", purpose);
        self.project.ui(ui, chrome);
        chrome.scrolled(ui, |ui| self.fields(ui));
        let request = self.request();
        let command = request.as_ref().map(|request| request.command(&self.workspace));
        let start = |it| if self.with_model { self.model.start(it) } else { Some(Action::Start(Work::Run(it))) };
        chrome.finish(ui, "Write the patch", command, request.and_then(start))
    }
}
