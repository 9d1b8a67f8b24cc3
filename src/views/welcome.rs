//! What the screens show before there is anything to show.

use super::widgets::button::Button;
use super::widgets::{self, caption, line, muted, paint_icon, paint_line};
use crate::app::action::{Action, Open, Screen};
use crate::app::theme::{self, RADIUS, tokens};
use egui::{Align, RichText, Role, Sense, Ui, WidgetInfo, vec2};
use lucide_icons::Icon;
use std::path::Path;

pub fn start(
    ui: &mut Ui,
    logo: Option<&egui::TextureHandle>,
    others: &[&Path],
    working: bool,
    actions: &mut Vec<Action>,
) {
    let others = &others[..others.len().min(4)];
    ui.vertical_centered(|ui| {
        ui.add_space(((ui.available_height() - 360.0 - 34.0 * others.len() as f32) * 0.42).max(0.0));
        ui.set_max_width(480.0);
        if let Some(logo) = logo {
            ui.add(egui::Image::new(logo).fit_to_exact_size(vec2(64.0, 64.0)).alt_text("testloom"));
        }
        ui.add_space(6.0);
        ui.label(RichText::new("Start with a Java project").font(theme::strong(24.0)));
        let purpose = "testloom links each test to the method it tests, and makes a triple of each assertion \
                       for you to review, label and export.";
        ui.label(muted(ui, purpose).size(14.0).line_height(Some(21.0)));
        ui.add_space(14.0);
        mine_sample(ui, working, actions);
        if ui.add(Button::new("Mine a folder of your own…").icon(Icon::FolderOpen).quiet()).clicked() {
            actions.push(Action::Open(Open::Mine));
        }
        ui.label(caption(ui, "or drop one on this window. A Python folder is searched for tests."));
        ui.add_space(14.0);
        ui.label(muted(ui, "Coverage, Cache and Ability need no mining, and each has a sample."));
        if !others.is_empty() {
            ui.add_space(26.0);
            ui.label(caption(ui, "Recent workspaces"));
            ui.spacing_mut().item_spacing.y = 2.0;
            actions.extend(others.iter().filter_map(|path| recent(ui, path)));
        }
    });
}

fn mine_sample(ui: &mut Ui, working: bool, actions: &mut Vec<Action>) {
    if ui.add_enabled(!working, Button::new("Mine the sample").icon(Icon::Sparkles).primary()).clicked() {
        actions.push(Action::mine_sample());
    }
}

pub fn nothing_mined(ui: &mut Ui, screen: Screen, working: bool, actions: &mut Vec<Action>) {
    let (icon, heading, purpose) = match screen {
        Screen::Runs => {
            (Icon::History, "No runs yet", "Every piece of work is recorded here, with the command that repeats it.")
        }
        Screen::Attention => {
            (Icon::Eye, "No triples yet", "Here you see what a model looked at as it wrote an assertion.")
        }
        _ => (
            Icon::ListChecks,
            "No triples yet",
            "Here you read each assertion beside its focal method and summary, and judge the link with one key.",
        ),
    };
    widgets::empty(ui, icon, heading, purpose, |ui| mine_sample(ui, working, actions));
}

pub fn unopened(ui: &mut Ui, failure: Option<&str>, actions: &mut Vec<Action>) {
    let Some(failure) = failure else {
        ui.centered_and_justified(|ui| ui.label(caption(ui, "Opening the workspace…")));
        return;
    };
    widgets::empty(ui, Icon::TriangleAlert, "This workspace cannot be opened", &widgets::sentence(failure), |ui| {
        if ui.add(Button::new("Open or create another…").icon(Icon::Database).primary()).clicked() {
            actions.push(Action::Open(Open::Workspace));
        }
    });
}

/// A workspace that was open before.
pub fn recent(ui: &mut Ui, path: &Path) -> Option<Action> {
    let tokens = tokens(ui);
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 30.0), Sense::click());
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Open {}", path.display())));
    ui.painter().rect_filled(
        rect,
        RADIUS,
        if response.hovered() || response.has_focus() { tokens.hover } else { tokens.control },
    );
    paint_icon(ui, rect.left_center() + vec2(16.0, 0.0), Icon::Database, 14.0, tokens.muted);
    let mut text = line(&path.file_name().unwrap_or_default().to_string_lossy(), theme::regular(13.0), tokens.text);
    let folder = path.parent().unwrap_or(path).to_string_lossy();
    text.append(&folder, 10.0, egui::TextFormat::simple(theme::regular(13.0), tokens.faint));
    paint_line(ui, rect.with_min_x(rect.left() + 32.0).with_max_x(rect.right() - 8.0), Align::Min, text);
    response.clicked().then(|| Action::OpenWorkspace(path.into()))
}
