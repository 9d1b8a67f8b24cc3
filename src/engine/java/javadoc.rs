//! Turns a documentation comment into its summary: the description before the first block tag,
//! as one line of plain text.

/// Stands in a summary where the comment says `{@inheritDoc}`.
pub(super) const INHERIT: &str = "\0";

/// Inline tags nested deeper than this are kept as they are written.
const MAX_TAG_DEPTH: usize = 8;

pub(super) fn summary(comment: &str) -> String {
    let markdown = comment.starts_with("///");
    let body = if markdown { comment } else { comment.trim_start_matches('/').trim_end_matches('/') };
    let (mut description, mut open_braces, mut fenced) = (String::new(), 0_usize, false);
    for line in body.trim_end_matches('*').lines() {
        let line = line.trim_start().trim_start_matches(if markdown { '/' } else { '*' }).trim();
        if markdown && line.starts_with("```") {
            fenced = !fenced;
            continue;
        }
        // Inside `{@code …}` or a fence, a line may begin with an annotation.
        if line.starts_with('@') && open_braces == 0 && !fenced {
            break;
        }
        for (at, byte) in line.bytes().enumerate() {
            match byte {
                b'{' if open_braces > 0 || line[at..].starts_with("{@") => open_braces += 1,
                b'}' => open_braces = open_braces.saturating_sub(1),
                _ => {}
            }
        }
        description.push_str(line);
        description.push(' ');
    }
    let mut plain = String::new();
    render(&description, markdown, 0, &mut plain);
    plain.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn render(mut text: &str, markdown: bool, depth: usize, out: &mut String) {
    while let Some(start) = text.find("{@").filter(|_| depth < MAX_TAG_DEPTH) {
        prose(&text[..start], markdown, out);
        let (tag, rest) = split_at_closing_brace(&text[start + 2..]);
        let (name, content) = tag.split_once(char::is_whitespace).unwrap_or((tag, ""));
        let content = content.trim();
        match name {
            "inheritDoc" => out.push_str(INHERIT),
            "code" | "literal" => out.push_str(content),
            "snippet" => out.push_str(content.split_once(':').map_or("", |(_, code)| code)),
            "link" | "linkplain" | "value" => link(content, depth, out),
            "return" => {
                out.push_str("Returns ");
                render(content, markdown, depth + 1, out);
                out.push('.');
            }
            _ => render(content, markdown, depth + 1, out),
        }
        text = rest;
    }
    prose(text, markdown, out);
}

fn split_at_closing_brace(text: &str) -> (&str, &str) {
    let mut open = 1;
    for (at, byte) in text.bytes().enumerate() {
        open += i32::from(byte == b'{') - i32::from(byte == b'}');
        if open == 0 {
            return (&text[..at], &text[at + 1..]);
        }
    }
    (text, "")
}

/// A link reads as its label or, without one, as its target.
fn link(content: &str, depth: usize, out: &mut String) {
    let mut parens = 0;
    let target_end = content.find(|c: char| {
        parens += i32::from(c == '(') - i32::from(c == ')');
        c.is_whitespace() && parens == 0
    });
    match target_end {
        Some(end) => render(content[end..].trim(), false, depth + 1, out),
        None => out.push_str(&content.trim_start_matches('#').replace('#', ".")),
    }
}

fn prose(text: &str, markdown: bool, out: &mut String) {
    if !markdown {
        return html(text, out);
    }
    for (at, part) in text.split('`').enumerate() {
        if at % 2 == 1 {
            out.push_str(part);
        } else {
            html(&markdown_links(part).replace("**", ""), out);
        }
    }
}

/// `[label](url)`, `[label][Target]` and `[Target]` read as the first pair of brackets.
fn markdown_links(mut text: &str) -> String {
    let mut out = String::new();
    while let Some((before, (label, after))) =
        text.split_once('[').and_then(|(before, rest)| Some((before, rest.split_once(']')?)))
    {
        out.push_str(before);
        out.push_str(if label.is_empty() { "[]" } else { label.trim_start_matches('#') });
        text = match after.chars().next() {
            Some('(') => after.split_once(')').map_or("", |(_, rest)| rest),
            Some('[') if !label.is_empty() => after.split_once(']').map_or("", |(_, rest)| rest),
            _ => after,
        };
    }
    out + text
}

/// Drops HTML tags. A `<` that opens none, as in `a < b` or `List<T>`, is text.
fn html(text: &str, out: &mut String) {
    const INLINE: &str = "a b cite code em font i kbd samp small span strong sub sup tt u var";
    const BLOCK: &str =
        "blockquote br caption dd div dl dt h1 h2 h3 h4 h5 h6 hr img li ol p pre table tbody td th thead tr ul";
    let mut parts = text.split('<');
    let mut kept = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (tag, after) = part.split_once('>').unwrap_or(("", part));
        let name = tag.trim_start_matches('/').split([' ', '/']).next().unwrap_or_default();
        let among = |names: &str| names.split(' ').any(|known| known.eq_ignore_ascii_case(name));
        if among(BLOCK) || name.starts_with("!--") {
            kept.extend([" ", after]);
        } else if among(INLINE) {
            kept.push_str(after);
        } else {
            kept.extend(["<", part]);
        }
    }
    out.push_str(&html_escape::decode_html_entities(&kept).replace(INHERIT, ""));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::testing::seeded;
    use proptest::prelude::*;

    #[test]
    fn a_summary_is_the_plain_description() {
        for (comment, expected) in [
            ("/** Adds one.\n *\n * <p>Never <b>two</b>.\n * @param x it\n */", "Adds one. Never two."),
            ("/** Gives {@code a<b> {c}} to {@link A b}. */", "Gives a<b> {c} to b."),
            ("/** See {@link #f(int, int)} and {@link A#g}. */", "See f(int, int) and A.g."),
            ("/** True if a < b &amp;&amp; List<T> is a@b.org */", "True if a < b && List<T> is a@b.org"),
            ("/** <pre>{@code\n * @Test f();\n * }</pre> Done.\n * @since 1 */", "@Test f(); Done."),
            ("/** {@return the {@code size}} */", "Returns the size."),
            ("/** @return nothing */", ""),
            (
                "/// Finds `a[0]` in a [Shelf].\n/// See [this](http://x).\n/// @param a it",
                "Finds a[0] in a Shelf. See this.",
            ),
        ] {
            assert_eq!(summary(comment), expected);
        }
    }

    #[test]
    fn links_within_labels_are_followed_only_to_the_limit() {
        let nested = |depth| format!("{}x{}", "{@link A ".repeat(depth), "}".repeat(depth));
        assert_eq!(summary(&format!("/** {} */", nested(MAX_TAG_DEPTH + 2))), nested(2));
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn any_comment_gives_one_trimmed_line(
            opening in r"/\*\*|///",
            body in r"(\{@code |\{@link |\{@return |\{|\}|<p>|<|>|\[|\]|\(|`|&lt;|&|é|a| |\n|\*|@){0,30}",
        ) {
            let line = summary(&format!("{opening}{body}*/"));
            prop_assert!(!line.contains('\n') && !line.contains("  ") && line.trim() == line);
        }
    }
}
