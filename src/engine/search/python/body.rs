//! A case as the statements of a pytest function.

use super::spell::{self, RESERVED, hole, marked, shortened, snake};
use crate::engine::python::is_name;
use crate::engine::python::literal::quoted;
use crate::engine::search::catalogue::{Callable, Catalogue, Role, Shape};
use crate::engine::search::polish::Case;
use crate::engine::search::polish::names::free;
use crate::engine::search::test::{Form, Statement};
use std::collections::BTreeSet;

/// A longer expression gets a variable.
const LONGEST_NESTED: usize = 60;
/// Stands for an argument that is left out, until its keyword has gone too.
const ABSENT: char = '\u{5}';

#[derive(Default)]
pub struct Body {
    pub lines: Vec<String>,
    pub assertions: usize,
}

struct Writer<'a> {
    case: &'a Case,
    catalogue: &'a Catalogue,
    /// What stands for each statement's value: its variable, or the expression itself.
    values: Vec<String>,
    taken: BTreeSet<String>,
    body: Body,
}

pub fn body(case: &Case, catalogue: &Catalogue) -> Body {
    let calls = case.test.0.iter().filter_map(|it| Some(&catalogue.callables[it.callable()?]));
    // A keyword hides nothing.
    let used = calls.flat_map(|it| {
        spell::words(&it.template)
            .filter(|word| !it.names.iter().any(|name| name == word) || it.template.contains(&format!(":{word}\u{4}")))
    });
    let expected = case.checks.iter().flatten().map(|it| &*it.text).chain(case.thrown.as_deref());
    let taken = used
        .chain(expected.filter_map(spell::reference).flat_map(spell::words))
        .chain(RESERVED)
        .map(String::from)
        .collect();
    let mut writer = Writer { case, catalogue, values: Vec::new(), taken, body: Body::default() };
    for at in 0..case.test.len() {
        let value = writer.statement(at);
        writer.values.push(value);
    }
    writer.body
}

/// Whether it makes an object of the class that it is named for.
pub fn is_new(callable: &Callable) -> bool {
    let head = callable.template.split('(').next().unwrap_or_default().trim_end_matches('\u{4}');
    !callable.receiver
        && callable.name.starts_with(char::is_uppercase)
        && (head.ends_with(&callable.name) || head == "type")
}

fn without_absent(code: &str) -> String {
    let mut parts = code.split(ABSENT);
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |code, rest| {
        let head = code.trim_end_matches('=').trim_end_matches(|it: char| it.is_alphanumeric() || it == '_');
        head.strip_suffix(", ")
            .map_or_else(|| head.to_owned() + rest.trim_start_matches(", "), |it| it.to_owned() + rest)
    })
}

/// The first words of a message, which need no escape in a regular expression.
fn opening(message: &str) -> Option<String> {
    let prose = message.split(|it: char| !it.is_ascii_alphabetic() && it != ' ').next()?;
    let words: Vec<_> = prose.split(' ').take(8).take_while(|it| !it.is_empty()).collect();
    (words.len() > 1).then(|| quoted(&words.join(" "), false))
}

impl<'a> Writer<'a> {
    fn callable(&self, statement: &Statement) -> Option<&'a Callable> {
        statement.callable().map(|it| &self.catalogue.callables[it])
    }

    fn code(&self, statement: &Statement) -> String {
        let kind = statement.kind.map(|it| &self.catalogue.types[it]);
        let inputs: Vec<_> = statement.inputs.iter().map(|&it| self.values[it].clone()).collect();
        match (&statement.form, self.callable(statement), kind) {
            (_, Some(callable), _) => without_absent(&callable.fill(|hole| inputs[hole].clone())),
            (Form::Literal(value), _, Some(kind)) => spell::literal(value, kind.shape),
            (Form::Items, _, Some(kind)) => spell::collection(&kind.runtime, &inputs).unwrap_or_default(),
            (Form::Absent, ..) => ABSENT.into(),
            _ => "None".into(),
        }
    }

    /// Whether the value can stand where it is used, with the same meaning and no loss to the reader.
    fn nests(&self, at: usize, code: &str) -> bool {
        let (test, statement) = (&self.case.test.0, &self.case.test.0[at]);
        let uses = test
            .iter()
            .flat_map(|user| (0..user.inputs.len()).filter(move |&it| user.inputs[it] == at).map(move |it| (user, it)));
        let (uses, callable): (Vec<_>, _) = (uses.collect(), self.callable(statement));
        let is_atom = callable.map_or(!code.starts_with(|it: char| it == '-' || it.is_ascii_digit()), |it| it.nests);
        let has_room = |&(user, input): &(&Statement, usize)| {
            let Some(user) = self.callable(user) else { return true };
            let (before, after) = user.template.split_once(&hole(input)).unwrap_or_default();
            let is_enclosed =
                before.ends_with(['(', '[', '=', ' ']) && (after.is_empty() || after.starts_with([',', ')', ']', '}']));
            let is_leaf = matches!(statement.form, Form::Null | Form::Literal(_));
            let is_late = user.role == Role::Uninterpreted && (!is_leaf || user.block || after.contains(&hole(input)));
            !is_late
                && (is_leaf || !(user.receiver && input == 0 || user.template.contains("lambda")))
                && (is_atom || (is_enclosed && (is_leaf || before.ends_with(['(', '=']) || before.ends_with(", "))))
        };
        let is_plain = match (&statement.form, callable) {
            (Form::Absent, _) => return true,
            (Form::Null | Form::Literal(_), _) => true,
            (_, Some(it))
                if it.role == Role::Maker && it.parameters.is_empty() && !it.template.contains(['(', ' ']) =>
            {
                true
            }
            (_, Some(it)) => {
                it.role == Role::Maker
                    && uses.len() == 1
                    && !statement
                        .inputs
                        .iter()
                        .any(|&it| is_name(&self.values[it]) && test[it].is_mutable(self.catalogue))
            }
            _ => uses.len() == 1,
        };
        is_plain && !uses.is_empty() && uses.iter().all(has_room) && shortened(code).0.len() <= LONGEST_NESTED
    }

    /// That of the parameter that takes it, or else of its type.
    fn name(&mut self, at: usize) -> String {
        let (test, statement) = (&self.case.test.0, &self.case.test.0[at]);
        let kind = statement.kind.map(|it| &self.catalogue.types[it]);
        let parameter = test.iter().find_map(|user| {
            let place = user.inputs.iter().position(|&it| it == at)?;
            self.callable(user)?.names.get(place).filter(|it| it.len() > 2).cloned()
        });
        let own = kind.map_or("value".into(), |it| match it.shape {
            Shape::Object => snake(&it.name),
            _ if statement.callable().is_some() => "result".into(),
            Shape::Array | Shape::Sequence | Shape::Map => "items".into(),
            Shape::Text => "text".into(),
            _ => "value".into(),
        });
        let stems: Vec<_> =
            parameter.into_iter().chain([own.clone(), format!("{own}_value")]).filter(|it| is_name(it)).collect();
        let stem = stems.iter().find(|it| !RESERVED.contains(&it.as_str())).map_or("value", |it| it);
        free(stem, |it| self.taken.insert(it.into()))
    }

    fn assertion(&self, at: usize, actual: &str) -> Option<String> {
        let (test, seen) = (&self.case.test.0, self.case.checks.get(at)?.as_ref()?);
        let callable = self.callable(&test[at])?;
        let is_observed = test.iter().any(|it| it.inputs == [at] && it.role(self.catalogue) == Some(Role::Observer));
        let is_last = test[at + 1..].iter().all(|it| it.role(self.catalogue) == Some(Role::Observer));
        // An object on the way says nothing, and its class says less than its observers do.
        let is_idle = if seen.kind == "object" { !is_last || is_observed } else { !is_last && is_new(callable) };
        // A collection that a call gave is asserted there.
        let is_twice = callable.template == hole(0) && self.case.checks[test[at].inputs[0]].as_ref() == Some(seen);
        spell::assertion(actual, seen, !is_observed).filter(|_| !is_idle && !is_twice)
    }

    fn assert(&mut self, assertion: String) {
        self.body.lines.push(assertion);
        self.body.assertions += 1;
    }

    /// Writes it, unless it nests, and gives what stands for its value.
    fn statement(&mut self, at: usize) -> String {
        let (test, statement) = (&self.case.test.0, &self.case.test.0[at]);
        let (code, callable) = (self.code(statement), self.callable(statement));
        if let Some(class) = self.case.thrown.as_deref().filter(|_| at + 1 == test.len()) {
            let words = opening(&self.case.message).map(|it| format!(", match={it}")).unwrap_or_default();
            let (pytest, class) = (marked("pytest", ""), spell::reference(class).unwrap_or("BaseException"));
            let is_call = callable.is_some_and(|it| it.block || (it.nests && code.ends_with(')')));
            let action = format!("{}{}", if is_call { "" } else { "_ = " }, code.replace('\n', "\n    "));
            self.assert(format!("with {pytest}.raises({class}{words}):\n    {action}"));
            return String::new();
        }
        let is_used = test.iter().any(|it| it.inputs.contains(&at));
        let operand = if callable.is_some_and(|it| !it.nests) { format!("({code})") } else { code.clone() };
        match (self.assertion(at, &operand), callable) {
            (_, Some(block)) if block.block => {
                self.body.lines.push(code);
                return block.name.clone();
            }
            (Some(whole), _) if !is_used => self.assert(whole),
            (None, _) if self.nests(at, &code) => return code,
            (None, Some(it)) if it.role == Role::Observer => {}
            (None, Some(it)) if !is_used => {
                self.body.lines.push(if it.nests && code.ends_with(')') { code } else { format!("_ = {code}") });
            }
            _ => {
                let name = self.name(at);
                self.body.lines.push(format!("{name} = {code}"));
                self.assertion(at, &name).into_iter().for_each(|it| self.assert(it));
                return name;
            }
        }
        String::new()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_absent_argument_takes_its_keyword_along() {
        let calls = ["f(a=?, b=?, c=1, d=?)", "f(1, a=?)", "g(f(a=?), 20)"];
        assert_eq!(calls.map(|it| without_absent(&it.replace('?', "\u{5}"))), ["f(c=1)", "f(1)", "g(f(), 20)"]);
    }
}
