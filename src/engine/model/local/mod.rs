//! Models that run in this process, on candle. See `docs/inference.md`.

mod batch;
mod cache;
mod check;
mod decoder;
mod device;
mod embed;
mod encoder;
mod files;
mod generate;
mod kernel;
mod nn;
mod products;
mod search;
mod steps;
mod t5;
#[cfg(test)]
mod tests;
mod text;
pub mod train;

pub use check::{Comparison, check_gpu};
pub use device::describe_device;
pub use kernel::rows::best;
pub use products::products;

use super::{DeviceChoice, Embedder, Generator, PairScorer, Precision};
use crate::engine::progress::Progress;
use crate::engine::{Error, Result};
use files::Checkpoint;
use std::path::Path;

/// Loads a T5 or a decoder from a folder or a GGUF file.
pub fn generator(
    name: &str,
    path: &Path,
    revision: &str,
    device: DeviceChoice,
    precision: Precision,
    progress: &Progress,
) -> Result<Box<dyn Generator>> {
    let checkpoint = Checkpoint::open(name, path, revision, device, precision, progress)?;
    Ok(Box::new(generate::LocalGenerator::load(&checkpoint)?))
}

/// Loads an encoder from a folder, with the pooling that its files ask for.
pub fn embedder(
    name: &str,
    path: &Path,
    revision: &str,
    device: DeviceChoice,
    precision: Precision,
    progress: &Progress,
) -> Result<Box<dyn Embedder>> {
    let checkpoint = Checkpoint::open(name, path, revision, device, precision, progress)?;
    Ok(Box::new(embed::LocalEmbedder::load(&checkpoint)?))
}

/// Loads a cross-encoder from a folder.
pub fn scorer(
    name: &str,
    path: &Path,
    revision: &str,
    device: DeviceChoice,
    precision: Precision,
    progress: &Progress,
) -> Result<Box<dyn PairScorer>> {
    let checkpoint = Checkpoint::open(name, path, revision, device, precision, progress)?;
    Ok(Box::new(embed::LocalScorer::load(&checkpoint)?))
}

/// Loads a T5 from a folder to be fine-tuned, in f32. Each of `markers` becomes one token.
pub fn start(
    (name, path, revision): (&str, &Path, &str),
    device: DeviceChoice,
    markers: &[&str],
    seed: u64,
    progress: &Progress,
) -> Result<train::Start> {
    train::Start::load(&Checkpoint::open(name, path, revision, device, Precision::F32, progress)?, markers, seed)
}

impl From<candle_core::Error> for Error {
    fn from(error: candle_core::Error) -> Self {
        let cause = first_line(&error);
        if device::is_full(&cause) {
            return Self::GpuFull;
        }
        Self::Input(format!(
            "the model could not be run ({cause}); check that its files belong together, or try --device cpu"
        ))
    }
}

/// candle's errors may carry a backtrace on their later lines.
fn first_line(error: &impl ToString) -> String {
    error.to_string().lines().next().unwrap_or_default().to_owned()
}
