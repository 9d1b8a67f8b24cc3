//! A triple as the text that a model is given, cut by section to fit the model's window.

use super::dataset::Example;
use super::recipe::{self, Recipe};
use super::text::{dedented, on_one_line};
use crate::engine::Result;
use crate::engine::error::refuse;
use crate::engine::java::lexer::code_tokens;
use crate::engine::mining::triple::PLACEHOLDER;
use crate::engine::model::{Family, Info, Prompt};
use serde::{Deserialize, Serialize};
use std::ops::Range;
use strum::{IntoStaticStr, VariantArray};

const SYSTEM: &str = include_str!("../../../assets/prompts/assertion-system.txt");
/// A local decoder is started on the word that nearly every assertion begins with, which keeps a
/// small one from chatting.
const REPLY_START: &str = "assert";
/// Stands where text was cut.
const GAP: &str = " ... ";
/// No tokenizer packs more bytes than this into a token, on average, so longer text is not tried.
const BYTES_PER_TOKEN: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Section {
    Prefix,
    Focal,
    Summary,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Style {
    /// One line, for the T5 family.
    Sequence,
    /// The same with a token to mark each section, for a model that was fine-tuned here.
    Marked,
    /// Text for a decoder without a chat template to go on from.
    Completion,
    Chat,
}

impl Style {
    pub fn of(model: &Info) -> Self {
        match model.family {
            Family::T5 if Recipe::of(model).is_some() => Style::Marked,
            Family::T5 => Style::Sequence,
            _ if model.chat => Style::Chat,
            _ => Style::Completion,
        }
    }
}

/// A solved example that a model is shown. A T5 is shown its assertion alone.
pub struct Shot<'a> {
    parts: [&'a str; 3],
    assertion: &'a str,
}

impl<'a> Shot<'a> {
    pub fn of(example: &'a Example, summary: bool) -> Self {
        Self { parts: example.parts(summary), assertion: &example.assertion }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Input {
    pub style: Style,
    pub system: String,
    pub text: String,
    /// What the reply is taken to begin with.
    pub reply_start: String,
    /// Where each [`Section`] is in the text, and how many of its characters were cut.
    pub sections: [Range<usize>; 3],
    pub cut: [usize; 3],
}

impl Input {
    pub fn prompt(&self) -> Prompt {
        let Self { system, text, reply_start, .. } = self.clone();
        match self.style {
            Style::Sequence | Style::Marked => Prompt::Plain(text),
            Style::Completion => Prompt::Plain(text + &reply_start),
            Style::Chat => Prompt::Chat { system, user: text, reply_start },
        }
    }

    /// The section that a token with these bytes is part of. Its leading space may lie outside.
    pub fn section_of(&self, span: &Range<usize>) -> Option<Section> {
        let overlaps = |&section: &Section| {
            let place = &self.sections[section as usize];
            span.start.max(place.start) < span.end.min(place.end)
        };
        Section::VARIANTS.iter().copied().find(overlaps)
    }

    /// What was cut, as `120 characters of the prefix`, if anything was.
    pub fn describe_cut(&self) -> Option<String> {
        let cuts = Section::VARIANTS.iter().zip(self.cut).filter(|(_, cut)| *cut > 0);
        let describe = |(section, cut): (&Section, usize)| {
            let name = if *section == Section::Focal { "focal method" } else { section.into() };
            format!("{} of the {name}", crate::engine::report::count(cut, "character"))
        };
        Some(cuts.map(describe).collect::<Vec<_>>().join(", ")).filter(|text| !text.is_empty())
    }

    /// The fullest input that has at most `limit` tokens by `count`. Each section gets the same
    /// allowance, the summary and each of the `shots` half of it, and a short section leaves its rest
    /// to the others. The first shot is the most similar.
    pub fn fit(
        parts: [&str; 3],
        shots: &[Shot],
        model: &Info,
        limit: usize,
        count: impl Fn(&Prompt) -> Result<usize>,
    ) -> Result<Self> {
        let (style, recipe) = (Style::of(model), Recipe::of(model));
        let code = |code: &str| recipe.as_ref().map_or_else(|| on_one_line(code), |recipe| recipe.code(code));
        let tidy = |[prefix, focal, summary]: [&str; 3]| match style {
            Style::Sequence | Style::Marked => [
                code(&dedented(prefix)),
                code(&dedented(focal)),
                summary.split_whitespace().collect::<Vec<_>>().join(" "),
            ],
            _ => [dedented(prefix), dedented(focal), summary.into()],
        };
        let (parts, shots) =
            (tidy(parts), shots.iter().map(|shot| (tidy(shot.parts), code(shot.assertion))).collect::<Vec<_>>());
        // A chat endpoint cannot be given the start of its reply.
        let starts_reply = style == Style::Completion || model.family == Family::Decoder;
        let build = |allowance| Self::build(&parts, style, starts_reply, allowance).shown(&shots, allowance / 2);
        let fits = |allowance| Ok::<_, crate::engine::Error>(count(&build(allowance).prompt())? <= limit);

        let need = |parts: &[String; 3]| parts[0].len().max(parts[1].len()).max(2 * parts[2].len());
        let whole =
            shots.iter().map(|(parts, assertion)| 2 * need(parts).max(assertion.len())).fold(need(&parts), usize::max);
        let (mut low, mut high) = (0, whole.min(limit.saturating_mul(BYTES_PER_TOKEN)));
        if fits(high)? {
            return Ok(build(high));
        }
        if !fits(0)? {
            refuse!("{limit} tokens of input leave no room for the test; raise --max-input, or lower --max-tokens");
        }
        while high - low > 1 {
            let middle = low.midpoint(high);
            if fits(middle)? { low = middle } else { high = middle }
        }
        Ok(build(low))
    }

    /// With solved examples: after a T5's input, and before a decoder's, the most similar nearest to it.
    fn shown(mut self, shots: &[([String; 3], String)], allowance: usize) -> Self {
        for (parts, assertion) in shots {
            let assertion = &assertion[..assertion.floor_char_boundary(allowance)];
            match self.style {
                Style::Marked => self.text += &format!("{} {assertion}", recipe::SIMILAR),
                Style::Sequence => self.text += &format!(" similar: {assertion}"),
                Style::Completion | Style::Chat => {
                    let solved = Self::build(parts, Style::Completion, false, allowance).text + assertion + ";\n\n";
                    self.sections =
                        self.sections.map(|section| section.start + solved.len()..section.end + solved.len());
                    self.text.insert_str(0, &solved);
                }
            }
        }
        if self.style == Style::Chat && !shots.is_empty() {
            self.text += &question();
        }
        self
    }

    fn build(parts: &[String; 3], style: Style, starts_reply: bool, allowance: usize) -> Self {
        use Section::*;
        // A decoder reads the test last, nearest to what it is to write.
        let layout = match style {
            Style::Sequence => [(Prefix, "test: ", ""), (Focal, " focal: ", ""), (Summary, " summary: ", "")],
            Style::Marked => [(Prefix, recipe::PREFIX, ""), (Focal, recipe::FOCAL, ""), (Summary, recipe::SUMMARY, "")],
            _ => [
                (Summary, "The method's summary:\n", "\n\n"),
                (Focal, "The method:\n", "\n\n"),
                (Prefix, "Its test:\n", ""),
            ],
        };
        let (mut text, mut sections, mut cut) = (String::new(), [0..0, 0..0, 0..0], [0; 3]);
        for (section, before, after) in layout.into_iter().filter(|(section, ..)| !parts[*section as usize].is_empty())
        {
            let whole = &parts[section as usize];
            let kept = match section {
                Prefix => around_placeholder(whole, allowance),
                Focal => vec![0..whole.floor_char_boundary(allowance), whole.len()..whole.len()],
                Summary => vec![0..whole.floor_char_boundary(allowance / 2), whole.len()..whole.len()],
            };
            text += before;
            if style == Style::Marked {
                text += " ";
            }
            let (start, mut end) = (text.len(), 0);
            for range in kept {
                if range.start > end {
                    text += GAP;
                    cut[section as usize] += whole[end..range.start].chars().count();
                }
                text += &whole[range.start.max(end)..range.end.max(end)];
                end = range.end.max(end);
            }
            sections[section as usize] = start..text.len();
            text += after;
        }
        if style == Style::Completion {
            text += &question();
        }
        let only_if = |wanted: bool, text: &str| if wanted { text.trim().into() } else { String::new() };
        Self {
            style,
            system: only_if(style == Style::Chat, SYSTEM),
            text,
            reply_start: only_if(starts_reply, REPLY_START),
            sections,
            cut,
        }
    }
}

fn question() -> String {
    format!("\n\nThe assertion in place of {PLACEHOLDER}:\n")
}

/// What to keep of a prefix: its start, where the test's name is, and the code around the placeholder.
fn around_placeholder(prefix: &str, allowance: usize) -> Vec<Range<usize>> {
    // As a token, since a string in the test may spell it too.
    let at =
        code_tokens(prefix).map(|token| token.span.start as usize).find(|&at| prefix[at..].starts_with(PLACEHOLDER));
    let (start, end) = at.map_or((prefix.len(), prefix.len()), |at| (at, at + PLACEHOLDER.len()));
    let tail = (prefix.len() - end).min((allowance / 8).max(allowance.saturating_sub(end)));
    let head = (allowance - tail) / 4;
    let near = prefix.ceil_char_boundary(start.saturating_sub(allowance - tail - head));
    vec![
        0..prefix.floor_char_boundary(head.min(start)),
        near..prefix.floor_char_boundary(end + tail),
        prefix.len()..prefix.len(),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn fit(parts: [&str; 3], family: Family, limit: usize) -> Result<Input> {
        let (name, revision, device, precision) = Default::default();
        let model = Info { name, revision, family, device, precision, window: None, chat: false, tuning: None };
        Input::fit(parts, &[], &model, limit, |prompt| match prompt {
            Prompt::Plain(text) => Ok(text.chars().count()),
            _ => unreachable!(),
        })
    }

    #[test]
    fn an_input_that_fits_is_whole() {
        let input =
            fit(["void t() {\n  f(\"a  b\");\n  <AssertPlaceHolder>;\n}", "int f() {}", ""], Family::T5, 99).unwrap();
        assert_eq!(input.text, "test: void t() { f(\"a  b\"); <AssertPlaceHolder>; } focal: int f() {}");
        assert_eq!(input.describe_cut(), None);
        assert_eq!((input.section_of(&(0..5)), input.section_of(&(5..10))), (None, Some(Section::Prefix)));
    }

    #[test]
    fn a_long_test_loses_its_middle_and_a_short_summary_nothing() {
        let prefix = format!(
            "void named() {{ s(\"<AssertPlaceHolder>\"); {} last(); <AssertPlaceHolder>; }}",
            "step(); ".repeat(500)
        );
        let input = fit([&prefix, "int f() {}", "Counts."], Family::T5, 200).unwrap();
        assert!(input.text.starts_with("test: void named() {"));
        assert!(input.text.ends_with("last(); <AssertPlaceHolder>; } focal: int f() {} summary: Counts."));
        assert!(input.text.len() > 195 && input.describe_cut().unwrap().ends_with("characters of the prefix"));
        assert!(fit([&prefix, "", ""], Family::T5, 10).unwrap_err().to_string().contains("no room"));
    }

    proptest! {
        #![proptest_config(crate::engine::testing::seeded())]

        #[test]
        fn any_input_fits_and_keeps_its_placeholder(parts in prop::array::uniform4("[aé中 ;]{0,300}"), limit in 170..1200_usize) {
            let prefix = format!("{}{PLACEHOLDER}{}", parts[0], parts[1]);
            let whole = [&*prefix, &parts[2], &parts[3]];
            let input = fit(whole, Family::Decoder, limit).unwrap();
            prop_assert!(input.text.chars().count() <= limit);
            prop_assert!(input.text[input.sections[0].clone()].contains(PLACEHOLDER));
            for (at, whole) in whole.iter().enumerate() {
                let kept = input.text[input.sections[at].clone()].replace(GAP, "");
                prop_assert_eq!(kept.chars().count() + input.cut[at], whole.chars().count());
            }
        }
    }
}
