//! Does a GPU compute what the CPU does? Each architecture runs on both, with the same random weights.

use super::cache::Branch;
use super::decoder::Decoder;
use super::device;
use super::encoder::{Classifier, Encoder};
use super::files::Weights;
use super::generate::Network;
use super::nn::Pass;
use super::t5::T5;
use crate::engine::model::{DeviceChoice, Precision};
use crate::engine::progress::Progress;
use crate::engine::{Error, Result};
use candle_core::{DType, Device, Tensor};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use std::time::Instant;
use strum::{Display, VariantArray};

#[derive(Debug, Serialize)]
pub struct Comparison {
    pub architecture: String,
    /// The GPU's. The CPU works in f32.
    pub precision: Precision,
    /// The largest difference in an output, as a fraction of that output's largest value.
    pub difference: f64,
    pub agrees: bool,
    pub cpu_seconds: f64,
    pub gpu_seconds: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Display, VariantArray)]
pub enum Architecture {
    T5,
    #[strum(to_string = "Flan-T5")]
    FlanT5,
    #[strum(to_string = "T5 training")]
    Training,
    Llama,
    Qwen2,
    #[strum(to_string = "BERT")]
    Bert,
    #[strum(to_string = "DistilBERT")]
    DistilBert,
    #[strum(to_string = "RoBERTa")]
    Roberta,
}

impl Architecture {
    /// The config.json of a model with two layers and four heads.
    pub fn config(self, width: usize, vocabulary: usize) -> Value {
        let kind = self.to_string().to_lowercase();
        match self {
            Self::T5 | Self::FlanT5 | Self::Training => json!({
                "model_type": "t5", "vocab_size": vocabulary, "d_model": width, "d_kv": width / 4, "d_ff": 2 * width,
                "num_heads": 4, "num_layers": 2, "tie_word_embeddings": self != Self::FlanT5,
                "feed_forward_proj": if self == Self::FlanT5 { "gated-gelu" } else { "relu" },
            }),
            Self::Llama | Self::Qwen2 => json!({
                "model_type": kind, "vocab_size": vocabulary, "hidden_size": width, "intermediate_size": 2 * width,
                "num_attention_heads": 4, "num_key_value_heads": 2, "num_hidden_layers": 2,
                "max_position_embeddings": 2048, "tie_word_embeddings": self == Self::Qwen2,
            }),
            Self::Bert | Self::DistilBert | Self::Roberta => json!({
                "model_type": kind, "vocab_size": vocabulary, "hidden_size": width, "intermediate_size": 2 * width,
                "num_attention_heads": 4, "num_hidden_layers": 2, "max_position_embeddings": 512,
            }),
        }
    }
}

/// Compares the GPU that would be chosen with the CPU. With no GPU there is nothing to compare.
pub fn check_gpu(progress: &Progress) -> Result<Vec<Comparison>> {
    let gpu = device::open(DeviceChoice::Auto)?;
    if gpu.is_cpu() {
        return Ok(Vec::new());
    }
    compare(&gpu, &[(Precision::F32, 1e-3), (Precision::Bf16, 0.1), (Precision::Int8, 0.1)], 512, progress)
}

/// `precisions` each come with the difference that they may show.
pub fn compare(
    other: &Device,
    precisions: &[(Precision, f64)],
    width: usize,
    progress: &Progress,
) -> Result<Vec<Comparison>> {
    let mut comparisons = Vec::new();
    for &architecture in Architecture::VARIANTS {
        progress.set_activity(&format!("Checking {architecture}"));
        let (expected, cpu_seconds) = timed(architecture, width, &Device::Cpu, Precision::F32, progress)?;
        let wanted =
            |(precision, _): &&(Precision, f64)| architecture != Architecture::Training || *precision == Precision::F32;
        for &(precision, tolerance) in precisions.iter().filter(wanted) {
            let (found, gpu_seconds) = timed(architecture, width, other, precision, progress)?;
            let (difference, architecture) = (difference(&expected, &found), architecture.to_string());
            let agrees = difference <= tolerance;
            comparisons.push(Comparison { architecture, precision, difference, agrees, cpu_seconds, gpu_seconds });
        }
        progress.advance(1.0 / Architecture::VARIANTS.len() as f64);
    }
    Ok(comparisons)
}

/// Infinite if anything is not a number.
pub fn difference(expected: &[Vec<f32>], found: &[Vec<f32>]) -> f64 {
    let largest = |so_far: f32, x: f32| if x.is_nan() { f32::INFINITY } else { so_far.max(x.abs()) };
    let relative = |(expected, found): (&Vec<f32>, &Vec<f32>)| {
        let gap = expected.iter().zip(found).map(|(a, b)| a - b).fold(0.0, largest);
        gap / expected.iter().copied().fold(f32::MIN_POSITIVE, largest)
    };
    expected.iter().zip(found).map(relative).fold(0.0, largest).into()
}

pub fn parsed<T: DeserializeOwned>(config: &Value) -> Result<T> {
    T::deserialize(config).map_err(|cause| Error::Input(cause.to_string()))
}

/// The outputs of a second run and its seconds, since the first also loads a GPU's kernels.
fn timed(
    architecture: Architecture,
    width: usize,
    device: &Device,
    precision: Precision,
    progress: &Progress,
) -> Result<(Vec<Vec<f32>>, f64)> {
    let (config, vocabulary) = (architecture.config(width, 4 * width), 4 * width as u32);
    let texts: Vec<Vec<_>> =
        (1..=4).map(|n| (0..n * width as u32 / 8).map(|at| (at * at + n) % vocabulary).collect()).collect();
    let texts: Vec<_> = texts.iter().map(Vec::as_slice).collect();
    let (texts, weights) = (&texts[..], Weights::random(0, device, precision, progress));
    let run: Box<dyn Fn() -> Result<Vec<Tensor>> + Sync> = match architecture {
        Architecture::T5 | Architecture::FlanT5 => {
            let network = T5::load(&weights, &parsed(&config)?)?;
            Box::new(move || write(&network, texts, progress))
        }
        Architecture::Llama | Architecture::Qwen2 => {
            let network = Decoder::load(&weights, &parsed(&config)?)?;
            Box::new(move || write(&network, texts, progress))
        }
        Architecture::Training => {
            let weights = weights.trainable();
            let (network, variables) = (T5::load(&weights, &parsed(&config)?)?, weights.variables());
            Box::new(move || {
                let targets: Vec<_> = texts.iter().map(|text| &text[..text.len() / 4]).collect();
                let loss = network.loss(texts, &targets, &mut Pass::new(progress))?;
                let gradients = loss.backward()?;
                // Rounding can flip a ReLU and so move single entries, but hardly a gradient's length.
                let lengths = variables.values().filter_map(|variable| gradients.get(variable));
                let lengths = lengths.map(|gradient| Ok(gradient.sqr()?.sum_all()?.sqrt()?));
                lengths.chain([Ok(loss.clone())]).collect()
            })
        }
        Architecture::Bert | Architecture::DistilBert | Architecture::Roberta => {
            let config = parsed(&config)?;
            let (encoder, classifier) = (Encoder::load(&weights, &config)?, Classifier::load(&weights, &config, 32)?);
            Box::new(move || encode(&encoder, classifier.as_ref(), texts, progress))
        }
    };
    device::on_threads(device, || {
        let fetch = |output: &Tensor| Ok(output.to_dtype(DType::F32)?.flatten_all()?.to_vec1()?);
        let outputs = || run()?.iter().map(fetch).collect::<Result<Vec<_>>>();
        outputs()?;
        let start = Instant::now();
        Ok((outputs()?, start.elapsed().as_secs_f64()))
    })
}

/// The logits of a batch and the states of each text, without the padding that only the general operations have.
pub fn encode(
    encoder: &Encoder,
    classifier: Option<&Classifier>,
    texts: &[&[u32]],
    progress: &Progress,
) -> Result<Vec<Tensor>> {
    let states = encoder.forward(texts, texts, progress)?;
    let of_texts = states.texts.iter().map(|rows| Ok(states.tokens.narrow(0, rows.start, rows.len())?));
    classifier.iter().map(|classifier| classifier.forward(&states)).chain(of_texts).collect()
}

/// The logits of some steps in which beams cross and a prompt leaves, and a map of attention.
pub fn write(network: &dyn Network, prompts: &[&[u32]], progress: &Progress) -> Result<Vec<Tensor>> {
    let (mut cache, logits) = network.read(prompts, progress)?;
    let mut outputs = vec![logits, network.attention(prompts[1], prompts[0], progress)?];
    for turn in 0..8 {
        let (count, width, _) = outputs[if turn == 0 { 0 } else { outputs.len() - 1 }].dims3()?;
        let beams: Vec<_> =
            (0..3).map(|beam| Branch { parent: (beam + 1) % width, token: turn + beam as u32 }).collect();
        let mut branches = vec![beams; count];
        if turn == 4 {
            branches[1].clear();
        }
        let step = cache.advance(&branches, &[], network.device())?;
        outputs.push(network.step(&mut cache, &step, progress)?);
    }
    Ok(outputs)
}
