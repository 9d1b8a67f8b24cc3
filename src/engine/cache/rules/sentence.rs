//! A text as words that can be replaced, while all else stays as it is.

use super::lexicon::{DETERMINERS, ENTITIES, NOUNS, NUMBERS};
use std::ops::Range;

pub struct Sentence<'a> {
    text: &'a str,
    /// Without the punctuation round them.
    spans: Vec<Range<usize>>,
    /// In lower case.
    pub words: Vec<String>,
}

impl<'a> Sentence<'a> {
    pub fn new(text: &'a str) -> Self {
        let (mut spans, mut start) = (Vec::new(), 0);
        for piece in text.split_inclusive(char::is_whitespace) {
            let rest = piece.trim_start_matches(|c: char| !c.is_alphanumeric());
            let (first, word) =
                (start + piece.len() - rest.len(), rest.trim_end_matches(|c: char| !c.is_alphanumeric()));
            spans.extend((!word.is_empty()).then(|| first..first + word.len()));
            start += piece.len();
        }
        let words = spans.iter().map(|span| text[span.clone()].to_lowercase().replace('’', "'")).collect();
        Self { text, spans, words }
    }

    pub fn places(&self) -> Range<usize> {
        0..self.words.len()
    }

    /// Empty past the end.
    pub fn word(&self, at: usize) -> &str {
        self.words.get(at).map_or("", |word| word)
    }

    pub fn before(&self, at: usize) -> &str {
        at.checked_sub(1).map_or("", |at| self.word(at))
    }

    pub fn has(&self, words: &[&str]) -> bool {
        self.words.iter().any(|word| words.iter().any(|other| other.eq_ignore_ascii_case(word)))
    }

    /// Some words as they are written.
    pub fn written(&self, words: Range<usize>) -> &'a str {
        &self.text[self.spans[words.start].start..self.spans[words.end - 1].end]
    }

    pub fn is_capitalised(&self, at: usize) -> bool {
        self.written(at..at + 1).starts_with(char::is_uppercase)
    }

    /// Whether the text ends, or has punctuation, after this word.
    pub fn ends_clause(&self, at: usize) -> bool {
        self.spans
            .get(at + 1)
            .is_none_or(|next| self.text[self.spans[at].end..next.start].contains([',', '.', '?', '!', ';', ':']))
    }

    /// The value of a whole number, in digits or as a word.
    pub fn number(&self, at: usize) -> Option<u64> {
        let word = self.word(at);
        word.parse().ok().or_else(|| NUMBERS.iter().position(|it| *it == word).map(|value| value as u64))
    }

    /// The class of things that a word names one of.
    pub fn class(&self, at: usize) -> Option<&'static [&'static str]> {
        let nouns = if DETERMINERS.contains(&self.before(at)) { NOUNS } else { &[] };
        // A name needs its capital: a visa is not Visa.
        let is_it = |name: &&str| {
            name.eq_ignore_ascii_case(self.word(at))
                && (!name.starts_with(char::is_uppercase) || self.is_capitalised(at))
        };
        ENTITIES.iter().chain(nouns).copied().find(|class| class.iter().any(is_it))
    }

    /// The text with other words in place of these. A first capital stays, and `a` or `an` is put right.
    pub fn with(&self, words: Range<usize>, new: &str) -> String {
        let (mut head, tail) =
            (self.text[..self.spans[words.start].start].to_owned(), &self.text[self.spans[words.end - 1].end..]);
        if ["a", "an"].contains(&self.before(words.start)) {
            let article = &self.spans[words.start - 1];
            let is_vowel = new.to_lowercase().starts_with(['a', 'e', 'i', 'o', 'u'])
                && !new.to_lowercase().starts_with("eur")
                && new != "USD";
            head.replace_range(article.start + 1..article.end, if is_vowel { "n" } else { "" });
        }
        let mut letters = new.chars();
        if words.start == 0 && self.is_capitalised(0) {
            head.extend(letters.next().into_iter().flat_map(char::to_uppercase));
        }
        head + letters.as_str() + tail
    }
}
