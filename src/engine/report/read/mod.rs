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
use super::{grouped, listed};
use crate::engine::error::refuse;
use crate::engine::{Error, Result};
use std::cell::Cell;
use std::io::Read;
use std::panic;
use std::path::Path;
use std::sync::Once;

const MAX_FILE_BYTES: u64 = 256 << 20;
/// For a table that is read with all its columns, where a short row takes as much room as a long one.
const MAX_CELLS: usize = 10_000_000;

#[derive(Clone, Copy, Default)]
pub struct Options<'a> {
    /// The columns to keep, or none for all. A name matches whatever its letter case, spaces and
    /// punctuation, but a column with the same punctuation wins: `lcom` is not `lcom*` where both are.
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

/// A table with all its columns.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Sheet {
    pub names: Vec<String>,
    /// Each has a cell for every name.
    pub records: Vec<Record>,
}

impl Sheet {
    /// Where a column is, by the rule of [`Options::columns`].
    pub fn column(&self, name: &str) -> Result<usize, String> {
        let names: Vec<_> = self.names.iter().map(String::as_str).collect();
        let place = Options { columns: &[name], ..Options::default() }.places(&names)?[0];
        place.ok_or_else(|| format!("there is no column called {name}; the columns are {}", listed(&names)))
    }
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

/// All the columns of a file, and its hash. The names in `required` only help to find the header:
/// [`Sheet::column`] tells whether they are there.
pub fn read_all(path: &Path, options: Options) -> Result<(Sheet, String)> {
    within_limit(path, |bytes| sheet(bytes, Format::of_path(path), Options { columns: &[], ..options }))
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
    sheet(bytes, format, options).map(|sheet| sheet.records)
}

fn sheet(bytes: Vec<u8>, format: Option<Format>, options: Options) -> Result<Sheet, String> {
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

fn same_spelling(a: &str, b: &str) -> bool {
    a.trim().eq_ignore_ascii_case(b.trim())
}

impl Options<'_> {
    fn keeps_all(self) -> bool {
        self.columns.is_empty()
    }

    /// The names of the columns that are kept, given the file's.
    fn kept(self, names: &[&str]) -> Vec<String> {
        let kept = if self.keeps_all() { names } else { self.columns };
        kept.iter().map(|name| name.trim().to_owned()).collect()
    }

    fn check_size(self, rows: usize, columns: usize) -> Result<(), String> {
        if self.keeps_all() && rows * columns > MAX_CELLS {
            return Err(format!("it holds more than the limit of {} cells", grouped(MAX_CELLS)));
        }
        Ok(())
    }

    /// Where each of the columns is among `names`.
    fn places(self, names: &[&str]) -> Result<Vec<Option<usize>>, String> {
        if self.keeps_all() {
            return Ok((0..names.len()).map(Some).collect());
        }
        let place = |wanted: &&str| {
            let is_spelled = names.iter().any(|name| same_spelling(name, wanted));
            let is_free = |name: &str| !self.columns.iter().any(|other| same_spelling(name, other));
            let mut found = (0..names.len()).filter(|&at| match is_spelled {
                true => same_spelling(names[at], wanted),
                false => same_name(names[at], wanted) && is_free(names[at]),
            });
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
