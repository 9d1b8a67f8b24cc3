//! A predicted assertion against the developer's.

use super::code;
use crate::app::theme::{self, tokens};
use crate::engine::assertion::text::{self, Edit};
use egui::text::LayoutJob;
use egui::{Color32, Label, Stroke, TextFormat, Ui};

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

pub fn legend(ui: &mut Ui) {
    let mut legend = LayoutJob::default();
    for (text, edit) in [("only the model", Edit::Extra), ("only the developer", Edit::Missing)] {
        legend.append(text, 8.0, TextFormat { font_id: theme::regular(12.0), ..format(ui, edit) });
    }
    ui.add(Label::new(legend).truncate());
}

/// `text` alone, with what `other` lacks in the colour `mark`. This stays legible when the two have little in common.
pub fn marked(text: &str, other: &str, plain: TextFormat, mark: Color32) -> LayoutJob {
    let (mut job, marked) = (LayoutJob::default(), TextFormat { color: mark, ..plain.clone() });
    for (edit, run) in text::diff(other, text).into_iter().filter(|(edit, _)| *edit != Edit::Missing) {
        code::append(&mut job, &text::on_one_line(&run), if edit == Edit::Same { &plain } else { &marked });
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
