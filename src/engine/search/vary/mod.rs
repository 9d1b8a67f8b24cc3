//! Makes tests at random, and changes them. Whatever comes out is well typed, unless a type's `Odds` allow otherwise.

mod aim;
mod build;
mod mutate;
mod pattern;
mod pool;
mod values;

#[cfg(test)]
mod tests;

pub use pool::{Constants, Pool};
pub use values::fitted;

use super::catalogue::Catalogue;
use rand::Rng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

pub struct Variation<'a> {
    pub catalogue: &'a Catalogue,
    pub pool: &'a mut Pool,
    pub random: &'a mut ChaCha8Rng,
    /// How often a new literal is a known constant.
    pub reuse: f64,
}

impl Variation<'_> {
    pub fn chance(&mut self, chance: f64) -> bool {
        self.random.random_bool(chance)
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.random.random_range(0..limit)
    }

    pub fn pick<T: Clone>(&mut self, among: &[T]) -> Option<T> {
        among.choose(self.random).cloned()
    }

    /// From 0 to `most`, each number `chance` times as likely as the one before.
    fn few(&mut self, chance: f64, most: usize) -> usize {
        (0..most).take_while(|_| self.chance(chance)).count()
    }
}
