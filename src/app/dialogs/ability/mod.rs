//! The forms of the ability study.

mod contenders;
mod experiment;
mod metrics;
mod route;
mod table;

pub use experiment::Experiment;
pub use metrics::Metrics;
pub use route::Route;
pub use table::Table;

use super::row;
use crate::app::loader::Inquiry;
use crate::app::theme::{RADIUS, tokens};
use crate::views::widgets::{icon, sentence, text_field};
use egui::{Frame, Label, RichText, Ui};
use lucide_icons::Icon;

const WIDTH: f32 = 700.0;
/// What a forecast takes of a form's height.
const FORECAST_HEIGHT: f32 = 76.0;

fn classes_row(ui: &mut Ui, classes: &mut String) {
    let hint = "Every top-level class with code, or some names with commas";
    row(ui, "Classes", |ui| ui.add(text_field(classes, hint)).accessible_name("Classes"));
}

/// What a run is expected to do, or why it cannot start. `lack` is what the form still needs, if anything.
fn forecast<Q: Clone + PartialEq + Send + 'static, A: Send + 'static>(
    ui: &mut Ui,
    inquiry: &Inquiry<Q, A>,
    lack: Option<&str>,
    words: impl Fn(&A) -> &str,
) {
    let tokens = tokens(ui);
    let (symbol, color, text) = match (lack, inquiry.answer.as_ref().filter(|_| !inquiry.is_busy())) {
        (Some(lack), _) => (Icon::Info, tokens.faint, RichText::new(sentence(lack)).color(tokens.muted)),
        (None, None) => (Icon::Clock, tokens.faint, RichText::new("Looking at the classes…").color(tokens.muted)),
        (None, Some(Ok(answer))) => (Icon::Calculator, tokens.accent, words(answer).into()),
        (None, Some(Err(error))) => (Icon::CircleAlert, tokens.incorrect, sentence(error).into()),
    };
    Frame::new().fill(color.gamma_multiply(0.12)).corner_radius(RADIUS).inner_margin(10).show(ui, |ui| {
        ui.take_available_width();
        ui.horizontal_top(|ui| {
            ui.label(icon(symbol, 16.0, color));
            ui.add(Label::new(text).wrap().selectable(true));
        });
    });
}
