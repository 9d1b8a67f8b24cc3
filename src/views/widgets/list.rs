//! A table with a cursor, and beside it the item under the cursor, which can be labelled.

use super::button::Button;
use super::table::{Extra, Headings, TableView};
use super::{bar, caption, divider, verdict};
use crate::app::action::{Action, Motion};
use crate::app::theme::tokens;
use crate::engine::report::table::Table;
use crate::engine::store::labels::Verdict;
use egui::{Frame, Margin, Panel, Ui};
use std::sync::Arc;

pub struct List {
    pub table: TableView,
    /// A row of the table.
    cursor: usize,
}

impl List {
    pub fn new(table: TableView) -> Self {
        Self { table, cursor: 0 }
    }

    pub fn showing(headings: Headings) -> Self {
        Self::new(TableView::showing(headings))
    }

    /// The cursor's row, unless the filter leaves none.
    pub fn row(&self) -> Option<usize> {
        Some(self.cursor).filter(|_| !self.table.order().is_empty())
    }

    pub fn move_cursor(&mut self, motion: Motion) {
        self.cursor = self.table.step(self.cursor, motion.rows(self.table.page())).unwrap_or(self.cursor);
    }

    /// For a table whose rows are new.
    pub fn rewind(&mut self) {
        self.move_cursor(Motion::Rows(isize::MIN));
    }

    /// Goes to the next row that fits, and tells whether there was one.
    pub fn seek(&mut self, fits: impl Fn(usize) -> bool) -> bool {
        let order = self.table.order();
        let (before, after) = order.split_at(order.iter().position(|&row| row == self.cursor).map_or(0, |at| at + 1));
        let found = after.iter().chain(before).copied().find(|&row| fits(row));
        found.and_then(|row| self.table.step(row, 0)).inspect(|&row| self.cursor = row).is_some()
    }

    /// Keeps the cursor on a row that the filter leaves.
    pub fn arrange(&mut self, table: &Arc<Table>) {
        self.table.arrange(table);
        if !self.table.order().contains(&self.cursor) {
            self.cursor = self.table.order().first().copied().unwrap_or(0);
        }
    }

    /// Fills the available space, with rows of one line and no details.
    pub fn plain(&mut self, ui: &mut Ui, table: &Arc<Table>) {
        self.arrange(table);
        if let Some((row, _)) = self.table.ui(ui, table, self.row()) {
            self.cursor = row;
            ui.request_repaint();
        }
    }

    /// Fills the available space. `details` draws the cursor's row.
    pub fn ui(&mut self, ui: &mut Ui, table: &Arc<Table>, extra: Extra, details: impl FnOnce(&mut Ui, usize)) {
        self.arrange(table);
        if let Some(row) = self.row() {
            let width = ui.available_width();
            let side = Panel::right(divider(ui, "details"))
                .default_size(width * 0.6)
                .size_range(480.0..=(width - 400.0).max(480.0));
            side.frame(Frame::new().fill(tokens(ui).panel)).show(ui, |ui| {
                ui.take_available_space();
                details(ui, row);
            });
        }
        if let Some(row) = self.table.tall(ui, table, self.row(), extra) {
            self.cursor = row;
            ui.request_repaint();
        }
    }
}

/// The top of the panel beside a list.
pub fn header(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    Frame::new().inner_margin(Margin::symmetric(14, 6)).show(ui, |ui| {
        ui.spacing_mut().item_spacing = egui::vec2(6.0, 4.0);
        contents(ui);
    });
}

/// The buttons under an item. `meaning` says what correct means for it.
pub fn verdict_bar(ui: &mut Ui, current: Option<Verdict>, enabled: bool, meaning: &str, actions: &mut Vec<Action>) {
    let strip = Frame::new().inner_margin(Margin::symmetric(14, 10));
    Panel::bottom("verdict").resizable(false).exact_size(50.0).frame(strip).show(ui, |ui| {
        let mut judged = None;
        ui.spacing_mut().item_spacing.x = 6.0;
        let buttons = |ui: &mut Ui| {
            judged = ui.add_enabled_ui(enabled, |ui| verdict::buttons(ui, current)).inner;
            ui.label(caption(ui, meaning));
        };
        bar(ui, buttons, |ui| {
            let next = ui.add(Button::new("Next to label").key("U").quiet());
            actions.extend(next.clicked().then_some(Action::NextUnlabelled));
        });
        actions.extend(judged.map(Action::Judge));
    });
}
