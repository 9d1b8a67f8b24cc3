//! A replication package, moved away from all that made it.

use crate::support::{Desk, PROGRAM, exited};

fn reproduce(desk: &Desk, code: i32, arguments: &[&str]) -> String {
    let mut script = desk.program("sh");
    exited(code, script.arg("moved/reproduce.sh").args(arguments).env("TESTLOOM", PROGRAM).output().unwrap()).0
}

#[test]
fn the_script_gives_the_same_tables_from_the_package_alone() {
    let (desk, name) = (Desk::with_shop(), "it's $(touch ran) \"x\"");
    desk.fails("package p", "no finished run");
    desk.add_project("more", "assertEquals", 12);
    // Only its .git tells that this is a project.
    desk.write(&format!("repos/{name}/.git/config"), "secret");
    desk.write(&format!("repos/{name}/notes.txt"), "secret");
    std::fs::rename(desk.path("more/src/main/java"), desk.path(&format!("repos/{name}/code"))).unwrap();
    std::fs::rename(desk.path("more/src/test/java"), desk.path(&format!("repos/{name}/checks"))).unwrap();
    desk.fails("mine more", "no Java files");
    desk.ok("mine shop repos --sample");
    let keys = desk.keys("--project shop");
    desk.write("late.csv", format!("key,verdict,time\n{},incorrect,2020-01-01T00:00:00Z\n", keys[1]));
    desk.write("log.csv", "query,group\nIs it open on 3 May?,a\nIs it shut?,b\n");
    desk.label("first", &keys, "ic-c");
    let quoted = shlex::try_quote(name).unwrap();
    for command in [
        "sample --size 9 --seed 2 --name pilot",
        &format!("dataset build --split-by example --unsummarised --name {quoted}"),
        // This label is dated before the dataset, and came after it.
        "import labels late.csv --by second",
        "assert predict --method adapted",
        "assert predict --shard 1/2",
        "assert predict --shard 0/2",
        "metrics shop",
        "cache import log.csv",
    ] {
        desk.ok(command);
    }
    let packed = desk.json("package out/p");
    assert!(
        packed["runs"] == 7 && packed["tables"] == packed["exact_tables"] && packed["figures"].as_u64() > Some(8),
        "{packed}"
    );
    desk.fails("package out/p", "new or empty");
    assert_eq!(desk.read("out/p/tables/01-mine/triples.csv"), desk.ok("export triples"));
    assert_eq!(desk.read("out/p/labels/labels.csv"), desk.ok("export labels"));
    desk.replace(crate::support::TILL, "Prints", "Shows");
    assert!(desk.exits(0, "package later").1.contains("Till.java was written after run 1"));
    assert!(!crate::support::snapshot(&desk, "out").iter().any(|(_, bytes)| bytes.as_deref() == Some(b"secret")));

    std::fs::rename(desk.path("out/p"), desk.path("moved")).unwrap();
    ["shop", "repos"].iter().for_each(|it| std::fs::remove_dir_all(desk.path(it)).unwrap());
    let all_same = format!("Tables: {} the same, 0", packed["tables"]);
    assert!(reproduce(&desk, 0, &[]).contains(&all_same));
    assert!(desk.bytes("moved/rerun/figures/03-dataset/scores.pdf").starts_with(b"%PDF"));
    assert!(!desk.path("moved/ran").exists());
    desk.fails("mine moved", "no Java files");

    desk.replace(&format!("moved/data/inputs/3/{}", crate::support::TILL), "10% off", "a tenth off");
    assert!(reproduce(&desk, 1, &[]).contains("DIFFERS: tables/01-mine/triples.csv"));
}

#[test]
fn every_study_is_packaged_and_what_may_differ_is_named() {
    let desk = Desk::empty();
    desk.write("testloom.db", include_bytes!("../fixtures/format-8.db"));
    let packed = desk.json("package moved --no-inputs");
    assert!(packed["exact_tables"].as_u64() < packed["tables"].as_u64(), "{packed}");
    let (readme, models) = (desk.read("moved/README.md"), desk.read("moved/models.csv"));
    assert!(readme.contains("behind an endpoint") && readme.contains("    /study/lend\n"), "{readme}");
    assert!(models.contains("google-t5/t5-small,df1b051c") && models.contains("ms-marco"), "{models}");
    let script = desk.read("moved/reproduce.sh");
    for command in script.lines().filter_map(|line| {
        line.strip_prefix("    t ").or_else(|| Some(line.strip_prefix("    uncertain ")?.split_once(' ')?.1))
    }) {
        desk.ok(&format!("{command} --help"));
    }
    assert!(reproduce(&desk, 0, &["--from-data"]).contains(&format!("Tables: {} the same", packed["tables"])));
}

#[test]
fn what_an_endpoint_said_can_be_kept_while_the_rest_is_run_again() {
    let desk = crate::generators::desk();
    let (server, model) = crate::ability::serve(&["m"], |_| crate::ability::fenced("assertNotNull(w);"));
    desk.ok(&format!("assert predict {model} --candidates 1"));
    desk.ok("assert predict --method hand-over --from m");
    let (packed, asked) = (desk.json("package moved"), server.requests().len());
    assert!(reproduce(&desk, 0, &["--keep-recorded"]).contains(&format!("Tables: {} the same", packed["tables"])));
    assert_eq!(server.requests().len(), asked);
    assert_eq!(desk.table("runs -w moved/rerun/workspace.db").len(), 3);
}
