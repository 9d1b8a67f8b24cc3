//! The tables of an experiment.

use super::{Attempt, Results, Score};
use crate::engine::Result;
use crate::engine::ability::pass::{Ending, Pass};
use crate::engine::ability::stored;
use crate::engine::ability::suite::Repair;
use crate::engine::metrics;
use crate::engine::report::table::{Cell, Column, Table, Type::*, row};
use crate::engine::stats::{mean, share};
use crate::engine::store::Workspace;
use strum::VariantArray;

#[rustfmt::skip]
pub const BY_SUBJECT: &[Column] = &[
    ("subject", Text), ("model", Text), ("attempts", Integer), ("successes", Integer), ("success", Real), ("low", Real),
    ("high", Real), ("passes", Real), ("mean_branch", Real), ("max_branch", Real), ("mean_state", Real),
    ("combined", Real), ("tokens", Real), ("seconds", Real), ("price", Real),
];
pub const SUCCESS: &[Column] = BY_SUBJECT.split_at(1).1;
pub const CAUSES: &[Column] = &[("model", Text), ("ending", Text), ("attempts", Integer), ("share", Real)];
pub const REPAIRS: &[Column] =
    &[("model", Text), ("repair", Text), ("replies", Integer), ("share", Real), ("passed", Integer)];
pub const SURVIVAL: &[Column] =
    &[("model", Text), ("pass", Integer), ("attempts", Integer), ("share", Real), ("mean_branch", Real)];
#[rustfmt::skip]
pub const WINS: &[Column] = &[
    ("model", Text), ("mean_branch", Integer), ("max_branch", Integer), ("mean_state", Integer),
    ("mean_branch_with_multi", Integer), ("max_branch_with_multi", Integer), ("mean_state_with_multi", Integer),
];
#[rustfmt::skip]
pub const PASSES: &[Column] = &[
    ("run", Integer), ("model", Text), ("subject", Text), ("repetition", Integer), ("pass", Integer), ("ending", Text),
    ("kept", Boolean), ("tests", Integer), ("instruction_coverage", Real), ("branch_coverage", Real),
    ("line_coverage", Real), ("method_coverage", Real), ("state_in_test", Real), ("state_in_oracle", Real),
    ("input_tokens", Integer), ("output_tokens", Integer), ("seconds", Real), ("test_seconds", Real), ("price", Real),
    ("cut", Boolean), ("repairs", Text), ("system", Text), ("prompt", Text), ("reply", Text), ("suite", Text),
    ("messages", Text),
];

fn cells(score: Score) -> Vec<Cell> {
    let Score { attempts, successes, passes, mean_branch, max_branch, mean_state, combined, tokens, seconds, price } =
        score;
    let [rate, low, high] = score.rate().map_or([None; 3], |it| [it.value, it.low, it.high].map(Some));
    row![
        attempts,
        successes,
        rate,
        low,
        high,
        passes,
        mean_branch,
        max_branch,
        mean_state,
        combined,
        tokens,
        seconds,
        price
    ]
}

impl Results {
    fn by_arm(&self, columns: &'static [Column], rows: impl Fn(usize) -> Vec<Vec<Cell>>) -> Table {
        let named = |arm: usize| rows(arm).into_iter().map(move |row| [row![&self.arms[arm].name], row].concat());
        Table { columns, rows: (0..self.arms.len()).flat_map(named).collect() }
    }

    pub fn success_table(&self) -> Table {
        self.by_arm(SUCCESS, |arm| vec![cells(self.total(arm))])
    }

    pub fn by_subject_table(&self) -> Table {
        let mut rows = Vec::new();
        for (subject, it) in self.subjects.iter().enumerate() {
            let tried = self.arms.iter().enumerate().filter(|&(arm, _)| self.cell(arm, subject).is_some());
            rows.extend(tried.map(|(at, arm)| [row![&it.class, &arm.name], cells(self.score(at, subject))].concat()));
        }
        Table { columns: BY_SUBJECT, rows }
    }

    pub fn subjects_table(&self) -> Table {
        Table { columns: metrics::CLASSES, rows: self.subjects.iter().map(|subject| subject.row()).collect() }
    }

    /// How many of an arm's attempts ended so, and their share.
    pub(super) fn ended(&self, arm: usize, ending: Ending) -> (usize, Option<f64>) {
        let count = self.done(arm, None).filter(|attempt| attempt.ending() == Some(ending)).count();
        (count, share(count, self.done(arm, None).count()))
    }

    pub fn causes_table(&self) -> Table {
        self.by_arm(CAUSES, |arm| {
            let counted = Ending::VARIANTS.iter().map(|&ending| (ending, self.ended(arm, ending)));
            let met = counted.filter(|(_, (count, _))| *count > 0);
            met.map(|(ending, (count, share))| row![ending.to_string(), count, share]).collect()
        })
    }

    pub fn repairs_table(&self) -> Table {
        self.by_arm(REPAIRS, |arm| {
            let replies = || self.done(arm, None).flat_map(|attempt| &attempt.passes);
            let row = |repair: &Repair| {
                let mended = || replies().filter(|pass| pass.repairs.contains(repair));
                let (count, passed) = (mended().count(), mended().filter(|pass| pass.passed()).count());
                (count > 0).then(|| row![repair.to_string(), count, share(count, replies().count()), passed])
            };
            Repair::VARIANTS.iter().filter_map(row).collect()
        })
    }

    /// For each pass up to the first that none survived, the passes of that number that succeeded.
    pub(super) fn survivors(&self, arm: usize) -> Vec<Vec<&Pass>> {
        let longest = self.done(arm, None).map(|attempt| attempt.passes.len()).max().unwrap_or(0);
        let passed =
            |at| self.done(arm, None).filter_map(|it| it.passes.get(at)).filter(|it: &&Pass| it.passed()).collect();
        (0..longest).filter(|_| self.arms[arm].is_multi()).map(passed).collect()
    }

    pub fn survival_table(&self) -> Table {
        self.by_arm(SURVIVAL, |arm| {
            let row = |(at, passed): (usize, Vec<&Pass>)| {
                let branch = mean(passed.iter().filter_map(|pass| pass.coverage()));
                row![at + 1, passed.len(), share(passed.len(), self.done(arm, None).count()), branch]
            };
            self.survivors(arm).into_iter().enumerate().map(row).collect()
        })
    }

    pub fn wins_table(&self) -> Table {
        let (without, with) = (self.wins(false), self.wins(true));
        self.by_arm(WINS, |arm| {
            let without = without[arm].map(|wins| (!self.arms[arm].is_multi()).then_some(wins));
            vec![without.into_iter().chain(with[arm].map(Some)).map(Cell::from).collect()]
        })
    }

    /// The rows of [`PASSES`] for one attempt.
    pub fn pass_rows(&self, workspace: &Workspace, attempt: &Attempt) -> Result<Vec<Vec<Cell>>> {
        let (model, subject) = (&self.arms[attempt.arm].name, &self.subjects[attempt.subject].class);
        let passes = stored::transcripts(workspace, attempt.place)?.into_iter().zip(1_usize..);
        let rows = passes.map(|((pass, said), number)| {
            let (ending, is_kept) = (pass.ending.map(|it| it.to_string()), number == attempt.survived());
            let shares = pass.counters.map_or([None; 4], |counters| counters.all().map(|it| it.share()));
            let repairs: Vec<_> = pass.repairs.iter().map(Repair::to_string).collect();
            [
                row![
                    attempt.place.run,
                    model,
                    subject,
                    attempt.place.repetition + 1,
                    number,
                    ending,
                    is_kept,
                    pass.tests
                ],
                shares.into_iter().chain([pass.state_in_test, pass.state_in_oracle]).map(Cell::from).collect(),
                row![pass.input_tokens, pass.output_tokens, pass.seconds, pass.test_seconds, pass.price, pass.is_cut],
                row![repairs.join(","), said.system, said.prompt, said.reply, said.suite, said.messages],
            ]
            .concat()
        });
        Ok(rows.collect())
    }
}
