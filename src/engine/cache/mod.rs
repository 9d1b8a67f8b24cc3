//! The study of semantic caches: query sets, replays of them, and the calibration of a threshold.

pub mod calibrate;
pub mod funnel;
pub mod generate;
pub mod judge;
pub mod log;
pub mod replay;
pub mod review;
pub mod rules;
pub mod server;
pub mod set;
pub mod simulate;
pub mod strategy;
pub mod sweep;
pub mod tables;

mod documents;
mod gptcache;
mod memo;
mod qasper;
mod wording;
