//! The layers that the architectures share.
//!
//! Each has a general form, which runs on every device and has a gradient. candle's fused
//! operations have none and do not say so, so they and those in `kernel` are taken only for
//! tensors that no variable leads to. On the CPU, training takes the layers in `grad` where it can.

mod attention;
pub mod cpu;
mod dropout;
mod grad;
mod linear;
mod rope;
mod sight;
mod slots;

pub use super::kernel::rows::Activation;
pub use attention::{Attend, Keys, bias_positions};
pub use linear::{Linear, Matrix};
pub use rope::{Rope, RopeConfig};
pub use sight::Sight;
pub use slots::{Keeping, Slots};

use super::files::Weights;
use super::kernel::rows;
use crate::engine::Result;
use crate::engine::error::refuse;
use crate::engine::progress::Progress;
use candle_core::{DType, Tensor};
use candle_nn::ops;
use cpu::Held;
use dropout::Dropout;

/// What one pass through a network carries beside its tensors.
pub struct Pass<'a> {
    pub progress: &'a Progress,
    dropout: Option<Dropout>,
    /// When set, it gets each layer's attention to the input, as (batch, head, query, key).
    pub captured: Option<Vec<Tensor>>,
}

impl<'a> Pass<'a> {
    pub fn new(progress: &'a Progress) -> Self {
        Self { progress, dropout: None, captured: None }
    }

    pub fn capturing(progress: &'a Progress) -> Self {
        Self { captured: Some(Vec::new()), ..Self::new(progress) }
    }

    /// `seed` decides the masks on the CPU. A GPU draws them from its own generator.
    pub fn training(progress: &'a Progress, dropout: f64, seed: u64) -> Self {
        Self { dropout: (dropout > 0.0).then(|| Dropout::new(dropout, seed)), ..Self::new(progress) }
    }

    fn next_dropout(&mut self) -> Option<Dropout> {
        self.dropout.as_mut().map(Dropout::next)
    }

    pub fn dropout(&mut self, x: Tensor) -> Result<Tensor> {
        match self.next_dropout() {
            None => Ok(x),
            Some(dropout) if grad::suits(&x) => grad::dropout(&x, dropout),
            Some(dropout) if x.device().is_cpu() => {
                let mask = Tensor::ones(x.shape(), DType::F32, x.device())?;
                cpu::overwrite(&mask, |at, row| dropout.apply(at, row))?;
                Ok((mask.to_dtype(x.dtype())? * x)?)
            }
            Some(dropout) => Ok(ops::dropout(&x, dropout.rate as f32)?),
        }
    }
}

/// The mean of minus the log probability of each row's target.
pub fn cross_entropy(logits: &Tensor, targets: &[u32]) -> Result<Tensor> {
    if logits.device().is_cpu() && logits.dtype() == DType::F32 {
        return grad::cross_entropy(logits, targets);
    }
    Ok(candle_nn::loss::cross_entropy(logits, &Tensor::new(targets, logits.device())?)?.to_dtype(DType::F32)?)
}

/// Looks up many columns of a small table.
pub fn columns(table: &Tensor, ids: &Tensor) -> Result<Tensor> {
    if !table.track_op() || grad::suits(table) {
        return Ok(table.index_select(ids, 1)?);
    }
    // On a GPU, the gradient of a lookup has one thread for each row. That of a product has them all.
    let chosen = Tensor::arange(0, table.dim(1)? as u32, ids.device())?.unsqueeze(1)?.broadcast_eq(ids)?;
    Ok(table.matmul(&chosen.to_dtype(table.dtype())?)?)
}

/// Damaged weights, or a precision that is too low, show as an output that is not finite.
pub fn require_number(output: f64) -> Result<f64> {
    if !output.is_finite() {
        refuse!("the model's output is not a number; use --precision f32, or download the model again");
    }
    Ok(output)
}

/// The sum of a layer's input and its output. It may overwrite `output`, which must share its
/// storage with no other tensor.
pub fn residual(input: &Tensor, output: Tensor) -> Result<Tensor> {
    if !(cpu::suits(input) && cpu::suits(&output)) {
        return Ok((input + output)?);
    }
    cpu::combine(&output, &input.contiguous()?, |output, input| output + input)?;
    Ok(output)
}

/// Layer normalisation, or without a bias, root-mean-square normalisation.
pub struct Norm {
    weight: Tensor,
    bias: Option<Tensor>,
    epsilon: f32,
}

impl Norm {
    pub fn rms(weights: &Weights, name: &str, size: usize, epsilon: f32) -> Result<Self> {
        Ok(Self { weight: weights.tensor(&format!("{name}.weight"), &[size])?, bias: None, epsilon })
    }

    pub fn layer(weights: &Weights, name: &str, size: usize, epsilon: f32) -> Result<Self> {
        let (weight, bias) = if weights.has(&format!("{name}.gamma")) { ("gamma", "beta") } else { ("weight", "bias") };
        let load = |part| weights.tensor(&format!("{name}.{part}"), &[size]);
        Ok(Self { weight: load(weight)?, bias: Some(load(bias)?), epsilon })
    }

    /// Of a [`residual`] sum, and like that, it may overwrite `output`.
    pub fn of_sum(&self, input: &Tensor, output: Tensor) -> Result<Tensor> {
        let sum = residual(input, output)?;
        if cpu::suits(&sum) && cpu::suits(&self.weight) { self.overwrite(sum) } else { self.forward(&sum) }
    }

    fn overwrite(&self, x: Tensor) -> Result<Tensor> {
        let (weight, bias) = (Held::new(&self.weight), self.bias.as_ref().map(Held::new));
        let (weight, bias) = (weight.floats()?, bias.as_ref().map(Held::floats).transpose()?);
        cpu::overwrite(&x, |_, row| rows::normalise(row, weight, bias, self.epsilon))?;
        Ok(x)
    }

    pub fn forward(&self, x: &Tensor) -> Result<Tensor> {
        if self.bias.is_none() && grad::suits(&self.weight) {
            return grad::rms_norm(x, &self.weight, self.epsilon);
        }
        if cpu::suits(x) && cpu::suits(&self.weight) {
            return self.overwrite(cpu::like(x, cpu::copied(x)?)?);
        }
        let x = &x.contiguous()?;
        Ok(match (&self.bias, x.track_op() || self.weight.track_op()) {
            (None, false) => ops::rms_norm(x, &self.weight, self.epsilon),
            (None, true) => ops::rms_norm_slow(x, &self.weight, self.epsilon),
            (Some(bias), false) => ops::layer_norm(x, &self.weight, bias, self.epsilon),
            (Some(bias), true) => ops::layer_norm_slow(x, &self.weight, bias, self.epsilon),
        }?)
    }
}

impl Activation {
    pub fn named(name: &str) -> Result<Self> {
        Ok(match name {
            "relu" => Self::Relu,
            "gelu" => Self::Gelu,
            "gelu_new" | "gelu_pytorch_tanh" => Self::GeluTanh,
            "silu" | "swish" => Self::Silu,
            _ => refuse!("the activation `{name}` is not supported; choose a model with ReLU, GELU or SiLU"),
        })
    }
}

/// It may overwrite `x`, which must share its storage with no other tensor.
fn activate(x: &Tensor, activation: Activation) -> Result<Tensor> {
    if cpu::suits(x) {
        cpu::overwrite(x, |_, row| rows::activate(row, activation))?;
        return Ok(x.clone());
    }
    if grad::suits(x) {
        return grad::activate(x, activation, None);
    }
    Ok(match activation {
        Activation::Relu => x.relu(),
        Activation::Gelu => x.gelu_erf(),
        Activation::GeluTanh => x.gelu(),
        Activation::Silu => x.silu(),
    }?)
}

/// `down(activation(up(x)) * linear(x))`, where only the gated kinds have `linear`.
pub struct FeedForward {
    pub up: Linear,
    pub linear: Option<Linear>,
    pub down: Linear,
    pub activation: Activation,
}

impl FeedForward {
    pub fn forward(&self, x: &Tensor, pass: &mut Pass) -> Result<Tensor> {
        if self.linear.is_none() && grad::suits(x) {
            return self.down.forward(&grad::activate(&self.up.forward(x)?, self.activation, pass.next_dropout())?);
        }
        let layers: Vec<_> = [&self.up].into_iter().chain(&self.linear).collect();
        let mut raised = Linear::activated(&layers, Some(self.activation), x)?;
        let mut hidden = raised.remove(0);
        if let Some(factors) = raised.pop() {
            if cpu::suits(&hidden) && cpu::suits(&factors) {
                cpu::combine(&hidden, &factors, |hidden, factor| hidden * factor)?;
            } else {
                hidden = (hidden * factors)?;
            }
        }
        pass.progress.check()?;
        self.down.forward(&pass.dropout(hidden)?)
    }
}
