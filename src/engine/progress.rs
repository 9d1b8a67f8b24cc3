//! How long work reports its progress and learns that it should stop.

use super::{Error, Result};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

const WHOLE: f64 = (1_u64 << 50) as f64;

/// Clones share one state: the worker writes it, and whoever shows it polls.
#[derive(Clone)]
pub struct Progress(Arc<State>, f64);

impl Default for Progress {
    fn default() -> Self {
        Self(Arc::default(), 1.0)
    }
}

#[derive(Default)]
struct State {
    done: AtomicU64,
    cancelled: AtomicBool,
    activity: Mutex<String>,
    preview: Mutex<String>,
}

impl Progress {
    /// For a step that counts its own work from 0 to 1, and is this share of the job.
    pub fn part(&self, share: f64) -> Self {
        Self(self.0.clone(), self.1 * share)
    }

    /// Adds a fraction of the whole job to what is done.
    pub fn advance(&self, fraction: f64) {
        self.0.done.fetch_add((fraction * self.1 * WHOLE) as u64, Relaxed);
    }

    pub fn fraction(&self) -> f64 {
        (self.0.done.load(Relaxed) as f64 / WHOLE).min(1.0)
    }

    pub fn set_activity(&self, activity: &str) {
        if let Ok(mut current) = self.0.activity.lock() {
            activity.clone_into(&mut current);
        }
    }

    pub fn activity(&self) -> String {
        self.0.activity.lock().map(|activity| activity.clone()).unwrap_or_default()
    }

    /// Starts from nothing again, for work that follows other work.
    pub fn restart(&self) {
        self.0.done.store(0, Relaxed);
    }

    /// What a model has written so far.
    pub fn set_preview(&self, text: &str) {
        if let Ok(mut current) = self.0.preview.lock() {
            text.clone_into(&mut current);
        }
    }

    pub fn preview(&self) -> String {
        self.0.preview.lock().map(|text| text.clone()).unwrap_or_default()
    }

    pub fn cancel(&self) {
        self.0.cancelled.store(true, Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.cancelled.load(Relaxed)
    }

    /// Fails once the job has been cancelled.
    pub fn check(&self) -> Result<()> {
        if self.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }
}
