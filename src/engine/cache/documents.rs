//! Text, Markdown and PDF documents, cut into passages that know their place.

use super::wording::on_one_line;
use crate::engine::report::read;
use crate::engine::{Error, Result};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use std::mem::take;
use std::path::{Path, PathBuf};

/// The most characters in a passage, which a small encoder then reads whole.
const LONGEST: usize = 800;
const EXTENSIONS: [&str; 4] = ["txt", "md", "markdown", "pdf"];

#[derive(Clone, Debug, PartialEq)]
pub struct Passage {
    /// Such as `handbook.md, Fines` or `guide.pdf, page 2, passage 3`.
    pub place: String,
    /// Or why there is none.
    pub text: Result<String, String>,
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case(extension))
}

pub fn sample() -> Vec<Passage> {
    markdown("handbook.md", include_str!("../../../assets/handbook.md"))
}

/// The passages of a file, or of the documents in a folder. What cannot be read is a passage without text.
pub fn read(path: &Path) -> Vec<Passage> {
    let name = |file: &Path| file.strip_prefix(path.parent().unwrap_or(path)).unwrap_or(file).display().to_string();
    let is_visible =
        |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    let mut passages = Vec::new();
    for entry in walkdir::WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_visible) {
        let (file, found): (PathBuf, _) = match entry {
            Ok(entry) if entry.path().is_dir() => continue,
            Ok(entry) if entry.depth() > 0 && !is_document(entry.path()) => continue,
            Ok(entry) => (entry.path().into(), document(entry.path(), &name(entry.path()))),
            Err(error) => (error.path().unwrap_or(path).into(), Err(Error::Io(error.into()))),
        };
        passages.extend(found.unwrap_or_else(|error| {
            let why = error.to_string().replacen(&format!("{}: ", file.display()), "", 1);
            vec![Passage { place: name(&file), text: Err(why) }]
        }));
    }
    passages
}

fn is_document(path: &Path) -> bool {
    path.is_file() && EXTENSIONS.iter().any(|extension| has_extension(path, extension))
}

fn document(path: &Path, name: &str) -> Result<Vec<Passage>> {
    let passages = if has_extension(path, "pdf") {
        let page = |(number, page): (usize, Result<String, &str>)| {
            let place = format!("{name}, page {number}");
            page.map_or_else(|why| vec![Passage { place: place.clone(), text: Err(why.into()) }], |it| cut(&place, &it))
        };
        (1..).zip(read::pages(path)?.0).flat_map(page).collect()
    } else {
        let text = read::lines(path, None)?.0.join("\n");
        if has_extension(path, "md") || has_extension(path, "markdown") {
            markdown(name, &text)
        } else {
            cut(name, &text)
        }
    };
    if passages.is_empty() { Err(Error::Input("it has no text".into())) } else { Ok(passages) }
}

/// Each section is cut by itself, and begins with its heading. Front matter, code blocks and HTML are left out.
fn markdown(name: &str, text: &str) -> Vec<Passage> {
    let (mut sections, mut heading, mut body) = (Vec::new(), String::new(), String::new());
    let (mut in_heading, mut is_prose) = (false, true);
    for event in Parser::new_ext(text, Options::ENABLE_YAML_STYLE_METADATA_BLOCKS | Options::ENABLE_TABLES) {
        let written = if in_heading { &mut heading } else { &mut body };
        match event {
            Event::Start(Tag::Heading { .. }) => {
                sections.push((take(&mut heading), take(&mut body)));
                in_heading = true;
            }
            Event::End(TagEnd::Heading(_)) => in_heading = false,
            Event::Start(Tag::CodeBlock(_) | Tag::MetadataBlock(_)) => is_prose = false,
            Event::End(TagEnd::CodeBlock | TagEnd::MetadataBlock(_)) => is_prose = true,
            Event::Text(text) | Event::Code(text) if is_prose => written.push_str(&text),
            Event::SoftBreak | Event::HardBreak | Event::End(TagEnd::TableCell) => written.push(' '),
            Event::Start(Tag::Paragraph | Tag::Item | Tag::TableHead | Tag::TableRow) => written.push_str("\n\n"),
            _ => {}
        }
    }
    sections.push((heading, body));
    let passages = |(heading, body): (String, String)| match &*heading {
        "" => cut(name, &body),
        _ => {
            let colon = if heading.ends_with(char::is_alphanumeric) { ":" } else { "" };
            cut(&format!("{name}, {heading}"), &format!("{heading}{colon} {}", body.trim_start()))
        }
    };
    sections.into_iter().filter(|(_, body)| !body.trim().is_empty()).flat_map(passages).collect()
}

/// Fills passages with whole paragraphs, or failing that with sentences, or words.
fn cut(place: &str, text: &str) -> Vec<Passage> {
    let lines: Vec<_> = text.lines().map(str::trim).collect();
    let paragraphs = lines.split(|line| line.is_empty()).map(|lines| on_one_line(&lines.join(" ")));
    let mut texts = Vec::<String>::new();
    for paragraph in paragraphs {
        let mut rest = &*paragraph;
        while !rest.is_empty() {
            let (piece, after) = rest.split_at(piece_length(rest));
            match texts.last_mut().filter(|last| last.chars().count() + piece.chars().count() < LONGEST) {
                Some(last) => last.extend([" ", piece]),
                None => texts.push(piece.into()),
            }
            rest = after.trim_start();
        }
    }
    let several = texts.len() > 1;
    let place = |number| if several { format!("{place}, passage {number}") } else { place.into() };
    (1..).zip(texts).map(|(number, text)| Passage { place: place(number), text: Ok(text) }).collect()
}

/// In bytes.
fn piece_length(paragraph: &str) -> usize {
    let Some((limit, _)) = paragraph.char_indices().nth(LONGEST) else { return paragraph.len() };
    let head = &paragraph[..limit];
    let sentence =
        [". ", "? ", "! ", "。"].iter().filter_map(|end| Some(head.rfind(end)? + end.trim_end().len())).max();
    sentence.or(head.rfind(' ')).unwrap_or(limit)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markdown_is_cut_at_headings_and_loses_what_is_not_prose() {
        let text = "---\ntitle: T\n---\nIntro.\n\n## Fines ##\n<!-- a\nb -->\nPay\nsoon.\n```sh\n# code\n```\nHours\n===\n#1 is open.";
        let found: Vec<_> =
            markdown("a.md", text).into_iter().map(|it| format!("{}: {}", it.place, it.text.unwrap())).collect();
        assert_eq!(found, ["a.md: Intro.", "a.md, Fines: Fines: Pay soon.", "a.md, Hours: Hours: #1 is open."]);
    }

    proptest::proptest! {
        #![proptest_config(crate::engine::testing::seeded())]

        #[test]
        fn passages_are_short_and_hold_the_whole_text(text in "([aé語]{1,9}(\\. | |\n|\n\n|。)|x{900}){0,12}") {
            let texts: Vec<_> = cut("a", &text).into_iter().map(|it| it.text.unwrap()).collect();
            assert!(texts.iter().all(|text| (1..=LONGEST).contains(&text.chars().count())));
            assert_eq!(texts.concat().replace(' ', ""), text.replace(char::is_whitespace, ""));
        }
    }
}
