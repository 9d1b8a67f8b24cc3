//! Finding tensors in safetensors and PyTorch files, and reading them one at a time.

use super::{damaged, json, missing};
use crate::engine::error::refuse;
use crate::engine::model::local::kernel::{Kind, Packed, SIDE};
use crate::engine::model::local::nn::cpu::Held;
use crate::engine::progress::Progress;
use crate::engine::{Error, Result};
use candle_core::pickle::PthTensors;
use candle_core::quantized::{GgmlDType, QTensor, ggml_file};
use candle_core::{DType, Device, Tensor};
use serde::Deserialize;
use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;

/// Tensors are read and converted this many bytes at a time, with a check for Cancel between.
const PIECE: usize = 1 << 20;
/// The limit that the safetensors format sets.
const LONGEST_HEADER: u64 = 100_000_000;

/// A file's tensors, by the names that transformers gives them.
pub type Index = HashMap<String, Stored>;

pub struct Stored {
    pub file: Arc<Path>,
    pub shape: Vec<usize>,
    pub form: Form,
}

pub enum Form {
    Plain { dtype: DType, start: u64 },
    Blocks { dtype: GgmlDType, start: u64 },
    Pickled(Arc<PthTensors>),
}

impl Stored {
    pub fn elements(&self) -> usize {
        self.shape.iter().fold(1, |product, &size| size.saturating_mul(product))
    }

    /// Where its bytes start, and how many there are. A PyTorch file keeps that to itself.
    pub fn extent(&self) -> (u64, usize) {
        match self.form {
            Form::Plain { dtype, start } => (start, self.elements().saturating_mul(dtype.size_in_bytes())),
            Form::Blocks { dtype, start } => {
                (start, (self.elements() / dtype.block_size()).saturating_mul(dtype.type_size()))
            }
            Form::Pickled(_) => (0, 0),
        }
    }

    pub fn require_within(&self, file_length: u64) -> Result<()> {
        let (start, length) = self.extent();
        if start.saturating_add(length as u64) > file_length {
            return Err(damaged(&self.file, "it ends before its last tensor"));
        }
        Ok(())
    }

    /// Hands `take` the tensor's bytes, a piece at a time. A piece is a multiple of `unit` bytes, or the last.
    fn read(&self, unit: usize, progress: &Progress, mut take: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let ((start, length), failed) = (self.extent(), Error::at(&self.file));
        let mut file = File::open(&self.file).map_err(&failed)?;
        file.seek(SeekFrom::Start(start)).map_err(&failed)?;
        let most = PIECE.next_multiple_of(unit);
        let mut buffer = vec![0; length.min(most)];
        for done in (0..length).step_by(most) {
            progress.check()?;
            let piece = &mut buffer[..most.min(length - done)];
            file.read_exact(piece).map_err(&failed)?;
            take(piece)?;
        }
        Ok(())
    }

    /// On the CPU, in the type that is `wanted`.
    pub fn dense(&self, name: &str, wanted: DType, progress: &Progress) -> Result<Tensor> {
        let cpu = &Device::Cpu;
        let tensor = match &self.form {
            Form::Plain { dtype, .. } => {
                let (whole, mut filled) = (Tensor::zeros(self.elements(), wanted, cpu)?, 0);
                self.read(1, progress, |bytes| {
                    let count = bytes.len() / dtype.size_in_bytes();
                    whole.slice_set(
                        &Tensor::from_raw_buffer(bytes, *dtype, &[count], cpu)?.to_dtype(wanted)?,
                        0,
                        filled,
                    )?;
                    filled += count;
                    Ok(())
                })?;
                whole.reshape(&self.shape[..])?
            }
            Form::Blocks { dtype, .. } => self.quantised(*dtype, cpu, progress)?.dequantize(cpu)?,
            Form::Pickled(file) => {
                let found = file.get(name).map_err(|cause| damaged(&self.file, cause))?;
                found.ok_or_else(|| damaged(&self.file, format!("it has no {name}")))?
            }
        };
        Ok(tensor.to_dtype(wanted)?)
    }

    /// The smallest type that holds its numbers as they are.
    pub fn exact_kind(&self) -> Kind {
        match self.form {
            Form::Plain { dtype: DType::F16, .. } => Kind::F16,
            Form::Plain { dtype: DType::BF16, .. } => Kind::Bf16,
            _ => Kind::F32,
        }
    }

    /// A matrix for the CPU's kernels. Where the file allows, it is never in memory twice.
    pub fn packed(&self, name: &str, kind: Kind, progress: &Progress) -> Result<Packed> {
        let (outputs, inputs) = (self.shape[0], self.shape[1]);
        let (mut packed, panel) = (Packed::empty(kind, inputs, outputs), SIDE * (self.extent().1 / outputs));
        match self.form {
            Form::Plain { dtype, .. } => self.read(panel, progress, |bytes| {
                let rows = Tensor::from_raw_buffer(bytes, dtype, &[bytes.len() / dtype.size_in_bytes()], &Device::Cpu)?;
                packed.push(Held::new(&rows.to_dtype(DType::F32)?).floats()?);
                Ok(())
            })?,
            Form::Blocks { dtype: GgmlDType::Q8_0, .. } if kind == Kind::Int8 => {
                if !inputs.is_multiple_of(SIDE) {
                    return Err(damaged(&self.file, format!("the rows of {name} are not whole blocks")));
                }
                self.read(panel, progress, |bytes| {
                    packed.push_q8_0(bytes);
                    Ok(())
                })?;
            }
            _ => packed.push(Held::new(&self.dense(name, DType::F32, progress)?.contiguous()?).floats()?),
        }
        Ok(packed)
    }

    pub fn quantised(&self, dtype: GgmlDType, device: &Device, progress: &Progress) -> Result<QTensor> {
        let mut blocks = Vec::with_capacity(self.extent().1);
        self.read(1, progress, |bytes| {
            blocks.extend_from_slice(bytes);
            Ok(())
        })?;
        Ok(ggml_file::qtensor_from_ggml(dtype, &blocks, self.shape.clone(), device)?)
    }
}

/// The tensors of a folder's weights, whether in one file or in shards.
pub fn in_folder(folder: &Path) -> Result<Index> {
    let formats: [(_, fn(&Path) -> _); 2] = [("model.safetensors", safetensors), ("pytorch_model.bin", pickled)];
    for (name, read) in formats {
        if folder.join(name).is_file() {
            return read(&folder.join(name));
        }
        if let Some(places) = json(&folder.join(format!("{name}.index.json")))?["weight_map"].as_object() {
            let mut index = Index::new();
            for shard in places.values().filter_map(|shard| shard.as_str()).collect::<BTreeSet<_>>() {
                let path = Path::new(shard).file_name().map(|name| folder.join(name)).filter(|path| path.is_file());
                index.extend(read(&path.ok_or_else(|| missing(folder, shard))?)?);
            }
            return Ok(index);
        }
    }
    Err(missing(folder, "model.safetensors or pytorch_model.bin"))
}

fn safetensors(path: &Path) -> Result<Index> {
    #[derive(Deserialize)]
    struct Entry {
        dtype: String,
        shape: Vec<usize>,
        data_offsets: (u64, u64),
    }
    let mut file = File::open(path).map_err(Error::at(path))?;
    let (file_length, mut length) = (file.metadata().map_err(Error::at(path))?.len(), [0; 8]);
    file.read_exact(&mut length).map_err(|_| damaged(path, "it has no header"))?;
    let length = u64::from_le_bytes(length);
    if length > LONGEST_HEADER.min(file_length) {
        return Err(damaged(path, "it does not start with a safetensors header"));
    }
    let header: HashMap<String, serde_json::Value> =
        serde_json::from_reader(std::io::BufReader::new(file.take(length))).map_err(|cause| damaged(path, cause))?;
    let (mut index, file) = (Index::new(), Arc::<Path>::from(path));
    for (name, entry) in header.into_iter().filter(|(name, _)| name != "__metadata__") {
        let entry = Entry::deserialize(entry).map_err(|cause| damaged(path, cause))?;
        let dtype = match entry.dtype.as_str() {
            "F32" => DType::F32,
            "F16" => DType::F16,
            "BF16" => DType::BF16,
            "F64" => DType::F64,
            // Integers are tables of positions and the like, which no network here reads.
            _ => continue,
        };
        let form = Form::Plain { dtype, start: entry.data_offsets.0.saturating_add(8 + length) };
        let stored = Stored { file: file.clone(), shape: entry.shape, form };
        stored.require_within(file_length)?;
        index.insert(name, stored);
    }
    Ok(index)
}

/// candle reads the pickle as data, and runs none of it.
fn pickled(path: &Path) -> Result<Index> {
    const PICKLE: u8 = 0x80;
    let mut first = [0];
    if File::open(path).and_then(|mut file| file.read_exact(&mut first)).is_ok() && first == [PICKLE] {
        refuse!(
            "{} is in the format of PyTorch before 1.6; load it with transformers and save it again",
            path.display()
        );
    }
    let tensors = Arc::new(PthTensors::new(path, None).map_err(|cause| damaged(path, cause))?);
    let file = Arc::<Path>::from(path);
    let stored = tensors.tensor_infos().iter().map(|(name, info)| {
        let (shape, form) = (info.layout.dims().to_vec(), Form::Pickled(tensors.clone()));
        (name.clone(), Stored { file: file.clone(), shape, form })
    });
    Ok(stored.collect())
}
