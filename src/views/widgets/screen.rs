//! The parts of a screen that has tabs, and a loader behind it.

use super::button::Button;
use super::{bar, caption, empty, meter, sentence};
use crate::app::action::{Action, Open};
use crate::app::theme::tokens;
use crate::engine::progress::Progress;
use egui::{Frame, Margin, Panel, Ui};
use lucide_icons::Icon;
use std::time::Duration;

/// A row across the top, which stays while the rest scrolls.
pub fn strip(ui: &mut Ui, name: &'static str, contents: impl FnOnce(&mut Ui)) {
    Panel::top(name).resizable(false).frame(Frame::new().inner_margin(Margin::symmetric(12, 8))).show(ui, contents);
}

/// The strip with the pickers and the tabs, and from the right the buttons that open forms.
pub fn head(
    ui: &mut Ui,
    tools: &[(&str, Icon, Open)],
    actions: &mut Vec<Action>,
    left: impl FnOnce(&mut Ui, &mut Vec<Action>),
) {
    let mut asked = None;
    let buttons = |ui: &mut Ui| {
        ui.spacing_mut().item_spacing.x = 6.0;
        for &(name, icon, dialog) in tools {
            asked = asked.or(ui.add(Button::new(name).icon(icon)).clicked().then_some(dialog));
        }
    };
    strip(ui, "tabs", |ui| bar(ui, |ui| left(ui, actions), buttons));
    actions.extend(asked.map(Action::Open));
}

/// Each tab has a name and a key. Gives the one that was clicked.
pub fn tabs<T: Copy + PartialEq>(ui: &mut Ui, shown: T, tabs: &[(T, &str, &str)]) -> Option<T> {
    ui.add_space(4.0);
    ui.spacing_mut().item_spacing.x = 2.0;
    tabs.iter().fold(None, |clicked, &(tab, name, key)| {
        clicked.or(ui.add(Button::new(name).key(key).quiet().selected(shown == tab)).clicked().then_some(tab))
    })
}

pub fn unreadable(ui: &mut Ui, failure: &str, actions: &mut Vec<Action>) {
    empty(ui, Icon::TriangleAlert, "This cannot be read", &sentence(failure), |ui| {
        actions.extend(ui.add(Button::new("Try again")).clicked().then_some(Action::Refresh));
    });
}

/// Stands in for what the loader has not finished.
pub fn waiting(ui: &mut Ui, what: &str, progress: &Progress) {
    ui.vertical_centered(|ui| {
        ui.add_space((ui.available_height() * 0.45 - 20.0).max(0.0));
        ui.label(caption(ui, what));
        meter(ui, progress.fraction() as f32, tokens(ui).accent);
    });
    ui.request_repaint_after(Duration::from_millis(100));
}

/// Shows a condition on a list, and tells whether the user dropped it.
pub fn dropped(ui: &mut Ui, condition: &str) -> bool {
    ui.add(Button::new(condition).icon(Icon::X).quiet().selected(true)).on_hover_text(condition).clicked()
}
