//! A page of cards that scrolls.

use super::button::Button;
use super::{bar, caption, card, icon, muted, title};
use crate::app::action::Action;
use crate::app::theme::{self, tokens};
use crate::engine::report::figure::Drawing;
use egui::style::ScrollAnimation;
use egui::{Frame, Key, Label, RichText, ScrollArea, Ui, vec2};
use lucide_icons::Icon;
use std::sync::Arc;

const GAP: f32 = 12.0;

pub fn page(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    let spaced = |ui: &mut Ui| {
        ui.spacing_mut().item_spacing = vec2(GAP, GAP);
        scroll_by_keys(ui);
        contents(ui);
    };
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| Frame::new().inner_margin(16).show(ui, spaced));
}

pub(super) fn scroll_by_keys(ui: &Ui) {
    if !ui.text_edit_focused() && ui.memory(|memory| memory.top_modal_layer().is_none()) {
        turn_pages(ui);
    }
}

/// Page Up, Page Down, Home and End scroll the area that `ui` is in.
pub fn turn_pages(ui: &Ui) {
    let (screenful, whole) = (0.85 * ui.clip_rect().height(), 1e6);
    let keys = [(Key::PageUp, screenful), (Key::PageDown, -screenful), (Key::Home, whole), (Key::End, -whole)];
    let pressed = keys.into_iter().find(|(key, _)| ui.input(|input| input.key_pressed(*key)));
    if let Some((_, distance)) = pressed {
        ui.scroll_with_delta_animation(vec2(0.0, distance), ScrollAnimation::none());
    }
}

pub fn heading(text: &str) -> impl FnOnce(&mut Ui) {
    move |ui| _ = ui.label(title(text))
}

/// Exactly `height`, whatever goes in it, so that cards side by side end together.
pub fn area<R>(ui: &mut Ui, height: f32, contents: impl FnOnce(&mut Ui) -> R) -> R {
    let (_, rect) = ui.allocate_space(vec2(ui.available_width(), height));
    let mut inner = ui.new_child(egui::UiBuilder::new().max_rect(rect));
    inner.spacing_mut().item_spacing = vec2(8.0, 8.0);
    contents(&mut inner)
}

/// A card with one large figure, and `tools` beside its name.
pub fn tile(ui: &mut Ui, (symbol, name): (Icon, &str), figure: &str, remark: &str, tools: impl FnOnce(&mut Ui)) {
    card(ui, |ui| {
        ui.spacing_mut().item_spacing = vec2(6.0, 2.0);
        let name = |ui: &mut Ui| {
            ui.label(icon(symbol, 15.0, tokens(ui).accent));
            ui.label(muted(ui, name));
        };
        bar(ui, name, tools);
        ui.add(Label::new(RichText::new(figure).font(theme::strong(26.0))).truncate());
        ui.add(Label::new(caption(ui, remark)).truncate());
    });
}

/// The button that exports a figure, to a file called `name`.
pub fn export(ui: &mut Ui, name: &'static str, figure: &(impl Drawing + Clone + 'static)) -> Option<Action> {
    let button = ui.add(Button::icon_only(Icon::Download, &format!("Export {}", name.replace('-', " "))));
    button.clicked().then(|| Action::ExportFigure(name, Arc::new(figure.clone())))
}
