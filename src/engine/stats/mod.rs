//! Statistics. Each function names its source and gives `None` where the statistic is undefined.

mod agreement;
mod bins;
mod bootstrap;
mod interval;
mod paired;
mod risk;

pub use agreement::{cohen_kappa, krippendorff_alpha};
pub use bins::Bin;
pub use bootstrap::bootstrap;
pub use interval::{Estimate, wilson};
pub use paired::Paired;
pub use risk::{Evidence, most_lenient};

/// `part` as a fraction of `whole`.
pub fn share(part: usize, whole: usize) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}

/// Interpolates linearly between the nearest two values, as NumPy does.
pub fn quantile(sorted: &[f64], q: f64) -> Option<f64> {
    let place = q * sorted.len().checked_sub(1)? as f64;
    let (below, above) = (sorted[place.floor() as usize], sorted[place.ceil() as usize]);
    Some(below + (above - below) * place.fract())
}
