//! Some attempts of an experiment, and what was said in one.

use super::Experiment;
use crate::app::loader::Same;
use crate::engine::Result;
use crate::engine::ability::pass::{Ending, Pass, Place};
use crate::engine::ability::results::Attempt;
use crate::engine::ability::stored;
use crate::engine::ability::suite::Repair;
use crate::engine::report::table::{Column, Table, Type::*, row};
use crate::engine::store::Workspace;
use std::sync::Arc;

#[rustfmt::skip]
const COLUMNS: &[Column] = &[
    ("run", Integer), ("model", Text), ("subject", Text), ("repetition", Integer), ("ending", Text),
    ("passes_survived", Integer), ("tests", Integer), ("coverage", Real), ("state_coverage", Real), ("tokens", Integer),
    ("seconds", Real), ("price", Real),
];

/// The attempts that meet all of its conditions.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Selection {
    /// Those of the routing run, and not of the experiment.
    pub routed: bool,
    pub arm: Option<usize>,
    pub subject: Option<usize>,
    pub ending: Option<Ending>,
    pub repair: Option<Repair>,
    /// The fewest passes survived.
    pub survived: usize,
}

impl Selection {
    fn holds(&self, attempt: &Attempt) -> bool {
        let is_counted = attempt.is_done || (self.ending, self.repair, self.survived) == (None, None, 0);
        is_counted
            && self.arm.is_none_or(|arm| arm == attempt.arm)
            && self.subject.is_none_or(|subject| subject == attempt.subject)
            && self.ending.is_none_or(|ending| Some(ending) == attempt.ending())
            && self.repair.is_none_or(|repair| attempt.passes.iter().any(|pass| pass.repairs.contains(&repair)))
            && attempt.survived() >= self.survived
    }
}

pub struct Listing {
    pub of: Same<Experiment>,
    pub selection: Selection,
    pub table: Arc<Table>,
    /// For each row, its place among the experiment's attempts.
    places: Vec<usize>,
}

impl Listing {
    pub(super) fn of(of: Same<Experiment>, selection: Selection) -> Self {
        let Experiment { results, labels, arms, .. } = &*of.0;
        let places: Vec<_> = (0..results.attempts.len()).filter(|&at| selection.holds(&results.attempts[at])).collect();
        let row = |&at: &usize| {
            let it = &results.attempts[at];
            let (kept, ending) = (it.kept(), it.ending().filter(|_| it.is_done).map(|ending| ending.to_string()));
            let tokens: usize = it.passes.iter().map(|pass| pass.input_tokens + pass.output_tokens).sum();
            [
                row![it.place.run, &arms[it.arm], &labels[it.subject], it.place.repetition + 1, ending, it.survived()],
                row![kept.map(|pass| pass.tests), kept.and_then(Pass::coverage)],
                row![kept.and_then(|pass| pass.state(results.mode)), tokens, it.sum(|pass| pass.seconds), it.price()],
            ]
            .concat()
        };
        let table = Table { columns: COLUMNS, rows: places.iter().map(row).collect() }.into();
        Self { of, selection, table, places }
    }

    pub fn attempt(&self, row: usize) -> Option<&Attempt> {
        self.of.0.results.attempts.get(*self.places.get(row)?)
    }
}

/// A pass, with its transcript.
#[derive(Clone)]
pub struct Said {
    pub pass: Pass,
    /// The suite, the reply, the prompt, and the system prompt.
    pub texts: [Arc<str>; 4],
    pub messages: String,
}

impl Said {
    /// A pass that is as in `old` keeps its texts, so that they stay where they were scrolled to.
    pub(super) fn read(workspace: &Workspace, place: Place, old: &[Self]) -> Result<Arc<[Self]>> {
        let passes = stored::transcripts(workspace, place)?.into_iter().enumerate().map(|(at, (pass, said))| {
            old.get(at).filter(|old| old.pass == pass).cloned().unwrap_or_else(|| Self {
                pass,
                texts: [said.suite, said.reply, said.prompt, said.system].map(Into::into),
                messages: said.messages,
            })
        });
        Ok(passes.collect())
    }
}

pub struct Class {
    /// Its run, and its number in that.
    pub stored_as: (i64, usize),
    pub source: Arc<str>,
}
