//! The analysis of an experiment or of a table, and the router's evaluation.

use super::Experiment;
use crate::app::loader::Same;
use crate::engine::Result;
use crate::engine::ability::analysis::{Columns, Observations, Settings, Source, Study};
use crate::engine::ability::results::Measure;
use crate::engine::ability::router::{self, Evaluation, Target};
use crate::engine::progress::Progress;
use crate::engine::report::matrix::Matrix;
use crate::engine::report::scatter::Scatter;
use crate::engine::report::table::{Cell, Table};
use std::path::PathBuf;
use std::sync::Arc;

/// A table that the user brought, as it was read.
#[derive(Clone, PartialEq)]
pub struct Brought {
    pub path: PathBuf,
    pub encoding: Option<String>,
    pub source: Same<Source>,
    pub columns: Columns,
}

#[derive(Clone, PartialEq)]
pub enum Data {
    Experiment(Same<Experiment>, Measure),
    Table(Box<Brought>),
}

pub struct Analysed {
    pub data: Data,
    /// The outcome's name.
    pub outcome: String,
    pub observations: Observations,
    pub study: Study,
    pub matrix: Matrix,
    /// For each metric, its strongest correlation with any model's outcome, without the sign.
    pub strengths: Vec<Option<f64>>,
    /// For each of the study's analyses, the pooled one too.
    pub coefficients: Vec<Arc<Table>>,
    /// The fits, the correlations, and the warnings.
    pub tables: [Arc<Table>; 3],
}

impl Analysed {
    pub fn of((data, settings): (Data, Settings), progress: &Progress) -> Result<Self> {
        let ((observations, warnings), outcome) = match &data {
            Data::Experiment(of, measure) => {
                ((of.0.results.observations(*measure)?, Vec::new()), measure.title().into())
            }
            Data::Table(table) => (table.source.0.observations(&table.columns)?, table.columns.outcome.clone()),
        };
        let study = Study { warnings, ..Study::of(&observations, settings, progress)? };
        let (matrix, all) = (study.matrix(&outcome), study.coefficients_table());
        let strength = |metric: usize| {
            study.analyses.iter().filter_map(|it| Some(it.correlations[metric].r?.abs())).reduce(f64::max)
        };
        let coefficients = study.all().map(|analysis| {
            let model = Cell::from(analysis.model.as_ref());
            Table { columns: all.columns, rows: all.rows.iter().filter(|row| row[0] == model).cloned().collect() }
                .into()
        });
        Ok(Self {
            strengths: (0..study.metrics.len()).map(strength).collect(),
            coefficients: coefficients.collect(),
            tables: [study.fits_table(), matrix.data.clone(), study.warnings_table()].map(Arc::new),
            data,
            outcome,
            observations,
            study,
            matrix,
        })
    }
}

pub struct Evaluated {
    pub evaluation: Evaluation,
    pub table: Arc<Table>,
    pub scatter: Scatter,
}

impl Evaluated {
    pub fn of((experiment, target): (Same<Experiment>, Target), _: &Progress) -> Result<Self> {
        let evaluation = router::evaluate(&experiment.0.results.evidence()?, target, 0)?;
        Ok(Self { table: evaluation.table().into(), scatter: evaluation.scatter(), evaluation })
    }
}
