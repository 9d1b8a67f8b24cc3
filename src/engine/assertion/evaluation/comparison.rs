//! Whether one generator matches more examples exactly than another: the paper's table 6.

use super::{Attempt, Evaluation, Scored, Selection};
use crate::engine::Result;
use crate::engine::assertion::dataset::Dataset;
use crate::engine::progress::Progress;
use crate::engine::report::p_value;
use crate::engine::report::table::{Cell, Column, Record, Table, Type::*, row};
use crate::engine::report::{count, grouped};
use crate::engine::stats::{Estimate, Paired};
use crate::engine::store::Workspace;

const SIGNIFICANT: f64 = 0.05;

#[rustfmt::skip]
pub const COMPARISONS: &[Column] = &[
    ("a", Text), ("b", Text), ("n", Integer), ("both", Integer), ("only_a", Integer), ("only_b", Integer),
    ("neither", Integer), ("exact_match_a", Real), ("exact_match_b", Real),
    ("mcnemar_p", Real), ("mcnemar_exact_p", Real),
    ("difference", Real), ("difference_low", Real), ("difference_high", Real),
    ("paired_odds_ratio", Real), ("paired_odds_ratio_low", Real), ("paired_odds_ratio_high", Real),
    ("marginal_odds_ratio", Real), ("marginal_odds_ratio_low", Real), ("marginal_odds_ratio_high", Real),
];

#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    pub a: String,
    pub b: String,
    /// The four counts, which give the tests and the effects.
    pub paired: Paired,
}

/// Compares two of a dataset's generators by their names.
pub fn compare(workspace: &Workspace, dataset: &Dataset, a: &str, b: &str) -> Result<Comparison> {
    let evaluation = Evaluation::load(workspace, dataset, &[a.into(), b.into()], 0, &Progress::default())?;
    Ok(Comparison::of(&evaluation.generators[0], &evaluation.generators[1]))
}

impl Comparison {
    pub fn of(a: &Scored, b: &Scored) -> Self {
        let paired = Paired::of(a.attempts.iter().map(Attempt::is_exact).zip(b.attempts.iter().map(Attempt::is_exact)));
        Self { a: a.name().into(), b: b.name().into(), paired }
    }

    /// The examples of one of the four counts: `(true, false)` gives those of `only_a`.
    pub fn selection(&self, a_is_right: bool, b_is_right: bool) -> Selection {
        Selection::overlap([(&*self.a, a_is_right), (&*self.b, b_is_right)])
    }

    /// Its row of [`COMPARISONS`].
    pub fn row(&self) -> Vec<Cell> {
        let (it, (rate_a, rate_b)) = (self.paired, self.paired.rates().unzip());
        #[rustfmt::skip]
        let mut row = row![
            &self.a, &self.b, it.n(), it.both, it.only_a, it.only_b, it.neither, rate_a, rate_b,
            it.mcnemar(), it.mcnemar_exact(),
        ];
        for effect in [it.difference(), it.paired_odds_ratio(), it.marginal_odds_ratio()] {
            row.extend(row![effect.map(|it| it.value), effect.map(|it| it.low), effect.map(|it| it.high)]);
        }
        row
    }

    /// That row as an object.
    pub fn figures(&self) -> serde_json::Value {
        serde_json::json!(Record(COMPARISONS, &self.row()))
    }

    /// The finding, as a paper would state it.
    pub fn sentence(&self) -> String {
        let Self { a, b, paired } = self;
        let Some(((rate_a, rate_b), Estimate { value, low, high })) = paired.rates().zip(paired.difference()) else {
            return "There are no examples to compare.".into();
        };
        let [rate_a, rate_b, value, low, high] = [rate_a, rate_b, value, low, high].map(|it| 100.0 * it);
        let p = paired.mcnemar_exact();
        format!(
            "{a} matches {rate_a:.1}% of {} exactly and {b} {rate_b:.1}%: a difference of {value:+.1} points \
             (95% interval {low:+.1} to {high:+.1}), which is {}significant at {SIGNIFICANT} (McNemar's exact {}).",
            count(paired.n(), "example"),
            if p < SIGNIFICANT { "" } else { "not " },
            p_value(p),
        )
    }

    /// The counts, tests and odds ratios, each with its name.
    pub fn details(&self) -> Vec<(String, String)> {
        let ratio = |it: Option<Estimate>| {
            it.map_or("undefined".into(), |it| {
                format!("{:.2} (95% interval {:.2} to {:.2})", it.value, it.low, it.high)
            })
        };
        let it = self.paired;
        vec![
            ("Both".into(), grouped(it.both)),
            (format!("Only {}", self.a), grouped(it.only_a)),
            (format!("Only {}", self.b), grouped(it.only_b)),
            ("Neither".into(), grouped(it.neither)),
            ("McNemar, corrected".into(), p_value(it.mcnemar())),
            ("McNemar, exact".into(), p_value(it.mcnemar_exact())),
            ("Paired odds ratio".into(), ratio(it.paired_odds_ratio())),
            ("Marginal odds ratio".into(), ratio(it.marginal_odds_ratio())),
        ]
    }

    /// The sentence, and under it the details.
    pub fn message(&self) -> String {
        let details = self.details();
        let width = details.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
        details.iter().fold(self.sentence() + "\n", |text, (name, value)| format!("{text}\n{name:<width$}  {value}"))
    }
}

impl Evaluation {
    /// Every pair of generators, with no correction for their number.
    pub fn comparisons_table(&self) -> Table {
        let all = &self.generators;
        let pairs = all.iter().enumerate().flat_map(|(at, a)| all[at + 1..].iter().map(move |b| Comparison::of(a, b)));
        Table { columns: COMPARISONS, rows: pairs.map(|it| it.row()).collect() }
    }
}
