//! Full fine-tuning of a T5. See `docs/training.md`.

mod folder;
mod learner;
mod optimiser;
mod schedule;
mod start;

pub use schedule::{Schedule, Settings};
pub use start::Start;

use super::device;
use crate::engine::error::refuse;
use crate::engine::model::TUNING_KEY;
use crate::engine::progress::Progress;
use crate::engine::{Error, Result};
use folder::Folder;
use learner::Learner;
use serde::{Deserialize, Serialize};
use std::path::Path;
use std::time::{Duration, Instant};

/// The most work that a kill can undo, beside the step under way.
const CHECKPOINT_EVERY: Duration = Duration::from_secs(300);

/// The tokens of an example.
#[derive(Serialize)]
pub struct Pair {
    pub input: Vec<u32>,
    pub target: Vec<u32>,
}

/// One update, as a point of the loss curves.
pub struct Step {
    /// From 1.
    pub number: usize,
    pub epoch: f64,
    pub loss: f64,
    pub validation_loss: Option<f64>,
    pub rate: f64,
    /// How long the update took, without any validation.
    pub seconds: f64,
    /// The places of its examples.
    pub batch: Vec<usize>,
}

/// How far training has come.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct State {
    steps: usize,
    /// The step whose weights are the folder's model, and their validation loss.
    best: Option<(usize, f64)>,
    /// The validations since then.
    stale: usize,
    /// A hash of all that decides the course of training.
    course: String,
}

/// Keeps the loss curves.
pub trait Journal: Send {
    /// Training begins or resumes after this many steps, so any later ones are void.
    fn begin(&mut self, steps: usize) -> Result<()>;
    fn record(&mut self, step: &Step) -> Result<()>;
    /// Called before the checkpoint is removed.
    fn finish(&mut self) -> Result<()>;
}

pub struct Training<'a> {
    pub train: &'a [Pair],
    pub validation: &'a [Pair],
    pub settings: &'a Settings,
    pub folder: &'a Path,
}

impl Training<'_> {
    /// Trains from `start`, or from the checkpoint in the folder. A resumed run on the CPU ends with
    /// the same weights as an unbroken one.
    pub fn run(&self, start: Start, journal: &mut dyn Journal, progress: &Progress) -> Result<()> {
        device::on_threads(&start.device.clone(), || self.run_on_threads(start, journal, progress))
    }

    fn run_on_threads(&self, start: Start, journal: &mut dyn Journal, progress: &Progress) -> Result<()> {
        let (Start { info, text, mut config, weights, device }, settings) = (start, self.settings);
        config[TUNING_KEY] = info.tuning.clone().into();
        let (folder, course) = (Folder(self.folder.into()), self.course(&info.revision)?);
        let claim = folder.claim(&course)?;
        config[folder::COURSE_KEY] = course.as_str().into();
        let fresh = (weights, State { course: course.clone(), ..State::default() });
        let (tensors, mut state) = folder.checkpoint(&device)?.unwrap_or(fresh);
        if state.course != course {
            refuse!(
                "the checkpoint in {} comes from another model, dataset or settings; train into a new folder",
                self.folder.display()
            );
        }
        let parsed = serde_json::from_value(config.clone()).map_err(std::io::Error::other)?;
        let mut learner = Learner::new(tensors, parsed, &device, progress)?;
        let lengths: Vec<_> = self.train.iter().map(|pair| pair.input.len()).collect();
        let longest = |part: fn(&Pair) -> usize| self.train.iter().map(part).max().unwrap_or(0);
        let at_once = settings.micro_batch.min(settings.batch_size).min(lengths.len());
        learner.require_room(at_once, longest(|pair| pair.input.len()), longest(|pair| pair.target.len()))?;

        let (steps, an_epoch) = (settings.steps(lengths.len()), lengths.len().div_ceil(settings.batch_size));
        let (first, mut saved, tokenizer) = (state.steps, Instant::now(), text.to_json()?);
        let batches = (first / an_epoch..).flat_map(|epoch| settings.batches(&lengths, epoch));
        journal.begin(first)?;
        for (done, batch) in (first..steps).zip(batches.skip(first % an_epoch)) {
            if state.stale >= settings.patience {
                break;
            }
            let (number, rate, began) = (done + 1, settings.rate(done, steps), Instant::now());
            let pairs: Vec<_> = batch.iter().map(|&at| &self.train[at]).collect();
            let loss = match learner.step(&pairs, number, rate, settings, progress) {
                Err(Error::Cancelled) if done > first => {
                    return folder.save_checkpoint(&learner.checkpoint(), &state).and(Err(Error::Cancelled));
                }
                result => result?.ok_or_else(|| self.diverged("loss or gradient", number, &state))?,
            };
            let (epoch, seconds) = (number as f64 / an_epoch as f64, began.elapsed().as_secs_f64());
            let mut step = Step { number, epoch, loss, validation_loss: None, rate, seconds, batch };
            let due = number == steps
                || [Some(an_epoch), settings.validate_every].iter().flatten().any(|every| number % every == 0);
            if due {
                progress.set_activity(&format!("Validating after step {number} of {steps}"));
                let loss = learner.validate(self.validation, at_once, progress)?;
                if !loss.is_finite() {
                    return Err(self.diverged("validation loss", number, &state));
                }
                (step.validation_loss, state.stale) = (Some(loss), state.stale + 1);
                if state.best.is_none_or(|(_, best)| loss < best) {
                    folder.save_model(&learner.weights(), &config, &tokenizer, info.window.unwrap_or(512))?;
                    (state.best, state.stale) = (Some((number, loss)), 0);
                }
            }
            state.steps = number;
            journal.record(&step)?;
            if number < steps && (due || saved.elapsed() >= CHECKPOINT_EVERY) {
                folder.save_checkpoint(&learner.checkpoint(), &state)?;
                saved = Instant::now();
            }
            progress.set_activity(&format!("Step {number} of {steps}, loss {loss:.3}"));
            progress.advance(1.0 / (steps - first) as f64);
        }
        journal.finish()?;
        drop(claim);
        folder.tidy()
    }

    fn course(&self, revision: &str) -> Result<String> {
        let mut hasher = blake3::Hasher::new();
        let course = (revision, self.settings, self.train, self.validation);
        serde_json::to_writer(std::io::BufWriter::new(&mut hasher), &course).map_err(std::io::Error::other)?;
        Ok(hasher.finalize().to_hex().to_string())
    }

    fn diverged(&self, what: &str, step: usize, state: &State) -> Error {
        let kept = match state.best {
            Some((best, _)) => format!("the model of step {best} stays in {}", self.folder.display()),
            None => "no model had been saved yet".into(),
        };
        Error::Input(format!(
            "the {what} turned NaN or infinite at step {step}; {kept}. Train again with a lower --learning-rate"
        ))
    }
}
