//! The form that measures a folder, or imports CK's tables.

use crate::app::dialogs::{Chrome, Form, Reply, given, row};
use crate::engine::metrics::MetricsRequest;
use crate::engine::run::Request;
use crate::views::widgets::path_field::{PathField, Pick};
use crate::views::widgets::{segments, text_field};
use egui::Ui;
use std::path::{Path, PathBuf};

pub struct Metrics {
    workspace: PathBuf,
    imports: bool,
    folder: PathField,
    classes: PathField,
    methods: PathField,
    encoding: String,
}

impl Metrics {
    pub fn new(workspace: &Path) -> Self {
        let (imports, folder, classes, methods, encoding) = Default::default();
        Self { workspace: workspace.into(), imports, folder, classes, methods, encoding }
    }
}

impl Form for Metrics {
    fn ui(&mut self, ui: &mut Ui, chrome: &mut Chrome) -> Option<Reply> {
        chrome.heading(ui, "Code metrics", "CK's metrics of each class and method. Nothing is built or run.");
        row(ui, "From", |ui| segments(ui, &mut self.imports, &[(false, "Java sources"), (true, "CK's own tables")]));
        let request = if self.imports {
            row(ui, "Classes", |ui| chrome.focus(&self.classes.ui(ui, "Classes", "CK's class.csv", Pick::File)));
            row(ui, "Methods", |ui| self.methods.ui(ui, "Methods", "CK's method.csv, if you have it", Pick::File));
            row(ui, "Encoding", |ui| ui.add(text_field(&mut self.encoding, "UTF-8")).accessible_name("Encoding"));
            let paths = [&self.classes, &self.methods].into_iter().filter_map(PathField::path).collect();
            MetricsRequest { paths, encoding: given(&self.encoding) }
        } else {
            row(ui, "Folder", |ui| chrome.focus(&self.folder.ui(ui, "Folder", "A folder of Java files", Pick::Folder)));
            MetricsRequest { paths: Vec::from_iter(self.folder.path()), encoding: None }
        };
        let request = Some(request).filter(|it| !it.paths.is_empty()).map(Request::Metrics);
        chrome.run(ui, if self.imports { "Import" } else { "Measure" }, &self.workspace, request)
    }
}
