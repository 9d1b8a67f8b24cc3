//! Which metrics go with an outcome: the heatmap, and beside it one cell's scatter plot and its model's fit.

use super::fit::FitView;
use super::heatmap;
use crate::app::action::{AbilityAction, Action};
use crate::app::loader::Same;
use crate::app::loader::ability::{Analysed, Brought, Data, Opened, Readers};
use crate::app::theme::tokens;
use crate::engine::ability::analysis::{Method, Settings};
use crate::engine::ability::results::Measure;
use crate::engine::ability::state::Mode;
use crate::engine::metrics;
use crate::engine::report::scatter::Scatter;
use crate::views::widgets::grid::{Cells, Grid, Place};
use crate::views::widgets::page::{area, export, heading, page};
use crate::views::widgets::{self, bar, caption, card, divider, picker, scatter, screen, segments};
use egui::{Frame, Label, Panel, Ui};
use lucide_icons::Icon;
use std::sync::Arc;
use strum::VariantArray;

/// The analysis that was last drawn, the cell, and whether all models were.
type Plotted = (Same<Analysed>, Place, bool);

#[derive(Default)]
pub struct Correlations {
    /// It is analysed in place of the experiment.
    pub table: Option<Box<Brought>>,
    pub measure: Measure,
    pub settings: Settings,
    pub grid: Grid,
    /// Whether the plot and the fit are of all models, and not of the cursor's.
    pooled: bool,
    fit: FitView,
    plotted: Option<(Plotted, Scatter)>,
}

impl Correlations {
    /// `newer` attempts have ended since the analysis was asked for.
    pub fn ui(
        &mut self,
        ui: &mut Ui,
        readers: &Readers,
        (mode, newer): (&mut Option<Mode>, usize),
        actions: &mut Vec<Action>,
    ) {
        let (inquiry, mut dropped) = (&readers.analysis, false);
        let shown_mode = readers.loader.loaded.experiment.as_ref().map(|it| it.results.mode);
        screen::strip(ui, "settings", |ui| {
            let settings = |ui: &mut Ui| dropped = self.settings_row(ui, shown_mode, mode);
            bar(ui, settings, |ui| super::freshness(ui, inquiry.is_busy(), newer, actions));
        });
        actions.extend(dropped.then(|| AbilityAction::Analyse(None).into()));
        match &inquiry.answer {
            Some(Ok(analysed)) => self.analysis(ui, analysed, readers, actions),
            Some(Err(error)) if !inquiry.is_busy() => {
                widgets::empty(ui, Icon::TriangleAlert, "This cannot be analysed", &widgets::sentence(error), |_| {})
            }
            _ => screen::waiting(ui, "Correlating, fitting and shuffling…", &inquiry.progress),
        }
    }

    /// Tells whether the user dropped their table.
    fn settings_row(&mut self, ui: &mut Ui, shown_mode: Option<Mode>, mode: &mut Option<Mode>) -> bool {
        let dropped = self.table.as_ref().is_some_and(|table| {
            let file = table.path.file_name().unwrap_or_default().to_string_lossy();
            screen::dropped(ui, &format!("{} in {file}", table.columns.outcome))
        });
        if self.table.is_none() {
            let measures: Vec<_> = Measure::VARIANTS.iter().map(|&it| (it, it.title())).collect();
            self.measure = picker(ui, "Outcome", self.measure, &measures).unwrap_or(self.measure);
        }
        segments(ui, &mut self.settings.method, &[(Method::Pearson, "Pearson"), (Method::Spearman, "Spearman")]);
        let uses_state = self.table.is_none() && matches!(self.measure, Measure::State | Measure::Combined);
        if let Some(shown) = shown_mode.filter(|_| uses_state) {
            ui.add_space(10.0);
            super::head::mode(ui, shown, mode);
        }
        dropped
    }

    fn analysis(&mut self, ui: &mut Ui, analysed: &Arc<Analysed>, readers: &Readers, actions: &mut Vec<Action>) {
        let is_new =
            |old: &Analysed| (&old.outcome, &old.matrix.columns) != (&analysed.outcome, &analysed.matrix.columns);
        if self.plotted.as_ref().is_none_or(|((old, ..), _)| is_new(&old.0)) {
            self.grid.set_cursor(strongest(analysed));
        }
        let (width, models) = (ui.available_width(), analysed.matrix.columns.len() as f32);
        let side = Panel::left((divider(ui, "heatmap"), models as usize))
            .default_size((220.0 + 124.0 * models).clamp(420.0, (width - 520.0).clamp(420.0, 0.5 * width.max(840.0))))
            .size_range(380.0..=(width - 480.0).max(380.0));
        side.frame(Frame::new().fill(tokens(ui).panel)).show(ui, |ui| {
            ui.take_available_space();
            self.heatmap(ui, analysed, actions);
        });
        let Some(place) = self.grid.cursor() else { return };
        page(ui, |ui| {
            card(ui, |ui| self.scatter(ui, analysed, place, readers, actions));
            let at =
                if self.pooled && analysed.study.pooled.is_some() { analysed.study.analyses.len() } else { place.1 };
            self.fit.ui(ui, analysed, at, &mut self.settings, actions);
        });
    }

    fn heatmap(&mut self, ui: &mut Ui, analysed: &Analysed, actions: &mut Vec<Action>) {
        let matrix = &analysed.matrix;
        screen::strip(ui, "heading", |ui| {
            bar(ui, heading(&format!("{} · {}", matrix.value_title, analysed.outcome)), |ui| {
                actions.extend(export(ui, "heatmap", matrix));
                self.grid.search(ui, "metrics");
            })
        });
        let foot = Frame::new().inner_margin(egui::Margin::symmetric(14, 2));
        Panel::bottom("key").resizable(false).frame(foot).show(ui, |ui| {
            let note = format!("* {}, by Benjamini-Hochberg", matrix.mark_title);
            bar(ui, |ui| _ = ui.label(caption(ui, note)), heatmap::scale);
        });
        self.grid.ui(ui, analysed);
    }

    fn scatter(
        &mut self,
        ui: &mut Ui,
        analysed: &Arc<Analysed>,
        place: Place,
        readers: &Readers,
        actions: &mut Vec<Action>,
    ) {
        let (basis, analyses) = ((Same(analysed.clone()), place, self.pooled), &analysed.study.analyses);
        let shown = if self.pooled { &analyses[..] } else { &analyses[place.1..=place.1] };
        let models: Vec<_> = shown.iter().map(|analysis| analysis.model.as_deref()).collect();
        self.plotted.take_if(|(old, _)| *old != basis);
        let (_, plot) = self
            .plotted
            .get_or_insert_with(|| (basis, analysed.observations.scatter(place.0, &models, &analysed.outcome)));
        bar(ui, heading(&plot.title), |ui| {
            actions.extend(export(ui, "scatter", plot));
            if analyses.len() > 1 {
                segments(ui, &mut self.pooled, &[(false, "One model"), (true, "All")]);
            }
        });
        ui.add_space(-12.0);
        let about =
            Some(metrics::about(&plot.x_title)).filter(|about| !about.is_empty()).map(|about| format!("{about}. "));
        let model = analyses[place.1].model.as_ref().map(|model| format!("{model}: ")).unwrap_or_default();
        let note = format!("{}{model}{}", about.unwrap_or_default(), analysed.words(place));
        ui.add(Label::new(caption(ui, note)).wrap());
        let opens = if self.table.is_some() { "Click to open the row" } else { "Click to open the class" };
        let height = (0.3 * ui.content_rect().height()).max(220.0);
        let Some((series, point)) = area(ui, height, |ui| scatter::ui(ui, plot, opens)) else { return };
        let mark = &plot.series[series].points[point];
        let opened = match (&analysed.data, &readers.loader.loaded.experiment) {
            (Data::Experiment(..), Some(experiment)) => {
                let subject = experiment.labels.iter().position(|label| *label == mark.label);
                subject.map(|subject| Opened::Class { routed: false, subject })
            }
            _ => {
                let mut rows = analysed.observations.rows.iter();
                let wanted = (&mark.label, models[series], Some(mark.x), Some(mark.y));
                rows.position(|it| (&it.subject, it.model.as_deref(), it.values[place.0], it.outcome) == wanted)
                    .map(Opened::Row)
            }
        };
        actions.extend(opened.map(Action::from));
    }
}

/// Of cells that tie, the first.
fn strongest(analysed: &Analysed) -> Place {
    let places =
        (0..analysed.rows().len()).flat_map(|row| (0..analysed.columns().len()).map(move |column| (row, column)));
    let weakness = |place: &Place| -analysed.value(*place).map_or(-1.0, f64::abs);
    places.min_by(|a, b| weakness(a).total_cmp(&weakness(b))).unwrap_or_default()
}
