//! Some attempts, and beside them the transcript of one.

use super::transcript::{self, TranscriptView};
use crate::app::action::{AbilityAction, Action};
use crate::app::loader::ability::{Listing, Loaded, Selection};
use crate::app::theme::{self, tokens};
use crate::engine::ability::results::Attempt;
use crate::engine::report::count;
use crate::views::widgets::button::Button;
use crate::views::widgets::list::List;
use crate::views::widgets::table::Headings;
use crate::views::widgets::{bar, heading_of, line, muted, paint_icon, paint_line, screen};
use egui::{Align, Ui};
use lucide_icons::Icon;

#[rustfmt::skip]
const HEADINGS: Headings = &[
    ("subject", "Subject"), ("repetition", "No."), ("tests", "Tests"), ("coverage", "Covered %"), ("model", ""),
    ("ending", ""),
];

pub struct Attempts {
    pub list: List,
    pub transcript: TranscriptView,
    selection: Option<Selection>,
}

impl Default for Attempts {
    fn default() -> Self {
        Self { list: List::showing(HEADINGS), transcript: TranscriptView::default(), selection: None }
    }
}

fn title(listing: &Listing) -> String {
    let (Selection { arm, subject, ending, repair, survived, .. }, experiment) = (listing.selection, &listing.of.0);
    let conditions = [
        subject.and_then(|subject| experiment.labels.get(subject).cloned()),
        arm.and_then(|arm| experiment.arms.get(arm).cloned()),
        ending.map(|ending| heading_of(&ending.label())),
        repair.map(|repair| format!("Mended for {}", repair.to_string().replace('-', " "))),
        (survived > 0).then(|| format!("Survived pass {survived}")),
    ];
    let conditions: Vec<_> = conditions.into_iter().flatten().collect();
    if conditions.is_empty() { "All attempts".into() } else { conditions.join(" · ") }
}

impl Attempts {
    pub fn current<'a>(&self, loaded: &'a Loaded) -> Option<&'a Attempt> {
        loaded.listing.as_ref().filter(|it| Some(it.selection) == self.selection)?.attempt(self.list.row()?)
    }

    pub fn ui(&mut self, ui: &mut Ui, listing: &Listing, loaded: &Loaded, actions: &mut Vec<Action>) {
        if self.selection.replace(listing.selection) != Some(listing.selection) {
            self.list = List::showing(HEADINGS);
        }
        let mut back = None;
        let name = |ui: &mut Ui| {
            back = super::back(ui, &title(listing));
            ui.label(muted(ui, count(listing.table.rows.len(), "attempt")));
        };
        let tools = |ui: &mut Ui| {
            actions.extend(self.list.table.tools(ui, "attempts").map(|it| Action::ExportTable("attempts", it.into())));
            let class = Button::new("Open the class").icon(Icon::FileCode).key("S").quiet();
            actions.extend(
                ui.add_enabled(self.list.row().is_some(), class).clicked().then(|| AbilityAction::OpenClass.into()),
            );
        };
        screen::strip(ui, "title", |ui| bar(ui, name, tools));
        actions.extend(back);

        let experiment = &listing.of.0;
        let extra = |ui: &Ui, row: usize, place, below| {
            let Some(attempt) = listing.attempt(row) else { return String::new() };
            let ending = attempt.ending().filter(|_| attempt.is_done);
            let (symbol, color) = transcript::look(ui, attempt.kept().map_or(ending, |kept| kept.ending));
            let mut words = ending.map_or("under way".into(), |ending| ending.label());
            if experiment.results.arms[attempt.arm].is_multi() {
                words = format!("{} survived, {words}", attempt.survived());
            }
            words = format!("{} · {}", heading_of(&words), experiment.arms[attempt.arm]);
            paint_icon(ui, place, symbol, 16.0, color);
            paint_line(ui, below, Align::Min, line(&words, theme::regular(11.5), tokens(ui).muted));
            words
        };
        self.list.ui(ui, &listing.table, &extra, |ui, row| {
            let place = listing.attempt(row).map(|attempt| attempt.place);
            if let Some((place, passes)) = loaded.transcripts.as_ref().filter(|it| Some(it.0) == place) {
                self.transcript.ui(ui, *place, passes);
            }
        });
    }
}
