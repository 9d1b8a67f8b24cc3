//! All the searches of a workspace, kept up to date by reading only those that can have changed.

use crate::engine::Result;
use crate::engine::search::stored::Stored;
use crate::engine::store::runs::Status;
use crate::engine::store::{Workspace, json};
use rustc_hash::FxHashMap;
use std::sync::Arc;

#[derive(Clone, Default)]
pub struct Library {
    /// Oldest first.
    pub searches: Vec<Arc<Stored>>,
    /// The ids of those that were still being written: the last of each running run.
    open: Vec<i64>,
}

impl Library {
    /// Tells whether anything was read.
    pub fn refresh(&mut self, workspace: &Workspace) -> Result<bool> {
        // The ids come before the runs, and those before the records, so none is taken as final too early.
        let ids: Vec<(i64, i64)> =
            workspace.rows("SELECT id, run FROM searches ORDER BY id", [], |row| row.try_into())?;
        let last: FxHashMap<_, _> = ids.iter().map(|&(id, run)| (run, id)).collect();
        let running = workspace.runs()?.into_iter().filter(|run| run.status == Status::Running);
        let open: Vec<_> = running.filter_map(|run| last.get(&run.id).copied()).collect();
        let (mut searches, mut has_read) = (Vec::new(), false);
        for (id, run) in ids {
            let known = self.searches.binary_search_by_key(&id, |it| it.id).ok().filter(|_| !self.open.contains(&id));
            if let Some(at) = known {
                searches.push(self.searches[at].clone());
                continue;
            }
            let sql = "SELECT facts FROM searches WHERE id = ?";
            let record = workspace.db().query_row(sql, [id], |row| json(row, 0))?;
            searches.push(Stored::read(id, run, record, open.contains(&id)).into());
            has_read = true;
        }
        *self = Self { searches, open };
        Ok(has_read)
    }
}
