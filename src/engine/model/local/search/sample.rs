//! Nucleus sampling (Holtzman et al., 2020).

use super::{Branch, Limits, Searcher, Sequence, best, normaliser, rows};
use crate::engine::Result;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use std::ops::Range;

struct Sample {
    sequence: Sequence,
    random: ChaCha8Rng,
    /// Its place among the last step's sequences, until it ends.
    row: Option<usize>,
}

pub struct Samples {
    samples: Vec<Sample>,
    temperature: f64,
    top_p: f64,
}

impl Samples {
    /// A sample's random numbers depend on the seed, its prompt and its number, and not on what it is batched with.
    pub fn new(numbers: Range<usize>, temperature: f64, top_p: f64, seed: u64, prompt: &[u32]) -> Self {
        let key = seed.to_le_bytes().into_iter().chain(prompt.iter().flat_map(|id| id.to_le_bytes()));
        let key = *blake3::hash(&key.collect::<Vec<_>>()).as_bytes();
        let sample = |number| {
            let mut random = ChaCha8Rng::from_seed(key);
            random.set_stream(number as u64);
            Sample { sequence: Sequence::default(), random, row: Some(0) }
        };
        Self { samples: numbers.map(sample).collect(), temperature, top_p }
    }
}

/// The token at `chance`, from 0 to 1, of the likeliest tokens that together reach `top_p`.
fn draw(logits: &[f32], temperature: f64, top_p: f64, chance: f64) -> u32 {
    let likeliest = best(logits, 1).first().copied().unwrap_or(0);
    if temperature == 0.0 {
        return likeliest;
    }
    let (peak, factor) = (logits[likeliest as usize], (temperature.recip() as f32).min(f32::MAX));
    let mut shares: Vec<_> = logits.iter().map(|&logit| (logit - peak) * factor).collect();
    rows::softmax(&mut shares);
    let likely = |floor: f32| shares.iter().zip(0..).filter(move |&(&share, _)| share > floor);
    let at_chance = |nucleus: &mut dyn Iterator<Item = (&f32, u32)>, total: f64| {
        let mut reached = 0.0;
        let mut passed = nucleus.map(|(&share, token)| {
            reached += f64::from(share);
            (reached, token)
        });
        passed.find(|&(reached, _)| reached > chance * total).map_or(likeliest, |(_, token)| token)
    };
    if top_p >= 1.0 {
        return at_chance(&mut likely(0.0), 1.0);
    }
    // The few likely tokens usually reach `top_p`, and those above the last floor must, so the rest need no sorting.
    let mut nucleus = Vec::new();
    for floor in [1e-3, 1e-5, (1.0 - top_p) / logits.len() as f64] {
        nucleus = likely(floor as f32).collect();
        if nucleus.iter().map(|&(&share, _)| f64::from(share)).sum::<f64>() >= top_p {
            break;
        }
    }
    nucleus.sort_by(|a, b| b.0.total_cmp(a.0));
    let mut total = 0.0;
    nucleus.retain(|&(&share, _)| {
        let is_needed = total < top_p;
        total += if is_needed { f64::from(share) } else { 0.0 };
        is_needed
    });
    at_chance(&mut nucleus.into_iter(), total)
}

impl Searcher for Samples {
    fn advance(&mut self, logits: &[&[f32]], limits: &Limits) -> Result<Vec<Branch>> {
        let (temperature, top_p, mut branches) = (self.temperature, self.top_p, Vec::new());
        let drawn = self.samples.par_iter_mut().map(|Sample { random, row, .. }| {
            row.map(|row| (draw(logits[row], temperature, top_p, random.random()), normaliser(logits[row])))
        });
        for (drawn, Sample { sequence, row, .. }) in drawn.collect::<Vec<_>>().into_iter().zip(&mut self.samples) {
            let (Some(parent), Some((token, normaliser))) = (row.take(), drawn) else { continue };
            let (logits, normaliser) = (logits[parent], normaliser?);
            *sequence = sequence.with(token, f64::from(logits[token as usize]) - normaliser);
            sequence.finished = (limits.ends)(&sequence.ids);
            if !sequence.finished && sequence.ids.len() < limits.max_tokens {
                *row = Some(branches.len());
                branches.push(Branch { parent, token });
            }
        }
        Ok(branches)
    }

    fn leader(&self) -> &[u32] {
        self.samples.first().map_or(&[], |sample| &sample.sequence.ids)
    }

    fn results(&self) -> Vec<Sequence> {
        self.samples.iter().map(|sample| sample.sequence.clone()).collect()
    }
}
