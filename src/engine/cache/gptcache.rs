//! The protocol of GPTCache's server, as in `gptcache_server/server.py` of version 0.1.44. It takes no key.
//! Nothing is sent twice, since a second put would make a second entry.

use crate::engine::error::refuse;
use crate::engine::model::http::{self, Failure};
use crate::engine::progress::Progress;
use crate::engine::{Error, Result};
use serde_json::{Value, json};
use std::time::Duration;
use ureq::http::{Request, Uri};

pub const EXAMPLE: &str = "http://localhost:8000";
const MAX_ANSWER_BYTES: usize = 16 << 20;

/// Takes the address as people paste it. No message repeats it, since it may hold a secret.
pub fn base_address(url: &str) -> Result<String> {
    if url.contains(['@', '?', '#']) {
        refuse!("the cache's address may hold no password and no query, since it is recorded");
    }
    let uri = url.trim().parse::<Uri>().unwrap_or_default();
    let authority =
        uri.authority().filter(|it| !it.host().is_empty() && (it.port().is_some() || it.as_str() == it.host()));
    let (Some(scheme @ ("http" | "https")), Some(authority)) = (uri.scheme_str(), authority) else {
        refuse!("the cache's address must look like {EXAMPLE}");
    };
    let path = uri.path().trim_end_matches('/');
    let base = ["/get", "/put"].iter().find_map(|route| path.strip_suffix(route));
    Ok(format!("{scheme}://{authority}{}", base.unwrap_or(path)))
}

pub struct Client<'a> {
    pub url: &'a str,
    timeout_seconds: u64,
    agent: ureq::Agent,
    progress: &'a Progress,
}

impl<'a> Client<'a> {
    pub fn new(url: &'a str, timeout_seconds: u64, progress: &'a Progress) -> Self {
        // A redirect would write into a cache that nobody chose.
        let agent = http::agent(&url.parse().unwrap_or_default(), Duration::from_secs(timeout_seconds), 0);
        Self { url, timeout_seconds, agent, progress }
    }

    /// The cached answer, or `None` on a miss.
    pub fn get(&self, prompt: &str) -> Result<Option<String>> {
        let reply = self.post("get", &json!({ "prompt": prompt }))?;
        match serde_json::from_slice::<Value>(&reply).unwrap_or_default().get("answer") {
            Some(Value::Null) => Ok(None),
            Some(Value::String(answer)) => Ok(Some(answer.clone())),
            _ => refuse!(
                "{}/get does not answer as GPTCache does, with JSON whose \"answer\" is text or null; check the address",
                self.url
            ),
        }
    }

    pub fn put(&self, prompt: &str, answer: &str) -> Result<()> {
        self.post("put", &json!({ "prompt": prompt, "answer": answer })).map(drop)
    }

    fn post(&self, route: &str, body: &Value) -> Result<Vec<u8>> {
        self.progress.check()?;
        let (url, halt) = (format!("{}/{route}", self.url), || self.progress.is_cancelled());
        let request = Request::post(&url).header("content-type", "application/json").body(body.to_string());
        let mut response = http::send(&self.agent, request, &halt).map_err(|failure| self.explain(failure))?;
        let advice = match response.status {
            200..=299 => return response.bytes(MAX_ANSWER_BYTES).map_err(|failure| self.explain(failure)),
            300..=399 => "redirects are not followed, so give the final address",
            401 | 403 => "GPTCache's protocol has no key, so give the address of the server itself",
            404 | 405 => "check that this is the address of a GPTCache server",
            _ => "check the server's log",
        };
        refuse!("{url} answered {}; {advice}", response.status)
    }

    fn explain(&self, failure: Failure) -> Error {
        let Self { url, timeout_seconds, .. } = self;
        Error::Input(match failure {
            Failure::Halted => return Error::Cancelled,
            Failure::Unreachable(why) => {
                format!("cannot reach {url} ({why}); check the address, and that the server is running")
            }
            Failure::TimedOut => {
                format!("{url} was silent for {timeout_seconds} s; check the server, or raise the time-out")
            }
            Failure::Broken(why) => format!("the answer from {url} broke off ({why}); check the server's log"),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_taken_in_its_usual_forms() {
        for tail in ["", "/ ", "/get", "/put/"] {
            assert_eq!(base_address(&format!(" {EXAMPLE}{tail}")).unwrap(), EXAMPLE);
        }
        assert_eq!(base_address("https://[::1]/cache/").unwrap(), "https://[::1]/cache");
        for wrong in ["", "localhost:8000", "ftp://localhost", "http://", "http://localhost:99999", "http://a b"] {
            assert!(base_address(wrong).is_err(), "{wrong}");
        }
    }
}
