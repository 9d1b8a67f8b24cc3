//! Weight matrices, and products with them.

use super::cpu::{Held, like};
use super::{Activation, grad, residual};
use crate::engine::Result;
use crate::engine::model::local::files::Weights;
use crate::engine::model::local::kernel::{self, Input, Output, Packed};
use crate::engine::model::local::text::require_known;
use candle_core::quantized::QTensor;
use candle_core::{D, DType, Device, Tensor};
use std::sync::Arc;

/// One row an output, as checkpoints have it. So tied embeddings are stored once, and clones share storage.
#[derive(Clone)]
pub enum Matrix {
    /// For the CPU's kernels.
    Packed(Arc<Packed>),
    Dense(Tensor),
    Quantised(Arc<QTensor>),
}

impl Matrix {
    /// Looks up the embeddings of a matrix of ids.
    pub fn rows(&self, ids: &Tensor) -> Result<Tensor> {
        let (batch, length) = ids.dims2()?;
        Ok(match self {
            Self::Packed(table) => {
                let ids = ids.flatten_all()?.to_vec1::<u32>()?;
                require_known(&ids, table.outputs)?;
                let mut rows = Vec::with_capacity(ids.len() * table.inputs);
                ids.iter().for_each(|&id| table.row(id as usize, &mut rows));
                Tensor::from_vec(rows, (batch, length, table.inputs), &Device::Cpu)?
            }
            Self::Dense(table) => table.index_select(&ids.flatten_all()?, 0)?.reshape((batch, length, ()))?,
            Self::Quantised(table) => table.embedding(ids)?,
        })
    }
}

pub struct Linear {
    matrix: Matrix,
    bias: Option<Tensor>,
}

impl From<Matrix> for Linear {
    fn from(matrix: Matrix) -> Self {
        Self { matrix, bias: None }
    }
}

impl Linear {
    pub fn load(weights: &Weights, name: &str, inputs: usize, outputs: usize, bias: bool) -> Result<Self> {
        let matrix = weights.matrix(&format!("{name}.weight"), outputs, inputs)?;
        let bias = bias.then(|| weights.tensor(&format!("{name}.bias"), &[outputs])).transpose()?;
        Ok(Self { matrix, bias })
    }

    pub fn forward(&self, x: &Tensor) -> Result<Tensor> {
        Ok(Self::activated(&[self], None, x)?.remove(0))
    }

    /// In int8 the kernels round their input, and here what that loses is multiplied too, as further rows.
    pub fn closely(&self, x: &Tensor) -> Result<Tensor> {
        let (Matrix::Packed(matrix), None) = (&self.matrix, &self.bias) else { return self.forward(x) };
        let Some(lost) = matrix.rounded_away(Held::new(x).floats()?) else { return self.forward(x) };
        let both = self.forward(&Tensor::stack(&[x, &like(x, lost)?], 0)?)?;
        residual(&both.get(0)?, both.get(1)?.force_contiguous()?)
    }

    /// Several layers on one input, which the kernels then prepare once.
    pub fn each<const N: usize>(layers: [&Self; N], x: &Tensor) -> Result<[Tensor; N]> {
        let results = Self::activated(&layers, None, x)?;
        Ok(std::array::from_fn(|at| results[at].clone()))
    }

    /// The same, with an activation after the first of them.
    pub(super) fn activated(layers: &[&Self], activation: Option<Activation>, x: &Tensor) -> Result<Vec<Tensor>> {
        let packed =
            layers.iter().map(|layer| if let Matrix::Packed(matrix) = &layer.matrix { Some(&**matrix) } else { None });
        let Some(packed) = packed.collect::<Option<Vec<_>>>() else {
            let mut results = layers.iter().map(|layer| layer.general(x)).collect::<Result<Vec<_>>>()?;
            if let Some(activation) = activation {
                results[0] = super::activate(&results[0], activation)?;
            }
            return Ok(results);
        };
        let (x, biases) =
            (x.contiguous()?, layers.iter().map(|layer| layer.bias.as_ref().map(Held::new)).collect::<Vec<_>>());
        let mut outputs = Vec::new();
        for (&matrix, bias) in packed.iter().zip(&biases) {
            outputs.push(Output { matrix, bias: bias.as_ref().map(Held::floats).transpose()?, activation: None });
        }
        outputs[0].activation = activation;
        let results = kernel::products(Input::Rows(Held::new(&x).floats()?), &outputs);
        let shaped =
            |(y, matrix): (Vec<f32>, &Packed)| Ok(Tensor::from_vec(y, widened(&x, matrix.outputs), &Device::Cpu)?);
        results.into_iter().zip(packed).map(shaped).collect()
    }

    fn general(&self, x: &Tensor) -> Result<Tensor> {
        let rows = || x.contiguous()?.reshape(((), x.dim(D::Minus1)?));
        let y = match &self.matrix {
            // A GGUF file may mix types.
            Matrix::Packed(_) => return self.forward(x),
            Matrix::Dense(matrix) if self.bias.is_none() && grad::suits(matrix) => return grad::linear(x, matrix),
            Matrix::Dense(matrix) => rows()?.matmul(&matrix.t()?)?,
            Matrix::Quantised(matrix) => {
                rows()?.to_dtype(DType::F32)?.apply_op1_no_bwd(matrix.as_ref())?.to_dtype(x.dtype())?
            }
        };
        let y = self.bias.iter().try_fold(y, |y, bias| y.broadcast_add(bias))?;
        Ok(y.reshape(widened(x, y.dim(1)?))?)
    }
}

/// The shape of `x` with another last size.
pub(super) fn widened(x: &Tensor, width: usize) -> Vec<usize> {
    x.dims()[..x.rank() - 1].iter().copied().chain([width]).collect()
}
