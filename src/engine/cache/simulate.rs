//! The cache itself. It starts empty. A query whose best score reaches the threshold is a hit, and is
//! not stored; any other is stored. Of equal scores, the oldest entry wins.
//!
//! What a cache holds depends on its threshold, so each threshold has a cache of its own. They take
//! the queries side by side, and share the cosines. The search is exact.

use super::judge::Identities;
use super::memo::Vectors;
use crate::engine::Result;
use crate::engine::model::local::{best, products};
use crate::engine::progress::Progress;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::collections::VecDeque;

/// The cosines of so many queries are computed together.
const BLOCK: usize = 512;
/// A cache looks among a query's nearest earlier queries first, and goes through its entries only if it holds too few of them.
const SHORTLIST: usize = 16;

/// What a cache did with a query.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Decision {
    pub hit: bool,
    /// The place in the set of the entry that scored best, if any is known, and its score.
    pub entry: Option<u32>,
    pub score: Option<f32>,
    /// The cache held a query of the same group.
    pub had_group: bool,
}

/// Scores a query against some entries again, all named by their places in the set.
pub type Rescore<'a> = &'a mut dyn FnMut(u32, &[u32]) -> Result<Vec<f32>>;

pub struct Simulation<'a> {
    pub vectors: &'a Vectors,
    pub identities: &'a Identities,
    /// The most entries; the one used least recently makes room.
    pub capacity: Option<usize>,
    /// How many entries, the nearest by cosine, are scored again.
    pub top_k: usize,
}

#[derive(Default)]
struct Cache {
    /// Places in the set, the least recently used first.
    entries: VecDeque<u32>,
    holds: Vec<bool>,
    groups: FxHashMap<u32, u32>,
    decisions: Vec<Decision>,
}

/// The `count` highest scores, each with its column. Of equals, the lower column is first.
/// Unlike [`best`], it takes any of the columns, in any order.
fn highest(scores: impl Iterator<Item = (usize, f32)>, count: usize) -> Vec<(usize, f32)> {
    let (mut best, mut bar) = (Vec::<(usize, f32)>::with_capacity(count + 1), f32::NEG_INFINITY);
    for (column, score) in scores {
        if score >= bar {
            best.insert(
                best.partition_point(|other| other.1 > score || (other.1 == score && other.0 < column)),
                (column, score),
            );
            best.truncate(count);
            bar = best.get(count - 1).map_or(bar, |last| last.1);
        }
    }
    best
}

impl Simulation<'_> {
    /// For each threshold, the decision on each query by its place in the set, when they come in this `order`.
    pub fn run(
        &self,
        order: &[u32],
        thresholds: &[f64],
        mut rescore: Option<Rescore>,
        progress: &Progress,
    ) -> Result<Vec<Vec<Decision>>> {
        let (size, width) = (self.identities.texts.len(), self.vectors.width);
        let empty =
            |_| Cache { holds: vec![false; size], decisions: vec![Decision::default(); size], ..Cache::default() };
        let (mut caches, top_k) =
            (thresholds.iter().map(empty).collect::<Vec<_>>(), if rescore.is_some() { self.top_k } else { 1 });
        // The queries that some cache holds, oldest first, and then those of the block; and their vectors.
        let (mut pool, mut pooled, mut column_of, mut scores) =
            (Vec::<u32>::new(), Vec::new(), vec![0; size], Vec::new());
        for block in order.chunks(BLOCK) {
            let held = pool.len();
            pool.extend(block);
            pooled.extend(block.iter().flat_map(|&query| self.vectors.of(query as usize)));
            pool.iter().enumerate().for_each(|(column, &query)| column_of[query as usize] = column);
            products(&pooled[held * width..], &pooled, width, &mut scores);
            let shortlist = |(at, row): (usize, &[f32])| -> Vec<_> {
                best(&row[..held + at], SHORTLIST + top_k).iter().map(|&at| (at as usize, row[at as usize])).collect()
            };
            let shortlists: Vec<_> = scores.par_chunks(pool.len()).enumerate().map(shortlist).collect();
            for ((&query, row), shortlist) in block.iter().zip(scores.chunks(pool.len())).zip(shortlists) {
                progress.check()?;
                let nearest = |cache: &Cache| {
                    let mut found: Vec<_> =
                        shortlist.iter().filter(|it| cache.holds[pool[it.0] as usize]).take(top_k).copied().collect();
                    if found.len() < top_k.min(cache.entries.len()) {
                        found = highest(
                            cache.entries.iter().map(|&entry| column_of[entry as usize]).map(|at| (at, row[at])),
                            top_k,
                        );
                    }
                    found
                };
                let mut candidates: Vec<_> = caches.iter().map(nearest).collect();
                if let Some(rescore) = &mut rescore {
                    score_again(&mut candidates, |columns| {
                        rescore(query, &columns.iter().map(|&at| pool[at]).collect::<Vec<_>>())
                    })?;
                }
                for ((cache, threshold), candidates) in caches.iter_mut().zip(thresholds).zip(candidates) {
                    let best = highest(candidates.into_iter(), 1).pop().map(|(column, score)| (pool[column], score));
                    let best = best.map(|(entry, score)| {
                        (entry, if rescore.is_some() { score } else { self.cosine(query, entry, score) })
                    });
                    self.decide(cache, query, best, *threshold);
                }
            }
            // With no capacity nothing is evicted, so only the block needs sifting.
            let settled = if self.capacity.is_some() { 0 } else { held };
            let sifted = pool.split_off(settled);
            pool.extend(sifted.iter().filter(|&&query| caches.iter().any(|cache| cache.holds[query as usize])));
            pooled.truncate(settled * width);
            pooled.extend(pool[settled..].iter().flat_map(|&query| self.vectors.of(query as usize)));
            progress.advance(block.len() as f64 / order.len() as f64);
        }
        Ok(caches.into_iter().map(|cache| cache.decisions).collect())
    }

    /// Without the rounding that would keep a text from matching itself at a threshold of 1.
    fn cosine(&self, query: u32, entry: u32, product: f32) -> f32 {
        if self.vectors.of(query as usize) == self.vectors.of(entry as usize) { 1.0 } else { product.min(1.0) }
    }

    fn decide(&self, cache: &mut Cache, query: u32, best: Option<(u32, f32)>, threshold: f64) {
        let group = |query: u32| self.identities.groups[query as usize];
        let (hit, (entry, score)) = (best.filter(|&(_, score)| score >= threshold as f32), best.unzip());
        let had_group = group(query).is_some_and(|group| cache.groups.get(&group).is_some_and(|&count| count > 0));
        cache.decisions[query as usize] = Decision { hit: hit.is_some(), entry, score, had_group };
        if let Some((entry, _)) = hit {
            if let Some(at) = self.capacity.and_then(|_| cache.entries.iter().rposition(|&other| other == entry)) {
                cache.entries.remove(at);
                cache.entries.push_back(entry);
            }
            return;
        }
        cache.entries.push_back(query);
        cache.holds[query as usize] = true;
        group(query).inspect(|&group| *cache.groups.entry(group).or_default() += 1);
        let is_full = self.capacity.is_some_and(|capacity| cache.entries.len() > capacity);
        if let Some(evicted) = cache.entries.pop_front_if(|_| is_full) {
            cache.holds[evicted as usize] = false;
            group(evicted).inspect(|&group| *cache.groups.entry(group).or_default() -= 1);
        }
    }
}

/// Replaces the scores of every cache's candidates, asking once for all their columns.
fn score_again(candidates: &mut [Vec<(usize, f32)>], score: impl FnOnce(&[usize]) -> Result<Vec<f32>>) -> Result<()> {
    let mut columns: Vec<_> = candidates.iter().flatten().map(|candidate| candidate.0).collect();
    columns.sort_unstable();
    columns.dedup();
    let scores = score(&columns)?;
    candidates.iter_mut().flatten().for_each(|it| it.1 = scores[columns.partition_point(|&column| column < it.0)]);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::seq::SliceRandom;
    use rand::{Rng, SeedableRng};

    /// Entries of ±1/4 make unit vectors whose products are exact, and often equal.
    fn data(size: usize) -> (Vectors, Identities, Vec<u32>) {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        let vectors: Vec<Vec<_>> =
            (0..size).map(|_| (0..16).map(|_| if random.random_bool(0.7) { 0.25 } else { -0.25 }).collect()).collect();
        let groups = (0..size).map(|_| random.random_bool(0.9).then(|| random.random_range(0..200))).collect();
        let mut order: Vec<_> = (0..size as u32).collect();
        order.shuffle(&mut random);
        (Vectors::new(&vectors), Identities { texts: (0..size as u32).collect(), groups }, order)
    }

    fn other_score(query: u32, entry: u32) -> f32 {
        ((query * 31 + entry * 17) % 100) as f32 / 100.0
    }

    /// One cache, by the rules as they are written.
    fn plainly(it: &Simulation, order: &[u32], threshold: f64, rescored: bool) -> Vec<Decision> {
        let (mut entries, mut decisions) = (Vec::<(u32, usize)>::new(), vec![Decision::default(); order.len()]);
        for (time, &query) in order.iter().enumerate() {
            let cosine = |entry: u32| {
                it.vectors.of(query as usize).iter().zip(it.vectors.of(entry as usize)).map(|(a, b)| a * b).sum::<f32>()
            };
            let mut ranked: Vec<_> = (0..entries.len()).map(|at| (at, cosine(entries[at].0) + 0.0)).collect();
            ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
            if rescored {
                ranked = ranked.iter().take(it.top_k).map(|&(at, _)| (at, other_score(query, entries[at].0))).collect();
                ranked.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
            }
            let (best, group) = (ranked.first(), it.identities.groups[query as usize]);
            let had_group =
                group.is_some() && entries.iter().any(|entry| it.identities.groups[entry.0 as usize] == group);
            let hit = best.is_some_and(|best| f64::from(best.1) >= threshold);
            decisions[query as usize] =
                Decision { hit, entry: best.map(|best| entries[best.0].0), score: best.map(|best| best.1), had_group };
            match best.filter(|_| hit) {
                Some(best) => entries[best.0].1 = time,
                None => entries.push((query, time)),
            }
            if it.capacity.is_some_and(|capacity| entries.len() > capacity) {
                let oldest = entries.iter().map(|entry| entry.1).min();
                entries.retain(|entry| Some(entry.1) != oldest);
            }
        }
        decisions
    }

    #[test]
    fn caches_side_by_side_decide_as_each_would_alone() {
        let ((vectors, identities, order), thresholds) = (data(BLOCK + 200), [0.25, 0.625, 0.75, 1.0]);
        for (capacity, rescored) in [(None, false), (Some(40), false), (Some(1), false), (None, true), (Some(40), true)]
        {
            let simulation = Simulation { vectors: &vectors, identities: &identities, capacity, top_k: 3 };
            let mut rescore =
                |query, entries: &[u32]| Ok(entries.iter().map(|&entry| other_score(query, entry)).collect());
            let found =
                simulation.run(&order, &thresholds, rescored.then_some(&mut rescore), &Progress::default()).unwrap();
            for (found, threshold) in found.iter().zip(thresholds) {
                assert!(
                    *found == plainly(&simulation, &order, threshold, rescored),
                    "{capacity:?} {rescored} {threshold}"
                );
            }
        }
    }
}
