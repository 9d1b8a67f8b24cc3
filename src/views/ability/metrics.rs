//! CK's tables of a project's classes and methods.

use crate::app::action::{AbilityForm, Action, Motion};
use crate::app::loader::Loader;
use crate::app::loader::ability::Wish;
use crate::app::theme::tokens;
use crate::engine::metrics::about;
use crate::engine::report::{count, grouped, listed};
use crate::views::widgets::button::Button;
use crate::views::widgets::list::List;
use crate::views::widgets::table::TableView;
use crate::views::widgets::{self, bar, caption, screen, segments};
use egui::Ui;
use lucide_icons::Icon;

/// Each table's name on screen, and as a file.
const NAMES: [(&str, &str); 2] = [("classes", "class-metrics"), ("methods", "method-metrics")];

pub struct Metrics {
    shown: usize,
    lists: [List; 2],
}

impl Default for Metrics {
    fn default() -> Self {
        Self { shown: 0, lists: [(); 2].map(|()| List::new(TableView::hiding(&["file"]).wide(about))) }
    }
}

impl Metrics {
    pub fn move_cursor(&mut self, motion: Motion) {
        self.lists[self.shown].move_cursor(motion);
    }

    pub fn ui(&mut self, ui: &mut Ui, loader: &Loader<Wish>, actions: &mut Vec<Action>) -> Option<()> {
        if loader.loaded.measurings.is_empty() && !loader.is_busy() {
            let purpose = "Here you see CK's metrics of every class and method of a Java project, measured from its \
                           source or imported from CK's own class.csv. An experiment measures its subjects by itself.";
            widgets::empty(ui, Icon::Ruler, "No metrics yet", purpose, |ui| {
                super::offer(
                    ui,
                    Button::new("Measure a folder…").icon(Icon::FolderOpen).primary(),
                    AbilityForm::Metrics,
                    actions,
                );
            });
            return Some(());
        }
        let (measured, shown) = (loader.loaded.measured.as_ref()?, self.shown);
        let (list, table) = (&mut self.lists[shown], &measured.tables[shown]);
        let choice = |ui: &mut Ui| {
            let name = |at: usize| {
                format!("{}  {}", widgets::heading_of(NAMES[at].0), grouped(measured.tables[at].rows.len()))
            };
            segments(ui, &mut self.shown, &[0, 1].map(|at| (at, name(at))));
            if !measured.problems.is_empty() {
                let problems = format!("{} not wholly read", count(measured.problems.len(), "file"));
                ui.colored_label(tokens(ui).unsure, problems).on_hover_text(listed(&measured.problems));
            }
            ui.label(caption(ui, "Point at a heading for its meaning. Shift with the wheel scrolls sideways."));
        };
        let tools = |ui: &mut Ui| {
            actions
                .extend(list.table.tools(ui, NAMES[shown].0).map(|it| Action::ExportTable(NAMES[shown].1, it.into())))
        };
        screen::strip(ui, "level", |ui| bar(ui, choice, tools));
        ui.push_id(shown, |ui| list.plain(ui, table));
        Some(())
    }
}
