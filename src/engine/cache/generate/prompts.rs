//! The prompts, as templates that a user can edit.

use crate::engine::Result;
use crate::engine::error::refuse;
use crate::engine::model::Prompt;
use crate::engine::model::templates::{self, Task as _, Templates};
use minijinja::{Value, context};
use serde::{Deserialize, Serialize};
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

impl templates::Task for Task {
    const COMMAND: &str = "cache prompts";

    fn usual(self) -> &'static str {
        match self {
            Task::Facts => include_str!("../../../../assets/prompts/cache-facts.txt"),
            Task::Question => include_str!("../../../../assets/prompts/cache-question.txt"),
            Task::Variation => include_str!("../../../../assets/prompts/cache-variation.txt"),
            Task::Negative => include_str!("../../../../assets/prompts/cache-negative.txt"),
            Task::Judge => include_str!("../../../../assets/prompts/cache-judge.txt"),
        }
    }

    fn check(self, prompts: &Prompts) -> Result<()> {
        prompts.render(self, &self.example()).map(drop)
    }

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

pub type Prompts = Templates<Task>;

impl Prompts {
    /// The template is split before it is filled in, so nothing in a user's text can act as a part of it.
    pub(super) fn render(&self, task: Task, values: &Value) -> Result<Prompt> {
        let template = self.template(task);
        let (message, reply) = template.split_once(REPLY).unwrap_or((template, ""));
        let (user, reply_start) = (task.fill(message, values)?, task.fill(reply, values)?);
        if user.is_empty() {
            refuse!("the template {task}.txt has no message for the model");
        }
        Ok(Prompt::Chat { system: SYSTEM.into(), user, reply_start })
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
