//! How one search went: its figures, its coverage over time, and its callables, hints and withheld tests.

use super::side::{Pane, Side};
use super::{clock_choice, hint, is_running, look};
use crate::app::action::Action;
use crate::app::loader::coverage::Search;
use crate::app::theme;
use crate::engine::report::{count, grouped};
use crate::engine::search::record::{Language, Record, State};
use crate::engine::search::results::Clock;
use crate::views::widgets::page::{area, export, heading};
use crate::views::widgets::table::{Headings, TableView};
use crate::views::widgets::{self, bar, caption, card, muted, percent, segments, steps};
use egui::{Frame, Label, RichText, ScrollArea, Ui};

/// In the order of [`Search::tables`]: the name on screen, the name as a file, and the columns.
#[rustfmt::skip]
const TABLES: [(&str, &str, Headings); 3] = [
    ("Callables", "search-callables", &[
        ("callable", "Callable"), ("entered", "Called"), ("branch_missed", "Missed"), ("branch_coverage", "Branch %"),
    ]),
    ("Hints", "search-hints", &[
        ("target", "Asked about"), ("hint", "Hint"), ("seconds", "Second"), ("kept", "Kept"), ("won", "Won"),
        ("reply", ""),
    ]),
    ("Withheld", "search-withheld", &[("reason", "Not exported, since"), ("tests", "Tests"), ("example", "")]),
];

pub struct Course {
    views: [TableView; 3],
    table: usize,
}

impl Default for Course {
    fn default() -> Self {
        Self { views: TABLES.map(|it| TableView::showing(it.2)), table: 0 }
    }
}

impl Course {
    pub fn ui(&mut self, ui: &mut Ui, search: &Search, side: &mut Side, clock: &mut Clock, actions: &mut Vec<Action>) {
        let (record, bottom) = (&search.stored.record, ui.max_rect().bottom());
        let contents = |ui: &mut Ui| {
            ui.spacing_mut().item_spacing.y = 10.0;
            let top = ui.cursor().top();
            head(ui, search);
            if record.state == State::Failed {
                // What follows its first line is a traceback or a compiler's output.
                let (cause, details) = record.problem.split_once('\n').unwrap_or((&record.problem, ""));
                widgets::error(ui, cause.trim_end_matches(':'));
                if !details.is_empty() {
                    widgets::output::ui(ui, details, bottom - ui.cursor().top() - 40.0);
                }
                return;
            }
            figures(ui, record);
            record.warnings.iter().for_each(|warning| widgets::warning(ui, warning));
            // What the two cards' frames and headings leave. In a small window the page scrolls.
            let room = bottom - ui.clip_rect().top() - (ui.cursor().top() - top) - 176.0;
            card(ui, |ui| plot(ui, search, side, (clock, (0.58 * room).max(200.0)), actions));
            card(ui, |ui| self.tables(ui, search, side, (0.42 * room).max(140.0), actions));
        };
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| Frame::new().inner_margin(12).show(ui, contents));
    }

    fn tables(&mut self, ui: &mut Ui, search: &Search, side: &mut Side, height: f32, actions: &mut Vec<Action>) {
        let (shown, record) = (self.table, &search.stored.record);
        let withheld = record.withheld.iter().map(|it| it.count).sum();
        let named = |(at, size): (usize, usize)| (at, format!("{}  {}", TABLES[at].0, grouped(size)));
        let names: Vec<_> =
            [record.callables.len(), record.hints.len(), withheld].into_iter().enumerate().map(named).collect();
        let (view, (name, file, _)) = (&mut self.views[shown], TABLES[shown]);
        let mut tools = |ui: &mut Ui| {
            actions.extend(view.tools(ui, &name.to_lowercase()).map(|it| Action::ExportTable(file, it.into())));
        };
        if ui.available_width() > 470.0 {
            bar(ui, |ui| _ = ScrollArea::horizontal().show(ui, |ui| segments(ui, &mut self.table, &names)), tools);
        } else {
            segments(ui, &mut self.table, &names);
            bar(ui, |_| {}, &mut tools);
        }
        let selected = match (shown, side.pane) {
            (0, Pane::Source) => record.callables.iter().position(|it| Some(it.line) == side.line()),
            (1, Pane::Hint(row)) | (2, Pane::Withheld(row)) => Some(row),
            _ => None,
        };
        let clicked = ui.push_id(file, |ui| area(ui, height, |ui| view.ui(ui, &search.tables[shown], selected))).inner;
        let Some((row, _)) = clicked else { return };
        match shown {
            0 => side.show_line(record.callables[row].line),
            1 => side.pane = Pane::Hint(row),
            _ => side.pane = Pane::Withheld(row),
        }
        ui.request_repaint();
    }
}

fn head(ui: &mut Ui, search: &Search) {
    let record = &search.stored.record;
    let (symbol, color, state) = look(ui, record);
    let name = |ui: &mut Ui| _ = ui.label(RichText::new(&record.subject).font(theme::strong(15.0)));
    bar(ui, name, |ui| widgets::state(ui, (symbol, color), state));
    ui.add_space(-12.0);
    let about =
        format!("Search {} of run {} · {} · seed {}", search.stored.id, search.stored.run, record.name, record.seed);
    ui.add(Label::new(caption(ui, about)).truncate());
}

fn figures(ui: &mut Ui, record: &Record) {
    let (export, share) = (record.export.as_ref(), |share: Option<f64>| share.map_or("–".into(), percent));
    let of = |part: usize, whole: usize| format!("{} of {}", grouped(part), grouped(whole));
    let lack = if is_running(record) { "when it ends" } else { "not measured" };
    let branches = export
        .map(|it| (it.counters.branches.share(), it.counters.branches.covered as usize, it.counters.branches.total()));
    let branches = branches.unwrap_or((record.reached(), record.curve.last().map_or(0, |it| it.1), record.branches));
    let (second, counter) = match record.language {
        Language::Java => ("Mutants killed", export.and_then(|it| it.mutants)),
        Language::Python => ("Lines", export.map(|it| it.counters.lines)),
    };
    let figures = [
        ("Branches", share(branches.0), of(branches.1, branches.2)),
        (
            second,
            share(counter.and_then(|it| it.share())),
            counter.map_or(lack.into(), |it| of(it.covered as usize, it.total())),
        ),
        (
            "Tests",
            export.map_or("–".into(), |it| grouped(it.tests)),
            export.map_or(lack.into(), |it| count(it.assertions, "assertion")),
        ),
        ("Executions", grouped(record.now.executions as usize), format!("in {:.1} s", record.now.seconds)),
    ];
    ui.columns(figures.len(), |columns| {
        for (ui, (name, figure, remark)) in columns.iter_mut().zip(figures) {
            ui.spacing_mut().item_spacing.y = 0.0;
            ui.vertical(|ui| {
                ui.add(Label::new(muted(ui, name).size(12.0)).truncate());
                ui.add(Label::new(RichText::new(figure).font(theme::strong(19.0))).truncate());
                ui.add(Label::new(caption(ui, remark)).truncate());
            });
        }
    });
}

fn plot(ui: &mut Ui, search: &Search, side: &mut Side, (clock, height): (&mut Clock, f32), actions: &mut Vec<Action>) {
    let (record, chart) = (&search.stored.record, &search.chart);
    bar(ui, heading(&chart.title), |ui| {
        actions.extend(export(ui, "search-coverage", chart));
        clock_choice(ui, clock);
    });
    if record.branches == 0 && !is_running(record) {
        ui.label(muted(ui, "It has no branches, so its tests only have to call each method."));
        return;
    }
    let about = |at: usize| {
        let target = &record.hints[at].target;
        format!("Hint {} about {target}\n{}\nClick to open it", at + 1, hint::gain(record, at))
    };
    if let Some(at) = area(ui, height, |ui| steps::ui(ui, chart, side.hint(), &about)) {
        side.pane = Pane::Hint(at);
        ui.request_repaint();
    }
}
