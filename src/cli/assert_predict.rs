use super::merge::ShardFlag;
use super::model::ModelFlags;
use super::reading::Reading;
use super::{Terminal, choice, wrong_usage};
use crate::engine::assertion::generator::import::AnswersRequest;
use crate::engine::assertion::generator::predict::{Method, PredictRequest};
use crate::engine::run::Request;
use crate::engine::store::Workspace;
use anyhow::Result;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(mut_arg("model", |model| model.required(false)))]
pub struct Predict {
    /// How assertions are written [default: model with --model, and otherwise retrieval]
    #[arg(long, value_parser = choice::<Method>(), ignore_case = true)]
    method: Option<Method>,
    #[command(flatten)]
    target: Target,
    /// Whether summaries are used [default: as a model was fine-tuned, with for other models, without for retrieval]
    #[arg(long, value_parser = ["with", "without"], ignore_case = true)]
    summary: Option<String>,
    /// How many retrieved examples a prompted model is shown
    #[arg(long, value_name = "N", default_value_t = 0)]
    shots: usize,
    /// The generator that hand-over gives way to, or that is filtered or re-ranked
    #[arg(long, value_name = "NAME")]
    from: Option<String>,
    /// The similarity below which hand-over gives way [default: chosen on the validation split]
    #[arg(long, value_name = "S")]
    threshold: Option<f64>,
    /// How many beams, samples or retrieved examples
    #[arg(long, value_name = "N", default_value_t = PredictRequest::default().candidates)]
    candidates: usize,
    /// Sample at this temperature, in place of beam search
    #[arg(long, value_name = "T")]
    temperature: Option<f64>,
    /// The seed for sampling
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The most tokens to write [default: as the model was fine-tuned, or 64]
    #[arg(long, value_name = "N")]
    max_tokens: Option<usize>,
    /// The most tokens to read [default: as the model was fine-tuned, or 1024]
    #[arg(long, value_name = "N")]
    max_input: Option<usize>,
    #[command(flatten)]
    shard: ShardFlag,
    #[command(flatten)]
    model: Option<ModelFlags>,
}

#[derive(clap::Args)]
struct Target {
    /// The dataset, whose test split is answered [default: the newest]
    #[arg(long, value_name = "NAME")]
    dataset: Option<String>,
    /// What to call the generator in tables
    #[arg(long)]
    name: Option<String>,
}

impl Predict {
    pub fn run(self, workspace: &Workspace, terminal: Terminal) -> Result<()> {
        let request = self.request();
        let model = (request.method == Method::Model).then(|| request.model.clone());
        terminal.execute_with(model.as_slice(), workspace, Request::Predict(request.into()))
    }

    pub fn request(self) -> PredictRequest {
        let Self {
            target: Target { dataset, name },
            shots,
            from,
            threshold,
            candidates,
            temperature,
            seed,
            max_tokens,
            max_input,
            shard: ShardFlag { shard },
            ..
        } = self;
        let method = self.method.unwrap_or(if self.model.is_some() { Method::Model } else { Method::Retrieval });
        let (asks, builds) = (method == Method::Model, method == Method::HandOver || method.sifts());
        let flags = [
            ("model", self.model.is_some(), asks),
            ("shots", shots > 0, asks),
            ("temperature", temperature.is_some(), asks),
            ("max-tokens", max_tokens.is_some(), asks),
            ("max-input", max_input.is_some(), asks),
            ("from", from.is_some(), builds),
            ("threshold", threshold.is_some(), method == Method::HandOver),
            ("summary", self.summary.is_some(), !method.sifts()),
        ];
        if let Some((flag, ..)) = flags.iter().find(|&&(_, given, applies)| given && !applies) {
            wrong_usage(format!("--{flag} does not apply to --method {method}"));
        }
        if (asks && self.model.is_none()) || (builds && from.is_none()) {
            wrong_usage(format!(
                "--method {method} needs {}",
                if asks { "--model" } else { "--from, the name of a generator" }
            ));
        }
        let (model, summary) = (
            self.model.map(ModelFlags::choice).unwrap_or_default(),
            self.summary.map(|it| it.eq_ignore_ascii_case("with")),
        );
        #[rustfmt::skip]
        let request = PredictRequest {
            dataset, name, method, model, summary, shots, from, threshold, candidates, temperature, seed, max_tokens,
            max_input, shard,
        };
        request
    }
}

#[derive(clap::Args)]
pub struct Import {
    /// Plain text with a prediction on each line, or a table with the column `predicted` and perhaps `number`, `key` or `expected`
    file: PathBuf,
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    reading: Reading,
}

impl Import {
    pub fn run(self, workspace: &Workspace, terminal: Terminal) -> Result<()> {
        let Self { file: path, target: Target { dataset, name }, reading: Reading { encoding, raw } } = self;
        terminal.execute(workspace, Request::Answers(AnswersRequest { path, dataset, name, encoding, raw }))
    }
}
