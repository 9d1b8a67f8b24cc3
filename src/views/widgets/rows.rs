//! The parts of a virtual table: a header that sorts, and rows of which only the visible exist.

use super::{line, paint_icon, paint_line};
use crate::app::theme::{self, tokens};
use egui::scroll_area::ScrollBarVisibility;
use egui::{Align, Rangef, Rect, Response, Role, ScrollArea, Sense, Ui, UiBuilder, WidgetInfo, pos2, vec2};
use lucide_icons::Icon;

pub const HEADER_HEIGHT: f32 = 30.0;
const MARGIN: f32 = 14.0;
const GAP: f32 = 14.0;

#[derive(Clone, Copy)]
pub enum Width {
    Fixed(f32),
    /// A share of what the fixed columns leave.
    Share(f32),
}

/// Where each column lies.
pub fn columns(within: Rangef, widths: &[Width]) -> Vec<Rangef> {
    let (fixed, shares) = widths.iter().fold((0.0, 0.0), |(fixed, shares), width| match width {
        Width::Fixed(points) => (fixed + points, shares),
        Width::Share(share) => (fixed, shares + share),
    });
    let free = (room(within.span(), widths.len()) - fixed).max(0.0);
    let mut left = within.min + MARGIN;
    let place = |width: &Width| {
        let width = match width {
            Width::Fixed(points) => *points,
            Width::Share(share) => free * share / shares,
        };
        left += width + GAP;
        Rangef::new(left - width - GAP, left - GAP)
    };
    widths.iter().map(place).collect()
}

/// For columns of these widths, which may not fit: all but the first scroll sideways, far enough to show the one at
/// `reveal`. A column that is out of view has a place of no width.
pub fn sideways<R>(
    ui: &mut Ui,
    widths: &[f32],
    reveal: Option<usize>,
    draw: impl FnOnce(&mut Ui, &[Rangef]) -> R,
) -> R {
    let outer = ui.available_rect_before_wrap();
    let mut places = columns(outer.x_range(), &widths.iter().map(|&width| Width::Fixed(width)).collect::<Vec<_>>());
    let beyond = |column: usize| (places[column].max + MARGIN - outer.right()).max(0.0);
    let hidden = beyond(places.len() - 1);
    if hidden < 0.5 || places.len() < 2 {
        return draw(ui, &places);
    }
    let mut area = ScrollArea::horizontal().auto_shrink(false);
    // egui would draw the bar at the page's edge while the table's own is scrolled out of sight.
    if outer.bottom() > ui.clip_rect().bottom() + 4.0 {
        area = area.scroll_bar_visibility(ScrollBarVisibility::AlwaysHidden);
    }
    if let Some(column) = reveal {
        area = area.horizontal_scroll_offset(beyond(column));
    }
    let scrolled = area.show_viewport(ui, |ui, viewport| {
        ui.set_min_width(outer.width() + hidden);
        let start = places[1].min;
        let shifts = places[1..].iter().map(|place| place.min - start);
        let shift =
            shifts.reduce(|shift, next| if shift < viewport.left() - 0.5 { next } else { shift }).unwrap_or(0.0);
        for place in &mut places[1..] {
            let moved = Rangef::new(place.min - shift, place.max - shift);
            *place = if (start - 0.5..outer.right()).contains(&moved.min) { moved } else { Rangef::point(start) };
        }
        draw(&mut ui.new_child(UiBuilder::new().max_rect(outer)), &places)
    });
    scrolled.inner
}

/// What the margins and the gaps between so many columns leave of a width.
pub fn room(width: f32, columns: usize) -> f32 {
    width - 2.0 * MARGIN - GAP * (columns as f32 - 1.0)
}

/// A column, and whether it runs downwards.
pub type Sort = Option<(usize, bool)>;

/// A click on a name sorts upwards, then downwards, then not at all.
pub fn header(ui: &mut Ui, places: &[Rangef], names: &[(impl AsRef<str>, Align)], sort: &mut Sort) {
    explained_header(ui, places, names, sort, |_| "");
}

/// The same with a tooltip on each column that `about` has words for.
pub fn explained_header<'a>(
    ui: &mut Ui,
    places: &[Rangef],
    names: &[(impl AsRef<str>, Align)],
    sort: &mut Sort,
    about: impl Fn(usize) -> &'a str,
) {
    let tokens = tokens(ui);
    let (rect, whole) = ui.allocate_exact_size(vec2(ui.available_width(), HEADER_HEIGHT), Sense::hover());
    for (at, (place, (name, align))) in
        places.iter().zip(names).enumerate().filter(|(_, (place, _))| place.span() > 0.0)
    {
        let (name, mut cell) = (name.as_ref(), Rect::from_x_y_ranges(*place, rect.y_range()));
        let response = ui.interact(cell.expand2(vec2(GAP / 2.0, 0.0)), whole.id.with(at), Sense::click());
        response.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Sort by {name}")));
        let descending = sort.filter(|(column, _)| *column == at).map(|(_, descending)| descending);
        if response.clicked() {
            *sort = (descending != Some(true)).then_some((at, descending.is_some()));
        }
        let lit = descending.is_some() || response.hovered() || response.has_focus();
        let color = if lit { tokens.text } else { tokens.faint };
        let job = line(name, theme::strong(11.5), color);
        let text_width = ui.painter().layout_job(job.clone()).size().x.min(cell.width());
        let narrow = cell.width() < 24.0;
        let arrow = match align {
            _ if narrow => cell.center().x,
            Align::Max => cell.right() - text_width - 8.0,
            Align::Center => cell.center().x + text_width / 2.0 + 8.0,
            Align::Min => cell.left() + text_width + 8.0,
        };
        if descending.is_some() || narrow {
            let icon = descending.map_or(Icon::ArrowUpDown, |down| if down { Icon::ArrowDown } else { Icon::ArrowUp });
            paint_icon(ui, pos2(arrow, rect.center().y), icon, 12.0, color);
        }
        cell.max.x += 0.5;
        let is_cut = narrow || paint_line(ui, cell, *align, job);
        if !about(at).is_empty() {
            response.on_hover_text(about(at));
        } else if is_cut {
            response.on_hover_text(name);
        }
    }
    ui.painter().hline(rect.x_range(), rect.bottom() - 0.5, (1.0, tokens.border));
}

/// Scrolls by rows. egui's own scroll area counts points in `f32`, which cannot address a million rows.
#[derive(Default)]
pub struct Rows {
    /// The row at the top edge, with its fraction.
    top: f64,
    visible: f64,
    reveal: Option<usize>,
}

impl Rows {
    pub fn top(&self) -> usize {
        self.top as usize
    }

    pub fn page(&self) -> usize {
        (self.visible as usize).max(1)
    }

    /// Brings a row into view when next drawn, with a little of what is around it.
    pub fn reveal(&mut self, row: usize) {
        self.reveal = Some(row);
    }

    /// Fills the available space. `draw` gets each visible row, with its background painted.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        (count, height): (usize, f32),
        selected: Option<usize>,
        mut draw: impl FnMut(&Ui, usize, Response),
    ) {
        let tokens = tokens(ui);
        let (rect, area) = ui.allocate_exact_size(ui.available_size(), Sense::hover());
        self.visible = f64::from(rect.height() / height);
        let last_top = (count as f64 - self.visible).max(0.0);
        if let Some(row) = self.reveal.take() {
            let (row, context) = (row as f64, ((self.visible - 1.0) / 2.0).clamp(0.0, 2.0));
            self.top = self.top.max(row + 1.0 + context - self.visible).min(row - context);
        }
        if ui.rect_contains_pointer(rect) {
            let wheel = f64::from(ui.input(|input| input.smooth_scroll_delta.y) / height);
            // At either end, the wheel is left to the page around the table.
            if (wheel > 0.0 && self.top > 0.0) || (wheel < 0.0 && self.top < last_top) {
                self.top -= wheel;
                ui.input_mut(|input| input.smooth_scroll_delta.y = 0.0);
            }
        }
        self.top = self.top.clamp(0.0, last_top);

        let mut inner = ui.new_child(UiBuilder::new().max_rect(rect));
        inner.shrink_clip_rect(rect);
        for row in self.top()..count.min((self.top + self.visible).ceil() as usize) {
            let y = rect.top() + ((row as f64 - self.top) as f32 * height).round();
            let place = Rect::from_x_y_ranges(rect.x_range(), y..=y + height);
            let response = inner.interact(place, area.id.with(row), Sense::CLICK);
            if selected == Some(row) {
                inner.painter().rect_filled(place, 0, tokens.selected);
                inner.painter().rect_filled(place.with_max_x(place.left() + 2.0), 0, tokens.accent);
            } else if response.hovered() {
                inner.painter().rect_filled(place, 0, tokens.control);
            }
            inner.painter().hline(place.x_range(), place.bottom() - 0.5, (1.0, tokens.border.gamma_multiply(0.45)));
            draw(&inner, row, response);
        }
        if last_top > 0.0 {
            self.scroll_bar(&inner, area.id.with("bar"), rect, last_top);
        }
    }

    fn scroll_bar(&mut self, ui: &Ui, id: egui::Id, rect: Rect, last_top: f64) {
        let track = rect.with_min_x(rect.right() - 11.0).shrink2(vec2(0.0, 2.0));
        let length = (track.height() * (self.visible / (last_top + self.visible)) as f32).max(28.0);
        let travel = (track.height() - length).max(1.0);
        let start = track.top() + travel * (self.top / last_top) as f32;
        let handle = Rect::from_x_y_ranges(track.x_range(), start..=start + length);
        let response = ui.interact(track, id, Sense::DRAG);
        match response.interact_pointer_pos() {
            Some(pointer) if response.drag_started() && !handle.y_range().contains(pointer.y) => {
                self.top = last_top * f64::from((pointer.y - track.top() - length / 2.0) / travel);
                ui.request_repaint();
            }
            _ => self.top += last_top * f64::from(response.drag_delta().y / travel),
        }
        self.top = self.top.clamp(0.0, last_top);
        let lit = response.hovered() || response.dragged();
        let color = tokens(ui).faint.gamma_multiply(if lit { 0.9 } else { 0.45 });
        ui.painter().rect_filled(handle.shrink2(vec2(if lit { 2.0 } else { 3.5 }, 0.0)), 4, color);
    }
}
