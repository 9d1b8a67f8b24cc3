//! A model's hints to a search, from a server that answers as a test tells it to.

use super::search::reasons;
use super::shop;
use crate::ability::{fenced, reply, serve};
use crate::models::server::{Answer, Server, dead_address};
use crate::support::{Desk, column};
use serde_json::json;

/// No search can guess the word, and no constant gives it away.
pub const LOCK: &str = r#"package shop;

public class Lock {
    public static int open(String word) {
        if (java.util.UUID.nameUUIDFromBytes(word.getBytes()).toString().startsWith("c8dae1c5")) {
            return 1;
        }
        return 0;
    }
}
"#;

const SEARCH: &str = "search java shop --class Lock --executions 3000 --plateau 2 --no-mutation --allow-build";

pub fn locked() -> Desk {
    let desk = shop();
    desk.write("shop/src/main/java/shop/Lock.java", LOCK);
    desk
}

/// A model that goes on from any prompt with this text, and the flags that name it.
pub fn completing(text: &'static str) -> (Server, String) {
    let server =
        Server::start(move |_| Answer::json(200, json!({ "choices": [{ "text": text, "finish_reason": "stop" }] })));
    let flags = format!("--model openai:locksmith --endpoint {}/v1 --key-variable ''", server.url);
    (server, flags)
}

#[test]
fn the_default_names_the_branch_sends_errors_back_and_keeps_what_it_cannot_interpret() {
    let desk = locked();
    let (server, model) = serve(&["locksmith"], |question| match question.pass {
        1 => fenced("@Test void opens() { Lock.open(\"x\"); Lock.pick(1); Lock.open( ; }"),
        _ => fenced(
            "import java.util.concurrent.atomic.AtomicReference;
             @Test void opens() { String start = new AtomicReference<>(\"SES\").get().toLowerCase();
                 assertEquals(9, Lock.open(start + \"ame\")); }",
        ),
    });
    let found = desk.json(&format!("{SEARCH} {model} --queries 1 --rounds 1"));
    assert!(found["branch_coverage"] == 1.0 && found["hints"] == 2, "{found}");
    let hints = desk.table("search-hints");
    assert!(hints[0]["prompt"].contains("going on to `return 1;`") && hints[1]["errors"].contains("Lock.pick(1)"));
    assert!(hints[0]["dropped_code"].contains("Lock.open( ;") && hints[0]["kept_code"] == "Lock.open(\"x\");");
    let figures = ["won", "ended_plateau", "uninterpreted"].map(|name| column(&hints, name).join(" "));
    assert_eq!(figures, ["0 1", "false true", "0 1"]);
    assert!(
        hints[0]["nearest"].starts_with("TillTest.") && (0.1..0.9).contains(&hints[0]["similarity"].parse().unwrap())
    );
    assert!(desk.read("generated-tests/shop/LockSearchTest.java").contains("assertEquals(1, Lock.open("));
    assert_eq!(server.requests().len(), 2);
}

#[test]
fn the_published_presets_complete_the_whole_file_and_each_ablation_has_its_switch() {
    let desk = locked();
    let (server, model) = completing("String start = \"se\"; Lock.open(\"x\"); Lock.open(start + \"same\");");
    let switches = "--no-uninterpreted --temperature 0.2 --targeting random --example";
    let found = desk.json(&format!("{SEARCH} {model} --preset codamosa --queries 1 --rounds 1 {switches}"));
    let (request, hint) = (&server.requests()[0].body, &desk.table("search-hints")[0]);
    let prompt = request["prompt"].as_str().unwrap();
    assert!(
        prompt.starts_with(LOCK) && prompt.contains("testExample") && !prompt.contains("No test takes"),
        "{prompt}"
    );
    assert!(
        request["temperature"] == 0.2 && request["max_tokens"] == 200 && found["branch_coverage"] == 0.5,
        "{found}"
    );
    assert!(hint["dropped_code"].contains("start + \"same\""), "{hint:?}");

    let found = desk.json(&format!("{SEARCH} {model} --preset model-only --queries 1 --rounds 1"));
    assert!(found["branch_coverage"] == 1.0 && found["executions"] == 1, "{found}");

    let (chatting, model) =
        serve(&["locksmith"], |_| fenced("@Test void opens() { Lock.open(\"sesame\"); Lock.pick(); }"));
    let found = desk.json(&format!("{SEARCH} {model} --preset codamosa --queries 1 --chat"));
    assert!(found["branch_coverage"] == 1.0 && chatting.requests().len() == 1, "{found}");
}

#[test]
fn a_dead_endpoint_or_a_useless_reply_leaves_plain_search_running() {
    let (desk, (address, _held)) = (locked(), dead_address());
    let (_server, useless) = serve(&["sage"], |_| reply("I would rather not."));
    let dead = format!("--model openai:gone --endpoint {address}/v1 --key-variable ''");
    for (model, warning) in
        [(dead, "the search went on without hints"), (useless, "no reply of the model held a statement")]
    {
        let found = desk.json(&format!("{SEARCH} {model}"));
        assert!(
            reasons(&found).contains(warning) && found["executions"] == 3000 && found["branch_coverage"] == 0.5,
            "{found}"
        );
    }
}
