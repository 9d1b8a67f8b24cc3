//! The table of all generators, the paper's table 4, and the answers one by one.

use super::{Evaluation, Outcome, Scored, Selection};
use crate::engine::report::table::{Cell, Column, Table, Type::*, row};
use crate::engine::stats::{self, Bin};
use crate::engine::store::labels::Kind;

/// As the paper divides assertions.
const SHORT: Bin = Bin { from: 1, to: 14 };
const LONG: Bin = Bin::at_least(15);

#[rustfmt::skip]
pub const SCORES: &[Column] = &[
    ("generator", Text), ("n", Integer), ("answered", Integer),
    ("exact_match", Real), ("exact_match_low", Real), ("exact_match_high", Real),
    ("k", Integer), ("exact_match_at_k", Real),
    ("equivalent", Integer), ("labelled_correct", Integer), ("undecided", Integer), ("acceptable", Real),
    ("bleu4", Real), ("bleu4_low", Real), ("bleu4_high", Real),
    ("rouge_l", Real), ("rouge_l_low", Real), ("rouge_l_high", Real),
    ("n_novel", Integer), ("exact_match_novel", Real), ("seconds", Real), ("description", Text),
];

#[rustfmt::skip]
pub const SHORT_AND_LONG: &[Column] = &[
    ("generator", Text), ("short_n", Integer), ("short_exact_match", Real), ("short_mean_tokens", Real),
    ("long_n", Integer), ("long_exact_match", Real), ("long_mean_tokens", Real), ("median_tokens", Real),
];

#[rustfmt::skip]
pub const ANSWERS: &[Column] = &[
    ("kind", Text), ("key", Text), ("generator", Text), ("number", Integer), ("expected", Text), ("predicted", Text),
    ("verdict", Text), ("note", Text), ("outcome", Text), ("distance", Integer), ("exact_rank", Integer),
    ("score", Real), ("candidates", Text), ("remark", Text), ("assert_type", Text), ("tokens", Integer),
    ("near_duplicate", Boolean), ("example", Text), ("repository", Text), ("prefix", Text), ("focal", Text),
    ("summary", Text), ("execution", Text), ("vacuous", Boolean), ("mutants", Integer), ("killed", Integer),
    ("killed_without", Integer), ("killed_by_developer", Integer), ("execution_detail", Text),
];

impl Selection {
    /// The examples behind a generator's cell in a column of [`SCORES`] or of [`SHORT_AND_LONG`].
    pub fn of_cell(generator: &str, column: &str) -> Self {
        let outcome = match column {
            "answered" => Some(Outcome::Answered),
            "exact_match_at_k" => Some(Outcome::ExactAtK),
            "equivalent" => Some(Outcome::Equivalent),
            "labelled_correct" => Some(Outcome::LabelledCorrect),
            "undecided" => Some(Outcome::Undecided),
            "acceptable" => Some(Outcome::Acceptable),
            _ => (column.contains("exact_match") || column.ends_with("_tokens")).then_some(Outcome::Exact),
        };
        let length =
            [("short_", SHORT), ("long_", LONG)].into_iter().find(|it| column.starts_with(it.0)).map(|it| it.1);
        let near_duplicate = column.ends_with("_novel").then_some(false);
        Self { generator: Some(generator.into()), outcome, length, near_duplicate, ..Self::default() }
    }
}

impl Evaluation {
    /// A row for each generator: the paper's table 2.
    pub fn scores_table(&self) -> Table {
        let row = |it: &Scored| {
            let count = |column| self.count(&Selection::of_cell(it.name(), column));
            let share = |column, whole| stats::share(count(column), count(whole));
            let (exact, bleu, rouge, facts) =
                (it.scores.exact_match, it.scores.bleu4, it.scores.rouge_l, &it.generator.facts);
            #[rustfmt::skip]
            let row = row![
                it.name(), count("n"), count("answered"), exact.value, exact.low, exact.high,
                it.k(), share("exact_match_at_k", "n"),
                count("equivalent"), count("labelled_correct"), count("undecided"), share("acceptable", "n"),
                bleu.value, bleu.low, bleu.high, rouge.value, rouge.low, rouge.high,
                count("n_novel"), share("exact_match_novel", "n_novel"), facts.seconds, &facts.description,
            ];
            row
        };
        Table { columns: SCORES, rows: self.generators.iter().map(row).collect() }
    }

    /// The paper's table 4. The means and the median are of the assertions matched exactly.
    pub fn short_and_long_table(&self) -> Table {
        let row = |it: &Scored| {
            let lengths = |column| {
                self.select(&Selection::of_cell(it.name(), column)).into_iter().map(|at| self.cases[at].length)
            };
            let mut row = row![it.name()];
            for (all, exact) in [("short_n", "short_exact_match"), ("long_n", "long_exact_match")] {
                let (n, matched, tokens) = (lengths(all).len(), lengths(exact).len(), lengths(exact).sum());
                row.extend(row![n, stats::share(matched, n), stats::share(tokens, matched)]);
            }
            let mut matched: Vec<_> = lengths("median_tokens").map(|length| length as f64).collect();
            matched.sort_by(f64::total_cmp);
            row.push(stats::quantile(&matched, 0.5).into());
            row
        };
        Table { columns: SHORT_AND_LONG, rows: self.generators.iter().map(row).collect() }
    }

    /// The answers that a selection describes, as places in `generators` and in `cases`.
    pub fn answers(&self, selection: &Selection) -> Vec<(usize, usize)> {
        let is_asked =
            |it: &Scored| selection.generator.as_ref().is_none_or(|name| it.name().eq_ignore_ascii_case(name));
        let own = |(generator, it): (usize, &Scored)| {
            let cases = self.select(&Selection { generator: Some(it.name().into()), ..selection.clone() });
            cases.into_iter().map(move |case| (generator, case))
        };
        self.generators.iter().enumerate().filter(|(_, it)| is_asked(it)).flat_map(own).collect()
    }

    /// The row of [`ANSWERS`] for one of those.
    pub fn answer_row(&self, (generator, at): (usize, usize)) -> Vec<Cell> {
        let (scored, case) = (&self.generators[generator], &self.cases[at]);
        let (it, example) = (&scored.attempts[at], &case.example);
        let (judgement, candidates) = (self.judgement(it), &it.answer.candidates);
        let verdict = judgement.standing.cell();
        let texts: serde_json::Value = candidates.iter().map(|it| &*it.text).collect();
        #[rustfmt::skip]
        let row = row![
            <&str>::from(Kind::Prediction), &it.key, scored.name(), at + 1, &example.assertion, it.answer.best(),
            verdict, judgement.note, <&str>::from(self.outcome(it)), it.distance, it.rank,
            candidates.first().and_then(|it| it.score), texts.to_string(), &it.answer.note,
            <&str>::from(case.assert_type), case.length, case.is_near_duplicate(), &example.key, &example.repository,
            &example.prefix, &example.focal, &example.summary,
        ];
        [row, it.execution_cells(case)].concat()
    }
}
