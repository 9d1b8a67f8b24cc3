//! The searches for tests: their list, the one that is shown, and configurations compared.

pub mod compare;

mod course;
mod hint;
mod side;

use crate::app::action::{Action, CoverageAction, JavaForm, Motion, Open};
use crate::app::loader::coverage::{Chosen, Search, Searches, Wish};
use crate::app::theme::{self, tokens};
use crate::engine::report::table::Table;
use crate::engine::search::record::{Language, Record, State};
use crate::engine::search::results::{Clock, tables};
use crate::views::widgets::button::Button;
use crate::views::widgets::table::{Headings, TableView};
use crate::views::widgets::{self, bar, caption, divider, line, paint_icon, paint_line, screen, segments};
use egui::{Align, Color32, Frame, Panel, Ui};
use lucide_icons::Icon;

const HEADINGS: Headings =
    &[("name", "Subject"), ("coverage", "Branch %"), ("about", ""), ("subject", ""), ("state", "")];

pub struct SearchView {
    list: TableView,
    /// The id of the search that `side` is about.
    shown: Option<i64>,
    course: course::Course,
    pub side: side::Side,
}

impl Default for SearchView {
    fn default() -> Self {
        let (shown, course, side) = Default::default();
        Self { list: TableView::showing(HEADINGS), shown, course, side }
    }
}

impl SearchView {
    /// The row of the search that is shown, or about to be.
    fn row(searches: &Searches, chosen: Chosen) -> Option<usize> {
        let id = if let Chosen::Search(id) = chosen { id } else { searches.shown.as_ref()?.stored.id };
        searches.all.iter().position(|it| it.id == id)
    }

    pub fn move_cursor(&mut self, searches: &Searches, chosen: &mut Chosen, motion: Motion) {
        self.list.arrange(&searches.listed);
        let row = Self::row(searches, *chosen).and_then(|row| self.list.step(row, motion.rows(self.list.page())));
        *chosen = row.map_or(*chosen, |row| Chosen::Search(searches.all[row].id));
    }

    pub fn ui(
        &mut self,
        ui: &mut Ui,
        searches: &Searches,
        search: &Search,
        wish: &mut Wish,
        actions: &mut Vec<Action>,
    ) {
        if self.shown.replace(search.stored.id) != Some(search.stored.id) {
            self.side.turn();
        }
        let width = ui.available_width();
        let list = Panel::left(divider(ui, "searches")).default_size((0.2 * width).max(226.0));
        list.size_range(226.0..=(0.4 * width).max(226.0)).frame(Frame::new()).show(ui, |ui| {
            ui.take_available_space();
            self.list(ui, searches, &mut wish.search, actions);
        });
        let side = Panel::right(divider(ui, "side")).default_size(0.35 * width);
        side.size_range(300.0..=(0.55 * width).max(300.0)).frame(Frame::new().fill(tokens(ui).panel)).show(ui, |ui| {
            ui.take_available_space();
            ui.push_id(search.stored.id, |ui| self.side.ui(ui, search, actions));
        });
        self.course.ui(ui, search, &mut self.side, &mut wish.clock, actions);
        // The next search must not take a hint from whoever is reading it.
        if self.side.hint().is_some() && !matches!(wish.search, Chosen::Search(_)) {
            wish.search = Chosen::Search(search.stored.id);
        }
    }

    fn list(&mut self, ui: &mut Ui, searches: &Searches, chosen: &mut Chosen, actions: &mut Vec<Action>) {
        screen::strip(ui, "tools", |ui| {
            let tools = |ui: &mut Ui| {
                if self.list.tools(ui, "searches").is_some() {
                    let rows = self.list.order().iter().filter_map(|&row| searches.all.get(row));
                    let table =
                        Table { columns: tables::SEARCHES, rows: rows.map(|it| tables::search_row(it)).collect() };
                    actions.push(Action::ExportTable("searches", table.into()));
                }
            };
            bar(ui, |_| {}, tools);
            let newest = &searches.all[0];
            if is_running(&newest.record) && ![Chosen::Newest, Chosen::OfRun(newest.run)].contains(chosen) {
                let follow = ui.add(Button::new("Follow the running search").icon(Icon::Radio).quiet());
                actions.extend(follow.clicked().then_some(CoverageAction::ShowSearch(Chosen::Newest).into()));
            }
        });
        let extra = |ui: &Ui, row: usize, place, below| {
            let ((symbol, color, state), about) = (look(ui, &searches.all[row].record), &searches.listed.rows[row][2]);
            paint_icon(ui, place, symbol, 16.0, color);
            paint_line(ui, below, Align::Min, line(&about.to_string(), theme::regular(11.5), tokens(ui).muted));
            format!("{state}, {about}")
        };
        if let Some(row) = self.list.tall(ui, &searches.listed, Self::row(searches, *chosen), &extra) {
            actions.push(CoverageAction::ShowSearch(Chosen::Search(searches.all[row].id)).into());
        }
    }
}

fn is_running(record: &Record) -> bool {
    matches!(record.state, State::Searching | State::Finishing)
}

/// How a search stands: an icon, its colour, and a word.
fn look(ui: &Ui, record: &Record) -> (Icon, Color32, &'static str) {
    let tokens = tokens(ui);
    match record.state {
        State::Searching => (Icon::Radio, tokens.accent, "Searching"),
        State::Finishing => (Icon::Hourglass, tokens.accent, "Finishing"),
        State::Done if record.warnings.is_empty() => (Icon::Check, tokens.correct, "Done"),
        State::Done => (Icon::TriangleAlert, tokens.unsure, "Done"),
        State::Stopped => (Icon::CircleStop, tokens.unsure, "Stopped"),
        State::Failed => (Icon::X, tokens.incorrect, "Failed"),
    }
}

fn clock_choice(ui: &mut Ui, clock: &mut Clock) {
    segments(ui, clock, &[Clock::Seconds, Clock::Executions].map(|it| (it, it.title())));
}

pub fn welcome(ui: &mut Ui, is_preparing: bool, working: bool, actions: &mut Vec<Action>) {
    if is_preparing {
        let purpose = "The project is read, and built if it is Java. Then its coverage is drawn here as it grows.";
        return widgets::empty(ui, Icon::Clock, "The search is being prepared", purpose, |_| {});
    }
    let purpose = "Here a search breeds tests for a Java class or a Python module, and asks a model for a hint when it \
                   is stuck. You watch its coverage grow, and get a file of tests that pass.";
    widgets::empty(ui, Icon::Dna, "No search yet", purpose, |ui| {
        let sample = ui.add_enabled(!working, Button::new("Search the sample's Isbn").icon(Icon::Sparkles).primary());
        actions.extend(sample.clicked().then_some(CoverageAction::SearchSample(Language::Java).into()));
        let python = ui.add_enabled(!working, Button::new("Search the Python sample").icon(Icon::Sparkles));
        actions.extend(python.clicked().then_some(CoverageAction::SearchSample(Language::Python).into()));
        let own = ui.add(Button::new("Search your own…").icon(Icon::FolderOpen).quiet());
        actions.extend(own.clicked().then_some(Action::Open(Open::Java(JavaForm::Search))));
        let needs = "A sample takes ten seconds, and writes to generated-tests beside the workspace. Isbn needs Maven \
                     and a JDK, and you are asked before it is built.";
        ui.label(caption(ui, needs));
    });
}
