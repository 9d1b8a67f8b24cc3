//! Chat and completion.

use super::Remote;
use super::client::{self, Call, MAX_ANSWER_BYTES, Setback};
use super::events::Events;
use super::reply::{Choice, Reply, Usage};
use crate::engine::Result;
use crate::engine::error::refuse;
use crate::engine::model::http::{Failure, Halt, Response};
use crate::engine::model::{
    Attention, Candidate, Decoding, Generation, Generator, Info, Prompt, Search, Stream, Token,
};
use crate::engine::progress::Progress;
use serde_json::{Value, json};
use std::sync::{Mutex, PoisonError};

/// Room for what a server's chat template adds to an exchange.
const TEMPLATE_TOKENS: usize = 128;
/// The API takes no more. All of them are applied here as well.
const SENT_STOPS: usize = 4;
const NEW_LIMIT: &str = "max_completion_tokens";
/// Fields that some servers refuse, and that do not change what the model is likely to write.
const OPTIONAL: [&str; 6] = ["logprobs", "stream_options", "stream", "stop", "seed", "n"];

/// The fields that this server has refused, each with its route.
pub type Refused = Mutex<Vec<(&'static str, &'static str)>>;

/// One request: `count` of a prompt's candidates, from the number `first` on.
struct Job {
    prompt: usize,
    first: usize,
    count: usize,
}

impl Generator for Remote {
    fn info(&self) -> &Info {
        &self.info
    }

    fn tokenize(&self, _: &Prompt) -> Result<Option<Vec<Token>>> {
        Ok(None)
    }

    fn generate(
        &self,
        prompts: &[Prompt],
        decoding: &Decoding,
        progress: &Progress,
        stream: Stream,
    ) -> Result<Vec<Generation>> {
        let count = match decoding.search {
            Search::Beam { beams: 2.. } => refuse!("an endpoint has no beam search; use one beam, or draw samples"),
            Search::Beam { beams: count } | Search::Sample { count, .. } => count,
        };
        if count == 0 || decoding.max_tokens == 0 {
            refuse!("ask for at least one candidate, of at least one token");
        }
        let empty = Generation { input_ids: Vec::new(), candidates: Vec::new(), input_tokens: 0, output_tokens: 0 };
        let mut generations = vec![empty; prompts.len()];
        let mut jobs: Vec<_> = (0..prompts.len()).map(|prompt| Job { prompt, first: 0, count }).collect();
        while !jobs.is_empty() {
            let ask = |job: &Job, halt: Halt| self.ask(job, &prompts[job.prompt], decoding, halt, stream);
            for (job, reply) in jobs.iter().zip(self.client.each(&jobs, progress, ask)?) {
                let (generation, usage) = (&mut generations[job.prompt], reply.usage.unwrap_or_default());
                generation.input_tokens += usage.input;
                generation.output_tokens += usage.output;
                let choices = reply.choices.into_values().take(job.count);
                generation.candidates.extend(choices.map(|choice| self.candidate(choice, decoding)));
            }
            // Where the server gave fewer than `n`, the others are asked for one by one.
            let lacking = |(prompt, generation): (usize, &Generation)| {
                (generation.candidates.len()..count).map(move |first| Job { prompt, first, count: 1 })
            };
            jobs = generations.iter().enumerate().flat_map(lacking).collect();
        }
        Ok(generations)
    }

    fn attention(&self, _: &Prompt, _: &[u32], _: &Progress) -> Result<Attention> {
        refuse!("an endpoint does not show its attention; use a local model")
    }
}

impl Remote {
    /// A reply with at least one choice. Fields that the server refuses are left out, now and later.
    fn ask(&self, job: &Job, prompt: &Prompt, decoding: &Decoding, halt: Halt, stream: Stream) -> Result<Reply> {
        let (route, mut body, input) = self.request(job, prompt, decoding);
        let known = || self.refused.lock().unwrap_or_else(PoisonError::into_inner);
        known().iter().filter(|known| known.0 == route).for_each(|(_, field)| leave_out(&mut body, field));
        let show = |text: &str| {
            if job.first == 0 {
                stream(job.prompt, &self.client.key.hide_growing(decoding.cut(text)));
            }
        };
        let mut refused = Vec::new();
        loop {
            let choices = if body.get("n").is_some() { job.count } else { 1 };
            let most = Usage { input: input * choices, output: decoding.max_tokens.saturating_mul(choices) };
            let call = Call { route, body: Some(body.clone()), most, halt };
            // Servers word their refusal of `n` in too many ways to recognise.
            let culprit = |message: &str| named_field(&body, message).or((choices > 1).then_some("n"));
            let result = self.client.call(&call, &|message| culprit(message).is_some(), |from| read(from, &show));
            let setback = match result {
                Ok(reply) => {
                    known().extend(refused);
                    return Ok(reply);
                }
                Err(setback) => setback,
            };
            let field = match &setback {
                Setback::Status { status: 400 | 403 | 422 | 500 | 501, message, .. } => culprit(message),
                _ => None,
            };
            let field = field.ok_or_else(|| self.client.explain(route, setback))?;
            leave_out(&mut body, field);
            refused.push((route, field));
        }
    }

    /// The route, the body, and the most tokens that the prompt can be: a token is at least a byte.
    fn request(&self, job: &Job, prompt: &Prompt, decoding: &Decoding) -> (&'static str, Value, usize) {
        let messages = prompt.messages();
        let (route, mut body) = match prompt {
            Prompt::Raw(text) | Prompt::Plain(text) => ("completions", json!({ "prompt": text, "logprobs": 1 })),
            Prompt::Chat { .. } | Prompt::Dialogue { .. } => {
                let messages: Value =
                    messages.iter().map(|(role, text)| json!({ "role": role, "content": text })).collect();
                ("chat/completions", json!({ "messages": messages, "logprobs": true }))
            }
        };
        body["model"] = self.name.as_str().into();
        body["max_tokens"] = decoding.max_tokens.into();
        body["stream"] = true.into();
        body["stream_options"] = json!({ "include_usage": true });
        body["temperature"] = 0.into();
        if let Search::Sample { temperature, top_p, seed, .. } = decoding.search {
            body["temperature"] = temperature.into();
            body["top_p"] = top_p.into();
            body["seed"] = seed_of(seed, job.first).into();
        }
        if job.count > 1 {
            body["n"] = job.count.into();
        }
        let stops: Vec<_> = decoding.stop.iter().filter(|stop| !stop.is_empty()).take(SENT_STOPS).collect();
        if !stops.is_empty() {
            body["stop"] = json!(stops);
        }
        (route, body, prompt.bytes() + TEMPLATE_TOKENS * messages.len().div_ceil(2))
    }

    fn candidate(&self, choice: Choice, decoding: &Decoding) -> Candidate {
        let text = decoding.cut(&choice.text);
        let was_cut = text.len() < choice.text.len();
        Candidate {
            text: self.client.key.hide(text),
            ids: Vec::new(),
            // The server's figure would count tokens after the stop.
            log_probability: choice.log_probability.filter(|_| !was_cut),
            finished: was_cut || !matches!(choice.finish_reason.as_deref(), Some("length" | "content_filter")),
        }
    }
}

/// Hashed, so that neighbouring seeds share no samples, and of 31 bits, which every server takes.
fn seed_of(seed: u64, sample: usize) -> u32 {
    let [a, b, c, d, ..] = *blake3::hash(format!("{seed} {sample}").as_bytes()).as_bytes();
    u32::from_le_bytes([a, b, c, d]) >> 1
}

/// The field of `body` that a refusal names, if we can do without it.
fn named_field(body: &Value, message: &str) -> Option<&'static str> {
    let message = message.to_lowercase();
    let names = |field: &str| message.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == field);
    let renamed = (names(NEW_LIMIT) && body.get("max_tokens").is_some()).then_some("max_tokens");
    renamed.or_else(|| OPTIONAL.into_iter().find(|field| body.get(field).is_some() && names(field)))
}

fn leave_out(body: &mut Value, field: &str) {
    match (field, body.as_object_mut().and_then(|fields| fields.remove(field))) {
        ("max_tokens", Some(limit)) => body[NEW_LIMIT] = limit,
        ("stream", _) => leave_out(body, "stream_options"),
        _ => {}
    }
}

fn read(response: &mut Response, show: &dyn Fn(&str)) -> Result<(Reply, Option<Usage>), Setback> {
    let (mut reply, mut shown) = (Reply::default(), 0);
    let mut add = |part: Value| {
        reply.add(&part);
        if let Some(first) = reply.choices.get(&0).filter(|first| first.text.len() > shown) {
            shown = first.text.len();
            show(&first.text);
        }
    };
    let mut is_done = !response.header("content-type").is_some_and(|kind| kind.starts_with("text/event-stream"));
    if is_done {
        add(client::json(response)?);
    }
    let (mut events, mut length) = (Events::default(), 0);
    while !is_done && length <= MAX_ANSWER_BYTES {
        let Some(chunk) = response.chunk()? else { break };
        length += chunk.len();
        for data in events.feed(&chunk) {
            match data.trim() {
                "" => {}
                "[DONE]" => is_done = true,
                data => add(client::parse(data.as_bytes())?),
            }
        }
    }
    if !is_done && !reply.is_finished() {
        return Err(Failure::Broken("the stream ended early".into()).into());
    }
    if reply.choices.is_empty() {
        return Err(Setback::Unreadable("it has no choices"));
    }
    let usage = reply.usage;
    Ok((reply, usage))
}
