//! Finished searches, by configuration and subject.

use super::comparison::Comparison;
use crate::engine::Result;
use crate::engine::error::refuse;
use crate::engine::report::listed;
use crate::engine::search::record::State;
use crate::engine::search::stored::Stored;
use std::collections::BTreeMap;
use std::sync::Arc;

/// More curves than this cannot be told apart.
const MOST_CURVES: usize = 8;

#[derive(Clone, Debug)]
pub struct Configuration {
    pub name: String,
    /// For each subject, the newest finished search of each seed.
    pub subjects: BTreeMap<String, Vec<Arc<Stored>>>,
}

impl Configuration {
    /// Of searches that come oldest first. The configuration that was used last comes first.
    pub fn all(searches: &[Arc<Stored>]) -> Vec<Self> {
        let mut all: Vec<Self> = Vec::new();
        for search in searches.iter().rev().filter(|it| it.record.state == State::Done) {
            let record = &search.record;
            let at = all.iter().position(|it| it.name == record.name).unwrap_or_else(|| {
                all.push(Self { name: record.name.clone(), subjects: BTreeMap::new() });
                all.len() - 1
            });
            let seeds = all[at].subjects.entry(record.subject.clone()).or_default();
            if seeds.iter().all(|it| it.record.seed != record.seed) {
                seeds.push(search.clone());
            }
        }
        all
    }

    /// The place of a name among `names`. A beginning that no other has is enough.
    pub fn find(names: &[&str], name: &str) -> Result<usize> {
        let start = name.trim().to_lowercase();
        let found: Vec<_> = (0..names.len()).filter(|&at| names[at].to_lowercase().starts_with(&start)).collect();
        match (names.iter().position(|it| *it == name), &found[..]) {
            (Some(at), _) | (None, &[at]) => Ok(at),
            (None, []) if names.is_empty() => {
                refuse!("nothing has been searched yet; `testloom search java` does that")
            }
            (None, []) => refuse!("no configuration is called {name:?}; there are {}", listed(names)),
            (None, _) => {
                let found: Vec<_> = found.iter().map(|&at| names[at]).collect();
                refuse!("{name:?} could be {}; give more of its name", listed(&found))
            }
        }
    }

    fn meets(&self, other: &Self) -> bool {
        self.name != other.name && self.subjects.keys().any(|subject| other.subjects.contains_key(subject))
    }
}

/// Some configurations, of which the first is compared with each of the others.
#[derive(Clone, Debug)]
pub struct Study {
    /// There is at least one.
    pub configurations: Vec<Configuration>,
}

impl Study {
    /// With fewer than two names, the newest configurations that share a subject make up a pair, and its peers follow.
    pub fn of(all: &[Configuration], names: &[String]) -> Result<Self> {
        let Some(newest) = all.iter().find(|it| all.iter().any(|other| it.meets(other))).or(all.first()) else {
            refuse!("no search has finished yet; `testloom search java` runs one")
        };
        let known: Vec<_> = all.iter().map(|it| it.name.as_str()).collect();
        let mut chosen: Vec<&Configuration> = Vec::new();
        for name in names {
            match &all[Configuration::find(&known, name)?] {
                it if chosen.iter().any(|other| other.name == it.name) => refuse!("{:?} is named twice", it.name),
                it => chosen.push(it),
            }
        }
        if names.len() < 2 {
            let first = chosen.pop().unwrap_or(newest);
            chosen.extend([first].into_iter().chain(all.iter().find(|other| first.meets(other))));
        }
        let study = Self { configurations: chosen.into_iter().cloned().collect() };
        Ok(if names.len() < 2 { study.with_peers(all) } else { study })
    }

    /// Adds the configurations that have searched all its subjects too.
    pub fn with_peers(mut self, all: &[Configuration]) -> Self {
        let subjects = self.subjects();
        let is_peer = |it: &&Configuration| {
            let is_new = self.configurations.iter().all(|other| other.name != it.name);
            is_new && !subjects.is_empty() && subjects.iter().all(|subject| it.subjects.contains_key(*subject))
        };
        let room = MOST_CURVES.saturating_sub(self.configurations.len());
        let peers: Vec<_> = all.iter().filter(is_peer).take(room).cloned().collect();
        self.configurations.extend(peers);
        self
    }

    /// Those that every configuration has searched.
    pub fn subjects(&self) -> Vec<&str> {
        let is_shared = |subject: &&String| self.configurations.iter().all(|it| it.subjects.contains_key(*subject));
        self.configurations[0].subjects.keys().filter(is_shared).map(String::as_str).collect()
    }

    pub fn comparisons(&self) -> impl Iterator<Item = Comparison> {
        self.configurations[1..].iter().map(|other| Comparison::of(&self.configurations[0], other))
    }
}
