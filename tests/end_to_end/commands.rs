//! What every command promises: exit codes, `--json`, pipes and a record that repeats it.

use crate::support::{Desk, column, exited};
use serde_json::{Value, json};

#[test]
fn mining_reports_its_counts() {
    let desk = Desk::with_shop();
    let counts = desk.json("mine shop");
    assert_eq!(
        json!(["files", "skipped", "tests", "linked", "triples"].map(|key| &counts[key])),
        json!([2, 0, 5, 4, 6])
    );
    assert_eq!(desk.listing(), ["shop", "testloom.db"]);
    assert_eq!(desk.ok("mine shop"), "Mined 6 triples from 5 tests (4 linked) in 2 files.\n");
}

#[test]
fn global_flags_go_on_either_side() {
    let desk = Desk::with_shop();
    desk.ok("mine shop -w other.db");
    let before = desk.ok("-w other.db --json export links");
    assert_eq!(before, desk.ok("export links --json -w other.db"));
    assert_eq!(serde_json::from_str::<Value>(&before).unwrap()["records"][0]["primary"], true);
    assert_eq!(desk.listing(), ["other.db", "shop"]);
}

#[test]
fn every_command_prints_one_object() {
    let (desk, keys) = Desk::mined();
    for (command, pointer, expected) in [
        (&*format!("label triple {} correct --by first", keys[0]), "/verdict", json!("correct")),
        ("sample --size 2", "/size", json!(2)),
        ("report", "/precision/0/correct", json!(1)),
        ("export triples", "/records/5/key", json!(keys[5])),
        ("export labels -o labels.csv", "/rows", json!(1)),
        ("import labels labels.csv", "/imported", json!(0)),
        ("figure rules -o rules.svg", "/file", json!("rules.svg")),
        ("runs", "/runs/0/kind", json!("import")),
        ("doctor", "/workspace_format", json!(9)),
    ] {
        assert_eq!(desk.json(command).pointer(pointer), Some(&expected), "{command}");
    }
}

#[test]
fn wrong_usage_exits_with_2() {
    let (desk, _) = Desk::mined();
    for (command, cause) in [
        ("mien", "mien"),
        ("mine", "DIR"),
        ("mine shop --preset other", "saga"),
        ("label triple k maybe --by first", "unsure"),
        ("label triple k correct", "--by"),
        ("label triple k correct --by ' '", "needs a name"),
        ("export things", "triples"),
        ("export links --format xml", "parquet"),
        ("export links --columns nothing", "test_class"),
        ("export links --columns rule,rule", "twice"),
        ("export runs --rule name", "do not apply"),
        ("export labels --sort rule", "sorted"),
        ("--json export links --format parquet", "-o"),
        ("sample --size 0", "--size"),
        ("figure rules -o rules.gif", ".svg"),
    ] {
        let (output, errors) = desk.exits(2, command);
        assert!(output.is_empty() && errors.contains(cause), "{command}: {errors}");
    }
}

#[test]
fn failure_exits_with_1_and_names_the_cause() {
    let (desk, _) = Desk::mined();
    desk.write("notes/readme.txt", "");
    desk.fails("mine absent", "absent");
    desk.fails("mine shop/pom.xml", "is a file");
    desk.fails("mine notes", "no Java files");
    desk.fails("label triple t0 correct --by first", "no triple with the key");
    desk.fails("label hit t0 correct --by first", "no hit with the key");
    desk.fails("export triples --run 9", "no run 9");
    desk.fails("import labels absent.csv", "absent.csv");
    desk.fails("resume 1", "already done");
    desk.fails("figure precision -o precision.svg", "nothing to draw");
    let object: Value = serde_json::from_str(&desk.exits(1, "--json resume 9").0).unwrap();
    assert!(object["error"].as_str().unwrap().contains("no run 9"));
    assert_eq!(desk.keys("").len(), 6, "a failed run must not hide the finished one");
}

#[test]
fn an_empty_workspace_gives_empty_tables_and_a_warning() {
    let desk = Desk::empty();
    let (output, warnings) = desk.exits(0, "export triples --columns key,verdict");
    assert_eq!(output, "key,verdict\n");
    assert!(warnings.contains("nothing has been mined"));
    assert_eq!(desk.ok("runs"), "No runs yet.\n");
    desk.fails("sample --size 3", "no triples");
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let desk = Desk::empty();
    desk.add_project("many", "assertEquals", 200);
    desk.ok("mine many");
    let exports = ["csv", "jsonl", "parquet", "latex"].map(|format| format!("export triples --format {format}"));
    for command in exports.iter().map(String::as_str).chain(["--json export triples", "runs", "report"]) {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        assert_eq!(exited(0, desk.command(command).stdout(writer).output().unwrap()).1, "", "{command}");
    }
}

#[cfg(unix)]
#[test]
fn the_command_shown_for_a_run_repeats_it() {
    let desk = Desk::with_shop();
    std::fs::rename(desk.path("shop"), desk.path("it's a $(shop)")).unwrap();
    desk.ok(r#"mine "it's a $(shop)" --preset saga"#);
    desk.ok("sample --size 3 --seed 5 --stratify assert-type --equal --search=-till --name='-a; b'");
    desk.ok("sample --size 2");
    desk.write("a 'file'.csv", "key,verdict\n");
    desk.ok(r#"import labels "a 'file'.csv" --by=-x --encoding latin1 --raw"#);

    let mut runs = desk.table("runs");
    runs.reverse();
    for run in &runs {
        let script = format!(r#"cd / && testloom() {{ "$0" "$@"; }} && {}"#, run["command"]);
        exited(0, desk.program("sh").args(["-c", &script, crate::support::PROGRAM]).output().unwrap());
    }
    let mut repeats = desk.table("runs")[..runs.len()].to_vec();
    repeats.reverse();
    assert_eq!(column(&repeats, "run"), ["5", "6", "7", "8"]);
    for name in ["command", "inputs", "status"] {
        assert_eq!(column(&repeats, name), column(&runs, name));
    }
    assert_eq!(desk.table("triples --run 5"), desk.table("triples --run 1"));
}
