//! Starts a program that can write only in its scratch folder, and has no network and none of the user's environment.

// Where there is no sandbox, what describes one goes unused.
#![cfg_attr(not(any(target_os = "linux", target_os = "macos")), allow(dead_code, unused_variables))]

#[cfg(target_os = "linux")]
mod linux;
#[cfg(any(target_os = "macos", test))]
mod macos;

use super::process::{Group, Tree};
use crate::engine::Result;
use std::io::PipeReader;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use tempfile::TempDir;

/// In MiB.
const LARGEST_FILE: u64 = 256;

/// What the system can enforce.
#[derive(Clone, Debug, PartialEq)]
pub enum Protection {
    /// By the mechanism named.
    Isolated(String),
    /// For this reason.
    Missing(String),
}

impl Protection {
    /// What is unprotected, if anything is.
    pub fn gap(&self) -> Option<String> {
        let Protection::Missing(why) = self else { return None };
        Some(format!(
            "There is no sandbox here, since {why}. Tests could read, change and delete your files, use the network, \
             and leave processes behind. Only their time, heap, output and environment would be limited."
        ))
    }
}

pub fn protection() -> &'static Protection {
    static FOUND: LazyLock<Protection> = LazyLock::new(|| {
        #[cfg(target_os = "linux")]
        return linux::protection();
        #[cfg(target_os = "macos")]
        return macos::protection();
        #[cfg(not(any(target_os = "linux", target_os = "macos")))]
        Protection::Missing("testloom has none for this system".into())
    });
    &FOUND
}

/// Beside the system's own folders, a program reads only `readable` and `writable`.
pub struct Access<'a> {
    pub readable: &'a [PathBuf],
    pub writable: [&'a Path; 2],
}

/// The folders that a program may write in. It cannot remove or replace them.
pub struct Scratch {
    pub work: PathBuf,
    pub temporary: PathBuf,
    _folder: TempDir,
}

impl Scratch {
    pub fn new() -> Result<Self> {
        let folder = tempfile::Builder::new().prefix("testloom-").tempdir()?;
        let root = folder.path().canonicalize()?;
        let [work, temporary] = ["work", "tmp"].map(|name| root.join(name));
        std::fs::create_dir(&work).and_then(|()| std::fs::create_dir(&temporary))?;
        Ok(Self { work, temporary, _folder: folder })
    }
}

/// Starts `program`, with at most `mebibytes` of writable memory for each process, and gives all that it prints.
/// Where the system has no sandbox it runs without one, so callers go through `Settings::check` first.
pub fn start(program: &Command, readable: &[PathBuf], scratch: &Scratch, mebibytes: u64) -> Result<(Tree, PipeReader)> {
    let access = Access { readable, writable: [&scratch.work, &scratch.temporary] };
    let is_isolated = matches!(protection(), Protection::Isolated(_));
    let mut words = Vec::<std::ffi::OsString>::new();
    #[cfg(target_os = "macos")]
    words.extend(macos::prefix(&access).into_iter().filter(|_| is_isolated));
    if cfg!(unix) {
        // The unit of -f is 512 bytes, and that of -d 1024. macOS does not enforce the second.
        let data = if cfg!(target_os = "linux") { format!("ulimit -d {};", mebibytes << 10) } else { String::new() };
        let limits = format!("ulimit -c 0; ulimit -f {}; {data} exec \"$@\"", LARGEST_FILE << 11);
        words.extend(["/bin/sh", "-c", &limits, "sh"].map(Into::into));
    }
    words.extend(std::iter::once(program.get_program()).chain(program.get_args()).map(Into::into));

    let (mut command, (output, input)) = (Command::new(&words[0]), std::io::pipe()?);
    command.args(&words[1..]).current_dir(&scratch.work).env_clear();
    command.envs([("PATH", "/usr/bin:/bin"), ("LC_ALL", "C.UTF-8")]);
    command.envs(["HOME", "TMPDIR"].map(|name| (name, &scratch.temporary)));
    command.envs(program.get_envs().filter_map(|(name, value)| Some((name, value?))));
    // Windows starts no JVM without it.
    command.envs(std::env::var_os("SystemRoot").map(|root| ("SystemRoot", root)));
    command.stdin(Stdio::piped()).stdout(input.try_clone()?).stderr(input);
    let group = Group::new()?;
    #[cfg(target_os = "linux")]
    if is_isolated {
        return Ok((linux::spawn(&mut command, group, &access)?, output));
    }
    Ok((group.spawn(&mut command)?, output))
}
