//! The ability study: which model can test which class, and at what cost. See `docs/ability.md`.

pub mod analysis;
pub mod experiment;
pub mod pass;
pub mod recipe;
pub mod results;
pub mod route;
pub mod router;
pub mod state;
pub mod stored;
pub mod subject;
pub mod suite;

mod ask;
mod bench;
