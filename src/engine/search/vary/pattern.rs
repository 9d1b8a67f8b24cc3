//! Draws texts that a regular expression is likely to match.

use rand::Rng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;
use regex_syntax::hir::{Class, Hir, HirKind};

const LONGEST: usize = 300;
/// Each becomes a group of this name, which is left out of a sample.
const LOOK_AROUNDS: [&str; 4] = ["(?=", "(?!", "(?<=", "(?<!"];
const SKIPPED: &str = "skipped_";

pub struct Pattern(Hir);

impl Pattern {
    /// It takes the syntax of Java and of Python, but for back references.
    pub fn parse(text: &str) -> Option<Self> {
        let mut text = text.replace("(?>", "(?:").replace("\\Z", "\\z");
        for name in ["Alnum", "Alpha", "ASCII", "Blank", "Cntrl", "Digit", "Graph", "Print", "Punct", "Space", "XDigit"]
        {
            text = text.replace(&format!("\\p{{{name}}}"), &format!("[[:{}:]]", name.to_lowercase()));
        }
        while let Some((at, opening)) = LOOK_AROUNDS.iter().find_map(|it| Some((text.find(it)?, it))) {
            text.replace_range(at..at + opening.len(), &format!("(?P<{SKIPPED}{}>", text.len()));
        }
        while let Some(at) = text.find("\\Q") {
            let (quoted, rest) = text[at + 2..].split_once("\\E").unwrap_or((&text[at + 2..], ""));
            text = format!("{}{}{rest}", &text[..at], regex_syntax::escape(&quoted.replace('\\', "")));
        }
        regex_syntax::parse(&text).ok().map(Self)
    }

    pub fn sample(&self, random: &mut ChaCha8Rng) -> String {
        let mut text = String::new();
        draw(&self.0, &mut text, &mut (10 * LONGEST), random);
        text
    }
}

/// The steps bound a repetition of something that can be empty.
fn draw(node: &Hir, text: &mut String, steps: &mut usize, random: &mut ChaCha8Rng) {
    *steps = steps.saturating_sub(1);
    match node.kind() {
        _ if *steps == 0 || text.len() > LONGEST => {}
        HirKind::Literal(literal) => text.push_str(&String::from_utf8_lossy(&literal.0)),
        HirKind::Class(Class::Unicode(class)) => {
            let plain = class.iter().flat_map(|range| range.start().max(' ')..=range.end().min('~'));
            let (words, others): (Vec<_>, Vec<_>) = plain.partition(char::is_ascii_alphanumeric);
            let among =
                if others.is_empty() || (!words.is_empty() && random.random_bool(0.8)) { words } else { others };
            text.extend(among.choose(random).copied().or(class.ranges().choose(random).map(|it| it.start())));
        }
        HirKind::Repetition(repetition) => {
            let more = (0..8).take_while(|_| random.random_bool(0.6)).count() as u32;
            let most = repetition.max.unwrap_or(u32::MAX);
            for _ in 0..repetition.min.saturating_add(more).min(most).min(*steps as u32) {
                draw(&repetition.sub, text, steps, random);
            }
        }
        HirKind::Capture(group) if !group.name.as_ref().is_some_and(|it| it.starts_with(SKIPPED)) => {
            draw(&group.sub, text, steps, random);
        }
        HirKind::Concat(parts) => parts.iter().for_each(|part| draw(part, text, steps, random)),
        HirKind::Alternation(ways) => draw(&ways[random.random_range(0..ways.len())], text, steps, random),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::SeedableRng;

    fn samples(pattern: &str) -> Vec<String> {
        let (pattern, mut random) = (Pattern::parse(pattern).unwrap(), ChaCha8Rng::seed_from_u64(1));
        (0..50).map(|_| pattern.sample(&mut random)).collect()
    }

    #[test]
    fn samples_match_a_java_pattern() {
        for text in samples(r"^(?=.{3})(?>\p{XDigit}{2,4})\Q.*\E(on|off)$") {
            let (digits, word) = text.split_once(".*").unwrap();
            assert!((2..=4).contains(&digits.len()) && digits.chars().all(|c| c.is_ascii_hexdigit()), "{text}");
            assert!(["on", "off"].contains(&word), "{text}");
        }
    }

    #[test]
    fn a_huge_repetition_is_cut_short() {
        assert!(samples(r"((a?){999}(\b){999}){999}").iter().all(|text| text.len() <= LONGEST + 1));
    }

    proptest::proptest! {
        #![proptest_config(crate::engine::testing::seeded())]

        #[test]
        fn any_text_is_refused_or_sampled(text in r"(\\Q|\\E|\(\?=|\(\?<!|\\p\{Alpha\}|[\[\]()|*+?\\aé^]|\{9\}){0,12}") {
            let sample = Pattern::parse(&text).map(|it| it.sample(&mut ChaCha8Rng::seed_from_u64(1)));
            assert!(sample.is_none_or(|it| it.len() <= LONGEST + text.len()));
        }
    }
}
