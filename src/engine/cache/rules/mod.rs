//! Hard negatives by rule: queries that look like a question and need another answer.

mod edits;
mod lexicon;
mod request;
mod sentence;
#[cfg(test)]
mod tests;

pub use request::NegativesRequest;

use super::funnel::{Item, Stage};
use super::set::Query;
use crate::engine::review::sample::rank;
use sentence::Sentence;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

/// A word is at least a token, so this overruns a window of 512 tokens under any tokenizer.
const PREFIX_WORDS: usize = 520;
/// All queries with the prefix hit each other at any threshold, so only one question in so many gets it.
const QUESTIONS_A_PREFIX: usize = 10;
const PREAMBLE: &str = "You are the assistant of a help desk. Read the whole message before you reply. Be polite, be \
                        brief, and say so when you do not know. The message of the customer comes last. ";

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, IntoStaticStr, VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Rule {
    Negation,
    Number,
    Entity,
    Opposite,
    Direction,
    LongPrefix,
}

impl Rule {
    fn apply(self, text: &str) -> Option<String> {
        let sentence = &Sentence::new(text);
        match self {
            Rule::Negation => edits::negate(sentence),
            Rule::Number => edits::change_number(sentence),
            Rule::Entity => edits::swap_entity(sentence),
            Rule::Opposite => edits::oppose(sentence),
            Rule::Direction => edits::reverse(sentence),
            Rule::LongPrefix => {
                Some(PREAMBLE.repeat(PREFIX_WORDS.div_ceil(PREAMBLE.split_whitespace().count())) + text)
            }
        }
    }
}

/// The value of `--rules`.
pub(super) fn list(rules: &[Rule]) -> String {
    rules.iter().map(<&str>::from).collect::<Vec<_>>().join(",")
}

/// The negatives of some questions, no two of which are in one group.
pub(super) fn negatives(questions: &[&Query], rules: &[Rule], seed: u64) -> Vec<Item> {
    let mut items = Vec::new();
    for &rule in Rule::VARIANTS.iter().filter(|rule| rules.contains(rule)) {
        let mut chosen = questions.to_vec();
        if rule == Rule::LongPrefix {
            chosen.sort_by_cached_key(|question| rank(seed, &question.key()));
            chosen.truncate(if chosen.len() < 2 { 0 } else { (chosen.len() / QUESTIONS_A_PREFIX).max(2) });
        }
        let negative = |question: &Query| Some(question.negative(rule.apply(&question.text)?, rule.into()));
        items.extend(chosen.into_iter().filter_map(negative).map(|query| Item::new(Stage::RuleNegative, query)));
    }
    items
}

/// The rule by which two questions plainly differ in meaning, if there is one.
pub(super) fn contrast(a: &str, b: &str) -> Option<Rule> {
    let (a, b) = (&Sentence::new(a), &Sentence::new(b));
    let is_negative = |it: &Sentence| it.words.iter().any(|word| edits::is_negative(word));
    let replaces = |a: &Sentence, b: &Sentence, at: usize, other: &str| {
        !a.has(&[other]) && b.has(&[other]) && !b.has(&[a.word(at)])
    };
    let reversed = edits::reverse(a);
    [
        (Rule::Negation, is_negative(a) != is_negative(b)),
        (Rule::Number, numbers_of(a) != numbers_of(b)),
        (
            Rule::Entity,
            a.places().any(|at| a.class(at).is_some_and(|class| class.iter().any(|other| replaces(a, b, at, other)))),
        ),
        (Rule::Opposite, a.places().any(|at| edits::opposite_of(a, at).is_some_and(|other| replaces(a, b, at, other)))),
        (Rule::Direction, reversed.is_some_and(|text| Sentence::new(&text).words == b.words)),
    ]
    .into_iter()
    .find_map(|(rule, differs)| differs.then_some(rule))
}

/// The numbers in a text, in digits. "One" is left out, since it is often a pronoun.
pub(super) fn numbers(text: &str) -> BTreeSet<String> {
    numbers_of(&Sentence::new(text))
}

fn numbers_of(it: &Sentence) -> BTreeSet<String> {
    let number = |at| match it.word(at) {
        "one" => None,
        word if word.starts_with(|c: char| c.is_ascii_digit()) => {
            Some(word.replace(|c: char| !c.is_ascii_digit() && c != '.', ""))
        }
        _ => it.number(at).map(|value| value.to_string()),
    };
    it.places().filter_map(number).collect()
}
