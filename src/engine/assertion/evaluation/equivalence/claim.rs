//! What an assertion says, whatever its spelling.

use super::syntax::{Call, Code, bare, has_loose_operator, is_primary, split};

type Term<'a> = Vec<&'a str>;

#[derive(Debug, PartialEq)]
pub struct Claim<'a> {
    pub holds: bool,
    pub fact: Fact<'a>,
}

#[derive(Debug, PartialEq)]
pub enum Fact<'a> {
    True(Term<'a>),
    Null(Term<'a>),
    Empty(Term<'a>, Emptiness),
    /// A relation by its name, with its operands.
    Other(&'a str, Vec<Term<'a>>),
}

/// How emptiness is asked, which tells something of the subject's type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Emptiness {
    IsEmpty,
    Size,
    Length,
    EmptyString,
}

impl<'a> From<Fact<'a>> for Claim<'a> {
    fn from(fact: Fact<'a>) -> Self {
        Self { holds: true, fact }
    }
}

impl<'a> Claim<'a> {
    pub fn negated(self) -> Self {
        Self { holds: !self.holds, ..self }
    }

    pub fn null(subject: Code<'a>) -> Self {
        Fact::Null(bare(subject).to_vec()).into()
    }

    pub fn empty(subject: Code<'a>, how: Emptiness) -> Self {
        Fact::Empty(bare(subject).to_vec(), how).into()
    }

    pub fn other(name: &'a str, operands: &[Code<'a>]) -> Self {
        Fact::Other(name, operands.iter().map(|it| bare(it).to_vec()).collect()).into()
    }

    /// A relation in which the order of `a` and `b` does not matter.
    pub fn symmetric(name: &'a str, a: Code<'a>, b: Code<'a>, rest: &[Code<'a>]) -> Self {
        Self::other(name, &[&[bare(a).min(bare(b)), bare(a).max(bare(b))], rest].concat())
    }

    /// That `subject` has this size.
    pub fn sized(subject: Code<'a>, size: Code<'a>) -> Self {
        if size == ["0"] { Self::empty(subject, Emptiness::Size) } else { Self::other("size", &[subject, size]) }
    }

    /// That `subject` is of the type in a class literal.
    pub fn instance(subject: Code<'a>, class: Code<'a>) -> Option<Self> {
        Some(Self::other("instanceof", &[subject, class.strip_suffix(&[".", "class"])?]))
    }

    pub fn equal(a: Code<'a>, b: Code<'a>) -> Self {
        let (a, b) = (bare(a), bare(b));
        let special = |value: Code<'a>, subject: Code<'a>| {
            let measure = Call::of(subject).filter(|call| call.arguments.is_empty() && !call.receiver.is_empty());
            Some(match (value, measure) {
                (["null"], _) => Self::null(subject),
                (["true"] | ["Boolean", ".", "TRUE"], _) => Self::condition(subject),
                (["false"] | ["Boolean", ".", "FALSE"], _) => Self::condition(subject).negated(),
                (["\"\""], _) => Self::empty(subject, Emptiness::EmptyString),
                (["0"], Some(Call { receiver, name: "length", .. })) => Self::empty(receiver, Emptiness::Length),
                (_, Some(Call { receiver, name: "size", .. })) => Self::sized(receiver, value),
                _ => return None,
            })
        };
        let (a, b) = (a.min(b), a.max(b));
        special(a, b).or_else(|| special(b, a)).unwrap_or_else(|| Self::symmetric("equals", a, b, &[]))
    }

    pub fn unequal(a: Code<'a>, b: Code<'a>) -> Self {
        // An object that is not `true` need not be `false`.
        let is_boolean = |code| matches!(bare(code), ["true" | "false"] | ["Boolean", ".", _]);
        if is_boolean(a) || is_boolean(b) { Self::symmetric("equals", a, b, &[]) } else { Self::equal(a, b) }.negated()
    }

    pub fn same(a: Code<'a>, b: Code<'a>) -> Self {
        if a == ["null"] || b == ["null"] { Self::equal(a, b) } else { Self::symmetric("same", a, b, &[]) }
    }

    /// That a boolean expression is true.
    pub fn condition(code: Code<'a>) -> Self {
        let code = bare(code);
        let known = if has_loose_operator(code) { None } else { Self::operation(code).or_else(|| Self::query(code)) };
        known.unwrap_or_else(|| Fact::True(code.to_vec()).into())
    }

    fn operation(code: Code<'a>) -> Option<Self> {
        if let [a, b] = split(code, &["==", "!="])[..] {
            // Between objects `==` is not `equals`, and between large numbers it is not `assertSame`.
            let by_value = is_exact_literal(bare(a)) || is_exact_literal(bare(b));
            let claim = if by_value { Self::equal(a, b) } else { Self::symmetric("==", a, b, &[]) };
            return Some(if code[a.len()] == "==" { claim } else { claim.negated() });
        }
        match (code, &split(code, &["instanceof"])[..]) {
            (["!", rest @ ..], _) if is_primary(rest) => Some(Self::condition(rest).negated()),
            (_, &[subject, class]) if is_primary(subject) => Some(Self::other("instanceof", &[subject, class])),
            _ => None,
        }
    }

    fn query(code: Code<'a>) -> Option<Self> {
        let Call { receiver, name, arguments } = Call::of(code).filter(|call| !call.receiver.is_empty())?;
        match (name, &arguments[..]) {
            ("isEmpty", []) => Some(Self::empty(receiver, Emptiness::IsEmpty)),
            // These test `equals` itself, and say nothing of being null or true.
            ("equals", [["null" | "true" | "false"]]) => None,
            ("equals", [other]) if !matches!(receiver, ["Boolean", ..]) => Some(Self::equal(receiver, other)),
            ("equals", [a, b]) if receiver.ends_with(&["Arrays"]) => Some(Self::symmetric("arrays", a, b, &[])),
            ("contains" | "startsWith" | "endsWith", [part]) => Some(Self::other(name, &[receiver, part])),
            _ => None,
        }
    }
}

/// Not a string, which `==` compares by identity, nor a fraction, whose zero has two signs.
fn is_exact_literal(code: Code) -> bool {
    let ([token] | ["-", token]) = code else { return false };
    let digits = token.trim_end_matches(['l', 'L']);
    let is_whole =
        token.starts_with(|c: char| c.is_ascii_digit()) && digits.bytes().all(|it| it.is_ascii_digit() || it == b'_');
    is_whole || token.starts_with('\'') || matches!(*token, "null" | "true" | "false")
}
