//! Predicts from a class's metrics how each model will do on it, and chooses the cheapest that is good enough.

mod curve;
mod evaluation;
mod features;
mod outcome;
mod predictor;
mod recommendation;
mod report;
#[cfg(test)]
mod tests;

pub use evaluation::{Evaluation, evaluate};
pub use outcome::Outcome;
pub use recommendation::{Policy, Recommendation};

use crate::engine::Result;
use crate::engine::error::refuse;
use crate::engine::stats::mean;
use curve::Link;
use features::Features;
use predictor::Predictor;

/// Rates are means, so one that equals a target may fall short of it by rounding.
const SLACK: f64 = 1e-9;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Evidence {
    pub metrics: Vec<String>,
    pub models: Vec<String>,
    pub subjects: Vec<Subject>,
    /// What costs are counted in, as `seconds`.
    pub cost_unit: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Subject {
    pub name: String,
    /// One for each metric.
    pub values: Vec<Option<f64>>,
    /// For each model, its trials, of which there may be none.
    pub trials: Vec<Vec<Trial>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Trial {
    pub success: bool,
    /// From 0 to 1. That of a failure counts as 0.
    pub coverage: f64,
    pub cost: f64,
}

/// The least chance of a passing suite, and the least coverage of one. Both run from 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Target {
    pub chance: f64,
    pub coverage: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prediction {
    pub chance: f64,
    /// Given success; 0 for a model that has had none.
    pub coverage: f64,
    /// Of one trial.
    pub cost: f64,
}

#[derive(Clone, Debug)]
pub struct Router {
    features: Features,
    /// For each model that has trials, and at least one has: its chance, coverage and cost.
    models: Vec<Option<[Predictor; 3]>>,
}

impl Subject {
    fn trials_of(&self, model: usize) -> &[Trial] {
        self.trials.get(model).map_or(&[], Vec::as_slice)
    }
}

impl Evidence {
    /// The models that have trials, by their mean cost on a subject. The cascade tries them in this order.
    pub fn cheapest_first(&self) -> Vec<usize> {
        let cost =
            |model| mean(self.subjects.iter().filter_map(|it| mean(it.trials_of(model).iter().map(|it| it.cost))));
        let mut costs: Vec<_> = (0..self.models.len()).filter_map(|model| Some((model, cost(model)?))).collect();
        costs.sort_by(|a, b| a.1.total_cmp(&b.1));
        costs.into_iter().map(|(model, _)| model).collect()
    }

    fn check(&self) -> Result<()> {
        let is_sound =
            |it: &Trial| (0.0..f64::INFINITY).contains(&it.cost) && (!it.success || (0.0..=1.0).contains(&it.coverage));
        if let Some(subject) = self.subjects.iter().find(|subject| !subject.trials.iter().flatten().all(is_sound)) {
            refuse!("a trial of {} has a cost under 0 or a coverage outside 0 to 1", subject.name);
        }
        if self.cheapest_first().is_empty() {
            refuse!("there are no trials to learn from; run an experiment first");
        }
        Ok(())
    }
}

impl Router {
    pub fn fit(evidence: &Evidence) -> Result<Self> {
        evidence.check()?;
        Ok(Self::learn(evidence, &evidence.subjects.iter().collect::<Vec<_>>()))
    }

    fn learn(evidence: &Evidence, subjects: &[&Subject]) -> Self {
        let features = Features::of(evidence.metrics.len(), subjects);
        let rows: Vec<_> = subjects.iter().map(|subject| features.row(&subject.values)).collect();
        let predictors = |model: usize| {
            let predictor = |link: Link, figure: fn(&Trial) -> Option<f64>| {
                let means = subjects.iter().map(|subject| mean(subject.trials_of(model).iter().filter_map(figure)));
                let examples = rows.iter().zip(means).filter_map(|(row, mean)| Some((row.as_slice(), mean?)));
                Predictor::learn(link, &examples.collect::<Vec<_>>())
            };
            subjects.iter().any(|subject| !subject.trials_of(model).is_empty()).then(|| {
                [
                    predictor(Link::Logit, |trial| Some(trial.success.into())),
                    predictor(Link::Logit, |trial| trial.success.then_some(trial.coverage)),
                    predictor(Link::Log, |trial| Some(trial.cost)),
                ]
            })
        };
        Self { models: (0..evidence.models.len()).map(predictors).collect(), features }
    }

    /// For each model, from a class's metrics in the evidence's order. A model with no trials has none.
    pub fn predict(&self, values: &[Option<f64>]) -> Vec<Option<Prediction>> {
        let row = self.features.row(values);
        let predict = |predictors: &[Predictor; 3]| {
            let [chance, coverage, cost] = predictors.each_ref().map(|predictor| predictor.predict(&row));
            Prediction { chance, coverage, cost }
        };
        self.models.iter().map(|predictors| predictors.as_ref().map(predict)).collect()
    }
}

/// The place of the cheapest model that is predicted to meet the target, or else of the best in expected coverage.
pub fn choose(predictions: &[Option<Prediction>], target: Target) -> usize {
    let models = || predictions.iter().enumerate().filter_map(|(model, it)| Some((model, (*it)?)));
    let good = models().filter(|(_, it)| it.chance + SLACK >= target.chance && it.coverage + SLACK >= target.coverage);
    let cheapest = least(good, |(_, it)| [it.cost, -it.chance * it.coverage, -it.chance]);
    let best = cheapest.or_else(|| least(models(), |(_, it)| [-it.chance * it.coverage, -it.chance, it.cost]));
    best.map_or(0, |(model, _)| model)
}

/// The first item with the least key. Each figure of a key breaks the ties of those before it.
fn least<T>(items: impl Iterator<Item = T>, key: impl Fn(&T) -> [f64; 3]) -> Option<T> {
    items.reduce(|best, item| {
        let is_tied = |(a, b): &(f64, f64)| (a - b).abs() <= SLACK * a.abs().max(b.abs());
        let difference = key(&item).into_iter().zip(key(&best)).find(|pair| !is_tied(pair));
        if difference.is_some_and(|(a, b)| a < b) { item } else { best }
    })
}
