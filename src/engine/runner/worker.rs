//! A warm JVM in the sandbox. One that a test has spoilt is killed, and the next job starts another.

use super::build::Module;
use super::process::Tree;
use super::protocol::{Covered, Focus, Job, Mutant, Probes, Reply, Request, Setup};
use super::sandbox::{self, Scratch};
use super::{Outcome, Report, Runner};
use crate::engine::Result;
use crate::engine::error::refuse;
use crate::engine::progress::Progress;
use crate::engine::store::to_json;
use std::io::{BufRead, BufReader, PipeReader, Read, Write};
use std::path::PathBuf;
use std::process::{ChildStdin, Command};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::time::{Duration, Instant};

/// The bytes that one job may print.
const OUTPUT_LIMIT: usize = 16 << 20;
const LONGEST_REPLY: u64 = 256 << 20;
/// Of what a dying JVM printed, so many bytes are shown.
const LAST_WORDS: usize = 600;
/// The MiB that a JVM may take beside its heap, for classes, code, stacks and buffers.
const OVERHEAD: u64 = 1024;
/// For starting, and for requests that run none of the project's code.
const OWN_TIME: Duration = Duration::from_secs(300);
const POLL: Duration = Duration::from_millis(50);

pub struct Worker<'a> {
    runner: &'a Runner,
    module: &'a Module,
    progress: &'a Progress,
    jvm: Option<Jvm>,
}

/// The tree goes before its scratch folder.
struct Jvm {
    tree: Tree,
    requests: Sender<String>,
    events: Receiver<Event>,
    _scratch: Scratch,
}

enum Event {
    Reply(Box<Reply>),
    Flood,
    /// With the last that it printed.
    End(String),
}

/// How a request came to no reply, and why.
type Stop = (Outcome, String);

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

    pub fn mutants(&mut self, focus: &Focus) -> Result<Vec<Mutant>> {
        Ok(self.tell(&Request::Mutants(focus))?.mutants)
    }

    /// The binary names of the module's concrete classes in test code.
    pub fn test_classes(&mut self) -> Result<Vec<String>> {
        Ok(self.tell(&Request::Classes(true))?.classes)
    }

    /// The coverage of each of the module's source files.
    pub fn coverage(&mut self, probes: &[Probes]) -> Result<Vec<Covered>> {
        Ok(self.tell(&Request::Report(probes))?.covered)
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
        if !matches!(answer, Ok(Ok(Reply { crash: None, error: None, spent: false, .. }))) {
            self.jvm = None;
        }
        answer
    }

    fn jvm(&mut self) -> Result<&mut Jvm> {
        let jvm = self.jvm.take().map_or_else(|| self.start(), Ok)?;
        Ok(self.jvm.insert(jvm))
    }

    fn start(&self) -> Result<Jvm> {
        let (Runner { jdk, tools, mebibytes, .. }, module, scratch) = (self.runner, self.module, Scratch::new()?);
        let (replaced, libraries): (Vec<_>, Vec<_>) =
            module.libraries.iter().cloned().partition(|it| super::tools::is_replaced(it));
        let mut java = Command::new(jdk.program("java"));
        java.args([format!("-Xmx{mebibytes}m"), "-Xms64m".into()]).args(jvm_options(&scratch, &libraries));
        // The project is there too, after the worker, for tests that ask the system class loader for a resource.
        let path = [&tools.own()[..], &module.test_classes, &module.classes, &libraries].concat();
        java.arg("-cp").arg(std::env::join_paths(path).map_err(std::io::Error::other)?).arg("testloom.worker.Worker");
        let own = [jdk.home.clone(), self.runner.project.root.clone(), tools.junit().into()];
        let readable = [&own[..], &tools.own(), &module.classes, &module.test_classes, &module.libraries].concat();
        let (mut tree, output) = sandbox::start(&java, &readable, &scratch, mebibytes + OVERHEAD)?;

        let token = format!("{:032x}", rand::random::<u128>());
        let setup = to_json(&Setup {
            token: &token,
            root: &module.root,
            classes: &module.classes,
            test_classes: &module.test_classes,
            libraries: &libraries,
            replaced: &replaced,
            bridge: [tools.junit(), &tools.worker],
            output_limit: OUTPUT_LIMIT,
        })?;
        // Each pipe has a thread, so that a JVM which neither reads nor writes cannot hold up the deadline.
        let ((requests, unsent), (heard, events), input) =
            (mpsc::channel(), mpsc::sync_channel(1), tree.child.stdin.take());
        std::thread::spawn(move || speak(input?, &unsent));
        std::thread::spawn(move || listen(output, &token, &heard));
        let mut jvm = Jvm { tree, requests, events, _scratch: scratch };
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

fn jvm_options(scratch: &Scratch, libraries: &[PathBuf]) -> Vec<String> {
    #[rustfmt::skip]
    let fixed = [
        "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "-XX:+DisableAttachMechanism",
        "-XX:MaxMetaspaceSize=512m", "-XX:MaxDirectMemorySize=256m", "-XX:SoftRefLRUPolicyMSPerMB=10",
        "-Djava.awt.headless=true", "-Dfile.encoding=UTF-8",
    ];
    let folders = ["java.io.tmpdir", "user.home"].map(|name| format!("-D{name}={}", scratch.temporary.display()));
    // Maven gives tests this.
    let folders = folders.into_iter().chain([format!("-Dbasedir={}", scratch.work.display())]);
    // Mockito would otherwise attach this agent through a socket.
    let is_agent =
        |path: &&PathBuf| path.file_name().is_some_and(|it| it.to_string_lossy().starts_with("byte-buddy-agent-"));
    let agent = libraries.iter().find(is_agent).map(|jar| format!("-javaagent:{}", jar.display()));
    // Many tests reach into the JDK by reflection, and their builds open it to them.
    let opened = ["lang", "lang.reflect", "util", "time", "time.chrono", "io", "net"];
    let opened = opened.map(|package| format!("--add-opens=java.base/java.{package}=ALL-UNNAMED"));
    fixed.map(String::from).into_iter().chain(folders).chain(opened).chain(agent).collect()
}

impl Jvm {
    fn ask(&mut self, request: String, patience: Duration, progress: &Progress) -> Result<Result<Reply, Stop>> {
        let deadline = Instant::now() + patience;
        // A worker that has ended is noticed below.
        let _ = self.requests.send(request);
        let last_words = loop {
            progress.check()?;
            match self.events.recv_timeout(POLL) {
                Ok(Event::Reply(reply)) => return Ok(Ok(*reply)),
                Ok(Event::Flood) => {
                    return Ok(Err((Outcome::Crashed, format!("it printed more than {} MiB", OUTPUT_LIMIT >> 20))));
                }
                Ok(Event::End(last_words)) => break last_words,
                Err(RecvTimeoutError::Disconnected) => break String::new(),
                // A child may hold the pipe open after the JVM has ended.
                Err(_) if self.tree.child.try_wait()?.is_some() => match self.events.recv_timeout(10 * POLL) {
                    Ok(Event::Reply(reply)) => return Ok(Ok(Reply { spent: true, ..*reply })),
                    Ok(Event::End(last_words)) => break last_words,
                    _ => break String::new(),
                },
                Err(_) if Instant::now() >= deadline => {
                    return Ok(Err((Outcome::TimedOut, format!("it was stopped after {} s", patience.as_secs()))));
                }
                Err(_) => {}
            }
        };
        let _ = self.tree.child.kill();
        let status = self.tree.child.wait()?;
        Ok(Err((Outcome::Crashed, format!("the JVM ended ({status})\n{last_words}").trim().into())))
    }
}

fn speak(mut input: ChildStdin, requests: &Receiver<String>) -> Option<()> {
    requests.iter().try_for_each(|request| input.write_all((request + "\n").as_bytes())).ok()
}

/// Tells replies from what tests and their children print.
fn listen(output: PipeReader, token: &str, events: &SyncSender<Event>) -> Option<()> {
    let (mut output, mut line, mut noise) = (BufReader::new(output), Vec::new(), Vec::new());
    loop {
        line.clear();
        if output.by_ref().take(token.len() as u64).read_until(b'\n', &mut line).unwrap_or(0) == 0 {
            let last_words = &noise[noise.len().saturating_sub(LAST_WORDS)..];
            return events.send(Event::End(String::from_utf8_lossy(last_words).trim().replace('\t', "    "))).ok();
        }
        if line == token.as_bytes() {
            line.clear();
            output.by_ref().take(LONGEST_REPLY).read_until(b'\n', &mut line).ok()?;
            // Half of a surrogate pair reaches us as a question mark, so only another writer can break a reply.
            events.send(Event::Reply(serde_json::from_slice(&line).ok()?)).ok()?;
            noise.clear();
        } else if noise.len() > OUTPUT_LIMIT {
            return events.send(Event::Flood).ok();
        } else {
            noise.extend(&line);
        }
    }
}
