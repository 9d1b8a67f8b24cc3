//! What a search tries to reach, and how far a test is from each: approach level and branch distance.

use super::bits::Bits;
use super::catalogue::Callable;
use super::execution::{Execution, Miss};
use super::record::CallableCoverage;
use crate::engine::runner::protocol::{Counter, Line};
use rustc_hash::FxHashMap;
use serde::Deserialize;
use std::collections::BTreeMap;

/// The most goals on the way to one that its fitness looks at.
const MOST_ANCESTORS: usize = 64;

/// A method or a function of the subject.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Unit {
    pub key: String,
    pub name: String,
    /// Its first and last lines with code.
    pub first: u32,
    pub last: u32,
    /// The goal of entering it.
    pub entry: usize,
    pub calls: Vec<usize>,
}

/// A unit's entry, a side of a branch, or a handler of exceptions.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Goal {
    pub unit: usize,
    pub line: u32,
    /// The line that it leads to.
    pub leads: u32,
    /// It is a branch for the language's usual tool of coverage.
    pub counted: bool,
    /// A test can reach it without passing another goal.
    pub root: bool,
    /// The goals that it is control dependent on. Any one of them leads to it.
    pub parents: Vec<usize>,
}

pub struct Goals {
    pub units: Vec<Unit>,
    pub all: Vec<Goal>,
    /// For each goal: itself and its ancestors, each with its level, the nearest first.
    ancestors: Vec<Vec<(usize, u32)>>,
    /// For each unit: itself and those that it calls, however indirectly.
    pub reach: Vec<Bits>,
    keys: FxHashMap<String, usize>,
}

/// One execution, laid out for looking its goals up.
pub struct Standing<'a> {
    execution: &'a Execution,
    misses: Vec<Option<&'a Miss>>,
}

/// Breadth first.
fn spread<'a>(from: usize, next: impl Fn(usize) -> &'a [usize], most: usize) -> Vec<(usize, u32)> {
    let (mut found, mut seen, mut at) = (vec![(from, 0)], Bits::from_iter([from]), 0);
    while let Some(&(node, level)) = found.get(at).filter(|_| found.len() < most) {
        found.extend(next(node).iter().filter(|&&it| seen.add(it)).map(|&it| (it, level + 1)));
        at += 1;
    }
    found
}

impl Goals {
    pub fn new(units: Vec<Unit>, all: Vec<Goal>) -> Self {
        let ancestors = (0..all.len()).map(|goal| spread(goal, |it| &all[it].parents, MOST_ANCESTORS)).collect();
        let reach = |unit| spread(unit, |it| &units[it].calls, usize::MAX).into_iter().map(|it| it.0).collect();
        let keys = units.iter().enumerate().map(|(at, unit)| (unit.key.clone(), at)).collect();
        Self { reach: (0..units.len()).map(reach).collect(), ancestors, keys, units, all }
    }

    pub fn unit_of(&self, callable: &Callable) -> Option<usize> {
        self.keys.get(callable.unit.as_ref()?).copied()
    }

    /// Beyond the goals that an executor reports, each unit has one for a direct call that returns.
    pub fn returned(&self, unit: usize) -> usize {
        self.all.len() + unit
    }

    pub fn depth(&self, goal: usize) -> usize {
        self.ancestors.get(goal).and_then(|it| it.last()).map_or(0, |it| it.1 as usize)
    }

    /// Those that are not covered; and if `dynamic`, only those of them that something covered leads to (DynaMOSA).
    pub fn targets(&self, covered: &Bits, dynamic: bool) -> Vec<usize> {
        let is_open = |goal: &Goal| !dynamic || goal.root || goal.parents.iter().any(|&it| covered.has(it));
        (0..self.all.len()).filter(|&goal| !covered.has(goal) && is_open(&self.all[goal])).collect()
    }

    /// A digit for each goal: 2 for a target, 1 for a goal on the way to one, and otherwise 0.
    pub fn wanted(&self, targets: &[usize]) -> String {
        let mut digits = vec!['0'; self.all.len()];
        targets.iter().flat_map(|&goal| &self.ancestors[goal]).for_each(|&(ancestor, _)| digits[ancestor] = '1');
        targets.iter().for_each(|&goal| digits[goal] = '2');
        digits.into_iter().collect()
    }

    pub fn standing<'a>(&self, execution: &'a Execution) -> Standing<'a> {
        let mut misses = vec![None; self.all.len()];
        execution.misses.iter().for_each(|miss| misses[miss.goal] = Some(miss));
        Standing { execution, misses }
    }

    /// Zero for a goal that is reached, and infinite for one of which no ancestor is. It comes with the branch at which
    /// the test turned away, if it did.
    pub fn fitness<'a>(&self, standing: &Standing<'a>, goal: usize) -> (f64, Option<&'a Miss>) {
        let mut best = (f64::INFINITY, None);
        for &(ancestor, level) in &self.ancestors[goal] {
            let level = f64::from(level);
            if level >= best.0 {
                break;
            }
            let own = match standing.misses[ancestor] {
                Some(miss) => (level + normalised(miss.distance()), Some(miss)),
                None if standing.execution.has(ancestor) => (level, None),
                None => continue,
            };
            best = if own.0 < best.0 { own } else { best };
        }
        best
    }

    fn branches(&self) -> impl Iterator<Item = (usize, &Goal)> {
        self.all.iter().enumerate().filter(|(_, goal)| goal.counted)
    }

    pub fn count(&self, covered: &Bits) -> Counter {
        let mut counter = Counter::default();
        self.branches().for_each(|(at, _)| tally(&mut counter, covered.has(at)));
        counter
    }

    pub fn callables(&self, covered: &Bits) -> Vec<CallableCoverage> {
        let blank = |unit: &Unit| CallableCoverage {
            name: unit.name.clone(),
            line: unit.first,
            is_entered: covered.has(unit.entry),
            branches: Counter::default(),
        };
        let mut all: Vec<_> = self.units.iter().map(blank).collect();
        self.branches().for_each(|(at, goal)| tally(&mut all[goal.unit].branches, covered.has(at)));
        all.sort_by_key(|it| it.line);
        all
    }

    /// The lines at which a goal stands, or to which one leads.
    pub fn lines(&self, covered: &Bits) -> Vec<Line> {
        let mut lines = BTreeMap::<u32, (bool, Counter)>::new();
        for (at, goal) in self.all.iter().enumerate() {
            lines.entry(goal.leads).or_default().0 |= covered.has(at);
            let (has_run, branches) = lines.entry(goal.line).or_default();
            *has_run |= covered.has(at);
            if goal.counted {
                tally(branches, covered.has(at));
            }
        }
        let line = |(number, (has_run, branches)): (u32, (bool, _))| Line {
            number,
            instructions: (u32::from(!has_run), u32::from(has_run)).into(),
            branches,
        };
        lines.into_iter().filter(|it| it.0 > 0).map(line).collect()
    }
}

fn tally(counter: &mut Counter, is_covered: bool) {
    *(if is_covered { &mut counter.covered } else { &mut counter.missed }) += 1;
}

/// Into (0, 1). The logarithm keeps distances of any size apart.
fn normalised(distance: f64) -> f64 {
    let size = distance.ln_1p().max(1e-12);
    size / (size + 1.0)
}
