//! Lends the storage of f32 tensors on the CPU to the kernels. candle's own operations there use one core, copy their
//! operands, or call the C library for each element.

use crate::engine::Result;
use crate::engine::model::local::kernel::rows;
use candle_core::{CpuStorage, D, DType, InplaceOp1, Layout, Storage, Tensor};
use rayon::prelude::*;
use std::ops::{Deref, Range};

/// The fewest elements that are worth handing to another thread.
const GRAIN: usize = 1 << 14;

pub fn suits(x: &Tensor) -> bool {
    x.device().is_cpu() && x.dtype() == DType::F32 && !x.track_op()
}

/// A tensor's storage, locked for reading.
pub struct Held<'a>(Box<dyn Deref<Target = Storage> + 'a>, Option<Range<usize>>);

impl<'a> Held<'a> {
    pub fn new(x: &'a Tensor) -> Self {
        let (storage, layout) = x.storage_and_layout();
        Self(Box::new(storage), layout.contiguous_offsets().map(|(start, end)| start..end))
    }

    pub fn floats(&self) -> candle_core::Result<&[f32]> {
        let (Storage::Cpu(storage), Some(elements)) = (&**self.0, &self.1) else {
            candle_core::bail!("expected a contiguous tensor on the CPU")
        };
        Ok(&storage.as_slice()?[elements.clone()])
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
    let other = held.floats()?;
    overwrite(x, |at, row| rows::combine(row, &other[at * row.len() % other.len()..], &function))
}

pub fn copied(x: &Tensor) -> Result<Vec<f32>> {
    Ok(x.detach().flatten_all()?.to_vec1()?)
}

/// A copy of a tensor's values in which `change` has been at each row.
pub fn changed(x: &Tensor, change: impl Fn(usize, &mut [f32]) + Sync) -> Result<Vec<f32>> {
    let mut values = copied(x)?;
    each_row(&mut values, x.dim(D::Minus1)?, change);
    Ok(values)
}

pub fn like(x: &Tensor, values: Vec<f32>) -> Result<Tensor> {
    Ok(Tensor::from_vec(values, x.shape(), x.device())?)
}
