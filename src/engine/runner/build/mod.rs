//! A project's classes and class path. Its build runs on a copy, so the user's files are only ever read.

mod builder;
mod files;
mod gradle;
mod maven;

pub use builder::Builder;
pub use files::Origin;

use super::cache_folder;
use super::jdk::Jdk;
use crate::engine::error::refuse;
use crate::engine::progress::Progress;
use crate::engine::report::write_atomically;
use crate::engine::store::{self, to_json};
use crate::engine::{Error, Result};
use files::Files;
use serde::{Deserialize, Serialize};
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// It is written last, so a copy that has it is whole.
const MODULES_FILE: &str = "modules.json";

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Module {
    pub root: PathBuf,
    /// Folders of production classes and resources, and those of tests.
    pub classes: Vec<PathBuf>,
    pub test_classes: Vec<PathBuf>,
    pub libraries: Vec<PathBuf>,
}

pub struct Project {
    /// The folder that tests may read.
    pub root: PathBuf,
    pub modules: Vec<Module>,
    pub builder: Option<Builder>,
    /// A hash of what was built.
    pub fingerprint: String,
    /// Keeps other programs from clearing the copy away.
    _lock: Option<File>,
}

impl Project {
    /// A folder on the class path holds tests if `test` is in either of the last two parts of its path.
    pub(super) fn given(origin: &Origin, classpath: &[PathBuf]) -> Result<Self> {
        let Origin::Folder(root) = origin else { refuse!("the sample is built by Maven; leave out --classpath") };
        let (folders, libraries): (Vec<_>, _) = classpath.iter().cloned().partition(|entry| entry.is_dir());
        let is_test = |folder: &PathBuf| {
            let within = folder.strip_prefix(root).unwrap_or(folder);
            within.iter().rev().take(2).any(|part| part.to_string_lossy().to_lowercase().contains("test"))
        };
        let (test_classes, classes) = folders.into_iter().partition(is_test);
        let modules = vec![Module { root: root.clone(), classes, test_classes, libraries }];
        Ok(Self { root: root.clone(), modules, builder: None, fingerprint: files::stamp(classpath), _lock: None })
    }

    /// The module that holds the file with this path in the project.
    pub fn module_of(&self, path: &str) -> Option<usize> {
        let holding = self.modules.iter().enumerate().filter(|(_, it)| self.root.join(path).starts_with(&it.root));
        holding.max_by_key(|(_, it)| it.root.as_os_str().len()).map(|(at, _)| at)
    }

    /// A module's folder in the project; empty for the top one.
    pub fn name_of(&self, module: &Module) -> String {
        crate::engine::mining::relative(&self.root, &module.root)
    }

    /// The text of a Java file, as mining reads it.
    pub fn source(&self, path: &str) -> Option<String> {
        crate::engine::java::parse::decode(&fs::read(self.root.join(path)).ok()?).ok()
    }
}

/// A project as it is now, and where its copy is or would be built.
pub(super) struct Plan {
    name: String,
    files: Files,
    folder: PathBuf,
    builder: Builder,
}

impl Plan {
    pub fn of(origin: &Origin, jdk: &Jdk, workspace: &Path) -> Result<Self> {
        let builds = cache_folder()?.join("builds");
        let mut builder = Builder::of(origin)?;
        // The workspace, with its logs, models and jobs, is often in the project, and changes with every run.
        let files = origin.files(&[store::owner(workspace), &cache_folder()?])?;
        let fingerprint =
            blake3::hash(format!("{} {}", files.hash()?, jdk.version).as_bytes()).to_hex()[..16].to_owned();
        let folder = builds.join(&blake3::hash(format!("{origin:?}").as_bytes()).to_hex()[..16]).join(&fingerprint);
        builder.move_to(&folder.join("project"));
        Ok(Self { name: origin.name(), files, folder, builder })
    }

    fn built(&self) -> Option<Vec<Module>> {
        let modules: Vec<Module> = serde_json::from_slice(&fs::read(self.folder.join(MODULES_FILE)).ok()?).ok()?;
        let is_whole = modules.iter().flat_map(|it| it.libraries.iter().chain([&it.root])).all(|path| path.exists());
        is_whole.then_some(modules)
    }

    /// What building would take, unless this version of the project is built.
    pub fn wanted(&self) -> Option<String> {
        self.built().is_none().then(|| {
            format!(
                "{} has to be built by {}, in a copy. A build runs the project's own scripts and plugins with your \
                 rights, outside the sandbox, and downloads its dependencies.",
                self.name,
                self.builder.describe()
            )
        })
    }

    pub fn carry_out(self, jdk: &Jdk, progress: &Progress) -> Result<Project> {
        let (versions, root) = (self.folder.parent().unwrap_or(&self.folder), self.folder.join("project"));
        fs::create_dir_all(versions).map_err(Error::at(versions))?;
        // One program builds a project at a time, and any number use the result.
        let building = File::create(versions.join("building"))?;
        while let Err(error) = building.try_lock() {
            if let TryLockError::Error(cause) = error {
                return Err(Error::at(versions)(cause));
            }
            progress.set_activity(&format!("Waiting for another build of {}", self.name));
            progress.check()?;
            std::thread::sleep(Duration::from_millis(100));
        }
        let modules = self.built().map_or_else(|| self.build(versions, &root, jdk, progress), Ok)?;
        let lock = File::open(self.folder.join(MODULES_FILE))?;
        lock.lock_shared()?;
        let (root, builder) = (root.canonicalize()?, Some(self.builder));
        let fingerprint = files::output_hash(&modules)?;
        Ok(Project { root, modules, builder, fingerprint, _lock: Some(lock) })
    }

    fn build(&self, versions: &Path, root: &Path, jdk: &Jdk, progress: &Progress) -> Result<Vec<Module>> {
        progress.set_activity(&format!("Building {} with {}", self.name, self.builder.describe()));
        for older in fs::read_dir(versions)?.flatten().map(|entry| entry.path()).filter(|path| path.is_dir()) {
            let is_in_use = File::open(older.join(MODULES_FILE)).is_ok_and(|file| file.try_lock().is_err());
            if !is_in_use {
                fs::remove_dir_all(&older).map_err(Error::at(&older))?;
            }
        }
        self.files.copy_to(root, progress)?;
        let mut modules = self.builder.build(&self.name, &root.canonicalize()?, jdk, progress)?;
        for module in &mut modules {
            [&mut module.classes, &mut module.test_classes, &mut module.libraries]
                .into_iter()
                .for_each(|paths| paths.retain(|it| it.exists()));
        }
        modules.retain(|it| !(it.classes.is_empty() && it.test_classes.is_empty()));
        if modules.is_empty() {
            refuse!("the build of {} made no Java classes; give them with --classpath", self.name);
        }
        let text = to_json(&modules)?;
        write_atomically(&self.folder.join(MODULES_FILE), |out| Ok(out.write_all(text.as_bytes())?))?;
        Ok(modules)
    }
}
