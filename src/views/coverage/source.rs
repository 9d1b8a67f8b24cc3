//! A source file, with each line marked by how much of it ran.

use crate::app::action::{Action, CoverageAction};
use crate::app::loader::coverage::Source;
use crate::app::theme::tokens;
use crate::engine::coverage::stored::CoveredFile;
use crate::engine::runner::protocol::{Counter, Line};
use crate::engine::search::record::Language;
use crate::views::widgets::button::Button;
use crate::views::widgets::code::{CodeView, Excerpt, Mark};
use crate::views::widgets::{self, bar, caption, icon, title};
use egui::{Color32, Ui};
use lucide_icons::Icon;

/// How code with these counters stands, as JaCoCo judges it: an icon, its colour, and words.
pub fn look(ui: &Ui, instructions: Counter, branches: Counter) -> (Icon, Color32, &'static str) {
    let tokens = tokens(ui);
    match (instructions.covered.max(branches.covered), instructions.missed.max(branches.missed)) {
        (0, 0) => (Icon::Minus, tokens.faint, "no code"),
        (_, 0) => (Icon::Check, tokens.correct, "covered"),
        (0, _) => (Icon::X, tokens.incorrect, "not covered"),
        _ => (Icon::Contrast, tokens.unsure, "partly covered"),
    }
}

fn is_gap(line: &Line) -> bool {
    line.instructions.missed > 0 || line.branches.missed > 0
}

/// The next line that begins a stretch of code that is not fully covered.
pub fn gap_after(file: &CoveredFile, after: u32) -> Option<u32> {
    let begins = |at: usize| is_gap(&file.lines[at]) && (at == 0 || !is_gap(&file.lines[at - 1]));
    (0..file.lines.len()).filter(|&at| begins(at)).map(|at| file.lines[at].number).find(|&number| number > after)
}

#[derive(Default)]
pub struct SourceView {
    /// The place of a file, and the line in it that the user went to.
    pub current: Option<(usize, u32)>,
    pub code: CodeView,
}

impl SourceView {
    pub fn ui(&mut self, ui: &mut Ui, file: &CoveredFile, source: &Source, actions: &mut Vec<Action>) {
        super::header(ui, |ui| {
            let name = |ui: &mut Ui| _ = ui.label(title(file.path.rsplit('/').next().unwrap_or_default()));
            bar(ui, name, |ui| {
                let next = ui.add(Button::new("Next gap").key("N").quiet());
                let next = next.on_hover_text("The next line that is not fully covered");
                actions.extend(next.clicked().then_some(CoverageAction::NextGap.into()));
                if ui.available_width() > 330.0 {
                    legend(ui);
                }
            });
        });
        if source.text.is_empty() {
            let why = "Its classes were measured, but no file of this name is in the project. It may be generated.";
            return widgets::empty(ui, Icon::FileCode, "The source was not found", why, |_| {});
        }
        let language = self.code.language;
        let mark = |ui: &Ui, number: usize| {
            let Line { instructions, branches, .. } =
                file.lines[file.lines.binary_search_by_key(&number, |line| line.number as usize).ok()?];
            let (icon, color, standing) = look(ui, instructions, branches);
            let mut words = format!("Line {number} is {standing}");
            for (counter, name) in [(instructions, "instructions"), (branches, "branches")] {
                // Python's lines are not measured in instructions.
                if counter.total() > usize::from(language == Language::Python) {
                    words += &format!(", {} of {} {name}", counter.covered, counter.total());
                }
            }
            Some(Mark { icon, color, words, stands_out: instructions.missed.max(branches.missed) > 0 })
        };
        let (excerpt, current) = (Excerpt::whole(&source.text), self.current.filter(|it| it.0 == source.file));
        self.code.marked(ui, "source", &excerpt, current.map(|it| it.1 as usize), &mark);
    }
}

/// From the right.
fn legend(ui: &mut Ui) {
    for (name, missed, covered) in [("Missed", 1, 0), ("Partly", 1, 1), ("Covered", 0, 1)] {
        let (symbol, color, _) = look(ui, Counter { missed, covered }, Counter::default());
        ui.add_space(4.0);
        ui.label(caption(ui, name));
        ui.label(icon(symbol, 13.0, color));
    }
}
