//! The run that has each model try each class several times.

mod contender;
mod estimate;

pub use contender::{Contender, Price};
pub use estimate::Estimate;

use super::ask::Asker;
use super::bench::{Bench, Site};
use super::pass::Place;
use super::recipe::{Preset, Recipe};
use super::results::Results;
use super::subject::Subjects;
use crate::engine::Result;
use crate::engine::error::refuse;
use crate::engine::progress::Progress;
use crate::engine::report::{count, grouped};
use crate::engine::run::{Outcome, flag};
use crate::engine::runner::Settings;
use crate::engine::runner::build::Origin;
use crate::engine::shard::Shard;
use crate::engine::store::Workspace;
use crate::engine::store::runs::Run;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub const MOST_MODELS: usize = 12;
pub const MOST_REPETITIONS: usize = 1000;
pub const MOST_PASSES: usize = 50;
const MOST_ATTEMPTS: usize = 500_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ExperimentRequest {
    pub origin: Origin,
    /// By their whole or their simple names; every top-level class with code when empty.
    pub classes: Vec<String>,
    pub models: Vec<Contender>,
    /// The single-pass attempts of each model at each class, and the multi-pass ones.
    pub repetitions: usize,
    pub multi_pass: usize,
    /// The most in a multi-pass attempt.
    pub passes: usize,
    pub recipe: Recipe,
    pub seed: u64,
    pub settings: Settings,
    /// Its unit is the repetitions at one class that a model is asked for at once.
    #[serde(skip_serializing_if = "Shard::is_whole")]
    pub shard: Shard,
}

impl Default for ExperimentRequest {
    fn default() -> Self {
        Self::of(Preset::Default)
    }
}

impl ExperimentRequest {
    pub fn of(preset: Preset) -> Self {
        let ((classes, models, seed, settings), (repetitions, multi_pass)) = (Default::default(), preset.attempts());
        let (origin, recipe) = (Origin::Structures, Recipe::of(preset));
        Self {
            origin,
            classes,
            models,
            repetitions,
            multi_pass,
            passes: 10,
            recipe,
            seed,
            settings,
            shard: Shard::default(),
        }
    }

    pub fn arguments(&self) -> Vec<String> {
        let usual = Self::of(self.recipe.preset);
        [
            vec!["ability".into(), "run".into(), self.origin.argument()],
            flag("class", Some(self.classes.join(",")).filter(|it| !it.is_empty())),
            contender::arguments(&self.models),
            self.recipe.arguments(),
            flag("repetitions", Some(self.repetitions)),
            flag("multi-pass", Some(self.multi_pass).filter(|&it| it > 0 || usual.multi_pass > 0)),
            flag("passes", Some(self.passes).filter(|&it| it != usual.passes)),
            flag("seed", Some(self.seed).filter(|&it| it != 0)),
            self.settings.arguments(),
            self.shard.arguments(),
        ]
        .concat()
    }

    /// Finds what is wrong with the numbers, without looking at any file.
    pub fn check_limits(&self) -> Result<()> {
        if !(1..=MOST_MODELS).contains(&self.models.len()) {
            refuse!("name from 1 to {MOST_MODELS} models");
        }
        if !(1..=MOST_REPETITIONS).contains(&self.repetitions.max(self.multi_pass)) {
            refuse!("--repetitions and --multi-pass are at most {MOST_REPETITIONS}, and one of them at least 1");
        }
        if !(2..=MOST_PASSES).contains(&self.passes) {
            refuse!("--passes is from 2 to {MOST_PASSES}");
        }
        self.recipe.check_limits()
    }

    pub fn settle(&mut self) -> Result<()> {
        self.check_limits()?;
        self.origin.settle()?;
        contender::settle(&mut self.models)?;
        self.recipe.settle()?;
        self.settings.settle()
    }

    /// Whether they are multi-pass, how many attempts there are, and their most passes.
    pub(super) fn kinds(&self) -> impl Iterator<Item = (bool, usize, usize)> {
        [(false, self.repetitions, 1), (true, self.multi_pass, self.passes)].into_iter().filter(|kind| kind.1 > 0)
    }

    fn attempts(&self, subjects: &Subjects) -> Result<usize> {
        match self.models.len() * subjects.chosen.len() * (self.repetitions + self.multi_pass) {
            attempts @ ..=MOST_ATTEMPTS => Ok(attempts),
            attempts => {
                refuse!("that is {} attempts, and the limit is {}", grouped(attempts), grouped(MOST_ATTEMPTS))
            }
        }
    }

    pub fn carry_out(&self, workspace: &Workspace, run: i64, progress: &Progress) -> Result<Outcome> {
        let project = (&self.origin, &self.classes[..], &self.settings);
        let site = &Site::prepare(project, &self.recipe, (workspace, run), &progress.part(0.0))?;
        let (total, mut bench) = (self.attempts(&site.subjects)?, Bench::new(site, workspace, self.seed, progress)?);
        let (mut loaded, mut units, step) = (Vec::new(), 0.., self.shard.count() as f64 / total as f64);
        for (model, contender) in self.models.iter().enumerate() {
            let asker = Asker::new(contender, &self.recipe, progress);
            for subject in 0..site.subjects.chosen.len() {
                for (multi, repetitions, passes) in self.kinds() {
                    let place = Place { run, model, subject, multi, repetition: 0 };
                    for (first, unit) in (0..repetitions).step_by(asker.wave()).zip(&mut units) {
                        if self.shard.has(unit) {
                            let wave = first..repetitions.min(first + asker.wave());
                            bench.attempt(&asker, (place, wave), passes, |_| progress.advance(step))?;
                        }
                    }
                }
            }
            loaded.extend(asker.info().map(|info| json!(info)));
        }
        outcome(workspace, run, site.fingerprint(), loaded)
    }
}

/// The outcome of a run whose passes came from shards with these outcomes.
pub fn joined(workspace: &Workspace, run: &Run, shards: &[&Value]) -> Result<Outcome> {
    let mut models: Vec<Value> = Vec::new();
    for model in shards.iter().filter_map(|it| it["models"].as_array()).flatten() {
        if !models.iter().any(|known| known["name"] == model["name"]) {
            models.push(model.clone());
        }
    }
    outcome(workspace, run.id, run.inputs.clone(), models)
}

fn outcome(workspace: &Workspace, run: i64, inputs: String, models: Vec<Value>) -> Result<Outcome> {
    let results = Results::load(workspace, &[run])?;
    let (total, successes) = (results.attempts.len(), results.attempts.iter().filter(|it| it.succeeded()).count());
    let figures = json!({
        "subjects": results.subjects.len(), "attempts": total, "successes": successes,
        "success": results.success_table().to_json(), "models": models,
    });
    let message = format!("{} of {} gave a suite that passes.", grouped(successes), count(total, "attempt"));
    Ok(Outcome { inputs, figures, message })
}
