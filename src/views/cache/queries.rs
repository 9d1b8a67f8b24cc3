//! The queries of a set, and what was dropped on the way to them.

use crate::app::action::Action;
use crate::app::loader::cache::Contents;
use crate::app::theme::tokens;
use crate::engine::cache::set::QuerySet;
use crate::engine::report::figure::Figure;
use crate::views::widgets::page::{export, heading};
use crate::views::widgets::table::{Headings, TableView};
use crate::views::widgets::{self, bar, chart, muted, screen};
use egui::{Frame, Panel, Ui};

#[rustfmt::skip]
const QUERIES: Headings = &[
    ("query", "Query"), ("kind", "Kind"), ("group", "Group"), ("answer", "Answer"), ("number", "No."), ("source", ""),
];
const ITEMS: Headings = &[("text", "Text"), ("note", "Note"), ("original", "Made from"), ("source", "Source")];

pub struct Queries {
    table: TableView,
    /// The bar of the funnel whose items are listed in place of the queries.
    step: Option<usize>,
}

impl Default for Queries {
    fn default() -> Self {
        Self { table: TableView::showing(QUERIES), step: None }
    }
}

impl Queries {
    pub fn ui(&mut self, ui: &mut Ui, set: &QuerySet, contents: &Contents, actions: &mut Vec<Action>) {
        if let Some(step) = contents.funnel.as_ref().and_then(|(figure, _)| funnel(ui, figure, actions)) {
            *self = Self { table: TableView::showing(ITEMS), step: Some(step) };
        }
        let step = contents.funnel.as_ref().zip(self.step);
        let step = step.and_then(|((figure, items), at)| Some((figure, at, items.get(at)?)));
        let (mut dropped, name) = (false, if step.is_some() { "items" } else { "queries" });
        let about = |ui: &mut Ui| match step {
            Some((figure, at, _)) => {
                dropped = screen::dropped(ui, &widgets::heading_of(&figure.bars[at].label));
                let why = super::labelling::Row(&figure.data, at).text("why");
                ui.label(muted(ui, if why.is_empty() { String::new() } else { format!("Dropped because {why}.") }));
            }
            None => {
                ui.add_space(2.0);
                ui.label(muted(ui, format!("{} It is from {}.", set.outcome().message, set.facts.origin)));
            }
        };
        screen::strip(ui, "about", |ui| {
            bar(ui, about, |ui| {
                actions.extend(self.table.tools(ui, name).map(|it| Action::ExportTable(name, it.into())))
            })
        });
        self.table.ui(ui, step.map_or(&contents.table, |step| step.2), None);
        if dropped {
            *self = Self::default();
            ui.request_repaint();
        }
    }
}

/// Gives the place of the bar that was chosen.
fn funnel(ui: &mut Ui, figure: &Figure, actions: &mut Vec<Action>) -> Option<usize> {
    let side = Panel::right(widgets::divider(ui, "funnel")).default_size(430.0).size_range(340.0..=640.0);
    let shown =
        side.frame(Frame::new().fill(tokens(ui).panel).inner_margin(egui::Margin::symmetric(14, 8))).show(ui, |ui| {
            ui.take_available_space();
            bar(ui, heading(figure.title), |ui| actions.extend(export(ui, "funnel", figure)));
            let height = ui.available_height().min(70.0 + 34.0 * figure.bars.len().max(3) as f32);
            chart::bars(ui, figure, height, "Click to list them")
        });
    shown.inner.and_then(|chosen| figure.bars.iter().position(|bar| bar.label == chosen.label))
}
