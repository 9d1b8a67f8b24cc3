//! The thread that reads what a screen shows, and reads it again when the workspace changes.

use crate::app::session::POLL;
use crate::engine::Result;
use crate::engine::progress::Progress;
use crate::engine::store::Workspace;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::JoinHandle;

/// What a screen is showing.
pub trait Wanted: Clone + PartialEq + Send + 'static {
    type Loaded: Clone + Default + Send;

    /// Brings `loaded` up to date. `preview` is given what there is, before anything slow begins.
    fn read(
        &self,
        workspace: &Workspace,
        progress: &Progress,
        loaded: &mut Self::Loaded,
        preview: &dyn Fn(&Self::Loaded),
    ) -> Result<()>;
}

/// The number of wishes that it fully answers, what was read, and why no more was.
type Answer<L> = (u64, L, Option<String>);

struct Thread<W: Wanted> {
    wishes: Sender<Option<W>>,
    answers: Receiver<Answer<W::Loaded>>,
    handle: JoinHandle<()>,
}

/// It starts when the screen is first shown, and sleeps while it is not.
pub struct Loader<W: Wanted> {
    pub loaded: W::Loaded,
    pub failure: Option<String>,
    pub progress: Progress,
    path: PathBuf,
    wish: Option<W>,
    asked: u64,
    answered: u64,
    thread: Option<Thread<W>>,
}

impl<W: Wanted> Loader<W> {
    pub fn new(workspace: &Path) -> Self {
        let (loaded, failure, progress) = Default::default();
        Self { loaded, failure, progress, path: workspace.into(), wish: None, asked: 0, answered: 0, thread: None }
    }

    pub fn show(&mut self, ctx: &egui::Context, wish: Option<W>) {
        if wish == self.wish {
            return;
        }
        self.thread.get_or_insert_with(|| {
            let ((wishes, inbox), (outbox, answers)) = (mpsc::channel(), mpsc::channel());
            let (ctx, path, progress) = (ctx.clone(), self.path.clone(), self.progress.clone());
            let handle = std::thread::spawn(move || {
                serve::<W>(&path, &progress, &inbox, &|answer| {
                    _ = outbox.send(answer);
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
            (self.answered, self.loaded, self.failure) = answer;
        }
        if ended {
            self.answered = self.asked;
            self.failure
                .get_or_insert_with(|| "an internal error stopped the reading; open the workspace again".into());
        }
    }
}

impl<W: Wanted> Drop for Loader<W> {
    /// Waits for its connection to close, so that the workspace is left as one file.
    fn drop(&mut self) {
        self.progress.cancel();
        if let Some(Thread { wishes, handle, .. }) = self.thread.take() {
            drop(wishes);
            _ = handle.join();
        }
    }
}

fn serve<W: Wanted>(path: &Path, progress: &Progress, inbox: &Receiver<Option<W>>, send: &dyn Fn(Answer<W::Loaded>)) {
    let mut loaded = W::Loaded::default();
    let workspace = match Workspace::open(path) {
        Ok(workspace) => workspace,
        Err(error) => return send((0, loaded, Some(error.to_string()))),
    };
    let (mut answered, mut wish, mut version, mut failure) = (0, None::<W>, None, None);
    loop {
        let first = match wish {
            Some(_) => inbox.recv_timeout(POLL),
            None => inbox.recv().map_err(Into::into),
        };
        if matches!(first, Err(RecvTimeoutError::Disconnected)) {
            return;
        }
        let before = answered;
        for next in first.into_iter().chain(inbox.try_iter()) {
            (answered, wish) = (answered + 1, next);
        }
        let seen = std::mem::replace(&mut version, workspace.data_version().ok());
        // What failed is tried again only when the user asks for something.
        if answered == before && (seen == version || failure.is_some()) {
            continue;
        }
        if let Some(wish) = &wish {
            let read = wish.read(&workspace, progress, &mut loaded, &|loaded| send((before, loaded.clone(), None)));
            failure = read.err().map(|error| error.to_string());
        }
        send((answered, loaded.clone(), failure.clone()));
    }
}
