//! Choosing tokens. A search sees only logits, and follows one prompt.

mod beam;
mod draft;
mod sample;

pub use beam::Beams;
pub use draft::draft;
pub use sample::Samples;

use super::cache::Branch;
use super::kernel::rows::{self, best};
use super::nn::require_number;
use crate::engine::Result;

#[derive(Clone, Default)]
pub struct Sequence {
    pub ids: Vec<u32>,
    pub log_probability: f64,
    pub finished: bool,
}

impl Sequence {
    fn with(&self, token: u32, log_probability: f64) -> Self {
        let ids = [&self.ids[..], &[token]].concat();
        Self { ids, log_probability: self.log_probability + log_probability, finished: false }
    }
}

/// When a sequence is over.
pub struct Limits<'a> {
    pub max_tokens: usize,
    /// Whether the last of these tokens ends the sequence.
    pub ends: &'a (dyn Fn(&[u32]) -> bool + Sync),
}

pub trait Searcher: Send {
    /// Takes the logits of each sequence of the last step, and gives the sequences of the next: none when it is done.
    fn advance(&mut self, logits: &[&[f32]], limits: &Limits) -> Result<Vec<Branch>>;

    /// The tokens to show for now.
    fn leader(&self) -> &[u32];

    fn results(&self) -> Vec<Sequence>;
}

/// What to subtract from a logit for its log probability.
fn normaliser(logits: &[f32]) -> Result<f64> {
    require_number(rows::log_sum_exp(logits))
}
