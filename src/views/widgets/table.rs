//! Shows any table of the engine, sorted and filtered.

use super::button::Button;
use super::page::area;
use super::rows::{self, Rows, Sort, Width};
use super::{heading_of, line, muted, paint_line, search_field, significant};
use crate::app::theme::{self, tokens};
use crate::engine::report::grouped;
use crate::engine::report::table::{Cell, Table, Type};
use egui::{Align, CursorIcon, Rangef, Rect, Role, TextFormat, Ui, WidgetInfo, vec2};
use lucide_icons::Icon;
use std::cmp::Ordering;
use std::sync::Arc;

pub const ROW_HEIGHT: f32 = 28.0;
const TALL_ROW_HEIGHT: f32 = 46.0;
/// With so many, a card still fits a window 720 points high.
const MOST_FITTED_ROWS: usize = 14;
/// What a tall row leaves free at its left.
const INDENT: f32 = 28.0;
const TEXT_INSET: f32 = 10.0;
/// Of a column in a table that scrolls sideways.
const WIDEST_TEXT: f32 = 280.0;
/// The columns that hold the names of outcomes.
const NAMED: [&str; 3] = ["execution", "ending", "repair"];

/// The names of columns, each with its heading. Fractions under a heading that ends in `%` are shown
/// as percentages. A column with no heading is not shown, but the filter searches it.
pub type Headings = &'static [(&'static str, &'static str)];

/// Paints the rest of a tall row, given its place in the table, the place for an icon and its second
/// line. Gives the words for what it painted.
pub type Extra<'a> = &'a dyn Fn(&Ui, usize, egui::Pos2, Rect) -> String;

#[derive(Default)]
pub struct TableView {
    /// Columns that are exported but not shown.
    hidden: &'static [&'static str],
    /// If there are any, only these are shown.
    headings: Headings,
    /// Whether each cell leads somewhere of its own.
    linked: bool,
    /// Of the numbers under `headings`.
    digits: Digits,
    /// With this, columns that do not fit scroll sideways. It tells what the column with a name holds.
    about: Option<fn(&str) -> &'static str>,
    filter: String,
    sort: Sort,
    rows: Rows,
    /// What `order` was worked out from.
    basis: (Arc<Table>, String, Sort),
    order: Vec<usize>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Digits {
    #[default]
    OneDecimal,
    ThreeDecimals,
    Significant,
}

struct Shown {
    at: usize,
    heading: String,
    digits: Digits,
    /// Whether its texts are names such as `timed-out`, which are shown as words.
    is_named: bool,
    /// The columns with the ends of its interval.
    interval: Option<(usize, usize)>,
}

impl Shown {
    fn format(&self, cell: &Cell) -> String {
        match cell {
            Cell::Real(value) if self.heading.ends_with('%') => format!("{:.1}", 100.0 * value),
            Cell::Real(value) if self.digits == Digits::OneDecimal => format!("{value:.1}"),
            Cell::Real(value) if self.digits == Digits::Significant => significant(*value),
            Cell::Integer(number @ 0..) => grouped(*number as usize),
            Cell::Boolean(value) => if *value { "yes" } else { "no" }.into(),
            Cell::Text(name) if self.is_named => name.replace('-', " "),
            Cell::Null => "–".into(),
            other => other.rounded(),
        }
    }

    /// The value, and its interval if it has one.
    fn texts(&self, row: &[Cell]) -> [String; 2] {
        let range =
            |(low, high): (usize, usize)| format!("  [{}, {}]", self.format(&row[low]), self.format(&row[high]));
        [
            self.format(&row[self.at]),
            self.interval.filter(|&(low, _)| row[low] != Cell::Null).map(range).unwrap_or_default(),
        ]
    }
}

/// A qualified name loses as many of its packages as it must to fit a width.
fn tail(name: &str, width: f32) -> String {
    let fits = |text: &str| 6.6 * text.len() as f32 <= width;
    let rests = name.match_indices('.').map(|(at, _)| &name[at + 1..]);
    let rest = rests.reduce(|rest, shorter| if fits(rest) { rest } else { shorter }).filter(|_| !fits(name));
    rest.map_or(name.into(), |rest| format!("…{rest}"))
}

fn compare(a: &Cell, b: &Cell) -> Ordering {
    match (a, b) {
        (Cell::Text(a), Cell::Text(b)) => {
            a.bytes().map(|byte| byte.to_ascii_lowercase()).cmp(b.bytes().map(|byte| byte.to_ascii_lowercase()))
        }
        _ => a.partial_cmp(b).unwrap_or(Ordering::Equal),
    }
}

impl TableView {
    pub fn hiding(hidden: &'static [&'static str]) -> Self {
        Self { hidden, ..Self::default() }
    }

    /// A column `x` is shown with its interval if the table has `x_low` and `x_high`, or `low` and `high` after it.
    pub fn showing(headings: Headings) -> Self {
        Self { headings, ..Self::default() }
    }

    /// Turns to other columns, and keeps the filter.
    pub fn set_headings(&mut self, headings: Headings) {
        if std::mem::replace(&mut self.headings, headings) != headings {
            (self.sort, self.basis) = Default::default();
        }
    }

    pub fn linked(self) -> Self {
        Self { linked: true, ..self }
    }

    pub fn precise(self) -> Self {
        Self { digits: Digits::ThreeDecimals, ..self }
    }

    pub fn significant(self) -> Self {
        Self { digits: Digits::Significant, ..self }
    }

    /// For more columns than may fit. Those without a heading keep their names as they are.
    pub fn wide(self, about: fn(&str) -> &'static str) -> Self {
        Self { about: Some(about), ..self }
    }

    /// The filter and the export button, from the right. On a click, gives the rows as shown.
    pub fn tools(&mut self, ui: &mut Ui, name: &str) -> Option<Table> {
        let export = ui.add(Button::icon_only(Icon::Download, &format!("Export {name}"))).clicked();
        search_field(ui, &mut self.filter, &format!("Filter {name}"), 170.0);
        let table = &self.basis.0;
        export.then(|| Table {
            columns: table.columns,
            rows: self.order.iter().map(|&at| table.rows[at].clone()).collect(),
        })
    }

    /// The rows as they are filtered and sorted.
    pub fn order(&self) -> &[usize] {
        &self.order
    }

    pub fn page(&self) -> usize {
        self.rows.page()
    }

    /// The row that is shown `steps` after `row`.
    pub fn step(&mut self, row: usize, steps: isize) -> Option<usize> {
        let place = self.order.iter().position(|&other| other == row).unwrap_or(0);
        let place = place.saturating_add_signed(steps).min(self.order.len().checked_sub(1)?);
        self.rows.reveal(place);
        Some(self.order[place])
    }

    /// Those without a heading come last.
    fn columns(&self, table: &Table) -> Vec<Shown> {
        if self.headings.is_empty() {
            let visible = table.columns.iter().enumerate().filter(|(_, (name, _))| !self.hidden.contains(name));
            let heading = |name: &str| if self.about.is_some() { name.into() } else { heading_of(name) };
            return visible
                .map(|(at, (name, _))| Shown {
                    at,
                    heading: heading(name),
                    digits: Digits::ThreeDecimals,
                    is_named: false,
                    interval: None,
                })
                .collect();
        }
        let shown = |&(name, heading): &(&str, &str)| {
            let ends = |prefix: &str| table.column(&format!("{prefix}low")).zip(table.column(&format!("{prefix}high")));
            let at = table.column(name)?;
            let interval = ends(&format!("{name}_")).or(ends("").filter(|&(low, _)| low == at + 1));
            Some(Shown { at, heading: heading.into(), digits: self.digits, is_named: NAMED.contains(&name), interval })
        };
        let mut columns: Vec<_> = self.headings.iter().filter_map(shown).collect();
        columns.sort_by_key(|column| column.heading.is_empty());
        columns
    }

    /// Works out the order, which drawing also does.
    pub fn arrange(&mut self, table: &Arc<Table>) {
        if Arc::ptr_eq(table, &self.basis.0) && (&self.filter, self.sort) == (&self.basis.1, self.basis.2) {
            return;
        }
        let (filter, columns) = (self.filter.to_lowercase(), self.columns(table));
        let matches = |row: &[Cell]| {
            let searched = columns.iter().filter(|it| self.about.is_none() || table.columns[it.at].1 == Type::Text);
            let text = searched.map(|it| row[it.at].rounded() + " ").collect::<String>().to_lowercase();
            filter.split_whitespace().all(|word| text.contains(word))
        };
        self.order = (0..table.rows.len()).filter(|&at| filter.is_empty() || matches(&table.rows[at])).collect();
        if let Some((column, descending)) = self.sort {
            let cell = |row: usize| &table.rows[row][columns[column].at];
            self.order.sort_by(|&a, &b| if descending { compare(cell(b), cell(a)) } else { compare(cell(a), cell(b)) });
        }
        self.basis = (table.clone(), self.filter.clone(), self.sort);
    }

    /// Fills the available space, and gives the row and the column that were clicked.
    pub fn ui(&mut self, ui: &mut Ui, table: &Arc<Table>, selected: Option<usize>) -> Option<(usize, &'static str)> {
        self.show(ui, table, selected, None)
    }

    /// The same in a card, as high as its rows. A long table scrolls.
    pub fn fitted(
        &mut self,
        ui: &mut Ui,
        table: &Arc<Table>,
        selected: Option<usize>,
    ) -> Option<(usize, &'static str)> {
        let height = rows::HEADER_HEIGHT + ROW_HEIGHT * table.rows.len().clamp(1, MOST_FITTED_ROWS) as f32;
        area(ui, height, |ui| self.ui(ui, table, selected))
    }

    /// The same with rows of two lines.
    pub fn tall(&mut self, ui: &mut Ui, table: &Arc<Table>, selected: Option<usize>, extra: Extra) -> Option<usize> {
        self.show(ui, table, selected, Some(extra)).map(|(row, _)| row)
    }

    fn show(
        &mut self,
        ui: &mut Ui,
        table: &Arc<Table>,
        selected: Option<usize>,
        extra: Option<Extra>,
    ) -> Option<(usize, &'static str)> {
        let mut shown = self.columns(table);
        shown.retain(|column| !column.heading.is_empty());
        let most_letters = if self.about.is_some() { WIDEST_TEXT / 7.0 } else { f32::MAX };
        let kind = |column: &Shown| table.columns[column.at].1;
        let width = |(place, column): (usize, &Shown)| {
            let longest = table.rows.iter().take(50).map(|row| column.texts(row).concat().len().min(60)).max();
            let letters = longest.unwrap_or(0).max(column.heading.len()).max(2) as f32;
            match kind(column) {
                Type::Text if longest > Some(12) || place == 0 => Width::Share(letters.min(most_letters)),
                _ if column.interval.is_some() => Width::Fixed(6.2 * letters + 6.0),
                Type::Text | Type::Boolean => Width::Fixed(7.0 * letters + 14.0 + TEXT_INSET / 2.0),
                _ => Width::Fixed(7.0 * letters + 14.0),
            }
        };
        let mut span = ui.available_rect_before_wrap().x_range();
        span.min += if extra.is_some() { INDENT } else { 0.0 };
        let widths: Vec<_> = shown.iter().enumerate().map(width).collect();
        let natural = |width: &Width| match *width {
            Width::Fixed(points) => points,
            Width::Share(letters) => 7.0 * letters,
        };
        let natural: Vec<_> = widths.iter().map(natural).collect();
        if self.about.is_some() && natural.iter().sum::<f32>() > rows::room(span.span(), widths.len()) {
            return rows::sideways(ui, &natural, None, |ui, places| {
                self.draw(ui, table, (&shown, places), selected, None)
            });
        }
        self.draw(ui, table, (&shown, &rows::columns(span, &widths)), selected, extra)
    }

    fn draw(
        &mut self,
        ui: &mut Ui,
        table: &Arc<Table>,
        (shown, places): (&[Shown], &[Rangef]),
        selected: Option<usize>,
        extra: Option<Extra>,
    ) -> Option<(usize, &'static str)> {
        let is_number = |column: &Shown| matches!(table.columns[column.at].1, Type::Integer | Type::Real);
        let (align, about) = (|column| if is_number(column) { Align::Max } else { Align::Min }, self.about);
        let mut places = places.to_vec();
        // Numbers end at their right edge, and a text after them would seem to belong to them.
        for (place, pair) in places.iter_mut().skip(1).zip(shown.windows(2)) {
            if is_number(&pair[0]) && !is_number(&pair[1]) && place.span() > 3.0 * TEXT_INSET {
                place.min += TEXT_INSET;
            }
        }
        let places = &places[..];
        let names: Vec<_> = shown.iter().map(|column| (&column.heading, align(column))).collect();
        ui.spacing_mut().item_spacing.y = 0.0;
        let explain = |place: usize| about.map_or("", |about| about(table.columns[shown[place].at].0));
        rows::explained_header(ui, places, &names, &mut self.sort, explain);
        self.arrange(table);
        if self.order.is_empty() {
            let text = if table.rows.is_empty() { "There are none." } else { "No row matches the filter." };
            ui.centered_and_justified(|ui| ui.label(muted(ui, text)));
            return None;
        }

        let (order, linked, mut clicked) = (&self.order, self.linked, None);
        let selected = selected.and_then(|row| order.iter().position(|&other| other == row));
        let height = if extra.is_some() { TALL_ROW_HEIGHT } else { ROW_HEIGHT };
        self.rows.show(ui, (order.len(), height), selected, |ui, place, response| {
            let (row, mut upper, tokens) = (order[place], response.rect, tokens(ui));
            let texts: Vec<_> = shown.iter().map(|column| column.texts(&table.rows[row])).collect();
            let mut words: Vec<_> = texts.iter().map(|texts| texts.concat()).collect();
            if let Some(extra) = extra {
                let (icon, lower) = (upper.left_center() + vec2(23.0, 0.0), upper.with_min_y(upper.center().y));
                let lower = lower.with_max_y(upper.bottom() - 5.0);
                upper = lower.translate(vec2(0.0, -lower.height()));
                words.insert(0, extra(ui, row, icon, lower.with_min_x(places[0].min).with_max_x(lower.right() - 14.0)));
            }
            response.widget_info(|| WidgetInfo::labeled(Role::Row, true, words.join(", ")));
            clicked = clicked.or(response.clicked().then_some((row, table.columns[shown[0].at].0)));
            for (([text, interval], span), column) in
                texts.iter().zip(places).zip(shown).filter(|it| it.0.1.span() > 0.0)
            {
                let (cell, name) = (Rect::from_x_y_ranges(*span, upper.y_range()), table.columns[column.at].0);
                let link = linked
                    .then(|| ui.interact(cell.expand2(vec2(7.0, 0.0)), response.id.with(name), egui::Sense::CLICK));
                let lit = link.as_ref().is_some_and(egui::Response::hovered);
                if let Some(link) = link {
                    let label = || format!("{} of {}: {text}", column.heading, texts[0][0]);
                    link.widget_info(|| WidgetInfo::labeled(Role::Link, true, label()));
                    ui.painter().rect_filled(link.rect, 4, tokens.selected.gamma_multiply(lit.into()));
                    clicked =
                        clicked.or(link.on_hover_cursor(CursorIcon::PointingHand).clicked().then_some((row, name)));
                }
                let tail = if about.is_some() && name == "class" { tail(text, span.span()) } else { text.into() };
                let mut job = line(&tail, theme::regular(12.5), if lit { tokens.accent } else { tokens.text });
                job.append(interval, 0.0, TextFormat::simple(theme::regular(11.5), tokens.faint));
                if (paint_line(ui, cell, align(column), job) || tail != *text) && ui.rect_contains_pointer(cell) {
                    response.show_tooltip_text(text);
                }
            }
        });
        clicked
    }
}
