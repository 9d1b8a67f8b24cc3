//! Python's side of a search: one module, from its description to its pytest file.

mod body;
mod check;
mod file;
mod flatten;
mod liaison;
mod project;
mod prompt;
mod reply;
mod spell;
mod worker;

use super::catalogue::{Catalogue, Role};
use super::course::{Course, Save};
use super::evolve::{Candidate, Evolution};
use super::execution::Executor as _;
use super::goals::Goals;
use super::record::Record;
use super::request::{Python, SearchRequest};
use super::site::{self, Brief};
use super::vary::Pool;
use crate::engine::Result;
use crate::engine::error::refuse;
use crate::engine::model::Generator;
use crate::engine::progress::Progress;
use crate::engine::runner::python::Interpreter;
use liaison::Liaison;
use project::Project;
use worker::{Description, Executor, Launcher};

/// Of a subject's share of the job, what the search itself takes.
const SEARCHING: f64 = 0.9;

pub struct Site<'a> {
    pub request: &'a SearchRequest,
    pub project: Project,
    pub interpreter: Interpreter,
    pub model: Option<&'a dyn Generator>,
}

pub fn open(request: &SearchRequest, python: &Python, progress: &Progress) -> Result<(Project, Interpreter)> {
    let program = Interpreter::locate(python.interpreter.as_deref(), request.origin.folder())?;
    Ok((Project::find(request, python, progress)?, Interpreter::at(&program, progress)?))
}

impl site::Site for Site<'_> {
    /// A file is not named as the project's own would be, so that both can stand in one folder.
    fn subjects(&self) -> Vec<Brief<'_>> {
        let briefs = self.project.subjects.iter().map(|it| Brief {
            name: &it.module.name,
            source: &it.source,
            file: format!("test_{}_search.py", it.module.name.replace('.', "__")),
        });
        briefs.collect()
    }

    fn fingerprint(&self) -> String {
        let mut hash = blake3::Hasher::new();
        self.project.subjects.iter().for_each(|it| _ = hash.update(it.source.as_bytes()));
        hash.finalize().to_hex()[..16].into()
    }

    fn attempt(&self, at: usize, record: &mut Record, save: Save, progress: &Progress) -> Result<String> {
        let (Self { project, interpreter, request, .. }, recipe) = (self, &self.request.recipe);
        let (subject, eavesdrops) = (&project.subjects[at], !recipe.is_published());
        let launcher = Launcher { interpreter, project, subject, settings: &request.settings, eavesdrops };
        let mut worker = launcher.start(0, true)?;
        let Some(Description { units, goals, own, nearby, examples, addition, names, warnings }) =
            worker.ask("describe", &(), 100)?.description
        else {
            refuse!("the worker did not describe it");
        };
        record.warnings = warnings;
        let (goals, mut catalogue) = (Goals::new(units, goals), Catalogue::default());
        catalogue.add(&addition);
        if !catalogue.entries.iter().any(|&it| catalogue.callables[it].role == Role::Target) {
            refuse!("it has no function, or method of a class that can be made, that a test can call");
        }
        let given = std::mem::take(&mut worker.given);
        let mut executor = Executor::new(launcher, worker);
        executor.define(&addition)?;
        let mut evolution =
            Evolution::new(catalogue, &goals, Pool::new(own, nearby), given, recipe.preset, record.seed);
        let mut liaison = Liaison::new(launcher, &goals, recipe, &addition, &names);
        let mut seeds = Vec::new();
        if !recipe.is_published() && !examples.is_empty() {
            let reading = liaison.read_examples(&examples)?;
            executor.define(&reading.addition)?;
            let tests = reading.tests(&mut evolution.catalogue);
            let calls = tests.iter().flat_map(|it| it.calls(&evolution.catalogue));
            seeds.extend(calls.map(|test| Candidate { test, hint: None, is_original: false }));
            evolution.retarget();
        }
        let searching = progress.part(SEARCHING);
        let mut course = Course::new(evolution, record.clone(), recipe, &searching, &file::show, save);
        let searched = course.run(seeds, &mut executor, self.model, &mut liaison);
        drop(liaison);
        let finished = searched.and_then(|()| {
            let cases = site::cases(&mut course, &mut executor, progress)?;
            drop(executor);
            progress.set_activity(&format!("Checking the tests of {}", subject.module.name));
            let (text, export, lines) = check::settle(launcher, cases, &mut course.evolution)?;
            progress.advance(1.0 - SEARCHING);
            site::conclude(&mut course, &project.corpus, export, lines, progress).map(|()| text)
        });
        *record = course.record;
        finished
    }
}
