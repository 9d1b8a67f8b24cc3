//! Query sets that need no model: the sample, Qasper, negatives by rule, and the review.

use crate::support::{Desk, Row, column};
use serde_json::json;

#[test]
fn negatives_go_between_a_sets_queries_each_in_its_own_group() {
    let desk = Desk::empty();
    desk.ok("cache import --sample");
    let before = desk.table("queries");
    desk.ok("cache negatives --name hard");
    let after = desk.table("queries --set hard");
    let (added, old): (Vec<Row>, Vec<Row>) =
        after.iter().cloned().partition(|row| before.iter().all(|it| it["group"] != row["group"]));
    assert_eq!(column(&old, "query"), column(&before, "query"));
    assert!(
        added.iter().all(|it| after
            .iter()
            .filter(|row| row["group"] == it["group"] || row["query"] == it["query"])
            .count()
            == 1)
    );
    for kind in ["negation", "entity", "opposite", "long-prefix"] {
        assert!(column(&added, "kind").contains(&kind), "{kind}");
    }
    let dropped = desk.table("funnel-items");
    assert!(
        dropped.iter().any(|row| row["text"] == "How do I turn off email reminders?" && row["fate"] == "duplicate")
    );
    desk.ok("figure funnel -o funnel.svg");
    assert!(desk.read("funnel.svg").contains("rule-negative: duplicate"));
    desk.fails("cache funnel --set sample", "no funnel");
}

#[test]
fn qasper_is_a_query_set() {
    let desk = Desk::empty();
    let question = |text, unanswerable| json!({ "question": text, "answers": [{ "answer": { "unanswerable": unanswerable, "yes_no": true } }] });
    desk.write(
        "q.json",
        json!({ "p": { "qas": [question("Is it new?", false), question("Why?", true)] } }).to_string(),
    );
    desk.ok("cache import q.json");
    assert_eq!(column(&desk.table("queries"), "query"), ["Is it new?"]);
    desk.fails("cache negatives", "no rule gives a new query");
}

#[test]
fn a_review_is_seeded_and_takes_its_export_back() {
    let desk = Desk::empty();
    desk.ok("cache import --sample");
    let sample = desk.table("query-sample");
    assert_eq!(column(&sample, "query_kind").iter().filter(|kind| **kind == "variation").count(), 100);
    assert!(sample == desk.table("query-sample") && sample != desk.table("query-sample --seed 1"));

    let export = desk.ok("export query-sample --columns kind,key,verdict");
    let verdicts = ["", "correct", "correct", "correct", "incorrect", "unsure"];
    desk.write(
        "filled.csv",
        export.lines().zip(verdicts).flat_map(|(line, verdict)| [line, verdict, "\n"]).collect::<String>(),
    );
    assert_eq!(desk.json("import labels filled.csv --by me")["imported"], 5);
    let [questions, variations] = [0, 1].map(|at| desk.json("cache review")["review"][at].clone());
    assert_eq!(json!([questions["share"], questions["undecided"], variations["share"]]), json!([0.75, 1, null]));
    assert!((questions["low"].as_f64().unwrap() - 0.3006).abs() < 1e-4);
}
