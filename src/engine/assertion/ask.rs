//! Putting an example to a model, and reading assertions from its replies.

use super::input::{Input, Shot, Style};
use super::recipe::Recipe;
use super::text;
use crate::engine::Result;
use crate::engine::error::refuse;
use crate::engine::model::{BYTES_A_TOKEN, Candidate, Decoding, Family, Generation, Generator, Info, Search};
use rustc_hash::FxHashSet;

pub const MAX_CANDIDATES: usize = 50;
pub const MAX_TOKENS: usize = 1024;
/// Prompts that are generated, and then committed, together.
pub const BATCH: usize = 16;
/// The temperature for an endpoint that is asked for several candidates, since it has no beams.
const ENDPOINT_TEMPERATURE: f64 = 0.8;

#[derive(Clone, Copy)]
pub struct Asking {
    pub candidates: usize,
    /// Candidates are sampled at this temperature, or without one found by beam search.
    pub temperature: Option<f64>,
    pub seed: u64,
    pub max_tokens: usize,
    pub max_input: usize,
}

impl Asking {
    pub fn check(self) -> Result<()> {
        if !(1..=MAX_CANDIDATES).contains(&self.candidates) || !(1..=MAX_TOKENS).contains(&self.max_tokens) {
            refuse!("ask for 1 to {MAX_CANDIDATES} candidates, of 1 to {MAX_TOKENS} tokens");
        }
        if self.temperature.is_some_and(|it| !(it > 0.0 && it.is_finite())) {
            refuse!("a temperature is a number above 0");
        }
        Ok(())
    }

    pub fn decoding(self, model: &Info) -> Decoding {
        let remote = model.family == Family::Endpoint && self.candidates > 1;
        let search = match self.temperature.or(remote.then_some(ENDPOINT_TEMPERATURE)) {
            Some(temperature) => Search::Sample { count: self.candidates, temperature, top_p: 1.0, seed: self.seed },
            None => Search::Beam { beams: self.candidates },
        };
        // A model that starts its own reply may open with a line of prose, so only the end of a
        // statement stops it.
        let stop: &[&str] = match (Style::of(model), model.family) {
            (Style::Sequence | Style::Marked, _) => &[],
            (Style::Chat, Family::Endpoint) => &[";\n"],
            _ => &[";\n", "; //", "\n\n", "```"],
        };
        Decoding { max_tokens: self.max_tokens, search, stop: stop.iter().map(|&it| it.into()).collect() }
    }

    pub fn input(self, parts: [&str; 3], shots: &[Shot], model: &dyn Generator) -> Result<Input> {
        let info = model.info();
        let output = if info.family == Family::Decoder { self.max_tokens } else { 0 };
        let limit = info.window.map_or(usize::MAX, |window| window.saturating_sub(output)).min(self.max_input);
        Input::fit(parts, shots, info, limit, |prompt| {
            Ok(model.tokenize(prompt)?.map_or(prompt.bytes() / BYTES_A_TOKEN, |tokens| tokens.len()))
        })
    }
}

/// An assertion among a model's replies.
pub struct Found {
    pub text: String,
    pub probability: Option<f64>,
    /// The first reply that held it.
    pub reply: Candidate,
    times: usize,
}

/// The distinct assertions among a model's replies, the most probable first. Different replies that
/// hold one assertion add their probabilities. Without probabilities, the commonest is first.
pub fn assertions(model: &Info, input: &Input, generation: Generation) -> Vec<Found> {
    let (mut found, mut replies) = (Vec::<Found>::new(), FxHashSet::default());
    for reply in generation.candidates {
        let text = text::first_statement(&format!("{}{}", input.reply_start, reply.text));
        let probability = reply.log_probability.map(f64::exp);
        let is_new = replies.insert((reply.text.clone(), reply.ids.clone()));
        match found.iter_mut().find(|other| text::same(&other.text, &text)) {
            Some(other) => {
                other.times += 1;
                other.probability =
                    other.probability.zip(probability).map(|(sum, more)| if is_new { sum + more } else { sum });
            }
            None => found.push(Found { text, probability, reply, times: 1 }),
        }
    }
    if !Recipe::of(model).is_some_and(|recipe| recipe.published) {
        let weight = |it: &Found| it.probability.unwrap_or(it.times as f64);
        found.sort_by(|a, b| weight(b).total_cmp(&weight(a)));
    }
    found
}
