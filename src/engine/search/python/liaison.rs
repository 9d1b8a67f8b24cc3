//! Python's side of an exchange with a model. tree-sitter reads the replies, and a worker vets their names.

use super::flatten::Flattener;
use super::prompt::Prompter;
use super::reply::Draft;
use super::spell::shortened;
use super::worker::{Launcher, Worker, told};
use crate::engine::Result;
use crate::engine::model::Prompt;
use crate::engine::search::catalogue::{Addition, Role};
use crate::engine::search::goals::Goals;
use crate::engine::search::hint::{self, Question, Reading};
use crate::engine::search::recipe::Recipe;
use crate::engine::search::record::Dropped;
use std::collections::BTreeMap;

const MOST_EXAMPLES: usize = 200;

pub struct Liaison<'a> {
    launcher: Launcher<'a>,
    worker: Option<Worker>,
    prompter: Prompter<'a>,
    recipe: &'a Recipe,
    known: &'a Addition,
    names: &'a BTreeMap<String, String>,
}

impl<'a> Liaison<'a> {
    pub fn new(
        launcher: Launcher<'a>,
        goals: &'a Goals,
        recipe: &'a Recipe,
        known: &'a Addition,
        names: &'a BTreeMap<String, String>,
    ) -> Self {
        Self { launcher, worker: None, prompter: Prompter { subject: launcher.subject, goals }, recipe, known, names }
    }

    /// Those of the subject's docstrings, which are read as a reply is.
    pub fn read_examples(&mut self, examples: &[String]) -> Result<Reading> {
        self.reading(examples.iter().take(MOST_EXAMPLES).map(|it| Draft::of_code(it)).collect())
    }

    fn reading(&mut self, drafts: Vec<Draft>) -> Result<Reading> {
        let module = &self.launcher.subject.module.name;
        let mut flattener = Flattener::new(module, self.known, self.names, self.recipe.uninterpreted);
        drafts.iter().for_each(|it| flattener.read(it));
        let mut reading = flattener.reading;
        if reading.addition.callables.is_empty() {
            return Ok(reading);
        }
        let mut worker = self.worker.take().map_or_else(|| self.launcher.start(0, false), Ok)?;
        let faults = worker.ask("vet", &told(&reading.addition), 10)?.faults;
        self.worker = Some(worker);
        for (callable, reason) in
            reading.addition.callables.iter_mut().zip(faults).filter_map(|(it, why)| Some((it, why?)))
        {
            callable.role = Role::Unusable;
            reading.errors.push(Dropped { code: shortened(&callable.fill(|_| "…".into())).0, reason });
        }
        Ok(reading)
    }
}

impl hint::Liaison for Liaison<'_> {
    fn prompt(&self, question: &Question, is_chat: bool, fits: &dyn Fn(&Prompt) -> bool) -> (Prompt, Vec<String>) {
        let prompt = match self.recipe.is_published() {
            true => self.prompter.published(question, is_chat, fits),
            false => self.prompter.ours(question, is_chat, fits),
        };
        let stop: &[&str] = if is_chat { &["```\n\n"] } else { &["\n# Unit test for", "\ndef ", "\nclass "] };
        (prompt, stop.iter().map(|&it| it.into()).collect())
    }

    fn read(&mut self, prompt: &Prompt, reply: &str) -> Result<Reading> {
        self.reading(Draft::of_reply(reply, matches!(prompt, Prompt::Plain(_))))
    }

    fn complaint(&self, errors: &[Dropped]) -> String {
        let listed = hint::prompt::listed(errors, |_| true);
        format!("That does not run:\n{listed}\n\nWrite the test function again, without these errors.")
    }
}
