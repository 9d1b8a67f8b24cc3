//! Appends calls to a test, with all that they take.

use super::Variation;
use crate::engine::search::catalogue::{CallableId, Odds, Role, Shape, TypeId};
use crate::engine::search::test::{Form, Statement, Test};

/// Of calls that make the arguments of calls. Below it, an argument is null if it can be.
const DEEPEST: usize = 4;

impl Variation<'_> {
    /// Gives the call's place. If there is a `given` value, the call takes it.
    pub fn call(&mut self, test: &mut Test, id: CallableId, given: Option<usize>, depth: usize) -> Option<usize> {
        let (catalogue, callable) = (self.catalogue, &self.catalogue.callables[id]);
        let kind = given.and_then(|it| test.0[it].kind);
        let taker = kind.and_then(|kind| callable.parameters.iter().position(|&it| catalogue.fits(kind, it)));
        let mut inputs = Vec::with_capacity(callable.parameters.len());
        for (at, &wanted) in callable.parameters.iter().enumerate() {
            let is_receiver = callable.receiver && at == 0;
            inputs.push(if taker == Some(at) { given? } else { self.provide(test, wanted, is_receiver, depth)? });
        }
        Some(test.push(Statement { form: Form::Call(id), kind: callable.result, inputs }))
    }

    /// Appends a call of something that takes the value at this place.
    pub fn use_value(&mut self, test: &mut Test, place: usize, depth: usize) -> Option<usize> {
        let catalogue = self.catalogue;
        let user = self.pick(&catalogue.users[test.0[place].kind?])?;
        self.call(test, user, Some(place), depth)
    }

    /// The places before `end` whose values fit.
    pub fn fitting(&self, test: &Test, end: usize, wanted: TypeId) -> Vec<usize> {
        let fits =
            |it: &Statement| it.form != Form::Null && it.kind.is_some_and(|kind| self.catalogue.fits(kind, wanted));
        (0..end).filter(|&at| fits(&test.0[at])).collect()
    }

    /// An earlier value, a new one, or null.
    pub fn provide(&mut self, test: &mut Test, wanted: TypeId, is_receiver: bool, depth: usize) -> Option<usize> {
        let (kind, sources) = (&self.catalogue.types[wanted], &self.catalogue.sources[wanted]);
        let Odds { stray, instead, null, absent } = kind.odds;
        if stray > 0.0 {
            if self.chance(absent) {
                return Some(test.push(Statement::ABSENT));
            } else if self.chance(null) {
                return Some(test.push(Statement::leaf(Form::Null, wanted)));
            } else if sources.is_empty() || self.chance(stray) {
                return self.provide(test, instead, is_receiver, depth);
            }
        }
        let is_literal = |&it: &TypeId| self.catalogue.types[it].shape.is_literal();
        let reuse = if is_receiver {
            0.85
        } else if is_literal(&wanted) || (stray > 0.0 && sources.iter().any(is_literal)) {
            0.12
        } else {
            0.4
        };
        if (self.chance(reuse) || depth > DEEPEST)
            && let Some(earlier) = self.pick(&self.fitting(test, test.len(), wanted))
        {
            return Some(earlier);
        }
        let may_be_null = kind.nullable && !is_receiver;
        let is_null = may_be_null && (self.chance(0.04) || (depth > DEEPEST && !kind.shape.is_literal()));
        let made = if is_null { None } else { self.make(test, wanted, depth) };
        made.or_else(|| may_be_null.then(|| test.push(Statement::leaf(Form::Null, wanted))))
    }

    fn make(&mut self, test: &mut Test, wanted: TypeId, depth: usize) -> Option<usize> {
        let catalogue = self.catalogue;
        let sources = &catalogue.sources[wanted];
        // Where anything fits, most is of no interest.
        let tries = if self.chance(0.6) { 1 + sources.len() / 2 } else { 1 };
        let drawn: Vec<_> = (0..tries.min(24)).map(|_| self.pick(sources)).collect::<Option<_>>()?;
        let kind = drawn.iter().copied().find(|&it| catalogue.types[it].shape.is_literal()).unwrap_or(drawn[0]);
        let shape = catalogue.types[kind].shape;
        if shape.is_literal() {
            let value = self.literal(shape, test);
            return Some(test.push(Statement::leaf(Form::Literal(value), kind)));
        }
        if shape != Shape::Object && (catalogue.makers[kind].is_empty() || self.chance(0.9)) {
            return self.items(test, kind, depth);
        }
        // A maker that is called on what it makes would never end.
        let limit = if depth < 2 && self.chance(0.3) {
            usize::MAX
        } else {
            catalogue.type_cost(kind)? + usize::from(depth < DEEPEST)
        };
        let is_cheap = |&it: &CallableId| {
            let maker = &catalogue.callables[it];
            let is_circular = maker.receiver && catalogue.fits(kind, maker.parameters[0]);
            catalogue.cost(it).is_some_and(|cost| cost <= limit) && (limit == usize::MAX || !is_circular)
        };
        let maker = self.pick(&catalogue.makers[kind].iter().copied().filter(is_cheap).collect::<Vec<_>>())?;
        let place = (depth <= 2 * DEEPEST).then(|| self.call(test, maker, None, depth + 1))??;
        if depth < DEEPEST - 1 {
            let modifiers =
                catalogue.users[kind].iter().copied().filter(|&it| catalogue.callables[it].role == Role::Modifier);
            let modifiers: Vec<_> = modifiers.collect();
            for _ in 0..self.few(0.4, 3) {
                self.pick(&modifiers).and_then(|modifier| self.call(test, modifier, Some(place), depth + 1));
            }
        }
        Some(place)
    }

    fn items(&mut self, test: &mut Test, kind: TypeId, depth: usize) -> Option<usize> {
        let parts = &self.catalogue.types[kind].parts;
        let count = if depth > DEEPEST || self.chance(0.1) { 0 } else { 1 + self.few(0.55, 8) };
        let wanted = parts.iter().cycle().take(count * parts.len());
        let inputs = wanted.map(|&part| self.provide(test, part, false, depth + 1)).collect::<Option<_>>()?;
        Some(test.push(Statement { form: Form::Items, kind: Some(kind), inputs }))
    }

    /// Appends a call of one of `entries`, or one on an object that the test has.
    pub fn extend(&mut self, test: &mut Test, entries: &[CallableId]) {
        let objects: Vec<_> = (0..test.len()).filter(|&at| test.0[at].is_mutable(self.catalogue)).collect();
        let used = self.chance(0.5).then(|| self.pick(&objects)).flatten().and_then(|it| self.use_value(test, it, 0));
        if used.is_none() {
            self.pick(entries).and_then(|entry| self.call(test, entry, None, 0));
        }
    }

    /// A test of about so many statements.
    pub fn fresh(&mut self, entries: &[CallableId], length: usize) -> Test {
        let mut test = Test::default();
        for _ in 0..length {
            if test.len() < length {
                self.extend(&mut test, entries);
            }
        }
        test.pruned()
    }
}
