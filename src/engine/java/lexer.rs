//! Splits any text into Java tokens, losing nothing.
//!
//! It serves the jobs that work on fragments and need no tree: colouring, removing comments,
//! hashing code regardless of layout, and measuring nesting before a parse.

use super::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Space,
    Comment,
    Word,
    Number,
    /// A string, a text block or a character.
    Text,
    Symbol,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    pub span: Span,
}

/// Every token of `text`, spaces and comments included.
pub fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let (kind, len) = next_token(text.as_bytes().get(at..)?)?;
        let start = at;
        at += len;
        Some(Token { kind, text: &text[start..at], span: Span::new(start as u32, at as u32) })
    })
}

/// The tokens that the compiler sees.
pub fn code_tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    tokens(text).filter(|token| !matches!(token.kind, TokenKind::Space | TokenKind::Comment))
}

/// The tokens as the language defines them: `==`, `->` and `1e-3` are one each, where [`code_tokens`] has several.
pub fn lexemes(text: &str) -> Vec<&str> {
    const OPERATORS: [&str; 25] = [
        ">>>=", "<<=", ">>=", ">>>", "...", "==", "!=", "<=", ">=", "&&", "||", "++", "--", "->", "::", "<<", ">>",
        "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=",
    ];
    let digit_at = |at: usize| text.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
    let run = |from: usize| from + text[from..].bytes().take_while(|&b| is_word_byte(b) || b == b'.').count();
    let (mut found, mut end) = (Vec::new(), 0);
    for token in code_tokens(text) {
        let start = token.span.start as usize;
        if start < end {
            continue;
        }
        end = token.span.end as usize;
        if token.kind == TokenKind::Number || (token.text == "." && digit_at(end)) {
            end = run(start);
            let is_hex = token.text.starts_with("0x") || token.text.starts_with("0X");
            let opens_exponent = text[..end].ends_with(if is_hex { ['p', 'P'] } else { ['e', 'E'] });
            if opens_exponent && text[end..].starts_with(['+', '-']) && digit_at(end + 1) {
                end = run(end + 1);
            }
        } else if token.kind == TokenKind::Symbol {
            end = OPERATORS.iter().find(|&it| text[start..].starts_with(it)).map_or(end, |it| start + it.len());
        }
        found.push(&text[start..end]);
    }
    found
}

/// `text` without its comments, and without the lines that held nothing else.
pub fn strip_comments(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    let mut rest = tokens(text).peekable();
    while let Some(token) = rest.next() {
        if token.kind != TokenKind::Comment {
            out.push_str(token.text);
            continue;
        }
        let ends_line = rest.peek().is_none_or(|next| next.text.trim_start_matches([' ', '\t']).starts_with('\n'));
        if ends_line {
            out.truncate(out.trim_end_matches([' ', '\t']).len());
            if out.ends_with('\n') {
                out.pop();
            }
        } else if !out.ends_with([' ', '\t', '\n']) {
            out.push(' ');
        }
    }
    out
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$') || !byte.is_ascii()
}

fn next_token(bytes: &[u8]) -> Option<(TokenKind, usize)> {
    let run = |keep: fn(u8) -> bool| bytes.iter().position(|&b| !keep(b)).unwrap_or(bytes.len());
    Some(match bytes {
        [] => return None,
        [b, ..] if b.is_ascii_whitespace() => (TokenKind::Space, run(|b| b.is_ascii_whitespace())),
        [b'/', b'/', ..] => (TokenKind::Comment, run(|b| b != b'\n')),
        [b'/', b'*', rest @ ..] => {
            let close = rest.windows(2).position(|pair| pair == b"*/");
            (TokenKind::Comment, close.map_or(bytes.len(), |at| at + 4))
        }
        [b'"', b'"', b'"', ..] => (TokenKind::Text, quoted(bytes, b"\"\"\"")),
        [b'"' | b'\'', ..] => (TokenKind::Text, quoted(bytes, &bytes[..1])),
        [b'0'..=b'9', ..] => (TokenKind::Number, run(|b| is_word_byte(b) || b == b'.')),
        [b, ..] if is_word_byte(*b) => (TokenKind::Word, run(is_word_byte)),
        _ => (TokenKind::Symbol, 1),
    })
}

/// The length of a literal that opens with `quote`. An unclosed one-line literal ends at its line.
fn quoted(bytes: &[u8], quote: &[u8]) -> usize {
    let mut at = quote.len();
    while at < bytes.len() {
        match bytes[at] {
            b'\\' => at += 2,
            b'\n' if quote.len() == 1 => return at,
            byte if byte == quote[0] && bytes[at..].starts_with(quote) => return at + quote.len(),
            _ => at += 1,
        }
    }
    bytes.len()
}

pub fn is_keyword(word: &str) -> bool {
    matches!(
        word,
        "abstract"
            | "assert"
            | "boolean"
            | "break"
            | "byte"
            | "case"
            | "catch"
            | "char"
            | "class"
            | "continue"
            | "default"
            | "do"
            | "double"
            | "else"
            | "enum"
            | "extends"
            | "false"
            | "final"
            | "finally"
            | "float"
            | "for"
            | "if"
            | "implements"
            | "import"
            | "instanceof"
            | "int"
            | "interface"
            | "long"
            | "native"
            | "new"
            | "null"
            | "package"
            | "private"
            | "protected"
            | "public"
            | "return"
            | "short"
            | "static"
            | "strictfp"
            | "super"
            | "switch"
            | "synchronized"
            | "this"
            | "throw"
            | "throws"
            | "transient"
            | "true"
            | "try"
            | "var"
            | "void"
            | "volatile"
            | "while"
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::testing::seeded;
    use proptest::prelude::*;

    #[test]
    fn comments_go_and_literals_stay() {
        let source = "a(); // one\n  // two\n  b(\"// </s>\", '\"');\n  c(/* x */\"\"\"\n /* y */\n\"\"\");";
        assert_eq!(strip_comments(source), "a();\n  b(\"// </s>\", '\"');\n  c( \"\"\"\n /* y */\n\"\"\");");
    }

    #[test]
    fn operators_and_numbers_are_whole_lexemes() {
        let found = lexemes("f(a>=-1.5e-3f,x->.5,0xE-1,A::b,\"a b\"!=c>>>=2)// no");
        assert_eq!(found.join(" "), "f ( a >= - 1.5e-3f , x -> .5 , 0xE - 1 , A :: b , \"a b\" != c >>>= 2 )");
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn tokens_cover_the_text(text in r#"[a-c1é"'/*\\ \n.;]{0,40}"#) {
            prop_assert_eq!(tokens(&text).map(|token| token.text).collect::<String>(), text);
        }

        #[test]
        fn lexemes_hold_the_code(text in r#"[ae1é"'/*=<>+ .-]{0,40}"#) {
            prop_assert_eq!(lexemes(&text).concat(), code_tokens(&text).map(|token| token.text).collect::<String>());
        }

        #[test]
        fn stripping_keeps_the_code(text in r#"(a|1|;| |\n|"/\*"|// x\n|/\* y \*/){0,20}"#) {
            let code = |text: &str| code_tokens(text).map(|t| t.text.to_owned()).collect::<Vec<_>>();
            let stripped = strip_comments(&text);
            prop_assert_eq!(code(&stripped), code(&text));
            prop_assert!(tokens(&stripped).all(|token| token.kind != TokenKind::Comment));
        }
    }
}
