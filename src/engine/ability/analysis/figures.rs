use super::{Correlation, LEVEL, Method, Observations, Study};
use crate::engine::report::matrix::{Entry, Matrix};
use crate::engine::report::scatter::{Mark, Scatter, Series};
use crate::engine::report::table::{Column, Table, Type::*, row};

const POINTS: &[Column] = &[("model", Text), ("subject", Text), ("metric", Text), ("value", Real), ("outcome", Real)];

impl Study {
    /// A row for each of the `metrics` and a column for each of the `analyses`. `outcome` is its name.
    pub fn matrix(&self, outcome: &str) -> Matrix {
        let entry = |it: &Correlation| Some(Entry { value: it.r?, marked: it.subject_q.is_some_and(|q| q < LEVEL) });
        let row = |metric: usize| self.analyses.iter().map(move |analysis| entry(&analysis.correlations[metric]));
        Matrix {
            title: format!("Correlations of metrics with {outcome}"),
            value_title: if self.settings.method == Method::Pearson { "Pearson's r" } else { "Spearman's ρ" }.into(),
            mark_title: format!("q < {LEVEL}"),
            rows: self.metrics.clone(),
            columns: self.analyses.iter().map(|it| it.model.as_deref().unwrap_or(outcome).into()).collect(),
            cells: (0..self.metrics.len()).flat_map(row).collect(),
            data: self.correlations_table(),
        }
    }
}

impl Observations {
    /// The outcome against the metric at this place, with a series and a fitted line for each of
    /// the `models`. A point's label is its subject.
    pub fn scatter(&self, metric: usize, models: &[Option<&str>], outcome: &str) -> Scatter {
        let name = self.metrics.get(metric).cloned().unwrap_or_default();
        let mut data = Table { columns: POINTS, rows: Vec::new() };
        let series = |&model: &Option<&str>| {
            let rows = self.rows.iter().filter(|row| row.model.as_deref() == model);
            let marks =
                rows.filter_map(|it| Some(Mark { label: it.subject.clone(), x: it.value(metric)?, y: it.result()? }));
            let points: Vec<_> = marks.collect();
            data.rows.extend(points.iter().map(|mark| row![model, &mark.label, &name, mark.x, mark.y]));
            Series { name: model.unwrap_or(outcome).into(), points, ..Series::default() }.with_fit()
        };
        let series = models.iter().map(series).collect();
        Scatter {
            title: format!("{outcome} against {name}"),
            x_title: name,
            y_title: outcome.into(),
            fractions: self.rows.iter().filter_map(|row| row.result()).all(|y| (0.0..=1.0).contains(&y)),
            diagonal: false,
            series,
            data,
        }
    }
}
