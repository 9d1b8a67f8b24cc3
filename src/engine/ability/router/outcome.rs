//! What a way of choosing models costs and gives.

use super::{SLACK, Target, Trial};
use crate::engine::stats::mean;

/// The expectation for one class.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Outcome {
    pub cost: f64,
    pub success: f64,
    /// A failure counts as 0.
    pub coverage: f64,
    /// The chance of a suite that passes with at least the target's coverage.
    pub met: f64,
}

impl Trial {
    fn covered(&self) -> f64 {
        if self.success { self.coverage } else { 0.0 }
    }

    pub fn meets(&self, target: Target) -> bool {
        self.success && self.coverage + SLACK >= target.coverage
    }
}

fn average<T>(items: &[T], figure: impl Fn(&T) -> f64) -> f64 {
    mean(items.iter().map(figure)).unwrap_or(0.0)
}

impl Outcome {
    pub(super) fn of(trials: &[Trial], target: Target) -> Self {
        Self {
            cost: average(trials, |it| it.cost),
            success: average(trials, |it| it.success.into()),
            coverage: average(trials, Trial::covered),
            met: average(trials, |it| it.meets(target).into()),
        }
    }

    pub(super) fn mean(outcomes: &[Self]) -> Self {
        Self {
            cost: average(outcomes, |it| it.cost),
            success: average(outcomes, |it| it.success),
            coverage: average(outcomes, |it| it.coverage),
            met: average(outcomes, |it| it.met),
        }
    }

    /// Of trying each model once, in order, until a suite meets the target, and keeping the best
    /// suite if none does. It is exact, for a trial drawn at random from each model's.
    pub(super) fn of_cascade(models: &[&[Trial]], target: Target) -> Self {
        let (mut total, mut reached, mut all_fail) = (Self::default(), 1.0, 1.0);
        for trials in models {
            let alone = Self::of(trials, target);
            total.cost += reached * alone.cost;
            total.coverage += reached * average(trials, |it| if it.meets(target) { it.coverage } else { 0.0 });
            reached *= 1.0 - alone.met;
            all_fail *= 1.0 - alone.success;
        }
        // From the lowest miss up, the chance that every model misses with no more coverage than that.
        let mut misses = Vec::new();
        for (model, trials) in models.iter().enumerate() {
            misses.extend(trials.iter().filter(|it| !it.meets(target)).map(|it| (it.covered(), model)));
        }
        misses.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (mut shares, mut below) = (vec![0.0; models.len()], 0.0);
        for (coverage, model) in misses {
            shares[model] += 1.0 / models[model].len() as f64;
            let up_to: f64 = shares.iter().product();
            total.coverage += coverage * (up_to - below);
            below = up_to;
        }
        Self { success: 1.0 - all_fail, met: 1.0 - reached, ..total }
    }
}
