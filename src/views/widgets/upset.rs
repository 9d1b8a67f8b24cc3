//! Draws an UpSet plot.

use super::{line, paint_line, plot};
use crate::app::theme::{self, tokens};
use crate::engine::report::grouped;
use crate::engine::report::upset::{Intersection, UpSet};
use egui::{Align, Align2, Rect, Sense, Ui, pos2, vec2};

const ROW: f32 = 20.0;
const BARS_HEIGHT: f32 = 140.0;
const SIZES_WIDTH: f32 = 130.0;

/// Gives the intersection that was chosen.
pub fn ui<'u>(ui: &mut Ui, upset: &'u UpSet, opens: &str) -> Option<&'u Intersection> {
    let (tokens, small, (largest_set, largest)) = (tokens(ui), theme::regular(11.5), upset.peaks());
    let size = vec2(ui.available_width(), BARS_HEIGHT + 6.0 + ROW * upset.sets.len() as f32);
    let (rect, response) = ui.allocate_exact_size(size, Sense::click());
    let name = |text: &str| line(text, theme::regular(12.0), tokens.muted);
    let names = upset.sets.iter().map(|set| &set.name).chain([&upset.value_title]);
    let widest = names.map(|text| ui.painter().layout_job(name(text)).size().x).fold(0.0, f32::max);
    let left = rect.left() + (widest + 14.0).min(rect.width() / 3.0);
    let column = ((rect.right() - SIZES_WIDTH - left) / upset.intersections.len().max(1) as f32).min(72.0);
    let (base, right) = (rect.top() + BARS_HEIGHT, left + column * upset.intersections.len() as f32);
    let row = |set: usize| base + 6.0 + ROW * (set as f32 + 0.5);

    let pointer = response.hover_pos().filter(|pointer| (left..right).contains(&pointer.x));
    let keyed = plot::keyed(ui, &response, &upset.title, upset.intersections.len());
    let chosen = pointer.map(|pointer| ((pointer.x - left) / column) as usize).or(keyed);
    let painter = ui.painter();
    let title = |x, y, anchor, text: &str| painter.text(pos2(x, y), anchor, text, small.clone(), tokens.faint);
    title(left - 12.0, base - BARS_HEIGHT / 2.0, Align2::RIGHT_CENTER, &upset.value_title);
    title(right + 12.0, base, Align2::LEFT_BOTTOM, "In all");
    for (at, set) in upset.sets.iter().enumerate() {
        let band = Rect::from_x_y_ranges(left..=right, row(at) - ROW / 2.0..=row(at) + ROW / 2.0);
        if at % 2 == 0 {
            painter.rect_filled(band, 3, tokens.control.gamma_multiply(0.7));
        }
        paint_line(ui, band.with_min_x(rect.left()).with_max_x(left - 12.0), Align::Max, name(&set.name));
        let length = (SIZES_WIDTH - 62.0) * set.size as f32 / largest_set as f32;
        let bar = Rect::from_min_size(pos2(right + 12.0, row(at) - 5.0), vec2(length, 10.0));
        painter.rect_filled(bar, 1, tokens.faint);
        painter.text(
            bar.right_center() + vec2(6.0, 0.0),
            Align2::LEFT_CENTER,
            grouped(set.size),
            small.clone(),
            tokens.muted,
        );
    }
    for (at, intersection) in upset.intersections.iter().enumerate() {
        let x = left + column * (at as f32 + 0.5);
        let top = base - (BARS_HEIGHT - 20.0) * intersection.size as f32 / largest as f32;
        if chosen == Some(at) {
            let behind = Rect::from_x_y_ranges(x - column / 2.0..=x + column / 2.0, rect.y_range());
            painter.rect_filled(behind, 4, tokens.text.gamma_multiply(0.08));
        }
        painter.rect_filled(
            Rect::from_x_y_ranges(x - 0.3 * column..=x + 0.3 * column, top..=base),
            0,
            tokens.accent_fill,
        );
        painter.text(
            pos2(x, top - 2.0),
            Align2::CENTER_BOTTOM,
            grouped(intersection.size),
            small.clone(),
            tokens.muted,
        );
        for set in 0..upset.sets.len() {
            let ink = if intersection.sets.contains(&set) { tokens.text } else { tokens.border };
            painter.circle_filled(pos2(x, row(set)), 4.5, ink);
        }
        if let [first, .., last] = intersection.sets[..] {
            painter.vline(x, row(first)..=row(last), (1.6, tokens.text));
        }
    }
    painter.hline(left..=right, base, (1.0, tokens.border));

    let intersection = upset.intersections.get(chosen?)?;
    let members: Vec<_> = intersection.sets.iter().map(|&set| &*upset.sets[set].name).collect();
    let members = if members.is_empty() { "None of them".into() } else { format!("Only {}", members.join(", ")) };
    plot::offer(response, format!("{members}: {}\n{opens}", grouped(intersection.size))).then_some(intersection)
}
