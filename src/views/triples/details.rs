//! One triple: its test, focal method and summary, and the user's opinion of it.

use super::draft::Drafts;
use crate::app::action::{Action, Field, Open};
use crate::app::session::Detail;
use crate::app::theme::tokens;
use crate::engine::mining::stored::{Candidate, Member};
use crate::engine::report::count;
use crate::views::widgets::button::Button;
use crate::views::widgets::code::{CodeView, Excerpt};
use crate::views::widgets::{self, bar, caption, icon, key_cap, muted, tag, verdict};
use egui::{Frame, Key, KeyboardShortcut, Margin, Modifiers, Panel, ScrollArea, TextEdit, Ui};
use lucide_icons::Icon;

#[derive(Default)]
pub struct Details {
    pub drafts: Drafts,
    /// Whether the lower pane has the suggestions in place of the focal method.
    pub suggestions: bool,
    test: CodeView,
    focal: CodeView,
}

impl Details {
    pub fn ui(
        &mut self,
        ui: &mut Ui,
        detail: &Detail,
        focus: Option<Field>,
        writing: Option<&str>,
        actions: &mut Vec<Action>,
    ) {
        let (triple, link) = (&detail.triple, detail.triple.focal(&detail.opinion.edits.focal));
        let strip = Frame::new().inner_margin(Margin::symmetric(14, 10));
        Panel::bottom("opinion").resizable(false).exact_size(50.0).frame(strip).show(ui, |ui| {
            ui.horizontal(|ui| {
                ui.spacing_mut().item_spacing.x = 6.0;
                actions.extend(verdict::buttons(ui, detail.opinion.verdict).map(Action::Judge));
                let note = self.drafts.field((detail, Field::Note), &detail.opinion.note, actions, |text| {
                    ui.add(widgets::text_field(text, "Note (N)").id_salt(&triple.key)).accessible_name("Note")
                });
                take_focus(&note, focus == Some(Field::Note));
            });
        });
        Panel::bottom("summary").resizable(false).exact_size(96.0).frame(strip).show(ui, |ui| {
            self.summary(ui, detail, link, focus == Some(Field::Summary), actions);
        });

        let height = ui.available_height();
        let lower =
            Panel::bottom(widgets::divider(ui, "focal")).resizable(true).default_size(height / 2.0).frame(Frame::NONE);
        lower.size_range(110.0..=(height - 110.0).max(110.0)).show(ui, |ui| {
            ui.take_available_space();
            ui.spacing_mut().item_spacing.y = 0.0;
            self.tabs(ui, detail, link, actions);
            match self.suggestions {
                true => super::suggestions::ui(ui, detail, writing, actions),
                false => self.focal(ui, detail, link),
            }
        });

        ui.spacing_mut().item_spacing.y = 0.0;
        let heading = |ui: &mut Ui| {
            ui.label(tag(ui, "Test"));
            name(ui, &triple.test.method, triple.line);
        };
        Frame::new().inner_margin(Margin { left: 14, right: 8, top: 4, bottom: 2 }).show(ui, |ui| {
            bar(ui, heading, |ui| widgets::copy(ui, "Copy the triple's key", &triple.key));
        });
        let (source, span) = (triple.source.clone(), triple.test.method.span);
        self.test.ui(ui, "test", &Excerpt { source, span, assertion: Some(triple.span), calls: link.sites.clone() });
    }

    fn tabs(&mut self, ui: &mut Ui, detail: &Detail, link: &Candidate, actions: &mut Vec<Action>) {
        let found = detail.suggestions.first().map_or(String::new(), |it| format!("  {}", it.predictions.len()));
        let tabs = [(false, "Focal".to_owned()), (true, format!("Suggestions{found}"))];
        let (button, icon, key, action) = match self.suggestions {
            true => ("Suggest".into(), Icon::Sparkles, "G", Action::Suggest(None)),
            false => {
                let name = count(detail.triple.test.candidates.len(), "candidate");
                (name, Icon::Crosshair, "F", Action::Open(Open::Candidates))
            }
        };
        let left = |ui: &mut Ui| {
            widgets::segments(ui, &mut self.suggestions, &tabs);
            if !self.suggestions {
                name(ui, &link.method, link.method.line);
            }
        };
        Frame::new().inner_margin(Margin { left: 8, right: 8, top: 6, bottom: 4 }).show(ui, |ui| {
            bar(ui, left, |ui| {
                actions.extend(ui.add(Button::new(&button).icon(icon).key(key).quiet()).clicked().then_some(action));
            });
        });
    }

    fn focal(&mut self, ui: &mut Ui, detail: &Detail, link: &Candidate) {
        let (tokens, candidates) = (tokens(ui), &detail.triple.test.candidates);
        Frame::new().inner_margin(Margin { left: 14, right: 14, top: 0, bottom: 8 }).show(ui, |ui| {
            let why = match detail.opinion.edits.focal.as_str() {
                "" => caption(ui, widgets::sentence(&link.reason)),
                picked if picked == link.method.signature() => {
                    caption(ui, format!("Your pick, in place of {}.", candidates[0].method.short_name()))
                        .color(tokens.accent)
                }
                picked => {
                    caption(ui, format!("Your pick, {picked}, is no candidate in this run.")).color(tokens.unsure)
                }
            };
            ui.add(egui::Label::new(why).truncate());
        });
        if link.method.span.is_empty() {
            ui.centered_and_justified(|ui| ui.label(muted(ui, "This member is generated, so it has no source.")));
        } else {
            let source = detail.focal_source.clone();
            self.focal.ui(ui, "focal", &Excerpt { source, span: link.method.span, assertion: None, calls: Vec::new() });
        }
    }

    fn summary(&mut self, ui: &mut Ui, detail: &Detail, link: &Candidate, focus: bool, actions: &mut Vec<Action>) {
        let edited = &detail.opinion.edits.summary;
        ui.spacing_mut().item_spacing.y = 4.0;
        let name = |ui: &mut Ui| {
            ui.label(tag(ui, "Summary"));
            if !edited.is_empty() {
                ui.label(icon(Icon::Pencil, 12.0, tokens(ui).accent));
                ui.label(caption(ui, "Edited. Empty it to restore the Javadoc's."));
            }
        };
        egui::Sides::new().height(20.0).shrink_left().truncate().show(ui, name, |ui| key_cap(ui, "S"));
        ScrollArea::vertical().id_salt(&detail.triple.key).auto_shrink(false).min_scrolled_height(0.0).show(ui, |ui| {
            let saved = if edited.is_empty() { &link.summary } else { edited };
            let field = self.drafts.field((detail, Field::Summary), saved, actions, |text| {
                let edit = TextEdit::multiline(text)
                    .hint_text("This method has no Javadoc. Type here to give it a summary.")
                    .frame(Frame::NONE)
                    .desired_rows(2)
                    .desired_width(f32::INFINITY)
                    .return_key(KeyboardShortcut::new(Modifiers::SHIFT, Key::Enter));
                ui.add(edit).accessible_name("Summary text")
            });
            if field.has_focus() && ui.input(|input| input.key_pressed(Key::Enter) && !input.modifiers.shift) {
                field.surrender_focus();
                ui.request_repaint();
            }
            take_focus(&field, focus);
        });
    }
}

/// With the cursor at the end of the text.
fn take_focus(field: &egui::Response, wanted: bool) {
    if wanted {
        TextEdit::store_state(&field.ctx, field.id, egui::text_edit::TextEditState::default());
        field.request_focus();
    }
}

fn name(ui: &mut Ui, member: &Member, line: u32) {
    let text = format!("{}({})", member.short_name(), member.params.replace(',', ", "));
    let place = if line > 0 { format!("{}:{line}", member.path) } else { member.path.clone() };
    let label = egui::Label::new(widgets::title(text)).show_tooltip_when_elided(false);
    ui.add(label).on_hover_text(format!("{}\n{place}", member.signature()));
}
