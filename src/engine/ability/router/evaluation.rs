//! The router on subjects that it has not seen, beside the simple policies.

use super::{Evidence, Outcome, Policy, Prediction, Recommendation, Router, SLACK, Subject, Target, choose, least};
use crate::engine::Result;
use crate::engine::error::refuse;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

/// Up to so many subjects, each is held out alone.
const MOST_FOLDS: usize = 20;
const CURVE_STEPS: u8 = 10;

#[derive(Clone, Debug, PartialEq)]
pub struct Evaluation {
    pub target: Target,
    pub models: Vec<String>,
    pub cost_unit: String,
    /// How many were scored: those with trials of every model that has any.
    pub subjects: usize,
    /// Each model that has trials, cheapest first; the cascade, if there are several; and the router.
    pub policies: Vec<(Policy, Outcome)>,
    /// One model for each subject, chosen in the knowledge of its trials.
    pub oracle: Outcome,
    /// The router at each target chance from 0 to 1, with the target's coverage.
    pub curve: Vec<(f64, Outcome)>,
    pub recommendation: Recommendation,
    /// Sentences on what was left out.
    pub warnings: Vec<String>,
}

pub fn evaluate(evidence: &Evidence, target: Target, seed: u64) -> Result<Evaluation> {
    evidence.check()?;
    if ![target.chance, target.coverage].iter().all(|share| (0.0..=1.0).contains(share)) {
        refuse!("a target's chance and coverage are fractions from 0 to 1");
    }
    let order = evidence.cheapest_first();
    let is_complete = |subject: &&Subject| order.iter().all(|&model| !subject.trials_of(model).is_empty());
    let (mut scored, partial): (Vec<_>, Vec<_>) = evidence.subjects.iter().partition(is_complete);
    if scored.len() < 2 {
        refuse!("holding a subject out needs two with trials of every model, and there are {}", scored.len());
    }
    scored.sort_by_key(|subject| &subject.name);
    scored.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
    let predictions = held_out(evidence, &scored, &partial);

    let alone = |subject: &Subject, model: usize| Outcome::of(subject.trials_of(model), target);
    let routed = |target: Target| -> Vec<_> {
        scored.iter().zip(&predictions).map(|(subject, it)| alone(subject, choose(it, target))).collect()
    };
    let fixed = |&model: &usize| (Policy::Fixed(model), scored.iter().map(|subject| alone(subject, model)).collect());
    let cascade = |subject: &&Subject| {
        Outcome::of_cascade(&order.iter().map(|&model| subject.trials_of(model)).collect::<Vec<_>>(), target)
    };
    let mut simple: Vec<(Policy, Vec<Outcome>)> = order.iter().map(fixed).collect();
    simple.extend((order.len() > 1).then(|| (Policy::Cascade, scored.iter().map(cascade).collect())));
    let oracle = |subject: &&Subject| best_suited(order.iter().map(|&model| alone(subject, model)), |it| *it, target);
    let curve = (0..=CURVE_STEPS).map(|step| f64::from(step) / f64::from(CURVE_STEPS));

    let router = routed(target);
    let policies = simple.iter().map(|(policy, outcomes)| (*policy, Outcome::mean(outcomes)));
    Ok(Evaluation {
        target,
        models: evidence.models.clone(),
        cost_unit: evidence.cost_unit.clone(),
        subjects: scored.len(),
        policies: policies.chain([(Policy::Router, Outcome::mean(&router))]).collect(),
        oracle: Outcome::mean(&scored.iter().filter_map(oracle).collect::<Vec<_>>()),
        curve: curve.map(|chance| (chance, Outcome::mean(&routed(Target { chance, ..target })))).collect(),
        recommendation: Recommendation::of(evidence, &router, &simple, target),
        warnings: super::report::warnings(evidence, &order, &partial),
    })
}

/// Each scored subject's predictions, by a router that learned from the other folds and the `partial` subjects.
fn held_out(evidence: &Evidence, scored: &[&Subject], partial: &[&Subject]) -> Vec<Vec<Option<Prediction>>> {
    let folds = scored.len().min(MOST_FOLDS);
    let learn = |fold: usize| {
        let others = scored.iter().enumerate().filter(|(at, _)| at % folds != fold).map(|(_, subject)| *subject);
        Router::learn(evidence, &others.chain(partial.iter().copied()).collect::<Vec<_>>())
    };
    let routers: Vec<_> = (0..folds).into_par_iter().map(learn).collect();
    scored.iter().enumerate().map(|(at, subject)| routers[at % folds].predict(&subject.values)).collect()
}

/// The cheapest that meets the target often enough, or else the one that meets it most often.
pub(super) fn best_suited<T>(
    items: impl Iterator<Item = T>,
    outcome: impl Fn(&T) -> Outcome,
    target: Target,
) -> Option<T> {
    least(items, |item| match outcome(item) {
        it if it.met + SLACK >= target.chance => [-2.0, it.cost, -it.coverage],
        it if it.met > 0.0 => [-it.met, it.cost, -it.coverage],
        it => [0.0, -it.coverage, it.cost],
    })
}
