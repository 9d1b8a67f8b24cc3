//! One small test for each goal that no earlier test covers.

use super::Polisher;
use crate::engine::Result;
use crate::engine::search::bits::Bits;
use crate::engine::search::catalogue::{Callable, CallableId, Catalogue, Role, Shape};
use crate::engine::search::execution::Execution;
use crate::engine::search::test::{Form, Statement, Test, Value};

const MOST_ROUNDS: usize = 60;
/// So many simpler tests are tried at a time, the smallest first.
const BATCH: usize = 12;
/// The milliseconds that stopped tests may cost, after which the rest stay as they are.
const MOST_COST: u64 = 20_000;

/// A goal, and whether it is enough to reach it in a statement that throws.
type Duty = (usize, bool);

fn meets(execution: &Execution, (goal, throws): Duty) -> bool {
    execution.clean.has(goal) || (throws && execution.last.has(goal))
}

impl Polisher<'_, '_> {
    pub(super) fn minimal_suite(&mut self) -> Result<Vec<Test>> {
        let goals = self.evolution.goals;
        let archived = self.evolution.archive.tests.iter().enumerate();
        let mut archived: Vec<_> =
            archived.filter_map(|(goal, it)| it.clone().map(|it| ((goal, it.0), it.1))).collect();
        // The test of a deep goal covers those on the way.
        archived.sort_by_key(|((goal, _), _)| std::cmp::Reverse(goals.depth(*goal)));
        let (mut suite, mut cost) = (Vec::<(Test, Execution)>::new(), 0);
        for (duty, individual) in &archived {
            if !suite.iter().any(|it| meets(&it.1, *duty)) {
                suite.extend(self.minimal(&individual.candidate.test, *duty, &mut cost)?);
            }
        }
        let duties = |execution| archived.iter().filter(move |it| meets(execution, it.0)).map(|it| it.0.0).collect();
        let duties: Vec<Bits> = suite.iter().map(|it| duties(&it.1)).collect();
        let mut holders = vec![0; self.evolution.archive.tests.len()];
        duties.iter().flat_map(Bits::iter).for_each(|goal| holders[goal] += 1);
        let mut is_needed = |duties: &Bits| {
            let is_needed = duties.iter().any(|goal| holders[goal] == 1);
            duties.iter().for_each(|goal| holders[goal] -= usize::from(!is_needed));
            is_needed
        };
        Ok(suite.iter().zip(&duties).filter(|it| is_needed(it.1)).map(|it| it.0.0.clone()).collect())
    }

    /// `None` if the test does not meet its duty again.
    fn minimal(&mut self, test: &Test, duty: Duty, cost: &mut u64) -> Result<Option<(Test, Execution)>> {
        let mut best = self.first_that_meets(vec![test.clone()], duty, cost)?;
        for _ in 0..MOST_ROUNDS {
            let Some((test, _)) = best.as_ref().filter(|_| *cost < MOST_COST) else { break };
            let (mut simpler, size) = (simpler(test, &self.evolution.catalogue), test.size());
            simpler.retain(|it| it.size() < size && !it.is_empty());
            simpler.sort_by_cached_key(Test::size);
            simpler.dedup();
            match self.first_that_meets(simpler, duty, cost)? {
                Some(found) => best = Some(found),
                None => break,
            }
        }
        Ok(best)
    }

    fn first_that_meets(&mut self, tests: Vec<Test>, duty: Duty, cost: &mut u64) -> Result<Option<(Test, Execution)>> {
        for batch in tests.chunks(BATCH) {
            for (test, mut execution) in batch.iter().zip(self.run(&batch.iter().collect::<Vec<_>>(), false)?) {
                let mut test = test.clone();
                *cost += execution.cost.min(MOST_COST);
                // A throw after the goal is no part of this test.
                execution.thrown.take_if(|_| execution.clean.has(duty.0) || !duty.1);
                execution.settle(&mut test, &self.evolution.catalogue, self.evolution.goals);
                if meets(&execution, duty) {
                    return Ok(Some((test.pruned(), execution)));
                }
            }
            if *cost >= MOST_COST {
                break;
            }
        }
        Ok(None)
    }
}

fn simpler(test: &Test, catalogue: &Catalogue) -> Vec<Test> {
    let mut all = Vec::new();
    for (at, statement) in test.0.iter().enumerate() {
        let mut with = |change: &dyn Fn(&mut Test)| {
            let mut test = test.clone();
            change(&mut test);
            all.push(test.pruned());
        };
        match (&statement.form, statement.kind.map(|it| &catalogue.types[it])) {
            (Form::Literal(value), Some(kind)) => {
                plainer(value, kind.shape)
                    .iter()
                    .for_each(|it| with(&|test| test.0[at].form = Form::Literal(it.clone())));
            }
            (Form::Items, Some(kind)) => {
                for from in (0..statement.inputs.len()).step_by(kind.parts.len()) {
                    with(&|test| _ = test.0[at].inputs.drain(from..from + kind.parts.len()));
                }
            }
            (&Form::Call(id), _) => {
                for (other, inputs) in shorter_overloads(id, &statement.inputs, catalogue) {
                    let simpler = Statement { form: Form::Call(other), kind: statement.kind, inputs };
                    with(&|test| test.0[at] = simpler.clone());
                }
                let parameters = catalogue.callables[id].parameters.iter().enumerate();
                for (input, _) in parameters.filter(|it| catalogue.types[*it.1].odds.absent > 0.0) {
                    with(&|test| {
                        let absent = test.inserting(at, |head| head.push(Statement::ABSENT));
                        test.0[at + 1].inputs[input] = absent;
                    });
                }
                with(&|test| *test = test.slice(at, catalogue));
                with(&|test| *test = test.keeping(|it| it != at));
                // A link of a chain of calls can often be left out.
                let fits =
                    |input: &usize| test.0[*input].kind.zip(statement.kind).is_some_and(|(a, b)| catalogue.fits(a, b));
                for input in statement.inputs.iter().copied().filter(fits) {
                    with(&|test| {
                        test.0
                            .iter_mut()
                            .flat_map(|it| &mut it.inputs)
                            .filter(|it| **it == at)
                            .for_each(|it| *it = input);
                        *test = test.keeping(|it| it != at);
                    });
                }
            }
            _ => {}
        }
    }
    all
}

/// The callables of the same name and result that take only some of the inputs, each with those.
fn shorter_overloads(id: CallableId, inputs: &[usize], catalogue: &Catalogue) -> Vec<(CallableId, Vec<usize>)> {
    let own = &catalogue.callables[id];
    let is_like = |it: &Callable| {
        it.parameters.len() < inputs.len()
            && (&it.name, it.result, it.role, it.receiver) == (&own.name, own.result, own.role, own.receiver)
            && it.role != Role::Uninterpreted
    };
    let taken = |(other, callable): (CallableId, &Callable)| {
        let mut rest = own.parameters.iter().zip(inputs);
        let kept = callable.parameters.iter().map(|wanted| Some(*rest.find(|it| it.0 == wanted)?.1));
        Some((other, kept.collect::<Option<_>>()?))
    };
    catalogue.callables.iter().enumerate().filter(|it| is_like(it.1)).filter_map(taken).collect()
}

/// Zero and the empty text are not aimed for, since they hide most faults.
fn plainer(value: &Value, shape: Shape) -> Vec<Value> {
    match *value {
        Value::Whole(whole) if shape != Shape::Char && whole.unsigned_abs() >= 100 => {
            [2, 7, -3, whole / 1000, whole / 10].map(Value::Whole).into()
        }
        Value::Real(real) => [1.5, -2.5, real.round(), (real * 4.0).round() / 4.0].map(Value::Real).into(),
        Value::Text(ref text) => {
            let letters: Vec<_> = text.chars().collect();
            let with = |from: usize, to: usize, new: &[char]| {
                Value::Text(
                    [&letters[..from], new, &letters[to.min(letters.len())..]]
                        .concat()
                        .iter()
                        .collect::<String>()
                        .into(),
                )
            };
            let widths = std::iter::successors(Some(letters.len() / 2), |width| Some(width / 2));
            let widths = widths.take_while(|&width| width > letters.len() / 48);
            let cuts = widths.flat_map(|width| (0..letters.len()).step_by(width).map(move |from| (from, from + width)));
            let odd = (0..letters.len()).filter(|&at| !matches!(letters[at], ' '..='~')).take(8);
            cuts.map(|(from, to)| with(from, to, &[])).chain(odd.map(|at| with(at, at + 1, &['a']))).collect()
        }
        _ => Vec::new(),
    }
}
