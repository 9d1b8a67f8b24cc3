//! A run of tests, and the source of one of the files that it measured.

use crate::engine::Result;
use crate::engine::coverage::stored::{self, CoveredFile, Execution};
use crate::engine::report::figure::Figure;
use crate::engine::report::table::{Column, Table, Type::*, row};
use crate::engine::runner::protocol::Counters;
use crate::engine::store::Workspace;
use std::sync::Arc;

#[rustfmt::skip]
const LISTED: &[Column] = &[
    ("name", Text), ("missed", Integer), ("line", Real), ("branch", Real), ("method", Real), ("file", Text),
];

pub struct Suite {
    pub run: i64,
    pub files: Vec<CoveredFile>,
    pub total: Counters,
    /// A short row for each of `files`. The figure's data has the whole ones.
    pub listed: Arc<Table>,
    pub figure: Figure,
    /// Those that went wrong come first.
    pub executions: Vec<Execution>,
    pub executions_table: Arc<Table>,
    /// The tests of each of `executions`.
    pub tests: Vec<Arc<Table>>,
}

impl Suite {
    pub(super) fn read(workspace: &Workspace, run: i64) -> Result<Self> {
        let (files, mut executions) = (stored::files(workspace, run)?, stored::executions(workspace, run)?);
        executions.sort_by_key(|it| it.outcome == crate::engine::runner::Outcome::Passed);
        let row = |CoveredFile { path, counters, .. }: &CoveredFile| {
            let Counters { lines, branches, methods, .. } = counters;
            row![path.rsplit('/').next(), lines.missed, lines.share(), branches.share(), methods.share(), path]
        };
        Ok(Self {
            run,
            total: files.iter().map(|file| file.counters).sum(),
            listed: Table { columns: LISTED, rows: files.iter().map(row).collect() }.into(),
            figure: stored::figure(&files),
            executions_table: stored::executions_table(&executions).into(),
            tests: executions.chunks(1).map(|one| stored::tests_table(one).into()).collect(),
            files,
            executions,
        })
    }
}

pub struct Source {
    /// Its place among the suite's files.
    pub file: usize,
    /// Empty if it was not found.
    pub text: Arc<str>,
}

impl Source {
    pub(super) fn read(workspace: &Workspace, suite: &Suite, file: usize) -> Result<Self> {
        Ok(Self { file, text: stored::text(workspace, suite.run, &suite.files[file].path)?.into() })
    }
}
