//! The forms that make a query set without a model.

use crate::app::dialogs::{Chrome, Form, Reply, given, name_row, row};
use crate::engine::cache::log::ImportRequest;
use crate::engine::cache::rules::{NegativesRequest, Rule};
use crate::engine::cache::set::QuerySet;
use crate::engine::run::Request;
use crate::views::widgets::path_field::{PathField, Pick};
use crate::views::widgets::{caption, heading_of, text_field};
use egui::Ui;
use std::path::{Path, PathBuf};
use strum::VariantArray;

#[derive(Default)]
pub struct Import {
    workspace: PathBuf,
    file: PathField,
    query_column: String,
    group_column: String,
    encoding: String,
    name: String,
}

impl Import {
    pub fn new(workspace: &Path) -> Self {
        Self { workspace: workspace.into(), ..Self::default() }
    }
}

impl Form for Import {
    fn ui(&mut self, ui: &mut Ui, chrome: &mut Chrome) -> Option<Reply> {
        chrome.heading(ui, "Import queries", "A log with a query in each row, in the order asked, or Qasper's JSON.");
        let hint = "CSV, JSON Lines, Parquet or Qasper";
        row(ui, "File", |ui| chrome.focus(&self.file.ui(ui, "File", hint, Pick::File)));
        row(ui, "Query in", |ui| ui.add(text_field(&mut self.query_column, "query")).accessible_name("Query column"));
        row(ui, "Group in", |ui| {
            ui.add(text_field(&mut self.group_column, "group")).accessible_name("Group column");
            ui.label(caption(ui, "Queries of one group share an answer. Without groups, your labels judge the hits."));
        });
        row(ui, "Encoding", |ui| ui.add(text_field(&mut self.encoding, "UTF-8")).accessible_name("Encoding"));
        name_row(ui, &mut self.name);
        let [name, query_column, group_column, encoding] =
            [&self.name, &self.query_column, &self.group_column, &self.encoding].map(|text| given(text));
        let request = |file| ImportRequest { file, name, query_column, group_column, encoding, ..Default::default() };
        chrome.run(ui, "Import", &self.workspace, self.file.path().map(request).map(Request::Queries))
    }
}

pub(super) fn rules_row(ui: &mut Ui, rules: &mut Vec<Rule>) {
    row(ui, "Rules", |ui| {
        ui.horizontal_wrapped(|ui| {
            let ticked = |rule: &Rule| {
                let mut ticked = rules.contains(rule);
                ui.checkbox(&mut ticked, heading_of(rule.into()));
                ticked
            };
            *rules = Rule::VARIANTS.iter().copied().filter(ticked).collect();
        })
    });
}

pub struct Negatives {
    workspace: PathBuf,
    request: NegativesRequest,
    name: String,
}

impl Negatives {
    pub fn new(workspace: &Path, set: &QuerySet) -> Self {
        let request = NegativesRequest { set: Some(set.name.clone()), ..NegativesRequest::default() };
        Self { workspace: workspace.into(), request, name: String::new() }
    }
}

impl Form for Negatives {
    fn width(&self) -> f32 {
        640.0
    }

    fn ui(&mut self, ui: &mut Ui, chrome: &mut Chrome) -> Option<Reply> {
        let purpose = "This makes a new set, with queries added that look like these and need another answer.";
        chrome.heading(ui, "Add negatives by rule", purpose);
        rules_row(ui, &mut self.request.rules);
        chrome.focus(&name_row(ui, &mut self.name));
        let request = Some(NegativesRequest { name: given(&self.name), ..self.request.clone() });
        chrome.run(ui, "Add", &self.workspace, request.filter(|it| !it.rules.is_empty()).map(Request::Negatives))
    }
}
