//! A set of small numbers.

use serde::Deserialize;

/// A worker writes it as signed words.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct Bits(Vec<i64>);

impl Bits {
    pub fn has(&self, number: usize) -> bool {
        self.0.get(number / 64).is_some_and(|word| word >> (number % 64) & 1 == 1)
    }

    /// Whether it is new.
    pub fn add(&mut self, number: usize) -> bool {
        let is_new = !self.has(number);
        self.0.resize(self.0.len().max(number / 64 + 1), 0);
        self.0[number / 64] |= 1 << (number % 64);
        is_new
    }

    pub fn add_all(&mut self, other: &Self) {
        self.0.resize(self.0.len().max(other.0.len()), 0);
        self.0.iter_mut().zip(&other.0).for_each(|(word, more)| *word |= more);
    }

    /// Forgets `limit` and all above it.
    pub fn truncate(&mut self, limit: usize) {
        self.0.truncate(limit.div_ceil(64));
        if let Some(word) = self.0.get_mut(limit / 64) {
            *word &= !(-1 << (limit % 64));
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> {
        self.0.iter().enumerate().flat_map(|(at, &word)| {
            let rest = std::iter::successors(Some(word), |word| Some(word & word.wrapping_sub(1)));
            rest.take_while(|&word| word != 0).map(move |word| at * 64 + word.trailing_zeros() as usize)
        })
    }
}

impl FromIterator<usize> for Bits {
    fn from_iter<I: IntoIterator<Item = usize>>(numbers: I) -> Self {
        let mut bits = Self::default();
        numbers.into_iter().for_each(|number| _ = bits.add(number));
        bits
    }
}
