//! The commands that run Java, and the flags that they share.

use super::model::ModelFlags;
use super::terminal::aligned;
use super::{Terminal, wrong_usage};
use crate::engine::assertion::propose::ProposeRequest;
use crate::engine::assertion::verify::VerifyRequest;
use crate::engine::coverage::suite::SuiteRequest;
use crate::engine::export::Scope;
use crate::engine::progress::Progress;
use crate::engine::report::table::{Cell, Column, Table, Type::*};
use crate::engine::run::Request;
use crate::engine::runner::Settings;
use crate::engine::runner::build::Origin;
use crate::engine::store::Workspace;
use anyhow::Result;
use std::ffi::OsString;
use std::io::{IsTerminal, Write};
use std::path::PathBuf;

/// The columns of `verification`, in their order, as they fit a terminal.
#[rustfmt::skip]
const SHOWN: &[Column] = &[
    ("generator", Text), ("run", Integer), ("exact %", Real), ("compile %", Real), ("pass %", Real),
    ("vacuous %", Real), ("sound %", Real), ("kill %", Real), ("exact* %", Real), ("sound* %", Real),
    ("mutants", Integer), ("none", Integer), ("killed", Integer), ("killed*", Integer), ("developer", Integer),
    ("repeat %", Real),
];

#[derive(clap::Subcommand)]
pub enum Java {
    /// Run a project's tests, or test sources against it, in the sandbox, and measure their coverage
    Test(Test),
}

impl Java {
    pub fn run(self, workspace: &Workspace, terminal: Terminal) -> Result<()> {
        let Java::Test(Test { project, module, class, source, runner }) = self;
        let request = SuiteRequest {
            origin: project.origin(Origin::Sample),
            module,
            classes: class,
            sources: source,
            settings: runner.settings(),
        };
        terminal.execute(workspace, allowed(Request::Suite(request), workspace)?)
    }
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub struct ProjectFlags {
    /// The folder of a Maven or Gradle project, or of any other with --classpath
    project: Option<PathBuf>,
    /// The project that is built into the program
    #[arg(long)]
    sample: bool,
}

impl ProjectFlags {
    pub fn origin(self, sample: Origin) -> Origin {
        self.project.map_or(sample, Origin::Folder)
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Running Java")]
pub struct RunnerFlags {
    /// Run the project's build, in a copy, and download the tools, without asking
    #[arg(long)]
    allow_build: bool,
    /// The project's classes, test classes and libraries, in place of a build
    #[arg(long, value_name = "CP")]
    classpath: Option<OsString>,
    /// A JDK from 17 to 25 [default: JAVA_HOME, or the one on the path]
    #[arg(long, value_name = "DIR")]
    jdk: Option<PathBuf>,
    /// A folder with the jars that `testloom doctor` lists, in place of downloading them
    #[arg(long, value_name = "DIR")]
    tools: Option<PathBuf>,
    /// When a test is stopped [default: 10, or 300 for a whole class of the project]
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<u64>,
    /// The heap of each JVM
    #[arg(long, value_name = "MIB", default_value_t = Settings::default().mebibytes)]
    memory: u64,
    /// Run tests even where the system has no sandbox
    #[arg(long)]
    allow_unprotected: bool,
}

impl RunnerFlags {
    pub fn settings(self) -> Settings {
        let Self { allow_build, classpath, jdk, tools, timeout: seconds, memory: mebibytes, allow_unprotected } = self;
        let classpath = Settings::split_classpath(&classpath.unwrap_or_default());
        let settings = Settings { jdk, tools, classpath, seconds, mebibytes, allow_build, allow_unprotected };
        settings.check_limits().unwrap_or_else(|error| wrong_usage(error));
        settings
    }
}

/// Asks for what the request needs, if there is someone to ask. Otherwise it is refused, with the flag to give.
pub fn allowed(mut request: Request, workspace: &Workspace) -> Result<Request> {
    let can_ask = std::io::stdin().is_terminal() && std::io::stderr().is_terminal();
    for permission in if can_ask { request.wanted(workspace)? } else { Vec::new() } {
        write!(std::io::stderr(), "{}\nGo on? [y/N] ", super::terminal::printable(permission.reason()))?;
        let answer = std::io::stdin().lines().next().transpose()?.unwrap_or_default();
        anyhow::ensure!(["y", "yes"].contains(&&*answer.trim().to_lowercase()), "nothing was run");
        request.allow(&permission);
    }
    Ok(request)
}

#[derive(clap::Args)]
pub struct Test {
    #[command(flatten)]
    project: ProjectFlags,
    /// Only this module, by its folder in the project
    #[arg(long, value_name = "DIR")]
    module: Option<String>,
    /// Only these test classes, by their whole or simple names
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    class: Vec<String>,
    /// A Java file, or a folder of them, to compile and run in place of the project's tests; it can be repeated
    #[arg(long, value_name = "PATH", conflicts_with = "class")]
    source: Vec<PathBuf>,
    #[command(flatten)]
    runner: RunnerFlags,
}

#[derive(clap::Args)]
pub struct Verify {
    /// The dataset, whose test split is run [default: the newest]
    #[arg(long, value_name = "NAME")]
    dataset: Option<String>,
    /// Only these generators [default: all that are done]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    generators: Vec<String>,
    /// Only the examples of these repositories
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    repositories: Vec<String>,
    /// The most mutants of one focal method; 0 for none
    #[arg(long, value_name = "N", default_value_t = VerifyRequest::default().mutants)]
    mutants: usize,
    #[command(flatten)]
    runner: RunnerFlags,
}

impl Verify {
    pub fn run(self, workspace: &Workspace, terminal: Terminal) -> Result<()> {
        let Self { dataset, generators, repositories, mutants, runner } = self;
        let scope = Scope { dataset: dataset.clone(), generators: generators.clone(), ..Scope::default() };
        let request = VerifyRequest { dataset, generators, repositories, mutants, settings: runner.settings() };
        let request = allowed(Request::Verify(request), workspace)?;
        terminal.finish(workspace, None, |progress| {
            let mut outcome = request.execute(workspace, progress)?;
            let mut rows = scope.evaluation(workspace, None, &Progress::default())?.verification_table().rows;
            for cell in rows.iter_mut().flatten() {
                if let Cell::Real(share) = *cell {
                    *cell = format!("{:.1}", 100.0 * share).into();
                }
            }
            outcome.message += &format!(
                "\n\n{}\n\nSound is passing and not vacuous. To kill is to kill a mutant that lives with no assertion. A star \
                 marks the result\nof re-ranking, which puts the first sound candidate first. From none to developer, the \
                 columns count the mutants killed.\nA repeat passes, and is the same as an earlier assertion of its test.",
                aligned(&Table { columns: SHOWN, rows }, SHOWN.len())
            );
            Ok(outcome)
        })
    }
}

#[derive(clap::Args)]
#[command(mut_arg("model", |model| model.required(false)))]
pub struct Propose {
    #[command(flatten)]
    project: ProjectFlags,
    /// The patch to write
    #[arg(short, long, value_name = "FILE", default_value = "assertions.patch")]
    output: PathBuf,
    #[command(flatten)]
    runner: RunnerFlags,
    #[command(flatten)]
    model: Option<ModelFlags>,
}

impl Propose {
    pub fn run(self, workspace: &Workspace, terminal: Terminal) -> Result<()> {
        let (model, settings) = (self.model.map(ModelFlags::choice), self.runner.settings());
        let request = ProposeRequest {
            origin: self.project.origin(Origin::Sample),
            model: model.clone(),
            output: self.output,
            settings,
        };
        terminal.execute_with(model.as_slice(), workspace, allowed(Request::Propose(request.into()), workspace)?)
    }
}
