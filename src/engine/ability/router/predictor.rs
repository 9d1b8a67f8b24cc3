//! One figure of one model, from a few features, or its mean where they do not help.

use super::curve::{Curve, Link};
use crate::engine::stats::{mean, pearson};

const CANDIDATES: [Shape; 5] = [
    Shape::Step,
    Shape::Curve { size: 1, penalty: 0.03 },
    Shape::Curve { size: 1, penalty: 0.5 },
    Shape::Curve { size: 3, penalty: 0.5 },
    Shape::Curve { size: 8, penalty: 2.0 },
];
const FOLDS: usize = 5;
/// With fewer subjects, nothing can be told from chance.
const FEWEST_SUBJECTS: usize = 6;
/// A step is looked for in so many of the strongest features.
const STEP_FEATURES: usize = 3;
/// Each side of a step is drawn to the overall mean, as by this much of a subject that has it.
const STEP_PRIOR: f64 = 0.5;

/// A subject's features, and its figure.
pub(super) type Example<'a> = (&'a [f64], f64);

#[derive(Clone, Copy)]
enum Shape {
    Step,
    /// On the `size` strongest features.
    Curve {
        size: usize,
        penalty: f64,
    },
}

#[derive(Clone, Debug)]
pub(super) enum Predictor {
    Mean(f64),
    /// A model may cope up to some size and no further, which a shrunken curve blurs.
    Step {
        feature: usize,
        cut: f64,
        below: f64,
        above: f64,
    },
    Curve(Curve),
}

impl Predictor {
    /// Of the candidates whose cross-validated error beats the mean's by a standard error, the best.
    pub fn learn(link: Link, examples: &[Example]) -> Self {
        let plain = Self::Mean(centre(examples));
        if examples.len() < FEWEST_SUBJECTS {
            return plain;
        }
        let mut gains = vec![Vec::new(); CANDIDATES.len()];
        for fold in 0..FOLDS {
            let part = |held_out| examples.iter().enumerate().filter(move |(at, _)| (at % FOLDS == fold) == held_out);
            let training: Vec<_> = part(false).map(|(_, example)| *example).collect();
            let (order, centre) = (strongest(&training), centre(&training));
            for (gains, shape) in gains.iter_mut().zip(CANDIDATES) {
                let fitted = Self::fit(shape, link, &training, &order);
                gains.extend(part(true).map(|(_, (row, y))| (y - centre).powi(2) - (y - fitted.predict(row)).powi(2)));
            }
        }
        let clear_gain = |gains: &[f64]| {
            let gain = mean(gains.iter().copied())?;
            let variance = mean(gains.iter().map(|it| (it - gain).powi(2)))? / (gains.len() - 1) as f64;
            (gain > variance.sqrt()).then_some(gain)
        };
        let clear = gains.iter().zip(CANDIDATES).filter_map(|(gains, shape)| Some((clear_gain(gains)?, shape)));
        let best = clear.max_by(|a, b| a.0.total_cmp(&b.0));
        best.map_or(plain, |(_, shape)| Self::fit(shape, link, examples, &strongest(examples)))
    }

    fn fit(shape: Shape, link: Link, examples: &[Example], order: &[usize]) -> Self {
        let (centre, first) = (centre(examples), |size: usize| &order[..size.min(order.len())]);
        let fitted = match shape {
            Shape::Step => Self::step(examples, centre, first(STEP_FEATURES)),
            Shape::Curve { size, penalty } => Curve::fit(link, examples, centre, first(size), penalty).map(Self::Curve),
        };
        fitted.unwrap_or(Self::Mean(centre))
    }

    /// The cut that explains most, with at least two subjects on each side.
    fn step(examples: &[Example], centre: f64, features: &[usize]) -> Option<Self> {
        let (mut best, mut most) = (None, 0.0);
        for &feature in features {
            let mut points: Vec<_> = examples.iter().map(|(row, y)| (row[feature], y - centre)).collect();
            points.sort_by(|a, b| a.0.total_cmp(&b.0));
            let mut sum = 0.0;
            for (at, pair) in points.windows(2).enumerate() {
                sum += pair[0].1;
                let sides = [at + 1, points.len() - at - 1];
                let [below, above] = sides.map(|count| sum / (count as f64 + STEP_PRIOR));
                if sides[0].min(sides[1]) >= 2 && pair[0].0 < pair[1].0 && sum * (below + above) > most {
                    let cut = pair[0].0.midpoint(pair[1].0);
                    best = Some(Self::Step { feature, cut, below: centre + below, above: centre - above });
                    most = sum * (below + above);
                }
            }
        }
        best
    }

    pub fn predict(&self, row: &[f64]) -> f64 {
        match *self {
            Self::Mean(mean) => mean,
            Self::Step { feature, cut, below, .. } if row[feature] < cut => below,
            Self::Step { above, .. } => above,
            Self::Curve(ref curve) => curve.predict(row),
        }
    }
}

fn centre(examples: &[Example]) -> f64 {
    mean(examples.iter().map(|example| example.1)).unwrap_or(0.0)
}

/// The features that are correlated with the figure, most first. A constant figure has none.
fn strongest(examples: &[Example]) -> Vec<usize> {
    let y: Vec<_> = examples.iter().map(|example| example.1).collect();
    let strength = |at: usize| Some((at, pearson(&examples.iter().map(|it| it.0[at]).collect::<Vec<_>>(), &y)?.abs()));
    let mut order: Vec<_> = (0..examples.first().map_or(0, |it| it.0.len())).filter_map(strength).collect();
    order.sort_by(|a, b| b.1.total_cmp(&a.1));
    order.into_iter().map(|(at, _)| at).collect()
}
