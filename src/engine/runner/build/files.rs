//! The files of a project: which they are, their hash, and their copy.

use crate::engine::error::refuse;
use crate::engine::mining::{is_build_output, sample};
use crate::engine::progress::Progress;
use crate::engine::{Error, Result};
use serde::{Deserialize, Serialize};
use std::fs;
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

const MOST_BYTES: u64 = 8 << 30;
const LEFT_OUT: [&str; 6] = [".git", ".hg", ".svn", ".gradle", ".idea", ".DS_Store"];
const SAMPLE_POM: Embedded = ("pom.xml", include_str!("../../../../assets/sample/pom.xml"));
const STRUCTURES_POM: Embedded = ("pom.xml", include_str!("../../../../assets/structures/pom.xml"));

/// A path and its text.
type Embedded = (&'static str, &'static str);

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    /// The project that is built into the program.
    #[default]
    Sample,
    /// The data structures that are built in, which are the ability study's sample.
    Structures,
    Folder(PathBuf),
}

impl Origin {
    /// That of a mined project.
    pub fn of_root(root: &str) -> Self {
        if root.is_empty() { Origin::Sample } else { Origin::Folder(root.into()) }
    }

    pub fn name(&self) -> String {
        match self {
            Origin::Sample => sample::NAME.into(),
            Origin::Structures => "data-structures".into(),
            Origin::Folder(root) => root.file_name().unwrap_or(root.as_os_str()).to_string_lossy().into(),
        }
    }

    pub fn folder(&self) -> Option<&Path> {
        if let Origin::Folder(root) = self { Some(root) } else { None }
    }

    pub fn argument(&self) -> String {
        match self {
            Origin::Sample | Origin::Structures => "--sample".into(),
            Origin::Folder(root) => root.to_string_lossy().into(),
        }
    }

    pub fn settle(&mut self) -> Result<()> {
        if let Origin::Folder(root) = self {
            *root = fs::canonicalize(&*root).map_err(Error::at(root))?;
            if !root.is_dir() {
                refuse!("{} is a file; give the folder of the project", root.display());
            }
        }
        Ok(())
    }

    /// Without the paths that begin as one of `apart`. Links are followed, so that the copy leads nowhere else.
    pub(super) fn files(&self, apart: &[&Path]) -> Result<Files> {
        let root = match self {
            Origin::Sample => return Ok(Files::Sample(SAMPLE_POM, sample::FILES)),
            Origin::Structures => return Ok(Files::Sample(STRUCTURES_POM, sample::STRUCTURES)),
            Origin::Folder(root) => root,
        };
        let is_wanted = |entry: &DirEntry| {
            let begins_as = |other: &&Path| {
                let rest =
                    entry.path().as_os_str().as_encoded_bytes().strip_prefix(other.as_os_str().as_encoded_bytes());
                matches!(rest, Some([] | [b'-' | b'.', ..]))
            };
            let is_left_out = LEFT_OUT.iter().any(|name| entry.file_name() == *name) || apart.iter().any(begins_as);
            entry.depth() == 0 || !(is_left_out || is_build_output(entry.path()))
        };
        let (mut paths, mut bytes) = (Vec::new(), 0);
        for entry in
            WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_wanted).flatten()
        {
            bytes += entry.metadata().map_or(0, |it| it.len());
            if bytes > MOST_BYTES {
                refuse!(
                    "{} is too large to copy, at over {} GiB; build it yourself and give --classpath",
                    root.display(),
                    MOST_BYTES >> 30
                );
            }
            if entry.file_type().is_file() || entry.file_type().is_dir() {
                paths.push(entry.path().strip_prefix(root).unwrap_or(entry.path()).into());
            }
        }
        Ok(Files::Folder(root.clone(), paths))
    }
}

pub(super) enum Files {
    Sample(Embedded, &'static [Embedded]),
    /// Its folders and files, each folder before what it holds.
    Folder(PathBuf, Vec<PathBuf>),
}

impl Files {
    pub fn hash(&self) -> Result<blake3::Hash> {
        let (root, paths) = match self {
            Files::Sample(pom, files) => return Ok(blake3::hash(format!("{pom:?} {files:?}").as_bytes())),
            Files::Folder(root, paths) => (root, paths),
        };
        let mut hasher = blake3::Hasher::new();
        for path in paths {
            let file = root.join(path);
            hasher.update(path.as_os_str().as_encoded_bytes()).update(b"\0");
            if file.is_file() {
                fs::File::open(&file).and_then(|it| hasher.update_reader(it).map(drop)).map_err(Error::at(&file))?;
            }
        }
        Ok(hasher.finalize())
    }

    pub fn copy_to(&self, folder: &Path, progress: &Progress) -> Result<()> {
        match self {
            Files::Sample(pom, files) => files.iter().chain([pom]).try_for_each(|(path, text)| {
                let file = folder.join(path);
                fs::create_dir_all(file.parent().unwrap_or(folder))
                    .and_then(|()| fs::write(&file, text))
                    .map_err(Error::at(&file))
            }),
            Files::Folder(root, paths) => paths.iter().try_for_each(|path| {
                progress.check()?;
                let (from, to) = (root.join(path), folder.join(path));
                if from.is_dir() { fs::create_dir_all(&to) } else { fs::copy(&from, &to).map(drop) }
                    .map_err(Error::at(&from))
            }),
        }
    }
}

/// A hash of what a build made, and of its libraries' names. Results outlive a change that reaches neither.
pub(super) fn output_hash(modules: &[super::Module]) -> Result<String> {
    let mut hasher = blake3::Hasher::new();
    for module in modules {
        module.libraries.iter().for_each(|it| _ = hasher.update(it.file_name().unwrap_or_default().as_encoded_bytes()));
        let folders = module.classes.iter().chain(&module.test_classes);
        for entry in folders.flat_map(|path| WalkDir::new(path).sort_by_file_name()).flatten() {
            if entry.file_type().is_file() {
                hasher.update(entry.file_name().as_encoded_bytes()).update_reader(fs::File::open(entry.path())?)?;
            }
        }
    }
    Ok(hasher.finalize().to_hex()[..16].into())
}

/// A hash of the names, sizes and times of all that is under these paths.
pub(super) fn stamp(paths: &[PathBuf]) -> String {
    let mut hasher = blake3::Hasher::new();
    for entry in paths.iter().flat_map(|path| WalkDir::new(path).sort_by_file_name()).flatten() {
        let facts =
            entry.metadata().ok().filter(|it| it.is_file()).map(|it| (entry.path(), it.len(), it.modified().ok()));
        hasher.update(format!("{facts:?}").as_bytes());
    }
    hasher.finalize().to_hex()[..16].into()
}
