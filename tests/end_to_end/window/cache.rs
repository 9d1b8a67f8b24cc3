use super::open;
use super::user::User;
use crate::support::{Desk, column, parse_csv};
use egui::{Key, Role};
use egui_kittest::kittest::Queryable;

const ENCODER: &str = "sentence-transformers/all-MiniLM-L6-v2";

/// On the Cache screen, labelling as `first`.
fn at_the_cache(desk: &Desk) -> User {
    desk.ok(&format!("model download {ENCODER}"));
    desk.write("settings.json", r#"{"labeller": "first"}"#);
    let mut user = open(desk);
    user.commands(Key::Num6);
    user
}

/// How many of the exported hits have an outcome.
fn hits(desk: &Desk, arguments: &str, outcome: &str) -> usize {
    desk.table(&format!("hits {arguments}")).iter().filter(|row| row["outcome"] == outcome).count()
}

#[track_caller]
fn check_counts(user: &User, desk: &Desk, arguments: &str) {
    for (name, outcome) in [("Correct hits", "correct-hit"), ("Incorrect hits", "incorrect-hit")] {
        let count = format!("{name}  {}", hits(desk, arguments, outcome));
        assert!(user.0.query_by_role_and_label(Role::Button, &count).is_some(), "{count}");
    }
}

#[test]
fn the_sample_is_replayed_and_the_counts_follow_a_verdict_and_the_slider() {
    let desk = Desk::empty();
    let mut user = at_the_cache(&desk);
    user.clicks("Replay the sample queries");
    let wrong = hits(&desk, "", "incorrect-hit");
    check_counts(&user, &desk, "");

    user.clicks(&format!("Incorrect hits  {wrong}"));
    user.types("1");
    let first = desk.table("hits").into_iter().find(|row| row["verdict"] == "correct").unwrap();
    assert!(user.rows()[0].starts_with("correct-hit") && user.rows()[0].contains(&first["query"]));
    assert!(user.rows()[0].ends_with(&format!(", {:.3}", first["score"].parse::<f64>().unwrap())));
    assert_eq!(hits(&desk, "", "incorrect-hit"), wrong - 1);
    check_counts(&user, &desk, "");
    user.commands(Key::Z);
    assert_eq!(desk.table("labels"), []);
    check_counts(&user, &desk, "");

    user.types("[[[[[[[[[[");
    assert!(user.sees("Threshold 0.8"));
    check_counts(&user, &desk, "--threshold 0.8");
    user.clicks("Export hits");
    user.clicks("Write the file");
    let lower = desk.table("hits --threshold 0.8").into_iter().filter(|row| row["outcome"] == "incorrect-hit");
    assert_eq!(column(&parse_csv(&desk.read("hits.csv")), "key"), column(&lower.collect::<Vec<_>>(), "key"));

    user.types("t");
    assert!(user.sees("No threshold separates these") && user.sees("in 20 other orders"));
    user.0.get_by_role(Role::Slider).focus();
    user.waits();
    user.presses(egui::Modifiers::NONE, Key::ArrowRight);
    assert!(user.sees("Threshold 0.81"));

    user.types("v12");
    assert!(user.sees("50.0% of 2 correct"));
    assert_eq!(column(&desk.table("labels"), "kind"), ["query", "query"]);
}

#[test]
fn a_log_without_groups_is_calibrated_by_labelling_its_queue() {
    let desk = Desk::empty();
    let things = ["card", "password", "parcel", "invoice", "ticket", "passport", "bicycle", "umbrella", "laptop"];
    let verbs = ["lost", "sold", "broke", "found", "returned", "insured", "painted", "borrowed"];
    let queries: String =
        things.iter().flat_map(|thing| verbs.map(|verb| format!("I {verb} my {thing}\n").repeat(2))).collect();
    desk.write("log.csv", format!("query\n{queries}"));
    let mut user = at_the_cache(&desk);
    user.clicks("Import a query log…");
    user.types(&format!("{}\n", desk.path("log.csv").display()));
    user.types("a\n");
    user.types("t");
    assert!(user.sees("No threshold is shown"));

    let queue = desk.table("hits --queue 0.05");
    user.clicks(&format!("Label {} hits", queue.len()));
    assert!(user.rows()[0].starts_with("unjudged-hit") && user.rows()[0].contains(&queue[0]["query"]));
    user.types(&"1".repeat(queue.len()));
    assert!(user.sees(&format!("{0} of {0} labelled", queue.len())));
    user.types("t");
    let safe = &desk.json("cache calibrate --max-error 0.05")["threshold"];
    assert!(user.sees(&format!("Use {}.", safe.as_f64().unwrap())) && user.sees("RedisVL"));

    // Another program's replay is listed, and does not take the screen.
    user.types("r");
    desk.ok("cache replay --preset minilm --threshold 0.5 --name loose");
    user.waits_until(|user| user.rows().iter().any(|row| row.starts_with("loose")));
    assert!(user.sees("Replay: all-MiniLM-L6-v2@0.9"));
}

#[test]
fn a_real_cache_is_not_written_to_without_consent() {
    let desk = Desk::empty();
    desk.write("log.csv", "query\nWhere is my card?\n");
    desk.ok("cache import log.csv");
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let mut user = open(&desk);
    user.commands(Key::Num6);
    user.asks_for("real cache");
    user.types(&format!("http://{}\n", listener.local_addr().unwrap()));
    assert!(user.sees("cannot be removed"));
    assert_eq!(desk.table("runs").len(), 1);
}
