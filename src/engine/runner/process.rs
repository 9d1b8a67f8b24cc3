//! Processes that end, with all that they started, when they are dropped or testloom is killed.

use crate::engine::progress::Progress;
use crate::engine::{Error, Result};
use std::io::{self, Read, Seek};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;

const POLL: Duration = Duration::from_millis(25);

/// A process group. Its leader is a shell that kills the group once its input closes, as it does however testloom ends.
pub struct Group(Option<Child>);

impl Group {
    #[cfg(unix)]
    pub fn new() -> io::Result<Self> {
        use std::os::unix::process::CommandExt;
        let mut leader = Command::new("/bin/sh");
        leader.args(["-c", "read line; kill -s KILL 0"]).env_clear().process_group(0);
        Ok(Self(Some(leader.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?)))
    }

    #[cfg(not(unix))]
    pub fn new() -> io::Result<Self> {
        Ok(Self(None))
    }

    #[cfg(unix)]
    pub fn id(&self) -> u32 {
        self.0.as_ref().map_or(0, Child::id)
    }

    pub fn spawn(self, command: &mut Command) -> io::Result<Tree> {
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(command, self.id() as i32);
        Ok(Tree { child: command.spawn()?, _group: self })
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        #[cfg(unix)]
        let _ =
            nix::sys::signal::killpg(nix::unistd::Pid::from_raw(self.id() as i32), nix::sys::signal::Signal::SIGKILL);
        let _ = self.0.as_mut().map(Child::wait);
    }
}

pub struct Tree {
    pub child: Child,
    _group: Group,
}

impl Drop for Tree {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

/// Runs a program outside the sandbox, and gives how it ended and all that it printed.
pub fn finish(command: &mut Command, progress: &Progress) -> Result<(ExitStatus, String)> {
    let (mut log, program) = (tempfile::tempfile()?, std::path::PathBuf::from(command.get_program()));
    command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log.try_clone()?);
    let mut tree = Group::new()?.spawn(command).map_err(Error::at(&program))?;
    let status = loop {
        progress.check()?;
        match tree.child.try_wait()? {
            Some(status) => break status,
            None => std::thread::sleep(POLL),
        }
    };
    drop(tree);
    let mut printed = Vec::new();
    log.rewind()?;
    log.read_to_end(&mut printed)?;
    Ok((status, String::from_utf8_lossy(&printed).into()))
}
