//! BERT (Devlin et al., 2019), with MiniLM, DistilBERT and RoBERTa, which differ from it in names,
//! in how they number positions, and in their classifiers.

use super::batch;
use super::files::Weights;
use super::nn::{Activation, Attend, FeedForward, Keeping, Keys, Linear, Norm, Pass, residual};
use crate::engine::Result;
use crate::engine::error::refuse;
use crate::engine::progress::Progress;
use candle_core::{DType, Device, Tensor};
use serde::Deserialize;
use std::num::NonZeroUsize;
use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Bert,
    DistilBert,
    Roberta,
}

#[derive(Deserialize)]
pub struct Config {
    model_type: Kind,
    vocab_size: NonZeroUsize,
    #[serde(alias = "dim")]
    hidden_size: NonZeroUsize,
    #[serde(alias = "hidden_dim")]
    intermediate_size: NonZeroUsize,
    #[serde(alias = "n_layers")]
    num_hidden_layers: NonZeroUsize,
    #[serde(alias = "n_heads")]
    num_attention_heads: NonZeroUsize,
    #[serde(alias = "activation")]
    hidden_act: Option<String>,
    max_position_embeddings: NonZeroUsize,
    type_vocab_size: Option<NonZeroUsize>,
    layer_norm_eps: Option<f32>,
    pad_token_id: Option<u16>,
    position_embedding_type: Option<String>,
}

impl Config {
    /// A checkpoint with a head has the encoder's tensors under the family's name.
    fn prefix(&self, weights: &Weights) -> &'static str {
        match self.model_type {
            _ if weights.has("embeddings.word_embeddings.weight") => "",
            Kind::Bert => "bert.",
            Kind::DistilBert => "distilbert.",
            Kind::Roberta => "roberta.",
        }
    }
}

struct Layer {
    q: Linear,
    k: Linear,
    v: Linear,
    o: Linear,
    attention_norm: Norm,
    feed_forward: FeedForward,
    feed_forward_norm: Norm,
}

pub struct Encoder {
    words: Tensor,
    positions: Tensor,
    segments: Option<Tensor>,
    norm: Norm,
    layers: Vec<Layer>,
    heads: usize,
    keeping: Keeping,
}

impl Encoder {
    pub fn load(weights: &Weights, config: &Config) -> Result<Self> {
        let (model, hidden) = (config.hidden_size.get(), config.intermediate_size.get());
        let (prefix, heads) = (config.prefix(weights), config.num_attention_heads.get());
        if let Some(kind) = config.position_embedding_type.as_ref().filter(|&kind| kind != "absolute") {
            refuse!("`{kind}` position embeddings are not supported; choose an encoder with absolute ones");
        }
        let skipped =
            if config.model_type == Kind::Roberta { usize::from(config.pad_token_id.unwrap_or(1)) + 1 } else { 0 };
        if model % heads != 0 || config.max_position_embeddings.get() <= skipped {
            refuse!("the model's sizes do not fit together; restore its config.json");
        }
        let norm = |name: &str| Norm::layer(weights, name, model, config.layer_norm_eps.unwrap_or(1e-12));
        let distilled = config.model_type == Kind::DistilBert;
        let layer = |at| {
            let name = |bert: &str, distilbert: &str| match distilled {
                false => format!("{prefix}encoder.layer.{at}.{bert}"),
                true => format!("{prefix}transformer.layer.{at}.{distilbert}"),
            };
            let square = |name: String| Linear::load(weights, &name, model, model, true);
            Ok(Layer {
                q: square(name("attention.self.query", "attention.q_lin"))?,
                k: square(name("attention.self.key", "attention.k_lin"))?,
                v: square(name("attention.self.value", "attention.v_lin"))?,
                o: square(name("attention.output.dense", "attention.out_lin"))?,
                attention_norm: norm(&name("attention.output.LayerNorm", "sa_layer_norm"))?,
                feed_forward: FeedForward {
                    up: Linear::load(weights, &name("intermediate.dense", "ffn.lin1"), model, hidden, true)?,
                    linear: None,
                    down: Linear::load(weights, &name("output.dense", "ffn.lin2"), hidden, model, true)?,
                    activation: Activation::named(config.hidden_act.as_deref().unwrap_or("gelu"))?,
                },
                feed_forward_norm: norm(&name("output.LayerNorm", "output_layer_norm"))?,
            })
        };
        let table =
            |name, rows| weights.tensor(&format!("{prefix}embeddings.{name}_embeddings.weight"), &[rows, model]);
        let (positions, segments) = (config.max_position_embeddings.get(), config.type_vocab_size);
        Ok(Self {
            words: table("word", config.vocab_size.get())?,
            positions: table("position", positions)?.narrow(0, skipped, positions - skipped)?,
            segments: (!distilled).then(|| table("token_type", segments.map_or(2, NonZeroUsize::get))).transpose()?,
            norm: norm(&format!("{prefix}embeddings.LayerNorm"))?,
            layers: (0..config.num_hidden_layers.get()).map(layer).collect::<Result<_>>()?,
            heads,
            keeping: weights.keeping(),
        })
    }

    pub fn window(&self) -> usize {
        self.positions.dims()[0]
    }

    pub fn vocabulary(&self) -> usize {
        self.words.dims()[0]
    }

    pub fn device(&self) -> &Device {
        self.words.device()
    }

    /// `segments` tells the two texts of a pair apart.
    pub fn forward(&self, ids: &[&[u32]], segments: &[&[u32]], progress: &Progress) -> Result<States> {
        let (device, heads, pass) = (self.device(), self.heads, &mut Pass::new(progress));
        let (words, sight) = &batch::together(ids, self.keeping, device)?;
        let look_up = |table: &Tensor, ids: &Tensor| {
            table.index_select(&ids.flatten_all()?, 0)?.reshape((words.dim(0)?, words.dim(1)?, ()))
        };
        let mut x = look_up(&self.words, words)?;
        if let Some(table) = &self.segments {
            let segments =
                batch::together(segments, self.keeping, &Device::Cpu)?.0.minimum(table.dim(0)? as u32 - 1)?;
            x = residual(&x, look_up(table, &segments.to_device(device)?)?)?;
        }
        let positions = Tensor::from_iter(sight.positions().map(|at| at as u32), device)?;
        let mut x = self.norm.of_sum(&x, look_up(&self.positions, &positions)?)?;
        let scale = ((x.dim(2)? / heads) as f32).sqrt().recip();
        for layer in &self.layers {
            progress.check()?;
            let [queries, keys, values] = &Linear::each([&layer.q, &layer.k, &layer.v], &x)?;
            let keys = Keys::Fresh([keys, values], self.keeping);
            let mixed = Attend { queries, heads, keys, sight, scale, bias: None, to_input: false }.run(pass)?;
            x = layer.attention_norm.of_sum(&x, layer.o.forward(&mixed)?)?;
            x = layer.feed_forward_norm.of_sum(&x, layer.feed_forward.forward(&x, pass)?)?;
        }
        let (mut texts, mut start) = (Vec::new(), 0);
        for (text, with_padding) in ids.iter().zip(sight.tokens()) {
            texts.push(start..start + text.len());
            start += with_padding;
        }
        Ok(States { tokens: x.flatten_to(1)?, texts })
    }
}

/// The last state of each token of a batch.
pub struct States {
    /// As (token, size), with any padding.
    pub tokens: Tensor,
    /// The rows of each text.
    pub texts: Vec<Range<usize>>,
}

impl States {
    /// Of each text's first token, as (text, size).
    pub fn first(&self) -> Result<Tensor> {
        let rows = Tensor::from_iter(self.texts.iter().map(|text| text.start as u32), self.tokens.device())?;
        Ok(self.tokens.index_select(&rows, 0)?)
    }
}

/// Two layers on the state of the first token.
pub struct Classifier {
    inner: Linear,
    outer: Linear,
    kind: Kind,
}

impl Classifier {
    /// `None` if the checkpoint has no classifier of whole texts.
    pub fn load(weights: &Weights, config: &Config, labels: usize) -> Result<Option<Self>> {
        let (inner, outer) = match config.model_type {
            Kind::Bert => ("bert.pooler.dense", "classifier"),
            Kind::DistilBert => ("pre_classifier", "classifier"),
            Kind::Roberta => ("classifier.dense", "classifier.out_proj"),
        };
        if [inner, outer].iter().any(|name| weights.lacks(&format!("{name}.weight"))) {
            return Ok(None);
        }
        let model = config.hidden_size.get();
        let load = |name, outputs| Linear::load(weights, name, model, outputs, true);
        Ok(Some(Self { inner: load(inner, model)?, outer: load(outer, labels)?, kind: config.model_type }))
    }

    /// Logits, as (text, label).
    pub fn forward(&self, states: &States) -> Result<Tensor> {
        let hidden = self.inner.forward(&states.first()?)?;
        let hidden = if self.kind == Kind::DistilBert { hidden.relu() } else { hidden.tanh() }?;
        Ok(self.outer.forward(&hidden)?.to_dtype(DType::F32)?)
    }
}
