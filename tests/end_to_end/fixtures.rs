//! A workspace of any format that was released opens whole. See `tests/fixtures/README.md`.

use crate::support::{Desk, parse_csv};
use rusqlite::Connection;
use rusqlite::types::Value;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::path::PathBuf;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures");
const WORKSPACE: &str = "testloom.db";

/// Tables and figures of what older workspaces could not hold, each with the first format that can.
const LATER: &[(&str, u32)] = &[];

struct Fixture {
    format: u32,
    path: PathBuf,
}

impl Fixture {
    /// Oldest first.
    fn all() -> Vec<Self> {
        let fixture = |path: PathBuf| {
            let number = path.file_name()?.to_str()?.strip_prefix("format-")?.strip_suffix(".db")?;
            Some(Self { format: number.parse().unwrap(), path })
        };
        let entries = std::fs::read_dir(FOLDER).unwrap();
        let mut all: Vec<_> = entries.filter_map(|entry| fixture(entry.unwrap().path())).collect();
        assert!(!all.is_empty(), "{FOLDER} has no workspace");
        all.sort_by_key(|it| it.format);
        all
    }

    fn copy(&self) -> Desk {
        // Shown if the test fails, so that no message has to name the file.
        println!("{}", self.path.display());
        let desk = Desk::empty();
        desk.write(WORKSPACE, std::fs::read(&self.path).unwrap());
        desk
    }

    /// The tables or figures that the command's help offers, and that this format can fill.
    fn offered(&self, desk: &Desk, command: &str) -> Vec<String> {
        let help = desk.ok(&format!("{command} -h")).split_whitespace().collect::<Vec<_>>().join(" ");
        let arguments = help.split_once("Arguments:").unwrap().1.split_once("Options:").unwrap().0;
        let names = arguments.split_once("[possible values: ").unwrap().1.split_once(']').unwrap().0;
        let is_later = |name: &&str| LATER.iter().any(|(later, since)| later == name && self.format < *since);
        names.split(", ").filter(|name| !is_later(name)).map(String::from).collect()
    }
}

fn format_of(db: &Connection) -> u32 {
    db.pragma_query_value(None, "user_version", |row| row.get(0)).unwrap()
}

fn texts(db: &Connection, sql: &str) -> Vec<String> {
    db.prepare(sql).unwrap().query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

fn rows(db: &Connection, sql: &str) -> Vec<Vec<Value>> {
    let mut statement = db.prepare(sql).unwrap();
    let width = statement.column_count();
    statement.query_map([], |row| (0..width).map(|at| row.get(at)).collect()).unwrap().map(Result::unwrap).collect()
}

/// For each table, a query for all its rows, in the columns that it has now and in a fixed order.
fn queries(db: &Connection) -> Vec<(String, String)> {
    let tables = texts(db, "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite_%'");
    let query = |table: String| {
        // In backticks, since a name in double quotes that is no column would be read as a string.
        let columns = texts(db, &format!("SELECT '`' || name || '`' FROM pragma_table_info('{table}')")).join(", ");
        let sql = format!("SELECT {columns} FROM `{table}` ORDER BY {columns}");
        (table, sql)
    };
    tables.into_iter().map(query).collect()
}

#[test]
fn the_current_format_has_a_fixture() {
    let (desk, _) = Desk::mined();
    assert_eq!(Fixture::all().last().unwrap().format, format_of(&desk.database(WORKSPACE)));
}

#[test]
fn every_row_outlives_the_upgrade() {
    let current = format_of(&Desk::mined().0.database(WORKSPACE));
    for fixture in Fixture::all() {
        let (untouched, desk) = (fixture.copy(), fixture.copy());
        assert_eq!(desk.json("doctor")["workspace_format"], current);
        let (before, after) = (untouched.database(WORKSPACE), desk.database(WORKSPACE));
        assert_eq!((format_of(&before), format_of(&after)), (fixture.format, current));
        for (table, sql) in queries(&before) {
            let (old, new) = (rows(&before, &sql), rows(&after, &sql));
            assert!(!old.is_empty(), "the fixture has no row in {table}");
            assert_eq!(old.len(), new.len(), "the rows of {table}");
            old.iter().zip(&new).for_each(|(old, new)| assert_eq!(old, new, "a row of {table}"));
        }
    }
}

#[test]
fn every_run_has_its_command() {
    for fixture in Fixture::all() {
        let desk = fixture.copy();
        let stored = rows(&desk.database(WORKSPACE), "SELECT id FROM runs").len();
        let listed = desk.json("runs");
        let runs = listed["runs"].as_array().unwrap();
        assert_eq!(runs.len(), stored);
        for run in runs {
            assert!(run["command"].as_str().is_some_and(|it| it.starts_with("testloom ")), "{run}");
        }
    }
}

#[test]
fn every_table_is_exported_with_rows() {
    for fixture in Fixture::all() {
        let desk = fixture.copy();
        for table in fixture.offered(&desk, "export") {
            println!("export {table}");
            assert!(!desk.table(&table).is_empty(), "{table} is empty");
        }
    }
}

#[test]
fn every_figure_is_drawn() {
    for fixture in Fixture::all() {
        let desk = fixture.copy();
        for figure in fixture.offered(&desk, "figure") {
            println!("figure {figure}");
            desk.ok(&format!("figure {figure} -o {figure}.svg"));
            assert!(desk.read(&format!("{figure}.svg")).contains("</svg>"));
        }
    }
}

#[test]
fn exports_are_those_of_the_version_that_wrote_the_file() {
    #[derive(Deserialize)]
    struct Exported {
        columns: String,
        rows: usize,
        sha256: String,
    }
    for fixture in Fixture::all() {
        let desk = fixture.copy();
        let recorded = std::fs::read(fixture.path.with_extension("json")).unwrap();
        let tables: BTreeMap<String, Exported> = serde_json::from_slice(&recorded).unwrap();
        assert!(!tables.is_empty());
        for (table, then) in tables {
            let csv = desk.ok(&format!("export {table} --raw --columns {}", then.columns));
            assert_eq!(parse_csv(&csv).len(), then.rows, "the rows of {table}");
            let digest = ring::digest::digest(&ring::digest::SHA256, csv.as_bytes());
            let sha256: String = digest.as_ref().iter().map(|byte| format!("{byte:02x}")).collect();
            assert_eq!(sha256, then.sha256, "{table} is now:\n{csv}");
        }
    }
}
