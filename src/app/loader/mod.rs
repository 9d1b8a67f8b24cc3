//! What the Assertions, Coverage, Cache and Ability screens draw. Scoring takes seconds, so each has a thread of its own,
//! which only reads. Verdicts go through the session, and never wait for it.

pub mod ability;
pub mod cache;
pub mod coverage;

mod inquiry;
mod listing;
mod loaded;
mod thread;
mod verified;
mod worker;

pub use inquiry::{Inquiry, Same};
pub use listing::{Browse, Listing, Pair};
pub use loaded::{Curves, Loaded, Profile, Results};
pub use thread::Loader;
pub use verified::Verified;

use super::action::Tab;
use crate::engine::assertion::dataset::Split;

/// What the screen is showing. Only that is read.
#[derive(Clone, Default, PartialEq)]
pub struct Wish {
    /// Each of these is the newest unless given.
    pub dataset: Option<i64>,
    pub training: Option<i64>,
    pub tab: Tab,
    pub labeller: String,
    /// A list stays as it was made, so that rows never jump, until it or its number changes.
    pub browse: (Browse, u32),
    /// The example under the cursor.
    pub current: Option<(Split, usize)>,
}
