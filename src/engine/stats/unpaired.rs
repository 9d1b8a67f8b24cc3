//! Two treatments, A and B, each measured on independent runs of its own.

use super::ranks;
use statrs::function::{erf::erfc, factorial::binomial};
use std::f64::consts::SQRT_2;

/// SciPy counts exactly while the smaller sample is no larger.
const MOST_EXACT: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Unpaired {
    /// The pairs in which A is the larger, with a half for each tie.
    pub u: f64,
    sizes: (usize, usize),
    /// The sum of t³ − t over the groups of t equal values.
    ties: f64,
}

impl Unpaired {
    pub fn of(a: &[f64], b: &[f64]) -> Option<Self> {
        let mut all: Vec<_> = a.iter().chain(b).copied().enumerate().collect();
        all.sort_by(|x, y| x.1.total_cmp(&y.1));
        let rank_sum: f64 = ranks(&all).filter(|it| it.0 < a.len()).map(|it| it.1).sum();
        let ties = all.chunk_by(|x, y| x.1 == y.1).map(|tied| tied.len() as f64).map(|t| t.powi(3) - t).sum();
        let u = rank_sum - (a.len() * (a.len() + 1) / 2) as f64;
        (!a.is_empty() && !b.is_empty()).then_some(Self { u, sizes: (a.len(), b.len()), ties })
    }

    /// Vargha and Delaney's (2000) chance that a run of A beats a run of B, where a tie counts half.
    pub fn a12(self) -> f64 {
        self.u / (self.sizes.0 * self.sizes.1) as f64
    }

    /// The two-sided p of Mann and Whitney's (1947) test, as SciPy gives it by default: exact for a small sample
    /// without ties, and otherwise normal, with corrections for ties and for continuity.
    pub fn mann_whitney(self) -> f64 {
        let (m, n) = (self.sizes.0.min(self.sizes.1), self.sizes.0.max(self.sizes.1));
        let (pairs, all) = ((m * n) as f64, (m + n) as f64);
        let fewer = self.u.min(pairs - self.u);
        if m <= MOST_EXACT && self.ties == 0.0 {
            return (self.least_p() * orders_up_to(fewer as usize, m, n)).min(1.0);
        }
        let variance = pairs / 12.0 * (all + 1.0 - self.ties / (all * (all - 1.0)));
        if variance > 0.0 { erfc((pairs / 2.0 - fewer - 0.5) / variance.sqrt() / SQRT_2).min(1.0) } else { 1.0 }
    }

    /// The exact p if every run of one beat every run of the other. Only the normal approximation can give less.
    pub fn least_p(self) -> f64 {
        2.0 / binomial((self.sizes.0 + self.sizes.1) as u64, self.sizes.0 as u64)
    }
}

/// How many orders of the two samples have a U of at most `u`. Their generating function is the product, for i
/// from 1 to m, of (1 − qⁿ⁺ⁱ) / (1 − qⁱ).
fn orders_up_to(u: usize, m: usize, n: usize) -> f64 {
    let mut orders = vec![0.0; u + 1];
    orders[0] = 1.0;
    for i in 1..=m {
        (n + i..=u).rev().for_each(|power| orders[power] -= orders[power - n - i]);
        (i..=u).for_each(|power| orders[power] += orders[power - i]);
    }
    orders.iter().sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(a: &[u8], b: &[u8]) -> Option<Unpaired> {
        let [a, b] = [a, b].map(|values| values.iter().map(|&it| f64::from(it)).collect::<Vec<_>>());
        Unpaired::of(&a, &b)
    }

    #[track_caller]
    fn check(a: &[u8], b: &[u8], u: f64, p: f64) {
        let (it, reversed) = (of(a, b).unwrap(), of(b, a).unwrap());
        assert!(it.u == u && (it.mann_whitney() - p).abs() < 1e-9, "{it:?} {}", it.mann_whitney());
        assert!(reversed.mann_whitney() == it.mann_whitney() && (reversed.a12() + it.a12() - 1.0).abs() < 1e-12);
    }

    #[test]
    fn small_samples_without_ties_match_scipy() {
        check(&[1], &[2], 0.0, 1.0);
        check(&[1, 4], &[2, 3], 2.0, 1.0);
        check(&[1, 2, 3], &[4, 5, 6], 0.0, 0.1);
        check(&[5, 6, 7, 8], &[1, 2, 3, 4], 16.0, 0.028_571_428_6);
        check(&[1, 4, 6, 9, 12], &[2, 3, 5, 7, 8, 10, 11, 13, 14, 15, 16], 17.0, 0.267_399_267_4);
    }

    #[test]
    fn larger_samples_and_ties_match_scipy() {
        check(&[1, 3, 5, 7, 9, 11, 13, 15, 17], &[2, 4, 16, 18, 20, 22, 24, 26, 28], 16.0, 0.034_069_195_1);
        check(&[1, 2, 2, 5], &[2, 3, 5, 5, 7], 4.0, 0.163_165_305_4);
        check(&[9, 9, 9], &[8, 8, 8], 9.0, 0.046_854_177_6);
        check(&[3, 3], &[3, 3, 3], 3.0, 1.0);
    }

    #[test]
    fn a12_counts_the_pairs_that_a_wins() {
        assert_eq!(of(&[1, 2, 2, 5], &[2, 3, 5, 5, 7]).map(Unpaired::a12), Some(0.2));
        assert_eq!((of(&[], &[1]), of(&[1], &[])), (None, None));
    }
}
