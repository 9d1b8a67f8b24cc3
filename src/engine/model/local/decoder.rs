//! Llama (Touvron et al., 2023), and Qwen2, which differs from it by three biases.

use super::batch;
use super::cache::{Cache, Slots, Step};
use super::files::Weights;
use super::generate::{Network, Sizes};
use super::nn::{self, Activation, Attend, FeedForward, Linear, Matrix, Norm, Pass, residual, split_heads};
use crate::engine::Result;
use crate::engine::error::refuse;
use crate::engine::progress::Progress;
use candle_core::{DType, Device, Tensor};
use candle_nn::rotary_emb;
use serde::Deserialize;
use std::num::NonZeroUsize;
use std::ops::Range;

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
    rope_theta: Option<f32>,
    rope_scaling: Option<RopeConfig>,
    rope_parameters: Option<RopeConfig>,
    /// GGUF files of Llama reorder the queries and keys so that neighbours rotate together.
    #[serde(default)]
    rope_interleaved: bool,
}

#[derive(Clone, Default, Deserialize)]
struct RopeConfig {
    rope_type: Option<String>,
    r#type: Option<String>,
    rope_theta: Option<f32>,
    factor: Option<f32>,
    low_freq_factor: Option<f32>,
    high_freq_factor: Option<f32>,
    original_max_position_embeddings: Option<f32>,
}

/// Rotary position embedding (Su et al., 2021).
struct Rope {
    /// The angle by which each pair turns from one position to the next.
    frequencies: Vec<f32>,
    interleaved: bool,
}

impl Rope {
    fn load(weights: &Weights, config: &Config, size: usize) -> Result<Self> {
        let rope = config.rope_scaling.clone().or(config.rope_parameters.clone()).unwrap_or_default();
        let (theta, factor) = (rope.rope_theta.or(config.rope_theta).unwrap_or(10_000.0), rope.factor.unwrap_or(1.0));
        let plain = (0..size / 2).map(|pair| 1.0 / theta.powf((2 * pair) as f32 / size as f32));
        let mut frequencies: Vec<_> = match rope.rope_type.or(rope.r#type).as_deref() {
            None | Some("default" | "none") => plain.collect(),
            Some("linear") => plain.map(|frequency| frequency / factor).collect(),
            // Pairs that turn rarely in the original window are slowed by `factor`, and fast ones are left alone.
            Some("llama3") => {
                let (low, high) = (rope.low_freq_factor.unwrap_or(1.0), rope.high_freq_factor.unwrap_or(4.0));
                let window = rope.original_max_position_embeddings.unwrap_or(8192.0);
                let slowed = |frequency: f32| {
                    let kept = ((window * frequency / std::f32::consts::TAU - low) / (high - low)).clamp(0.0, 1.0);
                    (1.0 - kept) * frequency / factor + kept * frequency
                };
                plain.map(slowed).collect()
            }
            Some(kind) => {
                refuse!("`{kind}` rope scaling is not supported; use the model's release with a shorter window")
            }
        };
        // A GGUF file has Llama 3's scaling as a table of divisors.
        if weights.has("rope_freqs.weight") {
            let divisors = weights.exact("rope_freqs.weight", &[size / 2])?.to_vec1::<f32>()?;
            frequencies.iter_mut().zip(divisors).for_each(|(frequency, divisor)| *frequency /= divisor);
        }
        Ok(Self { frequencies, interleaved: config.rope_interleaved })
    }

    /// The cosines and sines for the tokens of `x`, whose positions are given row by row.
    fn angles(&self, positions: &[usize], x: &Tensor) -> Result<[Tensor; 2]> {
        let table = |function: fn(f32) -> f32| {
            let rows = positions.iter().flat_map(|&at| self.frequencies.iter().map(move |f| function(at as f32 * f)));
            Tensor::from_iter(rows, x.device())?.reshape((x.dim(0)?, x.dim(1)?, ()))?.to_dtype(x.dtype())
        };
        Ok([table(f32::cos)?, table(f32::sin)?])
    }

    fn turn(&self, x: &Tensor, [cos, sin]: &[Tensor; 2]) -> Result<Tensor> {
        Ok(if self.interleaved { rotary_emb::rope_i(x, cos, sin) } else { rotary_emb::rope(x, cos, sin) }?)
    }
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
            sizes: Sizes { vocabulary, window, layers: layers.len(), heads, slot: 2 * keys },
            embedding,
            layers,
            norm: norm("model.norm")?,
            head: head.into(),
            rope: Rope::load(weights, config, head_size)?,
            key_heads,
            head_size,
            weights_a_layer: model * (2 * queries + 2 * keys + 3 * hidden),
            dtype: weights.dtype(),
            device: weights.device().clone(),
        })
    }

    fn forward(
        &self,
        tokens: &Tensor,
        positions: &[usize],
        mask: &Tensor,
        slots: &mut [Slots],
        pass: &mut Pass,
    ) -> Result<Tensor> {
        let mut x = self.embedding.rows(tokens)?.to_dtype(self.dtype)?;
        let (angles, scale) = (self.rope.angles(positions, &x)?, (self.head_size as f32).sqrt().recip());
        for (layer, slots) in self.layers.iter().zip(slots) {
            pass.progress.check()?;
            let normed = layer.attention_norm.forward(&x)?;
            let project = |linear: &Linear, heads| split_heads(&linear.forward(&normed)?, heads);
            let queries = &self.rope.turn(&project(&layer.q, self.sizes.heads)?, &angles)?;
            let keys = self.rope.turn(&project(&layer.k, self.key_heads)?, &angles)?;
            let [keys, values] = &slots.append([keys, project(&layer.v, self.key_heads)?])?;
            let mixed = Attend { queries, keys, values, scale, mask, bias: None, to_input: true }.run(pass)?;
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
            let tokens = if self.device.is_cpu() { (WORK_A_LAYER / a_token).clamp(16, 512) / 16 * 16 } else { 512 };
            let piece = start..stretch.end.min(start + tokens);
            start = piece.end;
            (!piece.is_empty()).then_some(piece)
        })
    }

    /// Reads a piece of each row of `ids`, whose earlier tokens are in `slots`.
    fn read_piece(&self, ids: &Tensor, piece: Range<usize>, slots: &mut [Slots], pass: &mut Pass) -> Result<Tensor> {
        let mask = nn::causal_mask(ids.dim(0)?, piece.start, piece.len(), &self.device)?;
        let tokens = ids.narrow(1, piece.start, piece.len())?.contiguous()?;
        self.forward(&tokens, &piece.collect::<Vec<_>>().repeat(ids.dim(0)?), &mask, slots, pass)
    }

    fn logits(&self, hidden: &Tensor) -> Result<Tensor> {
        Ok(self.head.forward(&self.norm.forward(hidden)?)?.to_dtype(DType::F32)?)
    }
}

impl Network for Decoder {
    fn sizes(&self) -> Sizes {
        self.sizes
    }

    fn device(&self) -> &Device {
        &self.device
    }

    /// The CPU's kernels read prompts one at a time, which wastes no work on padding. A GPU reads them together:
    /// no token sees the padding after it, and the cache's mask hides that from what is written.
    fn read(&self, prompts: &[&[u32]], progress: &Progress) -> Result<(Cache, Tensor)> {
        let (mut slots, mut states) = (Vec::new(), Vec::new());
        let alone = self.device.is_cpu() && self.dtype == DType::F32;
        for run in batch::runs(prompts, if alone { 0 } else { batch::tokens_a_pass(&self.device) }, |ids| ids.len()) {
            let (mut own, mut last) = (vec![Slots::default(); self.layers.len()], vec![None; run.len()]);
            let ids = batch::padded(run, &self.device)?;
            for piece in self.pieces(0..ids.dim(1)?) {
                let hidden = self.read_piece(&ids, piece.clone(), &mut own, &mut Pass::new(progress))?;
                for (row, prompt) in run.iter().enumerate().filter(|(_, prompt)| piece.contains(&(prompt.len() - 1))) {
                    last[row] = Some(hidden.narrow(0, row, 1)?.narrow(1, prompt.len() - 1 - piece.start, 1)?);
                }
            }
            states.extend(last.into_iter().flatten());
            slots.push(own);
        }
        let lengths = batch::lengths(prompts);
        let cache = Cache::new(Slots::join(&slots)?, &lengths, Vec::new(), lengths.clone());
        Ok((cache, self.logits(&Tensor::cat(&states, 0)?)?))
    }

    fn step(&self, cache: &mut Cache, step: &Step, progress: &Progress) -> Result<Tensor> {
        let width = step.tokens.dim(1)?;
        let positions: Vec<_> = step.positions.iter().flat_map(|&at| std::iter::repeat_n(at, width)).collect();
        self.logits(&self.forward(&step.tokens, &positions, &step.mask, &mut cache.own, &mut Pass::new(progress))?)
    }

    fn attention(&self, prompt: &[u32], output: &[u32], progress: &Progress) -> Result<Tensor> {
        // Each output token is chosen at the position before its own.
        let (ids, first) = (batch::padded(&[&[prompt, output].concat()], &self.device)?, prompt.len() - 1);
        let mut slots = vec![Slots::default(); self.layers.len()];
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
