//! The tables, figures and comparisons of searches whose records are written straight into the workspace.

use crate::support::{Desk, column};
use serde_json::json;

/// `fast` beats `=slow` on `shop.Till` with each of four seeds. They have one seed each on `shop.Lock`.
pub fn searched() -> Desk {
    let desk = Desk::empty();
    desk.ok("runs");
    let db = desk.database("testloom.db");
    let run = "INSERT INTO runs (kind, request, status, version, started) VALUES ('search', '{}', 'done', '', 0)";
    db.execute(run, []).unwrap();
    let till = |name, first| (0..4).map(move |seed| (name, "shop.Till", seed, first + seed));
    let locks = [("=slow 9 s", "shop.Lock", 0, 10), ("fast 9 s", "shop.Lock", 0, 8)];
    for (name, subject, seed, covered) in till("=slow 9 s", 2).chain(till("fast 9 s", 14)).chain(locks) {
        let (counter, at) =
            ([20 - covered, covered], |seconds: u32| json!({ "seconds": seconds, "executions": 50 * seconds }));
        let counters = json!({ "instructions": counter, "branches": counter, "lines": counter, "methods": counter });
        let facts = json!({
            "name": name, "subject": subject, "seed": seed, "state": "done", "now": at(9), "branches": 20,
            "curve": [[at(1), 1], [at(4), covered]], "export": { "counters": counters },
        });
        db.execute("INSERT INTO searches VALUES (NULL, 1, ?, '', '')", [facts.to_string()]).unwrap();
    }
    desk
}

#[test]
fn configurations_are_compared_exported_and_drawn() {
    let desk = searched();
    let compared = desk.json("search compare fast =slow");
    assert_eq!([&compared["better"], &compared["worse"], &compared["neither"]], [1, 0, 1]);
    let till = &compared["subjects"][1];
    assert!(till["a12"] == 1.0 && (till["p"].as_f64().unwrap() - 2.0 / 70.0).abs() < 1e-12, "{till}");
    let (text, warnings) = desk.exits(0, "search compare =slow");
    assert!(text.contains("better on 0 subjects, worse on 1") && warnings.contains("significant on 1 subject"));

    assert_eq!(column(&desk.table("search-comparison --configurations =slow,fast"), "verdict"), ["neither", "worse"]);
    assert_eq!(column(&desk.table("searches --subject Lock"), "branch_coverage"), ["0.5", "0.4"]);
    assert_eq!(column(&desk.table("search-curve --search-id 2"), "covered"), ["1", "3", "3"]);
    let medians = desk.table("search-medians --subject Lock --clock executions --configurations fast,=slow");
    assert_eq!(column(&medians[..4], "at"), ["0", "50", "200", "450"]);
    assert!(desk.ok("export searches").contains(",'=slow 9 s,"));
    for (figure, text) in [("coverage", "Seconds"), ("curves", "=slow 9 s"), ("scatter", "Better (1)")] {
        desk.ok(&format!("figure search-{figure} -o figure.svg"));
        assert!(desk.read("figure.svg").contains(text), "{figure}");
    }
}

#[test]
fn what_cannot_be_shown_is_explained() {
    Desk::empty().fails("search compare", "no search has finished yet");
    let desk = searched();
    desk.fails("search compare fast other", "there are fast 9 s, =slow 9 s");
    desk.fails("figure search-coverage --search-id 99 -o a.svg", "no search 99");
    desk.fails("figure search-similarity -o a.svg", "it takes hints");
    desk.fails("export searches --subject ill", "has not been searched");
    assert!(desk.exits(2, "export runs --subject Till").1.contains("does not apply"));
}
