//! The loop of generation: the network gives logits, each prompt's search chooses tokens, and the network reads them.

use super::cache::{Branch, Cache};
use super::generate::Network;
use super::nn::cpu::Held;
use super::search::{Limits, Searcher, Sequence, draft};
use crate::engine::Result;
use crate::engine::progress::Progress;
use candle_core::{Device, Tensor};
use rayon::prelude::*;

/// A prompt's place, and its search.
type Active = (usize, Box<dyn Searcher>);

pub struct Steps<'a> {
    pub network: &'a dyn Network,
    pub prompts: &'a [&'a [u32]],
    pub limits: &'a Limits<'a>,
    /// Whether each search follows one sequence.
    pub is_single: bool,
    pub progress: &'a Progress,
}

impl Steps<'_> {
    /// The sequences of each prompt, from what reading them gave. `show` is told a prompt's place and its leading tokens.
    pub fn run(
        &self,
        mut cache: Cache,
        mut logits: Tensor,
        searchers: Vec<Box<dyn Searcher>>,
        mut show: impl FnMut(usize, &[u32]) -> Result<()>,
    ) -> Result<Vec<Vec<Sequence>>> {
        let (sizes, mut results) = (self.network.sizes(), vec![Vec::new(); self.prompts.len()]);
        let mut active: Vec<_> = searchers.into_iter().enumerate().collect();
        let (mut widths, mut guesses) = (vec![1; active.len()], Vec::new());
        loop {
            let branches = self.choose(&mut active, logits, &widths, &guesses)?;
            active.iter().try_for_each(|(at, searcher)| show(*at, searcher.leader()))?;
            let mut done = branches.iter().map(Vec::is_empty);
            for (at, searcher) in active.extract_if(.., |_| done.next() == Some(true)) {
                results[at] = searcher.results();
            }
            self.progress.check()?;
            guesses = match &active[..] {
                [] => return Ok(results),
                [(at, searcher)] if self.is_single && sizes.separable => {
                    let room = self.limits.max_tokens - searcher.leader().len() - 1;
                    draft(&[self.prompts[*at], searcher.leader()].concat(), room).to_vec()
                }
                _ => Vec::new(),
            };
            let step = cache.advance(&branches, &guesses, self.network.device())?;
            (widths, logits) = (step.sight.tokens().collect(), self.network.step(&mut cache, &step, self.progress)?);
        }
    }

    /// Hands each search its `widths` rows of logits. While a search chooses what was guessed, it gets the next row too.
    fn choose(
        &self,
        active: &mut [Active],
        logits: Tensor,
        widths: &[usize],
        guesses: &[u32],
    ) -> Result<Vec<Vec<Branch>>> {
        let logits = logits.contiguous()?.to_device(&Device::Cpu)?;
        let held = Held::new(&logits);
        let mut rows = held.floats()?.chunks(self.network.sizes().vocabulary);
        let rows: Vec<Vec<_>> = widths.iter().map(|&width| rows.by_ref().take(width).collect()).collect();
        let advance = |((_, searcher), rows): (&mut Active, Vec<&[f32]>)| {
            let (mut branches, mut row) = (searcher.advance(&rows, self.limits)?, 0);
            while branches.first().is_some_and(|branch| guesses.get(row) == Some(&branch.token)) {
                row += 1;
                branches = searcher.advance(&rows[row..], self.limits)?;
            }
            branches.iter_mut().for_each(|branch| branch.parent += row);
            Ok(branches)
        };
        active.par_iter_mut().zip(rows).map(advance).collect()
    }
}
