//! Names and values as Java. A class that may be imported stands between U+0003 and U+0004 until a file is put together.

use crate::engine::java::literal::{escaped, has_address, is_name, tolerance};
use crate::engine::java::simple_name;
use crate::engine::search::catalogue::{Shape, Type};
use crate::engine::search::execution::Seen;
use crate::engine::search::test::Value;
use std::collections::BTreeMap;

const MARKS: [char; 2] = ['\u{3}', '\u{4}'];

pub fn marked(class: &str) -> String {
    format!("{}{class}{}", MARKS[0], MARKS[1])
}

pub fn plain(code: &str) -> String {
    code.replace(MARKS, "")
}

/// A binary name from the sandbox, if it is a name.
pub fn class(binary_name: &str) -> Option<String> {
    let (top, nested) = binary_name.split_at(binary_name.find('$').unwrap_or(binary_name.len()));
    binary_name.split(['.', '$']).all(is_name).then(|| marked(top) + &nested.replace('$', "."))
}

/// The code with simple names wherever one is free, and the imports which that takes.
pub fn shortened(code: &str, package: &str) -> (String, Vec<String>) {
    let home = |class: &str| class.rsplit_once('.').map_or("", |it| it.0).to_owned();
    let mut classes: Vec<_> = code.split(MARKS).skip(1).step_by(2).collect();
    classes.sort_by_key(|it| home(it) != package);
    let mut owners = BTreeMap::new();
    classes.into_iter().for_each(|class| _ = owners.entry(simple_name(class)).or_insert(class));
    let is_short = |at: usize, part: &str| at % 2 == 1 && owners[simple_name(part)] == part;
    let parts =
        code.split(MARKS).enumerate().map(|(at, part)| if is_short(at, part) { simple_name(part) } else { part });
    let mut imports: Vec<_> =
        owners.values().filter(|it| ![package, "java.lang"].contains(&&*home(it))).map(|it| it.to_string()).collect();
    imports.sort();
    (parts.collect(), imports)
}

/// The class that boxes a shape's values, if it has one.
pub fn boxed(kind: &Type) -> Option<&str> {
    Some(&*kind.name).filter(|_| kind.nullable && kind.shape.is_literal() && kind.shape != Shape::Text)
}

pub fn literal(value: &Value, shape: Shape) -> String {
    let constant = |class: &str, name: &str| format!("{}.{name}", marked(&format!("java.lang.{class}")));
    match (value, shape) {
        (Value::Text(text), _) => format!("\"{}\"", escaped(text, '"')),
        (Value::Whole(whole), Shape::Bool) => (*whole != 0).to_string(),
        (&Value::Whole(whole), Shape::Char) => match char::from_u32(whole as u32) {
            Some(letter) => format!("'{}'", escaped(&letter.to_string(), '\'')),
            None => format!("'\\u{whole:04x}'"),
        },
        (Value::Whole(whole), Shape::I8) => format!("(byte) {whole}"),
        (Value::Whole(whole), Shape::I16) => format!("(short) {whole}"),
        (&Value::Whole(whole), _) => {
            let (class, suffix) = if shape == Shape::I64 { ("Long", "L") } else { ("Integer", "") };
            match shape.range() {
                Some((least, _)) if whole == least => constant(class, "MIN_VALUE"),
                Some((_, most)) if whole == most => constant(class, "MAX_VALUE"),
                _ => format!("{whole}{suffix}"),
            }
        }
        (&Value::Real(real), _) => {
            let class = if shape == Shape::F32 { "Float" } else { "Double" };
            match real {
                f64::INFINITY => constant(class, "POSITIVE_INFINITY"),
                f64::NEG_INFINITY => constant(class, "NEGATIVE_INFINITY"),
                _ if real.is_nan() => constant(class, "NaN"),
                _ if shape == Shape::F32 => format!("{:?}f", real as f32),
                _ => format!("{real:?}"),
            }
        }
    }
}

/// What a literal would have to be to equal it. It comes from the sandbox, so its text is checked or escaped.
fn expected(seen: &Seen) -> Option<(Value, Shape)> {
    let shape: Shape = seen.kind.parse().ok().filter(|it: &Shape| it.is_literal())?;
    let value = match (shape, shape.range()) {
        (Shape::Text, _) => Value::Text(Some(&*seen.text).filter(|it| !has_address(it))?.into()),
        (Shape::Bool, _) => Value::Whole((seen.text == "true").into()),
        (_, Some((least, most))) => Value::Whole(seen.text.parse().ok().filter(|it| (least..=most).contains(it))?),
        _ => Value::Real(seen.text.parse().ok()?),
    };
    Some((value, shape))
}

/// The assertion that `actual`, which is declared as `kind`, is what was seen.
pub fn assertion(actual: &str, seen: &Seen, kind: &Type) -> Option<String> {
    Some(match (&*seen.kind, expected(seen)) {
        ("null", _) => format!("assertNull({actual})"),
        ("enum", _) => {
            let (owner, name) = seen.text.split_once(' ').filter(|it| it.0 == kind.runtime && is_name(it.1))?;
            format!("assertEquals({}.{name}, {actual})", class(owner)?)
        }
        ("array", _) if kind.shape == Shape::Array && kind.runtime != "java.lang.Object" => {
            let item = |it: &Seen| {
                expected(it).map(|(value, shape)| literal(&value, shape)).or((it.kind == "null").then(|| "null".into()))
            };
            let items = seen.items.iter().map(item).collect::<Option<Vec<_>>>()?;
            format!("assertArrayEquals(new {} {{{}}}, {actual})", kind.name, items.join(", "))
        }
        (_, Some((Value::Whole(truth), Shape::Bool))) if kind.shape == Shape::Bool => {
            format!("assert{}({actual})", if truth == 1 { "True" } else { "False" })
        }
        // The last digits of the JDK's functions differ between processors.
        (_, Some((value @ Value::Real(real), shape))) if shape == kind.shape && real.is_finite() => {
            let (relative, suffix) = if shape == Shape::F32 { (1e-5, "f") } else { (1e-9, "") };
            format!("assertEquals({}, {actual}, {:.0e}{suffix})", literal(&value, shape), tolerance(real, relative))
        }
        (_, expected) => {
            expected.map(|(value, shape)| format!("assertEquals({}, {actual})", literal(&value, shape)))?
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_simple_name_goes_to_the_packages_own_class_first() {
        let code = ["java.util.List", "a.List", "java.lang.String", "java.util.Map"].map(marked).join(" ");
        assert_eq!(shortened(&code, "a"), ("java.util.List List String Map".into(), vec!["java.util.Map".into()]));
    }

    #[test]
    fn what_the_sandbox_says_never_becomes_code() {
        let (parts, odds) = Default::default();
        let kind = Type { name: "E".into(), shape: Shape::Object, runtime: "a.E".into(), parts, nullable: true, odds };
        let written = |name: &str, text: &str| {
            assertion("x", &Seen { kind: name.into(), text: text.into(), items: Vec::new() }, &kind)
                .map(|it| plain(&it))
        };
        assert_eq!(written("enum", "a.E ON").unwrap(), "assertEquals(a.E.ON, x)");
        assert_eq!(written("text", "\"); f(\u{3}").unwrap(), r#"assertEquals("\"); f(\003", x)"#);
        assert_eq!(written("f64", "-Infinity").unwrap(), "assertEquals(java.lang.Double.NEGATIVE_INFINITY, x)");
        for (name, text) in [("enum", "a.E ON, f()"), ("i32", "1); f(1"), ("i8", "300"), ("text", "E@1b6d3586")] {
            assert_eq!(written(name, text), None, "{text}");
        }
        assert_eq!(class("a.B$C).f(D"), None);
    }
}
