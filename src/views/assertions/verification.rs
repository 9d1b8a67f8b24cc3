//! What running the answers found: which compile, pass and kill mutants.

use super::results::{OPENS, open};
use crate::app::action::{Action, JavaForm, Open};
use crate::app::loader::{Browse, Loaded, Verified};
use crate::engine::assertion::dataset::Split;
use crate::engine::assertion::evaluation::Selection;
use crate::engine::assertion::evaluation::breakdown::Part;
use crate::engine::progress::Progress;
use crate::engine::report::chart::Chart;
use crate::engine::report::{count, grouped};
use crate::views::widgets::button::Button;
use crate::views::widgets::page::{area, export, heading, page};
use crate::views::widgets::table::{Headings, TableView};
use crate::views::widgets::{self, bar, caption, card, muted, segments, series};
use egui::Ui;
use lucide_icons::Icon;

/// Each table's name on screen, its name as a file, its columns, and a note on them.
#[rustfmt::skip]
const TABLES: [(&str, &str, Headings, &str); 3] = [
    ("Outcomes", "verification", &[
        ("generator", "Generator"), ("run", "Run"), ("exact_match", "Exact match %"), ("compiles", "Compile %"),
        ("passes", "Pass %"), ("vacuous", "Vacuous %"), ("sound", "Sound %"), ("kills", "Kill %"),
        ("repeats", "Repeat %"), ("kills_unrepeated", "Kill, no repeat %"),
    ], "Of the first candidates. Sound is passing and not vacuous. To kill is to kill a mutant that lives with no assertion. \
        A repeat passes, and is the same as an earlier assertion of its test."),
    ("Re-ranking", "reranking", &[
        ("generator", "Generator"), ("sound", "Sound %"), ("reranked_sound", "Re-ranked %"), ("sound_gain", "Gain %"),
        ("exact_match", "Exact match %"), ("reranked_exact_match", "Exact re-ranked %"), ("exact_match_gain", "Exact gain %"),
    ], "Re-ranking puts the first sound candidate first. The gains are in points."),
    ("Mutants", "verification", &[
        ("generator", "Generator"), ("mutants", "Mutants"), ("killed_without", "With no assertion"),
        ("killed", "Generated"), ("killed_reranked", "Re-ranked"), ("killed_by_developer", "Developer's"),
    ], "The mutants of the focal methods, and how many the tests kill. An assertion that does not pass counts as none."),
];

/// The columns behind the categories of the strength chart.
const STRENGTHS: [&str; 4] = ["killed_without", "killed", "killed_reranked", "killed_by_developer"];

pub struct Verification {
    table: usize,
    tables: [TableView; 3],
}

impl Default for Verification {
    fn default() -> Self {
        Self { table: 0, tables: TABLES.map(|(_, _, headings, _)| TableView::showing(headings).linked()) }
    }
}

/// The examples behind a column, for the generator in this row.
fn behind(verified: &Verified, row: usize, column: &str) -> Action {
    let column = column.strip_suffix("_gain").map_or(column.into(), |share| format!("reranked_{share}"));
    open(Selection::of_verified(&verified.strength.series[row].name, &column))
}

impl Verification {
    pub fn ui(&mut self, ui: &mut Ui, loaded: &Loaded, working: bool, progress: &Progress, actions: &mut Vec<Action>) {
        let Some(verified) = &loaded.verified else { return super::waiting(ui, "Scoring the generators…", progress) };
        if verified.table.rows.is_empty() && verified.obstacles.is_empty() {
            return welcome(ui, loaded.finished().next().is_some(), working, actions);
        }
        page(ui, |ui| {
            if !verified.table.rows.is_empty() {
                card(ui, |ui| self.tables(ui, verified, actions));
                ui.columns_const(|[left, right]| {
                    card(left, |ui| stages(ui, verified, actions));
                    card(right, |ui| {
                        if let Some((row, at)) = plot(ui, "strength", &verified.strength, "", actions) {
                            actions.push(behind(verified, row, STRENGTHS[at]));
                        }
                    });
                });
            }
            card(ui, |ui| obstacles(ui, verified, actions));
        });
    }

    fn tables(&mut self, ui: &mut Ui, verified: &Verified, actions: &mut Vec<Action>) {
        let (shown, (_, file, _, note)) = (self.table, TABLES[self.table]);
        let table = if file == "reranking" { &verified.reranking } else { &verified.table };
        let tabs: Vec<_> = (0..).zip(TABLES).map(|(at, table)| (at, table.0)).collect();
        let tools = |ui: &mut Ui| {
            if ui.add(Button::icon_only(Icon::ListOrdered, "Export every candidate's trial")).clicked() {
                actions.push(Action::ExportTable("trials", verified.evaluation.trials_table().into()));
            }
            actions.extend(self.tables[shown].tools(ui, "generators").map(|it| Action::ExportTable(file, it.into())));
        };
        bar(ui, |ui| segments(ui, &mut self.table, &tabs), tools);
        ui.spacing_mut().item_spacing.y = 8.0;
        if let Some((row, column)) = self.tables[shown].fitted(ui, table, None) {
            actions.push(behind(verified, row, column));
        }
        ui.label(caption(ui, note));
    }
}

/// Gives the series and the category that were chosen.
fn plot(
    ui: &mut Ui,
    file: &'static str,
    chart: &Chart,
    note: &str,
    actions: &mut Vec<Action>,
) -> Option<(usize, usize)> {
    bar(ui, heading(&chart.title), |ui| {
        actions.extend(export(ui, file, chart));
        ui.label(caption(ui, note));
    });
    let (series, point) = area(ui, 280.0, |ui| series::ui(ui, chart, OPENS))?;
    Some((series, chart.series[series].points[point].x as usize))
}

fn stages(ui: &mut Ui, verified: &Verified, actions: &mut Vec<Action>) {
    let (breakdown, chart) = &verified.stages;
    if let Some((row, stage)) = plot(ui, "stages", chart, "With 95% Wilson intervals", actions) {
        let Part { count, selection, .. } = breakdown.generators[row].1[stage].clone();
        // A bar of no height has nothing to show, so it shows all that were run.
        actions.push(if count > 0 { open(selection) } else { behind(verified, row, "run") });
    }
}

fn obstacles(ui: &mut Ui, verified: &Verified, actions: &mut Vec<Action>) {
    let cases = &verified.evaluation.cases;
    let (usable, unvisited) = (
        cases.iter().filter(|case| case.usable_site().is_some()).count(),
        cases.iter().filter(|case| case.site.is_none()).count(),
    );
    let standing = format!("{} of {} can be run", grouped(usable), count(cases.len(), "test example"));
    let left_out = if usable < cases.len() { "The others are left out of every share" } else { "" };
    bar(ui, heading(&standing), |ui| _ = ui.label(caption(ui, left_out)));
    ui.spacing_mut().item_spacing.y = 4.0;
    for (reason, numbers) in &verified.obstacles {
        ui.horizontal(|ui| {
            if ui.add(Button::new(&count(numbers.len(), "example"))).on_hover_text(OPENS).clicked() {
                actions.push(Action::Browse(Browse::Chosen(reason.clone(), Split::Test, numbers.clone())));
            }
            ui.add(egui::Label::new(muted(ui, widgets::sentence(reason))).truncate());
        });
    }
    if unvisited > 0 {
        let why = "No run has reached them, or they were not mined into this workspace.";
        ui.label(muted(ui, format!("{} not tried. {why}", count(unvisited, "example"))));
    }
}

fn welcome(ui: &mut Ui, answered: bool, working: bool, actions: &mut Vec<Action>) {
    let purpose = "An assertion that differs from the developer's may be right, and one that matches may catch \
                   nothing. Running each in its test tells whether it compiles, passes and kills mutants.";
    widgets::empty(ui, Icon::ShieldCheck, "No answers run yet", purpose, |ui| {
        let (button, form) = match answered {
            true => (Button::new("Run them…").icon(Icon::Play), Open::Java(JavaForm::Verify)),
            false => (Button::new("Add the first generator…").icon(Icon::Plus).key("A"), Open::AddGenerator),
        };
        actions.extend(ui.add_enabled(!working, button.primary()).clicked().then_some(Action::Open(form)));
    });
}
