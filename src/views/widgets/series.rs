//! Draws a chart of several series.

use super::plot;
use crate::app::theme::{self, tokens};
use crate::engine::report::chart::{self, Chart, Point, Style};
use crate::engine::report::scale::Scale;
use egui::{Color32, Pos2, Rect, Sense, Stroke, Ui, pos2, vec2};
use egui_plot::{AxisHints, GridMark, PlotPoint, PlotTransform};

/// A line's point is picked from this far away.
pub(super) const REACH: f32 = 40.0;
/// The widest that a column gets.
const COLUMN: f32 = 40.0;

/// The palette is made for white paper, and needs lifting from a dark ground.
pub(super) fn colour(ui: &Ui, series: usize) -> Color32 {
    let [red, green, blue] = chart::colour(series);
    Color32::from_rgb(red, green, blue).lerp_to_gamma(Color32::WHITE, if ui.visuals().dark_mode { 0.14 } else { 0.0 })
}

/// Fills the available space, and gives the places of the series and the point that were chosen.
/// `opens` says what that leads to.
pub fn ui(ui: &mut Ui, chart: &Chart, opens: &str) -> Option<(usize, usize)> {
    let singled_out = legend(ui, chart);
    let (across, up) = (chart.x_scale(), chart.y_scale());
    let margin = if chart.categories.is_empty() { 0.02 * (across.high - across.low) } else { 0.0 };
    let headroom = 0.04 * (up.high - up.low);
    let shape = [across.low - margin, across.high + margin, up.low - headroom, up.high + headroom];
    // Names that would run into each other are cut short, or only some are written.
    let slot = (ui.available_width() - 60.0) / chart.categories.len().max(1) as f32;
    let widest = chart.categories.iter().map(|name| name.chars().count()).max().unwrap_or(0) as f32;
    let x_label = |mark: GridMark, shown: &std::ops::RangeInclusive<f64>| {
        let label = chart.x_label(mark.value, &Scale { step: mark.step_size, ..across });
        let slot = slot * ((across.high - across.low) / (shown.end() - shown.start())) as f32;
        match (slot / 6.4) as usize {
            room @ 8.. if label.chars().count() > room => label.chars().take(room - 1).chain(['…']).collect(),
            ..8 if !(mark.value as usize).is_multiple_of((widest * 7.5 / slot) as usize + 1) => String::new(),
            _ => label,
        }
    };
    let x_marks = |input| match chart.categories.len() {
        0 => plot::ticks(&input, across.step.min(1.0)),
        _ => across.ticks().map(|value| GridMark { value, step_size: 100.0 }).collect(),
    };
    let y_label = |mark: GridMark, _: &_| chart.y_label(mark.value, &up);
    let spaced = |hints: AxisHints<'static>| hints.label_spacing(1.0..=2.0);
    let shown = plot::new(ui, &chart.title, shape)
        .height(ui.available_height())
        .custom_x_axes(vec![plot::axis(ui, spaced(AxisHints::new_x()), &chart.x_title).formatter(x_label)])
        .custom_y_axes(vec![
            plot::axis(ui, spaced(AxisHints::new_y()), &chart.y_title).formatter(y_label).min_thickness(40.0),
        ])
        .x_grid_spacer(x_marks)
        .y_grid_spacer(|_| up.ticks().map(|value| GridMark { value, step_size: 4.0 * up.step }).collect())
        .show_grid([false, true])
        .show(ui, |_| {});

    let canvas = Canvas { chart, transform: shown.transform };
    let visible = canvas.visible();
    let keyed = plot::keyed(ui, &shown.response, &chart.title, visible.iter().map(Vec::len).sum());
    let marks = || visible.iter().enumerate().flat_map(|(series, points)| points.iter().map(move |it| (series, *it)));
    let pointed = shown.response.hover_pos().and_then(|pointer| {
        let measured = marks().map(|mark| (canvas.distance(mark.0, mark.1.1, pointer), mark));
        measured.filter(|(distance, _)| *distance < REACH).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, mark)| mark)
    });
    let chosen = pointed.or(keyed.and_then(|place| marks().nth(place)));
    for (series, points) in visible.iter().enumerate() {
        let strength = if singled_out.is_none_or(|other| other == series) { 1.0 } else { 0.15 };
        let lit = chosen.filter(|mark| mark.0 == series).map(|(_, (at, _))| at);
        canvas.paint(ui, series, points, colour(ui, series).gamma_multiply(strength), lit);
    }
    let (series, (at, point)) = chosen?;
    plot::offer(shown.response, format!("{}\n{opens}", describe(chart, series, point))).then_some((series, at))
}

/// Gives the series whose name the pointer is on.
pub(super) fn legend(ui: &mut Ui, chart: &Chart) -> Option<usize> {
    let names: Vec<_> = chart.series.iter().map(|series| series.name.as_str()).collect();
    keys(ui, &names, |ui, at, swatch| _ = ui.painter().rect_filled(swatch, 2, colour(ui, at)))
}

/// The same for any names, each with the key that `paint` draws for it.
pub(super) fn keys(ui: &mut Ui, names: &[&str], paint: impl Fn(&Ui, usize, Rect)) -> Option<usize> {
    let mut pointed = None;
    let entries = |ui: &mut Ui| {
        ui.spacing_mut().item_spacing = vec2(14.0, 2.0);
        for (at, &name) in names.iter().enumerate() {
            let name = ui.painter().layout_no_wrap(name.into(), theme::regular(12.0), tokens(ui).muted);
            let (rect, response) = ui.allocate_exact_size(name.size() + vec2(15.0, 0.0), Sense::hover());
            let swatch = Rect::from_center_size(rect.left_center() + vec2(5.0, 0.0), vec2(10.0, 10.0));
            paint(ui, at, swatch);
            ui.painter().galley(rect.min + vec2(15.0, 0.0), name, tokens(ui).muted);
            pointed = pointed.or(response.hovered().then_some(at));
        }
    };
    if names.len() > 1 {
        let layout = egui::Layout::left_to_right(egui::Align::Min).with_main_wrap(true);
        ui.allocate_ui_with_layout(vec2(ui.available_width(), 16.0), layout, entries);
    }
    pointed
}

fn describe(chart: &Chart, series: usize, point: Point) -> String {
    let value = |value: f64| match value {
        _ if chart.fractions => super::percent(value),
        _ if value.fract() == 0.0 => value.to_string(),
        _ => format!("{value:.3}"),
    };
    let place =
        chart.categories.get(point.x as usize).cloned().unwrap_or_else(|| ((point.x * 1e3).round() / 1e3).to_string());
    let interval = point.interval.map_or(String::new(), |(low, high)| format!(" ({} to {})", value(low), value(high)));
    format!("{}: {}{interval}\n{}: {place}", chart.series[series].name, value(point.y), chart.x_title)
}

struct Canvas<'a> {
    chart: &'a Chart,
    transform: PlotTransform,
}

impl Canvas<'_> {
    fn visible(&self) -> Vec<Vec<(usize, Point)>> {
        let (bounds, pixels) = (self.transform.bounds(), self.transform.frame().width() as usize);
        self.chart.series.iter().map(|series| series.thinned(bounds.min()[0]..bounds.max()[0], pixels)).collect()
    }

    /// How far a series stands from the middle of its category, and how wide its columns are, on screen.
    fn lane(&self, series: usize) -> (f32, f32) {
        let (shift, width) = self.chart.column(series);
        let scale = self.transform.dpos_dvalue_x().min(f64::from(COLUMN) / width);
        ((scale * shift) as f32, (scale * width) as f32)
    }

    fn place(&self, series: usize, x: f64, y: f64) -> Pos2 {
        self.transform.position_from_point(&PlotPoint::new(x, y)) + vec2(self.lane(series).0, 0.0)
    }

    /// One of no height still shows where it stands.
    fn column(&self, series: usize, point: Point) -> Rect {
        let half = vec2(self.lane(series).1 / 2.0, 0.0);
        Rect::from_two_pos(
            self.place(series, point.x, 0.0) - half + vec2(0.0, 1.5),
            self.place(series, point.x, point.y) + half,
        )
    }

    /// A column is picked from anywhere above it, and a marked point before a plain one.
    fn distance(&self, series: usize, point: Point, pointer: Pos2) -> f32 {
        let place = self.place(series, point.x, point.y);
        match self.chart.style {
            Style::Columns => (pointer.x - place.x).abs() - self.column(series, point).width() / 2.0,
            Style::Lines => place.distance(pointer) - if self.chart.series[series].marks { 6.0 } else { 0.0 },
        }
    }

    fn paint(&self, ui: &Ui, series: usize, points: &[(usize, Point)], colour: Color32, lit: Option<usize>) {
        let (tokens, painter) = (tokens(ui), ui.painter_at(*self.transform.frame()));
        let (columns, marks) = (self.chart.style == Style::Columns, self.chart.series[series].marks);
        if !columns {
            let path: Vec<_> = points.iter().map(|(_, point)| self.place(series, point.x, point.y)).collect();
            let stroke = Stroke::new(if marks { 1.8 } else { 1.2 }, colour);
            match chart::dashed(series) {
                true => painter.extend(egui::Shape::dashed_line(&path, stroke, 6.0, 3.0)),
                // One path would grow spikes at the sharp turns of a noisy line.
                false => {
                    painter.extend(path.windows(2).map(|ends| egui::Shape::line_segment([ends[0], ends[1]], stroke)))
                }
            }
        }
        for &(at, point) in points {
            let (place, lit) = (self.place(series, point.x, point.y), lit == Some(at));
            if columns {
                let column = self.column(series, point);
                if lit {
                    let behind = Rect::from_x_y_ranges(column.x_range(), self.transform.frame().y_range());
                    painter.rect_filled(behind, 0, tokens.text.gamma_multiply(0.08));
                }
                painter.rect_filled(column.shrink2(vec2((column.width() / 8.0).min(0.5), 0.0)), 0, colour);
            } else if lit {
                painter.circle(place, 5.0, colour, (1.5, tokens.text));
            } else if marks {
                painter.circle_filled(place, 3.2, colour);
            }
            if let Some((low, high)) = point.interval {
                let ends = [low, high].map(|end| pos2(place.x, self.place(series, point.x, end).y));
                let ink = if columns { tokens.text.gamma_multiply(f32::from(colour.a()) / 400.0) } else { colour };
                painter.line_segment(ends, (1.0, ink));
                for end in ends {
                    painter.hline(end.x - 2.0..=end.x + 2.0, end.y, (1.0, ink));
                }
            }
        }
    }
}
