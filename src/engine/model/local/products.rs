//! Dot products of many vectors with many, on the CPU.

use crate::engine::Result;
use candle_core::{Device, Tensor};

/// Each of `rows` with each of `columns`, a row at a time. Both hold vectors of this width, end to end.
pub fn products(rows: &[f32], columns: &[f32], width: usize) -> Result<Vec<f32>> {
    let matrix = |vectors: &[f32]| Tensor::from_slice(vectors, (vectors.len() / width, width), &Device::Cpu);
    Ok(matrix(rows)?.matmul(&matrix(columns)?.t()?)?.flatten_all()?.to_vec1()?)
}
