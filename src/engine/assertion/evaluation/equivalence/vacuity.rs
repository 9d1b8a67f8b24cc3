//! Recognises assertions that would hold, or check nothing, whatever the code under test did.

use super::claim::{Claim, Fact};
use super::syntax::{Call, Code, split};
use super::{MAX_TOKENS, libraries};
use crate::engine::assertion::text::is_word;
use crate::engine::java::lexer::lexemes;

pub fn is_vacuous(assertion: &str) -> bool {
    let code = lexemes(assertion);
    let code = code.strip_suffix(&[";"]).unwrap_or(&code);
    if code.len() > MAX_TOKENS {
        return false;
    }
    let claim = match (code, Call::of(code)) {
        (["assert", rest @ ..], _) => Some(Claim::condition(split(rest, &[":"])[0])),
        // A chain that is begun, and never checked.
        (_, Some(call)) if call.name == "assertThat" && call.arguments.len() == 1 => return true,
        (_, Some(call)) if call.name == "equals" && call.receiver.contains(&"assertThat") => return true,
        (_, Some(_)) if !code.windows(2).any(|pair| pair[1] == "(" && is_check(pair[0])) => return true,
        _ => libraries::claim(code),
    };
    claim.is_some_and(|claim| match claim.fact {
        Fact::True(term) => is_constant(&term) || (claim.holds && is_tautology(&term)),
        Fact::Null(term) => is_constant(&term) || is_creation(&term),
        Fact::Empty(term, _) => is_constant(&term),
        Fact::Other(name, terms) => {
            let compares = matches!(name, "equals" | "same" | "==" | "arrays" | "assertEquals" | "assertArrayEquals");
            // Two objects that are made alike test `equals`, and two calls test that they agree.
            let is_itself = matches!(&terms[..], [a, b, ..] if a == b && (name == "same" || !a.contains(&"(")));
            compares && ((claim.holds && is_itself) || terms.iter().all(|term| is_constant(term)))
        }
    })
}

/// Whether a method is named as assertions, mocks' verifications and tests' helpers are.
fn is_check(name: &str) -> bool {
    let name = name.to_lowercase();
    ["assert", "check", "expect", "fail", "should", "test", "then", "verif"].iter().any(|part| name.contains(part))
}

/// It has no name in it.
fn is_constant(code: Code) -> bool {
    code.iter().all(|token| !is_word(token) || matches!(*token, "true" | "false" | "null"))
}

fn is_creation(code: Code) -> bool {
    code == ["this"]
        || matches!(code, [.., ".", "class"])
        || (matches!(code, ["new", .., ")" | "]" | "}"]) && Call::of(code).is_none())
}

fn is_tautology(code: Code) -> bool {
    let cases = split(code, &["||"]);
    let is_denied = |case: &Code| cases.iter().any(|other| other.strip_prefix(&["!"]) == Some(case));
    cases.iter().any(|case| *case == ["true"] || is_denied(case))
        || matches!(code, [.., ".", "size" | "length", "(", ")", ">=", "0"] | [.., ".", "length", ">=", "0"] if cases.len() == 1 && !code.contains(&"&&"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_cannot_fail_is_vacuous() {
        for vacuous in [
            "assertTrue(true)",
            "assertFalse(false, \"why\")",
            "assertEquals(2, 1 + 1)",
            "assertEquals(\"a\", \"a\")",
            "assertEquals(x, x)",
            "assertSame(a.b, a.b)",
            "assertTrue(x == x)",
            "assertNotNull(new Shelf(3))",
            "assertNull(null)",
            "assertTrue(f(x) || true)",
            "assertTrue(a || !a)",
            "assertTrue(list.size() >= 0)",
            "assertThat(x.size())",
            "assertThat(x).isEqualTo(x)",
            "assertThat(x).equals(y)",
            "assert 1 < 2 : message",
            "assertEquals(d, d, 0.1)",
            "assertNotNull(Shelf.class);",
            "System.out.println(expected)",
        ] {
            assert!(is_vacuous(vacuous), "{vacuous}");
        }
        for sound in [
            "assertTrue(x)",
            "assertEquals(1, x)",
            "assertNotNull(new Shelf(3).first())",
            "assertNotEquals(x, y)",
            "assertEquals(new A(1), new A(1))",
            "assertEquals(it.next(), it.next())",
            "assertTrue(list.size() > 0)",
            "assertThat(x, is(1))",
            "assertThat(x).isEmpty()",
            "assertThrows(E.class, () -> f(1))",
            "fail()",
            "check(1, 2)",
            "verify(shelf).add(1)",
            "assertParsed(\"1\", 1)",
            "",
        ] {
            assert!(!is_vacuous(sound), "{sound}");
        }
    }

    proptest::proptest! {
        #![proptest_config(crate::engine::testing::seeded())]

        #[test]
        fn a_check_of_a_call_against_a_literal_never_is(code in r"(x|1|\(|\)|,|\|\||!|new |\.|assert ){0,12}") {
            let _ = is_vacuous(&code);
            assert!(!is_vacuous(&format!("assertEquals(7, f(\"{code}\"))")));
        }
    }
}
