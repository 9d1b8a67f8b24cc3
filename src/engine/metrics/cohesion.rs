//! How much a class's methods have in common. Methods are known here by their place in the class.

use rustc_hash::{FxHashMap, FxHashSet};

/// A set of methods.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Set(Vec<u64>);

impl Set {
    fn of(members: impl IntoIterator<Item = usize>, methods: usize) -> Self {
        let mut words = vec![0; methods.div_ceil(64)];
        members.into_iter().for_each(|at| words[at / 64] |= 1 << (at % 64));
        Self(words)
    }

    fn has(&self, at: usize) -> bool {
        self.0[at / 64] >> (at % 64) & 1 == 1
    }

    fn len(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    fn members(&self) -> impl Iterator<Item = usize> {
        let words = self.0.iter().enumerate().filter(|(_, word)| **word != 0);
        words.flat_map(|(at, _)| 64 * at..64 * (at + 1)).filter(|&at| self.has(at))
    }

    fn merge(&mut self, other: &Set, how: fn(u64, u64) -> u64) {
        self.0.iter_mut().zip(&other.0).for_each(|(ours, theirs)| *ours = how(*ours, *theirs));
    }
}

/// For each field, the methods that use it.
pub type Users<'a> = FxHashMap<&'a str, Vec<usize>>;

/// For each method, those that are in one of the `groups` with it, itself included.
fn neighbours(groups: impl Iterator<Item = Set>, methods: usize) -> Vec<Set> {
    let mut found: Vec<_> = (0..methods).map(|at| Set::of([at], methods)).collect();
    for group in groups.collect::<FxHashSet<_>>() {
        group.members().for_each(|at| found[at].merge(&group, |a, b| a | b));
    }
    found
}

fn pairs(count: usize) -> usize {
    count * count.saturating_sub(1) / 2
}

fn joined_pairs(neighbours: &[Set]) -> usize {
    neighbours.iter().map(|set| set.len() - 1).sum::<usize>() / 2
}

/// Chidamber and Kemerer's LCOM, and CK's normalised form of it.
pub fn lack(users: &Users, methods: usize) -> (usize, Option<f64>) {
    let sharing = joined_pairs(&neighbours(users.values().map(|it| Set::of(it.iter().copied(), methods)), methods));
    let (uses, possible) = (users.values().map(Vec::len).sum::<usize>(), users.len() * methods);
    let normalised = (possible > 0).then(|| (possible - uses) as f64 / possible as f64);
    (pairs(methods).saturating_sub(2 * sharing), normalised.or(users.is_empty().then_some(0.0)))
}

/// Bieman and Kang's TCC and LCC. A method also uses the fields of the methods that it `calls`, however far down.
pub fn connectedness(users: &Users, calls: &[Vec<usize>], visible: &[usize]) -> [Option<f64>; 2] {
    if visible.len() < 2 {
        return [visible.is_empty().then_some(-1.0); 2];
    }
    let methods = calls.len();
    // For each method, those that lead to it.
    let mut callers: Vec<_> = (0..methods).map(|at| Set::of([at], methods)).collect();
    for (caller, callees) in calls.iter().enumerate() {
        callees.iter().for_each(|&callee| callers[callee].0[caller / 64] |= 1 << (caller % 64));
    }
    close(&mut callers);
    let shown = Set::of(visible.iter().copied(), methods);
    let reaching = |users: &Vec<usize>| {
        let mut all = Set::of([], methods);
        users.iter().for_each(|&user| all.merge(&callers[user], |a, b| a | b));
        all.merge(&shown, |a, b| a & b);
        all
    };
    let mut near = neighbours(users.values().map(reaching), methods);
    let tight = joined_pairs(&near);
    close(&mut near);
    [tight, joined_pairs(&near)].map(|joined| Some(joined as f64 / pairs(visible.len()) as f64))
}

/// Makes a relation transitive, by Warshall's algorithm.
fn close(relation: &mut [Set]) {
    for through in 0..relation.len() {
        let onward = relation[through].clone();
        relation.iter_mut().filter(|set| set.has(through)).for_each(|set| set.merge(&onward, |a, b| a | b));
    }
}

/// The methods in the tree of calls below `from` that call one which has not been expanded before them.
pub fn indirect_calls(from: usize, calls: &[Vec<usize>]) -> usize {
    let (mut expanded, mut pending) = (vec![false; calls.len()], vec![from]);
    let mut count = 0;
    while let Some(method) = pending.pop() {
        if !expanded[method] {
            let before = pending.len();
            pending.extend(calls[method].iter().rev().filter(|&&callee| callee != method && !expanded[callee]));
            expanded[method] = pending.len() > before;
            count += usize::from(expanded[method]);
        }
    }
    count
}
