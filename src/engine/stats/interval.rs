/// The 0.975 quantile of the standard normal distribution.
pub(super) const Z_95: f64 = 1.959_963_984_540_054;

/// A figure with its 95% interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

impl Estimate {
    /// A proportion, with Wilson's interval.
    pub fn of_share(successes: usize, trials: usize) -> Option<Self> {
        wilson(successes, trials).map(|(low, high)| Self { value: successes as f64 / trials as f64, low, high })
    }
}

/// The 95% score interval for a proportion (Wilson, 1927), without continuity correction.
/// It assumes independent trials.
pub fn wilson(successes: usize, trials: usize) -> Option<(f64, f64)> {
    if trials == 0 {
        return None;
    }
    let (n, z2) = (trials as f64, Z_95 * Z_95);
    let p = successes as f64 / n;
    let centre = p + z2 / (2.0 * n);
    let margin = Z_95 * (p * (1.0 - p) / n + z2 / (4.0 * n * n)).sqrt();
    let low = if successes == 0 { 0.0 } else { (centre - margin) / (1.0 + z2 / n) };
    let high = if successes == trials { 1.0 } else { (centre + margin) / (1.0 + z2 / n) };
    Some((low, high))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_statsmodels() {
        for (successes, trials, low, high) in
            [(81, 263, 0.255_289, 0.366_210), (0, 20, 0.0, 0.161_125), (29, 29, 0.883_030, 1.0)]
        {
            let (ours_low, ours_high) = wilson(successes, trials).unwrap();
            assert!((ours_low - low).abs() < 1e-6 && (ours_high - high).abs() < 1e-6, "{ours_low} {ours_high}");
        }
        assert_eq!(wilson(0, 0), None);
    }
}
