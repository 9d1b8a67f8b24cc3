//! What another program printed, and how a run of it ended.

use super::{code, copy};
use crate::app::theme::{self, RADIUS, tokens};
use crate::engine::runner::Outcome;
use egui::{Align, Color32, Frame, Label, Layout, ScrollArea, Ui};
use lucide_icons::Icon;

/// Laying out more would slow the frame. All of it is copied.
const MOST_BYTES: usize = 20_000;

/// The text with its lines as they are, in a box that scrolls once it is `height` high.
pub fn ui(ui: &mut Ui, text: &str, height: f32) {
    let tokens = tokens(ui);
    Frame::new().fill(tokens.background).corner_radius(RADIUS).inner_margin(8).show(ui, |ui| {
        ui.with_layout(Layout::right_to_left(Align::Min), |ui| {
            copy(ui, "Copy the message", text);
            ui.with_layout(Layout::top_down(Align::Min), |ui| {
                let shown = &text[..text.floor_char_boundary(MOST_BYTES)];
                let area = ScrollArea::vertical().id_salt(shown).max_height(height).min_scrolled_height(height);
                area.auto_shrink([false, true]).show(ui, |ui| {
                    ui.add_space(6.0);
                    ui.add(Label::new(code::unligated(shown, theme::mono(11.5), tokens.text)).wrap().selectable(true));
                });
            });
        });
    });
}

/// An outcome's icon and colour.
pub fn look(ui: &Ui, outcome: Outcome) -> (Icon, Color32) {
    let tokens = tokens(ui);
    match outcome {
        Outcome::Passed => (Icon::Check, tokens.correct),
        Outcome::Failed => (Icon::X, tokens.incorrect),
        Outcome::DidNotCompile => (Icon::Ban, tokens.incorrect),
        Outcome::TimedOut => (Icon::TimerOff, tokens.unsure),
        Outcome::Crashed => (Icon::Zap, tokens.incorrect),
        Outcome::Skipped => (Icon::SkipForward, tokens.faint),
    }
}
