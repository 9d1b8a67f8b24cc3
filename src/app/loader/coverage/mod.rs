//! Reads for the Coverage screen. A finished run never changes, so each part is kept until another run is shown.

mod compared;
mod patch;
mod proposals;
mod searches;
mod suite;

pub use compared::Compared;
pub use patch::PatchLine;
pub use proposals::Proposals;
pub use searches::{Chosen, Search, Searches};
pub use suite::{Source, Suite};

use super::thread::Wanted;
use crate::app::action::CoverageTab;
use crate::engine::Result;
use crate::engine::progress::Progress;
use crate::engine::run::Request;
use crate::engine::search::results::Clock;
use crate::engine::store::Workspace;
use crate::engine::store::runs::Status;
use std::sync::Arc;

#[derive(Clone, Default, PartialEq)]
pub struct Wish {
    /// Each of these runs is the newest of its kind unless given.
    pub suite: Option<i64>,
    pub proposals: Option<i64>,
    pub tab: CoverageTab,
    /// The place of the file whose source is shown.
    pub file: usize,
    pub search: Chosen,
    pub clock: Clock,
    /// The configurations to compare, and the one subject of their curves.
    pub pair: Vec<String>,
    pub subject: Option<String>,
}

#[derive(Clone, Default)]
pub struct Loaded {
    pub is_read: bool,
    /// The finished runs of each kind, newest first, with their names.
    pub suite_runs: Vec<(i64, String)>,
    pub proposal_runs: Vec<(i64, String)>,
    pub suite: Option<Arc<Suite>>,
    pub source: Option<Arc<Source>>,
    pub proposals: Option<Arc<Proposals>>,
    /// How the newest run of searches stands.
    pub searching: Option<Status>,
    /// `None` until a tab has asked for them.
    pub searches: Option<Searches>,
}

fn chosen(runs: &[(i64, String)], wanted: Option<i64>) -> Option<i64> {
    runs.iter().find(|run| Some(run.0) == wanted).or(runs.first()).map(|run| run.0)
}

impl Wanted for Wish {
    type Loaded = Loaded;

    fn read(&self, workspace: &Workspace, _: &Progress, loaded: &mut Loaded, _: &dyn Fn(&Loaded)) -> Result<()> {
        let mut proposing = Vec::new();
        (loaded.is_read, loaded.suite_runs, loaded.proposal_runs) = (true, Vec::new(), Vec::new());
        let runs = workspace.runs()?;
        loaded.searching = runs.iter().find(|run| run.kind == "search").map(|run| run.status);
        for run in runs.iter().filter(|run| run.status == Status::Done) {
            let named = |project: String| (run.id, format!("Run {} · {project}", run.id));
            match Request::of(run) {
                Ok(Request::Suite(request)) => loaded.suite_runs.push(named(request.origin.name())),
                Ok(Request::Propose(request)) => {
                    loaded.proposal_runs.push(named(request.origin.name()));
                    proposing.push((run.id, *request));
                }
                _ => {}
            }
        }
        if matches!(self.tab, CoverageTab::Searches | CoverageTab::Compare) {
            let searches = loaded.searches.get_or_insert_default();
            searches.refresh(workspace)?;
            if self.tab == CoverageTab::Searches {
                return searches.show(workspace, self.search, self.clock);
            }
            searches.compare(&self.pair, self.subject.as_deref(), self.clock);
            return Ok(());
        }
        if self.tab == CoverageTab::Proposals {
            let run = chosen(&loaded.proposal_runs, self.proposals);
            let newest = proposing.first().map(|it| it.0);
            // A newer run may have written over the patch.
            loaded.proposals.take_if(|it| (Some(it.run), Some(it.newest)) != (run, newest));
            if let Some(at) = proposing.iter().position(|it| Some(it.0) == run).filter(|_| loaded.proposals.is_none()) {
                loaded.proposals = Some(Proposals::read(workspace, &proposing, at)?.into());
            }
            return Ok(());
        }
        let Some(run) = chosen(&loaded.suite_runs, self.suite) else { return Ok(()) };
        let suite = match loaded.suite.clone().filter(|it| it.run == run) {
            Some(suite) => suite,
            None => {
                (loaded.suite, loaded.source) = (None, None);
                loaded.suite.insert(Suite::read(workspace, run)?.into()).clone()
            }
        };
        if self.file < suite.files.len() && loaded.source.as_ref().is_none_or(|it| it.file != self.file) {
            loaded.source = Some(Source::read(workspace, &suite, self.file)?.into());
        }
        Ok(())
    }
}
