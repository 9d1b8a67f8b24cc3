//! A dataset as a folder that Hugging Face `datasets` loads, and that imports again.

use super::{Dataset, Split};
use crate::engine::progress::Progress;
use crate::engine::report;
use crate::engine::report::table::{self, Column, Format, Type::Text, row};
use crate::engine::store::Workspace;
use crate::engine::{Error, Result};
use std::path::Path;
use strum::VariantArray;

#[rustfmt::skip]
const COLUMNS: &[Column] = &[
    ("key", Text), ("repository", Text), ("class", Text), ("prefix", Text), ("focal", Text), ("summary", Text),
    ("assertion", Text), ("scope", Text),
];

/// Writes `train.jsonl`, `validation.jsonl` and `test.jsonl`, and tells how many examples they hold.
pub fn write(workspace: &Workspace, dataset: &Dataset, folder: &Path, progress: &Progress) -> Result<usize> {
    std::fs::create_dir_all(folder).map_err(Error::at(folder))?;
    let total: usize = dataset.facts.examples.iter().sum();
    for &split in Split::VARIANTS {
        let rows = dataset.examples(workspace, split)?.into_iter().map(|it| {
            progress.check()?;
            progress.advance(1.0 / total as f64);
            Ok(row![it.key, it.repository, it.class, it.prefix, it.focal, it.summary, it.assertion, it.scope])
        });
        let path = folder.join(format!("{split}.jsonl"));
        report::save(workspace.path(), &path, |out| table::write(COLUMNS, rows, Format::Jsonl, true, out))?;
    }
    Ok(total)
}
