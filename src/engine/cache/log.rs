//! The run that takes in a log of queries.

use super::qasper;
use super::set::{Query, QuerySet};
use crate::engine::error::refuse;
use crate::engine::report::read::{self, Options};
use crate::engine::run::{Outcome, flag, switch};
use crate::engine::store::Workspace;
use crate::engine::{Error, Result};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ImportRequest {
    /// CSV, JSON Lines, Parquet or Qasper's JSON.
    pub file: PathBuf,
    /// The built-in queries about the sample handbook, in place of a file. A model wrote them and their groups.
    pub sample: bool,
    /// Without one, a file whose queries are in the workspace already gives that set again.
    pub name: Option<String>,
    /// In place of `query` and `group`.
    pub query_column: Option<String>,
    pub group_column: Option<String>,
    pub encoding: Option<String>,
    pub raw: bool,
}

impl ImportRequest {
    pub fn arguments(&self) -> Vec<String> {
        [
            vec!["cache".into(), "import".into()],
            vec![if self.sample { "--sample".into() } else { self.file.to_string_lossy().into_owned() }],
            flag("name", self.name.as_ref()),
            flag("query-column", self.query_column.as_ref()),
            flag("group-column", self.group_column.as_ref()),
            flag("encoding", self.encoding.as_ref()),
            switch("raw", self.raw),
        ]
        .concat()
    }

    pub fn settle(&mut self, workspace: &Workspace) -> Result<()> {
        self.file = if self.sample {
            "sample.csv".into()
        } else {
            std::path::absolute(&self.file).map_err(Error::at(&self.file))?
        };
        self.name.take_if(|name| name.trim().is_empty());
        if self.name.is_some() { QuerySet::settle_name(workspace, &mut self.name, "") } else { Ok(()) }
    }

    pub fn carry_out(&self, workspace: &Workspace, run: i64) -> Result<Outcome> {
        let (queries, mut name) = (self.read()?, self.name.clone());
        let hash = QuerySet::hash_of(&queries);
        if let Some(known) =
            QuerySet::all(workspace)?.iter().find(|set| set.run == run || (set.hash == hash && name.is_none()))
        {
            return Ok(known.outcome());
        }
        QuerySet::settle_name(workspace, &mut name, &self.file.file_stem().unwrap_or_default().to_string_lossy())?;
        let origin = self.file.file_name().unwrap_or_default().to_string_lossy();
        Ok(QuerySet::save(workspace, run, &name.unwrap_or_default(), &origin, &queries)?.outcome())
    }

    fn read(&self) -> Result<Vec<Query>> {
        if !self.sample && qasper::is_qasper(&self.file) {
            return qasper::read(&self.file);
        }
        let (query, group) = (self.query_column.as_deref().unwrap_or("query"), self.group_column.as_deref());
        let columns = [query, group.unwrap_or("group"), "answer", "kind", "original"];
        let required = &columns[..1 + usize::from(group.is_some())];
        let options = Options { columns: &columns, required, encoding: self.encoding.as_deref(), raw: self.raw };
        let query = |record: read::Record| {
            let mut cells = record.cells.into_iter().map(|cell| cell.unwrap_or_default().trim().to_owned());
            let [text, group, answer, kind, original] = std::array::from_fn(|_| cells.next().unwrap_or_default());
            if text.is_empty() {
                refuse!("{}: {} has an empty query; fill it in, or remove the row", self.file.display(), record.place);
            }
            Ok(Query { text, group, answer, kind, original, source: record.place })
        };
        let records = match self.sample {
            true => read::parse(include_bytes!("../../../assets/queries.csv").into(), None, options)
                .map_err(Error::Input)?,
            false => read::read(&self.file, options)?.0,
        };
        records.into_iter().map(query).collect()
    }
}
