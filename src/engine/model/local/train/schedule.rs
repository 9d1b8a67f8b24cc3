//! The settings of a fine-tuning, and what follows from them alone: its batches and learning rates.

use crate::engine::Result;
use crate::engine::error::refuse;
use crate::engine::run::flag;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

/// Examples are sorted by length within groups of this many batches, so a batch has little padding
/// and still changes from one epoch to the next.
const BATCHES_A_BUCKET: usize = 50;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, IntoStaticStr, VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Schedule {
    /// After the warm-up, the rate falls to zero at the last step.
    Linear,
    Constant,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub epochs: usize,
    pub max_steps: Option<usize>,
    /// The examples of one update, and of one pass through the network.
    pub batch_size: usize,
    pub micro_batch: usize,
    pub learning_rate: f64,
    pub schedule: Schedule,
    /// The share of the steps over which the rate rises.
    pub warmup: f64,
    pub weight_decay: f64,
    /// The largest norm of the gradients; zero for any.
    pub clip: f64,
    pub dropout: f64,
    /// In steps. Validation also follows each epoch.
    pub validate_every: Option<usize>,
    /// Training stops after this many validations without a new best.
    pub patience: usize,
    pub seed: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            epochs: 3,
            max_steps: None,
            batch_size: 8,
            micro_batch: 8,
            learning_rate: 5e-4,
            schedule: Schedule::Linear,
            warmup: 0.05,
            weight_decay: 0.01,
            clip: 1.0,
            dropout: 0.1,
            validate_every: None,
            patience: 3,
            seed: 0,
        }
    }
}

impl Settings {
    pub fn arguments(&self) -> Vec<String> {
        [
            flag("epochs", Some(self.epochs)),
            flag("max-steps", self.max_steps),
            flag("batch-size", Some(self.batch_size)),
            flag("micro-batch", Some(self.micro_batch)),
            flag("learning-rate", Some(self.learning_rate)),
            flag("schedule", Some(self.schedule)),
            flag("warmup", Some(self.warmup)),
            flag("weight-decay", Some(self.weight_decay)),
            flag("clip", Some(self.clip)),
            flag("dropout", Some(self.dropout)),
            flag("validate-every", self.validate_every),
            flag("patience", Some(self.patience)),
            flag("seed", Some(self.seed)),
        ]
        .concat()
    }

    pub fn check(&self) -> Result<()> {
        let counts = [
            ("epochs", Some(self.epochs)),
            ("max-steps", self.max_steps),
            ("batch-size", Some(self.batch_size)),
            ("micro-batch", Some(self.micro_batch)),
            ("validate-every", self.validate_every),
            ("patience", Some(self.patience)),
        ];
        if let Some((name, _)) = counts.iter().find(|(_, count)| *count == Some(0)) {
            refuse!("--{name} must be at least 1");
        }
        let sizes = [("learning-rate", self.learning_rate), ("weight-decay", self.weight_decay), ("clip", self.clip)];
        if let Some((name, _)) = sizes.iter().find(|(_, size)| !(size.is_finite() && *size >= 0.0)) {
            refuse!("--{name} must be a number, and not below 0");
        }
        let shares = [("warmup", self.warmup), ("dropout", self.dropout)];
        if let Some((name, _)) = shares.iter().find(|(_, share)| !(0.0..1.0).contains(share)) {
            refuse!("--{name} is a fraction: at least 0, and below 1");
        }
        Ok(())
    }

    /// How many updates training makes unless it stops early.
    pub fn steps(&self, examples: usize) -> usize {
        examples.div_ceil(self.batch_size).saturating_mul(self.epochs).min(self.max_steps.unwrap_or(usize::MAX))
    }

    /// The rate of the update that follows `done` others.
    pub(super) fn rate(&self, done: usize, steps: usize) -> f64 {
        let rising = (self.warmup * steps as f64).ceil() as usize;
        self.learning_rate
            * match self.schedule {
                _ if done < rising => (done + 1) as f64 / rising as f64,
                Schedule::Constant => 1.0,
                Schedule::Linear => (steps - done) as f64 / (steps - rising) as f64,
            }
    }

    /// An epoch's batches, as places among examples of these lengths, each batch longest first.
    pub(super) fn batches(&self, lengths: &[usize], epoch: usize) -> Vec<Vec<usize>> {
        let mut random = ChaCha8Rng::seed_from_u64(self.seed);
        random.set_stream(epoch as u64);
        let mut order: Vec<_> = (0..lengths.len()).collect();
        order.shuffle(&mut random);
        for bucket in order.chunks_mut(self.batch_size.saturating_mul(BATCHES_A_BUCKET)) {
            bucket.sort_by_key(|&at| std::cmp::Reverse(lengths[at]));
        }
        let mut batches: Vec<_> = order.chunks(self.batch_size).map(<[_]>::to_vec).collect();
        batches.shuffle(&mut random);
        batches
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_epoch_has_each_example_once_beside_others_of_its_length() {
        let (settings, lengths) = (Settings::default(), (0..1003).map(|at| at * 37 % 500).collect::<Vec<_>>());
        let batches = settings.batches(&lengths, 0);
        let mut all = batches.concat();
        all.sort_unstable();
        assert_eq!(all, (0..1003).collect::<Vec<_>>());
        let padded: usize = batches.iter().map(|batch| lengths[batch[0]] * batch.len()).sum();
        assert!(padded * 100 < lengths.iter().sum::<usize>() * 105);
        assert!(batches == settings.batches(&lengths, 0) && batches != settings.batches(&lengths, 1));
    }

    #[test]
    fn the_rate_rises_and_then_falls_or_stays() {
        let linear = Settings { learning_rate: 1.0, warmup: 0.2, ..Settings::default() };
        assert_eq!([0, 1, 2, 6, 9].map(|done| linear.rate(done, 10)), [0.5, 1.0, 1.0, 0.5, 0.125]);
        assert_eq!(Settings { schedule: Schedule::Constant, ..linear }.rate(9, 10), 1.0);
    }
}
