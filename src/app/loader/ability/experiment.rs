//! An experiment as far as it has got, and what is made of it.

use crate::app::loader::Same;
use crate::engine::Result;
use crate::engine::ability::pass::Ending;
use crate::engine::ability::results::{Results, Score};
use crate::engine::ability::route;
use crate::engine::ability::state::Mode;
use crate::engine::report::chart::Chart;
use crate::engine::report::figure::Figure;
use crate::engine::report::table::Table;
use crate::engine::store::Workspace;
use crate::engine::store::runs::{Run, Status};
use std::sync::Arc;
use std::time::Instant;

/// Following a running experiment takes no more than one part in so many of a core.
const REST: u32 = 10;

#[derive(Clone, Copy)]
pub struct Tally {
    pub score: Score,
    pub planned: usize,
    /// Those that are done, and those under way.
    pub begun: usize,
}

pub struct Experiment {
    pub results: Results,
    pub runs: Vec<Run>,
    pub labels: Vec<String>,
    pub arms: Vec<String>,
    pub done: usize,
    pub successes: usize,
    pub planned: usize,
    /// Subject by subject.
    tallies: Vec<Option<Tally>>,
    /// The mode that was asked for, and the workspace's version at the time.
    basis: (Option<Mode>, i64),
    rests_until: Instant,
}

impl Experiment {
    /// Gives `old`, which is of the same runs, unless it is out of date.
    pub(super) fn renew(
        old: Option<Arc<Self>>,
        workspace: &Workspace,
        ids: &[i64],
        mode: Option<Mode>,
    ) -> Result<Arc<Self>> {
        let (began, version) = (Instant::now(), workspace.data_version()?);
        let runs = ids.iter().map(|&id| workspace.run(id)).collect::<Result<Vec<_>>>()?;
        let states = |runs: &[Run]| runs.iter().map(|run| (run.status, run.finished)).collect::<Vec<_>>();
        let holds = |old: &Arc<Self>| {
            let is_quiet = !old.is_running() || old.basis.1 == version || began < old.rests_until;
            is_quiet && old.basis.0 == mode && states(&old.runs) == states(&runs)
        };
        if let Some(old) = old.filter(holds) {
            return Ok(old);
        }
        let mut results = Results::load(workspace, ids)?;
        results.mode = mode.unwrap_or(results.mode);
        let tally = |(arm, subject)| {
            let cell = results.cell(arm, subject)?;
            Some(Tally { score: results.score(arm, subject), planned: cell.planned, begun: cell.attempts.len() })
        };
        let places = (0..results.subjects.len()).flat_map(|at| (0..results.arms.len()).map(move |arm| (arm, at)));
        let tallies: Vec<_> = places.map(tally).collect();
        let sum = |figure: fn(&Tally) -> usize| tallies.iter().flatten().map(figure).sum();
        Ok(Arc::new(Self {
            labels: results.labels(),
            arms: results.arms.iter().map(|arm| arm.name.clone()).collect(),
            done: sum(|it| it.score.attempts),
            successes: sum(|it| it.score.successes),
            planned: sum(|it| it.planned),
            basis: (mode, version),
            rests_until: began + REST * began.elapsed(),
            results,
            runs,
            tallies,
        }))
    }

    pub fn is_running(&self) -> bool {
        self.runs.iter().any(|run| run.status == Status::Running)
    }

    /// One that can be resumed.
    pub fn stopped(&self) -> Option<&Run> {
        self.runs.iter().find(|run| !matches!(run.status, Status::Running | Status::Done))
    }

    pub fn tally(&self, subject: usize, arm: usize) -> Option<&Tally> {
        self.tallies[subject * self.arms.len() + arm].as_ref()
    }
}

pub struct Report {
    pub of: Same<Experiment>,
    pub success: Figure,
    pub causes: (Chart, Vec<Ending>),
    pub survival: Chart,
    /// By model and by subject; the wins, the causes, the repairs, and the passes survived.
    pub tables: [Arc<Table>; 6],
}

impl Report {
    pub(super) fn of(experiment: &Arc<Experiment>) -> Self {
        let results = &experiment.results;
        let (success, causes, survival) = (results.success_figure(), results.causes_chart(), results.survival_chart());
        let tables = [
            success.data.clone(),
            results.by_subject_table(),
            results.wins_table(),
            causes.data.clone(),
            results.repairs_table(),
            survival.data.clone(),
        ];
        let causes = (causes, results.causes());
        Self { of: Same(experiment.clone()), success, causes, survival, tables: tables.map(Arc::new) }
    }
}

/// A routing run. Its table has a row for each of its subjects.
pub struct Routed {
    pub run: i64,
    pub experiment: Arc<Experiment>,
    pub table: Arc<Table>,
}

impl Routed {
    pub(super) fn renew(old: Option<Arc<Self>>, workspace: &Workspace, run: i64) -> Result<Arc<Self>> {
        let old = old.filter(|it| it.run == run);
        let experiment = Experiment::renew(old.as_ref().map(|it| it.experiment.clone()), workspace, &[run], None)?;
        match old.filter(|it| Arc::ptr_eq(&it.experiment, &experiment)) {
            Some(old) => Ok(old),
            None => {
                Ok(Self { run, experiment, table: route::table(&route::routes(workspace, Some(run))?).into() }.into())
            }
        }
    }
}
