//! Tensors by name, in the precision and on the device that were asked for.

use super::damaged;
use super::stored::{Form, Index, Stored};
use crate::engine::Result;
use crate::engine::error::refuse;
use crate::engine::model::Precision;
use crate::engine::model::local::device;
use crate::engine::model::local::kernel::{Kind, Packed};
use crate::engine::model::local::nn::cpu::Held;
use crate::engine::model::local::nn::{Keeping, Matrix};
use crate::engine::progress::Progress;
use candle_core::quantized::{GgmlDType, QTensor, ggml_file};
use candle_core::{DType, Device, Tensor, Var};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

const INT8: GgmlDType = GgmlDType::Q8_0;
/// Cancel is checked after this many weights.
const QUANTISED_AT_A_TIME: usize = 1 << 22;

enum Source {
    Files(PathBuf, Index),
    /// Whatever is asked for, drawn from the seed and the tensor's name.
    Random(u64),
    /// Handed out without a copy, unless they are made trainable.
    Held(BTreeMap<String, Tensor>),
}

pub struct Weights {
    source: Source,
    device: Device,
    precision: Precision,
    /// The type of what is not quantised or halved.
    widest: DType,
    progress: Progress,
    /// For training: every tensor that has been handed out.
    variables: Option<RefCell<BTreeMap<String, Var>>>,
}

impl Weights {
    pub(super) fn open(
        path: &Path,
        index: Index,
        device: &Device,
        precision: Precision,
        progress: &Progress,
    ) -> Result<Self> {
        let weights = Self::new(Source::Files(path.to_owned(), index), device, precision, progress);
        let remedy = "close other programs, or choose a smaller model or --precision int8";
        device::require_memory(device, weights.bytes(), "this model", remedy)?;
        Ok(weights)
    }

    pub fn random(seed: u64, device: &Device, precision: Precision, progress: &Progress) -> Self {
        Self::new(Source::Random(seed), device, precision, progress)
    }

    pub fn held(tensors: BTreeMap<String, Tensor>, device: &Device, progress: &Progress) -> Self {
        Self::new(Source::Held(tensors), device, Precision::F32, progress)
    }

    fn new(source: Source, device: &Device, precision: Precision, progress: &Progress) -> Self {
        Self {
            source,
            device: device.clone(),
            precision,
            widest: DType::F32,
            progress: progress.clone(),
            variables: None,
        }
    }

    /// Makes each tensor a variable, and leaves none quantised.
    pub fn trainable(self) -> Self {
        Self { variables: Some(RefCell::default()), ..self }
    }

    #[cfg(test)]
    pub fn in_f64(self) -> Self {
        Self { widest: DType::F64, ..self }
    }

    pub fn variables(&self) -> BTreeMap<String, Var> {
        self.variables.as_ref().map(|variables| variables.borrow().clone()).unwrap_or_default()
    }

    pub fn device(&self) -> &Device {
        &self.device
    }

    fn stored(&self) -> impl Iterator<Item = &Stored> {
        let index = if let Source::Files(_, index) = &self.source { Some(index) } else { None };
        index.into_iter().flat_map(Index::values)
    }

    /// The quantised type that a matrix has in its file and keeps.
    fn kept_blocks(&self, stored: &Stored) -> Option<GgmlDType> {
        let Form::Blocks { dtype, .. } = stored.form else { return None };
        matches!(self.precision, Precision::Auto | Precision::Int8).then_some(dtype)
    }

    fn keeps_blocks(&self) -> bool {
        self.stored().any(|stored| self.kept_blocks(stored).is_some())
    }

    /// The type of the activations, which beside quantised weights is f32.
    pub fn dtype(&self) -> DType {
        match self.precision {
            Precision::Bf16 => DType::BF16,
            Precision::Auto if self.device.supports_bf16() && !self.keeps_blocks() => DType::BF16,
            _ => self.widest,
        }
    }

    /// Whether the CPU's kernels run the network.
    fn suit_kernels(&self) -> bool {
        self.device.is_cpu() && self.dtype() == DType::F32 && self.variables.is_none()
    }

    /// Whether they also do all its products. They have none for the types of a GGUF file that are below 8 bits.
    pub fn all_packed(&self) -> bool {
        self.suit_kernels() && self.stored().filter_map(|stored| self.kept_blocks(stored)).all(|dtype| dtype == INT8)
    }

    /// Beside quantised weights, the rounding of keys and values to f16 is too small to matter.
    pub fn keeping(&self) -> Keeping {
        match self.suit_kernels() {
            false => Keeping::Tensors,
            true if self.precision == Precision::Int8 || self.keeps_blocks() => Keeping::Halves,
            true => Keeping::Floats,
        }
    }

    /// For the record of a run: `f32`, `bf16`, `int8`, or the types of a quantised GGUF file.
    pub fn precision(&self) -> String {
        let kept = self.stored().filter_map(|stored| self.kept_blocks(stored));
        let mut kept: Vec<_> = kept.map(|dtype| format!("{dtype:?}").to_lowercase()).collect();
        kept.sort();
        kept.dedup();
        match self.precision {
            _ if !kept.is_empty() => kept.join("+"),
            Precision::Int8 => "int8".into(),
            _ => self.dtype().as_str().into(),
        }
    }

    /// The memory that the loaded weights take, with room to convert the largest.
    fn bytes(&self) -> u64 {
        let a_weight = if self.precision == Precision::Int8 { 1.1 } else { self.dtype().size_in_bytes() as f64 };
        let size = |stored: &Stored| match self.kept_blocks(stored) {
            Some(_) => stored.extent().1 as f64,
            None if self.suit_kernels() && stored.exact_kind() != Kind::F32 => {
                stored.elements() as f64 * a_weight.min(2.0)
            }
            None => stored.elements() as f64 * a_weight,
        };
        let largest = self.stored().map(Stored::elements).max().unwrap_or(0) as f64 * 4.0;
        (self.stored().map(size).sum::<f64>() + largest) as u64
    }

    /// Whether a file holds this tensor.
    pub fn has(&self, name: &str) -> bool {
        match &self.source {
            Source::Files(_, index) => index.contains_key(name),
            Source::Held(tensors) => tensors.contains_key(name),
            Source::Random(_) => false,
        }
    }

    /// Whether asking for this tensor would fail.
    pub fn lacks(&self, name: &str) -> bool {
        matches!(self.source, Source::Files(..)) && !self.has(name)
    }

    /// On the CPU in f32, whatever the precision.
    pub fn exact(&self, name: &str, shape: &[usize]) -> Result<Tensor> {
        self.read(name, shape, DType::F32)
    }

    fn read(&self, name: &str, shape: &[usize], dtype: DType) -> Result<Tensor> {
        self.progress.check()?;
        match &self.source {
            Source::Files(path, index) => find(path, index, name, shape)?.dense(name, dtype, &self.progress),
            Source::Held(tensors) => match tensors.get(name).filter(|tensor| tensor.dims() == shape) {
                Some(tensor) => Ok(tensor.clone()),
                None => refuse!("the weights have no {name} of the shape {shape:?}"),
            },
            Source::Random(seed) => Ok(random(*seed, name, shape)?.to_dtype(dtype)?),
        }
    }

    pub fn tensor(&self, name: &str, shape: &[usize]) -> Result<Tensor> {
        let tensor = self.read(name, shape, self.dtype())?.contiguous()?.to_device(&self.device)?;
        let Some(variables) = &self.variables else { return Ok(tensor) };
        let variable = Var::from_tensor(&tensor)?;
        Ok(variables.borrow_mut().entry(name.into()).or_insert(variable).as_tensor().clone())
    }

    pub fn matrix(&self, name: &str, rows: usize, columns: usize) -> Result<Matrix> {
        let (shape, fixed) = (&[rows, columns], self.variables.is_none());
        let stored =
            if let Source::Files(path, index) = &self.source { Some(find(path, index, name, shape)?) } else { None };
        if let Some((stored, dtype)) = stored.and_then(|it| Some((it, self.kept_blocks(it)?))).filter(|_| fixed) {
            if dtype == INT8 && self.suit_kernels() {
                return Ok(Matrix::Packed(Arc::new(stored.packed(name, Kind::Int8, &self.progress)?)));
            }
            return Ok(Matrix::Quantised(Arc::new(stored.quantised(dtype, &self.device, &self.progress)?)));
        }
        let in_int8 = fixed && self.precision == Precision::Int8 && columns.is_multiple_of(INT8.block_size());
        if self.suit_kernels() {
            let kind = if in_int8 { Kind::Int8 } else { stored.map_or(Kind::F32, Stored::exact_kind) };
            return Ok(Matrix::Packed(Arc::new(match stored {
                Some(stored) => stored.packed(name, kind, &self.progress)?,
                None => Packed::of_rows(kind, Held::new(&self.exact(name, shape)?).floats()?, columns),
            })));
        }
        if in_int8 {
            let (exact, mut blocks) = (self.exact(name, shape)?, Vec::new());
            for part in exact.chunk(exact.elem_count().div_ceil(QUANTISED_AT_A_TIME), 0)? {
                self.progress.check()?;
                blocks.extend_from_slice(&QTensor::quantize(&part.force_contiguous()?, INT8)?.data()?);
            }
            let quantised = ggml_file::qtensor_from_ggml(INT8, &blocks, shape.to_vec(), &self.device)?;
            return Ok(Matrix::Quantised(Arc::new(quantised)));
        }
        Ok(Matrix::Dense(self.tensor(name, shape)?))
    }
}

fn find<'a>(path: &Path, index: &'a Index, name: &str, shape: &[usize]) -> Result<&'a Stored> {
    match index.get(name) {
        Some(stored) if stored.shape == shape => Ok(stored),
        Some(Stored { shape: found, .. }) => {
            Err(damaged(path, format!("{name} has the shape {found:?}, where its configuration asks for {shape:?}")))
        }
        None => Err(damaged(path, format!("its weights have no {name}"))),
    }
}

/// Uniform numbers of a size that keeps a network's activations near one.
fn random(seed: u64, name: &str, shape: &[usize]) -> Result<Tensor> {
    let mut random = ChaCha8Rng::from_seed(*blake3::hash(format!("{seed} {name}").as_bytes()).as_bytes());
    let (centre, spread) = match shape {
        [_] if name.ends_with("weight") => (1.0, 0.2),
        [_, inputs] => (0.0, (*inputs as f32).sqrt().recip()),
        _ => (0.0, 0.2),
    };
    let values = (0..shape.iter().product()).map(|_: usize| centre + spread * random.random_range(-1.0_f32..1.0));
    Ok(Tensor::from_vec(values.collect(), shape, &Device::Cpu)?)
}
