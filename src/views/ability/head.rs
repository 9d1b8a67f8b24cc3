//! The strip with the tabs, and the choice of experiments.

use crate::app::action::{AbilityAction, AbilityForm, AbilityTab, Action, Open};
use crate::app::loader::ability::{Loaded, Wish};
use crate::engine::ability::state::Mode;
use crate::views::widgets::button::Button;
use crate::views::widgets::{caption, muted, picker, screen, segments};
use egui::{Checkbox, Popup, PopupCloseBehavior, ScrollArea, Ui};
use lucide_icons::Icon;

const TABS: [(AbilityTab, &str, &str); 5] = [
    (AbilityTab::Grid, "Grid", "G"),
    (AbilityTab::Results, "Results", "R"),
    (AbilityTab::Correlations, "Correlations", "C"),
    (AbilityTab::Router, "Router", "O"),
    (AbilityTab::Metrics, "Metrics", "M"),
];

pub fn ui(ui: &mut Ui, wish: &Wish, loaded: &Loaded, actions: &mut Vec<Action>) {
    let (name, icon, form) = match wish.tab {
        AbilityTab::Grid | AbilityTab::Results => ("Add an experiment…", Icon::Plus, AbilityForm::Experiment),
        AbilityTab::Correlations => ("Analyse a table…", Icon::Table, AbilityForm::Table),
        AbilityTab::Router => ("Route a project…", Icon::Route, AbilityForm::Route),
        AbilityTab::Metrics => ("Measure…", Icon::Ruler, AbilityForm::Metrics),
    };
    let tool =
        Some((name, icon, Open::Ability(form))).filter(|_| form != AbilityForm::Route || loaded.experiment.is_some());
    screen::head(ui, tool.as_slice(), actions, |ui, actions| {
        actions.extend(screen::tabs(ui, wish.tab, &TABS).map(|tab| AbilityAction::Show(tab).into()));
        ui.add_space(10.0);
        if wish.tab != AbilityTab::Metrics {
            let runs = loaded.experiment.as_ref().map_or(&wish.runs, |it| &it.results.runs);
            actions.extend(experiments(ui, runs, &loaded.experiments).map(|runs| AbilityAction::Pool(runs).into()));
        } else if let Some(measured) = &loaded.measured {
            let picked = picker(ui, "Shown", measured.run, &loaded.measurings);
            actions.extend(picked.map(|run| AbilityAction::Turn(AbilityTab::Metrics, vec![run]).into()));
        }
    });
}

/// A click on a name chooses that experiment, and one on its box pools it with the others.
fn experiments(ui: &mut Ui, shown: &[i64], all: &[(i64, String)]) -> Option<Vec<i64>> {
    let name = match shown {
        [] => return None,
        [one] => all.iter().find(|it| it.0 == *one)?.1.clone(),
        several => format!("Runs {} pooled", several.iter().map(i64::to_string).collect::<Vec<_>>().join(", ")),
    };
    let (button, mut chosen) = (ui.add(Button::new(&name).menu()).accessible_name(format!("Experiment: {name}")), None);
    let entry = |ui: &mut Ui, (run, name): &(i64, String)| {
        let mut pooled = shown.contains(run);
        let tick = ui.add_enabled(shown != [*run], Checkbox::without_text(&mut pooled));
        let others = shown.iter().copied().filter(|other| other != run);
        let pool =
            tick.accessible_name(format!("Pool run {run}")).changed().then(|| others.chain(pooled.then_some(*run)));
        let alone = ui.selectable_label(shown == [*run], name).clicked();
        if alone {
            ui.close();
        }
        pool.map(Vec::from_iter).or(alone.then(|| vec![*run]))
    };
    Popup::menu(&button).gap(4.0).close_behavior(PopupCloseBehavior::CloseOnClickOutside).show(|ui| {
        ui.spacing_mut().item_spacing = egui::vec2(2.0, 1.0);
        ui.spacing_mut().button_padding = egui::vec2(8.0, 5.0);
        ScrollArea::vertical().max_height(360.0).show(ui, |ui| {
            all.iter().for_each(|it| chosen = ui.horizontal(|ui| entry(ui, it)).inner.or(chosen.take()));
        });
        ui.add_space(4.0);
        ui.label(caption(ui, "Tick several to pool their attempts."));
    });
    chosen
}

/// Where state coverage looks for the fields that a suite reaches. `shown` is the mode of the figures on screen.
pub fn mode(ui: &mut Ui, shown: Mode, wanted: &mut Option<Mode>) {
    let mut mode = shown;
    ui.add_space(4.0);
    ui.label(muted(ui, "State coverage of"));
    segments(ui, &mut mode, &[(Mode::Test, "Whole tests"), (Mode::Oracle, "Assertions")]);
    if mode != shown {
        *wanted = Some(mode);
    }
}
