//! One generator's answer against the developer's assertion, the other answers, and the user's verdict.

use super::pair::Pane;
use super::{Answered, trial};
use crate::app::action::Action;
use crate::app::loader::{Listing, Loaded};
use crate::app::session::Verdicts;
use crate::app::theme::{self, tokens};
use crate::engine::assertion::dataset::Split;
use crate::engine::assertion::evaluation::{Attempt, Outcome};
use crate::engine::assertion::text;
use crate::views::widgets::{self, caption, diff, heading_of, icon, line, paint_icon, paint_line, tag, verdict};
use egui::{Align, Color32, Frame, Label, Margin, Panel, ScrollArea, Sense, TextFormat, Ui, vec2};
use lucide_icons::Icon;

/// How an answer stands, by the rules and by the user's verdict: an icon, its colour, and words.
pub fn look(ui: &Ui, attempt: &Attempt, verdicts: &Verdicts) -> (Icon, Color32, &'static str) {
    let verdict = verdicts.get(&attempt.key).copied();
    let outcome = attempt.outcome(verdict);
    let (symbol, color) = match outcome {
        Outcome::Exact => (Icon::CheckCheck, tokens(ui).correct),
        Outcome::Equivalent => (Icon::EqualApproximately, tokens(ui).correct),
        Outcome::Unanswered => (Icon::Minus, tokens(ui).faint),
        _ => verdict::look(ui, verdict),
    };
    let is_unsure = outcome == Outcome::Undecided && verdict.is_some();
    (symbol, color, if is_unsure { "labelled unsure" } else { outcome.describe() })
}

pub fn ui(
    ui: &mut Ui,
    pane: &mut Pane,
    answered: Answered,
    (loaded, listing): (&Loaded, &Listing),
    verdicts: &Verdicts,
    actions: &mut Vec<Action>,
) {
    let Answered { number, example, attempt, site } = answered;
    let verdict = verdicts.get(&attempt.key).copied();
    widgets::list::verdict_bar(ui, verdict, answered.takes_verdict(), "Correct means equivalent.", actions);
    let height = ui.available_height();
    // Trials need more room.
    let (name, share) = if site.is_some() { ("trials", 0.52) } else { ("answers", 0.36) };
    let lower = Panel::bottom(widgets::divider(ui, name)).resizable(true).frame(Frame::NONE);
    lower.default_size(height * share).size_range(90.0..=(height - 180.0).max(90.0)).show(ui, |ui| {
        let area = ScrollArea::vertical().id_salt(number).auto_shrink(false).min_scrolled_height(0.0);
        area.show(ui, |ui| {
            Frame::new().inner_margin(Margin::symmetric(14, 4)).show(ui, |ui| {
                ui.spacing_mut().item_spacing = vec2(6.0, 4.0);
                own(ui, answered, listing.generator.as_deref().unwrap_or_default(), verdicts);
                let all = loaded.evaluation.iter().flat_map(|evaluation| &evaluation.generators);
                for (at, other) in all.filter(|it| Some(it.name()) != listing.generator.as_deref()).enumerate() {
                    if at == 0 {
                        section(ui, "Other generators");
                    }
                    let attempt = &other.attempts[number - 1];
                    let (symbol, color, _) = look(ui, attempt, verdicts);
                    row(
                        ui,
                        Some((symbol, color)),
                        other.name(),
                        (attempt.answer.best(), &example.assertion),
                        tokens(ui).accent,
                    );
                }
            });
        });
    });
    pane.ui(ui, (Split::Test, number), example);
}

fn own(ui: &mut Ui, Answered { example, attempt, site, .. }: Answered, generator: &str, verdicts: &Verdicts) {
    let ((symbol, color, standing), answer) = (look(ui, attempt, verdicts), &attempt.answer);
    ui.horizontal(|ui| {
        ui.label(icon(symbol, 15.0, color));
        ui.label(widgets::title(heading_of(standing)));
        if !answer.note.is_empty() {
            ui.add(Label::new(caption(ui, widgets::sentence(&answer.note))).truncate());
        }
    });
    let ran = site.zip(attempt.tried.as_deref());
    let trial = |ui: &mut Ui, at: usize| {
        if let Some((site, tried)) = ran.and_then(|(site, tried)| Some((site, tried.get(at)?))) {
            trial::candidate(ui, site, tried);
        }
    };
    row(ui, None, "The developer", (&example.assertion, answer.best()), tokens(ui).incorrect);
    ran.iter().for_each(|(site, _)| trial::developer(ui, site));
    row(ui, None, generator, (answer.best(), &example.assertion), tokens(ui).accent);
    trial(ui, 0);
    site.iter().flat_map(|site| &site.obstacle).for_each(|why| trial::obstacle(ui, why));
    if let Some((site, tried)) = ran.filter(|(site, _)| !site.mutants.is_empty()) {
        section(ui, "Mutants of the focal method");
        trial::mutants(ui, site, tried);
    }
    for (rank, candidate) in (1..).zip(&answer.candidates).skip(1) {
        if rank == 2 {
            section(ui, "Its other candidates");
        }
        let exact = text::same(&example.assertion, &candidate.text).then_some((Icon::CheckCheck, tokens(ui).correct));
        let name = candidate.score.map_or(rank.to_string(), |score| format!("{rank}   score {score:.3}"));
        row(ui, exact, &name, (&candidate.text, &example.assertion), tokens(ui).accent);
        trial(ui, rank - 1);
    }
}

fn section(ui: &mut Ui, name: &str) {
    ui.add_space(8.0);
    ui.label(tag(ui, name));
}

/// An assertion, with what the other lacks in the colour `differs`.
fn row(ui: &mut Ui, mark: Option<(Icon, Color32)>, name: &str, (text, other): (&str, &str), differs: Color32) {
    ui.with_layout(egui::Layout::left_to_right(Align::Min), |ui| {
        let (rect, response) = ui.allocate_exact_size(vec2(160.0, 16.0), Sense::hover());
        if let Some((symbol, color)) = mark {
            paint_icon(ui, rect.left_center() + vec2(7.0, 0.0), symbol, 14.0, color);
        }
        let label = line(name, theme::regular(12.0), tokens(ui).muted);
        if paint_line(ui, rect.with_min_x(rect.left() + 21.0), Align::Min, label) {
            response.on_hover_text(name);
        }
        let plain = TextFormat::simple(theme::mono(12.0), tokens(ui).text);
        match text.trim() {
            "" => ui.label(caption(ui, "no answer")),
            _ => ui.add(Label::new(diff::marked(text, other, plain, differs)).wrap().selectable(true)),
        };
    });
}
