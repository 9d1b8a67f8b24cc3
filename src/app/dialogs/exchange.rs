//! Bringing other workspaces in, and sending this one out.

use super::paths::Paths;
use super::{Chrome, Form, Reply, row};
use crate::app::action::Action;
use crate::app::work::Work;
use crate::engine::package;
use crate::engine::run::{command_line, switch};
use crate::views::widgets::caption;
use crate::views::widgets::path_field::{PathField, Pick};
use egui::Ui;
use std::path::{Path, PathBuf};

pub struct Merge {
    workspace: PathBuf,
    files: Paths,
    labels_only: bool,
}

impl Merge {
    pub fn new(workspace: &Path, files: &[PathBuf]) -> Self {
        Self { workspace: workspace.into(), files: Paths::of(files), labels_only: false }
    }
}

impl Form for Merge {
    fn ui(&mut self, ui: &mut Ui, chrome: &mut Chrome) -> Option<Reply> {
        chrome.heading(
            ui,
            "Merge workspaces",
            "Adds other labellers' files, or joins shards. The files are only read.",
        );
        row(ui, "File", |ui| {
            self.files.ui(ui, chrome, "File", "Such as second.db", Pick::File);
            ui.checkbox(&mut self.labels_only, "Take only their labels");
        });
        let files = self.files.given();
        let names = files.iter().map(|file| file.to_string_lossy().into()).collect();
        let arguments = [vec!["merge".into()], names, switch("labels-only", self.labels_only)].concat();
        let action = (!files.is_empty()).then_some(Action::Start(Work::Merge(files, self.labels_only)));
        chrome.finish(ui, "Merge", Some(command_line(&self.workspace, arguments)), action)
    }
}

pub struct Package {
    workspace: PathBuf,
    folder: PathField,
    inputs: bool,
}

impl Package {
    pub fn new(workspace: &Path) -> Self {
        let folder = PathField::of(&workspace.with_file_name("replication"));
        Self { workspace: workspace.into(), folder, inputs: true }
    }
}

impl Form for Package {
    fn ui(&mut self, ui: &mut Ui, chrome: &mut Chrome) -> Option<Reply> {
        let purpose = "The data, labels, tables, figures and model revisions, with a script that makes them again.";
        chrome.heading(ui, "Write a replication package", purpose);
        row(ui, "Folder", |ui| {
            chrome.focus(&self.folder.ui(ui, "Folder", "A new or empty folder", Pick::Folder));
            ui.checkbox(&mut self.inputs, "Copy the projects and files that the runs read");
            ui.label(caption(ui, "It has the labellers' names and this machine's paths. Look before you publish it."));
        });
        let package = self.folder.path().map(|folder| package::Package { folder, inputs: self.inputs });
        let command = package.as_ref().map(|package| command_line(&self.workspace, package.arguments()));
        chrome.finish(ui, "Write", command, package.map(|package| Action::Start(Work::Package(package))))
    }
}
