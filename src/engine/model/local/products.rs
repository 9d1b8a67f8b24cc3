//! Dot products of many vectors with many, on the CPU.

use super::nn::cpu::Held;
use crate::engine::Result;
use candle_core::{Device, Tensor};
use rayon::prelude::*;

/// So many columns are multiplied at a time, so that their copy and their products stay in the CPU's cache.
const TILE: usize = 512;

/// Fills `found` with each of `rows` times each of `columns`, a row at a time. Both hold vectors of this width, end to end.
pub fn products(rows: &[f32], columns: &[f32], width: usize, found: &mut Vec<f32>) -> Result<()> {
    let matrix = |vectors: &[f32]| Tensor::from_slice(vectors, (vectors.len() / width, width), &Device::Cpu);
    let (left, count) = (matrix(rows)?, columns.len() / width);
    found.resize(rows.len() / width * count, 0.0);
    for (number, tile) in columns.chunks(TILE * width).enumerate() {
        let product = left.matmul(&matrix(tile)?.t()?)?;
        let held = Held::new(&product);
        let parts = found.par_chunks_mut(count).zip(held.floats()?.par_chunks(tile.len() / width));
        parts.for_each(|(row, part)| row[number * TILE..][..part.len()].copy_from_slice(part));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tiles_join_up_in_a_buffer_that_held_something_else() {
        let columns: Vec<_> = (0..2 * TILE + 7).flat_map(|at| [at as f32, 1.0]).collect();
        let mut found = vec![f32::NAN; 9 * TILE];
        products(&[1.0, 0.0, 2.0, 3.0], &columns, 2, &mut found).unwrap();
        let places = (0..2 * TILE + 7).map(|at| at as f32);
        assert_eq!(found, places.clone().chain(places.map(|at| 2.0 * at + 3.0)).collect::<Vec<_>>());
    }
}
