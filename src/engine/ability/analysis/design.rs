//! The rows of an analysis as columns, and the choice of metrics on any part of them.

use super::{Method, Observation};
use crate::engine::stats::{Basis, dot, mean, ranks, unit};
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// Only rows with an outcome.
pub(super) struct Design {
    pub method: Method,
    pub outcome: Column,
    pub metrics: Vec<Column>,
    /// Each row's subject. They are numbered in order of name, so the order of the rows changes nothing.
    pub subjects: Vec<usize>,
    pub subject_count: usize,
    /// Each row's place among the `models`.
    pub groups: Vec<usize>,
    pub models: Vec<Option<String>>,
}

pub(super) struct Column {
    pub values: Vec<Option<f64>>,
    /// The rows with a value, in rising order of it. Sorting once keeps a fold's ranking linear.
    sorted: Vec<(usize, f64)>,
}

/// A column as it is seen from the rows that are kept.
pub(super) struct Centred {
    /// From the mean of the row's model, and nought in a row that is not kept.
    pub deviations: Vec<f64>,
    /// The mean, which stands in for a missing value.
    pub fill: f64,
    /// The mean for each model, and `fill` for one with no row.
    pub means: Vec<f64>,
}

/// The metrics that a fit takes, strongest first.
#[derive(Default)]
pub(super) struct Choice {
    pub metrics: Vec<usize>,
    pub basis: Basis,
    /// Those that were strong enough, and collinear with stronger ones.
    pub passed_over: Vec<usize>,
}

impl Column {
    fn new(values: Vec<Option<f64>>) -> Self {
        let mut sorted: Vec<_> = values.iter().enumerate().filter_map(|(row, value)| Some((row, (*value)?))).collect();
        sorted.sort_by(|a, b| a.1.total_cmp(&b.1));
        Self { values, sorted }
    }

    pub fn known(&self) -> usize {
        self.sorted.len()
    }

    /// Means that differ only by the order of their sums are equal.
    fn with_near_ties_joined(mut self) -> Self {
        for at in 1..self.sorted.len() {
            let (below, (row, value)) = (self.sorted[at - 1].1, self.sorted[at]);
            if value - below <= 1e-13 * value.abs() {
                (self.sorted[at].1, self.values[row]) = (below, Some(below));
            }
        }
        self
    }
}

impl Design {
    pub fn of(rows: &[&Observation], metrics: usize, method: Method) -> Self {
        let rows: Vec<_> = rows.iter().filter(|row| row.result().is_some()).collect();
        let mut numbers: BTreeMap<_, _> = rows.iter().map(|row| (&row.subject, 0)).collect();
        numbers.values_mut().enumerate().for_each(|(at, number)| *number = at);
        let (mut groups, mut models) = (Vec::new(), Vec::new());
        for row in &rows {
            groups.push(models.iter().position(|model| *model == row.model).unwrap_or_else(|| {
                models.push(row.model.clone());
                models.len() - 1
            }));
        }
        Self {
            method,
            outcome: Column::new(rows.iter().map(|row| row.result()).collect()),
            metrics: (0..metrics).map(|at| Column::new(rows.iter().map(|row| row.value(at)).collect())).collect(),
            subjects: rows.iter().map(|row| numbers[&row.subject]).collect(),
            subject_count: numbers.len(),
            groups,
            models,
        }
    }

    pub fn rows(&self) -> usize {
        self.subjects.len()
    }

    pub fn all(&self) -> Vec<bool> {
        vec![true; self.rows()]
    }

    /// One row for each subject, of its means. The outcome first loses the differences between the models.
    pub fn by_subject(&self) -> Self {
        let means = |values: &[Option<f64>]| {
            // A running mean keeps equal values exactly equal, and so keeps their ties.
            let mut means = vec![(0.0, 0.0); self.subject_count];
            for (&subject, value) in self.subjects.iter().zip(values) {
                if let (Some(value), (mean, count)) = (value, &mut means[subject]) {
                    *count += 1.0;
                    *mean += (value - *mean) / *count;
                }
            }
            let means: Vec<_> = means.into_iter().map(|(mean, count)| (count > 0.0).then_some(mean)).collect();
            Column::new(means).with_near_ties_joined()
        };
        let outcome = match self.models.len() {
            ..=1 => self.outcome.values.clone(),
            _ => {
                let Centred { deviations, fill, .. } = self.centred(&self.outcome, &self.all());
                deviations.into_iter().map(|deviation| Some(fill + deviation)).collect()
            }
        };
        Self {
            method: self.method,
            outcome: means(&outcome),
            metrics: self.metrics.iter().map(|column| means(&column.values)).collect(),
            subjects: (0..self.subject_count).collect(),
            subject_count: self.subject_count,
            groups: vec![0; self.subject_count],
            models: vec![None],
        }
    }

    pub fn centred(&self, column: &Column, kept: &[bool]) -> Centred {
        self.centre(&column.values, kept)
    }

    fn centre(&self, values: &[Option<f64>], kept: &[bool]) -> Centred {
        let rows = || values.iter().zip(&self.groups).zip(kept);
        let fill = mean(rows().filter_map(|((value, _), &kept)| value.filter(|_| kept))).unwrap_or(0.0);
        let mut means = vec![fill; self.models.len()];
        if means.len() > 1 {
            let mut sums = vec![(0.0, 0.0); means.len()];
            for ((value, &group), _) in rows().filter(|row| *row.1) {
                sums[group] = (sums[group].0 + value.unwrap_or(fill), sums[group].1 + 1.0);
            }
            means = sums.into_iter().map(|(sum, count)| if count > 0.0 { sum / count } else { fill }).collect();
        }
        let deviations =
            rows().map(|((value, &group), &kept)| if kept { value.unwrap_or(fill) - means[group] } else { 0.0 });
        Centred { deviations: deviations.collect(), fill, means }
    }

    /// The product of two directions is the columns' correlation. A constant column has none.
    pub fn direction(&self, column: &Column, kept: &[bool]) -> Option<Vec<f64>> {
        let centred = match self.method {
            Method::Pearson => self.centred(column, kept),
            Method::Spearman => {
                let sorted: Vec<_> = column.sorted.iter().copied().filter(|&(row, _)| kept[row]).collect();
                let mut ranked = vec![None; kept.len()];
                ranks(&sorted).for_each(|(row, rank)| ranked[row] = Some(rank));
                self.centre(&ranked, kept)
            }
        };
        unit(centred.deviations, centred.fill)
    }

    /// The `top` metrics by their correlation with the outcome in the rows that are kept.
    pub fn choose(&self, kept: &[bool], top: usize) -> Choice {
        let Some(outcome) = self.direction(&self.outcome, kept) else { return Choice::default() };
        let correlations = self.metrics.iter().map(|column| Some(dot(&self.direction(column, kept)?, &outcome)));
        Choice::of(correlations, top, |metric| self.centred(&self.metrics[metric], kept).deviations)
    }
}

impl Choice {
    pub fn of<C: AsRef<[f64]>>(
        correlations: impl Iterator<Item = Option<f64>>,
        top: usize,
        deviations: impl Fn(usize) -> C,
    ) -> Self {
        let mut order: Vec<_> =
            correlations.enumerate().filter_map(|(at, r)| Some((Reverse(rounded(r?.abs())), at))).collect();
        order.sort_unstable();
        let mut choice = Self::default();
        for (_, metric) in order {
            if choice.metrics.len() == top {
                break;
            }
            match choice.basis.push(deviations(metric).as_ref()) {
                true => choice.metrics.push(metric),
                false => choice.passed_over.push(metric),
            }
        }
        choice
    }
}

/// A figure from 0 to 1 to ten places, so that rounding breaks no tie.
pub(super) fn rounded(share: f64) -> i64 {
    (share * 1e10).round() as i64
}
