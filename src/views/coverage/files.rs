//! The totals, the files, and beside them the source of one.

use super::source::{self, SourceView};
use crate::app::action::Action;
use crate::app::loader::coverage::{Source, Suite};
use crate::app::theme::{self, tokens};
use crate::engine::coverage::stored;
use crate::engine::report::table::Table;
use crate::engine::report::{count, grouped};
use crate::views::widgets::button::Button;
use crate::views::widgets::list::List;
use crate::views::widgets::page::tile;
use crate::views::widgets::table::Headings;
use crate::views::widgets::{self, bar, line, muted, paint_icon, paint_line, screen};
use egui::{Align, Ui};
use lucide_icons::Icon;
use std::sync::Arc;

#[rustfmt::skip]
const HEADINGS: Headings = &[
    ("name", "File"), ("missed", "Missed"), ("line", "Line %"), ("branch", "Branch %"), ("method", "Method %"),
    ("file", ""),
];
/// In the order of the counters.
const TILES: [(Icon, &str); 4] = [
    (Icon::Binary, "Instructions"),
    (Icon::GitBranch, "Branches"),
    (Icon::TextAlignStart, "Lines"),
    (Icon::SquareFunction, "Methods"),
];

pub struct Files {
    pub list: List,
    source: SourceView,
}

impl Default for Files {
    fn default() -> Self {
        Self { list: List::showing(HEADINGS), source: SourceView::default() }
    }
}

impl Files {
    /// Goes on to the next listed file when this one has no more.
    pub fn next_gap(&mut self, suite: &Suite) {
        let gap = |file: usize, after| Some((file, source::gap_after(suite.files.get(file)?, after)?));
        let Some(file) = self.list.row() else { return };
        let after = self.source.current.filter(|it| it.0 == file).map_or(0, |it| it.1);
        self.source.current = gap(file, after).or_else(|| {
            self.list.seek(|other| gap(other, 0).is_some());
            gap(self.list.row()?, 0)
        });
    }

    pub fn ui(&mut self, ui: &mut Ui, suite: &Suite, source: Option<&Source>, actions: &mut Vec<Action>) {
        screen::strip(ui, "totals", |ui| {
            ui.add_space(4.0);
            totals(ui, suite);
            let summary = |ui: &mut Ui| {
                ui.label(muted(ui, format!("{} ·", count(suite.files.len(), "file"))));
                super::executions::summary(ui, suite);
            };
            bar(ui, summary, |ui| self.tools(ui, suite, actions));
        });
        let extra = |ui: &Ui, row: usize, place, below| {
            let (file, counters) = (&suite.files[row], suite.files[row].counters);
            let (symbol, color, words) = source::look(ui, counters.instructions, counters.branches);
            let folder = file.path.rsplit_once('/').map_or("", |it| it.0);
            paint_icon(ui, place, symbol, 16.0, color);
            paint_line(ui, below, Align::Min, line(folder, theme::regular(11.5), tokens(ui).faint));
            words.to_owned()
        };
        self.list.ui(ui, &suite.listed, &extra, |ui, _| {
            if let Some(source) = source {
                self.source.ui(ui, &suite.files[source.file], source, actions);
            }
        });
    }

    fn tools(&mut self, ui: &mut Ui, suite: &Suite, actions: &mut Vec<Action>) {
        if ui.add(Button::icon_only(Icon::ChartBar, "Export the totals as a figure")).clicked() {
            actions.push(Action::ExportFigure("coverage", Arc::new(suite.figure.clone())));
        }
        let by_line = ui.add(Button::icon_only(Icon::ListOrdered, "Export lines")).clicked();
        if self.list.table.tools(ui, "files").is_some() || by_line {
            let listed: Vec<_> = self.list.table.order().iter().map(|&row| suite.files[row].clone()).collect();
            let (name, table): (_, Table) = match by_line {
                true => ("coverage-lines", stored::lines_table(&listed)),
                false => ("coverage", stored::files_table(&listed)),
            };
            actions.push(Action::ExportTable(name, table.into()));
        }
    }
}

fn totals(ui: &mut Ui, suite: &Suite) {
    ui.columns(TILES.len(), |columns| {
        for ((ui, name), counter) in columns.iter_mut().zip(TILES).zip(suite.total.all()) {
            let share = counter.share().map_or("–".into(), widgets::percent);
            let remark = format!("{} of {} covered", grouped(counter.covered as usize), grouped(counter.total()));
            tile(ui, name, &share, &remark, |ui| {
                // A narrow window needs the room for the name.
                if ui.available_width() > 220.0 {
                    widgets::meter(ui, counter.share().unwrap_or(0.0) as f32, tokens(ui).correct);
                }
            });
        }
    });
}
