//! T5 (Raffel et al., 2020), and with it Flan-T5, CodeT5 and the smaller CodeT5+.

use super::batch;
use super::cache::{Branch, Cache, Step};
use super::files::Weights;
use super::generate::{Network, Sizes};
use super::nn::{
    self, Activation, Attend, FeedForward, Keeping, Keys, Linear, Matrix, Norm, Pass, Sight, Slots, residual,
};
use crate::engine::Result;
use crate::engine::error::refuse;
use crate::engine::progress::Progress;
use candle_core::{DType, Device, Tensor};
use serde::Deserialize;
use std::num::NonZeroUsize;

#[derive(Deserialize)]
pub struct Config {
    vocab_size: NonZeroUsize,
    d_model: NonZeroUsize,
    d_kv: NonZeroUsize,
    d_ff: NonZeroUsize,
    num_heads: NonZeroUsize,
    num_layers: NonZeroUsize,
    num_decoder_layers: Option<NonZeroUsize>,
    relative_attention_num_buckets: Option<usize>,
    relative_attention_max_distance: Option<usize>,
    layer_norm_epsilon: Option<f32>,
    feed_forward_proj: Option<String>,
    tie_word_embeddings: Option<bool>,
    scale_decoder_outputs: Option<bool>,
    decoder_start_token_id: Option<u32>,
    n_positions: Option<usize>,
}

impl Config {
    fn norm(&self, weights: &Weights, name: &str) -> Result<Norm> {
        Norm::rms(weights, name, self.d_model.get(), self.layer_norm_epsilon.unwrap_or(1e-6))
    }

    fn feed_forward(&self, weights: &Weights, name: &str) -> Result<FeedForward> {
        let (model, hidden) = (self.d_model.get(), self.d_ff.get());
        let kind = self.feed_forward_proj.as_deref().unwrap_or("relu");
        let gated = kind.strip_prefix("gated-");
        let up = |part| Linear::load(weights, &format!("{name}.{part}"), model, hidden, false);
        Ok(FeedForward {
            up: up(if gated.is_some() { "wi_0" } else { "wi" })?,
            linear: gated.map(|_| up("wi_1")).transpose()?,
            down: Linear::load(weights, &format!("{name}.wo"), hidden, model, false)?,
            activation: Activation::named(if gated == Some("gelu") { "gelu_new" } else { gated.unwrap_or(kind) })?,
        })
    }
}

/// A learnt score for each head and each bucket of distances between a query and a key.
struct PositionBias {
    table: Tensor,
    buckets: usize,
    max_distance: usize,
    two_way: bool,
}

impl PositionBias {
    /// Near distances have a bucket each, and far ones share buckets on a logarithmic scale.
    fn bucket(&self, distance: usize) -> u32 {
        let buckets = if self.two_way { self.buckets / 2 } else { self.buckets };
        let exact = buckets / 2;
        if distance < exact {
            return distance as u32;
        }
        let share = (distance as f32 / exact as f32).ln() / (self.max_distance as f64 / exact as f64).ln() as f32;
        exact.saturating_add((share * (buckets - exact) as f32) as usize).min(buckets - 1) as u32
    }

    /// Gives (head, query, key) for tokens at these positions.
    fn forward(&self, queries: &[usize], keys: &[usize]) -> Result<Tensor> {
        let farthest = queries.iter().chain(keys).copied().max().unwrap_or(0);
        let by_distance: Vec<_> = (0..=farthest).map(|distance| self.bucket(distance)).collect();
        let bucket = |query: usize, key: usize| match query.checked_sub(key) {
            Some(back) => by_distance[back],
            None if self.two_way => (self.buckets / 2) as u32 + by_distance[key - query],
            None => 0,
        };
        let buckets = queries.iter().flat_map(|&query| keys.iter().map(move |&key| bucket(query, key)));
        let buckets = Tensor::from_iter(buckets, self.table.device())?;
        Ok(nn::columns(&self.table.t()?.contiguous()?, &buckets)?.reshape(((), queries.len(), keys.len()))?)
    }
}

struct Attention {
    norm: Norm,
    q: Linear,
    k: Linear,
    v: Linear,
    o: Linear,
    heads: usize,
}

impl Attention {
    fn load(weights: &Weights, layer: &str, kind: &str, config: &Config) -> Result<Self> {
        let (model, heads) = (config.d_model.get(), config.num_heads.get());
        let inner = heads.saturating_mul(config.d_kv.get());
        let load =
            |part, inputs, outputs| Linear::load(weights, &format!("{layer}.{kind}.{part}"), inputs, outputs, false);
        Ok(Self {
            norm: config.norm(weights, &format!("{layer}.layer_norm"))?,
            q: load("q", model, inner)?,
            k: load("k", model, inner)?,
            v: load("v", model, inner)?,
            o: load("o", inner, model)?,
            heads,
        })
    }

    /// Only self-attention has a bias. T5 does not scale its scores.
    fn forward(
        &self,
        queries: &Tensor,
        keys: Keys,
        sight: &Sight,
        bias: Option<&Tensor>,
        pass: &mut Pass,
    ) -> Result<Tensor> {
        let (heads, to_input) = (self.heads, bias.is_none());
        let mixed = Attend { queries, heads, keys, sight, scale: 1.0, bias, to_input }.run(pass)?;
        pass.dropout(self.o.forward(&mixed)?)
    }
}

struct Block {
    own: Attention,
    cross: Option<Attention>,
    norm: Norm,
    feed_forward: FeedForward,
}

/// The encoder's output, as the decoder's blocks see it.
struct Input<'a> {
    /// By layer.
    slots: &'a [Slots],
    lengths: &'a [usize],
}

/// The encoder or the decoder.
struct Stack {
    blocks: Vec<Block>,
    bias: PositionBias,
    norm: Norm,
    keeping: Keeping,
}

impl Stack {
    fn load(weights: &Weights, name: &str, layers: NonZeroUsize, config: &Config) -> Result<Self> {
        let decodes = name == "decoder";
        let block = |at| {
            let layer = |part: usize| format!("{name}.block.{at}.layer.{part}");
            let last = layer(if decodes { 2 } else { 1 });
            Ok(Block {
                own: Attention::load(weights, &layer(0), "SelfAttention", config)?,
                cross: decodes.then(|| Attention::load(weights, &layer(1), "EncDecAttention", config)).transpose()?,
                norm: config.norm(weights, &format!("{last}.layer_norm"))?,
                feed_forward: config.feed_forward(weights, &format!("{last}.DenseReluDense"))?,
            })
        };
        let buckets = config.relative_attention_num_buckets.unwrap_or(32);
        if buckets < 4 {
            refuse!("relative_attention_num_buckets is {buckets}, which is too few; restore the model's config.json");
        }
        let table = format!("{name}.block.0.layer.0.SelfAttention.relative_attention_bias.weight");
        let table = weights.tensor(&table, &[buckets, config.num_heads.get()])?;
        let max_distance = config.relative_attention_max_distance.unwrap_or(128);
        Ok(Self {
            blocks: (0..layers.get()).map(block).collect::<Result<_>>()?,
            bias: PositionBias { table, buckets, max_distance, two_way: !decodes },
            norm: config.norm(weights, &format!("{name}.final_layer_norm"))?,
            keeping: weights.keeping(),
        })
    }

    fn empty_slots(&self) -> Vec<Slots> {
        vec![self.keeping.slots(); self.blocks.len()]
    }

    /// Without `own`, no keys and values are kept for a later pass.
    fn forward(
        &self,
        x: Tensor,
        mut own: Option<&mut [Slots]>,
        sight: &Sight,
        input: Option<Input>,
        pass: &mut Pass,
    ) -> Result<Tensor> {
        let [queries, keys] = nn::bias_positions(sight, self.keeping.pads());
        let (bias, input) =
            (self.bias.forward(&queries, &keys)?, input.map(|it| (it.slots, sight.towards(it.lengths))));
        let mut x = pass.dropout(x)?;
        for (at, block) in self.blocks.iter().enumerate() {
            pass.progress.check()?;
            let Attention { norm, q, k, v, heads, .. } = &block.own;
            let [queries, keys, values] = &Linear::each([q, k, v], &norm.forward(&x)?)?;
            let keys = match &mut own {
                Some(own) => own[at].append([keys, values], *heads, sight).map(|()| Keys::Kept(&own[at]))?,
                None => Keys::Fresh([keys, values], self.keeping),
            };
            x = residual(&x, block.own.forward(queries, keys, sight, Some(&bias), pass)?)?;
            if let (Some(cross), Some((slots, sight))) = (&block.cross, &input) {
                let queries = cross.q.forward(&cross.norm.forward(&x)?)?;
                x = residual(&x, cross.forward(&queries, Keys::Kept(&slots[at]), sight, None, pass)?)?;
            }
            let fed = block.feed_forward.forward(&block.norm.forward(&x)?, pass)?;
            x = residual(&x, pass.dropout(fed)?)?;
        }
        pass.dropout(self.norm.forward(&x)?)
    }
}

pub struct T5 {
    embedding: Matrix,
    encoder: Stack,
    decoder: Stack,
    head: Linear,
    /// Tied embeddings are too large for a head, by the root of the model's width.
    head_scale: f64,
    start: u32,
    /// The numbers that a layer keeps of each token for its gradients, attention weights aside.
    kept_a_token: usize,
    sizes: Sizes,
    device: Device,
}

impl T5 {
    pub fn load(weights: &Weights, config: &Config) -> Result<Self> {
        let (vocabulary, model) = (config.vocab_size.get(), config.d_model.get());
        // Tied tensors are saved under any one of their names.
        let names = ["shared.weight", "encoder.embed_tokens.weight", "decoder.embed_tokens.weight"];
        let name = names.into_iter().find(|name| weights.has(name)).unwrap_or(names[0]);
        let embedding = weights.matrix(name, vocabulary, model)?;
        // transformers 5 saves every T5 as tied, and tells the untied ones by their lack of scaling.
        let tied = config.tie_word_embeddings.unwrap_or(true);
        let scaled = config.scale_decoder_outputs.unwrap_or(tied);
        let own_head = !tied || (!scaled && weights.has("lm_head.weight"));
        let head = if own_head { weights.matrix("lm_head.weight", vocabulary, model)? } else { embedding.clone() };
        let encoder = Stack::load(weights, "encoder", config.num_layers, config)?;
        let decoder = Stack::load(weights, "decoder", config.num_decoder_layers.unwrap_or(config.num_layers), config)?;
        let sizes = Sizes {
            vocabulary,
            window: config.n_positions.unwrap_or(512),
            layers: decoder.blocks.len(),
            heads: config.num_heads.get(),
            slot: 2 * config.num_heads.get() * config.d_kv.get(),
            separable: weights.all_packed(),
        };
        Ok(Self {
            embedding,
            encoder,
            decoder,
            head: head.into(),
            head_scale: if scaled { (model as f64).powf(-0.5) } else { 1.0 },
            start: config.decoder_start_token_id.unwrap_or(0),
            kept_a_token: 16 * model + 3 * config.d_ff.get(),
            sizes,
            device: weights.device().clone(),
        })
    }

    /// The keys and values of the inputs for each layer of the decoder.
    fn encode(&self, inputs: &[&[u32]], pass: &mut Pass) -> Result<Vec<Slots>> {
        let (ids, sight) = batch::together(inputs, self.encoder.keeping, &self.device)?;
        let encoded = self.encoder.forward(self.embedding.rows(&ids)?, None, &sight, None, pass)?;
        let mut slots = self.decoder.empty_slots();
        for (slots, cross) in slots.iter_mut().zip(self.decoder.blocks.iter().flat_map(|block| &block.cross)) {
            pass.progress.check()?;
            slots.append(Linear::each([&cross.k, &cross.v], &encoded)?.each_ref(), cross.heads, &sight)?;
        }
        Ok(slots)
    }

    fn logits(&self, hidden: Tensor) -> Result<Tensor> {
        Ok(self.head.forward(&(hidden * self.head_scale)?)?.to_dtype(DType::F32)?)
    }

    /// The decoder's last state before each token of each output, all in one pass.
    fn follow(&self, inputs: &[&[u32]], outputs: &[&[u32]], pass: &mut Pass) -> Result<Tensor> {
        let slots = &self.encode(inputs, pass)?;
        let input = Input { slots, lengths: &batch::lengths(inputs) };
        let outputs = batch::padded(outputs, &self.device)?;
        let (count, length) = outputs.dims2()?;
        let start = Tensor::from_vec(vec![self.start; count], (count, 1), &self.device)?;
        let x = self.embedding.rows(&Tensor::cat(&[start, outputs], 1)?.narrow(1, 0, length)?)?;
        self.decoder.forward(x, None, &Sight::causal(count, 0, length), Some(input), pass)
    }

    /// The mean cross-entropy of the targets' tokens. With trainable weights, each of them gets a gradient from it.
    pub fn loss(&self, inputs: &[&[u32]], targets: &[&[u32]], pass: &mut Pass) -> Result<Tensor> {
        if inputs.is_empty() || inputs.len() != targets.len() || inputs.iter().chain(targets).any(|ids| ids.is_empty())
        {
            refuse!("every training example needs an input and a target");
        }
        let hidden = self.follow(inputs, targets, pass)?;
        let length = hidden.dim(1)?;
        let real = targets.iter().enumerate().flat_map(|(row, ids)| (0..ids.len()).map(move |at| row * length + at));
        let real = Tensor::from_iter(real.map(|at| at as u32), &self.device)?;
        let hidden = (hidden.flatten_to(1)?.index_select(&real, 0)? * self.head_scale)?;
        nn::cross_entropy(&self.head.forward(&hidden)?, &targets.concat())
    }

    /// About how many numbers the pass of one example holds until its gradients are done.
    pub fn kept_for_gradients(&self, input: usize, target: usize) -> usize {
        let (tokens, layers) = (input + target, self.encoder.blocks.len().max(self.sizes.layers) + 1);
        layers * tokens * (self.sizes.heads * tokens + self.kept_a_token) + 4 * target * self.sizes.vocabulary
    }
}

impl Network for T5 {
    fn sizes(&self) -> Sizes {
        self.sizes
    }

    fn device(&self) -> &Device {
        &self.device
    }

    fn read(&self, prompts: &[&[u32]], progress: &Progress) -> Result<(Cache, Tensor)> {
        let runs = batch::runs(prompts, batch::tokens_a_pass(&self.device), |prompt| prompt.len());
        let cross = Slots::join(batch::passes(&runs, runs.len(), &self.device, |run| {
            self.encode(run, &mut Pass::new(progress))
        })?)?;
        let mut cache = Cache::new(self.decoder.empty_slots(), &vec![0; prompts.len()], cross, batch::lengths(prompts));
        let start = vec![vec![Branch { parent: 0, token: self.start }]; prompts.len()];
        let step = cache.advance(&start, &[], &self.device)?;
        let logits = self.step(&mut cache, &step, progress)?;
        Ok((cache, logits))
    }

    fn step(&self, cache: &mut Cache, step: &Step, progress: &Progress) -> Result<Tensor> {
        let (x, pass) = (self.embedding.rows(&step.tokens)?, &mut Pass::new(progress));
        let input = Input { slots: &cache.cross, lengths: &cache.input_lengths };
        self.logits(self.decoder.forward(x, Some(&mut cache.own), &step.sight, Some(input), pass)?)
    }

    fn attention(&self, prompt: &[u32], output: &[u32], progress: &Progress) -> Result<Tensor> {
        let mut pass = Pass::capturing(progress);
        self.follow(&[prompt], &[output], &mut pass)?;
        Ok(Tensor::cat(&pass.captured.unwrap_or_default(), 0)?)
    }
}
