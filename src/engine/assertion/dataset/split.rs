//! Dealing examples into the three splits, 8:1:1, so that no group is in two.

use super::{Example, SplitBy};
use crate::engine::Result;
use crate::engine::error::refuse;
use crate::engine::report::count;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use std::collections::BTreeMap;

pub const SHARES: [f64; 3] = [0.8, 0.1, 0.1];
/// Groups differ in size, so deals are drawn until one is this near to each share, or else the best is taken.
const TOLERANCE: f64 = 0.01;
const DEALS: usize = 200;

impl SplitBy {
    /// The name of an example's group. It is empty when that is not known.
    pub fn group(self, example: &Example) -> &str {
        match self {
            SplitBy::Repository => &example.repository,
            SplitBy::Class => outermost(&example.class),
            SplitBy::Example => &example.key,
        }
    }

    /// What to try when this gives too few groups.
    pub(super) fn remedy(self) -> &'static str {
        match self {
            SplitBy::Repository => "add projects, or split by class (--split-by class)",
            SplitBy::Class => "add projects, or split by example (--split-by example)",
            SplitBy::Example => "add projects",
        }
    }
}

/// `lend.Shelf` for `lend.Shelf.Tag`.
fn outermost(class: &str) -> &str {
    let package: usize =
        class.split_inclusive('.').take_while(|part| !part.starts_with(char::is_uppercase)).map(str::len).sum();
    class[package..].find('.').map_or(class, |end| &class[..package + end])
}

pub fn split(examples: Vec<Example>, by: SplitBy, seed: u64) -> Result<[Vec<Example>; 3]> {
    let mut sizes = BTreeMap::<String, usize>::new();
    examples.iter().for_each(|example| *sizes.entry(by.group(example).into()).or_default() += 1);
    if let Some(&unknown) = sizes.get("") {
        refuse!(
            "the {by} of {} is not known; give each a {by} or a split, or choose another --split-by",
            count(unknown, "example")
        );
    }
    if sizes.len() < SHARES.len() {
        let groups = match by {
            SplitBy::Repository => "repositories",
            SplitBy::Class => "classes",
            SplitBy::Example => "examples",
        };
        refuse!(
            "too few {groups}: three splits need at least 3, and there are examples of {}; {}",
            sizes.len(),
            by.remedy()
        );
    }
    let dealt = deal(&sizes.values().copied().collect::<Vec<_>>(), seed);
    let split_of: BTreeMap<_, _> = sizes.into_keys().zip(dealt).collect();
    let mut splits = [const { Vec::new() }; 3];
    for example in examples {
        splits[split_of[by.group(&example)]].push(example);
    }
    Ok(splits)
}

/// The split of each of at least three groups. No split is empty.
fn deal(sizes: &[usize], seed: u64) -> Vec<usize> {
    let (total, mut random) = (sizes.iter().sum::<usize>() as f64, ChaCha8Rng::seed_from_u64(seed));
    let (mut order, mut best) = ((0..sizes.len()).collect::<Vec<_>>(), (f64::INFINITY, Vec::new()));
    for _ in 0..DEALS {
        order.shuffle(&mut random);
        let (mut lacking, mut dealt) = (SHARES, vec![0; sizes.len()]);
        for (turn, &group) in order.iter().enumerate() {
            // By what a split lacks of its own share, so that the small ones do not wait for the last groups.
            let need = |split: usize| (lacking[split] - sizes[group] as f64 / total / 2.0) / SHARES[split];
            let neediest = (0..SHARES.len()).max_by(|&a, &b| need(a).total_cmp(&need(b))).unwrap_or(0);
            dealt[group] = if turn < SHARES.len() { turn } else { neediest };
            lacking[dealt[group]] -= sizes[group] as f64 / total;
        }
        let error = lacking.into_iter().map(f64::abs).fold(0.0, f64::max);
        if error < best.0 {
            best = (error, dealt);
        }
        if error <= TOLERANCE {
            break;
        }
    }
    best.1
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn a_nested_class_goes_with_the_one_around_it() {
        assert_eq!(
            ["lend.Shelf.Tag", "Shelf.Tag", "lend.Shelf", "a.b", ""].map(outermost),
            ["lend.Shelf", "Shelf", "lend.Shelf", "a.b", ""]
        );
    }

    #[test]
    fn the_largest_of_three_groups_is_trained_on() {
        assert_eq!(deal(&[5, 90, 6], 0)[1], 0);
    }

    proptest! {
        #![proptest_config(crate::engine::testing::seeded())]

        #[test]
        fn many_uneven_groups_come_near_to_the_shares(sizes in prop::collection::vec(1..400_usize, 30..90), seed: u64) {
            let dealt = deal(&sizes, seed);
            for (split, share) in SHARES.iter().enumerate() {
                let held: usize = sizes.iter().zip(&dealt).filter(|(_, at)| **at == split).map(|(size, _)| size).sum();
                prop_assert!((held as f64 / sizes.iter().sum::<usize>() as f64 - share).abs() <= TOLERANCE + 1e-9);
            }
        }
    }
}
