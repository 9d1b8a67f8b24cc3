//! Training in f32 on the CPU. candle makes a new tensor, on one core, for each small operation of
//! a layer and for each of their gradients. Here a layer is one node of its graph, with a backward
//! pass of its own.

use super::cpu::{self, Held, changed, copied, like};
use super::dropout::Dropout;
use super::linear::widened;
use crate::engine::Result;
use crate::engine::model::local::kernel::rows::{self, Activation, dot};
use crate::engine::model::local::kernel::{self, Input, Kind, Packed};
use candle_core::{CpuStorage, CustomOp1, CustomOp2, D, DType, Device, Layout, Shape, Tensor};
use rayon::prelude::*;
use std::sync::{Arc, Mutex, PoisonError};

pub fn suits(x: &Tensor) -> bool {
    x.device().is_cpu() && x.dtype() == DType::F32 && x.track_op()
}

/// The gradients of a node's inputs, on their way from the node to its links.
type Handed = Arc<Mutex<Vec<Tensor>>>;

/// Makes one input a parent of a node. candle's own operations take three at most; a chain takes any number.
struct Link(Handed);

impl CustomOp2 for Link {
    fn name(&self) -> &'static str {
        "link"
    }

    fn cpu_fwd(
        &self,
        _: &CpuStorage,
        _: &Layout,
        _: &CpuStorage,
        _: &Layout,
    ) -> candle_core::Result<(CpuStorage, Shape)> {
        Ok((CpuStorage::F32(vec![0.0]), ().into()))
    }

    fn bwd(
        &self,
        _: &Tensor,
        _: &Tensor,
        _: &Tensor,
        zero: &Tensor,
    ) -> candle_core::Result<(Option<Tensor>, Option<Tensor>)> {
        Ok((Some(zero.clone()), self.0.lock().unwrap_or_else(PoisonError::into_inner).pop()))
    }
}

struct Node<F> {
    output: Mutex<Vec<f32>>,
    shape: Shape,
    backward: F,
    handed: Handed,
}

impl<F: Fn(&Tensor) -> Result<Vec<Tensor>>> CustomOp1 for Node<F> {
    fn name(&self) -> &'static str {
        "layer"
    }

    fn cpu_fwd(&self, _: &CpuStorage, _: &Layout) -> candle_core::Result<(CpuStorage, Shape)> {
        let output = std::mem::take(&mut *self.output.lock().unwrap_or_else(PoisonError::into_inner));
        Ok((CpuStorage::F32(output), self.shape.clone()))
    }

    fn bwd(&self, link: &Tensor, _: &Tensor, gradient: &Tensor) -> candle_core::Result<Option<Tensor>> {
        let gradients = (self.backward)(&gradient.contiguous()?).map_err(candle_core::Error::msg)?;
        *self.handed.lock().unwrap_or_else(PoisonError::into_inner) = gradients;
        link.zeros_like().map(Some)
    }
}

/// Puts an output into the graph. Given its gradient, `backward` gives those of the inputs, in order.
fn node(
    inputs: &[&Tensor],
    (output, shape): (Vec<f32>, impl Into<Shape>),
    backward: impl Fn(&Tensor) -> Result<Vec<Tensor>> + Send + Sync + 'static,
) -> Result<Tensor> {
    let (handed, start) = (Handed::default(), Tensor::new(0_f32, &Device::Cpu)?);
    let chain = inputs.iter().try_fold(start, |chain, input| chain.apply_op2(input, Link(handed.clone())))?;
    Ok(chain.apply_op1(Node { output: output.into(), shape: shape.into(), backward, handed })?)
}

fn plain(x: &Tensor) -> Result<Tensor> {
    Ok(x.detach().contiguous()?)
}

/// `x · matrixᵀ`.
pub fn linear(x: &Tensor, matrix: &Tensor) -> Result<Tensor> {
    let (input, weights, (outputs, inputs)) = (plain(x)?, plain(matrix)?, matrix.dims2()?);
    let product = |x: Input, matrix: Packed| kernel::products(x, &[(&matrix).into()]).remove(0);
    let packed = Packed::of_rows(Kind::F32, Held::new(&weights).floats()?, inputs);
    let output = product(Input::Rows(Held::new(&input).floats()?), packed);
    node(&[x, matrix], (output, widened(x, outputs)), move |gradient| {
        let held = [gradient, &input, &weights].map(Held::new);
        let of_input = product(Input::Rows(held[0].floats()?), Packed::of_columns(held[2].floats()?, inputs));
        let of_weights = product(Input::Columns(held[0].floats()?), Packed::of_columns(held[1].floats()?, inputs));
        Ok(vec![like(&input, of_input)?, like(&weights, of_weights)?])
    })
}

pub fn rms_norm(x: &Tensor, weight: &Tensor, epsilon: f32) -> Result<Tensor> {
    let (input, weights) = (plain(x)?, weight.to_vec1::<f32>()?);
    let width = weights.len();
    let scale = move |row: &[f32]| (dot(row, row) / width as f32 + epsilon).sqrt().recip();
    let output = changed(x, |_, row| {
        let scale = scale(row);
        row.iter_mut().zip(&weights).for_each(|(x, weight)| *x *= scale * weight);
    })?;
    node(&[x, weight], (output, x.shape()), move |gradient| {
        let (held_input, held_gradient) = (Held::new(&input), Held::new(gradient));
        let (inputs, gradients) = (held_input.floats()?, held_gradient.floats()?);
        let of_input = changed(gradient, |at, row| {
            let x = &inputs[at * width..][..width];
            row.iter_mut().zip(&weights).for_each(|(gradient, weight)| *gradient *= weight);
            let scale = scale(x);
            let along = dot(row, x) * scale * scale / width as f32;
            row.iter_mut().zip(x).for_each(|(gradient, x)| *gradient = scale * (*gradient - x * along));
        })?;
        let mut of_weight = vec![0.0; width];
        for (x, gradient) in inputs.chunks(width).zip(gradients.chunks(width)) {
            let scale = scale(x);
            of_weight
                .iter_mut()
                .zip(x.iter().zip(gradient))
                .for_each(|(sum, (x, gradient))| *sum += x * scale * gradient);
        }
        Ok(vec![like(&input, of_input)?, Tensor::new(of_weight, &Device::Cpu)?])
    })
}

pub fn dropout(x: &Tensor, dropout: Dropout) -> Result<Tensor> {
    let dropped = move |x: &Tensor| changed(x, |at, row| dropout.apply(at, row));
    node(&[x], (dropped(x)?, x.shape()), move |gradient| Ok(vec![like(gradient, dropped(gradient)?)?]))
}

/// An activation and the dropout after it.
pub fn activate(x: &Tensor, activation: Activation, dropout: Option<Dropout>) -> Result<Tensor> {
    let (input, width) = (plain(x)?, x.dim(D::Minus1)?);
    let output = changed(x, |at, row| {
        rows::activate(row, activation);
        dropout.inspect(|dropout| dropout.apply(at, row));
    })?;
    node(&[x], (output, x.shape()), move |gradient| {
        let held = Held::new(&input);
        let inputs = held.floats()?;
        let of_input = changed(gradient, |at, row| {
            dropout.inspect(|dropout| dropout.apply(at, row));
            rows::scale_by_slope(row, &inputs[at * width..], activation);
        })?;
        Ok(vec![like(gradient, of_input)?])
    })
}

/// From (batch, token, head × size) to (batch, head, token, size).
fn apart(x: &Tensor, heads: usize) -> Result<Tensor> {
    super::attention::split_heads(&x.detach(), heads)
}

fn together(x: &Tensor) -> Result<Tensor> {
    Ok(x.transpose(1, 2)?.flatten_from(2)?)
}

pub fn split_heads(x: &Tensor, heads: usize) -> Result<Tensor> {
    let output = apart(x, heads)?;
    node(&[x], (copied(&output)?, output.shape()), |gradient| Ok(vec![together(gradient)?]))
}

/// Turns the products of queries and keys into weights, in place.
fn attention_weights(scores: Tensor, mask: &Tensor, bias: Option<&Tensor>) -> Result<Tensor> {
    let ((_, heads, queries, keys), mask_rows) = (scores.dims4()?, mask.dim(1)?);
    let (mask, bias) = (Held::new(mask), bias.map(Held::new));
    let (mask, bias) = (mask.floats()?, bias.as_ref().map(Held::floats).transpose()?);
    cpu::overwrite(&scores, |at, row| {
        let mask = &mask[(at / queries / heads * mask_rows + at % mask_rows) * keys..];
        for added in bias.map(|bias| &bias[at % (heads * queries) * keys..]).into_iter().chain([mask]) {
            rows::combine(row, added, |score, added| score + added);
        }
        rows::softmax(row);
    })?;
    Ok(scores)
}

/// For attention that has as many heads of keys as of queries, and does not scale its scores.
pub fn attend(split: [&Tensor; 3], mask: &Tensor, bias: Option<&Tensor>, dropout: Option<Dropout>) -> Result<Tensor> {
    let (queries, keys, values) = (plain(split[0])?, plain(split[1])?, plain(split[2])?);
    let weights = attention_weights(queries.matmul(&keys.t()?)?, mask, bias)?;
    let dropped = move |weights: &Tensor| match dropout {
        Some(dropout) => like(weights, changed(weights, |at, row| dropout.apply(at, row))?),
        None => Ok(weights.clone()),
    };
    let (output, biased) = (together(&dropped(&weights)?.matmul(&values)?)?, bias.is_some());
    let inputs: Vec<_> = split.into_iter().chain(bias).collect();
    node(&inputs, (copied(&output)?, output.shape()), move |gradient| {
        let (gradient, width) = (apart(gradient, queries.dim(1)?)?, keys.dim(2)?);
        let of_values = dropped(&weights)?.t()?.matmul(&gradient)?;
        let (of_scores, held) = (gradient.matmul(&values.t()?)?, Held::new(&weights));
        let all = held.floats()?;
        cpu::overwrite(&of_scores, |at, row| {
            dropout.inspect(|dropout| dropout.apply(at, row));
            let weights = &all[at * width..][..width];
            let mean = dot(row, weights);
            row.iter_mut().zip(weights).for_each(|(gradient, weight)| *gradient = weight * (*gradient - mean));
        })?;
        let mut gradients = vec![of_scores.matmul(&keys)?, of_scores.t()?.matmul(&queries)?, of_values];
        if biased {
            let sum = of_scores.get(0)?.force_contiguous()?;
            for at in 1..of_scores.dim(0)? {
                cpu::combine(&sum, &of_scores.get(at)?, |sum, more| sum + more)?;
            }
            gradients.push(sum);
        }
        Ok(gradients)
    })
}

/// The mean of minus the log probability of each row's target.
pub fn cross_entropy(logits: &Tensor, targets: &[u32]) -> Result<Tensor> {
    let (mut errors, width) = (copied(logits)?, logits.dim(1)?);
    let loss = |(row, &target): (&mut [f32], &u32)| {
        let logit = row[target as usize];
        let total = rows::softmax(row);
        row[target as usize] -= 1.0;
        total - f64::from(logit)
    };
    let losses: Vec<_> = errors.par_chunks_mut(width).zip(targets).map(loss).collect();
    let (errors, count) = (like(logits, errors)?, targets.len() as f64);
    node(&[logits], (vec![(losses.iter().sum::<f64>() / count) as f32], ()), move |gradient| {
        Ok(vec![(&errors * (f64::from(gradient.to_scalar::<f32>()?) / count))?])
    })
}
