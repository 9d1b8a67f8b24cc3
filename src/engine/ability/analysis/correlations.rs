use super::Method;
use super::design::{Column, Design};
use crate::engine::stats::{benjamini_hochberg, correlation_p, pearson, spearman};

/// Two points always lie on a line.
pub(super) const FEWEST_PAIRS: usize = 3;

/// Of one metric with the outcome, over the `n` rows that have both.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Correlation {
    pub metric: String,
    pub n: usize,
    pub r: Option<f64>,
    pub p: Option<f64>,
    pub q: Option<f64>,
    /// The same tests on each subject's means. They differ from `p` and `q`, and are the ones to
    /// trust, when a subject has several rows.
    pub subject_p: Option<f64>,
    pub subject_q: Option<f64>,
}

pub(super) fn of(metrics: &[String], design: &Design) -> Vec<Correlation> {
    let by_subject = (design.rows() > design.subject_count).then(|| design.by_subject());
    let correlation = |(at, metric): (usize, &String)| {
        let (n, r, p) = test(&design.metrics[at], design);
        let subject_p = by_subject.as_ref().map_or(p, |means| test(&means.metrics[at], means).2);
        Correlation { metric: metric.clone(), n, r, p, subject_p, ..Correlation::default() }
    };
    metrics.iter().enumerate().map(correlation).collect()
}

fn test(metric: &Column, design: &Design) -> (usize, Option<f64>, Option<f64>) {
    let pairs = metric.values.iter().zip(&design.outcome.values).filter_map(|(x, y)| x.zip(*y));
    let (x, y): (Vec<_>, Vec<_>) = pairs.unzip();
    let r = match design.method {
        _ if x.len() < FEWEST_PAIRS => None,
        Method::Pearson => pearson(&x, &y),
        Method::Spearman => spearman(&x, &y),
    };
    (x.len(), r, r.and_then(|r| correlation_p(r, x.len())))
}

/// Gives each its q, as one family of tests.
pub(super) fn adjust(family: Vec<&mut Correlation>) {
    let (p, subject_p): (Vec<_>, Vec<_>) = family.iter().map(|it| (it.p, it.subject_p)).unzip();
    let q = benjamini_hochberg(&p).into_iter().zip(benjamini_hochberg(&subject_p));
    family.into_iter().zip(q).for_each(|(it, q)| (it.q, it.subject_q) = q);
}
