//! Finding the examples whose sets of tokens are most like another's, by Jaccard similarity, exactly.
//!
//! Every example is scored. The commonest tokens, whose lists would be as long as the corpus, are
//! bits of one number an example; the others are counted through an inverted index.

use super::dataset::Example;
use crate::engine::Result;
use crate::engine::java::lexer::lexemes;
use crate::engine::mining::triple::PLACEHOLDER;
use crate::engine::progress::Progress;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

const COMMON: usize = u128::BITS as usize;

/// The tokens of an example's test and focal method, in order, and the words of its summary if wanted.
pub fn tokens(example: &Example, summary: bool) -> Vec<&str> {
    let mut tokens = match example.prefix.rsplit_once(PLACEHOLDER) {
        Some((before, after)) => [lexemes(before), vec![PLACEHOLDER], lexemes(after)].concat(),
        None => lexemes(&example.prefix),
    };
    tokens.extend(lexemes(&example.focal));
    let words = example.summary.split(|c: char| !c.is_alphanumeric() && c != '_');
    tokens.extend(words.filter(|word| summary && !word.is_empty()));
    tokens
}

fn token_set(example: &Example, summary: bool) -> Vec<&str> {
    let mut tokens = tokens(example, summary);
    tokens.sort_unstable();
    tokens.dedup();
    tokens
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Match {
    /// Its place in the corpus.
    pub at: usize,
    pub similarity: f64,
}

enum Occurrences {
    Bit(u128),
    Places(Vec<u32>),
}

pub struct Corpus<'a> {
    vocabulary: FxHashMap<&'a str, Occurrences>,
    /// For each example: its common tokens, how many those are, and how many tokens it has in all.
    common: Vec<u128>,
    sizes: Vec<(u32, u32)>,
    summary: bool,
}

impl<'a> Corpus<'a> {
    pub fn new(examples: &'a [Example], summary: bool) -> Self {
        let (mut places, mut totals) = (FxHashMap::<_, Vec<u32>>::default(), Vec::new());
        for part in examples.chunks(4096) {
            for set in part.par_iter().map(|example| token_set(example, summary)).collect::<Vec<_>>() {
                set.iter().for_each(|&token| places.entry(token).or_default().push(totals.len() as u32));
                totals.push(set.len() as u32);
            }
        }
        let mut places: Vec<_> = places.into_iter().collect();
        places.sort_by_key(|(_, places)| std::cmp::Reverse(places.len()));
        let (mut vocabulary, mut common) = (FxHashMap::default(), vec![0_u128; examples.len()]);
        for (rank, (token, places)) in places.into_iter().enumerate() {
            if rank < COMMON {
                places.iter().for_each(|&at| common[at as usize] |= 1 << rank);
            }
            vocabulary
                .insert(token, if rank < COMMON { Occurrences::Bit(1 << rank) } else { Occurrences::Places(places) });
        }
        let sizes = common.iter().map(|bits| bits.count_ones()).zip(totals).collect();
        Self { vocabulary, common, sizes, summary }
    }

    /// For each query, the `count` most similar examples that `allowed(query, example)` lets through.
    /// The best is first, and of equals the earliest.
    pub fn nearest(
        &self,
        queries: &[Example],
        count: usize,
        allowed: impl Fn(usize, usize) -> bool + Sync,
        progress: &Progress,
    ) -> Result<Vec<Vec<Match>>> {
        let answer = |shared: &mut Vec<u32>, (number, query)| {
            progress.check()?;
            progress.advance(1.0 / queries.len() as f64);
            Ok(self.search(query, count, |at| allowed(number, at), shared))
        };
        queries.par_iter().enumerate().map_init(|| vec![0; self.sizes.len()], answer).collect()
    }

    /// `shared` is room for a count an example, and is left as zeros.
    fn search(&self, query: &Example, count: usize, allowed: impl Fn(usize) -> bool, shared: &mut [u32]) -> Vec<Match> {
        let (set, mut bits) = (token_set(query, self.summary), 0);
        for occurrences in set.iter().filter_map(|token| self.vocabulary.get(token)) {
            match occurrences {
                Occurrences::Bit(bit) => bits |= bit,
                Occurrences::Places(places) => places.iter().for_each(|&at| shared[at as usize] += 1),
            }
        }
        let (size, own_common) = (set.len() as u32, bits.count_ones());
        // Similarities stay fractions, so that a tie is a tie.
        let above = |(a, b): (u32, u32), (c, d): (u32, u32)| u64::from(a) * u64::from(d) > u64::from(c) * u64::from(b);
        let (mut best, mut bar) = (Vec::<(usize, (u32, u32))>::new(), None);
        for (at, (rare, &(common, total))) in shared.iter().zip(&self.sizes).enumerate() {
            let fraction = |both: u32| (both, (size + total - both).max(1));
            if bar.is_some_and(|bar| !above(fraction(rare + common.min(own_common)), bar)) {
                continue;
            }
            let similarity = fraction(rare + (bits & self.common[at]).count_ones());
            if bar.is_none_or(|bar| above(similarity, bar)) && allowed(at) {
                best.insert(best.partition_point(|&(_, other)| !above(similarity, other)), (at, similarity));
                best.truncate(count);
                bar = best.last().filter(|_| best.len() == count).map(|last| last.1);
            }
        }
        shared.fill(0);
        best.into_iter()
            .map(|(at, (both, either))| Match { at, similarity: f64::from(both) / f64::from(either) })
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use std::collections::HashSet;

    fn examples(most: usize) -> impl Strategy<Value = Vec<Example>> {
        // Few short words make ties; the many longer ones go past the common tokens.
        let example = "(([a-c]|[a-t]{2}) ){0,25}".prop_map(|prefix| Example { prefix, ..Example::default() });
        prop::collection::vec(example, 1..most)
    }

    proptest! {
        #![proptest_config(crate::engine::testing::seeded())]

        #[test]
        fn it_finds_what_comparing_every_pair_finds(corpus in examples(60), queries in examples(4), count in 1..4_usize) {
            let found = Corpus::new(&corpus, false).nearest(&queries, count, |query, at| query != at, &Progress::default());
            for (number, (query, found)) in queries.iter().zip(found.unwrap()).enumerate() {
                let set = |example: &Example| example.prefix.split_whitespace().map(String::from).collect::<HashSet<_>>();
                let score = |at: usize| {
                    let (a, b) = (set(query), set(&corpus[at]));
                    Match { at, similarity: a.intersection(&b).count() as f64 / a.union(&b).count().max(1) as f64 }
                };
                let mut all: Vec<_> = (0..corpus.len()).filter(|&at| at != number).map(score).collect();
                all.sort_by(|a, b| b.similarity.total_cmp(&a.similarity));
                all.truncate(count);
                prop_assert_eq!(found, all);
            }
        }
    }
}
