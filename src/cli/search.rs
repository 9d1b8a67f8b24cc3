//! The commands of the search for tests.

use super::java::{RunnerFlags, allowed};
use super::model::ModelFlags;
use super::search_compare::Compare;
use super::{Terminal, choice, wrong_usage};
use crate::engine::run::Request;
use crate::engine::runner::build::Origin;
use crate::engine::search::recipe::{Preset, Recipe, Targeting};
use crate::engine::search::request::SearchRequest;
use crate::engine::store::Workspace;
use anyhow::Result;
use std::path::PathBuf;

#[derive(clap::Subcommand)]
pub enum Search {
    /// Search for JUnit 5 tests of a class, a package or a project, and write them
    Java(Box<Java>),
    /// Compare two configurations over the subjects and seeds that they have searched
    Compare(Compare),
}

impl Search {
    pub fn run(self, workspace: &Workspace, terminal: Terminal) -> Result<()> {
        match self {
            Search::Java(command) => command.run(workspace, terminal),
            Search::Compare(command) => command.run(workspace, terminal),
        }
    }
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
struct Place {
    /// The folder of a Maven or Gradle project
    project: Option<PathBuf>,
    /// The folder of the sources of the classes on --classpath
    #[arg(long, value_name = "DIR", requires = "classpath")]
    sources: Option<PathBuf>,
    /// The project that is built into the program
    #[arg(long)]
    sample: bool,
}

#[derive(clap::Args)]
#[command(mut_arg("timeout", |it| it.help("When a test that is stuck inside the JDK is given up [default: 2]")))]
pub struct Java {
    #[command(flatten)]
    place: Place,
    /// The classes, by their whole or simple names [default: every top-level class with code]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    class: Vec<String>,
    /// The classes of this package and of those inside it
    #[arg(long, value_name = "NAME")]
    package: Option<String>,
    /// A root of test sources to write in
    #[arg(short, long, value_name = "DIR", default_value = "generated-tests")]
    output: PathBuf,
    /// The name under which `search compare` knows this configuration [default: made from the flags]
    #[arg(long)]
    name: Option<String>,
    /// With --executions and no model, the same seed gives the same tests
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// So many seeds, from --seed on; each has a folder in the output
    #[arg(long, value_name = "N", default_value_t = 1)]
    repetitions: usize,
    /// Leave out the mutation score
    #[arg(long)]
    no_mutation: bool,
    /// The project's own tests, to compare the model's with [default: those in the project]
    #[arg(long, value_name = "DIR")]
    tests: Option<PathBuf>,
    #[command(flatten)]
    recipe: RecipeFlags,
    #[command(flatten)]
    runner: RunnerFlags,
}

#[derive(clap::Args)]
#[command(mut_arg("model", |model| model.required(false)))]
struct RecipeFlags {
    /// The method
    #[arg(long, default_value_t, value_parser = choice::<Preset>(), ignore_case = true)]
    preset: Preset,
    /// The time of each search [default: 60, unless there is --executions]
    #[arg(long, value_name = "S")]
    seconds: Option<u64>,
    /// The most tests that each search runs
    #[arg(long, value_name = "N")]
    executions: Option<u64>,
    /// The generations without a new goal that make a plateau [default: 200, or 25 as published]
    #[arg(long, value_name = "N", help_heading = "Hints")]
    plateau: Option<usize>,
    /// The replies in a round [default: 2, or 10 as published]
    #[arg(long, value_name = "N", help_heading = "Hints")]
    queries: Option<usize>,
    /// The most rounds in a search
    #[arg(long, value_name = "N", help_heading = "Hints")]
    rounds: Option<usize>,
    /// Of a reply [default: 200]
    #[arg(long, value_name = "N", help_heading = "Hints")]
    max_tokens: Option<usize>,
    /// Of a prompt [default: 1000, or 3800 as published]
    #[arg(long, value_name = "N", help_heading = "Hints")]
    prompt_tokens: Option<usize>,
    /// [default: 0.8]
    #[arg(long, value_name = "T", help_heading = "Hints")]
    temperature: Option<f64>,
    /// Which callables the model is asked about
    #[arg(long, default_value_t, value_parser = choice::<Targeting>(), ignore_case = true, help_heading = "Hints")]
    targeting: Targeting,
    /// Drop the statements of a reply that are no call, literal or array
    #[arg(long, help_heading = "Hints")]
    no_uninterpreted: bool,
    /// Put one of the search's tests in the prompt
    #[arg(long, help_heading = "Hints")]
    example: bool,
    /// Send the published prompt as a message, for a model that only chats
    #[arg(long, help_heading = "Hints")]
    chat: bool,
    /// Stop the search while the model writes, as the published method does
    #[arg(long, help_heading = "Hints")]
    wait: bool,
    #[command(flatten)]
    model: Option<ModelFlags>,
}

impl RecipeFlags {
    fn recipe(self) -> Recipe {
        let usual = Recipe::of(self.preset);
        Recipe {
            preset: self.preset,
            seconds: self.seconds,
            executions: self.executions,
            model: self.model.map(ModelFlags::choice),
            plateau: self.plateau.unwrap_or(usual.plateau),
            queries: self.queries.unwrap_or(usual.queries),
            rounds: self.rounds,
            max_tokens: self.max_tokens.unwrap_or(usual.max_tokens),
            prompt_tokens: self.prompt_tokens.unwrap_or(usual.prompt_tokens),
            temperature: self.temperature.unwrap_or(usual.temperature),
            targeting: self.targeting,
            uninterpreted: !self.no_uninterpreted,
            example: self.example,
            chat: self.chat,
            waits: self.wait || usual.waits,
        }
    }
}

impl Java {
    fn run(self, workspace: &Workspace, terminal: Terminal) -> Result<()> {
        let Self { place, class: classes, package, output, name, seed, repetitions, tests, .. } = self;
        let origin = place.project.or(place.sources).map_or(Origin::Sample, Origin::Folder);
        let (recipe, settings, mutation) = (self.recipe.recipe(), self.runner.settings(), !self.no_mutation);
        let model = recipe.model.clone();
        let request = SearchRequest {
            origin,
            classes,
            package,
            recipe,
            name,
            seed,
            repetitions,
            output,
            mutation,
            tests,
            settings,
        };
        request.check_limits().unwrap_or_else(|error| wrong_usage(error));
        terminal.execute_with(model.as_slice(), workspace, allowed(Request::Search(request.into()), workspace)?)
    }
}
