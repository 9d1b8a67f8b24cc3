//! The many-objective search: MOSA (Panichella, Kifetew and Tonella, 2015), DynaMOSA (2018), and our aimed breeding.

mod archive;
mod breed;
mod rank;
mod restraint;
mod scouts;

pub use archive::Archive;
pub use restraint::Restraint;

use super::bits::Bits;
use super::catalogue::{CallableId, Catalogue, Role};
use super::execution::{Execution, Executor, Order};
use super::goals::Goals;
use super::recipe::Preset;
use super::test::{Form, Test};
use super::vary::Pool;
use crate::engine::Result;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use scouts::Scouts;
use std::rc::Rc;

pub const POPULATION: usize = 50;
/// An uninterpreted statement, or an argument of an unlikely type, counts as so much more to read. So a test has one
/// only where it needs one.
const ODD: usize = 40;

/// A test, with the number of the hint that it is or descends from.
#[derive(Clone)]
pub struct Candidate {
    pub test: Test,
    pub hint: Option<usize>,
    /// It is the hint as it came.
    pub is_original: bool,
}

pub struct Individual {
    pub candidate: Candidate,
    pub execution: Execution,
    pub size: usize,
}

/// A goal that is newly covered, and the test that did it.
pub type Gain = (usize, Rc<Individual>);

pub struct Evolution<'a> {
    pub catalogue: Catalogue,
    pub goals: &'a Goals,
    pub pool: Pool,
    pub random: ChaCha8Rng,
    pub archive: Archive,
    pub restraint: Restraint,
    pub executions: u64,
    preset: Preset,
    population: Vec<Rc<Individual>>,
    /// Those that have been run since the last selection.
    newcomers: Vec<Rc<Individual>>,
    scouts: Scouts,
    targets: Vec<usize>,
    wanted: String,
    /// For each unit, the entries that lead to it.
    ways: Vec<Vec<CallableId>>,
}

impl<'a> Evolution<'a> {
    /// The `given` goals are those that loading the subject reaches.
    pub fn new(catalogue: Catalogue, goals: &'a Goals, pool: Pool, given: Bits, preset: Preset, seed: u64) -> Self {
        let (restraint, executions, population, newcomers, scouts, targets, wanted, ways) = Default::default();
        let (random, archive) = (ChaCha8Rng::seed_from_u64(seed), Archive::new(goals, given));
        let mut evolution = Self {
            catalogue,
            goals,
            pool,
            random,
            archive,
            restraint,
            executions,
            preset,
            population,
            newcomers,
            scouts,
            targets,
            wanted,
            ways,
        };
        evolution.retarget();
        evolution
    }

    /// After the covered goals or the catalogue have changed.
    pub fn retarget(&mut self) {
        let dynamic = matches!(self.preset, Preset::Default | Preset::Dynamosa);
        self.targets = self.goals.targets(&self.archive.covered, dynamic);
        let is_guided = !matches!(self.preset, Preset::Random | Preset::ModelOnly);
        self.wanted = self.goals.wanted(if is_guided { &self.targets } else { &[] });
        self.ways = vec![Vec::new(); self.goals.units.len()];
        for &entry in &self.catalogue.entries {
            let unit = self.goals.unit_of(&self.catalogue.callables[entry]);
            unit.iter().flat_map(|&it| self.goals.reach[it].iter()).for_each(|unit| self.ways[unit].push(entry));
        }
    }

    /// Whether no goal is left that a test could reach.
    pub fn is_finished(&self) -> bool {
        self.goals.targets(&self.archive.covered, true).is_empty()
    }

    /// Runs the first of the candidates and perhaps more, and takes those from the list.
    pub fn run(&mut self, candidates: &mut Vec<Candidate>, executor: &mut dyn Executor) -> Result<Vec<Gain>> {
        candidates.iter_mut().for_each(|it| self.restraint.hold_back(&mut it.test, self.executions));
        let (wanted, steps) = (self.wanted.clone(), self.restraint.steps);
        let order = Order { wanted, steps, seed: self.random.random(), observes: false };
        let executions = executor.run(&candidates.iter().map(|it| &it.test).collect::<Vec<_>>(), &order)?;
        let mut gains = Vec::new();
        for (mut candidate, mut execution) in candidates.drain(..executions.len()).zip(executions) {
            self.executions += 1;
            self.restraint.note(&candidate.test, &execution, &self.catalogue);
            execution.settle(&mut candidate.test, &self.catalogue, self.goals);
            let is_odd = |&(value, wanted): &_| !self.catalogue.fits(value, wanted);
            let uninterpreted =
                candidate.test.0.iter().filter(|it| it.role(&self.catalogue) == Some(Role::Uninterpreted));
            let odd = candidate.test.arguments(&self.catalogue).filter(is_odd).count() + uninterpreted.count();
            let size = candidate.test.size() + ODD * odd;
            let individual = Rc::new(Individual { size, candidate, execution });
            let won = self.archive.offer(&individual);
            self.learn(&individual, !won.is_empty());
            gains.extend(won.into_iter().filter(|&it| it < self.goals.all.len()).map(|it| (it, individual.clone())));
            self.newcomers.push(individual);
        }
        if !gains.is_empty() {
            self.retarget();
        }
        Ok(gains)
    }

    fn learn(&mut self, individual: &Rc<Individual>, has_won: bool) {
        let Individual { candidate, execution, .. } = &**individual;
        if self.preset == Preset::Random {
            return;
        }
        if has_won {
            let pairs: Vec<_> = candidate.test.keeping(|at| at < execution.ran).arguments(&self.catalogue).collect();
            self.catalogue.admit(&pairs);
        }
        let operands = execution.misses.iter().filter_map(|it| it.operands.as_ref()).chain(&execution.operands);
        // Looking a value up in the pool costs more than a test's other bookkeeping.
        if self.executions < 1000 || self.executions.is_multiple_of(16) {
            operands.for_each(|it| self.pool.see(it, &mut self.random));
        }
        if self.preset == Preset::Default {
            for statement in candidate.test.0.iter().filter(|_| has_won || execution.novel.is_some()) {
                if let Form::Literal(value) = &statement.form {
                    self.pool.prove(value, &mut self.random);
                }
            }
            self.scouts.offer(individual, has_won, (self.goals, &self.targets), &mut self.random);
        }
    }

    /// Lets the newcomers compete with the population, and tells whether one that `is_wanted` got in.
    pub fn select(&mut self, is_wanted: impl Fn(&Candidate) -> bool) -> bool {
        let mut all = std::mem::take(&mut self.population);
        all.extend(self.newcomers.drain(..).filter(|it| !it.candidate.test.is_empty()));
        if !matches!(self.preset, Preset::Random | Preset::ModelOnly) {
            let scores: Vec<_> = all.iter().map(|it| self.scores(it)).collect();
            let sizes: Vec<_> = all.iter().map(|it| it.size).collect();
            self.population = rank::best(&scores, &sizes, POPULATION).into_iter().map(|at| all[at].clone()).collect();
        }
        self.population.iter().any(|it| is_wanted(&it.candidate))
    }

    fn scores(&self, individual: &Individual) -> Vec<f64> {
        let standing = self.goals.standing(&individual.execution);
        self.targets.iter().map(|&goal| self.goals.fitness(&standing, goal).0).collect()
    }
}
