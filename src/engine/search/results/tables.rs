//! The rows of each search, in the tables that hold them all.

use super::Clock;
use crate::engine::report::table::{Cell, Column, Type::*, row};
use crate::engine::search::record::{CallableCoverage, Exchange, Hint, Moment, Withheld};
use crate::engine::search::stored::Stored;
use crate::engine::stats::share;

/// Each table begins with the columns that tell a search from the others.
macro_rules! columns {
    ($($column:expr),* $(,)?) => {
        &[("search", Integer), ("configuration", Text), ("subject", Text), ("seed", Text), $($column),*]
    };
}

#[rustfmt::skip]
pub const SEARCHES: &[Column] = columns![
    ("run", Integer), ("state", Text), ("seconds", Real), ("executions", Integer), ("executions_per_second", Real),
    ("branches", Integer), ("reached", Real), ("branch_coverage", Real), ("line_coverage", Real), ("mutants", Integer),
    ("mutation_score", Real), ("tests", Integer), ("assertions", Integer), ("unstable", Integer), ("withheld", Integer),
    ("plateaus", Integer), ("hints", Integer), ("won", Integer), ("file", Text), ("warnings", Text), ("problem", Text),
    ("language", Text),
];

#[rustfmt::skip]
pub const CURVE: &[Column] = columns![
    ("event", Text), ("seconds", Real), ("executions", Integer), ("covered", Integer), ("reached", Real),
    ("hint", Integer),
];

#[rustfmt::skip]
pub const HINTS: &[Column] = columns![
    ("hint", Integer), ("target", Text), ("asked", Real), ("seconds", Real), ("executions", Integer), ("kept", Integer),
    ("uninterpreted", Integer), ("dropped", Integer), ("won", Integer), ("won_by_offspring", Integer),
    ("won_lines", Text), ("ended_plateau", Boolean), ("similarity", Real), ("nearest", Text), ("system", Text),
    ("prompt", Text), ("reply", Text), ("errors", Text), ("second_reply", Text), ("kept_code", Text),
    ("dropped_code", Text),
];

#[rustfmt::skip]
pub const CALLABLES: &[Column] = columns![
    ("callable", Text), ("line", Integer), ("entered", Boolean), ("branch_missed", Integer),
    ("branch_covered", Integer), ("branch_coverage", Real),
];

pub const WITHHELD: &[Column] = columns![("reason", Text), ("tests", Integer), ("example", Text)];

/// A seed may be too large for an integer column.
fn row_of(Stored { id, record, .. }: &Stored, rest: Vec<Cell>) -> Vec<Cell> {
    [row![*id, &record.name, &record.subject, record.seed.to_string()], rest].concat()
}

pub fn search_row(search: &Stored) -> Vec<Cell> {
    let (record, export) = (&search.record, search.record.export.as_ref());
    let (Moment { seconds, executions }, mutants) = (record.now, export.and_then(|it| it.mutants));
    let withheld: usize = record.withheld.iter().map(|it| it.count).sum();
    let won: usize = record.hints.iter().map(|it| it.won.len()).sum();
    let parts = [
        row![search.run, <&str>::from(record.state), seconds, executions as usize, record.executions_per_second()],
        row![record.branches, record.reached(), record.coverage(), export.and_then(|it| it.counters.lines.share())],
        row![mutants.map(|it| it.total()), mutants.and_then(|it| it.share())],
        row![export.map(|it| it.tests), export.map(|it| it.assertions), export.map(|it| it.unstable), withheld],
        row![record.plateaus.len(), record.hints.len(), won, export.map(|it| &it.path)],
        row![record.warnings.join("\n"), &record.problem, <&str>::from(record.language)],
    ];
    row_of(search, parts.concat())
}

/// All that its chart shows, in order of time. Hints are numbered from 1.
pub fn curve_rows(search: &Stored) -> Vec<Vec<Cell>> {
    let record = &search.record;
    let event = |name, at: Moment, hint: Option<usize>| (name, at, Clock::Seconds.covered(record, at.seconds), hint);
    let mut events: Vec<_> = record.curve.iter().map(|&(at, covered)| ("gain", at, covered, None)).collect();
    for plateau in &record.plateaus {
        events.push(event("plateau-start", plateau.from, None));
        events.extend(plateau.to.map(|to| event("plateau-end", to, plateau.hint)));
    }
    events.extend(record.hints.iter().enumerate().map(|(at, hint)| event("hint", hint.answered, Some(at))));
    events.push(event("end", record.now, None));
    events.sort_by(|a, b| a.1.seconds.total_cmp(&b.1.seconds));
    let row = |(name, at, covered, hint): (&str, Moment, usize, Option<usize>)| {
        let (reached, hint) = (share(covered, record.branches), hint.map(|at| at + 1));
        row_of(search, row![name, at.seconds, at.executions as usize, covered, reached, hint])
    };
    events.into_iter().map(row).collect()
}

/// Each statement under its reason.
pub fn dropped_code(exchange: &Exchange) -> String {
    let dropped = exchange.dropped.iter().map(|it| format!("({})\n{}", it.reason, it.code));
    dropped.collect::<Vec<_>>().join("\n\n")
}

pub fn hint_rows<'a>(search: &Stored, exchanges: impl IntoIterator<Item = &'a Exchange>) -> Vec<Vec<Cell>> {
    let row = |(at, (hint, exchange)): (usize, (&Hint, &Exchange))| {
        let lines: Vec<_> = hint.won.iter().map(|it| it.line.to_string()).collect();
        let ended = search.record.plateaus.iter().any(|it| it.hint == Some(at));
        let parts = [
            row![at + 1, &hint.target, hint.asked.seconds, hint.answered.seconds, hint.answered.executions as usize],
            row![hint.kept, hint.uninterpreted, hint.dropped, hint.won.len()],
            row![hint.won.iter().filter(|it| it.is_bred).count(), lines.join(" "), ended],
            row![hint.similarity, hint.nearest.as_ref(), &exchange.system],
            (0..4).map(|at| exchange.messages.get(at).into()).collect(),
            row![exchange.tests.join("\n\n"), dropped_code(exchange)],
        ];
        row_of(search, parts.concat())
    };
    search.record.hints.iter().zip(exchanges).enumerate().map(row).collect()
}

pub fn callable_rows(search: &Stored) -> Vec<Vec<Cell>> {
    let row = |CallableCoverage { name, line, is_entered, branches }: &CallableCoverage| {
        row_of(search, row![name, *line, *is_entered, branches.missed, branches.covered, branches.share()])
    };
    search.record.callables.iter().map(row).collect()
}

pub fn withheld_rows(search: &Stored) -> Vec<Vec<Cell>> {
    let row = |it: &Withheld| row_of(search, row![&it.reason, it.count, &it.example]);
    search.record.withheld.iter().map(row).collect()
}
