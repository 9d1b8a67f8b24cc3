//! Tables in a card, one at a time.

use crate::app::action::Action;
use crate::engine::report::table::Table;
use crate::views::widgets::page::heading;
use crate::views::widgets::table::{Headings, TableView};
use crate::views::widgets::{bar, caption, segments};
use egui::Ui;
use std::sync::Arc;

/// A table's name on screen, its name as a file, its columns, and a note on them.
pub type About = (&'static str, &'static str, Headings, &'static str);

pub struct Tables {
    about: &'static [About],
    views: Vec<TableView>,
    shown: usize,
}

impl Tables {
    pub fn new(about: &'static [About]) -> Self {
        let views = about.iter().map(|it| TableView::showing(it.2).significant().wide(|_| "")).collect();
        Self { about, views, shown: 0 }
    }

    /// Gives the places of the table and the row that were clicked.
    pub fn ui(&mut self, ui: &mut Ui, tables: &[Arc<Table>], actions: &mut Vec<Action>) -> Option<(usize, usize)> {
        let (shown, (name, file, _, note)) = (self.shown, self.about[self.shown]);
        let (view, tabs) =
            (&mut self.views[shown], (0..).zip(self.about).map(|(at, it)| (at, it.0)).collect::<Vec<_>>());
        let choice =
            |ui: &mut Ui| if tabs.len() > 1 { segments(ui, &mut self.shown, &tabs) } else { heading(name)(ui) };
        bar(ui, choice, |ui| {
            actions.extend(view.tools(ui, &file.replace('-', " ")).map(|it| Action::ExportTable(file, it.into())));
        });
        ui.spacing_mut().item_spacing.y = 8.0;
        let clicked = ui.push_id(file, |ui| view.fitted(ui, &tables[shown], None)).inner;
        ui.label(caption(ui, note));
        clicked.map(|(row, _)| (shown, row))
    }
}
