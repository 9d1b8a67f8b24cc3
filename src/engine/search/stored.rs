//! Searches and their hints in the workspace.

use super::record::{Exchange, Record, State};
use crate::engine::Result;
use crate::engine::store::runs::Status;
use crate::engine::store::{Workspace, json, to_json};
use rusqlite::params;

#[derive(Clone, Debug, PartialEq)]
pub struct Stored {
    pub id: i64,
    pub run: i64,
    pub record: Record,
}

impl Stored {
    /// A search that is unfinished, and that no run is writing, was stopped.
    pub(super) fn read(id: i64, run: i64, mut record: Record, is_live: bool) -> Self {
        if matches!(record.state, State::Searching | State::Finishing) && !is_live {
            record.state = State::Stopped;
        }
        Self { id, run, record }
    }
}

pub(super) fn begin(workspace: &Workspace, run: i64, record: &Record, source: &str) -> Result<i64> {
    workspace.write(|db| {
        let sql = "INSERT INTO searches (run, facts, source, suite) VALUES (?, ?, ?, '')";
        db.execute(sql, params![run, to_json(record)?, source])?;
        Ok(db.last_insert_rowid())
    })
}

/// The exchanges are those of the record's last hints.
pub(super) fn save(workspace: &Workspace, id: i64, record: &Record, exchanges: &[Exchange], suite: &str) -> Result<()> {
    workspace.write(|db| {
        db.execute("UPDATE searches SET facts = ?, suite = ? WHERE id = ?", params![to_json(record)?, suite, id])?;
        for (number, exchange) in ((record.hints.len() - exchanges.len()) as i64..).zip(exchanges) {
            db.execute("INSERT INTO hints VALUES (?, ?, ?)", params![id, number, to_json(exchange)?])?;
        }
        Ok(())
    })
}

/// Those of one run or of all, oldest first. A search that was stopped stays beside the one that a resume adds.
pub fn searches(workspace: &Workspace, run: Option<i64>) -> Result<Vec<Stored>> {
    let live: Vec<_> =
        workspace.runs()?.into_iter().filter(|it| it.status == Status::Running).map(|it| it.id).collect();
    let sql = "SELECT id, run, facts, id = (SELECT max(id) FROM searches AS other WHERE other.run = searches.run)
               FROM searches WHERE ?1 IS NULL OR run = ?1 ORDER BY id";
    workspace.rows(sql, [run], |row| {
        let run = row.get(1)?;
        Ok(Stored::read(row.get(0)?, run, json(row, 2)?, row.get(3)? && live.contains(&run)))
    })
}

/// The subject's file, and the file that was written for it.
pub fn texts(workspace: &Workspace, id: i64) -> Result<(String, String)> {
    let sql = "SELECT source, suite FROM searches WHERE id = ?";
    Ok(workspace.db().query_row(sql, [id], |row| Ok((row.get(0)?, row.get(1)?)))?)
}

/// One for each of the search's hints.
pub fn exchanges(workspace: &Workspace, id: i64) -> Result<Vec<Exchange>> {
    workspace.rows("SELECT exchange FROM hints WHERE search = ? ORDER BY number", [id], |row| json(row, 0))
}
