//! Two treatments, A and B, each of which succeeds or fails on the same independent items.

use super::interval::Z_95;
use super::{Estimate, share, wilson};
use statrs::function::{erf::erfc, factorial::ln_binomial};
use std::f64::consts::LN_2;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Paired {
    pub both: usize,
    pub only_a: usize,
    pub only_b: usize,
    pub neither: usize,
}

impl Paired {
    pub fn of(successes: impl IntoIterator<Item = (bool, bool)>) -> Self {
        let mut table = Self::default();
        for pair in successes {
            *match pair {
                (true, true) => &mut table.both,
                (true, false) => &mut table.only_a,
                (false, true) => &mut table.only_b,
                (false, false) => &mut table.neither,
            } += 1;
        }
        table
    }

    pub fn n(self) -> usize {
        self.both + self.only_a + self.only_b + self.neither
    }

    /// The rates of success of A and of B.
    pub fn rates(self) -> Option<(f64, f64)> {
        share(self.both + self.only_a, self.n()).zip(share(self.both + self.only_b, self.n()))
    }

    /// The p of McNemar's (1947) χ² with Edwards's correction. As in statsmodels, the correction
    /// applies even when the two counts are equal.
    pub fn mcnemar(self) -> f64 {
        let (b, c) = (self.only_a as f64, self.only_b as f64);
        if b + c == 0.0 { 1.0 } else { erfc((((b - c).abs() - 1.0).powi(2) / (b + c) / 2.0).sqrt()) }
    }

    /// The two-sided p of the binomial test on the discordant pairs.
    pub fn mcnemar_exact(self) -> f64 {
        let (n, fewer) = ((self.only_a + self.only_b) as u64, self.only_a.min(self.only_b) as u64);
        let tail: f64 = (0..=fewer).map(|k| (ln_binomial(n, k) - n as f64 * LN_2).exp()).sum();
        (2.0 * tail).min(1.0)
    }

    /// A's rate less B's, with Newcombe's (1998) score interval for pairs, his method 10.
    pub fn difference(self) -> Option<Estimate> {
        let ((a, b), n) = (self.rates()?, self.n() as f64);
        let (a_low, a_high) = wilson(self.both + self.only_a, self.n())?;
        let (b_low, b_high) = wilson(self.both + self.only_b, self.n())?;
        let (cross, spread) = (self.cross_difference(), n * n * (a * (1.0 - a) * b * (1.0 - b)).sqrt());
        let corrected = if cross > 0.0 { (cross - n / 2.0).max(0.0) } else { cross };
        let phi = if spread > 0.0 { corrected / spread } else { 0.0 };
        let margin = |x: f64, y: f64| (x * x - 2.0 * phi * x * y + y * y).max(0.0).sqrt();
        let value = a - b;
        Some(Estimate {
            value,
            low: value - margin(a - a_low, b_high - b),
            high: value + margin(a_high - a, b - b_low),
        })
    }

    /// `only_a / only_b`. Its interval is Wilson's for A's share of the discordant pairs, as odds.
    pub fn paired_odds_ratio(self) -> Option<Estimate> {
        let (low, high) = wilson(self.only_a, self.only_a + self.only_b)?;
        Some(Estimate { value: share(self.only_a, self.only_b)?, low: odds(low), high: odds(high) })
    }

    /// A's odds of success over B's. The interval is Wald's on the logarithm, whose variance by the
    /// delta method holds the covariance of the two rates.
    pub fn marginal_odds_ratio(self) -> Option<Estimate> {
        let ((a, b), n) = (self.rates()?, self.n() as f64);
        let (var_a, var_b, covariance) = (a * (1.0 - a), b * (1.0 - b), self.cross_difference() / (n * n));
        (var_a * var_b > 0.0).then(|| {
            let variance = (1.0 / var_a + 1.0 / var_b - 2.0 * covariance / (var_a * var_b)) / n;
            let (value, factor) = (odds(a) / odds(b), (Z_95 * variance.max(0.0).sqrt()).exp());
            Estimate { value, low: value / factor, high: value * factor }
        })
    }

    fn cross_difference(self) -> f64 {
        self.both as f64 * self.neither as f64 - self.only_a as f64 * self.only_b as f64
    }
}

fn odds(p: f64) -> f64 {
    p / (1.0 - p)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn table(both: usize, only_a: usize, only_b: usize, neither: usize) -> Paired {
        Paired { both, only_a, only_b, neither }
    }

    #[track_caller]
    fn check(ours: Option<Estimate>, theirs: [f64; 3], tolerance: f64) {
        let Estimate { value, low, high } = ours.unwrap();
        assert!([value, low, high].iter().zip(theirs).all(|(a, b)| (a - b).abs() < tolerance), "{ours:?}");
    }

    #[test]
    fn the_tests_match_statsmodels() {
        for (b, c, corrected, exact) in [
            (587, 520, 0.047_292_283, 0.047_243_367),
            (5, 5, 0.751_829_634, 1.0),
            (1, 7, 0.077_099_872, 0.070_312_5),
            (0, 3, 0.248_213_079, 0.25),
            (40_100, 39_700, 0.157_819_066, 0.157_818_634),
        ] {
            let it = table(1, b, c, 1);
            assert!((it.mcnemar() - corrected).abs() < 1e-8 && (it.mcnemar_exact() - exact).abs() < 1e-8, "{it:?}");
        }
    }

    #[test]
    fn the_intervals_match_their_peers() {
        // R's contingencytables, on its data set cavo_2012.
        check(table(59, 6, 16, 80).difference(), [-0.0621, -0.1186, -0.0046], 5e-5);
        check(table(59, 6, 16, 80).paired_odds_ratio(), [0.375, 0.1514, 0.9287], 5e-5);
        // A binomial GEE in statsmodels, with each pair as a group.
        check(table(30, 12, 5, 53).marginal_odds_ratio(), [1.344_827_59, 0.958_844_26, 1.886_188_73], 1e-7);
    }

    #[test]
    fn without_discordant_pairs_there_is_no_evidence() {
        let it = table(4, 0, 0, 0);
        assert_eq!((it.mcnemar(), it.mcnemar_exact()), (1.0, 1.0));
        assert_eq!((it.paired_odds_ratio(), it.marginal_odds_ratio()), (None, None));
        assert!(it.difference().is_some_and(|it| it.value == 0.0 && it.low < 0.0 && it.high > 0.0));
        assert_eq!((table(1, 3, 0, 1).paired_odds_ratio(), Paired::default().difference()), (None, None));
    }
}
