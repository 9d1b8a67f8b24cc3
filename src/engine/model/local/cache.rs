//! The keys and values of tokens that have been read or written.
//!
//! In each layer, a prompt has slots for its own tokens, which all its sequences share. Then, step by step, each of its
//! beams or samples gets a slot. A sequence is a list of such slots, so the prompt is stored once, and reordering beams
//! copies no key or value.

use super::kernel::Seen;
use super::nn::{Sight, Slots};
use crate::engine::Result;
use candle_core::{Device, Tensor};
use std::sync::Arc;

/// A sequence of the next step: one of the last step's, and a token more.
#[derive(Clone, Copy)]
pub struct Branch {
    pub parent: usize,
    pub token: u32,
}

#[derive(Clone)]
pub struct Cache {
    /// For self-attention, by layer.
    pub own: Vec<Slots>,
    /// For cross-attention, by layer, with the length of each prompt's input. A decoder has no such layers.
    pub cross: Vec<Slots>,
    pub input_lengths: Vec<usize>,
    /// With the sequences of the last step, whose [`Sight`] shares them.
    prompts: Arc<[Seen]>,
    /// In a padded batch, the most shared slots that a prompt has had.
    padded_to: Option<usize>,
}

/// What a network needs to take every sequence one token on.
pub struct Step {
    /// As (prompt, sequence), or as one row if the prompts differ in their numbers of sequences.
    pub tokens: Tensor,
    pub sight: Sight,
}

impl Cache {
    /// Each prompt starts with one sequence, made of its `shared` slots of `own`.
    pub fn new(own: Vec<Slots>, shared: &[usize], cross: Vec<Slots>, input_lengths: Vec<usize>) -> Self {
        let prompts = shared.iter().map(|&shared| Seen { tokens: 1, shared, own: vec![Vec::new()] }).collect();
        let padded_to = shared.iter().copied().max().filter(|_| matches!(own[0], Slots::Tensors { .. }));
        Self { own, cross, input_lengths, prompts, padded_to }
    }

    /// Replaces each prompt's sequences by its branches. A prompt with none leaves the batch. In a padded batch, one
    /// with fewer than the others repeats its last.
    ///
    /// `draft` is for a single branch. Each of its tokens makes one more sequence, from the one before.
    pub fn advance(&mut self, branches: &[Vec<Branch>], draft: &[u32], device: &Device) -> Result<Step> {
        let staying: Vec<_> = (0..branches.len()).filter(|&at| !branches[at].is_empty()).collect();
        if staying.len() < branches.len() {
            self.keep(&staying)?;
        }
        let (widest, mut tokens, mut prompts) =
            (branches.iter().map(Vec::len).max().unwrap_or(0), Vec::new(), Vec::new());
        for (prompt, branches) in staying.iter().map(|&at| (&self.prompts[at], &branches[at])) {
            // Without padding, the slots after those of every parent are free again.
            let (width, last) = match self.padded_to {
                Some(_) => (widest, prompt.own.last().and_then(|own| own.last())),
                None => (branches.len(), branches.iter().filter_map(|branch| prompt.own[branch.parent].last()).max()),
            };
            let (first, mut sequences) = (last.map_or(0, |last| last + 1), Vec::<Vec<_>>::new());
            for row in 0..width {
                let branch = branches[row.min(branches.len() - 1)];
                tokens.push(branch.token);
                sequences.push([&prompt.own[branch.parent][..], &[first + row]].concat());
            }
            for row in width..width + draft.len() {
                sequences.push([&sequences[row - 1][..], &[first + row]].concat());
            }
            tokens.extend(draft);
            prompts.push(Seen { tokens: sequences.len(), shared: prompt.shared, own: sequences });
        }
        self.prompts = prompts.into();
        let even = self.prompts.iter().all(|prompt| prompt.tokens == self.prompts[0].tokens);
        let tokens = Tensor::from_vec(tokens, (if even { staying.len() } else { 1 }, ()), device)?;
        Ok(Step { tokens, sight: Sight::step(self.prompts.clone(), self.padded_to.unwrap_or(0)) })
    }

    fn keep(&mut self, staying: &[usize]) -> Result<()> {
        self.input_lengths = staying.iter().map(|&at| self.input_lengths[at]).collect();
        let longest = self.input_lengths.iter().copied().max().unwrap_or(0);
        self.cross.iter_mut().for_each(|slots| slots.truncate(longest));
        self.own.iter_mut().chain(&mut self.cross).try_for_each(|slots| slots.keep(staying))
    }
}
