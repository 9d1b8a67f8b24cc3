//! Least squares by modified Gram–Schmidt, a column at a time.

/// A column is collinear with those before it when less than this share of its length is its own.
/// That also catches a copy that was rounded on its way through a file.
const COLLINEAR: f64 = 1e-5;
/// Values are constant when their spread is under this share of their size, as rounding leaves it.
const CONSTANT: f64 = 1e-12;

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// `deviations` from `centre`, scaled to a length of 1. Constant values have no direction.
pub fn unit(mut deviations: Vec<f64>, centre: f64) -> Option<Vec<f64>> {
    let length = dot(&deviations, &deviations).sqrt();
    (length > CONSTANT * centre.abs() * (deviations.len() as f64).sqrt() && length.is_finite()).then(|| {
        deviations.iter_mut().for_each(|value| *value /= length);
        deviations
    })
}

/// The factors Q and R of the columns so far.
#[derive(Debug, Default)]
pub struct Basis {
    q: Vec<Vec<f64>>,
    /// By columns, down to the diagonal.
    r: Vec<Vec<f64>>,
}

impl Basis {
    /// Adds a column, unless it is collinear with those that are there.
    pub fn push(&mut self, column: &[f64]) -> bool {
        let (mut parts, mut rest) = self.split(column);
        let length = dot(&rest, &rest).sqrt();
        let is_new = length > COLLINEAR * dot(column, column).sqrt();
        if is_new {
            rest.iter_mut().for_each(|value| *value /= length);
            parts.push(length);
            self.q.push(rest);
            self.r.push(parts);
        }
        is_new
    }

    /// The part of `y` that each column adds to those before it, and the residuals.
    pub fn split(&self, y: &[f64]) -> (Vec<f64>, Vec<f64>) {
        let mut rest = y.to_vec();
        let take = |direction: &Vec<f64>| {
            let part = dot(direction, &rest);
            rest.iter_mut().zip(direction).for_each(|(value, along)| *value -= part * along);
            part
        };
        (self.q.iter().map(take).collect(), rest)
    }

    /// The coefficients of the columns that come closest to `y`.
    pub fn solve(&self, y: &[f64]) -> Vec<f64> {
        let mut parts = self.split(y).0;
        for (at, column) in self.r.iter().enumerate().rev() {
            let coefficient = parts[at] / column[at];
            parts.iter_mut().zip(column).for_each(|(part, above)| *part -= coefficient * above);
            parts[at] = coefficient;
        }
        parts
    }

    /// xᵀ(XᵀX)⁻¹x: the variance of the fitted value at `x`, for errors of variance 1.
    pub fn leverage(&self, x: &[f64]) -> f64 {
        let mut solved = Vec::new();
        for (at, column) in self.r.iter().enumerate() {
            solved.push((x[at] - dot(column, &solved)) / column[at]);
        }
        dot(&solved, &solved)
    }
}
