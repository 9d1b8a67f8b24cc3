//! Statistics. Each function names its source and gives `None` where the statistic is undefined.

mod agreement;
mod bins;
mod bootstrap;
mod correlation;
mod interval;
mod linear;
mod paired;
mod regression;
mod risk;
mod student;
mod unpaired;

pub use agreement::{cohen_kappa, krippendorff_alpha};
pub use bins::Bin;
pub use bootstrap::bootstrap;
pub use correlation::{benjamini_hochberg, correlation_p, pearson, ranks, spearman};
pub use interval::{Estimate, wilson};
pub use linear::{Basis, dot, unit};
pub use paired::Paired;
pub use regression::{Line, Ols};
pub use risk::{Evidence, most_lenient};
pub use student::mean_estimate;
pub use unpaired::Unpaired;

/// `part` as a fraction of `whole`.
pub fn share(part: usize, whole: usize) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}

pub fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.into_iter().fold((0.0, 0_usize), |(sum, count), value| (sum + value, count + 1));
    (count > 0).then(|| sum / count as f64)
}

/// Interpolates linearly between the nearest two values, as NumPy does.
pub fn quantile(sorted: &[f64], q: f64) -> Option<f64> {
    let place = q * sorted.len().checked_sub(1)? as f64;
    let (below, above) = (sorted[place.floor() as usize], sorted[place.ceil() as usize]);
    Some(below + (above - below) * place.fract())
}
