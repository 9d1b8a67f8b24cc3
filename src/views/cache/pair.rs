//! Texts side by side, with the words in which two differ marked.

use crate::app::theme::{self, RADIUS, tokens};
use crate::engine::report::count;
use crate::views::widgets::{caption, tag};
use egui::text::LayoutJob;
use egui::{Frame, Label, RichText, ScrollArea, TextFormat, Ui, vec2};
use similar::{Algorithm, DiffTag};

/// Of a longer shared beginning, so many words are shown at each end.
const CONTEXT: usize = 8;
/// More words than these are not compared or shown.
const MOST_WORDS: usize = 400;

/// Letter case and the punctuation around a word are no difference.
fn bare(word: &str) -> String {
    word.trim_matches(|c: char| ".,;:!?\"'()".contains(c)).to_lowercase()
}

/// `text`, with the words marked that `other` lacks.
pub fn marked(ui: &Ui, text: &str, other: &str, size: f32) -> LayoutJob {
    let (tokens, mut job) = (tokens(ui), LayoutJob::default());
    let plain = TextFormat { line_height: Some(size * 1.45), ..TextFormat::simple(theme::regular(size), tokens.text) };
    let mut append = |words: &[&str], format: &TextFormat| {
        if !words.is_empty() {
            job.append(if job.is_empty() { "" } else { " " }, 0.0, plain.clone());
            job.append(&words.join(" "), 0.0, format.clone());
        }
    };
    let [own, others] = [text, other].map(|text| text.split_whitespace().collect::<Vec<_>>());
    let shared = own.iter().zip(&others).take_while(|(a, b)| a == b).count();
    let skipped = if shared > 5 * CONTEXT { shared - CONTEXT } else { 0 };
    let faint = TextFormat { color: tokens.faint, ..plain.clone() };
    if skipped > 0 {
        append(&own[..CONTEXT], &plain);
        append(&[&format!("[{} in both]", count(skipped - CONTEXT, "more word"))], &faint);
    }
    let (own, others) = (&own[skipped..], &others[skipped..]);
    let compared = [own, others].map(|words| words.iter().take(MOST_WORDS).map(|word| bare(word)).collect::<Vec<_>>());
    let mark = TextFormat { background: tokens.focal_mark, ..plain.clone() };
    for step in similar::capture_diff_slices(Algorithm::Myers, &compared[0], &compared[1]) {
        let is_same = step.tag() == DiffTag::Equal || other.is_empty();
        append(&own[step.old_range()], if is_same { &plain } else { &mark });
    }
    if own.len() > MOST_WORDS {
        append(&[&format!("[{}]", count(own.len() - MOST_WORDS, "more word"))], &faint);
    }
    job
}

/// The part of a details panel that scrolls.
pub fn sheet(ui: &mut Ui, row: usize, contents: impl FnOnce(&mut Ui)) {
    ScrollArea::vertical().id_salt(row).auto_shrink(false).show(ui, |ui| {
        Frame::new().inner_margin(16).show(ui, |ui| {
            ui.spacing_mut().item_spacing = vec2(12.0, 8.0);
            contents(ui);
        })
    });
}

/// A query under its heading.
pub fn query(ui: &mut Ui, name: &str, text: &str, other: &str) {
    ui.vertical(|ui| {
        ui.label(tag(ui, name));
        Frame::new().fill(tokens(ui).background).corner_radius(RADIUS).inner_margin(12).show(ui, |ui| {
            ui.take_available_width();
            ui.set_min_height(72.0);
            ui.add(Label::new(marked(ui, text, other, 16.0)).wrap().selectable(true));
        });
    });
}

/// An answer or another fact under its heading, or else `missing`.
pub fn passage(ui: &mut Ui, name: &str, text: &str, missing: &str) {
    ui.vertical(|ui| {
        ui.add_space(10.0);
        ui.label(tag(ui, name));
        let text =
            if text.is_empty() { caption(ui, missing) } else { RichText::new(&text[..text.floor_char_boundary(4000)]) };
        ui.add(Label::new(text).wrap().selectable(true));
    });
}
