//! The correlations of each metric with each model's outcome, as the cells of a grid.

use crate::app::loader::ability::Analysed;
use crate::app::theme::{self, tokens};
use crate::engine::ability::analysis::Correlation;
use crate::engine::metrics;
use crate::engine::report::matrix;
use crate::views::widgets::grid::{Cells, Place};
use crate::views::widgets::{caption, line, paint_line};
use egui::{Align, Color32, Rect, Sense, Ui, vec2};

/// A p or a q.
pub fn chance(value: Option<f64>) -> String {
    match value {
        None => "–".into(),
        Some(..0.001) => "<0.001".into(),
        Some(value) => format!("{value:.3}"),
    }
}

/// The figure's scale has white in its middle, which would glare on a dark ground.
fn colour(ui: &Ui, r: f64) -> Color32 {
    let on_paper = |r| {
        let [red, green, blue] = matrix::colour(r);
        Color32::from_rgb(red, green, blue)
    };
    match ui.visuals().dark_mode {
        true => tokens(ui).control.lerp_to_gamma(on_paper(0.88 * r.signum()), r.abs() as f32),
        false => on_paper(r),
    }
}

/// From the right.
pub fn scale(ui: &mut Ui) {
    const STEPS: u8 = 24;
    ui.label(caption(ui, "+1"));
    let (rect, _) = ui.allocate_exact_size(vec2(72.0, 8.0), Sense::hover());
    for step in 0..STEPS {
        let share = f32::from(step) / f32::from(STEPS);
        let r = 2.0 * f64::from(step) / f64::from(STEPS - 1) - 1.0;
        ui.painter().rect_filled(rect.with_min_x(rect.left() + share * rect.width()), 0, colour(ui, r));
    }
    ui.label(caption(ui, "−1"));
}

impl Analysed {
    fn correlation(&self, (metric, model): Place) -> &Correlation {
        &self.study.analyses[model].correlations[metric]
    }
}

impl Cells for Analysed {
    const CORNER: &str = "Metric";
    const HEIGHT: f32 = 38.0;
    const WIDTH: (f32, f32) = (106.0, 220.0);

    fn rows(&self) -> &[String] {
        &self.matrix.rows
    }

    fn columns(&self) -> &[String] {
        &self.matrix.columns
    }

    fn about(&self, row: usize) -> &str {
        metrics::about(&self.matrix.rows[row])
    }

    fn weight(&self, row: usize) -> f64 {
        self.strengths[row].unwrap_or(-1.0)
    }

    fn value(&self, place: Place) -> Option<f64> {
        self.correlation(place).r
    }

    fn words(&self, place: Place) -> String {
        let Correlation { n, r, p, subject_p, subject_q, .. } = self.correlation(place);
        let Some(r) = r else { return "no correlation; the warnings say why".into() };
        let over = if p == subject_p { "" } else { " The p and q are those of each subject's means." };
        format!("{} {r:.3}, p {}, q {}, n {n}.{over}", self.matrix.value_title, chance(*subject_p), chance(*subject_q))
    }

    fn paint(&self, ui: &Ui, rect: Rect, place: Place) {
        let (tokens, correlation) = (tokens(ui), self.correlation(place));
        let Some(entry) = self.matrix.cell(place.0, place.1) else {
            paint_line(ui, rect, Align::Center, line("–", theme::regular(12.0), tokens.faint));
            return;
        };
        ui.painter().rect_filled(rect, 4, colour(ui, entry.value));
        let ink = if entry.is_dark() { Color32::WHITE } else { tokens.text };
        let (upper, lower) = rect.shrink2(vec2(0.0, 3.0)).split_top_bottom_at_fraction(0.55);
        let r = entry.label() + if entry.marked { " *" } else { "" };
        paint_line(ui, upper, Align::Center, line(&r, theme::strong(12.5), ink));
        let tests = format!("p {}  q {}", chance(correlation.subject_p), chance(correlation.subject_q));
        paint_line(ui, lower, Align::Center, line(&tests, theme::regular(10.5), ink));
    }
}
