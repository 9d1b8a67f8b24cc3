//! How a search goes about its work, in any language.

use crate::engine::Result;
use crate::engine::error::refuse;
use crate::engine::model::{ModelChoice, Precision};
use crate::engine::run::{flag, switch};
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

pub const USUAL_SECONDS: u64 = 60;
pub const MOST_SECONDS: u64 = 86_400;
pub const MOST_QUERIES: usize = 100;
const MOST_TOKENS: usize = 1 << 20;

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, IntoStaticStr, VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Preset {
    /// DynaMOSA with breeding that is aimed at one goal at a time, and hints if there is a model.
    #[default]
    Default,
    Mosa,
    Dynamosa,
    /// MOSA with hints, as published.
    Codamosa,
    /// Hints, and no search.
    ModelOnly,
    /// New random tests, and no breeding.
    Random,
}

impl Preset {
    pub fn needs_model(self) -> bool {
        matches!(self, Preset::Codamosa | Preset::ModelOnly)
    }

    pub fn takes_model(self) -> bool {
        self.needs_model() || self == Preset::Default
    }
}

/// How the callable that a model is asked about is drawn.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, IntoStaticStr, VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Targeting {
    /// In proportion to 1 − its coverage.
    #[default]
    LowCoverage,
    Random,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Recipe {
    pub preset: Preset,
    /// A search ends at the first budget that it meets. With neither, it has [`USUAL_SECONDS`].
    pub seconds: Option<u64>,
    pub executions: Option<u64>,
    pub model: Option<ModelChoice>,
    /// The generations without a new goal, beyond which there is a plateau.
    pub plateau: usize,
    /// The replies in a round of hints.
    pub queries: usize,
    /// The most rounds in one search.
    pub rounds: Option<usize>,
    pub max_tokens: usize,
    pub prompt_tokens: usize,
    pub temperature: f64,
    pub targeting: Targeting,
    pub uninterpreted: bool,
    /// The prompt has one of the search's tests.
    pub example: bool,
    /// A published prompt is sent as a message, for a model that only chats.
    pub chat: bool,
    /// The search stands still while the model writes.
    pub waits: bool,
}

impl Default for Recipe {
    fn default() -> Self {
        Self::of(Preset::Default)
    }
}

impl Recipe {
    pub fn of(preset: Preset) -> Self {
        let (seconds, executions, model, rounds, targeting) = Default::default();
        let (plateau, queries, prompt_tokens) = if preset == Preset::Default { (200, 2, 1000) } else { (25, 10, 3800) };
        Self {
            preset,
            seconds,
            executions,
            model,
            plateau,
            queries,
            rounds,
            max_tokens: 200,
            prompt_tokens,
            temperature: 0.8,
            targeting,
            uninterpreted: true,
            example: false,
            chat: false,
            waits: preset.needs_model(),
        }
    }

    /// Whether prompts are the paper's, with no word of what is uncovered and no second try.
    pub(super) fn is_published(&self) -> bool {
        self.preset != Preset::Default
    }

    /// With a budget in executions alone, a search would use it up while the model thinks.
    pub(super) fn stands_still(&self) -> bool {
        self.waits || self.seconds.is_none()
    }

    fn changes(&self) -> Vec<String> {
        let usual = Self::of(self.preset);
        [
            flag("plateau", Some(self.plateau).filter(|&it| it != usual.plateau)),
            flag("queries", Some(self.queries).filter(|&it| it != usual.queries)),
            flag("rounds", self.rounds),
            flag("max-tokens", Some(self.max_tokens).filter(|&it| it != usual.max_tokens)),
            flag("prompt-tokens", Some(self.prompt_tokens).filter(|&it| it != usual.prompt_tokens)),
            flag("temperature", Some(self.temperature).filter(|&it| it != usual.temperature)),
            flag("targeting", Some(self.targeting).filter(|&it| it != usual.targeting)),
            switch("no-uninterpreted", !self.uninterpreted),
            switch("example", self.example),
            switch("chat", self.chat),
            switch("wait", self.waits && !usual.waits),
        ]
        .concat()
    }

    pub(super) fn arguments(&self) -> Vec<String> {
        [
            flag("preset", Some(self.preset).filter(|&it| it != Preset::Default)),
            flag("seconds", self.seconds),
            flag("executions", self.executions),
            self.model.iter().flat_map(ModelChoice::arguments).collect(),
            self.changes(),
        ]
        .concat()
    }

    /// It differs wherever recipes do, but for where the model runs, so that unlike searches are not pooled.
    pub fn name(&self) -> String {
        let budgets = [self.seconds.map(|it| format!("{it} s")), self.executions.map(|it| format!("{it} executions"))];
        let words = [self.preset.to_string()].into_iter().chain(self.model.as_ref().map(ModelChoice::short_name));
        let precision = self.model.as_ref().filter(|it| !it.is_remote()).map(|it| it.precision);
        let flags = [flag("precision", precision.filter(|&it| it != Precision::Auto)), self.changes()].concat();
        let changes = flags.into_iter().map(|it| it.trim_start_matches("--").to_owned());
        words.chain(changes).chain(budgets.into_iter().flatten()).collect::<Vec<_>>().join(" ")
    }

    pub fn check_limits(&self) -> Result<()> {
        let preset = self.preset;
        match self.model {
            None if preset.needs_model() => refuse!("the preset {preset} needs a model; name one with --model"),
            Some(_) if !preset.takes_model() => {
                refuse!("the preset {preset} asks no model; leave out --model, or use codamosa or the default")
            }
            _ => {}
        }
        if self.seconds.is_some_and(|it| !(1..=MOST_SECONDS).contains(&it)) || self.executions == Some(0) {
            refuse!("--seconds is from 1 to 86,400, and --executions at least 1");
        }
        if preset == Preset::ModelOnly && self.executions.is_some() && self.seconds.is_none() && self.rounds.is_none() {
            refuse!("model-only runs few tests, so --executions would hardly end it; give --seconds or --rounds too");
        }
        if self.plateau == 0 || self.rounds == Some(0) || !(1..=MOST_QUERIES).contains(&self.queries) {
            refuse!("--plateau and --rounds are at least 1, and --queries is from 1 to {MOST_QUERIES}");
        }
        if !(1..=MOST_TOKENS).contains(&self.max_tokens) || !(200..=MOST_TOKENS).contains(&self.prompt_tokens) {
            refuse!("--max-tokens is from 1, and --prompt-tokens from 200, to 1,048,576");
        }
        if !(0.0..=2.0).contains(&self.temperature) {
            refuse!("--temperature is from 0 to 2");
        }
        Ok(())
    }

    pub(super) fn settle(&mut self) -> Result<()> {
        self.check_limits()?;
        self.seconds = self.seconds.or(self.executions.is_none().then_some(USUAL_SECONDS));
        self.model.as_mut().map_or(Ok(()), ModelChoice::settle)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_model_in_another_precision_is_another_configuration() {
        let name = |precision| {
            let model = Some(ModelChoice { model: "a/small".into(), precision, ..ModelChoice::default() });
            Recipe { model, seconds: Some(5), ..Recipe::default() }.name()
        };
        assert_eq!(name(Precision::Auto), "default small 5 s");
        assert_eq!(name(Precision::Int8), "default small precision int8 5 s");
    }
}
