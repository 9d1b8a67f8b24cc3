//! The run that executes tests in the sandbox.

use super::stored::{self, Execution};
use crate::engine::error::refuse;
use crate::engine::java::parse::{Detail, MAX_FILE_BYTES, Refusal, decode, parse};
use crate::engine::mining::java_files;
use crate::engine::progress::Progress;
use crate::engine::report::{count, grouped};
use crate::engine::run::{self, flag};
use crate::engine::runner::build::{Module, Origin};
use crate::engine::runner::protocol::{Counters, Covered, Job, Selector, Source, Status};
use crate::engine::runner::{Outcome, Report, Runner, Settings, Worker};
use crate::engine::store::Workspace;
use crate::engine::{Error, Result};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use std::time::Duration;
use strum::VariantArray;

/// For a class of the project, and for a source file.
pub const CLASS_SECONDS: u64 = 300;
pub const SOURCE_SECONDS: u64 = 10;
/// Of the failures that the message names.
const NAMED: usize = 10;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SuiteRequest {
    pub origin: Origin,
    /// The folder of one module, in the project.
    pub module: Option<String>,
    /// Test classes of the project, by their whole or their simple names; all when empty.
    pub classes: Vec<String>,
    /// Java files, or folders of them, to compile and run one by one in place of those.
    pub sources: Vec<PathBuf>,
    pub settings: Settings,
}

impl SuiteRequest {
    pub fn arguments(&self) -> Vec<String> {
        [
            vec!["java".into(), "test".into(), self.origin.argument()],
            flag("module", self.module.as_ref()),
            flag("class", Some(self.classes.join(",")).filter(|it| !it.is_empty())),
            self.sources.iter().flat_map(|path| flag("source", Some(path.display()))).collect(),
            self.settings.arguments(),
        ]
        .concat()
    }

    pub fn settle(&mut self) -> Result<()> {
        self.origin.settle()?;
        for path in &mut self.sources {
            *path = std::fs::canonicalize(&*path).map_err(Error::at(path))?;
        }
        self.settings.settle()
    }

    pub fn carry_out(&self, workspace: &Workspace, run: i64, progress: &Progress) -> Result<run::Outcome> {
        let sources = self.source_files()?;
        let seconds = if sources.is_empty() { CLASS_SECONDS } else { SOURCE_SECONDS };
        let runner = &Runner::prepare(&self.origin, &self.settings, seconds, workspace.path(), progress)?;
        let (build, modules) = (&runner.fingerprint(), self.modules(runner)?);
        if stored::coverage_is_saved(workspace, run)? {
            return outcome(workspace, run, build);
        }
        let done: FxHashSet<_> = stored::keep_only(workspace, run, build)?.into_iter().collect();
        let (mut covered, mut found) = (Vec::new(), false);
        for &module in &modules {
            let (name, part) = (&runner.project.name_of(module), &progress.part(1.0 / modules.len() as f64));
            let is_new = |test: &String| !done.contains(&(name.clone(), test.clone()));
            let save = |test: &str, total: usize, report: Report| {
                part.advance(1.0 / total as f64);
                progress.set_activity(test);
                stored::save(workspace, run, build, (name, test), report)
            };
            let mut worker = runner.worker(module, progress);
            if sources.is_empty() {
                let classes = self.chosen(worker.test_classes()?, runner);
                found |= !classes.is_empty();
                // One class loader and one order, as a build tool has, since static state changes what is covered.
                for class in classes.iter().filter(|class| is_new(class)) {
                    progress.set_activity(class);
                    let tests = vec![Selector { class_name: class.clone(), method: None }];
                    let report = worker.run(&Job { tests, keep: true, probes: true, ..Job::default() })?;
                    let is_no_test = report.outcome == Outcome::Skipped && report.reply.results.is_empty();
                    if !is_no_test || !self.classes.is_empty() {
                        save(class, classes.len(), report)?;
                    }
                }
            } else {
                let new: Vec<_> = sources.iter().filter(|(name, _)| is_new(name)).collect();
                let work = |worker: &mut Worker, (_, path): &&(String, PathBuf)| run_source(worker, path);
                runner.each((module, &new), progress, work, |(name, _), report| save(name, new.len(), report))?;
                found = true;
            }
            drop(worker);
            let files = runner.worker(module, progress).coverage(&stored::probes(workspace, run, name)?)?;
            covered.extend(with_sources(files, module, runner));
        }
        if !found {
            let named =
                if self.classes.is_empty() { String::new() } else { format!(" called {}", self.classes.join(" or ")) };
            refuse!("{} has no test class{named}", self.origin.name());
        }
        stored::save_coverage(workspace, run, &covered)?;
        outcome(workspace, run, build)
    }

    /// Each with its name.
    fn source_files(&self) -> Result<Vec<(String, PathBuf)>> {
        let mut files = Vec::new();
        for path in &self.sources {
            let found =
                if path.is_dir() { java_files(path).into_iter().map(|it| it.1).collect() } else { vec![path.clone()] };
            if found.is_empty() {
                refuse!("there are no Java files under {}", path.display());
            }
            files.extend(found.into_iter().map(|file| (file.to_string_lossy().into_owned(), file)));
        }
        if !files.is_empty() && !self.classes.is_empty() {
            refuse!("run either classes of the project or sources, not both");
        }
        Ok(files)
    }

    fn modules<'a>(&self, runner: &'a Runner) -> Result<Vec<&'a Module>> {
        let project = &runner.project;
        let is_chosen = |it: &&Module| {
            self.module
                .as_ref()
                .is_none_or(|name| Path::new(".").join(name) == Path::new(".").join(project.name_of(it)))
        };
        let chosen: Vec<_> = project.modules.iter().filter(is_chosen).collect();
        if chosen.is_empty() || (chosen.len() > 1 && !self.sources.is_empty()) {
            let names: Vec<_> = project.modules.iter().map(|it| format!("./{}", project.name_of(it))).collect();
            refuse!("name one of the project's modules with --module: {}", names.join(", "));
        }
        Ok(chosen)
    }

    /// Maven runs the classes that are named as tests, and Gradle looks in all.
    fn chosen(&self, mut classes: Vec<String>, runner: &Runner) -> Vec<String> {
        let by_name = runner.project.builder.as_ref().is_some_and(|builder| builder.is_maven());
        classes.retain(|class| {
            let simple = crate::engine::java::simple_name(class);
            let is_named_so =
                simple.starts_with("Test") || ["Test", "Tests", "TestCase"].iter().any(|end| simple.ends_with(end));
            match &self.classes[..] {
                [] => !by_name || (is_named_so && !class.contains('$')),
                names => names.iter().any(|name| [class, simple].contains(&name.trim())),
            }
        });
        classes
    }
}

/// Runs each top-level class of a file. What is wrong with its Java is for the compiler to say.
fn run_source(worker: &mut Worker, path: &Path) -> Result<Report> {
    let text = match path.metadata().map_err(Error::at(path))?.len() {
        ..=MAX_FILE_BYTES => decode(&std::fs::read(path).map_err(Error::at(path))?),
        _ => Err(Refusal::TooLarge),
    };
    let text = match text {
        Ok(text) => text,
        Err(why) => return Ok(Report::without_reply(Outcome::DidNotCompile, format!("it is {why}"), Duration::ZERO)),
    };
    let (mut name, mut tests) = (path.file_name().unwrap_or_default().to_string_lossy().into_owned(), Vec::new());
    if let Ok(unit) = parse(String::new(), text.clone(), Detail::Declarations) {
        for class in unit.types.iter().filter(|it| it.outer.is_none()) {
            let class_name = format!("{}.{}", unit.package, class.name).trim_start_matches('.').into();
            tests.push(Selector { class_name, method: None });
            // The compiler wants a public class in a file of its name, which generated files seldom have.
            name = if class.modifiers.is_public { format!("{}.java", class.name) } else { name };
        }
    }
    worker.run(&Job { sources: vec![Source { path: name, text }], tests, probes: true, ..Job::default() })
}

/// Gives each file its path in the project, and its text.
fn with_sources(files: Vec<Covered>, module: &Module, runner: &Runner) -> Vec<(Covered, String)> {
    let (project, mut by_name) = (&runner.project, FxHashMap::<String, Vec<String>>::default());
    let folder = project.name_of(module);
    for (path, _) in java_files(&module.root) {
        let path = format!("{folder}/{path}").trim_start_matches('/').to_owned();
        by_name.entry(path.rsplit('/').next().unwrap_or_default().into()).or_default().push(path);
    }
    let located = |file: Covered| {
        let alike = by_name.get(file.path.rsplit('/').next().unwrap_or_default()).into_iter().flatten();
        let found =
            alike.filter(|it| Path::new(it).ends_with(&file.path)).min_by_key(|it| (!it.contains("main/"), it.len()));
        let path = found.cloned().unwrap_or(format!("{folder}/{}", file.path).trim_start_matches('/').into());
        let text = project.source(&path).unwrap_or_default();
        (Covered { path, ..file }, text)
    };
    files.into_iter().map(located).collect()
}

fn outcome(workspace: &Workspace, run: i64, build: &str) -> Result<run::Outcome> {
    let executions = stored::executions(workspace, run)?;
    let total: Counters = stored::files(workspace, run)?.iter().map(|file| file.counters).sum();
    let tests = |status| executions.iter().flat_map(|it| &it.tests).filter(|test| test.status == status).count();
    let [passed, failed, skipped] = [Status::Passed, Status::Failed, Status::Skipped].map(tests);
    let of = |outcome: &Outcome| executions.iter().filter(|it| it.outcome == *outcome).count();
    let outcomes = Outcome::VARIANTS.iter().map(|it| (it.to_string().replace('-', "_"), of(it)));
    let mut figures = serde_json::json!({
        "tests_passed": passed, "tests_failed": failed, "tests_skipped": skipped,
        "outcomes": serde_json::Value::from_iter(outcomes),
    });
    let mut shares = Vec::new();
    for (name, counter) in stored::COUNTERS.into_iter().zip(total.all()) {
        figures[format!("{name}_coverage")] = counter.share().into();
        (figures[format!("{name}_missed")], figures[format!("{name}_covered")]) =
            (counter.missed.into(), counter.covered.into());
        shares.extend(counter.share().map(|share| format!("{name} {:.1}%", 100.0 * share)));
    }
    let mut lines = vec![
        format!("{} passed, {} failed and {} were skipped.", count(passed, "test"), grouped(failed), grouped(skipped)),
        format!(
            "Coverage: {}.",
            if shares.is_empty() { "there is no code to cover".into() } else { shares.join(", ") }
        ),
    ];
    let bad: Vec<_> =
        executions.iter().filter(|it| ![Outcome::Passed, Outcome::Skipped].contains(&it.outcome)).collect();
    let described = |it: &&Execution| format!("  {} {}", it.name, it.outcome.with(&it.detail));
    lines.extend(bad.iter().take(NAMED).map(described));
    lines.extend(
        (bad.len() > NAMED)
            .then(|| format!("  and {} more, which `testloom export executions` lists", bad.len() - NAMED)),
    );
    Ok(run::Outcome { inputs: build.into(), figures, message: lines.join("\n") })
}
