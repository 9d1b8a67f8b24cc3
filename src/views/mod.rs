//! The screens. Each draws what the session holds, and hands back what the user asked for.

pub mod ability;
pub mod assertions;
pub mod attention;
pub mod cache;
pub mod coverage;
pub mod models;
pub mod overview;
pub mod runs;
pub mod triples;
pub mod welcome;
pub mod widgets;
