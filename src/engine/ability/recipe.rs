//! How a model is asked for tests: the three prompts, and the sampling.

use super::state::Mode;
use super::subject::Subject;
use super::suite::Target;
use crate::engine::Result;
use crate::engine::error::refuse;
use crate::engine::model::templates::{self, Task as _, Templates};
use crate::engine::run::flag;
use minijinja::{Value, context};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

pub const MOST_TOKENS: usize = 32_768;

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, IntoStaticStr, VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Preset {
    /// For any class.
    #[default]
    Default,
    /// For classes with a `repOK`, which is all that a test may assert.
    Paper,
}

impl Preset {
    pub fn prompts(self) -> Prompts {
        Prompts::of(|task| match (self, task) {
            (Preset::Default, _) => task.usual(),
            (Preset::Paper, Task::System) => include_str!("../../../assets/prompts/ability-paper-system.txt"),
            (Preset::Paper, Task::First) => include_str!("../../../assets/prompts/ability-paper-first.txt"),
            (Preset::Paper, Task::More) => include_str!("../../../assets/prompts/ability-paper-more.txt"),
        })
    }

    /// The single-pass and the multi-pass attempts of each model at each class.
    pub fn attempts(self) -> (usize, usize) {
        if self == Preset::Paper { (50, 25) } else { (5, 0) }
    }

    /// Suites that assert only `repOK` would all score the same in oracle mode.
    pub fn state_mode(self) -> Mode {
        if self == Preset::Paper { Mode::Test } else { Mode::Oracle }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Display, VariantArray)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Task {
    System,
    First,
    More,
}

pub type Prompts = Templates<Task>;

impl templates::Task for Task {
    const COMMAND: &str = "ability prompts";

    fn usual(self) -> &'static str {
        match self {
            Task::System => include_str!("../../../assets/prompts/ability-system.txt"),
            Task::First => include_str!("../../../assets/prompts/ability-first.txt"),
            Task::More => include_str!("../../../assets/prompts/ability-more.txt"),
        }
    }

    fn example(self) -> Value {
        let subject = Subject { invariant: Some("repOK".into()), ..Subject::default() };
        values(&subject, "class A {}", &Target { names: vec!["A".into()], ..Target::default() })
    }

    fn check(self, prompts: &Prompts) -> Result<()> {
        if self.fill(prompts.template(self), &self.example())?.is_empty() && self != Task::System {
            refuse!("the template {self}.txt has no message for the model");
        }
        Ok(())
    }
}

fn values(subject: &Subject, source: &str, target: &Target) -> Value {
    context! {
        class => target.names.join("."),
        package => &*target.package,
        source => source.trim(),
        test_class => target.test_class(),
        junit => target.junit as u8,
        invariant => subject.invariant.as_deref().unwrap_or(""),
    }
}

/// The three prompts for one class.
pub struct Script {
    pub system: String,
    pub first: String,
    pub more: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Recipe {
    pub preset: Preset,
    /// Settling reads its templates into `prompts`, after writing those there if they were edited in the window.
    pub prompts_folder: Option<PathBuf>,
    pub prompts: Prompts,
    /// Of one reply.
    pub max_tokens: usize,
    pub temperature: f64,
    pub top_p: f64,
}

impl Default for Recipe {
    fn default() -> Self {
        Self::of(Preset::Default)
    }
}

impl Recipe {
    /// The paper names no sampling; these are the figures that come with its models.
    pub fn of(preset: Preset) -> Self {
        Self { preset, prompts_folder: None, prompts: preset.prompts(), max_tokens: 1024, temperature: 0.7, top_p: 0.8 }
    }

    pub(super) fn arguments(&self) -> Vec<String> {
        let usual = Self::default();
        [
            flag("preset", Some(self.preset).filter(|&it| it != usual.preset)),
            flag("prompts", self.prompts_folder.as_ref().map(|folder| folder.display())),
            flag("max-tokens", Some(self.max_tokens).filter(|&it| it != usual.max_tokens)),
            flag("temperature", Some(self.temperature).filter(|&it| it != usual.temperature)),
            flag("top-p", Some(self.top_p).filter(|&it| it != usual.top_p)),
        ]
        .concat()
    }

    pub(super) fn check_limits(&self) -> Result<()> {
        if !(1..=MOST_TOKENS).contains(&self.max_tokens) {
            refuse!("--max-tokens is from 1 to {MOST_TOKENS}");
        }
        if !(0.0..=2.0).contains(&self.temperature) || !(0.0..=1.0).contains(&self.top_p) {
            refuse!("--temperature is from 0 to 2, and --top-p from 0 to 1");
        }
        Ok(())
    }

    pub(super) fn settle(&mut self) -> Result<()> {
        self.prompts.settle(self.prompts_folder.as_mut(), self.preset.prompts())
    }

    /// Whether a model is asked the same by both, wherever their templates are kept.
    pub(super) fn asks_as(&self, other: &Self) -> bool {
        *self == Self { prompts_folder: self.prompts_folder.clone(), ..other.clone() }
    }

    pub(super) fn script(&self, subject: &Subject, source: &str, target: &Target) -> Result<Script> {
        if self.preset == Preset::Paper && subject.invariant.is_none() {
            refuse!("{} has no repOK method, which the paper's prompts assert; use the default preset", subject.class);
        }
        let values = values(subject, source, target);
        let fill = |task: Task| task.fill(self.prompts.template(task), &values);
        Ok(Script { system: fill(Task::System)?, first: fill(Task::First)?, more: fill(Task::More)? })
    }
}
