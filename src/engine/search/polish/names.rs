//! Names for a test, in camel case, and the words that they are made of.

use super::Case;
use crate::engine::search::catalogue::{Callable, Catalogue, Role, Shape};
use crate::engine::search::test::{Form, Value};

/// What a language calls things.
pub struct Words {
    pub null: &'static str,
    pub throws: &'static str,
    pub is_new: fn(&Callable) -> bool,
}

/// `Map.Entry<K, V>[]` gives `Entry`.
pub fn simple(name: &str) -> String {
    let name = name.replace(char::is_control, "");
    name.split(['<', '[']).next().and_then(|it| it.rsplit(['.', '$', ':']).next()).unwrap_or_default().into()
}

pub fn upper(word: &str) -> String {
    word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect()
}

/// `URLParser` gives `urlParser`.
pub fn lower(word: &str) -> String {
    let capitals = word.bytes().take_while(u8::is_ascii_uppercase).count();
    let goes_on = word.as_bytes().get(capitals).is_some_and(u8::is_ascii_lowercase);
    let (head, tail) = word.split_at(if capitals > 1 && goes_on { capitals - 1 } else { capitals });
    head.to_lowercase() + tail
}

/// The stem, with the first number that `claim` takes.
pub fn free(stem: &str, mut claim: impl FnMut(&str) -> bool) -> String {
    std::iter::once(stem.to_owned())
        .chain((2..).map(|it| format!("{stem}{it}")))
        .find(|it| claim(it))
        .unwrap_or_default()
}

fn describe(form: &Form, is_empty: bool, shape: Shape, words: &Words) -> Option<String> {
    Some(match form {
        Form::Null => words.null.into(),
        Form::Items if is_empty => "Empty".into(),
        Form::Literal(Value::Whole(truth)) if shape == Shape::Bool => if *truth == 0 { "False" } else { "True" }.into(),
        Form::Literal(Value::Whole(0)) if shape != Shape::Char => "Zero".into(),
        Form::Literal(Value::Whole(..0)) | Form::Literal(Value::Real(..0.0)) => "Negative".into(),
        Form::Literal(Value::Whole(whole)) if shape.range().is_some_and(|it| it.1 == *whole) => "Largest".into(),
        Form::Literal(Value::Real(real)) if real.is_nan() => "NaN".into(),
        Form::Literal(Value::Text(text)) if text.trim().is_empty() => {
            if text.is_empty() { "Empty" } else { "Blank" }.into()
        }
        _ => return None,
    })
}

/// What is called, what is special about its input, and what comes of it: `parseWithEmptyTextThrowsParseException`.
/// There is at least one, and the best comes first. They come with the name of what is called.
pub fn test_names(case: &Case, catalogue: &Catalogue, words: &Words) -> (String, Vec<String>) {
    let test = &case.test.0;
    let calls = || test.iter().enumerate().filter_map(|(at, it)| Some((at, &catalogue.callables[it.callable()?])));
    let last = calls().rfind(|it| matches!(it.1.role, Role::Target | Role::Modifier)).or_else(|| calls().next_back());
    let Some((at, callable)) = last else { return (String::new(), vec!["runs".into()]) };
    let inputs = || test[at].inputs.iter().map(|&it| &test[it]).enumerate().skip(callable.receiver.into());
    let special = inputs().filter_map(|(place, input)| {
        let kind = &catalogue.types[callable.parameters[place]];
        let shape = input.kind.filter(|_| kind.odds.stray > 0.0).map_or(kind.shape, |it| catalogue.types[it].shape);
        let noun = callable
            .names
            .get(place)
            .filter(|it| it.len() > 3 || kind.name.is_empty())
            .cloned()
            .unwrap_or_else(|| simple(&kind.name));
        let noun = Some(upper(&noun)).filter(|it| !callable.name.ends_with(it)).unwrap_or_default();
        Some(format!("With{}{noun}", describe(&input.form, input.inputs.is_empty(), shape, words)?))
    });
    let is_optional = |place: usize| catalogue.types[callable.parameters[place]].odds.absent > 0.0;
    let options = inputs().filter(|it| is_optional(it.0) && it.1.form != Form::Absent);
    let options: Vec<_> = options.filter_map(|it| callable.names.get(it.0)).take(2).map(|it| upper(it)).collect();
    let options = (!options.is_empty()).then(|| format!("With{}", options.join("And")));
    let is_word = |text: &&str| (2..=12).contains(&text.len()) && text.chars().all(|it| it.is_ascii_alphanumeric());
    let link = if callable.name.ends_with("Of") { "" } else { "Of" };
    let word =
        inputs().find_map(|it| it.1.text().map(|it| &**it).filter(is_word)).map(|it| link.to_owned() + &upper(it));
    let earlier = calls()
        .rfind(|it| it.0 < at && it.1.receiver && callable.receiver && test[it.0].inputs[0] == test[at].inputs[0]);
    let before = earlier.map(|it| format!("After{}", upper(&it.1.name)));
    let complaint = complaint(&case.message);
    let is_new = (words.is_new)(callable);
    let outcome = match (&case.thrown, case.checks.get(at).and_then(Option::as_ref).map(|it| (&*it.kind, &*it.text))) {
        (Some(_), _) if !complaint.is_empty() => format!("Reports{complaint}"),
        (Some(class), _) => format!("{}{}", words.throws, simple(class)),
        (_, Some(("null", _))) => format!("Returns{}", words.null),
        (_, Some(("bool", truth))) => format!("Returns{}", upper(truth)),
        (_, Some(("text", ""))) => "ReturnsEmpty".into(),
        (_, Some(("name", text))) => format!("Returns{}", upper(&simple(text).to_lowercase())),
        (_, Some(("text", text))) if is_word(&text) => format!("Returns{}", upper(text)),
        (_, Some(("enum", text))) => {
            format!("Returns{}", text.split([' ', '_']).skip(1).map(|it| upper(&it.to_lowercase())).collect::<String>())
        }
        (_, Some(("i8" | "i16" | "i32" | "i64", text))) if text.len() < 5 => {
            format!("Returns{}", text.replace('-', "Minus"))
        }
        _ => test[at]
            .kind
            .filter(|&it| !is_new && catalogue.types[it].runtime != "unknown")
            .map_or(String::new(), |it| format!("Returns{}", upper(&simple(&catalogue.types[it].name)))),
    };
    let subject = if is_new { format!("new{}", callable.name) } else { lower(&callable.name) };
    let aim = case.aim.split('(').next().and_then(|it| it.rsplit('.').next()).unwrap_or_default();
    let via = (!aim.is_empty() && aim != callable.name && !aim.contains('$')).then(|| format!("Via{}", upper(aim)));
    // A complaint says what is special about the input.
    let details =
        complaint.chars().take(1).map(|_| String::new()).chain(special).chain(options).chain(word).chain(before);
    let details: Vec<_> = details.chain([String::new()]).collect();
    let ends = [String::new()].into_iter().chain(via);
    let names =
        ends.flat_map(|end| details.iter().map(|it| format!("{subject}{it}{outcome}{end}")).collect::<Vec<_>>());
    (callable.name.clone(), names.collect())
}

/// The first words of an exception's message, if it has two before anything that looks like data.
fn complaint(message: &str) -> String {
    let prose =
        message.split(|it: char| !it.is_ascii_alphabetic() && it != ' ' && it != '\'').next().unwrap_or_default();
    let is_filler = |word: &&str| ["the", "a", "an"].contains(&&*word.to_lowercase());
    let mut words: Vec<_> =
        prose.split(" '").take(1).flat_map(str::split_whitespace).filter(|it| !is_filler(it)).take(5).collect();
    while words.last().is_some_and(|it| ["at", "in", "of", "for", "to", "be", "is", "but", "was", "with"].contains(it))
    {
        words.pop();
    }
    if words.len() < 2 { String::new() } else { words.into_iter().map(upper).collect() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_complaint_ends_where_its_data_begins() {
        let messages = ["The radix is out of range: 99", "Bad escape at 4", "Unknown option 'x y'", "x", "Expected 3"];
        assert_eq!(messages.map(complaint), ["RadixIsOutOfRange", "BadEscape", "UnknownOption", "", ""]);
    }
}
