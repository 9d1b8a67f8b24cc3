//! Fine-tuning a model on a dataset. See `docs/training.md`.

pub mod curves;
pub mod losses;
