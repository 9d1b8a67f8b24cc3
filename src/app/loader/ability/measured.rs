//! The metrics of a run.

use crate::engine::Result;
use crate::engine::metrics::stored;
use crate::engine::report::table::Table;
use crate::engine::run::Request;
use crate::engine::store::Workspace;
use crate::engine::store::runs::Run;
use std::sync::Arc;

pub struct Measured {
    pub run: i64,
    /// Of the classes, and of the methods.
    pub tables: [Arc<Table>; 2],
    /// A line for each file that was left out, or of which only a part was read.
    pub problems: Vec<String>,
}

pub(super) fn name(run: &Run) -> String {
    let paths = if let Ok(Request::Metrics(request)) = Request::of(run) { request.paths } else { Vec::new() };
    let names: Vec<_> = paths.iter().filter_map(|path| Some(path.file_name()?.to_string_lossy())).collect();
    format!("Run {} · {}", run.id, names.join(", "))
}

impl Measured {
    pub(super) fn read(workspace: &Workspace, run: i64) -> Result<Self> {
        let tables = [stored::classes(workspace, Some(run))?, stored::methods(workspace, Some(run))?].map(Arc::new);
        let outcome = workspace.run(run)?.outcome;
        let line = |it: &serde_json::Value| Some(format!("{}: {}", it["path"].as_str()?, it["reason"].as_str()?));
        Ok(Self {
            run,
            tables,
            problems: outcome["problems"].as_array().into_iter().flatten().filter_map(line).collect(),
        })
    }
}
