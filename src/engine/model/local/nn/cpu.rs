//! Inference in f32 on the CPU, where candle's own operations use one core, copy their operands, or
//! call the C library for each element. The loops are shaped so that the compiler vectorises them.

use super::{Activation, Attend};
use crate::engine::Result;
use candle_core::{CpuStorage, D, DType, Device, InplaceOp1, Layout, Storage, Tensor};
use rayon::prelude::*;
use std::ops::Deref;

/// Independent sums, which fill the vector registers.
const LANES: usize = 16;
/// Up to this many rows, a product waits for memory even when it is made of plain dot products.
const FEW_ROWS: usize = 4;
/// The fewest elements that are worth handing to another thread.
const GRAIN: usize = 1 << 14;

pub fn suits(x: &Tensor) -> bool {
    x.device().is_cpu() && x.dtype() == DType::F32 && !x.track_op()
}

/// A tensor's storage, locked for reading.
pub struct Held<'a>(Box<dyn Deref<Target = Storage> + 'a>, usize);

impl<'a> Held<'a> {
    pub fn new(x: &'a Tensor) -> Self {
        let (storage, layout) = x.storage_and_layout();
        Self(Box::new(storage), layout.start_offset())
    }

    /// From the tensor's first element to the end of its storage.
    pub fn floats(&self) -> candle_core::Result<&[f32]> {
        let Storage::Cpu(storage) = &**self.0 else { candle_core::bail!("expected a tensor on the CPU") };
        Ok(&storage.as_slice()?[self.1..])
    }
}

struct Overwrite<F>(F);

impl<F: Fn(&mut [f32])> InplaceOp1 for Overwrite<F> {
    fn name(&self) -> &'static str {
        "overwrite"
    }

    fn cpu_fwd(&self, storage: &mut CpuStorage, layout: &Layout) -> candle_core::Result<()> {
        let (CpuStorage::F32(floats), Some((start, end))) = (storage, layout.contiguous_offsets()) else {
            candle_core::bail!("expected a contiguous tensor of f32")
        };
        self.0(&mut floats[start..end]);
        Ok(())
    }
}

/// Hands `change` the number and the values of each row.
pub fn each_row(values: &mut [f32], width: usize, change: impl Fn(usize, &mut [f32]) + Sync) {
    values.par_chunks_mut(width).enumerate().with_min_len(GRAIN.div_ceil(width)).for_each(|(at, row)| change(at, row));
}

/// The same for a contiguous tensor, in place.
pub fn overwrite(x: &Tensor, change: impl Fn(usize, &mut [f32]) + Sync) -> Result<()> {
    let width = x.dim(D::Minus1)?;
    Ok(x.inplace_op1(&Overwrite(|values: &mut [f32]| each_row(values, width, &change)))?)
}

/// Replaces each element of `x` by a function of it and of the element of `other`, which repeats if it is shorter.
pub fn combine(x: &Tensor, other: &Tensor, function: impl Fn(f32, f32) -> f32 + Sync) -> Result<()> {
    let held = Held::new(other);
    let other = &held.floats()?[..other.elem_count()];
    overwrite(x, |at, row| {
        let other = &other[at * row.len() % other.len()..];
        row.iter_mut().zip(other).for_each(|(x, &other)| *x = function(*x, other));
    })
}

/// `x · matrixᵀ + bias`. Computed that way round, the product repacks all the weights on every call.
/// So when the rows are fewer numbers to move, it is computed as `(matrix · xᵀ)ᵀ`, which reads the
/// weights in place.
pub fn linear(x: &Tensor, matrix: &Tensor, bias: Option<&Tensor>) -> Result<Tensor> {
    let ((rows, inputs), outputs) = (x.dims2()?, matrix.dim(0)?);
    if rows * (inputs + outputs) > inputs * outputs {
        let y = x.matmul(&matrix.t()?)?;
        bias.into_iter().try_for_each(|bias| combine(&y, bias, |y, bias| y + bias))?;
        return Ok(y);
    }
    let (x, bias) = (Held::new(x), bias.map(Held::new));
    let (x, bias) = (&x.floats()?[..rows * inputs], bias.as_ref().map(Held::floats).transpose()?);
    let y = if rows <= FEW_ROWS {
        let matrix = Held::new(matrix);
        let mut product = vec![0.0; outputs * rows];
        let weights = matrix.floats()?.par_chunks(inputs * LANES);
        product.par_chunks_mut(rows * LANES).zip(weights).with_min_len(4).for_each(|(sums, weights)| {
            for (sums, weights) in sums.chunks_mut(rows).zip(weights.chunks(inputs)) {
                sums.iter_mut().zip(x.chunks(inputs)).for_each(|(sum, x)| *sum = dot(x, weights));
            }
        });
        transpose(&product, rows, (rows, outputs), outputs, bias)
    } else {
        let padded = rows.next_multiple_of(LANES);
        let columns = transpose(x, inputs, (inputs, rows), padded, None);
        let product = matrix.matmul(&Tensor::from_vec(columns, (inputs, padded), &Device::Cpu)?)?;
        transpose(Held::new(&product).floats()?, padded, (rows, outputs), outputs, bias)
    };
    Ok(Tensor::from_vec(y, (rows, outputs), &Device::Cpu)?)
}

/// A matrix of `rows` by `columns`, padded to `width`, from the columns of a source whose rows are `stride` apart.
fn transpose(
    source: &[f32],
    stride: usize,
    (rows, columns): (usize, usize),
    width: usize,
    bias: Option<&[f32]>,
) -> Vec<f32> {
    const TILE: usize = 16;
    let mut result = vec![0.0; rows * width];
    let bands = result.par_chunks_mut(TILE * width).enumerate().with_min_len(GRAIN.div_ceil(TILE * width));
    bands.for_each(|(band, result)| {
        let (top, height) = (band * TILE, result.len() / width);
        let mut tile = [[0.0; TILE]; TILE];
        for left in (0..columns).step_by(TILE) {
            let breadth = TILE.min(columns - left);
            for column in 0..breadth {
                let (line, bias) = (&source[(left + column) * stride + top..], bias.map_or(0.0, |b| b[left + column]));
                match line.first_chunk::<TILE>() {
                    Some(line) if height == TILE => (0..TILE).for_each(|row| tile[row][column] = line[row] + bias),
                    _ => (0..height).for_each(|row| tile[row][column] = line[row] + bias),
                }
            }
            for (row, line) in tile.iter().enumerate().take(height) {
                let target = &mut result[row * width + left..][..breadth];
                match target.first_chunk_mut() {
                    Some(target) => *target = *line,
                    None => target.copy_from_slice(&line[..breadth]),
                }
            }
        }
    });
    result
}

/// The argument of the logistic function in the GELU with a tanh: (1 + tanh u) / 2 is that function of 2u.
const GELU: (f32, f32) = (1.595_769_2, 0.044_715);

pub fn activate_row(row: &mut [f32], activation: Activation) {
    let row = row.iter_mut();
    match activation {
        Activation::Relu => row.for_each(|x| *x = if *x < 0.0 { 0.0 } else { *x }),
        Activation::Silu => row.for_each(|x| *x /= 1.0 + exp(-*x)),
        Activation::GeluTanh => row.for_each(|x| *x /= 1.0 + exp(-GELU.0 * (*x + GELU.1 * *x * *x * *x))),
        Activation::Gelu => row.for_each(|x| *x *= normal_cdf(*x)),
    }
}

/// Multiplies each gradient by the activation's slope at its input.
pub fn scale_by_slope(gradients: &mut [f32], inputs: &[f32], activation: Activation) {
    // The slope of x · logistic(u), where u rises by `rise` with x.
    let gated = |x: f32, u: f32, rise: f32| {
        let gate = 1.0 / (1.0 + exp(-u));
        gate + x * gate * (1.0 - gate) * rise
    };
    let pairs = gradients.iter_mut().zip(inputs);
    match activation {
        Activation::Relu => pairs.for_each(|(gradient, &x)| *gradient = if x > 0.0 { *gradient } else { 0.0 }),
        Activation::Silu => pairs.for_each(|(gradient, &x)| *gradient *= gated(x, x, 1.0)),
        Activation::GeluTanh => pairs.for_each(|(gradient, &x)| {
            *gradient *= gated(x, GELU.0 * (x + GELU.1 * x * x * x), GELU.0 * (1.0 + 3.0 * GELU.1 * x * x));
        }),
        Activation::Gelu => {
            pairs.for_each(|(gradient, &x)| *gradient *= normal_cdf(x) + x * 0.398_942_3 * exp(-0.5 * x * x));
        }
    }
}

/// The scale, mask and bias of an attention, which turn a row of products into weights.
struct Scoring<'a> {
    scale: f32,
    mask: &'a [f32],
    mask_rows: usize,
    bias: Option<&'a [f32]>,
    queries: usize,
    keys: usize,
}

impl Scoring<'_> {
    fn with<T>(attend: &Attend, work: impl FnOnce(&Scoring) -> Result<T>) -> Result<T> {
        let ((_, mask_rows, keys), queries) = (attend.mask.dims3()?, attend.queries.dim(2)?);
        let (mask, bias) = (Held::new(attend.mask), attend.bias.map(Held::new));
        let bias = bias.as_ref().map(Held::floats).transpose()?;
        work(&Scoring { scale: attend.scale, mask: mask.floats()?, mask_rows, bias, queries, keys })
    }

    fn mask(&self, batch: usize, query: usize) -> &[f32] {
        &self.mask[(batch * self.mask_rows + query % self.mask_rows) * self.keys..][..self.keys]
    }

    fn weigh(&self, row: &mut [f32], batch: usize, head: usize, query: usize) {
        let scale = self.scale;
        row.iter_mut().zip(self.mask(batch, query)).for_each(|(score, mask)| *score = *score * scale + mask);
        if let Some(bias) = self.bias {
            let bias = &bias[(head * self.queries + query) * self.keys..];
            row.iter_mut().zip(bias).for_each(|(score, bias)| *score += bias);
        }
        softmax(row);
    }
}

/// Turns the products of queries and keys into weights, in place.
pub fn attention_weights(scores: Tensor, attend: &Attend) -> Result<Tensor> {
    let (_, heads, queries, _) = scores.dims4()?;
    Scoring::with(attend, |scoring| {
        overwrite(&scores, |at, row| scoring.weigh(row, at / queries / heads, at / queries % heads, at % queries))
    })?;
    Ok(scores)
}

/// Attention a query at a time, which skips masked keys and reads a cache in place.
pub fn attend(attend: &Attend) -> Result<Tensor> {
    let (batch, heads, count, size) = attend.queries.dims4()?;
    let group = heads / attend.keys.dim(1)?;
    let held = [attend.queries, attend.keys, attend.values].map(Held::new);
    let (queries, keys, values) = (held[0].floats()?, held[1].floats()?, held[2].floats()?);
    let start = |x: &Tensor, batch: usize, head: usize| batch * x.stride()[0] + head * x.stride()[1];
    let mut mixed = vec![0.0; batch * heads * count * size];
    Scoring::with(attend, |scoring| {
        mixed.par_chunks_mut(count * size).enumerate().for_each(|(at, mixed)| {
            let (batch, head) = (at / heads, at % heads);
            let queries = queries[start(attend.queries, batch, head)..].chunks(size);
            let keys = keys[start(attend.keys, batch, head / group)..].chunks_exact(size);
            let values = &values[start(attend.values, batch, head / group)..];
            let mut row = vec![0.0; scoring.keys];
            for (query, (mixed, vector)) in mixed.chunks_mut(size).zip(queries).enumerate() {
                for ((score, key), &mask) in row.iter_mut().zip(keys.clone()).zip(scoring.mask(batch, query)) {
                    *score = if mask == 0.0 { dot(vector, key) } else { 0.0 };
                }
                scoring.weigh(&mut row, batch, head, query);
                mix(&row, values, mixed);
            }
        });
        Ok(())
    })?;
    let mixed = Tensor::from_vec(mixed, (batch, heads, count, size), &Device::Cpu)?;
    Ok(mixed.transpose(1, 2)?.reshape((batch, count, heads * size))?)
}

/// The weighted sum of the rows of `values`.
fn mix(weights: &[f32], values: &[f32], mixed: &mut [f32]) {
    const BLOCK: usize = 2 * LANES;
    let size = mixed.len();
    let rows = weights.iter().zip(values.chunks_exact(size)).filter(|(weight, _)| **weight != 0.0);
    let (blocks, rest) = mixed.as_chunks_mut::<BLOCK>();
    for (at, block) in blocks.iter_mut().enumerate() {
        let mut sums = [0.0; BLOCK];
        for (weight, row) in rows.clone() {
            let row = &row.as_chunks::<BLOCK>().0[at];
            (0..BLOCK).for_each(|lane| sums[lane] += weight * row[lane]);
        }
        *block = sums;
    }
    for (sum, column) in rest.iter_mut().zip(size - size % BLOCK..) {
        *sum = rows.clone().map(|(weight, row)| weight * row[column]).sum();
    }
}

#[inline]
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for (a, b) in a.iter().zip(b) {
        (0..LANES).for_each(|lane| sums[lane] += a[lane] * b[lane]);
    }
    total(sums) + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f32>()
}

/// Kept out of line: seeing the additions across lanes, the compiler shuffles in the caller's loop.
#[inline(never)]
fn total(sums: [f32; LANES]) -> f32 {
    let quarter: [f32; 4] = std::array::from_fn(|at| (sums[at] + sums[at + 4]) + (sums[at + 8] + sums[at + 12]));
    (quarter[0] + quarter[2]) + (quarter[1] + quarter[3])
}

/// Replaces scores by probabilities, and gives the logarithm of the sum of their exponentials.
pub fn softmax(row: &mut [f32]) -> f64 {
    let (blocks, rest) = row.as_chunks::<LANES>();
    let mut peaks = [f32::NEG_INFINITY; LANES];
    for block in blocks {
        (0..LANES).for_each(|lane| peaks[lane] = if block[lane] > peaks[lane] { block[lane] } else { peaks[lane] });
    }
    let peak = peaks.iter().chain(rest).copied().fold(f32::NEG_INFINITY, f32::max);
    row.iter_mut().for_each(|x| *x = exp(*x - peak));
    let (blocks, rest) = row.as_chunks::<LANES>();
    let mut sums = [0.0; LANES];
    for block in blocks {
        (0..LANES).for_each(|lane| sums[lane] += block[lane]);
    }
    let sum = total(sums) + rest.iter().sum::<f32>();
    let share = sum.recip();
    row.iter_mut().for_each(|x| *x *= share);
    f64::from(peak) + f64::from(sum.ln())
}

/// `2ⁿ · eʳ`, with a Taylor series for the small remainder. Far below zero it gives exactly zero,
/// which keeps slow subnormal numbers out of later products.
#[inline]
fn exp(x: f32) -> f32 {
    // Adding this leaves the nearest integer in the low bits.
    const ROUND: f32 = 12_582_912.0;
    let bounded = if x > 60.0 { 60.0 } else { x };
    let bounded = if bounded < -60.0 { -60.0 } else { bounded };
    let shifted = bounded * std::f32::consts::LOG2_E + ROUND;
    let n = shifted - ROUND;
    // ln 2 in two parts, of which the first multiplies exactly.
    let r = bounded - n * (355.0 / 512.0) + n * 2.121_944_4e-4;
    let series =
        1.0 + r * (1.0 + r * (0.5 + r * (1.0 / 6.0 + r * (1.0 / 24.0 + r * (1.0 / 120.0 + r * (1.0 / 720.0))))));
    let power = f32::from_bits((shifted.to_bits() << 23).wrapping_add(1.0_f32.to_bits()));
    if x < -60.0 { 0.0 } else { series * power }
}

/// By Abramowitz and Stegun's formula 7.1.26 for the error function.
#[inline]
fn normal_cdf(x: f32) -> f32 {
    let z = x.abs() * std::f32::consts::FRAC_1_SQRT_2;
    let t = 1.0 / (1.0 + 0.327_591_1 * z);
    let series = t * (0.254_829_6 + t * (-0.284_496_72 + t * (1.421_413_8 + t * (-1.453_152_1 + t * 1.061_405_4))));
    let tail = 0.5 * series * exp(-z * z);
    if x < 0.0 { tail } else { 1.0 - tail }
}
