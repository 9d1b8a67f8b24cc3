//! The edits that change what an English question asks. Each gives nothing unless it knows the construction.

use super::lexicon::*;
use super::sentence::Sentence;

pub fn is_negative(word: &str) -> bool {
    word.ends_with("n't") || ["not", "cannot", "never", "no", "without", "unable"].contains(&word)
}

pub fn negate(it: &Sentence) -> Option<String> {
    // These words are at home under only one polarity.
    if it.has(&["any", "anything", "anymore", "either", "ever", "yet", "even", "only", "still", "also", "please", "or"])
    {
        return None;
    }
    match it.places().filter(|&at| is_negative(it.word(at))).collect::<Vec<_>>()[..] {
        [] => it.places().find_map(|at| deny(it, at)),
        // "Isn't it open?" asks what "Is it open?" asks.
        [at] if at > 0 && !it.ends_clause(at - 1) => affirm(it, at),
        _ => None,
    }
}

fn deny(it: &Sentence, at: usize) -> Option<String> {
    let (before, word, next) = (it.before(at), it.word(at), it.word(at + 1));
    let (is_speaker, chooses) =
        (["i", "we"].contains(&word), ["what", "which", "who", "when", "why"].contains(&it.word(0)));
    // "May I ask" and "Can I have" are requests, which a "not" leaves as they are.
    let is_modal = ["can", "may", "should"].contains(&before) && !["ask", "get", "have", "know"].contains(&next);
    let is_passive = ["is", "are"].contains(&word) && PARTICIPLES.contains(&next);
    let added = if it.ends_clause(at) {
        return None;
    } else if is_speaker && before == "if" && VERBS.contains(&next) {
        "do not"
    } else if (is_speaker && is_modal && (at == 1 || chooses)) || (chooses && is_passive) {
        "not"
    } else if at == 1 && before == "who" && word == "can" && !["i", "we", "you", "the", "a"].contains(&next) {
        return Some(it.with(at..at + 1, "cannot"));
    } else {
        return None;
    };
    Some(it.with(at..at + 1, &format!("{} {added}", it.written(at..at + 1))))
}

fn affirm(it: &Sentence, at: usize) -> Option<String> {
    let plain = match it.word(at) {
        "not"
            if !it.ends_clause(at)
                && !["why", "if", "but", "and"].contains(&it.before(at))
                && it.word(at + 1) != "sure" =>
        {
            return Some(it.with(at - 1..at + 1, it.written(at - 1..at)));
        }
        "cannot" | "can't" => "can",
        "won't" => "will",
        "ain't" | "shan't" => return None,
        word => word.strip_suffix("n't")?,
    };
    Some(it.with(at..at + 1, plain))
}

pub fn change_number(it: &Sentence) -> Option<String> {
    it.places().find_map(|at| {
        let (value, word) = (it.number(at)?, it.word(at));
        let in_digits = word.starts_with(|c: char| c.is_ascii_digit());
        // Going down keeps dates and hours valid, and staying above one keeps plurals right.
        let new = match value {
            1 if in_digits && it.ends_clause(at) => 2,
            2 => 3,
            3.. => value - 1,
            _ => return None,
        };
        let is_fixed = word.starts_with('0')
            || ["a", "an"].contains(&it.before(at))
            || ["factor", "step"].contains(&it.word(at + 1));
        if is_fixed || it.places().any(|other| it.number(other) == Some(new)) {
            return None;
        }
        Some(it.with(at..at + 1, &if in_digits { new.to_string() } else { NUMBERS[new as usize].into() }))
    })
}

pub fn swap_entity(it: &Sentence) -> Option<String> {
    it.places().find_map(|at| {
        let class = it.class(at)?;
        let later = class.iter().cycle().skip_while(|name| !name.eq_ignore_ascii_case(it.word(at))).take(class.len());
        // A thing that is named twice would have to change twice.
        let once = it.words.iter().filter(|word| *word == it.word(at)).count() == 1;
        later.copied().find(|name| once && !it.has(&[name])).map(|name| it.with(at..at + 1, name))
    })
}

/// The opposite of a word, where it stands.
pub fn opposite_of(it: &Sentence, at: usize) -> Option<&'static str> {
    let (before, word) = (it.before(at), it.word(at));
    let is_last = it.ends_clause(at) || BOUNDARIES.contains(&it.word(at + 1));
    let here = [
        (ON_OFF, ["turn", "switch", "turned", "switched"].contains(&before)),
        (OPEN_CLOSE, it.has(&["do", "does"]) && !it.has(&["is", "are", "be", "stay", "remain", "keep"]) && is_last),
        (EARLY_LATE, is_last),
        (OVER_UNDER, it.number(at + 1).is_some()),
    ];
    // "Look after" and "used it before" have no opposite.
    if ["before", "after"].contains(&word) && (it.ends_clause(at) || ["look", "looks", "named"].contains(&before)) {
        return None;
    }
    let mut pairs = OPPOSITES.iter().copied().chain(here.into_iter().filter(|it| it.1).map(|it| it.0));
    pairs.find_map(|[a, b]| (word == a).then_some(b).or((word == b).then_some(a)))
}

pub fn oppose(it: &Sentence) -> Option<String> {
    it.places().find_map(|at| opposite_of(it, at).filter(|new| !it.has(&[new])).map(|new| it.with(at..at + 1, new)))
}

/// Exchanges the ends of `from A to B`, or of `A to B` when both are things of one kind.
pub fn reverse(it: &Sentence) -> Option<String> {
    const LONGEST_END: usize = 3;
    it.places().filter(|&to| to > 1 && ["to", "into"].contains(&it.word(to)) && !it.ends_clause(to)).find_map(|to| {
        let (a, b) = if it.class(to - 1).is_some() && it.class(to - 1) == it.class(to + 1) {
            (to - 1..to, to + 1..to + 2)
        } else {
            let from = (to.saturating_sub(LONGEST_END + 1)..to - 1).rfind(|&at| it.word(at) == "from")?;
            let last = it
                .places()
                .skip(to + 1)
                .take(LONGEST_END)
                .find(|&at| it.ends_clause(at) || BOUNDARIES.contains(&it.word(at + 1)))?;
            let starts = [from + 1, to + 1];
            // Ends that begin alike are both things, unlike those of "from home to renew".
            let alike = starts.iter().all(|&at| DETERMINERS.contains(&it.word(at)))
                || starts.iter().all(|&at| it.is_capitalised(at));
            let is_odd = |at| ["other", "another", "same"].contains(&it.word(at)) || (at < last && it.ends_clause(at));
            (alike && !(from..=last).any(is_odd)).then_some((from + 1..to, to + 1..last + 1))?
        };
        let new = format!("{} {} {}", it.written(b.clone()), it.written(to..to + 1), it.written(a.clone()));
        (it.words[a.clone()] != it.words[b.clone()]).then(|| it.with(a.start..b.end, &new))
    })
}
