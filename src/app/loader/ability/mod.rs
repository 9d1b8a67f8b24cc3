//! Reads for the Ability screen. The analysis and the router have threads of their own, so a transcript never waits
//! for them.

mod analysed;
mod attempts;
mod experiment;
mod measured;

pub use analysed::{Analysed, Brought, Data, Evaluated};
pub use attempts::{Class, Listing, Said, Selection};
pub use experiment::{Experiment, Report, Routed, Tally};
pub use measured::Measured;

use super::thread::Wanted;
use super::{Inquiry, Loader, Same};
use crate::app::action::AbilityTab;
use crate::engine::Result;
use crate::engine::ability::analysis::Settings;
use crate::engine::ability::experiment::ExperimentRequest;
use crate::engine::ability::pass::Place;
use crate::engine::ability::router::Target;
use crate::engine::ability::state::Mode;
use crate::engine::ability::{results, route, stored};
use crate::engine::metrics;
use crate::engine::progress::Progress;
use crate::engine::report::count;
use crate::engine::store::Workspace;
use std::path::Path;
use std::sync::Arc;

pub struct Readers {
    pub loader: Loader<Wish>,
    pub analysis: Inquiry<(Data, Settings), Analysed>,
    pub evaluation: Inquiry<(Same<Experiment>, Target), Evaluated>,
}

impl Readers {
    pub fn new(workspace: &Path) -> Self {
        Self { loader: Loader::new(workspace), analysis: Inquiry::default(), evaluation: Inquiry::default() }
    }

    pub fn poll(&mut self) {
        self.loader.poll();
        self.analysis.poll();
        self.evaluation.poll();
    }

    pub fn is_busy(&self) -> bool {
        self.loader.is_busy() || self.analysis.is_busy() || self.evaluation.is_busy()
    }
}

/// What stands in front of a tab, until the user goes back.
#[derive(Clone, Copy, PartialEq)]
pub enum Opened {
    Attempts(Selection),
    /// Of the routing run, or else of the experiment.
    Class {
        routed: bool,
        subject: usize,
    },
    /// Of the table that the user brought.
    Row(usize),
}

#[derive(Clone, Default, PartialEq)]
pub struct Wish {
    /// The experiments to pool. These runs are the newest of their kinds unless given.
    pub runs: Vec<i64>,
    pub routing: Option<i64>,
    pub metrics: Option<i64>,
    pub mode: Option<Mode>,
    pub tab: AbilityTab,
    pub opened: Option<Opened>,
    /// The one under the cursor.
    pub attempt: Option<Place>,
    /// How often the user has asked for everything to be read again.
    pub refreshed: u32,
}

#[derive(Clone, Default)]
pub struct Loaded {
    pub is_read: bool,
    /// The runs of each kind that have something to show, newest first, with their names.
    pub experiments: Vec<(i64, String)>,
    pub routings: Vec<(i64, String)>,
    pub measurings: Vec<(i64, String)>,
    /// That of the newest experiment, even if it never began.
    pub last: Option<Arc<ExperimentRequest>>,
    pub experiment: Option<Arc<Experiment>>,
    pub report: Option<Arc<Report>>,
    pub routed: Option<Arc<Routed>>,
    pub measured: Option<Arc<Measured>>,
    pub listing: Option<Arc<Listing>>,
    pub transcripts: Option<(Place, Arc<[Said]>)>,
    pub class: Option<Arc<Class>>,
    refreshed: u32,
}

impl Loaded {
    /// The routing run's attempts, or else the experiment's.
    pub fn of(&self, routed: bool) -> Option<&Arc<Experiment>> {
        if routed { self.routed.as_ref().map(|it| &it.experiment) } else { self.experiment.as_ref() }
    }

    fn list_experiments(&mut self, workspace: &Workspace) -> Result<()> {
        let (all, mut begun) = (results::experiments(workspace)?, Vec::new());
        for (run, request) in &all {
            if self.experiments.iter().any(|it| it.0 == run.id) || !stored::subjects(workspace, run.id)?.is_empty() {
                let (project, models) = (request.origin.name(), count(request.models.len(), "model"));
                begun.push((run.id, format!("Run {} · {project} · {models}", run.id)));
            }
        }
        (self.experiments, self.last) = (begun, all.into_iter().next().map(|(_, request)| request.into()));
        Ok(())
    }
}

fn chosen(runs: &[(i64, String)], wanted: Option<i64>) -> Option<i64> {
    runs.iter().find(|run| Some(run.0) == wanted).or(runs.first()).map(|run| run.0)
}

impl Wanted for Wish {
    type Loaded = Loaded;

    fn read(&self, workspace: &Workspace, _: &Progress, loaded: &mut Loaded, preview: &dyn Fn(&Loaded)) -> Result<()> {
        if self.refreshed != loaded.refreshed {
            *loaded = Loaded { refreshed: self.refreshed, ..Loaded::default() };
        }
        loaded.list_experiments(workspace)?;
        let mut runs: Vec<_> = loaded.experiments.iter().map(|it| it.0).filter(|it| self.runs.contains(it)).collect();
        runs.extend(chosen(&loaded.experiments, None).filter(|_| runs.is_empty()));
        runs.sort_unstable();
        let old = loaded.experiment.take().filter(|it| it.results.runs == runs);
        if !std::mem::replace(&mut loaded.is_read, true) && !runs.is_empty() {
            preview(loaded);
        }
        if !runs.is_empty() {
            loaded.experiment = Some(Experiment::renew(old, workspace, &runs, self.mode)?);
        }
        match self.tab {
            AbilityTab::Results => {
                let kept =
                    loaded.report.take().filter(|it| Some(&it.of) == loaded.experiment.clone().map(Same).as_ref());
                loaded.report = kept.or_else(|| Some(Report::of(loaded.experiment.as_ref()?).into()));
            }
            AbilityTab::Router => {
                loaded.routings = route::runs(workspace)?.into_iter().map(|run| (run, format!("Run {run}"))).collect();
                let (run, old) = (chosen(&loaded.routings, self.routing), loaded.routed.take());
                loaded.routed = run.map(|run| Routed::renew(old, workspace, run)).transpose()?;
            }
            AbilityTab::Metrics => {
                let named = |run| Ok((run, measured::name(&workspace.run(run)?)));
                loaded.measurings = metrics::stored::runs(workspace)?.into_iter().map(named).collect::<Result<_>>()?;
                let run = chosen(&loaded.measurings, self.metrics);
                loaded.measured.take_if(|it| Some(it.run) != run);
                if let Some(run) = run.filter(|_| loaded.measured.is_none()) {
                    preview(loaded);
                    loaded.measured = Some(Measured::read(workspace, run)?.into());
                }
            }
            AbilityTab::Grid | AbilityTab::Correlations => {}
        }
        self.read_opened(workspace, loaded)
    }
}

impl Wish {
    fn read_opened(&self, workspace: &Workspace, loaded: &mut Loaded) -> Result<()> {
        match self.opened {
            Some(Opened::Attempts(selection)) => {
                let Some(of) = loaded.of(selection.routed).cloned().map(Same) else { return Ok(()) };
                loaded.listing.take_if(|it| (it.selection, &it.of) != (selection, &of));
                loaded.listing.get_or_insert_with(|| Listing::of(of, selection).into());
                if let Some(place) = self.attempt {
                    let old = loaded.transcripts.take().filter(|it| it.0 == place);
                    let old = old.as_ref().map_or(&[][..], |it| &it.1);
                    loaded.transcripts = Some((place, Said::read(workspace, place, old)?));
                }
            }
            Some(Opened::Class { routed, subject }) => {
                let stored_as = loaded.of(routed).and_then(|it| it.results.sources.get(subject).copied());
                loaded.class.take_if(|it| Some(it.stored_as) != stored_as);
                if let Some(stored_as) = stored_as.filter(|_| loaded.class.is_none()) {
                    let source = stored::source(workspace, stored_as.0, stored_as.1)?.into();
                    loaded.class = Some(Class { stored_as, source }.into());
                }
            }
            Some(Opened::Row(_)) | None => {}
        }
        Ok(())
    }
}
