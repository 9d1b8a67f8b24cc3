//! Datasets, their examples and their near-duplicates as tables.

use super::{Dataset, Example, Nearest, Split};
use crate::engine::Result;
use crate::engine::assertion::evaluation::AssertType;
use crate::engine::assertion::text;
use crate::engine::report::table::{Cell, Column, Table, Type::*, row};
use crate::engine::store::{Workspace, json, named};
use std::ops::RangeInclusive;

const PAGE: usize = 2000;

#[rustfmt::skip]
pub const DATASETS: &[Column] = &[
    ("dataset", Text), ("origin", Text), ("train", Integer), ("validation", Integer), ("test", Integer),
    ("split_by", Text), ("train_repositories", Integer), ("validation_repositories", Integer),
    ("test_repositories", Integer), ("validation_near_duplicates", Integer), ("test_near_duplicates", Integer),
    ("with_summary", Integer), ("dropped", Integer), ("hash", Text), ("run", Integer),
];

#[rustfmt::skip]
pub const EXAMPLES: &[Column] = &[
    ("split", Text), ("number", Integer), ("key", Text), ("repository", Text), ("class", Text), ("prefix", Text),
    ("focal", Text), ("summary", Text), ("assertion", Text), ("scope", Text), ("assert_type", Text),
];

#[rustfmt::skip]
pub const NEAR_DUPLICATES: &[Column] = &[
    ("split", Text), ("number", Integer), ("nearest_split", Text), ("nearest_number", Integer), ("similarity", Real),
    ("same_assertion", Boolean), ("repository", Text), ("nearest_repository", Text), ("assertion", Text),
    ("nearest_assertion", Text), ("key", Text), ("nearest_key", Text),
];

pub fn datasets_table(datasets: &[Dataset]) -> Table {
    let row = |Dataset { name, hash, run, facts, .. }: &Dataset| {
        let (sizes, repositories, near) = (facts.examples, facts.repositories, facts.near_duplicates);
        let dropped: usize = facts.dropped.iter().map(|(_, count)| count).sum();
        #[rustfmt::skip]
        let row = row![
            name, &facts.origin, sizes[0], sizes[1], sizes[2], facts.split_by.map(<&str>::from),
            repositories[0], repositories[1], repositories[2], near[1], near[2], facts.with_summary, dropped, hash, *run,
        ];
        row
    };
    Table { columns: DATASETS, rows: datasets.iter().map(row).collect() }
}

impl Example {
    /// Its row of [`EXAMPLES`].
    pub fn row(self, split: Split, number: usize) -> Vec<Cell> {
        let Self { key, repository, class, prefix, focal, summary, assertion, scope, nearest: _ } = self;
        let (split, assert_type) = (<&str>::from(split), <&str>::from(AssertType::of(&assertion)));
        row![split, number, key, repository, class, prefix, focal, summary, assertion, scope, assert_type]
    }
}

/// An example that is much like one of an earlier split.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NearDuplicate {
    pub split: Split,
    pub number: usize,
    pub nearest: Nearest,
}

impl Dataset {
    /// The numbers of a split's examples, in runs that are small enough to hold.
    pub fn pages(&self, split: Split) -> impl Iterator<Item = RangeInclusive<usize>> + use<> {
        let size = self.size(split);
        (1..=size).step_by(PAGE).map(move |first| first..=size.min(first + PAGE - 1))
    }

    pub fn example(&self, workspace: &Workspace, split: Split, number: usize) -> Result<Example> {
        Ok(self.some_examples(workspace, split, number..=number)?.pop().ok_or(rusqlite::Error::QueryReturnedNoRows)?)
    }

    /// The most similar first.
    pub fn near_duplicates(&self, workspace: &Workspace) -> Result<Vec<NearDuplicate>> {
        let sql = "SELECT split, number, nearest FROM examples
                   WHERE dataset = ? AND split IN ('validation', 'test') AND nearest IS NOT NULL ORDER BY split, number";
        let all = workspace.rows(sql, [self.id], |row| {
            let (split, number) = (named(row, 0)?, row.get::<_, i64>(1)? as usize);
            Ok(json::<Option<Nearest>>(row, 2)?.map(|nearest| NearDuplicate { split, number, nearest }))
        })?;
        let mut found: Vec<_> = all.into_iter().flatten().filter(|it| it.nearest.is_duplicate()).collect();
        found.sort_by(|a, b| b.nearest.similarity.total_cmp(&a.nearest.similarity));
        Ok(found)
    }

    /// The row of [`NEAR_DUPLICATES`] for one of those.
    pub fn near_duplicate_row(&self, workspace: &Workspace, found: NearDuplicate) -> Result<Vec<Cell>> {
        let NearDuplicate { split, number, nearest } = found;
        let (it, other) =
            (self.example(workspace, split, number)?, self.example(workspace, nearest.split, nearest.number)?);
        #[rustfmt::skip]
        let row = row![
            <&str>::from(split), number, <&str>::from(nearest.split), nearest.number, nearest.similarity,
            text::same(&it.assertion, &other.assertion), it.repository, other.repository, it.assertion, other.assertion,
            it.key, other.key,
        ];
        Ok(row)
    }
}
