//! A list of queries or hits that take verdicts. Its table has their keys, and what is shown of them.

use crate::app::session::{Judgement, Verdicts};
use crate::engine::report::table::{Cell, Table};
use crate::engine::store::labels::{Kind, Verdict};
use crate::views::widgets::list::List;
use crate::views::widgets::table::{Headings, TableView};
use std::sync::Arc;

/// A row whose cells are found by the names of their columns.
#[derive(Clone, Copy)]
pub struct Row<'a>(pub &'a Table, pub usize);

impl<'a> Row<'a> {
    pub fn cell(self, name: &str) -> &'a Cell {
        self.0.column(name).and_then(|at| self.0.rows.get(self.1)?.get(at)).unwrap_or(&Cell::Null)
    }

    pub fn text(self, name: &str) -> &'a str {
        if let Cell::Text(text) = self.cell(name) { text } else { "" }
    }

    /// A miss has none.
    pub fn key(self) -> Option<&'a str> {
        Some(self.text("key")).filter(|key| !key.is_empty())
    }

    pub fn verdict(self, verdicts: &Verdicts) -> Option<Verdict> {
        verdicts.get(self.key()?).copied()
    }
}

pub struct Labelling {
    pub(super) list: List,
    kind: Kind,
    /// The table as it was last drawn, so that a verdict goes to what the user sees, and the number of its listing.
    shown: (Arc<Table>, u32),
}

impl Labelling {
    pub(super) fn new(kind: Kind, headings: Headings) -> Self {
        Self { list: List::new(TableView::showing(headings).precise()), kind, shown: Default::default() }
    }

    /// A list with another number is read from its first row.
    pub(super) fn show(&mut self, table: &Arc<Table>, number: u32) {
        self.list.arrange(table);
        if std::mem::replace(&mut self.shown, (table.clone(), number)).1 != number {
            self.list.rewind();
        }
    }

    pub fn row(&self) -> Option<Row<'_>> {
        Some(Row(&self.shown.0, self.list.row()?))
    }

    pub(super) fn judgement(&self, verdict: Option<Verdict>) -> Option<Judgement> {
        let (key, query) = self.row().and_then(|row| Some((row.key()?, row.text("query"))))?;
        let name = format!("“{}”", &query[..query.floor_char_boundary(80)]);
        Some(Judgement { place: (key.into(), name), item: (self.kind, key.into()), verdict })
    }

    /// Of the listed rows that take a verdict, how many have the user's, and how many there are.
    pub fn labelled(&self, verdicts: &Verdicts) -> Option<(usize, usize)> {
        let keys = self.list.table.order().iter().filter_map(|&row| Row(&self.shown.0, row).key());
        let counts = keys.fold((0, 0), |(done, all), key| (done + usize::from(verdicts.contains_key(key)), all + 1));
        Some(counts).filter(|(_, all)| *all > 0)
    }

    /// Goes to the next row whose key fits, and tells whether there was one.
    pub(super) fn seek(&mut self, fits: impl Fn(&str) -> bool) -> bool {
        self.list.seek(|row| Row(&self.shown.0, row).key().is_some_and(&fits))
    }
}
