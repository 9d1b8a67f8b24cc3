use super::{Chrome, Form, Reply, row};
use crate::app::action::Action;
use crate::app::session::Snapshot;
use crate::app::theme::tokens;
use crate::app::work::Work;
use crate::engine::export::{self, AbilityScope, Scope, TableName};
use crate::engine::report::count;
use crate::engine::report::figure::{Drawing, Picture};
use crate::engine::report::table::{Format, Table};
use crate::engine::review::filter::View;
use crate::engine::run::command_line;
use crate::views::widgets::path_field::{PathField, Pick};
use crate::views::widgets::{caption, picker, segments};
use egui::Ui;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub enum Source {
    /// The listed triples, of which there are this many, or their links or labels.
    Triples(Box<export::Export>, usize),
    /// Any table of the experiment on screen.
    Experiment(Box<export::Export>),
    Table(&'static str, Arc<Table>),
    Figure(&'static str, Arc<dyn Drawing>),
}

impl Source {
    pub fn triples(snapshot: &Snapshot, view: &View) -> Self {
        let export = export::Export { run: snapshot.facts.run, view: view.clone(), ..export::Export::default() };
        Source::Triples(export.into(), snapshot.listed.len())
    }

    pub fn experiment(ability: AbilityScope) -> Self {
        let scope = Scope { ability, ..Scope::default() }.into();
        Source::Experiment(export::Export { table: TableName::Passes, scope, ..export::Export::default() }.into())
    }

    fn name(&self) -> &'static str {
        match self {
            Source::Triples(export, _) | Source::Experiment(export) => export.table.into(),
            Source::Table(name, _) | Source::Figure(name, _) => name,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Picture(Picture),
    Data(Format),
}

const KINDS: [(Kind, &str); 7] = [
    (Kind::Picture(Picture::Pdf), "PDF"),
    (Kind::Picture(Picture::Svg), "SVG"),
    (Kind::Picture(Picture::Png), "PNG"),
    (Kind::Data(Format::Csv), "CSV"),
    (Kind::Data(Format::Jsonl), "JSON Lines"),
    (Kind::Data(Format::Parquet), "Parquet"),
    (Kind::Data(Format::Latex), "LaTeX"),
];

const OF_EXPERIMENT: [(TableName, &str); 8] = [
    (TableName::Passes, "Every pass, with its transcript"),
    (TableName::Subjects, "The subjects and their metrics"),
    (TableName::Success, "Success by model"),
    (TableName::SuccessBySubject, "Success by subject"),
    (TableName::Causes, "Causes of failure"),
    (TableName::Repairs, "Repairs"),
    (TableName::Survival, "Passes survived"),
    (TableName::Wins, "Wins"),
];

impl Kind {
    fn extension(self) -> &'static str {
        match self {
            Kind::Picture(picture) => picture.into(),
            Kind::Data(format) => format.extension(),
        }
    }
}

pub struct Export {
    workspace: PathBuf,
    source: Source,
    kinds: &'static [(Kind, &'static str)],
    kind: Kind,
    file: PathField,
    guard: bool,
    everyone: bool,
}

impl Export {
    pub fn new(workspace: &Path, source: Source) -> Self {
        let kinds = if matches!(source, Source::Figure(..)) { &KINDS[..] } else { &KINDS[3..] };
        let kind = kinds[0].0;
        let file = PathField::of(&workspace.with_file_name(source.name()).with_extension(kind.extension()));
        Self { workspace: workspace.into(), source, kinds, kind, file, guard: true, everyone: false }
    }

    /// The file's name follows the table and the format, and the format follows a typed extension.
    fn fields(&mut self, ui: &mut Ui, chrome: &mut Chrome) {
        let before = (self.source.name(), self.kind);
        if let Source::Triples(export, _) = &mut self.source {
            let tables = [
                (TableName::Triples, "Triples"),
                (TableName::Links, "Links"),
                (TableName::Labels, "Labels"),
                (TableName::PredictionHistory, "Predictions"),
            ];
            row(ui, "Table", |ui| segments(ui, &mut export.table, &tables));
            row(ui, "Verdicts", |ui| {
                segments(ui, &mut self.everyone, &[(false, "Yours"), (true, "Everyone's")]);
                if self.everyone && export.view.filter.verdict.is_some() {
                    ui.label(caption(ui, "The filter then goes by the majority's verdict, so the rows may differ."));
                }
            });
        }
        if let Source::Experiment(export) = &mut self.source {
            let picked = row(ui, "Table", |ui| picker(ui, "Table", export.table, &OF_EXPERIMENT));
            export.table = picked.unwrap_or(export.table);
        }
        row(ui, "Format", |ui| {
            segments(ui, &mut self.kind, self.kinds);
            if self.kind == Kind::Data(Format::Csv) {
                ui.checkbox(&mut self.guard, "Guard cells that a spreadsheet would run as formulas");
            }
        });
        if let Some(path) = self.file.path().filter(|_| before != (self.source.name(), self.kind)) {
            let renamed = path.file_stem().is_some_and(|stem| stem == before.0);
            let path = if renamed { path.with_file_name(self.source.name()) } else { path };
            self.file = PathField::of(&path.with_extension(self.kind.extension()));
        }
        row(ui, "File", |ui| chrome.focus(&self.file.ui(ui, "File", "The file to write", Pick::NewFile)));
        let path = self.file.path().unwrap_or_default();
        let named = |kind: &Kind| path.extension().is_some_and(|typed| typed.eq_ignore_ascii_case(kind.extension()));
        self.kind = self.kinds.iter().map(|it| it.0).find(named).unwrap_or(self.kind);
    }

    fn work(&self, path: PathBuf) -> Option<Work> {
        let raw = !self.guard && self.kind == Kind::Data(Format::Csv);
        Some(match (&self.source, self.kind) {
            (Source::Triples(export, _), Kind::Data(format)) => {
                let mut export = export::Export { format, raw, ..*export.clone() };
                if !export.table.is_filtered() {
                    (export.run, export.view.filter) = Default::default();
                }
                export.view.labeller.take_if(|_| self.everyone);
                Work::Export(export.into(), path)
            }
            (Source::Experiment(export), Kind::Data(format)) => {
                Work::Export(export::Export { format, raw, ..*export.clone() }.into(), path)
            }
            (Source::Table(_, table), Kind::Data(format)) => Work::Table(table.clone(), format, raw, path),
            (Source::Figure(_, figure), Kind::Data(format)) => Work::Numbers(figure.clone(), format, raw, path),
            (Source::Figure(_, figure), Kind::Picture(picture)) => Work::Picture(figure.clone(), picture, path),
            (_, Kind::Picture(_)) => return None,
        })
    }
}

impl Form for Export {
    fn ui(&mut self, ui: &mut Ui, chrome: &mut Chrome) -> Option<Reply> {
        let purpose = match &self.source {
            Source::Triples(export, _) if !export.table.is_filtered() => "Every prediction in the workspace.".into(),
            Source::Triples(_, listed) => {
                format!("The {} now listed, or their links or labels.", count(*listed, "triple"))
            }
            Source::Experiment(_) => "A whole table of the experiment on screen.".into(),
            Source::Table(_, table) => format!("The {} as filtered and sorted.", count(table.rows.len(), "row")),
            Source::Figure(..) => "The figure as a picture, or all its numbers.".into(),
        };
        chrome.heading(ui, "Export", &purpose);
        self.fields(ui, chrome);
        let replaces = self.file.path().is_some_and(|path| path.is_file());
        if replaces {
            row(ui, "", |ui| ui.label(caption(ui, "This file exists, and will be replaced.").color(tokens(ui).unsure)));
            ui.add_space(-14.0);
        }
        let work = self.file.path().and_then(|path| self.work(path));
        let command = match &work {
            Some(Work::Export(export, path)) => Some(command_line(&self.workspace, export.arguments(path))),
            _ => None,
        };
        chrome.finish(
            ui,
            if replaces { "Replace the file" } else { "Write the file" },
            command,
            work.map(Action::Start),
        )
    }
}
