//! A case as the statements of a JUnit test.

use super::names::Variables;
use super::spell::{self, marked};
use crate::engine::search::catalogue::{Callable, Catalogue, Role, Shape, TypeId};
use crate::engine::search::polish::Case;
use crate::engine::search::test::{Form, Statement};

/// A longer expression gets a variable.
const LONGEST_NESTED: usize = 70;

pub struct Body {
    pub lines: Vec<String>,
    pub assertions: usize,
}

struct Writer<'a> {
    case: &'a Case,
    catalogue: &'a Catalogue,
    /// What stands for each statement's value: its variable, or the expression itself.
    values: Vec<String>,
    variables: Variables,
    body: Body,
}

/// With `asserts`, a case that has no check still gets an assertion.
pub fn body(case: &Case, catalogue: &Catalogue, asserts: bool) -> Body {
    let (variables, body) = (Variables::new(&case.test, catalogue), Body { lines: Vec::new(), assertions: 0 });
    let mut writer = Writer { case, catalogue, values: Vec::new(), variables, body };
    let has_check = case.thrown.is_some() || (0..case.test.len()).any(|at| writer.assertion(at, "").is_some());
    for at in 0..case.test.len() {
        let value = writer.statement(at, asserts && !has_check && at + 1 == case.test.len());
        writer.values.push(value);
    }
    writer.body
}

/// Without the arguments of its types.
fn raw(name: &str) -> String {
    match name.find('<').zip(name.rfind('>')) {
        Some((open, close)) => format!("{}{}", &name[..open], &name[close + 1..]),
        None => name.into(),
    }
}

/// Whether its holes are evaluated later, or in code that we do not know.
fn is_opaque(callable: &Callable) -> bool {
    callable.role == Role::Uninterpreted || callable.template.contains("->") || callable.template.contains('{')
}

impl<'a> Writer<'a> {
    fn callable(&self, statement: &Statement) -> Option<&'a Callable> {
        statement.callable().map(|it| &self.catalogue.callables[it])
    }

    fn assertion(&self, at: usize, actual: &str) -> Option<String> {
        spell::assertion(actual, self.case.checks.get(at)?.as_ref()?, &self.catalogue.types[self.case.test.0[at].kind?])
    }

    /// With `exactly`, it has the wanted type and no other, since that chooses among overloads.
    fn argument(&self, input: usize, wanted: TypeId, exactly: bool) -> String {
        let (statement, mut value) = (&self.case.test.0[input], self.values[input].clone());
        let is_written = !self.variables.has(&value);
        if let Some(class) = statement.kind.and_then(|it| spell::boxed(&self.catalogue.types[it]))
            && exactly
            && is_written
            && matches!(statement.form, Form::Literal(_))
        {
            value = format!("{class}.valueOf({value})");
        }
        let is_other = statement.kind != Some(wanted) || (is_written && statement.form == Form::Null);
        if exactly && is_other { format!("({}) {value}", self.catalogue.types[wanted].name) } else { value }
    }

    fn call(&self, statement: &Statement, callable: &Callable) -> String {
        callable.fill(|hole| {
            let (input, wanted) = (statement.inputs[hole], callable.parameters[hole]);
            let is_receiver = callable.receiver && hole == 0;
            let is_unknown = callable.role == Role::Uninterpreted;
            let exactly = if is_receiver {
                callable.hidable || !self.case.test.0[input].is_mutable(self.catalogue)
            } else {
                callable.overloaded || is_unknown
            };
            let argument = self.argument(input, wanted, exactly);
            if (is_receiver || is_unknown) && argument.starts_with('(') { format!("({argument})") } else { argument }
        })
    }

    fn items(&self, statement: &Statement, kind: TypeId) -> String {
        let (own, inputs) = (&self.catalogue.types[kind], &statement.inputs);
        // One item alone could be taken for the whole array of a method with variable arguments.
        let is_alone = own.shape == Shape::Sequence && inputs.len() == 1;
        let exactly = |&it: &usize| is_alone && !matches!(self.case.test.0[it].form, Form::Literal(_));
        let items =
            || inputs.iter().map(|it| self.argument(*it, own.parts[0], exactly(it))).collect::<Vec<_>>().join(", ");
        let part = &self.catalogue.types[own.parts[0]];
        let witness = if part.shape == Shape::Array { format!("<{}>", part.name) } else { String::new() };
        match own.shape {
            Shape::Array => format!("new {} {{{}}}", raw(&own.name), items()),
            Shape::Sequence if !inputs.is_empty() => {
                format!("new {}<>({}.{witness}asList({}))", raw(&own.name), marked("java.util.Arrays"), items())
            }
            _ => format!("new {}<>()", raw(&own.name)),
        }
    }

    /// Whether the value can stand where it is used, with the same meaning and no loss to the reader.
    fn nests(&self, at: usize, code: &str) -> bool {
        let (test, statement) = (&self.case.test.0, &self.case.test.0[at]);
        let uses: Vec<_> =
            test.iter().flat_map(|user| user.inputs.iter().filter(|&&it| it == at).map(move |_| user)).collect();
        let is_short = spell::shortened(code, "").0.len() <= LONGEST_NESTED;
        let is_leaf = |it: &Statement| matches!(it.form, Form::Null | Form::Literal(_));
        if is_leaf(statement) {
            let is_unknown = |user: &&Statement| self.callable(user).is_some_and(|it| it.role == Role::Uninterpreted);
            return !uses.iter().any(is_unknown) && is_short;
        }
        let is_plain = match (self.callable(statement), statement.kind.map(|it| &self.catalogue.types[it])) {
            (Some(it), _) => {
                it.nests && it.role == Role::Maker && statement.inputs.iter().all(|&it| is_leaf(&test[it]))
            }
            (None, kind) => kind.is_some_and(|it| it.shape == Shape::Array && !it.name.contains('<')),
        };
        matches!(uses[..], [user] if is_plain && is_short && !self.callable(user).is_some_and(is_opaque))
    }

    fn assert(&mut self, assertion: String) {
        self.body.lines.push(assertion + ";");
        self.body.assertions += 1;
    }

    /// Writes it, unless it nests, and gives what stands for its value.
    fn statement(&mut self, at: usize, must_assert: bool) -> String {
        let (test, catalogue) = (&self.case.test, self.catalogue);
        let (statement, callable) = (&test.0[at], self.callable(&test.0[at]));
        let code = match (&statement.form, callable, statement.kind) {
            (_, Some(callable), _) => self.call(statement, callable),
            (Form::Literal(value), _, Some(kind)) => spell::literal(value, catalogue.types[kind].shape),
            (Form::Items, _, Some(kind)) => self.items(statement, kind),
            _ => "null".into(),
        };
        let is_used = test.0.iter().any(|it| it.inputs.contains(&at));
        let stands_alone =
            statement.kind.is_none() || callable.is_some_and(|it| !is_opaque(it) && it.template.ends_with(')'));
        let end = if callable.is_some_and(|it| it.block) { "" } else { ";" };
        let kind = statement.kind.map_or("", |it| &catalogue.types[it].name);
        let thrown = self.case.thrown.as_deref().filter(|_| at + 1 == test.len());
        let is_present = self.case.checks.get(at).is_some_and(|it| it.as_ref().is_some_and(|it| it.kind != "null"));
        if thrown.is_some() || (must_assert && !is_present) {
            let action = match (stands_alone, end) {
                (true, ";") => code,
                (true, _) => format!("{{ {code} }}"),
                _ => format!("{{ {kind} {} = {code}; }}", self.variables.name(at, test, catalogue)),
            };
            let class = thrown.map(|it| spell::class(it).unwrap_or_else(|| marked("java.lang.Throwable")));
            self.assert(class.map_or(format!("assertDoesNotThrow(() -> {action})"), |it| {
                format!("assertThrows({it}.class, () -> {action})")
            }));
            return String::new();
        }
        let assertion =
            |actual: &str| self.assertion(at, actual).or(must_assert.then(|| format!("assertNotNull({actual})")));
        match assertion(&code) {
            Some(whole) if !is_used && callable.is_some_and(|it| it.nests) => self.assert(whole),
            None if self.nests(at, &code) => return code,
            // An observer whose value cannot be spelt says nothing.
            None if callable.is_some_and(|it| it.role == Role::Observer) => {}
            None if !is_used && stands_alone => self.body.lines.push(code + end),
            _ => return self.declare(at, &code, must_assert),
        }
        String::new()
    }

    fn declare(&mut self, at: usize, code: &str, must_assert: bool) -> String {
        let (statement, name) = (&self.case.test.0[at], self.variables.name(at, &self.case.test, self.catalogue));
        let kind = &self.catalogue.types[statement.kind.unwrap_or(0)];
        self.body.lines.push(format!("{} {name} = {code};", kind.name));
        for pair in statement.inputs.chunks(2).filter(|_| statement.form == Form::Items && kind.shape == Shape::Map) {
            self.body.lines.push(format!("{name}.put({}, {});", self.values[pair[0]], self.values[pair[1]]));
        }
        if let Some(assertion) = self.assertion(at, &name).or(must_assert.then(|| format!("assertNotNull({name})"))) {
            self.assert(assertion);
        }
        name
    }
}
