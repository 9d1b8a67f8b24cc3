//! A fit on the top metrics, with the checks against chance right beside its own figures.

use super::heatmap::chance;
use super::tables::{About, Tables};
use crate::app::action::Action;
use crate::app::loader::ability::Analysed;
use crate::app::theme::{self, RADIUS, tokens};
use crate::engine::ability::analysis::{Analysis, Fit, LEVEL, MAX_PERMUTATIONS, MAX_TOP, Settings};
use crate::engine::report::count;
use crate::views::widgets::page::heading;
use crate::views::widgets::{self, bar, caption, card, icon, muted, significant, tag};
use egui::{DragValue, Frame, Label, RichText, Ui};
use lucide_icons::Icon;

#[rustfmt::skip]
const COEFFICIENTS: &[About] = &[
    ("Coefficients", "coefficients", &[
        ("term", "Term"), ("coefficient", "Coefficient"), ("standard_error", "Std. error"), ("t", "t"), ("p", "p"),
    ], "The strongest metric is first. These p take no account of how the metrics were chosen."),
];
#[rustfmt::skip]
const ALL: &[About] = &[
    ("Fits", "fits", &[
        ("model", "Model"), ("r2", "R²"), ("adjusted_r2", "Adjusted"), ("cv_r2", "Held-out"),
        ("permutation_p", "Permutation p"), ("f", "F"), ("subjects", "Subjects"), ("metrics", "Top metrics"),
    ], "Each model's fit. The pooled one has a term for each model."),
    ("Correlations", "correlations", &[
        ("metric", "Metric"), ("model", "Model"), ("r", "r"), ("subject_p", "p"), ("subject_q", "q"), ("n", "n"),
    ], "Where a subject has several rows, p and q are those of its means. The export has those of the rows too."),
    ("Warnings", "warnings", &[("warning", "Warning"), ("model", "Model"), ("message", "Message")],
        "One without a model holds for all."),
];

pub struct FitView {
    coefficients: Tables,
    all: Tables,
}

impl Default for FitView {
    fn default() -> Self {
        Self { coefficients: Tables::new(COEFFICIENTS), all: Tables::new(ALL) }
    }
}

impl FitView {
    /// Of the analysis at this place among all of the study's.
    pub fn ui(
        &mut self,
        ui: &mut Ui,
        analysed: &Analysed,
        at: usize,
        settings: &mut Settings,
        actions: &mut Vec<Action>,
    ) {
        let Some(analysis) = analysed.study.all().nth(at) else { return };
        card(ui, |ui| {
            ui.spacing_mut().item_spacing = egui::vec2(8.0, 8.0);
            let name = |ui: &mut Ui| {
                heading("Least squares")(ui);
                let model = analysis.model.as_ref().map(|model| format!("{model}, ")).unwrap_or_default();
                ui.label(caption(ui, format!("{model}{}", count(analysis.subjects, "subject"))));
            };
            bar(ui, name, |ui| {
                ui.label(muted(ui, "shuffles"));
                let shuffles = DragValue::new(&mut settings.permutations).range(0..=MAX_PERMUTATIONS).speed(10);
                ui.add(shuffles.update_while_editing(false)).accessible_name("Shuffles");
                ui.label(muted(ui, "top metrics"));
                let top = DragValue::new(&mut settings.top).range(1..=MAX_TOP).speed(0.05);
                ui.add(top.update_while_editing(false)).accessible_name("Top metrics");
            });
            analysis.fit.iter().for_each(|fit| figures(ui, fit));
            verdict(ui, analysis);
            if analysis.fit.is_some() {
                self.coefficients.ui(ui, &analysed.coefficients[at..=at], actions);
            }
            for warning in analysed.study.warnings.iter().chain(&analysis.warnings) {
                widgets::warning(ui, &format!("{} ({})", warning.to_string().trim_end_matches('.'), warning.name()));
            }
        });
        card(ui, |ui| self.all.ui(ui, &analysed.tables, actions));
    }
}

fn verdict(ui: &mut Ui, analysis: &Analysis) {
    let holds = analysis.fit.as_ref().is_some_and(|fit| fit.predicts() && fit.permutation_p.is_some_and(|p| p < LEVEL));
    ui.horizontal_top(|ui| {
        ui.label(match holds {
            true => icon(Icon::ShieldCheck, 17.0, tokens(ui).correct),
            false => icon(Icon::ShieldAlert, 17.0, tokens(ui).unsure),
        });
        ui.add(Label::new(analysis.sentence()).wrap().selectable(true));
    });
}

fn figures(ui: &mut Ui, fit: &Fit) {
    let (ols, share) = (&fit.ols, |r2: Option<f64>| r2.map_or("–".into(), |r2| format!("{r2:.3}").replace('-', "−")));
    let f_test = format!("The F test has p {}, but takes the metrics as given.", chance(ols.f_p));
    let held_out = format!(
        "Each subject is predicted by metrics chosen and fitted without it. With no metric this is {}.",
        share(fit.baseline_cv_r2)
    );
    let plain = [
        ("R²", share(Some(ols.r2)), "Choosing the best few of many metrics makes this high even on noise."),
        ("Adjusted", share(Some(ols.adjusted_r2)), "It allows for the metrics fitted, but not for those passed over."),
        ("F", ols.f.map_or("–".into(), significant), &*f_test),
    ];
    let checked = [
        ("Held-out R²", share(fit.cv_r2), &*held_out),
        ("Permutation p", chance(fit.permutation_p), "How often the whole procedure fits shuffled outcomes as well."),
    ];
    let fills = [tokens(ui).control, tokens(ui).selected];
    ui.columns(2, |sides| {
        let groups = [("As fitted", &plain[..]), ("Checked against chance", &checked[..])];
        for ((ui, (name, figures)), fill) in sides.iter_mut().zip(groups).zip(fills) {
            Frame::new().fill(fill).corner_radius(RADIUS).inner_margin(10).show(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 2.0;
                ui.vertical(|ui| ui.label(tag(ui, name)));
                ui.columns(figures.len(), |columns| {
                    for (ui, (name, value, about)) in columns.iter_mut().zip(figures) {
                        ui.vertical(|ui| {
                            ui.add(Label::new(RichText::new(value).font(theme::strong(19.0))).truncate());
                            ui.add(Label::new(muted(ui, *name).size(12.0)).truncate()).on_hover_text(*about);
                        });
                    }
                });
            });
        }
    });
}
