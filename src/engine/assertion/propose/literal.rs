//! An observed value as an assertion. The value comes from the sandbox, so its text is checked or escaped.

use crate::engine::java::literal::{escaped, has_address, is_name, tolerance};
use crate::engine::runner::protocol::Observation;

/// The assertion that `subject`, or its getter, gives what was observed.
pub fn assertion(subject: &str, Observation { accessor, kind, text, .. }: &Observation) -> Option<String> {
    let actual = match &**accessor {
        "" => subject.into(),
        name => is_name(name).then(|| format!("{subject}.{name}()"))?,
    };
    let finite = || {
        text.parse::<f64>()
            .ok()
            .filter(|it| it.is_finite() && text.starts_with(|c: char| c.is_ascii_digit() || c == '-'))
    };
    let expected = match (&**kind, &**text) {
        ("null", _) => return Some(format!("assertNull({actual})")),
        ("Boolean", "true") => return Some(format!("assertTrue({actual})")),
        ("Boolean", _) => return Some(format!("assertFalse({actual})")),
        ("Double", _) => {
            return finite().map(|value| format!("assertEquals({value:?}, {actual}, {:.0e})", tolerance(value, 1e-9)));
        }
        ("Float", _) => {
            return finite()
                .map(|value| format!("assertEquals({value:?}f, {actual}, {:.0e}f)", tolerance(value, 1e-5)));
        }
        ("Integer", _) => text.parse::<i32>().ok()?.to_string(),
        ("Long", _) => format!("{}L", text.parse::<i64>().ok()?),
        ("Byte" | "Short", _) => format!("({}) {}", kind.to_lowercase(), text.parse::<i16>().ok()?),
        ("Character", _) if text.encode_utf16().count() == 1 => format!("'{}'", escaped(text, '\'')),
        ("String", _) if !has_address(text) => format!("\"{}\"", escaped(text, '"')),
        ("enum", _) if text.split('.').all(is_name) => text.clone(),
        _ => return None,
    };
    Some(format!("assertEquals({expected}, {actual})"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::java::lexer::lexemes;

    fn written(kind: &str, text: &str) -> Option<String> {
        assertion("x", &Observation { subject: 0, accessor: String::new(), kind: kind.into(), text: text.into() })
    }

    #[test]
    fn a_value_is_spelt_as_java_would_or_not_at_all() {
        assert_eq!(written("Long", "-3").unwrap(), "assertEquals(-3L, x)");
        assert_eq!(written("Double", "1.0E-3").unwrap(), "assertEquals(0.001, x, 1e-9)");
        assert_eq!(written("String", "é\r\"\\u0022").unwrap(), r#"assertEquals("\u00e9\015\"\\u0022", x)"#);
        for (kind, text) in
            [("Double", "NaN"), ("Integer", "1); exit(1"), ("enum", "a.B, f()"), ("String", "Shelf@1b6d3586")]
        {
            assert_eq!(written(kind, text), None, "{text}");
        }
    }

    proptest::proptest! {
        #![proptest_config(crate::engine::testing::seeded())]

        #[test]
        fn any_text_is_one_literal(text in r#"([\\"'\n\r\x00;)u0é😀]|\*/){0,20}"#) {
            let code = written("String", &text).unwrap();
            assert!(code.is_ascii() && !code.contains(char::is_control) && lexemes(&code).len() == 6);
        }
    }
}
