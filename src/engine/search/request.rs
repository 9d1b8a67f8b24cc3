//! The run that searches each chosen class or module with each seed, and writes its tests.

use super::recipe::Recipe;
use super::record::{Language, Record, State};
use super::site::{self, Site};
use super::stored::{self, Stored};
use super::{java, python};
use crate::engine::error::refuse;
use crate::engine::model::Generator;
use crate::engine::progress::Progress;
use crate::engine::report::{count, grouped};
use crate::engine::run::{Outcome, flag, settle_name, switch};
use crate::engine::runner::build::Origin;
use crate::engine::runner::python::Interpreter;
use crate::engine::runner::{Runner, Settings};
use crate::engine::shard::Shard;
use crate::engine::stats::{mean, share};
use crate::engine::store::Workspace;
use crate::engine::store::runs::Run;
use crate::engine::{Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

pub const MOST_REPETITIONS: usize = 100;
/// After so long a test is given up, unless the settings say otherwise. Loops are ended long before, by their steps.
pub const TEST_SECONDS: u64 = 2;
/// The least that one run of a whole exported file gets.
const FILE_SECONDS: u64 = 60;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SearchRequest {
    /// With a class path in the settings, it is only read for its sources.
    pub origin: Origin,
    /// By their whole or their simple names. With none and no package, every top-level class with code.
    pub classes: Vec<String>,
    /// With the packages inside it.
    pub package: Option<String>,
    pub recipe: Recipe,
    /// Of the configuration, in place of the recipe's own.
    pub name: Option<String>,
    pub seed: u64,
    /// How many seeds, from `seed` on. With several, each has a folder in `output`.
    pub repetitions: usize,
    /// A root of test sources.
    pub output: PathBuf,
    pub mutation: bool,
    /// The project's own tests, if they are not in `origin`.
    pub tests: Option<PathBuf>,
    pub settings: Settings,
    /// With it, the project is in Python, and `classes` are its modules.
    pub python: Option<Python>,
    /// Its unit is one subject with one seed.
    #[serde(skip_serializing_if = "Shard::is_whole")]
    pub shard: Shard,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Python {
    /// A program, or the folder of a virtual environment. Unless given, that of the project, or the one on the path.
    pub interpreter: Option<PathBuf>,
    /// More folders to import from.
    pub imports: Vec<PathBuf>,
}

impl Default for SearchRequest {
    fn default() -> Self {
        let (origin, classes, package, recipe, name, seed, tests, settings, python, shard) = Default::default();
        let (repetitions, output, mutation) = (1, "generated-tests".into(), true);
        Self {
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
            python,
            shard,
        }
    }
}

impl SearchRequest {
    pub fn language(&self) -> Language {
        if self.python.is_some() { Language::Python } else { Language::Java }
    }

    pub fn arguments(&self) -> Vec<String> {
        let project = match &self.origin {
            Origin::Folder(root) if self.python.is_some() => flag("path", Some(root.display())),
            Origin::Folder(root) if !self.settings.classpath.is_empty() => flag("sources", Some(root.display())),
            origin => vec![origin.argument()],
        };
        [
            vec!["search".into(), <&str>::from(self.language()).into()],
            project,
            flag(
                if self.python.is_some() { "module" } else { "class" },
                Some(self.classes.join(",")).filter(|it| !it.is_empty()),
            ),
            flag("package", self.package.as_ref()),
            self.python.iter().flat_map(|it| flag("python", it.interpreter.as_deref().map(Path::display))).collect(),
            self.python
                .iter()
                .flat_map(|it| &it.imports)
                .flat_map(|it| flag("import-path", Some(it.display())))
                .collect(),
            self.recipe.arguments(),
            flag("name", self.name.as_ref()),
            flag("seed", Some(self.seed)),
            flag("repetitions", Some(self.repetitions).filter(|&it| it > 1)),
            flag("output", Some(self.output.display())),
            switch("no-mutation", !self.mutation && self.python.is_none()),
            flag("tests", self.tests.as_ref().map(|it| it.display())),
            self.settings.arguments(),
            self.shard.arguments(),
        ]
        .concat()
    }

    /// Finds what is wrong with the numbers, without looking at any file.
    pub fn check_limits(&self) -> Result<()> {
        if !(1..=MOST_REPETITIONS).contains(&self.repetitions) {
            refuse!("--repetitions is from 1 to {MOST_REPETITIONS}");
        }
        self.recipe.check_limits()
    }

    pub fn settle(&mut self) -> Result<()> {
        self.check_limits()?;
        self.origin.settle()?;
        self.recipe.settle()?;
        self.classes.retain(|it| !it.trim().is_empty());
        self.package =
            self.package.take().map(|it| it.trim().trim_end_matches(".*").to_owned()).filter(|it| !it.is_empty());
        self.name = self.name.take().filter(|it| !it.trim().is_empty());
        if self.name.is_some() {
            settle_name(&mut self.name, "", &[], "configuration")?;
        }
        self.output = std::path::absolute(&self.output).map_err(Error::at(&self.output))?;
        if let Some(file) = self.output.ancestors().find(|it| it.exists()).filter(|it| !it.is_dir()) {
            refuse!("{} is a file; give a folder for the tests", file.display());
        }
        if let Some(tests) = &mut self.tests {
            *tests = tests.canonicalize().map_err(Error::at(tests))?;
        }
        if let Some(Python { interpreter, imports }) = &mut self.python {
            let found = Interpreter::locate(interpreter.as_deref(), self.origin.folder())?;
            // One that was not named stays open, since a form would offer it for the next project.
            interpreter.iter_mut().for_each(|it| it.clone_from(&found));
            for folder in imports {
                *folder = folder.canonicalize().map_err(Error::at(folder))?;
            }
        }
        self.settings.settle()
    }

    pub fn carry_out(&self, workspace: &Workspace, run: i64, progress: &Progress) -> Result<Outcome> {
        let preparing = &progress.part(0.0);
        let model = || {
            std::fs::create_dir_all(&self.output).map_err(Error::at(&self.output))?;
            self.recipe.model.as_ref().map(|it| it.generator(preparing)).transpose()
        };
        if let Some(python) = &self.python {
            let (project, interpreter) = python::open(self, python, preparing)?;
            let model = model()?;
            let site = python::Site { request: self, project, interpreter, model: model.as_deref() };
            return self.search_all(&site, site.model, (workspace, run), progress);
        }
        let subjects = java::Subjects::find(self, preparing)?;
        let settings =
            Settings { seconds: self.settings.seconds.filter(|&it| it > FILE_SECONDS), ..self.settings.clone() };
        let runner = Runner::prepare(&self.origin, &settings, FILE_SECONDS, workspace.path(), preparing)?;
        let model = model()?;
        let site = java::Site { request: self, runner: &runner, subjects: &subjects, model: model.as_deref() };
        self.search_all(&site, site.model, (workspace, run), progress)
    }

    fn search_all(
        &self,
        site: &dyn Site,
        model: Option<&dyn Generator>,
        (workspace, run): (&Workspace, i64),
        progress: &Progress,
    ) -> Result<Outcome> {
        let (subjects, mut records) = (site.subjects(), finished(workspace, run)?);
        let seeds = (0..self.repetitions as u64).map(|it| self.seed.wrapping_add(it));
        let units = seeds.flat_map(|seed| subjects.iter().enumerate().map(move |subject| (seed, subject)));
        let units: Vec<_> = self.shard.pick(units).collect();
        let part = &progress.part(1.0 / units.len() as f64);
        for (seed, (at, subject)) in units {
            progress.check()?;
            if records.iter().any(|it| it.subject == subject.name && it.seed == seed) {
                part.advance(1.0);
                continue;
            }
            let mut output = self.output.clone();
            output.extend((self.repetitions > 1).then(|| format!("seed-{seed}")));
            let name = self.name.clone().unwrap_or_else(|| self.recipe.name());
            let record =
                Record { name, subject: subject.name.into(), language: self.language(), seed, ..Record::default() };
            records.push(site::search((site, at, subject), record, &output, (workspace, run), part)?);
        }
        if self.shard.is_whole() && records.iter().all(|it| it.state == State::Failed) {
            refuse!("{} cannot be searched: {}", records[0].subject, records[0].problem);
        }
        Ok(outcome(&records, site.fingerprint(), json!(model.map(|it| it.info()))))
    }
}

fn finished(workspace: &Workspace, run: i64) -> Result<Vec<Record>> {
    let is_over = |it: &Stored| matches!(it.record.state, State::Done | State::Failed);
    Ok(stored::searches(workspace, Some(run))?.into_iter().filter(is_over).map(|it| it.record).collect())
}

/// The outcome of a run whose searches came from shards with these outcomes.
pub fn joined(workspace: &Workspace, run: &Run, shards: &[&Value]) -> Result<Outcome> {
    let model = shards.first().map(|it| it["model"].clone()).unwrap_or_default();
    let outcome = outcome(&finished(workspace, run.id)?, run.inputs.clone(), model);
    let searches = outcome.figures["searches"].as_array().map_or(0, Vec::len);
    Ok(Outcome { message: format!("`export searches` lists its {}.", count(searches, "result")), ..outcome })
}

fn outcome(records: &[Record], inputs: String, model: Value) -> Outcome {
    let has_seeds = records.iter().any(|it| it.seed != records[0].seed);
    let (mut figures, lines) = (figures(records), records.iter().map(|it| summary(it, has_seeds)).collect::<Vec<_>>());
    figures["model"] = model;
    let message = if lines.is_empty() { "No search was left for this shard.".into() } else { lines.join("\n") };
    Outcome { inputs, figures, message }
}

/// Coverage and the mutation score are over all that was searched, and not means of classes.
fn figures(records: &[Record]) -> Value {
    let exports = || records.iter().filter_map(|it| it.export.as_ref());
    let counters = exports().map(|it| it.counters).sum::<crate::engine::runner::protocol::Counters>();
    let mutants =
        exports().filter_map(|it| it.mutants).fold((0, 0), |(a, b), it| (a + it.covered as usize, b + it.total()));
    let problems = records.iter().flat_map(|record| {
        let withheld =
            record.withheld.iter().map(|it| format!("not exported, since {}: {}", it.reason, count(it.count, "test")));
        let skipped = (record.state == State::Failed).then(|| (true, record.problem.clone()));
        let warnings = record.warnings.iter().cloned().chain(withheld).map(|it| (false, it));
        let all = skipped.into_iter().chain(warnings);
        all.map(|(skipped, reason)| json!({ "path": record.subject, "skipped": skipped, "reason": reason }))
    });
    let each = records.iter().map(|it| {
        json!({
            "subject": it.subject, "seed": it.seed, "state": it.state, "branch_coverage": it.coverage(),
            "executions": it.now.executions, "seconds": it.now.seconds, "hints": it.hints.len(),
            "file": it.export.as_ref().map(|it| &it.path).filter(|it| !it.is_empty()), "withheld": it.withheld,
        })
    });
    json!({
        "branch_coverage": counters.branches.share().or(counters.methods.share()),
        "executions": records.iter().map(|it| it.now.executions).sum::<u64>(),
        "hints": records.iter().map(|it| it.hints.len()).sum::<usize>(),
        "line_coverage": counters.lines.share(),
        "mutation_score": share(mutants.0, mutants.1),
        "tests": exports().map(|it| it.tests).sum::<usize>(),
        "executions_per_second": mean(records.iter().filter_map(Record::executions_per_second)),
        "searches": each.collect::<Vec<_>>(),
        "problems": problems.collect::<Vec<_>>(),
    })
}

fn summary(record: &Record, with_seed: bool) -> String {
    let name = if with_seed { format!("{}, seed {}", record.subject, record.seed) } else { record.subject.clone() };
    let Some(export) = record.export.as_ref().filter(|it| it.tests > 0) else {
        return format!("{name}: no test was written.");
    };
    let percent = |share: Option<f64>, noun: &str| share.map(|it| format!("{:.1}% of {noun}", 100.0 * it));
    let scores = [
        percent(export.counters.branches.share(), "branches"),
        percent(export.counters.lines.share(), "lines"),
        percent(export.mutants.and_then(|it| it.share()), "mutants"),
    ];
    let won = record.hints.iter().map(|it| it.won.len()).sum::<usize>();
    let hints = (!record.hints.is_empty()).then(|| {
        format!(
            " and {}, which won {won} {}",
            count(record.hints.len(), "hint"),
            if won == 1 { "branch" } else { "branches" }
        )
    });
    format!(
        "{name}: {}, with {}, after {} executions{}.\n  {}",
        scores.into_iter().flatten().collect::<Vec<_>>().join(", "),
        count(export.tests, "test"),
        grouped(record.now.executions as usize),
        hints.unwrap_or_default(),
        export.path
    )
}
