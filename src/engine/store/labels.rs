//! The append-only log of what labellers think of items.

use super::{Workspace, json, named, now, to_json};
use crate::engine::Result;
use crate::engine::error::refuse;
use rusqlite::{Row, params};
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Kind {
    Triple,
    Prediction,
    Query,
    Hit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Verdict {
    Correct,
    Incorrect,
    Unsure,
}

/// A labeller's corrections to an item. An empty field corrects nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Edits {
    /// The right focal method of a triple, as `package.Class.name(params)`.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub focal: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub summary: String,
}

/// All that one labeller says of one item.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Opinion {
    pub verdict: Option<Verdict>,
    pub note: String,
    pub edits: Edits,
}

impl Opinion {
    pub fn is_blank(&self) -> bool {
        *self == Self::default()
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    pub kind: Kind,
    pub key: String,
    pub labeller: String,
    pub opinion: Opinion,
    pub time: i64,
}

const COLUMNS: &str = "kind, key, labeller, verdict, note, edits, time, id";

fn read(row: &Row) -> rusqlite::Result<Label> {
    let verdict = row.get::<_, Option<String>>(3)?.map(|_| named(row, 3)).transpose()?;
    Ok(Label {
        kind: named(row, 0)?,
        key: row.get(1)?,
        labeller: row.get(2)?,
        opinion: Opinion { verdict, note: row.get(4)?, edits: json(row, 5)? },
        time: row.get(6)?,
    })
}

/// Labellers' names are the same whatever the case of their ASCII letters, as in the database.
pub fn same_labeller(a: &str, b: &str) -> bool {
    a.trim().eq_ignore_ascii_case(b.trim())
}

/// The time for a label that replaces one of time `earlier`. Imports go by these times, so they
/// must rise even when the earlier label came from a machine whose clock is ahead.
pub(in crate::engine) fn after(earlier: i64) -> i64 {
    now().max(earlier + 1)
}

impl Workspace {
    pub fn label(&self, kind: Kind, key: &str, labeller: &str) -> Result<Option<Label>> {
        let sql = format!(
            "SELECT {COLUMNS} FROM labels WHERE kind = ? AND key = ? AND labeller = ? ORDER BY id DESC LIMIT 1"
        );
        Ok(self.rows(&sql, params![<&str>::from(kind), key, labeller.trim()], read)?.pop())
    }

    /// Each labeller's current opinion of one item, oldest first.
    pub fn labels_of(&self, kind: Kind, key: &str) -> Result<Vec<Label>> {
        let latest = "SELECT max(id) FROM labels WHERE kind = ? AND key = ? GROUP BY labeller";
        let sql = format!("SELECT {COLUMNS} FROM labels WHERE id IN ({latest}) ORDER BY id");
        let mut labels = self.rows(&sql, [kind.into(), key], read)?;
        labels.retain(|label| !label.opinion.is_blank());
        Ok(labels)
    }

    /// Changes a labeller's opinion of an item, and gives what it was before and is now.
    pub fn revise(
        &self,
        kind: Kind,
        key: &str,
        labeller: &str,
        change: impl FnOnce(&mut Opinion),
    ) -> Result<(Opinion, Opinion)> {
        self.write(|_| {
            let (before, time) =
                self.label(kind, key, labeller)?.map(|label| (label.opinion, label.time)).unwrap_or_default();
            let mut label =
                Label { kind, key: key.into(), labeller: labeller.into(), opinion: before.clone(), time: after(time) };
            change(&mut label.opinion);
            if label.opinion != before {
                self.append_label(&label)?;
            }
            Ok((before, label.opinion))
        })
    }

    /// A name keeps the spelling that it first had.
    pub(in crate::engine) fn append_label(&self, label: &Label) -> Result<()> {
        let Label { kind, key, labeller, opinion, time } = label;
        if labeller.trim().is_empty() {
            refuse!("a label needs the name of its labeller");
        }
        let sql = "INSERT INTO labels (kind, key, labeller, verdict, note, edits, time)
                   VALUES (?1, ?2, coalesce((SELECT labeller FROM labels WHERE labeller = ?3 LIMIT 1), ?3), ?4, ?5, ?6, ?7)";
        let (kind, verdict) = (<&str>::from(kind), opinion.verdict.map(<&str>::from));
        let values = params![kind, key, labeller.trim(), verdict, opinion.note, to_json(&opinion.edits)?, time];
        self.db.prepare_cached(sql)?.execute(values)?;
        Ok(())
    }

    /// The number of the log's last entry, which tells cheaply whether any label has changed.
    pub fn last_label(&self) -> Result<i64> {
        Ok(self.db.query_row("SELECT coalesce(max(id), 0) FROM labels", [], |row| row.get(0))?)
    }

    /// The log after the entry numbered `seen`, oldest first, each entry with its number.
    pub fn label_log(&self, seen: i64) -> Result<Vec<(i64, Label)>> {
        let sql = format!("SELECT {COLUMNS} FROM labels WHERE id > ? ORDER BY id");
        self.rows(&sql, [seen], |row| Ok((row.get(7)?, read(row)?)))
    }

    /// Each labeller's latest opinion of each item, unless they withdrew it.
    pub fn current_labels(&self) -> Result<Vec<Label>> {
        let sql = format!(
            "SELECT {COLUMNS} FROM labels WHERE id IN (SELECT max(id) FROM labels GROUP BY kind, key, labeller) ORDER BY id"
        );
        let mut labels = self.rows(&sql, [], read)?;
        labels.retain(|label| !label.opinion.is_blank());
        Ok(labels)
    }
}
