//! The forms that build, import and export a dataset.

use super::{Chrome, Form, Reply, given, name_row, row};
use crate::app::action::{Action, Open};
use crate::app::session::Snapshot;
use crate::app::work::Work;
use crate::engine::assertion::dataset::build::BuildRequest;
use crate::engine::assertion::dataset::import::ImportRequest;
use crate::engine::assertion::dataset::{Dataset, Limits, Split, SplitBy};
use crate::engine::report::{count, grouped};
use crate::engine::review::filter::View;
use crate::engine::run::{Request, command_line, flag};
use crate::views::widgets::button::Button;
use crate::views::widgets::path_field::{PathField, Pick};
use crate::views::widgets::{self, caption, heading_of, number, optional_number, segments, text_field};
use egui::{DragValue, Ui};
use std::path::{Path, PathBuf};
use strum::VariantArray;

fn split_by(ui: &mut Ui, by: &mut SplitBy) {
    segments(ui, by, &SplitBy::VARIANTS.iter().map(|&it| (it, heading_of(it.into()))).collect::<Vec<_>>());
}

fn limits(ui: &mut Ui, limits: &mut Limits, seed: &mut u64) {
    row(ui, "At most", |ui| {
        ui.horizontal(|ui| {
            number(ui, DragValue::new(&mut limits.max_length).range(1..=1_000_000), "tokens");
            optional_number(ui, &mut limits.per_test, "all", "of a test");
            optional_number(ui, &mut limits.per_repository, "all", "of a repository");
        })
    });
    row(ui, "Seed", |ui| ui.add(DragValue::new(seed)).accessible_name("Seed"));
}

pub struct Build {
    workspace: PathBuf,
    request: BuildRequest,
    name: String,
    repositories: usize,
    /// The Triples screen's view, and how many triples it lists.
    listed: (View, usize),
    only_listed: bool,
    everyone: bool,
}

impl Build {
    pub fn new(workspace: &Path, snapshot: &Snapshot, view: &View) -> Self {
        Self {
            workspace: workspace.into(),
            request: BuildRequest { run: snapshot.facts.run, ..BuildRequest::default() },
            name: String::new(),
            repositories: snapshot.choices[0].len(),
            listed: (view.clone(), snapshot.listed.len()),
            only_listed: false,
            everyone: true,
        }
    }
}

impl Form for Build {
    fn width(&self) -> f32 {
        600.0
    }

    fn ui(&mut self, ui: &mut Ui, chrome: &mut Chrome) -> Option<Reply> {
        if self.request.run.is_none() {
            chrome.heading(ui, "No triples yet", "A dataset is made of mined triples.");
            return chrome.finish(ui, "Mine a folder…", None, Some(Action::Open(Open::Mine)));
        }
        let purpose = "Mined triples, less duplicates and those judged incorrect, split 8:1:1 and frozen.";
        chrome.heading(ui, "Build a dataset", purpose);
        let (request, (view, listed)) = (&mut self.request, &self.listed);
        chrome.focus(&name_row(ui, &mut self.name));
        let too_few = |by| by == SplitBy::Repository && self.repositories < Split::VARIANTS.len();
        row(ui, "Split by", |ui| {
            split_by(ui, &mut request.split_by);
            if too_few(request.split_by) {
                let why = format!("Three splits need three repositories, and this run has {}.", self.repositories);
                widgets::warning(ui, &why);
                if ui.add(Button::new("Split by class instead")).clicked() {
                    request.split_by = SplitBy::Class;
                }
            }
        });
        row(ui, "Triples", |ui| {
            if !view.filter.is_empty() {
                segments(
                    ui,
                    &mut self.only_listed,
                    &[(false, "All"), (true, &format!("The {} listed", grouped(*listed)))],
                );
            }
            ui.checkbox(&mut request.unsummarised, "Also those without a summary");
        });
        row(ui, "Verdicts", |ui| segments(ui, &mut self.everyone, &[(false, "Yours"), (true, "Everyone's")]));
        limits(ui, &mut request.limits, &mut request.seed);
        let ready = !too_few(request.split_by);
        let request = Request::Dataset(BuildRequest {
            name: given(&self.name),
            filter: if self.only_listed { view.filter.clone() } else { Default::default() },
            labeller: view.labeller.clone().filter(|_| !self.everyone),
            ..request.clone()
        });
        let command = request.command(&self.workspace);
        chrome.finish(ui, "Build", Some(command), ready.then_some(Action::Start(Work::Run(request))))
    }
}

#[derive(Default)]
pub struct Import {
    workspace: PathBuf,
    request: ImportRequest,
    is_table: bool,
    path: PathField,
    name: String,
    encoding: String,
}

impl Import {
    pub fn new(workspace: &Path) -> Self {
        Self { workspace: workspace.into(), ..Self::default() }
    }
}

impl Form for Import {
    fn width(&self) -> f32 {
        600.0
    }

    fn ui(&mut self, ui: &mut Ui, chrome: &mut Chrome) -> Option<Reply> {
        chrome.heading(
            ui,
            "Import a dataset",
            "ATLAS or Methods2Test as published and unpacked, or tables of your own.",
        );
        row(ui, "From", |ui| {
            segments(ui, &mut self.is_table, &[(false, "A folder with three splits"), (true, "One table")]);
            let (hint, pick) = match self.is_table {
                true => ("CSV, JSON Lines or Parquet", Pick::File),
                false => ("The folder that holds train, validation and test", Pick::Folder),
            };
            chrome.focus(&self.path.ui(ui, "Path", hint, pick));
        });
        name_row(ui, &mut self.name);
        if self.is_table {
            row(ui, "Split by", |ui| {
                split_by(ui, &mut self.request.split_by);
                ui.label(caption(ui, "Unless the table has a column called split."));
            });
        }
        limits(ui, &mut self.request.limits, &mut self.request.seed);
        row(ui, "Encoding", |ui| ui.add(text_field(&mut self.encoding, "UTF-8")).accessible_name("Encoding"));
        let (name, encoding) = (given(&self.name), given(&self.encoding));
        let request = self.path.path().map(|path| ImportRequest { path, name, encoding, ..self.request.clone() });
        chrome.run(ui, "Import", &self.workspace, request.map(Request::DatasetImport))
    }
}

pub struct Export {
    workspace: PathBuf,
    dataset: Dataset,
    folder: PathField,
}

impl Export {
    pub fn new(workspace: &Path, dataset: &Dataset) -> Self {
        let folder = PathField::of(&workspace.with_file_name(&dataset.name));
        Self { workspace: workspace.into(), dataset: dataset.clone(), folder }
    }
}

impl Form for Export {
    fn ui(&mut self, ui: &mut Ui, chrome: &mut Chrome) -> Option<Reply> {
        let examples = count(self.dataset.facts.examples.iter().sum(), "example");
        let purpose =
            format!("Its {examples}, as a JSON Lines file for each split, which Hugging Face datasets loads.");
        chrome.heading(ui, &format!("Export {}", self.dataset.name), &purpose);
        row(ui, "Folder", |ui| chrome.focus(&self.folder.ui(ui, "Folder", "The folder to write into", Pick::Folder)));
        let Some(folder) = self.folder.path() else { return chrome.finish(ui, "Write the files", None, None) };
        let replaces = Split::VARIANTS.iter().any(|split| folder.join(format!("{split}.jsonl")).exists());
        if replaces {
            widgets::warning(ui, "This folder holds an export, which will be replaced.");
        }
        let words = ["dataset", "export", &self.dataset.name].map(String::from);
        let command = command_line(&self.workspace, [words.into(), flag("output", Some(folder.display()))].concat());
        let (verb, work) = (
            if replaces { "Replace the files" } else { "Write the files" },
            Work::Dataset(self.dataset.clone().into(), folder),
        );
        chrome.finish(ui, verb, Some(command), Some(Action::Start(work)))
    }
}
