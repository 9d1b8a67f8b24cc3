//! The modal dialogs, and what they have in common: a title, rows of fields, an error, two buttons.

pub mod ability;
pub mod cache;
pub mod candidates;
pub mod confirm;
pub mod dataset;
pub mod exchange;
pub mod export;
pub mod generator;
pub mod import;
pub mod java;
pub mod labeller;
pub mod mine;
pub mod model_field;
pub mod palette;
pub mod sample;
pub mod suggest;
pub mod train;
pub mod workspace;

mod paths;
mod prompts;

use super::action::Action;
use super::theme::tokens;
use super::work::Work;
use crate::engine::run::Request;
use crate::views::widgets::button::Button;
use crate::views::widgets::{self, caption, form_row as row, muted};
use egui::{Align, Align2, Color32, Id, Key, Layout, Modal, Modifiers, Response, Ui};
use std::path::Path;

#[expect(clippy::large_enum_variant, reason = "there is one for each dialog that closes")]
pub enum Reply {
    Close,
    Do(Action),
}

pub trait Form {
    fn width(&self) -> f32 {
        560.0
    }

    /// About how high it is, which decides how far down the window it begins.
    fn height(&self) -> f32 {
        600.0
    }

    /// Whether it stands over the list, so that the triple beside it can still be read.
    fn is_aside(&self) -> bool {
        false
    }

    /// Whether it shows a text of several lines, in which Enter breaks a line and Escape only leaves the field.
    fn edits_lines(&self) -> bool {
        false
    }

    fn ui(&mut self, ui: &mut Ui, chrome: &mut Chrome) -> Option<Reply>;
}

pub struct Dialog {
    form: Box<dyn Form>,
    chrome: Chrome,
}

/// The parts that every form draws in the same way.
pub struct Chrome {
    /// The form's heading, for a screen reader.
    title: String,
    error: Option<String>,
    focused: bool,
    /// Enter was pressed, and not on a button.
    entered: bool,
}

impl Dialog {
    pub fn new(form: impl Form + 'static) -> Self {
        Self {
            form: Box::new(form),
            chrome: Chrome { title: String::new(), error: None, focused: false, entered: false },
        }
    }

    pub fn refuse(&mut self, reason: String) {
        (self.chrome.error, self.chrome.focused) = (Some(reason), false);
    }

    pub fn show(&mut self, ui: &Ui) -> Option<Reply> {
        let on_button = ui.memory(|memory| memory.focused().is_some()) && !ui.text_edit_focused();
        let editing = self.form.edits_lines();
        self.chrome.entered =
            !on_button && !editing && ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Enter));
        let id = Id::unique("dialog");
        let top = (ui.content_rect().height() - self.form.height()).clamp(48.0, 400.0) / 2.0;
        let (anchor, left, shade) = match self.form.is_aside() {
            true => (Align2::LEFT_TOP, 92.0, 20),
            false => (Align2::CENTER_TOP, 0.0, if ui.visuals().dark_mode { 140 } else { 70 }),
        };
        let modal = Modal::new(id)
            .area(
                Modal::default_area(id)
                    .anchor(anchor, [left, top])
                    .accessible_name(format!("{} dialog", self.chrome.title)),
            )
            .backdrop_color(Color32::from_black_alpha(shade))
            .frame(widgets::card_frame(ui).inner_margin(20).corner_radius(12).shadow(ui.visuals().popup_shadow));
        let height = ui.content_rect().height() - top - 64.0;
        let shown = modal.show(ui, |ui| {
            ui.set_width(self.form.width());
            ui.set_max_height(height);
            ui.spacing_mut().item_spacing.y = 10.0;
            self.form.ui(ui, &mut self.chrome)
        });
        let close = shown.should_close() && !editing;
        shown.inner.or(close.then_some(Reply::Close))
    }
}

impl Chrome {
    fn heading(&mut self, ui: &mut Ui, title: &str, purpose: &str) {
        title.clone_into(&mut self.title);
        ui.heading(title);
        ui.add_space(-4.0);
        ui.label(muted(ui, purpose));
        ui.add_space(2.0);
    }

    /// Gives the keyboard to a text field when the dialog opens, with its text selected.
    fn focus(&mut self, field: &Response) {
        if field.changed() {
            self.error = None;
        }
        if !self.focused && field.enabled() {
            field.request_focus();
            let mut state = egui::TextEdit::load_state(&field.ctx, field.id).unwrap_or_default();
            let all = [0, usize::MAX].map(egui::text::CCursor::new);
            state.cursor.set_char_range(Some(egui::text::CCursorRange::two(all[0], all[1])));
            state.store(&field.ctx, field.id);
            self.focused = true;
        }
    }

    /// Fields that scroll once they would push the buttons out of the window.
    fn scrolled(&self, ui: &mut Ui, fields: impl FnOnce(&mut Ui)) {
        self.scrolled_above(ui, 0.0, fields);
    }

    /// The same with something of this height between them and the command.
    fn scrolled_above(&self, ui: &mut Ui, below: f32, fields: impl FnOnce(&mut Ui)) {
        let foot = below + if self.error.is_some() { 250.0 } else { 180.0 };
        let area = egui::ScrollArea::vertical().max_height(ui.available_height() - foot).auto_shrink([false, true]);
        area.show(ui, |ui| {
            egui::Frame::new().inner_margin(egui::Margin { right: 12, ..Default::default() }).show(ui, fields)
        });
    }

    /// Finishes a form that starts a request, once it is complete enough to make one.
    fn run(&self, ui: &mut Ui, verb: &str, workspace: &Path, request: Option<Request>) -> Option<Reply> {
        let command = request.as_ref().map(|request| request.command(workspace));
        self.finish(ui, verb, command, request.map(|request| Action::Start(Work::Run(request))))
    }

    /// The error, the command that does the same, and the buttons. With no action, the form is incomplete.
    fn finish(&self, ui: &mut Ui, verb: &str, command: Option<String>, action: Option<Action>) -> Option<Reply> {
        if let Some(command) = command {
            ui.add_space(2.0);
            ui.label(caption(ui, "The same from the command line"));
            ui.add_space(-6.0);
            let area = egui::ScrollArea::vertical().id_salt("command").max_height(100.0).min_scrolled_height(100.0);
            area.show(ui, |ui| widgets::command_box(ui, &command));
        }
        if let Some(error) = &self.error {
            widgets::error(ui, error);
        }
        ui.add_space(2.0);
        let buttons = |ui: &mut Ui| {
            let submitted = ui.add_enabled(action.is_some(), Button::new(verb).primary()).clicked() || self.entered;
            let cancelled = ui.add(Button::new("Cancel")).clicked();
            if cancelled { Some(Reply::Close) } else { action.filter(|_| submitted).map(Reply::Do) }
        };
        ui.with_layout(Layout::right_to_left(Align::Min), buttons).inner
    }
}

fn name_row(ui: &mut Ui, name: &mut String) -> Response {
    row(ui, "Name", |ui| ui.add(widgets::text_field(name, "Made up if left empty")).accessible_name("Name"))
}

/// What was typed into a field that may be left empty.
fn given(text: &str) -> Option<String> {
    Some(text.trim().to_owned()).filter(|text| !text.is_empty())
}

/// What was typed as a list with commas.
fn names(text: &str) -> Vec<String> {
    text.split(',').filter_map(given).collect()
}

/// A list that the arrow keys move through. Gives the entry that was clicked, or chosen with Enter.
fn choose(
    ui: &mut Ui,
    chrome: &Chrome,
    cursor: &mut usize,
    (count, height): (usize, f32),
    mut draw: impl FnMut(&mut Ui, usize) -> String,
) -> Option<usize> {
    let pressed = |key| ui.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key));
    let (down, up) = (pressed(Key::ArrowDown), pressed(Key::ArrowUp));
    *cursor = (*cursor + down).saturating_sub(up).min(count.checked_sub(1)?);
    let mut chosen = chrome.entered.then_some(*cursor);
    let area = egui::ScrollArea::vertical().max_height(400.0).min_scrolled_height(400.0).animated(false);
    area.show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        for at in 0..count {
            let (rect, response) = ui.allocate_exact_size(egui::vec2(ui.available_width(), height), egui::Sense::CLICK);
            if at == *cursor || response.hovered() {
                ui.painter().rect_filled(rect, 6, if at == *cursor { tokens(ui).selected } else { tokens(ui).control });
            }
            if at == *cursor && down + up > 0 {
                response.scroll_to_me(None);
            }
            let inside = egui::UiBuilder::new().max_rect(rect.shrink2(egui::vec2(10.0, 0.0)));
            let name = draw(&mut ui.new_child(inside.layout(Layout::left_to_right(Align::Center))), at);
            response.widget_info(|| egui::WidgetInfo::selected(egui::Role::ListItem, true, at == *cursor, &name));
            chosen = chosen.or(response.clicked().then_some(at));
        }
    });
    chosen
}
