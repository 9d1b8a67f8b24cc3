//! Texts as words, for telling cheaply that two are the same.

use super::funnel::{Fate, Item};
use super::set::Query;
use rustc_hash::FxHashSet;

/// In lower case, without punctuation other than what is inside a word or a number, or names a currency.
pub fn words(text: &str) -> Vec<String> {
    let is_kept = |c: char| c.is_alphanumeric() || "$€£¥%+#".contains(c);
    let words = text.split_whitespace().map(|word| word.trim_matches(|c| !is_kept(c)));
    words.filter(|word| !word.is_empty()).map(|word| word.to_lowercase().replace('’', "'")).collect()
}

/// The same for texts that differ only in letter case, spacing and punctuation.
pub fn gist(text: &str) -> String {
    words(text).join(" ")
}

pub fn on_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The texts so far, each by its gist.
#[derive(Clone, Default)]
pub struct Seen(FxHashSet<String>);

impl Seen {
    pub fn of(queries: &[Query]) -> Self {
        Self(queries.iter().map(|query| gist(&query.text)).collect())
    }

    /// Drops the items that repeat an earlier text, and remembers the others.
    pub fn sift(&mut self, items: &mut [Item]) {
        for item in items.iter_mut().filter(|item| item.is_kept()) {
            if !self.0.insert(gist(&item.query.text)) {
                item.reject(Fate::Duplicate, "");
            }
        }
    }
}
