//! What searches found, as tables and figures, and their configurations compared. It knows no language.

pub mod charts;
pub mod comparison;
pub mod tables;

mod library;
mod study;
#[cfg(test)]
mod tests;

pub use library::Library;
pub use study::{Configuration, Study};

use super::record::{Moment, Record};
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

/// What a search's progress is measured against.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Clock {
    #[default]
    Seconds,
    Executions,
}

impl Clock {
    pub fn read(self, moment: Moment) -> f64 {
        if self == Clock::Seconds { moment.seconds } else { moment.executions as f64 }
    }

    pub fn title(self) -> &'static str {
        if self == Clock::Seconds { "Seconds" } else { "Executions" }
    }

    /// The branches that a search had covered by then. One that has ended keeps what it had.
    fn covered(self, record: &Record, at: f64) -> usize {
        let gains = record.curve.partition_point(|point| self.read(point.0) <= at);
        record.curve[..gains].last().map_or(0, |point| point.1)
    }
}
