//! Dot products of many vectors with many, on the CPU.

use super::kernel::{self, Input, Kind, Packed};
use rayon::prelude::*;

/// So many columns are multiplied at a time, so that their packed copy and their products stay in the CPU's cache.
const TILE: usize = 512;

/// Fills `found` with each of `rows` times each of `columns`, a row at a time. Both hold vectors of this width, end to end.
pub fn products(rows: &[f32], columns: &[f32], width: usize, found: &mut Vec<f32>) {
    let count = columns.len() / width;
    found.resize(rows.len() / width * count, 0.0);
    let mut tiles: Vec<_> = columns.chunks(TILE * width).map(|tile| (tile, Vec::new())).collect();
    for row in found.chunks_mut(count.max(1)) {
        tiles.iter_mut().zip(row.chunks_mut(TILE)).for_each(|((_, parts), part)| parts.push(part));
    }
    tiles.into_par_iter().for_each(|(tile, parts)| {
        let product = kernel::products(Input::Rows(rows), &[(&Packed::of_rows(Kind::F32, tile, width)).into()]);
        parts.into_iter().zip(product[0].chunks(tile.len() / width)).for_each(|(to, from)| to.copy_from_slice(from));
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tiles_join_up_in_a_buffer_that_held_something_else() {
        let columns: Vec<_> = (0..2 * TILE + 7).flat_map(|at| [at as f32, 1.0]).collect();
        let mut found = vec![f32::NAN; 9 * TILE];
        products(&[1.0, 0.0, 2.0, 3.0], &columns, 2, &mut found);
        let places = (0..2 * TILE + 7).map(|at| at as f32);
        assert_eq!(found, places.clone().chain(places.map(|at| 2.0 * at + 3.0)).collect::<Vec<_>>());
    }
}
