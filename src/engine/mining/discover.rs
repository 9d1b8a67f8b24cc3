//! Finds the projects under a folder, and the Java files of each.

use crate::engine::java::parse::{MAX_FILE_BYTES, Refusal};
use crate::engine::store::is_workspace;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

pub const BUILD_FILES: [&str; 6] =
    ["pom.xml", "build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts", "build.xml"];
const SOURCE_FOLDERS: [&str; 3] = ["src", "test", "tests"];
/// Build output, which counts as such only beside a build file: `build` is also a package name.
const OUTPUT_FOLDERS: [&str; 4] = ["target", "build", "out", "node_modules"];

/// A project is the unit of name resolution: a test links only within its own.
#[derive(Debug)]
pub struct ProjectFolder {
    pub name: String,
    pub root: PathBuf,
    /// Projects further down, which are not part of this one. Sorted.
    others: Vec<PathBuf>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Skipped {
    pub path: String,
    pub reason: String,
}

#[derive(Default)]
pub struct Listing {
    /// Each file's path relative to the project, and on disk.
    pub files: Vec<(String, PathBuf)>,
    pub skipped: Vec<Skipped>,
}

/// The outermost folders that look like a project. Java files outside all of them make one more.
pub fn projects(root: &Path) -> Vec<ProjectFolder> {
    let mut found = Vec::new();
    if !is_project(root) {
        let mut walk = walker(root).min_depth(1).into_iter().filter_entry(|entry| wanted(root, entry));
        while let Some(entry) = walk.next() {
            if let Ok(entry) = entry
                && entry.file_type().is_dir()
                && is_project(entry.path())
            {
                walk.skip_current_dir();
                let name = relative(root, entry.path());
                found.push(ProjectFolder { name, root: entry.into_path(), others: Vec::new() });
            }
        }
    }
    let mut others: Vec<_> = found.iter().map(|project| project.root.clone()).collect();
    others.sort();
    found.push(ProjectFolder { others, ..ProjectFolder::whole(root) });
    found
}

/// Each file's path relative to the folder, and on disk.
pub fn java_files(root: &Path) -> Vec<(String, PathBuf)> {
    list(root).files
}

/// The Java files under a folder, whatever projects they are in.
pub fn list(root: &Path) -> Listing {
    ProjectFolder::whole(root).list()
}

/// The bytes of a source file, or why it is skipped.
pub fn read_source(path: &Path) -> Result<Vec<u8>, String> {
    let read = || {
        let file = fs::File::open(path)?;
        let size = file.metadata()?.len();
        let mut bytes = Vec::new();
        if size <= MAX_FILE_BYTES {
            bytes.reserve(size as usize + 1);
            file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
        }
        Ok((size <= MAX_FILE_BYTES).then_some(bytes))
    };
    read().map_err(|error: std::io::Error| error.to_string())?.ok_or_else(|| Refusal::TooLarge.to_string())
}

impl ProjectFolder {
    /// A folder as one project, whatever others lie in it.
    pub fn whole(root: &Path) -> Self {
        let name = root.file_name().unwrap_or(root.as_os_str()).to_string_lossy().into_owned();
        Self { name, root: root.into(), others: Vec::new() }
    }

    pub fn list(&self) -> Listing {
        let mut listing = Listing::default();
        let mut linked = rustc_hash::FxHashSet::default();
        let walk = walker(&self.root).into_iter().filter_entry(|entry| {
            let is_other = || self.others.binary_search_by(|other| other.as_path().cmp(entry.path())).is_ok();
            let is_repeat =
                entry.path_is_symlink() && fs::canonicalize(entry.path()).is_ok_and(|to| !linked.insert(to));
            entry.depth() == 0 || (wanted(&self.root, entry) && !is_other() && !is_repeat)
        });
        for entry in walk {
            let (path, reason) = match entry {
                Ok(entry) if !is_java(entry.path()) || entry.file_type().is_dir() => continue,
                Ok(entry) if entry.file_type().is_file() => {
                    listing.files.push((relative(&self.root, entry.path()), entry.into_path()));
                    continue;
                }
                Ok(entry) => (entry.into_path(), "not a regular file".into()),
                Err(error) => {
                    let path = error.path().unwrap_or(&self.root).to_owned();
                    match error.io_error() {
                        None => (path, "a link that loops back to a folder above it".into()),
                        Some(cause) if cause.kind() == std::io::ErrorKind::NotFound && !is_java(&path) => continue,
                        Some(cause) => (path, cause.to_string()),
                    }
                }
            };
            listing.skipped.push(Skipped { path: relative(&self.root, &path), reason });
        }
        listing
    }
}

fn walker(root: &Path) -> WalkDir {
    WalkDir::new(root).follow_links(true).sort_by_file_name()
}

fn wanted(root: &Path, entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    // What a link inside the tree points to is met under its own name.
    let is_alias = entry.path_is_symlink() && fs::canonicalize(entry.path()).is_ok_and(|to| to.starts_with(root));
    // A replication package holds copies of projects.
    let is_packaged = ["data", "rerun"].contains(&&*name) && is_workspace(&entry.path().join("workspace.db"));
    !(name.starts_with('.') || is_build_output(entry.path()) || is_alias || is_packaged)
}

pub fn is_build_output(path: &Path) -> bool {
    OUTPUT_FOLDERS.iter().any(|name| path.ends_with(name))
        && path.is_dir()
        && path.parent().is_some_and(has_build_file)
        && !has_build_file(path)
}

fn has_build_file(folder: &Path) -> bool {
    BUILD_FILES.iter().any(|name| folder.join(name).is_file())
}

fn is_project(folder: &Path) -> bool {
    let is_marked = |folder: &Path| has_build_file(folder) || folder.join(".git").exists();
    is_marked(folder) || SOURCE_FOLDERS.iter().map(|name| folder.join(name)).any(|sub| sub.is_dir() && !is_marked(&sub))
}

fn is_java(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("java"))
}

pub fn relative(root: &Path, path: &Path) -> String {
    let parts = path.strip_prefix(root).unwrap_or(path).iter();
    parts.map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}
