//! What each threshold does, and which is safe.

use super::slider::{self, Slider};
use super::{OPENS, calibration, hits};
use crate::app::action::{Action, CacheAction};
use crate::app::loader::cache::{Curves, Listed, Loaded, Wish};
use crate::engine::cache::judge::Outcome;
use crate::engine::cache::sweep::Level;
use crate::engine::cache::tables::Histogram;
use crate::engine::progress::Progress;
use crate::engine::report::chart::{Chart, Point, Series};
use crate::engine::report::{count, grouped};
use crate::views::widgets::button::Button;
use crate::views::widgets::page::{area, export, heading, page, tile};
use crate::views::widgets::{self, bar, card, heading_of, series};
use egui::Ui;
use lucide_icons::Icon;

pub const CHART_HEIGHT: f32 = 236.0;
const MOVES: &str = "Click to go to this threshold";

pub fn ui(
    ui: &mut Ui,
    wish: &mut Wish,
    loaded: &Loaded,
    sweeping: Option<&Progress>,
    actions: &mut Vec<Action>,
) -> Option<()> {
    let (replay, here, slider) = (loaded.replay.as_ref()?, loaded.at_threshold.as_ref()?, Slider::of(wish, loaded));
    slider::strip(ui, slider, (replay, here.counts), sweeping, actions);
    let Some(level) = slider.map(|it| it.level) else {
        let (heading, text) = match (&replay.facts.simulated, sweeping) {
            (None, _) => ("No scores", "Replay the set with a model to try thresholds, and to calibrate one."),
            (_, Some(_)) => {
                ("Trying every threshold", "What a cache holds depends on its threshold, so each is a replay.")
            }
            (_, None) => ("No thresholds yet", "Try every threshold to see their counts, and to calibrate one."),
        };
        widgets::empty(ui, Icon::SlidersHorizontal, heading, text, |_| {});
        return Some(());
    };
    let (curves, calibrated) = (loaded.curves.as_ref()?, loaded.calibrated.as_ref()?);
    page(ui, |ui| {
        tiles(ui, &hits::outcomes(loaded), &curves.levels[level], actions);
        ui.columns_const(|[left, right]| {
            card(left, |ui| calibration::ui(ui, calibrated, &mut wish.limit, level, actions));
            card(right, |ui| rates(ui, curves, level, actions));
        });
        if let Some(inversion) = &here.inversion {
            card(ui, |ui| calibration::inversion(ui, inversion, actions));
        }
        ui.columns_const(|[left, right]| {
            card(left, |ui| scores(ui, &here.histogram, actions));
            card(right, |ui| trade_off(ui, curves, level, actions));
        });
    });
    Some(())
}

fn tiles(ui: &mut Ui, outcomes: &[Outcome], level: &Level, actions: &mut Vec<Action>) {
    ui.columns(outcomes.len(), |columns| {
        for (ui, &outcome) in columns.iter_mut().zip(outcomes) {
            let ((symbol, _, name), number) = (hits::look(ui, outcome), level.counts.of(outcome));
            let remark = match level.spread(|counts| Some(counts.of(outcome) as f64)) {
                Some((least, most)) => {
                    let ([least, most], orders) = ([least, most].map(|it| grouped(it as usize)), level.shuffled.len());
                    let range = if least == most { least } else { format!("{least} to {most}") };
                    format!("{range} in {}", count(orders, "other order"))
                }
                None => "in the set's order".into(),
            };
            tile(ui, (symbol, name), &grouped(number), &remark, |ui| {
                let name = format!("List the {}", name.to_lowercase());
                if ui.add_enabled(number > 0, Button::icon_only(Icon::ArrowRight, &name)).clicked() {
                    actions.push(CacheAction::List(Listed::Only(Some(outcome), None)).into());
                }
            });
        }
    });
}

/// Draws a chart with one more series, which marks the chosen threshold and is not exported. Gives the point that
/// was chosen in another series.
fn marked(ui: &mut Ui, file: &'static str, chart: &Chart, mark: Series, actions: &mut Vec<Action>) -> Option<usize> {
    bar(ui, heading(&chart.title), |ui| actions.extend(export(ui, file, chart)));
    let mut shown = chart.clone();
    shown.series.push(mark);
    let (series, point) = area(ui, CHART_HEIGHT, |ui| series::ui(ui, &shown, MOVES))?;
    (series < chart.series.len()).then_some(point)
}

fn rates(ui: &mut Ui, curves: &Curves, level: usize, actions: &mut Vec<Action>) {
    let threshold = curves.levels[level].threshold;
    let points = vec![Point::new(threshold, 0.0), Point::new(threshold, 1.0)];
    let mark = Series { name: "This threshold".into(), marks: false, points };
    let chosen = marked(ui, "thresholds", &curves.rates, mark, actions);
    actions.extend(chosen.map(|level| CacheAction::Level(level).into()));
}

fn trade_off(ui: &mut Ui, curves: &Curves, level: usize, actions: &mut Vec<Action>) {
    let (chart, levels) = &curves.trade_off;
    let points = chart.series[0].points.iter().zip(levels).filter(|(_, at)| **at == level).map(|(point, _)| *point);
    let mark = Series { name: "This threshold".into(), marks: true, points: points.collect() };
    let chosen = marked(ui, "trade-off", chart, mark, actions);
    actions.extend(chosen.map(|point| CacheAction::Level(levels[point]).into()));
}

fn scores(ui: &mut Ui, Histogram { chart, members }: &Histogram, actions: &mut Vec<Action>) {
    bar(ui, heading(&chart.title), |ui| actions.extend(export(ui, "best-scores", chart)));
    if let Some((series, bin)) = area(ui, CHART_HEIGHT, |ui| series::ui(ui, chart, OPENS)) {
        let name = format!("{}, score from {}", heading_of(&chart.series[series].name), chart.categories[bin]);
        actions.push(CacheAction::List(Listed::Chosen(name, members[series][bin].clone())).into());
    }
}
