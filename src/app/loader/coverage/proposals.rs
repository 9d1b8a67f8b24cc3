//! A run that proposed assertions, and the patch that it wrote.

use super::patch::Patch;
use crate::engine::Result;
use crate::engine::assertion::propose::{self, ProposeRequest};
use crate::engine::report::table::Table;
use crate::engine::store::Workspace;
use std::sync::Arc;

pub struct Proposals {
    pub run: i64,
    pub request: ProposeRequest,
    pub table: Arc<Table>,
    /// As it is on disk, or why it cannot be shown.
    pub patch: Result<Patch, String>,
    /// The newest run of this kind when it was read.
    pub(super) newest: i64,
}

impl Proposals {
    /// `runs` has the newest first.
    pub(super) fn read(workspace: &Workspace, runs: &[(i64, ProposeRequest)], at: usize) -> Result<Self> {
        let ((run, request), path) = (runs[at].clone(), &runs[at].1.output);
        let patch = match runs[..at].iter().find(|(_, later)| later.output == *path) {
            Some((later, _)) => Err(format!("Run {later} has since written its patch over {}.", path.display())),
            None => std::fs::read_to_string(path)
                .map(Patch::of)
                .map_err(|cause| format!("The patch {} cannot be read: {cause}.", path.display())),
        };
        Ok(Self { run, request, table: propose::table(workspace, Some(run))?.into(), patch, newest: runs[0].0 })
    }
}
