//! Merging whole workspaces, and files that must be refused.

use super::{dump, everything, tables};
use crate::support::{Desk, column};
use serde_json::json;

/// It has rows in every table.
const FULL: &[u8] = include_bytes!("../../fixtures/format-8.db");

#[test]
fn two_labellers_files_join_in_either_direction() {
    let (desk, keys) = Desk::mined();
    desk.label("first", &keys, "c");
    desk.write("other.db", desk.bytes("testloom.db"));
    desk.label("first", &keys, "-cci");
    desk.ok(&format!("-w other.db label triple {} unsure --by First", keys[3]));
    desk.ok(&format!("label triple {} correct --by first", keys[3]));
    for (key, verdict) in keys.iter().zip(["correct", "incorrect", "correct"]) {
        desk.ok(&format!("-w other.db label triple {key} {verdict} --by second --note 'it is $so'"));
    }
    // A third person has mined the same folder for themselves.
    desk.ok("-w third.db mine shop");
    desk.ok(&format!("-w third.db label triple {} unsure --by third", keys[5]));

    let other = desk.bytes("other.db");
    let merged = desk.json("merge other.db third.db");
    assert_eq!(json!([merged["runs"], merged["labels"], merged["conflicts"]]), json!([[], 5, 1]));
    assert!(merged["warnings"][0].as_str().unwrap().ends_with(&keys[3]), "{merged}");
    assert!(column(&desk.table("label-history --by first"), "verdict").contains(&"unsure"));
    assert!(desk.bytes("other.db") == other && !desk.path("other.db-wal").exists());
    assert_eq!(desk.json("report")["disagreements"], 1);
    assert_eq!(column(&desk.table("triples --by first"), "verdict")[..4], ["correct"; 4]);

    desk.ok("-w other.db merge testloom.db");
    let sorted = |file: &str| {
        let mut lines: Vec<_> = desk.ok(&format!("-w {file} export labels")).lines().map(String::from).collect();
        lines.sort();
        lines
    };
    assert_eq!(sorted("other.db"), sorted("testloom.db"));
    assert_eq!(desk.json("merge other.db")["labels"], 0);
}

#[test]
fn files_agree_after_a_tie_and_an_older_run_is_said_to_be_the_default() {
    let (desk, keys) = Desk::mined();
    desk.write("other.db", desk.bytes("testloom.db"));
    for (file, verdict) in [("testloom.db", "correct"), ("other.db", "incorrect")] {
        desk.write("l.csv", format!("key,verdict,time\n{},{verdict},2020-01-01T00:00:00Z\n", keys[0]));
        desk.ok(&format!("-w {file} import labels l.csv --by first"));
    }
    desk.write("copy.db", desk.bytes("testloom.db"));
    desk.ok("merge other.db");
    desk.ok("-w other.db merge copy.db");
    assert_eq!(desk.ok("export labels"), desk.ok("-w other.db export labels"));

    desk.ok("-w later.db mine --sample");
    assert!(desk.exits(0, "-w later.db merge copy.db").1.contains("now read the mine run 2"));
}

#[test]
fn every_table_is_merged_and_an_older_file_stays_as_it_was() {
    let desk = Desk::empty();
    desk.write("old.db", FULL);
    assert!(desk.exits(0, "merge old.db").1.contains("run 5 of"));
    assert!(desk.bytes("old.db") == FULL);
    for table in tables(&desk, "old.db").iter().filter(|table| *table != "runs") {
        assert_eq!(dump(&desk, "testloom.db", table).len(), dump(&desk, "old.db", table).len(), "{table}");
    }
    let before = everything(&desk, "testloom.db");
    desk.ok("merge old.db");
    assert!(everything(&desk, "testloom.db") == before);
    assert_eq!(desk.json("-w old.db merge testloom.db")["runs"], json!([]));
}

#[test]
fn ids_and_names_that_are_taken_move_and_commands_follow_them() {
    let desk = Desk::with_shop();
    desk.write("old.db", FULL);
    desk.write("log.csv", "query,group\nWhy?,a\n");
    for command in [
        "mine shop",
        "sample --size 2 --name pilot",
        "cache import log.csv --name harder",
        "mine --sample",
        "dataset build --name lending --split-by class",
        "assert predict --name adapted",
        "merge old.db",
    ] {
        desk.ok(command);
    }
    for (there, here) in [
        ("triples --sample pilot", "triples --sample pilot-2"),
        ("links", "links"),
        ("answers --dataset lending", "answers --dataset lending-2"),
        ("trials --dataset lending", "trials --dataset lending-2"),
        ("hits --set harder", "hits --set harder-2"),
        ("success", "success"),
        ("coverage", "coverage"),
    ] {
        let rows = desk.ok(&format!("-w old.db export {there}"));
        assert!(rows.lines().count() > 1, "{there}");
        assert_eq!(desk.ok(&format!("export {here}")), rows, "{there}");
    }
    let commands = column(&desk.table("runs"), "command").join("\n");
    for part in
        ["build --name lending-2", "--run 7", "verify --dataset lending-2", "--set harder-2", "--experiments 31"]
    {
        assert!(commands.contains(part), "{part} is not in {commands}");
    }
}

#[test]
fn a_file_that_cannot_be_merged_changes_nothing() {
    let (desk, keys) = Desk::mined();
    desk.ok("-w good.db mine --sample");
    desk.write("good-copy.db", desk.bytes("good.db"));
    desk.ok("-w good.db merge testloom.db");
    desk.ok(&format!("-w good.db label triple {} correct --by second", keys[0]));
    let sound = desk.bytes("good-copy.db");
    let mut scrambled = sound.clone();
    scrambled[sound.len() / 2..].fill(0x5A);
    for (name, bytes) in
        [("cut.db", &sound[..sound.len() / 2]), ("scrambled.db", &scrambled), ("empty.db", b""), ("text.db", b"key\n")]
    {
        desk.write(name, bytes);
    }
    for (name, change) in [
        ("newer.db", "PRAGMA user_version = 999"),
        ("lame.db", "UPDATE runs SET started = 1, inputs = ''; DROP TABLE routes"),
    ] {
        desk.write(name, &sound);
        desk.database(name).execute_batch(change).unwrap();
    }
    let before = everything(&desk, "testloom.db");
    for (name, cause) in [
        ("cut.db", "damaged"),
        ("scrambled.db", "damaged"),
        ("empty.db", "is empty"),
        ("text.db", "not a testloom workspace"),
        ("newer.db", "newer testloom"),
        ("lame.db", "nothing was merged"),
        ("absent.db", "absent.db"),
    ] {
        let bytes = std::fs::read(desk.path(name)).ok();
        desk.fails(&format!("merge good.db {name}"), cause);
        assert!(everything(&desk, "testloom.db") == before && std::fs::read(desk.path(name)).ok() == bytes, "{name}");
    }
    desk.fails("-w new.db merge good.db newer.db", "newer.db");
    assert!(!desk.path("new.db").exists());
}
