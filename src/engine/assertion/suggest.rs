//! The run that asks a model for assertions.

use super::ask::{self, Asking, BATCH, Found};
use super::recipe::Recipe;
use super::stored::{self, Prediction, Suggestion};
use super::text;
use crate::engine::Result;
use crate::engine::error::refuse;
use crate::engine::mining::stored::choose_run;
use crate::engine::model::{Generation, ModelChoice};
use crate::engine::progress::Progress;
use crate::engine::report::count;
use crate::engine::review::filter::{Filter, View};
use crate::engine::review::{Position, Review};
use crate::engine::run::{Outcome, flag};
use crate::engine::store::Workspace;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, IntoStaticStr, VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Summaries {
    #[default]
    With,
    Without,
    Both,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SuggestRequest {
    pub model: ModelChoice,
    /// The triples; with none, all that the filter leaves.
    pub keys: Vec<String>,
    pub run: Option<i64>,
    pub filter: Filter,
    /// Whose picked focal methods and edited summaries count; the majority's unless given.
    pub labeller: Option<String>,
    pub summaries: Summaries,
    pub candidates: usize,
    /// Candidates are sampled at this temperature, or without one found by beam search.
    pub temperature: Option<f64>,
    pub seed: u64,
    pub max_tokens: usize,
    pub max_input: usize,
}

impl Default for SuggestRequest {
    fn default() -> Self {
        Self {
            model: ModelChoice::default(),
            keys: Vec::new(),
            run: None,
            filter: Filter::default(),
            labeller: None,
            summaries: Summaries::With,
            candidates: 5,
            temperature: None,
            seed: 0,
            max_tokens: 64,
            max_input: 1024,
        }
    }
}

impl SuggestRequest {
    pub fn arguments(&self) -> Vec<String> {
        [
            vec!["assert".into(), "suggest".into()],
            self.keys.clone(),
            self.model.arguments(),
            flag("candidates", Some(self.candidates)),
            flag("temperature", self.temperature),
            flag("seed", Some(self.seed).filter(|&seed| seed != 0)),
            flag("max-tokens", Some(self.max_tokens)),
            flag("max-input", Some(self.max_input)),
            flag("summary", Some(self.summaries).filter(|&it| it != Summaries::With)),
            flag("run", self.run),
            flag("by", self.labeller.as_ref()),
            self.filter.arguments(),
        ]
        .concat()
    }

    pub fn settle(&mut self, workspace: &Workspace) -> Result<()> {
        self.asking().check()?;
        self.keys.iter_mut().for_each(|key| *key = key.trim().to_lowercase());
        self.run = choose_run(workspace, self.run)?;
        if self.run.is_none() {
            refuse!("there are no triples yet; mine a project first");
        }
        self.model.settle()
    }

    fn asking(&self) -> Asking {
        let Self { candidates, temperature, seed, max_tokens, max_input, .. } = *self;
        Asking { candidates, temperature, seed, max_tokens, max_input }
    }

    fn positions(&self, workspace: &Workspace, review: &Review) -> Result<Vec<Position>> {
        let view = View { filter: self.filter.clone(), labeller: self.labeller.clone(), ..View::default() };
        if self.keys.is_empty() {
            return review.select(workspace, &view);
        }
        if !self.filter.is_empty() {
            refuse!("choose the triples by their keys or by filters, not both");
        }
        let position = |key: &String| match review.positions(workspace, key)?.first() {
            Some(&position) => Ok(position),
            None => refuse!("this run has no triple with the key {key:?}; `testloom export triples` has the keys"),
        };
        self.keys.iter().map(position).collect()
    }
}

/// Asks about the triples that `run` has not stored yet.
pub fn suggest(workspace: &Workspace, run: i64, request: &SuggestRequest, progress: &Progress) -> Result<Outcome> {
    let mut review = Review::open(workspace, request.run)?;
    let positions = request.positions(workspace, &review)?;
    if positions.is_empty() {
        refuse!("no triple fits the filters");
    }
    let model = super::load(&request.model, progress)?;
    let taught = Recipe::of(model.info()).map_or(usize::MAX, |recipe| recipe.max_input);
    let asking = Asking { max_input: request.max_input.min(taught), ..request.asking() };
    let decoding = asking.decoding(model.info());
    let modes: &[bool] = match request.summaries {
        Summaries::With => &[true],
        Summaries::Without => &[false],
        Summaries::Both => &[true, false],
    };
    let mut done: FxHashSet<_> = stored::list(workspace, Some(run))?.into_iter().map(|(_, triple)| triple).collect();
    let (mut input_tokens, mut output_tokens) = (0, 0);
    progress.set_activity(&model.info().name);
    for batch in positions.chunks(BATCH / modes.len()) {
        let mut asked = Vec::new();
        for &position in batch {
            progress.check()?;
            let example = review.example(workspace, position, request.labeller.as_deref())?;
            // Copies of a triple share its key, and are asked about once.
            if done.insert(example.key.clone()) {
                for &with_summary in modes {
                    let summary = if with_summary { &*example.summary } else { "" };
                    let input = asking.input([&example.prefix, &example.focal, summary], &[], &*model)?;
                    let (triple, expected, model) =
                        (example.key.clone(), example.assertion.clone(), model.info().clone());
                    asked.push(Suggestion {
                        run,
                        triple,
                        with_summary,
                        model,
                        input,
                        expected,
                        editor: example.edited.then(|| request.labeller.clone().unwrap_or_default()),
                        predictions: Vec::new(),
                    });
                }
            }
        }
        let prompts: Vec<_> = asked.iter().map(|it| it.input.prompt()).collect();
        let show = |at: usize, text: &str| progress.set_preview(&format!("{}{text}", asked[at].input.reply_start));
        let generations =
            if prompts.is_empty() { Vec::new() } else { model.generate(&prompts, &decoding, progress, &show)? };
        for (suggestion, generation) in asked.iter_mut().zip(generations) {
            (input_tokens, output_tokens) =
                (input_tokens + generation.input_tokens, output_tokens + generation.output_tokens);
            suggestion.predictions = predictions(suggestion, generation);
        }
        workspace.write(|_| asked.iter().try_for_each(|suggestion| suggestion.save(workspace)))?;
        progress.advance(batch.len() as f64 / positions.len() as f64);
    }
    let mut outcome = outcome(workspace, run)?;
    let info = model.info();
    for (name, value) in
        [("model", &info.name), ("revision", &info.revision), ("device", &info.device), ("precision", &info.precision)]
    {
        outcome.figures[name] = value.as_str().into();
    }
    (outcome.figures["input_tokens"], outcome.figures["output_tokens"]) = (input_tokens.into(), output_tokens.into());
    Ok(outcome)
}

fn predictions(suggestion: &Suggestion, generation: Generation) -> Vec<Prediction> {
    let prediction = |Found { text, probability, reply, .. }| Prediction {
        key: text::key(&suggestion.triple, &text),
        text,
        probability,
        finished: reply.finished,
        ids: reply.ids,
    };
    ask::assertions(&suggestion.model, &suggestion.input, generation).into_iter().map(prediction).collect()
}

fn outcome(workspace: &Workspace, run: i64) -> Result<Outcome> {
    let (mut inputs, mut triples) = (blake3::Hasher::new(), FxHashSet::default());
    let (mut suggestions, mut predictions, mut exact, mut cut) = (0, 0, 0, 0);
    for (id, triple) in stored::list(workspace, Some(run))? {
        let it = Suggestion::read(workspace, id)?;
        inputs.update(it.input.text.as_bytes());
        triples.insert(triple);
        (suggestions, predictions) = (suggestions + 1, predictions + it.predictions.len());
        exact += usize::from(it.predictions.first().is_some_and(|best| text::same(&best.text, &it.expected)));
        cut += usize::from(it.input.describe_cut().is_some());
    }
    let remark = if cut > 0 { format!("; {} cut to fit", count(cut, "input")) } else { String::new() };
    Ok(Outcome {
        inputs: inputs.finalize().to_hex().to_string(),
        figures: serde_json::json!({
            "triples": triples.len(), "suggestions": suggestions, "predictions": predictions, "exact": exact, "cut": cut,
        }),
        message: format!(
            "Suggested {} for {}{remark}.",
            count(predictions, "assertion"),
            count(triples.len(), "triple")
        ),
    })
}
