//! A prompted model as a generator.

use super::server::{Answer, Server};
use crate::generators::desk;
use crate::support::column;
use serde_json::json;

#[test]
fn an_endpoint_is_shown_the_nearest_examples_and_never_the_answer() {
    let reply = json!({ "choices": [{ "message": { "content": "```java\nassertNotNull(w);\n```" }, "finish_reason": "stop" }] });
    let (desk, server) = (desk(), Server::start(move |_| Answer::json(200, reply.clone())));
    let model = format!("--model openai:m --endpoint {}/v1 --key-variable '' --concurrency 1", server.url);
    let found = desk.json(&format!("assert predict {model} --shots 2 --candidates 1"));
    assert_eq!(json!([found["generator"], found["exact_match"]]), json!(["m-2-shot", 0.5]));
    let asked = |at: usize| server.requests()[at].body["messages"][1]["content"].as_str().unwrap().to_owned();
    let places = ["assertNull(a);", "assertEquals(3, s.size());", "q.push()"].map(|part| asked(0).find(part).unwrap());
    assert!(places.is_sorted() && !asked(0).contains("q.size()"), "{}", asked(0));

    desk.ok(&format!("assert ablate --prompted {model}"));
    assert_eq!(column(&desk.table("scores"), "generator")[1..], ["m-with-summary", "m-without-summary"]);
    assert!(asked(2).contains("Pushes.") && !asked(2).contains("s.push()"), "{}", asked(2));
    assert!(!asked(server.requests().len() - 1).contains("Tells."));
}
