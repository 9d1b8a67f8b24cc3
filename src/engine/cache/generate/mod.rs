//! Test queries from documents, after VaryGen (Rasool et al., 2024), with a filter and hard negatives by rule.

mod ask;
mod filter;
mod parse;
mod pipeline;
mod prompts;
mod source;
mod stages;

pub use prompts::Prompts;
#[cfg(feature = "gui")]
pub use prompts::Task;
pub use source::Source;

use super::rules::{self, Rule};
use super::set::QuerySet;
use super::strategy::{Preset, Strategy};
use crate::engine::Result;
use crate::engine::error::refuse;
use crate::engine::model::ModelChoice;
use crate::engine::run::{flag, switch};
use crate::engine::store::Workspace;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use strum::VariantArray;

/// Of facts for a passage, and of variations or negatives for a question.
pub const MAX_COUNT: usize = 50;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct GenerateRequest {
    pub source: Source,
    pub name: Option<String>,
    pub model: ModelChoice,
    /// For retrieval and the filter. It runs on the device of `model`, or is reached with its endpoint's settings.
    pub embedder: ModelChoice,
    /// Start from at most so many passages or questions, drawn by the seed.
    pub limit: Option<usize>,
    /// The most for each passage.
    pub facts: usize,
    /// Words of the domain for questions to use.
    pub terms: Vec<String>,
    /// A question stays if its passage is among so many retrieved.
    pub top: usize,
    /// How many the model writes for each question.
    pub variations: usize,
    pub negatives: usize,
    pub rules: Vec<Rule>,
    /// Without it, only retrieval and the very same words drop an item.
    pub filter: bool,
    /// The least cosine of a variation with its question.
    pub min_similarity: f64,
    pub seed: u64,
    /// Settling reads its templates into `prompts`, after writing those there if they were edited in the window.
    pub prompts_folder: Option<PathBuf>,
    pub prompts: Prompts,
}

impl Default for GenerateRequest {
    fn default() -> Self {
        let (source, name, model, limit, terms, seed, prompts_folder, prompts) = Default::default();
        let (embedder, rules) = (Strategy::of(Preset::default()).model, Rule::VARIANTS.into());
        #[rustfmt::skip]
        let request = Self {
            facts: 4, top: 3, variations: 5, negatives: 2, filter: true, min_similarity: 0.5,
            source, name, model, embedder, limit, terms, rules, seed, prompts_folder, prompts,
        };
        request
    }
}

impl GenerateRequest {
    /// Without what the paper does not have.
    pub fn paper(self) -> Self {
        Self { rules: Vec::new(), filter: false, ..self }
    }

    /// All that must be on disk, or behind an endpoint.
    pub fn models(&self) -> Vec<ModelChoice> {
        vec![self.model.clone(), self.embedder.clone()]
    }

    pub fn arguments(&self) -> Vec<String> {
        let usual = Self::default();
        let changed =
            |name, value: fn(&Self) -> String| flag(name, Some(value(self)).filter(|it| *it != value(&usual)));
        let embedder_endpoint = Some(&self.embedder.endpoint.url).filter(|_| self.embedder.is_remote());
        [
            vec!["cache".into(), "generate".into()],
            self.source.arguments(),
            flag("name", self.name.as_ref()),
            self.model.arguments(),
            flag("embedder", Some(&self.embedder.model)),
            flag("embedder-endpoint", embedder_endpoint.filter(|url| **url != self.model.endpoint.url)),
            flag("limit", self.limit),
            changed("facts", |it| it.facts.to_string()),
            changed("terms", |it| it.terms.join(",")),
            changed("top", |it| it.top.to_string()),
            changed("variations", |it| it.variations.to_string()),
            changed("negatives", |it| it.negatives.to_string()),
            if self.rules.is_empty() {
                switch("no-rules", true)
            } else {
                changed("rules", |it| rules::list(&it.rules))
            },
            if self.filter {
                changed("min-similarity", |it| it.min_similarity.to_string())
            } else {
                switch("no-filter", true)
            },
            changed("seed", |it| it.seed.to_string()),
            flag("prompts", self.prompts_folder.as_ref().map(|folder| folder.display())),
        ]
        .concat()
    }

    /// Finds what is wrong with the numbers.
    pub fn check(&self) -> Result<()> {
        if !(1..=MAX_COUNT).contains(&self.facts) || self.variations.max(self.negatives) > MAX_COUNT {
            refuse!("--facts is from 1 to {MAX_COUNT}, and --variations and --negatives from 0 to {MAX_COUNT}");
        }
        if self.top == 0 || self.limit == Some(0) || !(-1.0..=1.0).contains(&self.min_similarity) {
            refuse!("--top and --limit are at least 1, and --min-similarity is a cosine, from -1 to 1");
        }
        Ok(())
    }

    pub fn settle(&mut self, workspace: &Workspace) -> Result<()> {
        self.check()?;
        self.model.settle()?;
        self.embedder.device = self.model.device;
        self.embedder.settle()?;
        self.terms = self.terms.iter().map(|term| term.trim().to_owned()).filter(|term| !term.is_empty()).collect();
        self.prompts.settle(self.prompts_folder.as_mut(), Prompts::default())?;
        self.source.settle(workspace)?;
        QuerySet::settle_name(workspace, &mut self.name, &format!("{}-generated", self.source.name()))
    }
}
