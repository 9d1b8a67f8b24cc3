//! Tables and figures as plain data, and their file formats.

pub mod chart;
pub mod figure;
pub mod heatmap;
pub mod matrix;
pub mod read;
pub mod scale;
pub mod scatter;
pub mod steps;
pub mod table;
pub mod upset;

mod atomic;
mod csv;
mod latex;
mod parquet;
mod svg;

pub use atomic::{DRAFT_PREFIX, save, save_apart, write_atomically, write_with_folders};

/// A whole number with commas between its thousands.
pub fn grouped(number: usize) -> String {
    let digits = number.to_string();
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    groups.collect::<Vec<_>>().join(",")
}

/// `1 test`, `1,200 tests`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

/// `a, b, c`, or the first few and `and 12 more`.
pub fn listed(names: &[impl AsRef<str>]) -> String {
    const SHOWN: usize = 12;
    let shown = names.iter().take(SHOWN).map(AsRef::as_ref).collect::<Vec<_>>().join(", ");
    if names.len() > SHOWN { format!("{shown} and {} more", grouped(names.len() - SHOWN)) } else { shown }
}

/// `p = 0.012`, `p < 0.001`.
pub fn p_value(p: f64) -> String {
    if p < 0.001 { "p < 0.001".into() } else { format!("p = {p:.3}") }
}

/// `272 MB`, `3.1 GB`.
pub fn size(bytes: u64) -> String {
    match bytes as f64 / 1e6 {
        megabytes @ ..999.5 => format!("{:.0} MB", megabytes.ceil()),
        megabytes => format!("{:.1} GB", megabytes / 1e3),
    }
}
