//! How an arm did, at one subject or at all.

use super::{Attempt, Results};
use crate::engine::stats::{Estimate, mean};
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

/// What the metrics are asked to explain.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, IntoStaticStr, VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Measure {
    /// The success rate or, as in the paper, the passes survived for a multi-pass arm.
    #[default]
    Success,
    Branch,
    State,
    Combined,
}

impl Measure {
    pub fn title(self) -> &'static str {
        match self {
            Measure::Success => "Success",
            Measure::Branch => "Mean branch coverage",
            Measure::State => "Mean state coverage",
            Measure::Combined => "Combined score",
        }
    }
}

/// Coverage is that of the suites which were kept, so it is `None` without a success.
#[derive(Clone, Copy, Debug, Default)]
pub struct Score {
    pub attempts: usize,
    pub successes: usize,
    /// The mean of the passes survived.
    pub passes: Option<f64>,
    pub mean_branch: Option<f64>,
    pub max_branch: Option<f64>,
    pub mean_state: Option<f64>,
    /// The mean of those three, or of two for a class without state.
    pub combined: Option<f64>,
    /// Means of an attempt.
    pub tokens: Option<f64>,
    pub seconds: Option<f64>,
    pub price: Option<f64>,
}

impl Score {
    /// With Wilson's interval.
    pub fn rate(&self) -> Option<Estimate> {
        Estimate::of_share(self.successes, self.attempts)
    }

    /// The three measures that a subject can be won on.
    pub fn coverages(&self) -> [Option<f64>; 3] {
        [self.mean_branch, self.max_branch, self.mean_state]
    }
}

impl Results {
    pub fn score(&self, arm: usize, subject: usize) -> Score {
        let kept = || self.done(arm, Some(subject)).filter_map(Attempt::kept);
        let mut score = Score {
            mean_branch: mean(kept().filter_map(|pass| pass.coverage())),
            max_branch: kept().filter_map(|pass| pass.coverage()).reduce(f64::max),
            mean_state: mean(kept().filter_map(|pass| pass.state(self.mode))),
            ..self.tally(arm, Some(subject))
        };
        score.combined = mean(score.coverages().into_iter().flatten());
        score
    }

    /// Each subject with a success weighs the same in its coverage.
    pub fn total(&self, arm: usize) -> Score {
        let scores: Vec<_> = (0..self.subjects.len()).map(|subject| self.score(arm, subject)).collect();
        let over = |figure: fn(&Score) -> Option<f64>| mean(scores.iter().filter_map(figure));
        Score {
            mean_branch: over(|it| it.mean_branch),
            max_branch: over(|it| it.max_branch),
            mean_state: over(|it| it.mean_state),
            combined: over(|it| it.combined),
            ..self.tally(arm, None)
        }
    }

    fn tally(&self, arm: usize, subject: Option<usize>) -> Score {
        let done = || self.done(arm, subject);
        Score {
            attempts: done().count(),
            successes: done().filter(|it| it.succeeded()).count(),
            passes: mean(done().map(|it| it.survived() as f64)),
            tokens: mean(done().map(|it| it.sum(|pass| (pass.input_tokens + pass.output_tokens) as f64))),
            seconds: mean(done().map(|it| it.sum(|pass| pass.seconds))),
            price: mean(done().filter_map(Attempt::price)),
            ..Score::default()
        }
    }

    pub fn measure(&self, measure: Measure, arm: usize, subject: usize) -> Option<f64> {
        let score = self.score(arm, subject);
        match measure {
            // A single pass is survived or not, so its mean is the success rate.
            Measure::Success => score.passes,
            Measure::Branch => score.mean_branch,
            Measure::State => score.mean_state,
            Measure::Combined => score.combined,
        }
    }

    /// For each arm, at how many subjects it has the highest of each of [`Score::coverages`]. All who tie win.
    pub(super) fn wins(&self, with_multi: bool) -> Vec<[usize; 3]> {
        const TIE: f64 = 1e-9;
        let mut wins = vec![[0; 3]; self.arms.len()];
        for subject in 0..self.subjects.len() {
            let rivals = (0..self.arms.len()).filter(|&arm| with_multi || !self.arms[arm].is_multi());
            let scores: Vec<_> = rivals.map(|arm| (arm, self.score(arm, subject).coverages())).collect();
            for at in [0, 1, 2] {
                let best = scores.iter().filter_map(|(_, score)| score[at]).fold(0.0, f64::max);
                for (arm, score) in &scores {
                    wins[*arm][at] += usize::from(score[at].is_some_and(|value| value > 0.0 && value >= best - TIE));
                }
            }
        }
        wins
    }
}
