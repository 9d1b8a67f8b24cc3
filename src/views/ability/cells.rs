//! The grid of subjects by models, which fills as an experiment runs.

use crate::app::action::Action;
use crate::app::loader::ability::{Experiment, Opened, Selection, Tally};
use crate::app::theme::{self, tokens};
use crate::app::work::Work;
use crate::engine::report::table::Table;
use crate::engine::report::{count, grouped};
use crate::views::widgets::button::Button;
use crate::views::widgets::grid::{Cells, Grid, Place};
use crate::views::widgets::{self, bar, caption, icon, line, meter, muted, paint_line, percent, screen};
use egui::{Align, Rect, TextFormat, Ui, vec2};
use lucide_icons::Icon;

impl Cells for Experiment {
    const CORNER: &str = "Subject";
    const HEIGHT: f32 = 46.0;
    const WIDTH: (f32, f32) = (140.0, 260.0);

    fn rows(&self) -> &[String] {
        &self.labels
    }

    fn columns(&self) -> &[String] {
        &self.arms
    }

    fn about(&self, row: usize) -> &str {
        &self.results.subjects[row].path
    }

    fn value(&self, (subject, arm): Place) -> Option<f64> {
        Some(self.tally(subject, arm)?.score.rate()?.value)
    }

    fn words(&self, (subject, arm): Place) -> String {
        let Some(Tally { score, planned, .. }) = self.tally(subject, arm) else { return "not tried".into() };
        let coverage =
            score.mean_branch.map(|it| format!(", with {} branch coverage", percent(it))).unwrap_or_default();
        format!("{} of {} done, {} passed{coverage}", score.attempts, count(*planned, "attempt"), score.successes)
    }

    /// A bar of those that passed, those that failed, and those under way, out of all that are planned.
    fn paint(&self, ui: &Ui, rect: Rect, (subject, arm): Place) {
        let (tokens, Some(&Tally { score, planned, begun })) = (tokens(ui), self.tally(subject, arm)) else { return };
        let tint = self.value((subject, arm)).filter(|&rate| rate > 0.0).map_or(0.0, |rate| 0.08 + 0.24 * rate as f32);
        ui.painter().rect_filled(rect, 4, tokens.panel.lerp_to_gamma(tokens.correct, tint));
        let inner = rect.shrink2(vec2(10.0, 8.0));
        let (text, track) = (inner.with_max_y(inner.top() + 16.0), inner.with_min_y(inner.bottom() - 4.0));
        let ink = if score.successes > 0 { tokens.text } else { tokens.muted };
        let mut left = match score.attempts {
            0 => line(if begun > 0 { "Under way" } else { "To do" }, theme::regular(12.0), tokens.faint),
            _ => line(&score.successes.to_string(), theme::strong(13.0), ink),
        };
        if score.attempts > 0 {
            let of = format!(" of {} passed", score.attempts);
            left.append(&of, 0.0, TextFormat::simple(theme::regular(12.0), ink));
        }
        paint_line(ui, text, Align::Min, left);
        let right = match score.mean_branch {
            _ if score.attempts < planned => format!("{}/{planned}", score.attempts),
            Some(coverage) if rect.width() > 195.0 => format!("{:.0}% covered", 100.0 * coverage),
            Some(coverage) => format!("{:.0}%", 100.0 * coverage),
            None => String::new(),
        };
        paint_line(ui, text, Align::Max, line(&right, theme::regular(11.5), ink));
        let failed = tokens.hover.lerp_to_gamma(tokens.incorrect, 0.55);
        for (number, color) in [
            (planned, tokens.hover),
            (begun, tokens.accent),
            (score.attempts, failed),
            (score.successes, tokens.correct),
        ] {
            let width = track.width() * number as f32 / planned.max(1) as f32;
            if number > 0 {
                ui.painter().rect_filled(track.with_max_x(track.left() + width), 2, color);
            }
        }
    }
}

/// The cells of the listed subjects.
fn listed(experiment: &Experiment, grid: &Grid) -> Table {
    let mut table = experiment.results.by_subject_table();
    let mut rows = std::mem::take(&mut table.rows).into_iter();
    let tried = |subject| (0..experiment.arms.len()).filter_map(|arm| experiment.tally(subject, arm)).count();
    let mut by_subject: Vec<Vec<_>> =
        (0..experiment.labels.len()).map(|at| rows.by_ref().take(tried(at)).collect()).collect();
    table.rows = grid.order().iter().flat_map(|&subject| std::mem::take(&mut by_subject[subject])).collect();
    table
}

pub fn ui(ui: &mut Ui, grid: &mut Grid, experiment: &Experiment, actions: &mut Vec<Action>) {
    let (mut resumed, mut exports) = (None, false);
    screen::strip(ui, "summary", |ui| {
        let tools = |ui: &mut Ui| {
            exports = ui.add(Button::icon_only(Icon::Download, "Export the grid")).clicked();
            grid.search(ui, "subjects");
        };
        bar(ui, |ui| resumed = summary(ui, experiment), tools);
        if let Some(run) = experiment.stopped().filter(|run| !run.error.is_empty()) {
            widgets::error(ui, &run.error);
        }
    });
    actions.extend(resumed.map(|run| Action::Start(Work::Resume(run))));
    actions.extend(grid.ui(ui, experiment).map(|(subject, arm)| match arm {
        Some(_) => Opened::Attempts(Selection { subject: Some(subject), arm, ..Selection::default() }).into(),
        None => Opened::Class { routed: false, subject }.into(),
    }));
    actions.extend(exports.then(|| Action::ExportTable("success-by-subject", listed(experiment, grid).into())));
}

/// Gives the run to resume.
fn summary(ui: &mut Ui, experiment: &Experiment) -> Option<i64> {
    let Experiment { done, planned, successes, .. } = *experiment;
    ui.add_space(2.0);
    ui.label(match experiment.stopped() {
        Some(_) => icon(Icon::CircleAlert, 15.0, tokens(ui).unsure),
        None if experiment.is_running() => icon(Icon::Clock, 15.0, tokens(ui).accent),
        None => icon(Icon::CircleCheck, 15.0, tokens(ui).correct),
    });
    ui.label(format!("{} of {} done", grouped(done), count(planned, "attempt")));
    if done < planned {
        meter(ui, done as f32 / planned as f32, tokens(ui).accent);
    }
    ui.label(muted(ui, format!("{} gave a suite that passes", grouped(successes))));
    let resumed = experiment.stopped().filter(|_| ui.add(Button::new("Resume").icon(Icon::Play)).clicked());
    ui.add_space(6.0);
    ui.label(caption(ui, "A cell opens its transcripts, and a name its class."));
    resumed.map(|run| run.id)
}
