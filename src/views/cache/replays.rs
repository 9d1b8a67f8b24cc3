//! The four counts of every replay side by side, and those of one by kind of query.

use super::OPENS;
use super::labelling::Row;
use super::slider::Slider;
use crate::app::action::{Action, CacheAction, CacheTab};
use crate::app::loader::cache::{AtThreshold, Listed, Loaded};
use crate::engine::cache::judge::Outcome;
use crate::views::widgets::page::{area, export, heading, page};
use crate::views::widgets::table::{Headings, TableView};
use crate::views::widgets::{bar, caption, card, series};
use egui::Ui;

/// A table has one of the first two columns. The last two are left out unless some query has no group.
#[rustfmt::skip]
const COUNTS: Headings = &[
    ("replay", "Replay"), ("kind", "Kind"), ("hit_rate", "Hits %"), ("wrong_hit_rate", "Incorrect hits %"),
    ("correct_hits", "Correct hits"), ("incorrect_hits", "Incorrect hits"), ("correct_misses", "Correct misses"),
    ("incorrect_misses", "Incorrect misses"), ("unjudged_hits", "Unjudged hits"), ("unjudged_misses", "Unjudged misses"),
];

#[derive(Default)]
pub struct Replays {
    /// Of the replays and of the kinds, once it is known which columns they need.
    tables: Option<[TableView; 2]>,
}

/// The outcome that a column counts.
fn counted(column: &str) -> Option<Outcome> {
    column.replace("misses", "miss").replace("hits", "hit").replace('_', "-").parse().ok()
}

impl Replays {
    pub fn ui(
        &mut self,
        ui: &mut Ui,
        loaded: &Loaded,
        slider: Option<Slider>,
        actions: &mut Vec<Action>,
    ) -> Option<()> {
        let (set, replay) = (loaded.set.as_ref()?, loaded.replay.as_ref()?);
        let (compared, here) = (loaded.compared.as_ref()?, loaded.at_threshold.as_ref()?);
        let headings = &COUNTS[..COUNTS.len() - if set.facts.ungrouped > 0 { 0 } else { 2 }];
        let [replays, kinds] =
            self.tables.get_or_insert_with(|| [(); 2].map(|()| TableView::showing(headings).linked()));
        page(ui, |ui| {
            card(ui, |ui| {
                bar(ui, heading("Replays"), |ui| {
                    actions.extend(replays.tools(ui, "replays").map(|it| Action::ExportTable("replays", it.into())));
                });
                let selected = loaded.replays.iter().position(|it| it.id == replay.id);
                if let Some((row, column)) = replays.fitted(ui, compared, selected) {
                    let name = loaded.replays[row].name.clone();
                    actions.push(CacheAction::Choose(Some(set.name.clone()), Some(name), CacheTab::Replays).into());
                    let listed = counted(column).map_or(Listed::Hits, |outcome| Listed::Only(Some(outcome), None));
                    actions.extend((column != "replay").then_some(CacheAction::List(listed).into()));
                }
                let cut = match replay.facts.cut.len() {
                    0 => String::new(),
                    cut => format!(" It cut {cut} of the queries at the encoder's limit."),
                };
                let note = format!(
                    "{} is {}.{cut} Incorrect hits have a 95% interval.",
                    replay.name, replay.facts.description
                );
                ui.label(caption(ui, note));
            });
            if here.kinds.categories.len() > 1 {
                let at = slider.map_or(String::new(), |it| format!(", at {}", it.threshold()));
                card(ui, |ui| by_kind(ui, kinds, here, &format!("{}{at}", replay.name), actions));
            }
        });
        Some(())
    }
}

fn by_kind(ui: &mut Ui, view: &mut TableView, here: &AtThreshold, about: &str, actions: &mut Vec<Action>) {
    let name = |ui: &mut Ui| {
        heading(&here.kinds.title)(ui);
        ui.label(caption(ui, about));
    };
    bar(ui, name, |ui| actions.extend(export(ui, "hits-by-kind", &here.kinds)));
    let pointed = area(ui, 220.0, |ui| series::ui(ui, &here.kinds, OPENS));
    let pointed = pointed.map(|(series, kind)| (kind, Some([Outcome::CorrectHit, Outcome::IncorrectHit][series])));
    let clicked = view.fitted(ui, &here.kinds_table, None).map(|(kind, column)| (kind, counted(column)));
    if let Some((kind, outcome)) = pointed.or(clicked) {
        let kind = Row(&here.kinds_table, kind).text("kind").into();
        actions.push(CacheAction::List(Listed::Only(outcome, Some(kind))).into());
    }
}
