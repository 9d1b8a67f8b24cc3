//! Hints: asking a model for tests on a thread of its own, and reading what it writes.

pub mod prompt;

mod question;
mod similarity;

pub use question::{Question, draw};
pub use similarity::Corpus;

use super::catalogue::{Addition, Catalogue, Shape, TypeId};
use super::recipe::Recipe;
use super::record::{Dropped, Exchange};
use super::test::{Form, Statement, Test, Value};
use super::vary::fitted;
use crate::engine::model::{BYTES_A_TOKEN, Decoding, Generator, Prompt, Search};
use crate::engine::progress::Progress;
use crate::engine::{Error, Result};
use serde::Deserialize;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, Sender};

const LONGEST_TEST: usize = 200;

/// A language's side of an exchange with a model.
pub trait Liaison: Send {
    /// The best prompt that `fits`, and the texts at which a reply ends.
    fn prompt(&self, question: &Question, is_chat: bool, fits: &dyn Fn(&Prompt) -> bool) -> (Prompt, Vec<String>);

    fn read(&mut self, prompt: &Prompt, reply: &str) -> Result<Reading>;

    /// The message that sends errors back.
    fn complaint(&self, errors: &[Dropped]) -> String;
}

/// A call if it has a callable, a literal if it has a value, a collection if it has inputs, null if it has a type, and
/// otherwise an argument that is left out.
#[derive(Debug, Default, Deserialize)]
pub struct ReadStatement {
    #[serde(rename = "type")]
    pub kind: Option<TypeId>,
    /// Its place in the reading's addition.
    pub callable: Option<usize>,
    pub value: Option<String>,
    pub inputs: Option<Vec<usize>>,
}

#[derive(Default)]
pub struct Reading {
    pub addition: Addition,
    pub tests: Vec<Vec<ReadStatement>>,
    /// What does not compile, and what was left out for another reason.
    pub errors: Vec<Dropped>,
    pub dropped: Vec<Dropped>,
    /// All the reply's texts, since even code that does not compile may have a good input.
    pub texts: Vec<Arc<str>>,
    /// Each test as it was written, normalised for comparing.
    pub bodies: Vec<String>,
}

impl Reading {
    /// Adds what is new to the catalogue.
    pub fn tests(&self, catalogue: &mut Catalogue) -> Vec<Test> {
        let numbers = catalogue.add(&self.addition);
        let form = |read: &ReadStatement| match (read.callable, &read.value, &read.inputs) {
            (Some(callable), ..) => numbers[callable].map(Form::Call),
            (_, Some(text), _) => value(text, catalogue.types[read.kind?].shape).map(Form::Literal),
            (.., Some(_)) => Some(Form::Items),
            _ => Some(if read.kind.is_some() { Form::Null } else { Form::Absent }),
        };
        let test = |statements: &Vec<ReadStatement>| {
            let forms: Vec<_> = statements.iter().take(LONGEST_TEST).map(form).collect();
            let whole = statements.iter().zip(&forms).map(|(read, form)| Statement {
                form: form.clone().unwrap_or(Form::Null),
                kind: read.kind,
                inputs: read.inputs.clone().unwrap_or_default(),
            });
            Test(whole.collect()).keeping(|at| forms[at].is_some()).pruned()
        };
        self.tests.iter().map(test).filter(|it| !it.is_empty()).collect()
    }
}

fn value(text: &str, shape: Shape) -> Option<Value> {
    let value = match shape {
        Shape::Text => Value::Text(text.into()),
        Shape::Bool => Value::Whole((text == "true").into()),
        _ => text.parse().map(Value::Whole).or_else(|_| text.parse().map(Value::Real)).ok()?,
    };
    Some(fitted(value, shape))
}

pub struct Answer {
    pub question: Question,
    pub exchange: Exchange,
    pub reading: Reading,
}

pub enum News {
    Answer(Box<Answer>),
    /// The round is over, with why it failed if it did.
    End(Option<String>),
}

pub struct Adviser<'a> {
    pub model: &'a dyn Generator,
    pub liaison: &'a mut dyn Liaison,
    pub recipe: &'a Recipe,
    /// It is cancelled when the search ends.
    pub progress: &'a Progress,
    /// It is set whenever the model writes.
    pub is_heard: &'a AtomicBool,
}

impl Adviser<'_> {
    /// Answers each round of questions, until there are no more.
    pub fn serve(&mut self, rounds: &Receiver<Vec<Question>>, news: &Sender<News>) {
        for round in rounds {
            let failure = round.iter().try_for_each(|question| self.ask(question, news)).err();
            _ = news.send(News::End(failure.filter(|it| !matches!(it, Error::Cancelled)).map(|it| it.to_string())));
        }
    }

    fn fits(&self, prompt: &Prompt, most: usize) -> bool {
        let room = self.model.info().window.map_or(most, |it| it.saturating_sub(self.recipe.max_tokens).min(most));
        let tokens = self.model.tokenize(prompt).ok().flatten();
        tokens.map_or(prompt.bytes() / BYTES_A_TOKEN, |it| it.len()) <= room
    }

    fn replies(&self, prompt: &Prompt, stop: &[String], count: usize, seed: u64) -> Result<Vec<String>> {
        let search = Search::Sample { count, temperature: self.recipe.temperature, top_p: 1.0, seed };
        let decoding = Decoding { max_tokens: self.recipe.max_tokens, search, stop: stop.to_vec() };
        let hear = |_, _: &str| self.is_heard.store(true, Relaxed);
        let generations = self.model.generate(std::slice::from_ref(prompt), &decoding, self.progress, &hear)?;
        Ok(generations.into_iter().flat_map(|it| it.candidates).map(|it| it.text).collect())
    }

    fn ask(&mut self, question: &Question, news: &Sender<News>) -> Result<()> {
        let is_chat = self.model.info().chat && (self.recipe.chat || !self.recipe.is_published());
        let (prompt, stop) = self.liaison.prompt(question, is_chat, &|it| self.fits(it, self.recipe.prompt_tokens));
        let mut flawed = Vec::new();
        for reply in self.replies(&prompt, &stop, question.replies, question.seed)? {
            let errors = self.tell(question, &prompt, &reply, news)?;
            flawed.extend((!errors.is_empty()).then_some((reply, errors)));
        }
        // A second try costs as much as a first, so only the reply that is nearest to compiling gets one.
        if let Some((reply, errors)) = flawed.into_iter().min_by_key(|it| it.1.len())
            && !self.recipe.is_published()
            && let Prompt::Dialogue { system, messages } = prompt
        {
            let messages = [messages, vec![reply, self.liaison.complaint(&errors)]].concat();
            let again = Prompt::Dialogue { system, messages };
            if self.fits(&again, usize::MAX) {
                for reply in self.replies(&again, &stop, 1, question.seed + 1)? {
                    self.tell(question, &again, &reply, news)?;
                }
            }
        }
        Ok(())
    }

    /// Hands a reply to the search, and gives its compile errors.
    fn tell(&mut self, question: &Question, prompt: &Prompt, reply: &str, news: &Sender<News>) -> Result<Vec<Dropped>> {
        self.progress.check()?;
        let reading = self.liaison.read(prompt, reply)?;
        let (system, said): (Vec<_>, Vec<_>) = prompt.messages().into_iter().partition(|it| it.0 == "system");
        let exchange = Exchange {
            system: system.into_iter().map(|it| it.1).collect(),
            messages: said.into_iter().map(|it| it.1).chain([reply]).map(String::from).collect(),
            tests: Vec::new(),
            dropped: [&reading.errors[..], &reading.dropped].concat(),
        };
        let errors = reading.errors.clone();
        _ = news.send(News::Answer(Answer { question: question.clone(), exchange, reading }.into()));
        Ok(errors)
    }
}
