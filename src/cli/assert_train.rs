use super::model::ModelFlags;
use super::{Terminal, choice, wrong_usage};
use crate::engine::assertion::tuning::TrainRequest;
use crate::engine::assertion::tuning::ablate::AblateRequest;
use crate::engine::mining::Preset;
use crate::engine::model::local::train::{Schedule, Settings};
use crate::engine::run::Request;
use crate::engine::store::Workspace;
use anyhow::Result;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Train {
    /// Leave the summaries out of the input
    #[arg(long)]
    no_summary: bool,
    #[command(flatten)]
    flags: Flags,
}

#[derive(clap::Args)]
pub struct Ablate {
    /// Ask the model as it is, without fine-tuning it
    #[arg(long)]
    prompted: bool,
    #[command(flatten)]
    flags: Flags,
}

#[derive(clap::Args)]
struct Flags {
    /// The dataset [default: the newest]
    #[arg(long, value_name = "NAME")]
    dataset: Option<String>,
    /// A new folder for the result [default: one beside the workspace]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Where the settings start from: ours, or the SAGA paper's
    #[arg(long, default_value_t, value_parser = choice::<Preset>(), ignore_case = true)]
    preset: Preset,
    /// Add the assertion of the most similar training example to the input
    #[arg(long)]
    similar: bool,
    #[command(flatten)]
    model: ModelFlags,
    #[command(flatten)]
    settings: SettingFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Training")]
struct SettingFlags {
    /// The most tokens of input; more is cut [default: 384; saga: 512]
    #[arg(long, value_name = "N")]
    max_input: Option<usize>,
    /// The most tokens of an assertion [default: 96; saga: 512]
    #[arg(long, value_name = "N")]
    max_output: Option<usize>,
    /// The most passes through the training examples [default: 3; saga: 100]
    #[arg(long, value_name = "N")]
    epochs: Option<usize>,
    /// The most updates
    #[arg(long, value_name = "N")]
    max_steps: Option<usize>,
    /// The examples of one update [default: 8; saga: 256]
    #[arg(long, value_name = "N")]
    batch_size: Option<usize>,
    /// The examples in memory at a time, whose gradients add up to a batch's [default: 8]
    #[arg(long, value_name = "N")]
    micro_batch: Option<usize>,
    /// AdamW's highest rate [default: 0.0005; saga: 0.001]
    #[arg(long, value_name = "RATE")]
    learning_rate: Option<f64>,
    /// How the rate goes after the warm-up [default: linear; saga: constant]
    #[arg(long, value_parser = choice::<Schedule>(), ignore_case = true)]
    schedule: Option<Schedule>,
    /// The fraction of the steps over which the rate rises [default: 0.05; saga: 0]
    #[arg(long, value_name = "FRACTION")]
    warmup: Option<f64>,
    /// AdamW's decay of the weights [default: 0.01; saga: 0]
    #[arg(long, value_name = "RATE")]
    weight_decay: Option<f64>,
    /// The largest norm of the gradients; 0 turns clipping off [default: 1]
    #[arg(long, value_name = "NORM")]
    clip: Option<f64>,
    /// The fraction of activations that is dropped [default: 0.1]
    #[arg(long, value_name = "FRACTION")]
    dropout: Option<f64>,
    /// Validate after every N steps, as well as after each epoch
    #[arg(long, value_name = "N")]
    validate_every: Option<usize>,
    /// Stop after N validations without a new best [default: 3; saga: 5]
    #[arg(long, value_name = "N")]
    patience: Option<usize>,
    /// The seed for the order of examples, dropout and new embeddings
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

impl Flags {
    fn request(self, summary: bool) -> TrainRequest {
        let Self { dataset, output, preset, similar, model, settings: given } = self;
        let TrainRequest { max_input, max_output, settings: usual, .. } = TrainRequest::of(preset);
        let settings = Settings {
            epochs: given.epochs.unwrap_or(usual.epochs),
            max_steps: given.max_steps,
            batch_size: given.batch_size.unwrap_or(usual.batch_size),
            micro_batch: given.micro_batch.unwrap_or(usual.micro_batch),
            learning_rate: given.learning_rate.unwrap_or(usual.learning_rate),
            schedule: given.schedule.unwrap_or(usual.schedule),
            warmup: given.warmup.unwrap_or(usual.warmup),
            weight_decay: given.weight_decay.unwrap_or(usual.weight_decay),
            clip: given.clip.unwrap_or(usual.clip),
            dropout: given.dropout.unwrap_or(usual.dropout),
            validate_every: given.validate_every,
            patience: given.patience.unwrap_or(usual.patience),
            seed: given.seed,
        };
        settings.check().unwrap_or_else(|error| wrong_usage(error));
        let (max_input, max_output) = (given.max_input.unwrap_or(max_input), given.max_output.unwrap_or(max_output));
        TrainRequest {
            dataset,
            model: model.choice(),
            output,
            preset,
            summary,
            similar,
            max_input,
            max_output,
            settings,
        }
    }
}

impl Train {
    pub fn run(self, workspace: &Workspace, terminal: Terminal) -> Result<()> {
        let request = self.flags.request(!self.no_summary);
        let models = [request.model.clone()];
        terminal.execute_with(&models, workspace, Request::Train(request.into()))
    }
}

impl Ablate {
    pub fn run(self, workspace: &Workspace, terminal: Terminal) -> Result<()> {
        let request = AblateRequest { train: self.flags.request(true), prompted: self.prompted, name: String::new() };
        let TrainRequest { dataset, model, .. } = request.train.clone();
        if request.prompted && request.train != (TrainRequest { dataset, model, ..TrainRequest::of(Preset::Default) }) {
            wrong_usage("with --prompted nothing is trained; give only the dataset and the model");
        }
        let models = [request.train.model.clone()];
        terminal.execute_with(&models, workspace, Request::Ablate(request.into()))
    }
}
