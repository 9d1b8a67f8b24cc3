//! What can be told of a workspace without opening it, and the files beside it.

use super::APPLICATION_ID;
use std::path::{Path, PathBuf};

/// A file beside the workspace, named as SQLite names its own.
pub(super) fn sidecar(workspace: &Path, suffix: &str) -> PathBuf {
    let mut name = workspace.as_os_str().to_owned();
    name.push(format!("-{suffix}"));
    name.into()
}

/// It goes by the header alone.
pub fn is_workspace(path: &Path) -> bool {
    let mut header = [0; 72];
    let read = |mut file: std::fs::File| std::io::Read::read_exact(&mut file, &mut header);
    path.is_file() && std::fs::File::open(path).and_then(read).is_ok() && header[68..] == APPLICATION_ID.to_be_bytes()
}

/// Whether a program on any host has it open, or crashed while it had.
pub fn is_in_use(workspace: &Path) -> bool {
    sidecar(workspace, "shm").exists()
}

/// Where the Slurm jobs of a workspace have a folder each.
pub fn jobs_folder(workspace: &Path) -> PathBuf {
    sidecar(workspace, "jobs")
}

/// The workspace itself or, for that of a job's shard, the one that the job is for.
pub fn owner(workspace: &Path) -> &Path {
    let jobs = workspace.ancestors().nth(2).and_then(Path::to_str);
    jobs.and_then(|jobs| jobs.strip_suffix("-jobs")).map(Path::new).filter(|it| it.is_file()).unwrap_or(workspace)
}
