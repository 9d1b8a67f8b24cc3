//! The classes or sources that were run, and beside them the tests of one.

use crate::app::action::Action;
use crate::app::loader::coverage::Suite;
use crate::app::theme::{self, tokens};
use crate::engine::coverage::stored::{self, Execution};
use crate::engine::report::table::Table;
use crate::engine::report::{count, grouped};
use crate::engine::runner::Outcome;
use crate::engine::runner::protocol::Status;
use crate::views::widgets::button::Button;
use crate::views::widgets::list::List;
use crate::views::widgets::table::{Headings, TableView};
use crate::views::widgets::{bar, heading_of, icon, line, muted, output, paint_icon, paint_line, screen, state, title};
use egui::{Align, Ui};
use lucide_icons::Icon;
use std::sync::Arc;

#[rustfmt::skip]
const HEADINGS: Headings = &[
    ("name", "Class or source"), ("tests", "Tests"), ("seconds", "Seconds"), ("outcome", ""), ("module", ""),
    ("detail", ""),
];

pub struct Executions {
    pub list: List,
    tests: TableView,
    /// The places of an execution, and of the test in it that was clicked.
    chosen: Option<(usize, usize)>,
}

impl Default for Executions {
    fn default() -> Self {
        Self { list: List::showing(HEADINGS), tests: TableView::hiding(&["module", "name"]), chosen: None }
    }
}

/// How many tests passed, and what went wrong.
pub fn summary(ui: &mut Ui, suite: &Suite) {
    let tests = |status| suite.executions.iter().flat_map(|it| &it.tests).filter(|it| it.status == status).count();
    ui.label(muted(ui, format!("{} passed", count(tests(Status::Passed), "test"))));
    let ended = |outcome| (outcome, suite.executions.iter().filter(|it| it.outcome == outcome).count());
    let of_tests = [(Outcome::Failed, tests(Status::Failed)), (Outcome::Skipped, tests(Status::Skipped))];
    let all = of_tests.into_iter().chain([Outcome::DidNotCompile, Outcome::TimedOut, Outcome::Crashed].map(ended));
    for (outcome, number) in all.filter(|it| it.1 > 0) {
        let (symbol, color) = output::look(ui, outcome);
        ui.label(icon(symbol, 14.0, color));
        ui.add_space(-4.0);
        ui.colored_label(color, format!("{} {}", grouped(number), outcome.to_string().replace('-', " ")));
    }
}

impl Executions {
    pub fn ui(&mut self, ui: &mut Ui, suite: &Suite, actions: &mut Vec<Action>) {
        screen::strip(ui, "summary", |ui| bar(ui, |ui| summary(ui, suite), |ui| self.tools(ui, suite, actions)));
        let extra = |ui: &Ui, row: usize, place, below| {
            let Execution { outcome, detail, module, .. } = &suite.executions[row];
            let (symbol, color) = output::look(ui, *outcome);
            let ended = if *outcome == Outcome::Passed { outcome.to_string() } else { outcome.with(detail) };
            let words = if module.is_empty() { ended } else { format!("{module} · {ended}") };
            paint_icon(ui, place, symbol, 16.0, color);
            paint_line(ui, below, Align::Min, line(&words, theme::regular(11.5), tokens(ui).muted));
            words
        };
        self.list.ui(ui, &suite.executions_table, &extra, |ui, row| {
            let test = self.chosen.filter(|it| it.0 == row).map(|it| it.1);
            let clicked = details(ui, &suite.executions[row], (&mut self.tests, &suite.tests[row]), test);
            self.chosen = clicked.map(|test| (row, test)).or(self.chosen);
        });
    }

    fn tools(&mut self, ui: &mut Ui, suite: &Suite, actions: &mut Vec<Action>) {
        if ui.add(Button::icon_only(Icon::ListOrdered, "Export test results")).clicked() {
            let listed: Vec<_> = self.list.table.order().iter().map(|&row| suite.executions[row].clone()).collect();
            actions.push(Action::ExportTable("test-results", stored::tests_table(&listed).into()));
        }
        actions.extend(self.list.table.tools(ui, "classes").map(|it| Action::ExportTable("executions", it.into())));
    }
}

/// The message is that of the chosen test, or else of the whole. Gives the test that was clicked.
fn details(
    ui: &mut Ui,
    execution: &Execution,
    (view, tests): (&mut TableView, &Arc<Table>),
    chosen: Option<usize>,
) -> Option<usize> {
    let message = chosen.map(|at| &execution.tests[at].message).filter(|it| !it.is_empty());
    let (message, height) = (message.unwrap_or(&execution.detail), ui.available_height());
    super::header(ui, |ui| {
        bar(
            ui,
            |ui| _ = ui.label(title(&execution.name)),
            |ui| state(ui, output::look(ui, execution.outcome), &heading_of(execution.outcome.into())),
        );
        if !message.is_empty() {
            output::ui(ui, message, height * if tests.rows.is_empty() { 0.8 } else { 0.35 });
        }
    });
    if tests.rows.is_empty() { None } else { view.ui(ui, tests, chosen).map(|(row, _)| row) }
}
