//! Results by type, by length, by edit distance and by overlap, each part with its examples.

use super::{AssertType, Evaluation, Outcome, Scored, Selection};
use crate::engine::report::table::{Column, Table, Type::*, row};
use crate::engine::stats::{self, Bin};
use std::collections::BTreeMap;
use strum::VariantArray;

const LENGTHS_FROM: [usize; 8] = [1, 5, 10, 15, 20, 25, 30, 40];
const DISTANCES_FROM: [usize; 7] = [1, 2, 3, 4, 5, 6, 11];

#[rustfmt::skip]
pub const BY_TYPE: &[Column] = &[
    ("generator", Text), ("assert_type", Text), ("n", Integer), ("exact", Integer), ("exact_match", Real),
    ("low", Real), ("high", Real),
];

#[rustfmt::skip]
pub const BY_LENGTH: &[Column] = &[
    ("generator", Text), ("tokens", Text), ("n", Integer), ("exact", Integer), ("exact_match", Real),
    ("low", Real), ("high", Real),
];

#[rustfmt::skip]
pub const EDIT_DISTANCES: &[Column] = &[
    ("generator", Text), ("distance", Text), ("misses", Integer), ("count", Integer), ("share", Real),
    ("low", Real), ("high", Real),
];

pub const OVERLAP: &[Column] = &[("matched_by", Text), ("generators", Integer), ("examples", Integer)];

/// A cell or a bar: `count` examples out of `of`.
#[derive(Clone, Debug)]
pub struct Part {
    pub count: usize,
    pub of: usize,
    /// The examples that are counted.
    pub selection: Selection,
}

impl Part {
    pub fn share(&self) -> Option<f64> {
        stats::share(self.count, self.of)
    }

    pub fn interval(&self) -> Option<(f64, f64)> {
        stats::wilson(self.count, self.of)
    }
}

#[derive(Clone, Debug)]
pub struct Breakdown {
    pub categories: Vec<String>,
    /// Each generator's name, and its part in each category.
    pub generators: Vec<(String, Vec<Part>)>,
    pub(super) kind: Kind,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Kind {
    pub columns: &'static [Column],
    /// Of the chart, of its categories and of its values.
    pub titles: [&'static str; 3],
}

impl Breakdown {
    /// A row for each generator and category.
    pub fn table(&self) -> Table {
        let rows = self.generators.iter().flat_map(|(name, parts)| {
            self.categories.iter().zip(parts).map(move |(category, part)| {
                let (low, high) = part.interval().unzip();
                row![name, category, part.of, part.count, part.share(), low, high]
            })
        });
        Table { columns: self.kind.columns, rows: rows.collect() }
    }
}

/// The examples that some generators match exactly, and the others miss.
#[derive(Clone, Debug)]
pub struct Intersection {
    /// For each generator, whether it matches them.
    pub members: Vec<bool>,
    pub count: usize,
    pub selection: Selection,
}

impl Evaluation {
    /// Exact match for each type that the test split has: the paper's table 3.
    pub fn by_type(&self) -> Breakdown {
        let category = |&it: &AssertType| (it.to_string(), Selection { assert_type: Some(it), ..Selection::default() });
        let kind = Kind { columns: BY_TYPE, titles: ["Exact match by type", "Type of assertion", "Exact match"] };
        self.exact_within(kind, AssertType::VARIANTS.iter().map(category))
    }

    /// Exact match by the length of the developer's assertion: the paper's figure 5.
    pub fn by_length(&self) -> Breakdown {
        let category = |it: Bin| (it.to_string(), Selection { length: Some(it), ..Selection::default() });
        let kind =
            Kind { columns: BY_LENGTH, titles: ["Exact match by length", "Tokens in the assertion", "Exact match"] };
        self.exact_within(kind, Bin::starting_at(&LENGTHS_FROM).into_iter().map(category))
    }

    fn exact_within(&self, kind: Kind, all: impl Iterator<Item = (String, Selection)>) -> Breakdown {
        let (categories, within): (_, Vec<_>) = all.filter(|(_, it)| self.count(it) > 0).unzip();
        let parts = |scored: &Scored| {
            let part = |whole: &Selection| {
                let (generator, outcome) = (Some(scored.name().into()), Some(Outcome::Exact));
                self.part(Selection { generator, outcome, ..whole.clone() }, whole)
            };
            (scored.name().into(), within.iter().map(part).collect())
        };
        Breakdown { categories, generators: self.generators.iter().map(parts).collect(), kind }
    }

    /// How the misses are spread over edit distances: the paper's table 7.
    pub fn edit_distances(&self) -> Breakdown {
        let bins = Bin::starting_at(&DISTANCES_FROM);
        let parts = |scored: &Scored| {
            let misses = Selection::of(scored.name(), Outcome::Missed);
            let part = |&bin| self.part(Selection { distance: Some(bin), ..misses.clone() }, &misses);
            (scored.name().into(), bins.iter().map(part).collect())
        };
        let titles = ["Edit distances of the misses", "Edits, in tokens", "Share of the misses"];
        let kind = Kind { columns: EDIT_DISTANCES, titles };
        let categories = bins.iter().map(Bin::to_string).collect();
        Breakdown { categories, generators: self.generators.iter().map(parts).collect(), kind }
    }

    pub(super) fn part(&self, selection: Selection, whole: &Selection) -> Part {
        Part { count: self.count(&selection), of: self.count(whole), selection }
    }

    /// The examples that some generator matches, by exactly which do; the largest group first.
    pub fn overlap(&self) -> Vec<Intersection> {
        let mut counts = BTreeMap::<Vec<bool>, usize>::new();
        for at in 0..self.cases.len() {
            *counts.entry(self.generators.iter().map(|it| it.attempts[at].is_exact()).collect()).or_default() += 1;
        }
        let intersection = |(members, count): (Vec<bool>, usize)| {
            let selection = Selection::overlap(self.generators.iter().map(Scored::name).zip(members.iter().copied()));
            Intersection { members, count, selection }
        };
        let mut found: Vec<_> = counts.into_iter().rev().filter(|it| it.0.contains(&true)).map(intersection).collect();
        found.sort_by_key(|it| std::cmp::Reverse(it.count));
        found
    }

    pub fn overlap_table(&self) -> Table {
        let row = |it: Intersection| row![it.selection.right.join(", "), it.selection.right.len(), it.count];
        Table { columns: OVERLAP, rows: self.overlap().into_iter().map(row).collect() }
    }
}
