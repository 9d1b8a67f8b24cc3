//! Query sets, and the keys that labels on queries and hits hang on.

use super::rules::Rule;
use crate::engine::Result;
use crate::engine::error::refuse;
use crate::engine::report::count;
use crate::engine::run::{Outcome, free_name, settle_name};
use crate::engine::store::{Workspace, json, to_json};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rusqlite::params;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

const KEY_DIGITS: usize = 16;
pub const QUESTION: &str = "question";
pub const VARIATION: &str = "variation";
pub const MODEL_NEGATIVE: &str = "model-negative";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Query {
    pub text: String,
    /// Queries of one group may share an answer. It is empty when not known.
    pub group: String,
    pub answer: String,
    /// Such as `question`, `variation` or `negation`; results are broken down by it. A log may have none.
    pub kind: String,
    /// The question that it was made from.
    pub original: String,
    /// Where it came from, such as `line 3` or `handbook.md, passage 2`.
    pub source: String,
}

impl Query {
    /// It covers the text alone, so a label holds in every set and run.
    pub fn key(&self) -> String {
        format!("q{}", &blake3::hash(self.text.trim().as_bytes()).to_hex()[..KEY_DIGITS])
    }

    /// Whether it was made from `question` to need another answer.
    pub fn is_negative_of(&self, question: &Query) -> bool {
        self.original == question.text && (self.kind == MODEL_NEGATIVE || self.kind.parse::<Rule>().is_ok())
    }

    /// A hard negative of this question. It is alone in its group, and its answer is not known.
    pub(super) fn negative(&self, text: String, kind: &str) -> Self {
        let (original, source) = (self.text.clone(), self.source.clone());
        let negative = Self { text, kind: kind.into(), original, source, ..Self::default() };
        Self { group: negative.key(), ..negative }
    }
}

/// One query for each group, which is its question if it has one, and each distinct query that has no group.
pub(super) fn questions(queries: &[Query]) -> Vec<&Query> {
    let (mut chosen, mut seen) = (queries.iter().collect::<Vec<_>>(), FxHashSet::default());
    chosen.sort_by_key(|query| (query.kind != QUESTION, query.kind == VARIATION));
    chosen.retain(|it| seen.insert((it.group.to_lowercase(), if it.group.is_empty() { &*it.text } else { "" })));
    chosen
}

/// The queries in their order, with each negative at a seeded place after its question. One that came first would
/// be stored, and the wrong hit would count against the question's kind.
pub(super) fn with_negatives(queries: &[&Query], negatives: &[&Query], seed: u64) -> Vec<Query> {
    let first: FxHashMap<_, _> = queries.iter().enumerate().rev().map(|(at, it)| (&it.text, at)).collect();
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut placed: Vec<_> = queries.iter().enumerate().map(|(at, &it)| (at as f64, it)).collect();
    placed.extend(negatives.iter().map(|&it| {
        (random.random_range(first.get(&it.original).map_or(0.0, |&at| at as f64)..=queries.len() as f64), it)
    }));
    placed.sort_by(|a, b| a.0.total_cmp(&b.0));
    placed.into_iter().map(|(_, query)| query.clone()).collect()
}

/// The key of a hit: those of its two queries, whichever came first.
pub fn hit_key(a: &str, b: &str) -> String {
    format!("h{}{}", &a.min(b)[1..], &a.max(b)[1..])
}

/// The keys of a hit's two queries.
pub fn hit_queries(key: &str) -> Option<[String; 2]> {
    let (a, b) = key.strip_prefix('h')?.split_at_checked(KEY_DIGITS).filter(|(a, b)| a.len() == b.len() && a <= b)?;
    Some([a, b].map(|digits| format!("q{digits}")))
}

pub fn has_query(workspace: &Workspace, key: &str) -> Result<bool> {
    Ok(workspace.db().prepare_cached("SELECT 1 FROM queries WHERE key = ?")?.exists([key])?)
}

/// Any two queries make a hit at some threshold.
pub fn has_hit(workspace: &Workspace, key: &str) -> Result<bool> {
    let Some([a, b]) = hit_queries(key) else { return Ok(false) };
    Ok(has_query(workspace, &a)? && has_query(workspace, &b)?)
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Facts {
    /// Such as the name of a file.
    pub origin: String,
    pub queries: usize,
    pub groups: usize,
    pub ungrouped: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct QuerySet {
    pub id: i64,
    pub run: i64,
    pub name: String,
    pub hash: String,
    pub facts: Facts,
}

impl QuerySet {
    /// The one that a run last made, imported or replayed is first.
    pub fn all(workspace: &Workspace) -> Result<Vec<Self>> {
        let sql = "SELECT id, run, name, hash, facts FROM query_sets
                   LEFT JOIN (SELECT outcome ->> 'set' AS used, max(id) AS last FROM runs GROUP BY used) ON used = name
                   ORDER BY coalesce(last, run) DESC";
        workspace.rows(sql, [], |row| {
            Ok(Self { id: row.get(0)?, run: row.get(1)?, name: row.get(2)?, hash: row.get(3)?, facts: json(row, 4)? })
        })
    }

    /// The one with this name, or the one used last.
    pub fn find(workspace: &Workspace, name: Option<&str>) -> Result<Self> {
        let all = Self::all(workspace)?;
        match all.iter().find(|set| name.is_none_or(|name| set.name.eq_ignore_ascii_case(name.trim()))) {
            Some(set) => Ok(set.clone()),
            None if all.is_empty() => {
                refuse!("there are no queries yet; `testloom cache import` or `generate` makes some")
            }
            None => {
                let names: Vec<_> = all.iter().map(|set| &*set.name).collect();
                refuse!("there is no query set called {:?}; there are {}", name.unwrap_or_default(), names.join(", "))
            }
        }
    }

    /// Checks a name that the user gave, or chooses a free one that begins as `usual`.
    pub fn settle_name(workspace: &Workspace, name: &mut Option<String>, usual: &str) -> Result<()> {
        settle_name(
            name,
            usual,
            &Self::all(workspace)?.into_iter().map(|set| set.name).collect::<Vec<_>>(),
            "query set",
        )
    }

    pub fn hash_of(queries: &[Query]) -> String {
        let mut hasher = blake3::Hasher::new();
        for text in queries.iter().flat_map(|it| [&it.text, &it.group, &it.answer, &it.kind, &it.original]) {
            hasher.update(&(text.len() as u64).to_le_bytes()).update(text.as_bytes());
        }
        hasher.finalize().to_hex().to_string()
    }

    /// Stores a set, unless this run stored one before it was interrupted.
    pub fn save(workspace: &Workspace, run: i64, name: &str, origin: &str, queries: &[Query]) -> Result<Self> {
        if let Some(saved) = Self::all(workspace)?.into_iter().find(|set| set.run == run) {
            return Ok(saved);
        }
        if queries.is_empty() {
            refuse!("{origin} gives no queries");
        }
        let grouped = || queries.iter().map(|query| query.group.to_lowercase()).filter(|group| !group.is_empty());
        let (groups, ungrouped) = (grouped().collect::<FxHashSet<_>>().len(), queries.len() - grouped().count());
        let facts = Facts { origin: origin.into(), queries: queries.len(), groups, ungrouped };
        let name = workspace.write(|db| {
            let name = free_name(name, &Self::all(workspace)?.into_iter().map(|set| set.name).collect::<Vec<_>>());
            let values = params![run, name, Self::hash_of(queries), to_json(&facts)?];
            let id = db.prepare_cached("INSERT INTO query_sets VALUES (NULL, ?, ?, ?, ?)")?.insert(values)?;
            let mut insert = db.prepare_cached("INSERT INTO queries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)")?;
            for (number, it) in (1_i64..).zip(queries) {
                insert.execute(params![
                    id,
                    number,
                    it.key(),
                    it.text,
                    it.group,
                    it.answer,
                    it.kind,
                    it.original,
                    it.source
                ])?;
            }
            Ok(name)
        })?;
        Self::find(workspace, Some(&name))
    }

    pub fn queries(&self, workspace: &Workspace) -> Result<Vec<Query>> {
        let sql =
            r#"SELECT text, "group", answer, kind, original, source FROM queries WHERE query_set = ? ORDER BY number"#;
        workspace.rows(sql, [self.id], |row| {
            let (text, group, answer, kind, original, source) = row.try_into()?;
            Ok(Query { text, group, answer, kind, original, source })
        })
    }

    pub fn outcome(&self) -> Outcome {
        let Facts { queries, groups, ungrouped, .. } = self.facts;
        let how = match (groups, ungrouped) {
            (0, _) => "without groups, so its hits are judged by labels alone".into(),
            (_, 0) => format!("in {}", count(groups, "group")),
            _ => format!("in {}, and {ungrouped} in none", count(groups, "group")),
        };
        let figures = serde_json::json!({
            "set": self.name, "hash": self.hash, "queries": queries, "groups": groups, "ungrouped": ungrouped,
        });
        let size =
            format!("{} {}", crate::engine::report::grouped(queries), if queries == 1 { "query" } else { "queries" });
        Outcome { inputs: self.hash.clone(), figures, message: format!("The set {} has {size}, {how}.", self.name) }
    }
}
