//! All the logic. It knows nothing of the window or the command line.

pub mod ability;
pub mod assertion;
pub mod cache;
pub mod coverage;
pub mod export;
pub mod java;
pub mod merge;
pub mod metrics;
pub mod mining;
pub mod model;
pub mod package;
pub mod progress;
pub mod provenance;
pub(crate) mod python;
pub mod report;
pub mod review;
pub mod run;
pub mod runner;
pub mod search;
pub mod shard;
pub mod slurm;
pub mod stats;
pub mod store;

mod error;
#[cfg(test)]
pub mod testing;

pub use error::{Error, Result};
