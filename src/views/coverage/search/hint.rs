//! One hint: what it won, what the search made of it, and all that was said.

use crate::app::action::{Action, CoverageAction};
use crate::app::loader::coverage::Search;
use crate::app::theme::tokens;
use crate::engine::search::record::{Hint, Record};
use crate::views::widgets::button::Button;
use crate::views::widgets::code::{CodeView, Excerpt};
use crate::views::widgets::list::header;
use crate::views::widgets::page::area;
use crate::views::widgets::{bar, copy, fact, muted, segments, title};
use egui::{Label, ScrollArea, Ui};
use lucide_icons::Icon;
use std::collections::BTreeMap;
use std::sync::Arc;

pub struct HintView {
    shows_dropped: bool,
    message: usize,
    pub kept: CodeView,
    dropped: CodeView,
    prose: CodeView,
}

impl Default for HintView {
    fn default() -> Self {
        let (kept, dropped, prose) = (CodeView::default(), CodeView::plain(), CodeView::plain());
        Self { shows_dropped: false, message: 0, kept, dropped, prose }
    }
}

/// What came of a hint, in a sentence.
pub fn gain(record: &Record, at: usize) -> String {
    let hint = &record.hints[at];
    let branches = if hint.won.len() == 1 { "1 branch".into() } else { format!("{} branches", hint.won.len()) };
    let won = match hint.won.iter().filter(|it| it.is_bred).count() {
        _ if hint.kept == 0 => "Nothing in it could be used".into(),
        _ if hint.won.is_empty() => "It won no branch".into(),
        0 => format!("It won {branches}"),
        all if all == hint.won.len() => format!("Its offspring won {branches}"),
        some => format!("It won {branches}, {some} through its offspring"),
    };
    won + if record.plateaus.iter().any(|it| it.hint == Some(at)) { ", and ended a plateau." } else { "." }
}

impl HintView {
    /// Gives the line of a won branch that was clicked.
    pub fn ui(&mut self, ui: &mut Ui, search: &Search, at: usize, actions: &mut Vec<Action>) -> Option<u32> {
        let (record, mut clicked) = (&search.stored.record, None);
        let (hint, said) = record.hints.get(at).zip(search.said.get(at))?;
        header(ui, |ui| {
            let name = |ui: &mut Ui| _ = ui.label(title(format!("Hint {} about {}", at + 1, hint.target)));
            bar(ui, name, |ui| {
                for (symbol, name, key, steps) in
                    [(Icon::ChevronRight, "Next hint", "]", 1), (Icon::ChevronLeft, "Previous hint", "[", -1)]
                {
                    let is_there = at.checked_add_signed(steps).is_some_and(|at| at < record.hints.len());
                    let button = ui.add_enabled(is_there, Button::icon_only(symbol, name).key(key));
                    actions.extend(button.clicked().then_some(CoverageAction::StepHint(steps).into()));
                }
            });
            let color = if hint.won.is_empty() { tokens(ui).muted } else { tokens(ui).correct };
            ui.add(Label::new(egui::RichText::new(gain(record, at)).color(color)).wrap());
            clicked = lines(ui, hint);
            fact(ui, "Asked, answered", &format!("at {:.1} s, {:.1} s", hint.asked.seconds, hint.answered.seconds));
            if let Some((similarity, nearest)) = hint.similarity.zip(hint.nearest.as_ref()) {
                fact(ui, "Similarity", &format!("{similarity:.2} to {nearest}"));
            }
            ui.separator();
            let choice = [(false, format!("Kept  {}", hint.kept)), (true, format!("Dropped  {}", hint.dropped))];
            bar(
                ui,
                |ui| segments(ui, &mut self.shows_dropped, &choice),
                |ui| {
                    let uninterpreted = Some(hint.uninterpreted).filter(|&it| it > 0);
                    uninterpreted.into_iter().for_each(|it| _ = ui.label(muted(ui, format!("{it} uninterpreted"))));
                },
            );
        });
        area(ui, 0.38 * ui.available_height(), |ui| match self.shows_dropped {
            true => text(ui, &mut self.dropped, "dropped", &said.dropped, "No statement was dropped."),
            false => text(ui, &mut self.kept, "kept", &said.kept, "No statement was kept."),
        });
        self.message = self.message.min(said.messages.len().saturating_sub(1));
        let Some((_, message)) = said.messages.get(self.message) else { return clicked };
        header(ui, |ui| {
            ui.separator();
            let names: Vec<_> = said.messages.iter().map(|it| it.0).enumerate().collect();
            bar(
                ui,
                |ui| _ = ScrollArea::horizontal().show(ui, |ui| segments(ui, &mut self.message, &names)),
                |ui| copy(ui, "Copy the text", message),
            );
        });
        text(ui, &mut self.prose, "message", message, "This is empty.");
        clicked
    }
}

/// A button for each line on which it won branches.
fn lines(ui: &mut Ui, hint: &Hint) -> Option<u32> {
    let (mut lines, mut clicked) = (BTreeMap::<u32, usize>::new(), None);
    hint.won.iter().for_each(|won| *lines.entry(won.line).or_default() += 1);
    let buttons = |ui: &mut Ui| {
        for (&line, &branches) in &lines {
            let name = if branches == 1 { format!("Line {line}") } else { format!("Line {line} ×{branches}") };
            clicked = clicked.or(ui.add(Button::new(&name)).clicked().then_some(line));
        }
    };
    if !hint.won.is_empty() {
        ScrollArea::vertical().id_salt("won").max_height(64.0).show(ui, |ui| ui.horizontal_wrapped(buttons));
    }
    clicked
}

fn text(ui: &mut Ui, view: &mut CodeView, name: &str, text: &Arc<str>, lack: &str) {
    if text.is_empty() {
        ui.centered_and_justified(|ui| ui.label(muted(ui, lack)));
    } else {
        view.ui(ui, name, &Excerpt::whole(text));
    }
}
