//! One labeller's verdicts on predictions, queries and hits, kept up with the log.

use crate::engine::Result;
use crate::engine::store::Workspace;
use crate::engine::store::labels::{Kind, Verdict, same_labeller};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// By the key of the item.
pub type Verdicts = FxHashMap<String, Verdict>;

#[derive(Default)]
pub struct Follower {
    labeller: String,
    /// The last entry of the log that was read.
    seen: i64,
    verdicts: Arc<Verdicts>,
}

impl Follower {
    pub fn read(&mut self, workspace: &Workspace, labeller: &str) -> Result<Arc<Verdicts>> {
        if self.labeller != labeller {
            *self = Self { labeller: labeller.into(), ..Self::default() };
        }
        for (number, label) in workspace.label_log(self.seen)? {
            self.seen = number;
            if label.kind != Kind::Triple && same_labeller(&label.labeller, labeller) {
                match label.opinion.verdict {
                    Some(verdict) => Arc::make_mut(&mut self.verdicts).insert(label.key, verdict),
                    None => Arc::make_mut(&mut self.verdicts).remove(&label.key),
                };
            }
        }
        Ok(self.verdicts.clone())
    }
}
