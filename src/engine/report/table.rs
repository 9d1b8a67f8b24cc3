//! Tables, written a row at a time so that their size does not matter.

use crate::engine::Result;
use serde::{Serialize, Serializer};
use std::io::Write;
use std::path::Path;
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Text,
    Integer,
    Real,
    Boolean,
}

pub type Column = (&'static str, Type);

#[derive(Clone, Debug, PartialEq, PartialOrd, Serialize)]
#[serde(untagged)]
pub enum Cell {
    Null,
    Boolean(bool),
    Integer(i64),
    Real(f64),
    Text(String),
}

impl std::fmt::Display for Cell {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Cell::Null => Ok(()),
            Cell::Boolean(value) => value.fmt(out),
            Cell::Integer(value) => value.fmt(out),
            Cell::Real(value) => value.fmt(out),
            Cell::Text(value) => value.fmt(out),
        }
    }
}

impl Cell {
    /// The cell for people to read: fractions have three places.
    pub fn rounded(&self) -> String {
        match self {
            Cell::Real(value) => format!("{value:.3}"),
            other => other.to_string(),
        }
    }
}

macro_rules! cell_from {
    ($($from:ty => |$value:ident| $cell:expr,)*) => {
        $(impl From<$from> for Cell {
            fn from($value: $from) -> Self {
                $cell
            }
        })*
    };
}
cell_from! {
    bool => |value| Cell::Boolean(value),
    i64 => |value| Cell::Integer(value),
    u32 => |value| Cell::Integer(value.into()),
    usize => |value| Cell::Integer(value as i64),
    f64 => |value| Cell::Real(value),
    String => |value| Cell::Text(value),
    &String => |value| Cell::Text(value.clone()),
    &str => |value| Cell::Text(value.into()),
}

impl<T: Into<Cell>> From<Option<T>> for Cell {
    fn from(value: Option<T>) -> Self {
        value.map_or(Cell::Null, Into::into)
    }
}

/// A row of cells, from values of mixed types.
macro_rules! row {
    ($($value:expr),* $(,)?) => {
        vec![$($crate::engine::report::table::Cell::from($value)),*]
    };
}
pub(crate) use row;

/// A table small enough to hold.
#[derive(Clone, Debug, Default)]
pub struct Table {
    pub columns: &'static [Column],
    pub rows: Vec<Vec<Cell>>,
}

impl Table {
    /// The place of the column with this name.
    pub fn column(&self, name: &str) -> Option<usize> {
        self.columns.iter().position(|column| column.0 == name)
    }

    /// The rows as a JSON array of objects.
    pub fn to_json(&self) -> serde_json::Value {
        let records: Vec<_> = self.rows.iter().map(|row| Record(self.columns, row)).collect();
        serde_json::json!(records)
    }

    pub fn write(&self, format: Format, raw: bool, out: &mut (dyn Write + Send)) -> Result<usize> {
        write(self.columns, self.rows.iter().cloned().map(Ok), format, raw, out)
    }
}

pub struct Record<'a>(pub &'a [Column], pub &'a [Cell]);

impl Serialize for Record<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, _)| name).zip(self.1))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Format {
    #[default]
    Csv,
    Jsonl,
    Parquet,
    Latex,
}

impl Format {
    pub fn extension(self) -> &'static str {
        if self == Format::Latex { "tex" } else { self.into() }
    }

    pub fn of_path(path: &Path) -> Option<Self> {
        let extension = path.extension()?;
        Self::VARIANTS.iter().copied().find(|format| extension.eq_ignore_ascii_case(format.extension()))
    }
}

pub(super) trait Sink {
    fn row(&mut self, cells: Vec<Cell>) -> std::io::Result<()>;
    fn finish(self: Box<Self>) -> std::io::Result<()>;
}

/// Writes `rows` and tells how many there were. `raw` turns off the formula guard of CSV.
pub fn write(
    columns: &[Column],
    rows: impl Iterator<Item = Result<Vec<Cell>>>,
    format: Format,
    raw: bool,
    out: &mut (dyn Write + Send),
) -> Result<usize> {
    let mut sink: Box<dyn Sink> = match format {
        Format::Csv => Box::new(super::csv::Csv::new(columns, raw, out)?),
        Format::Jsonl => Box::new(JsonLines(columns, out)),
        Format::Parquet => Box::new(super::parquet::Parquet::new(columns, out)?),
        Format::Latex => Box::new(super::latex::Latex::new(columns, out)?),
    };
    let mut written = 0;
    for row in rows {
        sink.row(row?)?;
        written += 1;
    }
    sink.finish()?;
    Ok(written)
}

struct JsonLines<'a>(&'a [Column], &'a mut (dyn Write + Send));

impl Sink for JsonLines<'_> {
    fn row(&mut self, cells: Vec<Cell>) -> std::io::Result<()> {
        serde_json::to_writer(&mut *self.1, &Record(self.0, &cells))?;
        self.1.write_all(b"\n")
    }

    fn finish(self: Box<Self>) -> std::io::Result<()> {
        Ok(())
    }
}
