//! Requests to a program in the sandbox and its replies, as lines of JSON. The deadline is kept on this side.

use super::Outcome;
use super::process::Tree;
use super::sandbox::Scratch;
use crate::engine::Result;
use crate::engine::progress::Progress;
use serde::de::DeserializeOwned;
use std::io::{BufRead, BufReader, PipeReader, Read, Write};
use std::process::ChildStdin;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::time::{Duration, Instant};

/// The bytes that one job may print.
pub(super) const OUTPUT_LIMIT: usize = 16 << 20;
const LONGEST_REPLY: u64 = 256 << 20;
const POLL: Duration = Duration::from_millis(50);

/// The tree goes before its scratch folder.
pub struct Channel<R> {
    /// What the program is called in a message.
    name: &'static str,
    tree: Tree,
    requests: Sender<String>,
    events: Receiver<Event<R>>,
    _scratch: Scratch,
}

enum Event<R> {
    Reply(Box<R>),
    Flood,
    /// With the last that it printed.
    End(String),
}

/// How a request came to no reply, and why.
pub type Stop = (Outcome, String);

impl<R: DeserializeOwned + Send + 'static> Channel<R> {
    /// Each of the program's replies is a line that begins with the token. If it dies, the last `shown` bytes that it
    /// printed are told.
    pub(super) fn open(
        (name, shown): (&'static str, usize),
        mut tree: Tree,
        output: PipeReader,
        token: String,
        scratch: Scratch,
    ) -> Self {
        // Each pipe has a thread, so that a program which neither reads nor writes cannot hold up the deadline.
        let ((requests, unsent), (heard, events), input) =
            (mpsc::channel(), mpsc::sync_channel(1), tree.child.stdin.take());
        std::thread::spawn(move || speak(input?, &unsent));
        std::thread::spawn(move || listen(output, (&token, shown), &heard));
        Self { name, tree, requests, events, _scratch: scratch }
    }

    pub(super) fn has_ended(&mut self) -> bool {
        !matches!(self.tree.child.try_wait(), Ok(None))
    }

    pub fn ask(&mut self, request: String, patience: Duration, progress: &Progress) -> Result<Result<R, Stop>> {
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
                // A child may hold the pipe open after the program has ended.
                Err(_) if self.tree.child.try_wait()?.is_some() => match self.events.recv_timeout(10 * POLL) {
                    Ok(Event::Reply(reply)) => return Ok(Ok(*reply)),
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
        Ok(Err((Outcome::Crashed, format!("{} ended ({status})\n{last_words}", self.name).trim().into())))
    }
}

fn speak(mut input: ChildStdin, requests: &Receiver<String>) -> Option<()> {
    requests.iter().try_for_each(|request| input.write_all((request + "\n").as_bytes())).ok()
}

/// Tells replies from what tests and their children print.
fn listen<R: DeserializeOwned>(
    output: PipeReader,
    (token, shown): (&str, usize),
    events: &SyncSender<Event<R>>,
) -> Option<()> {
    let (mut output, mut line, mut noise) = (BufReader::with_capacity(1 << 16, output), Vec::new(), Vec::new());
    loop {
        line.clear();
        if output.by_ref().take(token.len() as u64).read_until(b'\n', &mut line).unwrap_or(0) == 0 {
            let last_words = &noise[noise.len().saturating_sub(shown)..];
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
