//! Extending a tokenizer so that any text comes back from its tokens.

use super::{Text, failed};
use crate::engine::Result;
use serde_json::{Value, json};
use tokenizers::{AddedToken, Tokenizer};

/// The score of a piece that only a character without a piece of its own leads to.
const NEVER: f64 = -1e4;
/// The score of a character that the tokenizer lacked: that of a rare piece.
const RARE: f64 = -14.0;

impl Text {
    /// How many ids there are.
    pub fn size(&self) -> usize {
        self.raw.get_vocab(true).into_values().max().map_or(0, |last| last as usize + 1)
    }

    pub fn to_json(&self) -> Result<String> {
        self.raw.to_string(false).map_err(failed)
    }

    /// Every old token keeps its id, and each of `markers` is one token.
    pub fn lossless(&self, markers: &[&str]) -> Result<Self> {
        let mut description = serde_json::to_value(&self.raw).map_err(std::io::Error::other)?;
        // A byte-level tokenizer, as CodeT5's is, loses nothing as it is.
        if description["model"]["type"] == "Unigram" && description["model"]["byte_fallback"] != true {
            self.extend_pieces(&mut description);
        }
        let mut tokenizer = Tokenizer::from_bytes(description.to_string()).map_err(failed)?;
        let marker = |marker: &&str| AddedToken::from(*marker, false).normalized(false);
        tokenizer.add_tokens(markers.iter().map(marker)).map_err(failed)?;
        Self::new(tokenizer, None)
    }

    /// SentencePiece, as T5 has it, folds characters together, collapses spaces, and knows neither
    /// braces nor most of Unicode. It gets the rest of ASCII, and spells anything else in bytes.
    fn extend_pieces(&self, description: &mut Value) {
        let steers = |id: &u32| self.control.contains(id) || self.raw.token_to_id("<unk>") == Some(*id);
        let scores = &description["model"]["vocab"];
        let old = (0..self.size() as u32).map(|id| {
            let score = scores[id as usize][1].as_f64().filter(|_| !steers(&id));
            json!([self.raw.id_to_token(id).unwrap_or_default(), score.unwrap_or(NEVER)])
        });
        let lacking = ('!'..='~').map(String::from).filter(|character| self.raw.token_to_id(character).is_none());
        let bytes = (0..=u8::MAX).map(|byte| json!([format!("<0x{byte:02X}>"), NEVER]));
        description["model"]["vocab"] =
            old.chain(lacking.map(|character| json!([character, RARE]))).chain(bytes).collect();
        description["model"]["byte_fallback"] = true.into();
        description["normalizer"] = Value::Null;
        description["pre_tokenizer"] =
            json!({ "type": "Metaspace", "replacement": "▁", "prepend_scheme": "first", "split": true });
        description["decoder"] = json!({ "type": "Sequence", "decoders": [
            { "type": "Replace", "pattern": { "String": "▁" }, "content": " " },
            { "type": "ByteFallback" },
            { "type": "Fuse" },
            { "type": "Strip", "content": " ", "start": 1, "stop": 0 },
        ] });
    }
}
