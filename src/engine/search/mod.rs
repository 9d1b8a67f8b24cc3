//! The search for tests that cover a subject, with a model's hints on a plateau. See `docs/search.md`.
//!
//! Only `java`, `python` and `request` know a language. The rest sees a [`catalogue::Catalogue`] of types and callables,
//! numbered [`goals`], and an [`execution::Executor`].

pub mod recipe;
pub mod record;
pub mod request;
pub mod results;
pub mod stored;

mod bits;
mod catalogue;
mod course;
mod evolve;
mod execution;
mod goals;
mod hint;
mod java;
mod polish;
mod python;
mod site;
mod test;
mod vary;
