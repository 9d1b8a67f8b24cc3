//! Reads a table that a user brings: CSV as people and spreadsheets save it, JSON Lines or Parquet.

mod delimited;
mod json_lines;
mod parquet;
mod pdf;
mod plain;
#[cfg(test)]
mod tests;
mod time;

pub use pdf::pages;
pub use plain::{lines, text};
pub use time::Time;

use super::table::Format;
use crate::engine::error::refuse;
use crate::engine::{Error, Result};
use std::cell::Cell;
use std::io::Read;
use std::panic;
use std::path::Path;
use std::sync::Once;

const MAX_FILE_BYTES: u64 = 256 << 20;

#[derive(Clone, Copy, Default)]
pub struct Options<'a> {
    /// The columns to keep. A name matches whatever its letter case, spaces and punctuation.
    pub columns: &'a [&'a str],
    /// Those of them that must be there.
    pub required: &'a [&'a str],
    /// For text without a byte-order mark; UTF-8 unless given.
    pub encoding: Option<&'a str>,
    /// The CSV was written without the formula guard.
    pub raw: bool,
}

/// A row that is not blank, with a cell for each of [`Options::columns`] that it has.
#[derive(Debug, PartialEq, Eq)]
pub struct Record {
    /// Where it is, as `line 3`.
    pub place: String,
    pub cells: Vec<Option<String>>,
}

/// Whether a file's name says that it is a table.
pub fn is_table(path: &Path) -> bool {
    Format::of_path(path).is_some_and(|format| format != Format::Latex)
        || path.extension().is_some_and(|it| it.eq_ignore_ascii_case("tsv"))
}

/// The records of a file, and its hash.
pub fn read(path: &Path, options: Options) -> Result<(Vec<Record>, String)> {
    within_limit(path, |bytes| parse(bytes, Format::of_path(path), options))
}

fn within_limit<T>(path: &Path, parse: impl FnOnce(Vec<u8>) -> Result<T, String>) -> Result<(T, String)> {
    let file = std::fs::File::open(path).map_err(Error::at(path))?;
    let size = file.metadata().map_err(Error::at(path))?.len();
    let mut bytes = Vec::new();
    // A pipe has no size, so the reading is bounded too.
    if size > MAX_FILE_BYTES
        || file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).map_err(Error::at(path))? as u64 > MAX_FILE_BYTES
    {
        refuse!("{}: {}", path.display(), too_large());
    }
    let hash = blake3::hash(&bytes).to_hex().to_string();
    Ok((parse(bytes).map_err(|why| Error::Input(format!("{}: {why}", path.display())))?, hash))
}

/// Libraries panic on some damaged files, which here is only one more kind of bad input.
fn without_panic<T>(work: impl FnOnce() -> T + panic::UnwindSafe) -> Option<T> {
    thread_local!(static QUIET: Cell<bool> = const { Cell::new(false) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| _ = (!QUIET.get()).then(|| report(panic))));
    });
    QUIET.set(true);
    let result = panic::catch_unwind(work);
    QUIET.set(false);
    result.ok()
}

fn too_large() -> String {
    format!("it holds more than the limit of {} MiB; split it, or leave out unused columns", MAX_FILE_BYTES >> 20)
}

pub fn parse(bytes: Vec<u8>, format: Option<Format>, options: Options) -> Result<Vec<Record>, String> {
    if format == Some(Format::Parquet) || bytes.starts_with(b"PAR1") {
        return parquet::read(bytes, options);
    }
    if bytes.starts_with(b"PK\x03\x04") {
        return Err("this is a spreadsheet's own format, or a ZIP archive; save the table as CSV".into());
    }
    let remedy = "save the file as \"CSV UTF-8\", or name its encoding, as in --encoding windows-1252";
    let text = plain::decode(&bytes, options.encoding, remedy)?;
    if text.trim_start().strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with('{')) {
        Err("this is a JSON array; write it as JSON Lines, with one object a line".into())
    } else if format == Some(Format::Jsonl) || text.trim_start().starts_with('{') {
        json_lines::read(&text, options)
    } else {
        delimited::read(&text, options)
    }
}

fn same_name(a: &str, b: &str) -> bool {
    let letters = |name| str::chars(name).filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase);
    letters(a).eq(letters(b))
}

impl Options<'_> {
    /// Where each of the columns is among `names`.
    fn places(self, names: &[&str]) -> Result<Vec<Option<usize>>, String> {
        let place = |wanted: &&str| {
            let mut found = (0..names.len()).filter(|&at| same_name(names[at], wanted));
            match (found.next(), found.next()) {
                (_, Some(_)) => Err(format!("two columns are called {wanted}; remove one")),
                (first, None) => Ok(first),
            }
        };
        self.columns.iter().map(place).collect()
    }

    /// Fails unless every required column is among those that `has`, which is given their index.
    fn require(self, has: impl Fn(usize) -> bool) -> Result<(), String> {
        match self.columns.iter().enumerate().find(|(at, name)| self.required.contains(name) && !has(*at)) {
            Some((_, name)) => Err(format!("there is no column called {name}")),
            None => Ok(()),
        }
    }
}
