//! A heatmap that pans and zooms. Its cells are textures, so its size does not slow a frame.

use super::{line, paint_line};
use crate::app::theme::{self, tokens};
use crate::engine::report::heatmap::{self, Heatmap};
use egui::epaint::TextShape;
use egui::{
    Align, Align2, Color32, ColorImage, Pos2, Rect, Role, Sense, TextureHandle, TextureOptions, Ui, Vec2, pos2, vec2,
};

/// The most cells along a texture's side. Every graphics driver takes this many.
const TILE: usize = 2048;
const LABEL: f32 = 13.0;
/// Upright labels can stand closer.
const ROW_LABEL: f32 = 10.5;
const LARGEST_CELL: f32 = 36.0;
const MARGINS: (Vec2, Vec2) = (vec2(112.0, 22.0), vec2(12.0, 104.0));

/// A heatmap's cells, ready to paint.
pub struct Cells {
    tiles: Vec<(Rect, TextureHandle)>,
    size: Vec2,
}

impl Cells {
    pub fn new(ui: &Ui, values: &[f32], columns: usize, peak: f32) -> Self {
        let (rows, colours) = (values.len() / columns.max(1), &tokens(ui).heat);
        let tile = |(top, left): (usize, usize)| {
            let (width, height) = (TILE.min(columns - left), TILE.min(rows - top));
            let inside = values.chunks(columns).skip(top).take(height).flat_map(|row| &row[left..left + width]);
            let pixel = |&value| heatmap::colour(colours, value, peak);
            let image = ColorImage::from_rgb([width, height], &inside.flat_map(pixel).collect::<Vec<_>>());
            let options = TextureOptions { minification: egui::TextureFilter::Linear, ..TextureOptions::NEAREST };
            let place = Rect::from_min_size(pos2(left as f32, top as f32), vec2(width as f32, height as f32));
            (place, ui.load_texture("heatmap", image, options))
        };
        let corners = (0..rows).step_by(TILE).flat_map(|top| (0..columns).step_by(TILE).map(move |left| (top, left)));
        Self { tiles: corners.map(tile).collect(), size: vec2(columns as f32, rows as f32) }
    }

    /// Paints all the cells over `whole`, as far as that lies within `clip`.
    pub fn paint(&self, ui: &Ui, whole: Rect, clip: Rect) {
        let on_screen = |corner: Pos2| whole.min + corner.to_vec2() * whole.size() / self.size;
        for (place, texture) in &self.tiles {
            let (rect, all) = (
                Rect::from_min_max(on_screen(place.min), on_screen(place.max)),
                Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)),
            );
            ui.painter_at(clip).image(texture.id(), rect, all, Color32::WHITE);
        }
    }
}

pub struct HeatmapView {
    pub map: Heatmap,
    cells: Cells,
    /// The columns with the highest value first. Where labels would collide, those win.
    by_peak: Vec<usize>,
    peak: f32,
    /// How many times larger than fitting the cells are drawn, and the cell at the top left.
    pub camera: (f32, Vec2),
}

impl HeatmapView {
    pub fn new(ui: &Ui, map: Heatmap) -> Self {
        let (peak, columns) = (map.peak(), map.columns.len());
        let mut peaks = vec![0.0_f32; columns];
        map.values.iter().enumerate().for_each(|(at, value)| peaks[at % columns] = value.max(peaks[at % columns]));
        let mut by_peak: Vec<_> = (0..columns).collect();
        by_peak.sort_by(|&a, &b| peaks[b].total_cmp(&peaks[a]));
        Self { cells: Cells::new(ui, &map.values, columns, peak), map, by_peak, peak, camera: (1.0, Vec2::ZERO) }
    }

    /// Fills the available space, and gives the row that was clicked.
    pub fn ui(&mut self, ui: &mut Ui, chosen: Option<usize>) -> Option<usize> {
        let tokens = tokens(ui);
        let (outer, response) = ui.allocate_exact_size(ui.available_size(), Sense::click_and_drag());
        response.widget_info(|| egui::WidgetInfo::labeled(Role::Image, true, &self.map.title));
        let plot = Rect::from_min_max(outer.min + MARGINS.0, outer.max - MARGINS.1);
        if !plot.is_positive() || self.map.values.is_empty() {
            return None;
        }
        let cell = self.steer(ui, &response, plot);
        let whole = Rect::from_min_size(plot.min - self.camera.1 * cell, self.cells.size * cell);
        self.cells.paint(ui, whole, plot);
        self.row_labels(ui, plot, whole, chosen);
        self.column_labels(ui, plot, whole);
        self.titles(ui, outer, plot);

        let painter = ui.painter_at(plot.expand(1.0));
        painter.rect_stroke(plot, 0, (1.0, tokens.border), egui::StrokeKind::Outside);
        let band = |row: usize| {
            Rect::from_min_size(pos2(plot.left(), whole.top() + row as f32 * cell.y), vec2(plot.width(), cell.y))
        };
        if let Some(row) = chosen {
            painter.rect_stroke(band(row), 0, (1.5, tokens.unsure), egui::StrokeKind::Middle);
        }
        let pointer = response.hover_pos().filter(|pointer| plot.y_range().contains(pointer.y))?;
        let place = ((pointer - whole.min) / cell).min(self.cells.size - Vec2::splat(1.0));
        let (column, row, clicked) = (place.x as usize, place.y as usize, response.clicked());
        if plot.contains(pointer) && !response.dragged() {
            let corner = whole.min + vec2(column as f32, row as f32) * cell;
            painter.rect_stroke(Rect::from_min_size(corner, cell), 0, (1.0, tokens.text), egui::StrokeKind::Outside);
            let (map, value) = (&self.map, self.map.values[row * self.map.columns.len() + column]);
            response.on_hover_text_at_pointer(format!(
                "{}  →  {}\n{value:.4} · {}",
                map.rows[row], map.columns[column], map.groups[column]
            ));
        }
        clicked.then_some(row)
    }

    /// Dragging pans, the wheel and `+` and `-` zoom, and a double click fits. Gives a cell's size.
    fn steer(&mut self, ui: &Ui, response: &egui::Response, plot: Rect) -> Vec2 {
        let fit = plot.size() / self.cells.size;
        let size = |zoom: f32| (fit * zoom).min(fit.max(Vec2::splat(LARGEST_CELL)));
        let (before, anchor) = (size(self.camera.0), response.hover_pos().unwrap_or(plot.center()) - plot.min);
        let (zoom, corner) = &mut self.camera;
        let mut pan = response.drag_delta();
        if response.hovered() {
            let (pinch, wheel) = ui.input(|input| (input.zoom_delta(), input.smooth_scroll_delta));
            (*zoom, pan.x) = (*zoom * pinch * (wheel.y / 200.0).exp(), pan.x + wheel.x);
        }
        if !ui.text_edit_focused() {
            use egui::Key::{ArrowLeft, ArrowRight, Equals, Minus, Plus};
            let pressed =
                |key| ui.input(|input| if input.modifiers.command { 0.0 } else { input.num_presses(key) as f32 });
            *zoom *= 1.5_f32.powf(pressed(Plus) + pressed(Equals) - pressed(Minus));
            pan.x += plot.width() / 4.0 * (pressed(ArrowLeft) - pressed(ArrowRight));
        }
        *zoom = if response.double_clicked() { 1.0 } else { zoom.clamp(1.0, (LARGEST_CELL / fit.min_elem()).max(1.0)) };
        let cell = size(*zoom);
        *corner = (*corner + anchor / before - (anchor + pan) / cell)
            .min(self.cells.size - plot.size() / cell)
            .max(Vec2::ZERO);
        cell
    }

    fn row_labels(&self, ui: &Ui, plot: Rect, whole: Rect, chosen: Option<usize>) {
        let height = whole.height() / self.cells.size.y;
        let stride = (ROW_LABEL / height).ceil() as usize;
        for (row, label) in self.map.rows.iter().enumerate().skip(chosen.unwrap_or(0) % stride).step_by(stride) {
            let y = whole.top() + (row as f32 + 0.5) * height;
            if plot.y_range().contains(y) {
                let color = if chosen == Some(row) { tokens(ui).unsure } else { tokens(ui).text };
                let place = Rect::from_x_y_ranges(plot.left() - 86.0..=plot.left() - 6.0, y..=y);
                paint_line(ui, place, Align::Max, super::code::unligated(label, theme::mono(11.0), color));
            }
        }
    }

    fn column_labels(&self, ui: &Ui, plot: Rect, whole: Rect) {
        let (tokens, width) = (tokens(ui), whole.width() / self.cells.size.x);
        let x = |column: f32| whole.left() + column * width;
        let reach = (LABEL / width).ceil() as usize - 1;
        let mut taken = vec![false; self.map.columns.len()];
        for &column in &self.by_peak {
            let middle = x(column as f32 + 0.5);
            if taken[column] || !plot.x_range().contains(middle) {
                continue;
            }
            taken.iter_mut().take(column + reach + 1).skip(column.saturating_sub(reach)).for_each(|it| *it = true);
            let mut job = super::code::unligated(&self.map.columns[column], theme::mono(11.0), tokens.text);
            job.wrap = egui::text::TextWrapping::truncate_at_width(70.0);
            let galley = ui.painter().layout_job(job);
            let corner = pos2(middle - galley.size().y / 2.0, plot.bottom() + 7.0 + galley.size().x).round();
            ui.painter().add(TextShape::new(corner, galley, tokens.text).with_angle(-std::f32::consts::FRAC_PI_2));
            ui.painter().vline(middle, plot.bottom()..=plot.bottom() + 4.0, (1.0, tokens.faint));
        }
        for (name, run) in self.map.runs(0..self.map.columns.len()) {
            let span = egui::Rangef::new(x(run.start as f32), x(run.end as f32)).intersection(plot.x_range());
            if span.span() > 3.0 {
                ui.painter().hline(span.shrink(1.5), plot.top() - 4.0, (1.5, tokens.faint));
            }
            if span.span() > 40.0 {
                let place = Rect::from_x_y_ranges(span, plot.top() - 22.0..=plot.top() - 6.0);
                paint_line(ui, place, Align::Center, line(name, theme::regular(11.5), tokens.muted));
            }
        }
    }

    fn titles(&self, ui: &Ui, outer: Rect, plot: Rect) {
        let (tokens, font, y) = (tokens(ui), theme::regular(11.5), outer.bottom() - 14.0);
        let galley = ui.painter().layout_no_wrap(self.map.row_title.clone(), font.clone(), tokens.faint);
        let corner = pos2(outer.left() + 8.0, plot.center().y + galley.size().x / 2.0).round();
        ui.painter().add(TextShape::new(corner, galley, tokens.faint).with_angle(-std::f32::consts::FRAC_PI_2));
        let end = ui.painter().text(
            pos2(plot.right(), y),
            Align2::RIGHT_CENTER,
            format!("{:.3}", self.peak),
            font.clone(),
            tokens.faint,
        );
        let scale = Rect::from_x_y_ranges(end.left() - 86.0..=end.left() - 6.0, y - 4.0..=y + 4.0);
        for step in 0..20_u8 {
            let [red, green, blue] = heatmap::colour(&tokens.heat, (f32::from(step) / 19.0).powi(2), 1.0);
            let place = scale.with_min_x(scale.left() + 4.0 * f32::from(step));
            ui.painter().rect_filled(place, 0, Color32::from_rgb(red, green, blue));
        }
        ui.painter().text(scale.left_center() - vec2(6.0, 0.0), Align2::RIGHT_CENTER, "0", font.clone(), tokens.faint);
        let hint = format!("{} · scroll to zoom, drag to pan, click to choose a token", self.map.column_title);
        let place = Rect::from_x_y_ranges(plot.left()..=scale.left() - 24.0, y..=y);
        paint_line(ui, place, Align::Min, line(&hint, font, tokens.faint));
    }
}
