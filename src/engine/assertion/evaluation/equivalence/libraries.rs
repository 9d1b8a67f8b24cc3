//! Reads the claim of an assertion in JUnit, TestNG, Hamcrest, AssertJ or Truth.

use super::claim::{Claim, Emptiness};
use super::syntax::{Call, Code, has_loose_operator, is_primary, split};

const ASSERTS: &[&str] = &["Assert", "Assertions", "AssertJUnit", "TestCase", "MatcherAssert", "Truth"];
const MATCHERS: &[&str] = &["Matchers", "CoreMatchers", "Is", "IsEqual", "IsNot", "IsNull", "IsSame", "IsInstanceOf"];

pub fn claim<'a>(code: Code<'a>) -> Option<Claim<'a>> {
    let call = Call::of(code)?;
    let is_assertion = call.is_static(ASSERTS) && (call.name.starts_with("assert") || call.name == "fail");
    if is_assertion { Some(classic(&call)) } else { fluent(&call) }
}

fn classic<'a>(call: &Call<'a>) -> Claim<'a> {
    let (name, arguments) = (call.name, without_message(call));
    let known = match (name, arguments) {
        ("assertTrue", [it]) => Some(Claim::condition(it)),
        ("assertFalse", [it]) => Some(Claim::condition(it).negated()),
        ("assertNull", [it]) => Some(Claim::null(it)),
        ("assertNotNull", [it]) => Some(Claim::null(it).negated()),
        ("assertEquals", [a, b]) => Some(Claim::equal(a, b)),
        ("assertNotEquals", [a, b]) => Some(Claim::unequal(a, b)),
        ("assertSame", [a, b]) => Some(Claim::same(a, b)),
        ("assertNotSame", [a, b]) => Some(Claim::same(a, b).negated()),
        ("assertArrayEquals", [a, b]) => Some(Claim::symmetric("arrays", a, b, &[])),
        ("assertEquals" | "assertArrayEquals", [a, b, delta @ [number]]) if number.contains('.') && !is_text(delta) => {
            Some(Claim::symmetric(name, a, b, &[delta]))
        }
        ("assertInstanceOf", [class, it]) => Claim::instance(it, class),
        ("assertThat", [it, matcher]) => matched(it, matcher),
        _ => None,
    };
    known.unwrap_or_else(|| Claim::other(name, arguments))
}

/// A message is first in JUnit 4 and Hamcrest, and last in JUnit 5 and TestNG. Where either end
/// could be it, the arguments stay as they are.
fn without_message<'a, 'c>(call: &'c Call<'a>) -> &'c [Code<'a>] {
    let needed = match call.name {
        "fail" => 0,
        "assertTrue" | "assertFalse" | "assertNull" | "assertNotNull" => 1,
        "assertEquals" | "assertNotEquals" | "assertSame" | "assertNotSame" | "assertArrayEquals" | "assertThat"
        | "assertThrows" | "assertInstanceOf" => 2,
        _ => usize::MAX,
    };
    let all = &call.arguments[..];
    let (first, last) = match all {
        [only] if needed == 0 && is_text(only) => return &[],
        [first, .., last] if all.len() > needed => (*first, *last),
        _ => return all,
    };
    let is_supplier = last.starts_with(&["(", ")", "->"]) && call.name != "assertThrows";
    let must_be_first = call.receiver.ends_with(&["junit", ".", "Assert"]) || call.name == "assertThat";
    let must_be_last = call.receiver.ends_with(&["Assertions"]) || is_supplier;
    if is_text(first) && !must_be_last && (must_be_first || !may_be_message(last)) {
        &all[1..]
    } else if (is_text(last) || is_supplier) && !must_be_first && (must_be_last || !may_be_message(first)) {
        &all[..all.len() - 1]
    } else {
        all
    }
}

/// Whether it is surely a string: a literal, a sum with one, or `String.format`.
fn is_text(code: Code) -> bool {
    let terms = split(code, &["+"]);
    let is_string = |term: &Code| match term {
        [literal] => literal.starts_with('"'),
        _ => Call::of(term).is_some_and(|call| call.receiver == ["String"] && call.name == "format"),
    };
    !has_loose_operator(code) && terms.iter().all(|term| is_primary(term)) && terms.iter().any(is_string)
}

fn may_be_message(code: Code) -> bool {
    let is_so_named =
        |name: &str| ["message", "msg", "reason", "desc"].iter().any(|it| name.to_lowercase().contains(it));
    is_text(code) || matches!(code, [name] | [name, "(", ..] if is_so_named(name))
}

/// Hamcrest, AssertJ and Truth compare arrays by their elements, as `assertEquals` does not.
fn equal_to<'a>(subject: Code<'a>, value: Code<'a>) -> Claim<'a> {
    let is_array = matches!(value, ["new", _, "[", ..]);
    if is_array { Claim::symmetric("arrays", subject, value, &[]) } else { Claim::equal(subject, value) }
}

fn matched<'a>(subject: Code<'a>, matcher: Code<'a>) -> Option<Claim<'a>> {
    let call = Call::of(matcher).filter(|call| call.is_static(MATCHERS))?;
    // `is` and `not` take a matcher or a value. A call of an unknown function might give either.
    let either = |inner: Code<'a>| match Call::of(inner).filter(|call| call.is_static(MATCHERS)) {
        Some(_) => matched(subject, inner),
        None => (!inner.ends_with(&["class"])).then(|| equal_to(subject, inner)),
    };
    Some(match (call.name, &call.arguments[..]) {
        ("is", [inner]) => either(inner)?,
        ("not", [inner]) if !inner.iter().any(|it| matches!(*it, "true" | "false" | "Boolean")) => {
            either(inner)?.negated()
        }
        ("equalTo", [value]) => equal_to(subject, value),
        ("nullValue", []) => Claim::null(subject),
        ("notNullValue", []) => Claim::null(subject).negated(),
        ("sameInstance" | "theInstance", [value]) => Claim::same(subject, value),
        ("instanceOf" | "isA", [class]) => Claim::instance(subject, class)?,
        ("empty", []) => Claim::empty(subject, Emptiness::Size),
        ("emptyString" | "isEmptyString", []) => Claim::empty(subject, Emptiness::EmptyString),
        ("hasSize", [size]) => Claim::sized(subject, size),
        ("containsString", [part]) => Claim::other("contains", &[subject, part]),
        ("startsWith" | "endsWith", [part]) => Claim::other(call.name, &[subject, part]),
        _ => return None,
    })
}

/// A chain with one check, after any descriptions.
fn fluent<'a>(check: &Call<'a>) -> Option<Claim<'a>> {
    let mut start = Call::of(check.receiver)?;
    while matches!(start.name, "as" | "describedAs" | "withFailMessage" | "overridingErrorMessage") {
        start = Call::of(start.receiver)?;
    }
    let has_message =
        Call::of(start.receiver).is_some_and(|it| it.name == "assertWithMessage" && it.is_static(ASSERTS));
    let subject = match (start.name, &start.arguments[..]) {
        ("assertThat", &[subject]) if start.is_static(ASSERTS) => subject,
        ("that", &[subject]) if has_message => subject,
        _ => return None,
    };
    Some(match (check.name, &check.arguments[..]) {
        ("isTrue", []) => Claim::condition(subject),
        ("isFalse", []) => Claim::condition(subject).negated(),
        ("isNull", []) => Claim::null(subject),
        ("isNotNull", []) => Claim::null(subject).negated(),
        ("isEqualTo", [value]) => equal_to(subject, value),
        ("isNotEqualTo", [value]) => Claim::unequal(subject, value),
        ("isZero", []) => Claim::equal(subject, &["0"]),
        ("isSameAs" | "isSameInstanceAs", [value]) => Claim::same(subject, value),
        ("isNotSameAs" | "isNotSameInstanceAs", [value]) => Claim::same(subject, value).negated(),
        ("isInstanceOf", [class]) => Claim::instance(subject, class)?,
        ("isEmpty", []) => Claim::empty(subject, Emptiness::IsEmpty),
        ("isNotEmpty", []) => Claim::empty(subject, Emptiness::IsEmpty).negated(),
        ("hasSize", [size]) => Claim::sized(subject, size),
        // `assertThat(a).equals(b)` checks nothing.
        ("equals", _) => return None,
        (name, arguments) => Claim::other(name, &[&[subject], arguments].concat()),
    })
}
