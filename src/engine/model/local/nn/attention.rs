//! Scaled dot-product attention, in which a group of query heads may share one head of keys.

use super::{Pass, cpu, grad};
use crate::engine::Result;
use candle_core::{D, DType, Device, Tensor};
use candle_nn::ops;

/// Up to this many queries, reading the keys where they lie beats a matrix product.
const FEW_QUERIES: usize = 16;

pub struct Attend<'a> {
    /// (batch, head, query, size)
    pub queries: &'a Tensor,
    /// (batch, key head, key, size), and `values` likewise.
    pub keys: &'a Tensor,
    pub values: &'a Tensor,
    pub scale: f32,
    /// (batch, query or 1, key): zero where a query sees a key, and minus infinity elsewhere.
    pub mask: &'a Tensor,
    /// (head, query, key), added to the scores.
    pub bias: Option<&'a Tensor>,
    /// Whether this is the attention that a capturing pass wants.
    pub to_input: bool,
}

impl Attend<'_> {
    /// Gives (batch, query, head × size).
    pub fn run(&self, pass: &mut Pass) -> Result<Tensor> {
        let (batch, heads, queries, size) = self.queries.dims4()?;
        let (_, key_heads, keys, _) = self.keys.dims4()?;
        let on_cpu = [self.queries, self.keys, self.values].into_iter().chain(self.bias).all(cpu::suits);
        let captured = pass.captured.as_mut().filter(|_| self.to_input);
        if on_cpu && queries <= FEW_QUERIES && captured.is_none() && pass.dropout.is_none() {
            return cpu::attend(self);
        }
        if grad::suits(self.queries) && heads == key_heads && self.scale == 1.0 && captured.is_none() {
            return grad::attend(self, pass.next_dropout());
        }
        // The products of the CPU and of CUDA read a part of a cache in place.
        let readable = |x: &Tensor| if x.device().is_metal() { x.contiguous() } else { Ok(x.clone()) };
        // Only the differences between scores count, and bf16 would round those of large scores away.
        let wide = |x: &Tensor| if x.dtype() == DType::BF16 { x.to_dtype(DType::F32) } else { readable(x) };
        let grouped = wide(self.queries)?.reshape((batch, key_heads, (), size))?;
        let scores = grouped.matmul(&wide(self.keys)?.t()?)?.reshape((batch, heads, queries, keys))?;
        let weights = if on_cpu { cpu::attention_weights(scores, self)? } else { self.weights(scores)? };
        if let Some(captured) = captured {
            captured.push(weights.clone());
        }
        let weights = pass.dropout(weights)?.to_dtype(self.values.dtype())?.reshape((batch, key_heads, (), keys))?;
        let mixed = weights.matmul(&readable(self.values)?)?.reshape((batch, heads, queries, size))?;
        Ok(mixed.transpose(1, 2)?.reshape((batch, queries, heads * size))?)
    }

    fn weights(&self, scores: Tensor) -> Result<Tensor> {
        let mask = self.mask.unsqueeze(1)?.to_dtype(scores.dtype())?;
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
pub fn split_heads(x: &Tensor, heads: usize) -> Result<Tensor> {
    if grad::suits(x) {
        return grad::split_heads(x, heads);
    }
    let (batch, tokens, width) = x.dims3()?;
    Ok(x.reshape((batch, tokens, heads, width / heads))?.transpose(1, 2)?.contiguous()?)
}

/// A mask with a row for each (batch, query), which sees the keys that `visible` lists.
pub fn mask<Keys: IntoIterator<Item = usize>>(
    (batch, queries, keys): (usize, usize, usize),
    device: &Device,
    visible: impl Fn(usize, usize) -> Keys,
) -> Result<Tensor> {
    let mut mask = vec![f32::NEG_INFINITY; batch * queries * keys];
    for (at, row) in mask.chunks_mut(keys).enumerate() {
        visible(at / queries, at % queries).into_iter().for_each(|key| row[key] = 0.0);
    }
    Ok(Tensor::from_vec(mask, (batch, queries, keys), device)?)
}

/// Hides the padding on the right of sequences of these lengths.
pub fn padding_mask(lengths: &[usize], device: &Device) -> Result<Tensor> {
    let longest = lengths.iter().copied().max().unwrap_or(1);
    mask((lengths.len(), 1, longest), device, |row, _| 0..lengths[row])
}

/// Each of `new` tokens sees the `past` ones, those before it and itself.
pub fn causal_mask(batch: usize, past: usize, new: usize, device: &Device) -> Result<Tensor> {
    mask((batch, new, past + new), device, |_, query| 0..past + query + 1)
}
