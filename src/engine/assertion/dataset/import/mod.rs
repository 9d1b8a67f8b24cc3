//! The run that brings in a dataset made elsewhere.

mod atlas;
mod methods2test;
mod table;

use super::freeze::{self, Draft};
use super::sieve::{self, Limits};
use super::{Example, Split, SplitBy};
use crate::engine::error::refuse;
use crate::engine::progress::Progress;
use crate::engine::report::read;
use crate::engine::run::{Outcome, flag};
use crate::engine::store::Workspace;
use crate::engine::{Error, Result};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ImportRequest {
    /// A folder of ATLAS, of Methods2Test or with a table for each split; or one table.
    pub path: PathBuf,
    pub name: Option<String>,
    /// For a table that has no splits of its own.
    pub split_by: SplitBy,
    /// For that, and for Methods2Test. Other data is kept whole, so that its lines stay aligned with published predictions.
    pub limits: Limits,
    pub seed: u64,
    pub encoding: Option<String>,
    pub raw: bool,
}

impl ImportRequest {
    pub fn arguments(&self) -> Vec<String> {
        [
            vec!["dataset".into(), "import".into(), self.path.to_string_lossy().into_owned()],
            flag("name", self.name.as_ref()),
            flag("split-by", Some(self.split_by)),
            self.limits.arguments(),
            flag("seed", Some(self.seed)),
            flag("encoding", self.encoding.as_ref()),
            crate::engine::run::switch("raw", self.raw),
        ]
        .concat()
    }

    pub fn settle(&mut self, workspace: &Workspace) -> Result<()> {
        self.limits.check()?;
        self.path = std::fs::canonicalize(&self.path).map_err(Error::at(&self.path))?;
        freeze::settle_name(workspace, &mut self.name, &self.path.file_stem().unwrap_or_default().to_string_lossy())
    }

    pub fn carry_out(&self, workspace: &Workspace, run: i64, progress: &Progress) -> Result<Outcome> {
        freeze::freeze(workspace, run, self.name.as_deref().unwrap_or_default(), progress, |progress| {
            self.draft(progress)
        })
    }

    fn draft(&self, progress: &Progress) -> Result<Draft> {
        progress.set_activity(&format!("Reading {}", self.path.display()));
        if !self.path.is_dir() {
            refuse_archive(&self.path)?;
            return table::one(self);
        }
        let parts = parts(&self.path)?;
        match parts.iter().filter(|part| part.is_dir()).count() {
            0 => table::three(self, &parts),
            3 if parts.iter().any(|part| atlas::is_in(part)) => atlas::read(self, &parts, progress),
            3 => methods2test::read(self, &parts, progress),
            _ => refuse!(
                "{} has folders for some splits and files for others; give all three alike",
                self.path.display()
            ),
        }
    }

    fn refuse_limits(&self) -> Result<()> {
        if self.limits != Limits::default() {
            refuse!("{} has splits of its own, which are kept whole; leave out the limits", self.path.display());
        }
        Ok(())
    }
}

fn refuse_archive(path: &Path) -> Result<()> {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    if ["bz2", "gz", "tgz", "tar", "xz", "zip", "7z"].iter().any(|archive| extension == *archive) {
        refuse!("{} is an archive; unpack it, and give the folder that holds the three splits", path.display());
    }
    Ok(())
}

fn split_named(name: &str) -> Option<Split> {
    match name.trim().to_lowercase().as_str() {
        "train" | "training" => Some(Split::Train),
        "validation" | "valid" | "val" | "eval" | "dev" => Some(Split::Validation),
        "test" | "testing" => Some(Split::Test),
        _ => None,
    }
}

/// The folder or the table of each split.
fn parts(folder: &Path) -> Result<[PathBuf; 3]> {
    let mut entries: Vec<_> =
        folder.read_dir().map_err(Error::at(folder))?.flatten().map(|entry| entry.path()).collect();
    entries.sort();
    let part = |split: Split| {
        let is_named = |path: &&PathBuf| path.file_prefix().and_then(|name| split_named(name.to_str()?)) == Some(split);
        let mut readable = entries.iter().filter(is_named).filter(|path| path.is_dir() || read::is_table(path));
        match (readable.next(), readable.next()) {
            (Some(only), None) => Ok(only.clone()),
            (Some(one), Some(other)) => {
                refuse!("both {} and {} would be the {split} split; move one away", one.display(), other.display())
            }
            (None, _) => {
                entries.iter().filter(is_named).try_for_each(|path| refuse_archive(path))?;
                refuse!(
                    "{} has no {split} split; give the folder that holds Training, Eval and Testing (ATLAS), train, eval \
                     and test (Methods2Test), or train.jsonl, validation.jsonl and test.jsonl",
                    folder.display()
                )
            }
        }
    };
    Ok([part(Split::Train)?, part(Split::Validation)?, part(Split::Test)?])
}

/// An example that was not mined here gets a key from its code.
fn keyed(mut example: Example) -> Example {
    if example.key.is_empty() {
        example.key = format!("e{}", &sieve::digest(&example).to_hex()[..23]);
    }
    example
}
