//! From prompts to tokens, and back.

mod chat;
mod folder;
mod gguf;
mod lossless;

pub use folder::from_folder;
pub use gguf::from_gguf;

use crate::engine::error::refuse;
use crate::engine::model::{Prompt, Token};
use crate::engine::{Error, Result};
use chat::Template;
use std::collections::HashSet;
use std::ops::Range;
use tokenizers::{AddedToken, Encoding, Model, Tokenizer, TruncationParams};

/// A token, and the bytes that it came from unless the tokenizer added it.
#[derive(Clone)]
pub struct Piece {
    pub id: u32,
    span: Option<Range<usize>>,
}

pub struct Text {
    raw: Tokenizer,
    /// The same tokenizer, blind to the spelling of control tokens.
    plain: Tokenizer,
    /// The tokens that steer the model, which users' text must never become.
    control: HashSet<u32>,
    template: Option<Template>,
}

impl Text {
    fn new(mut raw: Tokenizer, template: Option<Template>) -> Result<Self> {
        raw.with_padding(None).with_truncation(None).map_err(failed)?;
        // Qwen does not mark its fill-in-the-middle tokens as special.
        let steers =
            |token: &AddedToken| token.special || token.content.starts_with("<|") && token.content.ends_with("|>");
        let added: Vec<_> = raw.get_added_tokens_decoder().into_iter().filter(|(_, token)| steers(token)).collect();
        let mut plain = raw.clone();
        plain.add_special_tokens(added.iter().map(|(_, token)| token.clone().special(true))).map_err(failed)?;
        plain.set_encode_special_tokens(true);
        let unknown = ["<unk>", "[UNK]"].map(|token| raw.token_to_id(token));
        let control = added.iter().map(|&(id, _)| id).filter(|&id| !unknown.contains(&Some(id))).collect();
        Ok(Self { raw, plain, control, template })
    }

    pub fn has_template(&self) -> bool {
        self.template.is_some()
    }

    /// The tokens that end a text or a turn in the families that are supported.
    pub fn ends(&self) -> impl Iterator<Item = u32> {
        let names = ["<|endoftext|>", "<|im_end|>", "<|end_of_text|>", "<|eot_id|>"];
        names.into_iter().filter_map(|name| self.raw.token_to_id(name))
    }

    pub fn encode(&self, prompt: &Prompt) -> Result<Vec<Piece>> {
        match prompt {
            Prompt::Raw(text) => Ok(pieces(&self.raw.encode(text.as_str(), true).map_err(failed)?, 0)),
            Prompt::Plain(text) => self.encode_plain(text, 0..text.len(), true),
            Prompt::Chat { reply_start, .. } => self.encode_chat(&prompt.messages(), reply_start),
            Prompt::Dialogue { .. } => self.encode_chat(&prompt.messages(), ""),
        }
    }

    fn encode_plain(&self, text: &str, part: Range<usize>, framed: bool) -> Result<Vec<Piece>> {
        let encoding = self.plain.encode(&text[part.clone()], framed).map_err(failed)?;
        let mut result = Vec::new();
        for piece in pieces(&encoding, part.start) {
            match &piece.span {
                Some(span) if self.control.contains(&piece.id) => result.extend(self.spell(piece.id, span, text)?),
                _ => result.push(piece),
            }
        }
        Ok(result)
    }

    /// T5 has `</s>` in its ordinary vocabulary too. Without its last character, it is plain text.
    fn spell(&self, id: u32, span: &Range<usize>, text: &str) -> Result<Vec<Piece>> {
        let model = self.plain.get_model();
        let spelling = model.id_to_token(id).unwrap_or_default();
        let (most, last) = spelling.split_at(spelling.floor_char_boundary(spelling.len().saturating_sub(1)));
        // Counting from the end skips any sign for a space at the start.
        let place = |at: usize| text.floor_char_boundary(span.end.saturating_sub(spelling.len() - at).max(span.start));
        let mut result = Vec::new();
        for (part, start) in [(most, 0), (last, most.len())] {
            for token in model.tokenize(part).map_err(failed)? {
                let span = place(start + token.offsets.0)..place(start + token.offsets.1);
                result.push(Piece { id: token.id, span: Some(span) });
            }
        }
        Ok(result)
    }

    fn encode_chat(&self, messages: &[(&str, &str)], reply_start: &str) -> Result<Vec<Piece>> {
        let Some(template) = &self.template else {
            refuse!("this model has no chat template; give it a plain prompt, or choose an instruction-tuned model");
        };
        let chat = template.render(messages, reply_start)?;
        let whole = pieces(&self.raw.encode(chat.text.as_str(), false).map_err(failed)?, 0);
        let steers = |piece: &Piece| self.control.contains(&piece.id);
        let of_template = |piece: &Piece| steers(piece) && piece.span.as_ref().is_none_or(|span| !chat.is_given(span));
        // The text between two of the template's control tokens is encoded again if it spells one itself.
        let (mut result, mut start) = (Vec::new(), 0);
        for run in whole.split_inclusive(of_template) {
            let closing = run.last().filter(|piece| of_template(piece));
            let between = &run[..run.len() - usize::from(closing.is_some())];
            let end = closing.and_then(|piece| piece.span.clone()).unwrap_or(chat.text.len()..chat.text.len());
            if between.iter().any(steers) {
                result.extend(self.encode_plain(&chat.text, start..end.start.max(start), false)?);
            } else {
                result.extend_from_slice(between);
            }
            result.extend(closing.cloned());
            start = end.end;
        }
        result.iter_mut().for_each(|piece| piece.span = piece.span.take().and_then(|span| chat.in_user(&span)));
        Ok(result)
    }

    /// Without special tokens.
    pub fn decode(&self, ids: &[u32]) -> Result<String> {
        self.raw.decode(ids, true).map_err(failed)
    }

    pub fn token(&self, id: u32) -> Token {
        // Decoding would drop the space at the start of a SentencePiece token.
        let spaced = self.raw.id_to_token(id).filter(|text| text.contains('▁')).map(|text| text.replace('▁', " "));
        Token { id, text: spaced.unwrap_or_else(|| self.raw.decode(&[id], false).unwrap_or_default()), span: None }
    }

    pub fn tokens(&self, prompt: &Prompt) -> Result<Vec<Token>> {
        let source = prompt.messages().last().map_or("", |message| message.1);
        let readable = |Piece { id, span }| {
            let text = self.token(id).text;
            // A token that is only some bytes of a character is shown as that character.
            let whole = span.clone().and_then(|span| source.get(span)).filter(|_| text.contains('\u{FFFD}'));
            Token { id, text: whole.map_or(text, str::to_owned), span }
        };
        Ok(self.encode(prompt)?.into_iter().map(readable).collect())
    }

    /// For an encoder: the tokenizer that keeps text as text and cuts it to `limit` tokens.
    pub fn cutting_at(mut self, limit: usize) -> Result<Tokenizer> {
        // A pair is framed by up to four tokens.
        if limit <= 4 {
            refuse!("the model's length limit of {limit} tokens leaves no room for text; restore its configuration");
        }
        self.plain
            .with_truncation(Some(TruncationParams { max_length: limit, ..Default::default() }))
            .map_err(failed)?;
        Ok(self.plain)
    }
}

fn pieces(encoding: &Encoding, offset: usize) -> Vec<Piece> {
    let tokens = encoding.get_ids().iter().zip(encoding.get_offsets()).zip(encoding.get_special_tokens_mask());
    let piece = |((&id, &(start, end)), &added): ((&u32, &(usize, usize)), &u32)| Piece {
        id,
        span: (added == 0).then_some(offset + start..offset + end),
    };
    tokens.map(piece).collect()
}

pub fn failed(cause: tokenizers::Error) -> Error {
    Error::Input(format!("the model's tokenizer failed ({cause}); download the model again"))
}

/// On a GPU, looking up a token that the model does not have would not be caught.
pub fn require_known(ids: &[u32], vocabulary: usize) -> Result<()> {
    match ids.iter().find(|&&id| id as usize >= vocabulary) {
        Some(id) => refuse!("the model has no token {id}; use the tokenizer that it was trained with"),
        None => Ok(()),
    }
}
