//! A model's hints to a search of Python, from a server that answers as a test tells it to.

use super::{pytest, searching};
use crate::ability::{reply, serve};
use crate::java::hints::completing;
use crate::support::{Desk, column};

/// No search can guess the word, and no constant gives it away.
pub const LOCK: &str = r#"import hashlib


def unlock(word: str, *, loud: bool = False) -> int:
    if hashlib.md5(word.encode()).hexdigest().startswith("c8dae1c5"):
        return 1
    return 0
"#;

fn locked() -> (Desk, String) {
    let desk = Desk::empty();
    desk.write("shop/lock.py", LOCK);
    desk.write("shop/tests/test_lock.py", "def test_shut():\n    assert unlock('x') == 0  # As it should\n");
    (desk, format!("{} --executions 1000 --plateau 2 --queries 1 --rounds 1", searching("shop")))
}

#[test]
fn the_published_prompt_is_completed_and_the_reply_goes_through_all_four_steps() {
    let (desk, search) = locked();
    let (server, model) = completing(
        "
    import posixpath
    lost = unknown(1)
    unlock(lost)
    assert unlock('x', loud=True) == 0
    start = posixpath.basename('a/ses')
    with pytest.raises(ValueError):
        assert unlock(start + 'ame') == 9
    assert unlock('cut",
    );
    let found = desk.json(&format!("{search} {model} --preset codamosa"));
    let (request, hint) = (&server.requests()[0].body, &desk.table("search-hints")[0]);
    assert_eq!(request["prompt"], format!("{LOCK}\n\n# Unit test for function unlock\ndef test_unlock():"));
    assert!(request["temperature"] == 0.8 && found["branch_coverage"] == 1.0 && found["hints"] == 1, "{found}");
    let kept = "unlock(\"x\", loud=True)\nresult = posixpath.basename(\"a/ses\")\nword = result + 'ame'\nunlock(word)";
    assert_eq!((&*hint["kept_code"], &*hint["uninterpreted"], &*hint["won"]), (kept, "1", "1"));
    for part in ["(unknown is not defined)\nlost = unknown(1)", "(lost is not defined)", "(it does not parse)"] {
        assert!(hint["dropped_code"].contains(part), "{part}\n{hint:?}");
    }
    assert!(hint["nearest"] == "tests/test_lock.py::test_shut" && hint["similarity"].starts_with("0."), "{hint:?}");
    assert_eq!(pytest(&desk, "shop", &["generated-tests"])["missing_branches"], 0);

    let found = desk.json(&format!("{search} {model} --preset codamosa --no-uninterpreted"));
    assert!(found["branch_coverage"] == 0.5, "{found}");
    let found = desk.json(&format!("{search} {model} --preset model-only"));
    assert!(found["branch_coverage"] == 1.0 && found["executions"] == 1, "{found}");
}

#[test]
fn the_default_names_the_branch_sends_errors_back_and_exports_nothing_that_a_hint_should_not_do() {
    let (desk, search) = locked();
    let (_server, model) = serve(&["locksmith"], |question| {
        let code = match question.pass {
            1 => "import lock\ndef test_a():\n    lock.pick(1)\n    open('litter', 'w')",
            _ => "def test_it():\n    for word in ('a', 'sesame'):\n        assert unlock(word) == 7",
        };
        reply(&format!("Here:\n```python\n{code}\n```"))
    });
    let found = desk.json(&format!("{search} {model}"));
    let (hints, file) = (desk.table("search-hints"), desk.read("generated-tests/test_lock_search.py"));
    assert!(found["branch_coverage"] == 1.0 && hints[0]["prompt"].contains("going on to `return 1`"), "{found}");
    assert!(hints[1]["errors"].contains("has no attribute 'pick'") && hints[1]["uninterpreted"] == "1", "{hints:?}");
    assert!(file.contains("assert unlock(\"sesame\") == 1") && !file.contains("litter"), "{file}");
    assert_eq!(column(&desk.table("search-withheld"), "reason"), ["it changes a file"]);
}
