//! Chooses the callables that a model is asked about.

use crate::engine::search::catalogue::{CallableId, Role};
use crate::engine::search::evolve::Evolution;
use crate::engine::search::recipe::{Recipe, Targeting};
use crate::engine::search::test::Test;
use rand::Rng;
use rand::seq::IndexedRandom;

/// The weight of a method for which the search knows no object. A model seldom knows one either.
const FAR: f64 = 0.02;

#[derive(Clone, Debug, Default)]
pub struct Question {
    pub callable: CallableId,
    pub unit: usize,
    /// The goals that it could reach, which no test has, and which something covered leads to.
    pub missing: Vec<usize>,
    /// One of the search's tests, in the subject's language.
    pub example: Option<String>,
    pub replies: usize,
    pub seed: u64,
}

/// A round. As published, each query draws its own callable, and only a callable's own goals count towards its coverage.
/// Otherwise there is one, since its replies share the reading of the prompt, and what it calls counts too.
pub fn draw(evolution: &mut Evolution, recipe: &Recipe, show: &dyn Fn(&Evolution, &Test) -> String) -> Vec<Question> {
    let (goals, covered) = (evolution.goals, evolution.archive.covered.clone());
    let open = goals.targets(&covered, true);
    let mut callables: Vec<(CallableId, usize, f64)> = Vec::new();
    for (id, callable) in evolution.catalogue.callables.iter().enumerate().filter(|it| it.1.role == Role::Target) {
        let Some(unit) = goals.unit_of(callable).filter(|&unit| callables.iter().all(|it| it.1 != unit)) else {
            continue;
        };
        let counts = |of: usize| if recipe.is_published() { of == unit } else { goals.reach[unit].has(of) };
        let own = goals.all.iter().enumerate().filter(|(_, goal)| counts(goal.unit));
        let (missed, all) =
            own.fold((0.0, 0.0), |(missed, all), (at, _)| (missed + f64::from(!covered.has(at)), all + 1.0));
        let is_far = !recipe.is_published() && evolution.catalogue.cost(id).is_none();
        let weight = if recipe.targeting == Targeting::Random { 1.0 } else { missed / all };
        callables.push((id, unit, weight * if is_far { FAR } else { 1.0 }));
    }
    let mut round: Vec<Question> = Vec::new();
    for _ in 0..recipe.queries {
        let random = &mut evolution.random;
        let drawn = callables.choose_weighted(random, |it| it.2).ok().or_else(|| callables.choose(random));
        let Some(&(callable, unit, _)) = drawn else { break };
        if let Some(asked) = round.iter_mut().find(|it| it.unit == unit || !recipe.is_published()) {
            asked.replies += 1;
            continue;
        }
        let tests = &evolution.archive.tests;
        // Small models make up constructors, unless they are shown how to get an object.
        let needs_object = !recipe.is_published() && evolution.catalogue.callables[callable].receiver;
        let own = tests[goals.returned(unit)].as_ref().filter(|_| recipe.example || needs_object);
        let example = own.or(tests.iter().flatten().next().filter(|_| recipe.example));
        round.push(Question {
            callable,
            unit,
            missing: open.iter().copied().filter(|&it| goals.reach[unit].has(goals.all[it].unit)).collect(),
            example: example.map(|(_, it)| show(evolution, &it.candidate.test)),
            replies: 1,
            seed: evolution.random.random::<u32>().into(),
        });
    }
    round
}
