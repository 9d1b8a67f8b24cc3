//! The Java front end: parsing, declarations, the symbol index and overload resolution.
//!
//! Nothing here touches the disk or needs a JDK. Broken source gives a partial answer.

pub mod ast;
pub mod body;
pub mod index;
pub mod items;
pub mod javadoc;
pub mod lexer;
pub mod literal;
pub mod overload;
pub mod parse;
pub mod types;
pub mod typing;
pub mod unit;

mod concrete;
mod condense;
mod declare;
mod generated;
mod members;
mod names;
mod repair;

use serde::{Deserialize, Serialize};

/// A range of bytes in a source text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "(u32, u32)", into = "(u32, u32)")]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(start: u32, end: u32) -> Self {
        Self { start, end }
    }

    /// The text under the span; empty when the span does not fit the text.
    pub fn of(self, text: &str) -> &str {
        text.get(self.start as usize..self.end as usize).unwrap_or("")
    }

    pub fn is_empty(self) -> bool {
        self.start >= self.end
    }

    pub fn contains(self, other: Span) -> bool {
        self.start <= other.start && other.end <= self.end
    }
}

impl From<(u32, u32)> for Span {
    fn from((start, end): (u32, u32)) -> Self {
        Self { start, end }
    }
}

impl From<Span> for (u32, u32) {
    fn from(span: Span) -> Self {
        (span.start, span.end)
    }
}

/// Finds the line and column of a byte offset.
pub struct Lines(Vec<u32>);

impl Lines {
    pub fn new(text: &str) -> Self {
        let breaks = text.match_indices('\n').map(|(at, _)| at as u32 + 1);
        Self(std::iter::once(0).chain(breaks).collect())
    }

    /// The line that holds `offset`, from 1.
    pub fn line(&self, offset: u32) -> u32 {
        self.0.partition_point(|&start| start <= offset) as u32
    }

    /// The byte column of `offset`, from 1.
    pub fn column(&self, offset: u32) -> u32 {
        offset - self.0[self.line(offset) as usize - 1] + 1
    }
}

/// The last part of a dotted name.
pub fn simple_name(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}
