//! The tests that aimed breeding starts from: two for each target, and those that found a new path.

use super::Individual;
use crate::engine::search::execution::Operands;
use crate::engine::search::goals::Goals;
use rand::Rng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;
use std::rc::Rc;

const MOST_FINDERS: usize = 3000;
/// After so many tries in vain, a target's second scout gives way to any other test that comes near.
const PATIENCE: u32 = 60;
/// By so much may a test grow and still take the place of an equal one, which lets the search cross level ground.
const DRIFT: usize = 6;

/// A test, with the statement that matters and what it compared.
#[derive(Clone)]
pub struct Lead {
    pub individual: Rc<Individual>,
    pub statement: usize,
    pub operands: Option<Operands>,
}

#[derive(Clone, Default)]
struct Post {
    /// The best so far, and one that starts afresh whenever it is stuck. Each has its fitness.
    scouts: [Option<(f64, Lead)>; 2],
    /// The tries since each came nearer.
    tries: [u32; 2],
}

#[derive(Default)]
pub struct Scouts {
    posts: Vec<Post>,
    finders: Vec<Lead>,
}

impl Scouts {
    pub fn offer(
        &mut self,
        individual: &Rc<Individual>,
        has_won: bool,
        (goals, targets): (&Goals, &[usize]),
        random: &mut ChaCha8Rng,
    ) {
        let (execution, Some(last)) = (&individual.execution, individual.candidate.test.len().checked_sub(1)) else {
            return;
        };
        self.posts.resize(goals.all.len(), Post::default());
        if let Some(statement) = execution.novel.or(has_won.then_some(last)) {
            let lead = Lead { individual: individual.clone(), statement, operands: None };
            match self.finders.len() {
                MOST_FINDERS => self.finders[random.random_range(0..MOST_FINDERS)] = lead,
                _ => self.finders.push(lead),
            }
        }
        let standing = goals.standing(execution);
        for &goal in targets {
            let ((fitness, miss), post) = (goals.fitness(&standing, goal), &mut self.posts[goal]);
            for (scout, tries) in post.scouts.iter_mut().zip(&mut post.tries).filter(|_| fitness.is_finite()) {
                let (known, size) = scout.as_ref().map_or((f64::INFINITY, 0), |it| (it.0, it.1.individual.size));
                let drifts = || individual.size <= size || (individual.size <= size + DRIFT && random.random_bool(0.4));
                if fitness < known || (fitness == known && { drifts }()) {
                    *tries = if fitness < known { 0 } else { *tries };
                    let (statement, operands) = miss.map_or((last, None), |it| (it.statement, it.operands.clone()));
                    *scout = Some((fitness, Lead { individual: individual.clone(), statement, operands }));
                }
            }
        }
    }

    /// A target, the likelier the fewer tries it has had in vain, and a test that is near it if there is one.
    pub fn target(&mut self, targets: &[usize], random: &mut ChaCha8Rng) -> Option<(usize, Option<Lead>)> {
        let tries = |goal: usize| self.posts.get(goal).map_or(0, |it| it.tries[0]);
        let goal = (0..random.random_range(1..=3))
            .filter_map(|_| targets.choose(random).copied())
            .min_by_key(|&it| tries(it))?;
        let Some(post) = self.posts.get_mut(goal) else { return Some((goal, None)) };
        let which = usize::from(random.random_bool(0.5) && post.scouts[1].is_some());
        post.tries[which] += 1;
        let lead = post.scouts[which].as_ref().map(|it| it.1.clone());
        if post.tries[1] > PATIENCE {
            (post.scouts[1], post.tries[1]) = (None, 0);
        }
        Some((goal, lead))
    }

    /// The later finders are the likelier, since they have been tried less.
    pub fn finder(&self, random: &mut ChaCha8Rng) -> Option<Lead> {
        let last = self.finders.len().checked_sub(1)?;
        let mut lead = self.finders[random.random_range(0..=last).max(random.random_range(0..=last))].clone();
        let execution = &lead.individual.execution;
        let missed =
            execution.misses.iter().filter(|it| it.statement == lead.statement).filter_map(|it| it.operands.as_ref());
        lead.operands = missed.chain(&execution.operands).collect::<Vec<_>>().choose(random).map(|&it| it.clone());
        Some(lead)
    }
}
