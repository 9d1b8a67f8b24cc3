//! Generated assertions, run in their tests; and assertions for tests that have none.

use super::{shop, snapshot};
use crate::support::{Desk, TILL, TILL_TEST, column, exited};

/// The shop as the test split of a dataset, with a generator whose candidates are `answer(assertion)`.
pub fn answered(desk: &Desk, answer: impl Fn(&str) -> Vec<&str>) {
    desk.ok("mine shop");
    let mut rows = String::new();
    for triple in desk.table("triples") {
        let cells = ["key", "prefix", "focal", "summary", "assertion"].map(|name| (name, triple[name].as_str()));
        rows += &format!("{}\n", serde_json::Value::from_iter(cells.into_iter().chain([("split", "test")])));
    }
    for split in ["train", "validation"] {
        rows += &format!(
            "{}\n",
            serde_json::json!({"split": split, "prefix": format!("{split}(); <AssertPlaceHolder>;"), "focal": "f", "summary": "", "assertion": "fail()"})
        );
    }
    desk.write("d.jsonl", rows);
    desk.ok("dataset import d.jsonl");
    let line = |example: &crate::support::Row| {
        format!("{}\n", serde_json::json!({"predicted": answer(&example["assertion"])}))
    };
    desk.write("mine.jsonl", desk.table("examples --split test").iter().map(line).collect::<String>());
    desk.ok("assert import mine.jsonl");
}

#[test]
fn candidates_compile_pass_kill_and_are_reranked() {
    let desk = shop();
    desk.replace(TILL_TEST, "assertNotEquals(50,", "if (till.discount(1) > 5) assertNotEquals(50,");
    answered(&desk, |assertion| match assertion {
        // The later assertion needs the call that this one leaves out, and must not count against it.
        "assertEquals(3, till.add(3))" => vec!["assertTrue(till.isEmpty())"],
        "assertEquals(7, till.add(4))" => vec!["assertEquals(4, till.add(4))", "assertTrue(true)", assertion],
        "assertEquals(90, till.discount(100))" => vec!["assertTrue(till.discount(100) > 0)"],
        "assertTrue(new Till().isEmpty())" => vec!["assertTrue(till.isEmpty())", "f(); } void g() { f()"],
        _ => vec!["assertTrue(true)"],
    });
    desk.fails("assert predict --method reranked --from mine", "have not been run");
    let found = desk.json("assert verify --allow-build");
    assert!(found["runnable"] == 5 && found["obstacles"]["the test passes whatever stands there"] == 1, "{found}");

    let answers = desk.table("answers --outcome run");
    let of = |expected: &str| {
        let row = answers.iter().find(|row| row["expected"].starts_with(expected)).unwrap();
        ["execution", "vacuous", "mutants", "killed_without", "killed", "killed_by_developer"]
            .map(|name| &*row[name])
            .join(" ")
    };
    assert_eq!(of("assertEquals(3"), "passed false 2 0 0 2");
    assert_eq!(of("assertEquals(7"), "failed false 2 0  2");
    // Of a product made a quotient, a quotient made a product, and a return of 0, it catches only the last.
    assert_eq!(of("assertEquals(90"), "passed false 3 0 1 3");
    assert_eq!(of("assertTrue"), "did-not-compile false 2 0  1");
    assert_eq!(of("assertEquals(\"Total"), "passed true 1 0 0 1");
    assert_eq!(column(&desk.table("answers --outcome kills"), "predicted"), ["assertTrue(till.discount(100) > 0)"]);
    let row = &found["generators"][0];
    let shares = ["exact_match", "compiles", "passes", "sound", "kills", "reranked_exact_match", "reranked_sound"];
    assert_eq!(shares.map(|name| row[name].as_f64().unwrap()), [0.0, 0.8, 0.6, 0.4, 0.2, 0.2, 0.6]);
    assert_eq!(desk.json("assert predict --method reranked --from mine")["exact_match"], 1.0 / 6.0);
    assert_eq!(column(&desk.table("verification"), "killed"), ["1", "3"]);
    for figure in ["stages", "strength"] {
        desk.ok(&format!("figure {figure} -o f.svg"));
        assert!(desk.read("f.svg").contains("mine-reranked"));
    }

    // A generator that has been run only where it repeats another is in no table.
    desk.write("late.txt", "assertTrue(true)\n".repeat(3) + &"assertNull(null)\n".repeat(3));
    desk.ok("assert import late.txt");
    assert_eq!(desk.table("verification").len(), 2);

    desk.replace(TILL, "private int total;", "private int total = 0;");
    let changed = desk.json("assert verify --allow-build");
    assert!(changed["runnable"] == 0 && changed["obstacles"].to_string().contains("changed since it was mined"));
    desk.ok("mine shop");
    let again = desk.json("assert verify --generators late --mutants 0");
    assert!(again["runnable"] == 5 && again["generators"][0]["kills"].is_null(), "{again}");
}

#[test]
fn a_copy_of_an_earlier_assertion_is_counted_apart() {
    const EARLIER: &str = "assertEquals(90, till.discount(100))";
    let desk = shop();
    answered(&desk, |assertion| match assertion {
        "assertEquals(3, till.add(3))" => vec![assertion],
        // It is a copy too, but fails, since the till has changed.
        "assertEquals(7, till.add(4))" => vec!["assertEquals(3, till.add(3))"],
        _ if assertion.starts_with("assertNotEquals") => vec![EARLIER],
        _ => vec!["assertTrue(true)"],
    });
    let found = desk.json("assert verify --allow-build");
    let shares = ["kills", "repeats", "kills_unrepeated"].map(|name| found["generators"][0][name].as_f64().unwrap());
    assert_eq!(shares, [2.0 / 6.0, 1.0 / 6.0, 1.0 / 6.0], "{found}");
    assert_eq!(column(&desk.table("answers --outcome repeats"), "predicted"), [EARLIER]);
    assert_eq!(column(&desk.table("answers --outcome kills-unrepeated"), "expected"), ["assertEquals(3, till.add(3))"]);
    assert_eq!(desk.table("trials").iter().filter(|row| row["repeats"] == "true").count(), 1);
}

#[test]
fn a_test_that_asserts_nothing_gets_a_patch_that_applies_and_passes() {
    let desk = shop();
    let silent = "package shop;

import org.junit.jupiter.api.Test;

class SmokeTest {
    @Test
    void testAdd() {
        Till till = new Till();
        till.add(2);
        till.add(3); // no more
    }

    @Test
    void testTime() {
        long now = System.nanoTime();
    }

    @Test
    void checksInAHelper() {
        check(new Till());
    }

    void check(Till till) {
        org.junit.jupiter.api.Assertions.assertTrue(till.isEmpty());
    }
}
";
    desk.write("shop/src/test/java/shop/SmokeTest.java", silent.replace('\n', "\r\n"));
    let before = snapshot(&desk, "shop");
    let found = desk.json("assert propose shop --allow-build -o new.patch");
    assert!(found["silent_tests"] == 2 && found["killed_without"] == 0 && found["killed"] == 2, "{found}");
    let proposals = desk.table("proposals");
    assert_eq!(column(&proposals, "assertions"), ["assertEquals(5, till.add(3))", ""]);
    assert!(proposals[1]["note"].contains("no steady value") && snapshot(&desk, "shop") == before);

    exited(0, desk.program("git").current_dir(desk.path("shop")).args(["apply", "../new.patch"]).output().unwrap());
    assert!(
        desk.read("shop/src/test/java/shop/SmokeTest.java").contains("assertEquals(5, till.add(3)); // no more\r\n")
    );
    let after = desk.json("java test shop --allow-build");
    assert!(after["tests_passed"] == 8 && after["tests_failed"] == 0, "{after}");
}
