//! What the Assertions screen draws. Scoring takes seconds, so it has a thread of its own, which
//! only reads. Verdicts go through the session, and never wait for it.

mod listing;
mod loaded;
mod worker;

pub use listing::{Browse, Listing, Pair};
pub use loaded::{Curves, Loaded, Profile, Results};

use super::action::Tab;
use crate::engine::assertion::dataset::Split;
use crate::engine::progress::Progress;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::JoinHandle;

/// What the screen is showing. Only that is read.
#[derive(Clone, Default, PartialEq)]
pub struct Wish {
    /// Each of these is the newest unless given.
    pub dataset: Option<i64>,
    pub training: Option<i64>,
    pub tab: Tab,
    pub labeller: String,
    /// A list stays as it was made, so that rows never jump, until it or its number changes.
    pub browse: (Browse, u32),
    /// The example under the cursor.
    pub current: Option<(Split, usize)>,
}

struct Thread {
    wishes: Sender<Option<Wish>>,
    /// Each comes with the number of wishes that it fully answers.
    answers: Receiver<(u64, Loaded)>,
    handle: JoinHandle<()>,
}

/// It starts when the screen is first shown, and sleeps while it is not.
pub struct Loader {
    pub loaded: Loaded,
    pub progress: Progress,
    path: PathBuf,
    wish: Option<Wish>,
    asked: u64,
    answered: u64,
    thread: Option<Thread>,
}

impl Loader {
    pub fn new(workspace: &Path) -> Self {
        let (loaded, progress) = Default::default();
        Self { loaded, progress, path: workspace.into(), wish: None, asked: 0, answered: 0, thread: None }
    }

    pub fn show(&mut self, ctx: &egui::Context, wish: Option<Wish>) {
        if wish == self.wish {
            return;
        }
        self.thread.get_or_insert_with(|| {
            let ((wishes, inbox), (outbox, answers)) = (mpsc::channel(), mpsc::channel());
            let (ctx, path, progress) = (ctx.clone(), self.path.clone(), self.progress.clone());
            let handle = std::thread::spawn(move || {
                worker::serve(&path, &progress, &inbox, &|answered, loaded| {
                    _ = outbox.send((answered, loaded.clone()));
                    ctx.request_repaint();
                });
            });
            Thread { wishes, answers, handle }
        });
        self.wish = wish;
        self.look();
    }

    /// Looks at once for what has been written.
    pub fn look(&mut self) {
        if self.thread.as_ref().is_some_and(|thread| thread.wishes.send(self.wish.clone()).is_ok()) {
            self.asked += 1;
        }
    }

    pub fn is_busy(&self) -> bool {
        self.answered < self.asked
    }

    pub fn poll(&mut self) {
        let Some(thread) = &self.thread else { return };
        let ended = thread.handle.is_finished();
        if let Some(answer) = thread.answers.try_iter().last() {
            (self.answered, self.loaded) = answer;
        }
        if ended {
            self.answered = self.asked;
            self.loaded
                .failure
                .get_or_insert_with(|| "an internal error stopped the reading; open the workspace again".into());
        }
    }
}

impl Drop for Loader {
    /// Waits for its connection to close, so that the workspace is left as one file.
    fn drop(&mut self) {
        self.progress.cancel();
        if let Some(Thread { wishes, handle, .. }) = self.thread.take() {
            drop(wishes);
            _ = handle.join();
        }
    }
}
