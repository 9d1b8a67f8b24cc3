//! Llama (Touvron et al., 2023), and Qwen2, which differs from it by three biases.

use super::batch;
use super::cache::{Cache, Step};
use super::files::Weights;
use super::generate::{Network, Sizes};
use super::kernel::{BAND, MOST_ROWS};
use super::nn::{
    Activation, Attend, FeedForward, Keeping, Keys, Linear, Matrix, Norm, Pass, Rope, RopeConfig, Sight, Slots,
    residual,
};
use crate::engine::Result;
use crate::engine::error::refuse;
use crate::engine::progress::Progress;
use candle_core::{DType, Device, Tensor};
use serde::Deserialize;
use std::num::NonZeroUsize;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

/// Cancel is checked twice in a layer, so a layer takes at most this many multiplications at a time on the CPU.
const WORK_A_LAYER: usize = 4_000_000_000;

#[derive(Deserialize)]
pub struct Config {
    model_type: String,
    vocab_size: NonZeroUsize,
    hidden_size: NonZeroUsize,
    intermediate_size: NonZeroUsize,
    num_hidden_layers: NonZeroUsize,
    num_attention_heads: NonZeroUsize,
    num_key_value_heads: Option<NonZeroUsize>,
    head_dim: Option<NonZeroUsize>,
    max_position_embeddings: usize,
    hidden_act: Option<String>,
    rms_norm_eps: Option<f32>,
    tie_word_embeddings: Option<bool>,
    attention_bias: Option<bool>,
    mlp_bias: Option<bool>,
    use_sliding_window: Option<bool>,
    sliding_window: Option<usize>,
    #[serde(flatten)]
    rope: RopeConfig,
}

struct Layer {
    attention_norm: Norm,
    q: Linear,
    k: Linear,
    v: Linear,
    o: Linear,
    feed_forward_norm: Norm,
    feed_forward: FeedForward,
}

pub struct Decoder {
    embedding: Matrix,
    layers: Vec<Layer>,
    norm: Norm,
    head: Linear,
    rope: Rope,
    key_heads: usize,
    head_size: usize,
    weights_a_layer: usize,
    sizes: Sizes,
    dtype: DType,
    device: Device,
    keeping: Keeping,
    /// The prompt that the kernels read last, with its slots.
    last_read: Mutex<Option<(Vec<u32>, Vec<Slots>)>>,
}

impl Decoder {
    pub fn load(weights: &Weights, config: &Config) -> Result<Self> {
        let (vocabulary, model) = (config.vocab_size.get(), config.hidden_size.get());
        let (hidden, heads) = (config.intermediate_size.get(), config.num_attention_heads.get());
        let key_heads = config.num_key_value_heads.map_or(heads, NonZeroUsize::get);
        let head_size = config.head_dim.map_or(model / heads, NonZeroUsize::get);
        if heads % key_heads != 0 || !head_size.is_multiple_of(2) || head_size == 0 {
            refuse!("the model's numbers of heads do not fit together; restore its config.json");
        }
        let (queries, keys) = (heads.saturating_mul(head_size), key_heads.saturating_mul(head_size));
        let (all_biased, mlp_biased) = (config.attention_bias == Some(true), config.mlp_bias == Some(true));
        let biased = all_biased || config.model_type == "qwen2";
        let norm = |name: &str| Norm::rms(weights, name, model, config.rms_norm_eps.unwrap_or(1e-6));
        let layer = |at| {
            let name = |part: &str| format!("model.layers.{at}.{part}");
            let linear = |part, inputs, outputs, bias| Linear::load(weights, &name(part), inputs, outputs, bias);
            Ok(Layer {
                attention_norm: norm(&name("input_layernorm"))?,
                q: linear("self_attn.q_proj", model, queries, biased)?,
                k: linear("self_attn.k_proj", model, keys, biased)?,
                v: linear("self_attn.v_proj", model, keys, biased)?,
                o: linear("self_attn.o_proj", queries, model, all_biased)?,
                feed_forward_norm: norm(&name("post_attention_layernorm"))?,
                feed_forward: FeedForward {
                    up: linear("mlp.gate_proj", model, hidden, mlp_biased)?,
                    linear: Some(linear("mlp.up_proj", model, hidden, mlp_biased)?),
                    down: linear("mlp.down_proj", hidden, model, mlp_biased)?,
                    activation: Activation::named(config.hidden_act.as_deref().unwrap_or("silu"))?,
                },
            })
        };
        let embedding = weights.matrix("model.embed_tokens.weight", vocabulary, model)?;
        let tied = config.tie_word_embeddings == Some(true);
        let head = if tied { embedding.clone() } else { weights.matrix("lm_head.weight", vocabulary, model)? };
        let layers: Vec<_> = (0..config.num_hidden_layers.get()).map(layer).collect::<Result<_>>()?;
        // Within a sliding window, attention is the ordinary kind.
        let sliding = config.sliding_window.filter(|_| config.use_sliding_window == Some(true));
        let window = config.max_position_embeddings.min(sliding.unwrap_or(usize::MAX));
        Ok(Self {
            sizes: Sizes {
                vocabulary,
                window,
                layers: layers.len(),
                heads,
                slot: 2 * keys,
                separable: weights.all_packed(),
            },
            embedding,
            layers,
            norm: norm("model.norm")?,
            head: head.into(),
            rope: Rope::load(weights, &config.rope, head_size)?,
            key_heads,
            head_size,
            weights_a_layer: model * (2 * queries + 2 * keys + 3 * hidden),
            dtype: weights.dtype(),
            device: weights.device().clone(),
            keeping: weights.keeping(),
            last_read: Mutex::default(),
        })
    }

    fn empty_slots(&self) -> Vec<Slots> {
        vec![self.keeping.slots(); self.layers.len()]
    }

    fn forward(&self, tokens: &Tensor, sight: &Sight, slots: &mut [Slots], pass: &mut Pass) -> Result<Tensor> {
        let mut x = self.embedding.rows(tokens)?.to_dtype(self.dtype)?;
        let angles = self.rope.angles(&sight.positions().collect::<Vec<_>>(), &x)?;
        let (heads, scale) = (self.sizes.heads, (self.head_size as f32).sqrt().recip());
        for (layer, slots) in self.layers.iter().zip(slots) {
            pass.progress.check()?;
            let [queries, keys, values] =
                Linear::each([&layer.q, &layer.k, &layer.v], &layer.attention_norm.forward(&x)?)?;
            let queries = &self.rope.turn(queries, &angles)?;
            slots.append([&self.rope.turn(keys, &angles)?, &values], self.key_heads, sight)?;
            let mixed = Attend { queries, heads, keys: Keys::Kept(slots), sight, scale, bias: None, to_input: true }
                .run(pass)?;
            x = residual(&x, layer.o.forward(&mixed)?)?;
            x = residual(&x, layer.feed_forward.forward(&layer.feed_forward_norm.forward(&x)?, pass)?)?;
        }
        Ok(x)
    }

    /// Cuts a stretch of a sequence into passes, which get shorter as there is more to attend to.
    fn pieces(&self, stretch: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let mut start = stretch.start;
        std::iter::from_fn(move || {
            let a_token = self.weights_a_layer + 4 * start * self.sizes.heads * self.head_size;
            let whole_tiles = (WORK_A_LAYER / a_token).clamp(MOST_ROWS, BAND) / MOST_ROWS * MOST_ROWS;
            let tokens = if self.device.is_cpu() { whole_tiles } else { 512 };
            let piece = start..stretch.end.min(start + tokens);
            start = piece.end;
            (!piece.is_empty()).then_some(piece)
        })
    }

    /// Reads a piece of each row of `ids`, whose earlier tokens are in `slots`.
    fn read_piece(&self, ids: &Tensor, piece: Range<usize>, slots: &mut [Slots], pass: &mut Pass) -> Result<Tensor> {
        let tokens = ids.narrow(1, piece.start, piece.len())?.contiguous()?;
        self.forward(&tokens, &Sight::causal(ids.dim(0)?, piece.start, piece.len()), slots, pass)
    }

    /// Reads prompts of which `slots` hold the first `known` tokens, and gives the state of each one's last token.
    fn read_on(&self, prompts: &[&[u32]], known: usize, slots: &mut [Slots], progress: &Progress) -> Result<Tensor> {
        let (ids, mut last) = (batch::padded(prompts, &self.device)?, vec![None; prompts.len()]);
        for piece in self.pieces(known..ids.dim(1)?) {
            let hidden = self.read_piece(&ids, piece.clone(), slots, &mut Pass::new(progress))?;
            for (row, prompt) in prompts.iter().enumerate().filter(|(_, prompt)| piece.contains(&(prompt.len() - 1))) {
                last[row] =
                    Some(hidden.narrow(0, row, 1)?.narrow(1, prompt.len() - 1 - piece.start, 1)?.force_contiguous()?);
            }
        }
        Ok(Tensor::cat(&last.into_iter().flatten().collect::<Vec<_>>(), 0)?)
    }

    /// No token sees the padding after it, and the cache's mask hides that from what is written.
    fn read_together(&self, prompts: &[&[u32]], progress: &Progress) -> Result<Vec<(Vec<Slots>, Tensor)>> {
        let read = |run| {
            let mut slots = self.empty_slots();
            self.read_on(run, 0, &mut slots, progress).map(|states| (slots, states))
        };
        batch::runs(prompts, batch::tokens_a_pass(&self.device), |ids| ids.len()).into_iter().map(read).collect()
    }

    /// Each prompt shares the slots of as much of the one before as it begins with. In the order of a dictionary, that is
    /// the most that it has in common with any.
    fn read_in_turn(&self, prompts: &[&[u32]], progress: &Progress) -> Result<Vec<(Vec<Slots>, Tensor)>> {
        let last_read = || self.last_read.lock().unwrap_or_else(PoisonError::into_inner);
        let (mut order, mut read): (Vec<_>, _) = ((0..prompts.len()).collect(), vec![None; prompts.len()]);
        order.sort_by_key(|&at| prompts[at]);
        for at in order {
            let last = last_read().take();
            let (prompt, (last, mut slots)) = (prompts[at], last.unwrap_or_else(|| (Vec::new(), self.empty_slots())));
            let known = last.iter().zip(&prompt[..prompt.len() - 1]).take_while(|(last, id)| last == id).count();
            slots.iter_mut().for_each(|slots| slots.truncate(known));
            let state = self.read_on(&[prompt], known, &mut slots, progress)?;
            *last_read() = self.sizes.separable.then(|| (prompt.to_vec(), slots.clone()));
            read[at] = Some((slots, state));
        }
        Ok(read.into_iter().flatten().collect())
    }

    /// A few of the last state's numbers are far larger than the rest, so rounding it moves the output more than any
    /// other rounding of an input does.
    fn logits(&self, hidden: &Tensor) -> Result<Tensor> {
        Ok(self.head.closely(&self.norm.forward(hidden)?)?.to_dtype(DType::F32)?)
    }
}

impl Network for Decoder {
    fn sizes(&self) -> Sizes {
        self.sizes
    }

    fn device(&self) -> &Device {
        &self.device
    }

    fn read(&self, prompts: &[&[u32]], progress: &Progress) -> Result<(Cache, Tensor)> {
        let read = if self.keeping.pads() { Self::read_together } else { Self::read_in_turn };
        let (slots, states): (_, Vec<_>) = read(self, prompts, progress)?.into_iter().unzip();
        let lengths = batch::lengths(prompts);
        let cache = Cache::new(Slots::join(slots)?, &lengths, Vec::new(), lengths.clone());
        Ok((cache, self.logits(&Tensor::cat(&states, 0)?)?))
    }

    fn step(&self, cache: &mut Cache, step: &Step, progress: &Progress) -> Result<Tensor> {
        self.logits(&self.forward(&step.tokens, &step.sight, &mut cache.own, &mut Pass::new(progress))?)
    }

    fn attention(&self, prompt: &[u32], output: &[u32], progress: &Progress) -> Result<Tensor> {
        // Each output token is chosen at the position before its own.
        let (ids, first) = (batch::padded(&[&[prompt, output].concat()], &self.device)?, prompt.len() - 1);
        let mut slots = self.empty_slots();
        for piece in self.pieces(0..first) {
            self.read_piece(&ids, piece, &mut slots, &mut Pass::new(progress))?;
        }
        let mut rows = Vec::new();
        for piece in self.pieces(first..first + output.len()) {
            let mut pass = Pass::capturing(progress);
            self.read_piece(&ids, piece, &mut slots, &mut pass)?;
            rows.push(Tensor::cat(&pass.captured.unwrap_or_default(), 0)?.narrow(3, 0, prompt.len())?.contiguous()?);
        }
        Ok(Tensor::cat(&rows, 2)?)
    }
}
