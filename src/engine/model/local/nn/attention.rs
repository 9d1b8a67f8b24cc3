//! Scaled dot-product attention, in which a group of query heads may share one head of keys.

use super::cpu::Held;
use super::{Keeping, Pass, Sight, Slots, grad};
use crate::engine::Result;
use crate::engine::model::local::kernel;
use candle_core::{D, DType, Device, Tensor};
use candle_nn::ops;

#[derive(Clone, Copy)]
pub enum Keys<'a> {
    Kept(&'a Slots),
    /// The keys and values of the tokens that ask, shaped as their queries, where no later pass needs them.
    Fresh([&'a Tensor; 2], Keeping),
}

pub struct Attend<'a> {
    /// (batch, token, head × size)
    pub queries: &'a Tensor,
    pub heads: usize,
    pub keys: Keys<'a>,
    pub sight: &'a Sight,
    pub scale: f32,
    /// (head, query, key) for the positions that [`bias_positions`] gives, added to the scores.
    pub bias: Option<&'a Tensor>,
    /// Whether this is the attention that a capturing pass wants.
    pub to_input: bool,
}

/// The positions of the queries and the keys for which a bias is wanted that depends only on their distance. The kernels
/// need just one query, with keys to either side.
pub fn bias_positions(sight: &Sight, pads: bool) -> [Vec<usize>; 2] {
    if pads {
        return [sight.positions().take(sight.prompts[0].tokens).collect(), sight.slot_positions()];
    }
    let farthest = sight.positions().max().unwrap_or(0);
    [vec![farthest], (0..=2 * farthest).collect()]
}

impl Attend<'_> {
    /// Gives the shape of the queries.
    pub fn run(&self, pass: &mut Pass) -> Result<Tensor> {
        match self.keys {
            Keys::Kept(Slots::Lines { lines, .. }) => self.in_kernels(kernel::Keys::Kept(lines), pass),
            Keys::Kept(slots) => self.on_tensors(slots.in_use()?, pass),
            Keys::Fresh([keys, values], Keeping::Tensors) => {
                self.on_tensors([split_heads(keys, self.heads)?, split_heads(values, self.heads)?], pass)
            }
            Keys::Fresh(both, _) => {
                let [keys, values] = both.map(Held::new);
                self.in_kernels(
                    kernel::Keys::Fresh { keys: keys.floats()?, values: values.floats()?, heads: self.heads },
                    pass,
                )
            }
        }
    }

    fn in_kernels(&self, keys: kernel::Keys, pass: &mut Pass) -> Result<Tensor> {
        let (Self { heads, scale, sight: Sight { view, prompts, .. }, .. }, shape) = (self, self.queries.shape());
        let (queries, bias) = (Held::new(self.queries), self.bias.map(Held::new));
        let (queries, bias) = (queries.floats()?, bias.as_ref().map(Held::floats).transpose()?);
        let size = self.queries.dim(2)? / heads;
        let attention =
            kernel::Attention { queries, heads: *heads, size, scale: *scale, view: *view, prompts, keys, bias };
        let Some(captured) = pass.captured.as_mut().filter(|_| self.to_input) else {
            return Ok(Tensor::from_vec(attention.run(None), shape, &Device::Cpu)?);
        };
        let mut weights = vec![0.0; queries.len() / size * prompts[0].shared];
        let mixed = attention.run(Some(&mut weights));
        let weights = Tensor::from_vec(weights, (prompts.len(), prompts[0].tokens, *heads, ()), &Device::Cpu)?;
        captured.push(weights.transpose(1, 2)?.contiguous()?);
        Ok(Tensor::from_vec(mixed, shape, &Device::Cpu)?)
    }

    fn on_tensors(&self, [keys, values]: [Tensor; 2], pass: &mut Pass) -> Result<Tensor> {
        let split = split_heads(self.queries, self.heads)?;
        let ((batch, heads, queries, size), (_, key_heads, slots, _)) = (split.dims4()?, keys.dims4()?);
        let (mask, captured) =
            (self.sight.mask(slots, split.device())?, pass.captured.as_mut().filter(|_| self.to_input));
        if grad::suits(&split) && heads == key_heads && self.scale == 1.0 && captured.is_none() {
            return grad::attend([&split, &keys, &values], mask, self.bias, pass.next_dropout());
        }
        // The products of the CPU and of CUDA read a part of a cache in place.
        let readable = |x: &Tensor| if x.device().is_metal() { x.contiguous() } else { Ok(x.clone()) };
        // Only the differences between scores count, and bf16 would round those of large scores away.
        let wide = |x: &Tensor| if x.dtype() == DType::BF16 { x.to_dtype(DType::F32) } else { readable(x) };
        let grouped = wide(&split)?.reshape((batch, key_heads, (), size))?;
        let scores = grouped.matmul(&wide(&keys)?.t()?)?.reshape((batch, heads, queries, slots))?;
        let weights = self.weights(scores, mask)?;
        if let Some(captured) = captured {
            captured.push(weights.clone());
        }
        let weights = pass.dropout(weights)?.to_dtype(values.dtype())?.reshape((batch, key_heads, (), slots))?;
        let mixed = weights.matmul(&readable(&values)?)?.reshape((batch, heads, queries, size))?;
        Ok(mixed.transpose(1, 2)?.reshape((batch, queries, heads * size))?)
    }

    fn weights(&self, scores: Tensor, mask: &Tensor) -> Result<Tensor> {
        let mask = mask.unsqueeze(1)?.to_dtype(scores.dtype())?;
        let scaled = if self.scale == 1.0 { scores } else { (scores * f64::from(self.scale))? };
        let mut scores = scaled.broadcast_add(&mask)?;
        if let Some(bias) = self.bias {
            scores = scores.broadcast_add(&bias.to_dtype(mask.dtype())?)?;
        }
        if !scores.track_op() {
            return Ok(ops::softmax_last_dim(&scores)?);
        }
        // The largest score changes no weight, so it needs no gradient.
        let powers = scores.broadcast_sub(&scores.detach().max_keepdim(D::Minus1)?)?.exp()?;
        Ok(powers.broadcast_div(&powers.sum_keepdim(D::Minus1)?)?)
    }
}

/// From (batch, token, head × size) to (batch, head, token, size).
pub(super) fn split_heads(x: &Tensor, heads: usize) -> Result<Tensor> {
    if grad::suits(x) {
        return grad::split_heads(x, heads);
    }
    let (batch, tokens, width) = x.dims3()?;
    Ok(x.reshape((batch, tokens, heads, width / heads))?.transpose(1, 2)?.contiguous()?)
}
