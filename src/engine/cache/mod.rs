//! The study of semantic caches: query sets, replays of them, and the calibration of a threshold.

pub mod set;
