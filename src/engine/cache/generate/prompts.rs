//! The prompts, as templates that a user can edit.

use crate::engine::error::refuse;
use crate::engine::model::Prompt;
use crate::engine::report::{read, write_atomically};
use crate::engine::{Error, Result};
use minijinja::syntax::SyntaxConfig;
use minijinja::{Environment, UndefinedBehavior, Value, context};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use strum::{Display, VariantArray};

const SYSTEM: &str = "Reply briefly, in the form asked for.";
/// What follows this in a template begins a local model's reply. Examples go there: in the message, a small model
/// copies them.
const REPLY: &str = "=== reply ===";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Display, VariantArray)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Task {
    Facts,
    Question,
    Variation,
    Negative,
    Judge,
}

impl Task {
    fn usual(self) -> &'static str {
        match self {
            Task::Facts => include_str!("../../../../assets/prompts/cache-facts.txt"),
            Task::Question => include_str!("../../../../assets/prompts/cache-question.txt"),
            Task::Variation => include_str!("../../../../assets/prompts/cache-variation.txt"),
            Task::Negative => include_str!("../../../../assets/prompts/cache-negative.txt"),
            Task::Judge => include_str!("../../../../assets/prompts/cache-judge.txt"),
        }
    }

    fn file(self, folder: &Path) -> PathBuf {
        folder.join(format!("{self}.txt"))
    }

    /// Values of the kinds that its template is given.
    fn example(self) -> Value {
        let terms = vec!["term"];
        match self {
            Task::Facts => context! { passage => "text", count => 2 },
            Task::Question => context! { fact => "text", passage => "text", terms },
            Task::Variation | Task::Negative => context! { question => "text", answer => "text", terms },
            Task::Judge => context! { first => "text", second => "text" },
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Prompts(pub BTreeMap<Task, String>);

impl Default for Prompts {
    fn default() -> Self {
        Self(Task::VARIANTS.iter().map(|&task| (task, task.usual().into())).collect())
    }
}

impl Prompts {
    /// Where edited templates are kept, so that a command can name them. Each version has a folder of its own.
    pub fn folder_beside(&self, workspace: &Path) -> Option<PathBuf> {
        let version = || blake3::hash(format!("{:?}", self.0).as_bytes()).to_hex();
        (*self != Self::default()).then(|| workspace.with_extension("prompts").join(&version()[..8]))
    }

    /// Writes the templates for editing, and gives their files.
    pub fn write(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        let files: Vec<_> = Task::VARIANTS.iter().map(|task| task.file(folder)).collect();
        if let Some(file) = files.iter().find(|file| file.exists()) {
            refuse!("{} exists, and may hold your edits; name another folder", file.display());
        }
        std::fs::create_dir_all(folder).map_err(Error::at(folder))?;
        for (task, file) in Task::VARIANTS.iter().zip(&files) {
            write_atomically(file, |out| Ok(out.write_all(self.template(*task).as_bytes())?))?;
        }
        Ok(files)
    }

    /// The templates in a folder, and the usual ones for those that it lacks.
    pub(super) fn read(folder: &Path) -> Result<Self> {
        let (mut prompts, mut found) = (Self::default(), false);
        for &task in Task::VARIANTS.iter().filter(|task| task.file(folder).exists()) {
            prompts.0.insert(task, read::lines(&task.file(folder), None)?.0.join("\n"));
            found = true;
        }
        if !found {
            refuse!("{} holds no template, such as facts.txt; `testloom cache prompts` writes them", folder.display());
        }
        Ok(prompts)
    }

    fn template(&self, task: Task) -> &str {
        self.0.get(&task).map_or(task.usual(), |template| template)
    }

    pub(super) fn check(&self) -> Result<()> {
        Task::VARIANTS.iter().try_for_each(|&task| self.render(task, &task.example()).map(drop))
    }

    /// The template is split before it is filled in, so nothing in a user's text can act as a part of it.
    pub(super) fn render(&self, task: Task, values: &Value) -> Result<Prompt> {
        let template = self.template(task);
        let (message, reply) = template.split_once(REPLY).unwrap_or((template, ""));
        let fill = |part: &str| {
            let mut environment = Environment::new();
            environment.set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()?);
            environment.set_undefined_behavior(UndefinedBehavior::Strict);
            environment.render_str(part, values.clone()).map(|text| text.trim().to_owned())
        };
        match fill(message).and_then(|user| Ok((user, fill(reply)?))) {
            Ok((user, _)) if user.is_empty() => refuse!("the template {task}.txt has no message for the model"),
            Ok((user, reply_start)) => Ok(Prompt::Chat { system: SYSTEM.into(), user, reply_start }),
            Err(error) => {
                let names: Vec<_> = task.example().try_iter().into_iter().flatten().map(|it| it.to_string()).collect();
                refuse!("the template {task}.txt is wrong: {error}; its variables are {}", names.join(", "))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_users_text_is_only_data() {
        let passage = format!("{{{{ count }}}} <b> {{% if {REPLY} 2.");
        let prompt = Prompts::default().render(Task::Facts, &context! { passage => &*passage, count => 3 }).unwrap();
        assert!(
            matches!(prompt, Prompt::Chat { user, reply_start, .. } if user.contains(&passage) && reply_start == "1.")
        );
    }
}
