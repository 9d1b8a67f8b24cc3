//! A model's own chat template.

use crate::engine::{Error, Result};
use minijinja::syntax::SyntaxConfig;
use minijinja::{Environment, ErrorKind, Value, context};
use std::ops::Range;

/// The template is given a marker in place of each message, so that the messages can be found in
/// what it writes. The white space around a marker shows whether the template trims its messages.
const MARK: char = '\u{E000}';
const SPACE: char = '\u{2003}';

pub struct Template {
    pub source: String,
    pub bos_token: String,
    pub eos_token: String,
}

#[derive(Default)]
pub struct Chat {
    pub text: String,
    /// The parts of `text` that the template did not write.
    given: Vec<Range<usize>>,
    /// The last message in `text`, and how many bytes were trimmed from its start.
    user: (Range<usize>, usize),
}

impl Chat {
    pub fn is_given(&self, span: &Range<usize>) -> bool {
        self.given.iter().any(|given| given.start.max(span.start) < given.end.min(span.end))
    }

    /// A span of `text` as a span of the last message.
    pub fn in_user(&self, span: &Range<usize>) -> Option<Range<usize>> {
        let (user, trimmed) = &self.user;
        let place = |at: usize| at.clamp(user.start, user.end) - user.start + trimmed;
        (span.start < user.end && span.end > user.start).then(|| place(span.start)..place(span.end))
    }

    fn give(&mut self, text: &str) -> Range<usize> {
        let span = self.text.len()..self.text.len() + text.len();
        self.text.push_str(text);
        self.given.push(span.clone());
        span
    }
}

impl Template {
    /// Each message is a role and a text.
    pub fn render(&self, messages: &[(&str, &str)], reply_start: &str) -> Result<Chat> {
        let frame = self.frame(messages).map_err(|cause| {
            Error::Input(format!("the model's chat template failed ({cause}); give the model a plain prompt instead"))
        })?;
        let (mut chat, parts) = (Chat::default(), frame.split(MARK).collect::<Vec<_>>());
        for (at, &part) in parts.iter().enumerate() {
            if at % 2 == 0 {
                chat.text.push_str(part.trim_matches(SPACE));
                continue;
            }
            let number = part.parse().unwrap_or(messages.len());
            let Some(&(_, message)) = messages.get(number) else { continue };
            let kept = if parts[at - 1].ends_with(SPACE) { message } else { message.trim_start() };
            let whole_end = parts.get(at + 1).is_some_and(|next| next.starts_with(SPACE));
            let span = chat.give(if whole_end { kept } else { kept.trim_end() });
            if number + 1 == messages.len() {
                chat.user = (span, message.len() - kept.len());
            }
        }
        chat.give(reply_start);
        Ok(chat)
    }

    fn frame(&self, messages: &[(&str, &str)]) -> Result<String, minijinja::Error> {
        let mut environment = Environment::new();
        environment.set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()?);
        environment.set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
        environment.add_function("raise_exception", |message: String| -> Result<String, _> {
            Err(minijinja::Error::new(ErrorKind::InvalidOperation, message))
        });
        // There is no `strftime_now`: templates then use a fixed date, and a prompt is the same on every day.
        let message =
            |(number, &(role, _))| context! { role => role, content => format!("{SPACE}{MARK}{number}{MARK}{SPACE}") };
        let context = context! {
            messages => messages.iter().enumerate().map(message).collect::<Value>(),
            add_generation_prompt => true,
            bos_token => self.bos_token.as_str(),
            eos_token => self.eos_token.as_str(),
        };
        environment.render_str(&self.source, context)
    }
}
