//! Names and values as Python. What has to be imported is `module:name` between U+0003 and U+0004, until a file is put
//! together, and a module itself is `module:`.

use crate::engine::python::is_name;
use crate::engine::python::literal::quoted;
use crate::engine::search::catalogue::Shape;
use crate::engine::search::execution::Seen;
use crate::engine::search::polish::names::free;
use crate::engine::search::test::Value;
use std::collections::{BTreeMap, BTreeSet};

const MARKS: [char; 2] = ['\u{3}', '\u{4}'];

/// No variable or import hides a name that our own code uses.
#[rustfmt::skip]
pub const RESERVED: [&str; 37] = [
    "abs", "bool", "bytearray", "bytes", "callable", "collect", "complex", "delattr", "dict", "enter", "float", "format",
    "frozenset", "getattr", "hash", "id", "input", "int", "isinstance", "iter", "len", "list", "math", "next", "object",
    "pytest", "range", "repr", "restore_state", "reversed", "set", "setattr", "slice", "str", "tuple", "type", "vars",
];

pub fn marked(module: &str, name: &str) -> String {
    format!("{}{module}:{name}{}", MARKS[0], MARKS[1])
}

pub fn hole(number: usize) -> String {
    format!("\u{1}{number}\u{2}")
}

/// A class or a constant from the sandbox, if it is no more than a name.
pub fn reference(text: &str) -> Option<&str> {
    let (module, rest) = text.strip_prefix(MARKS[0])?.split_once(':')?;
    let (name, members) = rest.split_once(MARKS[1])?;
    let is_path = members.is_empty() || members.strip_prefix('.').is_some_and(|it| it.split('.').all(is_name));
    (module.split('.').all(is_name) && (name.is_empty() || is_name(name)) && is_path).then_some(text)
}

/// `BumpURLVersion2` gives `bump_url_version_2`.
pub fn snake(name: &str) -> String {
    let (letters, mut words): (Vec<_>, _) = (name.chars().collect(), String::new());
    for (at, &letter) in letters.iter().enumerate() {
        let (before, after) = (letters[at.saturating_sub(1)], letters.get(at + 1).copied().unwrap_or('_'));
        let is_capital = letter.is_uppercase() && (!before.is_uppercase() || after.is_lowercase());
        let is_count = letter.is_ascii_digit() && ["eturns", "inus", " of"].iter().any(|it| words.ends_with(it));
        words.extend((is_capital || is_count).then_some(' '));
        words.extend(if letter.is_alphabetic() || letter.is_ascii_digit() { letter } else { ' ' }.to_lowercase());
    }
    words.split_whitespace().collect::<Vec<_>>().join("_")
}

/// The words that stand for themselves in code, and the names of what it imports.
pub fn words(code: &str) -> impl Iterator<Item = &str> {
    let parts = code.split(|it: char| !it.is_alphanumeric() && !matches!(it, '_' | '.'));
    parts.filter_map(|it| it.split('.').next())
}

/// The code with short names, and the imports which that takes, each with its module.
pub fn shortened(code: &str) -> (String, BTreeSet<(String, String)>) {
    let own: String = code.split(MARKS).step_by(2).flat_map(|it| [it, " "]).collect();
    let used: BTreeSet<_> = words(&own).collect();
    let wanted: BTreeSet<_> = code.split(MARKS).skip(1).step_by(2).filter_map(|it| it.split_once(':')).collect();
    let mut taken: BTreeSet<String> =
        wanted.iter().filter(|it| it.1.is_empty()).flat_map(|it| words(it.0)).map(String::from).collect();
    taken.extend(wanted.iter().filter(|it| it.0 == "builtins").map(|it| it.1.into()));
    let (mut names, mut members, mut imports) = (BTreeMap::new(), BTreeMap::<_, Vec<_>>::new(), BTreeSet::new());
    for &(module, name) in &wanted {
        let short = match (module, name) {
            ("" | "builtins", _) if !name.is_empty() => name.into(),
            (_, "") => {
                imports.insert((module.into(), format!("import {module}")));
                module.into()
            }
            _ => {
                // pytest would take it for a test, or it would hide something that the code calls.
                let is_special = |it: &str| name.to_lowercase().starts_with(it);
                let is_hidden = ["test", "setup", "teardown", "pytest"].into_iter().any(is_special)
                    || (RESERVED.contains(&name) && used.contains(name));
                let stem = if is_hidden { format!("the_{name}") } else { name.into() };
                let short = free(&stem, |it| taken.insert(it.into()));
                members.entry(module).or_default().push(if short == name {
                    short.clone()
                } else {
                    format!("{name} as {short}")
                });
                short
            }
        };
        names.insert(format!("{module}:{name}"), short);
    }
    for (module, members) in members {
        let line = format!("from {module} import {}", members.join(", "));
        let tall = || format!("from {module} import (\n    {},\n)", members.join(",\n    "));
        imports.insert((module.into(), if line.len() > 100 { tall() } else { line }));
    }
    let parts =
        code.split(MARKS).enumerate().map(|(at, part)| names.get(part).filter(|_| at % 2 == 1).map_or(part, |it| it));
    (parts.collect(), imports)
}

pub fn literal(value: &Value, shape: Shape) -> String {
    match *value {
        Value::Text(ref text) => quoted(text, false),
        Value::Whole(whole) if shape == Shape::Bool => if whole == 0 { "False" } else { "True" }.into(),
        Value::Whole(whole) => whole.to_string(),
        Value::Real(real) if real.is_finite() => format!("{real:?}"),
        Value::Real(real) => format!("float(\"{}\")", real.to_string().to_lowercase()),
    }
}

/// `kind` is the name of a built-in collection. A dict has keys and values in turn.
pub fn collection(kind: &str, items: &[String]) -> Option<String> {
    let pairs = || items.chunks(2).map(|it| it.join(": ")).collect::<Vec<_>>().join(", ");
    Some(match (kind, items) {
        ("list", _) => format!("[{}]", items.join(", ")),
        ("tuple", [only]) => format!("({only},)"),
        ("tuple", _) => format!("({})", items.join(", ")),
        ("set" | "frozenset", []) => format!("{kind}()"),
        ("set" | "frozenset", _) => format!("{{{}}}", items.join(", ")),
        ("dict", _) => format!("{{{}}}", pairs()),
        _ => return None,
    })
}

/// The literal that equals it. It comes from the sandbox, so its text is checked or escaped.
fn expected(seen: &Seen) -> Option<String> {
    let Seen { kind, text, items } = seen;
    let is_whole = || !text.is_empty() && text.strip_prefix('-').unwrap_or(text).bytes().all(|it| it.is_ascii_digit());
    match &**kind {
        "null" => Some("None".into()),
        "bool" => Some(if text == "true" { "True" } else { "False" }.into()),
        "i64" | "length" => is_whole().then(|| text.clone()),
        "f64" => Some(literal(&Value::Real(text.parse().ok()?), Shape::F64)),
        "text" | "bytes" => Some(quoted(text, kind == "bytes")),
        "name" => reference(text).map(String::from),
        "frozenset" if !items.is_empty() => {
            Some(format!("frozenset({})", collection(kind, &items.iter().map(expected).collect::<Option<Vec<_>>>()?)?))
        }
        _ => collection(kind, &items.iter().map(expected).collect::<Option<Vec<_>>>()?),
    }
}

/// That `actual`, which is an operand as it stands, is what was seen. An object is known by its class, and if it
/// `has_no_observers`, by what it calls itself.
pub fn assertion(actual: &str, seen: &Seen, has_no_observers: bool) -> Option<String> {
    let real = seen.text.parse::<f64>().ok().filter(|_| seen.kind == "f64");
    Some(match (&*seen.kind, real) {
        ("null" | "bool" | "name", _) => format!("assert {actual} is {}", expected(seen)?),
        ("length", _) => format!("assert len({actual}) == {}", expected(seen)?),
        ("object", _) if seen.text.is_empty() => format!("assert callable({actual})"),
        ("object", _) => match seen.items.first().filter(|_| has_no_observers) {
            Some(text) => format!("assert repr({actual}) == {}", expected(text)?),
            None => format!("assert isinstance({actual}, {})", reference(&seen.text)?),
        },
        (_, Some(real)) if real.is_nan() => format!("assert {}.isnan({actual})", marked("math", "")),
        // The last digits of the system's functions differ between machines.
        (_, Some(real)) if (real * 1024.0).fract() != 0.0 && real.is_finite() => {
            format!("assert {actual} == {}.approx({})", marked("pytest", ""), expected(seen)?)
        }
        _ => format!("assert {actual} == {}", expected(seen)?),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_import_hides_nothing_and_is_never_taken_for_a_test() {
        let names = [
            ("a", "list"),
            ("a", "test_it"),
            ("a", "date"),
            ("datetime", "date"),
            ("os.path", ""),
            ("builtins", "int"),
        ];
        let (code, imports) = shortened(&format!("list({})", names.map(|it| marked(it.0, it.1)).join(", ")));
        assert_eq!(code, "list(the_list, the_test_it, date, date2, os.path, int)");
        let lines =
            ["from a import date, list as the_list, test_it as the_test_it", "from datetime import date as date2"];
        assert_eq!(imports.iter().map(|it| &it.1).collect::<Vec<_>>(), [lines[0], lines[1], "import os.path"]);
    }

    #[test]
    fn what_the_sandbox_says_never_becomes_code() {
        let written = |kind: &str, text: &str| {
            assertion("x", &Seen { kind: kind.into(), text: text.into(), items: Vec::new() }, false)
        };
        assert_eq!(written("text", "\"'); f(\u{3}").unwrap(), r#"assert x == "\"'); f(\x03""#);
        for (kind, text) in
            [("i64", "1; f()"), ("f64", "f()"), ("name", "\u{3}a:B\u{4}; f()"), ("object", "f()"), ("f()", "")]
        {
            assert_eq!(written(kind, text), None, "{text}");
        }
        assert_eq!(snake("parseURLWithEmptyText_bReturnsMinus3"), "parse_url_with_empty_text_b_returns_minus_3");
    }
}
