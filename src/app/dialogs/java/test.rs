//! The form that runs a project's tests, or test sources against it.

use super::{Advanced, Project};
use crate::app::dialogs::{Chrome, Form, Reply, given, names, row};
use crate::engine::coverage::suite::{CLASS_SECONDS, SOURCE_SECONDS, SuiteRequest};
use crate::engine::run::Request;
use crate::views::widgets::path_field::{PathField, Pick};
use crate::views::widgets::{segments, text_field};
use egui::Ui;
use std::path::{Path, PathBuf};

pub struct Test {
    workspace: PathBuf,
    project: Project,
    /// Whether `sources` are run in place of the project's `classes`.
    foreign: bool,
    classes: String,
    sources: PathField,
    module: String,
    advanced: Advanced,
}

impl Test {
    pub fn new(workspace: &Path, project: Project, advanced: Advanced) -> Self {
        let (foreign, classes, sources, module) = Default::default();
        Self { workspace: workspace.into(), project, foreign, classes, sources, module, advanced }
    }

    fn fields(&mut self, ui: &mut Ui) {
        row(ui, "Tests", |ui| {
            segments(ui, &mut self.foreign, &[(false, "The project's own"), (true, "Other sources")]);
            if self.foreign {
                self.sources.ui(ui, "Sources", "A Java file, or a folder of them", Pick::Folder);
            } else {
                let hint = "All classes, or some names with commas";
                ui.add(text_field(&mut self.classes, hint)).accessible_name("Classes");
            }
        });
        row(ui, "Module", |ui| {
            ui.add(text_field(&mut self.module, "All, or the folder of one in the project")).accessible_name("Module")
        });
        let (usual, unit) = if self.foreign { (SOURCE_SECONDS, "source") } else { (CLASS_SECONDS, "class") };
        self.advanced.ui(ui, usual, unit);
    }

    fn request(&self) -> Option<Request> {
        let (classes, sources) =
            if self.foreign { (Vec::new(), vec![self.sources.path()?]) } else { (names(&self.classes), Vec::new()) };
        let (origin, module, settings) = (self.project.origin()?, given(&self.module), self.advanced.settings());
        Some(Request::Suite(SuiteRequest { origin, module, classes, sources, settings }))
    }
}

impl Form for Test {
    fn width(&self) -> f32 {
        super::WIDTH
    }

    fn ui(&mut self, ui: &mut Ui, chrome: &mut Chrome) -> Option<Reply> {
        let purpose = "JUnit tests run in a sandbox, and JaCoCo measures their coverage. You are asked before a build.";
        chrome.heading(ui, "Run tests", purpose);
        self.project.ui(ui, chrome);
        chrome.scrolled(ui, |ui| self.fields(ui));
        chrome.run(ui, "Run", &self.workspace, self.request())
    }
}
