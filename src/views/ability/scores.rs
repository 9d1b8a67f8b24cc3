//! How well each model did, and why it failed.

use super::tables::{About, Tables};
use crate::app::action::Action;
use crate::app::loader::ability::{Opened, Report, Selection};
use crate::engine::ability::state::Mode;
use crate::engine::ability::suite::Repair;
use crate::engine::report::chart::Chart;
use crate::engine::report::table::Cell;
use crate::views::widgets::page::{area, export, heading, page};
use crate::views::widgets::{bar, caption, card, chart, muted, screen, series};
use egui::Ui;
use strum::VariantArray;

const OPENS: &str = "Click to open the attempts";
const CHART_HEIGHT: f32 = 240.0;

#[rustfmt::skip]
const TABLES: &[About] = &[
    ("By model", "success", &[
        ("model", "Model"), ("attempts", "Attempts"), ("success", "Success %"), ("passes", "Passes"),
        ("mean_branch", "Branch %"), ("max_branch", "Best branch %"), ("mean_state", "State %"),
        ("combined", "Combined %"), ("tokens", "Tokens"), ("seconds", "Seconds"), ("price", "Price"),
    ], "Success has a 95% Wilson interval. Coverage is of the suites that pass, and Combined is the mean of its three figures. The passes survived and the costs are means of an attempt."),
    ("By subject", "success-by-subject", &[
        ("subject", "Subject"), ("model", "Model"), ("attempts", "Attempts"), ("success", "Success %"),
        ("passes", "Passes"), ("mean_branch", "Branch %"), ("max_branch", "Best branch %"), ("mean_state", "State %"),
        ("combined", "Combined %"), ("seconds", "Seconds"), ("price", "Price"),
    ], "Success has a 95% Wilson interval. Combined is the mean of the three figures of coverage."),
    ("Wins", "wins", &[
        ("model", "Model"), ("mean_branch", "Branch"), ("max_branch", "Best branch"), ("mean_state", "State"),
        ("mean_branch_with_multi", "Branch, of all"), ("max_branch_with_multi", "Best branch, of all"),
        ("mean_state_with_multi", "State, of all"),
    ], "The subjects at which a model has the highest coverage: among single-pass attempts, and with multi-pass ones too. All who tie win."),
    ("Endings", "causes", &[("model", "Model"), ("ending", "Ending"), ("attempts", "Attempts"), ("share", "Share %")],
        "A multi-pass attempt ends with its first failure, also when earlier passes succeeded."),
    ("Repairs", "repairs", &[
        ("model", "Model"), ("repair", "Mended for"), ("replies", "Replies"), ("share", "Share %"), ("passed", "Passed"),
    ], "Only a reply's wrapping is mended, never its tests."),
    ("Passes", "survival", &[
        ("model", "Model"), ("pass", "Pass"), ("attempts", "Survivors"), ("share", "Share %"), ("mean_branch", "Branch %"),
    ], "Of multi-pass attempts, which ask for more tests until a pass fails."),
];

pub struct Scores {
    tables: Tables,
}

impl Default for Scores {
    fn default() -> Self {
        Self { tables: Tables::new(TABLES) }
    }
}

impl Scores {
    pub fn ui(&mut self, ui: &mut Ui, report: &Report, mode: &mut Option<Mode>, actions: &mut Vec<Action>) {
        let (experiment, mut chosen) = (&report.of.0, None);
        let of =
            |name: &str| Selection { arm: experiment.arms.iter().position(|it| it == name), ..Selection::default() };
        screen::strip(ui, "mode", |ui| {
            bar(
                ui,
                |ui| super::head::mode(ui, experiment.results.mode, mode),
                |ui| {
                    if experiment.done < experiment.planned {
                        ui.label(caption(
                            ui,
                            format!("{} of {} attempts are done, and count.", experiment.done, experiment.planned),
                        ));
                    }
                },
            )
        });
        page(ui, |ui| {
            if let Some((table, row)) = card(ui, |ui| self.tables.ui(ui, &report.tables, actions)) {
                chosen = Some(of_row(report, table, row));
            }
            let mut causes = |ui: &mut Ui, actions: &mut Vec<Action>| {
                if let Some((arm, cause)) = plot(ui, "causes", &report.causes.0, "No attempt failed.", actions) {
                    chosen = Some(Selection {
                        arm: Some(arm),
                        ending: Some(report.causes.1[cause]),
                        ..Selection::default()
                    });
                }
            };
            card(ui, |ui| causes(ui, actions));
            let has_passes = !report.survival.series.is_empty();
            ui.columns(1 + usize::from(has_passes), |sides| {
                card(&mut sides[0], |ui| {
                    let figure = &report.success;
                    bar(ui, heading(figure.title), |ui| actions.extend(export(ui, "success", figure)));
                    let height =
                        (60.0 + 30.0 * figure.bars.len() as f32).max(if has_passes { CHART_HEIGHT } else { 150.0 });
                    chosen = chart::bars(ui, figure, height, OPENS).map(|bar| of(&bar.label)).or(chosen);
                });
                if let Some(ui) = sides.get_mut(1)
                    && let Some((series, pass)) =
                        card(ui, |ui| plot(ui, "survival", &report.survival, "None is done yet.", actions))
                {
                    chosen = Some(Selection { survived: pass + 1, ..of(&report.survival.series[series].name) });
                }
            });
        });
        actions.extend(chosen.map(|selection| Opened::Attempts(selection).into()));
    }
}

fn plot(
    ui: &mut Ui,
    file: &'static str,
    chart: &Chart,
    lack: &str,
    actions: &mut Vec<Action>,
) -> Option<(usize, usize)> {
    if chart.categories.is_empty() {
        bar(ui, heading(&chart.title), |_| {});
        ui.label(muted(ui, lack));
        return None;
    }
    bar(ui, heading(&chart.title), |ui| actions.extend(export(ui, file, chart)));
    area(ui, CHART_HEIGHT, |ui| series::ui(ui, chart, OPENS))
}

/// The attempts that a row counts.
fn of_row(report: &Report, table: usize, row: usize) -> Selection {
    let (experiment, table) = (&report.of.0, &report.tables[table]);
    let text = |name: &str| table.column(name).map(|at| &table.rows[row][at]).map(Cell::to_string).unwrap_or_default();
    let (model, class) = (text("model"), text("subject"));
    Selection {
        routed: false,
        arm: experiment.arms.iter().position(|arm| *arm == model),
        subject: experiment.results.subjects.iter().position(|subject| subject.class == class),
        ending: text("ending").parse().ok(),
        repair: Repair::VARIANTS.iter().copied().find(|repair| repair.to_string() == text("repair")),
        survived: text("pass").parse().unwrap_or(0),
    }
}
