//! Student's t distribution.

use super::{Estimate, mean};
use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::function::beta::checked_beta_reg;

/// The p of an F test, from the share of the sum of squares that its `terms` leave unexplained.
/// With one term it is the two-sided p of a t test.
pub(super) fn unexplained_p(share: f64, terms: usize, freedom: usize) -> Option<f64> {
    checked_beta_reg(freedom as f64 / 2.0, terms as f64 / 2.0, share).ok()
}

/// The 95% interval of an estimate with this standard error.
pub(super) fn estimate(value: f64, error: f64, freedom: usize) -> Option<Estimate> {
    let margin = error * StudentsT::new(0.0, 1.0, freedom as f64).ok()?.inverse_cdf(0.975);
    Some(Estimate { value, low: value - margin, high: value + margin })
}

/// The mean of independent values, with its 95% t interval.
pub fn mean_estimate(values: &[f64]) -> Option<Estimate> {
    let (centre, n) = (mean(values.iter().copied())?, values.len() as f64);
    let squares: f64 = values.iter().map(|value| (value - centre).powi(2)).sum();
    estimate(centre, (squares / (n - 1.0) / n).sqrt(), values.len() - 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interval_matches_scipy() {
        let Estimate { value, low, high } = mean_estimate(&[1.0, 2.0, 4.0, 9.0]).unwrap();
        assert!(value == 4.0 && (low + 1.663_204_7).abs() < 1e-6 && (high - 9.663_204_7).abs() < 1e-6, "{low}");
        assert_eq!((mean_estimate(&[1.0]), mean_estimate(&[])), (None, None));
    }
}
