//! Running a project's tests, or test sources of one's own, and measuring what they cover.

pub mod stored;
pub mod suite;
