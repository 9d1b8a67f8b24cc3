//! The generators that need no model.

use crate::support::{Desk, column};

/// The first test example is a renamed copy of a training example; the second is like none.
pub fn desk() -> Desk {
    let desk = Desk::empty();
    desk.write(
        "d.csv",
        r#"split,prefix,focal,summary,assertion
train,Stack s = make(3); s.push(); <AssertPlaceHolder>;,void push() {},Pushes.,"assertEquals(3, s.size())"
train,if (a < b) while (true) <AssertPlaceHolder>;,int c[],Loops.,assertNull(a)
validation,Stack v = make(3); v.push(); <AssertPlaceHolder>;,void push() {},Pushes.,"assertEquals(3, v.size())"
validation,for (;;) <AssertPlaceHolder>;,char z,Waits.,fail()
test,Stack q = make(3); q.push(); <AssertPlaceHolder>;,void push() {},Pushes.,"assertEquals(3, q.size())"
test,Clock w; <AssertPlaceHolder>;,long now(int zone),Tells.,assertNotNull(w)
"#,
    );
    desk.ok("dataset import d.csv");
    desk
}

fn predicted(desk: &Desk, generator: &str) -> Vec<String> {
    column(&desk.table(&format!("answers --generators {generator}")), "predicted").into_iter().map(Into::into).collect()
}

#[test]
fn retrieval_copies_adapts_and_hands_over_when_unsure() {
    let desk = desk();
    assert_eq!(desk.json("assert predict")["exact_match"], 0.0);
    assert_eq!(predicted(&desk, "retrieval")[0], "assertEquals(3, s.size())");
    assert_eq!(desk.json("assert predict --method adapted")["exact_match"], 0.5);

    desk.write("other.txt", "fail();\nassertNotNull( w );\n\n");
    assert_eq!(desk.json("assert import other.txt")["exact_match"], 0.5);
    let chosen = desk.json("assert predict --method hand-over --from other");
    assert!(chosen["exact_match"] == 1.0 && chosen["generator"] == "other-hand-over", "{chosen}");
    assert_eq!(desk.json("assert predict --method hand-over --from other --threshold 1")["exact_match"], 0.5);
    assert_eq!(predicted(&desk, "other-hand-over-2"), predicted(&desk, "other"));

    // The recorded command makes the same generator again.
    let command = desk.table("runs").remove(1).remove("command").unwrap();
    assert_eq!(desk.json(command.strip_prefix("testloom ").unwrap())["description"], chosen["description"]);
    desk.fails("assert predict --name Retrieval", "already a generator");
    desk.fails("assert predict --method filtered --from nobody", "it has retrieval, adapted");
    for wrong in ["--method filtered", "--method model", "--shots 2", "--method adapted --model a/b", "--device cpu"] {
        desk.exits(2, &format!("assert predict {wrong}"));
    }
}

#[test]
fn filtering_moves_the_first_sound_candidate_up() {
    let desk = desk();
    desk.write(
        "beams.csv",
        "number,predicted\n2,assertNotNull(zone)\n2,assertNotNull(w\n2,assertNotNull(w)\n1,assertNull(s)\n",
    );
    assert_eq!(desk.json("assert import beams.csv")["exact_match"], 0.0);
    desk.ok("assert predict --method filtered --from beams");
    assert_eq!(predicted(&desk, "beams-filtered"), ["", "assertNotNull(w)"]);
}

#[test]
fn misaligned_predictions_are_refused_and_leave_nothing() {
    let desk = desk();
    for (name, contents, cause) in [
        ("a.txt", "fail()\n", "it has 1 prediction and the test split has 2 examples"),
        ("b.txt", "predicted\nfail()\nfail()\n", "it has 3 predictions"),
        ("c.csv", "expected,predicted\nassertNotNull(w),f()\nfail(),f()\n", "line 2 expects `assertNotNull(w)`"),
        ("d2.csv", "number,predicted\n0,f()\n1,f()\n", "line 2 names no example"),
        ("f.csv", "number,key,predicted\n1,t1,f()\n2,t2,f()\n", "line 2 has the key t1"),
        ("g.txt", "0\tfail()\n1\tfail()\n", "not Java statements"),
        ("e.csv", "number,predicted\n2,f()\n", "no row for test example 1"),
    ] {
        desk.write(name, contents);
        desk.fails(&format!("assert import {name}"), cause);
    }
    let keys: Vec<_> = desk.table("examples --split test").into_iter().map(|row| row["key"].to_uppercase()).collect();
    desk.write("a.csv", format!("Key;Predicted\n{};assertNotNull(w)\n{};\n", keys[1], keys[0]));
    assert_eq!(desk.json("assert import a.csv")["generator"], "a");
    assert_eq!(predicted(&desk, "a"), ["", "assertNotNull(w)"]);
    desk.write("lists.jsonl", "{\"predicted\": []}\n{\"predicted\": [\"assertNotNull(w);\", \"fail()\"]}");
    desk.ok("assert import lists.jsonl");
    assert_eq!(predicted(&desk, "lists"), predicted(&desk, "a"));
    desk.ok("export answers --generators a -o round.csv");
    assert_eq!(desk.json("assert import round.csv")["exact_match"], 0.5);
}
