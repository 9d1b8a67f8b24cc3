//! Java's side of a search: one class, from its description to its JUnit file.

mod body;
mod check;
mod executor;
mod file;
mod liaison;
mod names;
mod prompt;
mod reply;
mod spell;
mod subject;

pub use subject::Subjects;

use super::catalogue::{Addition, Catalogue, Role};
use super::course::{Course, Save};
use super::evolve::Evolution;
use super::execution::Executor as _;
use super::goals::{Goal, Goals, Unit};
use super::record::{Export, Record};
use super::request::SearchRequest;
use super::site::{self, Brief};
use super::vary::{Constants, Pool};
use crate::engine::Result;
use crate::engine::error::refuse;
use crate::engine::model::Generator;
use crate::engine::progress::Progress;
use crate::engine::report::listed;
use crate::engine::runner::build::Module;
use crate::engine::runner::{Runner, Worker};
use check::Checker;
use executor::Executor;
use liaison::Liaison;
use serde::Deserialize;
use subject::Subject;

/// Of a subject's share of the job, what the search itself takes.
const SEARCHING: f64 = 0.85;

/// The other side is `assets/worker/describe/Describer.java`.
#[derive(Deserialize)]
#[serde(untagged)]
enum Description {
    Refused { problem: String },
    Given { layout: Box<Layout>, addition: Addition, warnings: Vec<String> },
}

#[derive(Deserialize)]
struct Layout {
    units: Vec<Unit>,
    goals: Vec<Goal>,
    own: Constants,
    nearby: Constants,
}

pub struct Site<'a> {
    pub request: &'a SearchRequest,
    pub runner: &'a Runner,
    pub subjects: &'a Subjects,
    pub model: Option<&'a dyn Generator>,
}

impl site::Site for Site<'_> {
    fn subjects(&self) -> Vec<Brief<'_>> {
        self.subjects
            .chosen
            .iter()
            .map(|it| Brief { name: &it.name, source: &it.source, file: it.test_path() })
            .collect()
    }

    fn fingerprint(&self) -> String {
        format!("{} {}", self.runner.fingerprint(), self.subjects.hash)
    }

    fn attempt(&self, at: usize, record: &mut Record, save: Save, progress: &Progress) -> Result<String> {
        let (subject, recipe) = (&self.subjects.chosen[at], &self.request.recipe);
        let module = self.module(subject);
        // Nothing that a cancel stops is needed to write the file.
        let steady = Progress::default();
        let mut worker = self.runner.worker(module, &steady);
        let (layout, addition) = match worker.describe(&subject.binary_name)? {
            Description::Refused { problem } => refuse!("{problem}"),
            Description::Given { layout, addition, warnings } => {
                record.warnings = warnings;
                (layout, addition)
            }
        };
        let (goals, mut catalogue) = (Goals::new(layout.units, layout.goals), Catalogue::default());
        catalogue.add(&addition);
        record.warnings.extend(out_of_reach(&catalogue)?);
        let mut executor = Executor::new(self.runner, module, &subject.binary_name, self.request.settings.seconds);
        executor.define(&addition)?;
        let (given, pool) = (executor.start()?, Pool::new(layout.own, layout.nearby));
        let evolution = Evolution::new(catalogue, &goals, pool, given, recipe.preset, record.seed);
        let (show, searching) =
            (|test: &_, catalogue: &_| file::show(test, catalogue, &subject.package), progress.part(SEARCHING));
        let mut course = Course::new(evolution, record.clone(), recipe, &searching, &show, save);
        let mut liaison = Liaison::new(&mut worker, subject, &goals, recipe, &addition);
        let searched = course.run(Vec::new(), &mut executor, self.model, &mut liaison);
        let finished = searched.and_then(|()| self.finish(subject, &mut course, executor, &mut worker, progress));
        *record = course.record;
        finished
    }
}

impl Site<'_> {
    fn module(&self, subject: &Subject) -> &Module {
        let project = &self.runner.project;
        &project.modules[project.module_of(&subject.path).unwrap_or(0)]
    }

    fn finish(
        &self,
        subject: &Subject,
        course: &mut Course,
        mut executor: Executor,
        worker: &mut Worker,
        progress: &Progress,
    ) -> Result<String> {
        let (cases, unstable) = site::cases(course, &mut executor, progress)?;
        drop(executor);
        progress.set_activity(&format!("Checking the tests of {}", subject.name));
        let mut checker = Checker::new(worker, subject, &mut course.evolution, cases);
        let (file, covered) = checker.settle()?;
        let scoring = progress.part(1.0 - SEARCHING);
        let mutants = match self.request.mutation {
            true => checker.mutation_score(&file, &scoring)?,
            false => None,
        };
        let (tests, assertions, unstable) = (file.tests.len(), file.assertions, unstable + checker.unstable);
        let counters = covered.counters.unwrap_or_default();
        let export = Export { path: String::new(), tests, assertions, unstable, counters, mutants };
        site::conclude(course, &self.subjects.corpus, export, covered.lines, progress)?;
        Ok(file.text)
    }
}

/// Explains the methods that nothing can be called on, and refuses a class that has no others.
fn out_of_reach(catalogue: &Catalogue) -> Result<Option<String>> {
    let targets = || catalogue.callables.iter().enumerate().filter(|(_, it)| it.role == Role::Target);
    let lost = targets().filter(|(id, _)| catalogue.cost(*id).is_none());
    let mut types: Vec<_> = lost.map(|(_, it)| spell::plain(&catalogue.types[it.parameters[0]].name)).collect();
    types.sort();
    types.dedup();
    let why = format!(
        "{} cannot be instantiated: a test in its package sees no constructor, factory, constant or subclass that gives one",
        listed(&types)
    );
    match (targets().any(|(id, _)| catalogue.cost(id).is_some()), types.is_empty()) {
        (false, true) => refuse!("it has no constructor or method that a test in its package can call"),
        (false, false) => refuse!("{why}"),
        (true, is_whole) => Ok((!is_whole).then_some(why)),
    }
}
