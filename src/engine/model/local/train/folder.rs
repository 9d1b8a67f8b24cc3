//! What a fine-tuning keeps on disk: the best model, as `transformers` lays one out, and until the
//! end a checkpoint to resume from. Each file is replaced whole or not at all.

use super::super::files::json;
use super::optimiser::Tensors;
use crate::engine::error::refuse;
use crate::engine::report::{DRAFT_PREFIX, write_atomically};
use crate::engine::{Error, Result};
use candle_core::Device;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use std::collections::HashMap;
use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

const CHECKPOINT: &str = "checkpoint.resume";
/// Where config.json says which training made the model.
pub const COURSE_KEY: &str = "testloom_course";
const STATE: &str = "state";

pub struct Folder(pub PathBuf);

impl Folder {
    /// Refuses a folder that another training is writing to, or has left its model in. The folder is
    /// ours for as long as the file that this gives is open.
    pub fn claim(&self, course: &str) -> Result<File> {
        let (lock, shown) = (&self.0.join(format!("{DRAFT_PREFIX}lock")), self.0.display());
        let config = json(&self.0.join("config.json"))?;
        if !config.is_null() && config[COURSE_KEY] != course {
            refuse!("{shown} now holds another model; train into a new folder");
        }
        std::fs::create_dir_all(&self.0).map_err(Error::at(&self.0))?;
        let file = File::create(lock).map_err(Error::at(lock))?;
        if matches!(file.try_lock(), Err(TryLockError::WouldBlock)) {
            refuse!("another run is training into {shown}; name a new folder");
        }
        Ok(file)
    }

    fn write(&self, name: &str, bytes: &[u8]) -> Result<()> {
        write_atomically(&self.0.join(name), |out| Ok(out.write_all(bytes)?))
    }

    fn write_tensors(&self, name: &str, tensors: &Tensors, note: (&str, String)) -> Result<()> {
        let bytes = safetensors::serialize(tensors, Some(HashMap::from([(note.0.into(), note.1)])));
        self.write(name, &bytes.map_err(std::io::Error::other)?)
    }

    /// The configuration comes last, since without it the folder is not taken for a model.
    pub fn save_model(&self, weights: &Tensors, config: &Value, tokenizer: &str, window: usize) -> Result<()> {
        // transformers' class for T5 would put its own treatment of spaces in place of the file's.
        let tokenizer_config = json!({
            "tokenizer_class": "PreTrainedTokenizerFast", "model_input_names": ["input_ids", "attention_mask"],
            "model_max_length": window, "clean_up_tokenization_spaces": false,
            "pad_token": "<pad>", "eos_token": "</s>", "unk_token": "<unk>",
        });
        let ids = ["decoder_start_token_id", "eos_token_id", "pad_token_id"].map(|key| (key, config[key].clone()));
        self.write_tensors("model.safetensors", weights, ("format", "pt".into()))?;
        self.write("tokenizer.json", tokenizer.as_bytes())?;
        self.write("tokenizer_config.json", format!("{tokenizer_config:#}\n").as_bytes())?;
        self.write("generation_config.json", format!("{:#}\n", Value::from_iter(ids)).as_bytes())?;
        self.write("config.json", format!("{config:#}\n").as_bytes())
    }

    pub fn save_checkpoint(&self, tensors: &Tensors, state: &impl Serialize) -> Result<()> {
        self.write_tensors(CHECKPOINT, tensors, (STATE, json!(state).to_string()))
    }

    pub fn checkpoint<T: DeserializeOwned>(&self, device: &Device) -> Result<Option<(Tensors, T)>> {
        let path = &self.0.join(CHECKPOINT);
        if !path.exists() {
            return Ok(None);
        }
        let bytes = std::fs::read(path).map_err(Error::at(path))?;
        let read = || -> anyhow::Result<_> {
            let (_, header) = safetensors::SafeTensors::read_metadata(&bytes)?;
            let state = header.metadata().as_ref().and_then(|notes| notes.get(STATE)).map_or("", String::as_str);
            Ok((
                candle_core::safetensors::load_buffer(&bytes, device)?.into_iter().collect(),
                serde_json::from_str(state)?,
            ))
        };
        read().map(Some).map_err(|cause| unusable(path, cause))
    }

    /// Removes the checkpoint, the lock, and any file that a kill left half written.
    pub fn tidy(&self) -> Result<()> {
        for entry in self.0.read_dir().map_err(Error::at(&self.0))?.flatten() {
            let name = entry.file_name();
            if name == CHECKPOINT || name.to_string_lossy().starts_with(DRAFT_PREFIX) {
                std::fs::remove_file(entry.path()).map_err(Error::at(&entry.path()))?;
            }
        }
        Ok(())
    }
}

fn unusable(path: &Path, cause: impl ToString) -> Error {
    let cause = super::super::first_line(&cause);
    Error::Input(format!("{} is damaged ({cause}); delete it, and resuming starts from the first step", path.display()))
}
