//! The run that adds a generator to a dataset.

use super::retrieve::{Retriever, similarity};
use super::sheet::{self, Sheet};
use super::{Answer, Generator, prompt, vet};
use crate::engine::Result;
use crate::engine::assertion::ask::Asking;
use crate::engine::assertion::dataset::{Dataset, Split};
use crate::engine::assertion::evaluation::Evaluation;
use crate::engine::error::refuse;
use crate::engine::model::ModelChoice;
use crate::engine::progress::Progress;
use crate::engine::run::{Outcome, flag};
use crate::engine::shard::Shard;
use crate::engine::store::Workspace;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

pub const MAX_SHOTS: usize = 32;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, IntoStaticStr, VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Method {
    /// The assertion of the most similar training example.
    Retrieval,
    /// That assertion, with its names and literals fitted to the test.
    Adapted,
    Model,
    /// The adapted assertion when its example is similar enough, and otherwise another generator's answer.
    HandOver,
    /// Another generator's candidates, less those that do not parse or use names out of scope.
    Filtered,
    /// Another generator's candidates, with those first that passed when they were run and are not vacuous.
    Reranked,
}

impl Method {
    /// Whether it only sifts or orders the candidates of another generator.
    pub fn sifts(self) -> bool {
        matches!(self, Method::Filtered | Method::Reranked)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PredictRequest {
    /// The newest unless given.
    pub dataset: Option<String>,
    pub name: Option<String>,
    pub method: Method,
    pub model: ModelChoice,
    /// Unless given: as a fine-tuned model was trained, true for any other, and false for retrieval.
    pub summary: Option<bool>,
    /// How many retrieved examples a prompted model is shown.
    pub shots: usize,
    /// The generator that is handed over to, filtered or re-ranked.
    pub from: Option<String>,
    /// The least similarity at which retrieval does not hand over; chosen on the validation split unless given.
    pub threshold: Option<f64>,
    pub candidates: usize,
    pub temperature: Option<f64>,
    pub seed: u64,
    /// Unless given, as a fine-tuned model was trained.
    pub max_tokens: Option<usize>,
    pub max_input: Option<usize>,
    /// Its unit is a batch of examples.
    #[serde(skip_serializing_if = "Shard::is_whole")]
    pub shard: Shard,
}

impl Default for PredictRequest {
    fn default() -> Self {
        let (dataset, name, model, summary, shots, from, threshold, temperature, seed, max_tokens, max_input) =
            Default::default();
        #[rustfmt::skip]
        let request = Self {
            method: Method::Retrieval, candidates: 5, shard: Shard::default(),
            dataset, name, model, summary, shots, from, threshold, temperature, seed, max_tokens, max_input,
        };
        request
    }
}

impl PredictRequest {
    pub fn arguments(&self) -> Vec<String> {
        [
            vec!["assert".into(), "predict".into()],
            flag("dataset", self.dataset.as_ref()),
            flag("name", self.name.as_ref()),
            flag("method", Some(self.method)),
            if self.method == Method::Model { self.model.arguments() } else { Vec::new() },
            flag("summary", self.summary.map(|with| if with { "with" } else { "without" })),
            flag("shots", Some(self.shots).filter(|&shots| shots > 0)),
            flag("from", self.from.as_ref()),
            flag("threshold", self.threshold),
            flag("candidates", Some(self.candidates).filter(|_| !self.method.sifts())),
            flag("temperature", self.temperature),
            flag("seed", Some(self.seed).filter(|&seed| seed != 0)),
            flag("max-tokens", self.max_tokens),
            flag("max-input", self.max_input),
            self.shard.arguments(),
        ]
        .concat()
    }

    pub(super) fn asking(&self) -> Asking {
        let (candidates, temperature, seed) = (self.candidates, self.temperature, self.seed);
        Asking {
            candidates,
            temperature,
            seed,
            max_tokens: self.max_tokens.unwrap_or(64),
            max_input: self.max_input.unwrap_or(1024),
        }
    }

    pub fn settle(&mut self, workspace: &Workspace) -> Result<()> {
        self.asking().check()?;
        if self.shots > MAX_SHOTS || self.threshold.is_some_and(|threshold| !(0.0..=1.0).contains(&threshold)) {
            refuse!("--shots is at most {MAX_SHOTS}, and --threshold is from 0 to 1");
        }
        let dataset = Dataset::find(workspace, self.dataset.as_deref())?;
        let usual = match (self.method, &self.from) {
            (Method::Retrieval | Method::Adapted, _) => self.method.to_string(),
            (Method::Model, _) => {
                self.model.settle()?;
                let shots = Some(format!("-{}-shot", self.shots)).filter(|_| self.shots > 0).unwrap_or_default();
                let summary = if self.summary == Some(false) { "-no-summary" } else { "" };
                format!("{}{shots}{summary}", self.model.short_name())
            }
            (method, Some(from)) => format!("{}-{method}", Generator::find(workspace, &dataset, from)?.name),
            (method, None) => refuse!("{method} works on the answers of another generator; name it with --from"),
        };
        sheet::settle_name(workspace, &dataset, &mut self.name, &usual)?;
        self.dataset = Some(dataset.name);
        Ok(())
    }

    pub fn carry_out(&self, workspace: &Workspace, run: i64, progress: &Progress) -> Result<Outcome> {
        let mut sheet = self.sheet(workspace, run)?;
        match self.method {
            _ if sheet.is_done() => {}
            Method::Model => prompt::answer(workspace, self, &mut sheet, progress)?,
            Method::Filtered => self.filter(workspace, &mut sheet)?,
            Method::Reranked => self.rerank(workspace, &mut sheet, progress)?,
            Method::Retrieval | Method::Adapted | Method::HandOver => self.retrieve(workspace, &mut sheet, progress)?,
        }
        let mut inputs = sheet.dataset.hash.clone();
        // Shards join only if their inputs agree, and two workspaces may each have a generator of this name.
        if let Some(from) = self.from.as_ref().filter(|_| !self.shard.is_whole()) {
            let answers = Generator::find(workspace, &sheet.dataset, from)?.answers(workspace)?;
            inputs += &format!(" {}", blake3::hash(format!("{answers:?}").as_bytes()));
        }
        Ok(Outcome { inputs, ..sheet.outcome()? })
    }

    /// The outcome of a run whose answers came from its shards.
    pub fn joined(&self, workspace: &Workspace, run: i64) -> Result<Outcome> {
        match self.sheet(workspace, run)? {
            sheet if sheet.is_done() => sheet.outcome(),
            _ => refuse!("nothing was merged: the shards lack some answers, so one of their files is damaged"),
        }
    }

    fn sheet<'a>(&'a self, workspace: &'a Workspace, run: i64) -> Result<Sheet<'a>> {
        Sheet::of_shard(workspace, run, self.dataset.as_deref(), self.name.as_deref(), self.shard)
    }

    /// The generator that this one builds on, whose cost and caveat it takes over, and its answers.
    fn base(&self, workspace: &Workspace, sheet: &mut Sheet) -> Result<(String, Vec<Answer>)> {
        let base = Generator::find(workspace, &sheet.dataset, self.from.as_deref().unwrap_or_default())?;
        let answers = sheet.own(base.answers(workspace)?);
        // The shards' costs are added up, so only the first has this one.
        sheet.facts = if self.shard.index() == 0 { base.facts } else { base.facts.without_cost() };
        let is_foreign = sheet.facts.description.contains(prompt::FOREIGN);
        Ok((if is_foreign { format!("{} ({})", base.name, prompt::FOREIGN) } else { base.name }, answers))
    }

    fn filter(&self, workspace: &Workspace, sheet: &mut Sheet) -> Result<()> {
        let (base, answers) = self.base(workspace, sheet)?;
        let answers: Vec<_> =
            answers.into_par_iter().zip(&sheet.examples).map(|(answer, example)| vet::vet(answer, example)).collect();
        sheet.facts.description = format!("{base}, less what does not parse or is out of scope");
        sheet.add(&answers)
    }

    fn rerank(&self, workspace: &Workspace, sheet: &mut Sheet, progress: &Progress) -> Result<()> {
        let (base, mut answers) = self.base(workspace, sheet)?;
        let evaluation = Evaluation::load(workspace, &sheet.dataset, self.from.as_slice(), 0, progress)?;
        let Some(scored) = evaluation.verified().next() else {
            refuse!("the candidates of {base} have not been run; `testloom assert verify` runs them");
        };
        for (answer, attempt) in answers.iter_mut().zip(sheet.own(&*scored.attempts)) {
            let Some(tried) = &attempt.tried else { continue };
            let mut ranked: Vec<_> = std::mem::take(&mut answer.candidates).into_iter().zip(tried).collect();
            ranked.sort_by_key(|(_, tried)| !tried.is_sound());
            answer.candidates = ranked.into_iter().map(|(candidate, _)| candidate).collect();
            if attempt.reranked() > 0 {
                answer.note = format!("candidate {} was the first to pass", attempt.reranked() + 1);
            }
        }
        sheet.facts.description = format!("{base}, re-ranked by running its candidates");
        sheet.add(&answers)
    }

    fn retrieve(&self, workspace: &Workspace, sheet: &mut Sheet, progress: &Progress) -> Result<()> {
        progress.set_activity("Retrieving");
        let (train, summary) = (sheet.dataset.examples(workspace, Split::Train)?, self.summary == Some(true));
        let (retriever, tunes) = (
            Retriever::new(&train, summary, self.method != Method::Retrieval),
            self.method == Method::HandOver && self.threshold.is_none(),
        );
        let progress = &progress.part(if tunes { 0.5 } else { 1.0 });
        let mut answers = retriever.answer(&sheet.examples, self.candidates, progress)?;
        let adapted = if self.method == Method::Retrieval { "" } else { ", adapted" };
        let mut description = format!("Jaccard retrieval{}{adapted}", if summary { " with summaries" } else { "" });
        if self.method == Method::HandOver {
            let threshold = match self.threshold {
                Some(given) => Some(given),
                None => retriever.threshold(&sheet.dataset.examples(workspace, Split::Validation)?, progress)?,
            };
            let (base, others) = self.base(workspace, sheet)?;
            for (answer, other) in answers.iter_mut().zip(others) {
                if threshold.is_none_or(|threshold| similarity(answer) < threshold) {
                    *answer = Answer { note: format!("handed over at similarity {:.2}", similarity(answer)), ..other };
                }
            }
            description = match threshold {
                Some(threshold) => format!("{description}, or {base} below a similarity of {threshold:.3}"),
                None => format!("always {base}, since retrieval was never sure on the validation split"),
            };
        }
        sheet.facts.description = description;
        sheet.add(&answers)
    }
}
