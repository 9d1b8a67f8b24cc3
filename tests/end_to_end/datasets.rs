//! Building, importing and exporting datasets.

use crate::support::{Desk, Row, column};
use serde_json::json;
use std::collections::BTreeSet;

/// Projects of ten triples each, with summaries.
fn projects(count: usize) -> Desk {
    let desk = Desk::empty();
    for name in (0..count).map(|at| format!("p{at}")) {
        desk.add_project(&name, "assertEquals", 10);
        let focal = format!("{name}/src/main/java/{name}/Echo.java");
        desk.replace(
            &focal,
            "public static int echo(int n) { return n; }",
            &format!("/** Echoes. */ public static int echo(int {name}) {{ return {name}; }}"),
        );
    }
    desk
}

fn distinct<'a>(rows: &'a [Row], split: &str, name: &str) -> BTreeSet<&'a str> {
    rows.iter().filter(|row| row["split"] == split).map(|row| row[name].as_str()).collect()
}

#[test]
fn repositories_stay_whole_and_a_dataset_stays_frozen() {
    let desk = projects(10);
    desk.ok("mine .");
    let built = desk.json("dataset build --name a");
    assert_eq!(json!([built["train"], built["validation"], built["test"], built["warnings"]]), json!([80, 10, 10, []]));
    // The projects differ in one name alone.
    assert_eq!(built["near_duplicates"], 20);
    let rows = desk.table("examples");
    assert_eq!(["train", "validation", "test"].map(|split| distinct(&rows, split, "repository").len()), [8, 1, 1]);
    assert_eq!(desk.json("dataset build")["hash"], built["hash"]);
    assert_ne!(desk.json("dataset build --seed 1")["hash"], built["hash"]);
    desk.fails("dataset build --name A", "already a dataset called A");

    desk.ok(&format!("label triple {} incorrect --by first", rows[0]["key"]));
    desk.ok(&format!("label triple {} correct --by first --summary 'Says it back.'", rows[1]["key"]));
    assert_eq!(desk.table("examples --dataset a"), rows);
    assert_eq!(desk.json("dataset build")["dropped"], json!({ "judged incorrect": 1 }));
    let edited: Vec<_> = desk.table("examples").into_iter().filter(|row| row["summary"] != "Echoes.").collect();
    assert_eq!((column(&edited, "key"), column(&edited, "summary")), (vec![&*rows[1]["key"]], vec!["Says it back."]));
    assert!(desk.database("testloom.db").execute("DELETE FROM examples", []).is_err());
}

#[test]
fn what_is_left_out_is_counted_by_reason() {
    let desk = projects(4);
    desk.add_project("bare", "assertEquals", 3);
    desk.add_project("twin", "assertEquals", 10);
    desk.write(
        "twin/src/main/java/twin/Echo.java",
        desk.read("p0/src/main/java/p0/Echo.java").replace("package p0", "package twin"),
    );
    desk.ok("mine .");
    let built = desk.json("dataset build --per-test 6 --per-repository 5");
    let dropped = json!({ "without a summary": 3, "duplicated": 10, "over the limit for a test": 16, "over the limit for a repository": 4 });
    assert_eq!((&built["examples"], &built["dropped"]), (&json!(20), &dropped));
    assert!(built["warnings"][0].as_str().unwrap().contains("--split-by class"), "{built}");
    assert_eq!(desk.json("dataset build --unsummarised")["examples"], 43);
    desk.fails("dataset build --max-length 5", "no example is left; left out: 3 without a summary, 50 too long");
}

#[test]
fn one_repository_is_offered_a_split_by_class() {
    let desk = Desk::empty();
    desk.fails("dataset build", "mine a project first");
    desk.ok("mine --sample");
    desk.fails("dataset build", "split by class");
    let hash = desk.json("dataset build --split-by class")["hash"].take();
    let rows = desk.table("examples");
    let [train, validation, test] = ["train", "validation", "test"].map(|split| distinct(&rows, split, "class"));
    assert!(
        !test.is_empty() && train.is_disjoint(&test) && train.is_disjoint(&validation) && test.is_disjoint(&validation)
    );

    desk.ok("dataset export -o out");
    assert_eq!(desk.json("dataset import out")["hash"], hash);
    assert_eq!(desk.table("examples"), rows);
    desk.ok("export examples -o all.csv");
    assert_eq!(desk.json("dataset import all.csv")["hash"], hash);
}

fn atlas(desk: &Desk) {
    for (folder, name) in [("Training", "a"), ("Eval", "b"), ("Testing", "c")] {
        let line = format!("t ( ) {{ int {name} = f ( ) ; \"<AssertPlaceHolder>\" ; }} f ( ) {{ return 1 ; }}\r\n");
        desk.write(&format!("atlas/{folder}/testMethods.txt"), line.repeat(2));
        desk.write(
            &format!("atlas/{folder}/assertLines.txt"),
            format!("org . junit . Assert . assertEquals ( 1 , {name} )\n").repeat(2) + "\n",
        );
    }
}

#[test]
fn atlas_keeps_its_lines_and_a_misaligned_copy_is_refused() {
    let desk = Desk::empty();
    atlas(&desk);
    assert_eq!(desk.json("dataset import atlas")["origin"], "atlas");
    let rows = desk.table("examples --split test");
    assert_eq!(column(&rows, "prefix"), ["t ( ) { int c = f ( ) ; <AssertPlaceHolder> ; }"; 2]);
    assert_eq!(
        [&rows[0]["focal"], &rows[0]["assertion"]],
        ["f ( ) { return 1 ; }", "org . junit . Assert . assertEquals ( 1 , c )"]
    );
    desk.fails("assert ablate --model google-t5/t5-small", "has no summaries");

    desk.write("atlas/Eval/assertLines.txt", "assertTrue ( b )\n");
    desk.fails("dataset import atlas", "testMethods.txt has 2 lines and assertLines.txt has 1");
    desk.write("atlas/Eval/assertLines.txt", "\nassertTrue ( b )\n");
    desk.fails("dataset import atlas", "line 1 is empty in only one");
    desk.write("atlas/Eval/assertLines.txt", "");
    desk.write("atlas/Eval/testMethods.txt", "");
    desk.fails("dataset import atlas", "the validation split is empty");
    std::fs::remove_dir_all(desk.path("atlas/Eval")).unwrap();
    desk.fails("dataset import atlas", "has no validation split");
    assert_eq!(desk.table("datasets").len(), 1);
}

#[test]
fn methods2test_gives_an_example_for_each_assertion() {
    let (desk, pair) = (Desk::empty(), |id: usize, checks: &str| {
        let test = format!("@Test\r\n public void add{id}() {{ // start\r\n Till t = new Till(); {checks} }}");
        json!({
            "repository": { "repo_id": id, "url": format!("https://example.org/{id}") },
            "focal_class": { "identifier": "Till", "fields": [] },
            "focal_method": { "body": "int add(int n) { /* sum */ return n; }" },
            "test_class": { "identifier": "TillTest", "fields": [{ "var_name": "clock" }] },
            "test_case": { "body": test },
        })
        .to_string()
    });
    for (id, split) in ["train", "eval", "test"].into_iter().enumerate() {
        desk.write(
            &format!("m2t/{split}/{id}/{id}_0.json"),
            pair(id, "Assert.assertEquals(1, t.add(1)); assertThat(t.add(2)).isEqualTo(2);"),
        );
    }
    desk.write("m2t/train/0/0_1.json", pair(9, "t.add(1);"));
    let found = desk.json("dataset import m2t");
    assert_eq!((&found["examples"], &found["dropped"]), (&json!(6), &json!({ "tests without an assertion": 1 })));
    let rows = desk.table("examples --split test");
    assert_eq!(column(&rows, "assertion"), ["Assert.assertEquals(1, t.add(1))", "assertThat(t.add(2)).isEqualTo(2)"]);
    assert_eq!(rows[0]["prefix"], "@Test\n public void add2() {\n Till t = new Till(); <AssertPlaceHolder>; }");
    assert_eq!([&rows[0]["repository"], &rows[0]["scope"]], ["https://example.org/2", "clock"]);

    desk.write("m2t/test/2/2_1.json", r#"{"target": "x"}"#);
    desk.fails("dataset import m2t", "2_1.json is not a pair of Methods2Test");
    desk.write("packed/train.tar.bz2", "");
    desk.fails("dataset import packed", "is an archive; unpack it");
}

#[test]
fn a_table_without_splits_is_dealt_into_them() {
    let desk = Desk::empty();
    let lines: String = (0..20).map(|at| format!("t{at}();assertTrue(x);r{}\n", at % 10)).collect();
    desk.write("t.csv", format!("My tests\n\nPrefix;Assertion;Repository\n{lines}"));
    assert_eq!(desk.json("dataset import t.csv")["test"], 2);
    desk.fails("dataset import t.csv --split-by class", "the class of 20 examples is not known");
    desk.write(
        "leaky.csv",
        "split,repository,prefix,assertion\ntrain,r,t(),f()\nvalidation,r,u(),f()\ntest,r,v(); f();,f()\n",
    );
    let said = desk.ok("dataset import leaky.csv");
    assert!(said.contains("share projects") && said.contains("In 1 example, the prefix holds the assertion"), "{said}");
    desk.write("u.jsonl", r#"{"prefix": "t()", "assertion": "f()", "split": "holdout"}"#);
    desk.fails("dataset import u.jsonl", "line 1 has the split \"holdout\"");
}
