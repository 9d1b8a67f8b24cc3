//! Proposals as a unified diff, which `git apply` and `patch -p1` take.

use super::Proposal;
use crate::engine::assertion::verify::rewrite::{self, Edit};
use similar::TextDiff;

/// Whether a file has `\r\n` line ends, if it is `text` with one kind of them throughout. A patch made from the text
/// would not fit a file in another encoding.
pub fn has_returns(bytes: &[u8], text: &str) -> Option<bool> {
    [false, true].into_iter().find(|&returns| bytes == with_ends(text, returns).as_bytes())
}

fn with_ends(text: &str, returns: bool) -> String {
    if returns { text.replace('\n', "\r\n") } else { text.into() }
}

/// The part of a patch for one file.
pub fn of_file<'a>(path: &str, text: &str, returns: bool, proposals: impl Iterator<Item = &'a Proposal>) -> String {
    let mut edits = Vec::<Edit>::new();
    for edit in proposals.flat_map(|it| &it.edits) {
        edits.extend((!edits.contains(edit)).then(|| edit.clone()));
    }
    let (old, new) = (with_ends(text, returns), with_ends(&rewrite::apply(text, edits), returns));
    // The tab ends a name that has spaces.
    let [before, after] = ["a", "b"].map(|side| format!("{side}/{path}\t"));
    TextDiff::from_lines(&old, &new).unified_diff().header(&before, &after).to_string()
}
