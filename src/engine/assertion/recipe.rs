//! How a fine-tuned model's inputs were made. The model's folder keeps it, so that it is asked the
//! way that it was taught.

use super::text;
use crate::engine::java::lexer::lexemes;
use crate::engine::mining::triple::PLACEHOLDER;
use crate::engine::model::Info;
use serde::{Deserialize, Serialize};

pub const PREFIX: &str = "<test-prefix>";
pub const FOCAL: &str = "<focal-method>";
pub const SUMMARY: &str = "<focal-summary>";
pub const SIMILAR: &str = "<similar-assertion>";
/// Each is one token of a fine-tuned model. None is valid Java or HTML.
pub const MARKERS: [&str; 5] = [PREFIX, FOCAL, SUMMARY, SIMILAR, PLACEHOLDER];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    pub summary: bool,
    /// The assertion of the most similar training example ends the input.
    pub similar: bool,
    /// As SAGA has it: a space between all tokens of code, and beams in the order of their search.
    pub published: bool,
    pub max_input: usize,
    pub max_output: usize,
    /// The hash of the dataset.
    pub dataset: String,
}

impl Recipe {
    pub fn of(model: &Info) -> Option<Self> {
        Self::deserialize(model.tuning.as_ref()?).ok()
    }

    /// Code as the model reads and writes it.
    pub fn code(&self, code: &str) -> String {
        if !self.published {
            return text::on_one_line(code).trim().into();
        }
        let spaced = lexemes(&code.replace(PLACEHOLDER, "\u{E000}")).join(" ");
        spaced.replace('\u{E000}', PLACEHOLDER)
    }
}
