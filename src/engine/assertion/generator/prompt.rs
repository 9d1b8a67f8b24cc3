//! The generators that ask a model, fine-tuned or prompted.

use super::predict::PredictRequest;
use super::sheet::Sheet;
use super::{Answer, Candidate};
use crate::engine::Result;
use crate::engine::assertion::ask::{self, Asking};
use crate::engine::assertion::dataset::Split;
use crate::engine::assertion::input::Shot;
use crate::engine::assertion::recipe::Recipe;
use crate::engine::assertion::retrieval::Corpus;
use crate::engine::error::refuse;
use crate::engine::progress::Progress;
use crate::engine::report::count;
use crate::engine::store::Workspace;

pub const FOREIGN: &str = "fine-tuned on another dataset, which may hold these tests";

/// Answers the examples that the sheet still lacks.
pub fn answer(workspace: &Workspace, request: &PredictRequest, sheet: &mut Sheet, progress: &Progress) -> Result<()> {
    let model = crate::engine::assertion::load(&request.model, progress)?;
    let (info, recipe) = (model.info(), Recipe::of(model.info()));
    if sheet.facts.model.as_ref().is_some_and(|earlier| earlier.revision != info.revision) {
        refuse!(
            "{} has changed since this run began; start a new one, so that one model gives all its answers",
            info.name
        );
    }
    let summary = request.summary.or(recipe.as_ref().map(|recipe| recipe.summary)).unwrap_or(true)
        && sheet.dataset.facts.with_summary > 0;
    let shots = match &recipe {
        Some(_) if request.shots > 0 => {
            refuse!("a fine-tuned model is asked as it was trained; leave out --shots, and train with --similar")
        }
        Some(recipe) => usize::from(recipe.similar),
        None => request.shots,
    };
    let usual = recipe.as_ref().map_or(request.asking(), |recipe| Asking {
        max_tokens: recipe.max_output,
        max_input: recipe.max_input,
        ..request.asking()
    });
    let asking = Asking {
        max_tokens: request.max_tokens.unwrap_or(usual.max_tokens),
        max_input: request.max_input.unwrap_or(usual.max_input),
        ..usual
    };
    let how = match &recipe {
        Some(recipe) if recipe.dataset != sheet.dataset.hash => FOREIGN.into(),
        Some(recipe) => format!("fine-tuned{}", if recipe.similar { " with a similar assertion" } else { "" }),
        None if shots == 0 => "prompted with no example".into(),
        None => format!("prompted with {}", count(shots, "retrieved example")),
    };
    sheet.facts.description = format!("{how}, {} summaries", if summary { "with" } else { "without" });
    sheet.facts.model = Some(info.clone());

    progress.set_activity(&info.name);
    let (first, total) = (sheet.answered, sheet.examples.len());
    let train = if shots > 0 { sheet.dataset.examples(workspace, Split::Train)? } else { Vec::new() };
    let similar =
        Corpus::new(&train, false).nearest(&sheet.examples[first..], shots, |_, _| true, &progress.part(0.0))?;
    for similar in similar.chunks(ask::BATCH) {
        let inputs = sheet.examples[sheet.answered..].iter().zip(similar).map(|(example, similar)| {
            let shots: Vec<_> = similar.iter().map(|found| Shot::of(&train[found.at], summary)).collect();
            asking.input(example.parts(summary), &shots, &*model)
        });
        let inputs = inputs.collect::<Result<Vec<_>>>()?;
        let prompts: Vec<_> = inputs.iter().map(|input| input.prompt()).collect();
        let show = |at: usize, text: &str| progress.set_preview(&format!("{}{text}", inputs[at].reply_start));
        let mut answers = Vec::new();
        for (input, generation) in
            inputs.iter().zip(model.generate(&prompts, &asking.decoding(info), progress, &show)?)
        {
            sheet.facts.input_tokens += generation.input_tokens;
            sheet.facts.output_tokens += generation.output_tokens;
            let found = ask::assertions(info, input, generation).into_iter().filter(|found| !found.text.is_empty());
            let candidates = found.map(|found| Candidate { text: found.text, score: found.probability }).collect();
            answers.push(Answer {
                candidates,
                note: input.describe_cut().map(|cut| format!("cut to fit: {cut}")).unwrap_or_default(),
            });
        }
        sheet.add(&answers)?;
        progress.advance(answers.len() as f64 / (total - first) as f64);
    }
    Ok(())
}
