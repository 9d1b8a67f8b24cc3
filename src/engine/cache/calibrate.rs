//! The lowest threshold at which the share of wrong hits is under a limit, with 95% confidence.

use super::judge::{Counts, Judge, Outcome};
use super::simulate::Decision;
use super::strategy::Strategy;
use super::sweep::Sweep;
use crate::engine::Result;
use crate::engine::error::refuse;
use crate::engine::report::{count, grouped};
use crate::engine::review::Standing;
use crate::engine::stats::{Evidence, most_lenient};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use rustc_hash::FxHashSet;
use serde_json::{Value, json};

#[derive(Clone, Debug, PartialEq)]
pub struct Calibration {
    pub max_error: f64,
    pub safe: Option<Safe>,
    pub need: Option<Need>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Safe {
    /// Its place in the sweep.
    pub level: usize,
    pub threshold: f64,
    pub counts: Counts,
    /// The hits that were tested, and the bound on the share of wrong ones.
    pub evidence: Evidence,
    pub bound: f64,
}

/// What it would take to show a lower threshold safe, or any, if its hits go on as they began.
#[derive(Clone, Debug, PartialEq)]
pub struct Need {
    pub level: usize,
    pub threshold: f64,
    /// The places of the queries whose hits are to be labelled, in that order.
    pub queue: Vec<usize>,
    /// How many hits the set lacks even then.
    pub more_hits: usize,
}

pub fn check_limit(max_error: f64) -> Result<()> {
    if !(max_error > 0.0 && max_error < 1.0) {
        refuse!("the limit on incorrect hits is a fraction above 0 and below 1, such as 0.05");
    }
    Ok(())
}

/// A threshold's hits in a random order that no label changes, each with whether it is wrong, if that is known.
/// Only the judged ones at its head are evidence, since people may choose to label the hits that look odd.
fn drawn(judge: &Judge, decisions: &[Decision], order: &[usize]) -> Vec<(usize, Option<bool>)> {
    let judged = |&query: &usize| {
        let entry = decisions[query].entry.filter(|_| decisions[query].hit)?;
        let is_wrong = match judge.outcome(query, &decisions[query]) {
            // A hit that a person looked at and could not call right counts against the cache.
            Outcome::UnjudgedHit => (judge.label(query, entry).0 != Standing::Unlabelled).then_some(true),
            outcome => Some(outcome == Outcome::IncorrectHit),
        };
        Some((query, is_wrong))
    };
    order.iter().filter_map(judged).collect()
}

impl Calibration {
    pub fn of(sweep: &Sweep, judge: &Judge, max_error: f64) -> Result<Self> {
        check_limit(max_error)?;
        let mut order: Vec<_> = (0..judge.queries.all.len()).collect();
        order.shuffle(&mut ChaCha8Rng::seed_from_u64(0));
        let evidence = |decisions: &Vec<Decision>| {
            let hits = drawn(judge, decisions, &order);
            let head = || hits.iter().map_while(|hit| hit.1);
            Evidence { cases: hits.len(), seen: head().count(), errors: head().filter(|&is_wrong| is_wrong).count() }
        };
        let strict_first: Vec<_> = sweep.decisions.iter().rev().map(evidence).collect();
        let (finding, level_of) = (most_lenient(&strict_first, max_error), |at: usize| strict_first.len() - 1 - at);
        let safe = finding.safe.map(|(at, bound)| {
            let level = level_of(at);
            Safe {
                level,
                threshold: sweep.thresholds[level],
                counts: judge.counts(&sweep.decisions[level]),
                evidence: strict_first[at],
                bound,
            }
        });
        let need = finding.hope.map(|(at, needed)| {
            let (level, mut asked) = (level_of(at), FxHashSet::default());
            let unjudged =
                drawn(judge, &sweep.decisions[level], &order).into_iter().take(needed).filter(|hit| hit.1.is_none());
            let is_new = |&query: &usize| {
                asked.insert(sweep.decisions[level][query].entry.map(|entry| judge.queries.hit_key(query, entry)))
            };
            let queue = unjudged.map(|hit| hit.0).filter(is_new).collect();
            Need {
                level,
                threshold: sweep.thresholds[level],
                queue,
                more_hits: needed.saturating_sub(strict_first[at].cases),
            }
        });
        Ok(Self { max_error, safe, need })
    }

    pub fn figures(&self, strategy: &Strategy) -> Value {
        let (safe, need) = (self.safe.as_ref(), self.need.as_ref());
        let settings = safe.map(|it| {
            Value::from_iter(strategy.settings(it.threshold).into_iter().map(|(key, _, value)| (key, value)))
        });
        json!({
            "threshold": safe.map(|it| it.threshold), "max_error": self.max_error, "bound": safe.map(|it| it.bound),
            "hits": safe.map(|it| it.evidence.cases), "tested_hits": safe.map(|it| it.evidence.seen),
            "wrong_hits": safe.map(|it| it.evidence.errors), "hit_rate": safe.and_then(|it| it.counts.hit_rate()),
            "settings": settings, "next_threshold": need.map(|it| it.threshold),
            "labels_needed": need.map_or(0, |it| it.queue.len()), "hits_needed": need.map_or(0, |it| it.more_hits),
        })
    }

    /// What was found.
    pub fn verdict(&self) -> String {
        let percent = |share: f64| format!("{}%", (share * 1e4).round() / 100.0);
        match &self.safe {
            Some(Safe { threshold, counts, evidence, bound, .. }) => format!(
                "Use {threshold}. With 95% confidence, at most {} of its hits are incorrect: {} of the {} tested were. It answers {} of the queries.",
                percent(*bound),
                grouped(evidence.errors),
                grouped(evidence.seen),
                percent(counts.hit_rate().unwrap_or(0.0))
            ),
            None => format!("No threshold is shown to keep incorrect hits under {}.", percent(self.max_error)),
        }
    }

    /// What to do next, unless the best threshold has been found.
    pub fn advice(&self) -> Option<String> {
        let Some(Need { threshold, queue, more_hits, .. }) = &self.need else {
            let advice = "More labels would not help. Try a cross-encoder, another encoder, or a higher limit.";
            return self.safe.is_none().then(|| advice.into());
        };
        let wants = [(queue.len(), "more label"), (*more_hits, "more hit")].into_iter().filter(|want| want.0 > 0);
        let wants: Vec<_> = wants.map(|(number, noun)| count(number, noun)).collect();
        let source = if *more_hits > 0 { ", from more queries" } else { "" };
        Some(format!("Showing {threshold} safe would take about {}{source}.", wants.join(" and ")))
    }
}
