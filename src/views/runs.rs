//! Every run, and the details of one.

use super::widgets::button::Button;
use super::widgets::table::TableView;
use super::widgets::{self, fact, heading_of, muted, screen, title};
use crate::app::action::{AbilityAction, Action, CoverageAction, CoverageTab, Motion, Open, Screen};
use crate::app::session::Facts;
use crate::app::theme::tokens;
use crate::app::work::Work;
use crate::engine::export::runs_table;
use crate::engine::report::{count, grouped};
use crate::engine::run::Request;
use crate::engine::store::iso_time;
use crate::engine::store::runs::{Run, Status};
use egui::{Frame, Panel, Ui};
use lucide_icons::Icon;
use std::path::Path;

pub struct Runs {
    table: TableView,
    /// The newest unless one was chosen.
    chosen: Option<i64>,
}

impl Default for Runs {
    fn default() -> Self {
        Self { table: TableView::hiding(&["outcome", "error", "version", "inputs"]), chosen: None }
    }
}

impl Runs {
    fn row(&self, facts: &Facts) -> usize {
        facts.runs.iter().position(|run| Some(run.id) == self.chosen).unwrap_or(0)
    }

    pub fn move_cursor(&mut self, facts: &Facts, motion: Motion) {
        self.chosen = self
            .table
            .step(self.row(facts), motion.rows(self.table.page()))
            .and_then(|row| Some(facts.runs.get(row)?.id));
    }

    pub fn ui(&mut self, ui: &mut Ui, workspace: &Path, facts: &Facts, actions: &mut Vec<Action>) {
        let row = self.row(facts);
        let side = Frame::new().fill(tokens(ui).panel).inner_margin(16);
        Panel::right("run").resizable(false).exact_size(360.0).frame(side).show(ui, |ui| {
            egui::ScrollArea::vertical()
                .auto_shrink(false)
                .show(ui, |ui| details(ui, workspace, &facts.runs[row], facts, actions));
        });
        screen::strip(ui, "runs tools", |ui| {
            let tools = |ui: &mut Ui| {
                if self.table.tools(ui, "runs").is_some() {
                    let shown: Vec<_> = self.table.order().iter().map(|&at| facts.runs[at].clone()).collect();
                    actions.push(Action::ExportTable("runs", runs_table(workspace, &shown).into()));
                }
                for (name, symbol, form) in
                    [("Replication package…", Icon::Package, Open::Package), ("Merge…", Icon::Merge, Open::Merge)]
                {
                    actions.extend(ui.add(Button::new(name).icon(symbol)).clicked().then_some(Action::Open(form)));
                }
            };
            widgets::bar(ui, |ui| _ = ui.label(muted(ui, count(facts.runs.len(), "run"))), tools);
        });
        if let Some((clicked, _)) = self.table.ui(ui, &facts.runs_table, Some(row)) {
            self.chosen = Some(facts.runs[clicked].id);
        }
    }
}

fn details(ui: &mut Ui, workspace: &Path, run: &Run, facts: &Facts, actions: &mut Vec<Action>) {
    let tokens = tokens(ui);
    let (symbol, color) = match run.status {
        Status::Done => (Icon::CircleCheck, tokens.correct),
        Status::Running => (Icon::Clock, tokens.accent),
        Status::Failed => (Icon::CircleX, tokens.incorrect),
        Status::Cancelled | Status::Interrupted => (Icon::CircleAlert, tokens.unsure),
    };
    widgets::bar(
        ui,
        |ui| _ = ui.heading(format!("Run {} · {}", run.id, run.kind)),
        |ui| widgets::state(ui, (symbol, color), &heading_of(run.status.into())),
    );
    if !run.error.is_empty() {
        widgets::error(ui, &run.error);
    }
    let request = Request::of(run).ok();
    ui.horizontal_wrapped(|ui| {
        let stopped = !matches!(run.status, Status::Done | Status::Running);
        if stopped && ui.add(Button::new("Resume").icon(Icon::Play).primary()).clicked() {
            actions.push(Action::Start(Work::Resume(run.id)));
        }
        if matches!(request, Some(Request::Mine(_)))
            && ui.add(Button::new("Show its triples").icon(Icon::ListChecks)).clicked()
        {
            actions.extend((facts.run != Some(run.id)).then_some(Action::ChooseRun(Some(run.id))));
            actions.push(Action::Show(Screen::Triples));
        }
        let shown_in = match request {
            Some(Request::Suite(_)) => Some((CoverageTab::Files, "Show its coverage", Icon::Gauge)),
            Some(Request::Propose(_)) => Some((CoverageTab::Proposals, "Show its proposals", Icon::FileDiff)),
            Some(Request::Search(_)) => Some((CoverageTab::Searches, "Show its searches", Icon::Dna)),
            _ => None,
        };
        if let Some((tab, name, symbol)) =
            shown_in.filter(|it| run.status == Status::Done || it.0 == CoverageTab::Searches)
            && ui.add(Button::new(name).icon(symbol)).clicked()
        {
            actions.extend([CoverageAction::Choose(Some(run.id), tab), CoverageAction::Show(tab)].map(Action::from));
        }
        if let Some(shown) = request.as_ref().and_then(|request| AbilityAction::shows(request, Some(run.id)))
            && (run.status == Status::Done || run.kind != "metrics")
            && ui.add(Button::new("Show its results").icon(Icon::Grid3x3)).clicked()
        {
            actions.extend([shown.into(), Action::Show(Screen::Ability)]);
        }
        if let Some(request) = &request
            && ui.add(Button::new("Run again").icon(Icon::RotateCcw)).clicked()
        {
            actions.push(Action::repeat(request.clone()));
        }
    });
    if let Some(request) = request {
        section(ui, "Command");
        widgets::command_box(ui, &request.command(workspace));
    }
    let figures =
        run.outcome.as_object().into_iter().flatten().filter(|(name, value)| *name != "run" && !value.is_null());
    for (at, (name, value)) in figures.enumerate() {
        if at == 0 {
            section(ui, "Outcome");
        }
        let text = value
            .as_u64()
            .map(|number| grouped(number as usize))
            .or(value.as_f64().map(|it| format!("{it:.3}")))
            .or(value.as_str().map(Into::into));
        fact(ui, &heading_of(name), &text.unwrap_or_else(|| value.to_string()));
    }
    section(ui, "Record");
    fact(ui, "Started", &iso_time(run.started));
    fact(ui, "Finished", &run.finished.map_or("–".into(), iso_time));
    fact(ui, "Version", &run.version);
    fact(ui, "Input hash", if run.inputs.is_empty() { "–" } else { &run.inputs });
}

fn section(ui: &mut Ui, name: &str) {
    ui.add_space(10.0);
    ui.label(title(name));
}
