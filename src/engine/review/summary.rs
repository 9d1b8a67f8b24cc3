//! What a run holds, and what its labels say about it.

use super::{Position, Review, Standing, consensus};
use crate::engine::report::figure::{Bar, Figure};
use crate::engine::report::grouped;
use crate::engine::report::table::{Cell, Column, Table, Type::*, row};
use crate::engine::stats;
use crate::engine::store::labels::Label;
use std::collections::BTreeMap;

/// A figure shows at most this many bars, the last for all the rest. Its table has each.
const MAX_BARS: usize = 10;

#[rustfmt::skip]
pub const PRECISION: &[Column] = &[
    ("rule", Text), ("correct", Integer), ("incorrect", Integer), ("undecided", Integer),
    ("precision", Real), ("low", Real), ("high", Real),
];

#[rustfmt::skip]
pub const AGREEMENT: &[Column] = &[
    ("labeller_a", Text), ("labeller_b", Text), ("items", Integer),
    ("agreement", Real), ("kappa", Real), ("alpha", Real),
];

pub const RULES: &[Column] = &[("rule", Text), ("triples", Integer)];
pub const ASSERT_TYPES: &[Column] = &[("assert_type", Text), ("triples", Integer)];

#[derive(Clone, Debug, Default)]
pub struct Totals {
    pub projects: usize,
    pub files: usize,
    pub tests: usize,
    pub linked: usize,
    pub triples: usize,
    pub with_summary: usize,
    /// Triples with a verdict from the labeller in question, or from anyone.
    pub labelled: usize,
}

pub struct Agreement {
    /// The distinct triples with two verdicts or more.
    pub items: usize,
    pub disagreements: usize,
    pub alpha: Option<f64>,
    /// A row for each pair of labellers with a triple in common.
    pub pairs: Table,
}

impl Review {
    pub fn totals(&self, labeller: Option<&str>) -> Totals {
        let catalog = &self.catalog;
        let has_summary = |position: &Position| {
            catalog
                .test_of(*position)
                .link
                .as_ref()
                .is_some_and(|link| catalog.methods[link.method as usize].has_summary)
        };
        Totals {
            projects: catalog.projects.len(),
            files: catalog.projects.iter().map(|project| project.files).sum(),
            tests: catalog.tests.len(),
            linked: catalog.projects.iter().map(|project| project.linked).sum(),
            triples: catalog.triples.len(),
            with_summary: (0..catalog.triples.len() as Position).filter(has_summary).count(),
            labelled: self
                .labels
                .keys()
                .filter(|&&at| self.judgement(at, labeller).standing != Standing::Unlabelled)
                .count(),
        }
    }

    /// The labelled triples among `within`, copies of one triple counted once.
    fn labelled(&self, within: Option<&[Position]>) -> Vec<(Position, &[Label])> {
        let positions = within.map_or_else(|| self.labels.keys().copied().collect(), <[_]>::to_vec);
        let with_labels =
            positions.into_iter().filter_map(|at| Some((at, &self.labels.get(&at).filter(|it| !it.is_empty())?[..])));
        let mut found: Vec<_> = with_labels.collect();
        found.sort_by_key(|(at, labels)| (&labels[0].key, *at));
        found.dedup_by_key(|(_, labels)| &labels[0].key);
        found
    }

    /// The share of mined links judged correct, by rule and over all. Triples that are unsure or
    /// disputed are counted beside it and left out of it.
    pub fn precision(&self, within: Option<&[Position]>, labeller: Option<&str>) -> Figure {
        let mut counts = BTreeMap::<(bool, &str), [usize; 3]>::new();
        for (position, _) in self.labelled(within) {
            let column = match self.judgement(position, labeller).mined {
                Standing::Unlabelled => continue,
                Standing::Correct => 0,
                Standing::Incorrect => 1,
                Standing::Unsure | Standing::Disputed => 2,
            };
            for group in [(false, self.catalog.rule_of(position)), (true, "all")] {
                counts.entry(group).or_default()[column] += 1;
            }
        }
        let (mut bars, mut rows) = (Vec::new(), Vec::new());
        for ((_, rule), [correct, incorrect, undecided]) in counts {
            let interval = stats::wilson(correct, correct + incorrect);
            let precision = stats::share(correct, correct + incorrect);
            let label = format!("{rule} (n = {})", grouped(correct + incorrect));
            bars.extend(precision.map(|value| Bar { label, value, interval }));
            let (low, high) = interval.unzip();
            rows.push(row![rule, correct, incorrect, undecided, precision, low, high]);
        }
        Figure {
            title: "Precision by rule",
            category_title: "Rule",
            value_title: "Precision, with its 95% Wilson interval",
            fractions: true,
            bars,
            data: Table { columns: PRECISION, rows },
        }
    }

    pub fn agreement(&self, within: Option<&[Position]>) -> Agreement {
        let (mut units, mut disagreements) = (Vec::new(), 0);
        let mut pairs = BTreeMap::<(&str, &str), Vec<(usize, usize)>>::new();
        for (_, labels) in self.labelled(within) {
            let votes = labels
                .iter()
                .filter_map(|label| Some((label.labeller.as_str(), label.opinion.on_mined_link()? as usize)));
            let votes: Vec<_> = votes.collect();
            for (a, b) in votes.iter().flat_map(|a| votes.iter().map(move |b| (a, b))).filter(|(a, b)| a.0 < b.0) {
                pairs.entry((a.0, b.0)).or_default().push((a.1, b.1));
            }
            disagreements += usize::from(consensus::disagree(labels));
            units.extend((votes.len() >= 2).then(|| votes.iter().map(|vote| vote.1).collect::<Vec<_>>()));
        }
        let row = |((a, b), votes): ((&str, &str), Vec<(usize, usize)>)| {
            let same = votes.iter().filter(|(a, b)| a == b).count() as f64 / votes.len() as f64;
            let alpha = stats::krippendorff_alpha(&votes.iter().map(|&(a, b)| vec![a, b]).collect::<Vec<_>>());
            row![a, b, votes.len(), same, stats::cohen_kappa(&votes), alpha]
        };
        let pairs = Table { columns: AGREEMENT, rows: pairs.into_iter().map(row).collect() };
        Agreement { items: units.len(), disagreements, alpha: stats::krippendorff_alpha(&units), pairs }
    }

    pub fn rules(&self, within: Option<&[Position]>) -> Figure {
        let rule = |at| self.catalog.test_of(at).link.as_ref().map_or(0, |link| link.rule);
        let data = Table { columns: RULES, rows: self.tally(within, &self.catalog.rules.all, rule) };
        bar_chart("Triples by link rule", "Rule", data)
    }

    pub fn assert_types(&self, within: Option<&[Position]>) -> Figure {
        let rows =
            self.tally(within, &self.catalog.assert_types.all, |at| self.catalog.triples[at as usize].assert_type);
        bar_chart("Commonest assertion types", "Assertion type", Table { columns: ASSERT_TYPES, rows })
    }

    /// How many triples have each of `names`, commonest first.
    fn tally(&self, within: Option<&[Position]>, names: &[String], number: impl Fn(Position) -> u32) -> Vec<Vec<Cell>> {
        let mut counts = vec![0_usize; names.len()];
        let add = |at: Position| counts[number(at) as usize] += 1;
        match within {
            Some(positions) => positions.iter().copied().for_each(add),
            None => (0..self.catalog.triples.len() as Position).for_each(add),
        }
        let mut counted: Vec<_> = counts.into_iter().zip(names).filter(|(count, _)| *count > 0).collect();
        counted.sort_by_key(|&(count, name)| (std::cmp::Reverse(count), name));
        counted.into_iter().map(|(count, name)| row![name, count]).collect()
    }
}

fn bar_chart(title: &'static str, category_title: &'static str, data: Table) -> Figure {
    let bar = |row: &Vec<Cell>| match &row[..] {
        [label, Cell::Integer(count)] => Some(Bar { label: label.to_string(), value: *count as f64, interval: None }),
        _ => None,
    };
    let mut bars: Vec<_> = data.rows.iter().filter_map(bar).collect();
    if bars.len() > MAX_BARS {
        let rest = bars.split_off(MAX_BARS - 1);
        let value = rest.iter().map(|bar| bar.value).sum();
        bars.push(Bar { label: format!("{} others", grouped(rest.len())), value, interval: None });
    }
    Figure { title, category_title, value_title: "Triples", fractions: false, bars, data }
}
