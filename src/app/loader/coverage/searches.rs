//! The list of searches, and the one that is shown. Only what has changed is read or drawn again.

use super::{Compared, Source};
use crate::engine::Result;
use crate::engine::coverage::stored::CoveredFile;
use crate::engine::report::steps::Steps;
use crate::engine::report::table::{Column, Table, Type::*, row};
use crate::engine::search::record::Exchange;
use crate::engine::search::results::{Clock, Library, charts, tables};
use crate::engine::search::stored::{self, Stored};
use crate::engine::store::Workspace;
use std::sync::Arc;

const LISTED: &[Column] = &[("name", Text), ("coverage", Real), ("about", Text), ("subject", Text), ("state", Text)];

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Chosen {
    /// Each new search is shown as it begins.
    #[default]
    Newest,
    OfRun(i64),
    Search(i64),
}

#[derive(Clone, Default)]
pub struct Searches {
    library: Library,
    /// Newest first, with a short row for each.
    pub all: Arc<[Arc<Stored>]>,
    pub listed: Arc<Table>,
    pub shown: Option<Arc<Search>>,
    pub compared: Option<Arc<Compared>>,
}

impl Searches {
    pub(super) fn refresh(&mut self, workspace: &Workspace) -> Result<()> {
        let row = |search: &Arc<Stored>| {
            let it = &search.record;
            let (about, state) = (format!("{} · seed {}", it.name, it.seed), <&str>::from(it.state));
            row![it.subject.rsplit('.').next(), it.coverage().or(it.reached()), about, &it.subject, state]
        };
        if self.library.refresh(workspace)? {
            self.all = self.library.searches.iter().rev().cloned().collect();
            self.listed = Table { columns: LISTED, rows: self.all.iter().map(row).collect() }.into();
        }
        Ok(())
    }

    pub(super) fn show(&mut self, workspace: &Workspace, chosen: Chosen, clock: Clock) -> Result<()> {
        let found = self.all.iter().find(|it| [Chosen::OfRun(it.run), Chosen::Search(it.id)].contains(&chosen));
        let Some(stored) = found.or(self.all.first()) else { return Ok(()) };
        let before = self.shown.as_deref().filter(|it| it.stored.id == stored.id);
        if before.is_none_or(|it| !Arc::ptr_eq(&it.stored, stored) || it.clock != clock) {
            self.shown = Some(Search::read(workspace, stored, clock, before)?.into());
        }
        Ok(())
    }

    pub(super) fn compare(&mut self, pair: &[String], subject: Option<&str>, clock: Clock) {
        self.compared = Compared::of(&self.library.searches, (pair, subject, clock), self.compared.as_ref());
    }
}

pub struct Search {
    pub stored: Arc<Stored>,
    clock: Clock,
    pub chart: Steps,
    pub file: CoveredFile,
    pub source: Source,
    /// The file that it wrote.
    pub suite: Arc<str>,
    /// One for each hint.
    pub said: Vec<Arc<Said>>,
    /// Its callables, its hints, and the tests that were withheld.
    pub tables: [Arc<Table>; 3],
}

impl Search {
    /// Texts are kept from `before`, since a new one would be scrolled to its top.
    fn read(workspace: &Workspace, stored: &Arc<Stored>, clock: Clock, before: Option<&Self>) -> Result<Self> {
        let (record, (source, suite)) = (&stored.record, stored::texts(workspace, stored.id)?);
        let kept = |old: Option<&Arc<str>>, new: String| old.filter(|old| ***old == new).cloned().unwrap_or(new.into());
        let mut said = before.map(|it| it.said.clone()).unwrap_or_default();
        if said.len() < record.hints.len() {
            let exchanges = stored::exchanges(workspace, stored.id)?.into_iter().skip(said.len());
            said.extend(exchanges.map(|exchange| Said::of(exchange).into()));
        }
        let mut lines = record.lines.clone();
        lines.sort_by_key(|line| line.number);
        let tables = [
            (tables::CALLABLES, tables::callable_rows(stored)),
            (tables::HINTS, tables::hint_rows(stored, said.iter().map(|it| &it.exchange))),
            (tables::WITHHELD, tables::withheld_rows(stored)),
        ];
        Ok(Self {
            stored: stored.clone(),
            clock,
            chart: charts::coverage(stored, clock),
            file: CoveredFile { path: record.subject.replace('.', "/"), counters: Default::default(), lines },
            source: Source { file: 0, text: kept(before.map(|it| &it.source.text), source) },
            suite: kept(before.map(|it| &it.suite), suite),
            said,
            tables: tables.map(|(columns, rows)| Table { columns, rows }.into()),
        })
    }
}

/// The texts of a hint.
pub struct Said {
    exchange: Exchange,
    pub kept: Arc<str>,
    pub dropped: Arc<str>,
    /// Those that there are, with their names; the reply first.
    pub messages: Vec<(&'static str, Arc<str>)>,
}

impl Said {
    fn of(exchange: Exchange) -> Self {
        let names = [(1, "Reply"), (0, "Prompt"), (2, "Errors"), (3, "Second reply")];
        let messages = names.into_iter().filter_map(|(at, name)| Some((name, exchange.messages.get(at)?)));
        let messages = messages.chain(Some(("System", &exchange.system)).filter(|it| !it.1.is_empty()));
        Self {
            kept: exchange.tests.join("\n\n").into(),
            dropped: tables::dropped_code(&exchange).into(),
            messages: messages.map(|(name, text)| (name, text.as_str().into())).collect(),
            exchange,
        }
    }
}
