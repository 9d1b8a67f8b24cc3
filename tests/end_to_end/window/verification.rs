use super::java::apart;
use super::open;
use super::user::User;
use crate::java::shop;
use crate::java::verification::answered;
use crate::support::{TILL_TEST, column};
use egui::{Key, Role};
use egui_kittest::kittest::Queryable;

/// The numbers of the listed examples. A row has its standing, its answer, and five columns.
fn listed(user: &User) -> Vec<String> {
    user.rows().iter().map(|row| row.rsplit(", ").nth(4).unwrap().into()).collect()
}

#[test]
fn answers_are_run_and_each_share_opens_its_examples_with_their_trials() {
    apart(|| {
        let desk = shop();
        desk.replace(TILL_TEST, "assertNotEquals(50,", "if (till.discount(1) > 5) assertNotEquals(50,");
        answered(&desk, |assertion| match assertion {
            "assertEquals(7, till.add(4))" => vec!["assertEquals(4, till.add(4))", assertion],
            "assertEquals(90, till.discount(100))" => vec!["assertTrue(till.discount(100) > 0)"],
            "assertTrue(new Till().isEmpty())" => vec!["assertTrue(till.isEmpty())"],
            _ => vec!["assertTrue(true)"],
        });
        let exported = |outcome: &str| {
            let rows = desk.table(&format!("answers --generators mine --outcome {outcome}"));
            column(&rows, "number").into_iter().map(String::from).collect::<Vec<_>>()
        };
        let mut user = open(&desk);
        user.commands(Key::Num3);
        user.types("v");
        user.clicks("Run them…");
        user.clicks("Run");
        user.clicks("Build and run");
        assert!(user.sees("5 of 6 test examples can be run") && user.sees("Compile % of mine: 80.0"));

        user.follows("Kill % of mine: 20.0");
        assert_eq!(listed(&user), exported("kills"));
        assert!(user.sees("Passed · kills 1 of 3 mutants") && user.sees("Passed · kills 3 of 3 mutants"));
        let killers = ["killed by Developer, No. 1", "killed by Developer"];
        assert_eq!(killers.map(|text| user.0.query_all_by_label_contains(text).count()), [1, 3]);

        user.clicks("Outcome: Kills a mutant");
        user.0.get_by_label("Does not compile").scroll_to_me();
        user.0.run_steps(60);
        user.0.get_by_label("Does not compile").click();
        user.waits();
        assert!(listed(&user) == exported("does-not-compile") && user.sees("cannot find symbol"));

        user.types("v");
        user.picks("How far the answers get", 1);
        assert_eq!(listed(&user), exported("passes"));
        user.types("v");
        user.clicks("1 example");
        assert!(user.rows().len() == 1 && user.sees("cannot be run: the test passes whatever stands there"));

        user.types("v");
        user.clicks("Re-ranking");
        user.follows("Exact gain % of mine: 20.0");
        assert!(listed(&user) == exported("reranked-exact") && user.sees("expected: <4> but was: <7>"));
        user.types("a");
        user.clicks("Re-ranked");
        user.clicks("Add");
        assert!(user.0.query_by_role_and_label(Role::Link, "Exact match % of mine-reranked: 16.7").is_some());

        // What another program runs is shown too.
        user.types("v");
        user.clicks("Mutants");
        assert!(user.sees("Generated of mine: 1"));
        desk.ok("assert verify --mutants 0");
        user.waits_until(|user| user.sees("Generated of mine: 0"));
    });
}
