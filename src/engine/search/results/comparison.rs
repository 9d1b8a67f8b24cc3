//! Two configurations, subject by subject, by the coverage of the files that they wrote.

use super::Configuration;
use crate::engine::java::simple_name;
use crate::engine::report::count;
use crate::engine::report::scatter::{Mark, Scatter, Series};
use crate::engine::report::table::{Column, Table, Type::*, row};
use crate::engine::search::stored::Stored;
use crate::engine::stats::{Unpaired, mean, quantile};
use std::sync::Arc;
use strum::IntoStaticStr;

const SIGNIFICANCE: f64 = 0.05;

#[rustfmt::skip]
pub const COMPARISON: &[Column] = &[
    ("a", Text), ("b", Text), ("subject", Text), ("seeds_a", Integer), ("seeds_b", Integer), ("median_a", Real),
    ("median_b", Real), ("difference", Real), ("u", Real), ("p", Real), ("a12", Real), ("verdict", Text),
];

/// How A stands to B.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Verdict {
    Better,
    Worse,
    Neither,
}

pub const VERDICTS: [Verdict; 3] = [Verdict::Better, Verdict::Worse, Verdict::Neither];

#[derive(Clone, Debug)]
pub struct Contest {
    pub subject: String,
    /// These are A's and B's.
    pub seeds: [usize; 2],
    pub medians: [f64; 2],
    pub test: Unpaired,
}

impl Contest {
    fn of(subject: &str, sides: [&[Arc<Stored>]; 2]) -> Option<Self> {
        // A search that wrote no test covers nothing.
        let mut values = sides.map(|it| it.iter().map(|it| it.record.coverage().unwrap_or(0.0)).collect::<Vec<_>>());
        values.iter_mut().for_each(|side| side.sort_by(f64::total_cmp));
        let [a, b] = &values;
        let (medians, test) = ([quantile(a, 0.5)?, quantile(b, 0.5)?], Unpaired::of(a, b)?);
        Some(Self { subject: subject.into(), seeds: [a.len(), b.len()], medians, test })
    }

    /// With ties, the approximate p of three seeds a side can be under 0.05, although no exact one is under 0.1.
    fn has_too_few_seeds(&self) -> bool {
        self.test.least_p() >= SIGNIFICANCE
    }

    pub fn verdict(&self) -> Verdict {
        match self.test.a12() {
            _ if self.has_too_few_seeds() || self.test.mann_whitney() >= SIGNIFICANCE => Verdict::Neither,
            0.5.. => Verdict::Better,
            _ => Verdict::Worse,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Comparison {
    /// Of A and of B.
    pub names: [String; 2],
    /// One for each subject that both have searched.
    pub contests: Vec<Contest>,
}

impl Comparison {
    pub(super) fn of(a: &Configuration, b: &Configuration) -> Self {
        let contests = a.subjects.iter().filter_map(|(name, ours)| Contest::of(name, [ours, b.subjects.get(name)?]));
        Self { names: [a.name.clone(), b.name.clone()], contests: contests.collect() }
    }

    pub fn with(&self, verdict: Verdict) -> impl Iterator<Item = &Contest> {
        self.contests.iter().filter(move |it| it.verdict() == verdict)
    }

    /// Of the subjects' medians, for A and for B.
    pub fn means(&self) -> [Option<f64>; 2] {
        [0, 1].map(|side| mean(self.contests.iter().map(|it| it.medians[side])))
    }

    /// Why the counts say less than they seem to.
    pub fn caveat(&self) -> Option<String> {
        let [a, b] = &self.names;
        let where_ = match self.contests.iter().filter(|it| it.has_too_few_seeds()).count() {
            _ if self.contests.is_empty() => return Some(format!("{a:?} and {b:?} have no subject in common")),
            0 => return None,
            all if all == self.contests.len() => String::new(),
            some => format!(" on {}", count(some, "subject")),
        };
        Some(format!("there are too few seeds for any difference to be significant{where_}; run at least 4 of each"))
    }

    pub fn table(&self) -> Table {
        let [a, b] = &self.names;
        let row = |it: &Contest| {
            let Contest { subject, seeds, medians: [ours, theirs], test } = it;
            let (p, verdict) = (test.mann_whitney(), <&str>::from(it.verdict()));
            row![a, b, subject, seeds[0], seeds[1], *ours, *theirs, ours - theirs, test.u, p, test.a12(), verdict]
        };
        Table { columns: COMPARISON, rows: self.contests.iter().map(row).collect() }
    }

    /// It has a series for each of [`VERDICTS`]. A is better above the diagonal.
    pub fn scatter(&self) -> Scatter {
        let mark = |it: &Contest| Mark {
            label: simple_name(&it.subject).into(),
            x: 100.0 * it.medians[1],
            y: 100.0 * it.medians[0],
        };
        let series = |(verdict, name)| {
            let points: Vec<_> = self.with(verdict).map(mark).collect();
            Series { name: format!("{name} ({})", points.len()), points, ..Series::default() }
        };
        let [y_title, x_title] = self.names.each_ref().map(|name| format!("{name} (%)"));
        Scatter {
            title: "Median coverage by subject".into(),
            x_title,
            y_title,
            diagonal: true,
            series: VERDICTS.into_iter().zip(["Better", "Worse", "Neither"]).map(series).collect(),
            data: self.table(),
            ..Scatter::default()
        }
    }
}
