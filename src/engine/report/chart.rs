//! A chart of several series, as lines or as grouped columns, and its picture for a paper.

use super::figure::Drawing;
use super::scale::Scale;
use super::svg::{GRID, INK, MARGIN, MUTED, document, dot, hex, line, rect, slanting, text, upright, width_of};
use super::table::Table;
use std::ops::Range;

/// Okabe and Ito's palette, which stays distinct with any colour vision. Grey stands in for its
/// black, so that it also shows on a dark ground. Four darker colours follow its eight.
const COLOURS: [[u8; 3]; 12] = [
    [0, 114, 178],
    [230, 159, 0],
    [0, 158, 115],
    [213, 94, 0],
    [86, 180, 233],
    [204, 121, 167],
    [120, 120, 120],
    [240, 228, 66],
    [136, 34, 85],
    [153, 153, 51],
    [84, 62, 170],
    [128, 80, 40],
];
/// The part of a category's width that its columns fill.
const GROUP_WIDTH: f64 = 0.8;
const PLOT_WIDTH: f64 = 290.0;
const PLOT_HEIGHT: f64 = 180.0;
const LEGEND_ROW: f64 = 17.0;

#[derive(Clone, Debug, Default)]
pub struct Chart {
    pub title: String,
    pub x_title: String,
    pub y_title: String,
    pub style: Style,
    /// If there are any, a point's `x` is the place of its category among these, from 0.
    pub categories: Vec<String>,
    /// The values are fractions, and are written as percentages.
    pub fractions: bool,
    pub series: Vec<Series>,
    /// The numbers behind the picture.
    pub data: Table,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Style {
    #[default]
    Lines,
    /// Side by side over each of the categories.
    Columns,
}

#[derive(Clone, Debug, Default)]
pub struct Series {
    pub name: String,
    /// Each point of the line has a dot.
    pub marks: bool,
    /// In order of `x`. Those that are not finite are left out of the picture.
    pub points: Vec<Point>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    pub x: f64,
    pub y: f64,
    pub interval: Option<(f64, f64)>,
}

impl Point {
    pub fn new(x: f64, y: f64) -> Self {
        Self { x, y, interval: None }
    }
}

pub fn colour(series: usize) -> [u8; 3] {
    COLOURS[series % COLOURS.len()]
}

/// Past the eight colours that everyone can tell apart, a line is also dashed.
pub fn dashed(series: usize) -> bool {
    series >= 8
}

impl Series {
    /// The points that are enough to draw `within` at a width of `pixels`, with their places. The
    /// lowest and the highest of each pixel stay, so no spike is lost.
    pub fn thinned(&self, within: Range<f64>, pixels: usize) -> Vec<(usize, Point)> {
        let first = self.points.partition_point(|point| point.x < within.start).saturating_sub(1);
        let end = self.points.len().min(self.points.partition_point(|point| point.x <= within.end) + 1);
        let mut kept = Vec::new();
        let run = (end.saturating_sub(first) / pixels.max(1)).max(1);
        for start in (first..end).step_by(run) {
            let finite = (start..end.min(start + run)).filter(|&at| self.points[at].y.is_finite());
            let by_height = |a: &usize, b: &usize| self.points[*a].y.total_cmp(&self.points[*b].y);
            if let Some((low, high)) = finite.clone().min_by(by_height).zip(finite.max_by(by_height)) {
                kept.extend([low.min(high), low.max(high)]);
            }
        }
        kept.dedup();
        kept.into_iter().map(|at| (at, self.points[at])).collect()
    }
}

impl Chart {
    fn points(&self) -> impl Iterator<Item = &Point> {
        self.series.iter().flat_map(|series| &series.points)
    }

    pub fn x_scale(&self) -> Scale {
        match self.categories.len() {
            0 => Scale::around(self.points().map(|point| point.x)),
            count => Scale { low: -0.5, high: count as f64 - 0.5, step: 1.0 },
        }
    }

    /// Columns and fractions start at nought.
    pub fn y_scale(&self) -> Scale {
        let ends = |point: &Point| point.interval.map_or([point.y; 2], <[f64; 2]>::from);
        let floor = (self.style == Style::Columns || self.fractions).then_some(0.0);
        Scale::around(self.points().flat_map(ends).chain(floor))
    }

    /// How far a series stands from the middle of its category, and how wide its columns are.
    pub fn column(&self, series: usize) -> (f64, f64) {
        let width = GROUP_WIDTH / self.series.len() as f64;
        (if self.style == Style::Columns { (series as f64 + 0.5) * width - GROUP_WIDTH / 2.0 } else { 0.0 }, width)
    }

    pub fn x_label(&self, x: f64, scale: &Scale) -> String {
        if self.categories.is_empty() {
            return scale.label(x);
        }
        self.categories.get(x as usize).filter(|_| x >= 0.0).cloned().unwrap_or_default()
    }

    pub fn y_label(&self, y: f64, scale: &Scale) -> String {
        if self.fractions { scale.percent(y) } else { scale.label(y) }
    }

    /// The legend's parts, in rows no wider than `width`, and its height. One series needs none.
    fn legend(&self, left: f64, width: f64, draw_key: Key) -> (Vec<String>, f64) {
        if self.series.len() < 2 {
            return (Vec::new(), 0.0);
        }
        let (mut parts, mut x, mut y) = (Vec::new(), left, MARGIN + 6.0);
        for (at, series) in self.series.iter().enumerate() {
            let key = if self.style == Style::Columns { 10.0 } else { 18.0 };
            let length = key + 5.0 + width_of(&series.name);
            if x > left && x + length > left + width {
                (x, y) = (left, y + LEGEND_ROW);
            }
            parts.extend(draw_key(at, (x, y), key));
            parts.push(text(x + key + 5.0, y + 4.2, "start", INK, &series.name));
            x += length + 10.0;
        }
        (parts, y + 6.0)
    }
}

pub(super) fn paint(series: usize) -> String {
    hex(colour(series))
}

pub(super) fn polyline(points: impl Iterator<Item = (f64, f64)>, series: usize) -> String {
    let points: Vec<_> = points.map(|(x, y)| format!("{x:.1},{y:.1}")).collect();
    let (points, colour) = (points.join(" "), paint(series));
    let dashes = if dashed(series) { r#" stroke-dasharray="4 2""# } else { "" };
    format!(
        r#"<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="1.4" stroke-linejoin="round"{dashes}/>"#
    )
}

/// Where the values of a chart fall in its picture.
pub(super) struct Plot {
    pub left: f64,
    pub top: f64,
    pub width: f64,
    pub height: f64,
    across: Scale,
    up: Scale,
}

impl Plot {
    pub fn x(&self, x: f64) -> f64 {
        self.left + self.width * self.across.place(x)
    }

    pub fn y(&self, y: f64) -> f64 {
        self.top + self.height - self.height * self.up.place(y)
    }
}

/// Draws a series' key in the legend, from the series' place, the key's left end and its width.
type Key<'a> = &'a dyn Fn(usize, (f64, f64), f64) -> Vec<String>;

impl Chart {
    /// The axes, the titles and the legend, around the `marks`.
    pub(super) fn framed(&self, key: Key, marks: impl FnOnce(&Plot) -> Vec<String>) -> String {
        let (across, up) = (self.x_scale(), self.y_scale());
        let widest =
            |labels: &mut dyn Iterator<Item = String>| labels.map(|label| width_of(&label)).fold(0.0, f64::max);
        let columns = if self.style == Style::Columns { self.series.len() } else { 0 };
        let width = PLOT_WIDTH.max(self.categories.len() as f64 * (5.0 * columns as f64 / GROUP_WIDTH).max(16.0));
        let (slot, label_width) = (
            width * across.step / (across.high - across.low),
            widest(&mut across.ticks().map(|x| self.x_label(x, &across))),
        );
        let slanted = label_width > slot;
        let slant = if slanted { label_width * std::f64::consts::FRAC_1_SQRT_2 } else { 0.0 };
        let left = MARGIN + 26.0 + widest(&mut up.ticks().map(|y| self.y_label(y, &up)));
        let left = left.max(slant - slot / 2.0).ceil();
        let (mut parts, legend) = self.legend(left, width, key);
        let top = legend.max(MARGIN) + 8.0;
        let (right, bottom) = (left + width, top + PLOT_HEIGHT);
        let plot = Plot { left, top, width, height: PLOT_HEIGHT, across, up };
        let (x, y) = (|x| plot.x(x), |y| plot.y(y));

        for tick in up.ticks() {
            parts.push(line((left, y(tick)), (right, y(tick)), GRID, 0.8));
            parts.push(text(left - 6.0, y(tick) + 4.2, "end", MUTED, &self.y_label(tick, &up)));
        }
        for tick in across.ticks() {
            let (at, label) = (x(tick), self.x_label(tick, &across));
            parts.push(line((at, bottom), (at, bottom + 4.0), MUTED, 0.8));
            parts.push(if slanted {
                slanting(at + 3.0, bottom + 13.0, "end", MUTED, &label)
            } else {
                text(at, bottom + 17.0, "middle", MUTED, &label)
            });
        }
        parts.extend(marks(&plot));
        let foot = bottom + 35.0 + (slant - 4.0).max(0.0);
        parts.push(line((left, bottom), (right, bottom), MUTED, 0.8));
        parts.push(text(left + width / 2.0, foot, "middle", INK, &self.x_title));
        parts.push(upright(MARGIN + 10.0, top + PLOT_HEIGHT / 2.0, "middle", &self.y_title));

        let names = widest(&mut self.series.iter().map(|series| series.name.clone()));
        let reach = (right + if slanted { 0.0 } else { label_width / 2.0 }).max(left + 23.0 + names);
        let reach = reach.max(left + (width + width_of(&self.x_title)) / 2.0);
        document((reach + MARGIN).ceil(), (foot + 3.0 + MARGIN).ceil(), &self.title, &parts)
    }

    fn key(&self, series: usize, (x, y): (f64, f64), width: f64) -> Vec<String> {
        if self.style == Style::Columns {
            return vec![rect(x, y - 5.0, width, 10.0, &paint(series))];
        }
        let mark = self.series[series].marks.then(|| dot(x + width / 2.0, y, 2.8, &paint(series)));
        [polyline([(x, y), (x + width, y)].into_iter(), series)].into_iter().chain(mark).collect()
    }

    fn marks(&self, plot: &Plot) -> Vec<String> {
        let (across, width, mut parts) = (plot.across, plot.width, Vec::new());
        let (x, y, slot) = (|x| plot.x(x), |y| plot.y(y), width * across.step / (across.high - across.low));
        for (at, series) in self.series.iter().enumerate() {
            let ((shift, thickness), colour) = (self.column(at), paint(at));
            let points = series.thinned(across.low..across.high, 4 * width as usize);
            if self.style == Style::Lines {
                parts.push(polyline(points.iter().map(|(_, point)| (x(point.x), y(point.y))), at));
            }
            for (_, point) in points {
                let (middle, height) = (x(point.x + shift), y(point.y));
                if self.style == Style::Columns {
                    let (wide, base) = (thickness * slot, y(0.0));
                    parts.push(rect(middle - wide / 2.0, height.min(base), wide, (base - height).abs(), &colour));
                } else if series.marks {
                    parts.push(dot(middle, height, 2.8, &colour));
                }
                if let Some((low, high)) = point.interval {
                    let ink = if self.style == Style::Columns { INK } else { &colour };
                    parts.push(line((middle, y(low)), (middle, y(high)), ink, 0.7));
                    parts.extend([low, high].map(|end| line((middle - 1.5, y(end)), (middle + 1.5, y(end)), ink, 0.7)));
                }
            }
        }
        parts
    }
}

impl Drawing for Chart {
    fn svg(&self) -> String {
        self.framed(&|series, start, width| self.key(series, start, width), |plot| self.marks(plot))
    }

    fn table(&self) -> Table {
        self.data.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use resvg::usvg::roxmltree::Document;

    #[test]
    fn names_stay_text_and_columns_are_to_scale() {
        let series = |name: &str, y| Series { name: name.into(), marks: false, points: vec![Point::new(1.0, y)] };
        let chart = Chart {
            style: Style::Columns,
            categories: vec!["</text>".into(), "a long name that has to be slanted & escaped".into()],
            series: vec![series("<b>", 10.0), series("\"&", 5.0)],
            ..Chart::default()
        };
        let svg = chart.svg();
        let document = Document::parse(&svg).unwrap();
        let texts: Vec<_> = document.descendants().filter_map(|node| node.text()).collect();
        assert!(["<b>", "\"&", &chart.categories[0], &chart.categories[1]].iter().all(|name| texts.contains(name)));
        let height = |series| {
            let column = document.descendants().rfind(|node| node.attribute("fill") == Some(&paint(series)));
            column.unwrap().attribute("height").unwrap().parse::<f64>().unwrap()
        };
        assert_eq!([height(0), height(1)], [PLOT_HEIGHT, PLOT_HEIGHT / 2.0]);
    }

    #[test]
    fn a_long_line_is_thinned_and_keeps_its_spike() {
        let mut points: Vec<_> = (0..100_000).map(|at| Point::new(at.into(), f64::from(at % 7))).collect();
        (points[54_321].y, points[9].y) = (50.0, f64::NAN);
        let series = Series { points, ..Series::default() };
        let thinned = series.thinned(0.0..1e5, 500);
        assert!(thinned.len() <= 1000 && thinned.iter().any(|(at, _)| *at == 54_321));
        let svg = Chart { series: vec![series], ..Chart::default() }.svg();
        assert!(svg.len() < 50_000 && !svg.contains("NaN"));
    }
}
