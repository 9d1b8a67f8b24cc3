//! Java's side of an exchange with a model. The compiler in the worker reads the replies.

use super::prompt::Prompter;
use super::reply::Draft;
use super::subject::Subject;
use crate::engine::Result;
use crate::engine::model::Prompt;
use crate::engine::runner::Worker;
use crate::engine::search::catalogue::{Addition, Role};
use crate::engine::search::goals::Goals;
use crate::engine::search::hint::{self, Question, ReadStatement, Reading};
use crate::engine::search::recipe::Recipe;
use crate::engine::search::record::Dropped;
use serde::Deserialize;
use serde_json::json;

#[derive(Deserialize)]
struct Read {
    tests: Vec<Vec<ReadStatement>>,
    dropped: Vec<Left>,
    addition: Addition,
}

#[derive(Deserialize)]
struct Left {
    #[serde(flatten)]
    dropped: Dropped,
    error: bool,
}

pub struct Liaison<'a, 'b> {
    worker: &'a mut Worker<'b>,
    prompter: Prompter<'a>,
    recipe: &'a Recipe,
    /// The names of the catalogue's types. It grows only by what is read here.
    types: Vec<String>,
    readings: usize,
}

impl<'a, 'b> Liaison<'a, 'b> {
    pub fn new(
        worker: &'a mut Worker<'b>,
        subject: &'a Subject,
        goals: &'a Goals,
        recipe: &'a Recipe,
        first: &Addition,
    ) -> Self {
        let types = first.types.iter().map(|it| it.name.clone()).collect();
        Self { worker, prompter: Prompter { subject, goals }, recipe, types, readings: 0 }
    }
}

impl hint::Liaison for Liaison<'_, '_> {
    fn prompt(&self, question: &Question, is_chat: bool, fits: &dyn Fn(&Prompt) -> bool) -> (Prompt, Vec<String>) {
        let prompt = match self.recipe.is_published() {
            true => self.prompter.published(question, is_chat, fits),
            false => self.prompter.ours(question, is_chat, fits),
        };
        (prompt, vec![if is_chat { "```\n\n" } else { "\n}" }.into()])
    }

    fn read(&mut self, prompt: &Prompt, reply: &str) -> Result<Reading> {
        let (draft, subject) = (Draft::of(reply, matches!(prompt, Prompt::Plain(_))), self.prompter.subject);
        let Draft { imports, tests, dropped, texts, bodies } = draft;
        let mut reading =
            Reading { dropped, bodies, texts: texts.into_iter().map(Into::into).collect(), ..Reading::default() };
        if tests.is_empty() {
            return Ok(reading);
        }
        self.readings += 1;
        // The subject's own imports come first, so a name that a model imports from the wrong place is still found.
        let imports = [
            subject.imports.clone(),
            subject.name.contains('.').then(|| subject.name.clone()).into_iter().collect(),
            imports,
        ]
        .concat();
        let read: Read = self.worker.read(&json!({
            "subject": subject.binary_name, "types": self.types, "imports": imports, "tests": tests,
            "uninterpreted": self.recipe.uninterpreted, "number": self.readings,
        }))?;
        for Left { dropped, error } in read.dropped {
            if error { &mut reading.errors } else { &mut reading.dropped }.push(dropped);
        }
        for callable in read.addition.callables.iter().filter(|it| it.role == Role::Unusable) {
            let code = super::spell::plain(&callable.fill(|_| "…".into()));
            reading
                .dropped
                .push(Dropped { code, reason: "it does not compile by itself, in the subject's Java".into() });
        }
        self.types.extend(read.addition.types.iter().map(|it| it.name.clone()));
        Ok(Reading { tests: read.tests, addition: read.addition, ..reading })
    }

    fn complaint(&self, errors: &[Dropped]) -> String {
        // The compiler may name the class in which we put the reply.
        let listed = hint::prompt::listed(errors, |line| !line.contains("TestloomReply"));
        format!("That does not compile:\n{listed}\n\nWrite the test method again, without these errors.")
    }
}
