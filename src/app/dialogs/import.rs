use super::{Chrome, Form, Reply, given, row};
use crate::engine::review::import::ImportRequest;
use crate::engine::run::Request;
use crate::views::widgets::path_field::{PathField, Pick};
use crate::views::widgets::{caption, text_field};
use egui::Ui;
use std::path::{Path, PathBuf};

pub struct Import {
    workspace: PathBuf,
    file: PathField,
    labeller: String,
    encoding: String,
    raw: bool,
}

impl Import {
    pub fn new(workspace: &Path, file: Option<&Path>, labeller: &str) -> Self {
        let file = file.map(PathField::of).unwrap_or_default();
        Self { workspace: workspace.into(), file, labeller: labeller.into(), encoding: String::new(), raw: false }
    }
}

impl Form for Import {
    fn ui(&mut self, ui: &mut Ui, chrome: &mut Chrome) -> Option<Reply> {
        chrome.heading(ui, "Import labels", "An export of labels, or of triples with their verdicts filled in.");
        row(ui, "File", |ui| chrome.focus(&self.file.ui(ui, "File", "CSV, JSON Lines or Parquet", Pick::File)));
        row(ui, "Labeller", |ui| {
            ui.add(text_field(&mut self.labeller, "")).accessible_name("Labeller");
            ui.label(caption(ui, "For rows that name none."));
        });
        row(ui, "Encoding", |ui| {
            ui.add(text_field(&mut self.encoding, "UTF-8")).accessible_name("Encoding");
            ui.checkbox(&mut self.raw, "The file was exported without the guard against formulas");
        });
        let (labeller, encoding) = (given(&self.labeller), given(&self.encoding));
        let request =
            self.file.path().map(|file| Request::Import(ImportRequest { file, labeller, encoding, raw: self.raw }));
        chrome.run(ui, "Import", &self.workspace, request)
    }
}
