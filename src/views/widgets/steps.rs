//! Draws fractions that rise in steps, with their bands, shaded spans and marked events.

use super::series::{REACH, colour, keys};
use super::{percent, plot, significant};
use crate::app::theme::{self, tokens};
use crate::engine::report::chart::Point;
use crate::engine::report::grouped;
use crate::engine::report::scale::Scale;
use crate::engine::report::steps::{Event, Key, Shape, Steps, stairs};
use egui::{Align2, Color32, Mesh, Painter, Pos2, Rect, Ui, pos2, vec2};
use egui_plot::{AxisHints, GridMark, PlotPoint, PlotTransform};

const RADIUS: f32 = 5.5;

/// Fills the available space, and gives the event that was chosen. `about` has the words for an event, and the one
/// that is `open` is ringed.
pub fn ui(ui: &mut Ui, steps: &Steps, open: Option<usize>, about: &dyn Fn(usize) -> String) -> Option<usize> {
    let legend = steps.legend();
    let names: Vec<_> = legend.iter().map(|entry| entry.1).collect();
    let singled_out = keys(ui, &names, |ui, at, swatch| match legend[at].0 {
        Key::Line(series) => _ = ui.painter().hline(swatch.x_range(), swatch.center().y, (2.5, colour(ui, series))),
        Key::Span => _ = ui.painter().rect_filled(swatch, 2, shade(ui).gamma_multiply(2.0)),
        Key::Mark(shape) => mark(ui, ui.painter(), shape, swatch.center()),
    });
    let chart = steps.axes();
    let (across, up) = (chart.x_scale(), chart.y_scale());
    let x_label = |mark: GridMark, _: &_| Scale { step: mark.step_size, ..across }.label(mark.value);
    let y_label = |mark: GridMark, _: &_| up.percent(mark.value);
    let spaced = |hints: AxisHints<'static>| hints.label_spacing(1.0..=2.0);
    let shown = plot::new(ui, &steps.title, [-0.02 * across.high, 1.04 * across.high, -0.04, 1.05])
        .height(ui.available_height())
        .custom_x_axes(vec![plot::axis(ui, spaced(AxisHints::new_x()), &steps.x_title).formatter(x_label)])
        .custom_y_axes(vec![
            plot::axis(ui, spaced(AxisHints::new_y()), &steps.y_title).formatter(y_label).min_thickness(40.0),
        ])
        .x_grid_spacer(|input| plot::ticks(&input, 0.0))
        .y_grid_spacer(|_| up.ticks().map(|value| GridMark { value, step_size: 4.0 * up.step }).collect())
        .show_grid([false, true])
        .show(ui, |_| {});

    let canvas = Canvas { steps, painter: ui.painter_at(*shown.transform.frame()), transform: shown.transform };
    canvas.lines(ui, singled_out.filter(|&at| at < steps.series.len()));
    let marks = canvas.marks(ui, open);
    // The arrows go through the events, or else through the steps.
    let points: Vec<_> =
        steps.series.iter().enumerate().flat_map(|(at, it)| it.points.iter().map(move |it| (at, *it))).collect();
    let stops = if marks.is_empty() { points.len() } else { marks.len() };
    let (keyed, pointer) = (plot::keyed(ui, &shown.response, &steps.title, stops), shown.response.hover_pos());
    let pointed = pointer.and_then(|pointer| {
        let near = marks.iter().filter(|mark| mark.1.distance(pointer) < 3.0 * RADIUS);
        near.min_by(|a, b| a.1.distance(pointer).total_cmp(&b.1.distance(pointer)))
    });
    let on_line = pointer.and_then(|pointer| canvas.under(pointer));
    if let Some(&(event, place)) = pointed.or(keyed.filter(|_| on_line.is_none()).and_then(|at| marks.get(at))) {
        canvas.painter.circle_stroke(place, RADIUS + 4.0, (1.5, tokens(ui).text));
        return plot::offer(shown.response, about(event)).then_some(event);
    }
    let (series, point) = on_line.or(keyed.and_then(|at| points.get(at).copied()))?;
    canvas.painter.circle(canvas.place((point.x, point.y)), 4.0, colour(ui, series), (1.5, tokens(ui).text));
    match on_line {
        Some(_) => _ = shown.response.on_hover_text_at_pointer(describe(steps, series, point)),
        None => shown.response.show_tooltip_text(describe(steps, series, point)),
    }
    None
}

fn describe(steps: &Steps, series: usize, Point { x, y, interval }: Point) -> String {
    let band = interval.map_or(String::new(), |(low, high)| format!(" ({} to {})", percent(low), percent(high)));
    let place = if x < 1000.0 { significant(x) } else { grouped(x as usize) };
    let span = steps.meanings.iter().find(|it| it.0 == Key::Span && steps.spans.iter().any(|span| span.contains(&x)));
    let span = span.map_or(String::new(), |it| format!("\n{}", it.1));
    format!("{}: {}{band}\n{}: {place}{span}", steps.series[series].name, percent(y), steps.x_title)
}

fn shade(ui: &Ui) -> Color32 {
    tokens(ui).faint.gamma_multiply(0.15)
}

fn mark(ui: &Ui, painter: &Painter, shape: Shape, place: Pos2) {
    let (ink, ground) = (colour(ui, shape.colour()), tokens(ui).panel);
    let corners: Vec<_> = shape.corners().iter().map(|&(x, y)| place + RADIUS * vec2(x as f32, y as f32)).collect();
    if corners.is_empty() {
        painter.circle(place, 0.65 * RADIUS, ground, (1.4, ink));
    } else {
        painter.add(egui::Shape::convex_polygon(corners, ink, (1.0, ground)));
    }
}

struct Canvas<'a> {
    steps: &'a Steps,
    painter: Painter,
    transform: PlotTransform,
}

impl Canvas<'_> {
    fn place(&self, (x, y): (f64, f64)) -> Pos2 {
        self.transform.position_from_point(&PlotPoint::new(x, y))
    }

    fn lines(&self, ui: &Ui, singled_out: Option<usize>) {
        for span in &self.steps.spans {
            let area = Rect::from_two_pos(self.place((span.start, 0.0)), self.place((span.end, 1.0)));
            self.painter.rect_filled(area.with_max_x((area.right() - 1.0).max(area.left() + 1.0)), 0, shade(ui));
        }
        for (at, series) in self.steps.series.iter().enumerate().rev() {
            let ink = colour(ui, at).gamma_multiply(if singled_out.is_none_or(|it| it == at) { 1.0 } else { 0.15 });
            let mut band = Mesh::default();
            for pair in series.points.windows(2) {
                let Some((low, high)) = pair[0].interval else { continue };
                let area = Rect::from_two_pos(self.place((pair[0].x, low)), self.place((pair[1].x, high)));
                band.add_colored_rect(area, ink.gamma_multiply(0.18));
            }
            self.painter.add(band);
            let path: Vec<_> = stairs(&series.points, |it| it.y).into_iter().map(|it| self.place(it)).collect();
            self.painter.extend(path.windows(2).map(|ends| egui::Shape::line_segment([ends[0], ends[1]], (1.8, ink))));
        }
    }

    /// Gives the events in view, in their order, and where they are drawn.
    fn marks(&self, ui: &Ui, open: Option<usize>) -> Vec<(usize, Pos2)> {
        let place =
            |x, y| (self.transform.position_from_point_x(x).into(), self.transform.position_from_point_y(y).into());
        let placed = self.steps.placed((2.0 * RADIUS + 2.0).into(), place).into_iter();
        let mut marks: Vec<_> = placed.map(|(at, (x, y))| (at, pos2(x as f32, y as f32))).collect();
        marks.retain(|mark| self.transform.frame().contains(mark.1));
        for &(at, place) in &marks {
            let Event { shape, label, .. } = &self.steps.events[at];
            mark(ui, &self.painter, *shape, place);
            let label = self.painter.layout_no_wrap(label.clone(), theme::strong(11.5), tokens(ui).text);
            let corners = [Align2::LEFT_TOP, Align2::LEFT_BOTTOM, Align2::RIGHT_TOP, Align2::RIGHT_BOTTOM];
            let areas = corners.map(|it| it.anchor_size(place - it.to_sign() * vec2(RADIUS + 3.0, 2.0), label.size()));
            let area = areas.iter().find(|area| self.transform.frame().contains_rect(**area)).unwrap_or(&areas[0]);
            self.painter.galley(area.min, label, tokens(ui).text);
        }
        if let Some(mark) = marks.iter().find(|mark| Some(mark.0) == open) {
            self.painter.circle_stroke(mark.1, RADIUS + 4.0, (2.0, tokens(ui).accent));
        }
        marks.sort_by_key(|mark| mark.0);
        marks
    }

    /// The nearest line above or below the pointer, and its value there.
    fn under(&self, pointer: Pos2) -> Option<(usize, Point)> {
        let x = self.transform.value_from_position(pointer).x;
        let values = self.steps.series.iter().enumerate().filter_map(|(at, series)| {
            let (passed, end) = (series.points.partition_point(|point| point.x <= x), series.points.last()?.x);
            Some((at, Point { x: x.min(end), ..*series.points[..passed].last()? }))
        });
        let distance = |(_, point): &(usize, Point)| self.place((point.x, point.y)).distance(pointer);
        values.filter(|it| distance(it) < 2.0 * REACH).min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }
}
