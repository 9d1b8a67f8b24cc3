//! The passes of one attempt: how each ended, and all that was said.

use crate::app::loader::ability::Said;
use crate::app::theme::{self, tokens};
use crate::engine::ability::pass::{Ending, Pass, Place};
use crate::engine::report::grouped;
use crate::views::widgets::button::Button;
use crate::views::widgets::code::{CodeView, Excerpt};
use crate::views::widgets::list::header;
use crate::views::widgets::{
    bar, caption, copy, heading_of, key_cap, muted, output, percent, segments, significant, state, title,
};
use egui::{Color32, Label, RichText, Ui};
use lucide_icons::Icon;

/// In the order of [`Said::texts`].
const TEXTS: [(usize, &str); 4] = [(0, "Suite"), (1, "Reply"), (2, "Prompt"), (3, "System prompt")];

/// Without an ending, it is under way.
pub fn look(ui: &Ui, ending: Option<Ending>) -> (Icon, Color32) {
    let tokens = tokens(ui);
    match ending {
        None => (Icon::Clock, tokens.accent),
        Some(Ending::Passed) => (Icon::Check, tokens.correct),
        Some(Ending::UnknownName | Ending::PrivateAccess | Ending::OtherCompileError) => (Icon::Ban, tokens.incorrect),
        Some(Ending::AssertionFailed | Ending::Exception) => (Icon::X, tokens.incorrect),
        Some(Ending::TimedOut) => (Icon::TimerOff, tokens.unsure),
        Some(Ending::Crashed) => (Icon::Zap, tokens.incorrect),
        Some(_) => (Icon::CircleSlash, tokens.unsure),
    }
}

pub struct TranscriptView {
    place: Option<Place>,
    pass: usize,
    text: usize,
    code: CodeView,
    prose: CodeView,
}

impl Default for TranscriptView {
    fn default() -> Self {
        Self { place: None, pass: 0, text: 0, code: CodeView::default(), prose: CodeView::plain() }
    }
}

impl TranscriptView {
    pub fn step(&mut self, steps: isize) {
        self.pass = self.pass.saturating_add_signed(steps);
    }

    pub fn next_text(&mut self) {
        self.text = (self.text + 1) % TEXTS.len();
    }

    pub fn ui(&mut self, ui: &mut Ui, place: Place, passes: &[Said]) {
        if self.place.replace(place) != Some(place) {
            self.pass = 0;
        }
        self.pass = self.pass.min(passes.len().saturating_sub(1));
        let (Some(Said { pass, texts, messages }), height) = (passes.get(self.pass), ui.available_height()) else {
            return;
        };
        header(ui, |ui| {
            let ending = pass.ending.map_or("Not run yet".into(), |ending| heading_of(&ending.label()));
            let name =
                |ui: &mut Ui| _ = ui.label(title(format!("Attempt {} of run {}", place.repetition + 1, place.run)));
            bar(ui, name, |ui| state(ui, look(ui, pass.ending), &ending));
            if place.multi {
                ui.horizontal_wrapped(|ui| self.passes(ui, passes));
            }
            ui.add_space(2.0);
            figures(ui, pass);
            if !messages.is_empty() {
                ui.add_space(2.0);
                output::ui(ui, messages, 0.18 * height);
            }
            ui.add_space(2.0);
            let copied = texts[self.text].clone();
            let choice = |ui: &mut Ui| {
                segments(ui, &mut self.text, &TEXTS);
                key_cap(ui, "T");
            };
            bar(ui, choice, |ui| copy(ui, "Copy the text", &copied));
        });
        match (self.text, &texts[self.text]) {
            (at, text) if text.is_empty() => {
                let lack = if at == 0 { "No suite was run. The reply is beside it." } else { "This is empty." };
                ui.centered_and_justified(|ui| ui.label(muted(ui, lack)));
            }
            (0, suite) => self.code.ui(ui, "suite", &Excerpt::whole(suite)),
            (_, text) => self.prose.ui(ui, "text", &Excerpt::whole(text)),
        }
    }

    fn passes(&mut self, ui: &mut Ui, passes: &[Said]) {
        for (at, said) in passes.iter().enumerate() {
            let ((symbol, color), name) = (look(ui, said.pass.ending), format!("Pass {}", at + 1));
            if ui.add(Button::new(&name).icon(symbol).tint(color).quiet().selected(at == self.pass)).clicked() {
                self.pass = at;
                ui.request_repaint();
            }
        }
    }
}

fn figures(ui: &mut Ui, pass: &Pass) {
    let share = |share: Option<f64>| share.map_or("–".into(), percent);
    let mut figures = vec![
        ("Tests", grouped(pass.tests), "In the suite so far, with those of earlier passes"),
        ("Branches", share(pass.coverage()), "Branch coverage or, of a class without branches, instruction coverage"),
        ("Lines", share(pass.counters.and_then(|it| it.lines.share())), "Line coverage"),
        ("State", share(pass.state_in_test), "The share of the fields that the tests reach"),
        ("Asserted", share(pass.state_in_oracle), "The share of the fields that the assertions reach"),
        ("Tokens in", grouped(pass.input_tokens), "Of the whole prompt"),
        ("Tokens out", grouped(pass.output_tokens), "Of the reply"),
        ("Writing", format!("{:.1} s", pass.seconds), "The model's time"),
        ("Running", format!("{:.1} s", pass.test_seconds), "The time to compile and run the suite"),
    ];
    figures.extend(pass.price.map(|price| ("Price", significant(price), "Of this pass")));
    for line in figures.chunks(if ui.available_width() < 760.0 { 5 } else { 10 }) {
        ui.columns(line.len().max(5), |columns| {
            for (ui, (name, value, about)) in columns.iter_mut().zip(line) {
                ui.spacing_mut().item_spacing.y = 0.0;
                ui.vertical(|ui| {
                    ui.add(Label::new(caption(ui, *name)).extend()).on_hover_text(*about);
                    ui.add(Label::new(RichText::new(value).font(theme::strong(13.0))).extend());
                });
            }
        });
    }
    let repairs: Vec<_> = pass.repairs.iter().map(|repair| repair.to_string().replace('-', " ")).collect();
    let notes = [
        pass.is_cut.then(|| "The reply ended at the limit on tokens.".into()),
        (!repairs.is_empty()).then(|| format!("Mended for: {}.", repairs.join(", "))),
    ];
    let notes: Vec<String> = notes.into_iter().flatten().collect();
    if !notes.is_empty() {
        ui.label(caption(ui, notes.join(" ")));
    }
}
