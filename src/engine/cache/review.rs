//! A seeded sample of a set's questions and variations, and the share of them that labellers find correct.

use super::set::{QUESTION, Query, QuerySet, VARIATION};
use crate::engine::Result;
use crate::engine::report::figure::{Bar, Figure};
use crate::engine::report::table::{Column, Table, Type::*, row};
use crate::engine::review::sample::rank;
use crate::engine::review::{Judgement, Standing};
use crate::engine::stats::Estimate;
use crate::engine::store::Workspace;
use crate::engine::store::labels::{Kind, Label};

/// Of questions, and of variations.
pub const SIZE: usize = 100;

/// `import labels` takes this table back, so `kind` is that of the label.
#[rustfmt::skip]
pub const SAMPLE: &[Column] = &[
    ("kind", Text), ("key", Text), ("query_kind", Text), ("query", Text), ("original", Text), ("answer", Text),
    ("source", Text), ("verdict", Text), ("note", Text),
];

#[rustfmt::skip]
pub const SHARES: &[Column] = &[
    ("kind", Text), ("sampled", Integer), ("correct", Integer), ("incorrect", Integer), ("undecided", Integer),
    ("unlabelled", Integer), ("share", Real), ("low", Real), ("high", Real),
];

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub query: Query,
    /// Every labeller's.
    pub labels: Vec<Label>,
}

impl Entry {
    /// One labeller's, or the majority's.
    pub fn judgement(&self, labeller: Option<&str>) -> Judgement<'_> {
        Judgement::of(&self.labels, labeller)
    }
}

/// The verdicts on the questions, or on the variations.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    pub kind: &'static str,
    pub correct: usize,
    pub incorrect: usize,
    /// Unsure or disputed.
    pub undecided: usize,
    pub unlabelled: usize,
}

impl Tally {
    /// The share correct among those decided, with its Wilson interval.
    pub fn estimate(&self) -> Option<Estimate> {
        Estimate::of_share(self.correct, self.correct + self.incorrect)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct QueryReview {
    /// The questions and then the variations, each in random order.
    pub entries: Vec<Entry>,
}

impl QueryReview {
    /// Nothing is stored: a set never changes, so a seed always draws the same sample. A query of no kind counts
    /// as a question.
    pub fn draw(workspace: &Workspace, set: &QuerySet, seed: u64) -> Result<Self> {
        let (queries, mut entries) = (set.queries(workspace)?, Vec::new());
        for kind in [QUESTION, VARIATION] {
            let mut drawn: Vec<_> = queries.iter().filter(|query| kind_of(query) == kind).collect();
            drawn.sort_by_cached_key(|query| rank(seed, &query.key()));
            drawn.dedup_by_key(|query| query.text.trim().to_owned());
            entries
                .extend(drawn.into_iter().take(SIZE).map(|query| Entry { query: query.clone(), labels: Vec::new() }));
        }
        let mut review = Self { entries };
        review.refresh_labels(workspace)?;
        Ok(review)
    }

    pub fn refresh_labels(&mut self, workspace: &Workspace) -> Result<()> {
        for entry in &mut self.entries {
            entry.labels = workspace.labels_of(Kind::Query, &entry.query.key())?;
        }
        Ok(())
    }

    pub fn tallies(&self, labeller: Option<&str>) -> [Tally; 2] {
        [QUESTION, VARIATION].map(|kind| {
            let mut tally = Tally { kind, ..Tally::default() };
            for entry in self.entries.iter().filter(|entry| kind_of(&entry.query) == kind) {
                *match entry.judgement(labeller).standing {
                    Standing::Correct => &mut tally.correct,
                    Standing::Incorrect => &mut tally.incorrect,
                    Standing::Unsure | Standing::Disputed => &mut tally.undecided,
                    Standing::Unlabelled => &mut tally.unlabelled,
                } += 1;
            }
            tally
        })
    }

    pub fn sample_table(&self, labeller: Option<&str>) -> Table {
        let row = |entry: &Entry| {
            let (it, Judgement { standing, note, .. }) = (&entry.query, entry.judgement(labeller));
            let (kind, verdict) =
                (<&str>::from(Kind::Query), (standing != Standing::Unlabelled).then(|| standing.to_string()));
            row![kind, it.key(), kind_of(it), &it.text, &it.original, &it.answer, &it.source, verdict, note]
        };
        Table { columns: SAMPLE, rows: self.entries.iter().map(row).collect() }
    }

    /// Its `data` is the table of [`SHARES`].
    pub fn figure(&self, labeller: Option<&str>) -> Figure {
        let (mut bars, mut rows) = (Vec::new(), Vec::new());
        for tally @ Tally { kind, correct, incorrect, undecided, unlabelled } in self.tallies(labeller) {
            let (value, interval) = tally.estimate().map(|it| (it.value, (it.low, it.high))).unzip();
            let label = format!("{kind}s (n = {})", correct + incorrect);
            bars.extend(value.map(|value| Bar { label, value, interval }));
            let (sampled, (low, high)) = (correct + incorrect + undecided + unlabelled, interval.unzip());
            rows.push(row![kind, sampled, correct, incorrect, undecided, unlabelled, value, low, high]);
        }
        Figure {
            title: "Queries judged correct",
            category_title: "Kind",
            value_title: "Share correct, with its 95% Wilson interval",
            fractions: true,
            bars,
            data: Table { columns: SHARES, rows },
        }
    }
}

fn kind_of(query: &Query) -> &str {
    if query.kind.is_empty() { QUESTION } else { &query.kind }
}
