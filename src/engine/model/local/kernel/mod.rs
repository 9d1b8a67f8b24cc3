//! The CPU's kernels. They work on slices, and know nothing of tensors or models. See `docs/inference.md`.
//!
//! Every sum is taken in an order that depends only on its own terms. So a row's result is the same to the last bit
//! whatever rows are beside it, and however many threads there are.

mod attend;
mod line;
mod packed;
mod product;
pub mod rows;
mod simd;
#[cfg(test)]
mod tests;
mod tile;

pub use attend::{Attention, Keys, Seen, View};
pub use line::Line;
pub use packed::{Kind, Packed};
pub use product::{BAND, Input, Output, products};
pub use tile::{MOST_ROWS, evenly};

/// Matrices are cut into square blocks with this side.
pub const SIDE: usize = 32;
