//! Cuts what a model wrote into declarations, by its brackets alone, so that one broken part spoils no other.

use super::lexer::{Token, TokenKind, code_tokens, tokens};

/// The Java of a reply.
#[derive(Default)]
pub struct Code<'a> {
    pub blocks: Vec<&'a str>,
    pub has_prose: bool,
}

pub fn code(reply: &str) -> Code<'_> {
    let reply = reply.rsplit_once("</think>").map_or(reply, |(_, answer)| answer);
    let (mut code, mut open, mut at, mut is_fenced) = (Code::default(), None, 0, false);
    for line in reply.split_inclusive('\n') {
        let words = line.trim();
        // A fence may follow prose or code on its line, but one in a literal is text.
        let fence = line.find("```").filter(|_| {
            words.starts_with("```") || words.ends_with("```") || (open.is_none() && words.ends_with("```java"))
        });
        match (fence, open) {
            (Some(end), Some((start, is_java))) => {
                code.blocks.extend(Some(&reply[start..at + end]).filter(|_| is_java));
                open = None;
            }
            (Some(start), None) => {
                let language = line[start..].trim_matches(|c: char| c == '`' || c.is_whitespace()).to_lowercase();
                open =
                    Some((at + line.len(), language.is_empty() || language.starts_with("java") || language == "junit"));
                code.has_prose |= !words.starts_with("```");
                is_fenced = true;
            }
            (None, None) => code.has_prose |= !words.is_empty(),
            (None, Some(_)) => {}
        }
        at += line.len();
    }
    code.blocks.extend(open.filter(|(_, is_java)| *is_java).map(|(start, _)| &reply[start..]));
    if is_fenced && !code.blocks.iter().all(|block| block.trim().is_empty()) { code } else { unfenced(reply) }
}

/// From the first line that begins as Java to the last that ends as Java.
fn unfenced(reply: &str) -> Code<'_> {
    const STARTS: [&str; 7] = ["package ", "import ", "@", "public ", "class ", "final class ", "void "];
    let mut lines = reply.split_inclusive('\n').scan(0, |at, line| {
        *at += line.len();
        Some((*at - line.len()..*at, line.trim()))
    });
    let Some((first, _)) = lines.find(|(_, line)| STARTS.iter().any(|start| line.starts_with(start))) else {
        return Code::default();
    };
    let end = lines.filter(|(_, line)| line.ends_with(['}', ';', '{'])).last().map_or(first.end, |(span, _)| span.end);
    let has_prose = !reply[..first.start].trim().is_empty() || !reply[end..].trim().is_empty();
    Code { blocks: vec![&reply[first.start..end]], has_prose }
}

/// An import, a type or a member, with the comments before it.
pub struct Item<'a> {
    pub text: &'a str,
    /// Its last bracket is closed.
    pub is_whole: bool,
}

pub fn items(text: &str) -> Vec<Item<'_>> {
    let (mut found, mut start, mut is_begun) = (Vec::new(), 0, false);
    let (mut braces, mut parentheses, mut is_assigned) = (0_usize, 0_usize, false);
    for token in code_tokens(text) {
        let is_outside = braces == 0 && parentheses == 0;
        match token.text {
            "{" => braces += 1,
            "}" => braces = braces.saturating_sub(1),
            "(" if braces == 0 => parentheses += 1,
            ")" if braces == 0 => parentheses = parentheses.saturating_sub(1),
            "=" => is_assigned |= is_outside,
            _ => {}
        }
        if braces == 0 && parentheses == 0 && (token.text == ";" || (token.text == "}" && !is_assigned)) {
            let end = token.span.end as usize;
            found.extend(is_begun.then(|| Item { text: &text[start..end], is_whole: true }));
            (start, is_begun, is_assigned) = (end, false, false);
        } else {
            is_begun = true;
        }
    }
    found.extend(is_begun.then(|| Item { text: &text[start..], is_whole: false }));
    found
}

/// What stands before an item's parameters, value or body.
#[derive(Default)]
pub struct Head<'a> {
    /// By their simple names.
    pub annotations: Vec<&'a str>,
    /// Modifiers, types and the name, outside annotations.
    pub words: Vec<Token<'a>>,
    /// `(`, `=`, `;` or `{`.
    pub end: Option<Token<'a>>,
}

impl<'a> Head<'a> {
    pub fn of(text: &'a str) -> Self {
        let (mut head, mut rest) = (Self::default(), code_tokens(text).peekable());
        while let Some(token) = rest.next() {
            match token.text {
                "@" if rest.peek().is_some_and(|next| next.text != "interface") => {
                    let mut name = rest.next();
                    while rest.next_if(|next| next.text == ".").is_some() {
                        name = rest.next();
                    }
                    head.annotations.extend(name.map(|name| name.text));
                    let mut depth = usize::from(rest.next_if(|next| next.text == "(").is_some());
                    while let Some(inside) = rest.next_if(|_| depth > 0) {
                        depth = depth + usize::from(inside.text == "(") - usize::from(inside.text == ")");
                    }
                }
                "(" | "=" | ";" | "{" => return Self { end: Some(token), ..head },
                _ if token.kind == TokenKind::Word => head.words.push(token),
                _ => {}
            }
        }
        head
    }

    pub fn has(&self, word: &str) -> bool {
        self.words.iter().any(|it| it.text == word)
    }

    pub fn ends_with(&self, symbol: &str) -> bool {
        self.end.is_some_and(|end| end.text == symbol)
    }

    /// The keyword and the name, if it declares a type.
    pub fn declared_type(&self) -> Option<[Token<'a>; 2]> {
        let declares = |pair: &&[Token]| ["class", "interface", "enum", "record"].contains(&pair[0].text);
        self.words.windows(2).find(declares).map(|pair| [pair[0], pair[1]])
    }

    pub fn name(&self) -> Option<Token<'a>> {
        self.declared_type().map(|[_, name]| name).or(self.words.last().copied())
    }
}

/// `text` with one word in place of another, outside literals and comments.
pub fn renamed(text: &str, from: &str, to: &str) -> String {
    tokens(text).map(|token| if token.text == from { to } else { token.text }).collect()
}
