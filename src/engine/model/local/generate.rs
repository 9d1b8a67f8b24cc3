//! Generation: batches of prompts go through a network, and a search chooses each one's tokens.

use super::cache::{Cache, Step};
use super::decoder::Decoder;
use super::files::Checkpoint;
use super::kernel::evenly;
use super::search::{Beams, Limits, Samples, Searcher, Sequence};
use super::steps::Steps;
use super::t5::T5;
use super::text::{Text, require_known};
use super::{batch, device};
use crate::engine::Result;
use crate::engine::error::refuse;
use crate::engine::model::{
    Attention, Candidate, Decoding, Family, Generation, Generator, Info, Prompt, Search, Stream, Token,
};
use crate::engine::progress::Progress;
use candle_core::{DType, Device, Tensor};
use serde_json::Value;

const MOST_BEAMS: usize = 128;
/// The samples of a prompt are drawn this many at a time, as in a padded batch each one's mask covers the others' slots.
const SAMPLES_A_WAVE: usize = 16;

#[derive(Clone, Copy)]
pub struct Sizes {
    pub vocabulary: usize,
    pub window: usize,
    /// Of the part that writes.
    pub layers: usize,
    pub heads: usize,
    /// The numbers in one layer's key and value of a token.
    pub slot: usize,
    /// Whether a token gets the same numbers, to the last bit, whatever other tokens are in its pass.
    pub separable: bool,
}

/// A network that writes a token at a time. Logits are f32, with a row for each sequence. No prompt is empty.
pub trait Network: Send + Sync {
    fn sizes(&self) -> Sizes;

    fn device(&self) -> &Device;

    /// Reads prompts, and gives the logits of each one's first new token.
    fn read(&self, prompts: &[&[u32]], progress: &Progress) -> Result<(Cache, Tensor)>;

    fn step(&self, cache: &mut Cache, step: &Step, progress: &Progress) -> Result<Tensor>;

    /// As (layer, head, output token, prompt token).
    fn attention(&self, prompt: &[u32], output: &[u32], progress: &Progress) -> Result<Tensor>;
}

pub struct LocalGenerator {
    info: Info,
    text: Text,
    network: Box<dyn Network>,
    end_tokens: Vec<u32>,
}

impl LocalGenerator {
    pub fn load(checkpoint: &Checkpoint) -> Result<Self> {
        if checkpoint.family == Family::Encoder {
            refuse!("{} is an encoder, which cannot write text; choose a T5, Llama or Qwen2 model", checkpoint.name);
        }
        let (text, weights) = (checkpoint.text()?, checkpoint.weights()?);
        let mut end_tokens = ids(&checkpoint.json("generation_config.json")?["eos_token_id"]);
        end_tokens.extend(ids(&checkpoint.config["eos_token_id"]).into_iter().chain(text.ends()));
        let network: Box<dyn Network> = match checkpoint.family {
            Family::T5 => Box::new(T5::load(&weights, &checkpoint.parsed_config()?)?),
            _ => Box::new(Decoder::load(&weights, &checkpoint.parsed_config()?)?),
        };
        let info = checkpoint.info(&weights, network.sizes().window, text.has_template());
        Ok(Self { info, text, network, end_tokens })
    }

    /// Refuses a prompt that does not leave room for `output` more tokens.
    fn require_fit(&self, prompt: &[u32], output: usize, which: &str) -> Result<()> {
        let (Sizes { window, vocabulary, .. }, length, name) = (self.network.sizes(), prompt.len(), &self.info.name);
        if length == 0 {
            refuse!("{which} is empty; give the model some text to go on from");
        }
        if length > window {
            refuse!("{which} has {length} tokens, and {name} reads at most {window}; shorten it");
        }
        if self.info.family == Family::Decoder && output > window - length {
            refuse!(
                "{which} has {length} tokens, which leaves {} of the {window} that {name} can hold, and not {output}; \
                 shorten it or lower --max-tokens",
                window - length
            );
        }
        require_known(prompt, vocabulary)
    }

    /// The text of some tokens up to the first stop sequence, and whether there is one.
    fn written(&self, ids: &[u32], decoding: &Decoding) -> Result<(String, bool)> {
        let ended = ids.last().is_some_and(|last| self.end_tokens.contains(last));
        let mut text = self.text.decode(&ids[..ids.len() - usize::from(ended)])?;
        let (whole, kept) = (text.len(), decoding.cut(&text).len());
        text.truncate(kept);
        Ok((text, kept < whole))
    }

    /// The sequences of each prompt of one batch. `show` is told a prompt's place in it and its leading tokens.
    fn search(
        &self,
        prompts: &[&[u32]],
        decoding: &Decoding,
        progress: &Progress,
        mut show: impl FnMut(usize, &[u32]) -> Result<()>,
    ) -> Result<Vec<Vec<Sequence>>> {
        let ends = |ids: &[u32]| {
            ids.last().is_some_and(|last| self.end_tokens.contains(last))
                || !decoding.stop.is_empty() && self.written(ids, decoding).is_ok_and(|(_, stopped)| stopped)
        };
        let limits = Limits { max_tokens: decoding.max_tokens, ends: &ends };
        let (read, first_logits) = self.network.read(prompts, progress)?;
        let mut results = vec![Vec::new(); prompts.len()];
        let total = if let Search::Sample { count, .. } = decoding.search { count } else { 1 };
        for (first, cache) in
            (0..total).step_by(SAMPLES_A_WAVE).zip(std::iter::repeat_n(read, total.div_ceil(SAMPLES_A_WAVE)))
        {
            let searcher = |prompt: &&[u32]| -> Box<dyn Searcher> {
                match decoding.search {
                    Search::Beam { beams } => Box::new(Beams::new(beams)),
                    Search::Sample { temperature, top_p, seed, .. } => Box::new(Samples::new(
                        first..total.min(first + SAMPLES_A_WAVE),
                        temperature,
                        top_p,
                        seed,
                        prompt,
                    )),
                }
            };
            let steps =
                Steps { network: &*self.network, prompts, limits: &limits, is_single: width(decoding)? == 1, progress };
            let show = |at, ids: &[u32]| if first == 0 { show(at, ids) } else { Ok(()) };
            let found = steps.run(cache, first_logits.clone(), prompts.iter().map(searcher).collect(), show)?;
            results.iter_mut().zip(found).for_each(|(results, found)| results.extend(found));
        }
        Ok(results)
    }

    /// The places of the prompts, in batches whose sequences and caches stay within bounds, and how many of those fit at once.
    fn batches(&self, prompts: &[Vec<u32>], decoding: &Decoding) -> Result<(Vec<Vec<usize>>, usize)> {
        let (sizes, device, width) = (self.network.sizes(), self.network.device(), width(decoding)?);
        let (most_sequences, most_bytes) = match device {
            // Enough that a thread computes for longer than it waits for the weights.
            Device::Cpu => (48, 1 << 30),
            // One with less memory says so, and gets halves. Metal's is the computer's own, which would swap instead.
            Device::Cuda(_) => (1024, 1 << 34),
            Device::Metal(_) => (256, 1 << 32),
        };
        let a_slot = sizes.layers * sizes.slot * size_of::<f32>();
        let lengths: Vec<_> = prompts.iter().map(Vec::len).collect();
        let bytes =
            |length: usize| decoding.max_tokens.saturating_mul(width).saturating_add(length).saturating_mul(a_slot);
        let most = bytes(lengths.iter().copied().max().unwrap_or(0));
        if most > most_bytes / 8 {
            let remedy = "lower --max-tokens, or use fewer beams or a shorter prompt";
            device::require_memory(device, most as u64, "this generation", remedy)?;
        }
        let (order, most_prompts) =
            (batch::longest_first(&lengths), evenly(prompts.len(), (most_sequences / width).max(1)));
        let runs = batch::runs(&order, most_bytes, |&at| bytes(lengths[at]).max(most_bytes / most_prompts));
        let largest = runs.iter().map(|run| bytes(lengths[run[0]]).saturating_mul(run.len())).max().unwrap_or(1);
        Ok((runs.into_iter().map(<[_]>::to_vec).collect(), most_bytes / largest))
    }

    fn generation(&self, prompt: &[u32], sequences: Vec<Sequence>, decoding: &Decoding) -> Result<Generation> {
        let output_tokens = sequences.iter().map(|sequence| sequence.ids.len()).sum();
        let candidate = |Sequence { ids, log_probability, finished }| {
            Ok(Candidate {
                text: self.written(&ids, decoding)?.0,
                ids,
                log_probability: Some(log_probability),
                finished,
            })
        };
        let candidates = sequences.into_iter().map(candidate).collect::<Result<_>>()?;
        Ok(Generation { input_ids: prompt.to_vec(), candidates, input_tokens: prompt.len(), output_tokens })
    }
}

/// One token id, or a list of them.
fn ids(value: &Value) -> Vec<u32> {
    let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    values.iter().filter_map(|id| id.as_u64()?.try_into().ok()).collect()
}

/// The sequences that one prompt has at a time.
fn width(decoding: &Decoding) -> Result<usize> {
    match decoding.search {
        _ if decoding.max_tokens == 0 => refuse!("ask for at least one token"),
        Search::Beam { beams: beams @ 1..=MOST_BEAMS } => Ok(beams),
        Search::Beam { .. } => refuse!("ask for 1 to {MOST_BEAMS} beams"),
        Search::Sample { count: 0, .. } => refuse!("ask for at least one sample"),
        Search::Sample { count, temperature: 0.0..f64::INFINITY, top_p: 0.0..=1.0, .. } => {
            Ok(count.min(SAMPLES_A_WAVE))
        }
        Search::Sample { .. } => refuse!("give a temperature of 0 or more, and a top-p from 0 to 1"),
    }
}

impl Generator for LocalGenerator {
    fn info(&self) -> &Info {
        &self.info
    }

    fn tokenize(&self, prompt: &Prompt) -> Result<Option<Vec<Token>>> {
        self.text.tokens(prompt).map(Some)
    }

    fn generate(
        &self,
        prompts: &[Prompt],
        decoding: &Decoding,
        progress: &Progress,
        stream: Stream,
    ) -> Result<Vec<Generation>> {
        let encode = |(at, prompt)| {
            progress.check()?;
            let ids: Vec<_> = self.text.encode(prompt)?.iter().map(|piece| piece.id).collect();
            let which = if prompts.len() == 1 { "the prompt".into() } else { format!("prompt {}", at + 1) };
            self.require_fit(&ids, decoding.max_tokens, &which).map(|()| ids)
        };
        let prompts = prompts.iter().enumerate().map(encode).collect::<Result<Vec<_>>>()?;
        let (batches, at_once) = self.batches(&prompts, decoding)?;
        let work = |places: &[usize]| {
            let batch: Vec<_> = places.iter().map(|&at| prompts[at].as_slice()).collect();
            let mut shown = vec![String::new(); batch.len()];
            let show = |at: usize, ids: &[u32]| {
                let (text, _) = self.written(ids, decoding)?;
                // The last character may still lack some of its bytes.
                let text = text.trim_end_matches('\u{FFFD}');
                if text != shown[at] {
                    stream(places[at], text);
                    text.clone_into(&mut shown[at]);
                }
                Ok(())
            };
            self.search(&batch, decoding, progress, show)
        };
        let (device, runs) = (self.network.device(), batches.iter().map(Vec::as_slice).collect::<Vec<_>>());
        let done = device::on_threads(device, || batch::passes(&runs, at_once, device, work))?;
        let mut found = vec![Vec::new(); prompts.len()];
        batches.iter().flatten().zip(done.into_iter().flatten()).for_each(|(&at, sequences)| found[at] = sequences);
        prompts.iter().zip(found).map(|(prompt, sequences)| self.generation(prompt, sequences, decoding)).collect()
    }

    fn attention(&self, prompt: &Prompt, output: &[u32], progress: &Progress) -> Result<Attention> {
        let (input, Sizes { layers, heads, vocabulary, .. }) = (self.text.tokens(prompt)?, self.network.sizes());
        let ids: Vec<_> = input.iter().map(|token| token.id).collect();
        self.require_fit(&ids, output.len(), "the prompt")?;
        require_known(output, vocabulary)?;
        // The weights are copied twice on their way out.
        let bytes = 3 * size_of::<f32>() * layers * heads * output.len() * (ids.len() + output.len());
        device::require_memory(&Device::Cpu, bytes as u64, "this attention map", "use a shorter prompt or output")?;
        let weights = device::on_threads(self.network.device(), || match output {
            [] => Ok(Vec::new()),
            _ => Ok(self.network.attention(&ids, output, progress)?.to_dtype(DType::F32)?.flatten_all()?.to_vec1()?),
        })?;
        Ok(Attention { layers, heads, input, output: output.iter().map(|&id| self.text.token(id)).collect(), weights })
    }
}
