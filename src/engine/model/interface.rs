//! What the studies know of a model. No tensor crosses this boundary.

use crate::engine::Result;
use crate::engine::progress::Progress;
use serde::{Deserialize, Serialize};
use std::ops::Range;
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, IntoStaticStr, VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum DeviceChoice {
    /// A GPU that this build can use, or else the CPU.
    #[default]
    Auto,
    Cpu,
    Cuda,
    Metal,
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, IntoStaticStr, VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Precision {
    /// f32 on the CPU and bf16 on a GPU. A GGUF file keeps the types that it has.
    #[default]
    Auto,
    F32,
    Bf16,
    Int8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Family {
    T5,
    Decoder,
    Encoder,
    Endpoint,
}

/// A model as it was loaded, for the record of a run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Info {
    /// As the user gave it.
    pub name: String,
    /// The hub's commit, a hash of a folder's weights, or the address of an endpoint.
    pub revision: String,
    pub family: Family,
    pub device: String,
    pub precision: String,
    /// The most tokens of input. For a decoder, the output counts too.
    pub window: Option<usize>,
    /// Whether it takes instructions through a chat template.
    pub chat: bool,
    /// What the study that fine-tuned it noted of its inputs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tuning: Option<serde_json::Value>,
}

/// For when no tokenizer is at hand. Code seldom takes more than a token for so many bytes.
pub const BYTES_A_TOKEN: usize = 3;

/// Where [`Info::tuning`] is in a model's config.json.
pub const TUNING_KEY: &str = "testloom";

#[derive(Clone, Debug)]
pub enum Prompt {
    /// Tokenized as `transformers` would: a special token that is spelled out is that token.
    Raw(String),
    /// Text from users or their code, in which `</s>` and the like stay text.
    Plain(String),
    /// One exchange in the model's chat template. All three parts stay text. The model goes on
    /// from `reply_start`, which is no part of the output; an endpoint is not sent it.
    Chat { system: String, user: String, reply_start: String },
    /// Several exchanges: the user's messages and the model's in turn, with the user's first and last.
    Dialogue { system: String, messages: Vec<String> },
}

impl Prompt {
    /// The role and the text of each message of a chat. An empty system message is left out, so that the model's own
    /// default applies.
    pub fn messages(&self) -> Vec<(&'static str, &str)> {
        let (system, turns) = match self {
            Prompt::Raw(text) | Prompt::Plain(text) => ("", std::slice::from_ref(text)),
            Prompt::Chat { system, user, .. } => (&**system, std::slice::from_ref(user)),
            Prompt::Dialogue { system, messages } => (&**system, &messages[..]),
        };
        let turns = ["user", "assistant"].into_iter().cycle().zip(turns.iter().map(String::as_str));
        (!system.is_empty()).then_some(("system", system)).into_iter().chain(turns).collect()
    }

    pub fn bytes(&self) -> usize {
        self.messages().iter().map(|(_, text)| text.len()).sum()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Token {
    pub id: u32,
    /// As a person would read it, with a real space in place of the tokenizer's sign for one.
    pub text: String,
    /// Its bytes in the prompt's text, which for a chat is the last message. `None` for a token of
    /// the template, and for one that the tokenizer added.
    pub span: Option<Range<usize>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Search {
    /// The `beams` best sequences. One beam is greedy decoding.
    Beam { beams: usize },
    /// Independent samples that share the work on their prompt.
    Sample { count: usize, temperature: f64, top_p: f64, seed: u64 },
}

#[derive(Clone, Debug)]
pub struct Decoding {
    pub max_tokens: usize,
    pub search: Search,
    /// A sequence ends with the token that completes one of these; its text is cut before it.
    pub stop: Vec<String>,
}

impl Decoding {
    /// `text` up to its first stop sequence.
    pub(super) fn cut<'a>(&self, text: &'a str) -> &'a str {
        let first = self.stop.iter().filter(|stop| !stop.is_empty()).filter_map(|stop| text.find(stop)).min();
        &text[..first.unwrap_or(text.len())]
    }
}

#[derive(Clone, Debug)]
pub struct Candidate {
    pub text: String,
    /// The new tokens, with the end token if the model wrote one. An endpoint gives none.
    pub ids: Vec<u32>,
    /// The natural logarithm of the probability of those tokens, if the model tells it.
    pub log_probability: Option<f64>,
    /// It ended by itself or at a stop sequence, and not at the limit.
    pub finished: bool,
}

#[derive(Clone, Debug)]
pub struct Generation {
    pub input_ids: Vec<u32>,
    /// Beams are best first, by their log probability for each token.
    pub candidates: Vec<Candidate>,
    pub input_tokens: usize,
    pub output_tokens: usize,
}

/// What each output token attended to as it was chosen: cross-attention for T5, and for a decoder
/// its self-attention on the prompt, where a row lacks what went to earlier output.
#[derive(Clone, Debug)]
pub struct Attention {
    pub layers: usize,
    pub heads: usize,
    pub input: Vec<Token>,
    pub output: Vec<Token>,
    /// Indexed [layer][head][output step][input token].
    pub weights: Vec<f32>,
}

/// Is told the number of a prompt and its best text so far, whenever that changes.
pub type Stream<'a> = &'a (dyn Fn(usize, &str) + Sync);

pub trait Generator: Send + Sync {
    fn info(&self) -> &Info;

    /// The tokens that the model would be given, however many. An endpoint has none to show.
    fn tokenize(&self, prompt: &Prompt) -> Result<Option<Vec<Token>>>;

    /// One generation a prompt, in order, batched as suits the model. A prompt that does not fit
    /// is refused. It stops within a second of being cancelled, and does not advance `progress`.
    fn generate(
        &self,
        prompts: &[Prompt],
        decoding: &Decoding,
        progress: &Progress,
        stream: Stream,
    ) -> Result<Vec<Generation>>;

    /// The attention with which the model writes `output` after `prompt`. An endpoint refuses.
    fn attention(&self, prompt: &Prompt, output: &[u32], progress: &Progress) -> Result<Attention>;
}

pub trait Embedder: Send + Sync {
    fn info(&self) -> &Info;

    /// One vector a text, with the model's own pooling, normalisation and length limit.
    fn embed(&self, texts: &[String], progress: &Progress) -> Result<Vec<Vec<f32>>>;

    /// Whether the text is longer than that limit. An endpoint does not tell.
    fn cuts(&self, _text: &str) -> Result<bool> {
        Ok(false)
    }
}

pub trait PairScorer: Send + Sync {
    fn info(&self) -> &Info;

    /// A cross-encoder's score of each pair.
    fn score(&self, pairs: &[(String, String)], progress: &Progress) -> Result<Vec<f32>>;
}
