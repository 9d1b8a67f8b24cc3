//! What a model's reply says. Each parser gives nothing for a reply that it cannot read.

use crate::engine::cache::wording::on_one_line;

/// In characters.
const LENGTHS: std::ops::RangeInclusive<usize> = 8..=400;
const LABELS: [&str; 8] = ["fact", "question", "q", "reworded", "changed", "new question", "same", "answer"];
const QUESTION_MARKS: [char; 3] = ['?', '？', '؟'];

/// The sentences of a list. What follows the list is commentary.
pub fn facts(reply: &str) -> Vec<String> {
    let lines: Vec<_> = reply.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    let is_list = lines.iter().any(|line| after_marker(line).is_some());
    // A local model was given the marker of the first line.
    let items = lines.iter().enumerate().filter(|&(at, line)| !is_list || at == 0 || after_marker(line).is_some());
    let is_whole = |text: &String| text.ends_with(['.', '!', '。']) && LENGTHS.contains(&text.chars().count());
    let whole = |line: &str| match bare(line) {
        text if after_marker(line).is_some() && text.ends_with(char::is_alphanumeric) => text + ".",
        text => text,
    };
    items.map(|(_, line)| whole(line)).filter(is_whole).collect()
}

/// The first line that asks something, up to its question mark.
pub fn question(reply: &str) -> Option<String> {
    reply.lines().map(bare).find_map(|line| {
        let question = line.split_inclusive(QUESTION_MARKS).next()?;
        (question.ends_with(QUESTION_MARKS) && LENGTHS.contains(&question.chars().count())).then(|| question.into())
    })
}

pub fn yes_or_no(reply: &str) -> Option<bool> {
    match &*bare(reply).split(|c: char| !c.is_alphabetic()).find(|word| !word.is_empty())?.to_lowercase() {
        "yes" => Some(true),
        "no" => Some(false),
        _ => None,
    }
}

fn after_marker(line: &str) -> Option<&str> {
    let rest = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let marks: &[char] = if rest.len() < line.len() { &['.', ')'] } else { &['-', '*', '•'] };
    rest.strip_prefix(marks)?.strip_prefix(' ')
}

/// Without a list's marker, a label, emphasis or enclosing quotes.
fn bare(line: &str) -> String {
    let line = on_one_line(&line.replace("**", "").replace(char::is_control, " "));
    let line = after_marker(&line).unwrap_or(&line);
    let labelled = line.split_once(':').filter(|(label, _)| LABELS.contains(&&*label.to_lowercase()));
    let line = labelled.map_or(line, |(_, rest)| rest.trim_start());
    line.strip_prefix(['"', '“']).and_then(|rest| rest.strip_suffix(['"', '”'])).unwrap_or(line).trim().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn facts_are_the_list_without_the_talk_round_it() {
        let both = ["Loans last 21 days.", "3.5 percent is added."];
        assert_eq!(facts(" Loans last 21 days.\n2. 3.5 percent is added.\n\nThese are the facts."), both);
        assert_eq!(facts("Here they are:\n- Loans last 21 days\n- **3.5 percent** is added."), both);
        assert_eq!(facts("<<< ??? >>>"), [""; 0]);
    }

    #[test]
    fn a_verdict_is_the_first_word() {
        let found = [" Yes.", "Same: **no**", "Not sure", "nothing", ""].map(yes_or_no);
        assert_eq!(found, [Some(true), Some(false), None, None, None]);
    }

    proptest::proptest! {
        #![proptest_config(crate::engine::testing::seeded())]

        #[test]
        fn a_question_is_found_however_it_is_dressed(
            asked in "[A-Zé][a-z]{3,6}( [a-z0-9語]{2,6}){1,6}\\?", before in "(Sure:\n\n)?(1\\. |- )?(Question: )?",
            quote in "\"|\\*\\*|", after in "(\r?\nWhy is that so\\?)?",
        ) {
            assert_eq!(question(&format!("{before}{quote}{asked}{quote}{after}")), Some(asked));
        }

        #[test]
        fn whatever_is_read_is_one_clean_line(reply in "([\\PC\n\t\u{1b}]{0,12}[.?:\n])*") {
            for text in facts(&reply).into_iter().chain(question(&reply)) {
                assert!(text.trim() == text && !text.contains(char::is_control) && LENGTHS.contains(&text.chars().count()));
            }
        }
    }
}
