//! Putting sequences of different lengths together.

use super::kernel::BAND;
use super::nn::{Keeping, Sight};
use crate::engine::{Error, Result};
use candle_core::{Device, Tensor};
use rayon::prelude::*;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// The padded tokens of one pass through an encoder. On the CPU, more would only overflow its caches.
pub fn tokens_a_pass(device: &Device) -> usize {
    if device.is_cpu() { 2 * BAND } else { 16_384 }
}

/// The places of the sequences, longest first, so that neighbours need little padding.
pub fn longest_first(lengths: &[usize]) -> Vec<usize> {
    let mut order: Vec<_> = (0..lengths.len()).collect();
    order.sort_by_key(|&at| std::cmp::Reverse(lengths[at]));
    order
}

/// Cuts `items` into runs, each of one item or of as many as `budget` holds when all cost as much as the dearest.
pub fn runs<T>(mut items: &[T], budget: usize, cost: impl Fn(&T) -> usize) -> Vec<&[T]> {
    let mut runs = Vec::new();
    while !items.is_empty() {
        let mut dearest = 0;
        let fitting = items.iter().zip(1..).take_while(|&(item, count)| {
            dearest = cost(item).max(dearest);
            dearest.saturating_mul(count) <= budget
        });
        let (run, rest) = items.split_at(fitting.count().max(1));
        runs.push(run);
        items = rest;
    }
    runs
}

pub fn lengths(rows: &[&[u32]]) -> Vec<usize> {
    rows.iter().map(|row| row.len()).collect()
}

/// The rows as a matrix, filled with zeros on the right.
pub fn padded(rows: &[&[u32]], device: &Device) -> Result<Tensor> {
    let width = lengths(rows).into_iter().max().unwrap_or(0);
    let ids = rows.iter().flat_map(|row| row.iter().copied().chain(std::iter::repeat(0)).take(width));
    Ok(Tensor::from_vec(ids.collect(), (rows.len(), width), device)?)
}

/// The tokens of an encoder's pass, and what they see. For the kernels they are one row, with no padding.
pub fn together(rows: &[&[u32]], keeping: Keeping, device: &Device) -> Result<(Tensor, Sight)> {
    let lengths = lengths(rows);
    if !keeping.pads() {
        return Ok((padded(&[&rows.concat()], device)?, Sight::whole(lengths.iter().copied(), &lengths)));
    }
    let ids = padded(rows, device)?;
    let sight = Sight::whole(std::iter::repeat(ids.dim(1)?), &lengths);
    Ok((ids, sight))
}

/// Does independent runs, and gives their results in order. On the CPU up to `at_once` threads each take their own, which
/// stays in that core's cache and waits for no other. A thread that has none helps the others with theirs.
pub fn passes<T: Sync, R: Send>(
    runs: &[&[T]],
    at_once: usize,
    device: &Device,
    pass: impl Fn(&[T]) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    if !device.is_cpu() {
        return fitting(runs, pass);
    }
    let (next, threads) = (AtomicUsize::new(0), at_once.min(runs.len()).clamp(1, rayon::current_num_threads()));
    let take_runs = |_| {
        let taken = std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|&at| at < runs.len());
        let done = taken.map(|at| Ok((at, pass(runs[at])?))).collect::<Result<Vec<_>>>();
        done.inspect_err(|_| next.store(runs.len(), Relaxed))
    };
    let done = (0..threads).into_par_iter().with_max_len(1).map(take_runs).collect::<Result<Vec<_>>>()?;
    let mut done: Vec<_> = done.into_iter().flatten().collect();
    done.sort_by_key(|&(at, _)| at);
    Ok(done.into_iter().map(|(_, result)| result).collect())
}

/// Does the runs in turn. One that is too large for a GPU's memory is cut in half, and so are the later
/// ones, since runs are made to cost about the same.
fn fitting<T, R>(runs: &[&[T]], mut work: impl FnMut(&[T]) -> Result<R>) -> Result<Vec<R>> {
    let (mut results, mut halvings) = (Vec::new(), 0);
    for run in runs {
        let mut rest = *run;
        while !rest.is_empty() {
            let (part, later) = rest.split_at(run.len().div_ceil(1 << halvings).min(rest.len()));
            match work(part) {
                Err(Error::GpuFull) if part.len() > 1 => halvings += 1,
                result => (_, rest) = (results.push(result?), later),
            }
        }
    }
    Ok(results)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_that_fills_the_memory_is_halved_until_it_fits_or_is_one_item() {
        let (items, mut failures): (Vec<_>, _) = ((0..16).collect(), 0);
        let mut within = |room: usize| {
            fitting(&[&items[..9], &items[9..]], |part| {
                failures += usize::from(part.len() > room);
                let full = || candle_core::Error::msg("DriverError(CUDA_ERROR_OUT_OF_MEMORY)").into();
                (part.len() <= room).then(|| part.to_vec()).ok_or_else(full)
            })
        };
        let parts = within(3).unwrap();
        assert_eq!((parts.concat(), parts.len()), (items.clone(), 7));
        assert!(within(0).unwrap_err().to_string().contains("ran out of memory"));
        assert_eq!(failures, 2 + 5);
    }
}
