//! How a simulated cache matches queries, and what its threshold is called in real ones.

use crate::engine::Result;
use crate::engine::error::refuse;
use crate::engine::model::ModelChoice;
use crate::engine::run::flag;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

pub const MAX_TOP_K: usize = 100;
const MINILM: &str = "sentence-transformers/all-MiniLM-L6-v2";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Strategy {
    pub model: ModelChoice,
    /// A cross-encoder, which runs where `model` does. The threshold is then on its score.
    pub scorer: Option<String>,
    /// How many entries it scores, the nearest by cosine.
    pub top_k: usize,
    /// The most entries; the one used least recently makes room.
    pub capacity: Option<usize>,
}

/// Ours, and those of the VaryGen paper that need no server.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Preset {
    #[default]
    Minilm,
    Distilbert,
    Sbert,
}

impl Strategy {
    pub fn of(preset: Preset) -> Self {
        let (model, scorer) = match preset {
            Preset::Minilm => (MINILM, None),
            Preset::Distilbert => ("distilbert/distilbert-base-uncased", None),
            Preset::Sbert => (MINILM, Some("cross-encoder/quora-distilroberta-base".into())),
        };
        Self { model: ModelChoice { model: model.into(), ..ModelChoice::default() }, scorer, top_k: 1, capacity: None }
    }

    pub fn scorer_choice(&self) -> Option<ModelChoice> {
        let (device, precision) = (self.model.device, self.model.precision);
        self.scorer.clone().map(|model| ModelChoice { model, device, precision, ..ModelChoice::default() })
    }

    /// All that must be on disk, or behind an endpoint.
    pub fn models(&self) -> Vec<ModelChoice> {
        std::iter::once(self.model.clone()).chain(self.scorer_choice()).collect()
    }

    /// Whether its models are all the hub's. A folder or a server may come to hold another model under one name.
    pub fn is_from_hub(&self) -> bool {
        self.models().iter().all(|model| model.hub_id().is_some())
    }

    pub fn arguments(&self) -> Vec<String> {
        let top_k = flag("top-k", self.scorer.as_ref().map(|_| self.top_k));
        [self.model.arguments(), flag("scorer", self.scorer.as_ref()), top_k, flag("capacity", self.capacity)].concat()
    }

    pub fn settle(&mut self) -> Result<()> {
        if !(1..=MAX_TOP_K).contains(&self.top_k) || self.capacity == Some(0) {
            refuse!("--top-k is from 1 to {MAX_TOP_K}, and --capacity is at least 1");
        }
        self.model.settle()?;
        match self.scorer_choice() {
            Some(mut scorer) => self.scorer = scorer.settle().map(|()| Some(scorer.model))?,
            None => self.top_k = 1,
        }
        Ok(())
    }

    pub fn describe(&self) -> String {
        let scored = self
            .scorer_choice()
            .map_or(" by cosine".into(), |it| format!(", then {} on the top {}", it.short_name(), self.top_k));
        let room = self.capacity.map(|capacity| format!(", LRU of {capacity}")).unwrap_or_default();
        format!("{}{scored}{room}", self.model.short_name())
    }

    /// The same threshold as real caches take it: a key for JSON, what people call the setting, and its value.
    pub fn settings(&self, threshold: f64) -> Vec<(&'static str, &'static str, f64)> {
        if self.scorer.is_some() {
            return vec![("gptcache_cross_encoder", "GPTCache, with this cross-encoder as its evaluator", threshold)];
        }
        let rounded = |value: f64| (value * 1e6).round() / 1e6;
        [
            ("gptcache_faiss", "GPTCache, SearchDistanceEvaluation on FAISS", (threshold + 1.0) / 2.0),
            ("gptcache_redis", "GPTCache, SearchDistanceEvaluation on Redis", (threshold + 3.0) / 4.0),
            (
                "gptcache_numpy_norm",
                "GPTCache, NumpyNormEvaluation(enable_normal=True)",
                1.0 - ((1.0 - threshold) / 2.0).sqrt(),
            ),
            ("redisvl", "RedisVL, distance_threshold", 1.0 - threshold),
        ]
        .map(|(key, name, value)| (key, name, rounded(value)))
        .into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cross_encoder_in_a_folder_is_not_the_hubs() {
        let (folder, usual) = (tempfile::tempdir().unwrap(), Strategy::of(Preset::Sbert));
        assert!(usual.is_from_hub());
        assert!(!Strategy { scorer: Some(folder.path().to_string_lossy().into()), ..usual }.is_from_hub());
    }
}
