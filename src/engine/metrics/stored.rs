//! The metrics of past runs.

use super::Measured;
use super::columns::{CLASSES, METHODS};
use crate::engine::Result;
use crate::engine::error::refuse;
use crate::engine::report::table::{Cell, Column, Table};
use crate::engine::store::{Workspace, json, to_json};
use rusqlite::params;
use serde_json::Value;

const OF_CLASS: &str = "class";
const OF_METHOD: &str = "method";

/// The finished runs that measured or imported metrics, newest first.
pub fn runs(workspace: &Workspace) -> Result<Vec<i64>> {
    let sql = "SELECT id FROM runs WHERE kind = 'metrics' AND status = 'done' ORDER BY id DESC";
    workspace.rows(sql, [], |row| row.get(0))
}

/// The classes of `run`, or of the newest.
pub fn classes(workspace: &Workspace, run: Option<i64>) -> Result<Table> {
    table(workspace, run, OF_CLASS, CLASSES)
}

/// The methods of `run`, or of the newest.
pub fn methods(workspace: &Workspace, run: Option<i64>) -> Result<Table> {
    table(workspace, run, OF_METHOD, METHODS)
}

fn choose_run(workspace: &Workspace, wanted: Option<i64>) -> Result<i64> {
    let finished = runs(workspace)?;
    match wanted.or(finished.first().copied()) {
        Some(id) if finished.contains(&id) => Ok(id),
        Some(id) if workspace.run(id)?.kind == "metrics" => refuse!("run {id} did not finish, so it has no metrics"),
        Some(id) => refuse!("run {id} measured no metrics; `testloom runs` lists the runs"),
        None => refuse!("no metrics have been measured yet; `testloom metrics DIR` measures them"),
    }
}

fn table(workspace: &Workspace, run: Option<i64>, level: &str, columns: &'static [Column]) -> Result<Table> {
    let cell = |value| match value {
        Value::Bool(value) => Cell::Boolean(value),
        Value::Number(number) => number.as_i64().map_or(number.as_f64().into(), Cell::Integer),
        Value::String(text) => Cell::Text(text),
        _ => Cell::Null,
    };
    let sql = "SELECT cells FROM metrics WHERE run = ? AND level = ? ORDER BY number";
    let rows = workspace.rows(sql, params![choose_run(workspace, run)?, level], |row| {
        let mut values: Vec<Value> = json(row, 0)?;
        values.resize(columns.len(), Value::Null);
        Ok(values.into_iter().map(cell).collect())
    })?;
    Ok(Table { columns, rows })
}

pub(super) fn save(workspace: &Workspace, run: i64, measured: &Measured) -> Result<()> {
    workspace.write(|db| {
        // A run that is resumed may have saved its rows just before it was interrupted.
        db.execute("DELETE FROM metrics WHERE run = ?", [run])?;
        let mut insert = db.prepare("INSERT INTO metrics VALUES (?, ?, ?, ?)")?;
        for (level, table) in [(OF_CLASS, &measured.classes), (OF_METHOD, &measured.methods)] {
            for (number, cells) in table.rows.iter().enumerate() {
                insert.execute(params![run, level, number as i64, to_json(cells)?])?;
            }
        }
        Ok(())
    })
}
