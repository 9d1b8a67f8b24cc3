//! Products of rows with packed matrices, cut to fit the caches and shared among the threads.

use super::SIDE;
use super::packed::{Packed, Panels, filled};
use super::rows::{Activation, activate};
use super::simd::{Level, Simd, with};
use super::tile::{self, Ahead, ByteStrip, MOST_ROWS, STRETCH, Strip, Tile, Weights, evenly};
use rayon::prelude::*;
use std::borrow::Cow;
use std::ops::Range;

/// The most rows that share one reading of the weights.
pub const BAND: usize = 192;
/// The bytes of a band's inputs and of a panel that are worked on at a time, so that both stay in the second cache.
const AT_A_TIME: usize = 448 << 10;
/// Rows that lie a multiple of this many strips apart fall into one set of the first cache, and push each other out.
const CLASHING: usize = 32;
/// Several, so that a thread that is slowed down does less.
const TASKS_A_THREAD: usize = 4;
/// The fewest blocks times rows that are worth a task.
const GRAIN: usize = 64;

#[derive(Clone, Copy)]
pub enum Input<'a> {
    /// A row for each row of the result.
    Rows(&'a [f32]),
    /// A row for each input.
    Columns(&'a [f32]),
}

pub struct Output<'a> {
    pub matrix: &'a Packed,
    pub bias: Option<&'a [f32]>,
    pub activation: Option<Activation>,
}

impl<'a> From<&'a Packed> for Output<'a> {
    fn from(matrix: &'a Packed) -> Self {
        Self { matrix, bias: None, activation: None }
    }
}

/// The products of one input with several matrices, each as [row][output].
pub fn products(x: Input, outputs: &[Output]) -> Vec<Vec<f32>> {
    products_at(Level::best(), x, outputs)
}

pub fn products_at(level: Level, x: Input, outputs: &[Output]) -> Vec<Vec<f32>> {
    let (Input::Rows(values) | Input::Columns(values)) = x;
    let Some(inputs) = outputs.first().map(|output| output.matrix.inputs) else { return Vec::new() };
    assert!(outputs.iter().all(|output| output.matrix.inputs == inputs) && values.len().is_multiple_of(inputs));
    let rows = values.len() / inputs;
    let mut results: Vec<_> = outputs.iter().map(|output| vec![0.0; rows * output.matrix.outputs]).collect();
    let (height, count) = (evenly(rows.div_ceil(MOST_ROWS), BAND / MOST_ROWS) * MOST_ROWS, outputs.len());
    let mut bands: Vec<_> = (0..rows).step_by(height).map(|top| (top, Vec::with_capacity(count))).collect();
    for (result, output) in results.iter_mut().zip(outputs) {
        let parts = result.chunks_mut(height * output.matrix.outputs);
        bands.iter_mut().zip(parts).for_each(|((_, parts), part)| parts.push(part));
    }
    let tasks = (TASKS_A_THREAD * rayon::current_num_threads()).div_ceil(bands.len().max(1));
    bands.into_par_iter().for_each(|(top, parts)| {
        Band::new(level, x, inputs, top..rows.min(top + height), outputs).multiply(outputs, parts, tasks);
    });
    results
}

/// Some rows, in the forms that the matrices need.
struct Band<'a> {
    level: Level,
    rows: usize,
    /// The blocks in a row.
    depth: usize,
    floats: Cow<'a, [Strip]>,
    bytes: Vec<ByteStrip>,
}

/// Some panels of one matrix, and their part of each row of the result.
struct Task<'a> {
    output: &'a Output<'a>,
    panels: Range<usize>,
    rows: Vec<&'a mut [f32]>,
}

impl<'a> Band<'a> {
    fn new(level: Level, x: Input<'a>, inputs: usize, rows: Range<usize>, outputs: &[Output]) -> Self {
        let (in_bytes, depth) =
            (|output: &Output| matches!(output.matrix.panels, Panels::Int8(_)), inputs.div_ceil(SIDE));
        let clashes = depth.is_multiple_of(CLASHING) && !outputs.iter().all(in_bytes);
        let (count, stride) = (rows.len(), depth | 1);
        let floats = match x {
            Input::Rows(values) if inputs.is_multiple_of(SIDE) && !clashes => {
                Cow::Borrowed(&values.as_chunks().0[rows.start * depth..rows.end * depth])
            }
            Input::Rows(values) => {
                let mut strips = Vec::with_capacity(count * stride);
                for row in values.chunks(inputs).skip(rows.start).take(count) {
                    strips.extend(row.chunks(SIDE).map(filled));
                    strips.resize(strips.len() + stride - depth, Strip::default());
                }
                Cow::Owned(strips)
            }
            Input::Columns(values) => {
                let mut strips = vec![Strip::default(); count * stride];
                for (input, row) in values.chunks(values.len() / inputs).enumerate() {
                    let column = strips.as_flattened_mut()[input..].iter_mut().step_by(stride * SIDE);
                    column.zip(&row[rows.clone()]).for_each(|(to, from)| *to = *from);
                }
                Cow::Owned(strips)
            }
        };
        let mut bytes = Vec::new();
        if outputs.iter().any(in_bytes) {
            bytes.resize(floats.len(), ByteStrip::default());
            bytes.par_chunks_mut(1024).zip(floats.par_chunks(1024)).for_each(|(bytes, floats)| {
                with!(level, simd => round(simd, floats, bytes));
            });
        }
        Self { level, rows: count, depth, floats, bytes }
    }

    fn multiply(&self, outputs: &[Output], parts: Vec<&mut [f32]>, tasks: usize) {
        let panels = |output: &Output| output.matrix.outputs.div_ceil(SIDE);
        let each = outputs.iter().map(panels).sum::<usize>().div_ceil(tasks).max(GRAIN / (self.rows * self.depth));
        let mut tasks = Vec::new();
        for (output, part) in outputs.iter().zip(parts) {
            let (first, all, each) = (tasks.len(), panels(output), evenly(panels(output), each));
            let task = |left| Task { output, panels: left..all.min(left + each), rows: Vec::with_capacity(self.rows) };
            tasks.extend((0..all).step_by(each).map(task));
            for row in part.chunks_mut(output.matrix.outputs) {
                tasks[first..].iter_mut().zip(row.chunks_mut(each * SIDE)).for_each(|(task, row)| task.rows.push(row));
            }
        }
        tasks.into_par_iter().with_max_len(1).for_each(|task| match &task.output.matrix.panels {
            Panels::F32(blocks) => self.work(&self.floats, blocks, task),
            Panels::F16(blocks) => self.work(&self.floats, blocks, task),
            Panels::Bf16(blocks) => self.work(&self.floats, blocks, task),
            Panels::Int8(blocks) => self.work(&self.bytes, blocks, task),
        });
    }

    fn work<B: Weights>(&self, strips: &[B::Strip], blocks: &[B], Task { output, panels, mut rows }: Task) {
        let (depth, height) = (self.depth, tile::height::<B>(self.level, self.rows));
        let tiles = self.rows.div_ceil(height);
        let step = (AT_A_TIME / STRETCH / (self.rows * size_of::<B::Strip>() + size_of::<B>())).max(1) * STRETCH;
        let part = |panel: usize, from: usize| {
            blocks.get(panel * depth + from..panel * depth + depth.min(from + step)).unwrap_or_default()
        };
        let stride = strips.len() / self.rows;
        let multiply = |rows: &mut [&mut [f32]], left: usize, panel: usize, from: usize| {
            let goes_back = panel + 1 == panels.end && from + step < depth;
            let next = if goes_back { part(panels.start, from + step) } else { part(panel + 1, from) };
            let bias = (from == 0).then(|| output.bias.map_or([0.0; SIDE], |bias| filled(&bias[panel * SIDE..])));
            for (at, (sums, ahead)) in rows.chunks_mut(height).zip(Ahead::shares(next, tiles)).enumerate() {
                let strips = &strips[at * height * stride + from..];
                Tile { strips, stride, sums, left, start: bias.as_ref(), ahead }
                    .multiply(self.level, part(panel, from).iter());
            }
        };
        // A matrix's last panel may be wider than what is left of the rows.
        let whole = rows[0].len() / SIDE;
        let mut edge = vec![0.0; if whole < panels.len() { self.rows * SIDE } else { 0 }];
        for from in (0..depth).step_by(step) {
            for (at, panel) in panels.clone().enumerate() {
                match at < whole {
                    true => multiply(&mut rows, at * SIDE, panel, from),
                    false => multiply(&mut edge.chunks_mut(SIDE).collect::<Vec<_>>(), 0, panel, from),
                }
            }
        }
        for (row, edge) in rows.iter_mut().zip(edge.chunks(SIDE)) {
            row[whole * SIDE..].iter_mut().zip(edge).for_each(|(to, from)| *to = *from);
        }
        if let Some(activation) = output.activation {
            rows.into_iter().for_each(|row| activate(row, activation));
        }
    }
}

fn round<S: Simd>(simd: S, floats: &[Strip], bytes: &mut [ByteStrip]) {
    simd.run(
        #[inline(always)]
        || {
            for (bytes, floats) in bytes.iter_mut().zip(floats) {
                *bytes = ByteStrip::new(simd, floats);
                if S::WIDENS {
                    bytes.widen();
                }
            }
        },
    );
}
