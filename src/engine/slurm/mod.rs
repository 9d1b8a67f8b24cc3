//! Runs a request's shards as a Slurm job array, each into a workspace of its own, and then merges them.
//!
//! A job is a folder that all the nodes share. No two hosts ever have one of its workspaces open, so what is done is told
//! by marker files, and not by looking inside.

mod scheduler;
mod state;
mod work;

pub use scheduler::Resources;
pub use state::{Stage, State};

use super::assertion::dataset::Dataset;
use super::error::refuse;
use super::merge::{self, Source};
use super::progress::Progress;
use super::report::write_atomically;
use super::run::{Request, shell_words};
use super::shard::ranges;
use super::store::runs::Run;
use super::store::{Workspace, jobs_folder, to_json};
use super::{Error, Result};
use serde::{Deserialize, Serialize};
use std::fs;
use std::path::{Path, PathBuf};

const RECORD: &str = "job.json";
/// What each shard's workspace begins as, if the request reads anything from the user's.
const SEED: &str = "seed.db";

#[derive(Serialize, Deserialize)]
pub struct Job {
    #[serde(skip)]
    pub folder: PathBuf,
    pub number: u32,
    pub request: Request,
    pub shards: usize,
    pub resources: Resources,
    /// Slurm's ids, of each submission in turn.
    pub arrays: Vec<u64>,
    pub merges: Vec<u64>,
}

fn numbers(workspace: &Path) -> Vec<u32> {
    let folders = jobs_folder(workspace).read_dir().into_iter().flatten().flatten();
    let mut numbers: Vec<_> = folders.filter_map(|it| it.file_name().to_str()?.parse().ok()).collect();
    numbers.sort_unstable();
    numbers
}

impl Job {
    /// Refuses what a shard would refuse, fetches what the shards need, and submits them.
    pub fn submit(
        workspace: &Workspace,
        mut request: Request,
        (shards, resources): (usize, Resources),
        progress: &Progress,
    ) -> Result<Self> {
        scheduler::check()?;
        request.provision(workspace, progress)?;
        let number = numbers(workspace.path()).last().map_or(1, |last| last + 1);
        let (jobs, (arrays, merges)) = (jobs_folder(workspace.path()), Default::default());
        let folder = jobs.join(number.to_string());
        fs::create_dir_all(&jobs).and_then(|()| fs::create_dir(&folder)).map_err(Error::at(&folder))?;
        let mut job = Self { folder, number, request, shards, resources, arrays, merges };
        let result = job.furnish(workspace, progress).and_then(|()| job.send(&Vec::from_iter(0..shards), Vec::new()));
        if job.arrays.is_empty() {
            _ = fs::remove_dir_all(&job.folder).and_then(|()| fs::remove_dir(&jobs));
        }
        result.map(|()| job)
    }

    /// The one with this number, or the newest. The workspace is not opened.
    pub fn find(workspace: &Path, number: Option<u32>) -> Result<Self> {
        let workspace = workspace.canonicalize().map_err(Error::at(workspace))?;
        let known = numbers(&workspace);
        let Some(number) = number.or(known.last().copied()).filter(|number| known.contains(number)) else {
            refuse!("{} has no such job; `testloom slurm submit` makes one", workspace.display());
        };
        let folder = jobs_folder(&workspace).join(number.to_string());
        let record = folder.join(RECORD);
        match serde_json::from_slice(&fs::read(&record).map_err(Error::at(&record))?) {
            Ok(job) => Ok(Self { folder, ..job }),
            Err(error) => refuse!("{} cannot be read: {error}", record.display()),
        }
    }

    /// Submits the shards that failed, and a new merge. Gives their indexes.
    pub fn resubmit(&mut self, resources: Resources) -> Result<Vec<usize>> {
        let state = self.state()?;
        let failed = state.shards_at(Stage::Failed);
        if failed.is_empty() && state.merge.stage != Stage::Failed {
            refuse!("nothing of job {} has failed", self.number);
        }
        self.resources.overlay(resources);
        self.send(&failed, state.arrays)?;
        scheduler::cancel(&state.merges).map(|()| failed)
    }

    /// What the shards have done is kept for [`Self::resubmit`]. Tells whether anything was left to stop.
    pub fn cancel(&self) -> Result<bool> {
        let State { arrays, merges, .. } = self.state()?;
        let ids = [merges, arrays].concat();
        scheduler::cancel(&ids).map(|()| !ids.is_empty())
    }

    fn furnish(&self, workspace: &Workspace, progress: &Progress) -> Result<()> {
        let head =
            [std::env::current_exe()?.as_path(), "-w".as_ref(), workspace.path()].map(|it| it.to_string_lossy().into());
        let work = shell_words(head.into_iter().chain(["slurm".into(), "work".into(), self.number.to_string()]));
        // Without a plugin that confines it, a task would take every core of its node.
        let threads = "[ -z \"${SLURM_CPUS_PER_TASK-}\" ] || export RAYON_NUM_THREADS=\"$SLURM_CPUS_PER_TASK\"";
        let (folder, index) = (shell_words([self.folder.to_string_lossy().into()]), "\"$SLURM_ARRAY_TASK_ID\"");
        let shard = format!("{threads}\nexec {work} --index {index} >>{folder}/shard-{index}.log 2>&1");
        self.write("shard.sh", &format!("#!/bin/sh\n{shard}\n"))?;
        self.write("merge.sh", &format!("#!/bin/sh\nexec {work} >>{folder}/merge.log 2>&1\n"))?;
        if let Request::Predict(request) = &self.request {
            let dataset = Dataset::find(workspace, request.dataset.as_deref())?;
            let is_needed =
                |run: &Run| run.id == dataset.run || request.from.is_some() && run.dataset() == Some(&dataset.name);
            let source = Source::trusted(workspace)?.without_labels().only(is_needed);
            merge::merge(&Workspace::open(&self.folder.join(SEED))?, &[source], progress)?;
        }
        self.save()
    }

    /// The merge follows these shards and the arrays that are still `at_work`, however they end. It then refuses, if it
    /// must, and does not wait in the queue for ever.
    fn send(&mut self, shards: &[usize], mut at_work: Vec<u64>) -> Result<()> {
        let [of_shards, of_merge] = self.names();
        if !shards.is_empty() {
            let id = scheduler::submit(
                &self.folder,
                &of_shards,
                ["shard.sh", "shard-%a.log"],
                self.resources.of_array(&ranges(shards)),
            )?;
            self.arrays.push(id);
            at_work.push(id);
            self.save()?;
        }
        let after: String = at_work.iter().map(|id| format!(":{id}")).collect();
        let mut flags = self.resources.of_merge();
        flags.extend((!after.is_empty()).then(|| format!("--dependency=afterany{after}")));
        match scheduler::submit(&self.folder, &of_merge, ["merge.sh", "merge.log"], flags) {
            Ok(id) => self.merges.push(id),
            Err(error) => refuse!(
                "the merge of job {} was not submitted, though its shards were; `testloom slurm resubmit` tries again, and \
                 takes other resources. {error}",
                self.number
            ),
        }
        self.save()
    }

    /// What Slurm calls the array, and the merge.
    fn names(&self) -> [String; 2] {
        ["", "-merge"].map(|ending| format!("testloom-{}{ending}", self.number))
    }

    fn file(&self, shard: Option<usize>, extension: &str) -> PathBuf {
        self.folder.join(stem(shard)).with_extension(extension)
    }

    fn save(&self) -> Result<()> {
        self.write(RECORD, &to_json(self)?)
    }

    fn write(&self, name: &str, text: &str) -> Result<()> {
        write_atomically(&self.folder.join(name), |out| Ok(out.write_all(text.as_bytes())?))
    }
}

/// What the files of a shard, or else of the merge, are called before their extensions.
fn stem(shard: Option<usize>) -> String {
    shard.map_or("merge".into(), |index| format!("shard-{index}"))
}
