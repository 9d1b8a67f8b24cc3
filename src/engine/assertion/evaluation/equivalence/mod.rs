//! Recognises two spellings of one check. It knows no types, so it leaves doubtful cases to people.

mod claim;
mod libraries;
mod syntax;
mod vacuity;

pub use vacuity::is_vacuous;

use crate::engine::java::lexer::lexemes;
use claim::{Emptiness::*, Fact};

/// This bounds the depth of the rules' recursion.
const MAX_TOKENS: usize = 400;

/// Whether `predicted`, if it compiles, checks what `expected` does.
pub fn equivalent(expected: &str, predicted: &str) -> bool {
    let (expected, predicted) = (lexemes(expected), lexemes(predicted));
    let claims = [&expected, &predicted].map(|code| {
        Some(code.strip_suffix(&[";"]).unwrap_or(code))
            .filter(|code| code.len() <= MAX_TOKENS)
            .and_then(libraries::claim)
    });
    let [Some(expected), Some(predicted)] = claims else { return false };
    expected.holds == predicted.holds
        && match (expected.fact, predicted.fact) {
            // An empty list is not `""`, so that needs a sign that the subject is text.
            (Fact::Empty(a, asked), Fact::Empty(b, guessed)) if asked != guessed => {
                let fits = matches!(
                    (asked, guessed),
                    (IsEmpty, Size | Length) | (_, IsEmpty) | (EmptyString, Length) | (Length, EmptyString)
                );
                a == b && fits
            }
            (a, b) => a == b,
        }
}
