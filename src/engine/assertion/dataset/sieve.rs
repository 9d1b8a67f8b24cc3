//! Leaving out examples that are too long, copies of others, or too many of one test or repository.

use super::Example;
use crate::engine::Result;
use crate::engine::error::refuse;
use crate::engine::java::lexer::{code_tokens, lexemes};
use crate::engine::run::flag;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Limits {
    /// The most Java tokens in a prefix with its focal method, and in an assertion.
    pub max_length: usize,
    /// The most examples to keep of each, drawn at random.
    pub per_test: Option<usize>,
    pub per_repository: Option<usize>,
}

impl Default for Limits {
    fn default() -> Self {
        Self { max_length: 1000, per_test: None, per_repository: None }
    }
}

impl Limits {
    pub fn arguments(&self) -> Vec<String> {
        [
            flag("max-length", Some(self.max_length)),
            flag("per-test", self.per_test),
            flag("per-repository", self.per_repository),
        ]
        .concat()
    }

    pub fn check(&self) -> Result<()> {
        if [Some(self.max_length), self.per_test, self.per_repository].contains(&Some(0)) {
            refuse!("--max-length, --per-test and --per-repository must be at least 1");
        }
        Ok(())
    }
}

/// How many examples were left out, by reason.
#[derive(Default)]
pub struct Dropped(pub Vec<(String, usize)>);

impl Dropped {
    pub fn add(&mut self, reason: &str, count: usize) {
        match self.0.iter_mut().find(|(other, _)| other == reason) {
            Some((_, total)) => *total += count,
            None if count > 0 => self.0.push((reason.into(), count)),
            None => {}
        }
    }

    pub fn describe(&self) -> String {
        self.0
            .iter()
            .map(|(reason, count)| format!("{} {reason}", crate::engine::report::grouped(*count)))
            .collect::<Vec<_>>()
            .join(", ")
    }
}

/// A hash of an example's code, whatever its layout and summary.
pub fn digest(example: &Example) -> blake3::Hash {
    let mut joined = Vec::new();
    for code in [&example.prefix, &example.focal, &example.assertion] {
        code_tokens(code).for_each(|token| joined.extend(token.text.bytes().chain([0])));
        joined.push(1);
    }
    blake3::hash(&joined)
}

/// Holds a `T` for each example that it lets through.
pub struct Sieve<'a, T> {
    limits: &'a Limits,
    pub dropped: Dropped,
    seen: FxHashSet<blake3::Hash>,
    repositories: FxHashMap<String, usize>,
    /// Each with its test and its repository.
    kept: Vec<([usize; 2], T)>,
}

impl<'a, T> Sieve<'a, T> {
    pub fn new(limits: &'a Limits) -> Self {
        Self {
            limits,
            dropped: Dropped::default(),
            seen: FxHashSet::default(),
            repositories: FxHashMap::default(),
            kept: Vec::new(),
        }
    }

    /// `test` is a number that the examples of one test share.
    pub fn offer(&mut self, example: Example, test: usize, keep: impl FnOnce(Example) -> T) {
        let length = |code: &str| lexemes(code).len();
        if (length(&example.prefix) + length(&example.focal)).max(length(&example.assertion)) > self.limits.max_length {
            return self.dropped.add("too long", 1);
        }
        if !self.seen.insert(digest(&example)) {
            return self.dropped.add("duplicated", 1);
        }
        let next = self.repositories.len();
        let repository = *self.repositories.entry(example.repository.clone()).or_insert(next);
        self.kept.push(([test, repository], keep(example)));
    }

    /// What is left, in the order offered.
    pub fn finish(mut self, seed: u64) -> Result<(Vec<T>, Dropped)> {
        let mut order: Vec<_> = (0..self.kept.len()).collect();
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let caps = [
            (self.limits.per_test, "over the limit for a test"),
            (self.limits.per_repository, "over the limit for a repository"),
        ];
        for (level, (cap, reason)) in caps.into_iter().enumerate() {
            let (mut taken, before) = (FxHashMap::<_, usize>::default(), order.len());
            order.shuffle(&mut random);
            order.retain(|&at| {
                let taken = taken.entry(self.kept[at].0[level]).or_default();
                *taken += 1;
                cap.is_none_or(|cap| *taken <= cap)
            });
            self.dropped.add(reason, before - order.len());
        }
        if order.is_empty() {
            refuse!("no example is left; left out: {}", self.dropped.describe());
        }
        let chosen: FxHashSet<_> = order.into_iter().collect();
        let kept = self.kept.into_iter().enumerate().filter(|(at, _)| chosen.contains(at));
        Ok((kept.map(|(_, (_, kept))| kept).collect(), self.dropped))
    }
}
