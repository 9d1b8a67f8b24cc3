//! Scores and compares files of predictions, which need no workspace.

use super::Comparison;
use super::metrics::{self, Scores};
use crate::engine::Result;
use crate::engine::assertion::text;
use crate::engine::error::refuse;
use crate::engine::report::count;
use crate::engine::report::read::{self, Options, Record};
use crate::engine::stats::Paired;
use rayon::prelude::*;
use std::collections::BTreeSet;
use std::path::Path;

const COLUMNS: [&str; 3] = ["expected", "predicted", "generator"];

struct Row {
    place: String,
    expected: String,
    predicted: String,
}

pub struct Predictions {
    name: String,
    rows: Vec<Row>,
    /// Signs that the file is not what its user takes it for.
    pub warnings: Vec<String>,
}

pub struct Scoring {
    pub n: usize,
    pub answered: usize,
    /// The misses that are equivalent by rule.
    pub equivalent: usize,
    pub scores: Scores,
}

impl Row {
    fn is_exact(&self) -> bool {
        text::same(&self.expected, &self.predicted)
    }
}

impl Predictions {
    pub fn read(path: &Path, encoding: Option<&str>, raw: bool) -> Result<Self> {
        let (records, _) = read::read(path, Options { columns: &COLUMNS, required: &COLUMNS[..2], encoding, raw })?;
        let (name, mut rows, mut generators) = (path.display().to_string(), Vec::new(), BTreeSet::new());
        let mut cut_short = records.iter().filter(|it| it.cells[1].is_none());
        let cut_short = cut_short.next().map(|first| {
            let (rows, place) = (count(1 + cut_short.count(), "row"), &first.place);
            format!("{name}: no `predicted` cell in {rows}, from {place} on; each counts as a miss")
        });
        for Record { place, cells } in records {
            let [expected, predicted, generator] = <[_; 3]>::try_from(cells).unwrap_or_default();
            let (expected, predicted) = (expected.unwrap_or_default(), predicted.unwrap_or_default());
            if text::same(&expected, "") {
                refuse!("{name}, {place}: `expected` holds no code; fill it in, or remove the row");
            }
            for (column, code) in COLUMNS.iter().zip([&expected, &predicted]) {
                if let Err(why) = metrics::check_length(code) {
                    refuse!("{name}, {place}: `{column}` {why}");
                }
            }
            generators.extend(generator);
            rows.push(Row { place, expected, predicted });
        }
        if rows.is_empty() {
            refuse!("{name} has no rows of predictions");
        }
        let mixed = (generators.len() > 1)
            .then(|| format!("{name} mixes {} generators; export one of them with --generators", generators.len()));
        let bare =
            |it: &&Row| text::same(text::without_semicolon(&it.expected), text::without_semicolon(&it.predicted));
        let semicolons = Some(rows.iter().filter(bare).filter(|it| !it.is_exact()).count()).filter(|&rows| rows > 0).map(|rows| {
            format!("{name}: a final semicolon is all that differs in {}, and it counts; write it in both columns or in neither", count(rows, "row"))
        });
        Ok(Self { name, rows, warnings: cut_short.into_iter().chain(mixed).chain(semicolons).collect() })
    }

    pub fn score(&self, seed: u64) -> Result<Scoring> {
        let rows = || self.rows.par_iter();
        let tallies: Vec<_> = rows().map(|it| metrics::tally(&it.expected, &it.predicted)).collect();
        let is_equivalent = |it: &&Row| !it.is_exact() && super::equivalence::equivalent(&it.expected, &it.predicted);
        Ok(Scoring {
            n: tallies.len(),
            answered: rows().filter(|it| !it.predicted.trim().is_empty()).count(),
            equivalent: rows().filter(is_equivalent).count(),
            scores: Scores::of(&tallies, seed)?,
        })
    }

    /// Row by row, so both must be about the same examples in the same order.
    pub fn compare(&self, other: &Self) -> Result<Comparison> {
        let (a, b, pairs) = (&self.name, &other.name, || self.rows.iter().zip(&other.rows));
        let differing = pairs().find(|(ours, theirs)| !text::same(&ours.expected, &theirs.expected));
        let differing = differing.map(|(ours, theirs)| {
            format!("`expected` differs between {} of {a} and {} of {b}", ours.place, theirs.place)
        });
        let shared = pairs().len();
        let extra = [self, other].into_iter().find_map(|it| Some((&it.name, &it.rows.get(shared)?.place)));
        match (extra, differing) {
            (Some((longer, place)), differing) => {
                let [ours, theirs] = [self, other].map(|it| count(it.rows.len(), "row"));
                let first = differing.unwrap_or(format!("{place} of {longer} has no partner"));
                refuse!("{a} has {ours} and {b} has {theirs}, but they are compared row by row; {first}")
            }
            (None, Some(first)) => refuse!("{first}; both files must have the same examples in the same order"),
            (None, None) => {
                let paired = Paired::of(pairs().map(|(ours, theirs)| (ours.is_exact(), theirs.is_exact())));
                Ok(Comparison { a: a.clone(), b: b.clone(), paired })
            }
        }
    }
}
