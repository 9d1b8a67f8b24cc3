//! A warm JVM in the sandbox. One that a test has spoilt is killed, and the next job starts another.

use super::build::Module;
use super::channel::{Channel, Stop};
use super::protocol::{Covered, Focus, Job, Mutant, Probes, Reply, Request};
use super::{Outcome, Report, Runner};
use crate::engine::error::refuse;
use crate::engine::progress::Progress;
use crate::engine::store::to_json;
use crate::engine::{Error, Result};
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// For starting, and for requests that run none of the project's code.
pub const OWN_TIME: Duration = Duration::from_secs(300);

pub struct Worker<'a> {
    runner: &'a Runner,
    module: &'a Module,
    progress: &'a Progress,
    jvm: Option<Channel<Reply>>,
}

impl<'a> Worker<'a> {
    pub(super) fn new(runner: &'a Runner, module: &'a Module, progress: &'a Progress) -> Self {
        Self { runner, module, progress, jvm: None }
    }

    pub fn run(&mut self, job: &Job) -> Result<Report> {
        let mut attempts = 0;
        loop {
            self.jvm()?;
            let began = Instant::now();
            match self.ask(&Request::Run(job), self.runner.patience)? {
                // What an earlier test left may have tripped the worker, so a new one tries again.
                Ok(Reply { error: Some(_), .. }) if attempts == 0 => attempts += 1,
                Ok(Reply { error: Some(why), .. }) => refuse!("the Java worker failed: {why}"),
                Ok(reply) => return Ok(Report::of(reply, began.elapsed())),
                Err((outcome, detail)) => return Ok(Report::without_reply(outcome, detail, began.elapsed())),
            }
        }
    }

    /// Whether a job that passes fails with its mutant. One that was made to throw gets a second run, since a new JVM or
    /// a busy machine is slow too.
    pub fn kills(&mut self, job: &Job) -> Result<bool> {
        let mut report = self.run(job)?;
        if report.outcome == Outcome::Failed && job.patience.is_some_and(|it| report.time.as_millis() >= it.into()) {
            report = self.run(job)?;
        }
        Ok(!matches!(report.outcome, Outcome::Passed | Outcome::Skipped))
    }

    pub fn mutants(&mut self, focus: &Focus) -> Result<Vec<Mutant>> {
        Ok(self.tell(&Request::Mutants(focus))?.mutants)
    }

    /// The binary names of the module's concrete classes in test code.
    pub fn test_classes(&mut self) -> Result<Vec<String>> {
        Ok(self.tell(&Request::Classes {})?.classes)
    }

    /// The coverage of each of the module's source files.
    pub fn coverage(&mut self, probes: &[Probes]) -> Result<Vec<Covered>> {
        Ok(self.tell(&Request::Report(probes))?.covered)
    }

    /// What a search has to know of a class, by its binary name.
    pub fn describe<T: DeserializeOwned>(&mut self, class: &str) -> Result<T> {
        self.answer(&Request::Describe(class))
    }

    /// A model's tests, as a search's statements.
    pub fn read<T: DeserializeOwned>(&mut self, draft: &Value) -> Result<T> {
        self.answer(&Request::Read(draft))
    }

    fn answer<T: DeserializeOwned>(&mut self, request: &Request) -> Result<T> {
        let answer = serde_json::from_value(self.tell(request)?.answer);
        answer.map_err(|why| Error::Input(format!("the Java worker failed: {why}")))
    }

    fn tell(&mut self, request: &Request) -> Result<Reply> {
        match self.ask(request, OWN_TIME)? {
            Ok(Reply { error: Some(why), .. } | Reply { crash: Some(why), .. }) | Err((_, why)) => {
                refuse!("the Java worker failed: {why}")
            }
            Ok(reply) => Ok(reply),
        }
    }

    fn ask(&mut self, request: &Request, patience: Duration) -> Result<Result<Reply, Stop>> {
        let progress = self.progress;
        let answer = self.jvm()?.ask(to_json(request)?, patience, progress);
        if !matches!(answer, Ok(Ok(Reply { crash: None, error: None, spent: false, .. }))) || self.jvm()?.has_ended() {
            self.jvm = None;
        }
        answer
    }

    fn jvm(&mut self) -> Result<&mut Channel<Reply>> {
        let jvm = self.jvm.take().map_or_else(|| self.start(), Ok)?;
        Ok(self.jvm.insert(jvm))
    }

    fn start(&self) -> Result<Channel<Reply>> {
        let (mut jvm, setup) = self.runner.start(self.module, "Worker", &worker_options(&self.module.libraries))?;
        // The worker runs a test of its own before it answers.
        match jvm.ask(setup, OWN_TIME, self.progress)? {
            Ok(Reply { error: Some(why), .. }) | Err((_, why)) => refuse!("the Java worker does not start: {why}"),
            Ok(reply) => match Report::of(reply, Duration::ZERO) {
                trial if trial.passed() => Ok(jvm),
                trial => refuse!(
                    "the Java worker cannot run a test on this class path; its own {}",
                    trial.outcome.with(&trial.detail)
                ),
            },
        }
    }
}

fn worker_options(libraries: &[PathBuf]) -> Vec<String> {
    // Mockito would otherwise attach this agent through a socket.
    let is_agent =
        |path: &&PathBuf| path.file_name().is_some_and(|it| it.to_string_lossy().starts_with("byte-buddy-agent-"));
    let agent = libraries.iter().find(is_agent).map(|jar| format!("-javaagent:{}", jar.display()));
    // Many tests reach into the JDK by reflection, and their builds open it to them.
    let opened = ["lang", "lang.reflect", "util", "time", "time.chrono", "io", "net"];
    let opened = opened.map(|package| format!("--add-opens=java.base/java.{package}=ALL-UNNAMED"));
    ["-XX:TieredStopAtLevel=1".into()].into_iter().chain(opened).chain(agent).collect()
}
