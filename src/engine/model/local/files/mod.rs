//! A model's files: a folder as the Hugging Face hub lays it out, or one GGUF file.

pub mod gguf;
mod stored;
mod weights;

pub use weights::Weights;

use super::device;
use super::text::{self, Text};
use crate::engine::error::refuse;
use crate::engine::model::{DeviceChoice, Family, Info, Precision, TUNING_KEY};
use crate::engine::progress::Progress;
use crate::engine::{Error, Result};
use candle_core::Device;
use gguf::Gguf;
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::path::{Path, PathBuf};

const SUPPORTED: &str =
    "choose a T5, Llama, Qwen2, BERT, DistilBERT or RoBERTa model, or serve this one behind an endpoint";

/// A model whose kind is known, and whose weights have not been read yet.
pub struct Checkpoint<'a> {
    pub name: &'a str,
    pub path: PathBuf,
    pub family: Family,
    pub config: Value,
    revision: String,
    gguf: Option<Gguf>,
    device: Device,
    precision: Precision,
    progress: &'a Progress,
}

impl<'a> Checkpoint<'a> {
    pub fn open(
        name: &'a str,
        path: &Path,
        revision: String,
        device: DeviceChoice,
        precision: Precision,
        progress: &'a Progress,
    ) -> Result<Self> {
        progress.check()?;
        progress.set_activity(&format!("Loading {name}"));
        let device = device::open(device)?;
        if precision == Precision::Bf16 && device.is_cpu() {
            refuse!("bf16 needs a GPU; on the CPU, use --precision f32 or int8");
        }
        if !path.exists() {
            refuse!("{} does not exist; give a model's folder, a GGUF file or a hub id", path.display());
        }
        let gguf = path.is_file().then(|| Gguf::open(path)).transpose()?;
        let config = match &gguf {
            Some(gguf) => gguf.config()?,
            None => json(&path.join("config.json"))?,
        };
        let family = match config["model_type"].as_str() {
            Some("t5") => Family::T5,
            Some("llama" | "qwen2") => Family::Decoder,
            Some("bert" | "distilbert" | "roberta") => Family::Encoder,
            Some(other) => refuse!("{name} has the architecture `{other}`, which is not supported; {SUPPORTED}"),
            None if config.is_null() => return Err(missing(path, "config.json")),
            None => refuse!("the config.json of {name} names no model_type; {SUPPORTED}"),
        };
        if !config["quantization_config"].is_null() {
            refuse!("{name} is quantised for another program; use its original weights or a GGUF file of it");
        }
        Ok(Self { name, path: path.to_owned(), family, config, revision, gguf, device, precision, progress })
    }

    pub fn parsed_config<T: DeserializeOwned>(&self) -> Result<T> {
        T::deserialize(&self.config).map_err(|cause| damaged(&self.path, format!("in its configuration, {cause}")))
    }

    /// One of the folder's JSON files, or null if there is none.
    pub fn json(&self, file: &str) -> Result<Value> {
        if self.gguf.is_some() { Ok(Value::Null) } else { json(&self.path.join(file)) }
    }

    pub fn text(&self) -> Result<Text> {
        match &self.gguf {
            Some(gguf) => text::from_gguf(gguf),
            None => text::from_folder(&self.path),
        }
    }

    pub fn weights(&self) -> Result<Weights> {
        let stored = match &self.gguf {
            Some(gguf) => gguf.tensors()?,
            None => stored::in_folder(&self.path)?,
        };
        Weights::open(&self.path, stored, &self.device, self.precision, self.progress)
    }

    pub fn info(&self, weights: &Weights, window: usize, chat: bool) -> Info {
        Info {
            name: self.name.into(),
            revision: self.revision.clone(),
            family: self.family,
            device: device::describe(&self.device),
            precision: weights.precision(),
            window: Some(window),
            chat,
            tuning: self.config.get(TUNING_KEY).cloned(),
        }
    }
}

/// The text of a file, or `None` if there is no such file.
pub fn optional(path: &Path) -> Result<Option<String>> {
    match std::fs::read(path) {
        Ok(bytes) => Ok(Some(String::from_utf8(bytes).map_err(|cause| damaged(path, cause))?)),
        Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(Error::at(path)(cause)),
    }
}

/// Null if there is no such file.
pub fn json(path: &Path) -> Result<Value> {
    optional(path)?.map_or(Ok(Value::Null), |text| serde_json::from_str(&text).map_err(|cause| damaged(path, cause)))
}

pub fn missing(folder: &Path, what: &str) -> Error {
    Error::Input(format!(
        "{} has no {what}; download the model again, or give the folder that has it",
        folder.display()
    ))
}

pub fn damaged(path: &Path, cause: impl ToString) -> Error {
    let (path, cause) = (path.display(), super::first_line(&cause));
    Error::Input(format!("{path} is damaged or incomplete ({cause}); delete it and download the model again"))
}
