//! The models of an experiment, and what they charge.

use crate::engine::Result;
use crate::engine::error::refuse;
use crate::engine::model::{Endpoint, ModelChoice, Precision};
use crate::engine::run::flag;
use serde::{Deserialize, Serialize};

/// For a million tokens, in any one currency.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Price {
    pub input: f64,
    pub output: f64,
}

impl Price {
    pub fn of(self, input_tokens: usize, output_tokens: usize) -> f64 {
        (input_tokens as f64 * self.input + output_tokens as f64 * self.output) / 1e6
    }
}

impl std::str::FromStr for Price {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (input, output) = text.split_once('/').unwrap_or((text, text));
        let amount = |text: &str| text.trim().parse().ok().filter(|it| (0.0..f64::INFINITY).contains(it));
        let amounts = amount(input).zip(amount(output));
        amounts
            .map(|(input, output)| Self { input, output })
            .ok_or("write a price as 0.15/0.6, or as one number for both")
    }
}

impl std::fmt::Display for Price {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}/{}", self.input, self.output)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Contender {
    pub model: ModelChoice,
    /// Without prices, the cost of a model is its time.
    pub price: Option<Price>,
}

impl Contender {
    /// What tables call it. Experiments are pooled by it.
    pub fn name(&self) -> String {
        match self.model.precision {
            Precision::Auto => self.model.short_name(),
            precision => format!("{} {precision}", self.model.short_name()),
        }
    }
}

/// One command sets the device for all local models, and for all endpoints all but the address and the price.
pub(super) fn settle(all: &mut [Contender]) -> Result<()> {
    for at in 0..all.len() {
        let is_remote = all[at].model.is_remote();
        let first = all.iter().map(|it| &it.model).find(|it| it.is_remote() == is_remote).cloned().unwrap_or_default();
        let Contender { model, price } = &mut all[at];
        let own = Price { input: model.endpoint.input_price, output: model.endpoint.output_price };
        *price = price.or(Some(own).filter(|&own| is_remote && own != Price::default()));
        let (Price { input: input_price, output: output_price }, url) =
            (price.unwrap_or(own), model.endpoint.url.clone());
        let endpoint = Endpoint { url, input_price, output_price, ..first.endpoint.clone() };
        *model = ModelChoice { model: model.model.clone(), endpoint, ..first };
        model.settle()?;
        let name = all[at].name();
        if all[..at].iter().any(|other| other.name().eq_ignore_ascii_case(&name)) {
            refuse!("two models are called {name}; leave one out, or give it another name");
        }
    }
    // Beside a model that charges, one on this machine is free.
    if all.iter().any(|it| it.price.is_some()) {
        all.iter_mut().for_each(|it| _ = it.price.get_or_insert_default());
    }
    Ok(())
}

pub(super) fn arguments(all: &[Contender]) -> Vec<String> {
    let named = |model: &ModelChoice| {
        [flag("model", Some(&model.model)), flag("endpoint", Some(&model.endpoint.url).filter(|_| model.is_remote()))]
    };
    let mut arguments: Vec<_> = all.iter().flat_map(|it| named(&it.model).concat()).collect();
    for is_remote in [false, true] {
        if let Some(mut first) = all.iter().map(|it| it.model.clone()).find(|it| it.is_remote() == is_remote) {
            (first.endpoint.input_price, first.endpoint.output_price) = (0.0, 0.0);
            arguments.extend(first.arguments().into_iter().skip(named(&first).concat().len()));
        }
    }
    let prices: Vec<_> = all.iter().filter_map(|it| Some(it.price?.to_string())).collect();
    arguments.extend(flag("prices", Some(prices.join(",")).filter(|it| !it.is_empty())));
    arguments
}
