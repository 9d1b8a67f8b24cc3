//! Runs the file until it passes in any order and with any hashes, and measures what it covers.

use super::file::{File, file};
use super::worker::{Launcher, Reply};
use crate::engine::Result;
use crate::engine::error::refuse;
use crate::engine::runner::protocol::{Counter, Counters, Line};
use crate::engine::search::evolve::Evolution;
use crate::engine::search::goals::Goals;
use crate::engine::search::polish::{Case, mend};
use crate::engine::search::record::Export;
use serde_json::json;
use std::collections::{BTreeMap, BTreeSet};

/// The order of a set of two shows only in every other run, so Python gets more of them than Java does.
const SHUFFLES: u64 = 8;
const MOST_RUNS: u64 = 60;

/// Each run has a new Python, and only the last has probes in the subject.
pub fn settle(
    launcher: Launcher,
    (mut cases, mut unstable): (Vec<Case>, usize),
    evolution: &mut Evolution,
) -> Result<(String, Export, Vec<Line>)> {
    let mut passes = 0;
    for seed in 3..3 + MOST_RUNS {
        let File { text, tests, assertions } = file(&cases, &evolution.catalogue, &launcher.subject.module.name);
        let (names, is_last): (Vec<_>, _) =
            (tests.iter().map(|it| &it.0).collect(), passes + 1 == SHUFFLES || cases.is_empty());
        let request = json!({ "text": text, "names": names, "seed": seed });
        let reply = launcher.start(seed, is_last)?.ask("check", &request, tests.len())?;
        let has_line = |at: &usize| reply.broken.is_some_and(|line| tests[*at].1.contains(&line));
        let blamed: BTreeSet<_> = (0..tests.len()).filter(|at| reply.failed.contains(at) || has_line(at)).collect();
        match (blamed.is_empty(), reply.broken) {
            (true, Some(line)) => refuse!("the file of its tests does not compile, at line {line}"),
            (true, None) if is_last => {
                let (counters, lines) = measured(&reply, evolution.goals);
                let export = Export { tests: tests.len(), assertions, unstable, counters, ..Export::default() };
                return Ok((text, export, lines));
            }
            (true, None) => passes += 1,
            (false, broken) => {
                let reason = if broken.is_some() { "it does not compile" } else { "it does not pass in every order" };
                (passes, unstable) = (0, unstable + mend(&mut cases, &blamed, reason, evolution));
            }
        }
    }
    refuse!("its tests do not pass {SHUFFLES} times in a row, however many are taken out")
}

fn measured(reply: &Reply, goals: &Goals) -> (Counters, Vec<Line>) {
    let one = |is_covered: bool| Counter::from((u32::from(!is_covered), u32::from(is_covered)));
    let branches: BTreeMap<_, _> = goals.lines(&reply.given).into_iter().map(|it| (it.number, it.branches)).collect();
    let line = |&(number, has_run): &(u32, bool)| Line {
        number,
        instructions: one(has_run),
        branches: branches.get(&number).copied().unwrap_or_default(),
    };
    let lines =
        reply.lines.iter().map(|it| Counters { instructions: one(it.1), lines: one(it.1), ..Counters::default() });
    // The first unit is the module itself.
    let units = goals
        .units
        .iter()
        .skip(1)
        .map(|it| Counters { methods: one(reply.given.has(it.entry)), ..Counters::default() });
    (
        Counters { branches: goals.count(&reply.given), ..lines.chain(units).sum() },
        reply.lines.iter().map(line).collect(),
    )
}
