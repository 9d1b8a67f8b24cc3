//! Whether choosing a model by a class's metrics beats the simple policies, and what routing a project gave.

use super::tables::{About, Tables};
use crate::app::action::{AbilityAction, AbilityForm, AbilityTab, Action};
use crate::app::loader::ability::{Evaluated, Loaded, Opened, Readers, Routed, Selection};
use crate::app::theme::tokens;
use crate::engine::ability::route::RouteRequest;
use crate::engine::ability::router::{Policy, Target};
use crate::views::widgets::button::Button;
use crate::views::widgets::page::{area, export, heading, page};
use crate::views::widgets::{self, bar, caption, card, icon, muted, percentage, picker, scatter, screen};
use egui::{Label, Ui};
use lucide_icons::Icon;
use std::slice;

#[rustfmt::skip]
const POLICIES: &[About] = &[
    ("Policies", "policies", &[
        ("policy", "Policy"), ("model", "Model"), ("cost", "Cost"), ("success", "Success %"), ("coverage", "Coverage %"),
        ("met", "Target met %"), ("recommended", "Recommended"),
    ], "Means of a class that the router has not seen; a failure covers nothing. The cascade tries the cheapest model first. The oracle knows each outcome beforehand."),
];
#[rustfmt::skip]
const ROUTES: &[About] = &[
    ("Routes", "routes", &[
        ("class", "Class"), ("models", "Models to try"), ("predicted_chance", "Predicted chance %"),
        ("attempts", "Attempts"), ("ending", "Ending"), ("model", "Written by"), ("coverage", "Coverage %"), ("file", "File"),
    ], "A row opens its transcripts. The endings and the files are filled in when the run ends."),
];

pub struct Router {
    pub target: Target,
    policies: Tables,
    routes: Tables,
}

impl Default for Router {
    fn default() -> Self {
        Self { target: RouteRequest::default().target(), policies: Tables::new(POLICIES), routes: Tables::new(ROUTES) }
    }
}

impl Router {
    /// `newer` attempts have ended since the evaluation was asked for.
    pub fn ui(&mut self, ui: &mut Ui, readers: &Readers, newer: usize, actions: &mut Vec<Action>) {
        let (inquiry, loaded) = (&readers.evaluation, &readers.loader.loaded);
        let target = |ui: &mut Ui| {
            ui.add_space(2.0);
            ui.label("Target");
            percentage(ui, &mut self.target.chance, "chance of a suite that passes");
            percentage(ui, &mut self.target.coverage, "branch coverage");
        };
        screen::strip(ui, "target", |ui| bar(ui, target, |ui| super::freshness(ui, inquiry.is_busy(), newer, actions)));
        let Some(answer) = &inquiry.answer else {
            return screen::waiting(ui, "Holding subjects out…", &inquiry.progress);
        };
        page(ui, |ui| {
            // One that is under way is what the user has just asked for.
            let (first, last) = loaded.routed.iter().partition::<Vec<_>, _>(|it| it.experiment.is_running());
            first.iter().for_each(|routed| card(ui, |ui| self.routed(ui, routed, loaded, actions)));
            match answer {
                Ok(evaluated) => self.evaluation(ui, evaluated, loaded, actions),
                Err(error) => widgets::warning(ui, &format!("the router cannot be judged: {error}")),
            }
            last.iter().for_each(|routed| card(ui, |ui| self.routed(ui, routed, loaded, actions)));
            if loaded.routed.is_none() {
                let purpose = "Routing a project has each of its classes tested by the model that suits it.";
                let button = Button::new("Choose a project…").icon(Icon::Route);
                card(ui, |ui| {
                    bar(
                        ui,
                        |ui| _ = ui.label(muted(ui, purpose)),
                        |ui| super::offer(ui, button, AbilityForm::Route, actions),
                    )
                });
            }
        });
    }

    fn evaluation(&mut self, ui: &mut Ui, evaluated: &Evaluated, loaded: &Loaded, actions: &mut Vec<Action>) {
        let (Evaluated { evaluation, table, scatter: plot }, mut model) = (evaluated, None);
        card(ui, |ui| {
            bar(ui, heading(&plot.title), |ui| actions.extend(export(ui, "router", plot)));
            ui.add_space(-8.0);
            ui.horizontal_top(|ui| {
                ui.spacing_mut().item_spacing.x = 8.0;
                ui.label(icon(Icon::Signpost, 17.0, tokens(ui).accent));
                ui.add(Label::new(&evaluation.recommendation.sentence).wrap().selectable(true));
            });
            let chosen = area(ui, 260.0, |ui| scatter::ui(ui, plot, "Click to open the attempts behind it"));
            model = chosen.map(|(series, point)| plot.series[series].points[point].label.clone());
            evaluation.warnings.iter().for_each(|warning| widgets::warning(ui, warning));
        });
        if let Some((_, row)) = card(ui, |ui| self.policies.ui(ui, slice::from_ref(table), actions)) {
            model = Some(match evaluation.policies.get(row) {
                Some(&(Policy::Fixed(model), _)) => evaluation.models[model].clone(),
                _ => String::new(),
            });
        }
        if let Some((model, experiment)) = model.zip(loaded.experiment.as_ref()) {
            let arm = experiment.arms.iter().position(|arm| *arm == model);
            actions.push(Opened::Attempts(Selection { arm, ..Selection::default() }).into());
        }
    }

    fn routed(&mut self, ui: &mut Ui, routed: &Routed, loaded: &Loaded, actions: &mut Vec<Action>) {
        let (all, mut picked) = (Selection { routed: true, ..Selection::default() }, None);
        let run = |ui: &mut Ui| {
            picked = picker(ui, "Routing run", routed.run, &loaded.routings);
            let state =
                routed.experiment.runs.first().map(|run| run.outcome["policy"].as_str().unwrap_or(run.status.into()));
            ui.label(caption(ui, widgets::sentence(state.unwrap_or_default())));
        };
        bar(ui, run, |ui| {
            let attempts = ui.add(Button::new("All its attempts").icon(Icon::MessagesSquare).quiet());
            actions.extend(attempts.clicked().then(|| Opened::Attempts(all).into()));
        });
        actions.extend(picked.map(|run| AbilityAction::Turn(AbilityTab::Router, vec![run]).into()));
        if let Some((_, row)) = self.routes.ui(ui, slice::from_ref(&routed.table), actions) {
            actions.push(Opened::Attempts(Selection { subject: Some(row), ..all }).into());
        }
    }
}
