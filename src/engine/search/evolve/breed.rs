//! Makes the next generation.

use super::scouts::Lead;
use super::{Candidate, Evolution, POPULATION};
use crate::engine::search::catalogue::CallableId;
use crate::engine::search::recipe::Preset;
use crate::engine::search::test::{Form, Test, Value};
use crate::engine::search::vary::Variation;
use rand::Rng;
use std::sync::Arc;

/// CodaMOSA's settings, which are Pynguin's.
const LONGEST: usize = 40;
const TOURNAMENT: usize = 5;
const CROSSOVER: f64 = 0.75;
const REUSE: f64 = 0.2;
/// Ours.
const AIMED_LONGEST: usize = 80;
const AIMED_REUSE: f64 = 0.45;

impl Candidate {
    fn child(&self, test: Test) -> Self {
        Self { test, hint: self.hint, is_original: false }
    }
}

impl Evolution<'_> {
    fn vary(&mut self) -> Variation<'_> {
        let reuse = if self.preset == Preset::Default { AIMED_REUSE } else { REUSE };
        Variation { catalogue: &self.catalogue, pool: &mut self.pool, random: &mut self.random, reuse }
    }

    pub fn breed(&mut self) -> Vec<Candidate> {
        let (parents, entries): (Vec<_>, _) = (self.population.clone(), self.catalogue.entries.clone());
        let parents: Vec<_> = parents.iter().map(|it| &it.candidate).collect();
        let mut children = Vec::new();
        while children.len() < POPULATION {
            match self.preset {
                Preset::Default => match self.random.random_range(0..20) {
                    0 if !parents.is_empty() => children.extend(self.mate(&parents, TOURNAMENT)),
                    0..=2 => children.push(self.fresh(&entries, 12)),
                    3..=8 => {
                        let finder = self.scouts.finder(&mut self.random);
                        children.push(self.follow(finder, &entries));
                    }
                    _ => children.push(self.aim(&entries)),
                },
                _ if parents.is_empty() => children.push(self.fresh(&entries, LONGEST)),
                _ => children.extend(self.mate(&parents, TOURNAMENT)),
            }
        }
        children.truncate(POPULATION);
        children
    }

    /// A generation from these tests alone.
    pub fn breed_from(&mut self, parents: &[Candidate]) -> Vec<Candidate> {
        let parents: Vec<_> = parents.iter().collect();
        (0..POPULATION / 2).filter(|_| !parents.is_empty()).flat_map(|_| self.mate(&parents, 1)).collect()
    }

    /// A call of `entry` in which one text is the given one.
    pub fn with_text(&mut self, entry: CallableId, text: &Arc<str>) -> Option<Test> {
        let (mut vary, mut test) = (self.vary(), Test::default());
        vary.call(&mut test, entry, None, 0)?;
        let at = vary.pick(&(0..test.len()).filter(|&at| test.0[at].text().is_some()).collect::<Vec<_>>())?;
        test.0[at].form = Form::Literal(Value::Text(text.clone()));
        Some(test)
    }

    fn fresh(&mut self, entries: &[CallableId], longest: usize) -> Candidate {
        let length = self.random.random_range(1..=longest);
        Candidate { test: self.vary().fresh(entries, length), hint: None, is_original: false }
    }

    /// The parents are in order of rank, so a tournament goes to the first that is drawn into it.
    fn mate(&mut self, parents: &[&Candidate], tournament: usize) -> [Candidate; 2] {
        let entries = self.catalogue.entries.clone();
        let mut vary = self.vary();
        let [a, b] = [(); 2].map(|()| parents[(0..tournament).map(|_| vary.below(parents.len())).min().unwrap_or(0)]);
        let share = vary.chance(CROSSOVER).then(|| vary.random.random());
        [(a, b), (b, a)].map(|(first, second)| {
            let crossed = share.map(|share| vary.cross(&first.test, &second.test, share));
            let start = crossed.filter(|it| it.len() <= LONGEST).unwrap_or_else(|| first.test.clone());
            let mutants = std::iter::repeat_with(|| {
                let mut test = start.clone();
                vary.mutate(&mut test, &entries);
                test.pruned()
            });
            let mutant = mutants.take(5).find(|it| *it != first.test && it.len() <= LONGEST.max(start.len()));
            Candidate {
                hint: first.hint.or(second.hint.filter(|_| share.is_some())),
                ..first.child(mutant.unwrap_or(start))
            }
        })
    }

    fn aim(&mut self, all: &[CallableId]) -> Candidate {
        let Some((goal, lead)) = self.scouts.target(&self.targets, &mut self.random) else {
            return self.fresh(all, 12);
        };
        let ways = self.ways[self.goals.all[goal].unit].clone();
        let lead = lead.filter(|_| self.random.random_bool(0.95));
        self.follow(lead, if ways.is_empty() { all } else { &ways })
    }

    fn follow(&mut self, lead: Option<Lead>, entries: &[CallableId]) -> Candidate {
        let Some(Lead { individual, statement, operands }) = lead else { return self.fresh(entries, 4) };
        let (parent, mut vary) = (&individual.candidate, self.vary());
        // What static state links to the statement is in no slice.
        let start = match vary.chance(0.9) {
            true => parent.test.slice(statement, vary.catalogue),
            false => parent.test.keeping(|at| at <= statement),
        };
        let mutants = std::iter::repeat_with(|| {
            let mut test = start.clone();
            vary.nudge(&mut test, operands.as_ref(), entries);
            if vary.chance(0.02) {
                let at = vary.below(test.len() + 1);
                test.inserting(at, |head| vary.extend(head, &vary.catalogue.entries));
            }
            test.pruned()
        });
        parent.child(
            mutants.take(3).find(|it| *it != start && it.len() <= AIMED_LONGEST.max(start.len())).unwrap_or(start),
        )
    }
}
