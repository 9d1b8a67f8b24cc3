//! Replays of a query set, and the run that makes one with a simulated cache.

use super::judge::{Judge, Queries};
use super::memo::{PairScores, Vectors};
use super::set::QuerySet;
use super::simulate::{Decision, Simulation};
use super::strategy::{Preset, Strategy};
use crate::engine::Result;
use crate::engine::error::refuse;
use crate::engine::model::{Info, PairScorer};
use crate::engine::progress::Progress;
use crate::engine::report::grouped;
use crate::engine::run::{Outcome, flag, free_name, settle_name};
use crate::engine::store::{Workspace, json, to_json};
use rusqlite::params;
use serde::{Deserialize, Serialize};

/// The cost of a replay grows with the square of this.
pub const MAX_QUERIES: usize = 500_000;

/// A cache that was simulated here, and so can be replayed at other thresholds.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Simulated {
    pub strategy: Strategy,
    pub threshold: f64,
    pub embedder: Info,
    pub scorer: Option<Info>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Facts {
    pub description: String,
    /// `None` for a real cache.
    pub simulated: Option<Simulated>,
    /// The places of the queries that were longer than the encoder reads, in order.
    pub cut: Vec<u32>,
}

#[derive(Clone, Debug)]
pub struct Replay {
    pub id: i64,
    pub run: i64,
    pub name: String,
    pub facts: Facts,
}

impl Replay {
    /// Oldest first.
    pub fn all(workspace: &Workspace, set: &QuerySet) -> Result<Vec<Self>> {
        workspace.rows("SELECT id, run, name, facts FROM replays WHERE query_set = ? ORDER BY id", [set.id], |row| {
            Ok(Self { id: row.get(0)?, run: row.get(1)?, name: row.get(2)?, facts: json(row, 3)? })
        })
    }

    /// The one with this name, or the newest.
    pub fn find(workspace: &Workspace, set: &QuerySet, name: Option<&str>) -> Result<Self> {
        let all = Self::all(workspace, set)?;
        match all.iter().rfind(|replay| name.is_none_or(|name| replay.name.eq_ignore_ascii_case(name.trim()))) {
            Some(replay) => Ok(replay.clone()),
            None if all.is_empty() => {
                refuse!("{} has not been replayed yet; `testloom cache replay` does that", set.name)
            }
            None => {
                let names: Vec<_> = all.iter().map(|replay| &*replay.name).collect();
                refuse!("{} has no replay called {:?}; it has {}", set.name, name.unwrap_or_default(), names.join(", "))
            }
        }
    }

    /// Checks a name that the user gave, or chooses a free one that begins as `usual`.
    pub fn settle_name(workspace: &Workspace, set: &QuerySet, name: &mut Option<String>, usual: &str) -> Result<()> {
        settle_name(
            name,
            usual,
            &Self::all(workspace, set)?.into_iter().map(|it| it.name).collect::<Vec<_>>(),
            "replay",
        )
    }

    /// Stores a decision for each query, unless this run stored them before it was interrupted.
    pub fn save(
        workspace: &Workspace,
        run: i64,
        set: &QuerySet,
        name: &str,
        facts: &Facts,
        decisions: &[Decision],
    ) -> Result<Self> {
        if let Some(saved) = Self::all(workspace, set)?.into_iter().find(|replay| replay.run == run) {
            return Ok(saved);
        }
        let name = workspace.write(|db| {
            let name = free_name(name, &Self::all(workspace, set)?.into_iter().map(|it| it.name).collect::<Vec<_>>());
            let values = params![run, set.id, name, to_json(facts)?, to_json(&decisions)?];
            db.execute("INSERT INTO replays VALUES (NULL, ?, ?, ?, ?, ?)", values)?;
            Ok(name)
        })?;
        Self::find(workspace, set, Some(&name))
    }

    /// By the places of the queries.
    pub fn decisions(&self, workspace: &Workspace) -> Result<Vec<Decision>> {
        Ok(workspace.db().query_row("SELECT decisions FROM replays WHERE id = ?", [self.id], |row| json(row, 0))?)
    }

    pub fn simulated(&self) -> Result<&Simulated> {
        match &self.facts.simulated {
            Some(simulated) => Ok(simulated),
            None => refuse!(
                "{} is a real cache, which tells no scores; replay the set with a model to try thresholds",
                self.name
            ),
        }
    }

    /// Its counts, by the majority's verdicts.
    pub fn outcome(&self, workspace: &Workspace, set: &QuerySet, queries: &Queries) -> Result<Outcome> {
        let counts = Judge::load(workspace, queries, None)?.counts(&self.decisions(workspace)?);
        let mut figures = super::tables::replays([(self, counts)]).to_json()[0].take();
        figures["set"] = set.name.as_str().into();
        let [correct, incorrect, rightly, wrongly, unjudged, _] = counts.0.map(grouped);
        let mut message = format!(
            "{} on {} ({}):\n  hits    {correct} correct, {incorrect} incorrect\n  misses  {rightly} correct, {wrongly} incorrect",
            self.name, set.name, self.facts.description
        );
        if set.facts.ungrouped > 0 {
            message += &format!(
                "\n{} of the queries have no group, and {unjudged} of the hits await a label.",
                grouped(set.facts.ungrouped)
            );
        }
        if let Some(&first) = self.facts.cut.first() {
            let (cut, first) = (grouped(self.facts.cut.len()), &queries.all[first as usize].source);
            message += &format!("\n{cut} of the queries were cut at the encoder's limit; the first is from {first}.");
        }
        Ok(Outcome { inputs: set.hash.clone(), figures, message })
    }
}

impl Simulated {
    /// For each order of the queries, the decisions at each threshold.
    pub(super) fn run(
        &self,
        workspace: &Workspace,
        (queries, vectors): (&Queries, &Vectors),
        (orders, thresholds): (&[Vec<u32>], &[f64]),
        loaded: Option<Box<dyn PairScorer>>,
        progress: &Progress,
    ) -> Result<Vec<Vec<Vec<Decision>>>> {
        let (Strategy { capacity, top_k, .. }, choice) = (self.strategy.clone(), self.strategy.scorer_choice());
        let simulation = Simulation { vectors, identities: &queries.identities, capacity, top_k };
        let mut scores = choice
            .as_ref()
            .zip(self.scorer.as_ref())
            .map(|(choice, info)| PairScores::new(workspace, &queries.all, choice, info, loaded));
        let part = &progress.part(1.0 / orders.len() as f64);
        progress.set_activity("Replaying");
        let run = |order: &Vec<u32>| match &mut scores {
            Some(scores) => {
                simulation.run(order, thresholds, Some(&mut |query, entries| scores.score(query, entries, part)), part)
            }
            None => simulation.run(order, thresholds, None, part),
        };
        let decisions = orders.iter().map(run).collect();
        scores.as_mut().map(PairScores::save).transpose()?;
        decisions
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReplayRequest {
    /// The one used last unless given.
    pub set: Option<String>,
    pub name: Option<String>,
    pub strategy: Strategy,
    pub threshold: f64,
}

impl Default for ReplayRequest {
    /// The threshold is the VaryGen paper's.
    fn default() -> Self {
        Self { set: None, name: None, strategy: Strategy::of(Preset::default()), threshold: 0.9 }
    }
}

impl ReplayRequest {
    pub fn arguments(&self) -> Vec<String> {
        let named = [flag("set", self.set.as_ref()), flag("name", self.name.as_ref())].concat();
        [
            vec!["cache".into(), "replay".into()],
            named,
            self.strategy.arguments(),
            flag("threshold", Some(self.threshold)),
        ]
        .concat()
    }

    pub fn check(&self) -> Result<()> {
        if !self.threshold.is_finite() || (self.strategy.scorer.is_none() && self.threshold.abs() > 1.0) {
            refuse!("a threshold on the cosine is a number from -1 to 1, such as 0.9");
        }
        Ok(())
    }

    pub fn settle(&mut self, workspace: &Workspace) -> Result<()> {
        self.check()?;
        self.strategy.settle()?;
        let set = QuerySet::find(workspace, self.set.as_deref())?;
        if set.facts.queries > MAX_QUERIES {
            refuse!(
                "{} has {} queries, and a replay takes at most {}; import a part of the log",
                set.name,
                grouped(set.facts.queries),
                grouped(MAX_QUERIES)
            );
        }
        let deciding = self.strategy.scorer_choice().unwrap_or(self.strategy.model.clone());
        Replay::settle_name(workspace, &set, &mut self.name, &format!("{}@{}", deciding.short_name(), self.threshold))?;
        self.set = Some(set.name);
        Ok(())
    }

    pub fn carry_out(&self, workspace: &Workspace, run: i64, progress: &Progress) -> Result<Outcome> {
        let set = QuerySet::find(workspace, self.set.as_deref())?;
        let (queries, strategy) = (&Queries::new(set.queries(workspace)?), self.strategy.clone());
        let (embedder, scorer) =
            (strategy.model.embedder(progress)?, strategy.scorer_choice().map(|it| it.scorer(progress)).transpose()?);
        let share = if scorer.is_some() { 0.3 } else { 0.85 };
        Vectors::store(workspace, &*embedder, &queries.all, &progress.part(share))?;
        let vectors = &Vectors::load(workspace, embedder.info(), &queries.all)?;
        let description = format!("{}, at {}", strategy.describe(), self.threshold);
        let simulated = Simulated {
            strategy,
            threshold: self.threshold,
            embedder: embedder.info().clone(),
            scorer: scorer.as_ref().map(|it| it.info().clone()),
        };
        let order: Vec<_> = (0..queries.all.len() as u32).collect();
        let cut = order.iter().copied().filter(|&at| vectors.cut[at as usize]).collect();
        let decisions = simulated.run(
            workspace,
            (queries, vectors),
            (&[order], &[self.threshold]),
            scorer,
            &progress.part(1.0 - share),
        )?;
        let facts = Facts { description, simulated: Some(simulated), cut };
        Replay::save(workspace, run, &set, self.name.as_deref().unwrap_or_default(), &facts, &decisions[0][0])?
            .outcome(workspace, &set, queries)
    }
}
