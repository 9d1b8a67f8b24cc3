//! Joined shards have the rows of one whole run.

use super::{dump, everything, projects, tables};
use crate::support::{Desk, column};
use serde_json::json;

/// Runs the command whole in `whole.db`, and in shards that are merged into `testloom.db`. All begin as that file.
fn both_ways(desk: &Desk, command: &str, shards: usize) {
    desk.ok("runs");
    let files: Vec<_> = (0..shards).map(|index| format!("s{index}.db")).collect();
    for file in files.iter().chain([&"whole.db".into()]) {
        desk.write(file, desk.bytes("testloom.db"));
    }
    desk.ok(&format!("-w whole.db {command}"));
    for (index, file) in files.iter().enumerate().rev() {
        assert_eq!(
            desk.json(&format!("-w {file} {command} --shard {index}/{shards}"))["shard"],
            format!("{index}/{shards}")
        );
    }
    assert_eq!(desk.json(&format!("merge {}", files.join(" ")))["joined"].as_array().unwrap().len(), 1);
    let before = everything(desk, "testloom.db");
    assert_eq!(desk.json(&format!("merge {}", files.join(" ")))["runs"], json!([]));
    assert!(everything(desk, "testloom.db") == before);
}

#[track_caller]
fn check_same(desk: &Desk, export: &str) {
    let whole = desk.ok(&format!("-w whole.db export {export}"));
    assert!(whole.lines().count() > 1, "{export} is empty");
    assert_eq!(desk.ok(&format!("export {export}")), whole);
}

#[test]
fn mining_gives_the_same_rows_with_more_shards_than_projects_too() {
    for shards in [2, 9] {
        let desk = Desk::empty();
        projects(&desk, "repos");
        both_ways(&desk, "mine z repos --sample", shards);
        for table in tables(&desk, "whole.db").iter().filter(|it| !["runs", "origins"].contains(&it.as_str())) {
            assert!(dump(&desk, "testloom.db", table) == dump(&desk, "whole.db", table), "{table} differs");
        }
        check_same(&desk, "runs --columns run,kind,status,outcome,inputs");
        check_same(&desk, "triples --search echo");
    }
}

#[test]
fn shards_join_when_the_last_arrives_and_give_way_to_their_run() {
    let desk = Desk::empty();
    projects(&desk, "repos");
    desk.ok("-w whole.db mine z repos");
    for (index, file) in ["testloom.db", "s1.db", "s2.db"].iter().enumerate() {
        desk.ok(&format!("-w {file} mine repos z --shard {index}/3"));
    }
    desk.write("s0.db", desk.bytes("testloom.db"));
    assert!(desk.exits(0, "merge s2.db testloom.db").1.contains("still lacks shard 1 of 3"));
    assert!(desk.exits(0, "export triples").1.contains("is only shard 2/3"));
    desk.ok("merge s1.db s2.db");
    desk.ok("merge s0.db s1.db s2.db");
    // A file with a shard takes in the joined run, which has that shard's rows too.
    desk.ok("-w s1.db merge s2.db testloom.db s0.db");
    for file in ["testloom.db", "s1.db"] {
        for table in
            ["runs", "projects", "files", "methods", "tests", "candidates", "triples", "problems", "word_indexes"]
        {
            assert_eq!(dump(&desk, file, table).len(), dump(&desk, "whole.db", table).len(), "{table} of {file}");
        }
        assert_eq!(desk.ok(&format!("-w {file} export links")), desk.ok("-w whole.db export links"));
    }
}

#[test]
fn a_shard_that_is_run_again_makes_a_new_run_with_the_others() {
    let desk = Desk::empty();
    projects(&desk, "repos");
    both_ways(&desk, "mine repos", 2);
    desk.fails("-w s0.db sample --size 1", "only one shard");
    desk.replace("repos/a/src/test/java/a/EchoTest.java", "echo(1)", "echo(71)");
    desk.ok("-w s0.db mine repos --shard 0/2");
    desk.write("stale.db", desk.bytes("testloom.db"));
    assert_eq!(desk.json("merge s0.db s1.db")["joined"], json!([2]));
    assert_eq!(desk.json("-w stale.db merge testloom.db")["runs"], json!([2]));
    assert_eq!(desk.json("-w stale.db merge s0.db s1.db")["runs"], json!([]));
    assert_eq!([desk.table("triples -w stale.db").len(), desk.keys("-w stale.db --search 71").len()], [10, 1]);
}

#[test]
fn shards_that_built_on_different_generators_or_are_named_apart_do_not_join() {
    let desk = crate::generators::desk();
    desk.write("s1.db", desk.bytes("testloom.db"));
    for (index, file, method) in [(0, "testloom.db", "adapted"), (1, "s1.db", "retrieval")] {
        desk.ok(&format!("-w {file} assert predict --name base --method {method}"));
        desk.ok(&format!("-w {file} assert predict --name n{index} --shard {index}/2"));
    }
    assert!(desk.exits(0, "-w all.db merge testloom.db s1.db").1.contains("differ from these in name"));
    desk.ok("assert predict --method filtered --from base --shard 0/2");
    desk.ok("-w s1.db assert predict --method filtered --from base --shard 1/2");
    desk.fails("merge s1.db", "different inputs");
}

#[test]
fn shards_that_dealt_different_projects_are_refused() {
    let desk = Desk::empty();
    projects(&desk, "repos");
    desk.ok("-w s0.db mine repos --shard 0/2");
    desk.write("repos/0/pom.xml", "<project/>");
    desk.ok("-w s1.db mine repos --shard 1/2");
    desk.fails("merge s0.db s1.db", "different inputs");
    assert!(desk.table("runs").is_empty());
    desk.ok("-w s0.db mine repos --shard 0/2");
    assert!(desk.exits(0, "merge s0.db s1.db").1.contains("shard 0 ran more than once"));
    assert_eq!(desk.table("triples").len(), 10);
    for wrong in ["2/2", "0/0", "1", "0/10001"] {
        desk.exits(2, &format!("mine repos --shard {wrong}"));
    }
}

#[test]
fn predictions_are_the_same_whatever_they_build_on() {
    let desk = Desk::empty();
    let row = |at: usize| {
        let split = ["train", "validation", "test", "test"][at % 4];
        format!("{split},S v{at} = make({}); <AssertPlaceHolder>;,void f{}(),Does.,check(v{at})\n", at % 7, at % 5)
    };
    desk.write(
        "d.csv",
        (0..80).map(row).fold("split,prefix,focal,summary,assertion\n".to_owned(), |all, row| all + &row),
    );
    desk.ok("dataset import d.csv");
    crate::models::tiny_t5::write(&desk, "tiny");
    for (how, shards) in [
        ("--name near --method adapted", 4),
        ("--name drawn --model ./tiny --temperature 1 --seed 3 --candidates 2 --max-tokens 3", 2),
        ("--name either --method hand-over --from drawn --threshold 0.7", 2),
    ] {
        both_ways(&desk, &format!("assert predict {how}"), shards);
        assert!(dump(&desk, "testloom.db", "answers") == dump(&desk, "whole.db", "answers"), "{how}");
        check_same(&desk, "scores --columns generator,n,exact_match,description");
        let tokens = |file| dump(&desk, file, "(SELECT facts ->> 'input_tokens' FROM generators)");
        assert_eq!(tokens("testloom.db"), tokens("whole.db"));
    }
}

#[cfg(unix)]
#[test]
fn an_experiment_asks_for_each_attempt_once() {
    use crate::ability::{FAILING, PASSING, fenced, serve};
    let desk = crate::java::shop();
    let (server, models) = serve(&["a", "b"], |it| fenced(if it.model == "a" { PASSING } else { FAILING }));
    both_ways(&desk, &format!("ability run shop {models} --repetitions 2 --multi-pass 1 --passes 2 --allow-build"), 2);
    check_same(&desk, "passes --columns model,subject,repetition,pass,ending,suite,prompt");
    check_same(&desk, "success --columns model,attempts,success");
    let mut seeds: Vec<_> =
        server.requests().iter().map(|it| format!("{} {}", it.body["model"], it.body["seed"])).collect();
    let in_shards = &mut seeds.split_off(seeds.len() / 2);
    [&mut seeds, &mut *in_shards].into_iter().for_each(|it| it.sort());
    assert_eq!(&seeds, in_shards);
}

#[cfg(unix)]
#[test]
fn searches_keep_their_order_and_their_tests() {
    let desk = Desk::empty();
    desk.write("code/low.py", "def low(n: int) -> bool:\n    if n < 3:\n        return True\n    return False\n");
    desk.write("code/twice.py", "def twice(s: str) -> str:\n    return s * 2 if s else '-'\n");
    both_ways(&desk, "search python --path code --executions 60 --repetitions 2 --seed 5", 3);
    assert_eq!(column(&desk.table("searches"), "subject"), ["low", "twice", "low", "twice"]);
    check_same(&desk, "searches --columns search,run,subject,seed,executions,tests,file");
    let suites = |file| dump(&desk, file, "(SELECT id, suite FROM searches)");
    assert!(suites("testloom.db") == suites("whole.db"));
}
