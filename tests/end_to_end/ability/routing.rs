use super::{Question, fenced, reply, serve};
use crate::models::server::Answer;
use crate::support::{Desk, column};
use serde_json::json;

/// The large model tests any structure, and the small one only those with a short source.
fn by_length(question: Question) -> Answer {
    let class = question.first.split('`').nth(1).unwrap();
    let arguments = if question.first.contains(&format!("public {class}(int")) { "4" } else { "" };
    match question.model == "large" || question.first.len() < 3200 {
        true => fenced(&format!("@Test void holds() {{ assertTrue(new {class}({arguments}).repOK()); }}")),
        false => reply("No."),
    }
}

#[test]
fn an_experiment_on_the_sample_is_analysed_and_routes_its_classes() {
    let (desk, (server, models)) = (Desk::empty(), serve(&["small", "large"], by_length));
    desk.ok(&format!("ability run --sample {models} --repetitions 1 --prices 1,20 --allow-build"));
    let (subjects, success) = (desk.table("subjects"), desk.table("success"));
    assert_eq!((subjects.len(), subjects[0].len(), &*success[1]["success"]), (11, 52, "1"));

    let study = desk.json("ability analyze --top 1 --permutations 99 --heatmap heat.svg --scatter scatter.svg");
    let correlations = study["correlations"].as_array().unwrap();
    let loc = correlations.iter().find(|it| it["model"] == "small" && it["metric"] == "loc").unwrap();
    assert!(loc["r"].as_f64() < Some(-0.6), "{loc}");
    assert!(study["warnings"].to_string().contains("constant-outcome"), "{}", study["warnings"]);
    assert!(desk.read("scatter.svg").contains("RedBlackTree"));

    let policies = desk.json("ability router --chance 0.9 --coverage 0 --plot router.svg")["policies"].to_string();
    assert!(["small", "large", "cascade", "oracle", "router"].iter().all(|it| policies.contains(it)), "{policies}");

    let (asked, route) = (server.requests().len(), "ability route --sample --class SortedList,RedBlackTree -o out");
    assert_eq!(desk.json(&format!("{route} --policy cascade --plan"))["routes"][0]["models"], "small, large");
    let found = desk.json(&format!("{route} --policy cascade --coverage 0 --tries 2 --require 1"));
    assert_eq!(json!([found["classes"], found["written"], server.requests().len() - asked]), json!([2, 2, 4]));
    assert_eq!(column(&desk.table("routes"), "model"), ["large", "small"]);
    assert_eq!(desk.table("passes --run 2").len(), 4);
    desk.fails("ability router --experiments 2", "nothing can be learnt");

    let written = "out/structures/SortedListGeneratedTest.java";
    assert!(desk.read(written).contains("new SortedList().repOK()"));
    desk.write(written, "// mine");
    let again = desk.json(&format!("{route} --policy cascade --coverage 0 --require 1"));
    assert_eq!(json!([again["written"], again["kept"], desk.read(written)]), json!([1, 1, "// mine"]));

    // A run's command repeats it, and the repeat adds nothing to a pool.
    let command = &desk.table("runs").pop().unwrap()["command"];
    desk.ok(&format!("{} --class RedBlackTree", command.trim_start_matches("testloom ")));
    assert_eq!(column(&desk.table("success --experiments 1,4"), "attempts"), ["11", "11"]);
}

#[test]
fn too_few_suites_fail_a_build_that_requires_them() {
    let (desk, (_server, models)) = (Desk::empty(), serve(&["small"], by_length));
    desk.ok(&format!("ability run --sample --class Dag,BinomialHeap {models} --repetitions 1 --allow-build"));
    let (output, errors) = desk.exits(1, "--json ability route --sample --class Dag --require 0.5");
    let found: serde_json::Value = serde_json::from_str(&output).unwrap();
    assert_eq!(json!([found["written"], found["routes"][0]["ending"]]), json!([0, "no-code"]));
    assert!(errors.contains("--require") && !desk.path("generated-tests").exists(), "{errors}");
}
