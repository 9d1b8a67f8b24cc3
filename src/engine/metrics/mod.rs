//! The class and method metrics of CK (Aniche, `com.github.mauricioaniche:ck` 0.7.0), from source alone.
//!
//! CK's rules of counting are followed, odd ones too. `docs/metrics.md` lists them, and the bugs that are not.

pub mod stored;

mod choice;
mod class;
mod cohesion;
mod columns;
mod complexity;
mod coupling;
mod file;
mod import;
mod lines;
mod measure;
mod modifiers;
mod names;
mod request;
mod signature;
mod sources;
mod tally;
#[cfg(test)]
mod tests;
mod words;

pub use choice::choose;
#[cfg(any(feature = "gui", test))]
pub use columns::about;
pub use columns::{CLASSES, METHODS};
pub use measure::{Measured, measure};
pub use request::MetricsRequest;
pub use sources::Sources;
