//! How a project is built and run, and what the user has allowed.

use super::build::{Origin, Plan};
use super::jdk::Jdk;
use super::{sandbox, tools};
use crate::engine::error::refuse;
use crate::engine::run::{flag, switch};
use crate::engine::{Error, Result};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// Unless given, that of `JAVA_HOME`, or else the one on the path.
    pub jdk: Option<PathBuf>,
    /// A folder with the pinned jars, in place of resolving them.
    pub tools: Option<PathBuf>,
    /// In place of a build.
    pub classpath: Vec<PathBuf>,
    /// For one job, with its compilation. Each kind of run has its own default.
    pub seconds: Option<u64>,
    /// Of a worker's heap.
    pub mebibytes: u64,
    pub allow_build: bool,
    pub allow_unprotected: bool,
}

impl Default for Settings {
    fn default() -> Self {
        let (jdk, tools, classpath, seconds, allow_build, allow_unprotected) = Default::default();
        Self { mebibytes: 1024, jdk, tools, classpath, seconds, allow_build, allow_unprotected }
    }
}

/// Something that is done only if the user agrees, in words.
#[derive(Clone, Debug, PartialEq)]
pub enum Permission {
    Build(String),
    Unprotected(String),
}

impl Permission {
    pub fn reason(&self) -> &str {
        let (Permission::Build(reason) | Permission::Unprotected(reason)) = self;
        reason
    }

    pub(crate) fn refuse(&self) -> Result<()> {
        match self {
            Permission::Build(reason) => refuse!("{reason} To allow that, give --allow-build."),
            Permission::Unprotected(reason) => refuse!("{reason} To run them anyway, give --allow-unprotected."),
        }
    }
}

/// As for `java`, `lib/*` is each jar in `lib`.
fn expanded(entry: PathBuf) -> Vec<PathBuf> {
    let folder = entry.parent().filter(|_| entry.ends_with("*")).map(|it| PathBuf::from(".").join(it));
    let Some(Ok(listed)) = folder.map(std::fs::read_dir) else { return vec![entry] };
    let mut jars: Vec<_> = listed.flatten().map(|it| it.path()).collect();
    jars.retain(|path| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("jar")));
    jars.sort();
    jars
}

impl Settings {
    /// The entries of a class path, written as for `java`.
    pub fn split_classpath(text: &std::ffi::OsStr) -> Vec<PathBuf> {
        std::env::split_paths(text).filter(|it| !it.as_os_str().is_empty()).flat_map(expanded).collect()
    }

    pub fn arguments(&self) -> Vec<String> {
        let classpath = std::env::join_paths(&self.classpath).ok().filter(|joined| !joined.is_empty());
        [
            flag("jdk", self.jdk.as_deref().map(Path::display)),
            flag("tools", self.tools.as_deref().map(Path::display)),
            flag("classpath", classpath.as_ref().map(|joined| joined.display())),
            flag("timeout", self.seconds),
            flag("memory", Some(self.mebibytes).filter(|&it| it != Self::default().mebibytes)),
            switch("allow-build", self.allow_build),
            switch("allow-unprotected", self.allow_unprotected),
        ]
        .concat()
    }

    pub fn check_limits(&self) -> Result<()> {
        if self.seconds.is_some_and(|it| !(1..=86_400).contains(&it)) || !(128..=1 << 20).contains(&self.mebibytes) {
            refuse!("--timeout is from 1 to 86,400 seconds, and --memory from 128 to 1,048,576 MiB");
        }
        Ok(())
    }

    pub fn settle(&mut self) -> Result<()> {
        self.check_limits()?;
        for path in self.jdk.iter_mut().chain(&mut self.tools).chain(&mut self.classpath) {
            *path = std::fs::canonicalize(&*path).map_err(Error::at(path))?;
        }
        Ok(())
    }

    /// What running these projects would take that has not been allowed.
    pub fn wanted(&self, origins: &[Origin], workspace: &Path) -> Result<Vec<Permission>> {
        let (jdk, mut wanted) = (Jdk::find(self.jdk.as_deref())?, Vec::new());
        // A folder of the user's own is checked whatever has been allowed.
        let download = tools::wanted(self.tools.as_deref())?;
        if !self.allow_build {
            let mut steps = Vec::new();
            for origin in origins.iter().filter(|_| self.classpath.is_empty()) {
                match Plan::of(origin, &jdk, workspace) {
                    // One of several is reported when its turn comes, and is not built.
                    Err(_) if origins.len() > 1 => {}
                    plan => steps.extend(plan?.wanted()),
                }
            }
            steps.extend(download);
            wanted.extend((!steps.is_empty()).then(|| Permission::Build(steps.join(" "))));
        }
        wanted.extend(self.unprotected());
        Ok(wanted)
    }

    /// All that running code takes, where nothing is built.
    pub(crate) fn unprotected(&self) -> Option<Permission> {
        sandbox::protection().gap().filter(|_| !self.allow_unprotected).map(Permission::Unprotected)
    }

    pub fn allow(&mut self, permission: &Permission) {
        *match permission {
            Permission::Build(_) => &mut self.allow_build,
            Permission::Unprotected(_) => &mut self.allow_unprotected,
        } = true;
    }

    /// Refuses unless all that these projects take has been allowed.
    pub fn check(&self, origins: &[Origin], workspace: &Path) -> Result<()> {
        self.wanted(origins, workspace)?.first().map_or(Ok(()), Permission::refuse)
    }
}
