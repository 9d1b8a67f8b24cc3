//! An open workspace. A thread of its own does all the SQL: the window tells it what is wished
//! for, and draws the latest [`Snapshot`] of that.

mod history;
mod snapshot;
mod verdicts;
mod worker;

pub use history::{Change, Judgement};
pub use snapshot::{Detail, Facts, Lists, Report, Row, Snapshot};
pub use verdicts::Verdicts;

use super::notice::Notice;
use crate::engine::review::filter::View;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::JoinHandle;
use std::time::Duration;

/// How often an idle window looks for what other programs have written.
pub const POLL: Duration = Duration::from_millis(500);

/// What the window is showing.
#[derive(Clone, Default, PartialEq)]
pub struct Wish {
    /// The mining run; the newest unless given.
    pub run: Option<i64>,
    /// Its labeller is the user.
    pub view: View,
    /// The first visible row of the list.
    pub top: usize,
    /// The id of the triple under the cursor.
    pub current: Option<u32>,
    /// The run of the suggestion to put first, and whether it had the summary.
    pub suggestion: Option<(i64, bool)>,
    /// Whether the overview is shown, and if so whether with everyone's verdicts.
    pub report: Option<bool>,
    /// Whether the user's verdicts on answers, queries and hits are shown.
    pub verdicts: bool,
}

pub enum Ask {
    Show(Wish),
    /// Changes the user's opinion of the triple with this id.
    Revise(u32, Change),
    Judge(Judgement),
    Undo,
    Redo,
    NextUnlabelled,
    /// Applies the filters again. Until then a labelled triple stays listed, so rows never jump.
    Refresh,
    /// Looks at once for what a job has written.
    Look,
}

#[derive(Default)]
struct Answer {
    /// How many asks have been dealt with, in all.
    answered: u64,
    snapshot: Snapshot,
    cursor: Option<usize>,
    /// The cursor only keeps its triple, in a list that was made anew.
    stayed: bool,
    /// The key of the row whose verdict was undone, or could not be saved.
    revisit: Option<String>,
    notice: Option<Notice>,
    /// The workspace could not be opened.
    failure: Option<String>,
}

pub struct Session {
    pub path: PathBuf,
    /// `None` until the workspace is open.
    pub snapshot: Option<Snapshot>,
    pub failure: Option<String>,
    /// The key of a row that the user should be taken back to.
    pub revisit: Option<String>,
    wish: Wish,
    asked: u64,
    answered: u64,
    asks: Option<Sender<Ask>>,
    answers: Receiver<Answer>,
    thread: Option<JoinHandle<()>>,
}

impl Session {
    pub fn open(ctx: &egui::Context, path: &Path, wish: Wish) -> Self {
        let path = std::fs::canonicalize(path).or_else(|_| std::path::absolute(path)).unwrap_or_else(|_| path.into());
        let ((asks, inbox), (outbox, answers)) = (mpsc::channel(), mpsc::channel());
        let (ctx, file, first) = (ctx.clone(), path.clone(), wish.clone());
        let thread = std::thread::spawn(move || {
            worker::serve(&file, first, &inbox, |answer| {
                _ = outbox.send(answer);
                ctx.request_repaint();
            });
        });
        let (asks, thread) = (Some(asks), Some(thread));
        Self { path, snapshot: None, failure: None, revisit: None, wish, asked: 0, answered: 0, asks, answers, thread }
    }

    pub fn ask(&mut self, ask: Ask) {
        if self.asks.as_ref().is_some_and(|asks| asks.send(ask).is_ok()) {
            self.asked += 1;
        }
    }

    pub fn show(&mut self, wish: Wish) {
        if wish != self.wish {
            self.wish = wish.clone();
            self.ask(Ask::Show(wish));
        }
    }

    /// Whether anything asked for is not yet on disk, or not yet in the snapshot.
    pub fn is_busy(&self) -> bool {
        self.failure.is_none() && (self.snapshot.is_none() || self.answered < self.asked)
    }

    /// Takes in the answers. Gives where the cursor should go, and what to tell the user.
    pub fn poll(&mut self) -> (Option<usize>, Vec<Notice>) {
        let (mut cursor, mut notices) = (None, Vec::new());
        loop {
            match self.answers.try_recv() {
                Ok(Answer { failure: Some(failure), .. }) => self.failure = Some(failure),
                Ok(answer) => {
                    // The user may have moved on since the workspace last heard.
                    let moved = self.wish.current.filter(|_| answer.stayed && answer.answered < self.asked);
                    let place = moved.and_then(|id| answer.snapshot.listed.iter().position(|&other| other == id));
                    (self.answered, self.snapshot) = (answer.answered, Some(answer.snapshot));
                    cursor = place.or(answer.cursor).or(cursor);
                    self.revisit = answer.revisit.or(self.revisit.take());
                    notices.extend(answer.notice);
                }
                Err(mpsc::TryRecvError::Empty) => return (cursor, notices),
                Err(mpsc::TryRecvError::Disconnected) => {
                    self.snapshot = None;
                    self.failure.get_or_insert_with(|| "an internal error closed the workspace; open it again".into());
                    return (cursor, notices);
                }
            }
        }
    }
}

impl Drop for Session {
    /// Waits until everything asked for is on disk.
    fn drop(&mut self) {
        self.asks = None;
        _ = self.thread.take().map(JoinHandle::join);
    }
}
