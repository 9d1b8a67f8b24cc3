//! A matrix of weights, laid out once in the order in which products read it.

use super::SIDE;
use super::simd::widest;
use super::tile::{Block, ByteBlock, ByteStrip, Element, Strip};
use half::{bf16, f16};
use rayon::prelude::*;

/// Of a block of Q8_0 in a file: its scale, and then its bytes.
const Q8_0_BYTES: usize = 2 + SIDE;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    F32,
    F16,
    Bf16,
    Int8,
}

/// A panel has 32 outputs, and a block for each 32 inputs. Panel follows panel, and the edges are filled with zeros.
pub enum Panels {
    F32(Vec<Block<f32>>),
    F16(Vec<Block<f16>>),
    Bf16(Vec<Block<bf16>>),
    Int8(Vec<ByteBlock>),
}

pub struct Packed {
    pub inputs: usize,
    pub outputs: usize,
    pub(super) panels: Panels,
}

impl Packed {
    /// With room for so many outputs, and none yet.
    pub fn empty(kind: Kind, inputs: usize, outputs: usize) -> Self {
        let blocks = inputs.div_ceil(SIDE) * outputs.div_ceil(SIDE);
        let panels = match kind {
            Kind::F32 => Panels::F32(Vec::with_capacity(blocks)),
            Kind::F16 => Panels::F16(Vec::with_capacity(blocks)),
            Kind::Bf16 => Panels::Bf16(Vec::with_capacity(blocks)),
            Kind::Int8 => Panels::Int8(Vec::with_capacity(blocks)),
        };
        Self { inputs, outputs: 0, panels }
    }

    /// From a row for each output.
    pub fn of_rows(kind: Kind, rows: &[f32], inputs: usize) -> Self {
        let mut packed = Self::empty(kind, inputs, rows.len() / inputs);
        packed.push(rows);
        packed
    }

    /// From a row for each input.
    pub fn of_columns(columns: &[f32], outputs: usize) -> Self {
        let (inputs, panels) = (columns.len() / outputs, outputs.div_ceil(SIDE));
        let depth = inputs.div_ceil(SIDE);
        let block = |at: usize| {
            let (mut block, left) = (Block::default(), at / depth * SIDE);
            for (to, from) in block.0.iter_mut().zip(columns[at % depth * SIDE * outputs..].chunks(outputs)) {
                *to = filled(&from[left..]);
            }
            block
        };
        Self { inputs, outputs, panels: Panels::F32((0..panels * depth).into_par_iter().map(block).collect()) }
    }

    /// Adds outputs, from a row for each. Every call but the last must give a multiple of 32.
    pub fn push(&mut self, rows: &[f32]) {
        let inputs = self.inputs;
        self.count(rows.len() / inputs);
        match &mut self.panels {
            Panels::F32(blocks) => extend(blocks, rows, inputs, SIDE, set_floats),
            Panels::F16(blocks) => extend(blocks, rows, inputs, SIDE, set_floats),
            Panels::Bf16(blocks) => extend(blocks, rows, inputs, SIDE, set_floats),
            Panels::Int8(blocks) => extend(blocks, rows, inputs, SIDE, |block, output, values| {
                let strip = widest!(simd => ByteStrip::new(simd, &filled(values)));
                block.set(output, f16::from_f32(strip.scale), &strip.bytes);
            }),
        }
    }

    /// The same from Q8_0 as a GGUF file has it, for a matrix of [`Kind::Int8`].
    pub fn push_q8_0(&mut self, rows: &[u8]) {
        let length = self.inputs.div_ceil(SIDE) * Q8_0_BYTES;
        self.count(rows.len() / length);
        let Panels::Int8(blocks) = &mut self.panels else { unreachable!("Q8_0 for a matrix of floats") };
        extend(blocks, rows, length, Q8_0_BYTES, |block, output, bytes| {
            block.set(output, f16::from_le_bytes([bytes[0], bytes[1]]), &bytes[2..]);
        });
    }

    fn count(&mut self, outputs: usize) {
        assert!(self.outputs.is_multiple_of(SIDE), "the last panel has been packed");
        self.outputs += outputs;
    }

    /// What a product with this matrix rounds away from its input, if anything.
    pub fn rounded_away(&self, x: &[f32]) -> Option<Vec<f32>> {
        let Panels::Int8(_) = self.panels else { return None };
        let lost = |values: &[f32]| {
            let (values, count) = (filled(values), values.len());
            let strip = widest!(simd => ByteStrip::new(simd, &values));
            (0..count).map(move |at| values[at] - f32::from(strip.bytes[at].cast_signed()) * strip.scale)
        };
        Some(x.chunks(self.inputs).flat_map(|row| row.chunks(SIDE)).flat_map(lost).collect())
    }

    /// Appends one output's weights, which is how an embedding is looked up.
    pub fn row(&self, output: usize, to: &mut Vec<f32>) {
        fn floats<T: Element>(blocks: &[Block<T>], column: usize, to: &mut Vec<f32>) {
            blocks.iter().for_each(|block| to.extend(block.0.iter().map(|weights| weights[column].into())));
        }
        let (depth, end) = (self.inputs.div_ceil(SIDE), to.len() + self.inputs);
        let (panel, column) = (output / SIDE * depth..(output / SIDE + 1) * depth, output % SIDE);
        match &self.panels {
            Panels::F32(blocks) => floats(&blocks[panel], column, to),
            Panels::F16(blocks) => floats(&blocks[panel], column, to),
            Panels::Bf16(blocks) => floats(&blocks[panel], column, to),
            Panels::Int8(blocks) => blocks[panel].iter().for_each(|block| to.extend(block.get(column))),
        }
        to.truncate(end);
    }
}

/// Adds the panels of rows of `length`, each `step` of which `set` puts into a block as one of its outputs.
fn extend<B: Default + Send, T: Sync>(
    blocks: &mut Vec<B>,
    rows: &[T],
    length: usize,
    step: usize,
    set: impl Fn(&mut B, usize, &[T]) + Sync,
) {
    let (depth, panels) = (length.div_ceil(step), rows.len().div_ceil(SIDE * length));
    blocks.par_extend((0..panels * depth).into_par_iter().with_min_len(16).map(|at| {
        let (mut block, start) = (B::default(), at % depth * step);
        for (output, row) in rows[at / depth * SIDE * length..].chunks(length).take(SIDE).enumerate() {
            set(&mut block, output, &row[start..length.min(start + step)]);
        }
        block
    }));
}

/// Makes up to 32 values one of a block's outputs.
#[inline]
pub fn set_floats<T: Element>(block: &mut Block<T>, output: usize, values: &[f32]) {
    let mut narrow = [T::default(); SIDE];
    T::narrow(&filled(values), &mut narrow);
    block.0.iter_mut().zip(narrow).for_each(|(weights, value)| weights[output % SIDE] = value);
}

/// The first 32 values, with zeros for any that are lacking.
#[inline(always)]
pub fn filled(values: &[f32]) -> Strip {
    #[cold]
    fn short(values: &[f32]) -> Strip {
        std::array::from_fn(|at| values.get(at).copied().unwrap_or(0.0))
    }
    values.first_chunk().copied().unwrap_or_else(|| short(values))
}
