//! What the run holds, and what the labels say about it.

use super::widgets::button::Button;
use super::widgets::page::{area, export, heading, page, tile};
use super::widgets::table::{Headings, ROW_HEIGHT, TableView};
use super::widgets::{self, bar, card, chart, muted, rows, segments};
use crate::app::action::{Action, Open};
use crate::app::session::{Lists, Report, Snapshot};
use crate::app::theme;
use crate::engine::report::figure::{Bar, Figure};
use crate::engine::report::table::Table;
use crate::engine::report::{count, grouped};
use crate::engine::review::filter::Filter;
use egui::{RichText, Ui};
use lucide_icons::Icon;
use std::sync::Arc;

const CHART_HEIGHT: f32 = 216.0;
const OPENS: &str = "Click to open the triples";
#[rustfmt::skip]
const PRECISION: Headings = &[
    ("rule", "Rule"), ("precision", "Precision %"), ("correct", "Correct"), ("incorrect", "Incorrect"),
    ("undecided", "Undecided"),
];

pub struct Overview {
    /// Whether precision counts everyone's verdicts, or the user's alone.
    pub everyone: bool,
    precision_as_table: bool,
    precision: TableView,
    pairs: TableView,
    list: usize,
    lists: [TableView; 3],
}

impl Default for Overview {
    fn default() -> Self {
        let lists =
            [TableView::hiding(&["inputs"]), TableView::hiding(&["test_file", "test_line"]), TableView::default()];
        let (precision, pairs) = (TableView::showing(PRECISION), TableView::default());
        Self { everyone: false, precision_as_table: false, precision, pairs, list: 0, lists }
    }
}

impl Overview {
    pub fn ui(&mut self, ui: &mut Ui, snapshot: &Snapshot, actions: &mut Vec<Action>) {
        let (Some(report), Some(lists)) = (&snapshot.report, &snapshot.lists) else { return };
        page(ui, |ui| {
            tiles(ui, report, actions);
            ui.columns_const(|[left, right]| {
                let by_rule = |rule| Filter { rule, ..Filter::default() };
                let by_type = |assert_type| Filter { assert_type, ..Filter::default() };
                chart_card(left, "rules", &lists.rules, by_rule, actions);
                chart_card(right, "assert-types", &lists.assert_types, by_type, actions);
            });
            ui.columns_const(|[left, right]| {
                card(left, |ui| self.precision(ui, report, actions));
                card(right, |ui| self.agreement(ui, report, actions));
            });
            card(ui, |ui| self.lists(ui, lists, actions));
        });
    }

    fn precision(&mut self, ui: &mut Ui, report: &Report, actions: &mut Vec<Action>) {
        let (figure, drawn) = (&report.precision, !report.precision.bars.is_empty());
        bar(ui, heading(figure.title), |ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            if ui.add_enabled(drawn, Button::icon_only(Icon::Download, "Export precision")).clicked() {
                actions.push(Action::ExportFigure("precision", Arc::new(figure.clone())));
            }
            let numbers = Button::icon_only(Icon::Table2, "Show the numbers").selected(self.precision_as_table);
            self.precision_as_table ^= ui.add_enabled(drawn, numbers).clicked();
            ui.add_space(8.0);
            segments(ui, &mut self.everyone, &[(false, "Yours"), (true, "Everyone's")]);
        });
        area(ui, CHART_HEIGHT, |ui| {
            if !drawn {
                let purpose = "Label a random sample to learn how often each rule is right.";
                widgets::empty(ui, Icon::Crosshair, "No verdicts yet", purpose, |ui| {
                    actions.extend(
                        ui.add(Button::new("Draw a sample…").icon(Icon::Dices))
                            .clicked()
                            .then_some(Action::Open(Open::Sample)),
                    );
                });
            } else if self.precision_as_table {
                self.precision.ui(ui, &report.precision_table, None);
            } else if let Some(bar) = chart::bars(ui, figure, CHART_HEIGHT, OPENS) {
                actions.push(Action::Filter(Filter {
                    rule: item(figure, bar).filter(|rule| rule != "all"),
                    ..Filter::default()
                }));
            }
        });
    }

    fn agreement(&mut self, ui: &mut Ui, report: &Report, actions: &mut Vec<Action>) {
        bar(ui, heading("Agreement"), |ui| {
            if report.compared > 0 {
                actions.extend(
                    self.pairs.tools(ui, "agreement").map(|table| Action::ExportTable("agreement", table.into())),
                );
            }
        });
        area(ui, CHART_HEIGHT, |ui| {
            if report.compared == 0 {
                let purpose = "Kappa and alpha need two labellers on the same triples.";
                return widgets::empty(ui, Icon::Scale, "Nothing to compare yet", purpose, |ui| {
                    actions.extend(
                        ui.add(Button::new("Import labels…").icon(Icon::Upload))
                            .clicked()
                            .then_some(Action::Open(Open::Import)),
                    );
                });
            }
            let alpha = |ui: &mut Ui| {
                ui.label(
                    RichText::new(report.alpha.map_or("–".into(), |alpha| format!("{alpha:.2}")))
                        .font(theme::strong(22.0)),
                );
                ui.label(muted(ui, format!("Krippendorff's alpha over {}", count(report.compared, "triple"))));
            };
            bar(ui, alpha, |ui| {
                let name = count(report.disagreements, "disagreement");
                if ui.add_enabled(report.disagreements > 0, Button::new(&name).icon(Icon::Split)).clicked() {
                    actions.push(Action::Filter(Filter { disagreements: true, ..Filter::default() }));
                }
            });
            self.pairs.ui(ui, &report.pairs, None);
        });
    }

    fn lists(&mut self, ui: &mut Ui, lists: &Lists, actions: &mut Vec<Action>) {
        let tables: [(&'static str, &str, &Arc<Table>); 3] = [
            ("projects", "Projects", &lists.projects),
            ("unlinked", "Unlinked tests", &lists.unlinked),
            ("problems", "Problem files", &lists.problems),
        ];
        let tabs: Vec<_> = (0..)
            .zip(tables)
            .map(|(at, (_, name, table))| (at, format!("{name}  {}", grouped(table.rows.len()))))
            .collect();
        let (shown, (name, _, table)) = (self.list, tables[self.list]);
        bar(
            ui,
            |ui| segments(ui, &mut self.list, &tabs),
            |ui| actions.extend(self.lists[shown].tools(ui, name).map(|table| Action::ExportTable(name, table.into()))),
        );
        let most = tables.iter().map(|(_, _, table)| table.rows.len()).max().unwrap_or(0);
        area(ui, rows::HEADER_HEIGHT + ROW_HEIGHT * most.clamp(3, 12) as f32, |ui| {
            if let Some((row, _)) = self.lists[shown].ui(ui, table, None).filter(|_| shown == 0) {
                actions.push(Action::Filter(Filter {
                    project: Some(table.rows[row][0].to_string()),
                    ..Filter::default()
                }));
            }
        });
    }
}

/// The rule or type that a bar stands for, unless it is the sum of several.
fn item(figure: &Figure, bar: &Bar) -> Option<String> {
    figure.data.rows.iter().map(|row| row[0].to_string()).find(|name| bar.label.split(' ').next() == Some(name))
}

fn tiles(ui: &mut Ui, report: &Report, actions: &mut Vec<Action>) {
    let totals = &report.totals;
    let share = |part: usize, whole: usize| {
        // Rounded down, so that 100% means all.
        format!("{}%", (1000 * part / whole.max(1)) as f64 / 10.0)
    };
    let all = [
        (Icon::FileCode, "Java files", totals.files, format!("in {}", count(totals.projects, "project"))),
        (
            Icon::FlaskConical,
            "Tests",
            totals.tests,
            format!("{} linked to a method", share(totals.linked, totals.tests)),
        ),
        (
            Icon::ListChecks,
            "Triples",
            totals.triples,
            format!("{} with a summary", share(totals.with_summary, totals.triples)),
        ),
        (
            Icon::CircleCheck,
            "Your verdicts",
            totals.labelled,
            format!("{} of the triples", share(totals.labelled, totals.triples)),
        ),
    ];
    ui.columns(all.len(), |columns| {
        for (at, (ui, (symbol, name, number, remark))) in columns.iter_mut().zip(all).enumerate() {
            tile(ui, (symbol, name), &grouped(number), &remark, |ui| {
                if at == 3 && ui.add(Button::new("Review").primary()).clicked() {
                    actions.push(Action::Filter(Filter::default()));
                }
            });
        }
    });
}

fn chart_card(
    ui: &mut Ui,
    name: &'static str,
    figure: &Figure,
    filter: fn(Option<String>) -> Filter,
    actions: &mut Vec<Action>,
) {
    card(ui, |ui| {
        bar(ui, heading(figure.title), |ui| actions.extend(export(ui, name, figure)));
        area(ui, CHART_HEIGHT, |ui| {
            actions.extend(
                chart::bars(ui, figure, CHART_HEIGHT, OPENS).map(|bar| Action::Filter(filter(item(figure, bar)))),
            );
        });
    });
}
