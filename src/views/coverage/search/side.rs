//! Beside a search: its subject's source, the file that it wrote, a hint, or a test that was withheld.

use super::hint::HintView;
use super::is_running;
use crate::app::action::Action;
use crate::app::loader::coverage::Search;
use crate::engine::report::count;
use crate::engine::search::record::{Export, Withheld};
use crate::views::coverage::source::{self, SourceView};
use crate::views::widgets::button::Button;
use crate::views::widgets::code::{CodeView, Excerpt};
use crate::views::widgets::list::header;
use crate::views::widgets::{self, bar, caption, fact, key_cap, output, percent, screen, segments};
use egui::Ui;
use lucide_icons::Icon;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Pane {
    #[default]
    Source,
    Suite,
    /// Each of these has a place in the record.
    Hint(usize),
    Withheld(usize),
}

#[derive(Default)]
pub struct Side {
    pub pane: Pane,
    /// The hint that was open last.
    last: Option<usize>,
    source: SourceView,
    suite: CodeView,
    hint: HintView,
}

impl Side {
    /// To another search.
    pub fn turn(&mut self) {
        *self = Self { pane: if self.pane == Pane::Suite { Pane::Suite } else { Pane::Source }, ..Self::default() };
    }

    pub fn hint(&self) -> Option<usize> {
        if let Pane::Hint(at) = self.pane { Some(at) } else { None }
    }

    pub fn line(&self) -> Option<u32> {
        self.source.current.map(|it| it.1)
    }

    pub fn show_line(&mut self, line: u32) {
        (self.pane, self.source.current) = (Pane::Source, Some((0, line)));
    }

    pub fn next_gap(&mut self, search: &Search) {
        let gap = |after| source::gap_after(&search.file, after);
        gap(self.line().unwrap_or(0)).or(gap(0)).into_iter().for_each(|line| self.show_line(line));
    }

    pub fn step_hint(&mut self, search: &Search, steps: isize) {
        let at = self.hint().map_or(self.last.unwrap_or(0), |at| at.saturating_add_signed(steps));
        self.pane = search.stored.record.hints.len().checked_sub(1).map_or(self.pane, |end| Pane::Hint(at.min(end)));
    }

    fn panes(&self, search: &Search) -> Vec<(Pane, &'static str)> {
        let hint = (!search.stored.record.hints.is_empty()).then_some((Pane::Hint(self.last.unwrap_or(0)), "Hint"));
        let withheld = matches!(self.pane, Pane::Withheld(_)).then_some((self.pane, "Withheld"));
        [(Pane::Source, "Source"), (Pane::Suite, "Tests")].into_iter().chain(hint).chain(withheld).collect()
    }

    pub fn next_pane(&mut self, search: &Search) {
        let panes = self.panes(search);
        self.pane = panes[panes.iter().position(|it| it.0 == self.pane).map_or(0, |at| (at + 1) % panes.len())].0;
    }

    pub fn ui(&mut self, ui: &mut Ui, search: &Search, actions: &mut Vec<Action>) {
        self.last = self.hint().or(self.last);
        // A file begins with its licence and its imports.
        let first = || source::gap_after(&search.file, 0).or(search.file.lines.first().map(|it| it.number));
        self.source.current = self.source.current.or_else(|| Some((0, first()?)));
        let (record, panes) = (&search.stored.record, self.panes(search));
        [&mut self.source.code, &mut self.suite, &mut self.hint.kept]
            .into_iter()
            .for_each(|it| it.language = record.language);
        screen::strip(ui, "panes", |ui| {
            ui.horizontal(|ui| {
                segments(ui, &mut self.pane, &panes);
                key_cap(ui, "V");
            });
        });
        match (self.pane, &record.export) {
            (Pane::Source, _) => self.source.ui(ui, &search.file, &search.source, actions),
            (Pane::Suite, Some(export)) if !search.suite.is_empty() => {
                header(ui, |ui| facts(ui, export, &search.suite));
                self.suite.ui(ui, "suite", &Excerpt::whole(&search.suite));
            }
            (Pane::Suite, _) if is_running(record) => {
                let when = "The tests are minimised, checked and written when the search ends, or when you cancel it.";
                widgets::empty(ui, Icon::Hourglass, "No file yet", when, |_| {});
            }
            (Pane::Suite, _) => {
                let why = "The search failed or was interrupted, or it found no test that can be exported.";
                widgets::empty(ui, Icon::FileX, "No file was written", why, |_| {});
            }
            (Pane::Hint(at), _) => {
                if let Some(line) = self.hint.ui(ui, search, at, actions) {
                    self.show_line(line);
                    ui.request_repaint();
                }
            }
            (Pane::Withheld(at), _) => record.withheld.get(at).into_iter().for_each(|it| withheld(ui, it)),
        }
    }
}

fn facts(ui: &mut Ui, export: &Export, text: &str) {
    let name = std::path::Path::new(&export.path).file_name().unwrap_or_default().to_string_lossy();
    bar(
        ui,
        |ui| _ = ui.label(widgets::title(name)),
        |ui| {
            for (symbol, name, text) in
                [(Icon::Copy, "Copy the tests", text), (Icon::Link, "Copy the path", &export.path)]
            {
                if ui.add(Button::icon_only(symbol, name)).clicked() {
                    ui.copy_text(text.into());
                }
            }
        },
    );
    fact(ui, "File", &export.path);
    let counters = [("Branches", Some(export.counters.branches)), ("Lines", Some(export.counters.lines))];
    for (name, counter) in counters.into_iter().chain([("Mutants killed", export.mutants)]) {
        if let Some((counter, share)) = counter.and_then(|it| Some((it, it.share()?))) {
            fact(ui, name, &format!("{} of {}, {}", counter.covered, counter.total(), percent(share)));
        }
    }
    if export.unstable > 0 {
        fact(ui, "Left out as unstable", &count(export.unstable, "assertion"));
    }
    ui.separator();
}

fn withheld(ui: &mut Ui, Withheld { reason, count: tests, example }: &Withheld) {
    header(ui, |ui| {
        ui.add_space(4.0);
        widgets::warning(ui, &format!("not exported, since {reason}: {}", count(*tests, "test")));
        ui.label(caption(ui, "You would run the file without a sandbox. This is one of the tests that it leaves out."));
        output::ui(ui, example, ui.available_height() - 40.0);
    });
}
