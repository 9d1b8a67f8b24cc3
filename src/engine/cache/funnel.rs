//! What each stage of a run that made queries kept, what it dropped, and why.

use super::set::{Query, QuerySet};
use crate::engine::Result;
use crate::engine::error::refuse;
use crate::engine::report::figure::{Bar, Figure};
use crate::engine::report::table::{Column, Table, Type::*, row};
use crate::engine::run::Outcome;
use crate::engine::stats::share;
use crate::engine::store::{Workspace, named};
use rusqlite::params;
use std::collections::BTreeMap;
use strum::{Display, EnumString, IntoStaticStr};

pub const FUNNEL: &[Column] = &[("stage", Text), ("fate", Text), ("items", Integer), ("share", Real), ("why", Text)];

#[rustfmt::skip]
pub const ITEMS: &[Column] = &[
    ("stage", Text), ("fate", Text), ("text", Text), ("note", Text), ("original", Text), ("kind", Text),
    ("group", Text), ("answer", Text), ("source", Text),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, EnumString, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Stage {
    Passage,
    Fact,
    Question,
    Variation,
    ModelNegative,
    RuleNegative,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, EnumString, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Fate {
    Kept,
    Unreadable,
    TooLong,
    Unparsed,
    Duplicate,
    Unsupported,
    NotRetrieved,
    SameMeaning,
    Drifted,
    Unjudged,
}

impl Fate {
    pub fn why(self) -> &'static str {
        match self {
            Fate::Kept => "",
            Fate::Unreadable => "the file or page gives no text",
            Fate::TooLong => "it is too long to vary",
            Fate::Unparsed => "no reply of the model could be read",
            Fate::Duplicate => "an earlier one has the same words",
            Fate::Unsupported => "its passage does not say this",
            Fate::NotRetrieved => "its passage is not among those retrieved",
            Fate::SameMeaning => "it asks what another group asks",
            Fate::Drifted => "it no longer asks what its question asks",
            Fate::Unjudged => "it is in doubt, and the judge gave no verdict",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    pub stage: Stage,
    pub fate: Fate,
    /// The particulars of its fate.
    pub note: String,
    /// For a passage or a fact too. The text of an unparsed item is the model's last reply.
    pub query: Query,
}

impl Item {
    pub(super) fn new(stage: Stage, query: Query) -> Self {
        Self { stage, fate: Fate::Kept, note: String::new(), query }
    }

    pub fn is_kept(&self) -> bool {
        self.fate == Fate::Kept
    }

    pub(super) fn reject(&mut self, fate: Fate, note: impl Into<String>) {
        (self.fate, self.note) = (fate, note.into());
    }
}

/// The queries of the items that are still kept.
pub(super) fn kept(items: &[Item]) -> Vec<&Query> {
    items.iter().filter(|item| item.is_kept()).map(|item| &item.query).collect()
}

/// One row of the table, and one bar of the chart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Step {
    pub stage: Stage,
    pub fate: Fate,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Funnel {
    pub run: i64,
    pub items: Vec<Item>,
}

impl Funnel {
    /// That of a run, such as [`QuerySet::run`]. A set that was imported has none.
    pub fn of(workspace: &Workspace, run: i64) -> Result<Option<Self>> {
        let sql = r#"SELECT text, "group", answer, kind, original, source, note, stage, fate
                     FROM funnel_items WHERE run = ? ORDER BY number"#;
        let items = workspace.rows(sql, [run], |row| {
            let (text, group, answer, kind, original, source, note) = row.try_into()?;
            let query = Query { text, group, answer, kind, original, source };
            Ok(Item { stage: named(row, 7)?, fate: named(row, 8)?, note, query })
        })?;
        Ok((!items.is_empty()).then_some(Self { run, items }))
    }

    /// That of a run, or else of a set, or else the newest.
    pub fn find(workspace: &Workspace, run: Option<i64>, set: Option<&str>) -> Result<Self> {
        let run = match (run, set) {
            (Some(run), _) => Some(run),
            (None, Some(_)) => Some(QuerySet::find(workspace, set)?.run),
            (None, None) => workspace.db().query_row("SELECT max(run) FROM funnel_items", [], |row| row.get(0))?,
        };
        match run.map(|run| Self::of(workspace, run)).transpose()?.flatten() {
            Some(funnel) => Ok(funnel),
            None => refuse!("there is no funnel to show; `testloom cache generate` and `cache negatives` leave one"),
        }
    }

    pub(super) fn save(&self, workspace: &Workspace) -> Result<()> {
        workspace.write(|db| {
            db.execute("DELETE FROM funnel_items WHERE run = ?", [self.run])?;
            let mut insert = db.prepare_cached("INSERT INTO funnel_items VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?;
            for (number, Item { stage, fate, note, query }) in (1_i64..).zip(&self.items) {
                let Query { text, group, answer, kind, original, source } = query;
                let (run, stage, fate) = (self.run, <&str>::from(stage), <&str>::from(fate));
                insert.execute(params![run, number, stage, fate, note, text, group, answer, kind, original, source])?;
            }
            Ok(())
        })
    }

    /// Each with its number of items, in the order of the table's rows and the chart's bars.
    pub fn steps(&self) -> Vec<(Step, usize)> {
        let mut counts = BTreeMap::new();
        for &Item { stage, fate, .. } in &self.items {
            *counts.entry(Step { stage, fate }).or_default() += 1;
        }
        counts.into_iter().collect()
    }

    pub fn table(&self) -> Table {
        let steps = self.steps();
        let total = |stage| steps.iter().filter(|(step, _)| step.stage == stage).map(|(_, items)| items).sum();
        let row = |&(Step { stage, fate }, items): &(Step, usize)| {
            row![<&str>::from(stage), <&str>::from(fate), items, share(items, total(stage)), fate.why()]
        };
        Table { columns: FUNNEL, rows: steps.iter().map(row).collect() }
    }

    pub fn figure(&self) -> Figure {
        let bar = |(Step { stage, fate }, items)| Bar {
            label: format!("{stage}: {fate}"),
            value: items as f64,
            interval: None,
        };
        Figure {
            title: "What each stage kept and dropped",
            category_title: "Stage and fate",
            value_title: "Items",
            fractions: false,
            bars: self.steps().into_iter().map(bar).collect(),
            data: self.table(),
        }
    }

    /// The items behind one bar, or all.
    pub fn items_table(&self, step: Option<Step>) -> Table {
        let items =
            self.items.iter().filter(|it| step.is_none_or(|step| (step.stage, step.fate) == (it.stage, it.fate)));
        let row = |Item { stage, fate, note, query: it }: &Item| {
            let (stage, fate) = (<&str>::from(stage), <&str>::from(fate));
            row![stage, fate, &it.text, note, &it.original, &it.kind, &it.group, &it.answer, &it.source]
        };
        Table { columns: ITEMS, rows: items.map(row).collect() }
    }

    /// Such as `question: 20 kept, 4 duplicate`, with a line a stage.
    pub(super) fn summary(&self) -> String {
        let line = |steps: &[(Step, usize)]| {
            let fates: Vec<_> = steps.iter().map(|(step, items)| format!("{items} {}", step.fate)).collect();
            format!("\n  {}: {}", steps[0].0.stage, fates.join(", "))
        };
        self.steps().chunk_by(|a, b| a.0.stage == b.0.stage).map(line).collect()
    }

    pub(super) fn outcome(&self, set: &QuerySet) -> Outcome {
        let mut outcome = set.outcome();
        outcome.figures["funnel"] = self.table().to_json();
        outcome.message += &self.summary();
        let mut unreadable = Vec::new();
        for Item { note, query, .. } in self.items.iter().filter(|item| item.fate == Fate::Unreadable) {
            outcome.message += &format!("\nSkipped {}: {note}.", query.source);
            unreadable.push(serde_json::json!({ "place": query.source, "reason": note }));
        }
        outcome.figures["unreadable"] = unreadable.into();
        outcome
    }
}
