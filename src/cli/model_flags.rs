//! The flags of every command that uses a model.

use super::{choice, wrong_usage};
use crate::engine::model::{DeviceChoice, Endpoint, ModelChoice, Precision};
use clap::ArgAction::Set;

#[derive(clap::Args)]
pub struct ModelFlags {
    /// A hub id (downloaded if need be), a folder, a .gguf file, or openai:NAME with --endpoint
    #[arg(long, value_name = "M", required = true, action = Set, help_heading = "Model")]
    model: Vec<String>,
    /// Where a local model runs
    #[arg(long, default_value_t, value_parser = choice::<DeviceChoice>(), ignore_case = true, help_heading = "Model")]
    device: DeviceChoice,
    /// The type of a local model's weights; auto is f32 on the CPU and bf16 on a GPU
    #[arg(long, default_value_t, value_parser = choice::<Precision>(), ignore_case = true, help_heading = "Model")]
    precision: Precision,
    /// The address of an OpenAI-compatible server, such as http://localhost:8080/v1
    #[arg(long, value_name = "URL", action = Set, help_heading = "Endpoint")]
    endpoint: Vec<String>,
    /// The environment variable that holds the key; '' sends none
    #[arg(long, value_name = "NAME", default_value_t = Endpoint::default().key_variable, help_heading = "Endpoint")]
    key_variable: String,
    /// The most requests at a time
    #[arg(long, value_name = "N", default_value_t = Endpoint::default().concurrency, help_heading = "Endpoint")]
    concurrency: usize,
    /// How long the server may be silent
    #[arg(long, value_name = "SECONDS", default_value_t = Endpoint::default().timeout_seconds, help_heading = "Endpoint")]
    request_timeout: u64,
    /// How often a request that failed is sent again
    #[arg(long, value_name = "N", default_value_t = Endpoint::default().retries, help_heading = "Endpoint")]
    retries: u32,
    /// The price of a million input tokens
    #[arg(long, value_name = "PRICE", default_value_t, help_heading = "Endpoint")]
    input_price: f64,
    /// The price of a million output tokens
    #[arg(long, value_name = "PRICE", default_value_t, help_heading = "Endpoint")]
    output_price: f64,
    /// Stop rather than spend more than this, in the currency of the prices
    #[arg(long, value_name = "AMOUNT", help_heading = "Endpoint")]
    spending_cap: Option<f64>,
}

impl ModelFlags {
    pub fn choice(self) -> ModelChoice {
        self.choices().remove(0)
    }

    /// At least one. A command takes several by letting `--model` and `--endpoint` repeat.
    pub fn choices(self) -> Vec<ModelChoice> {
        let Self { device, precision, key_variable, concurrency, retries, input_price, output_price, .. } = self;
        let endpoint = Endpoint {
            url: String::new(),
            key_variable,
            concurrency,
            timeout_seconds: self.request_timeout,
            retries,
            input_price,
            output_price,
            spending_cap: self.spending_cap,
        };
        let choice = |model| ModelChoice { model, device, precision, endpoint: endpoint.clone() };
        let mut choices: Vec<_> = self.model.into_iter().map(choice).collect();
        match (choices.iter().filter(|it| it.is_remote()).count(), self.endpoint.len()) {
            _ if choices.is_empty() => wrong_usage("these flags are a model's; name it with --model"),
            (1.., 0) => wrong_usage("a model named openai:NAME needs --endpoint URL"),
            // Otherwise a forgotten prefix would download the model that the server already has.
            (0, 1..) => wrong_usage("with --endpoint, name the model as openai:NAME"),
            (remote, given @ 2..) if remote != given => {
                wrong_usage("give --endpoint once, or once for each model named openai:NAME")
            }
            _ => {}
        }
        for (choice, url) in choices.iter_mut().filter(|it| it.is_remote()).zip(self.endpoint.iter().cycle()) {
            choice.endpoint.url.clone_from(url);
        }
        choices
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use clap::Parser;

    #[derive(Parser)]
    struct Line {
        #[command(flatten)]
        flags: ModelFlags,
    }

    #[test]
    fn a_choice_gives_back_the_flags_that_made_it() {
        for line in [
            "--model a/b",
            "--model=-odd --device cpu --precision int8",
            "--model openai:m --endpoint http://localhost/v1",
            "--model openai:m --endpoint http://localhost/v1 --key-variable '' --concurrency 2 --request-timeout 9 \
             --retries 0 --input-price 0.15 --output-price 0.6 --spending-cap 2.5",
        ] {
            let words = shlex::split(&format!("testloom {line}")).unwrap();
            assert_eq!(Line::try_parse_from(&words).unwrap().flags.choice().arguments(), words[1..]);
        }
    }
}
