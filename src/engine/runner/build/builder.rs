//! Maven or Gradle: the project's wrapper if it has one, and otherwise the program on the path.

use super::{Module, Origin, Project, gradle, maven};
use crate::engine::error::refuse;
use crate::engine::progress::Progress;
use crate::engine::runner::jdk::Jdk;
use crate::engine::runner::{on_the_path, process, tools};
use crate::engine::{Error, Result};
use std::path::{Path, PathBuf};
use std::process::Command;
use strum::{Display, VariantArray};

/// Of a failed build's messages.
const SHOWN_LINES: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Display, VariantArray)]
pub enum Kind {
    Maven,
    Gradle,
}

impl Kind {
    fn of(root: &Path) -> Option<Self> {
        let gradle = ["settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts"];
        let has = |name: &str| root.join(name).is_file();
        if has("pom.xml") { Some(Kind::Maven) } else { gradle.into_iter().any(has).then_some(Kind::Gradle) }
    }

    /// The names of the program and of its wrapper.
    fn programs(self) -> [&'static str; 2] {
        match (self, cfg!(windows)) {
            (Kind::Maven, false) => ["mvn", "mvnw"],
            (Kind::Maven, true) => ["mvn.cmd", "mvnw.cmd"],
            (Kind::Gradle, false) => ["gradle", "gradlew"],
            (Kind::Gradle, true) => ["gradle.bat", "gradlew.bat"],
        }
    }

    fn on_path(self) -> Option<PathBuf> {
        on_the_path(self.programs()[0].as_ref())
    }
}

#[derive(Clone, Debug)]
pub struct Builder {
    kind: Kind,
    wrapper: Option<PathBuf>,
}

impl Builder {
    /// Each build tool's name, and where it is installed.
    pub fn installed() -> Vec<(String, Option<PathBuf>)> {
        Kind::VARIANTS.iter().map(|kind| (kind.to_string(), kind.on_path())).collect()
    }

    pub(super) fn of(origin: &Origin) -> Result<Self> {
        let Origin::Folder(root) = origin else { return Ok(Self { kind: Kind::Maven, wrapper: None }) };
        root.metadata().map_err(Error::at(root))?;
        let Some(kind) = Kind::of(root) else {
            refuse!("{} has no pom.xml and no Gradle build; build it yourself and give --classpath", root.display());
        };
        Ok(Self { kind, wrapper: Some(root.join(kind.programs()[1])).filter(|wrapper| wrapper.is_file()) })
    }

    /// Takes the wrapper from the project's copy.
    pub(super) fn move_to(&mut self, copy: &Path) {
        self.wrapper.iter_mut().for_each(|wrapper| *wrapper = copy.join(self.kind.programs()[1]));
    }

    pub(in crate::engine::runner) fn for_tools(project: &Project) -> Result<Self> {
        let installed = || Kind::VARIANTS.iter().find(|kind| kind.on_path().is_some());
        match project.builder.clone().or_else(|| installed().map(|&kind| Self { kind, wrapper: None })) {
            Some(builder) => Ok(builder),
            None => refuse!(
                "neither Maven nor Gradle is on the path to fetch the tools with; install one, or put the jars that \
                 `testloom doctor` lists in a folder, and name it with --tools or {}",
                tools::FOLDER_VARIABLE
            ),
        }
    }

    pub fn is_maven(&self) -> bool {
        self.kind == Kind::Maven
    }

    pub(super) fn describe(&self) -> String {
        if self.wrapper.is_some() { format!("its {} wrapper", self.kind) } else { self.kind.to_string() }
    }

    pub(super) fn build(&self, name: &str, root: &Path, jdk: &Jdk, progress: &Progress) -> Result<Vec<Module>> {
        let run = |arguments: &[String]| self.run(arguments, root, &format!("{name} does not build"), jdk, progress);
        match self.kind {
            Kind::Maven => maven::build(root, run),
            Kind::Gradle => gradle::build(root, run),
        }
    }

    /// Fetches artifacts, without their dependencies, and gives the folder within `draft` that has them.
    pub(in crate::engine::runner) fn resolve(
        &self,
        artifacts: &[&str],
        draft: &Path,
        jdk: &Jdk,
        progress: &Progress,
    ) -> Result<PathBuf> {
        let arguments = match self.kind {
            Kind::Maven => maven::resolving(artifacts, draft)?,
            Kind::Gradle => gradle::resolving(artifacts, draft)?,
        };
        // A wrapper finds its settings from the folder that it runs in.
        let folder = self.wrapper.as_deref().and_then(Path::parent).unwrap_or(draft);
        self.run(&arguments, folder, "the tools cannot be fetched", jdk, progress)?;
        Ok(draft.join("jars"))
    }

    fn run(&self, arguments: &[String], folder: &Path, failure: &str, jdk: &Jdk, progress: &Progress) -> Result<()> {
        let mut command = match (&self.wrapper, self.kind.on_path()) {
            // A wrapper that came in an archive has often lost the right to be executed.
            (Some(wrapper), _) => {
                #[cfg(unix)]
                std::fs::set_permissions(wrapper, std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
                Command::new(wrapper)
            }
            (None, Some(program)) => Command::new(program),
            (None, None) => refuse!("{failure}: {} is not on the path; install it, or give --classpath", self.kind),
        };
        command.args(arguments).current_dir(folder).env("JAVA_HOME", &jdk.home);
        let (status, printed) = process::finish(&mut command, progress)?;
        if !status.success() {
            let is_start =
                |line: &&str| line.contains("[ERROR]") || line.contains("error:") || line.starts_with("FAILURE");
            let lines: Vec<_> = printed.lines().filter(|line| !line.trim().is_empty()).collect();
            let first = lines.iter().position(is_start).unwrap_or(lines.len().saturating_sub(SHOWN_LINES));
            let shown = lines[first..].iter().take(SHOWN_LINES).copied().collect::<Vec<_>>().join("\n");
            let shown =
                shown.replace(&format!("{}{}", folder.display(), std::path::MAIN_SEPARATOR), "").replace('\t', " ");
            refuse!("{failure} with {} ({status}):\n{}", self.describe(), shown.replace("\u{1b}[0m", "").trim_end());
        }
        Ok(())
    }
}
