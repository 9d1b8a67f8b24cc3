//! A T5 with its optimiser: one update, and the loss on examples that it does not learn from.

use super::super::files::Weights;
use super::super::nn::Pass;
use super::super::t5::{Config, T5};
use super::super::{batch, device};
use super::optimiser::{self, Parameter, Tensors, Update};
use super::{Pair, Settings};
use crate::engine::Result;
use crate::engine::error::refuse;
use crate::engine::progress::Progress;
use candle_core::Device;
use std::collections::BTreeMap;

/// In a checkpoint, what the names of a weight's moments begin with.
const MOMENTS: [&str; 2] = ["first/", "second/"];

pub struct Learner {
    learning: T5,
    config: Config,
    parameters: BTreeMap<String, Parameter>,
    device: Device,
}

impl Learner {
    /// `tensors` are the weights and, from a checkpoint, their moments.
    pub fn new(tensors: Tensors, config: Config, device: &Device, progress: &Progress) -> Result<Self> {
        let weights = Weights::held(tensors.clone(), device, progress).trainable();
        let (learning, mut parameters) = (T5::load(&weights, &config)?, BTreeMap::new());
        for (name, weight) in weights.variables() {
            let parameter = match MOMENTS.map(|kind| tensors.get(&format!("{kind}{name}")).cloned()) {
                [Some(first), Some(second)] => Parameter { weight, moments: [first, second] },
                _ => Parameter::new(weight)?,
            };
            parameters.insert(name, parameter);
        }
        Ok(Self { learning, config, parameters, device: device.clone() })
    }

    pub fn weights(&self) -> Tensors {
        self.parameters.iter().map(|(name, parameter)| (name.clone(), parameter.weight.as_detached_tensor())).collect()
    }

    pub fn checkpoint(&self) -> Tensors {
        let moments = self.parameters.iter().flat_map(|(name, parameter)| {
            MOMENTS.iter().zip(&parameter.moments).map(move |(kind, moment)| (format!("{kind}{name}"), moment.clone()))
        });
        self.weights().into_iter().chain(moments).collect()
    }

    /// Refuses a pass of this many examples of these lengths if it would not fit beside the model.
    pub fn require_room(&self, examples: usize, input: usize, target: usize) -> Result<()> {
        let weights: usize = self.parameters.values().map(|parameter| parameter.weight.elem_count()).sum();
        let bytes = size_of::<f32>() * (2 * weights + examples * self.learning.kept_for_gradients(input, target));
        device::require_memory(&self.device, bytes as u64, "training", "lower --micro-batch or --max-input")
    }

    /// Learns from a batch, and gives the mean loss of its target tokens. When that or a gradient is
    /// not a number, it gives `None`, and the weights are as before.
    pub fn step(
        &mut self,
        batch: &[&Pair],
        step: usize,
        rate: f64,
        settings: &Settings,
        progress: &Progress,
    ) -> Result<Option<f64>> {
        let tokens = |pairs: &[&Pair]| pairs.iter().map(|pair| pair.target.len()).sum::<usize>() as f64;
        let seed = settings.seed.rotate_left(32) ^ step as u64;
        if !self.device.is_cpu() {
            self.device.set_seed(seed)?;
        }
        let (mut gradients, mut loss, mut pass) =
            (Tensors::new(), 0.0, Pass::training(progress, settings.dropout, seed));
        for pairs in batch.chunks(settings.micro_batch) {
            let part = (Self::loss(&self.learning, pairs, &mut pass)? * (tokens(pairs) / tokens(batch)))?;
            loss += f64::from(part.to_scalar::<f32>()?);
            let mut found = part.backward()?;
            for (name, parameter) in &self.parameters {
                let Some(gradient) = found.remove(&parameter.weight) else { refuse!("{name} got no gradient") };
                let gradient = gradient.detach().contiguous()?;
                match gradients.get_mut(name) {
                    Some(sum) => optimiser::accumulate(sum, &gradient)?,
                    None => _ = gradients.insert(name.clone(), gradient),
                }
            }
        }
        let norm = optimiser::norm(&gradients)?;
        if !(loss.is_finite() && norm.is_finite()) {
            return Ok(None);
        }
        let scale = if settings.clip > 0.0 { (settings.clip / (norm + 1e-6)).min(1.0) } else { 1.0 };
        let update = Update { step, rate, weight_decay: settings.weight_decay, scale };
        for (parameter, gradient) in self.parameters.values_mut().zip(gradients.values()) {
            parameter.update(gradient, &update)?;
        }
        Ok(Some(loss))
    }

    fn loss(network: &T5, pairs: &[&Pair], pass: &mut Pass) -> Result<candle_core::Tensor> {
        let (inputs, targets): (Vec<_>, Vec<_>) = pairs.iter().map(|pair| (&*pair.input, &*pair.target)).unzip();
        network.loss(&inputs, &targets, pass)
    }

    /// The mean loss of the target tokens, without dropout. A GPU takes `at_once` examples, so that it has room
    /// wherever training had.
    pub fn validate(&self, pairs: &[Pair], at_once: usize, progress: &Progress) -> Result<f64> {
        let lengths: Vec<_> = pairs.iter().map(|pair| pair.input.len()).collect();
        let sorted: Vec<_> = batch::longest_first(&lengths).into_iter().map(|at| &pairs[at]).collect();
        // The weights as they are now, with no record kept for gradients.
        let judging = T5::load(&Weights::held(self.weights(), &self.device, progress), &self.config)?;
        let (mut sum, mut tokens) = (0.0, 0.0);
        let runs = match self.device {
            Device::Cpu => batch::runs(&sorted, 4 * batch::tokens_a_pass(&self.device), |pair| pair.input.len()),
            _ => sorted.chunks(at_once).collect(),
        };
        for run in runs {
            let count = run.iter().map(|pair| pair.target.len()).sum::<usize>() as f64;
            sum += count * f64::from(Self::loss(&judging, run, &mut Pass::new(progress))?.to_scalar::<f32>()?);
            tokens += count;
        }
        Ok(sum / tokens)
    }
}
