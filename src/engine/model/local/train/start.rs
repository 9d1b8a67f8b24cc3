//! A pretrained T5 made ready for fine-tuning: its tokenizer loses nothing, and its embeddings have
//! a row for each new token.

use super::super::files::Checkpoint;
use super::super::t5::T5;
use super::super::text::Text;
use super::optimiser::Tensors;
use crate::engine::Result;
use crate::engine::error::refuse;
use crate::engine::model::{Family, Info, Prompt};
use candle_core::{Device, Tensor};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::Value;

pub struct Start {
    /// Of the pretrained model. Its `tuning` is saved with the new one.
    pub info: Info,
    pub(super) text: Text,
    pub(super) config: Value,
    pub(super) weights: Tensors,
    pub(super) device: Device,
}

impl Start {
    /// Each of `markers` becomes one token.
    pub(in crate::engine::model) fn load(checkpoint: &Checkpoint, markers: &[&str], seed: u64) -> Result<Self> {
        if checkpoint.family != Family::T5 {
            refuse!(
                "{} is not of the T5 family, and only that can be fine-tuned; try google-t5/t5-small",
                checkpoint.name
            );
        }
        let (known, read) = (checkpoint.text()?, checkpoint.weights()?.trainable());
        let sizes = super::super::generate::Network::sizes(&T5::load(&read, &checkpoint.parsed_config()?)?);
        let text = known.lossless(markers)?;
        let (old, new) = (known.size().min(sizes.vocabulary), text.size().max(sizes.vocabulary));
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let mut weights = Tensors::new();
        for (name, weight) in read.variables() {
            let name = if name.ends_with("embed_tokens.weight") { "shared.weight".into() } else { name };
            let (weight, by_token) = (weight.as_detached_tensor(), name == "shared.weight" || name == "lm_head.weight");
            let grows = by_token && text.size() > old;
            weights.insert(name, if grows { grown(&weight, old, new, &mut random)? } else { weight });
        }
        let mut config = checkpoint.config.clone();
        config["vocab_size"] = new.into();
        config["architectures"] = ["T5ForConditionalGeneration"].into();
        for (key, usual) in [("decoder_start_token_id", 0), ("pad_token_id", 0), ("eos_token_id", 1)] {
            config[key] = Some(config[key].take()).filter(|id| !id.is_null()).unwrap_or(usual.into());
        }
        if let Some(config) = config.as_object_mut() {
            config
                .retain(|key, _| !["torch_dtype", "dtype", "task_specific_params", "_name_or_path"].contains(&&**key));
        }
        Ok(Self {
            info: checkpoint.info(&read, sizes.window, false),
            text,
            config,
            weights,
            device: read.device().clone(),
        })
    }

    /// With the end token.
    pub fn encode(&self, prompt: &Prompt) -> Result<Vec<u32>> {
        Ok(self.text.encode(prompt)?.iter().map(|piece| piece.id).collect())
    }
}

/// Keeps `old` rows, and adds others up to `new`. Training moves T5's large embeddings very little,
/// so new ones must differ from the start: each of their numbers comes from the same column of a random old row.
fn grown(table: &Tensor, old: usize, new: usize, random: &mut ChaCha8Rng) -> Result<Tensor> {
    let (kept, shape) = (table.narrow(0, 0, old)?.contiguous()?, (new - old, table.dim(1)?));
    let sources = (0..shape.0 * shape.1).map(|_| random.random_range(0..old as u32)).collect();
    let added = kept.gather(&Tensor::from_vec(sources, shape, table.device())?, 0)?;
    Ok(Tensor::cat(&[kept, added], 0)?)
}
