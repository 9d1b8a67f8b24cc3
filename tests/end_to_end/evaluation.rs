//! Scoring and comparing files of predictions, and the generators of a dataset.

use crate::support::{Desk, column};
use serde_json::{Value, json};

/// Each test example's assertion, and what the generators `a` and `b` predict.
#[rustfmt::skip]
const TESTS: [[&str; 3]; 6] = [
    ["assertEquals(1, n.one())", "assertEquals(1, n.one())", "assertEquals(1,n.one())"],
    ["assertEquals(2, n.two())", "assertEquals(2, n.two())", "assertEquals(3, n.two())"],
    ["assertTrue(n.odd())", "assertTrue(n.odd())", "assertEquals(true, n.odd())"],
    ["assertNull(n.none())", "assertNotNull(n.none())", "assertNull(n.none())"],
    ["assertThat(n.sum(1, 2)).isEqualTo(3)", "assertThat(n.sum(1, 2)).isEqualTo(1 + 2)", ""],
    [r#"assertEquals("a b", n.name())"#, r#"assertEquals("a b", n.name())"#, r#"assertEquals("a", n.name())"#],
];

/// A dataset whose first test example is a near-duplicate of its one training example.
pub fn study() -> Desk {
    let example = |split, topic: &str, extra, assertion| {
        let words = (0..30).map(|at| format!("{topic}{at}")).collect::<Vec<_>>().join(", ");
        let prefix = format!("void test() {{ f({words}{extra}); <AssertPlaceHolder>; }}");
        let row = json!({ "split": split, "prefix": prefix, "summary": "It's one.", "assertion": assertion });
        format!("{row}\n")
    };
    let mut lines =
        example("train", "a", ", more", "assertEquals(0, n.zero())") + &example("validation", "v", "", "fail()");
    for (topic, [assertion, ..]) in ["a", "b", "c", "d", "e", "g"].iter().zip(TESTS) {
        lines += &example("test", topic, "", assertion);
    }
    let desk = Desk::empty();
    desk.write("data.jsonl", lines);
    desk.ok("dataset import data.jsonl --name small");
    for (at, name) in [(1, "a"), (2, "b")] {
        desk.write("predicted.txt", TESTS.map(|it| format!("{}\n", it[at])).concat());
        desk.ok(&format!("assert import predicted.txt --name {name}"));
    }
    desk
}

fn write_pairs(desk: &Desk, name: &str, generator: usize) {
    let mut csv = csv::Writer::from_path(desk.path(name)).unwrap();
    csv.write_record(["expected", "predicted"]).unwrap();
    TESTS.iter().for_each(|it| csv.write_record([it[0], it[generator]]).unwrap());
}

#[track_caller]
fn check(object: &Value, expected: &[(&str, f64)]) {
    for (key, value) in expected {
        assert!(object[key].as_f64().is_some_and(|ours| (ours - value).abs() < 1e-6), "{key} is not {value}: {object}");
    }
}

#[test]
fn files_get_the_figures_of_sacrebleu_rouge_score_and_statsmodels() {
    let desk = Desk::empty();
    write_pairs(&desk, "a.csv", 1);
    write_pairs(&desk, "b.csv", 2);
    let scores = desk.json("assert score b.csv");
    check(&scores, &[("n", 6.0), ("answered", 5.0), ("equivalent", 1.0), ("exact_match", 2.0 / 6.0)]);
    check(&scores, &[("bleu4", 57.231_714_83), ("rouge_l", 75.582_010_58)]);
    assert_eq!(scores, desk.json("assert score b.csv --seed 0"));
    assert_ne!(scores, desk.json("assert score b.csv --seed 1"));

    let comparison = desk.json("assert compare a.csv b.csv");
    check(&comparison, &[("only_a", 3.0), ("only_b", 1.0), ("mcnemar_p", 0.617_075_08), ("mcnemar_exact_p", 0.625)]);
    check(&comparison, &[("paired_odds_ratio", 3.0), ("marginal_odds_ratio", 4.0), ("difference", 2.0 / 6.0)]);
    assert!(desk.ok("assert compare a.csv b.csv").contains("+33.3 points"));
    assert_eq!(desk.json("assert compare a.csv a.csv")["paired_odds_ratio"], Value::Null);
    assert_eq!(desk.listing(), ["a.csv", "b.csv"]);
}

#[test]
fn bad_files_are_refused_with_their_line() {
    let desk = Desk::empty();
    let long = "a ".repeat(10_001);
    for (rows, cause) in [
        ("", "no rows"),
        ("f(),f()\n ,f()\n", "line 3: `expected` holds no code"),
        (&format!("f(),{long}\n"), "line 2: `predicted` has 10,001 tokens, and the limit is 10,000"),
    ] {
        desk.write("bad.csv", format!("expected,predicted\n{rows}"));
        desk.fails("assert score bad.csv", cause);
    }
    desk.write("cut.csv", "expected,predicted\nf(),f()\ng(");
    assert!(desk.exits(0, "assert score cut.csv").1.contains("no `predicted` cell in 1 row, from line 3 on"));
    desk.write("a.csv", "expected,predicted\nf(),f()\ng(),f()\n");
    for (rows, cause) in [
        ("f(),f()\n", "a.csv has 2 rows and b.csv has 1 row, but they are compared row by row; line 3 of a.csv"),
        ("f( ),\n\nh(),f()\n", "`expected` differs between line 3 of a.csv and line 4 of b.csv"),
    ] {
        desk.write("b.csv", format!("expected,predicted\n{rows}"));
        desk.fails("assert compare a.csv b.csv", cause);
    }
    for wrong in ["a.csv", "--generators a", "a.csv b.csv --generators a,b", "a.csv b.csv --dataset d"] {
        desk.exits(2, &format!("assert compare {wrong}"));
    }
}

#[test]
fn the_report_agrees_with_the_exported_answers() {
    let desk = study();
    let report = desk.json("assert report");
    check(&report, &[("n", 6.0), ("near_duplicates", 1.0)]);
    let b = &report["generators"][1];
    check(b, &[("answered", 5.0), ("equivalent", 1.0), ("undecided", 2.0), ("exact_match_novel", 0.2)]);
    assert!(
        desk.ok("assert report --generators B").lines().any(|line| line.starts_with("b ") && line.contains("33.3"))
    );

    desk.ok("export answers --generators a -o a.csv");
    desk.ok("export answers --generators b -o b.csv");
    let scores = desk.json("assert score b.csv");
    for key in ["exact_match", "bleu4", "bleu4_low", "rouge_l", "rouge_l_high"] {
        assert_eq!(scores[key], b[key], "{key}");
    }
    let (by_file, by_name) = (desk.json("assert compare a.csv b.csv"), desk.json("assert compare --generators a,b"));
    assert!(by_name.as_object().unwrap().values().skip(2).eq(by_file.as_object().unwrap().values().skip(2)));
    assert_eq!(desk.json("export comparisons")["records"], json!([by_name]));

    desk.ok("export answers -o both.csv");
    assert!(desk.exits(0, "assert score both.csv").1.contains("mixes 2 generators"));
    desk.fails("assert report --generators a,c", "no generator called \"c\"; it has a, b");
    desk.fails("assert compare --generators a,A", "named twice");
}

#[test]
fn a_person_labels_the_rest_and_can_overrule_a_rule() {
    let desk = study();
    desk.ok("export answers --generators a --outcome undecided --type that --columns kind,key,verdict -o sheet.csv");
    desk.replace("sheet.csv", ",\n", ",correct\n");
    check(&desk.json("import labels sheet.csv --by ann"), &[("imported", 1.0), ("unmatched", 0.0)]);
    let by_rule = desk.table("answers --outcome equivalent");
    desk.ok(&format!("label prediction {} incorrect --by bob", by_rule[0]["key"]));

    let scores = desk.table("scores");
    assert_eq!([column(&scores, "labelled_correct"), column(&scores, "equivalent")], [["1", "0"], ["0", "0"]]);
    assert_eq!(column(&desk.table("scores --by ann"), "equivalent"), ["0", "1"]);
    let outcomes = ["exact", "undecided", "labelled-incorrect", "exact", "unanswered", "undecided"];
    assert_eq!(column(&desk.table("answers --generators b"), "outcome"), outcomes);
}

#[test]
fn each_count_of_a_breakdown_has_its_answers() {
    let desk = study();
    let listed = |filters: String| desk.table(&format!("answers --generators b {filters}")).len().to_string();
    for (table, category, flag, outcome, count, expected) in [
        ("scores-by-type", "assert_type", "type", "exact", "exact", &["0", "1", "1", "0"][..]),
        ("scores-by-length", "tokens", "length", "exact", "exact", &["1", "1", "0"]),
        ("edit-distances", "distance", "distance", "missed", "count", &["2", "0", "1", "0", "0", "0", "1"]),
    ] {
        let rows = desk.table(&format!("{table} --generators b"));
        assert_eq!(column(&rows, count), expected, "{table}");
        for row in rows {
            assert_eq!(listed(format!("--outcome {outcome} --{flag} {}", row[category])), row[count], "{row:?}");
        }
    }
    let overlap = desk.table("overlap");
    assert_eq!([column(&overlap, "matched_by"), column(&overlap, "examples")], [["a", "a, b", "b"], ["3", "1", "1"]]);
    assert_eq!(column(&desk.table("answers --generators b --matched-by a --missed-by b"), "number"), ["2", "3", "6"]);

    let a = &desk.json("export short-and-long")["records"][0];
    check(a, &[("short_n", 5.0), ("short_exact_match", 0.8), ("short_mean_tokens", 9.5), ("median_tokens", 10.0)]);
    assert_eq!(a["long_mean_tokens"], Value::Null);
}

#[test]
fn a_dataset_is_exported_with_its_lengths_and_near_duplicates() {
    let desk = study();
    assert_eq!(column(&desk.table("datasets"), "test"), ["6"]);
    assert_eq!(desk.table("examples").len(), 8);
    assert_eq!(column(&desk.table("examples --split test"), "assertion"), TESTS.map(|it| it[0]));
    let near = desk.table("near-duplicates");
    assert_eq!(column(&near, "nearest_assertion"), ["assertEquals(0, n.zero())"]);
    let all = &desk.json("export lengths")["records"][3];
    check(all, &[("examples", 8.0), ("assertion_max", 16.0), ("assertion_min", 3.0), ("summary_mean", 2.0)]);
    let bars = desk.table("length-histograms");
    assert_eq!(column(&bars, "examples").iter().map(|it| it.parse::<usize>().unwrap()).sum::<usize>(), 3 * 8);
    for wrong in ["scores --split test", "examples --generators a", "triples --dataset small", "scores --outcome exact"]
    {
        desk.exits(2, &format!("export {wrong}"));
    }
}

#[test]
fn figures_name_what_they_show() {
    let desk = study();
    desk.fails("figure losses -o figure.svg", "no model has been trained");
    let trained = "INSERT INTO trainings VALUES (1, 1, 1, 'tuned', '', 2, 1, '{}');
                   INSERT INTO losses VALUES (1, 1, 0.5, 3.0, NULL, 0.1, 1.0, '[1]'),
                                             (1, 2, 1.0, 2.0, 2.5, 0.1, 1.0, '[1]')";
    desk.database("testloom.db").execute_batch(trained).unwrap();
    let losses = desk.table("losses");
    assert_eq!([column(&losses, "validation_loss"), column(&losses, "batch")], [["", "2.5"], ["[1]", "[1]"]]);
    for (figure, text) in [
        ("scores", "BLEU-4"),
        ("scores-by-type", "Null"),
        ("scores-by-length", "15–19"),
        ("edit-distances", "11+"),
        ("overlap", ">b<"),
        ("source-lengths", "Tokens in the source"),
        ("summary-lengths", "Words in the summary"),
        ("assertion-lengths", "validation"),
        ("losses", "tuned, validation"),
    ] {
        desk.ok(&format!("figure {figure} --dataset small -o figure.svg"));
        assert!(desk.read("figure.svg").contains(text), "{figure}");
    }
}
