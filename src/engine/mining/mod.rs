//! Mines test, focal method and summary triples from Java projects.

pub mod loose;
pub mod sample;
pub mod search;
pub mod silent;
pub mod stored;
pub mod triple;
pub mod words;

mod discover;
mod link;
mod project;
mod save;
mod suite;
#[cfg(test)]
mod tests;
mod trace;

pub use discover::{BUILD_FILES, Skipped, is_build_output, java_files, list, read_source, relative};
pub use link::Preset;
pub use suite::is_test_file;

use super::error::refuse;
use super::java::parse;
use super::progress::Progress;
use super::report::count;
use super::run::{Outcome, flag};
use super::shard::Shard;
use super::store::Workspace;
use super::{Error, Result};
use project::{Input, Mined};
use serde::{Deserialize, Serialize};
use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::mpsc;
use std::time::{Duration, Instant};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct MineRequest {
    pub folders: Vec<PathBuf>,
    /// Also mine the project that is built into the program.
    pub sample: bool,
    pub preset: Preset,
    /// Its unit is a project.
    #[serde(skip_serializing_if = "Shard::is_whole")]
    pub shard: Shard,
}

impl MineRequest {
    pub fn arguments(&self) -> Vec<String> {
        let folders = self.folders.iter().map(|folder| folder.to_string_lossy().into_owned()).collect();
        let sample = self.sample.then(|| "--sample".into()).into_iter().collect();
        let preset = flag("preset", (self.preset != Preset::Default).then_some(self.preset));
        [vec!["mine".into()], folders, sample, preset, self.shard.arguments()].concat()
    }

    /// Sorting by this puts projects in the order in which they are mined: folder by folder, with the files that are in
    /// no project last in each, and then the sample.
    pub fn place_of(&self, root: &str) -> (usize, bool, PathBuf) {
        let root = PathBuf::from(root);
        let after = self.folders.partition_point(|folder| *folder <= root);
        (after.wrapping_sub(1), self.folders[..after].last() == Some(&root), root)
    }

    /// Makes the folders absolute, and drops those that another already covers.
    pub fn settle(&mut self) -> Result<()> {
        for folder in &mut self.folders {
            *folder = std::fs::canonicalize(&folder).map_err(Error::at(folder))?;
            if !folder.is_dir() {
                refuse!("{} is a file; give the folder of the project that holds it", folder.display());
            }
        }
        self.folders.sort();
        self.folders.dedup_by(|inner, outer| inner.starts_with(outer));
        Ok(())
    }
}

/// Finished projects are committed at least this often, and when they hold this many triples.
/// Small ones share a transaction, since each costs a sync.
const COMMIT_INTERVAL: Duration = Duration::from_millis(500);
const COMMIT_TRIPLES: usize = 10_000;

/// Mines the projects that `run` has not stored yet.
pub fn mine(workspace: &Workspace, run: i64, request: &MineRequest, progress: &Progress) -> Result<Outcome> {
    progress.set_activity("Looking for projects");
    let folders = request.folders.iter().flat_map(|folder| discover::projects(folder)).map(Input::Folder);
    let all: Vec<_> = folders.chain(request.sample.then_some(Input::Sample)).collect();
    // A shard reads only its own projects, so what shards have in common is the list.
    let list = blake3::hash(all.iter().map(|input| input.root() + "\0").collect::<String>().as_bytes());
    let mut inputs: Vec<_> = request.shard.pick(all).collect();
    let share = 1.0 / inputs.len().max(1) as f64;
    let stored: rustc_hash::FxHashSet<_> =
        stored::projects(workspace, run)?.into_iter().map(|project| project.root).collect();
    inputs.retain(|input| !stored.contains(&input.root()));
    progress.advance(share * stored.len() as f64);

    let (mut batch, mut committed) = (Vec::new(), Instant::now());
    let result = mine_each(&inputs, request.preset, progress, share, |input, mined| {
        if mined.file_count + mined.skipped.len() > 0 {
            batch.push((input, mined));
        }
        let triples: usize = batch.iter().map(|(_, mined)| mined.triple_count).sum();
        if committed.elapsed() >= COMMIT_INTERVAL || triples >= COMMIT_TRIPLES {
            save::save(workspace, run, &std::mem::take(&mut batch))?;
            committed = Instant::now();
        }
        Ok(())
    });
    save::save(workspace, run, &batch)?;
    result?;
    let outcome = outcome(workspace, run, request)?;
    Ok(if request.shard.is_whole() { outcome } else { Outcome { inputs: list.to_hex().to_string(), ..outcome } })
}

/// Mines on all cores, and hands each project to `store` in order, on this thread. Only a few
/// projects are under way at once, so memory follows the largest and not their number.
fn mine_each<'i>(
    inputs: &'i [Input],
    preset: Preset,
    progress: &Progress,
    share: f64,
    mut store: impl FnMut(&'i Input, Mined) -> Result<()>,
) -> Result<()> {
    let pool = parse::threads()?;
    pool.in_place_scope_fifo(|scope| {
        let mut starts = inputs.iter().map(|input| {
            let (sender, receiver) = mpsc::channel();
            scope.spawn_fifo(move |_| _ = sender.send(or_skipped(|| project::mine(input, preset, progress, share))));
            (input, receiver)
        });
        let mut under_way: VecDeque<_> = starts.by_ref().take(pool.current_num_threads() + 1).collect();
        while let Some((input, receiver)) = under_way.pop_front() {
            progress.set_activity(input.name());
            let mined = receiver.recv().map_err(std::io::Error::other)??;
            under_way.extend(starts.next());
            store(input, mined)?;
        }
        Ok(())
    })
}

/// Among thousands of projects one may meet a defect of ours, which must not keep the run from ever finishing.
fn or_skipped(mine: impl FnOnce() -> Result<Mined>) -> Result<Mined> {
    match std::panic::catch_unwind(std::panic::AssertUnwindSafe(mine)) {
        Ok(mined) => mined,
        Err(panic) if cfg!(test) => std::panic::resume_unwind(panic),
        Err(_) => {
            let reason = "the whole project, since it met a defect in testloom; please report that".into();
            Ok(Mined { skipped: vec![Skipped { path: String::new(), reason }], ..Mined::default() })
        }
    }
}

pub fn outcome(workspace: &Workspace, run: i64, request: &MineRequest) -> Result<Outcome> {
    let (projects, problems) = (stored::projects(workspace, run)?, stored::problems(workspace, run)?);
    if projects.is_empty() && request.shard.is_whole() {
        let folders: Vec<_> = request.folders.iter().map(|folder| folder.to_string_lossy()).collect();
        refuse!("there are no Java files under {}", folders.join(" or "));
    }
    let total = |of: fn(&stored::Project) -> usize| projects.iter().map(of).sum::<usize>();
    let (files, tests) = (total(|it| it.files), total(|it| it.tests.len()));
    let (linked, triples) = (total(|it| it.linked), total(|it| it.triples.len()));
    let skipped = problems.iter().filter(|problem| problem.skipped).count();
    let mut inputs = blake3::Hasher::new();
    projects.iter().for_each(|project| _ = inputs.update(project.inputs.as_bytes()));
    Ok(Outcome {
        inputs: inputs.finalize().to_hex().to_string(),
        figures: serde_json::json!({
            "projects": projects.len(), "files": files, "skipped": skipped, "partial": problems.len() - skipped,
            "tests": tests, "linked": linked, "triples": triples,
        }),
        message: format!(
            "Mined {} from {} ({} linked) in {}{}.",
            count(triples, "triple"),
            count(tests, "test"),
            super::report::grouped(linked),
            count(files, "file"),
            if skipped > 0 { format!("; {skipped} skipped") } else { String::new() },
        ),
    })
}
