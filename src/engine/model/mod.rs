//! Models, local and remote, behind a few small traits.

pub mod catalogue;
pub mod hub;
pub mod local;
pub mod templates;

pub(super) mod http;

mod choice;
mod endpoint;
mod interface;

pub use choice::ModelChoice;
pub use endpoint::{Endpoint, PREFIX as ENDPOINT_PREFIX};
pub use interface::*;
