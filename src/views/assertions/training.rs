//! The fine-tunings on a dataset, with their loss curves.

use crate::app::action::{Action, Open};
use crate::app::loader::{Browse, Loaded};
use crate::app::theme::tokens;
use crate::app::work::Work;
use crate::engine::assertion::dataset::Split;
use crate::engine::assertion::tuning::losses::Curve;
use crate::engine::report::grouped;
use crate::engine::run::Request;
use crate::engine::store::runs::{Run, Status};
use crate::views::widgets::button::Button;
use crate::views::widgets::page::{area, export, heading, page, tile};
use crate::views::widgets::{self, bar, caption, card, heading_of, series};
use egui::Ui;
use lucide_icons::Icon;
use std::path::Path;

/// The time left goes by the pace of this many steps.
const RECENT_STEPS: usize = 200;

#[derive(Default)]
pub struct Trainings {
    /// The newest unless one was chosen.
    pub chosen: Option<i64>,
}

impl Trainings {
    pub fn ui(&mut self, ui: &mut Ui, workspace: &Path, loaded: &Loaded, runs: &[Run], actions: &mut Vec<Action>) {
        if loaded.trainings.is_empty() {
            let purpose = "Fine-tune a T5 model on the training split, and watch its loss fall. The ablation trains \
                           one with summaries and one without, and compares them.";
            return widgets::empty(ui, Icon::ChartSpline, "No training yet", purpose, |ui| {
                let start = ui.add(Button::new("Fine-tune a model…").icon(Icon::Dumbbell).primary());
                actions.extend(start.clicked().then_some(Action::Open(Open::Train)));
            });
        }
        let Some(curves) = &loaded.curves else { return };
        let chosen = curves.all.iter().find(|(it, _)| Some(it.id) == self.chosen).or(curves.all.last());
        let Some(curve @ (training, _)) = chosen else { return };
        let (run, height) = (runs.iter().find(|run| run.id == training.run), ui.available_height());
        page(ui, |ui| {
            if let Some(run) = run.filter(|run| !run.error.is_empty() && !training.done) {
                widgets::error(ui, &run.error);
            }
            tiles(ui, curve, run, actions);
            card(ui, |ui| {
                let picker = |ui: &mut Ui| {
                    heading("Loss of")(ui);
                    let names: Vec<_> = loaded.trainings.iter().map(|it| (it.id, &*it.name)).collect();
                    self.chosen = widgets::picker(ui, "Training", training.id, &names).or(self.chosen);
                    ui.label(caption(ui, &training.folder));
                };
                bar(ui, picker, |ui| actions.extend(export(ui, "loss", &curves.chart)));
                let chosen = area(ui, (height - 340.0).max(220.0), |ui| {
                    series::ui(ui, &curves.chart, "Click to open this step's batch")
                });
                let loss = chosen.and_then(|(series, point)| {
                    let step = curves.chart.series[series].points[point].x as usize;
                    curves.all[series / 2].1.iter().find(|loss| loss.step == step)
                });
                actions.extend(loss.map(|loss| {
                    Action::Browse(Browse::Chosen(
                        format!("the batch of step {}", loss.step),
                        Split::Train,
                        loss.batch.clone(),
                    ))
                }));
            });
            if let Some(request) = run.and_then(|run| Request::of(run).ok()) {
                card(ui, |ui| widgets::command_box(ui, &request.command(workspace)));
            }
        });
    }
}

fn tiles(ui: &mut Ui, (training, losses): &Curve, run: Option<&Run>, actions: &mut Vec<Action>) {
    let (step, status) = (losses.last().map_or(0, |last| last.step), run.map_or(Status::Running, |run| run.status));
    let recent = &losses[losses.len().saturating_sub(RECENT_STEPS)..];
    let pace = recent.iter().map(|loss| loss.seconds).sum::<f64>() / recent.len() as f64;
    let spent = format!("{} spent", widgets::duration(losses.iter().map(|loss| loss.seconds).sum()));
    let state = match status {
        _ if training.done && step < training.steps => "Stopped early".into(),
        _ if training.done => "Done".into(),
        Status::Running if recent.is_empty() => "Starting".into(),
        Status::Running => format!("{} left", widgets::duration(pace * training.steps.saturating_sub(step) as f64)),
        stopped => heading_of(stopped.into()),
    };
    let epoch = losses.last().map_or(0.0, |last| last.epoch);
    let validated = losses.iter().filter_map(|loss| Some((loss.step, loss.validation_loss?)));
    let best = validated.min_by(|a, b| a.1.total_cmp(&b.1));
    let number = |loss: Option<f64>| loss.map_or("–".into(), |loss| format!("{loss:.3}"));

    ui.columns_const(|[first, second, third, fourth]| {
        tile(first, (Icon::Clock, "State"), &state, &spent, |ui| {
            let stopped = !training.done && !matches!(status, Status::Running | Status::Done);
            if stopped && ui.add(Button::new("Resume").icon(Icon::Play).primary()).clicked() {
                actions.push(Action::Start(Work::Resume(training.run)));
            }
        });
        let planned = format!("of {}, after {epoch:.2} epochs", grouped(training.steps));
        tile(second, (Icon::Footprints, "Step"), &grouped(step), &planned, |ui| {
            let done = if training.done { 1.0 } else { step as f32 / training.steps.max(1) as f32 };
            widgets::meter(ui, done, tokens(ui).accent);
        });
        let latest = number(losses.last().map(|last| last.loss));
        tile(third, (Icon::TrendingDown, "Training loss"), &latest, "of the last batch", |_| {});
        let kept =
            best.map_or("not measured yet".into(), |(step, _)| format!("at step {}, which is kept", grouped(step)));
        tile(fourth, (Icon::Target, "Best validation loss"), &number(best.map(|best| best.1)), &kept, |_| {});
    });
}
