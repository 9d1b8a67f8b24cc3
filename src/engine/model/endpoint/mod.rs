//! Models behind an OpenAI-compatible server.

mod budget;
mod client;
mod embed;
mod events;
mod generate;
mod key;
mod reply;

use super::{Family, Info};
use crate::engine::Result;
use crate::engine::error::refuse;
use crate::engine::run::flag;
use client::Client;
use key::Key;
use serde::{Deserialize, Serialize};
use ureq::http::Uri;

/// What a model's name begins with when it is on an endpoint.
pub const PREFIX: &str = "openai:";
const KEY_VARIABLE: &str = "OPENAI_API_KEY";
const EXAMPLE: &str = "http://localhost:8080/v1";

/// How to reach a server. It holds no secret once it is settled, so it can be stored and shown.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Endpoint {
    /// The base address, which usually ends in `/v1`.
    pub url: String,
    /// The environment variable that holds the key. With none, no key is sent.
    pub key_variable: String,
    /// The most requests at a time.
    pub concurrency: usize,
    /// How long the server may be silent.
    pub timeout_seconds: u64,
    /// How often a request that failed is sent again.
    pub retries: u32,
    /// For a million tokens.
    pub input_price: f64,
    pub output_price: f64,
    /// The most that one loaded model may spend, in the currency of the prices.
    pub spending_cap: Option<f64>,
}

impl Default for Endpoint {
    fn default() -> Self {
        Self {
            url: String::new(),
            key_variable: KEY_VARIABLE.into(),
            concurrency: 4,
            timeout_seconds: 120,
            retries: 5,
            input_price: 0.0,
            output_price: 0.0,
            spending_cap: None,
        }
    }
}

impl Endpoint {
    /// Checks the settings, and puts the address in its usual form. No message repeats a secret.
    pub fn settle(&mut self) -> Result<()> {
        self.key_variable = self.key_variable.trim().into();
        if Key::read(&self.key_variable)?.is_in(&self.url) {
            refuse!("the endpoint's address holds the key; take it out, since the address is recorded");
        }
        self.url = base_address(&self.url)?;
        if !(1..=256).contains(&self.concurrency) {
            refuse!("the number of concurrent requests must be from 1 to 256");
        }
        if !(1..=86_400).contains(&self.timeout_seconds) {
            refuse!("the time-out must be from 1 to 86400 seconds");
        }
        let amounts = [self.input_price, self.output_price, self.spending_cap.unwrap_or(0.0)];
        if !amounts.iter().all(|amount| amount.is_finite() && *amount >= 0.0) {
            refuse!("prices and the spending cap must be numbers of 0 or more");
        }
        if self.spending_cap.is_some() && self.input_price + self.output_price == 0.0 {
            refuse!("a spending cap needs the prices of a million tokens; give --input-price and --output-price");
        }
        Ok(())
    }

    /// The names of the server's models. This is the test of a connection, so it is tried once, briefly.
    pub fn models(&self) -> Result<Vec<String>> {
        Client::new(Self { retries: 0, timeout_seconds: self.timeout_seconds.min(20), ..self.clone() })?.models()
    }

    /// What so many tokens cost.
    pub fn cost(&self, input_tokens: usize, output_tokens: usize) -> f64 {
        (input_tokens as f64 * self.input_price + output_tokens as f64 * self.output_price) / 1e6
    }

    pub(super) fn arguments(&self) -> Vec<String> {
        fn changed<T: PartialEq + ToString>(name: &str, value: T, usual: T) -> Vec<String> {
            flag(name, (value != usual).then_some(value))
        }
        let usual = Self::default();
        [
            flag("endpoint", Some(&self.url)),
            changed("key-variable", &self.key_variable, &usual.key_variable),
            changed("concurrency", self.concurrency, usual.concurrency),
            changed("request-timeout", self.timeout_seconds, usual.timeout_seconds),
            changed("retries", self.retries, usual.retries),
            changed("input-price", self.input_price, usual.input_price),
            changed("output-price", self.output_price, usual.output_price),
            flag("spending-cap", self.spending_cap),
        ]
        .concat()
    }
}

/// Takes the address as servers print it and as people paste it.
fn base_address(url: &str) -> Result<String> {
    let url = url.trim();
    if url.is_empty() {
        refuse!("the endpoint has no address; give one such as {EXAMPLE}");
    }
    if url.contains(['@', '?', '#']) {
        refuse!(
            "the endpoint's address may hold no password and no query, since it is recorded; put the key in {KEY_VARIABLE}"
        );
    }
    let uri = url.parse::<Uri>().unwrap_or_default();
    let has_port = |authority: &&ureq::http::uri::Authority| {
        !authority.host().is_empty() && (authority.port().is_some() || authority.as_str() == authority.host())
    };
    let (Some(scheme @ ("http" | "https")), Some(authority)) = (uri.scheme_str(), uri.authority().filter(has_port))
    else {
        refuse!("the endpoint's address must look like {EXAMPLE}");
    };
    let mut path = uri.path().trim_end_matches('/');
    let routes = ["/chat/completions", "/completions", "/embeddings"];
    while let Some(base) = routes.iter().find_map(|route| path.strip_suffix(route)) {
        path = base.trim_end_matches('/');
    }
    Ok(format!("{scheme}://{authority}{}", if path.is_empty() { "/v1" } else { path }))
}

/// One of a server's models.
pub struct Remote {
    name: String,
    info: Info,
    client: Client,
    refused: generate::Refused,
}

impl Remote {
    /// Sends nothing yet.
    pub fn new(name: &str, endpoint: &Endpoint) -> Result<Self> {
        let client = Client::new(endpoint.clone())?;
        let info = Info {
            name: format!("{PREFIX}{name}"),
            revision: client.settings.url.clone(),
            family: Family::Endpoint,
            device: "endpoint".into(),
            precision: "unknown".into(),
            window: None,
            chat: true,
            tuning: None,
        };
        Ok(Self { name: name.into(), info, client, refused: Default::default() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::testing::seeded;

    #[test]
    fn an_address_is_taken_in_its_usual_forms() {
        for tail in ["", "/", "/v1", "/v1/ ", "/v1/chat/completions", "/v1/embeddings/"] {
            assert_eq!(base_address(&format!(" http://localhost:8080{tail}")).unwrap(), EXAMPLE);
        }
        assert_eq!(base_address("https://[::1]/openai/v2").unwrap(), "https://[::1]/openai/v2");
        for wrong in ["", "localhost:8080", "ftp://localhost", "http://", "http://localhost:99999", "http://a b"] {
            assert!(base_address(wrong).is_err(), "{wrong}");
        }
    }

    proptest::proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn settling_twice_changes_nothing(url in "https?://(localhost|:80|/|/v1|/completions|é| ){0,6}") {
            if let Ok(once) = base_address(&url) {
                assert_eq!(base_address(&once).unwrap(), once);
            }
        }

        #[test]
        fn a_password_is_refused_and_not_repeated(before in "(http://)?[a-z:/]{0,6}", after in "[a-z:/]{0,6}") {
            for url in [format!("{before}:SECRET@{after}"), format!("{before}?key=SECRET{after}")] {
                assert!(!base_address(&url).unwrap_err().to_string().contains("SECRET"));
            }
        }
    }
}
