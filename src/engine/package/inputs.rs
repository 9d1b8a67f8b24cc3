//! Copies what the runs read into the package, and points their requests at the copies.

use crate::engine::error::refuse;
use crate::engine::mining::{BUILD_FILES, is_build_output, java_files};
use crate::engine::progress::Progress;
use crate::engine::report::size;
use crate::engine::run::Request;
use crate::engine::store::is_workspace;
use crate::engine::store::runs::Run;
use crate::engine::{Error, Result};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

const MOST_BYTES: u64 = 8 << 30;
/// Where the script's commands write.
pub const RERUN: &str = "rerun";

/// The keys under which requests hold paths.
const READ: [&str; 10] =
    ["folders", "folder", "paths", "path", "files", "file", "sources", "tests", "classpath", "prompts_folder"];
const INSTALLED: [&str; 6] = ["model", "scorer", "jdk", "tools", "interpreter", "imports"];
/// Those that may name what an earlier run wrote. A project is none, even in a folder that a run wrote to.
const MADE: [&str; 4] = ["output", "model", "sources", "tests"];

pub struct Inputs<'a> {
    root: &'a Path,
    workspace: &'a Path,
    /// Mined projects are built, so they are needed whole.
    builds_mined: bool,
    progress: &'a Progress,
    bytes: u64,
    /// The paths in the package of what was read, and of what was written.
    read: BTreeMap<PathBuf, String>,
    written: BTreeMap<PathBuf, String>,
    /// All that any run wrote to.
    outputs: Vec<PathBuf>,
    /// Those that the script has to make: an archive or a repository would drop them, being empty.
    pub folders: BTreeSet<String>,
    /// What the script needs that is not in the package.
    pub outside: BTreeSet<String>,
    pub warnings: Vec<String>,
}

/// The last so many parts of a path. Names of projects and of models come from the last.
fn tail(path: &Path, parts: usize) -> String {
    let names: Vec<_> = path.components().filter(|it| matches!(it, std::path::Component::Normal(_))).collect();
    let kept = names[names.len().saturating_sub(parts)..].iter().map(|it| it.as_os_str().to_string_lossy());
    kept.collect::<Vec<_>>().join("/")
}

/// Each with how many parts of its name matter. A class path's tests are known by the last two.
fn list_read(key: &str, value: &Value, paths: &mut BTreeMap<PathBuf, usize>) {
    match value {
        Value::Object(fields) => fields.iter().for_each(|(key, it)| list_read(key, it, paths)),
        Value::Array(items) => items.iter().for_each(|item| list_read(key, item, paths)),
        Value::String(text) if READ.contains(&key) && Path::new(text).exists() => {
            paths.insert(text.into(), if key == "classpath" { 2 } else { 1 });
        }
        _ => {}
    }
}

impl<'a> Inputs<'a> {
    pub fn new(root: &'a Path, workspace: &'a Path, copies: bool, runs: &[Run], progress: &'a Progress) -> Self {
        let (bytes, written, folders, outside, warnings) = Default::default();
        let mut paths = BTreeMap::new();
        runs.iter().for_each(|run| list_read("", &run.request, &mut paths));
        // Mining sorts its folders, so the numbers keep their order.
        let width = paths.len().to_string().len();
        let place = |(at, (path, parts)): (usize, (PathBuf, usize))| {
            let place = format!("data/inputs/{:0width$}/{}", at + 1, tail(&path, parts));
            (path, place)
        };
        let read = paths.into_iter().enumerate().map(place).filter(|_| copies).collect();
        let outputs = runs.iter().filter_map(|run| Some(run.request["output"].as_str()?.into())).collect();
        let builds_mined = runs.iter().any(|run| run.kind == "verify");
        Self { root, workspace, builds_mined, progress, bytes, read, written, outputs, folders, outside, warnings }
    }

    /// Whether the text begins with a path that is another when the script is run.
    pub fn is_moved(&self, text: &str) -> bool {
        let is_known = |path: &Path| self.read.contains_key(path) || self.written.contains_key(path);
        Path::new(text).is_absolute() && Path::new(text).ancestors().any(is_known)
    }

    pub fn relocated(&mut self, run: &Run) -> Result<Request> {
        let mut request = run.request.clone();
        self.relocate("", &mut request, run)?;
        Request::of(&Run { request, ..run.clone() })
    }

    fn relocate(&mut self, key: &str, value: &mut Value, run: &Run) -> Result<()> {
        match value {
            Value::Object(fields) => return fields.iter_mut().try_for_each(|(key, it)| self.relocate(key, it, run)),
            Value::Array(items) => return items.iter_mut().try_for_each(|item| self.relocate(key, item, run)),
            // Running the script is consent to its builds. Doing without a sandbox is asked for anew.
            Value::Bool(allowed) if key.starts_with("allow_") => {
                *allowed = key == "allow_build" && run.request["python"].is_null()
            }
            Value::String(text) if Path::new(text).is_absolute() => {
                let path = PathBuf::from(&*text);
                let made = path.ancestors().find_map(|it| Some((self.written.get(it)?, path.strip_prefix(it).ok()?)));
                let made = made
                    .map(|(folder, rest)| format!("{folder}/{}", tail(rest, usize::MAX)).trim_end_matches('/').into());
                *text = match made {
                    _ if key != "output" && !READ.contains(&key) && !INSTALLED.contains(&key) => return Ok(()),
                    Some(made) if MADE.contains(&key) => made,
                    _ if key == "output" => self.output(path),
                    _ if READ.contains(&key) && self.read.contains_key(&path) => self.copy(&path, run)?,
                    _ => {
                        if self.outside.insert(text.clone()) && !path.exists() {
                            self.warnings.push(format!("{text} is gone, and run {} needs it", run.id));
                        }
                        return Ok(());
                    }
                };
            }
            _ => {}
        }
        Ok(())
    }

    fn output(&mut self, path: PathBuf) -> String {
        let folder = format!("{RERUN}/outputs/{}", self.written.len() + 1);
        let place = format!("{folder}/{}", tail(&path, 1));
        self.folders.insert(folder);
        self.written.insert(path, place.clone());
        place
    }

    fn copy(&mut self, path: &Path, run: &Run) -> Result<String> {
        self.progress.set_activity(&format!("Copying {}", path.display()));
        let place = self.read[path].clone();
        let is_only_parsed = run.kind == "metrics" || (run.kind == "mine" && !self.builds_mined);
        let files = match path.is_dir() {
            true if is_only_parsed => java_of(path),
            true => self.all_of(path),
            false => vec![path.into()],
        };
        let is_newer = |file: &&PathBuf| {
            let modified =
                file.metadata().and_then(|it| it.modified()).ok().and_then(|it| jiff::Timestamp::try_from(it).ok());
            let is_output = self.outputs.iter().any(|output| file.starts_with(output));
            !is_output && file.is_file() && modified.is_some_and(|time| time.as_millisecond() > run.started)
        };
        if let Some(file) = files.iter().find(is_newer) {
            self.warnings.push(format!(
                "{} was written after run {} began, so its tables may differ",
                file.display(),
                run.id
            ));
        }
        self.folders.extend(files.is_empty().then(|| place.clone()));
        for file in files {
            self.progress.check()?;
            let within = file.strip_prefix(path).ok().filter(|rest| !rest.as_os_str().is_empty());
            let copy = within.map_or(self.root.join(&place), |rest| self.root.join(&place).join(rest));
            if let Some(rest) = within.filter(|rest| rest.ends_with(".git")) {
                self.folders.insert(format!("{place}/{}", tail(rest, usize::MAX)));
            } else if !copy.exists() {
                copy.parent().map_or(Ok(()), fs::create_dir_all).map_err(Error::at(&copy))?;
                self.bytes += file.metadata().map_or(0, |it| it.len());
                if self.bytes > MOST_BYTES {
                    refuse!("the runs read over {}; leave the copies out with --no-inputs", size(MOST_BYTES));
                }
                fs::copy(&file, &copy).map_err(Error::at(&file))?;
            }
        }
        Ok(place)
    }

    /// Hidden files may hold secrets, so only those of a build are taken. A `.git` is listed, since it marks a project.
    fn all_of(&self, folder: &Path) -> Vec<PathBuf> {
        let is_wanted = |entry: &DirEntry| {
            let (path, name) = (entry.path(), entry.file_name().to_string_lossy());
            let is_ours = path.to_string_lossy().starts_with(&*self.workspace.to_string_lossy())
                || path.join(super::WORKSPACE).exists()
                || is_workspace(path)
                || name.ends_with(".safetensors");
            let is_hidden = name.starts_with('.') && ![".mvn", ".git"].contains(&&*name);
            let is_installed = is_build_output(path) || name == "__pycache__" || path.join("pyvenv.cfg").exists();
            let is_in_git = path.parent().is_some_and(|it| it.ends_with(".git"));
            entry.depth() == 0 || !(is_ours || is_hidden || is_installed || is_in_git)
        };
        let entries = WalkDir::new(folder).follow_links(true).into_iter().filter_entry(is_wanted).flatten();
        entries.filter(|it| it.file_type().is_file() || it.file_name() == ".git").map(DirEntry::into_path).collect()
    }
}

/// The Java files, and what marks the folders above them as projects.
fn java_of(root: &Path) -> Vec<PathBuf> {
    let files: Vec<_> = java_files(root).into_iter().map(|(_, path)| path).collect();
    let above = files.iter().flat_map(|file| file.ancestors().skip(1).take_while(|it| it.starts_with(root)));
    let marks = |folder: &Path| BUILD_FILES.iter().chain(&[".git"]).map(|name| folder.join(name)).collect::<Vec<_>>();
    let marks = above
        .collect::<BTreeSet<_>>()
        .into_iter()
        .flat_map(marks)
        .filter(|it| it.is_file() || it.ends_with(".git") && it.exists());
    marks.chain(files.iter().cloned()).collect()
}
