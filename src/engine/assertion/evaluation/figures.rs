//! The figures of an evaluation. In each chart a series is a generator, in the evaluation's order.

use super::breakdown::{Breakdown, Intersection, Part};
use super::{Evaluation, Outcome, Scored, Selection};
use crate::engine::report::chart::{Chart, Point, Series, Style};
use crate::engine::report::upset::{self, Set, UpSet};
use crate::engine::stats::Estimate;

const MAX_INTERSECTIONS: usize = 20;

impl Breakdown {
    /// A point's `x` is the place of its part. The intervals are Wilson's.
    pub fn chart(&self) -> Chart {
        let point = |(at, part): (usize, &Part)| Point {
            x: at as f64,
            y: part.share().unwrap_or(0.0),
            interval: part.interval(),
        };
        let series = |(name, parts): &(String, Vec<Part>)| Series {
            name: name.clone(),
            marks: false,
            points: parts.iter().enumerate().map(point).collect(),
        };
        let [title, x_title, y_title] = self.kind.titles.map(Into::into);
        Chart {
            title,
            x_title,
            y_title,
            style: Style::Columns,
            categories: self.categories.clone(),
            fractions: true,
            series: self.generators.iter().map(series).collect(),
            data: self.table(),
        }
    }
}

impl Evaluation {
    /// The three scores with their bootstrap intervals, all from 0 to 100.
    pub fn scores_chart(&self) -> Chart {
        let point = |x, it: Estimate, scale: f64| Point {
            x,
            y: scale * it.value,
            interval: Some((scale * it.low, scale * it.high)),
        };
        let series = |it: &Scored| {
            let scores = it.scores;
            let points = vec![
                point(0.0, scores.exact_match, 100.0),
                point(1.0, scores.bleu4, 1.0),
                point(2.0, scores.rouge_l, 1.0),
            ];
            Series { name: it.name().into(), marks: false, points }
        };
        Chart {
            title: "Scores, with 95% intervals".into(),
            y_title: "Score out of 100".into(),
            style: Style::Columns,
            categories: ["Exact match", "BLEU-4", "ROUGE-L"].map(Into::into).into(),
            series: self.generators.iter().map(series).collect(),
            data: self.scores_table(),
            ..Chart::default()
        }
    }

    /// Its columns are the first of [`Self::overlap`].
    pub fn overlap_plot(&self) -> UpSet {
        let set =
            |it: &Scored| Set { name: it.name().into(), size: self.count(&Selection::of(it.name(), Outcome::Exact)) };
        let column = |it: &Intersection| upset::Intersection {
            sets: (0..it.members.len()).filter(|&at| it.members[at]).collect(),
            size: it.count,
        };
        UpSet {
            title: "Overlap of the exact matches".into(),
            value_title: "Examples".into(),
            sets: self.generators.iter().map(set).collect(),
            intersections: self.overlap().iter().take(MAX_INTERSECTIONS).map(column).collect(),
            data: self.overlap_table(),
        }
    }
}
