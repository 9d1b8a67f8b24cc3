//! Draws a scatter plot, with the fitted line and the band of each series.

use super::series::{REACH, colour, legend};
use super::{percent, plot, significant};
use crate::app::theme::{self, tokens};
use crate::engine::report::listed;
use crate::engine::report::scale::Scale;
use crate::engine::report::scatter::{Scatter, Series};
use egui::{Align2, Color32, Mesh, Painter, Pos2, Rect, Ui, vec2};
use egui_plot::{AxisHints, GridMark, PlotPoint, PlotTransform};
use rustc_hash::FxHashSet;

/// With more points than this, their names would hide them.
const MOST_LABELS: usize = 40;

/// A point in view: the places of its series and of itself, and where it is drawn.
type Dot = (usize, usize, Pos2);

/// Fills the available space, and gives the places of the series and the point that were chosen.
/// `opens` says what that leads to.
pub fn ui(ui: &mut Ui, scatter: &Scatter, opens: &str) -> Option<(usize, usize)> {
    let chart = scatter.axes();
    let singled_out = legend(ui, &chart);
    let xs = scatter.series.iter().flat_map(|series| &series.points).map(|mark| mark.x);
    let (low, high) = xs.fold((f64::MAX, f64::MIN), |(low, high), x| (low.min(x), high.max(x)));
    let across = match high - low {
        _ if scatter.diagonal => chart.x_scale(),
        span if span > 0.0 => Scale::between(low, high),
        0.0 if low != 0.0 => Scale::between(low - low.abs(), low + low.abs()),
        _ => chart.x_scale(),
    };
    let up = chart.y_scale();
    let (side, headroom) = (0.06 * (across.high - across.low), 0.06 * (up.high - up.low));
    let shape = [across.low - side, across.high + side, up.low - headroom, up.high + headroom];
    let x_label = |mark: GridMark, _: &_| Scale { step: mark.step_size, ..across }.label(mark.value);
    let y_label = |mark: GridMark, _: &_| chart.y_label(mark.value, &Scale { step: mark.step_size, ..up });
    let spaced = |hints: AxisHints<'static>| hints.label_spacing(1.0..=2.0);
    let shown = plot::new(ui, &scatter.title, shape)
        .height(ui.available_height())
        .allow_zoom(true)
        .allow_drag(true)
        .custom_x_axes(vec![plot::axis(ui, spaced(AxisHints::new_x()), &scatter.x_title).formatter(x_label)])
        .custom_y_axes(vec![
            plot::axis(ui, spaced(AxisHints::new_y()), &scatter.y_title).formatter(y_label).min_thickness(40.0),
        ])
        .x_grid_spacer(|input| plot::ticks(&input, 0.0))
        .y_grid_spacer(|input| plot::ticks(&input, 0.0))
        .show(ui, |_| {});

    let (transform, painter) = (&shown.transform, ui.painter_at(*shown.transform.frame()));
    let ink =
        |series| colour(ui, series).gamma_multiply(if singled_out.is_none_or(|it| it == series) { 1.0 } else { 0.15 });
    if scatter.diagonal {
        painter.line_segment([up.low, up.high].map(|end| place(transform, end, end)), (1.0, tokens(ui).faint));
    }
    scatter.series.iter().enumerate().for_each(|(at, series)| lines(&painter, transform, series, ink(at)));
    let dots = dots(scatter, transform);
    for &(series, _, place) in &dots {
        let radius = if scatter.series[series].joined { 2.5 } else { 4.5 };
        painter.circle(place, radius, ink(series), (1.0, tokens(ui).panel));
    }
    if dots.len() <= MOST_LABELS {
        labels(ui, &painter, scatter, &dots);
    }

    let keyed = plot::keyed(ui, &shown.response, &scatter.title, dots.len());
    let pointed = shown.response.hover_pos().and_then(|pointer| {
        // Of points in one place, the last is on top.
        let near = dots.iter().rev().filter(|dot| dot.2.distance(pointer) < REACH);
        near.min_by(|a, b| a.2.distance(pointer).total_cmp(&b.2.distance(pointer)))
    });
    let &(series, at, place) = pointed.or(keyed.map(|at| &dots[at]))?;
    painter.circle(place, 6.0, ink(series), (1.5, tokens(ui).text));
    let (name, mark) = (&scatter.series[series].name, &scatter.series[series].points[at]);
    let plain = |value: f64| if value.fract() == 0.0 { value.to_string() } else { significant(value) };
    let (x, y) = (plain(mark.x), if scatter.fractions { percent(mark.y) } else { plain(mark.y) });
    let who = if mark.label.is_empty() { name.clone() } else { format!("{} · {name}", mark.label) };
    let others = together(scatter, &dots, place).into_iter().filter(|dot| (dot.0, dot.1) != (series, at));
    let others: Vec<_> = others.map(|dot| &scatter.series[dot.0].points[dot.1].label).collect();
    let others = if others.is_empty() { String::new() } else { format!("Also here: {}\n", listed(&others)) };
    let hint = format!("{who}\n{}: {x}\n{}: {y}\n{others}{opens}", scatter.x_title, scatter.y_title);
    plot::offer(shown.response, hint).then_some((series, at))
}

fn place(transform: &PlotTransform, x: f64, y: f64) -> Pos2 {
    transform.position_from_point(&PlotPoint::new(x, y))
}

/// Among thousands, a point that another of its series hides is left out.
fn dots(scatter: &Scatter, transform: &PlotTransform) -> Vec<Dot> {
    let (mut dots, mut taken) = (Vec::new(), FxHashSet::default());
    for (series, Series { points, .. }) in scatter.series.iter().enumerate() {
        for (at, mark) in points.iter().enumerate() {
            let place = place(transform, mark.x, mark.y);
            let mut is_free = || taken.insert((series, place.x as i32 / 4, place.y as i32 / 4));
            if transform.frame().contains(place) && (points.len() < 1000 || is_free()) {
                dots.push((series, at, place));
            }
        }
    }
    dots
}

fn lines(painter: &Painter, transform: &PlotTransform, series: &Series, ink: Color32) {
    let mut band = Mesh::default();
    for (at, point) in (0_u32..).zip(&series.fitted) {
        let (low, high) = point.interval.unwrap_or((point.y, point.y));
        [low, high]
            .into_iter()
            .for_each(|y| band.colored_vertex(place(transform, point.x, y), ink.gamma_multiply(0.16)));
        if at > 0 {
            band.add_triangle(2 * at - 2, 2 * at - 1, 2 * at);
            band.add_triangle(2 * at - 1, 2 * at, 2 * at + 1);
        }
    }
    painter.add(band);
    let fitted: Vec<_> = series.fitted.iter().map(|point| place(transform, point.x, point.y)).collect();
    let joined = series.points.iter().filter(|_| series.joined).map(|mark| place(transform, mark.x, mark.y));
    for path in [fitted, joined.collect()] {
        painter.extend(path.windows(2).map(|ends| egui::Shape::line_segment([ends[0], ends[1]], (1.6, ink))));
    }
}

/// The named points that are drawn in one place, the one on top first.
fn together<'a>(scatter: &Scatter, dots: &'a [Dot], place: Pos2) -> Vec<&'a Dot> {
    let is_named = |dot: &&Dot| !scatter.series[dot.0].points[dot.1].label.is_empty();
    dots.iter().rev().filter(|dot| dot.2.distance(place) < 1.0).filter(is_named).collect()
}

/// Puts each name on the first free side of its point. A name with no room is left out.
fn labels(ui: &Ui, painter: &Painter, scatter: &Scatter, dots: &[Dot]) {
    let mut taken: Vec<_> = dots.iter().map(|dot| Rect::from_center_size(dot.2, vec2(8.0, 8.0))).collect();
    for dot @ &(series, at, place) in dots {
        let together = together(scatter, dots, place);
        if together.first() != Some(&dot) {
            continue;
        }
        let (label, others) = (&scatter.series[series].points[at].label, together.len() - 1);
        let label = if others == 0 { label.clone() } else { format!("{label} +{others}") };
        let name = super::line(&label, theme::regular(11.0), tokens(ui).muted);
        let name = painter.layout_job(name);
        let sides = [Align2::LEFT_CENTER, Align2::RIGHT_CENTER, Align2::CENTER_BOTTOM, Align2::CENTER_TOP];
        let mut areas = sides.into_iter().map(|side| side.anchor_size(place - 7.0 * side.to_sign(), name.size()));
        let is_free =
            |area: &Rect| painter.clip_rect().contains_rect(*area) && !taken.iter().any(|it| it.intersects(*area));
        if let Some(area) = areas.find(is_free) {
            taken.push(area.expand2(vec2(6.0, 0.0)));
            painter.galley(area.min, name, tokens(ui).muted);
        }
    }
}
