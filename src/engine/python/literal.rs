//! Texts as Python's literals, and back.

/// In ASCII, so that no editor or terminal can change it. With `bytes`, each character is a byte.
pub fn quoted(text: &str, bytes: bool) -> String {
    let quote = if text.contains('"') && !text.contains('\'') { '\'' } else { '"' };
    let escaped = text.chars().map(|letter| match letter {
        '\n' | '\r' | '\t' | '\\' => letter.escape_default().to_string(),
        _ if letter == quote => format!("\\{quote}"),
        ' '..='~' => letter.into(),
        '\0'..='\u{ff}' => format!("\\x{:02x}", letter as u32),
        '\0'..='\u{ffff}' => format!("\\u{:04x}", letter as u32),
        _ => format!("\\U{:08x}", letter as u32),
    });
    format!("{}{quote}{}{quote}", if bytes { "b" } else { "" }, escaped.collect::<String>())
}

/// The value of one literal of text. There is none for bytes, a format, or a character that goes by its name.
pub fn unquoted(literal: &str) -> Option<String> {
    let (prefix, rest) = literal.split_at(literal.find(['"', '\''])?);
    let fence = &rest[..if rest.len() >= 6 && ["\"\"\"", "'''"].iter().any(|it| rest.starts_with(it)) { 3 } else { 1 }];
    let inside = rest[fence.len()..].strip_suffix(fence)?;
    match prefix {
        "r" | "R" => return Some(inside.into()),
        "" | "u" | "U" => {}
        _ => return None,
    }
    let (mut text, mut rest) = (String::new(), inside);
    while let Some((before, after)) = rest.split_once('\\') {
        let letter = after.chars().next()?;
        let octal = after.bytes().take(3).take_while(|it| matches!(it, b'0'..=b'7')).count();
        let (digits, radix) = match letter {
            'x' => (1..3, 16),
            'u' => (1..5, 16),
            'U' => (1..9, 16),
            'N' => return None,
            _ => (0..octal, 8),
        };
        text += before;
        rest = after.get(digits.end.max(letter.len_utf8())..)?;
        match "abfnrtv\\'\"".find(letter) {
            _ if !digits.is_empty() => text.push(char::from_u32(u32::from_str_radix(&after[digits], radix).ok()?)?),
            Some(at) => text.push(b"\x07\x08\x0c\n\r\t\x0b\\'\""[at].into()),
            None if letter == '\n' => {}
            None => text.extend(['\\', letter]),
        }
    }
    Some(text + rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_mean_what_they_do_in_python() {
        let literals = [r#"'a\n\x41\101\u00e9\d'"#, r#"r"\d+""#, "'''it's'''", "''", "b'a'", "f'{a}'", r"'\ud800'"];
        let values = literals.map(|it| unquoted(it).unwrap_or("none".into()));
        assert_eq!(values, ["a\nAAé\\d", "\\d+", "it's", "", "none", "none", "none"]);
    }

    proptest::proptest! {
        #![proptest_config(crate::engine::testing::seeded())]

        #[test]
        fn any_text_is_one_literal_that_reads_back(text in r#"['"\\\n\x00\x03é€😀a{]{0,12}"#, other in r#"['"\\xuU0é7r]{0,8}"#) {
            let literal = quoted(&text, false);
            let tree = crate::engine::python::parse(&literal);
            assert!(literal.is_ascii() && crate::engine::python::tokens(tree.root_node()).count() == 1);
            assert_eq!(unquoted(&literal), Some(text));
            assert!(unquoted(&other).is_none_or(|it| it.len() <= other.len()));
        }
    }
}
