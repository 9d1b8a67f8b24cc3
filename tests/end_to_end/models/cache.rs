//! Replays and calibrations. Most use an endpoint that embeds a query as the angle that it names, so
//! that every cosine is known.

use super::server::{Answer, Server};
use crate::support::{Desk, column, parse_csv};
use serde_json::{Value, json};

const COUNTS: [&str; 5] = ["correct_hits", "incorrect_hits", "correct_misses", "incorrect_misses", "unjudged_hits"];
const MINILM: &str = "--model sentence-transformers/all-MiniLM-L6-v2 --device cpu";
/// At 0.9, a hit is within 25.8 degrees.
const LOG: &str = "query,group,answer,kind\n0,a,A,q\n20,a,A,v\n40,a,A,v\n60,b,B,n\n180,c,C,q\n1,a,A,v\n";
/// The dimensions that a query may lie in, two for each topic.
const WIDTH: usize = 400;

/// A query is `DEGREES` or `DEGREES TOPIC`. Those of different topics are at right angles.
fn compass() -> (Server, String) {
    let vector = |text: &Value| {
        let numbers: Vec<f64> = text.as_str().unwrap().split(' ').map(|word| word.parse().unwrap()).collect();
        let (mut vector, at) = (vec![0.0; WIDTH], 2 * numbers.get(1).map_or(0, |&topic| topic as usize));
        (vector[at], vector[at + 1]) = numbers[0].to_radians().sin_cos();
        json!({ "embedding": vector.iter().map(|x| 3.0 * x).collect::<Vec<_>>() })
    };
    let server = Server::start(move |request| {
        Answer::json(
            200,
            json!({ "data": Value::from_iter(request.body["input"].as_array().unwrap().iter().map(vector)) }),
        )
    });
    let flags = format!("--model openai:compass --endpoint {}/v1 --key-variable ''", server.url);
    (server, flags)
}

fn counts(figures: &Value) -> [u64; 5] {
    COUNTS.map(|name| figures[name].as_u64().unwrap())
}

#[test]
fn a_replay_follows_the_rules_and_a_verdict_overrides_the_group_in_every_run() {
    let (desk, (server, model)) = (Desk::empty(), compass());
    desk.write("log.csv", LOG);
    // 40 is near only to 20, which was a hit and so was not stored.
    assert_eq!(counts(&desk.json(&format!("cache replay log.csv {model} --threshold 0.9"))), [2, 1, 2, 1, 0]);
    let hits = desk.table("hits");
    assert_eq!((column(&hits, "query"), column(&hits, "matched")), (vec!["20", "60", "1"], vec!["0", "40", "0"]));
    // With room for one, 0 has gone by the time that 1 comes, and nothing of its group is left.
    assert_eq!(counts(&desk.json(&format!("cache replay log.csv {model} --capacity 1 --name small"))), [1, 1, 3, 1, 0]);
    let embedded: Vec<_> = server.requests().iter().map(|it| it.body["input"].as_array().unwrap().len()).collect();
    assert_eq!(embedded, [6, 1], "one text is embedded again, to see that the model is the same");
    assert_eq!(desk.table("query-sets").len(), 1);

    desk.ok(&format!("label hit {} correct --by first", hits[1]["key"]));
    let report = desk.json("cache report");
    assert_eq!([0, 1].map(|at| counts(&report["replays"][at])), [[3, 0, 2, 1, 0], [2, 0, 3, 1, 0]]);
    assert_eq!(counts(&desk.json("cache report --by second")["replays"][0]), [2, 1, 2, 1, 0]);
    desk.write("reversed.jsonl", "{\"query\": \"60\"}\n{\"query\": \"40\"}\n{\"query\": \"61\"}\n");
    assert_eq!(counts(&desk.json(&format!("cache replay reversed.jsonl {model}"))), [1, 0, 0, 0, 1]);
    desk.fails("label hit h0123 correct --by first", "no hit with the key");
}

#[test]
fn each_threshold_is_a_replay_of_its_own() {
    let (desk, (_server, model)) = (Desk::empty(), compass());
    desk.write("log.csv", LOG);
    desk.ok(&format!("cache replay log.csv {model} --name first"));
    let levels = desk.table("thresholds --orders 8");
    for threshold in ["0.5", "0.75", "0.95", "1"] {
        let (alone, level) = (
            desk.json(&format!("cache replay {model} --threshold {threshold}")),
            levels.iter().find(|it| it["threshold"] == threshold).unwrap(),
        );
        assert_eq!(COUNTS.map(|name| level[name].parse::<u64>().unwrap()), counts(&alone), "{threshold}");
        assert_eq!(desk.table(&format!("hits --replay first --threshold {threshold}")), desk.table("hits"));
    }
    assert!(levels.iter().any(|level| level["incorrect_hits_least"] != level["incorrect_hits_most"]));
    assert_eq!(column(&desk.table("hits-by-kind --replay first"), "incorrect_hits"), ["1", "0", "0"]);
    let scored: usize =
        column(&desk.table("best-scores"), "queries").iter().map(|it| it.parse::<usize>().unwrap()).sum();
    assert_eq!(scored, 5, "the first query meets an empty cache");
    for figure in ["thresholds", "trade-off", "best-scores", "hits-by-kind"] {
        desk.ok(&format!("figure {figure} --replay first -o figure.svg"));
        assert!(desk.read("figure.svg").contains("</text>") && !desk.read("figure.svg").contains("NaN"), "{figure}");
    }
}

/// Each of 100 topics has a question, a paraphrase at a cosine of 0.985, and a trap at 0.906.
fn traps(grouped: bool) -> String {
    let row = |topic, (degrees, group)| {
        if grouped { format!("{degrees} {topic},{group}{topic}\n") } else { format!("{degrees} {topic},\n") }
    };
    let rows = (0..100).flat_map(|topic| [(0, "a"), (10, "a"), (-25, "b")].map(|it| row(topic, it)));
    format!("query,group\n{}", rows.collect::<String>())
}

#[test]
fn calibration_stops_above_the_traps_and_speaks_in_other_caches_units() {
    let (desk, (_server, model)) = (Desk::empty(), compass());
    desk.write("log.csv", traps(true));
    let found = desk.json(&format!("cache calibrate log.csv {model} --max-error 0.05"));
    assert_eq!(json!([found["threshold"], found["hits"], found["wrong_hits"]]), json!([0.91, 100, 0]));
    assert_eq!(json!([found["settings"]["gptcache_faiss"], found["settings"]["redisvl"]]), json!([0.955, 0.09]));
    let strict = desk.json("cache calibrate --max-error 0.001");
    assert!(strict["threshold"].is_null() && strict["hits_needed"].as_u64() > Some(2000), "{strict}");
    desk.exits(2, "cache calibrate --max-error 5");
}

#[test]
fn without_groups_it_queues_the_labels_that_it_needs() {
    let (desk, (_server, model)) = (Desk::empty(), compass());
    desk.write("log.csv", traps(false));
    let first = desk.json(&format!("cache calibrate log.csv {model} --max-error 0.05"));
    assert_eq!(json!([first["threshold"], first["labels_needed"]]), json!([null, 59]));
    let queue = parse_csv(&desk.ok("export hits --queue 0.05"));
    let sheet: String = queue.iter().map(|row| format!("{},{},correct\n", row["kind"], row["key"])).collect();
    desk.write("sheet.csv", format!("kind,key,verdict\n{sheet}"));
    assert_eq!(desk.json("import labels sheet.csv --by first")["imported"], 59);
    let second = desk.json("cache calibrate --max-error 0.05");
    assert_eq!(json!([second["threshold"], second["tested_hits"], second["next_threshold"]]), json!([0.91, 59, 0.9]));
}

#[test]
fn a_bad_log_is_named_with_its_place() {
    let desk = Desk::empty();
    desk.write("log.csv", "text,intent\nHello,a\n ,b\n");
    desk.fails("cache import log.csv", "no header names the columns query");
    desk.fails("cache import log.csv --query-column text --group-column label", "text and label");
    desk.fails("cache import log.csv --query-column text --group-column intent", "line 3 has an empty query");
    desk.fails("cache report", "no queries yet");
    for wrong in ["", "--preset minilm --threshold 90", "--preset minilm --top-k 2", "--capacity 5"] {
        desk.exits(2, &format!("cache replay log.csv {wrong}"));
    }
}

#[test]
fn a_real_encoder_flags_what_it_cut_and_a_cross_encoder_has_the_last_word() {
    let (desk, preamble) = (Desk::empty(), "please read this ".repeat(100));
    desk.write("log.csv", format!("query,group\n{preamble} Is it open?,a\n{preamble} Is it shut?,b\nWhere is my card?,c\nWhere is my card?,c\n"));
    let found = desk.json(&format!("cache replay log.csv {MINILM} --threshold 1"));
    assert_eq!((counts(&found), &found["cut"]), ([1, 1, 2, 0, 0], &json!(2)));
    assert_eq!(column(&desk.table("hits"), "cut"), ["true", "false"]);

    desk.write(
        "short.csv",
        "query,group\nHow do I reset my password?,a\nBananas are yellow,b\nHow can I reset a password?,a\n",
    );
    let scorer = "--scorer cross-encoder/ms-marco-MiniLM-L6-v2 --top-k 2";
    assert_eq!(counts(&desk.json(&format!("cache replay short.csv {MINILM} {scorer} --threshold 2"))), [1, 0, 2, 0, 0]);
    let levels = desk.table("thresholds");
    assert_eq!(
        [&levels[0]["hit_rate"], &levels[levels.len() - 1]["hit_rate"]].map(|rate| rate.parse::<f64>().unwrap()),
        [2.0 / 3.0, 0.0]
    );
}
