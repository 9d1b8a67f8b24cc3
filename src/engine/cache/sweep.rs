//! A replay's strategy at many thresholds, and with the queries in other orders.

use super::judge::{Counts, Judge, Queries};
use super::memo::Vectors;
use super::replay::Replay;
use super::simulate::Decision;
use crate::engine::Result;
use crate::engine::error::refuse;
use crate::engine::progress::Progress;
use crate::engine::store::Workspace;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

/// The decisions of a sweep are held in memory, so all its orders together have at most so many queries.
const MOST_IN_OTHER_ORDERS: usize = 500_000;

pub struct Sweep {
    /// Rising.
    pub thresholds: Vec<f64>,
    /// For each threshold, with the queries in the set's order.
    pub decisions: Vec<Vec<Decision>>,
    /// The same for each other order.
    shuffled: Vec<Vec<Vec<Decision>>>,
}

/// What came of one threshold.
#[derive(Clone, Debug, PartialEq)]
pub struct Level {
    pub threshold: f64,
    pub counts: Counts,
    /// In each other order.
    pub shuffled: Vec<Counts>,
}

impl Level {
    /// The least and the most of a figure over the other orders.
    pub fn spread(&self, figure: impl Fn(Counts) -> Option<f64>) -> Option<(f64, f64)> {
        self.shuffled
            .iter()
            .filter_map(|&counts| figure(counts))
            .map(|value| (value, value))
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
    }
}

impl Replay {
    /// How many other orders cost little. With a cross-encoder, each would need new scores.
    pub fn cheap_orders(&self, queries: usize) -> usize {
        if self.facts.simulated.as_ref().is_some_and(|it| it.scorer.is_none()) {
            (70_000 / queries.max(1)).min(20)
        } else {
            0
        }
    }

    /// Hundredths from 0.3, and thousandths near 1, where the cosines of some encoders crowd. For a
    /// cross-encoder, fifty steps over its range. The replay's own threshold is always among them.
    pub fn thresholds(&self, workspace: &Workspace) -> Result<Vec<f64>> {
        let simulated = self.simulated()?;
        let mut thresholds: Vec<_> = match simulated.scorer {
            None => {
                (300..990).step_by(10).chain(990..=1000).map(|thousandths| f64::from(thousandths) / 1000.0).collect()
            }
            Some(_) => {
                let scores =
                    self.decisions(workspace)?.into_iter().filter_map(|decision| decision.score.map(f64::from));
                let (low, high) =
                    scores.fold((0.0, 1.0), |(low, high), score| (score.floor().min(low), score.ceil().max(high)));
                (0..=50).map(|step| (100.0 * low + 2.0 * f64::from(step) * (high - low)).round() / 100.0).collect()
            }
        };
        thresholds.push(simulated.threshold);
        thresholds.sort_by(f64::total_cmp);
        thresholds.dedup();
        Ok(thresholds)
    }
}

impl Sweep {
    /// Needs no encoder. A cross-encoder is loaded if some threshold leads to a pair that it has not scored.
    pub fn run(
        workspace: &Workspace,
        replay: &Replay,
        queries: &Queries,
        thresholds: Vec<f64>,
        (orders, seed): (usize, u64),
        progress: &Progress,
    ) -> Result<Self> {
        let (simulated, size) = (replay.simulated()?, queries.all.len());
        if orders > MOST_IN_OTHER_ORDERS / size {
            refuse!("a set of this size can be replayed in at most {} other orders", MOST_IN_OTHER_ORDERS / size);
        }
        let (mut all, mut random) =
            (vec![(0..size as u32).collect::<Vec<_>>(); 1 + orders], ChaCha8Rng::seed_from_u64(seed));
        all[1..].iter_mut().for_each(|order| order.shuffle(&mut random));
        let vectors = Vectors::load(workspace, &simulated.embedder, &queries.all)?;
        let mut shuffled = simulated.run(workspace, (queries, &vectors), (&all, &thresholds), None, progress)?;
        Ok(Self { thresholds, decisions: shuffled.remove(0), shuffled })
    }

    /// The counts at each threshold.
    pub fn levels(&self, judge: &Judge) -> Vec<Level> {
        let level = |(at, &threshold): (usize, &f64)| {
            let shuffled = self.shuffled.iter().map(|order| judge.counts(&order[at])).collect();
            Level { threshold, counts: judge.counts(&self.decisions[at]), shuffled }
        };
        self.thresholds.par_iter().enumerate().map(level).collect()
    }
}
