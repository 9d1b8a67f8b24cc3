//! The ability study, with a real JVM and a server that answers as a test tells it to.

mod experiments;
mod routing;

use crate::models::server::{Answer, Server};
use serde_json::json;

pub const PASSING: &str = "@Test void adds() { assertEquals(3, new Till().add(3)); }";
pub const EMPTINESS: &str = "@Test void empties() { Till till = new Till(); assertTrue(till.isEmpty()); \
                             till.add(1); assertFalse(till.isEmpty()); }";
pub const FAILING: &str = "@Test void adds() { assertEquals(4, new Till().add(3)); }";

/// What a model was asked.
pub struct Question {
    pub model: String,
    /// The user's first message.
    pub first: String,
    /// From 1.
    pub pass: usize,
    /// How many requests came before it.
    pub earlier: usize,
}

/// A reply of 100 input and 10 output tokens.
pub fn reply(text: &str) -> Answer {
    let choice = json!({ "message": { "content": text }, "finish_reason": "stop" });
    Answer::json(200, json!({ "choices": [choice], "usage": { "prompt_tokens": 100, "completion_tokens": 10 } }))
}

pub fn fenced(code: &str) -> Answer {
    reply(&format!("```java\n{code}\n```"))
}

/// With the flags that name these models of it, to be asked one request at a time.
pub fn serve(models: &[&str], answer: impl Fn(Question) -> Answer + Send + Sync + 'static) -> (Server, String) {
    let server = Server::start(move |request| {
        let (messages, text) = (&request.body["messages"], |it: &serde_json::Value| it.as_str().unwrap().to_owned());
        let (model, first) = (text(&request.body["model"]), text(&messages[1]["content"]));
        answer(Question { model, first, pass: messages.as_array().unwrap().len() / 2, earlier: request.earlier })
    });
    let models: String = models.iter().map(|name| format!("--model openai:{name} ")).collect();
    let flags = format!("{models}--endpoint {}/v1 --key-variable '' --concurrency 1 --retries 0", server.url);
    (server, flags)
}
