//! Fine-tuning a model on a dataset. See `docs/training.md`.

pub mod ablate;
pub mod curves;
pub mod losses;

mod pairs;

use super::dataset::Dataset;
use super::recipe::{MARKERS, Recipe};
use crate::engine::error::refuse;
use crate::engine::mining::Preset;
use crate::engine::model::local::train::{self, Schedule, Settings};
use crate::engine::model::{ModelChoice, Precision};
use crate::engine::progress::Progress;
use crate::engine::report::count;
use crate::engine::run::{Outcome, flag, switch};
use crate::engine::store::Workspace;
use crate::engine::{Error, Result};
use curves::{Journal, Training};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TrainRequest {
    /// The newest unless given.
    pub dataset: Option<String>,
    pub model: ModelChoice,
    /// A new or empty folder; one beside the workspace unless given.
    pub output: Option<PathBuf>,
    /// Beside the values that it starts the other fields with, it sets [`Recipe::published`].
    pub preset: Preset,
    pub summary: bool,
    /// Add the assertion of the most similar training example to the input.
    pub similar: bool,
    pub max_input: usize,
    pub max_output: usize,
    pub settings: Settings,
}

impl TrainRequest {
    pub fn of(preset: Preset) -> Self {
        let (max_input, max_output, settings) = match preset {
            Preset::Default => (384, 96, Settings::default()),
            // The paper takes what it does not state from Raffel et al.: a constant rate of 0.001.
            Preset::Saga => {
                let rates = Settings {
                    learning_rate: 1e-3,
                    schedule: Schedule::Constant,
                    warmup: 0.0,
                    weight_decay: 0.0,
                    ..Settings::default()
                };
                (512, 512, Settings { epochs: 100, batch_size: 256, patience: 5, ..rates })
            }
        };
        let (dataset, model, output) = Default::default();
        Self { dataset, model, output, preset, summary: true, similar: false, max_input, max_output, settings }
    }

    pub fn arguments(&self) -> Vec<String> {
        [vec!["assert".into(), "train".into()], switch("no-summary", !self.summary), self.flags()].concat()
    }

    fn flags(&self) -> Vec<String> {
        [
            flag("dataset", self.dataset.as_ref()),
            self.model.arguments(),
            flag("output", self.output.as_ref().map(|folder| folder.display())),
            flag("preset", Some(self.preset).filter(|&preset| preset != Preset::Default)),
            switch("similar", self.similar),
            flag("max-input", Some(self.max_input)),
            flag("max-output", Some(self.max_output)),
            self.settings.arguments(),
        ]
        .concat()
    }

    pub fn settle(&mut self, workspace: &Workspace) -> Result<()> {
        self.settings.check()?;
        self.model.settle()?;
        if self.model.is_remote() || !matches!(self.model.precision, Precision::Auto | Precision::F32) {
            refuse!("fine-tuning needs a local model, in f32; name a hub id or a folder, and leave out --precision");
        }
        if !(1..=super::ask::MAX_TOKENS).contains(&self.max_output) {
            refuse!("--max-output is from 1 to {} tokens", super::ask::MAX_TOKENS);
        }
        let dataset = Dataset::find(workspace, self.dataset.as_deref())?;
        self.summary &= dataset.facts.with_summary > 0;
        self.dataset = Some(dataset.name);
        let folder = self.output.clone().unwrap_or_else(|| self.usual_folder(workspace));
        if folder.is_file() || folder.read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
            refuse!(
                "{} is not empty; name a new folder, or go on with the run that was writing there (`testloom runs`)",
                folder.display()
            );
        }
        let folder = std::path::absolute(&folder).map_err(Error::at(&folder))?;
        if folder.to_str().is_none() {
            refuse!("the path {} is not Unicode; choose a folder whose path is", folder.display());
        }
        self.output = Some(folder);
        Ok(())
    }

    fn usual_folder(&self, workspace: &Workspace) -> PathBuf {
        let (models, base) = (workspace.path().with_extension("models"), self.model.short_name());
        let numbered = (1..).map(|number| {
            models.join(if number == 1 { format!("{base}-tuned") } else { format!("{base}-tuned-{number}") })
        });
        numbered.into_iter().find(|folder| !folder.exists()).unwrap_or_default()
    }

    fn folder(&self) -> PathBuf {
        self.output.clone().unwrap_or_default()
    }

    /// Trains, or goes on from the checkpoint that this run left.
    pub fn carry_out(&self, workspace: &Workspace, run: i64, progress: &Progress) -> Result<Outcome> {
        let (dataset, folder) = (Dataset::find(workspace, self.dataset.as_deref())?, &self.folder());
        let own = || -> Result<_> {
            Ok(Training::all(workspace, &dataset)?
                .into_iter()
                .find(|it| it.run == run && *it.folder == *folder.as_os_str()))
        };
        if !own()?.is_some_and(|training| training.done) {
            let mut start = self.model.start(&MARKERS, self.settings.seed, progress)?;
            let window = start.info.window.unwrap_or(usize::MAX);
            if self.max_input > window {
                refuse!("{} reads at most {window} tokens; lower --max-input", self.model.model);
            }
            let (summary, similar, max_input, max_output) =
                (self.summary, self.similar, self.max_input, self.max_output);
            let recipe = Recipe {
                summary,
                similar,
                published: self.preset == Preset::Saga,
                max_input,
                max_output,
                dataset: dataset.hash.clone(),
            };
            start.info.tuning = Some(serde_json::json!(recipe));
            let [train, validation] = &pairs::pairs(workspace, &dataset, &recipe, &start, &progress.part(0.0))?;
            let id = match own()? {
                Some(training) => training.id,
                None => Training::add(workspace, run, &dataset, folder, self.settings.steps(train.len()), &start.info)?,
            };
            let mut journal = Journal { workspace: Workspace::open(workspace.path())?, training: id };
            train::Training { train, validation, settings: &self.settings, folder }.run(
                start,
                &mut journal,
                progress,
            )?;
        }
        let Some(training) = own()? else { refuse!("the record of this training is missing; train again") };
        outcome(workspace, &dataset, &training)
    }
}

fn outcome(workspace: &Workspace, dataset: &Dataset, training: &Training) -> Result<Outcome> {
    let (losses, base) = (training.losses(workspace)?, training.base(workspace)?);
    let validated = losses.iter().filter_map(|it| Some((it.step, it.validation_loss?)));
    let (best_step, best) = validated.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
    let (seconds, stopped_early) = (losses.iter().map(|it| it.seconds).sum::<f64>(), losses.len() < training.steps);
    let why = if stopped_early { ", until the validation loss stopped falling" } else { "" };
    Ok(Outcome {
        inputs: dataset.hash.clone(),
        figures: serde_json::json!({
            "dataset": dataset.name, "folder": training.folder, "steps": losses.len(), "stopped_early": stopped_early,
            "best_step": best_step, "validation_loss": best, "seconds": seconds,
            "model": base.name, "revision": base.revision, "device": base.device, "precision": base.precision,
        }),
        message: format!(
            "Trained for {}{why}. {} has the model of step {best_step}, with a validation loss of {best:.3}.",
            count(losses.len(), "step"),
            training.folder
        ),
    })
}
