//! The query set and the replay that a table or a figure is about.

use super::{FigureName, TableName};
use crate::engine::Result;
use crate::engine::cache::calibrate::Calibration;
use crate::engine::cache::judge::{Judge, Queries};
use crate::engine::cache::replay::Replay;
use crate::engine::cache::review::QueryReview;
use crate::engine::cache::set::QuerySet;
use crate::engine::cache::sweep::Sweep;
use crate::engine::cache::tables;
use crate::engine::error::refuse;
use crate::engine::progress::Progress;
use crate::engine::report::chart::Chart;
use crate::engine::report::table::Table;
use crate::engine::run::flag;
use crate::engine::store::Workspace;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct CacheScope {
    /// Each is the newest unless given.
    pub set: Option<String>,
    pub replay: Option<String>,
    /// In place of the replay's own.
    pub threshold: Option<f64>,
    /// How many other orders of the queries to replay; as many as cost little unless given.
    pub orders: Option<usize>,
    /// Only the hits that a calibration to this limit wants labelled.
    pub queue: Option<f64>,
}

/// What a table or a figure is made from.
pub struct Source<'a> {
    pub scope: &'a CacheScope,
    pub workspace: &'a Workspace,
    pub labeller: Option<&'a str>,
    pub seed: u64,
    pub progress: &'a Progress,
}

impl CacheScope {
    pub(super) fn arguments(&self) -> Vec<String> {
        [
            flag("set", self.set.as_ref()),
            flag("replay", self.replay.as_ref()),
            flag("threshold", self.threshold),
            flag("orders", self.orders),
            flag("queue", self.queue),
        ]
        .concat()
    }

    /// Refuses what would have no effect on a table.
    pub(super) fn check(&self, table: TableName) -> Result<()> {
        use TableName::*;
        let at_one_threshold = matches!(table, Hits | Decisions | HitsByKind | BestScores);
        for (is_given, applies, name) in [
            (self.set.is_some(), table.is_of_set() || matches!(table, Funnel | FunnelItems), "set"),
            (self.replay.is_some(), at_one_threshold || table == Thresholds, "replay"),
            (self.threshold.is_some(), at_one_threshold && self.queue.is_none(), "threshold"),
            (self.orders.is_some(), table == Thresholds, "orders"),
            (self.queue.is_some(), table == Hits, "queue"),
        ] {
            if is_given && !applies {
                refuse!("--{name} does not apply to {table}{}", if table == Hits { " with --queue" } else { "" });
            }
        }
        if self.threshold.is_some_and(|threshold| !threshold.is_finite()) {
            refuse!("a threshold is a number, such as 0.9");
        }
        Ok(())
    }
}

impl Source<'_> {
    fn set(&self) -> Result<QuerySet> {
        QuerySet::find(self.workspace, self.scope.set.as_deref())
    }

    pub(super) fn review(&self) -> Result<QueryReview> {
        QueryReview::draw(self.workspace, &self.set()?, self.seed)
    }

    fn with_replay<T>(&self, work: impl FnOnce(&Judge, &Replay) -> Result<T>) -> Result<T> {
        let set = self.set()?;
        let replay = Replay::find(self.workspace, &set, self.scope.replay.as_deref())?;
        work(&Judge::load(self.workspace, &Queries::new(set.queries(self.workspace)?), self.labeller)?, &replay)
    }

    fn sweep(&self, judge: &Judge, replay: &Replay, thresholds: Vec<f64>, orders: usize) -> Result<Sweep> {
        Sweep::run(self.workspace, replay, judge.queries, thresholds, (orders, self.seed), self.progress)
    }

    fn decisions(&self, judge: &Judge, replay: &Replay) -> Result<Vec<crate::engine::cache::simulate::Decision>> {
        match self.scope.threshold {
            Some(threshold) => Ok(self.sweep(judge, replay, vec![threshold], 0)?.decisions.remove(0)),
            None => replay.decisions(self.workspace),
        }
    }

    pub fn calibration(&self, max_error: f64) -> Result<Calibration> {
        self.with_replay(|judge, replay| {
            Calibration::of(&self.sweep(judge, replay, replay.thresholds(self.workspace)?, 0)?, judge, max_error)
        })
    }

    pub(super) fn chart(&self, figure: FigureName) -> Result<Chart> {
        self.with_replay(|judge, replay| {
            let levels = || {
                let orders = self.scope.orders.unwrap_or(replay.cheap_orders(judge.queries.all.len()));
                self.sweep(judge, replay, replay.thresholds(self.workspace)?, orders).map(|sweep| sweep.levels(judge))
            };
            Ok(match figure {
                FigureName::Thresholds => tables::rates_chart(&levels()?),
                FigureName::TradeOff => tables::trade_off_chart(&levels()?).0,
                FigureName::HitsByKind => judge.kinds_chart(&self.decisions(judge, replay)?),
                _ => judge.histogram(&self.decisions(judge, replay)?).chart,
            })
        })
    }

    pub fn table(&self, table: TableName) -> Result<Table> {
        let workspace = self.workspace;
        Ok(match table {
            TableName::QuerySets => tables::sets(&QuerySet::all(workspace)?),
            TableName::Queries => tables::queries(&self.set()?.queries(workspace)?),
            TableName::Replays => self.with_replay(|judge, _| {
                let all = Replay::all(workspace, &self.set()?)?;
                let counts = all.iter().map(|replay| Ok(judge.counts(&replay.decisions(workspace)?)));
                Ok(tables::replays(all.iter().zip(counts.collect::<Result<Vec<_>>>()?)))
            })?,
            TableName::Thresholds => self.chart(FigureName::Thresholds)?.data,
            TableName::HitsByKind => self.chart(FigureName::HitsByKind)?.data,
            TableName::BestScores => self.chart(FigureName::BestScores)?.data,
            _ => self.with_replay(|judge, replay| {
                let (decisions, places) = match self.scope.queue {
                    Some(max_error) => {
                        let mut sweep = self.sweep(judge, replay, replay.thresholds(workspace)?, 0)?;
                        let need = Calibration::of(&sweep, judge, max_error)?.need;
                        need.map(|need| (sweep.decisions.remove(need.level), need.queue)).unwrap_or_default()
                    }
                    None => {
                        let decisions = self.decisions(judge, replay)?;
                        let places = (0..decisions.len())
                            .filter(|&at| decisions[at].hit || table == TableName::Decisions)
                            .collect();
                        (decisions, places)
                    }
                };
                Ok(Table {
                    columns: tables::DECISIONS,
                    rows: places.into_iter().map(|at| judge.row(replay, at, &decisions[at])).collect(),
                })
            })?,
        })
    }
}
