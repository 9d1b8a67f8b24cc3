//! Functions of a row of numbers.

use super::SIDE;
use super::simd::{Simd, widest};

#[derive(Clone, Copy)]
pub enum Activation {
    Relu,
    Gelu,
    GeluTanh,
    Silu,
}

/// Adding this leaves the nearest integer in the low bits.
pub(super) const ROUND: f32 = 12_582_912.0;
/// The argument of the logistic function in the GELU with a tanh: (1 + tanh u) / 2 is that function of 2u.
const GELU: (f32, f32) = (1.595_769_2, 0.044_715);

/// Replaces each value by an expression of it, and of the value beside it in another row.
macro_rules! change {
    ($row:expr, |$simd:ident, $x:ident| $new:expr) => {
        widest!($simd => for value in $row.iter_mut() {
            let $x = *value;
            *value = $new;
        })
    };
    ($row:expr, $other:expr, |$simd:ident, $x:ident, $y:ident| $new:expr) => {
        widest!($simd => for (value, &$y) in $row.iter_mut().zip($other) {
            let $x = *value;
            *value = $new;
        })
    };
}

pub fn activate(row: &mut [f32], activation: Activation) {
    match activation {
        Activation::Relu => change!(row, |simd, x| if x < 0.0 { 0.0 } else { x }),
        Activation::Silu => change!(row, |simd, x| x / (1.0 + exp(simd, -x))),
        Activation::GeluTanh => change!(row, |simd, x| x / (1.0 + exp(simd, -GELU.0 * (x + GELU.1 * x * x * x)))),
        Activation::Gelu => change!(row, |simd, x| x * normal_cdf(simd, x)),
    }
}

/// Multiplies each gradient by the activation's slope at its input.
pub fn scale_by_slope(gradients: &mut [f32], inputs: &[f32], activation: Activation) {
    /// The slope of x · logistic(u), where u rises by `rise` with x.
    #[inline(always)]
    fn gated(simd: impl Simd, x: f32, u: f32, rise: f32) -> f32 {
        let gate = 1.0 / (1.0 + exp(simd, -u));
        gate + x * gate * (1.0 - gate) * rise
    }
    match activation {
        Activation::Relu => change!(gradients, inputs, |simd, gradient, x| if x > 0.0 { gradient } else { 0.0 }),
        Activation::Silu => change!(gradients, inputs, |simd, gradient, x| gradient * gated(simd, x, x, 1.0)),
        Activation::GeluTanh => change!(gradients, inputs, |simd, gradient, x| {
            gradient * gated(simd, x, GELU.0 * (x + GELU.1 * x * x * x), GELU.0 * (1.0 + 3.0 * GELU.1 * x * x))
        }),
        Activation::Gelu => change!(gradients, inputs, |simd, gradient, x| {
            gradient * (normal_cdf(simd, x) + x * 0.398_942_3 * exp(simd, -0.5 * x * x))
        }),
    }
}

/// Replaces each value by a small function of it and of the value beside it.
pub fn combine(row: &mut [f32], other: &[f32], function: impl Fn(f32, f32) -> f32) {
    change!(row, other, |simd, x, y| function(x, y));
}

/// Layer normalisation, or without a bias, root-mean-square normalisation.
pub fn normalise(row: &mut [f32], weights: &[f32], bias: Option<&[f32]>, epsilon: f32) {
    widest!(simd => {
        let count = row.len() as f32;
        if bias.is_some() {
            let mean = sum(simd, row) / count;
            for x in row.iter_mut() {
                *x -= mean;
            }
        }
        let scale = (dot_in(simd, row, row) / count + epsilon).sqrt().recip();
        for (x, weight) in row.iter_mut().zip(weights) {
            *x = *x * scale * weight;
        }
        for (x, bias) in row.iter_mut().zip(bias.unwrap_or_default()) {
            *x += bias;
        }
    });
}

/// Rotates the pairs of each head of a row. A pair is two neighbours, or else lies half a head apart.
pub fn rotate(row: &mut [f32], cos: &[f32], sin: &[f32], neighbours: bool) {
    widest! {
        for head in row.chunks_exact_mut(2 * cos.len()) {
            if neighbours {
                for ([a, b], (cos, sin)) in head.as_chunks_mut().0.iter_mut().zip(cos.iter().zip(sin)) {
                    (*a, *b) = (*a * cos - *b * sin, *a * sin + *b * cos);
                }
            } else {
                let (firsts, seconds) = head.split_at_mut(cos.len());
                for ((a, b), (cos, sin)) in firsts.iter_mut().zip(seconds).zip(cos.iter().zip(sin)) {
                    (*a, *b) = (*a * cos - *b * sin, *a * sin + *b * cos);
                }
            }
        }
    }
}

pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    widest!(simd => dot_in(simd, a, b))
}

#[inline(always)]
fn dot_in<S: Simd>(simd: S, a: &[f32], b: &[f32]) -> f32 {
    let (length, mut sums) = (a.len().min(b.len()), [simd.splat(0.0); 2]);
    for (a, b) in a.chunks_exact(2 * S::LANES).zip(b.chunks_exact(2 * S::LANES)) {
        sums[0] = simd.mul_add(simd.load(a), simd.load(b), sums[0]);
        sums[1] = simd.mul_add(simd.load(&a[S::LANES..]), simd.load(&b[S::LANES..]), sums[1]);
    }
    let rest = (length - length % (2 * S::LANES)..length).map(|at| a[at] * b[at]);
    simd.total(simd.mul_add(sums[0], simd.splat(1.0), sums[1])) + rest.sum::<f32>()
}

#[inline(always)]
pub(super) fn sum<S: Simd>(simd: S, row: &[f32]) -> f32 {
    let (parts, one, mut sums) = (row.chunks_exact(2 * S::LANES), simd.splat(1.0), [simd.splat(0.0); 2]);
    let rest = parts.remainder().iter().sum::<f32>();
    for part in parts {
        sums[0] = simd.mul_add(simd.load(part), one, sums[0]);
        sums[1] = simd.mul_add(simd.load(&part[S::LANES..]), one, sums[1]);
    }
    simd.total(simd.mul_add(sums[0], one, sums[1])) + rest
}

/// Replaces each value by the exponential of how far it is above `peak`, and gives the sum of those.
#[inline(always)]
pub(super) fn powers(simd: impl Simd, row: &mut [f32], peak: f32) -> f32 {
    let (strips, rest) = row.as_chunks_mut::<SIDE>();
    for strip in strips {
        for x in strip {
            *x = exp(simd, *x - peak);
        }
    }
    for x in rest {
        *x = exp(simd, *x - peak);
    }
    sum(simd, row)
}

/// It may pass over a value that is no number.
#[inline(always)]
pub(super) fn largest<S: Simd>(simd: S, row: &[f32]) -> f32 {
    let (parts, mut peaks) = (row.chunks_exact(2 * S::LANES), simd.splat(f32::NEG_INFINITY));
    let rest = parts.remainder().iter().copied().fold(f32::NEG_INFINITY, f32::max);
    for part in parts {
        peaks = simd.max(peaks, simd.max(simd.load(part), simd.load(&part[S::LANES..])));
    }
    simd.peak(peaks).max(rest)
}

/// The logarithm of the sum of the exponentials.
pub fn log_sum_exp(row: &[f32]) -> f64 {
    widest!(simd => {
        let (peak, mut buffer, mut total) = (largest(simd, row), [0.0; 512], 0.0);
        for part in row.chunks(buffer.len()) {
            buffer[..part.len()].copy_from_slice(part);
            total += f64::from(powers(simd, &mut buffer[..part.len()], peak));
        }
        f64::from(peak) + total.ln()
    })
}

/// Replaces scores by probabilities, and gives the logarithm of the sum of their exponentials.
pub fn softmax(row: &mut [f32]) -> f64 {
    widest!(simd => {
        let peak = largest(simd, row);
        let total = powers(simd, row, peak);
        let share = total.recip();
        for x in row.iter_mut() {
            *x *= share;
        }
        f64::from(peak) + f64::from(total.ln())
    })
}

/// The places of the `count` largest values, largest first. Of equals, the earlier comes first.
pub fn best(row: &[f32], count: usize) -> Vec<u32> {
    const PART: usize = 64;
    let (mut best, mut least) = (Vec::<u32>::with_capacity(count + 1), f32::NEG_INFINITY);
    widest! {
        for (part, values) in row.chunks(PART).enumerate() {
            // Few parts hold anything, and this test of a whole one is a handful of instructions.
            if !values.iter().fold(false, |any, &value| any | (value > least)) {
                continue;
            }
            for (&value, place) in values.iter().zip((part * PART) as u32..) {
                if value > least {
                    best.insert(best.partition_point(|&other| row[other as usize] >= value), place);
                    best.truncate(count);
                    least = best.get(count - 1).map_or(least, |&last| row[last as usize]);
                }
            }
        }
    }
    best
}

/// `2ⁿ · eʳ`, with a Taylor series for the small remainder. Far below zero it gives exactly zero,
/// which keeps slow subnormal numbers out of later products.
#[inline(always)]
fn exp(simd: impl Simd, x: f32) -> f32 {
    let bounded = if x > 60.0 { 60.0 } else { x };
    let bounded = if bounded < -60.0 { -60.0 } else { bounded };
    let shifted = simd.fused(bounded, std::f32::consts::LOG2_E, ROUND);
    let n = shifted - ROUND;
    // ln 2 in two parts, of which the first multiplies exactly.
    let r = simd.fused(n, 2.121_944_4e-4, simd.fused(n, -355.0 / 512.0, bounded));
    let series = polynomial(simd, r, [1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0]);
    let power = f32::from_bits((shifted.to_bits() << 23).wrapping_add(1.0_f32.to_bits()));
    if x < -60.0 { 0.0 } else { series * power }
}

/// By Abramowitz and Stegun's formula 7.1.26 for the error function.
#[inline(always)]
fn normal_cdf(simd: impl Simd, x: f32) -> f32 {
    let t = 1.0 / simd.fused(x.abs(), 0.327_591_1 * std::f32::consts::FRAC_1_SQRT_2, 1.0);
    let series = polynomial(simd, t, [1.061_405_4, -1.453_152_1, 1.421_413_8, -0.284_496_72, 0.254_829_6]);
    let tail = (0.5 * t * series) * exp(simd, -0.5 * x * x);
    if x < 0.0 { tail } else { 1.0 - tail }
}

/// The highest power's coefficient comes first.
#[inline(always)]
fn polynomial<const N: usize>(simd: impl Simd, x: f32, coefficients: [f32; N]) -> f32 {
    let mut value = coefficients[0];
    for &coefficient in &coefficients[1..] {
        value = simd.fused(value, x, coefficient);
    }
    value
}
