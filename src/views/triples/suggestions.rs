//! A model's candidates for the current triple, each against the developer's assertion.

use crate::app::action::{Action, Open};
use crate::app::session::{Change, Detail};
use crate::app::theme::{self, tokens};
use crate::engine::assertion::stored::{Prediction, Suggestion};
use crate::engine::assertion::text;
use crate::engine::store::labels::Verdict;
use crate::views::widgets::button::Button;
use crate::views::widgets::{self, caption, code, diff, muted, verdict};
use egui::{Align, Frame, Label, Layout, Margin, ScrollArea, TextFormat, Ui};
use lucide_icons::Icon;
use strum::VariantArray;

/// `writing` is what a model has written so far, while it works on this triple.
pub fn ui(ui: &mut Ui, detail: &Detail, writing: Option<&str>, actions: &mut Vec<Action>) {
    let contents = |ui: &mut Ui| {
        ui.spacing_mut().item_spacing.y = 6.0;
        match (writing, detail.suggestions.first()) {
            (Some(""), _) => _ = ui.label(caption(ui, "The model is reading the triple…")),
            (Some(text), _) => {
                ui.label(caption(ui, "The model is writing…"));
                ui.add(Label::new(code::unligated(text, theme::mono(12.0), tokens(ui).text)).wrap());
            }
            (None, Some(suggestion)) => list(ui, detail, suggestion, actions),
            (None, None) => {
                ui.label(muted(ui, "Ask a model for this assertion. It is given the test up to here, the focal method and the summary."));
                ui.horizontal(|ui| {
                    if ui.add(Button::new("Suggest an assertion").icon(Icon::Sparkles).key("G").primary()).clicked() {
                        actions.push(Action::Suggest(None));
                    }
                    if ui.add(Button::new("Choose how…").quiet()).clicked() {
                        actions.push(Action::Open(Open::Suggest));
                    }
                });
            }
        }
    };
    let area = ScrollArea::vertical().id_salt(detail.id).auto_shrink(false).min_scrolled_height(0.0);
    area.show(ui, |ui| Frame::new().inner_margin(Margin::symmetric(14, 4)).show(ui, contents));
}

fn list(ui: &mut Ui, detail: &Detail, suggestion: &Suggestion, actions: &mut Vec<Action>) {
    let tokens = tokens(ui);
    let name = |it: &Suggestion| {
        let model = it.model.name.rsplit('/').next().unwrap_or_default();
        format!("{model}, run {}{}", it.run, if it.with_summary { "" } else { ", without the summary" })
    };
    ui.horizontal(|ui| {
        if detail.suggestions.len() > 1 {
            let (others, mut chosen): (Vec<_>, _) = ((1..detail.suggestions.len()).collect(), None);
            let shown = name(suggestion);
            widgets::menu(ui, (&shown, &shown), &mut chosen, &others, |&at| name(&detail.suggestions[at]));
            actions.extend(
                chosen.map(|at| &detail.suggestions[at]).map(|it| Action::ChooseSuggestion(it.run, it.with_summary)),
            );
        } else {
            ui.label(caption(ui, name(suggestion)));
        }
        diff::legend(ui);
    });
    if let Some(cut) = suggestion.input.describe_cut() {
        ui.label(caption(ui, format!("Cut to fit the model: {cut}.")).color(tokens.unsure));
    }
    for (rank, prediction) in (1..).zip(&suggestion.predictions) {
        ui.with_layout(Layout::right_to_left(Align::Min), |ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            let current = detail.prediction_verdicts.get(&prediction.key).copied();
            for &option in Verdict::VARIANTS.iter().rev() {
                let ((icon, color), name) =
                    (verdict::look(ui, Some(option)), format!("Mark suggestion {rank} {option}"));
                let chosen = current == Some(option);
                if ui
                    .add(
                        Button::icon_only(icon, &name).tint(if chosen { color } else { tokens.faint }).selected(chosen),
                    )
                    .clicked()
                {
                    let change = Change::Prediction(prediction.key.clone(), (!chosen).then_some(option));
                    actions.push(Action::Revise(detail.id, change));
                }
            }
            if ui.add(Button::icon_only(Icon::Eye, &format!("See the attention of suggestion {rank}"))).clicked() {
                actions.push(Action::Inspect(prediction.key.clone()));
            }
            ui.with_layout(Layout::left_to_right(Align::Min), |ui| row(ui, rank, prediction, &suggestion.expected));
        });
    }
}

fn row(ui: &mut Ui, rank: usize, prediction: &Prediction, expected: &str) {
    let tokens = tokens(ui);
    let (rect, _) = ui.allocate_exact_size(egui::vec2(76.0, theme::CONTROL_HEIGHT), egui::Sense::hover());
    let probability = match prediction.probability {
        Some(..0.001) => "<0.1%".into(),
        Some(probability) => widgets::percent(probability),
        None => "–".into(),
    };
    widgets::paint_line(ui, rect, Align::Min, widgets::line(&rank.to_string(), theme::regular(12.0), tokens.faint));
    let number = widgets::line(&probability, theme::strong(12.0), tokens.muted);
    widgets::paint_line(ui, rect.with_max_x(rect.right() - 14.0), Align::Max, number);

    let mut job = diff::job(ui, expected, &prediction.text);
    let exact = text::same(expected, &prediction.text).then_some(("exact match", tokens.correct));
    if let Some((remark, color)) = exact.or((!prediction.finished).then_some(("ran out of tokens", tokens.unsure))) {
        job.append(remark, 10.0, TextFormat::simple(theme::strong(11.5), color));
    }
    ui.vertical(|ui| {
        ui.add_space(6.0);
        ui.add(Label::new(job).wrap().selectable(true))
            .on_hover_text(egui::RichText::new(&prediction.text).monospace());
    });
}
