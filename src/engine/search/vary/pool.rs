//! The values that a search knows: the subject's constants, its neighbours', and those seen as tests ran.

use super::pattern::Pattern;
use crate::engine::search::execution::Operands;
use crate::engine::search::test::Value;
use rand::Rng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;
use serde::Deserialize;
use std::sync::Arc;

const MOST_LEARNT: usize = 300;
const MOST_PATTERNS: usize = 100;

#[derive(Clone, Debug, Default, Deserialize)]
pub struct Constants {
    pub integers: Vec<i64>,
    pub reals: Vec<f64>,
    #[serde(deserialize_with = "shared")]
    pub texts: Vec<Arc<str>>,
}

fn shared<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Vec<Arc<str>>, D::Error> {
    Ok(Vec::<String>::deserialize(from)?.into_iter().map(Into::into).collect())
}

#[derive(Default)]
pub struct Pool {
    own: Constants,
    nearby: Constants,
    /// The operands of comparisons.
    seen: Constants,
    /// The literals of tests that found something, and of hints.
    proven: Constants,
    /// Each regular expression that was met, and what can be made of it.
    patterns: Vec<(Arc<str>, Option<Pattern>)>,
}

fn learn<T: PartialEq>(known: &mut Vec<T>, value: T, random: &mut ChaCha8Rng) {
    match known.len() {
        _ if known.contains(&value) => {}
        MOST_LEARNT => known[random.random_range(0..MOST_LEARNT)] = value,
        _ => known.push(value),
    }
}

impl Constants {
    fn learn(&mut self, value: &Value, random: &mut ChaCha8Rng) {
        match value {
            Value::Whole(whole) => learn(&mut self.integers, *whole, random),
            Value::Real(real) => learn(&mut self.reals, *real, random),
            Value::Text(text) => learn(&mut self.texts, text.clone(), random),
        }
    }
}

impl Pool {
    pub fn new(own: Constants, nearby: Constants) -> Self {
        Self { own, nearby, ..Self::default() }
    }

    pub fn see(&mut self, operands: &Operands, random: &mut ChaCha8Rng) {
        match &operands.wanted {
            Value::Text(pattern) if operands.is_pattern => _ = self.pattern(pattern),
            wanted => self.seen.learn(wanted, random),
        }
    }

    pub fn prove(&mut self, value: &Value, random: &mut ChaCha8Rng) {
        self.proven.learn(value, random);
    }

    pub(super) fn constant<T: Clone>(&self, of: fn(&Constants) -> &Vec<T>, random: &mut ChaCha8Rng) -> Option<T> {
        let lists = [(&self.own, 5), (&self.nearby, 1), (&self.seen, 2), (&self.proven, 2)];
        let (list, _) = lists.choose_weighted(random, |(list, weight)| weight * of(list).len().min(8)).ok()?;
        of(list).choose(random).cloned()
    }

    pub(super) fn proven_text(&self, random: &mut ChaCha8Rng) -> Option<Arc<str>> {
        self.proven.texts.choose(random).cloned()
    }

    pub(super) fn pattern(&mut self, text: &Arc<str>) -> Option<&Pattern> {
        if self.patterns.len() < MOST_PATTERNS && !self.patterns.iter().any(|it| it.0 == *text) {
            self.patterns.push((text.clone(), Pattern::parse(text)));
        }
        self.patterns.iter().find(|it| it.0 == *text)?.1.as_ref()
    }

    /// A text that one of the known regular expressions matches.
    pub(super) fn matching(&self, random: &mut ChaCha8Rng) -> Option<String> {
        Some(self.patterns.choose(random)?.1.as_ref()?.sample(random))
    }
}
