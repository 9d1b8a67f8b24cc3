//! Which model can test which class, what in a class's code goes with that, and which model to ask next time.

mod attempts;
mod cells;
mod class;
mod correlations;
mod fit;
mod head;
mod heatmap;
mod metrics;
mod router;
mod scores;
mod tables;
mod transcript;

use super::widgets::button::Button;
use super::widgets::grid::Grid;
use super::widgets::{self, caption, screen};
use crate::app::action::{AbilityAction, AbilityForm, AbilityTab, Action, Motion, Open};
use crate::app::loader::Same;
use crate::app::loader::ability::{Brought, Data, Experiment, Loaded, Opened, Readers, Selection, Wish};
use crate::engine::ability::analysis::Settings;
use crate::engine::ability::router::Target;
use crate::engine::report::count;
use egui::Ui;
use lucide_icons::Icon;
use std::sync::Arc;

#[derive(Default)]
pub struct Ability {
    pub wish: Wish,
    /// What the user goes back to from what is open.
    behind: Vec<Opened>,
    /// The experiment as it is analysed. One that is running is not followed, or the analysis would never rest.
    analysed: Option<Arc<Experiment>>,
    /// The runs that the cursors are about.
    shown: Vec<i64>,
    grid: Grid,
    scores: scores::Scores,
    correlations: correlations::Correlations,
    router: router::Router,
    metrics: metrics::Metrics,
    attempts: attempts::Attempts,
    class: class::ClassView,
}

impl Ability {
    pub fn show(&mut self, tab: AbilityTab) {
        (self.wish.tab, self.wish.opened, self.behind, self.analysed) = (tab, None, Vec::new(), None);
    }

    pub fn turn(&mut self, tab: AbilityTab, runs: Vec<i64>) {
        match tab {
            AbilityTab::Router => self.wish.routing = runs.first().copied(),
            AbilityTab::Metrics => self.wish.metrics = runs.first().copied(),
            _ => self.wish.runs = runs,
        }
        self.show(tab);
    }

    pub fn analyse(&mut self, table: Option<Box<Brought>>) {
        self.correlations.table = table;
        self.show(AbilityTab::Correlations);
    }

    pub fn refresh(&mut self) {
        self.wish.refreshed += 1;
        self.analysed = None;
    }

    pub fn open(&mut self, opened: Opened) {
        self.behind.extend(self.wish.opened.replace(opened));
    }

    /// Tells whether anything was open.
    pub fn back(&mut self) -> bool {
        std::mem::replace(&mut self.wish.opened, self.behind.pop()).is_some()
    }

    pub fn open_attempts(&mut self) {
        let all = Selection::default();
        let selection = match (self.wish.opened, self.wish.tab, self.grid.cursor()) {
            (Some(Opened::Class { routed, subject }), ..) => Selection { routed, subject: Some(subject), ..all },
            (None, AbilityTab::Grid, Some((subject, arm))) => {
                Selection { subject: Some(subject), arm: Some(arm), ..all }
            }
            (None, AbilityTab::Results, _) if !self.shown.is_empty() => all,
            _ => return,
        };
        self.open(Opened::Attempts(selection));
    }

    pub fn open_class(&mut self, loaded: &Loaded) {
        let class = match self.wish.opened {
            Some(Opened::Attempts(it)) => self.attempts.current(loaded).map(|attempt| (it.routed, attempt.subject)),
            None if self.wish.tab == AbilityTab::Grid => self.grid.cursor().map(|(subject, _)| (false, subject)),
            _ => None,
        };
        class.into_iter().for_each(|(routed, subject)| self.open(Opened::Class { routed, subject }));
    }

    fn lists_attempts(&self) -> bool {
        matches!(self.wish.opened, Some(Opened::Attempts(_)))
    }

    fn shown_grid(&mut self) -> Option<&mut Grid> {
        match (self.wish.opened, self.wish.tab) {
            (None, AbilityTab::Grid) => Some(&mut self.grid),
            (None, AbilityTab::Correlations) => Some(&mut self.correlations.grid),
            _ => None,
        }
    }

    /// If not, the keys that would move it scroll the page.
    pub fn has_cursor(&self) -> bool {
        self.lists_attempts()
            || (self.wish.opened.is_none() && !matches!(self.wish.tab, AbilityTab::Results | AbilityTab::Router))
    }

    pub fn move_cursor(&mut self, motion: Motion) {
        if self.lists_attempts() {
            self.attempts.list.move_cursor(motion);
        } else if let Some(grid) = self.shown_grid() {
            grid.move_cursor(motion);
        } else {
            self.metrics.move_cursor(motion);
        }
    }

    pub fn move_across(&mut self, steps: isize) {
        if self.lists_attempts() {
            self.attempts.transcript.step(steps);
        }
        self.shown_grid().into_iter().for_each(|grid| grid.move_across(steps));
    }

    pub fn next_text(&mut self) {
        self.attempts.transcript.next_text();
    }

    pub fn table(&self) -> Option<&Brought> {
        self.correlations.table.as_deref()
    }

    pub fn target(&self) -> Target {
        self.router.target
    }

    /// What the tab on screen wants analysed.
    pub fn analysis(&self) -> Option<(Data, Settings)> {
        let correlations::Correlations { table, measure, settings, .. } = &self.correlations;
        let data =
            table.clone().map(Data::Table).or(self.analysed.clone().map(|it| Data::Experiment(Same(it), *measure)));
        Some((data.filter(|_| self.wish.tab == AbilityTab::Correlations)?, *settings))
    }

    pub fn evaluation(&self) -> Option<(Same<Experiment>, Target)> {
        Some((Same(self.analysed.clone().filter(|_| self.wish.tab == AbilityTab::Router)?), self.router.target))
    }

    /// `experimenting` tells that this window is running an experiment.
    pub fn ui(&mut self, ui: &mut Ui, readers: &Readers, experimenting: bool, actions: &mut Vec<Action>) {
        let (loader, loaded) = (&readers.loader, &readers.loader.loaded);
        if !loaded.is_read && loader.failure.is_none() {
            return;
        }
        self.follow(loaded, !experimenting && !loader.is_busy());
        head::ui(ui, &self.wish, loaded, actions);
        if let Some(failure) = &loader.failure {
            return screen::unreadable(ui, failure, actions);
        }
        let drawn = match self.wish.opened {
            Some(opened) => ui.push_id("opened", |ui| self.opened(ui, opened, readers, actions)).inner,
            None => ui.push_id(self.wish.tab as usize, |ui| self.tab(ui, readers, experimenting, actions)).inner,
        };
        if drawn.is_none() {
            screen::waiting(ui, "Reading the run…", &loader.progress);
        }
    }

    /// It `holds` on to the experiment, since one that another program adds must not take the screen from the user.
    fn follow(&mut self, loaded: &Loaded, holds: bool) {
        let Some(now) = &loaded.experiment else { return };
        if self.shown != now.results.runs {
            (self.shown, self.grid, self.analysed) = (now.results.runs.clone(), Grid::default(), None);
            (self.wish.opened, self.behind) = (None, Vec::new());
        }
        if holds && self.wish.runs.is_empty() {
            self.wish.runs.clone_from(&self.shown);
        }
        self.analysed.take_if(|old| !now.is_running() || old.results.mode != now.results.mode || old.done == 0);
        self.analysed.get_or_insert_with(|| now.clone());
    }

    fn tab(&mut self, ui: &mut Ui, readers: &Readers, experimenting: bool, actions: &mut Vec<Action>) -> Option<()> {
        let loaded = &readers.loader.loaded;
        let newer = loaded.experiment.as_ref().zip(self.analysed.as_ref());
        let newer = newer.map_or(0, |(now, then)| now.done.saturating_sub(then.done));
        match (self.wish.tab, &loaded.experiment) {
            (AbilityTab::Metrics, _) => return self.metrics.ui(ui, &readers.loader, actions),
            (AbilityTab::Correlations, _) if self.correlations.table.is_some() => {
                self.correlations.ui(ui, readers, (&mut self.wish.mode, 0), actions);
            }
            _ if loaded.experiments.is_empty() => welcome(ui, experimenting, actions),
            (_, None) => return None,
            (AbilityTab::Grid, Some(experiment)) => cells::ui(ui, &mut self.grid, experiment, actions),
            (_, Some(experiment)) if experiment.done == 0 => {
                let purpose = "This fills in as the models' attempts end. The grid shows how far they have got.";
                widgets::empty(ui, Icon::Clock, "No attempt is done yet", purpose, |_| {});
            }
            (AbilityTab::Results, _) => self.scores.ui(ui, loaded.report.as_ref()?, &mut self.wish.mode, actions),
            (AbilityTab::Correlations, _) => self.correlations.ui(ui, readers, (&mut self.wish.mode, newer), actions),
            (AbilityTab::Router, _) => self.router.ui(ui, readers, newer, actions),
        }
        Some(())
    }

    fn opened(&mut self, ui: &mut Ui, opened: Opened, readers: &Readers, actions: &mut Vec<Action>) -> Option<()> {
        let loaded = &readers.loader.loaded;
        match opened {
            Opened::Attempts(selection) => {
                self.attempts.ui(ui, loaded.listing.as_ref().filter(|it| it.selection == selection)?, loaded, actions);
                self.wish.attempt = self.attempts.current(loaded).map(|attempt| attempt.place);
            }
            Opened::Class { routed, subject } => {
                let experiment = loaded.of(routed)?;
                let class =
                    loaded.class.as_ref().filter(|it| Some(&it.stored_as) == experiment.results.sources.get(subject));
                self.class.ui(ui, experiment, (routed, subject), class?, actions);
            }
            Opened::Row(row) => class::row(ui, readers.analysis.answer.as_ref()?.as_ref().ok()?, row, actions)?,
        }
        Some(())
    }
}

fn offer(ui: &mut Ui, button: Button, form: AbilityForm, actions: &mut Vec<Action>) {
    actions.extend(ui.add(button).clicked().then_some(Action::Open(Open::Ability(form))));
}

fn welcome(ui: &mut Ui, experimenting: bool, actions: &mut Vec<Action>) {
    if experimenting {
        let purpose = "The project is measured and built first. Then the grid of classes by models appears here.";
        return widgets::empty(ui, Icon::Clock, "The experiment is being prepared", purpose, |_| {});
    }
    let purpose = "What is the cheapest model that can test this class? Here several models write tests for your \
                   classes, and you see which succeed, which code metrics go with that, and which model to ask next.";
    widgets::empty(ui, Icon::Grid3x3, "No experiment yet", purpose, |ui| {
        offer(
            ui,
            Button::new("Experiment on the sample…").icon(Icon::Sparkles).primary(),
            AbilityForm::Sample,
            actions,
        );
        offer(ui, Button::new("Analyse a table…").icon(Icon::Table).quiet(), AbilityForm::Table, actions);
        ui.label(caption(ui, "The sample needs Maven and a JDK. You are asked before a download."));
    });
}

/// Begins the strip of something that is open.
fn back(ui: &mut Ui, title: &str) -> Option<Action> {
    let back = ui.add(Button::new("Back").icon(Icon::ArrowLeft).key("Esc").quiet());
    ui.label(widgets::title(title));
    back.clicked().then(|| AbilityAction::Back.into())
}

/// From the right: that the figures are being worked out again, or how many attempts they leave out.
fn freshness(ui: &mut Ui, is_busy: bool, newer: usize, actions: &mut Vec<Action>) {
    if is_busy {
        ui.label(caption(ui, "Working it out…"));
    } else if newer > 0 {
        let name = format!("Add {}", count(newer, "newer attempt"));
        actions.extend(
            ui.add(Button::new(&name).icon(Icon::RotateCcw).key("F5").quiet()).clicked().then_some(Action::Refresh),
        );
    }
}
