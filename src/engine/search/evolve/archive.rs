//! The best test of each goal that is covered: one that raises nothing if there is one, and then the shortest.

use super::Individual;
use crate::engine::search::bits::Bits;
use crate::engine::search::goals::Goals;
use std::rc::Rc;

pub struct Archive {
    pub covered: Bits,
    /// With whether the goal is reached only in a statement that throws.
    pub tests: Vec<Option<(bool, Rc<Individual>)>>,
}

impl Archive {
    pub fn new(goals: &Goals, mut covered: Bits) -> Self {
        covered.truncate(goals.all.len());
        Self { covered, tests: vec![None; goals.all.len() + goals.units.len()] }
    }

    /// Gives the goals that are new.
    pub fn offer(&mut self, individual: &Rc<Individual>) -> Vec<usize> {
        let execution = &individual.execution;
        let reached = execution.clean.iter().map(|it| (it, false)).chain(execution.last.iter().map(|it| (it, true)));
        let mut won = Vec::new();
        for (goal, throws) in reached {
            if self.tests[goal].as_ref().is_none_or(|(threw, kept)| (throws, individual.size) < (*threw, kept.size)) {
                self.tests[goal] = Some((throws, individual.clone()));
                won.extend(self.covered.add(goal).then_some(goal));
            }
        }
        won
    }
}
