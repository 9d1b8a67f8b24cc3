//! One file's part of a patch.

use crate::app::loader::coverage::PatchLine;
use crate::app::theme::{self, tokens};
use crate::views::widgets::{code, paint_line};
use egui::{Align, Align2, Role, ScrollArea, Sense, Ui, WidgetInfo, vec2};

const ROW_HEIGHT: f32 = 19.0;

#[derive(Default)]
pub struct PatchView {
    /// The proposal that it was last scrolled for.
    shown: Option<usize>,
}

impl PatchView {
    /// Fills the available space. For a new proposal, it scrolls to the line `number`, where that test begins.
    pub fn ui(&mut self, ui: &mut Ui, lines: &[PatchLine], (proposal, number): (usize, u32)) {
        let mut area = ScrollArea::vertical().auto_shrink(false).min_scrolled_height(0.0);
        if self.shown.replace(proposal) != Some(proposal) {
            let first = lines.iter().position(|line| line.number >= number).unwrap_or(0);
            area = area.vertical_scroll_offset(first.saturating_sub(2) as f32 * ROW_HEIGHT);
        }
        ui.spacing_mut().item_spacing = egui::Vec2::ZERO;
        area.show_rows(ui, ROW_HEIGHT, lines.len(), |ui, visible| lines[visible].iter().for_each(|it| row(ui, it)));
    }
}

fn row(ui: &mut Ui, PatchLine { number, sign, text }: &PatchLine) {
    let tokens = tokens(ui);
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::hover());
    if *sign == '@' {
        ui.painter().hline(rect.x_range(), rect.center().y, (1.0, tokens.border));
        return;
    }
    response.widget_info(|| WidgetInfo::labeled(Role::Code, true, format!("{sign}{text}")));
    let (tint, ink) = match sign {
        '+' => (tokens.correct, tokens.text),
        '-' => (tokens.incorrect, tokens.text),
        _ => (egui::Color32::TRANSPARENT, tokens.muted),
    };
    ui.painter().rect_filled(rect, 0, tint.gamma_multiply(0.14));
    let at = |x| rect.left_center() + vec2(x, 0.0);
    if *sign != '+' {
        ui.painter().text(at(40.0), Align2::RIGHT_CENTER, number, theme::mono(11.0), tokens.faint);
    }
    ui.painter().text(at(54.0), Align2::CENTER_CENTER, sign, theme::mono(12.0), tint);
    let job = code::unligated(&text[..text.floor_char_boundary(400)], theme::mono(12.0), ink);
    if paint_line(ui, rect.with_min_x(rect.left() + 66.0), Align::Min, job) {
        response.on_hover_text(text.trim());
    }
}
