//! Coverage over time, of one search and of whole configurations, and how like a project's tests the hints are.

use super::{Clock, Configuration, Study, tables};
use crate::engine::report::chart::{Point, Series};
use crate::engine::report::steps::{Event, Key, Shape, Steps};
use crate::engine::report::table::{Column, Table, Type::*, row};
use crate::engine::search::record::{Hint, Record};
use crate::engine::search::stored::Stored;
use crate::engine::stats::{mean, quantile, share};

/// A median curve has about this many steps at most.
const MOST_STEPS: usize = 300;

const MEANINGS: &[(Key, &str)] = &[
    (Key::Span, "Plateau"),
    (Key::Mark(Shape::Triangle), "Hint won branches"),
    (Key::Mark(Shape::Diamond), "Its offspring won"),
    (Key::Mark(Shape::Ring), "Hint won nothing"),
];

#[rustfmt::skip]
pub const MEDIANS: &[Column] = &[
    ("configuration", Text), ("subjects", Integer), ("clock", Text), ("at", Real), ("median", Real), ("low", Real),
    ("high", Real),
];

const SIMILARITIES: &[Column] = &[("configuration", Text), ("similarity", Real), ("share", Real)];

fn reached(record: &Record, clock: Clock, at: f64) -> f64 {
    share(clock.covered(record, at), record.branches).unwrap_or(0.0)
}

/// From its start to its end, whenever its coverage changed.
fn changes(record: &Record, clock: Clock) -> impl Iterator<Item = f64> {
    [0.0].into_iter().chain(record.curve.iter().map(|it| it.0).chain([record.now]).map(move |it| clock.read(it)))
}

/// It has an event for each hint.
pub fn coverage(search: &Stored, clock: Clock) -> Steps {
    let record = &search.record;
    let event = |hint: &Hint| {
        let (shape, label) = match hint.won.len() {
            0 => (Shape::Ring, String::new()),
            won if hint.won.iter().all(|it| it.is_bred) => (Shape::Diamond, format!("+{won}")),
            won => (Shape::Triangle, format!("+{won}")),
        };
        let x = clock.read(hint.answered);
        Event { x, y: reached(record, clock, x), shape, label }
    };
    let points = changes(record, clock).map(|x| Point::new(x, reached(record, clock, x))).collect();
    Steps {
        title: "Coverage over time".into(),
        x_title: clock.title().into(),
        y_title: "Branches covered".into(),
        series: vec![Series { name: "Coverage".into(), marks: false, points }],
        spans: record.plateaus.iter().map(|it| clock.read(it.from)..clock.read(it.to.unwrap_or(record.now))).collect(),
        events: record.hints.iter().map(event).collect(),
        meanings: MEANINGS,
        data: Table { columns: tables::CURVE, rows: tables::curve_rows(search) },
    }
}

/// The median and the quartiles of each subject's seeds, each averaged over the subjects.
fn median_curve(subjects: &[Vec<&Record>], clock: Clock) -> Vec<Point> {
    let mut moments: Vec<_> = subjects.iter().flatten().flat_map(|record| changes(record, clock)).collect();
    moments.sort_by(f64::total_cmp);
    moments.dedup();
    let point = |&x: &f64| {
        let sorted = |seeds: &Vec<&Record>| {
            let mut values: Vec<_> = seeds.iter().map(|record| reached(record, clock, x)).collect();
            values.sort_by(f64::total_cmp);
            values
        };
        let sorted: Vec<_> = subjects.iter().map(sorted).collect();
        let [low, y, high] = [0.25, 0.5, 0.75].map(|q| mean(sorted.iter().filter_map(|values| quantile(values, q))));
        Some(Point { x, y: y?, interval: low.zip(high) })
    };
    // Gains crowd at the start, so every so many moments would leave long stretches of the rest without a step.
    let (every, end) = (moments.len().div_ceil(MOST_STEPS / 2), moments.last().copied().unwrap_or(0.0));
    let slot = |at: usize| (moments[at] / end * (MOST_STEPS / 2) as f64) as usize;
    let is_kept = |&at: &usize| at % every == 0 || at + 1 == moments.len() || slot(at) != slot(at + 1);
    (0..moments.len()).filter(is_kept).filter_map(|at| point(&moments[at])).collect()
}

impl Study {
    /// Over the subjects that all have searched and that have branches, or over one of them.
    pub fn curves(&self, clock: Clock, only: Option<&str>) -> Steps {
        let mut subjects = self.subjects();
        subjects.retain(|&it| only.is_none_or(|only| only == it));
        subjects.retain(|&it| self.configurations[0].subjects[it].iter().any(|it| it.record.branches > 0));
        let series = |it: &Configuration| {
            let records = |subject: &&str| it.subjects[*subject].iter().map(|it| &it.record).collect();
            let points = median_curve(&subjects.iter().map(records).collect::<Vec<_>>(), clock);
            Series { name: it.name.clone(), marks: false, points }
        };
        let series: Vec<_> = self.configurations.iter().map(series).filter(|it| !it.points.is_empty()).collect();
        let rows = series.iter().flat_map(|series| series.points.iter().map(move |point| (series, point)));
        let rows = rows.map(|(series, &Point { x, y, interval })| {
            let (low, high) = interval.unzip();
            row![&series.name, subjects.len(), <&str>::from(clock), x, y, low, high]
        });
        Steps {
            title: "Median coverage over time".into(),
            x_title: clock.title().into(),
            y_title: "Branches covered".into(),
            data: Table { columns: MEDIANS, rows: rows.collect() },
            series,
            ..Steps::default()
        }
    }
}

/// A series for each configuration that has hints with a similarity.
pub fn similarities(configurations: &[Configuration]) -> Steps {
    let series = |it: &Configuration| {
        let hints = it.subjects.values().flatten().flat_map(|search| &search.record.hints);
        let mut values: Vec<_> = hints.filter_map(|hint| hint.similarity).collect();
        values.sort_by(f64::total_cmp);
        let mut steps = [&[0.0], &values[..], &[1.0]].concat();
        steps.dedup();
        let point = |x| Some(Point::new(x, share(values.partition_point(|&value| value <= x), values.len())?));
        let points = steps.into_iter().map(point).collect::<Option<_>>()?;
        Some(Series { name: it.name.clone(), marks: false, points })
    };
    let series: Vec<_> = configurations.iter().filter_map(series).collect();
    let rows = series.iter().flat_map(|it| it.points.iter().map(|point| row![&it.name, point.x, point.y]));
    Steps {
        title: "Similarity to the project's tests".into(),
        x_title: "Similarity to the nearest test".into(),
        y_title: "Hints at most so similar".into(),
        data: Table { columns: SIMILARITIES, rows: rows.collect() },
        series,
        ..Steps::default()
    }
}
