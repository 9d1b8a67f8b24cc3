//! The commands of the ability study that ask models for tests.

use super::java::{ProjectFlags, RunnerFlags, allowed};
use super::merge::ShardFlag;
use super::model::ModelFlags;
use super::terminal::{aligned, with_digits};
use super::{Terminal, choice, wrong_usage};
use crate::engine::ability::experiment::{Contender, Estimate, ExperimentRequest, Price};
use crate::engine::ability::recipe::{Preset, Recipe};
use crate::engine::ability::results::Results;
use crate::engine::ability::route::{self, PolicyChoice, RouteRequest};
use crate::engine::ability::router::Target;
use crate::engine::progress::Progress;
use crate::engine::run::Request;
use crate::engine::runner::build::Origin;
use crate::engine::store::Workspace;
use anyhow::Result;
use clap::{Arg, ArgAction};
use serde_json::json;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(mut_arg("sample", |sample| sample.help("The eleven data structures that are built into the program")))]
struct SubjectFlags {
    #[command(flatten)]
    project: ProjectFlags,
    /// Only these classes, by their whole or simple names [default: every top-level class with code]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    class: Vec<String>,
    /// The seed of the sampling
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

impl SubjectFlags {
    fn within(self, usual: ExperimentRequest, runner: RunnerFlags) -> ExperimentRequest {
        let (origin, settings) = (self.project.origin(Origin::Structures), runner.settings());
        ExperimentRequest { origin, classes: self.class, seed: self.seed, settings, ..usual }
    }
}

fn several(flag: Arg, note: &str) -> Arg {
    let help = format!("{}; {note}", flag.get_help().map(ToString::to_string).unwrap_or_default());
    flag.action(ArgAction::Append).value_delimiter(',').help(help)
}

#[derive(clap::Args)]
#[command(mut_arg("model", |model| several(model, "repeat it for each model")))]
#[command(mut_arg("endpoint", |endpoint| several(endpoint, "once, or once for each openai: model")))]
pub struct Experiment {
    #[command(flatten)]
    subjects: SubjectFlags,
    /// The prompts, the numbers of attempts and the mode of state coverage
    #[arg(long, default_value_t, value_parser = choice::<Preset>(), ignore_case = true)]
    preset: Preset,
    /// Single-pass attempts of each model at each class [default: 5, or the paper's 50]
    #[arg(long, value_name = "N")]
    repetitions: Option<usize>,
    /// Multi-pass attempts, which ask for more tests until a pass fails [default: 0, or the paper's 25]
    #[arg(long, value_name = "N")]
    multi_pass: Option<usize>,
    /// The most passes of one multi-pass attempt
    #[arg(long, value_name = "N", default_value_t = ExperimentRequest::default().passes)]
    passes: usize,
    /// A folder of edited templates, from `ability prompts`
    #[arg(long, value_name = "DIR")]
    prompts: Option<PathBuf>,
    /// The longest reply
    #[arg(long, value_name = "N", default_value_t = Recipe::default().max_tokens)]
    max_tokens: usize,
    /// The temperature of the sampling
    #[arg(long, value_name = "T", default_value_t = Recipe::default().temperature)]
    temperature: f64,
    /// Sample from the likeliest tokens that together have this probability
    #[arg(long, value_name = "P", default_value_t = Recipe::default().top_p)]
    top_p: f64,
    /// For each model in turn, the price of a million input and output tokens [default: cost is time]
    #[arg(long, value_name = "IN/OUT,…", value_delimiter = ',')]
    prices: Vec<Price>,
    /// Only estimate the cost
    #[arg(long)]
    pub estimate: bool,
    #[command(flatten)]
    shard: ShardFlag,
    #[command(flatten)]
    runner: RunnerFlags,
    #[command(flatten)]
    models: ModelFlags,
}

impl Experiment {
    pub fn request(self) -> ExperimentRequest {
        let Self { preset, passes, max_tokens, temperature, top_p, prices, .. } = self;
        let (choices, usual) = (self.models.choices(), ExperimentRequest::of(preset));
        if !prices.is_empty() && prices.len() != choices.len() {
            wrong_usage(format!("give --prices a price for each of the {} models, as in 0.1/0.4,1/4", choices.len()));
        }
        let contender = |(at, model)| Contender { model, price: prices.get(at).copied() };
        let chosen = ExperimentRequest {
            models: choices.iter().cloned().enumerate().map(contender).collect(),
            repetitions: self.repetitions.unwrap_or(usual.repetitions),
            multi_pass: self.multi_pass.unwrap_or(usual.multi_pass),
            passes,
            shard: self.shard.shard,
            recipe: Recipe { prompts_folder: self.prompts, max_tokens, temperature, top_p, ..Recipe::of(preset) },
            ..usual
        };
        let request = self.subjects.within(chosen, self.runner);
        request.check_limits().unwrap_or_else(|error| wrong_usage(error));
        request
    }

    pub fn run(self, workspace: &Workspace, terminal: Terminal) -> Result<()> {
        let (only_estimate, mut request) = (self.estimate, self.request());
        request.settle()?;
        let choices: Vec<_> = request.models.iter().map(|it| it.model.clone()).collect();
        let estimate = request.estimate(workspace, &Progress::default())?;
        if only_estimate {
            let Estimate { subjects, attempts, table, .. } = &estimate;
            let object = json!({ "subjects": subjects, "attempts": attempts, "estimates": table.to_json() });
            return terminal
                .print(&object, &format!("{}\n\n{}", aligned(table, table.columns.len()), estimate.sentence));
        }
        let share = format!(" This shard makes about one in {} of them.", request.shard.count());
        terminal.note(&(estimate.sentence + if request.shard.is_whole() { "" } else { &share }));
        let mut request = allowed(Request::Experiment(request.into()), workspace)?;
        request.check(workspace)?;
        terminal.finish(workspace, None, |progress| {
            choices.iter().try_for_each(|model| model.fetch(progress))?;
            progress.restart();
            let mut outcome = request.execute(workspace, progress)?;
            let results = Results::load(workspace, outcome.figures["run"].as_i64().as_slice())?;
            outcome.message += &format!("\n\n{}", super::ability::success(&results));
            Ok(outcome)
        })
    }
}

#[derive(clap::Args)]
pub struct Prompts {
    /// The folder to write system.txt, first.txt and more.txt to
    folder: PathBuf,
    /// Whose prompts to start from
    #[arg(long, default_value_t, value_parser = choice::<Preset>(), ignore_case = true)]
    preset: Preset,
}

impl Prompts {
    pub fn run(self, terminal: Terminal) -> Result<()> {
        terminal.wrote_prompts(&self.preset.prompts().write(&self.folder)?)
    }
}

#[derive(clap::Args)]
pub struct TargetFlags {
    /// The least chance that an attempt gives a suite that passes
    #[arg(long, value_name = "SHARE", default_value_t = RouteRequest::default().chance, value_parser = share)]
    chance: f64,
    /// The least branch coverage of such a suite
    #[arg(long, value_name = "SHARE", default_value_t = RouteRequest::default().coverage, value_parser = share)]
    coverage: f64,
}

fn share(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|share| (0.0..=1.0).contains(share)).ok_or("give a fraction from 0 to 1")
}

impl TargetFlags {
    pub fn target(&self) -> Target {
        Target { chance: self.chance, coverage: self.coverage }
    }
}

#[derive(clap::Args)]
pub struct Route {
    #[command(flatten)]
    subjects: SubjectFlags,
    /// The experiments to learn from, by their runs; their models and prompts are used [default: the newest]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    experiments: Vec<i64>,
    #[command(flatten)]
    target: TargetFlags,
    /// How models are chosen; the router is recommended only if it wins on held-out subjects
    #[arg(long, default_value_t, value_parser = choice::<PolicyChoice>(), ignore_case = true)]
    policy: PolicyChoice,
    /// The most attempts of one model at one class
    #[arg(long, value_name = "N", default_value_t = RouteRequest::default().tries)]
    tries: usize,
    /// The root of test sources to write under
    #[arg(short, long, value_name = "DIR", default_value_os_t = RouteRequest::default().output)]
    output: PathBuf,
    /// Exit with 1 unless this share of the classes gets a suite that passes
    #[arg(long, value_name = "SHARE", default_value_t = 0.0, value_parser = share)]
    require: f64,
    /// Only show which models would be tried
    #[arg(long, conflicts_with = "require")]
    plan: bool,
    #[command(flatten)]
    runner: RunnerFlags,
}

impl Route {
    pub fn run(self, workspace: &Workspace, terminal: Terminal) -> Result<()> {
        let Self { experiments, target: TargetFlags { chance, coverage }, policy, tries, output, .. } = self;
        let attempts = self.subjects.within(ExperimentRequest::default(), self.runner);
        let mut request = RouteRequest { experiments, chance, coverage, policy, tries, output, attempts };
        request.check_limits().unwrap_or_else(|error| wrong_usage(error));
        request.settle(workspace)?;
        if self.plan {
            let plan = request.plan(workspace, &Progress::default())?;
            let table = route::table(&plan.routes);
            let text = format!(
                "{}\n\n{}",
                aligned(&with_digits(table.clone(), "predicted_cost"), table.column("attempts").unwrap_or_default()),
                plan.sentence
            );
            return terminal.print(&json!({ "policy": plan.sentence, "routes": table.to_json() }), &text);
        }
        let models: Vec<_> = request.attempts.models.iter().map(|it| it.model.clone()).collect();
        let (mut request, mut counts) = (allowed(Request::Route(request.into()), workspace)?, [0.0; 3]);
        request.check(workspace)?;
        terminal.finish(workspace, None, |progress| {
            models.iter().try_for_each(|model| model.fetch(progress))?;
            progress.restart();
            let outcome = request.execute(workspace, progress)?;
            counts = ["written", "kept", "classes"].map(|key| outcome.figures[key].as_f64().unwrap_or_default());
            Ok(outcome)
        })?;
        if (counts[0] + counts[1]) / counts[2] < self.require {
            terminal.fall_short(&format!("--require asks for suites of {:.0}% of the classes", 100.0 * self.require));
        }
        Ok(())
    }
}
