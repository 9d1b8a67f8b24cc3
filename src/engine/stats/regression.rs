//! Ordinary least squares with an intercept. Its tests assume independent, normal errors of one variance.

use super::student::{estimate, unexplained_p};
use super::{Basis, Estimate, dot, mean, unit};

/// A fit is exact when it leaves less than this share of the sum of squares, which is rounding.
const EXACT: f64 = 1e-20;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Coefficient {
    pub value: f64,
    pub error: f64,
    /// An exact fit has no tests.
    pub t: Option<f64>,
    pub p: Option<f64>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Ols {
    /// The intercept, and then one for each column.
    pub coefficients: Vec<Coefficient>,
    pub r2: f64,
    pub adjusted_r2: f64,
    pub f: Option<f64>,
    pub f_p: Option<f64>,
    /// The residuals' degrees of freedom.
    pub freedom: usize,
}

impl Ols {
    /// Undefined if `y` is constant, a column is constant or collinear, or no freedom is left.
    pub fn fit(columns: &[Vec<f64>], y: &[f64]) -> Option<Self> {
        let (n, terms) = (y.len(), columns.len());
        let freedom = n.checked_sub(terms + 1).filter(|&freedom| freedom > 0 && terms > 0)?;
        let (mut basis, mut centres) = (Basis::default(), Vec::new());
        for column in columns {
            let (centre, deviations) = centred(column)?;
            centres.push(centre);
            basis.push(&deviations).then_some(())?;
        }
        let (centre, y) = centred(y)?;
        let (slopes, residuals) = (basis.solve(&y), basis.split(&y).1);
        let squares = dot(&residuals, &residuals);
        let (left, sigma) = ((squares / dot(&y, &y)).min(1.0), (squares / freedom as f64).sqrt());
        let coefficient = |value: f64, leverage: f64| {
            let error = sigma * leverage.sqrt();
            let t = (left > EXACT).then_some(value / error);
            let p = t.and_then(|t| unexplained_p(freedom as f64 / (freedom as f64 + t * t), 1, freedom));
            Coefficient { value, error, t, p }
        };
        let intercept = coefficient(centre - dot(&slopes, &centres), 1.0 / n as f64 + basis.leverage(&centres));
        let slope = |(at, &value): (usize, &f64)| {
            let alone: Vec<_> = (0..terms).map(|other| f64::from(other == at)).collect();
            coefficient(value, basis.leverage(&alone))
        };
        let f = (left > EXACT).then(|| (1.0 - left) / left * freedom as f64 / terms as f64);
        Some(Self {
            coefficients: [intercept].into_iter().chain(slopes.iter().enumerate().map(slope)).collect(),
            r2: 1.0 - left,
            adjusted_r2: 1.0 - left * (n - 1) as f64 / freedom as f64,
            f,
            f_p: f.and_then(|_| unexplained_p(left, terms, freedom)),
            freedom,
        })
    }
}

/// The mean and the deviations from it, of values that are not constant.
fn centred(values: &[f64]) -> Option<(f64, Vec<f64>)> {
    let centre = mean(values.iter().copied())?;
    let deviations: Vec<_> = values.iter().map(|value| value - centre).collect();
    unit(deviations.clone(), centre).map(|_| (centre, deviations))
}

/// A straight line through points.
pub struct Line {
    ols: Ols,
    /// The mean and the variance of the points' x.
    centre: f64,
    variance: f64,
}

impl Line {
    pub fn fit(x: &[f64], y: &[f64]) -> Option<Self> {
        let (centre, deviations) = centred(x)?;
        let variance = dot(&deviations, &deviations) / x.len() as f64;
        Some(Self { ols: Ols::fit(&[x.to_vec()], y)?, centre, variance })
    }

    /// The mean of y at `x`, with its 95% confidence interval.
    pub fn at(&self, x: f64) -> Option<Estimate> {
        let [intercept, slope] = self.ols.coefficients[..] else { return None };
        let error = slope.error * (self.variance + (x - self.centre).powi(2)).sqrt();
        estimate(intercept.value + slope.value * x, error, self.ols.freedom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const A: [f64; 7] = [1.0, 2.0, 2.0, 4.0, 7.0, 7.0, 11.0];
    const B: [f64; 7] = [30.0, 10.0, 50.0, 20.0, 10.0, 80.0, 40.0];
    const Y: [f64; 7] = [0.9, 0.8, 0.6, 0.6, 0.7, 0.2, 0.1];

    #[track_caller]
    fn check<const N: usize>(ours: [f64; N], theirs: [f64; N]) {
        assert!(ours.iter().zip(theirs).all(|(a, b)| (a - b).abs() < 1e-6), "{ours:?}");
    }

    #[test]
    fn a_fit_and_a_band_match_statsmodels() {
        let fit = Ols::fit(&[A.into(), B.into()], &Y).unwrap();
        check(
            [fit.r2, fit.adjusted_r2, fit.f.unwrap(), fit.f_p.unwrap()],
            [0.919_066_032, 0.878_599_048, 22.711_503_045, 0.006_550_307],
        );
        for (it, theirs) in fit.coefficients.iter().zip([
            [1.042_524_034, 0.082_946_990, 12.568_557_715, 0.000_230_622],
            [-0.059_194_109, 0.012_112_737, -4.886_931_106, 0.008_119_964],
            [-0.005_771_119, 0.001_751_499, -3.294_960_169, 0.030_075_197],
        ]) {
            check([it.value, it.error, it.t.unwrap(), it.p.unwrap()], theirs);
        }
        let Estimate { value, low, high } = Line::fit(&A, &Y).unwrap().at(9.0).unwrap();
        check([value, low, high], [0.271_195_652, -0.006_165_636, 0.548_556_941]);
    }

    #[test]
    fn a_degenerate_fit_has_no_figure_that_is_not_finite() {
        let exact = Ols::fit(&[A.into()], &A.map(|a| 0.3 * a + 0.1)).unwrap();
        assert_eq!((exact.r2, exact.f, exact.coefficients[1].p), (1.0, None, None));
        assert_eq!(Ols::fit(&[A.into(), A.map(|a| 3.0 - a).into()], &Y), None);
        assert_eq!(Ols::fit(&[A.into()], &[0.1; 7]), None);
        assert_eq!(Ols::fit(&[vec![1.0, 2.0]], &[3.0, 5.0]), None);
    }
}
