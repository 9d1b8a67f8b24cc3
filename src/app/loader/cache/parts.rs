//! What the tabs of the Cache screen draw, as plain data.

use crate::engine::Result;
use crate::engine::cache::calibrate::Calibration;
use crate::engine::cache::funnel::Funnel;
use crate::engine::cache::judge::{Counts, Judge, Outcome, Queries};
use crate::engine::cache::replay::Replay;
use crate::engine::cache::review::{QueryReview, Tally};
use crate::engine::cache::set::QuerySet;
use crate::engine::cache::simulate::Decision;
use crate::engine::cache::sweep::{Level, Sweep};
use crate::engine::cache::tables::{self, DECISIONS, Histogram};
use crate::engine::report::chart::Chart;
use crate::engine::report::figure::Figure;
use crate::engine::report::table::Table;
use crate::engine::store::Workspace;
use std::sync::Arc;

pub struct Contents {
    pub table: Arc<Table>,
    /// With the items behind each bar.
    pub funnel: Option<(Figure, Vec<Arc<Table>>)>,
}

impl Contents {
    pub(super) fn read(workspace: &Workspace, set: &QuerySet, queries: &Queries) -> Result<Self> {
        let funnel = Funnel::of(workspace, set.run)?.map(|funnel| {
            let items = funnel.steps().into_iter().map(|(step, _)| funnel.items_table(Some(step)).into());
            (funnel.figure(), items.collect())
        });
        Ok(Self { table: tables::queries(&queries.all).into(), funnel })
    }
}

pub struct Reviewed {
    pub table: Arc<Table>,
    pub tallies: [Tally; 2],
    pub figure: Figure,
}

impl Reviewed {
    pub(super) fn read(workspace: &Workspace, set: &QuerySet, labeller: &str) -> Result<Self> {
        let (review, by) = (QueryReview::draw(workspace, set, 0)?, Some(labeller));
        Ok(Self { table: review.sample_table(by).into(), tallies: review.tallies(by), figure: review.figure(by) })
    }
}

pub struct AtThreshold {
    pub counts: Counts,
    pub histogram: Histogram,
    pub kinds: Chart,
    pub kinds_table: Arc<Table>,
    /// An incorrect hit and a correct one that scores no higher: their places, and their rows.
    pub inversion: Option<([usize; 2], Table)>,
}

impl AtThreshold {
    pub(super) fn of(judge: &Judge, replay: &Replay, decisions: &[Decision]) -> Self {
        let (kinds, inversion) = (judge.kinds_chart(decisions), judge.inversion(decisions, &replay.facts.cut));
        Self {
            counts: judge.counts(decisions),
            histogram: judge.histogram(decisions),
            kinds_table: kinds.data.clone().into(),
            kinds,
            inversion: inversion.map(|places| (places, table(judge, replay, decisions, &places))),
        }
    }
}

fn table(judge: &Judge, replay: &Replay, decisions: &[Decision], places: &[usize]) -> Table {
    Table { columns: DECISIONS, rows: places.iter().map(|&at| judge.row(replay, at, &decisions[at])).collect() }
}

/// Which of a replay's queries are listed.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Listed {
    #[default]
    Hits,
    /// Those with this outcome and of this kind, as far as given.
    Only(Option<Outcome>, Option<String>),
    /// What they have in common, and their places.
    Chosen(String, Vec<usize>),
}

pub struct Listing {
    pub listed: (Listed, u32),
    pub table: Arc<Table>,
    /// The outcome of each row.
    pub outcomes: Vec<Outcome>,
    pub(super) places: Vec<usize>,
}

impl Listing {
    pub(super) fn of(
        judge: &Judge,
        replay: &Replay,
        decisions: &[Decision],
        listed: &(Listed, u32),
        places: Option<Vec<usize>>,
    ) -> Self {
        let (all, outcome) = (0..decisions.len(), |at: usize| judge.outcome(at, &decisions[at]));
        let places = places.unwrap_or_else(|| match &listed.0 {
            Listed::Hits => all.filter(|&at| decisions[at].hit).collect(),
            Listed::Only(wanted, kind) => all
                .filter(|&at| wanted.is_none_or(|wanted| outcome(at) == wanted))
                .filter(|&at| kind.as_ref().is_none_or(|kind| judge.queries.all[at].kind == *kind))
                .collect(),
            // They may have been chosen in another set, a moment ago.
            Listed::Chosen(_, places) => places.iter().copied().filter(|at| all.contains(at)).collect(),
        });
        let (table, outcomes) =
            (table(judge, replay, decisions, &places), places.iter().map(|&at| outcome(at)).collect());
        Self { listed: listed.clone(), table: table.into(), outcomes, places }
    }
}

pub struct Curves {
    pub levels: Vec<Level>,
    pub rates: Chart,
    /// With the place among `levels` of each point.
    pub trade_off: (Chart, Vec<usize>),
}

impl Curves {
    pub(super) fn of(sweep: &Sweep, judge: &Judge) -> Self {
        let levels = sweep.levels(judge);
        Self { rates: tables::rates_chart(&levels), trade_off: tables::trade_off_chart(&levels), levels }
    }
}

pub struct Calibrated {
    pub calibration: Calibration,
    /// The safe threshold in the units of real caches, by their names.
    pub settings: Vec<(&'static str, f64)>,
}

impl Calibrated {
    pub(super) fn of(sweep: &Sweep, judge: &Judge, replay: &Replay, limit: f64) -> Result<Self> {
        let (calibration, strategy) = (Calibration::of(sweep, judge, limit)?, &replay.simulated()?.strategy);
        let settings = calibration.safe.iter().flat_map(|safe| strategy.settings(safe.threshold));
        Ok(Self { settings: settings.map(|(_, name, value)| (name, value)).collect(), calibration })
    }
}
