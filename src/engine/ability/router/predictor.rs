//! One figure of one model, by ridge regression on a few features, or its mean where they do not help.

use crate::engine::stats::{Basis, dot, mean, pearson};

/// How many of the strongest features a candidate takes, and its ridge penalty.
const CANDIDATES: [(usize, f64); 4] = [(1, 0.03), (1, 0.5), (3, 0.5), (8, 2.0)];
const FOLDS: usize = 5;
/// With fewer subjects, nothing can be told from chance.
const FEWEST_SUBJECTS: usize = 6;
const MOST_STEPS: usize = 30;

/// A subject's features, and its figure.
type Example<'a> = (&'a [f64], f64);

#[derive(Clone, Copy, Debug)]
pub(super) enum Link {
    /// For a fraction.
    Logit,
    /// For an amount, as a multiple of its mean, so that its unit changes nothing.
    Log,
}

#[derive(Clone, Debug)]
pub(super) struct Predictor {
    link: Link,
    mean: f64,
    features: Vec<usize>,
    /// The intercept, and one for each feature.
    weights: Vec<f64>,
}

impl Predictor {
    /// The candidate with the least cross-validated error, if that beats the mean's by a standard error.
    pub fn learn(link: Link, examples: &[Example]) -> Self {
        let plain = Self::fit(link, examples, &[], 0.0);
        if examples.len() < FEWEST_SUBJECTS {
            return plain;
        }
        let mut gains = vec![Vec::new(); CANDIDATES.len()];
        for fold in 0..FOLDS {
            let part =
                |held_out: bool| examples.iter().enumerate().filter(move |(at, _)| (at % FOLDS == fold) == held_out);
            let training: Vec<_> = part(false).map(|(_, example)| *example).collect();
            let (order, plain) = (strongest(&training), Self::fit(link, &training, &[], 0.0));
            for (gains, (size, penalty)) in gains.iter_mut().zip(CANDIDATES) {
                let fitted = Self::fit(link, &training, &order[..size.min(order.len())], penalty);
                gains.extend(
                    part(true).map(|(_, (row, y))| (y - plain.mean).powi(2) - (y - fitted.predict(row)).powi(2)),
                );
            }
        }
        let clear_gain = |gains: &[f64]| {
            let gain = mean(gains.iter().copied())?;
            let variance = mean(gains.iter().map(|it| (it - gain).powi(2)))? / (gains.len() - 1) as f64;
            (gain > variance.sqrt()).then_some(gain)
        };
        let clear = gains.iter().zip(CANDIDATES).filter_map(|(gains, candidate)| Some((clear_gain(gains)?, candidate)));
        clear.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(plain, |(_, (size, penalty))| {
            let order = strongest(examples);
            Self::fit(link, examples, &order[..size.min(order.len())], penalty)
        })
    }

    /// Newton's method on the penalised quasi-likelihood. Each step is a weighted least-squares problem.
    fn fit(link: Link, examples: &[Example], features: &[usize], penalty: f64) -> Self {
        let mean = mean(examples.iter().map(|example| example.1)).unwrap_or(0.0);
        let mut fitted = Self { link, mean, features: features.into(), weights: vec![0.0; features.len() + 1] };
        if features.is_empty() {
            return fitted;
        }
        let inputs: Vec<_> = examples.iter().map(|(row, _)| fitted.inputs(row)).collect();
        for _ in 0..MOST_STEPS {
            let (mut roots, mut residuals) = (Vec::new(), Vec::new());
            for (input, &(_, y)) in inputs.iter().zip(examples) {
                let expected = link.inverse(dot(&fitted.weights, input));
                let (y, variance) = match link {
                    Link::Logit => (y, expected * (1.0 - expected)),
                    Link::Log => (y / mean, expected),
                };
                let root = variance.max(1e-6).sqrt();
                roots.push(root);
                residuals.push((y - expected) / root);
            }
            // The penalty is one more row for each weight but the intercept.
            residuals.extend(fitted.weights[1..].iter().map(|weight| -penalty.sqrt() * weight));
            let mut basis = Basis::default();
            for at in 0..fitted.weights.len() {
                let ridge = (1..fitted.weights.len()).map(|other| if other == at { penalty.sqrt() } else { 0.0 });
                let column = inputs.iter().zip(&roots).map(|(input, root)| input[at] * root).chain(ridge);
                if !basis.push(&column.collect::<Vec<_>>()) {
                    return Self::fit(link, examples, &[], 0.0);
                }
            }
            let step = basis.solve(&residuals);
            let length = dot(&step, &step).sqrt();
            // A long step may overshoot.
            fitted.weights.iter_mut().zip(step).for_each(|(weight, step)| *weight += step / length.max(1.0));
            if length < 1e-3 {
                break;
            }
        }
        fitted
    }

    fn inputs(&self, row: &[f64]) -> Vec<f64> {
        [1.0].into_iter().chain(self.features.iter().map(|&at| row[at])).collect()
    }

    pub fn predict(&self, row: &[f64]) -> f64 {
        let expected = self.link.inverse(dot(&self.weights, &self.inputs(row)));
        match self.link {
            _ if self.features.is_empty() => self.mean,
            Link::Logit => expected,
            Link::Log => expected * self.mean,
        }
    }
}

impl Link {
    fn inverse(self, sum: f64) -> f64 {
        match self {
            Link::Logit => 1.0 / (1.0 + (-sum).exp()),
            Link::Log => sum.min(30.0).exp(),
        }
    }
}

/// The features that are correlated with the figure, most first. A constant figure has none.
fn strongest(examples: &[Example]) -> Vec<usize> {
    let y: Vec<_> = examples.iter().map(|example| example.1).collect();
    let strength = |at: usize| Some((at, pearson(&examples.iter().map(|it| it.0[at]).collect::<Vec<_>>(), &y)?.abs()));
    let mut order: Vec<_> = (0..examples.first().map_or(0, |it| it.0.len())).filter_map(strength).collect();
    order.sort_by(|a, b| b.1.total_cmp(&a.1));
    order.into_iter().map(|(at, _)| at).collect()
}
