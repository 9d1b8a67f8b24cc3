//! The tests that assert nothing, and beside them what the patch adds to one.

use super::patch::PatchView;
use crate::app::action::{Action, JavaForm, Open};
use crate::app::loader::coverage::Proposals;
use crate::app::theme::{self, tokens};
use crate::engine::report::count;
use crate::engine::report::table::{Cell, Table};
use crate::views::widgets::button::Button;
use crate::views::widgets::list::List;
use crate::views::widgets::table::Headings;
use crate::views::widgets::{self, bar, caption, code, line, muted, paint_icon, paint_line, screen, title};
use egui::{Align, Frame, Label, Margin, Panel, Ui};
use lucide_icons::Icon;

#[rustfmt::skip]
const HEADINGS: Headings = &[
    ("test_method", "Test"), ("mutants", "Mutants"), ("killed_without", "Killed before"), ("killed", "After"),
    ("test_class", ""), ("assertions", ""), ("note", ""),
];

pub struct Proposed {
    pub list: List,
    patch: PatchView,
}

impl Default for Proposed {
    fn default() -> Self {
        Self { list: List::showing(HEADINGS), patch: PatchView::default() }
    }
}

#[derive(Clone, Copy)]
struct Row<'a>(&'a Table, usize);

impl<'a> Row<'a> {
    fn cell(self, column: &str) -> &'a Cell {
        self.0.column(column).map_or(&Cell::Null, |at| &self.0.rows[self.1][at])
    }

    fn text(self, column: &str) -> &'a str {
        if let Cell::Text(text) = self.cell(column) { text } else { "" }
    }

    fn number(self, column: &str) -> usize {
        if let Cell::Integer(number) = self.cell(column) { *number as usize } else { 0 }
    }
}

pub fn welcome(ui: &mut Ui, actions: &mut Vec<Action>) {
    let purpose = "A test that asserts nothing covers code, and catches little. Here you find such tests, and get \
                   assertions for them that pass and kill mutants, as a patch to review.";
    widgets::empty(ui, Icon::FileDiff, "No proposals yet", purpose, |ui| {
        let open = ui.add(Button::new("Choose a project…").icon(Icon::WandSparkles).primary());
        actions.extend(open.clicked().then_some(Action::Open(Open::Java(JavaForm::Propose))));
    });
}

impl Proposed {
    pub fn ui(&mut self, ui: &mut Ui, proposals: &Proposals, actions: &mut Vec<Action>) {
        let table = &proposals.table;
        if table.rows.is_empty() {
            let text = format!("{} has no test that needs an assertion.", proposals.request.origin.name());
            return widgets::empty(ui, Icon::CheckCheck, "Every test asserts something", &text, |_| {});
        }
        let helped = (0..table.rows.len()).filter(|&at| !Row(table, at).text("assertions").is_empty()).count();
        let summary = format!("{} with no assertion · {helped} with a proposal", count(table.rows.len(), "test"));
        screen::strip(ui, "summary", |ui| {
            bar(
                ui,
                |ui| _ = ui.label(muted(ui, summary)),
                |ui| {
                    let exported = self.list.table.tools(ui, "proposals");
                    actions.extend(exported.map(|table| Action::ExportTable("proposals", table.into())));
                },
            );
        });
        let extra = |ui: &Ui, at: usize, place, below| {
            let (row, tokens) = (Row(table, at), tokens(ui));
            let (symbol, color, job) = match row.text("assertions") {
                "" => (Icon::Minus, tokens.faint, line(row.text("note"), theme::regular(11.5), tokens.faint)),
                text => (Icon::Plus, tokens.correct, code::unligated(text, theme::mono(11.0), tokens.muted)),
            };
            let words = job.text.clone();
            paint_icon(ui, place, symbol, 16.0, color);
            paint_line(ui, below, Align::Min, job);
            words
        };
        self.list.ui(ui, table, &extra, |ui, at| details(ui, Row(table, at), proposals, &mut self.patch));
    }
}

fn details(ui: &mut Ui, row: Row, proposals: &Proposals, view: &mut PatchView) {
    let (path, number, assertions) = (row.text("test_file"), row.number("test_line"), row.text("assertions"));
    let lines = proposals.patch.as_ref().ok().and_then(|patch| patch.files.get(path));
    foot(ui, proposals);
    super::header(ui, |ui| {
        let name = |ui: &mut Ui| {
            ui.label(title(row.text("test_method")));
            ui.label(caption(ui, format!("{path}:{number}")));
        };
        bar(ui, name, |_| {});
        let [mutants, before, after] = ["mutants", "killed_without", "killed"].map(|column| row.number(column));
        let remark = match (assertions, mutants) {
            ("", _) => widgets::sentence(&format!("Nothing is proposed: {}", row.text("note"))),
            (_, 0) => "The test passes with these. There is no mutant to measure them by.".into(),
            _ => format!(
                "Of {} of its focal method, it killed {before} and now kills {after}.",
                count(mutants, "mutant")
            ),
        };
        ui.label(muted(ui, remark));
        if lines.is_none() && !assertions.is_empty() {
            ui.add(Label::new(code::unligated(assertions, theme::mono(12.0), tokens(ui).text)).wrap().selectable(true));
        }
    });
    if let Some(lines) = lines.filter(|_| !assertions.is_empty()) {
        view.ui(ui, lines, (row.1, number as u32));
    }
}

/// Where the patch is, and how to apply it.
fn foot(ui: &mut Ui, Proposals { request, patch, .. }: &Proposals) {
    let frame = Frame::new().inner_margin(Margin::symmetric(14, 10));
    Panel::bottom("patch").resizable(false).frame(frame).show(ui, |ui| {
        let patch = match patch {
            Ok(patch) => patch,
            Err(why) => return widgets::warning(ui, why),
        };
        if patch.text.is_empty() {
            ui.label(caption(ui, "The patch is empty."));
            return;
        }
        bar(
            ui,
            |ui| _ = ui.label(muted(ui, "They pin what the code does now, right or wrong. Read them first.")),
            |ui| {
                if ui.add(Button::new("Copy the patch").icon(Icon::Copy)).clicked() {
                    ui.copy_text(patch.text.clone());
                }
            },
        );
        let folder = request.origin.folder().into_iter().flat_map(|it| ["-C".into(), it.to_string_lossy()]);
        let words: Vec<_> = folder.chain(["apply".into(), request.output.to_string_lossy()]).collect();
        let arguments = shlex::try_join(words.iter().map(|word| &**word)).unwrap_or_default();
        widgets::command_box(ui, &format!("git {arguments}"));
    });
}
