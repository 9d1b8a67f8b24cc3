//! Pearson's and Spearman's correlations, and false discovery rates for many of them.

use super::student::unexplained_p;
use super::{dot, mean, unit};

pub fn pearson(x: &[f64], y: &[f64]) -> Option<f64> {
    let direction = |values: &[f64]| {
        let centre = mean(values.iter().copied())?;
        unit(values.iter().map(|value| value - centre).collect(), centre)
    };
    Some(dot(&direction(x)?, &direction(y)?).clamp(-1.0, 1.0))
}

pub fn spearman(x: &[f64], y: &[f64]) -> Option<f64> {
    let ranked = |values: &[f64]| {
        let mut order: Vec<_> = values.iter().copied().enumerate().collect();
        order.sort_by(|a, b| a.1.total_cmp(&b.1));
        let mut ranked = vec![0.0; values.len()];
        ranks(&order).for_each(|(at, rank)| ranked[at] = rank);
        ranked
    };
    pearson(&ranked(x), &ranked(y))
}

/// Puts its rank in the stead of each value, given in rising order. Ties share their mean rank.
pub fn ranks(sorted: &[(usize, f64)]) -> impl Iterator<Item = (usize, f64)> {
    let mut below = 0;
    sorted.chunk_by(|a, b| a.1 == b.1).flat_map(move |tied| {
        let rank = below as f64 + (tied.len() + 1) as f64 / 2.0;
        below += tied.len();
        tied.iter().map(move |&(at, _)| (at, rank))
    })
}

/// The two-sided p of either correlation of `n` independent pairs, by the t distribution as in SciPy.
pub fn correlation_p(r: f64, n: usize) -> Option<f64> {
    unexplained_p((1.0 - r) * (1.0 + r), 1, n.checked_sub(2)?)
}

/// The q of each p that is defined (Benjamini and Hochberg, 1995).
pub fn benjamini_hochberg(p: &[Option<f64>]) -> Vec<Option<f64>> {
    let mut order: Vec<_> = p.iter().enumerate().filter_map(|(at, p)| Some((at, (*p)?))).collect();
    order.sort_by(|a, b| a.1.total_cmp(&b.1));
    let (mut q, mut least) = (vec![None; p.len()], 1.0_f64);
    for (below, &(at, p)) in order.iter().enumerate().rev() {
        least = least.min(p * order.len() as f64 / (below + 1) as f64);
        q[at] = Some(least);
    }
    q
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn correlations_match_scipy() {
        let (x, y) = ([1.0, 2.0, 2.0, 4.0, 7.0, 7.0, 11.0], [0.9, 0.8, 0.6, 0.6, 0.7, 0.2, 0.1]);
        for (r, expected) in
            [(pearson(&x, &y), [-0.836_298_878, 0.019_028_020]), (spearman(&x, &y), [-0.798_198_730, 0.031_413_922])]
        {
            let ours = [r.unwrap(), correlation_p(r.unwrap(), 7).unwrap()];
            assert!(ours.iter().zip(expected).all(|(a, b): (_, f64)| (a - b).abs() < 1e-8), "{ours:?}");
        }
    }

    #[test]
    fn what_is_undefined_is_none() {
        assert_eq!((pearson(&[0.1; 7], &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 8.0]), spearman(&[], &[])), (None, None));
        assert_eq!((correlation_p(1.0, 2), correlation_p(-1.0, 3)), (None, Some(0.0)));
    }

    #[test]
    fn q_never_falls_as_p_rises() {
        let q = benjamini_hochberg(&[Some(0.25), None, Some(0.015_625), Some(0.218_75), Some(0.5)]);
        assert_eq!(q, [Some(1.0 / 3.0), None, Some(0.0625), Some(1.0 / 3.0), Some(0.5)]);
    }
}
