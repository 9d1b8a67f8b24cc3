//! Ridge regression through a link function.

use super::predictor::Example;
use crate::engine::stats::{Basis, dot};

const MOST_STEPS: usize = 30;

#[derive(Clone, Copy, Debug)]
pub(super) enum Link {
    /// For a fraction.
    Logit,
    /// For an amount.
    Log,
}

#[derive(Clone, Debug)]
pub(super) struct Curve {
    link: Link,
    /// An amount is fitted as a multiple of its mean, so that its unit changes nothing.
    unit: f64,
    features: Vec<usize>,
    /// The intercept, and one for each feature.
    weights: Vec<f64>,
}

impl Curve {
    /// Newton's method on the penalised quasi-likelihood. Each step is a weighted least-squares problem.
    pub fn fit(link: Link, examples: &[Example], mean: f64, features: &[usize], penalty: f64) -> Option<Self> {
        features.first()?;
        let (unit, size) = (if matches!(link, Link::Log) { mean } else { 1.0 }, features.len() + 1);
        let mut curve = Self { link, unit, features: features.into(), weights: vec![0.0; size] };
        let inputs: Vec<_> = examples.iter().map(|(row, _)| curve.inputs(row)).collect();
        for _ in 0..MOST_STEPS {
            let (mut roots, mut residuals) = (Vec::new(), Vec::new());
            for (input, (_, y)) in inputs.iter().zip(examples) {
                let (expected, variance) = curve.moments(input);
                let root = variance.max(1e-6).sqrt();
                roots.push(root);
                residuals.push((y / unit - expected) / root);
            }
            // The penalty is one more row for each weight but the intercept.
            residuals.extend(curve.weights[1..].iter().map(|weight| -penalty.sqrt() * weight));
            let mut basis = Basis::default();
            for at in 0..size {
                let ridge = (1..size).map(|other| if other == at { penalty.sqrt() } else { 0.0 });
                let column = inputs.iter().zip(&roots).map(|(input, root)| input[at] * root).chain(ridge);
                basis.push(&column.collect::<Vec<_>>()).then_some(())?;
            }
            let step = basis.solve(&residuals);
            let length = dot(&step, &step).sqrt();
            // A long step may overshoot.
            curve.weights.iter_mut().zip(step).for_each(|(weight, step)| *weight += step / length.max(1.0));
            if length < 1e-3 {
                break;
            }
        }
        Some(curve)
    }

    pub fn predict(&self, row: &[f64]) -> f64 {
        self.unit * self.moments(&self.inputs(row)).0
    }

    fn inputs(&self, row: &[f64]) -> Vec<f64> {
        [1.0].into_iter().chain(self.features.iter().map(|&at| row[at])).collect()
    }

    /// The mean and the variance.
    fn moments(&self, inputs: &[f64]) -> (f64, f64) {
        let odds = dot(&self.weights, inputs).min(30.0).exp();
        match self.link {
            Link::Logit => (odds / (1.0 + odds), odds / (1.0 + odds).powi(2)),
            Link::Log => (odds, odds),
        }
    }
}
