//! AdamW (Loshchilov and Hutter, 2019) with PyTorch's constants, and clipping by the gradients' norm.

use super::super::kernel::rows;
use super::super::nn::cpu::{self, Held};
use crate::engine::Result;
use candle_core::{D, DType, Tensor, Var};
use rayon::prelude::*;
use std::collections::BTreeMap;

const BETAS: (f64, f64) = (0.9, 0.999);
const EPSILON: f64 = 1e-8;

pub type Tensors = BTreeMap<String, Tensor>;

/// A variable, and the running means of its gradient and of that gradient's square.
pub struct Parameter {
    pub weight: Var,
    pub moments: [Tensor; 2],
}

pub struct Update {
    /// From 1.
    pub step: usize,
    pub rate: f64,
    pub weight_decay: f64,
    /// What each gradient is multiplied by.
    pub scale: f64,
}

impl Parameter {
    pub fn new(weight: Var) -> Result<Self> {
        Ok(Self { moments: [weight.zeros_like()?, weight.zeros_like()?], weight })
    }

    pub fn update(&mut self, gradient: &Tensor, update: &Update) -> Result<()> {
        let ((beta1, beta2), step) = (BETAS, update.step as f64);
        // The scales of the norms do not decay.
        let kept = if self.weight.rank() > 1 { 1.0 - update.rate * update.weight_decay } else { 1.0 };
        let (rate, unbias) = (update.rate / (1.0 - beta1.powf(step)), (1.0 - beta2.powf(step)).sqrt().recip());
        let gains = ((1.0 - beta1) * update.scale, (1.0 - beta2) * update.scale * update.scale);
        let ([first, second], weight) = (&mut self.moments, self.weight.as_detached_tensor());
        if !cpu::suits(&weight) {
            *first = ((&*first * beta1)? + (gradient * gains.0)?)?;
            *second = ((&*second * beta2)? + (gradient.sqr()? * gains.1)?)?;
            let change = (&*first * rate)?.div(&second.sqrt()?.affine(unbias, EPSILON)?)?;
            return Ok(self.weight.set(&((weight * kept)? - change)?)?);
        }
        let [beta1, beta2, gain1, gain2, kept, rate, unbias, epsilon] =
            [beta1, beta2, gains.0, gains.1, kept, rate, unbias, EPSILON].map(|value| value as f32);
        // The moments of an unused token fade into subnormal numbers, which are slow on many processors.
        let normal = |x: f32| if x.abs() < 1e-30 { 0.0 } else { x };
        cpu::combine(first, gradient, |mean, gradient| normal(beta1 * mean + gain1 * gradient))?;
        cpu::combine(second, gradient, |mean, gradient| normal(beta2 * mean + gain2 * gradient * gradient))?;
        let (first, second) = (Held::new(first), Held::new(second));
        let (first, second) = (first.floats()?, second.floats()?);
        cpu::overwrite(&weight, |at, row| {
            let moments = first[at * row.len()..].iter().zip(&second[at * row.len()..]);
            for (weight, (first, second)) in row.iter_mut().zip(moments) {
                *weight = *weight * kept - rate * first / (second.sqrt() * unbias + epsilon);
            }
        })
    }
}

/// Adds one more pass's gradient to those of the passes before it.
pub fn accumulate(sum: &mut Tensor, more: &Tensor) -> Result<()> {
    if cpu::suits(sum) {
        return cpu::combine(sum, more, |sum, more| sum + more);
    }
    *sum = (&*sum + more)?;
    Ok(())
}

/// The Euclidean norm of all the gradients together.
pub fn norm(gradients: &Tensors) -> Result<f64> {
    if !gradients.values().all(cpu::suits) {
        // A GPU gives each sum to one block of threads, so rows are summed first. It is waited for only once.
        let rows = gradients.values().map(|gradient| Ok(gradient.sqr()?.sum_keepdim(D::Minus1)?.flatten_all()?));
        let rows = Tensor::cat(&rows.collect::<Result<Vec<_>>>()?, 0)?;
        return Ok(rows.to_dtype(DType::F32)?.to_vec1::<f32>()?.into_iter().map(f64::from).sum::<f64>().sqrt());
    }
    let squares = |gradient: &Tensor| -> Result<f64> {
        let held = Held::new(gradient);
        // Summed in order, so that a run repeats whatever the threads do.
        let parts: Vec<_> = held.floats()?.par_chunks(1 << 14).map(|part| f64::from(rows::dot(part, part))).collect();
        Ok(parts.iter().sum())
    };
    Ok(gradients.values().map(squares).sum::<Result<f64>>()?.sqrt())
}

#[cfg(test)]
mod tests {
    use super::*;
    use candle_core::Device;
    use candle_nn::{AdamW, Optimizer, ParamsAdamW};

    #[test]
    fn both_ways_follow_candles_own_adamw() {
        let start = Tensor::new(&[[1.0_f32, -2.0, 0.5], [0.0, 3.0, -0.25]], &Device::Cpu).unwrap();
        // Any other type than f32 takes the way of a GPU.
        for dtype in [DType::F32, DType::F64] {
            let variable = || Var::from_tensor(&start.to_dtype(dtype).unwrap()).unwrap();
            let (theirs, mut ours) = (variable(), Parameter::new(variable()).unwrap());
            let settings = ParamsAdamW { lr: 0.1, weight_decay: 0.2, ..ParamsAdamW::default() };
            let mut reference = AdamW::new(vec![theirs.clone()], settings).unwrap();
            for step in 1..=5 {
                reference.backward_step(&theirs.sqr().unwrap().sum_all().unwrap()).unwrap();
                let gradient = (ours.weight.as_detached_tensor() * 4.0).unwrap();
                ours.update(&gradient, &Update { step, rate: 0.1, weight_decay: 0.2, scale: 0.5 }).unwrap();
            }
            let apart = (theirs.as_detached_tensor() - ours.weight.as_detached_tensor()).unwrap();
            assert!(norm(&[(String::new(), apart)].into()).unwrap() < 1e-5);
            let length = norm(&[(String::new(), start.to_dtype(dtype).unwrap())].into()).unwrap();
            assert!((length - 14.3125_f64.sqrt()).abs() < 1e-6);
        }
    }
}
