//! Percentile bootstrap intervals (Efron, 1979). They assume independent items.

use super::{Estimate, quantile};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

const RESAMPLES: u64 = 1000;

/// Estimates `statistics` that depend on the items only through their sums.
/// One seed draws the same resamples of any list of the same length, on any number of cores.
pub fn bootstrap<const N: usize, const M: usize>(
    items: &[[f64; N]],
    seed: u64,
    statistics: impl Fn(&[f64; N]) -> [f64; M] + Sync,
) -> Option<[Estimate; M]> {
    if items.is_empty() {
        return None;
    }
    let resample = |number| {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        random.set_stream(number);
        statistics(&sum(items.iter().map(|_| &items[random.random_range(..items.len())])))
    };
    let resampled: Vec<_> = (0..RESAMPLES).into_par_iter().map(resample).collect();
    let observed = statistics(&sum(items.iter()));
    Some(std::array::from_fn(|at| {
        let mut values: Vec<_> = resampled.iter().map(|it| it[at]).collect();
        values.sort_by(f64::total_cmp);
        let [low, high] = [0.025, 0.975].map(|q| quantile(&values, q).unwrap_or(observed[at]));
        Estimate { value: observed[at], low, high }
    }))
}

fn sum<'a, const N: usize>(items: impl Iterator<Item = &'a [f64; N]>) -> [f64; N] {
    let mut sums = [0.0; N];
    for item in items {
        sums.iter_mut().zip(item).for_each(|(sum, value)| *sum += value);
    }
    sums
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_proportion_gets_its_binomial_quantiles() {
        let items = [vec![[1.0]; 120], vec![[0.0]; 280]].concat();
        let of_seed = |seed| bootstrap(&items, seed, |[sum]| [sum / 400.0]).unwrap()[0];
        // scipy.stats.binom.ppf([0.025, 0.975], 400, 0.3) / 400
        let Estimate { value, low, high } = of_seed(0);
        assert!(value == 0.3 && (low - 0.255).abs() < 0.006 && (high - 0.345).abs() < 0.006, "{low} {high}");
        assert_eq!(of_seed(0), of_seed(0));
        assert!((1..4).any(|seed| of_seed(seed) != of_seed(0)));
        assert_eq!(bootstrap(&[], 0, |&[sum]| [sum]), None);
    }
}
