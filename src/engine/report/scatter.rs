//! Named points in series, perhaps with a fitted line, and their picture for a paper.

use super::chart::{self, Chart, Plot, Point, paint, polyline};
use super::figure::Drawing;
use super::svg::{INK, MUTED, dot, line, shortened, text, width_of};
use super::table::Table;
use crate::engine::stats::Line;

const RADIUS: f64 = 3.2;
const BAND_STEPS: u8 = 48;
/// More names than this would hide their points.
const MOST_LABELS: usize = 24;
const LABEL_LETTERS: usize = 24;
/// Labels are 9 pixels high, and [`width_of`] measures 12, generously.
const SMALL: f64 = 0.7;

#[derive(Clone, Debug, Default)]
pub struct Scatter {
    pub title: String,
    pub x_title: String,
    pub y_title: String,
    /// The y values are fractions, and are written as percentages.
    pub fractions: bool,
    /// Both axes have one scale, and a line shows where x and y are equal.
    pub diagonal: bool,
    pub series: Vec<Series>,
    /// The numbers behind the picture.
    pub data: Table,
}

#[derive(Clone, Debug, Default)]
pub struct Series {
    pub name: String,
    /// All are finite.
    pub points: Vec<Mark>,
    /// A line joins the points, in their order.
    pub joined: bool,
    /// The fitted line in order of x, with its confidence band as the intervals; or nothing.
    pub fitted: Vec<Point>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mark {
    pub label: String,
    pub x: f64,
    pub y: f64,
}

impl Series {
    /// With the least-squares line and its 95% confidence band, where those are defined.
    pub fn with_fit(self) -> Self {
        let (x, y): (Vec<_>, Vec<_>) = self.points.iter().map(|mark| (mark.x, mark.y)).unzip();
        let Some(line) = Line::fit(&x, &y) else { return self };
        let (low, high) = x.iter().fold((f64::MAX, f64::MIN), |(low, high), &x| (low.min(x), high.max(x)));
        let point = |step| {
            let x = (low + (high - low) * f64::from(step) / f64::from(BAND_STEPS)).min(high);
            line.at(x).map(|it| Point { x, y: it.value, interval: Some((it.low, it.high)) })
        };
        Self { fitted: (0..=BAND_STEPS).filter_map(point).collect(), ..self }
    }
}

impl Scatter {
    /// A chart with the same titles, legend and scales. A band of fractions is cut off at 0 and 1.
    pub fn axes(&self) -> Chart {
        let series = |series: &Series| {
            let ends = series.fitted.iter().filter_map(|point| point.interval).flat_map(<[f64; 2]>::from);
            let band = ends.map(|y| if self.fractions { y.clamp(0.0, 1.0) } else { y });
            // The band widens only the y scale.
            let points = series.points.iter().map(|mark| Point::new(mark.x, mark.y));
            let mirrored = series.points.iter().filter(|_| self.diagonal).map(|mark| Point::new(mark.y, mark.x));
            let points = points.chain(band.map(|y| Point::new(f64::NAN, y))).chain(mirrored).collect();
            chart::Series { name: series.name.clone(), marks: true, points }
        };
        Chart {
            title: self.title.clone(),
            x_title: self.x_title.clone(),
            y_title: self.y_title.clone(),
            fractions: self.fractions,
            series: self.series.iter().map(series).collect(),
            ..Chart::default()
        }
    }

    fn key(&self, series: usize, (x, y): (f64, f64), width: f64) -> Vec<String> {
        let line = self.series[series].joined.then(|| polyline([(x, y), (x + width, y)].into_iter(), series));
        let middle = x + if line.is_some() { width / 2.0 } else { width - RADIUS };
        line.into_iter().chain([self.mark(series, middle, y)]).collect()
    }

    /// A joined point is smaller, so that a lone one shows on top of it.
    fn mark(&self, series: usize, x: f64, y: f64) -> String {
        dot(x, y, if self.series[series].joined { 2.0 } else { RADIUS }, &paint(series))
    }

    fn marks(&self, plot: &Plot) -> Vec<String> {
        let mut parts: Vec<_> = self.series.iter().enumerate().filter_map(|(at, it)| band(it, at, plot)).collect();
        let corners = ((plot.left, plot.top + plot.height), (plot.left + plot.width, plot.top));
        parts.extend(self.diagonal.then(|| line(corners.0, corners.1, MUTED, 0.6)));
        let mut placed = Vec::new();
        for (at, series) in self.series.iter().enumerate() {
            let places = series.points.iter().map(|mark| (plot.x(mark.x), plot.y(mark.y)));
            parts.extend(series.joined.then(|| polyline(places.clone(), at)));
            parts.extend(places.clone().map(|(x, y)| self.mark(at, x, y)));
            placed.extend(series.points.iter().map(|mark| mark.label.as_str()).zip(places));
        }
        if placed.iter().filter(|(name, _)| !name.is_empty()).count() <= MOST_LABELS {
            let fitted = self.series.iter().flat_map(|series| &series.fitted);
            let lines: Vec<_> = fitted.map(|point| (plot.x(point.x), plot.y(point.y))).collect();
            parts.push(format!(r#"<g font-size="9">{}</g>"#, labels(&placed, &lines, plot).join("\n")));
        }
        parts
    }
}

/// In a picture of its own as large as the plot, which cuts it off at the axes.
fn band(series: &Series, at: usize, plot: &Plot) -> Option<String> {
    series.fitted.first()?;
    let edge = |point: &Point, upper: bool| {
        let (low, high) = point.interval.unwrap_or((point.y, point.y));
        format!("{:.1},{:.1} ", plot.x(point.x), plot.y(if upper { high } else { low }))
    };
    let (upper, lower) = (series.fitted.iter(), series.fitted.iter().rev());
    let outline: String = upper.map(|it| edge(it, true)).chain(lower.map(|it| edge(it, false))).collect();
    let line = polyline(series.fitted.iter().map(|point| (plot.x(point.x), plot.y(point.y))), at);
    let (Plot { left, top, width, height, .. }, colour) = (plot, paint(at));
    Some(format!(
        r#"<svg x="{left}" y="{top}" width="{width}" height="{height}" viewBox="{left} {top} {width} {height}"><polygon points="{outline}" fill="{colour}" fill-opacity="0.14"/>{line}</svg>"#
    ))
}

/// Where a label may stand: its anchor, the share of its width before that, and how far across and down from its point.
type Side = (&'static str, f64, f64, f64);

#[rustfmt::skip]
const SIDES: [Side; 8] = [
    ("start", 0.0, 5.5, 0.0), ("end", 1.0, -5.5, 0.0), ("middle", 0.5, 0.0, -9.0), ("middle", 0.5, 0.0, 9.0),
    ("start", 0.0, 3.0, -8.0), ("start", 0.0, 3.0, 8.0), ("end", 1.0, -3.0, -8.0), ("end", 1.0, -3.0, 8.0),
];

/// Puts each name on a free side of its point, off the `lines` if it can. A name with no room is left out.
fn labels(points: &[(&str, (f64, f64))], lines: &[(f64, f64)], plot: &Plot) -> Vec<String> {
    let around = |(x, y): (f64, f64), reach: f64| [x - reach, y - reach, x + reach, y + reach];
    let overlap = |a: [f64; 4], b: [f64; 4]| a[0] < b[2] && b[0] < a[2] && a[1] < b[3] && b[1] < a[3];
    let mut taken: Vec<_> = points.iter().map(|point| around(point.1, RADIUS)).collect();
    let place = |&(name, (x, y)): &(&str, (f64, f64))| {
        let name = brief(name);
        let width = SMALL * width_of(&name);
        let area = |(_, before, across, down): Side| {
            let left = x + across - before * width;
            [left, y + down - 4.5, left + width, y + down + 4.5]
        };
        let is_free = |it: [f64; 4]| {
            let is_inside = it[0] >= plot.left && it[2] <= plot.left + plot.width && it[3] <= plot.top + plot.height;
            is_inside && !taken.iter().any(|&other| overlap(it, other))
        };
        let free = SIDES.into_iter().filter(|&side| is_free(area(side)));
        let side = free.min_by_key(|&side| lines.iter().any(|&point| overlap(area(side), around(point, 1.0))))?;
        taken.push(area(side));
        Some(text(x + side.2, y + side.3 + 3.2, side.0, INK, &name))
    };
    points.iter().filter(|(name, _)| !name.is_empty()).filter_map(place).collect()
}

/// A long name first loses its folder, owner or package, which many names share.
fn brief(mut name: &str) -> String {
    if name.chars().count() > LABEL_LETTERS {
        name = name.rsplit('/').next().unwrap_or(name);
        let class =
            name.match_indices('.').map(|(at, _)| &name[at + 1..]).find(|it| it.starts_with(char::is_uppercase));
        name = class.unwrap_or(name);
    }
    shortened(name, LABEL_LETTERS)
}

impl Drawing for Scatter {
    fn svg(&self) -> String {
        self.axes().framed(&|series, start, width| self.key(series, start, width), |plot| self.marks(plot))
    }

    fn table(&self) -> Table {
        self.data.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use resvg::usvg::roxmltree::Document;

    fn picture(points: &[(f64, f64)]) -> String {
        let mark = |&(x, y): &(f64, f64)| Mark { label: format!("<&{x}>"), x, y };
        let series = Series { points: points.iter().map(mark).collect(), ..Series::default() }.with_fit();
        Scatter { series: vec![series], fractions: true, ..Scatter::default() }.svg()
    }

    #[test]
    fn names_stay_text_and_a_band_of_fractions_keeps_its_scale() {
        let svg = picture(&[(1.0, 0.9), (2.0, 0.2), (5.0, 0.4)]);
        let document = Document::parse(&svg).unwrap();
        let texts: Vec<_> = document.descendants().filter_map(|node| node.text()).collect();
        assert!(["<&1>", "<&2>", "<&5>", "0%", "100%"].iter().all(|name| texts.contains(name)), "{texts:?}");
        assert!(svg.contains("<polygon") && !svg.contains("NaN"));
    }

    #[test]
    fn a_long_name_keeps_what_tells_it_apart() {
        let names = ["org.apache.commons.lang3.Range.Part", "HuggingFaceTB/SmolLM2-1.7B-Instruct", "lend.Shelf"];
        assert_eq!(names.map(brief), ["Range.Part", "SmolLM2-1.7B-Instruct", "lend.Shelf"]);
    }

    #[test]
    fn points_that_fix_no_line_get_none() {
        for points in [&[][..], &[(1.0, 0.1), (2.0, 0.2)], &[(1.0, 0.1), (1.0, 0.2), (1.0, 0.4)]] {
            let svg = picture(points);
            assert!(
                svg.matches("<circle").count() == points.len() && !svg.contains("<polygon") && !svg.contains("NaN")
            );
        }
    }
}
