//! Just enough of Java's expressions to take an assertion apart. It accepts any tokens.

use crate::engine::assertion::text::is_word;

pub type Code<'a> = &'a [&'a str];

/// How many tokens the brackets or type arguments at the start of `code` take.
fn group(code: Code) -> Option<usize> {
    let (is_generic, mut depth) = (*code.first()? == "<", 0);
    for (at, &token) in code.iter().enumerate() {
        depth += match (is_generic, token) {
            (false, "(" | "[" | "{") | (true, "<") => 1,
            (false, ")" | "]" | "}") => -1,
            (true, ">" | ">>" | ">>>") => -(token.len() as isize),
            (true, _) if !is_word(token) && !matches!(token, "." | "," | "?" | "[" | "]") => return None,
            _ => 0,
        };
        if depth <= 0 {
            return (depth == 0 && at > 0).then_some(at + 1);
        }
    }
    None
}

/// The pieces of `code`, each a token or a whole group, with where they start.
fn pieces<'a>(code: Code<'a>) -> impl Iterator<Item = (usize, Code<'a>)> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end;
        end += group(&code[start..]).unwrap_or(1);
        Some((start, code.get(start..end)?))
    })
}

/// The parts between the `separators` that are outside all groups.
pub fn split<'a>(code: Code<'a>, separators: &[&str]) -> Vec<Code<'a>> {
    let (mut parts, mut start) = (Vec::new(), 0);
    for (at, _) in pieces(code).filter(|(_, piece)| separators.contains(&piece[0])) {
        parts.push(&code[start..at]);
        start = at + 1;
    }
    parts.push(&code[start..]);
    parts
}

/// Without the parentheses round the whole of it.
pub fn bare(mut code: Code) -> Code {
    while code.first() == Some(&"(") && group(code) == Some(code.len()) {
        code = &code[1..code.len() - 1];
    }
    code
}

/// Whether it is a chain of names, literals and calls, with no operator or cast outside its groups.
pub fn is_primary(code: Code) -> bool {
    let pieces: Vec<_> = pieces(code).map(|(_, piece)| piece).collect();
    let is_part = |piece: &Code| match piece {
        [token] => {
            *token != "instanceof"
                && (is_word(token) || token.starts_with(|c: char| c.is_numeric() || "\"'.".contains(c)))
        }
        _ => true,
    };
    let is_cast = matches!(pieces[..], [["(", ..], [next, ..], ..] if !matches!(*next, "." | "["));
    !pieces.is_empty() && !is_cast && pieces.iter().all(is_part)
}

/// Whether an operator that binds less tightly than `==` is outside its groups.
pub fn has_loose_operator(code: Code) -> bool {
    let is_assignment = |token: &str| token.ends_with('=') && !matches!(token, "==" | "!=" | "<=" | ">=");
    pieces(code).any(|(_, it)| matches!(it[0], "&&" | "||" | "&" | "|" | "^" | "?" | "->") || is_assignment(it[0]))
}

pub struct Call<'a> {
    /// Empty when it has none.
    pub receiver: Code<'a>,
    pub name: &'a str,
    pub arguments: Vec<Code<'a>>,
}

impl<'a> Call<'a> {
    /// The last call of a chain that is the whole of `code`.
    pub fn of(code: Code<'a>) -> Option<Self> {
        let (at, ["(", inside @ .., ")"]) = pieces(code).last().filter(|_| is_primary(code))? else { return None };
        let (receiver, name) = match &code[..at] {
            [name] => (&code[..0], *name),
            [receiver @ .., ".", name] if !receiver.is_empty() => (receiver, *name),
            _ => return None,
        };
        // In `new a.B()`, B is no method.
        if matches!(receiver, ["new", ..]) && !receiver.contains(&"(") {
            return None;
        }
        let arguments = if inside.is_empty() { Vec::new() } else { split(inside, &[","]) };
        Some(Self { receiver, name, arguments: arguments.into_iter().map(bare).collect() })
    }

    /// Whether it is called by a static import, or on one of `classes`.
    pub fn is_static(&self, classes: &[&str]) -> bool {
        let is_path = self.receiver.iter().all(|token| *token == "." || is_word(token));
        self.receiver.last().is_none_or(|class| is_path && classes.contains(class))
    }
}
