//! How near predictions are to the developers' assertions: exact match, BLEU-4 (Papineni et al.,
//! 2002), ROUGE-L (Lin, 2004) and edit distance.

use crate::engine::Result;
use crate::engine::assertion::text;
use crate::engine::error::refuse;
use crate::engine::java::lexer::lexemes;
use crate::engine::report::grouped;
use crate::engine::stats::{self, Estimate};
use rustc_hash::FxHashMap;

/// ROUGE-L and the edit distance take time that grows with the square of the length.
pub const MAX_TOKENS: usize = 10_000;
const ORDERS: usize = 4;

/// What sacrebleu and rouge-score see in the tokens joined by spaces: a string falls apart at its own.
fn words(code: &str) -> Vec<&str> {
    let is_space_in_python = |c: char| c.is_whitespace() || ('\u{1c}'..='\u{1f}').contains(&c);
    lexemes(code).into_iter().flat_map(|it| it.split(is_space_in_python)).filter(|it| !it.is_empty()).collect()
}

/// Fails with the rest of a sentence about `code`, if that is too long to score.
pub fn check_length(code: &str) -> Result<(), String> {
    match if code.len() > MAX_TOKENS { words(code).len() } else { 0 } {
        ..=MAX_TOKENS => Ok(()),
        length => Err(format!("has {} tokens, and the limit is {}", grouped(length), grouped(MAX_TOKENS))),
    }
}

/// What one prediction adds to the scores of a corpus: 1, whether it is exact, its ROUGE-L, the
/// length expected, and for each order of n-grams those that match and those that it has.
pub type Tally = [f64; 4 + 2 * ORDERS];

pub fn tally(expected: &str, predicted: &str) -> Tally {
    let is_exact = text::same(expected, predicted);
    let (expected, predicted) = (words(expected), words(predicted));
    let mut tally = Tally::default();
    tally[..4].copy_from_slice(&[1.0, f64::from(is_exact), rouge_l(&expected, &predicted), expected.len() as f64]);
    for (n, pair) in (1..).zip(tally[4..].chunks_mut(2)) {
        pair.copy_from_slice(&[matching(&expected, &predicted, n) as f64, predicted.windows(n).len() as f64]);
    }
    tally
}

/// The n-grams of `predicted` that `expected` has, each counted no more often than it is there.
fn matching(expected: &[&str], predicted: &[&str], n: usize) -> usize {
    let mut left = FxHashMap::<_, isize>::default();
    expected.windows(n).for_each(|gram| *left.entry(gram).or_default() += 1);
    let take = |count: &mut isize| std::mem::replace(count, *count - 1) > 0;
    predicted.windows(n).filter(|gram| left.get_mut(gram).is_some_and(take)).count()
}

/// F1 of the longest common subsequence.
fn rouge_l(expected: &[&str], predicted: &[&str]) -> f64 {
    let mut longest = vec![0; predicted.len() + 1];
    for word in expected {
        let mut diagonal = 0;
        for (at, other) in predicted.iter().enumerate() {
            let length = if word == other { diagonal + 1 } else { longest[at].max(longest[at + 1]) };
            diagonal = std::mem::replace(&mut longest[at + 1], length);
        }
    }
    stats::share(2 * longest[predicted.len()], expected.len() + predicted.len()).unwrap_or(0.0)
}

/// Without smoothing, so an order with no match makes it 0.
fn bleu(expected_length: f64, grams: &[f64]) -> f64 {
    if grams.contains(&0.0) {
        return 0.0;
    }
    let log_precision = grams.chunks(2).map(|pair| (pair[0] / pair[1]).ln()).sum::<f64>() / ORDERS as f64;
    let log_brevity = (1.0 - expected_length / grams[1]).min(0.0);
    (log_precision + log_brevity).exp()
}

/// The fewest Java tokens to insert, delete or replace.
pub fn distance(expected: &str, predicted: &str) -> usize {
    if text::same(expected, predicted) {
        return 0;
    }
    // Left to infer these types, the compiler overflows on macOS, in an `IntoIterator` of objc2 that refers to itself.
    strsim::generic_levenshtein::<Vec<_>, Vec<_>, _, _>(&lexemes(expected), &lexemes(predicted))
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scores {
    /// From 0 to 1.
    pub exact_match: Estimate,
    /// From 0 to 100, over the corpus.
    pub bleu4: Estimate,
    /// From 0 to 100, the mean over the examples.
    pub rouge_l: Estimate,
}

impl Scores {
    pub fn of(tallies: &[Tally], seed: u64) -> Result<Self> {
        let scores = |[n, exact, rouge, length, grams @ ..]: &Tally| {
            [exact / n, 100.0 * bleu(*length, grams), 100.0 * rouge / n]
        };
        let Some([exact_match, bleu4, rouge_l]) = stats::bootstrap(tallies, seed, scores) else {
            refuse!("there are no examples to score")
        };
        Ok(Self { exact_match, bleu4, rouge_l })
    }
}
