//! A Python that has imported the subject. The other side is `assets/python/testloom_worker/serve.py`.

use super::project::{Project, Subject};
use crate::engine::Result;
use crate::engine::error::refuse;
use crate::engine::progress::Progress;
use crate::engine::runner::python::Interpreter;
use crate::engine::runner::{Channel, Settings};
use crate::engine::search::bits::Bits;
use crate::engine::search::catalogue::Addition;
use crate::engine::search::execution::{self, Execution, Order, Suspects, World};
use crate::engine::search::goals::{Goal, Unit};
use crate::engine::search::request::TEST_SECONDS;
use crate::engine::search::test::Test;
use crate::engine::search::vary::Constants;
use crate::engine::store::to_json;
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::collections::BTreeMap;
use std::time::Duration;

/// Beyond what the worker itself allows an import.
const STARTING: Duration = Duration::from_secs(60);

#[derive(Deserialize)]
pub struct Description {
    pub units: Vec<Unit>,
    pub goals: Vec<Goal>,
    pub own: Constants,
    pub nearby: Constants,
    /// The code of each docstring's examples.
    pub examples: Vec<String>,
    pub addition: Addition,
    pub warnings: Vec<String>,
    /// The module's names and the built-in ones, as a test writes them.
    pub names: BTreeMap<String, String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Reply {
    problem: Option<String>,
    /// The goals that the import reached, or the import and a file.
    pub given: Bits,
    pub description: Option<Description>,
    runs: Vec<Execution>,
    /// For each callable that was vetted, why it cannot be used.
    pub faults: Vec<Option<String>>,
    /// Of a file: the tests that failed, the line that does not compile, and whether each line of the subject ran.
    pub failed: Vec<usize>,
    pub broken: Option<u32>,
    pub lines: Vec<(u32, bool)>,
}

#[derive(Clone, Copy)]
pub struct Launcher<'a> {
    pub interpreter: &'a Interpreter,
    pub project: &'a Project,
    pub subject: &'a Subject,
    pub settings: &'a Settings,
    /// Tests are listened to for the regular expressions of any module, which no published method does.
    pub eavesdrops: bool,
}

pub struct Worker {
    channel: Channel<Reply>,
    patience: Duration,
    pub given: Bits,
}

impl Launcher<'_> {
    /// Each `variant` orders sets in another way, and each odd one is in another time zone and looks like pytest.
    pub fn start(&self, variant: u64, is_probed: bool) -> Result<Worker> {
        let (module, seed) = (&self.subject.module, variant.to_string());
        let environment = [("PYTHONHASHSEED", &*seed), ("TZ", if variant % 2 == 1 { "NPT-5:45" } else { "UTC0" })];
        let (channel, token) = self.interpreter.start(&self.project.readable, &environment, self.settings.mebibytes)?;
        let seconds = self.settings.seconds.unwrap_or(TEST_SECONDS);
        let setup = json!({
            "token": token, "module": module.name, "root": module.root.to_string_lossy(),
            "file": module.file.to_string_lossy(), "patience": seconds, "probed": is_probed,
            "foreign": variant % 2 == 1, "eavesdrops": self.eavesdrops,
            "paths": self.project.paths.iter().map(|it| it.to_string_lossy()).collect::<Vec<_>>(),
        });
        let mut worker = Worker { channel, patience: Duration::from_secs(seconds), given: Bits::default() };
        match worker.send(setup.to_string(), STARTING)? {
            Ok(reply) => Ok(Worker { given: reply.given, ..worker }),
            Err(why) => {
                let is_ours =
                    |line: &&str| ["testloom_worker", "importlib", "<string>"].iter().any(|it| line.contains(it));
                refuse!("importing it fails: {}", why.lines().filter(|it| !is_ours(it)).collect::<Vec<_>>().join("\n"))
            }
        }
    }
}

impl Worker {
    /// The inner error is why the worker is lost.
    fn send(&mut self, line: String, patience: Duration) -> Result<Result<Reply, String>> {
        match self.channel.ask(line, patience, &Progress::default())? {
            Ok(Reply { problem: Some(why), .. }) => refuse!("{why}"),
            answer => Ok(answer.map_err(|(_, why)| why)),
        }
    }

    /// For a request that runs so many `tests`.
    pub fn ask(&mut self, word: &str, request: &impl Serialize, tests: usize) -> Result<Reply> {
        match self.send(format!("{word} {}", to_json(request)?), STARTING + self.patience * tests as u32)? {
            Ok(reply) => Ok(reply),
            Err(why) => refuse!("the worker was lost: {why}"),
        }
    }
}

/// What a worker needs to know of an addition's callables.
pub fn told(addition: &Addition) -> Vec<serde_json::Value> {
    let callables = addition.callables.iter();
    let told = callables.map(|it| {
        json!({ "template": it.template, "block": it.block, "name": it.name, "parameters": it.parameters, "result": it.result })
    });
    told.collect()
}

/// The worker replaces a process that a test has ended. This replaces the worker, if a test gets even that.
pub struct Executor<'a> {
    launcher: Launcher<'a>,
    variant: u64,
    definitions: Vec<serde_json::Value>,
    /// With how many definitions it has had.
    worker: Option<(Worker, usize)>,
    suspects: Suspects,
}

impl<'a> Executor<'a> {
    pub fn new(launcher: Launcher<'a>, worker: Worker) -> Self {
        Self { launcher, variant: 0, definitions: Vec::new(), worker: Some((worker, 0)), suspects: Suspects::default() }
    }
}

impl execution::Executor for Executor<'_> {
    fn define(&mut self, addition: &Addition) -> Result<()> {
        self.definitions.push(json!({ "types": addition.types, "callables": told(addition) }));
        Ok(())
    }

    fn enter(&mut self, world: World) {
        self.worker = None;
        self.variant = match world {
            World::Frozen => 0,
            World::Usual => 2,
            World::Foreign => 1,
        };
    }

    fn run(&mut self, tests: &[&Test], order: &Order) -> Result<Vec<Execution>> {
        let (mut worker, defined) =
            self.worker.take().map_or_else(|| self.launcher.start(self.variant, true).map(|it| (it, 0)), Ok)?;
        self.definitions[defined..].iter().try_for_each(|it| worker.ask("define", it, 0).map(drop))?;
        let tests = self.suspects.batch(tests);
        let request = format!("run {},\"tests\":{}}}", to_json(order)?.trim_end_matches('}'), to_json(&tests)?);
        let patience = worker.patience * (8 + tests.len() as u32 / 4);
        let runs = worker.send(request, patience)?.unwrap_or_default().runs;
        if (1..=tests.len()).contains(&runs.len()) {
            self.worker = Some((worker, self.definitions.len()));
            return Ok(runs);
        }
        let crash = self.suspects.blame(tests, "it crashes the interpreter");
        crash.map_or_else(|| self.run(tests, order), |it| Ok(vec![it]))
    }
}
