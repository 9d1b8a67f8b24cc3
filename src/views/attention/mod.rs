//! What the model looked at as it wrote an assertion for the current triple.

mod pane;

use super::widgets::button::Button;
use super::widgets::{self, caption, menu, screen, segments};
use crate::app::action::{Action, Motion};
use crate::app::session::Detail;
use crate::app::work::Work;
use crate::engine::assertion::attention::{PAGE_OF_TOKENS, Pick, Picture, Study};
use crate::engine::assertion::stored::Suggestion;
use crate::engine::assertion::suggest::Summaries;
use crate::engine::model::Family;
use egui::{Frame, Panel, Ui};
use lucide_icons::Icon;
use pane::Pane;
use std::sync::Arc;

#[derive(Clone, Copy, Default, PartialEq)]
enum Mode {
    #[default]
    Heatmap,
    Heads,
    Compare,
}

/// Names a prediction: its run, triple, whether it had the summary, and its rank.
type Name = (i64, String, bool, usize);

fn name(suggestion: &Suggestion, rank: usize) -> Name {
    (suggestion.run, suggestion.triple.clone(), suggestion.with_summary, rank)
}

#[derive(Default)]
pub struct Attention {
    /// The key of the prediction to show, if the current suggestion has it.
    pub prediction: Option<String>,
    mode: Mode,
    pick: Pick,
    prompt: bool,
    /// The latest few, since each holds every layer and head.
    panes: Vec<Pane>,
    /// What has been asked for and has not come, so that a failure is not tried again at every frame.
    asked: Option<Name>,
}

impl Attention {
    pub fn take_in(&mut self, study: Arc<Study>) {
        self.asked = None;
        self.panes.insert(0, Pane::new(study));
        self.panes.truncate(3);
    }

    /// Moves through the output tokens. Before the first is the mean of all.
    pub fn move_cursor(&mut self, motion: Motion) {
        let (Motion::Rows(steps) | Motion::Pages(steps)) = motion;
        for pane in &mut self.panes {
            let place = pane.step.map_or(0, |step| step + 1).saturating_add_signed(steps);
            pane.step = place.min(pane.study.attention.output.len()).checked_sub(1);
        }
    }

    /// `busy` is what a model has written so far, while one is at work.
    pub fn ui(&mut self, ui: &mut Ui, detail: Option<&Detail>, busy: Option<&str>, actions: &mut Vec<Action>) {
        let suggestions = detail.map_or(&[][..], |detail| &detail.suggestions);
        let Some((detail, newest)) = detail.zip(suggestions.first()) else {
            let test = detail.map(|it| format!(", which is of {}", it.triple.test.method.short_name()));
            let purpose = format!(
                "Here you see which tokens a model looked at as it wrote an assertion. It is asked about the \
                 triple that is chosen on the Triples screen{}.",
                test.unwrap_or_default()
            );
            return invite(
                ui,
                "No suggestion for this triple yet",
                &purpose,
                detail.map(|_| Summaries::With),
                busy,
                actions,
            );
        };
        if newest.model.family == Family::Endpoint {
            let purpose = "The last suggestion came from an endpoint. Choose a local model on the Models screen.";
            return invite(
                ui,
                "An endpoint does not tell its attention",
                purpose,
                Some(Summaries::With),
                busy,
                actions,
            );
        }
        let rank = newest.predictions.iter().position(|it| Some(&it.key) == self.prediction.as_ref()).unwrap_or(0);
        let shown = self.place(&name(newest, rank));
        screen::strip(ui, "attention tools", |ui| self.tools(ui, detail, (newest, rank), shown, actions));

        let mut wanted = vec![(newest, rank)];
        if self.mode == Mode::Compare {
            let Some(other) =
                suggestions.iter().find(|it| it.run == newest.run && it.with_summary != newest.with_summary)
            else {
                let has_summary = !newest.with_summary || !newest.input.sections[2].is_empty();
                let purpose = match has_summary {
                    true => "The model is asked twice, and its answers are shown side by side.",
                    false => "This triple has no summary. Write one on the Triples screen, and suggest again.",
                };
                return invite(
                    ui,
                    "With and without the summary",
                    purpose,
                    has_summary.then_some(Summaries::Both),
                    busy,
                    actions,
                );
            };
            wanted.push((other, 0));
        }
        let mut places = Vec::new();
        for (suggestion, rank) in wanted {
            match self.place(&name(suggestion, rank)) {
                Some(place) => places.push(place),
                None => return self.wait(ui, suggestion, rank, busy.is_some(), actions),
            }
        }
        if self.panes[places[0]].study.check(self.pick).is_err() {
            self.pick = Pick::default();
        }
        match self.mode {
            Mode::Heatmap => self.panes[places[0]].ui(ui, self.pick, self.prompt, false),
            Mode::Heads => {
                if let Some(pick) = self.panes[places[0]].heads(ui, self.prompt) {
                    (self.pick, self.mode) = (pick, Mode::Heatmap);
                }
            }
            Mode::Compare => {
                let half =
                    Panel::left("with").resizable(false).exact_size(ui.available_width() / 2.0).frame(Frame::NONE);
                half.show(ui, |ui| self.panes[places[0]].ui(ui, self.pick, self.prompt, true));
                self.panes[places[1]].ui(ui, self.pick, self.prompt, true);
            }
        }
    }

    fn place(&self, wanted: &Name) -> Option<usize> {
        self.panes.iter().position(|pane| name(&pane.study.suggestion, pane.study.rank) == *wanted)
    }

    fn wait(&mut self, ui: &mut Ui, suggestion: &Arc<Suggestion>, rank: usize, busy: bool, actions: &mut Vec<Action>) {
        let wanted = Some(name(suggestion, rank));
        if !busy && self.asked != wanted {
            self.asked = wanted;
            actions.push(Action::Start(Work::Attend(suggestion.clone(), rank)));
        } else if busy {
            ui.centered_and_justified(|ui| ui.label(caption(ui, format!("Running {}…", suggestion.model.name))));
        } else {
            widgets::empty(
                ui,
                Icon::CircleAlert,
                "The attention was not read",
                "The work was cancelled, or it failed as told below.",
                |ui| {
                    if ui.add(Button::new("Try again").icon(Icon::RotateCcw)).clicked() {
                        self.asked = None;
                    }
                },
            );
        }
    }

    fn tools(
        &mut self,
        ui: &mut Ui,
        detail: &Detail,
        (suggestion, rank): (&Suggestion, usize),
        shown: Option<usize>,
        actions: &mut Vec<Action>,
    ) {
        let study = shown.map(|place| self.panes[place].study.clone());
        let (pick, prompt) = (self.pick, self.prompt);
        let other = self.place(&(suggestion.run, suggestion.triple.clone(), !suggestion.with_summary, 0));
        let places = [shown.filter(|_| self.mode != Mode::Heads), other.filter(|_| self.mode == Mode::Compare)];
        let exported: Vec<_> = places.into_iter().flatten().map(|place| self.panes[place].study.clone()).collect();
        let settings = |ui: &mut Ui| {
            ui.spacing_mut().item_spacing.x = 4.0;
            let modes =
                [(Mode::Heatmap, "Heatmap"), (Mode::Heads, "All heads"), (Mode::Compare, "With and without summary")];
            segments(ui, &mut self.mode, &modes);
            ui.separator();
            let (ranks, mut chosen): (Vec<_>, _) =
                ((1..suggestion.predictions.len()).collect(), Some(rank).filter(|&it| it > 0));
            menu(ui, ("Rank", "1"), &mut chosen, &ranks, |rank| (rank + 1).to_string());
            self.prediction = suggestion.predictions.get(chosen.unwrap_or(0)).map(|it| it.key.clone());
            if let Some(study) = &study {
                let numbers = |count| (0..count).collect::<Vec<usize>>();
                if self.mode != Mode::Heads {
                    menu(ui, ("Layer", "Mean"), &mut self.pick.layer, &numbers(study.attention.layers), |at| {
                        (at + 1).to_string()
                    });
                    menu(ui, ("Head", "Mean"), &mut self.pick.head, &numbers(study.attention.heads), |at| {
                        (at + 1).to_string()
                    });
                }
                let toggle = ui.add(Button::new("Prompt tokens").quiet().selected(self.prompt));
                self.prompt ^= toggle.on_hover_text("Also show the instruction and the chat template").clicked();
            }
            ui.add_space(6.0);
            ui.label(caption(ui, format!("{} · {}", detail.triple.test.method.short_name(), suggestion.model.name)));
        };
        widgets::bar(ui, settings, |ui| {
            let export = ui.add_enabled(!exported.is_empty(), Button::new("Export…").icon(Icon::Download));
            let export = export.on_disabled_hover_text("Open one heatmap to export it");
            egui::Popup::menu(&export).gap(4.0).show(|ui| {
                for study in &exported {
                    let (which, file) = match study.suggestion.with_summary {
                        true => ("With the summary", "attention"),
                        false => ("Without the summary", "attention-without-summary"),
                    };
                    ui.label(caption(ui, format!("{which}, {}", pick.describe())));
                    let page = format!("The {PAGE_OF_TOKENS} most attended input tokens");
                    for (name, top) in [(&*page, Some(PAGE_OF_TOKENS)), ("Every input token", None)] {
                        if ui.button(name).clicked() {
                            let (study, columns) = (study.clone(), study.columns(pick, prompt, top));
                            actions.push(Action::ExportFigure(file, Arc::new(Picture { study, pick, columns })));
                        }
                    }
                }
            });
        });
    }
}

fn invite(
    ui: &mut Ui,
    heading: &str,
    purpose: &str,
    summaries: Option<Summaries>,
    busy: Option<&str>,
    actions: &mut Vec<Action>,
) {
    widgets::empty(ui, Icon::Eye, heading, purpose, |ui| match (busy, summaries) {
        (Some(text), _) => _ = ui.label(egui::RichText::new(format!("{text}…")).monospace()),
        (None, Some(summaries)) => {
            let name = if summaries == Summaries::Both { "Suggest both ways" } else { "Suggest an assertion" };
            if ui.add(Button::new(name).icon(Icon::Sparkles).primary()).clicked() {
                actions.push(Action::Suggest(Some(summaries).filter(|&it| it == Summaries::Both)));
            }
        }
        (None, None) => {}
    });
}
