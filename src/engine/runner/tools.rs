//! The pinned Java libraries, and the worker that is compiled against them.

use super::build::{Builder, Project};
use super::jdk::Jdk;
use super::{cache_folder, process, variable};
use crate::engine::error::refuse;
use crate::engine::progress::Progress;
use crate::engine::{Error, Result};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

pub const FOLDER_VARIABLE: &str = "TESTLOOM_JAVA_TOOLS";
const MEGABYTES: u32 = 6;

/// Each artifact's coordinates and SHA-256. The first holds JUnit 4 and 5, with the launcher.
#[rustfmt::skip]
pub const PINNED: [(&str, &str); 10] = [
    ("org.junit.platform:junit-platform-console-standalone:1.14.5", "beab16fb1a3e7d474e5831a9d6411f31c2e6f58b3b3330e4fd6dd84a296211fb"),
    ("org.jacoco:org.jacoco.core:0.8.16", "5d2db23c5d698e5645f47f07d1b6019ccd03e15cc933d60d1d4e798ac6bd1f84"),
    ("org.ow2.asm:asm:9.11.1", "ae4e6e10d59d0a1500317764b21881ad883f8550e33c66e6142f7032c6fb566c"),
    ("org.ow2.asm:asm-analysis:9.11.1", "3a91769287d0a186333d6e384e5d4eec37e4b8f705dcf920ff4aea4cc452fac2"),
    ("org.ow2.asm:asm-commons:9.11.1", "6a5095ec53726156a78b2cd2efd45bc4e877754eca7c234f61224a53d6bfa661"),
    ("org.ow2.asm:asm-tree:9.11.1", "2b15c3c1b288a9fad3bb2cd6d988ba9521554914ed1f2a2029141fa3f483154a"),
    ("org.ow2.asm:asm-util:9.11.1", "23fdffacdfc38f447cbd8b80e058f462451fa5d4709e437067d530fa6513579d"),
    ("org.pitest:pitest:1.30.2", "8f142c43e6f5f2d26baae4f317fc6c37a4b4b765b30481f21db721b89f15ee81"),
    ("org.pitest:pitest-entry:1.30.2", "775ccf7d2d99f5fa99baecd3fa9fd84fecf14132d63cfef22ff81e409d73a34c"),
    ("com.google.code.gson:gson:2.15.0", "96d3dd843dc2911de01cdabcd50064cb9e860353102a0a78c96fd833d396fc7d"),
];

macro_rules! embedded {
    ($($name:literal),*) => {
        &[$((concat!($name, ".java"), include_str!(concat!("../../../assets/worker/", $name, ".java")))),*]
    };
}

#[rustfmt::skip]
const WORKER: &[(&str, &str)] = embedded![
    "Classes", "Compiler", "Coverage", "Hooks", "Jobs", "Launch", "Loaders", "Mutants", "Protocol", "Surroundings",
    "Worker", "describe/Catalogue", "describe/Constants", "describe/Describer", "describe/Discovery",
    "describe/Flow", "describe/Heirs", "describe/Layout", "describe/Members", "describe/Mirrors",
    "describe/Quoting", "describe/Reading", "describe/Stubs", "execute/Comparisons", "execute/Execution",
    "execute/Executor", "execute/Fences", "execute/Goals", "execute/Guard", "execute/Instrumented",
    "execute/Interpreter", "execute/Probing", "execute/Seen", "execute/Statics", "execute/Steps", "execute/Trace",
    "execute/Watching"
];
/// The agent of a search, among the worker's classes. The JDK's own classes have to see it.
pub(super) const GUARD: &str = "guard.jar";
const MANIFEST: &str =
    "Premain-Class: testloom.guard.Guard\nBoot-Class-Path: guard.jar\nCan-Retransform-Classes: true\n";

pub struct Tools {
    /// In the order of [`PINNED`].
    jars: Vec<PathBuf>,
    /// The folder of the worker's classes.
    pub worker: PathBuf,
}

/// Whether a project's jar is one that the pinned JUnit stands in for.
pub fn is_replaced(library: &Path) -> bool {
    #[rustfmt::skip]
    const STARTS: [&str; 13] = [
        "junit-3.", "junit-4.", "junit-jupiter-api-", "junit-jupiter-engine-", "junit-jupiter-params-",
        "junit-vintage-engine-", "junit-platform-commons-", "junit-platform-console-", "junit-platform-engine-",
        "junit-platform-launcher-", "junit-platform-suite-", "opentest4j-", "apiguardian-api-",
    ];
    library.file_name().is_some_and(|name| STARTS.iter().any(|start| name.to_string_lossy().starts_with(start)))
}

pub fn file_name(coordinates: &str) -> String {
    format!("{}.jar", coordinates.split(':').skip(1).collect::<Vec<_>>().join("-"))
}

/// The folder that the jars are read from, and whether it is the user's own.
pub fn folder(named: Option<&Path>) -> Result<(PathBuf, bool)> {
    match named.map(PathBuf::from).or(variable(FOLDER_VARIABLE)) {
        Some(folder) => Ok((std::path::absolute(folder)?, true)),
        None => Ok((cache_folder()?.join("tools"), false)),
    }
}

/// The coordinates of the jars that are not in `folder`, or are not the pinned ones.
pub fn missing(folder: &Path) -> Vec<&'static str> {
    let is_sound = |coordinates: &str, expected: &str| {
        let digest =
            fs::read(folder.join(file_name(coordinates))).map(|it| ring::digest::digest(&ring::digest::SHA256, &it));
        digest.is_ok_and(|it| it.as_ref().iter().map(|byte| format!("{byte:02x}")).collect::<String>() == expected)
    };
    PINNED.iter().filter(|(coordinates, digest)| !is_sound(coordinates, digest)).map(|it| it.0).collect()
}

fn require_all(folder: &Path) -> Result<()> {
    match &missing(folder)[..] {
        [] => Ok(()),
        missing => refuse!(
            "{} lacks these jars, or has other files under their names: {}",
            folder.display(),
            missing.join(", ")
        ),
    }
}

/// What getting the jars would take, if anything.
pub(super) fn wanted(named: Option<&Path>) -> Result<Option<String>> {
    match folder(named)? {
        (folder, true) => require_all(&folder).map(|()| None),
        (folder, false) => Ok((!missing(&folder).is_empty()).then(|| {
            format!("Maven or Gradle has to download JUnit, JaCoCo, ASM, PIT and Gson, about {MEGABYTES} MB.")
        })),
    }
}

impl Tools {
    pub(super) fn obtain(named: Option<&Path>, project: &Project, jdk: &Jdk, progress: &Progress) -> Result<Self> {
        let (folder, is_users) = folder(named)?;
        if !is_users && !missing(&folder).is_empty() {
            progress.set_activity("Downloading JUnit, JaCoCo and PIT");
            fs::create_dir_all(&folder).map_err(Error::at(&folder))?;
            let draft = tempfile::tempdir_in(&folder)?;
            let resolved = Builder::for_tools(project)?.resolve(&PINNED.map(|it| it.0), draft.path(), jdk, progress)?;
            require_all(&resolved)?;
            PINNED
                .iter()
                .map(|it| file_name(it.0))
                .try_for_each(|name| fs::rename(resolved.join(&name), folder.join(name)))?;
        }
        let jars: Vec<_> = PINNED.iter().map(|it| folder.join(file_name(it.0))).collect();
        Ok(Self { worker: compile_worker(&jars, jdk, progress)?, jars })
    }

    pub fn junit(&self) -> &Path {
        &self.jars[0]
    }

    /// The class path of the worker itself, which tests do not see.
    pub fn own(&self) -> Vec<PathBuf> {
        std::iter::once(&self.worker).chain(&self.jars[1..]).cloned().collect()
    }
}

fn compile_worker(jars: &[PathBuf], jdk: &Jdk, progress: &Progress) -> Result<PathBuf> {
    let (version, workers) =
        (blake3::hash(format!("{WORKER:?} {PINNED:?}").as_bytes()), cache_folder()?.join("workers"));
    let folder = workers.join(&version.to_hex()[..16]);
    if folder.is_dir() {
        return Ok(folder);
    }
    progress.set_activity("Compiling the Java worker");
    fs::create_dir_all(&workers).map_err(Error::at(&workers))?;
    let draft = tempfile::tempdir_in(&workers)?;
    let names: Vec<_> = WORKER.iter().filter_map(|(path, _)| path.rsplit('/').next()).collect();
    names.iter().zip(WORKER).try_for_each(|(name, (_, text))| fs::write(draft.path().join(name), text))?;
    fs::write(draft.path().join("manifest"), MANIFEST)?;
    let [mut javac, mut jar] = ["javac", "jar"].map(|name| Command::new(jdk.program(name)));
    javac.args(["--release", "17", "-proc:none", "-d", "classes", "-cp"]);
    javac.arg(std::env::join_paths(jars).map_err(std::io::Error::other)?).args(&names);
    jar.args(["cfm", &format!("classes/{GUARD}"), "manifest", "-C", "classes", "testloom/guard"]);
    for mut step in [javac, jar] {
        let (status, printed) = process::finish(step.current_dir(draft.path()).env("LC_ALL", "C.UTF-8"), progress)?;
        if !status.success() {
            refuse!("the Java worker does not compile:\n{printed}");
        }
    }
    // Another program may have been quicker.
    match fs::rename(draft.path().join("classes"), &folder) {
        Err(cause) if !folder.is_dir() => Err(Error::at(&folder)(cause)),
        _ => Ok(folder),
    }
}
