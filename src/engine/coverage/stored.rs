//! What a run of tests stored, and its tables.

use crate::engine::Result;
use crate::engine::error::refuse;
use crate::engine::report::figure::{Bar, Figure};
use crate::engine::report::table::{Column, Table, Type::*, row};
use crate::engine::runner::protocol::{Counters, Covered, Line, Probes, TestResult};
use crate::engine::runner::{Outcome, Report};
use crate::engine::store::{Workspace, json, named, to_json};
use rusqlite::params;

/// In the order of [`Counters::all`].
pub const COUNTERS: [&str; 4] = ["instruction", "branch", "line", "method"];

#[rustfmt::skip]
pub const EXECUTIONS: &[Column] = &[
    ("module", Text), ("name", Text), ("outcome", Text), ("tests", Integer), ("seconds", Real), ("detail", Text),
];

#[rustfmt::skip]
pub const TESTS: &[Column] = &[
    ("module", Text), ("name", Text), ("test", Text), ("status", Text), ("seconds", Real), ("message", Text),
];

#[rustfmt::skip]
pub const FILES: &[Column] = &[
    ("file", Text),
    ("instruction_missed", Integer), ("instruction_covered", Integer), ("instruction_coverage", Real),
    ("branch_missed", Integer), ("branch_covered", Integer), ("branch_coverage", Real),
    ("line_missed", Integer), ("line_covered", Integer), ("line_coverage", Real),
    ("method_missed", Integer), ("method_covered", Integer), ("method_coverage", Real),
];

#[rustfmt::skip]
pub const LINES: &[Column] = &[
    ("file", Text), ("line", Integer), ("instruction_missed", Integer), ("instruction_covered", Integer),
    ("branch_missed", Integer), ("branch_covered", Integer),
];

/// A test class, or a source file, as it was run.
#[derive(Clone, Debug)]
pub struct Execution {
    pub module: String,
    pub name: String,
    pub outcome: Outcome,
    pub detail: String,
    pub seconds: f64,
    pub tests: Vec<TestResult>,
}

#[derive(Clone, Debug)]
pub struct CoveredFile {
    pub path: String,
    pub counters: Counters,
    pub lines: Vec<Line>,
}

/// The finished runs of tests, newest first.
pub fn runs(workspace: &Workspace) -> Result<Vec<i64>> {
    workspace
        .rows("SELECT id FROM runs WHERE kind = 'suite' AND status = 'done' ORDER BY id DESC", [], |row| row.get(0))
}

/// `wanted`, or the newest.
pub fn choose_run(workspace: &Workspace, wanted: Option<i64>) -> Result<i64> {
    match wanted.or(runs(workspace)?.first().copied()) {
        Some(id) if workspace.run(id)?.kind == "suite" => Ok(id),
        Some(id) => refuse!("run {id} ran no tests; `testloom runs` lists the runs"),
        None => refuse!("no tests have been run yet; `testloom java test` runs them"),
    }
}

pub fn executions(workspace: &Workspace, run: i64) -> Result<Vec<Execution>> {
    let sql =
        "SELECT module, name, outcome, detail, seconds, tests FROM executions WHERE run = ? ORDER BY module, name";
    workspace.rows(sql, [run], |row| {
        let (module, name, detail, seconds) = (row.get(0)?, row.get(1)?, row.get(3)?, row.get(4)?);
        Ok(Execution { module, name, outcome: named(row, 2)?, detail, seconds, tests: json(row, 5)? })
    })
}

pub fn files(workspace: &Workspace, run: i64) -> Result<Vec<CoveredFile>> {
    workspace.rows("SELECT path, counters, lines FROM covered_files WHERE run = ? ORDER BY path", [run], |row| {
        Ok(CoveredFile { path: row.get(0)?, counters: json(row, 1)?, lines: json(row, 2)? })
    })
}

/// A file as it was when it was measured; empty if its source was not found.
pub fn text(workspace: &Workspace, run: i64, path: &str) -> Result<String> {
    let sql = "SELECT text FROM covered_files WHERE run = ? AND path = ?";
    Ok(workspace.rows(sql, params![run, path], |row| row.get(0))?.pop().unwrap_or_default())
}

pub fn executions_table(executions: &[Execution]) -> Table {
    let row =
        |it: &Execution| row![&it.module, &it.name, <&str>::from(it.outcome), it.tests.len(), it.seconds, &it.detail];
    Table { columns: EXECUTIONS, rows: executions.iter().map(row).collect() }
}

pub fn tests_table(executions: &[Execution]) -> Table {
    let rows = executions.iter().flat_map(|it| {
        it.tests
            .iter()
            .map(|test| row![&it.module, &it.name, &test.name, <&str>::from(test.status), test.seconds, &test.message])
    });
    Table { columns: TESTS, rows: rows.collect() }
}

pub fn files_table(files: &[CoveredFile]) -> Table {
    let row = |file: &CoveredFile| {
        let counters = file.counters.all().map(|it| row![it.missed, it.covered, it.share()]);
        [row![&file.path], counters.concat()].concat()
    };
    Table { columns: FILES, rows: files.iter().map(row).collect() }
}

pub fn lines_table(files: &[CoveredFile]) -> Table {
    let rows = files.iter().flat_map(|file| {
        file.lines
            .iter()
            .map(|&line| row![&file.path].into_iter().chain(<[u32; 5]>::from(line).map(Into::into)).collect())
    });
    Table { columns: LINES, rows: rows.collect() }
}

pub fn figure(files: &[CoveredFile]) -> Figure {
    let total: Counters = files.iter().map(|file| file.counters).sum();
    let bars = COUNTERS.into_iter().zip(total.all()).filter_map(|(name, counter)| {
        Some(Bar { label: format!("{name} (n = {})", counter.total()), value: counter.share()?, interval: None })
    });
    let (category_title, value_title, data) = ("Counter", "Share covered", files_table(files));
    Figure { title: "Coverage", category_title, value_title, fractions: true, bars: bars.collect(), data }
}

/// Drops what a stopped run did with another build, and gives the module and the name of what is left.
pub(super) fn keep_only(workspace: &Workspace, run: i64, build: &str) -> Result<Vec<(String, String)>> {
    workspace
        .write(|db| Ok(db.execute("DELETE FROM executions WHERE run = ? AND build != ?", params![run, build])?))?;
    workspace.rows("SELECT module, name FROM executions WHERE run = ?", [run], |row| row.try_into())
}

pub(super) fn save(
    workspace: &Workspace,
    run: i64,
    build: &str,
    (module, name): (&str, &str),
    report: Report,
) -> Result<()> {
    let Report { outcome, detail, time, reply } = report;
    let (outcome, tests, probes) = (<&str>::from(outcome), to_json(&reply.results)?, to_json(&reply.probes)?);
    let values = params![run, build, module, name, outcome, detail, time.as_secs_f64(), tests, probes];
    workspace.write(|db| {
        Ok(db.execute("INSERT INTO executions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", values).map(drop)?)
    })
}

/// What all the executions of a module ran, each distinct record once.
pub(super) fn probes(workspace: &Workspace, run: i64, module: &str) -> Result<Vec<Probes>> {
    let sql = "SELECT DISTINCT each.value FROM executions, json_each(probes) AS each WHERE run = ? AND module = ?";
    workspace.rows(sql, params![run, module], |row| json(row, 0))
}

pub(super) fn coverage_is_saved(workspace: &Workspace, run: i64) -> Result<bool> {
    Ok(workspace.db().prepare_cached("SELECT 1 FROM covered_files WHERE run = ?")?.exists([run])?)
}

pub(super) fn save_coverage(workspace: &Workspace, run: i64, files: &[(Covered, String)]) -> Result<()> {
    workspace.write(|db| {
        for (file, text) in files {
            let values =
                params![run, file.path, to_json(&file.counters.unwrap_or_default())?, to_json(&file.lines)?, text];
            db.prepare_cached("INSERT INTO covered_files VALUES (?, ?, ?, ?, ?)")?.execute(values)?;
        }
        Ok(db.execute("UPDATE executions SET probes = '[]' WHERE run = ?", [run]).map(drop)?)
    })
}
