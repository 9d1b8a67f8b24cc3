//! The tokens that a model learns from.

use crate::engine::Result;
use crate::engine::assertion::dataset::{Dataset, Example, Split, SplitBy};
use crate::engine::assertion::input::{Input, Shot};
use crate::engine::assertion::recipe::Recipe;
use crate::engine::assertion::retrieval::Corpus;
use crate::engine::model::Prompt;
use crate::engine::model::local::train::{Pair, Start};
use crate::engine::progress::Progress;
use crate::engine::store::Workspace;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

/// Those of the train split and of the validation split.
pub fn pairs(
    workspace: &Workspace,
    dataset: &Dataset,
    recipe: &Recipe,
    start: &Start,
    progress: &Progress,
) -> Result<[Vec<Pair>; 2]> {
    progress.set_activity("Preparing the examples");
    let (train, validation) =
        (&dataset.examples(workspace, Split::Train)?, &dataset.examples(workspace, Split::Validation)?);
    let (corpus, apart) = (recipe.similar.then(|| Corpus::new(train, false)), kept_apart(train, validation));
    let pairs = |examples: &[Example]| -> Result<Vec<Pair>> {
        // A held-out example finds none of its own group, so a training example must not either:
        // it would teach the model to trust what it is shown.
        let allowed = |query: usize, at: usize| apart.group(&examples[query]) != apart.group(&train[at]);
        let similar = corpus.as_ref().map(|corpus| corpus.nearest(examples, 1, allowed, progress)).transpose()?;
        let pair = |(at, example): (usize, &Example)| {
            progress.check()?;
            let shots: Vec<_> =
                similar.iter().flat_map(|all| &all[at]).map(|found| Shot::of(&train[found.at], false)).collect();
            let count = |prompt: &Prompt| Ok(start.encode(prompt)?.len());
            let input = Input::fit(example.parts(recipe.summary), &shots, &start.info, recipe.max_input, count)?;
            // A target that is cut loses its end token, so the model does not learn to stop there.
            let mut target = start.encode(&Prompt::Plain(recipe.code(&example.assertion)))?;
            target.truncate(recipe.max_output);
            Ok(Pair { input: start.encode(&input.prompt())?, target })
        };
        examples.par_iter().enumerate().map(pair).collect()
    };
    Ok([pairs(train)?, pairs(validation)?])
}

/// The largest kind of group that the two splits do not share.
fn kept_apart(train: &[Example], validation: &[Example]) -> SplitBy {
    let is_apart = |by: &SplitBy| {
        let groups: FxHashSet<_> = train.iter().map(|example| by.group(example)).collect();
        groups.len() > 1 && !validation.iter().any(|example| groups.contains(by.group(example)))
    };
    [SplitBy::Repository, SplitBy::Class].into_iter().find(is_apart).unwrap_or(SplitBy::Example)
}
