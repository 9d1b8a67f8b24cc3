//! The stages in which the model writes: facts, questions, variations and hard negatives.

use super::ask::{Asker, Asking, Parsed};
use super::prompts::Task;
use super::{GenerateRequest, parse};
use crate::engine::Result;
use crate::engine::cache::funnel::{Fate, Item, Stage};
use crate::engine::cache::set::{MODEL_NEGATIVE, QUESTION, Query, VARIATION};
use crate::engine::progress::Progress;
use minijinja::context;

const TOKENS_A_FACT: usize = 40;
const TOKENS_A_QUESTION: usize = 48;
/// In characters. Some of Qasper's answers are pages long.
const LONGEST_SHOWN_ANSWER: usize = 400;

pub struct Writer<'a> {
    pub request: &'a GenerateRequest,
    pub asker: &'a Asker<'a>,
}

impl Writer<'_> {
    /// A fact's `original` is its passage.
    pub fn facts(&self, passages: &[&Query], progress: &Progress) -> Result<Vec<Item>> {
        let count = self.request.facts;
        let asking = Asking { task: Task::Facts, samples: None, max_tokens: count * TOKENS_A_FACT };
        let values: Vec<_> = passages.iter().map(|it| context! { passage => &*it.text, count }).collect();
        let parse = |reply: &str| Some(parse::facts(reply)).filter(|facts| !facts.is_empty());
        let one_by_one = |list: Parsed<Vec<String>>| match list {
            Ok(facts) => facts.into_iter().take(count).map(Ok).collect(),
            Err(reply) => vec![Err(reply)],
        };
        let lists = self.asker.ask(asking, &values, parse, progress)?.into_iter().flatten().map(one_by_one).collect();
        Ok(items(Stage::Fact, passages, lists, |passage, text| Query {
            text,
            original: passage.text.clone(),
            ..passage.clone()
        }))
    }

    /// A question's answer is its fact.
    pub fn questions(&self, facts: &[&Query], progress: &Progress) -> Result<Vec<Item>> {
        let asking = Asking { task: Task::Question, samples: None, max_tokens: TOKENS_A_QUESTION };
        let values =
            |it: &&Query| context! { fact => &*it.text, passage => &*it.original, terms => self.request.terms.clone() };
        let found = self.asker.ask(asking, &facts.iter().map(values).collect::<Vec<_>>(), parse::question, progress)?;
        Ok(items(Stage::Question, facts, found, |fact, text| {
            let (answer, source) = (fact.text.clone(), fact.source.clone());
            let question = Query { text, answer, source, kind: QUESTION.into(), ..Query::default() };
            Query { group: question.key(), ..question }
        }))
    }

    pub fn variations(&self, questions: &[&Query], progress: &Progress) -> Result<Vec<Item>> {
        let found = self.rewrite(Task::Variation, self.request.variations, questions, progress)?;
        Ok(items(Stage::Variation, questions, found, |question, text| Query {
            text,
            kind: VARIATION.into(),
            original: question.text.clone(),
            ..question.clone()
        }))
    }

    pub fn negatives(&self, questions: &[&Query], progress: &Progress) -> Result<Vec<Item>> {
        let found = self.rewrite(Task::Negative, self.request.negatives, questions, progress)?;
        Ok(items(Stage::ModelNegative, questions, found, |question, text| question.negative(text, MODEL_NEGATIVE)))
    }

    /// Samples, since a small model that is asked for a list writes one line many times.
    fn rewrite(
        &self,
        task: Task,
        count: usize,
        questions: &[&Query],
        progress: &Progress,
    ) -> Result<Vec<Vec<Parsed<String>>>> {
        let values = |it: &&Query| {
            let answer: String = it.answer.chars().take(LONGEST_SHOWN_ANSWER).collect();
            context! { question => &*it.text, answer, terms => self.request.terms.clone() }
        };
        let values: Vec<_> = questions.iter().filter(|_| count > 0).map(values).collect();
        self.asker.ask(
            Asking { task, samples: Some(count), max_tokens: TOKENS_A_QUESTION },
            &values,
            parse::question,
            progress,
        )
    }
}

fn items(
    stage: Stage,
    from: &[&Query],
    found: Vec<Vec<Parsed<String>>>,
    make: impl Fn(&Query, String) -> Query,
) -> Vec<Item> {
    let item = |from, text: Parsed<String>| {
        let fate = if text.is_ok() { Fate::Kept } else { Fate::Unparsed };
        Item { fate, ..Item::new(stage, make(from, text.unwrap_or_else(|reply| reply))) }
    };
    from.iter()
        .zip(found)
        .flat_map(|(from, texts)| texts.into_iter().map(move |text| (from, text)))
        .map(|(from, text)| item(from, text))
        .collect()
}
