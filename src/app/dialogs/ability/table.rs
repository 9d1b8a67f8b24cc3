//! The form that reads a table of the user's, and asks what its columns mean.

use crate::app::action::AbilityAction;
use crate::app::dialogs::{Chrome, Form, Reply, given, names, row};
use crate::app::loader::ability::Brought;
use crate::app::loader::{Inquiry, Same};
use crate::engine::ability::analysis::{Columns, Source};
use crate::engine::run::{command_line, flag};
use crate::views::widgets::path_field::{PathField, Pick};
use crate::views::widgets::{self, caption, menu, text_field};
use egui::Ui;
use std::path::{Path, PathBuf};

pub struct Table {
    workspace: PathBuf,
    file: PathField,
    encoding: String,
    subject: Option<String>,
    outcome: Option<String>,
    model: Option<String>,
    ignored: String,
    source: Inquiry<(PathBuf, Option<String>), Source>,
}

impl Table {
    pub fn new(workspace: &Path, last: Option<&Brought>) -> Self {
        Self {
            workspace: workspace.into(),
            file: last.map(|it| PathField::of(&it.path)).unwrap_or_default(),
            encoding: last.and_then(|it| it.encoding.clone()).unwrap_or_default(),
            subject: last.map(|it| it.columns.subject.clone()),
            outcome: last.map(|it| it.columns.outcome.clone()),
            model: last.and_then(|it| it.columns.model.clone()),
            ignored: last.map(|it| it.columns.ignored.join(", ")).unwrap_or_default(),
            source: Inquiry::typed(),
        }
    }

    /// Gives the columns once the subject and the outcome are chosen.
    fn columns(&mut self, ui: &mut Ui, source: &Source) -> Option<Columns> {
        let all = source.names();
        let numeric: Vec<_> =
            (0..all.len()).filter(|&at| source.can_be_outcome(at)).map(|at| all[at].clone()).collect();
        for (name, chosen, options, meaning) in [
            ("Subject", &mut self.subject, all, "Names each row's class."),
            ("Outcome", &mut self.outcome, &numeric, "What the metrics should explain."),
            ("Model", &mut self.model, all, "If there are several. Each is analysed, and all of them pooled."),
        ] {
            chosen.take_if(|chosen| !options.contains(chosen));
            row(ui, name, |ui| {
                ui.horizontal(|ui| {
                    menu(ui, (&format!("{name} column"), "None"), chosen, options, String::clone);
                    ui.label(caption(ui, meaning));
                })
            });
        }
        let hint = "Columns of numbers that are no metrics, with commas between";
        row(ui, "Leave out", |ui| ui.add(text_field(&mut self.ignored, hint)).accessible_name("Leave out"));
        let (subject, outcome) = self.subject.clone().zip(self.outcome.clone())?;
        Some(Columns { subject, outcome, model: self.model.clone(), ignored: names(&self.ignored) })
    }

    fn command(&self, Brought { path, encoding, columns, .. }: &Brought) -> String {
        let arguments = [
            vec!["ability".into(), "analyze".into(), path.to_string_lossy().into()],
            flag("subject", Some(&columns.subject)),
            flag("outcome", Some(&columns.outcome)),
            flag("by", columns.model.as_ref()),
            flag("ignore", Some(columns.ignored.join(",")).filter(|it| !it.is_empty())),
            flag("encoding", encoding.as_ref()),
        ];
        command_line(&self.workspace, arguments.concat())
    }
}

impl Form for Table {
    fn width(&self) -> f32 {
        super::WIDTH
    }

    fn ui(&mut self, ui: &mut Ui, chrome: &mut Chrome) -> Option<Reply> {
        let purpose =
            "A row for each subject, or for each subject and model. Every other column of numbers is a metric.";
        chrome.heading(ui, "Analyse a table", purpose);
        row(ui, "File", |ui| chrome.focus(&self.file.ui(ui, "File", "CSV, JSON Lines or Parquet", Pick::File)));
        row(ui, "Encoding", |ui| ui.add(text_field(&mut self.encoding, "UTF-8")).accessible_name("Encoding"));
        let (encoding, mut brought) = (given(&self.encoding), None);
        self.source.poll();
        if let Some(path) = self.file.path() {
            self.source.ask(ui, (path.clone(), encoding.clone()), |(path, encoding), _| {
                Source::read(&path, &[], encoding.as_deref(), false)
            });
            match self.source.answer.clone().filter(|_| !self.source.is_busy()) {
                None => _ = row(ui, "", |ui| ui.label(caption(ui, "Reading the file…"))),
                Some(Err(error)) => widgets::error(ui, &error),
                Some(Ok(source)) => {
                    let columns = self.columns(ui, &source);
                    brought = columns.map(|columns| Brought { path, encoding, source: Same(source), columns });
                }
            }
        }
        let command = brought.as_ref().map(|brought| self.command(brought));
        chrome.finish(ui, "Analyse", command, brought.map(|it| AbilityAction::Analyse(Some(it.into())).into()))
    }
}
