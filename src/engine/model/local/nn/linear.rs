//! Weight matrices, and products with them.

use super::{cpu, grad};
use crate::engine::Result;
use crate::engine::model::local::files::Weights;
use candle_core::quantized::QTensor;
use candle_core::{D, DType, Tensor};
use std::sync::Arc;

/// One row an output, as checkpoints have it. So tied embeddings are stored once, and clones share storage.
#[derive(Clone)]
pub enum Matrix {
    Dense(Tensor),
    Quantised(Arc<QTensor>),
}

impl Matrix {
    /// Looks up the embeddings of a matrix of ids.
    pub fn rows(&self, ids: &Tensor) -> Result<Tensor> {
        let (batch, length) = ids.dims2()?;
        Ok(match self {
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
        if let (Matrix::Dense(matrix), None) = (&self.matrix, &self.bias)
            && grad::suits(matrix)
        {
            return grad::linear(x, matrix);
        }
        let mut shape = x.dims().to_vec();
        let rows = x.contiguous()?.reshape(((), x.dim(D::Minus1)?))?;
        let biased = |y: Tensor| self.bias.iter().try_fold(y, |y, bias| y.broadcast_add(bias));
        let y = match &self.matrix {
            Matrix::Dense(matrix) if cpu::suits(&rows) && cpu::suits(matrix) => {
                cpu::linear(&rows, matrix, self.bias.as_ref())?
            }
            Matrix::Dense(matrix) => biased(rows.matmul(&matrix.t()?)?)?,
            Matrix::Quantised(matrix) => {
                biased(rows.to_dtype(DType::F32)?.apply_op1_no_bwd(matrix.as_ref())?.to_dtype(x.dtype())?)?
            }
        };
        shape.pop();
        shape.push(y.dim(1)?);
        Ok(y.reshape(shape)?)
    }
}
