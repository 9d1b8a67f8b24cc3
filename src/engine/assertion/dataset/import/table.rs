//! Examples as rows of JSON Lines, CSV or Parquet.

use super::super::sieve::Sieve;
use super::super::split;
use super::{Draft, Example, ImportRequest, keyed, split_named};
use crate::engine::Result;
use crate::engine::assertion::text::without_semicolon;
use crate::engine::error::refuse;
use crate::engine::report::read::{self, Options};
use std::path::{Path, PathBuf};

const COLUMNS: [&str; 11] = [
    "prefix",
    "assertion",
    "focal",
    "summary",
    "split",
    "key",
    "scope",
    "repository",
    "project",
    "class",
    "focal_class",
];

struct Row {
    place: String,
    split: String,
    example: Example,
}

fn rows(request: &ImportRequest, path: &Path) -> Result<Vec<Row>> {
    let options =
        Options { columns: &COLUMNS, required: &COLUMNS[..2], encoding: request.encoding.as_deref(), raw: request.raw };
    let row = |record: read::Record| {
        let mut cells = record.cells.into_iter().map(Option::unwrap_or_default);
        let [prefix, assertion, focal, summary, split, key, scope, repository, project, class, focal_class] =
            std::array::from_fn(|_| cells.next().unwrap_or_default());
        let assertion = without_semicolon(&assertion).to_owned();
        if prefix.trim().is_empty() || assertion.is_empty() {
            refuse!("{}: {} lacks its prefix or its assertion", path.display(), record.place);
        }
        let either = |one: String, other: String| if one.trim().is_empty() { other } else { one }.trim().to_owned();
        let (key, repository, class) =
            (key.trim().to_lowercase(), either(repository, project), either(class, focal_class));
        let example =
            keyed(Example { key, repository, class, prefix, focal, summary, assertion, scope, nearest: None });
        Ok(Row { place: record.place, split, example })
    };
    read::read(path, options)?.0.into_iter().map(row).collect()
}

/// A table for each split.
pub fn three(request: &ImportRequest, paths: &[PathBuf; 3]) -> Result<Draft> {
    request.refuse_limits()?;
    let examples = |at: usize| rows(request, &paths[at]).map(|rows| rows.into_iter().map(|row| row.example).collect());
    Ok(Draft {
        origin: "table",
        split_by: None,
        splits: [examples(0)?, examples(1)?, examples(2)?],
        dropped: Default::default(),
    })
}

/// One table, whose rows name their splits or are dealt into them.
pub fn one(request: &ImportRequest) -> Result<Draft> {
    let (rows, shown) = (rows(request, &request.path)?, request.path.display());
    if rows.is_empty() {
        refuse!("{shown} has no examples");
    }
    if rows.iter().all(|row| row.split.trim().is_empty()) {
        if request.limits.per_test.is_some() {
            refuse!("a table does not say which examples share a test; leave out --per-test");
        }
        let mut sieve = Sieve::new(&request.limits);
        rows.into_iter().for_each(|row| sieve.offer(row.example, 0, |example| example));
        let (examples, dropped) = sieve.finish(request.seed)?;
        let splits = split::split(examples, request.split_by, request.seed)?;
        return Ok(Draft { origin: "table", split_by: Some(request.split_by), splits, dropped });
    }
    request.refuse_limits()?;
    let mut splits = [const { Vec::new() }; 3];
    for Row { place, split, example } in rows {
        match split_named(&split) {
            Some(split) => splits[split as usize].push(example),
            None => refuse!("{shown}: {place} has the split {split:?}; write train, validation or test"),
        }
    }
    Ok(Draft { origin: "table", split_by: None, splits, dropped: Default::default() })
}
