//! Which keys each token of a pass sees. The kernels follow it as it is, and the general operations as a mask.

use crate::engine::Result;
use crate::engine::model::local::kernel::{Seen, View};
use candle_core::{Device, Tensor};
use std::sync::{Arc, OnceLock};

pub struct Sight {
    pub view: View,
    pub prompts: Arc<[Seen]>,
    /// In a tensor of slots, where the sequences' own ones begin.
    own_from: usize,
    mask: OnceLock<Tensor>,
}

impl Sight {
    fn new(view: View, prompts: Arc<[Seen]>, own_from: usize) -> Self {
        Self { view, prompts, own_from, mask: OnceLock::new() }
    }

    /// So many tokens of each prompt see so many slots.
    pub fn whole(tokens: impl IntoIterator<Item = usize>, slots: &[usize]) -> Self {
        let seen = |(tokens, &shared)| Seen { tokens, shared, own: Vec::new() };
        Self::new(View::Whole, tokens.into_iter().zip(slots).map(seen).collect(), 0)
    }

    /// Each of `new` tokens sees the `past` ones, those before it and itself.
    pub fn causal(prompts: usize, past: usize, new: usize) -> Self {
        Self::new(View::Causal, vec![Seen { tokens: new, shared: past + new, own: Vec::new() }; prompts].into(), 0)
    }

    pub fn step(prompts: Arc<[Seen]>, own_from: usize) -> Self {
        Self::new(View::Step, prompts, own_from)
    }

    /// The same tokens, looking at inputs of these lengths.
    pub fn towards(&self, lengths: &[usize]) -> Self {
        Self::whole(self.tokens(), lengths)
    }

    pub fn tokens(&self) -> impl Iterator<Item = usize> {
        self.prompts.iter().map(|seen| seen.tokens)
    }

    /// Of each token in its sequence.
    pub fn positions(&self) -> impl Iterator<Item = usize> {
        self.prompts.iter().flat_map(|seen| (0..seen.tokens).map(|token| seen.position(self.view, token)))
    }

    /// For self-attention among prompts that are equally far on: the position of each in a tensor of slots.
    pub fn slot_positions(&self) -> Vec<usize> {
        let leading =
            if self.view == View::Step { self.own_from } else { self.positions().max().map_or(0, |at| at + 1) };
        let mut positions: Vec<_> = (0..leading).collect();
        for (at, &slot) in self.prompts.iter().flat_map(|seen| &seen.own).flat_map(|own| own.iter().enumerate()) {
            positions.resize(positions.len().max(leading + slot + 1), 0);
            positions[leading + slot] = leading + at;
        }
        positions
    }

    /// As (prompt, token or 1, slot): zero where a token sees a slot, and minus infinity elsewhere.
    pub fn mask(&self, slots: usize, device: &Device) -> Result<&Tensor> {
        if let Some(mask) = self.mask.get() {
            return Ok(mask);
        }
        let (count, rows) = (self.prompts.len(), if self.view == View::Whole { 1 } else { self.prompts[0].tokens });
        let mut mask = vec![f32::NEG_INFINITY; count * rows * slots];
        for (at, row) in mask.chunks_mut(slots).enumerate() {
            let (shared, own) = self.prompts[at / rows].slots(self.view, at % rows);
            row[..shared].fill(0.0);
            own.iter().for_each(|slot| row[self.own_from + slot] = 0.0);
        }
        let mask = Tensor::from_vec(mask, (count, rows, slots), device)?;
        Ok(self.mask.get_or_init(|| mask))
    }
}
