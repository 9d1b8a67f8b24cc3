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

pub(super) use embed::{LocalEmbedder, LocalScorer};
pub(super) use files::Checkpoint;
pub(super) use generate::LocalGenerator;

use crate::engine::Error;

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
