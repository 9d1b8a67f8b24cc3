//! The commands of the search for tests.

use super::java::{RunnerFlags, allowed};
use super::merge::ShardFlag;
use super::model::ModelFlags;
use super::search_compare::Compare;
use super::{Terminal, choice, wrong_usage};
use crate::engine::run::Request;
use crate::engine::runner::Settings;
use crate::engine::runner::build::Origin;
use crate::engine::search::recipe::{Preset, Recipe, Targeting};
use crate::engine::search::request::{self, SearchRequest};
use crate::engine::store::Workspace;
use anyhow::Result;
use std::path::PathBuf;

#[derive(clap::Subcommand)]
pub enum Search {
    /// Search for JUnit 5 tests of a class, a package or a project, and write them
    Java(Box<Java>),
    /// Search for pytest tests of a module, a package or a folder, and write them
    Python(Box<Python>),
    /// Compare two configurations over the subjects and seeds that they have searched
    Compare(Compare),
}

impl Search {
    pub fn run(self, workspace: &Workspace, terminal: Terminal) -> Result<()> {
        let request = match self {
            Search::Java(command) => command.request(),
            Search::Python(command) => command.request(),
            Search::Compare(command) => return command.run(workspace, terminal),
        };
        let model = request.recipe.model.clone();
        terminal.execute_with(model.as_slice(), workspace, allowed(Request::Search(request.into()), workspace)?)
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
    /// Leave out the mutation score
    #[arg(long)]
    no_mutation: bool,
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    runner: RunnerFlags,
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
struct PythonPlace {
    /// The folder of a project, of a package, or of installed packages
    #[arg(long, value_name = "DIR")]
    path: Option<PathBuf>,
    /// The module that is built into the program
    #[arg(long)]
    sample: bool,
}

#[derive(clap::Args)]
pub struct Python {
    #[command(flatten)]
    place: PythonPlace,
    /// The modules, by their names or files [default: every module with a function]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    module: Vec<String>,
    /// The modules of this package and of those inside it
    #[arg(long, value_name = "NAME")]
    package: Option<String>,
    #[command(flatten)]
    common: Common,
    /// A Python from 3.10 on, or a virtual environment [default: the active one, the project's, or python3]
    #[arg(long, value_name = "EXE", help_heading = "Running Python")]
    python: Option<PathBuf>,
    /// Another folder to import from; it can be repeated
    #[arg(long, value_name = "DIR", help_heading = "Running Python")]
    import_path: Vec<PathBuf>,
    /// When a test that is stuck inside C is killed; any other is stopped after a tenth of it [default: 2]
    #[arg(long, value_name = "SECONDS", help_heading = "Running Python")]
    timeout: Option<u64>,
    /// The memory of each process
    #[arg(long, value_name = "MIB", default_value_t = Settings::default().mebibytes, help_heading = "Running Python")]
    memory: u64,
    /// Run tests even where the system has no sandbox
    #[arg(long, help_heading = "Running Python")]
    allow_unprotected: bool,
}

#[derive(clap::Args)]
struct Common {
    /// The folder for the tests, which for Java is a root of test sources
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
    /// The project's own tests, to compare the model's with [default: those in the project]
    #[arg(long, value_name = "DIR")]
    tests: Option<PathBuf>,
    #[command(flatten)]
    shard: ShardFlag,
    #[command(flatten)]
    recipe: RecipeFlags,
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

impl Common {
    /// The request has the rest.
    fn within(self, request: SearchRequest) -> SearchRequest {
        let Self { output, name, seed, repetitions, tests, shard: ShardFlag { shard }, recipe } = self;
        let request =
            SearchRequest { recipe: recipe.recipe(), name, seed, repetitions, output, tests, shard, ..request };
        request.check_limits().and(request.settings.check_limits()).unwrap_or_else(|error| wrong_usage(error));
        request
    }
}

impl Java {
    pub fn request(self) -> SearchRequest {
        let Self { place, class: classes, package, no_mutation, common, runner } = self;
        let origin = place.project.or(place.sources).map_or(Origin::Sample, Origin::Folder);
        let (settings, mutation) = (runner.settings(), !no_mutation);
        common.within(SearchRequest { origin, classes, package, mutation, settings, ..Default::default() })
    }
}

impl Python {
    pub fn request(self) -> SearchRequest {
        let Self { module: classes, package, timeout: seconds, memory: mebibytes, allow_unprotected, .. } = self;
        let origin = self.place.path.map_or(Origin::Sample, Origin::Folder);
        let python = Some(request::Python { interpreter: self.python, imports: self.import_path });
        let settings = Settings { seconds, mebibytes, allow_unprotected, ..Settings::default() };
        self.common.within(SearchRequest { origin, classes, package, settings, python, ..Default::default() })
    }
}
