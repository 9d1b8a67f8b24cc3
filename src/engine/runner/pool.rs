//! A project that is ready to run, and the workers that share its jobs.

use super::build::{Module, Origin, Plan, Project};
use super::jdk::Jdk;
use super::tools::Tools;
use super::{Settings, Worker};
use crate::engine::Result;
use crate::engine::java::parse::STACK_BYTES;
use crate::engine::progress::Progress;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc;
use std::time::Duration;

/// Each takes a few hundred MiB, and seconds to warm up.
const MOST_WORKERS: usize = 8;
const ITEMS_A_WORKER: usize = 8;

pub struct Runner {
    pub project: Project,
    pub jdk: Jdk,
    pub(super) tools: Tools,
    pub(super) patience: Duration,
    pub(super) mebibytes: u64,
}

impl Runner {
    /// Builds what has to be built, if that is allowed. A job gets `seconds` unless the settings say otherwise.
    pub fn prepare(
        origin: &Origin,
        settings: &Settings,
        seconds: u64,
        workspace: &Path,
        progress: &Progress,
    ) -> Result<Self> {
        settings.check(std::slice::from_ref(origin), workspace)?;
        let jdk = Jdk::find(settings.jdk.as_deref())?;
        let project = match &settings.classpath[..] {
            [] => Plan::of(origin, &jdk, workspace)?.carry_out(&jdk, progress)?,
            classpath => Project::given(origin, classpath)?,
        };
        let tools = Tools::obtain(settings.tools.as_deref(), &project, &jdk, progress)?;
        let patience = Duration::from_secs(settings.seconds.unwrap_or(seconds));
        Ok(Self { project, jdk, tools, patience, mebibytes: settings.mebibytes })
    }

    /// All that could change a job's outcome, beside the job.
    pub fn fingerprint(&self) -> String {
        let Self { project, jdk, patience, mebibytes, .. } = self;
        let facts = format!("{} {} {} {mebibytes}", project.fingerprint, jdk.version, patience.as_secs());
        blake3::hash(facts.as_bytes()).to_hex()[..16].into()
    }

    pub fn worker<'a>(&'a self, module: &'a Module, progress: &'a Progress) -> Worker<'a> {
        Worker::new(self, module, progress)
    }

    /// Works on the items with as many workers as are worth starting, and gives each result to `store` on this thread,
    /// as it comes.
    pub fn each<T: Sync, R: Send>(
        &self,
        (module, items): (&Module, &[T]),
        progress: &Progress,
        work: impl Fn(&mut Worker, &T) -> Result<R> + Sync,
        mut store: impl FnMut(&T, R) -> Result<()>,
    ) -> Result<()> {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let (next, work) = (&AtomicUsize::new(0), &work);
        std::thread::scope(|scope| {
            let (sender, results) = mpsc::channel();
            for _ in 0..cores.min(MOST_WORKERS).min(items.len().div_ceil(ITEMS_A_WORKER)) {
                let sender = sender.clone();
                std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, move || {
                    let mut worker = self.worker(module, progress);
                    let mut mine = std::iter::from_fn(|| items.get(next.fetch_add(1, Relaxed)));
                    mine.try_for_each(|item| sender.send((item, work(&mut worker, item))).ok())
                })?;
            }
            drop(sender);
            results.into_iter().try_for_each(|(item, result)| store(item, result?))
        })
    }
}
