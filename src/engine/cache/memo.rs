//! What models have said of texts. It stays in the workspace, so a replay resumes, and a sweep seldom needs a model.

use super::set::Query;
use crate::engine::Result;
use crate::engine::error::refuse;
use crate::engine::model::local::products;
use crate::engine::model::{Embedder, Info, ModelChoice, PairScorer};
use crate::engine::progress::Progress;
use crate::engine::store::Workspace;
use rusqlite::{OptionalExtension, params};
use rustc_hash::{FxHashMap, FxHashSet};

/// Texts that are embedded, and then committed, together.
const BATCH: usize = 1024;
/// Queries whose cosines are computed together.
const ROWS: usize = 128;
/// The least cosine between two vectors of one text, which leaves room for a server's rounding.
const SAME_VECTOR: f32 = 0.99;

/// What a model's results are stored under.
fn name_of(model: &Info) -> String {
    let Info { name, revision, precision, window, .. } = model;
    blake3::hash(format!("{name}\0{revision}\0{precision}\0{}", window.unwrap_or(0)).as_bytes()).to_hex()[..16].into()
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The vectors of some queries, each of length 1.
pub struct Vectors {
    pub width: usize,
    values: Vec<f32>,
    /// For each query, whether it was longer than the model reads.
    pub cut: Vec<bool>,
}

impl Vectors {
    pub fn of(&self, query: usize) -> &[f32] {
        &self.values[query * self.width..][..self.width]
    }

    pub fn cosine(&self, a: usize, b: usize) -> f32 {
        dot(self.of(a), self.of(b))
    }

    /// Embeds the queries that this model has not been given yet.
    pub fn store(workspace: &Workspace, model: &dyn Embedder, queries: &[Query], progress: &Progress) -> Result<()> {
        let name = &name_of(model.info());
        let stored = workspace.rows("SELECT key FROM embeddings WHERE model = ?", [name], |row| row.get(0))?;
        let mut known: FxHashSet<String> = stored.into_iter().collect();
        if let Some(query) = queries.iter().find(|query| known.contains(&query.key())) {
            Self::check_unchanged(workspace, model, query, progress)?;
        }
        let new: Vec<_> = queries.iter().filter(|query| known.insert(query.key())).collect();
        progress.set_activity(&format!("Embedding with {}", model.info().name));
        for batch in new.chunks(BATCH) {
            let texts: Vec<_> = batch.iter().map(|query| query.text.clone()).collect();
            let vectors = model.embed(&texts, progress)?;
            workspace.write(|db| {
                for (query, vector) in batch.iter().zip(vectors) {
                    let length = dot(&vector, &vector).sqrt();
                    if !length.is_normal() {
                        refuse!("{} gives no usable vector for the query of {}", model.info().name, query.source);
                    }
                    let bytes: Vec<_> = vector.iter().flat_map(|x| (x / length).to_le_bytes()).collect();
                    let values = params![name, query.key(), bytes, model.cuts(&query.text)?];
                    db.prepare_cached("INSERT OR IGNORE INTO embeddings VALUES (?, ?, ?, ?)")?.execute(values)?;
                }
                Ok(())
            })?;
            progress.advance(batch.len() as f64 / new.len() as f64);
        }
        Ok(())
    }

    /// A server can put another model behind a name, and a folder can change its pooling, with no new revision.
    fn check_unchanged(workspace: &Workspace, model: &dyn Embedder, query: &Query, progress: &Progress) -> Result<()> {
        let old = Self::load(workspace, model.info(), std::slice::from_ref(query))?.values;
        let new = model.embed(std::slice::from_ref(&query.text), progress)?.concat();
        if old.len() != new.len() || dot(&old, &new) < SAME_VECTOR * dot(&new, &new).sqrt() {
            let name = &model.info().name;
            refuse!(
                "{name} no longer gives the vectors that this workspace has of it; give the new model another name"
            );
        }
        Ok(())
    }

    /// Each query's cosines with all of them, in order.
    pub fn cosines(&self, queries: std::ops::Range<usize>) -> impl Iterator<Item = Vec<f32>> {
        let (width, end) = (self.width, queries.end);
        queries.step_by(ROWS).flat_map(move |first| {
            let (rows, mut block) = (&self.values[first * width..end.min(first + ROWS) * width], Vec::new());
            products(rows, &self.values, width, &mut block);
            block.chunks(self.cut.len()).map(<[_]>::to_vec).collect::<Vec<_>>()
        })
    }

    pub fn load(workspace: &Workspace, model: &Info, queries: &[Query]) -> Result<Self> {
        let (name, mut vectors) = (&name_of(model), Self { width: 0, values: Vec::new(), cut: Vec::new() });
        let mut select =
            workspace.db().prepare_cached("SELECT vector, cut FROM embeddings WHERE model = ? AND key = ?")?;
        for (at, query) in queries.iter().enumerate() {
            let (bytes, cut): (Vec<u8>, bool) = select.query_row([name, &query.key()], |row| row.try_into())?;
            vectors.values.extend(bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)));
            vectors.cut.push(cut);
            if at == 0 {
                vectors.width = vectors.values.len();
            } else if vectors.values.len() != (at + 1) * vectors.width {
                refuse!(
                    "the vectors of {} differ in length, so its server has changed models; give the new one another name",
                    model.name
                );
            }
        }
        Ok(vectors)
    }

    #[cfg(test)]
    pub fn new(vectors: &[Vec<f32>]) -> Self {
        Self { width: vectors[0].len(), values: vectors.concat(), cut: vec![false; vectors.len()] }
    }
}

/// A cross-encoder's scores of pairs of queries. The model is loaded only for a pair that is new.
pub struct PairScores<'a> {
    workspace: &'a Workspace,
    queries: &'a [Query],
    choice: &'a ModelChoice,
    name: String,
    model: Option<Box<dyn PairScorer>>,
    known: FxHashMap<[u32; 2], f32>,
    unsaved: Vec<[u32; 2]>,
}

impl<'a> PairScores<'a> {
    pub fn new(
        workspace: &'a Workspace,
        queries: &'a [Query],
        choice: &'a ModelChoice,
        info: &Info,
        model: Option<Box<dyn PairScorer>>,
    ) -> Self {
        Self {
            workspace,
            queries,
            choice,
            name: name_of(info),
            model,
            known: FxHashMap::default(),
            unsaved: Vec::new(),
        }
    }

    /// The score of a query with each of some distinct entries.
    pub fn score(&mut self, query: u32, entries: &[u32], progress: &Progress) -> Result<Vec<f32>> {
        let (queries, mut new) = (self.queries, Vec::new());
        for pair in entries
            .iter()
            .map(|&entry| [query, entry])
            .filter(|pair| !self.known.contains_key(pair))
            .collect::<Vec<_>>()
        {
            let mut select = self
                .workspace
                .db()
                .prepare_cached("SELECT score FROM pair_scores WHERE model = ? AND query = ? AND entry = ?")?;
            let [query, entry] = pair.map(|at| queries[at as usize].key());
            match select.query_row([&self.name, &query, &entry], |row| row.get(0)).optional()? {
                Some(score) => _ = self.known.insert(pair, score),
                None => new.push(pair),
            }
        }
        if !new.is_empty() {
            let model = self.model.take().map_or_else(|| self.choice.scorer(progress), Ok)?;
            if name_of(model.info()) != self.name {
                refuse!("{} has changed since this replay; replay again", self.choice.model);
            }
            let texts: Vec<_> =
                new.iter().map(|pair| pair.map(|at| queries[at as usize].text.clone()).into()).collect();
            self.known.extend(new.iter().copied().zip(self.model.insert(model).score(&texts, progress)?));
            self.unsaved.extend(new);
        }
        if self.unsaved.len() >= BATCH / 4 {
            self.save()?;
        }
        Ok(entries.iter().map(|&entry| self.known[&[query, entry]]).collect())
    }

    pub fn save(&mut self) -> Result<()> {
        if self.unsaved.is_empty() {
            return Ok(());
        }
        self.workspace.write(|db| {
            for pair in self.unsaved.drain(..) {
                let [query, entry] = pair.map(|at| self.queries[at as usize].key());
                db.prepare_cached("INSERT OR IGNORE INTO pair_scores VALUES (?, ?, ?, ?)")?.execute(params![
                    self.name,
                    query,
                    entry,
                    self.known[&pair]
                ])?;
            }
            Ok(())
        })
    }
}
