//! What running the answers found, as tables and charts.

use crate::engine::assertion::evaluation::Evaluation;
use crate::engine::assertion::evaluation::breakdown::Breakdown;
use crate::engine::report::chart::Chart;
use crate::engine::report::table::{Cell, Column, Table, Type::*};
use std::sync::Arc;

/// A gain is the second of the two shares before it, less the first.
#[rustfmt::skip]
const RERANKING: &[Column] = &[
    ("generator", Text), ("run", Integer), ("sound", Real), ("reranked_sound", Real), ("sound_gain", Real),
    ("exact_match", Real), ("reranked_exact_match", Real), ("exact_match_gain", Real),
];

pub struct Verified {
    pub evaluation: Arc<Evaluation>,
    /// The rows of the tables and the series of the charts are the generators that have been run.
    pub table: Arc<Table>,
    pub reranking: Arc<Table>,
    pub stages: (Breakdown, Chart),
    pub strength: Chart,
    /// Why examples cannot be run, each reason with their numbers. The commonest comes first.
    pub obstacles: Vec<(String, Vec<usize>)>,
}

impl Verified {
    pub(super) fn of(evaluation: Arc<Evaluation>) -> Self {
        let (table, stages) = (evaluation.verification_table(), evaluation.stages());
        let barred_by = |reason: String| {
            let reasons = evaluation.cases.iter().map(|case| case.site.as_ref()?.obstacle.as_ref()?.split(':').next());
            let numbers: Vec<_> = (1..).zip(reasons).filter(|it| it.1 == Some(&*reason)).map(|it| it.0).collect();
            (reason, numbers)
        };
        let mut obstacles: Vec<_> = evaluation.obstacles().into_keys().map(barred_by).collect();
        obstacles.sort_by_key(|(_, numbers)| std::cmp::Reverse(numbers.len()));
        Self {
            reranking: reranking(&table).into(),
            table: table.into(),
            stages: (stages.clone(), stages.chart()),
            strength: evaluation.strength_chart(),
            obstacles,
            evaluation,
        }
    }
}

fn reranking(all: &Table) -> Table {
    let row = |whole: &Vec<Cell>| {
        RERANKING.iter().fold(Vec::new(), |mut row, (name, _)| {
            row.push(match (all.column(name), &row[..]) {
                (Some(at), _) => whole[at].clone(),
                (None, [.., Cell::Real(before), Cell::Real(after)]) => Cell::Real(after - before),
                (None, _) => Cell::Null,
            });
            row
        })
    };
    Table { columns: RERANKING, rows: all.rows.iter().map(row).collect() }
}
