//! Two checks of a fit that both choose its metrics afresh: on held-out subjects, and on shuffled ones.

use super::Settings;
use super::design::{Choice, Design, rounded};
use crate::engine::Result;
use crate::engine::progress::Progress;
use crate::engine::stats::{dot, mean};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

/// More subjects than this share folds, which keeps the cost linear.
const MOST_FOLDS: usize = 1000;

/// 1 − PRESS / the total sum of squares, for the fit and for the models' means alone.
pub(super) fn held_out_r2(design: &Design, top: usize, progress: &Progress) -> Result<[Option<f64>; 2]> {
    let folds = design.subject_count.min(MOST_FOLDS);
    let errors = |fold: usize| {
        progress.check()?;
        let kept: Vec<_> = design.subjects.iter().map(|subject| subject % folds != fold).collect();
        let (choice, outcome) = (design.choose(&kept, top), design.centred(&design.outcome, &kept));
        let columns = choice.metrics.iter().map(|&metric| &design.metrics[metric]);
        let columns: Vec<_> = columns.map(|column| (column, design.centred(column, &kept))).collect();
        let (slopes, mut squares) = (choice.basis.solve(&outcome.deviations), [0.0; 2]);
        for row in (0..kept.len()).filter(|&row| !kept[row]) {
            let group = design.groups[row];
            let values =
                columns.iter().map(|(column, seen)| column.values[row].unwrap_or(seen.fill) - seen.means[group]);
            let error = design.outcome.values[row].unwrap_or(outcome.fill) - outcome.means[group];
            squares[0] += (error - dot(&slopes, &values.collect::<Vec<_>>())).powi(2);
            squares[1] += error * error;
        }
        progress.advance(1.0 / folds as f64);
        Ok(squares)
    };
    let squares: Vec<[f64; 2]> = (0..folds).into_par_iter().map(errors).collect::<Result<_>>()?;
    let outcomes = || design.outcome.values.iter().flatten().copied();
    let centre = mean(outcomes()).unwrap_or(0.0);
    let total: f64 = outcomes().map(|value| (value - centre).powi(2)).sum();
    Ok([0, 1]
        .map(|at| Some(1.0 - squares.iter().map(|fold| fold[at]).sum::<f64>() / total).filter(|r2| r2.is_finite())))
}

/// The p of the hypothesis that a subject's outcome has nothing to do with its metrics.
///
/// R² of the whole fit is a weak statistic: with few subjects, the other chosen metrics fit noise so
/// well that they hide a real one. So each draw has the R² of its first 1, 2, … `top` metrics, each
/// of those is ranked among all the draws', and a draw's statistic is its best rank (Tippett's
/// combination). The real order is treated as one more draw, which makes the test exact.
pub(super) fn permutation_p(
    means: &Design,
    top: usize,
    settings: Settings,
    progress: &Progress,
) -> Result<Option<f64>> {
    let all = means.all();
    let directions: Vec<_> = means.metrics.iter().map(|column| means.direction(column, &all)).collect();
    let is_testable = settings.permutations > 0 && directions.iter().any(Option::is_some);
    let Some(direction) = means.direction(&means.outcome, &all).filter(|_| is_testable) else { return Ok(None) };
    let deviations: Vec<_> = means.metrics.iter().map(|column| means.centred(column, &all).deviations).collect();
    let outcome = means.centred(&means.outcome, &all).deviations;
    let (total, draws) = (dot(&outcome, &outcome), settings.permutations + 1);

    let r2_by_size = |draw: usize| {
        progress.check()?;
        let mut pairs: Vec<_> = direction.iter().copied().zip(outcome.iter().copied()).collect();
        if draw > 0 {
            let mut random = ChaCha8Rng::seed_from_u64(settings.seed);
            random.set_stream(draw as u64);
            pairs.shuffle(&mut random);
        }
        let (direction, outcome): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
        let correlations = directions.iter().map(|metric| Some(dot(metric.as_ref()?, &direction)));
        let parts = Choice::of(correlations, top, |metric| &deviations[metric]).basis.split(&outcome).0;
        progress.advance(1.0 / draws as f64);
        let explained = (1..=top).map(|size| parts.iter().take(size).map(|part| part * part).sum::<f64>());
        Ok(explained.map(|squares| rounded(squares / total)).collect())
    };
    let r2: Vec<Vec<i64>> = (0..draws).into_par_iter().map(r2_by_size).collect::<Result<_>>()?;

    let mut best_ranks = vec![draws; draws];
    for size in 0..top {
        let mut sorted: Vec<_> = r2.iter().map(|draw| draw[size]).collect();
        sorted.sort_unstable();
        for (best, draw) in best_ranks.iter_mut().zip(&r2) {
            *best = (*best).min(draws - sorted.partition_point(|&other| other < draw[size]));
        }
    }
    Ok(Some(best_ranks.iter().filter(|&&rank| rank <= best_ranks[0]).count() as f64 / draws as f64))
}
