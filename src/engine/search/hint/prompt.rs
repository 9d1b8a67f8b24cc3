//! The parts of a prompt that are alike in every language.

use super::Question;
use crate::engine::model::Prompt;
use crate::engine::search::goals::{Goal, Goals};
use crate::engine::search::record::Dropped;

const MOST_LINES: usize = 6;
const MOST_ERRORS: usize = 3;

/// The greatest number up to `most` that is accepted, if the smaller ones all are; and otherwise 0.
pub fn greatest(most: usize, accepts: impl Fn(usize) -> bool) -> usize {
    (1..=most).collect::<Vec<_>>().partition_point(|&it| accepts(it))
}

/// With the whole file if it fits, or else its lines up to the target's end, or else the last of those.
pub fn window(source: &str, lines: &[&str], prompt: &dyn Fn(&str) -> Prompt, fits: &dyn Fn(&Prompt) -> bool) -> Prompt {
    let tail = |count: usize| prompt(&lines[lines.len() - count..].join("\n"));
    Some(prompt(source)).filter(|it| fits(it)).unwrap_or_else(|| tail(greatest(lines.len(), |it| fits(&tail(it)))))
}

/// The open branches that a prompt names.
pub fn named<'a>(question: &Question, goals: &'a Goals) -> Vec<&'a Goal> {
    let mut missing: Vec<_> = question.missing.iter().map(|&it| &goals.all[it]).filter(|it| it.counted).collect();
    missing.dedup_by_key(|it| it.line);
    // Another round about the same callable names other branches.
    let first = if missing.len() > MOST_LINES { question.seed as usize % (missing.len() - MOST_LINES + 1) } else { 0 };
    missing.into_iter().skip(first).take(MOST_LINES).collect()
}

/// A paragraph with the conditions of which a side has not been taken, each with the line that the side leads to.
pub fn uncovered(question: &Question, goals: &Goals, source: &str) -> String {
    let lines: Vec<_> = source.lines().collect();
    let text = |line: u32| Some(lines.get(line.checked_sub(1)? as usize)?.trim().chars().take(120).collect::<String>());
    let item = |goal: &Goal| match text(goal.leads).filter(|_| goal.leads != goal.line) {
        Some(next) => Some(format!("- `{}` going on to `{next}`\n", text(goal.line)?)),
        None => Some(format!("- one more case of `{}`\n", text(goal.line)?)),
    };
    let items: String = named(question, goals).into_iter().filter_map(item).collect();
    if items.is_empty() { items } else { format!("No test takes these branches yet:\n{items}\n") }
}

/// A list of the first errors, without the lines of them that are not `shown`.
pub fn listed(errors: &[Dropped], shown: impl Fn(&str) -> bool) -> String {
    let line = |text: &str| {
        let words = text.lines().filter(|it| shown(it)).flat_map(str::split_whitespace);
        words.collect::<Vec<_>>().join(" ").chars().take(200).collect::<String>()
    };
    let items = errors.iter().take(MOST_ERRORS).map(|it| format!("- `{}`: {}", line(&it.code), line(&it.reason)));
    items.collect::<Vec<_>>().join("\n")
}
