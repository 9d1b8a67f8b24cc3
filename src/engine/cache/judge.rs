//! Whether a cache's decisions were right: by a person's verdict on the pair of texts, or else by the groups.

use super::set::{Query, hit_key, hit_queries};
use super::simulate::Decision;
use crate::engine::Result;
use crate::engine::review::{Judgement, Standing};
use crate::engine::stats::share;
use crate::engine::store::Workspace;
use crate::engine::store::labels::{Kind, Label};
use rustc_hash::FxHashMap;
use strum::{Display, EnumCount, EnumString, IntoStaticStr, VariantArray};

/// For each query, a number that equal texts share, and one for its group if it has one.
pub struct Identities {
    pub texts: Vec<u32>,
    pub groups: Vec<Option<u32>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumCount, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Outcome {
    CorrectHit,
    IncorrectHit,
    CorrectMiss,
    IncorrectMiss,
    UnjudgedHit,
    UnjudgedMiss,
}

/// By [`Outcome`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Counts(pub [usize; Outcome::COUNT]);

impl Counts {
    pub fn of(self, outcome: Outcome) -> usize {
        self.0[outcome as usize]
    }

    pub fn total(self) -> usize {
        self.0.iter().sum()
    }

    pub fn judged_hits(self) -> usize {
        self.of(Outcome::CorrectHit) + self.of(Outcome::IncorrectHit)
    }

    pub fn hits(self) -> usize {
        self.judged_hits() + self.of(Outcome::UnjudgedHit)
    }

    /// Of all queries.
    pub fn hit_rate(self) -> Option<f64> {
        share(self.hits(), self.total())
    }

    /// Of the judged hits.
    pub fn wrong_hit_rate(self) -> Option<f64> {
        share(self.of(Outcome::IncorrectHit), self.judged_hits())
    }
}

impl FromIterator<Outcome> for Counts {
    fn from_iter<I: IntoIterator<Item = Outcome>>(outcomes: I) -> Self {
        let mut counts = Self::default();
        outcomes.into_iter().for_each(|outcome| counts.0[outcome as usize] += 1);
        counts
    }
}

/// A set's queries, ready to be judged.
pub struct Queries {
    pub all: Vec<Query>,
    pub identities: Identities,
    /// The first place of each text.
    places: FxHashMap<String, u32>,
}

impl Queries {
    pub fn new(all: Vec<Query>) -> Self {
        let (mut places, mut groups) = (FxHashMap::default(), FxHashMap::default());
        let identify = |(at, query): (u32, &Query)| {
            let group = (!query.group.is_empty()).then(|| *groups.entry(query.group.to_lowercase()).or_insert(at));
            (*places.entry(query.key()).or_insert(at), group)
        };
        let (texts, groups) = (0..).zip(&all).map(identify).unzip();
        Self { all, identities: Identities { texts, groups }, places }
    }

    /// The key that a label on this query's hit hangs on.
    pub fn hit_key(&self, query: usize, entry: u32) -> String {
        hit_key(&self.all[query].key(), &self.all[entry as usize].key())
    }
}

fn unordered(a: u32, b: u32) -> [u32; 2] {
    [a.min(b), a.max(b)]
}

/// The labels on pairs of one set's texts, as they were when this was loaded.
pub struct Judge<'a> {
    pub queries: &'a Queries,
    labels: FxHashMap<[u32; 2], (Standing, String)>,
}

impl<'a> Judge<'a> {
    /// With one labeller's verdicts, or the majority's.
    pub fn load(workspace: &Workspace, queries: &'a Queries, labeller: Option<&str>) -> Result<Self> {
        let mut by_pair = FxHashMap::<_, Vec<Label>>::default();
        for label in workspace.current_labels()?.into_iter().filter(|label| label.kind == Kind::Hit) {
            if let Some([Some(&a), Some(&b)]) =
                hit_queries(&label.key).map(|keys| keys.map(|key| queries.places.get(&key)))
            {
                by_pair.entry(unordered(a, b)).or_default().push(label);
            }
        }
        let judged = |(pair, labels): (_, Vec<Label>)| {
            let judgement = Judgement::of(&labels, labeller);
            (pair, (judgement.standing, judgement.note.into()))
        };
        Ok(Self { queries, labels: by_pair.into_iter().map(judged).collect() })
    }

    /// The verdict and the note on a pair.
    pub fn label(&self, query: usize, entry: u32) -> (Standing, &str) {
        let texts = &self.queries.identities.texts;
        self.labels
            .get(&unordered(texts[query], texts[entry as usize]))
            .map_or((Standing::Unlabelled, ""), |(standing, note)| (*standing, note))
    }

    pub fn outcome(&self, query: usize, decision: &Decision) -> Outcome {
        let groups = &self.queries.identities.groups;
        let Some(entry) = decision.entry.filter(|_| decision.hit) else {
            return match groups[query] {
                None => Outcome::UnjudgedMiss,
                Some(_) if decision.had_group => Outcome::IncorrectMiss,
                Some(_) => Outcome::CorrectMiss,
            };
        };
        let (own, other) = (&self.queries.all[query], &self.queries.all[entry as usize]);
        match (self.label(query, entry).0, groups[query].zip(groups[entry as usize])) {
            (Standing::Correct, _) => Outcome::CorrectHit,
            (Standing::Incorrect, _) => Outcome::IncorrectHit,
            (_, Some((own, other))) if own == other => Outcome::CorrectHit,
            (_, Some(_)) => Outcome::IncorrectHit,
            (_, None) if own.is_negative_of(other) || other.is_negative_of(own) => Outcome::IncorrectHit,
            (_, None) => Outcome::UnjudgedHit,
        }
    }

    pub fn outcomes(&self, decisions: &[Decision]) -> impl Iterator<Item = Outcome> {
        decisions.iter().enumerate().map(|(query, decision)| self.outcome(query, decision))
    }

    pub fn counts(&self, decisions: &[Decision]) -> Counts {
        self.outcomes(decisions).collect()
    }

    /// The places of a wrong hit and of a correct one that scores no higher, if there are such: no threshold
    /// separates the two. Of the wrong hits, one whose query was not `cut` is preferred.
    pub fn inversion(&self, decisions: &[Decision], cut: &[u32]) -> Option<[usize; 2]> {
        let scored = |wanted| {
            let places = self.outcomes(decisions).enumerate().filter(move |(_, outcome)| *outcome == wanted);
            places.filter_map(|(at, _)| Some((at, decisions[at].score?)))
        };
        let (correct, lowest) = scored(Outcome::CorrectHit).min_by(|a, b| a.1.total_cmp(&b.1))?;
        let is_whole = |at: usize| cut.binary_search(&(at as u32)).is_err();
        let above = scored(Outcome::IncorrectHit).filter(|(_, score)| *score >= lowest);
        let (wrong, _) = above.max_by(|a, b| is_whole(a.0).cmp(&is_whole(b.0)).then(a.1.total_cmp(&b.1)))?;
        Some([wrong, correct])
    }
}
