//! The lowest safe threshold, what it would take to go lower, and what no threshold can mend.

use super::labelling::Row;
use super::threshold::CHART_HEIGHT;
use super::{hits, pair};
use crate::app::action::{Action, CacheAction};
use crate::app::loader::cache::{Calibrated, Listed};
use crate::app::theme::{self, tokens};
use crate::engine::cache::judge::Outcome;
use crate::engine::report::count;
use crate::engine::report::table::Table;
use crate::views::widgets::button::Button;
use crate::views::widgets::page::heading;
use crate::views::widgets::{bar, caption, fact, icon, muted, title};
use egui::{DragValue, Label, Ui, vec2};
use lucide_icons::Icon;

pub fn ui(ui: &mut Ui, calibrated: &Calibrated, limit: &mut f64, level: usize, actions: &mut Vec<Action>) {
    let Calibrated { calibration, settings } = calibrated;
    ui.set_min_height(theme::CONTROL_HEIGHT + ui.spacing().item_spacing.y + CHART_HEIGHT);
    bar(ui, heading("Calibrate"), |ui| {
        let mut percent = 100.0 * *limit;
        let field = DragValue::new(&mut percent).range(0.1..=50.0).speed(0.1).max_decimals(1).suffix("%");
        if ui.add(field.update_while_editing(false)).accessible_name("Limit on incorrect hits").changed() {
            *limit = (10.0 * percent).round() / 1000.0;
        }
        ui.label(muted(ui, "Keep incorrect hits under"));
    });
    ui.spacing_mut().item_spacing = vec2(8.0, 8.0);
    ui.horizontal_top(|ui| {
        ui.label(match calibration.safe {
            Some(_) => icon(Icon::ShieldCheck, 17.0, tokens(ui).correct),
            None => icon(Icon::ShieldAlert, 17.0, tokens(ui).unsure),
        });
        ui.add(Label::new(calibration.verdict()).wrap().selectable(true));
    });
    settings.iter().for_each(|(name, value)| fact(ui, name, &value.to_string()));
    if let Some(advice) = calibration.advice() {
        ui.label(muted(ui, advice));
    }
    ui.horizontal(|ui| {
        if let Some(need) = calibration.need.as_ref().filter(|need| !need.queue.is_empty()) {
            let name = format!("Label {}", count(need.queue.len(), "hit"));
            if ui.add(Button::new(&name).icon(Icon::ListChecks).primary()).clicked() {
                let queue = Listed::Chosen(format!("To show {} safe", need.threshold), need.queue.clone());
                actions.extend([CacheAction::Level(need.level), CacheAction::List(queue)].map(Action::from));
            }
        }
        if let Some(safe) = &calibration.safe {
            let name = format!("Go to {}", safe.threshold);
            if ui.add_enabled(safe.level != level, Button::new(&name).icon(Icon::SlidersHorizontal)).clicked() {
                actions.push(CacheAction::Level(safe.level).into());
            }
        }
    });
}

pub fn inversion(ui: &mut Ui, (places, table): &([usize; 2], Table), actions: &mut Vec<Action>) {
    const NAME: &str = "No threshold separates these";
    let name = |ui: &mut Ui| {
        heading(NAME)(ui);
        ui.label(caption(ui, "Any threshold that refuses this incorrect hit also refuses this correct one."));
    };
    ui.spacing_mut().item_spacing.y = 4.0;
    bar(ui, name, |ui| {
        if ui.add(Button::icon_only(Icon::ArrowRight, "List these two hits")).clicked() {
            actions.push(CacheAction::List(Listed::Chosen(NAME.into(), places.into())).into());
        }
    });
    ui.columns(2, |sides| {
        for (at, (outcome, name)) in
            [(Outcome::IncorrectHit, "Incorrect"), (Outcome::CorrectHit, "Correct")].into_iter().enumerate()
        {
            let (row, (symbol, color, _)) = (Row(table, at), hits::look(&sides[at], outcome));
            sides[at].vertical(|ui| {
                ui.horizontal(|ui| {
                    ui.spacing_mut().item_spacing.x = 6.0;
                    ui.label(icon(symbol, 15.0, color));
                    ui.label(title(format!("{name}, with a score of {}", row.cell("score").rounded())));
                });
                for (own, other) in [("query", "matched"), ("matched", "query")] {
                    ui.add(Label::new(pair::marked(ui, row.text(own), row.text(other), 13.5)).wrap().selectable(true));
                }
            });
        }
    });
}
