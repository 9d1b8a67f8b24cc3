//! A test is a sequence of statements, each of which may use the values of earlier ones.

use super::catalogue::{CallableId, Catalogue, Role, TypeId};
use serde::ser::{Serialize, SerializeSeq, Serializer};
use std::sync::Arc;

/// A truth value and a character are whole numbers.
#[derive(Clone, Debug, PartialEq, serde::Deserialize)]
#[serde(untagged)]
pub enum Value {
    Whole(i64),
    Real(f64),
    Text(#[serde(deserialize_with = "shared")] Arc<str>),
}

fn shared<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Arc<str>, D::Error> {
    <String as serde::Deserialize>::deserialize(from).map(Into::into)
}

#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    Null,
    /// An optional argument that is left out. It has no type.
    Absent,
    Literal(Value),
    /// An array or a collection of its inputs. A map has keys and values in turn.
    Items,
    Call(CallableId),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Statement {
    pub form: Form,
    /// `None` for a call that gives nothing.
    pub kind: Option<TypeId>,
    pub inputs: Vec<usize>,
}

impl Statement {
    pub const ABSENT: Self = Self { form: Form::Absent, kind: None, inputs: Vec::new() };

    pub fn leaf(form: Form, kind: TypeId) -> Self {
        Self { form, kind: Some(kind), inputs: Vec::new() }
    }

    pub fn callable(&self) -> Option<CallableId> {
        if let Form::Call(callable) = self.form { Some(callable) } else { None }
    }

    pub fn role(&self, catalogue: &Catalogue) -> Option<Role> {
        self.callable().map(|it| catalogue.callables[it].role)
    }

    pub fn text(&self) -> Option<&Arc<str>> {
        if let Form::Literal(Value::Text(text)) = &self.form { Some(text) } else { None }
    }

    /// Whether a call that is given its value could change it.
    pub fn is_mutable(&self, catalogue: &Catalogue) -> bool {
        self.form != Form::Null && self.kind.is_some_and(|kind| !catalogue.types[kind].shape.is_literal())
    }
}

/// For a worker: the form's number, the type or the callable, and the value or the inputs.
impl Serialize for Statement {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (mut out, kind) = (serializer.serialize_seq(None)?, self.kind.unwrap_or(0));
        let head = match self.form {
            Form::Null => [0, kind],
            Form::Literal(_) => [1, kind],
            Form::Items => [2, kind],
            Form::Call(callable) => [3, callable],
            Form::Absent => [4, 0],
        };
        head.iter().chain(&self.inputs).try_for_each(|number| out.serialize_element(number))?;
        match &self.form {
            Form::Literal(Value::Whole(whole)) => out.serialize_element(whole)?,
            Form::Literal(Value::Real(real)) => out.serialize_element(&real.to_bits().cast_signed())?,
            Form::Literal(Value::Text(text)) => out.serialize_element(&**text)?,
            _ => {}
        }
        out.end()
    }
}

#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
pub struct Test(pub Vec<Statement>);

impl Test {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Gives the statement's place.
    pub fn push(&mut self, statement: Statement) -> usize {
        self.0.push(statement);
        self.len() - 1
    }

    /// How much there is to read.
    pub fn size(&self) -> usize {
        let size = |statement: &Statement| match &statement.form {
            Form::Literal(Value::Text(text)) => {
                4 + text.chars().map(|c| if matches!(c, ' '..='~') { 1 } else { 3 }).sum::<usize>()
            }
            Form::Literal(Value::Whole(whole)) => 4 + whole.unsigned_abs().max(1).ilog10() as usize,
            Form::Literal(Value::Real(real)) => {
                4 + (52_u32.saturating_sub(real.to_bits().trailing_zeros()) / 4) as usize
            }
            Form::Absent => 0,
            Form::Null => 4,
            Form::Items | Form::Call(_) => {
                12 + statement.inputs.iter().filter(|&&it| self.0[it].form != Form::Absent).count()
            }
        };
        self.0.iter().map(size).sum()
    }

    /// Each value that a call is given, but for null, with the type that is wanted there.
    pub fn arguments(&self, catalogue: &Catalogue) -> impl Iterator<Item = (TypeId, TypeId)> {
        let calls =
            self.0.iter().filter_map(|it| Some(it.inputs.iter().zip(&catalogue.callables[it.callable()?].parameters)));
        let given = calls.flatten().map(|(&at, &wanted)| (&self.0[at], wanted)).filter(|it| it.0.form != Form::Null);
        given.filter_map(|(value, wanted)| Some((value.kind?, wanted)))
    }

    /// With only the statements that are kept and whose inputs are.
    pub fn keeping(&self, mut keeps: impl FnMut(usize) -> bool) -> Self {
        let (mut kept, mut places) = (Self::default(), Vec::<Option<usize>>::with_capacity(self.len()));
        for (at, statement) in self.0.iter().enumerate() {
            let inputs = keeps(at).then(|| statement.inputs.iter().map(|&it| places[it]).collect::<Option<_>>());
            let moved =
                inputs.flatten().map(|inputs| Statement { form: statement.form.clone(), kind: statement.kind, inputs });
            places.push(moved.map(|it| kept.push(it)));
        }
        kept
    }

    /// Without the values that no call is given.
    pub fn pruned(self) -> Self {
        let mut used: Vec<_> = self.0.iter().map(|it| it.callable().is_some()).collect();
        for (at, statement) in self.0.iter().enumerate().rev() {
            if used[at] {
                statement.inputs.iter().for_each(|&input| used[input] = true);
            }
        }
        if used.contains(&false) { self.keeping(|at| used[at]) } else { self }
    }

    /// The statement at `last`, what it uses, and the calls before it that could have changed that.
    pub fn slice(&self, last: usize, catalogue: &Catalogue) -> Self {
        let mut kept: Vec<_> = (0..self.len()).map(|at| at == last).collect();
        let mut grows = true;
        while std::mem::take(&mut grows) {
            for (at, statement) in self.0.iter().enumerate().take(last + 1).rev() {
                let touches = || statement.inputs.iter().any(|&it| kept[it] && self.0[it].is_mutable(catalogue));
                if kept[at] || touches() {
                    for &it in statement.inputs.iter().chain([&at]) {
                        grows |= !std::mem::replace(&mut kept[it], true);
                    }
                }
            }
        }
        self.keeping(|at| kept[at])
    }

    /// The slice of each call, since one that throws hides those after it.
    pub fn calls(&self, catalogue: &Catalogue) -> impl Iterator<Item = Self> {
        (0..self.len()).filter(|&at| self.0[at].callable().is_some()).map(move |at| self.slice(at, catalogue))
    }

    /// Lets `add` append to the statements before `at`, and puts the rest back after them.
    pub fn inserting<T>(&mut self, at: usize, add: impl FnOnce(&mut Self) -> T) -> T {
        let mut rest = self.0.split_off(at);
        let added = add(self);
        let shift = self.len() - at;
        rest.iter_mut().flat_map(|it| &mut it.inputs).filter(|input| **input >= at).for_each(|input| *input += shift);
        self.0.append(&mut rest);
        added
    }

    /// The type that a statement wants of one of its inputs.
    pub fn wanted(&self, at: usize, input: usize, catalogue: &Catalogue) -> TypeId {
        match self.0[at].callable() {
            Some(callable) => catalogue.callables[callable].parameters[input],
            None => {
                let parts = &catalogue.types[self.0[at].kind.unwrap_or(0)].parts;
                parts[input % parts.len()]
            }
        }
    }
}
