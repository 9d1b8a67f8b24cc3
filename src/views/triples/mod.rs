//! The list of triples, and beside it the one under the cursor.

mod details;
mod draft;
mod filters;
mod list;
mod suggestions;

use super::widgets;
use super::widgets::button::Button;
use super::widgets::rows::Rows;
use crate::app::action::{Action, Field, Motion};
use crate::app::session::{Change, Snapshot};
use crate::app::theme::tokens;
use crate::engine::review::filter::{Filter, View};
use egui::{Frame, Panel, Ui};
use lucide_icons::Icon;

#[derive(Default)]
pub struct Triples {
    pub view: View,
    /// The field that gets the keyboard next.
    pub focus: Option<Field>,
    cursor: usize,
    rows: Rows,
    details: details::Details,
}

impl Triples {
    pub fn new(labeller: &str) -> Self {
        Self { view: View { labeller: Some(labeller.into()), ..View::default() }, ..Self::default() }
    }

    pub fn cursor(&self) -> usize {
        self.cursor
    }

    pub fn top(&self) -> usize {
        self.rows.top()
    }

    pub fn set_cursor(&mut self, place: usize) {
        self.cursor = place;
        self.rows.reveal(place);
    }

    pub fn move_cursor(&mut self, count: usize, motion: Motion) {
        let steps = motion.rows(self.rows.page());
        self.set_cursor(self.cursor.saturating_add_signed(steps).min(count.saturating_sub(1)));
    }

    /// What has been typed into a note or a summary, if it is not yet on its way to the disk.
    pub fn finish_draft(&mut self) -> Option<(u32, Change)> {
        self.details.drafts.finish()
    }

    pub fn forget_draft(&mut self) {
        self.details.drafts = draft::Drafts::default();
    }

    pub fn shows_suggestions(&self) -> bool {
        self.details.suggestions
    }

    pub fn show_suggestions(&mut self, shown: bool) {
        self.details.suggestions = shown;
    }

    /// `writing` is what a model has written so far, while it works on the current triple.
    pub fn ui(&mut self, ui: &mut Ui, snapshot: &Snapshot, writing: Option<&str>, actions: &mut Vec<Action>) {
        let focus = self.focus.take();
        widgets::screen::strip(ui, "filters", |ui| {
            filters::ui(ui, &mut self.view.filter, snapshot, focus == Some(Field::Search), actions);
        });
        if snapshot.listed.is_empty() {
            return self.nothing_listed(ui, actions);
        }
        let width = ui.available_width();
        let side = Panel::right(widgets::divider(ui, "triple"))
            .default_size(width * 0.52)
            .size_range(440.0..=(width - 380.0).max(440.0));
        side.frame(Frame::new().fill(tokens(ui).panel)).show(ui, |ui| {
            ui.take_available_space();
            if let Some(detail) = &snapshot.detail {
                self.details.ui(ui, detail, focus, writing, actions);
            }
        });
        if let Some(clicked) = list::ui(ui, &mut self.rows, &mut self.view, snapshot, self.cursor) {
            self.cursor = clicked;
        }
    }

    fn nothing_listed(&self, ui: &mut Ui, actions: &mut Vec<Action>) {
        if self.view.filter.is_empty() {
            let why = "A triple needs a test with an assertion and a link. The overview lists the unlinked tests, with reasons.";
            return widgets::empty(ui, Icon::ListChecks, "This run has no triples", why, |_| {});
        }
        widgets::empty(ui, Icon::Search, "No triple matches", "Try fewer words, or fewer filters.", |ui| {
            if ui.add(Button::new("Show all triples")).clicked() {
                actions.push(Action::Filter(Filter::default()));
            }
        });
    }
}
