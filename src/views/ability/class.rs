//! A subject: its source and its metrics.

use crate::app::action::{AbilityAction, Action};
use crate::app::loader::ability::{Analysed, Class, Experiment, Opened, Selection};
use crate::app::theme::tokens;
use crate::engine::ability::subject::Subject;
use crate::engine::metrics;
use crate::views::widgets::button::Button;
use crate::views::widgets::code::{CodeView, Excerpt};
use crate::views::widgets::grid::Cells;
use crate::views::widgets::page::page;
use crate::views::widgets::{bar, caption, card, fact, screen, significant, tag};
use egui::{Frame, Panel, ScrollArea, Ui};
use lucide_icons::Icon;

pub struct ClassView {
    code: CodeView,
}

impl Default for ClassView {
    fn default() -> Self {
        Self { code: CodeView::paged() }
    }
}

fn metric(ui: &mut Ui, name: &str, value: Option<f64>) {
    let value = value.map_or("–".into(), |it| if it.fract() == 0.0 { it.to_string() } else { significant(it) });
    let line = ui.scope(|ui| fact(ui, name, &value)).response;
    if !metrics::about(name).is_empty() && ui.rect_contains_pointer(line.rect) {
        line.show_tooltip_text(metrics::about(name));
    }
}

impl ClassView {
    pub fn ui(
        &mut self,
        ui: &mut Ui,
        experiment: &Experiment,
        (routed, at): (bool, usize),
        class: &Class,
        actions: &mut Vec<Action>,
    ) {
        let (subject, mut back) = (&experiment.results.subjects[at], None);
        let name = |ui: &mut Ui| {
            back = super::back(ui, &subject.class);
            ui.label(caption(ui, &subject.path));
        };
        let tools = |ui: &mut Ui| {
            let attempts = ui.add(Button::new("Its attempts").icon(Icon::MessagesSquare).key("Enter").quiet());
            actions.extend(attempts.clicked().then(|| AbilityAction::OpenAttempts.into()));
        };
        screen::strip(ui, "title", |ui| bar(ui, name, tools));
        actions.extend(back);
        let side =
            Panel::right("metrics").resizable(false).exact_size(330.0).frame(Frame::new().fill(tokens(ui).panel));
        let details = |ui: &mut Ui| {
            ui.spacing_mut().item_spacing.y = 5.0;
            ui.label(tag(ui, "Attempts"));
            for (arm, name) in experiment.arms.iter().enumerate() {
                let Some(tally) = experiment.tally(at, arm) else { continue };
                let words = format!("{name}: {} of {}", tally.score.successes, tally.score.attempts);
                if ui.link(words).on_hover_text(experiment.words((at, arm))).clicked() {
                    let selection = Selection { routed, subject: Some(at), arm: Some(arm), ..Selection::default() };
                    actions.push(Opened::Attempts(selection).into());
                }
            }
            ui.add_space(10.0);
            ui.label(tag(ui, "Metrics"));
            Subject::metric_names().iter().zip(subject.values()).for_each(|(name, value)| metric(ui, name, value));
        };
        side.show(ui, |ui| {
            ScrollArea::vertical().auto_shrink(false).show(ui, |ui| Frame::new().inner_margin(16).show(ui, details))
        });
        self.code.ui(ui, "source", &Excerpt::whole(&class.source));
    }
}

/// A row of the user's table, which has no source.
pub fn row(ui: &mut Ui, analysed: &Analysed, at: usize, actions: &mut Vec<Action>) -> Option<()> {
    const COLUMNS: usize = 3;
    let (names, row) = (&analysed.observations.metrics, analysed.observations.rows.get(at)?);
    let title = row.model.as_ref().map_or(row.subject.clone(), |model| format!("{} · {model}", row.subject));
    screen::strip(ui, "title", |ui| bar(ui, |ui| actions.extend(super::back(ui, &title)), |_| {}));
    let all = [(&analysed.outcome, &row.outcome)].into_iter().chain(names.iter().zip(&row.values)).collect::<Vec<_>>();
    let list = |columns: &mut [Ui]| {
        for (ui, part) in columns.iter_mut().zip(all.chunks(all.len().div_ceil(COLUMNS))) {
            ui.spacing_mut().item_spacing.y = 5.0;
            part.iter().for_each(|(name, value)| metric(ui, name, **value));
        }
    };
    page(ui, |ui| {
        card(ui, |ui| {
            ui.label(tag(ui, "The outcome and the metrics of this row"));
            ui.spacing_mut().item_spacing.x = 48.0;
            ui.columns(COLUMNS, list);
        })
    });
    Some(())
}
