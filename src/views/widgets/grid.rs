//! Named rows by named columns, with a cursor on one cell. Only the visible cells are drawn.

use super::rows::{self, Rows, Sort};
use super::{line, muted, paint_line, search_field};
use crate::app::action::Motion;
use crate::app::theme::{self, tokens};
use egui::{Align, CursorIcon, Rangef, Rect, Role, Sense, StrokeKind, Ui, WidgetInfo, vec2};

/// A row and a column.
pub type Place = (usize, usize);

pub trait Cells {
    /// What the rows are.
    const CORNER: &str;
    const HEIGHT: f32;
    /// The least and the most width of a cell.
    const WIDTH: (f32, f32);

    fn rows(&self) -> &[String];
    fn columns(&self) -> &[String];
    /// The tooltip of a row's name.
    fn about(&self, row: usize) -> &str;
    /// Until the user sorts them, heavier rows come first.
    fn weight(&self, _row: usize) -> f64 {
        0.0
    }
    /// What a column sorts by.
    fn value(&self, place: Place) -> Option<f64>;
    fn words(&self, place: Place) -> String;
    fn paint(&self, ui: &Ui, rect: Rect, place: Place);
}

#[derive(Default)]
pub struct Grid {
    cursor: Place,
    filter: String,
    sort: Sort,
    rows: Rows,
    order: Vec<usize>,
    columns: usize,
    /// The keys have moved the cursor sideways.
    reveal: bool,
}

impl Grid {
    /// The cursor, unless the filter leaves no row.
    pub fn cursor(&self) -> Option<Place> {
        Some(self.cursor).filter(|_| !self.order.is_empty() && self.columns > 0)
    }

    pub fn set_cursor(&mut self, place: Place) {
        (self.cursor, self.reveal) = (place, true);
    }

    pub fn move_cursor(&mut self, motion: Motion) {
        let Some(place) = self.order.iter().position(|&row| row == self.cursor.0) else { return };
        let place = place.saturating_add_signed(motion.rows(self.rows.page())).min(self.order.len() - 1);
        self.rows.reveal(place);
        self.cursor.0 = self.order[place];
    }

    pub fn move_across(&mut self, steps: isize) {
        let column = self.cursor.1.saturating_add_signed(steps).min(self.columns.saturating_sub(1));
        self.set_cursor((self.cursor.0, column));
    }

    /// The rows as they are filtered and sorted.
    pub fn order(&self) -> &[usize] {
        &self.order
    }

    pub fn search(&mut self, ui: &mut Ui, name: &str) {
        search_field(ui, &mut self.filter, &format!("Filter {name}"), 150.0);
    }

    fn arrange(&mut self, cells: &impl Cells) {
        let (names, filter) = (cells.rows(), self.filter.to_lowercase());
        let matches = |row: &usize| filter.split_whitespace().all(|word| names[*row].to_lowercase().contains(word));
        (self.order, self.columns) = ((0..names.len()).filter(matches).collect(), cells.columns().len());
        self.sort.take_if(|(column, _)| *column > self.columns);
        let compare = |column: usize, a: usize, b: usize| match column.checked_sub(1) {
            Some(column) => cells.value((a, column)).partial_cmp(&cells.value((b, column))),
            None => names[a].partial_cmp(&names[b]),
        };
        self.order.sort_by(|&a, &b| {
            let order = match self.sort {
                Some((column, true)) => compare(column, b, a),
                Some((column, false)) => compare(column, a, b),
                None => cells.weight(b).partial_cmp(&cells.weight(a)),
            };
            order.unwrap_or(std::cmp::Ordering::Equal)
        });
        if !self.order.contains(&self.cursor.0) {
            self.cursor.0 = self.order.first().copied().unwrap_or(0);
        }
        self.cursor.1 = self.cursor.1.min(self.columns.saturating_sub(1));
    }

    /// Fills the available space. Gives the row that was clicked, and the column unless that was its name.
    pub fn ui<C: Cells>(&mut self, ui: &mut Ui, cells: &C) -> Option<(usize, Option<usize>)> {
        self.arrange(cells);
        let longest = cells.rows().iter().map(String::len).max().unwrap_or(0);
        let names = (6.8 * longest as f32).clamp(70.0, (0.3 * ui.available_width()).max(70.0));
        let room = rows::room(ui.available_width(), self.columns + 1) - names;
        let mut widths = vec![(room / self.columns.max(1) as f32).clamp(C::WIDTH.0, C::WIDTH.1); self.columns];
        widths.insert(0, names);
        let reveal = std::mem::take(&mut self.reveal).then_some((self.cursor.1 + 1).min(self.columns));
        let (row, column) = rows::sideways(ui, &widths, reveal, |ui, places| self.draw(ui, cells, places))?;
        self.cursor = (row, column.unwrap_or(self.cursor.1));
        ui.request_repaint();
        Some((row, column))
    }

    fn draw<C: Cells>(&mut self, ui: &mut Ui, cells: &C, places: &[Rangef]) -> Option<(usize, Option<usize>)> {
        // Nearly every model's name has this word, and the room is better spent on what tells them apart.
        let short = cells.columns().iter().map(|name| (name.replace("-Instruct", ""), Align::Center));
        let names: Vec<_> = [(C::CORNER.into(), Align::Min)].into_iter().chain(short).collect();
        let whole = |place: usize| place.checked_sub(1).map_or("", |column| &cells.columns()[column]);
        ui.spacing_mut().item_spacing.y = 0.0;
        rows::explained_header(ui, places, &names, &mut self.sort, whole);
        if self.order.is_empty() {
            ui.centered_and_justified(|ui| ui.label(muted(ui, "No row matches the filter.")));
            return None;
        }
        let (order, cursor, mut clicked) = (&self.order, self.cursor, None);
        let selected = order.iter().position(|&row| row == cursor.0);
        self.rows.show(ui, (order.len(), C::HEIGHT), selected, |ui, at, response| {
            let (row, tokens) = (order[at], tokens(ui));
            for (place, span) in places.iter().enumerate().filter(|(_, span)| span.span() > 0.0) {
                let (column, inner) = (place.checked_sub(1), Rect::from_x_y_ranges(*span, response.rect.y_range()));
                let (rect, name) = (inner.expand2(vec2(5.5, -1.5)), &cells.rows()[row]);
                let link = ui.interact(rect, response.id.with(place), Sense::CLICK);
                let words = || match column {
                    Some(column) => format!("{name}, {}: {}", cells.columns()[column], cells.words((row, column))),
                    None => name.clone(),
                };
                link.widget_info(|| WidgetInfo::labeled(Role::Link, true, words()));
                if let Some(column) = column {
                    cells.paint(ui, rect, (row, column));
                    if (row, column) == cursor || link.hovered() {
                        let stroke = if (row, column) == cursor { (2.0, tokens.text) } else { (1.0, tokens.muted) };
                        ui.painter().rect_stroke(rect, 4, stroke, StrokeKind::Inside);
                    }
                } else {
                    let color = if link.hovered() { tokens.accent } else { tokens.text };
                    paint_line(ui, inner, Align::Min, line(name, theme::regular(12.5), color));
                }
                clicked = clicked.or(link.clicked().then_some((row, column)));
                if link.hovered() {
                    let hint = if column.is_some() { words() } else { format!("{name}\n{}", cells.about(row)) };
                    link.on_hover_cursor(CursorIcon::PointingHand).on_hover_text(hint.trim_end());
                }
            }
        });
        clicked
    }
}
