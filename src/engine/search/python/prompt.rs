//! What a model is asked about a module.

use super::project::Subject;
use crate::engine::model::Prompt;
use crate::engine::python::{parse, parts, walk};
use crate::engine::search::goals::{Goals, Unit};
use crate::engine::search::hint::Question;
use crate::engine::search::hint::prompt::{greatest, named, uncovered, window};

const SYSTEM: &str = "You write short pytest tests. You answer with Python code and nothing else.";
/// Of the target's docstring, so many lines are shown. Other docstrings are left out.
const LONGEST_DOC: usize = 10;

pub struct Prompter<'a> {
    pub subject: &'a Subject,
    pub goals: &'a Goals,
}

fn chat(message: String) -> Prompt {
    Prompt::Dialogue { system: SYSTEM.into(), messages: vec![message] }
}

impl Prompter<'_> {
    /// The paper's comment, and the head of a test that the model goes on from.
    fn opening(&self, question: &Question, remark: &str) -> String {
        let name = &self.goals.units[question.unit].name;
        let (what, word) = match name.rsplit_once('.') {
            Some((class, "__init__" | "__new__" | "__post_init__")) => (format!("constructor of class {class}"), class),
            Some((class, method)) => (format!("method {method} of class {class}"), &**name),
            None => (format!("function {name}"), &**name),
        };
        let example = question
            .example
            .as_ref()
            .map(|it| format!("def test_example():\n    {}\n\n\n", it.replace('\n', "\n    ")));
        format!(
            "\n\n\n{}# Unit test for {what}{remark}\ndef test_{}():",
            example.unwrap_or_default(),
            word.replace('.', "_")
        )
    }

    pub fn published(&self, question: &Question, is_chat: bool, fits: &dyn Fn(&Prompt) -> bool) -> Prompt {
        let (source, opening) = (&*self.subject.source, self.opening(question, ""));
        let prompt = |code: &str| match format!("{}{opening}", code.trim_end()) {
            text if is_chat => chat(format!("```python\n{text}\n```\n\nWrite the last test function in full.")),
            text => Prompt::Plain(text),
        };
        let lines: Vec<_> = source.lines().take(self.goals.units[question.unit].last as usize).collect();
        window(source, &lines, &prompt, fits)
    }

    /// The lines of the target, and then those of the units with branches that it could win.
    fn excerpt(&self, question: &Question) -> Vec<&str> {
        let (source, target) = (&self.subject.source, &self.goals.units[question.unit]);
        let (tree, lines): (_, Vec<_>) = (parse(source), source.lines().collect());
        let docs = walk(tree.root_node(), |_| true)
            .filter(|it| it.kind() == "block")
            .filter_map(|it| parts(it).first().copied());
        let docs = docs
            .filter(|it| it.kind() == "expression_statement" && it.child(0).is_some_and(|it| it.kind() == "string"));
        let docs: Vec<_> = docs.map(|it| it.start_position().row..it.end_position().row + 1).collect();
        let mut units: Vec<&Unit> = vec![target];
        for unit in named(question, self.goals).iter().map(|it| &self.goals.units[it.unit]) {
            units.extend(units.iter().all(|it| !(it.first..=it.last).contains(&unit.first)).then_some(unit));
        }
        let rows = units.iter().flat_map(|unit| {
            let is_shown = |row: &usize| match docs.iter().find(|it| it.contains(row)) {
                Some(doc) => unit.first == target.first && (row - doc.start < LONGEST_DOC || row + 1 == doc.end),
                None => true,
            };
            (unit.first as usize - 1..unit.last as usize).filter(is_shown).collect::<Vec<_>>()
        });
        let shown = rows.filter_map(|it| lines.get(it).copied());
        shown.filter(|it| !it.trim().is_empty() && !it.trim_start().starts_with('#')).collect()
    }

    /// The target and the functions with branches that it could win, as far as they fit, and those branches.
    pub fn ours(&self, question: &Question, is_chat: bool, fits: &dyn Fn(&Prompt) -> bool) -> Prompt {
        let (module, name) = (&self.subject.module.name, &self.goals.units[question.unit].name);
        let (excerpt, uncovered) = (self.excerpt(question), uncovered(question, self.goals, &self.subject.source));
        let example = question.example.as_ref().map(|it| format!("This test exists:\n```python\n{it}\n```\n\n"));
        let class = name.rsplit_once('.').map(|it| format!("class {}:\n", it.0)).unwrap_or_default();
        let prompt = |count: usize| {
            let (code, example) =
                (format!("# {module}\n{class}{}", excerpt[..count].join("\n")), example.as_deref().unwrap_or_default());
            match is_chat {
                true => chat(format!(
                    "```python\n{code}\n```\n\n{uncovered}{example}Write one test function that calls {name} several times, \
                     with different realistic inputs. Leave out imports, comments and assertions."
                )),
                false => Prompt::Plain(
                    code + &self.opening(question, &format!(".\n# {}", uncovered.trim().replace('\n', "\n# "))),
                ),
            }
        };
        prompt(greatest(excerpt.len(), |it| fits(&prompt(it))).max(1).min(excerpt.len()))
    }
}
