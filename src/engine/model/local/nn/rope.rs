//! Rotary position embedding (Su et al., 2021).

use super::cpu::{self, Held};
use crate::engine::Result;
use crate::engine::error::refuse;
use crate::engine::model::local::files::Weights;
use crate::engine::model::local::kernel::rows;
use candle_core::Tensor;
use candle_nn::rotary_emb;
use serde::Deserialize;

/// Its part of a model's configuration.
#[derive(Deserialize)]
pub struct RopeConfig {
    rope_theta: Option<f32>,
    rope_scaling: Option<Scaling>,
    rope_parameters: Option<Scaling>,
    /// GGUF files of Llama reorder the queries and keys so that neighbours rotate together.
    #[serde(default)]
    rope_interleaved: bool,
}

#[derive(Clone, Default, Deserialize)]
struct Scaling {
    rope_type: Option<String>,
    r#type: Option<String>,
    rope_theta: Option<f32>,
    factor: Option<f32>,
    low_freq_factor: Option<f32>,
    high_freq_factor: Option<f32>,
    original_max_position_embeddings: Option<f32>,
}

pub struct Rope {
    /// The angle by which each pair turns from one position to the next.
    frequencies: Vec<f32>,
    interleaved: bool,
}

impl Rope {
    pub fn load(weights: &Weights, config: &RopeConfig, size: usize) -> Result<Self> {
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

    /// The cosines and sines for the tokens of `x`, each as (token, 1, pair).
    pub fn angles(&self, positions: &[usize], x: &Tensor) -> Result<[Tensor; 2]> {
        let table = |function: fn(f32) -> f32| {
            let rows = positions.iter().flat_map(|&at| self.frequencies.iter().map(move |f| function(at as f32 * f)));
            Tensor::from_iter(rows, x.device())?.reshape((positions.len(), 1, ()))?.to_dtype(x.dtype())
        };
        Ok([table(f32::cos)?, table(f32::sin)?])
    }

    /// Turns (batch, token, head × size). It may overwrite `x`, which must share its storage with no other tensor.
    pub fn turn(&self, x: Tensor, [cos, sin]: &[Tensor; 2]) -> Result<Tensor> {
        let pairs = self.frequencies.len();
        if cpu::suits(&x) {
            let (cos, sin) = (Held::new(cos), Held::new(sin));
            let (cos, sin) = (cos.floats()?, sin.floats()?);
            cpu::overwrite(&x, |at, row| {
                rows::rotate(row, &cos[at * pairs..][..pairs], &sin[at * pairs..][..pairs], self.interleaved);
            })?;
            return Ok(x);
        }
        let heads = &x.reshape((cos.dim(0)?, (), 1, 2 * pairs))?;
        let turned =
            if self.interleaved { rotary_emb::rope_i(heads, cos, sin) } else { rotary_emb::rope(heads, cos, sin) };
        Ok(turned?.reshape(x.shape())?)
    }
}
