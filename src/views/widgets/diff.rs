//! A predicted assertion against the developer's.

use super::code;
use crate::app::theme::{self, tokens};
use crate::engine::assertion::text::{self, Edit};
use egui::text::LayoutJob;
use egui::{Label, Stroke, TextFormat, Ui};

fn format(ui: &Ui, edit: Edit) -> TextFormat {
    let (tokens, plain) = (tokens(ui), TextFormat::simple(theme::mono(12.0), tokens(ui).text));
    match edit {
        Edit::Same => plain,
        Edit::Extra => TextFormat { color: tokens.accent, background: tokens.selected, ..plain },
        Edit::Missing => TextFormat {
            color: tokens.incorrect,
            strikethrough: Stroke::new(1.0, tokens.incorrect.gamma_multiply(0.6)),
            ..plain
        },
    }
}

/// `author` is who made the prediction.
pub fn legend(ui: &mut Ui, author: &str) {
    let mut legend = LayoutJob::default();
    for (who, edit) in [(author, Edit::Extra), ("developer", Edit::Missing)] {
        legend.append(
            &format!("only the {who}"),
            8.0,
            TextFormat { font_id: theme::regular(12.0), ..format(ui, edit) },
        );
    }
    ui.add(Label::new(legend).truncate());
}

/// For a row of a list: smaller, and calmer where the two agree.
pub fn line(ui: &Ui, expected: &str, predicted: &str) -> LayoutJob {
    let [expected, predicted] = [expected, predicted].map(|text| &text[..text.floor_char_boundary(400)]);
    let (mut job, tokens) = (job(ui, expected, predicted), tokens(ui));
    for format in job.sections.iter_mut().map(|section| &mut section.format) {
        format.font_id.size = 11.0;
        format.color = if format.color == tokens.text { tokens.muted } else { format.color };
    }
    job
}

/// Both in one text, without their line breaks.
pub fn job(ui: &Ui, expected: &str, predicted: &str) -> LayoutJob {
    let (mut job, mut last) = (LayoutJob::default(), Edit::Same);
    for (edit, text) in text::diff(expected, predicted) {
        let text = text::on_one_line(&text);
        let is_replaced = std::mem::replace(&mut last, edit) == Edit::Missing && edit == Edit::Extra;
        let space = if is_replaced || text.starts_with(' ') { " " } else { "" };
        code::append(&mut job, space, &format(ui, Edit::Same));
        code::append(&mut job, text.trim_start(), &format(ui, edit));
    }
    job
}
