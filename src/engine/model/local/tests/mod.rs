//! The tests write their own tiny models, with seeded random weights.

mod bad_input;
mod encoders;
mod formats;
mod generation;
mod gradients;
mod networks;
mod searches;
mod tokens;

use super::check::{Architecture, difference, parsed};
use super::decoder::Decoder;
use super::encoder::{Classifier, Encoder};
use super::files::{Checkpoint, Weights};
use super::t5::T5;
use crate::engine::Result;
use crate::engine::model::{Decoding, DeviceChoice, Generation, Generator, Precision, Prompt, Search};
use crate::engine::progress::Progress;
use candle_core::{Device, Tensor};
use serde_json::{Value, json};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use tokenizers::pre_tokenizers::byte_level::ByteLevel;

const WIDTH: usize = 32;
const SPECIAL: [&str; 5] = ["<pad>", "<s>", "</s>", "<|im_start|>", "<|im_end|>"];
const MERGES: [&str; 2] = ["Ġ a", "Ċ Ċ"];
const TEMPLATE: &str = "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}\
    {% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}";
const WRITERS: [Architecture; 4] = [Architecture::T5, Architecture::FlanT5, Architecture::Llama, Architecture::Qwen2];

/// The special tokens, every byte, and the merges.
fn vocabulary() -> Vec<String> {
    let mut bytes: Vec<_> = ByteLevel::alphabet().into_iter().map(String::from).collect();
    bytes.sort();
    SPECIAL.map(String::from).into_iter().chain(bytes).chain(MERGES.map(|merge| merge.replace(' ', ""))).collect()
}

fn random_weights() -> Weights {
    Weights::random(7, &Device::Cpu, Precision::F32, &Progress::default())
}

/// In f64, for which there are no kernels, so that every layer takes the general operations, as on a GPU.
fn general_weights() -> Weights {
    random_weights().trainable().in_f64()
}

/// A model's folder.
struct Folder {
    directory: tempfile::TempDir,
    config: Value,
    tensors: HashMap<String, Tensor>,
}

impl Folder {
    fn new(architecture: Architecture) -> Self {
        let mut config = architecture.config(WIDTH, vocabulary().len());
        config["eos_token_id"] = json!(2);
        config["id2label"] = json!({ "0": "match" });
        let weights = random_weights().trainable();
        match config["model_type"].as_str().unwrap() {
            "t5" => drop(T5::load(&weights, &parsed(&config).unwrap()).unwrap()),
            "llama" | "qwen2" => drop(Decoder::load(&weights, &parsed(&config).unwrap()).unwrap()),
            _ => {
                Encoder::load(&weights, &parsed(&config).unwrap()).unwrap();
                Classifier::load(&weights, &parsed(&config).unwrap(), 1).unwrap();
            }
        }
        // Larger matrices and smaller embeddings keep a random model from repeating its last token.
        let scale = |name: &str, rank| match rank {
            2 if name.contains("shared") || name.contains("embed") => 1.0,
            2 => 2.0,
            _ => 1.0,
        };
        let scaled = |(name, x): (String, candle_core::Var)| {
            let x = (x.as_detached_tensor() * scale(&name, x.rank())).unwrap();
            (name, x)
        };
        let tensors = weights.variables().into_iter().map(scaled).collect();
        let folder = Self { directory: tempfile::tempdir().unwrap(), config, tensors };
        folder.write("config.json", &folder.config);
        folder.write("vocab.json", vocabulary().into_iter().zip(0..).collect::<Value>());
        folder.write("merges.txt", format!("#version: 0.2\n{}\n", MERGES.join("\n")));
        folder.write("special_tokens_map.json", json!({ "additional_special_tokens": SPECIAL }));
        folder.write("tokenizer_config.json", json!({ "chat_template": TEMPLATE }));
        folder.save();
        folder
    }

    fn path(&self) -> &Path {
        self.directory.path()
    }

    fn file(&self, name: &str) -> PathBuf {
        self.path().join(name)
    }

    fn write(&self, name: &str, content: impl ToString) {
        std::fs::create_dir_all(self.file(name).parent().unwrap()).unwrap();
        std::fs::write(self.file(name), content.to_string()).unwrap();
    }

    fn save(&self) {
        candle_core::safetensors::save(&self.tensors, self.file("model.safetensors")).unwrap();
    }

    fn configure(&mut self, key: &str, value: Value) {
        self.config[key] = value;
        self.write("config.json", &self.config);
    }

    fn generator(&self) -> Box<dyn Generator> {
        load(self.path(), Precision::Auto).unwrap()
    }
}

fn open<'a>(path: &Path, precision: Precision, progress: &'a Progress) -> Result<Checkpoint<'a>> {
    Checkpoint::open("tiny", path, "0".into(), DeviceChoice::Cpu, precision, progress)
}

fn load(path: &Path, precision: Precision) -> Result<Box<dyn Generator>> {
    Ok(Box::new(super::LocalGenerator::load(&open(path, precision, &Progress::default())?)?))
}

fn plain(text: &str) -> Prompt {
    Prompt::Plain(text.into())
}

fn chat(system: &str, user: &str, reply_start: &str) -> Prompt {
    Prompt::Chat { system: system.into(), user: user.into(), reply_start: reply_start.into() }
}

fn beams(beams: usize, max_tokens: usize) -> Decoding {
    Decoding { max_tokens, search: Search::Beam { beams }, stop: Vec::new() }
}

fn try_generate(model: &dyn Generator, prompts: &[Prompt], decoding: &Decoding) -> Result<Vec<Generation>> {
    model.generate(prompts, decoding, &Progress::default(), &|_, _| {})
}

fn generate(model: &dyn Generator, prompt: &Prompt, decoding: &Decoding) -> Generation {
    try_generate(model, std::slice::from_ref(prompt), decoding).unwrap().remove(0)
}

fn floats(x: &Tensor) -> Vec<f32> {
    x.flatten_all().unwrap().to_dtype(candle_core::DType::F32).unwrap().to_vec1().unwrap()
}

#[track_caller]
fn assert_close(expected: &[f32], found: &[f32], tolerance: f64) {
    assert_eq!(expected.len(), found.len());
    let difference = difference(&[expected.to_vec()], &[found.to_vec()]);
    assert!(difference <= tolerance, "they differ by {difference}");
}

#[track_caller]
fn assert_same(expected: &Generation, found: &Generation) {
    let ids = |generation: &Generation| generation.candidates.iter().map(|one| one.ids.clone()).collect::<Vec<_>>();
    let scores = |generation: &Generation| {
        generation.candidates.iter().map(|one| one.log_probability.unwrap() as f32).collect::<Vec<_>>()
    };
    assert_eq!((&expected.input_ids, ids(expected)), (&found.input_ids, ids(found)));
    assert_close(&scores(expected), &scores(found), 1e-4);
}

#[track_caller]
fn assert_refused<T>(result: Result<T>, words: &str) {
    let message = result.err().expect("it was accepted").to_string();
    assert!(message.contains(words), "{message}");
}
