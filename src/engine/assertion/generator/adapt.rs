//! Fitting a retrieved assertion to another test, by the heuristic of Yu et al. (2022).

use crate::engine::assertion::text::is_word;
use crate::engine::java::lexer::{is_keyword, lexemes};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Method,
    Variable,
    Literal,
}

/// What the token at `at` is, if it may stand in for another. The name of an assertion may not.
fn kind(tokens: &[&str], at: usize) -> Option<Kind> {
    let (token, is_called) = (tokens[at], tokens.get(at + 1) == Some(&"("));
    match token.trim_start_matches('.').chars().next()? {
        '"' | '\'' | '0'..='9' => Some(Kind::Literal),
        _ if !is_word(token) || is_keyword(token) => None,
        _ if is_called && (token.starts_with("assert") || token == "fail") => None,
        _ => Some(if is_called { Kind::Method } else { Kind::Variable }),
    }
}

fn first_places<'a>(tokens: &[&'a str]) -> FxHashMap<&'a str, usize> {
    tokens.iter().enumerate().rev().map(|(at, &token)| (token, at)).collect()
}

/// Each token of `assertion` that its own example has and the query lacks gives way to the query's
/// token of the same kind that first occurs nearest to the same place. Of two as near, the earlier wins.
pub fn adapt(assertion: &str, own: &[&str], query: &[&str]) -> String {
    let (own_places, query_places, tokens) = (first_places(own), first_places(query), lexemes(assertion));
    let replacement = |at: usize| {
        let (&place, wanted) =
            (own_places.get(tokens[at]).filter(|_| !query_places.contains_key(tokens[at]))?, kind(&tokens, at)?);
        let alike = query_places.values().filter(|&&other| kind(query, other) == Some(wanted));
        alike.min_by_key(|&&other| (other.abs_diff(place), other)).map(|&other| query[other])
    };
    let (mut adapted, mut rest) = (String::new(), assertion);
    for (at, token) in tokens.iter().enumerate() {
        let (space, after) = rest.split_once(token).unwrap_or_default();
        adapted.extend([space, replacement(at).unwrap_or(token)]);
        rest = after;
    }
    adapted
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn whole_tokens_give_way_to_the_nearest_of_their_kind() {
        let own = lexemes("assertNull(x); Stack s = make(10); s.push(); s.size();");
        let query = lexemes("check(x); Queue q = make(25); q.offer(); q.size();");
        assert_eq!(
            adapt("assertNull(s.push(10,  100, \"s\"), size())", &own, &query),
            "assertNull(q.offer(25,  100, \"s\"), size())"
        );
    }

    proptest! {
        #![proptest_config(crate::engine::testing::seeded())]

        #[test]
        fn an_assertion_fits_its_own_test_as_it_is(assertion in "[ab1(). ,\"é]{0,30}[)]", test in "[ab1(). ,é]{0,30}") {
            prop_assert_eq!(adapt(&assertion, &lexemes(&test), &lexemes(&test)), assertion);
        }
    }
}
