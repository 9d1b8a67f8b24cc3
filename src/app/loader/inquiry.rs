//! A question that is answered in the background, and is given up as soon as another is asked.

use crate::engine::Result;
use crate::engine::progress::Progress;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::time::Duration;

/// Large data in a question. It equals only itself.
pub struct Same<T>(pub Arc<T>);

impl<T> Clone for Same<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> PartialEq for Same<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

pub struct Inquiry<Q, A> {
    /// The last that came, which is to an earlier question while it is busy.
    pub answer: Option<Result<Arc<A>, String>>,
    pub progress: Progress,
    pause: Duration,
    asked: Option<Q>,
    pending: Option<Receiver<Result<A>>>,
}

impl<Q, A> Default for Inquiry<Q, A> {
    fn default() -> Self {
        Self { answer: None, progress: Progress::default(), pause: Duration::ZERO, asked: None, pending: None }
    }
}

impl<Q: Clone + PartialEq + Send + 'static, A: Send + 'static> Inquiry<Q, A> {
    /// For a question that is typed. It waits for a pause, since half a path may be a whole disk.
    pub fn typed() -> Self {
        let mut inquiry = Self::default();
        inquiry.pause = Duration::from_millis(300);
        inquiry
    }

    /// Does nothing if this was the last question.
    pub fn ask(
        &mut self,
        ctx: &egui::Context,
        question: Q,
        work: impl FnOnce(Q, &Progress) -> Result<A> + Send + 'static,
    ) {
        if self.asked.as_ref() == Some(&question) {
            return;
        }
        std::mem::take(&mut self.progress).cancel();
        let (ctx, progress, pause, (sender, pending)) =
            (ctx.clone(), self.progress.clone(), self.pause, mpsc::channel());
        (self.asked, self.pending) = (Some(question.clone()), Some(pending));
        ctx.request_repaint();
        std::thread::spawn(move || {
            std::thread::sleep(pause);
            if !progress.is_cancelled() && sender.send(work(question, &progress)).is_ok() {
                ctx.request_repaint();
            }
        });
    }

    pub fn poll(&mut self) {
        self.answer = Some(match self.pending.as_ref().map(Receiver::try_recv) {
            None | Some(Err(TryRecvError::Empty)) => return,
            Some(Ok(answer)) => answer.map(Arc::new).map_err(|error| error.to_string()),
            Some(Err(TryRecvError::Disconnected)) => Err("an internal error stopped the work".into()),
        });
        self.pending = None;
    }

    pub fn is_busy(&self) -> bool {
        self.pending.is_some()
    }

    /// The answer to the last question, once it has come and is no refusal.
    pub fn fresh(&self) -> Option<&Arc<A>> {
        self.answer.as_ref()?.as_ref().ok().filter(|_| !self.is_busy())
    }
}

impl<Q, A> Drop for Inquiry<Q, A> {
    fn drop(&mut self) {
        self.progress.cancel();
    }
}
