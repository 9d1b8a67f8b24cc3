//! Regression assertions: what each call gave, and what its objects say of themselves, wherever that is always so.

use super::{Case, Polisher};
use crate::engine::Result;
use crate::engine::search::catalogue::{Catalogue, Role};
use crate::engine::search::execution::{Execution, Seen, World};
use crate::engine::search::goals::Goals;
use crate::engine::search::test::{Form, Statement, Test};
use rustc_hash::FxHashMap;

const MOST_OBSERVERS: usize = 4;
const MOST_OBJECTS: usize = 3;
const MOST_RETRIES: usize = 20;

/// With every observer of what its last call gave and was given.
fn with_observers(test: &Test, catalogue: &Catalogue) -> Test {
    let (mut whole, last) = (test.clone(), test.len() - 1);
    let mut objects: Vec<_> = [last].into_iter().chain(test.0[last].inputs.iter().copied()).collect();
    // A constant, or an argument that is only read, tells nothing of the call.
    let gives = test.0[last].kind.is_some();
    let callable = test.0[last].callable().map(|it| &catalogue.callables[it]);
    let receiver = callable.filter(|it| it.receiver && !it.only_reads).map(|_| test.0[last].inputs[0]);
    objects.retain(|&at| test.0[at].is_mutable(catalogue) && (at == last || Some(at) == receiver || !gives));
    objects.dedup();
    for (object, kind) in objects.into_iter().take(MOST_OBJECTS).filter_map(|at| Some((at, test.0[at].kind?))) {
        let repeats = |observer: usize| {
            let is_same = |it: usize| catalogue.callables[it].template == catalogue.callables[observer].template;
            test.0[last].inputs == [object] && test.0[last].callable().is_some_and(is_same)
        };
        for observer in catalogue.observers(kind).filter(|&it| !repeats(it)) {
            whole.push(Statement {
                form: Form::Call(observer),
                kind: catalogue.callables[observer].result,
                inputs: vec![object],
            });
        }
    }
    whole
}

impl Polisher<'_, '_> {
    pub(super) fn observed(&mut self, tests: Vec<Test>) -> Result<(Vec<Case>, usize)> {
        self.executor.enter(World::Usual);
        let tests = self.with_sound_observers(tests)?;
        let (forwards, backwards): (Vec<_>, Vec<_>) = (tests.iter().collect(), tests.iter().rev().collect());
        let first = self.run(&forwards, true)?;
        let mut others = vec![self.run(&backwards, true)?];
        self.executor.enter(World::Foreign);
        others.push(self.run(&backwards, true)?);
        others.iter_mut().for_each(|it| it.reverse());
        let (mut cases, mut unstable) = (Vec::new(), 0);
        for (number, (test, execution)) in tests.iter().zip(first).enumerate() {
            let others: Vec<_> = others.iter().map(|it| &it[number]).collect();
            let differs = others.iter().any(|it| (it.ran, &it.thrown) != (execution.ran, &execution.thrown))
                || execution.ran + usize::from(execution.thrown.is_some()) != test.len();
            let stop = others.iter().copied().chain([&execution]).find_map(|it| it.stop.as_deref());
            let is_luck = execution.thrown.is_some() && execution.unsteady.is_some();
            if let Some(reason) =
                stop.or((differs || is_luck).then_some("what it throws depends on the day, the place or chance"))
            {
                self.evolution.restraint.withhold(reason, || test.clone());
                continue;
            }
            let check = |(at, statement): (usize, &Statement)| {
                let role = statement.role(&self.evolution.catalogue).filter(|_| statement.kind.is_some())?;
                let is_told = matches!(role, Role::Target | Role::Observer)
                    || (role == Role::Modifier && !statement.is_mutable(&self.evolution.catalogue));
                let seen = execution
                    .values
                    .get(at)
                    .filter(|_| at < execution.ran)
                    .filter(|_| is_told || at + 1 == test.len())?;
                let holds = execution.unsteady.is_none_or(|from| at < from)
                    && others.iter().all(|it| it.values.get(at) == Some(seen));
                unstable += usize::from(!holds);
                holds.then(|| seen.clone())
            };
            let checks = test.0.iter().enumerate().map(check).collect();
            let message = execution.values.get(execution.ran).map(|it| it.text.clone()).unwrap_or_default();
            let Execution { thrown, changed, mut clean, last, .. } = execution;
            clean.add_all(&last);
            cases.push(Case {
                test: test.clone(),
                thrown,
                message,
                aim: String::new(),
                checks,
                changed,
                reached: clean,
            });
        }
        keep_telling_observers(&mut cases, &self.evolution.catalogue);
        name_aims(&mut cases, self.evolution.goals);
        Ok((cases, unstable))
    }

    /// An observer that throws, or is stopped, is taken out.
    fn with_sound_observers(&mut self, plain: Vec<Test>) -> Result<Vec<Test>> {
        let ends = self.run(&plain.iter().collect::<Vec<_>>(), true)?;
        let mut tests: Vec<_> = plain.iter().map(|it| with_observers(it, &self.evolution.catalogue)).collect();
        let mut open: Vec<_> = (0..tests.len()).collect();
        for at in open.extract_if(.., |&mut at| ends[at].ran < plain[at].len() || ends[at].stop.is_some()) {
            tests[at] = plain[at].clone();
        }
        for _ in 0..MOST_RETRIES {
            let executions = self.run(&open.iter().map(|&at| &tests[at]).collect::<Vec<_>>(), true)?;
            let failures =
                open.iter().zip(executions).filter(|(at, it)| it.ran < tests[**at].len() || it.stop.is_some());
            let failures: Vec<_> = failures.map(|(&at, it)| (at, it)).collect();
            open.clear();
            for (at, execution) in failures {
                let failed =
                    tests[at].0.get(execution.ran).filter(|_| execution.ran >= plain[at].len() && execution.cost == 0);
                // Null has no observers at all.
                let is_null =
                    |it: &Statement| execution.values.get(it.inputs[0]).is_some_and(|seen| seen.kind == "null");
                tests[at] = match failed {
                    Some(failed) if is_null(failed) => {
                        tests[at].keeping(|it| it < execution.ran || tests[at].0[it].inputs != failed.inputs)
                    }
                    Some(_) => tests[at].keeping(|it| it != execution.ran),
                    None => plain[at].clone(),
                };
                open.extend((tests[at].len() > plain[at].len()).then_some(at));
            }
        }
        open.into_iter().for_each(|at| tests[at] = plain[at].clone());
        Ok(tests)
    }
}

/// Of each test's observers, those stay whose values are the rarest in the suite.
fn keep_telling_observers(cases: &mut [Case], catalogue: &Catalogue) {
    let observations = |case: &Case| -> Vec<(usize, (Option<usize>, Seen))> {
        let all = case
            .test
            .0
            .iter()
            .zip(&case.checks)
            .enumerate()
            .filter(|(_, it)| it.0.role(catalogue) == Some(Role::Observer));
        all.filter_map(|(at, (statement, seen))| {
            Some((at, (statement.callable(), seen.clone().filter(|it| it.kind != "object")?)))
        })
        .collect()
    };
    let mut counts = FxHashMap::<_, usize>::default();
    cases.iter().flat_map(observations).for_each(|(_, observation)| *counts.entry(observation).or_default() += 1);
    for case in cases {
        let mut telling = observations(case);
        telling.sort_by_key(|(_, observation)| counts[observation]);
        telling.truncate(MOST_OBSERVERS);
        let roles: Vec<_> = case.test.0.iter().map(|it| it.role(catalogue)).collect();
        case.retain(|at| roles[at] != Some(Role::Observer) || telling.iter().any(|it| it.0 == at));
    }
}

fn name_aims(cases: &mut [Case], goals: &Goals) {
    let mut holders = vec![0; goals.all.len()];
    let reached = |case: &Case| case.reached.iter().filter(|&it| it < goals.all.len()).collect::<Vec<_>>();
    cases.iter().flat_map(reached).for_each(|goal| holders[goal] += 1);
    for case in cases {
        let own = reached(case).into_iter().filter(|&it| holders[it] == 1).max_by_key(|&it| goals.depth(it));
        case.aim = own.map(|it| goals.units[goals.all[it].unit].name.clone()).unwrap_or_default();
    }
}
