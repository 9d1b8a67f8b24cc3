//! Reads the Java files that are to be measured.

use crate::engine::Result;
use crate::engine::java::index::Index;
use crate::engine::java::parse::{self, Detail};
use crate::engine::java::unit::Unit;
use crate::engine::mining::{self, Skipped, sample};
use crate::engine::progress::Progress;
use crate::engine::report::grouped;
use crate::engine::runner::build::Origin;
use rayon::prelude::*;
use std::path::{Path, PathBuf};

/// Cohesion compares every pair of methods.
const MAX_METHODS: usize = 5_000;

/// Files parsed with their bodies, in the order of their paths.
#[derive(Default)]
pub struct Sources {
    pub units: Vec<Unit>,
    pub skipped: Vec<Skipped>,
}

impl Sources {
    /// The Java files in or under `paths`, named relative to the folder that holds them all.
    pub fn read(paths: &[PathBuf], progress: &Progress) -> Result<Self> {
        let holds_all = |folder: &&Path| folder.is_dir() && paths.iter().all(|path| path.starts_with(folder));
        let root = paths.first().and_then(|first| first.ancestors().find(holds_all)).unwrap_or(Path::new(""));
        let (mut files, mut skipped) = (Vec::new(), Vec::new());
        for path in paths {
            let (listing, name) = (mining::list(path), |file: &Path| mining::relative(root, file));
            files.extend(listing.files.into_iter().map(|(_, file)| (name(&file), file)));
            skipped.extend(listing.skipped.into_iter().map(|it| Skipped { path: name(&path.join(&it.path)), ..it }));
        }
        let mut sources = Self::gather(&files, progress, |file| mining::read_source(file))?;
        sources.skipped.extend(skipped);
        Ok(sources)
    }

    pub fn of_project(origin: &Origin, progress: &Progress) -> Result<Self> {
        let files = match origin {
            Origin::Folder(root) => return Self::read(std::slice::from_ref(root), progress),
            Origin::Sample => sample::FILES,
            Origin::Structures => sample::STRUCTURES,
        };
        Self::of(&files.iter().map(|&(path, text)| (path.into(), text.into())).collect::<Vec<_>>())
    }

    /// Files that are given as a path and a text.
    pub fn of(files: &[(String, String)]) -> Result<Self> {
        Self::gather(files, &Progress::default(), |text| Ok(text.clone().into_bytes()))
    }

    fn gather<T: Sync>(
        files: &[(String, T)],
        progress: &Progress,
        bytes: impl Fn(&T) -> Result<Vec<u8>, String> + Sync,
    ) -> Result<Self> {
        let read = |(name, file): &(String, T)| {
            progress.check()?;
            progress.advance(1.0 / files.len() as f64);
            let parsed = bytes(file).and_then(|bytes| unit(name, &bytes));
            Ok(parsed.map_err(|reason| Skipped { path: name.clone(), reason }))
        };
        let all =
            parse::threads()?.install(|| files.par_iter().with_max_len(1).map(read).collect::<Result<Vec<_>>>())?;
        let mut sources = Self::default();
        for result in all {
            match result {
                Ok(unit) => sources.units.push(unit),
                Err(skipped) => sources.skipped.push(skipped),
            }
        }
        sources.units.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(sources)
    }

    pub fn index(&self) -> Result<Index<'_>> {
        Ok(parse::threads()?.install(|| Index::new(&self.units)))
    }

    /// A hash of every file's path and text.
    pub fn hash(&self) -> String {
        let mut hasher = blake3::Hasher::new();
        for unit in &self.units {
            hasher.update(unit.path.as_bytes()).update(blake3::hash(unit.text.as_bytes()).as_bytes());
        }
        hasher.finalize().to_hex().to_string()
    }
}

fn unit(name: &str, bytes: &[u8]) -> Result<Unit, String> {
    let parsed = parse::decode(bytes).and_then(|text| parse::parse(name.into(), text, Detail::Bodies));
    let unit = parsed.map_err(|refusal| refusal.to_string())?;
    if unit.root().descendants().filter(|&node| super::class::is_method(node)).count() > MAX_METHODS {
        return Err(format!("more methods than the limit of {}", grouped(MAX_METHODS)));
    }
    Ok(unit)
}
