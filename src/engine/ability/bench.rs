//! Makes attempts: asks, merges, runs and stores. Whatever is stored is not done again, which is how a run resumes.

use super::ask::{Asker, Reply};
use super::pass::{Ending, Pass, Place};
use super::recipe::{Recipe, Script};
use super::state::{self, Mode};
use super::stored;
use super::subject::{Chosen, Subjects};
use super::suite::{Extraction, JUnit, Suite, Target};
use crate::engine::Result;
use crate::engine::coverage::suite::SOURCE_SECONDS;
use crate::engine::error::refuse;
use crate::engine::java::index::Index;
use crate::engine::model::Prompt;
use crate::engine::progress::Progress;
use crate::engine::runner::build::{Module, Origin};
use crate::engine::runner::protocol::{Job, Selector, Source, Status};
use crate::engine::runner::{Report, Runner, Settings, Worker};
use crate::engine::store::Workspace;
use std::ops::Range;

/// A built project, and the classes to test in it.
pub struct Site {
    runner: Runner,
    pub subjects: Subjects,
    tasks: Vec<Task>,
}

struct Task {
    module: usize,
    target: Target,
    script: Script,
    /// The module has a JUnit of its own, with which a suite has to compile.
    as_built: bool,
}

impl Site {
    /// Builds the project and stores the run's subjects. Nothing has been asked of a model if this fails.
    pub fn prepare(
        (origin, classes, settings): (&Origin, &[String], &Settings),
        recipe: &Recipe,
        (workspace, run): (&Workspace, i64),
        progress: &Progress,
    ) -> Result<Self> {
        let mut subjects = Subjects::find(origin, classes, progress)?;
        let runner = Runner::prepare(origin, settings, SOURCE_SECONDS, workspace.path(), progress)?;
        let project = &runner.project;
        let module_of = |chosen: &Chosen| {
            let file = format!("{}.class", chosen.subject.binary_name.replace('.', "/"));
            let is_in = |&at: &usize| project.modules[at].classes.iter().any(|folder| folder.join(&file).is_file());
            project.module_of(&chosen.subject.path).filter(is_in)
        };
        let unbuilt: Vec<_> = subjects.chosen.extract_if(.., |chosen| module_of(chosen).is_none()).collect();
        if let Some(first) = unbuilt.first().filter(|_| !classes.is_empty() || subjects.chosen.is_empty()) {
            refuse!("{} is not among the built classes; with --classpath, give their folder", first.subject.class);
        }
        let task = |chosen: &Chosen| {
            let module = module_of(chosen).unwrap_or_default();
            let junit = junit_of(&project.modules[module]);
            let target = Target { junit: junit.unwrap_or_default(), ..chosen.target.clone() };
            let script = recipe.script(&chosen.subject, &chosen.source, &target)?;
            Ok(Task { module, target, script, as_built: junit.is_some() })
        };
        let tasks = subjects.chosen.iter().map(task).collect::<Result<_>>()?;
        let listed: Vec<_> = subjects.chosen.iter().map(|it| (&it.subject, &*it.source)).collect();
        stored::keep_subjects(workspace, run, &listed)?;
        Ok(Self { runner, subjects, tasks })
    }

    /// A hash of the build and of the subjects' sources.
    pub fn fingerprint(&self) -> String {
        let keys: Vec<_> = self.subjects.chosen.iter().map(|it| it.subject.key()).collect();
        blake3::hash(format!("{} {keys:?}", self.runner.fingerprint()).as_bytes()).to_hex().to_string()
    }
}

fn junit_of(module: &Module) -> Option<JUnit> {
    let names = || module.libraries.iter().filter_map(|jar| jar.file_name()?.to_str());
    let has = |start| names().any(|name| name.starts_with(start));
    has("junit-jupiter-api-").then_some(JUnit::Five).or_else(|| has("junit-4.").then_some(JUnit::Four))
}

pub struct Bench<'a> {
    site: &'a Site,
    workspace: &'a Workspace,
    seed: u64,
    progress: &'a Progress,
    index: Index<'a>,
    /// With the number of its module, and of its subject.
    worker: Option<(usize, Worker<'a>)>,
    state: Option<(usize, state::Subject)>,
}

impl<'a> Bench<'a> {
    pub fn new(site: &'a Site, workspace: &'a Workspace, seed: u64, progress: &'a Progress) -> Result<Self> {
        Ok(Self { site, workspace, seed, progress, index: site.subjects.sources.index()?, worker: None, state: None })
    }

    /// Makes one wave of repetitions of the attempt at `place`, each of up to `passes`, and tells `done` the passes of each.
    pub fn attempt(
        &mut self,
        asker: &Asker,
        (place, repetitions): (Place, Range<usize>),
        passes: usize,
        mut done: impl FnMut(&[Reply]),
    ) -> Result<()> {
        let (script, workspace) = (&self.site.tasks[place.subject].script, self.workspace);
        let places: Vec<_> = repetitions.map(|repetition| Place { repetition, ..place }).collect();
        let mut new = Vec::new();
        for &place in &places {
            new.extend(stored::transcripts(workspace, place)?.is_empty().then_some(place));
        }
        self.ask(asker, &new, vec![script.first.clone()])?;
        for place in places {
            done(&self.finish(asker, place, passes)?);
        }
        Ok(())
    }

    /// Stores the next reply of each of these attempts, which have had the same messages.
    fn ask(&self, asker: &Asker, places: &[Place], messages: Vec<String>) -> Result<()> {
        let Some(first) = places.first() else { return Ok(()) };
        let (class, number) = (&self.site.subjects.chosen[first.subject].subject.class, messages.len() / 2);
        self.progress.set_activity(&format!("{} is writing tests of {class}", asker.name()));
        let seed = |place: &Place| {
            let facts = format!("{} {class} {} {} {number}", self.seed, place.multi, place.repetition);
            blake3::hash(facts.as_bytes()).as_bytes()[..8].iter().fold(0, |seed, &byte| seed << 8 | u64::from(byte))
        };
        let prompt = Prompt::Dialogue { system: self.site.tasks[first.subject].script.system.clone(), messages };
        let replies = asker.ask(&prompt, &places.iter().map(seed).collect::<Vec<_>>())?;
        let got = places.iter().zip(&replies).filter_map(|(&place, reply)| Some((place, number, reply.as_ref().ok()?)));
        stored::save(self.workspace, got)?;
        replies.into_iter().try_for_each(|reply| reply.map(drop))
    }

    /// Judges what has not been judged, and asks for more until a pass fails or there are enough.
    fn finish(&mut self, asker: &Asker, place: Place, passes: usize) -> Result<Vec<Reply>> {
        let Task { target, script, .. } = &self.site.tasks[place.subject];
        let (mut replies, mut suite) = (stored::transcripts(self.workspace, place)?, Suite::default());
        for number in 0..passes {
            self.progress.check()?;
            if number == replies.len() {
                let said = replies.iter().flat_map(|(_, it)| [it.prompt.clone(), it.reply.clone()]);
                self.ask(asker, &[place], said.chain([script.more.clone()]).collect())?;
                replies = stored::transcripts(self.workspace, place)?;
            }
            let (reply, before) = (&mut replies[number], suite.tests());
            let Extraction { suite: new, repairs, has_code } = Extraction::of(&reply.1.reply, target);
            suite.merge(new, target);
            if reply.0.ending.is_none() {
                (reply.0.repairs, reply.0.tests) = (repairs, suite.tests());
                reply.0.ending = Some(match &reply.0 {
                    _ if suite.tests() > before => self.run(place.subject, &suite, reply)?,
                    Pass { is_cut: true, .. } => Ending::CutOff,
                    _ if has_code => Ending::NoTest,
                    _ => Ending::NoCode,
                });
                stored::save(self.workspace, [(place, number, &*reply)])?;
            }
            if !reply.0.passed() {
                break;
            }
        }
        Ok(replies)
    }

    fn run(&mut self, subject: usize, suite: &Suite, (pass, transcript): &mut Reply) -> Result<Ending> {
        let Site { runner, subjects, tasks } = self.site;
        let (Task { module, target, as_built, .. }, chosen) = (&tasks[subject], &subjects.chosen[subject]);
        transcript.suite = suite.source(target);
        let class_name = format!("{}.{}", target.package, target.test_class()).trim_start_matches('.').into();
        let job = Job {
            sources: vec![Source { path: format!("{}.java", target.test_class()), text: transcript.suite.clone() }],
            as_built: *as_built,
            tests: vec![Selector { class_name, method: None }],
            subject: Some(&chosen.subject.class),
            ..Job::default()
        };
        self.worker.take_if(|(of, _)| of != module);
        let fresh = || (*module, runner.worker(&runner.project.modules[*module], self.progress));
        let report = self.worker.get_or_insert_with(fresh).1.run(&job)?;
        pass.counters = report.reply.covered.first().and_then(|covered| covered.counters);
        (pass.test_seconds, transcript.messages) = (report.time.as_secs_f64(), messages(&report));
        let ending = Ending::of(&report, pass.counters);
        if pass.counters.is_some() {
            let prepared = self.state.take().filter(|(of, _)| *of == subject).map(|(_, prepared)| prepared);
            let prepared = prepared.map_or_else(|| state::Subject::new(&self.index, &chosen.subject.class), Ok)?;
            let state = self.state.insert((subject, prepared)).1.measure(&transcript.suite)?;
            (pass.state_in_test, pass.state_in_oracle) = (state.share(Mode::Test), state.share(Mode::Oracle));
        }
        Ok(ending)
    }
}

fn messages(report: &Report) -> String {
    let failed = report.reply.results.iter().filter(|it| it.status == Status::Failed);
    let failures: Vec<_> = failed.map(|it| format!("{}: {}", it.name, it.message)).collect();
    if failures.is_empty() { report.detail.clone() } else { failures.join("\n") }
}
