//! The types of assertion in the SAGA paper's table 3.

use crate::engine::java::lexer::lexemes;
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, IntoStaticStr, VariantArray)]
#[strum(ascii_case_insensitive)]
pub enum AssertType {
    True,
    False,
    Null,
    NotNull,
    Equals,
    Same,
    ArrayEquals,
    That,
    Other,
}

impl AssertType {
    /// Goes by the name of the first method called.
    pub fn of(assertion: &str) -> Self {
        let tokens = lexemes(assertion);
        let name = tokens.windows(2).find(|pair| pair[1] == "(").map(|pair| pair[0]);
        name.and_then(|name| name.strip_prefix("assert")?.parse().ok()).unwrap_or(Self::Other)
    }
}

#[cfg(test)]
mod tests {
    use super::AssertType::{self, *};

    #[test]
    fn the_outermost_call_decides() {
        for (assertion, expected) in [
            ("org . junit . Assert . assertNotNull ( a )", NotNull),
            ("softly.assertThat(a).isTrue()", That),
            ("assertThrows(E.class, () -> assertTrue(a))", Other),
            ("assertNotEquals(a, b)", Other),
            ("", Other),
        ] {
            assert_eq!(AssertType::of(assertion), expected, "{assertion}");
        }
    }
}
