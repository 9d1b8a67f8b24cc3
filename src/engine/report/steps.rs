//! Fractions that hold until their next step, with bands, shaded spans and marked events, and their picture for a paper.

use super::chart::{self, Chart, Plot, Point, Series, paint, polyline};
use super::figure::Drawing;
use super::svg::{GRID, INK, hex, rect, text};
use super::table::Table;
use rustc_hash::FxHashMap;
use std::ops::Range;

const RADIUS: f64 = 4.0;
/// More marks than this in one place lie on each other.
const TALLEST_PILE: usize = 10;

#[derive(Clone, Debug, Default)]
pub struct Steps {
    pub title: String,
    pub x_title: String,
    pub y_title: String,
    /// Their intervals are drawn as a band.
    pub series: Vec<Series>,
    pub spans: Vec<Range<f64>>,
    pub events: Vec<Event>,
    /// What the spans and the shapes stand for.
    pub meanings: &'static [(Key, &'static str)],
    /// The numbers behind the picture.
    pub data: Table,
}

#[derive(Clone, Debug)]
pub struct Event {
    pub x: f64,
    pub y: f64,
    pub shape: Shape,
    /// Written beside its mark.
    pub label: String,
}

/// From the one that stands out most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shape {
    Triangle,
    Diamond,
    Ring,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Key {
    Line(usize),
    Span,
    Mark(Shape),
}

impl Shape {
    /// Its place in the palette.
    pub fn colour(self) -> usize {
        [2, 1, 6][self as usize]
    }

    /// Around its middle, for a radius of 1. A ring has none.
    pub fn corners(self) -> &'static [(f64, f64)] {
        match self {
            Shape::Triangle => &[(0.0, -1.3), (1.25, 0.9), (-1.25, 0.9)],
            Shape::Diamond => &[(0.0, -1.25), (1.25, 0.0), (0.0, 1.25), (-1.25, 0.0)],
            Shape::Ring => &[],
        }
    }

    fn svg(self, (x, y): (f64, f64)) -> String {
        let colour = hex(chart::colour(self.colour()));
        let corner = |(across, down): &(f64, f64)| format!("{:.1},{:.1} ", x + RADIUS * across, y + RADIUS * down);
        match self.corners().iter().map(corner).collect::<String>() {
            none if none.is_empty() => {
                format!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="2.6" fill="white" stroke="{colour}"/>"#)
            }
            points => format!(r#"<polygon points="{points}" fill="{colour}" stroke="white" stroke-width="0.6"/>"#),
        }
    }
}

/// The corners of the line through `points`, at the heights that `y` takes from them.
pub fn stairs(points: &[Point], y: impl Fn(&Point) -> f64) -> Vec<(f64, f64)> {
    let corners = points.windows(2).flat_map(|pair| [(pair[1].x, y(&pair[0])), (pair[1].x, y(&pair[1]))]);
    points.first().map(|first| (first.x, y(first))).into_iter().chain(corners).collect()
}

impl Steps {
    /// The lines, and whatever else is in the picture.
    pub fn legend(&self) -> Vec<(Key, &str)> {
        let is_drawn = |(key, _): &(Key, &str)| match *key {
            Key::Mark(shape) => self.events.iter().any(|event| event.shape == shape),
            _ => !self.spans.is_empty(),
        };
        let lines = self.series.iter().enumerate().map(|(at, series)| (Key::Line(at), series.name.as_str()));
        lines.chain(self.meanings.iter().copied().filter(is_drawn)).collect()
    }

    /// A chart with the same titles, legend and scales.
    pub fn axes(&self) -> Chart {
        let ends = self.series.iter().filter_map(|series| series.points.last()).map(|point| point.x);
        // Whole values alone would get whole ticks.
        let points = vec![Point::new(0.0, 0.0), Point::new(0.0, 0.5), Point::new(ends.fold(0.0, f64::max), 1.0)];
        let series = |(_, name): (Key, &str)| Series { name: name.into(), marks: false, points: points.clone() };
        Chart {
            title: self.title.clone(),
            x_title: self.x_title.clone(),
            y_title: self.y_title.clone(),
            fractions: true,
            series: self.legend().into_iter().map(series).collect(),
            ..Chart::default()
        }
    }

    /// Each event's number, and where its mark goes in a picture; the one that is drawn on top comes last. Marks of
    /// this `size` that would hide each other are piled towards the middle, so those that stand out stay on the line.
    pub fn placed(&self, size: f64, place: impl Fn(f64, f64) -> (f64, f64)) -> Vec<(usize, (f64, f64))> {
        let (mut order, mut piles) = (self.events.iter().enumerate().collect::<Vec<_>>(), FxHashMap::default());
        order.sort_by_key(|(_, event)| event.shape);
        let pile = |(at, event): (usize, &Event)| {
            let (x, y) = place(event.x, event.y);
            let cell = (x / size).round() as i64;
            let is_near = |cell: &i64| piles.get(cell).is_some_and(|&(first, _): &(f64, _)| (x - first).abs() < size);
            let cell = [cell, cell - 1, cell + 1].into_iter().find(is_near).unwrap_or(cell);
            let (_, taken): &mut (f64, Vec<f64>) = piles.entry(cell).or_insert((x, Vec::new()));
            let step = if event.y > 0.5 { size } else { -size };
            let mut heights = (0..TALLEST_PILE).map(|level| y + step * level as f64);
            let free = heights.find(|y| taken.iter().all(|other| (y - other).abs() > 0.9 * size));
            taken.extend(free);
            (at, (x, free.unwrap_or(y)))
        };
        let mut placed: Vec<_> = order.into_iter().map(pile).collect();
        placed.reverse();
        placed
    }

    fn key(&self, entry: usize, (x, y): (f64, f64), width: f64) -> Vec<String> {
        vec![match self.legend()[entry].0 {
            Key::Line(series) => polyline([(x, y), (x + width, y)].into_iter(), series),
            Key::Span => rect(x + width - 12.0, y - 5.0, 12.0, 10.0, GRID),
            Key::Mark(shape) => shape.svg((x + width - RADIUS, y)),
        }]
    }

    fn marks(&self, plot: &Plot) -> Vec<String> {
        let place = |(x, y)| (plot.x(x), plot.y(y));
        let shade = |span: &Range<f64>| {
            let (left, right) = (plot.x(span.start), plot.x(span.end));
            rect(left, plot.top, (right - left - 0.6).max(0.6), plot.height, GRID)
        };
        let shades: String = self.spans.iter().map(shade).collect();
        let mut parts = vec![format!(r#"<g fill-opacity="0.6">{shades}</g>"#)];
        for (at, series) in self.series.iter().enumerate() {
            if series.points.iter().any(|point| point.interval.is_some()) {
                let upper = stairs(&series.points, |it| it.interval.map_or(it.y, |ends| ends.1));
                let lower = stairs(&series.points, |it| it.interval.map_or(it.y, |ends| ends.0));
                let outline = upper.into_iter().chain(lower.into_iter().rev()).map(place);
                let (outline, colour) =
                    (outline.map(|(x, y)| format!("{x:.1},{y:.1} ")).collect::<String>(), paint(at));
                parts.push(format!(r#"<polygon points="{outline}" fill="{colour}" fill-opacity="0.16"/>"#));
            }
        }
        let lines = self.series.iter().enumerate().rev();
        parts.extend(lines.map(|(at, it)| polyline(stairs(&it.points, |it| it.y).into_iter().map(place), at)));
        for (at, (x, y)) in self.placed(2.0 * RADIUS + 1.0, |x, y| place((x, y))) {
            let Event { shape, label, .. } = &self.events[at];
            parts.push(shape.svg((x, y)));
            if !label.is_empty() {
                // Under the axis are its numbers.
                let y = if y + 10.0 < plot.top + plot.height { y + 10.0 } else { y - RADIUS };
                parts.push(format!(r#"<g font-size="9">{}</g>"#, text(x + RADIUS + 1.0, y, "start", INK, label)));
            }
        }
        parts
    }
}

impl Drawing for Steps {
    fn svg(&self) -> String {
        self.axes().framed(&|entry, start, width| self.key(entry, start, width), |plot| self.marks(plot))
    }

    fn table(&self) -> Table {
        self.data.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_holds_until_the_next_step() {
        let points = [Point::new(0.0, 0.1), Point::new(2.0, 0.5)];
        assert_eq!(stairs(&points, |it| it.y), [(0.0, 0.1), (2.0, 0.1), (2.0, 0.5)]);
    }

    #[test]
    fn marks_in_one_place_are_piled_with_the_gain_on_the_line() {
        let event = |(x, shape)| Event { x, y: 0.75, shape, label: String::new() };
        let events = [(14.0, Shape::Ring), (16.0, Shape::Triangle), (50.0, Shape::Ring)].map(event).into();
        let placed = Steps { events, ..Steps::default() }.placed(10.0, |x, y| (x, 100.0 * (1.0 - y)));
        assert_eq!(placed, [(2, (50.0, 25.0)), (0, (14.0, 35.0)), (1, (16.0, 25.0))]);
    }
}
