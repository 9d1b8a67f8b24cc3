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
use super::course::Course;
use super::evolve::Evolution;
use super::execution::Executor as _;
use super::goals::{Goal, Goals, Unit};
use super::polish::Polisher;
use super::record::{Exchange, Export, Record, State};
use super::request::SearchRequest;
use super::stored;
use super::vary::{Constants, Pool};
use crate::engine::error::refuse;
use crate::engine::model::Generator;
use crate::engine::progress::Progress;
use crate::engine::report::{listed, write_atomically};
use crate::engine::runner::build::Module;
use crate::engine::runner::{Runner, Worker};
use crate::engine::store::Workspace;
use crate::engine::{Error, Result};
use check::Checker;
use executor::Executor;
use liaison::Liaison;
use serde::Deserialize;
use std::path::PathBuf;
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

impl Site<'_> {
    /// A subject that cannot be searched is recorded with the reason. After a cancel, its file is still written.
    pub fn search(
        &self,
        subject: &Subject,
        mut record: Record,
        (workspace, run): (&Workspace, i64),
        progress: &Progress,
    ) -> Result<Record> {
        progress.set_activity(&format!("Reading {}", subject.name));
        let id = stored::begin(workspace, run, &record, &subject.source)?;
        let save = |record: &Record, exchanges: &[Exchange]| stored::save(workspace, id, record, exchanges, "");
        let text = match self.attempt(subject, &mut record, &save, progress) {
            Err(Error::Input(problem)) => {
                (record.state, record.problem) = (State::Failed, problem);
                String::new()
            }
            other => other?,
        };
        stored::save(workspace, id, &record, &[], &text)?;
        if record.state == State::Stopped { Err(Error::Cancelled) } else { Ok(record) }
    }

    fn module(&self, subject: &Subject) -> &Module {
        let project = &self.runner.project;
        &project.modules[project.module_of(&subject.path).unwrap_or(0)]
    }

    /// Where the file goes. One that is not ours is never replaced.
    fn path(&self, subject: &Subject, seed: u64) -> Result<PathBuf> {
        let mut path = self.request.output.clone();
        path.extend((self.request.repetitions > 1).then(|| format!("seed-{seed}")));
        path.push(subject.test_path());
        if path.exists() && !std::fs::read(&path).is_ok_and(|it| it.starts_with(file::MARK.as_bytes())) {
            refuse!("{} is there already, and may hold your edits; move it, or name another folder", path.display());
        }
        Ok(path)
    }

    /// Gives the text of the file.
    fn attempt(
        &self,
        subject: &Subject,
        record: &mut Record,
        save: super::course::Save,
        progress: &Progress,
    ) -> Result<String> {
        let (path, recipe, module) = (self.path(subject, record.seed)?, &self.request.recipe, self.module(subject));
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
        let searched = course.run(&mut executor, self.model, &mut liaison);
        let is_stopped = progress.is_cancelled();
        let finished = searched.and_then(|()| self.finish(subject, &mut course, executor, &mut worker, progress));
        *record = course.record;
        let text = finished?;
        if let Some(export) = record.export.as_mut().filter(|it| it.tests > 0) {
            path.parent().map_or(Ok(()), std::fs::create_dir_all).map_err(Error::at(&path))?;
            write_atomically(&path, |out| Ok(out.write_all(text.as_bytes())?))?;
            export.path = path.to_string_lossy().into();
        }
        record.state = if is_stopped || progress.is_cancelled() { State::Stopped } else { State::Done };
        Ok(text)
    }

    fn finish(
        &self,
        subject: &Subject,
        course: &mut Course,
        mut executor: Executor,
        worker: &mut Worker,
        progress: &Progress,
    ) -> Result<String> {
        progress.set_activity(&format!("Minimising the tests of {}", subject.name));
        course.record.state = State::Finishing;
        course.store()?;
        let (cases, unstable) = Polisher { evolution: &mut course.evolution, executor: &mut executor }.cases()?;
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
        course.store()?;
        let record = &mut course.record;
        for (hint, bodies) in record.hints.iter_mut().zip(&course.bodies).take_while(|_| !progress.is_cancelled()) {
            (hint.similarity, hint.nearest) =
                self.subjects.corpus.nearest(bodies).map(|(it, name)| (it, name.into())).unzip();
        }
        record.warnings.extend(never_made(&course.evolution));
        let counters = covered.counters.unwrap_or_default();
        record.export = Some(Export { path: String::new(), tests, assertions, unstable, counters, mutants });
        record.lines = covered.lines;
        Ok(if tests > 0 { file.text } else { String::new() })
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

/// Explains a class whose constructors were called, and never came to their end.
fn never_made(evolution: &Evolution) -> Option<String> {
    let Evolution { catalogue, goals, archive, .. } = evolution;
    let own = |is_method: bool| {
        catalogue.callables.iter().filter(move |it| it.role == Role::Target && it.receiver == is_method)
    };
    let methods: Vec<_> = own(true).filter_map(|it| goals.unit_of(it)).collect();
    if methods.is_empty() || methods.iter().any(|&unit| archive.covered.has(goals.units[unit].entry)) {
        return None;
    }
    let thrown = archive.tests.iter().flatten().find_map(|(_, it)| it.execution.thrown.as_deref());
    let cause = thrown.map(|it| format!("such as {it}")).or(evolution
        .restraint
        .stopped
        .first()
        .map(|it| format!("or was stopped since {}", it.0)));
    Some(format!("it could not be instantiated: every way to make one threw, {}", cause?))
}
