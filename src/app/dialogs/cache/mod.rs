//! The forms of the Cache screen.

mod generate;
mod queries;
mod replay;

pub use generate::Generate;
pub use queries::{Import, Negatives};
pub use replay::{Replay, Server};
