//! The frame around the screens: the rail, the top bar, and the jobs and messages at the foot.

use super::action::{Action, Open, Screen};
use super::jobs::Job;
use super::notice::Notice;
use super::session::Snapshot;
use super::settings::Appearance;
use super::theme::{self, RADIUS, tokens};
use super::work::Work;
use super::{Window, commands};
use crate::engine::report::grouped;
use crate::engine::run::Request;
use crate::engine::store::runs::Status;
use crate::views::widgets::button::Button;
use crate::views::widgets::{self, caption, icon, muted, paint_icon, title};
use egui::{Align, Align2, Frame, Layout, Margin, Panel, Response, Role, Sense, Ui, WidgetInfo, vec2};
use lucide_icons::Icon;
use std::time::Duration;

const SCREENS: [(Screen, &str, Icon); 9] = [
    (Screen::Overview, "Overview", Icon::LayoutDashboard),
    (Screen::Triples, "Triples", Icon::ListChecks),
    (Screen::Assertions, "Assertions", Icon::Braces),
    (Screen::Attention, "Attention", Icon::Eye),
    (Screen::Coverage, "Coverage", Icon::Gauge),
    (Screen::Cache, "Cache", Icon::DatabaseZap),
    (Screen::Ability, "Ability", Icon::Grid3x3),
    (Screen::Runs, "Runs", Icon::History),
    (Screen::Models, "Models", Icon::Boxes),
];

fn strip(ui: &Ui, margin: Margin) -> Frame {
    Frame::new().fill(tokens(ui).panel).inner_margin(margin)
}

impl Window {
    pub(super) fn rail(&self, ui: &mut Ui, actions: &mut Vec<Action>) {
        Panel::left("rail").resizable(false).exact_size(76.0).frame(strip(ui, Margin::symmetric(6, 9))).show(
            ui,
            |ui| {
                ui.spacing_mut().item_spacing.y = 4.0;
                ui.vertical_centered(|ui| {
                    if let Some(logo) = &self.logo {
                        ui.add(egui::Image::new(logo).fit_to_exact_size(vec2(32.0, 32.0)).alt_text("testloom"));
                    }
                    ui.add_space(10.0);
                    for (screen, name, symbol) in SCREENS {
                        let mut commands = self.commands.iter();
                        let command = commands.find(|it| matches!(it.action, Action::Show(shown) if shown == screen));
                        let key = command.and_then(|it| it.keys.first()).map(|key| commands::spell(ui, key));
                        let item = rail_item(ui, name, symbol, self.screen == screen);
                        if item.on_hover_text(format!("{name}  {}", key.unwrap_or_default())).clicked() {
                            actions.push(Action::Show(screen));
                        }
                    }
                });
                ui.with_layout(Layout::bottom_up(Align::Center), |ui| {
                    if ui.add(Button::icon_only(Icon::Keyboard, "List the keys").key("?")).clicked() {
                        actions.push(Action::Open(Open::Keys));
                    }
                    let (symbol, name, other) = match ui.visuals().dark_mode {
                        true => (Icon::Sun, "Use the light theme", Appearance::Light),
                        false => (Icon::Moon, "Use the dark theme", Appearance::Dark),
                    };
                    if ui.add(Button::icon_only(symbol, name)).clicked() {
                        actions.push(Action::Appearance(other));
                    }
                });
            },
        );
    }

    pub(super) fn top_bar(&self, ui: &mut Ui, actions: &mut Vec<Action>) {
        let (mut left, mut right) = (None, None);
        let heading = |ui: &mut Ui| {
            ui.heading(SCREENS.iter().find(|it| it.0 == self.screen).map_or("", |it| it.1));
            ui.add_space(4.0);
            let name = self.session.path.file_name().unwrap_or_default().to_string_lossy();
            let workspace = ui.add(Button::new(&name).icon(Icon::Database).quiet().menu());
            if workspace.on_hover_text(self.session.path.to_string_lossy()).clicked() {
                left = Some(Action::Open(Open::Workspace));
            }
            if let Some(run) = self.run {
                let name = format!("Showing run {run}");
                if ui
                    .add(Button::new(&name).icon(Icon::X).selected(true))
                    .on_hover_text("Show the newest run")
                    .clicked()
                {
                    left = Some(Action::ChooseRun(None));
                }
            }
            let facts = self.session.snapshot.as_ref().map(|snapshot| &snapshot.facts);
            let shown = facts.and_then(|facts| facts.runs.iter().find(|run| Some(run.id) == facts.run));
            if let Some(run) = shown.filter(|run| run.status != Status::Done) {
                let name = format!("Run {} is unfinished, so triples are missing", run.id);
                if ui.add(Button::new(&name).icon(Icon::TriangleAlert).tint(tokens(ui).unsure).quiet()).clicked() {
                    left = Some(Action::Show(Screen::Runs));
                }
            }
        };
        let tools = |ui: &mut Ui| {
            let palette = commands::spell(ui, &egui::KeyboardShortcut::new(egui::Modifiers::COMMAND, egui::Key::K));
            let (labeller, open) =
                (format!("Labelling as {}", self.settings.labeller), self.session.snapshot.is_some());
            for (button, enabled, dialog) in [
                (Button::new("Mine…").icon(Icon::Pickaxe), open, Open::Mine),
                (Button::new(&labeller).icon(Icon::UserRound).quiet(), true, Open::Labeller),
                (Button::new("Actions").icon(Icon::Command).key(&palette).quiet(), true, Open::Palette),
            ] {
                if ui.add_enabled(enabled, button).clicked() {
                    right = Some(Action::Open(dialog));
                }
            }
        };
        let frame = strip(ui, Margin::symmetric(16, 10));
        Panel::top("top").resizable(false).frame(frame).show(ui, |ui| widgets::bar(ui, heading, tools));
        actions.extend(left.or(right));
    }

    pub(super) fn status_bar(&mut self, ui: &mut Ui, actions: &mut Vec<Action>) {
        match self.info.as_ref().and_then(Notice::time_left) {
            Some(left) => ui.request_repaint_after(left + Duration::from_millis(50)),
            None => self.info = None,
        }
        let frame = strip(ui, Margin::symmetric(16, 2));
        Panel::bottom("status").resizable(false).exact_size(33.0).frame(frame).show(ui, |ui| {
            let message = |ui: &mut Ui| match &self.info {
                Some(notice) => {
                    ui.label(icon(Icon::Info, 14.0, tokens(ui).accent));
                    ui.label(&notice.text);
                }
                None => _ = ui.label(caption(ui, self.session.path.to_string_lossy())),
            };
            widgets::bar(ui, message, |ui| {
                ui.label(caption(ui, &self.machine.device)).on_hover_text("Where local models run");
                ui.label(icon(Icon::Cpu, 14.0, tokens(ui).faint));
                ui.add_space(6.0);
                let Some(snapshot) = &self.session.snapshot else { return };
                if self.screen == Screen::Assertions {
                    let labelled = || self.assertions.examples.labelled(&self.loader.loaded, &snapshot.verdicts);
                    labelling(ui, snapshot, self.lists_examples().then(labelled).flatten(), actions);
                } else if self.screen == Screen::Cache {
                    labelling(ui, snapshot, self.cache.list().and_then(|it| it.labelled(&snapshot.verdicts)), actions);
                } else if snapshot.facts.run.is_some()
                    && matches!(self.screen, Screen::Overview | Screen::Triples | Screen::Attention)
                {
                    labelling(ui, snapshot, Some((snapshot.labelled, snapshot.listed.len())), actions);
                }
            });
        });
        if let Some(error) = self.error.clone() {
            Panel::bottom("error").resizable(false).frame(strip(ui, Margin::symmetric(16, 8))).show(ui, |ui| {
                ui.with_layout(Layout::right_to_left(Align::Min), |ui| {
                    if ui.add(Button::icon_only(Icon::X, "Dismiss")).clicked() {
                        self.error = None;
                    }
                    ui.vertical(|ui| widgets::error(ui, &error.text));
                });
            });
        }
        // A job that is over in a blink should not make the screen jump.
        let shown: Vec<_> = self.jobs.iter().filter(|job| job.started.elapsed() > Duration::from_millis(200)).collect();
        if !shown.is_empty() {
            let panel = Panel::bottom("jobs").resizable(false).exact_size(5.0 + 36.0 * shown.len() as f32);
            panel
                .frame(strip(ui, Margin::symmetric(16, 6)))
                .show(ui, |ui| shown.iter().for_each(|job| job_row(ui, job)));
        }
        if !self.jobs.is_empty() {
            // Hours of training should not share the processor with a progress bar.
            let lively =
                |job: &Job| job.started.elapsed().as_secs() < 10 || matches!(job.work, Work::Run(Request::Suggest(_)));
            ui.request_repaint_after(Duration::from_millis(if self.jobs.iter().any(lively) { 100 } else { 1000 }));
        }
    }
}

/// Undo and redo, and how many of the listed items are labelled, laid out from the right.
fn labelling(ui: &mut Ui, snapshot: &Snapshot, progress: Option<(usize, usize)>, actions: &mut Vec<Action>) {
    for (icon, name, enabled, action) in
        [(Icon::Redo2, "Redo", snapshot.can_redo, Action::Redo), (Icon::Undo2, "Undo", snapshot.can_undo, Action::Undo)]
    {
        ui.spacing_mut().item_spacing.x = 2.0;
        if ui.add_enabled(enabled, Button::icon_only(icon, name)).clicked() {
            actions.push(action);
        }
    }
    if let Some((labelled, listed)) = progress {
        ui.spacing_mut().item_spacing.x = 10.0;
        ui.add_space(10.0);
        widgets::meter(ui, labelled as f32 / listed.max(1) as f32, tokens(ui).correct);
        ui.label(muted(ui, format!("{} of {} labelled", grouped(labelled), grouped(listed))).size(12.0));
    }
}

fn rail_item(ui: &mut Ui, name: &str, symbol: Icon, selected: bool) -> Response {
    let tokens = tokens(ui);
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 50.0), Sense::click());
    response.widget_info(|| WidgetInfo::selected(Role::Tab, true, selected, name));
    let lit = response.hovered() || response.has_focus();
    if selected || lit {
        ui.painter().rect_filled(rect, RADIUS + 2, if selected { tokens.selected } else { tokens.hover });
    }
    let color = if selected { tokens.accent } else { tokens.muted };
    paint_icon(ui, rect.center() - vec2(0.0, 8.0), symbol, 19.0, color);
    ui.painter().text(rect.center() + vec2(0.0, 14.0), Align2::CENTER_CENTER, name, theme::regular(11.0), color);
    response
}

fn job_row(ui: &mut Ui, job: &Job) {
    let (progress, stopping) = (&job.progress, job.progress.is_cancelled());
    let what = |ui: &mut Ui| {
        ui.label(title(&job.title));
        // Some work cannot tell how far it has got.
        if progress.fraction() > 0.0 {
            let bar = egui::ProgressBar::new(progress.fraction() as f32).desired_width(260.0).desired_height(6.0);
            ui.add(bar.fill(tokens(ui).accent));
            ui.label(muted(ui, format!("{:.0}%", 100.0 * progress.fraction())));
        } else {
            ui.label(muted(ui, format!("{} s", job.started.elapsed().as_secs())));
        }
        ui.label(caption(ui, progress.activity()));
    };
    widgets::bar(ui, what, |ui| {
        if ui.add_enabled(!stopping, Button::new(if stopping { "Stopping…" } else { "Cancel" })).clicked() {
            progress.cancel();
        }
        if let Some(left) = job.time_left() {
            ui.label(muted(ui, format!("{} left", widgets::duration(left.as_secs_f64()))));
        }
    });
}

/// While files are dragged over the window, says what dropping them does.
pub(super) fn drop_hint(ui: &Ui) {
    if ui.input(|input| input.raw.hovered_files.is_empty()) {
        return;
    }
    let (tokens, rect) = (tokens(ui), ui.content_rect());
    let painter = ui.layer_painter(egui::LayerId::new(egui::Order::Foreground, egui::Id::unique("drop")));
    painter.rect_filled(rect, 0, tokens.background.gamma_multiply(0.93));
    painter.rect_stroke(rect.shrink(20.0), 14, (2.0, tokens.accent), egui::StrokeKind::Inside);
    let text = "Drop a project to mine or search it, a workspace to open it, or labels to import them";
    painter.text(rect.center(), Align2::CENTER_CENTER, text, theme::strong(17.0), tokens.text);
}
