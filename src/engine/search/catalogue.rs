//! What a test can say: types, and callables that are code with holes. A language's adapter fills it in.

use super::bits::Bits;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

pub type TypeId = usize;
pub type CallableId = usize;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, strum::EnumString)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Shape {
    Bool,
    I8,
    I16,
    I32,
    I64,
    F32,
    F64,
    /// A unit of UTF-16.
    Char,
    Text,
    Array,
    Sequence,
    Map,
    Object,
}

impl Shape {
    pub fn is_literal(self) -> bool {
        !matches!(self, Shape::Array | Shape::Sequence | Shape::Map | Shape::Object)
    }

    /// The least and the greatest, if its values are whole numbers.
    pub fn range(self) -> Option<(i64, i64)> {
        let signed = |bits: u32| Some((i64::MIN >> (64 - bits), i64::MAX >> (64 - bits)));
        match self {
            Shape::Bool => Some((0, 1)),
            Shape::Char => Some((0, 0xffff)),
            Shape::I8 => signed(8),
            Shape::I16 => signed(16),
            Shape::I32 => signed(32),
            Shape::I64 => signed(64),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Type {
    /// As the language spells it.
    pub name: String,
    pub shape: Shape,
    /// What the executor knows it by.
    pub runtime: String,
    /// The type of its items, or those of its keys and its values.
    pub parts: Vec<TypeId>,
    pub nullable: bool,
    #[serde(default, skip_serializing)]
    pub odds: Odds,
}

/// In a language without static types, each parameter has a type of its own, which only says what is likely there.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
pub struct Odds {
    /// The chance of a value of the type `instead`.
    pub stray: f64,
    pub instead: TypeId,
    /// The chance of null, beyond the usual one, and that of leaving the argument out.
    pub null: f64,
    pub absent: f64,
}

/// From so many strays on, a parameter's type is a guess.
const GUESSED: f64 = 0.2;

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// It is the subject's.
    Target,
    Maker,
    Modifier,
    /// It is called only for an assertion.
    Observer,
    /// A piece of a hint, which is never added to a test and changes only by its inputs.
    Uninterpreted,
    #[default]
    Unusable,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Callable {
    /// Code in which a parameter is its number between U+0001 and U+0002.
    pub template: String,
    pub name: String,
    pub role: Role,
    pub parameters: Vec<TypeId>,
    /// Of the parameters, where they are known.
    pub names: Vec<String>,
    pub result: Option<TypeId>,
    /// The first parameter is what it is called on.
    pub receiver: bool,
    /// The types of its arguments decide what it means.
    pub overloaded: bool,
    /// A subtype may hide it or lack it, so what it is called on needs the exact type.
    pub hidable: bool,
    /// It means the same inside another expression.
    pub nests: bool,
    /// It is known to leave what it is called on as it was.
    pub only_reads: bool,
    /// It is a whole statement.
    pub block: bool,
    /// What a test that calls it has to declare.
    pub raises: Option<String>,
    /// The key of the subject's unit that it calls.
    pub unit: Option<String>,
}

impl Callable {
    pub fn fill(&self, mut argument: impl FnMut(usize) -> String) -> String {
        let parts = self.template.split(['\u{1}', '\u{2}']).enumerate();
        parts.map(|(at, part)| part.parse().ok().filter(|_| at % 2 == 1).map_or(part.into(), &mut argument)).collect()
    }
}

/// More types and callables, numbered on from those that are known.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Addition {
    pub types: Vec<Type>,
    /// A type, and another that takes its values.
    pub fits: Vec<(TypeId, TypeId)>,
    pub callables: Vec<Callable>,
    /// The executor's own: where the callables are, and their code.
    pub holder: String,
    pub code: BTreeMap<String, String>,
}

#[derive(Default)]
pub struct Catalogue {
    pub types: Vec<Type>,
    pub callables: Vec<Callable>,
    /// For each type, those whose values it takes.
    takes: Vec<Bits>,
    /// For each type, the callables that give exactly that and can be called.
    pub makers: Vec<Vec<CallableId>>,
    /// For each type, those that it takes and that can be made.
    pub sources: Vec<Vec<TypeId>>,
    /// For each type, the fewest calls that make one.
    costs: Vec<Option<usize>>,
    /// For each type, the targets and the modifiers that can be given one. A modifier is called on it.
    pub users: Vec<Vec<CallableId>>,
    /// The targets that can be called, and the modifiers that take no object.
    pub entries: Vec<CallableId>,
    numbers: FxHashMap<(String, Vec<TypeId>, Option<TypeId>, bool), CallableId>,
}

impl Catalogue {
    pub fn fits(&self, value: TypeId, wanted: TypeId) -> bool {
        self.takes[wanted].has(value)
    }

    /// Gives the number of each of its callables, which for one that is known is the earlier number.
    pub fn add(&mut self, addition: &Addition) -> Vec<Option<CallableId>> {
        self.types.extend_from_slice(&addition.types);
        self.takes.extend((self.takes.len()..self.types.len()).map(|it| Bits::from_iter([it])));
        addition.fits.iter().for_each(|&(value, wanted)| _ = self.takes[wanted].add(value));
        let mut numbers = Vec::new();
        for mut callable in addition.callables.iter().cloned() {
            let Callable { template, parameters, result, role, .. } = callable.clone();
            let (key, own) = ((template, parameters, result, role == Role::Observer), self.callables.len());
            let number = (role != Role::Unusable).then(|| *self.numbers.entry(key).or_insert(own));
            callable.role = if number == Some(own) { role } else { Role::Unusable };
            self.callables.push(callable);
            numbers.push(number);
        }
        self.index();
        numbers
    }

    /// Makes each type likely for its parameter, where that has only a guess.
    pub fn admit(&mut self, pairs: &[(TypeId, TypeId)]) {
        let guessed = pairs.iter().filter(|it| self.types[it.1].odds.stray >= GUESSED);
        if guessed.filter(|&&(value, wanted)| self.takes[wanted].add(value)).count() > 0 {
            self.index();
        }
    }

    /// Any parameter but the receiver can do with null.
    pub fn cost(&self, callable: CallableId) -> Option<usize> {
        let callable = &self.callables[callable];
        if callable.receiver { self.costs[callable.parameters[0]].map(|it| it + 1) } else { Some(1) }
    }

    pub fn type_cost(&self, kind: TypeId) -> Option<usize> {
        self.costs[kind]
    }

    fn with_role(&self, roles: &[Role]) -> impl Iterator<Item = (CallableId, &Callable)> {
        self.callables.iter().enumerate().filter(|(_, it)| roles.contains(&it.role))
    }

    fn index(&mut self) {
        let all = 0..self.types.len();
        let is_written = |kind: TypeId| self.types[kind].shape != Shape::Object;
        let mut exact: Vec<_> = all.clone().map(|kind| is_written(kind).then_some(0)).collect();
        let makers = self.with_role(&[Role::Target, Role::Maker]).filter_map(|(id, it)| Some((id, it.result?)));
        let makers: Vec<_> = makers.filter(|&(_, result)| !self.types[result].shape.is_literal()).collect();
        loop {
            let costs = self.takes.iter().map(|takes| takes.iter().filter_map(|it| exact[it]).min()).collect();
            if std::mem::replace(&mut self.costs, costs) == self.costs {
                break;
            }
            for &(id, result) in &makers {
                exact[result] = exact[result].into_iter().chain(self.cost(id)).min();
            }
        }
        self.makers = vec![Vec::new(); all.len()];
        for (id, result) in makers.into_iter().filter(|it| self.cost(it.0).is_some()).collect::<Vec<_>>() {
            self.makers[result].push(id);
        }
        self.sources =
            self.takes.iter().map(|takes| takes.iter().filter(|&it| exact[it].is_some()).collect()).collect();
        let mut users = vec![Vec::new(); all.len()];
        for (id, callable) in self.with_role(&[Role::Target, Role::Modifier]) {
            let taken = if callable.receiver || callable.role == Role::Modifier { 1 } else { usize::MAX };
            let kinds = callable.parameters.iter().take(taken).flat_map(|&wanted| self.takes[wanted].iter());
            kinds.collect::<Bits>().iter().for_each(|kind| users[kind].push(id));
        }
        let is_entry = |it: &Callable| it.role == Role::Target || !it.receiver;
        let entries =
            self.with_role(&[Role::Target, Role::Modifier]).filter(|(id, it)| is_entry(it) && self.cost(*id).is_some());
        (self.entries, self.users) = (entries.map(|it| it.0).collect(), users);
    }

    pub fn observers(&self, kind: TypeId) -> impl Iterator<Item = CallableId> {
        let own = self.callables.iter().enumerate().filter(|(_, it)| it.role == Role::Observer);
        let mut found: Vec<_> = own.filter(|(_, it)| self.fits(kind, it.parameters[0])).collect();
        // A type and its parents offer the same getters.
        found.sort_by_key(|(_, it)| (&it.name, it.parameters[0] != kind));
        found.dedup_by_key(|(_, it)| &it.name);
        found.into_iter().map(|it| it.0)
    }
}
