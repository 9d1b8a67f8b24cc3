//! Files of plain text. Without a byte-order mark or a named encoding, they are UTF-8.

use super::within_limit;
use crate::engine::Result;
use std::borrow::Cow;
use std::path::Path;

const REMEDY: &str = "save the file as UTF-8";

/// The text of a file, and its hash.
pub fn text(path: &Path) -> Result<(String, String)> {
    within_limit(path, |bytes| decode(&bytes, None, REMEDY).map(Into::into))
}

/// The lines of a file, blank ones too, and its hash.
pub fn lines(path: &Path, encoding: Option<&str>) -> Result<(Vec<String>, String)> {
    within_limit(path, |bytes| split(&bytes, encoding))
}

fn split(bytes: &[u8], encoding: Option<&str>) -> Result<Vec<String>, String> {
    let text = decode(bytes, encoding, REMEDY)?.replace("\r\n", "\n");
    // UTF-16 without its byte-order mark is valid UTF-8, with a zero in every other byte.
    if text.split('\n').next().is_some_and(|first| first.contains('\0')) {
        return Err(format!("line 1 is not UTF-8 text; {REMEDY}"));
    }
    Ok(text.split_terminator(if text.contains('\n') { '\n' } else { '\r' }).map(Into::into).collect())
}

pub(super) fn decode<'a>(bytes: &'a [u8], encoding: Option<&str>, remedy: &str) -> Result<Cow<'a, str>, String> {
    let label = encoding.unwrap_or("utf-8");
    let encoding =
        encoding_rs::Encoding::for_label(label.as_bytes()).ok_or(format!("there is no encoding called {label:?}"))?;
    let (text, used, malformed) = encoding.decode(bytes);
    if malformed {
        let line = text.split('\u{FFFD}').next().unwrap_or_default().matches('\n').count() + 1;
        return Err(format!("line {line} is not {} text; {remedy}", used.name()));
    }
    Ok(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_cannot_be_read_says_why() {
        assert!(split(b"tea\ncaf\xE9\n", None).unwrap_err().starts_with("line 2 is not UTF-8"));
        assert!(split(b"t\0e\0a\0", None).unwrap_err().starts_with("line 1 is not UTF-8"));
    }

    proptest::proptest! {
        #![proptest_config(crate::engine::testing::seeded())]

        #[test]
        fn lines_are_the_same_however_they_were_saved(
            texts in proptest::collection::vec("[ \t]?[a-zé😀\"]{0,5} ?", 1..5), end in "\n|\r\n|\r",
        ) {
            let saved = texts.join(&end) + &end;
            let marked = format!("\u{FEFF}{saved}");
            let utf16 = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
            for saved in [saved.into_bytes(), marked.into_bytes(), utf16] {
                assert_eq!(split(&saved, None).unwrap(), texts);
            }
        }
    }
}
