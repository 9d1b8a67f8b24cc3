//! Metrics as the predictors take them: logarithms, since most are skewed counts, in standard deviations.

use super::Subject;
use crate::engine::stats::mean;

#[derive(Clone, Debug)]
pub(super) struct Features(Vec<Feature>);

#[derive(Clone, Debug)]
struct Feature {
    metric: usize,
    centre: f64,
    spread: f64,
    /// The least and the most that were seen. Nothing is known beyond them.
    range: (f64, f64),
}

fn logarithm(values: &[Option<f64>], metric: usize) -> Option<f64> {
    let value = values.get(metric).copied()?.filter(|value| value.is_finite())?;
    Some(value.abs().ln_1p().copysign(value))
}

impl Features {
    /// Constant metrics are left out.
    pub fn of(metrics: usize, subjects: &[&Subject]) -> Self {
        let feature = |metric| {
            let values = || subjects.iter().filter_map(|subject| logarithm(&subject.values, metric));
            let (centre, range) = (mean(values())?, (values().reduce(f64::min)?, values().reduce(f64::max)?));
            let spread = mean(values().map(|value| (value - centre).powi(2)))?.sqrt();
            (range.0 < range.1 && spread > 0.0).then_some(Feature { metric, centre, spread, range })
        };
        Self((0..metrics).filter_map(feature).collect())
    }

    /// A missing value is the mean.
    pub fn row(&self, values: &[Option<f64>]) -> Vec<f64> {
        let scaled = |it: &Feature| {
            logarithm(values, it.metric)
                .map_or(0.0, |value| (value.clamp(it.range.0, it.range.1) - it.centre) / it.spread)
        };
        self.0.iter().map(scaled).collect()
    }
}
