//! What the plots share: their look, and picking one of their marks by pointer or by keyboard.

use crate::app::theme::{self, RADIUS, tokens};
use crate::engine::report::scale::Scale;
use egui::{CursorIcon, EventFilter, Key, Response, RichText, Role, StrokeKind, Ui, WidgetInfo};
use egui_plot::{AxisHints, GridInput, GridMark, Plot};

/// Ctrl with the wheel zooms across, and a double click resets. The bounds are remembered, so the
/// plot starts afresh whenever `shape` changes.
pub fn new<'a>(ui: &Ui, name: &str, shape: [f64; 4]) -> Plot<'a> {
    let plot = Plot::new(name)
        .grid_color(tokens(ui).border)
        .show_background(false)
        .show_x(false)
        .show_y(false)
        .show_crosshair(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false)
        .allow_zoom([true, false])
        .allow_drag([true, false])
        .default_x_bounds(shape[0], shape[1])
        .default_y_bounds(shape[2], shape[3]);
    let memory = ui.scope_id().with(name);
    let changed = ui.data_mut(|data| std::mem::replace(data.get_temp_mut_or(memory, shape), shape)) != shape;
    if changed { plot.reset() } else { plot }
}

pub fn axis<'a>(ui: &Ui, hints: AxisHints<'a>, title: &str) -> AxisHints<'a> {
    let title = RichText::new(title).font(theme::regular(11.5)).color(tokens(ui).faint);
    hints.label(title).tick_label_font(theme::regular(11.5)).tick_label_color(tokens(ui).muted)
}

/// Round ticks for whatever part of an axis is in view, no closer than `least`.
pub fn ticks(input: &GridInput, least: f64) -> Vec<GridMark> {
    let scale = Scale::between(input.bounds.0, input.bounds.1);
    let scale = Scale { step: scale.step.max(least), ..scale };
    scale.ticks().take(200).map(|value| GridMark { value, step_size: scale.step }).collect()
}

/// Which of a plot's `count` marks the left and right arrows have come to, while it has the focus.
pub fn keyed(ui: &Ui, response: &Response, name: &str, count: usize) -> Option<usize> {
    response.widget_info(|| WidgetInfo::labeled(Role::Figure, true, name));
    let last = count.checked_sub(1).filter(|_| response.has_focus())?;
    let filter = EventFilter { horizontal_arrows: true, ..EventFilter::default() };
    ui.memory_mut(|memory| memory.set_focus_lock_filter(response.id, filter));
    ui.painter().rect_stroke(response.rect, RADIUS, (1.5, tokens(ui).accent), StrokeKind::Outside);
    if response.gained_focus() {
        response.scroll_to_me(None);
    }
    let (right, left) = ui.input(|input| (input.num_presses(Key::ArrowRight), input.num_presses(Key::ArrowLeft)));
    ui.data_mut(|data| {
        let place: &mut usize = data.get_temp_mut_or_default(response.id.with("mark"));
        *place = (*place + right).saturating_sub(left).min(last);
        Some(*place)
    })
}

/// Says what the mark in hand is, and tells whether it was clicked, or chosen with Enter.
pub fn offer(response: Response, hint: String) -> bool {
    if !response.hovered() {
        response.show_tooltip_text(&hint);
    }
    response.on_hover_cursor(CursorIcon::PointingHand).on_hover_text_at_pointer(hint).clicked()
}
