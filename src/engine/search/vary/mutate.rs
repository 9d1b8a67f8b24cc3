//! Mutation and crossover, as in EvoSuite (Fraser and Arcuri, 2013) and Pynguin.

use super::Variation;
use crate::engine::search::catalogue::{CallableId, Role};
use crate::engine::search::test::{Form, Statement, Test};

impl Variation<'_> {
    /// Deletes, changes and inserts, each at a third. Each statement is deleted or changed at one over the length.
    pub fn mutate(&mut self, test: &mut Test, entries: &[CallableId]) {
        let [deletes, changes, inserts] = [(); 3].map(|()| self.chance(1.0 / 3.0));
        let each = 1.0 / test.len().max(1) as f64;
        for at in (0..test.len()).rev().filter(|_| deletes) {
            if at < test.len() && self.chance(each) {
                self.delete(test, at);
            }
        }
        for at in (0..test.len()).rev().filter(|_| changes) {
            if self.chance(each) {
                self.change(test, at);
            }
        }
        for _ in 0..if inserts { 1 + self.few(0.5, 4) } else { 0 } {
            let at = self.below(test.len() + 1);
            test.inserting(at, |head| self.extend(head, entries));
        }
    }

    /// What used its value takes another that fits, or goes too.
    pub fn delete(&mut self, test: &mut Test, gone: usize) {
        for at in gone + 1..test.len() {
            for input in 0..test.0[at].inputs.len() {
                if test.0[at].inputs[input] == gone {
                    let mut others = self.fitting(test, at, test.wanted(at, input, self.catalogue));
                    others.retain(|&it| it != gone);
                    test.0[at].inputs[input] = self.pick(&others).unwrap_or(gone);
                }
            }
        }
        *test = test.keeping(|at| at != gone);
    }

    pub fn change(&mut self, test: &mut Test, at: usize) {
        let (catalogue, statement) = (self.catalogue, test.0[at].clone());
        match (statement.form, statement.kind) {
            (Form::Literal(value), Some(kind)) => {
                test.0[at].form = Form::Literal(self.changed(&value, catalogue.types[kind].shape, test));
            }
            (Form::Items, Some(kind)) if statement.inputs.is_empty() || self.chance(0.6) => {
                let more = self.chance(0.6) || statement.inputs.is_empty();
                self.resize(
                    test,
                    at,
                    statement.inputs.len() / catalogue.types[kind].parts.len() + 2 * usize::from(more) - 1,
                );
            }
            (Form::Call(id), _) if catalogue.callables[id].role == Role::Uninterpreted => self.swap_variable(test, at),
            (Form::Call(id), _) if statement.inputs.is_empty() || self.chance(0.3) => self.replace_call(test, at, id),
            (Form::Null | Form::Absent, _) => {
                if let Some(user) = (at..test.len()).find(|&it| test.0[it].inputs.contains(&at)) {
                    let input = test.0[user].inputs.iter().position(|&it| it == at).unwrap_or(0);
                    self.replace_input(test, user, input);
                }
            }
            _ => {
                let input = self.below(statement.inputs.len());
                self.replace_input(test, at, input);
            }
        }
    }

    /// Adds or removes items at random places, until there are so many.
    pub fn resize(&mut self, test: &mut Test, mut at: usize, count: usize) {
        let parts = &self.catalogue.types[test.0[at].kind.unwrap_or(0)].parts;
        while test.0[at].inputs.len() > count * parts.len() {
            let from = self.below(test.0[at].inputs.len() / parts.len()) * parts.len();
            test.0[at].inputs.drain(from..from + parts.len());
        }
        for _ in test.0[at].inputs.len() / parts.len()..count {
            let (item, end) = test.inserting(at, |head| {
                (parts.iter().map(|&part| self.provide(head, part, false, 1)).collect::<Option<Vec<_>>>(), head.len())
            });
            at = end;
            let place = self.below(test.0[at].inputs.len() / parts.len() + 1) * parts.len();
            test.0[at].inputs.splice(place..place, item.unwrap_or_default());
        }
    }

    fn swap_variable(&mut self, test: &mut Test, at: usize) {
        if let Some(input) = self.pick(&(0..test.0[at].inputs.len()).collect::<Vec<_>>())
            && let Some(other) = self.pick(&self.fitting(test, at, test.wanted(at, input, self.catalogue)))
        {
            test.0[at].inputs[input] = other;
        }
    }

    fn replace_input(&mut self, test: &mut Test, at: usize, input: usize) {
        let wanted = test.wanted(at, input, self.catalogue);
        let is_receiver = input == 0 && test.0[at].callable().is_some_and(|it| self.catalogue.callables[it].receiver);
        let is_null = !is_receiver && self.catalogue.types[wanted].nullable && self.chance(0.1);
        let (made, at) = test.inserting(at, |head| {
            let null = is_null.then(|| head.push(Statement::leaf(Form::Null, wanted)));
            (null.or_else(|| self.provide(head, wanted, is_receiver, 0)), head.len())
        });
        test.0[at].inputs[input] = made.unwrap_or(test.0[at].inputs[input]);
    }

    /// Another callable takes its place, with those of its inputs that fit.
    fn replace_call(&mut self, test: &mut Test, at: usize, id: CallableId) {
        let (catalogue, old) = (self.catalogue, test.0[at].clone());
        let is_used = test.0[at..].iter().any(|it| it.inputs.contains(&at));
        let receiver = old.inputs.first().filter(|_| catalogue.callables[id].receiver).and_then(|&it| test.0[it].kind);
        let others = match (old.kind.filter(|_| is_used), receiver) {
            (Some(kind), _) => &catalogue.makers[kind],
            (None, Some(kind)) => &catalogue.users[kind],
            (None, None) => &catalogue.entries,
        };
        if let Some(other) = self.pick(others) {
            self.recall(test, at, other);
        }
    }

    /// Makes the statement a call of `id`, whose result has to fit whatever uses it.
    pub fn recall(&mut self, test: &mut Test, at: usize, id: CallableId) {
        let (catalogue, callable, mut spare) =
            (self.catalogue, &self.catalogue.callables[id], test.0[at].inputs.clone());
        let (inputs, at) = test.inserting(at, |head| {
            let inputs = callable.parameters.iter().enumerate().map(|(input, &wanted)| {
                let is_receiver = callable.receiver && input == 0;
                let fits = |&it: &usize| head.0[it].kind.is_some_and(|kind| catalogue.fits(kind, wanted));
                let kept = spare.iter().position(fits).map(|place| spare.remove(place));
                kept.or_else(|| self.provide(head, wanted, is_receiver, 0))
            });
            (inputs.collect::<Option<_>>(), head.len())
        });
        if let Some(inputs) = inputs {
            test.0[at] = Statement { form: Form::Call(id), kind: callable.result, inputs };
        }
    }

    /// The start of one test and the end of another, each cut at the same share of its length. What the end needs is
    /// taken from the start, or else copied along.
    pub fn cross(&mut self, first: &Test, second: &Test, share: f64) -> Test {
        let cut = |test: &Test| (share * test.len() as f64).round() as usize;
        let (mut child, mut places) = (Test(first.0[..cut(first)].to_vec()), vec![None; second.len()]);
        (cut(second)..second.len()).for_each(|at| _ = self.carry(second, at, &mut child, &mut places));
        child.pruned()
    }

    fn carry(&mut self, from: &Test, at: usize, child: &mut Test, places: &mut [Option<usize>]) -> usize {
        let mut statement = from.0[at].clone();
        for input in &mut statement.inputs {
            let object =
                from.0[*input].kind.filter(|_| places[*input].is_none() && from.0[*input].is_mutable(self.catalogue));
            let stand_in = object.and_then(|kind| self.pick(&self.fitting(child, child.len(), kind)));
            let place = places[*input].or(stand_in).unwrap_or_else(|| self.carry(from, *input, child, places));
            places[std::mem::replace(input, place)] = Some(place);
        }
        *places[at].insert(child.push(statement))
    }
}
