//! Which metrics go with an outcome, and whether a fit on the strongest of them is better than chance.

mod chance;
mod correlations;
mod design;
mod figures;
mod file;
mod fit;
mod numbers;
mod tables;
#[cfg(test)]
mod tests;
mod warning;

pub use correlations::Correlation;
pub use file::{Columns, Source};
pub use fit::Fit;
pub use warning::Warning;

use crate::engine::Result;
use crate::engine::error::refuse;
use crate::engine::progress::Progress;
use crate::engine::report::grouped;
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

/// What stands for the model of the fit over all models.
pub const POOLED: &str = "(pooled)";
/// A p or a q under this counts as a finding.
pub const LEVEL: f64 = 0.05;

const MAX_ROWS: usize = 100_000;
const MAX_METRICS: usize = 1000;
const MAX_CELLS: usize = 5_000_000;
const MAX_MODELS: usize = 50;
pub const MAX_TOP: usize = 50;
pub const MAX_PERMUTATIONS: usize = 100_000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Observations {
    pub metrics: Vec<String>,
    pub rows: Vec<Observation>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Observation {
    pub subject: String,
    pub model: Option<String>,
    pub outcome: Option<f64>,
    /// One for each metric.
    pub values: Vec<Option<f64>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Method {
    #[default]
    Pearson,
    Spearman,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings {
    pub method: Method,
    /// How many metrics the fit takes.
    pub top: usize,
    /// With none, there is no permutation test.
    pub permutations: usize,
    pub seed: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self { method: Method::Pearson, top: 5, permutations: 999, seed: 0 }
    }
}

/// The analysis of one set of rows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Analysis {
    pub model: Option<String>,
    /// Those with an outcome.
    pub rows: usize,
    pub subjects: usize,
    /// One for each metric, in their order. The pooled analysis has none.
    pub correlations: Vec<Correlation>,
    /// A warning says why there is none.
    pub fit: Option<Fit>,
    pub warnings: Vec<Warning>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Study {
    pub settings: Settings,
    pub metrics: Vec<String>,
    /// One for each model, in the order of their first rows. Their q is over all of them together.
    pub analyses: Vec<Analysis>,
    /// With several models: all their rows, with a term for each model.
    pub pooled: Option<Analysis>,
    /// Those of reading a file, which belong to no model.
    pub warnings: Vec<Warning>,
}

impl Study {
    pub fn of(observations: &Observations, settings: Settings, progress: &Progress) -> Result<Self> {
        let (Observations { metrics, rows }, models) = (observations, observations.models()?);
        observations.check(settings)?;
        let progress = progress.part(1.0 / (models.len() + usize::from(models.len() > 1)) as f64);
        let mut analyses = Vec::new();
        for model in &models {
            let rows: Vec<_> = rows.iter().filter(|row| row.model.as_deref() == *model).collect();
            let analysis = analyze(metrics, &rows, settings, &progress)?;
            analyses.push(Analysis { model: model.map(Into::into), ..analysis });
        }
        correlations::adjust(analyses.iter_mut().flat_map(|analysis| &mut analysis.correlations).collect());
        let pooled = (models.len() > 1).then(|| pool(observations, settings, &progress)).transpose()?;
        Ok(Self { settings, metrics: metrics.clone(), analyses, pooled, warnings: Vec::new() })
    }

    /// Each model's analysis, and then the pooled one.
    pub fn all(&self) -> impl Iterator<Item = &Analysis> {
        self.analyses.iter().chain(&self.pooled)
    }

    /// The analysis of all the rows.
    pub fn overall(&self) -> Option<&Analysis> {
        self.all().last()
    }
}

impl Observations {
    fn models(&self) -> Result<Vec<Option<&str>>> {
        let mut models = Vec::new();
        for model in self.rows.iter().map(|row| row.model.as_deref()) {
            if !models.contains(&model) {
                models.push(model);
            }
            if models.len() > MAX_MODELS {
                refuse!("there are more models than the limit of {MAX_MODELS}");
            }
        }
        Ok(if models.is_empty() { vec![None] } else { models })
    }

    fn check(&self, settings: Settings) -> Result<()> {
        let (rows, metrics) = (self.rows.len(), self.metrics.len());
        for (found, what, limit) in [
            (rows, "rows", MAX_ROWS),
            (metrics, "metrics", MAX_METRICS),
            (rows * metrics, "values of metrics", MAX_CELLS),
            (settings.top, "top metrics", MAX_TOP),
            (settings.permutations, "permutations", MAX_PERMUTATIONS),
        ] {
            if found > limit {
                refuse!("{} {what} are more than the limit of {}", grouped(found), grouped(limit));
            }
        }
        if settings.top == 0 {
            refuse!("a fit needs at least one top metric");
        }
        Ok(())
    }
}

impl Observation {
    /// A value that is not finite is a missing one.
    fn value(&self, metric: usize) -> Option<f64> {
        self.values.get(metric).copied().flatten().filter(|value| value.is_finite())
    }

    fn result(&self) -> Option<f64> {
        self.outcome.filter(|value| value.is_finite())
    }
}

fn analyze(metrics: &[String], rows: &[&Observation], settings: Settings, progress: &Progress) -> Result<Analysis> {
    let design = design::Design::of(rows, metrics.len(), settings.method);
    let mut warnings = warning::of_rows(metrics, rows, &design);
    let correlations = correlations::of(metrics, &design);
    let fit = Fit::of(metrics, &design, settings, &mut warnings, progress)?;
    Ok(Analysis { model: None, rows: design.rows(), subjects: design.subject_count, correlations, fit, warnings })
}

fn pool(observations: &Observations, settings: Settings, progress: &Progress) -> Result<Analysis> {
    let Observations { metrics, rows } = observations;
    let design = design::Design::of(&rows.iter().collect::<Vec<_>>(), metrics.len(), settings.method);
    let (rows, subjects) = (design.rows(), design.subject_count);
    let mut warnings = Vec::from_iter((rows > subjects).then_some(Warning::RepeatedSubjects { rows, subjects }));
    let fit = Fit::of(metrics, &design, settings, &mut warnings, progress)?;
    Ok(Analysis { model: Some(POOLED.into()), rows, subjects, correlations: Vec::new(), fit, warnings })
}
