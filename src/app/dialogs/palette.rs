//! Finding an action by its name, and the list of keys.

use super::{Chrome, Form, Reply, choose};
use crate::app::commands::{self, Command, Group};
use crate::app::theme::tokens;
use crate::views::widgets::{self, caption, icon, key_cap, muted, page};
use egui::{Frame, Margin, ScrollArea, Ui};

pub struct Palette {
    commands: Vec<Command>,
    query: String,
    cursor: usize,
}

impl Palette {
    pub fn new(commands: Vec<Command>) -> Self {
        Self { commands, query: String::new(), cursor: 0 }
    }
}

fn entry(ui: &mut Ui, command: &Command) {
    let name = |ui: &mut Ui| {
        ui.label(icon(command.icon, 15.0, tokens(ui).muted));
        ui.label(&command.name);
    };
    widgets::bar(ui, name, |ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        command.keys.iter().rev().for_each(|key| key_cap(ui, &commands::spell(ui, key)));
    });
}

impl Form for Palette {
    fn ui(&mut self, ui: &mut Ui, chrome: &mut Chrome) -> Option<Reply> {
        let field = widgets::search_field(ui, &mut self.query, "Find an action", f32::INFINITY);
        chrome.focus(&field);
        if field.changed() {
            self.cursor = 0;
        }
        let query = self.query.to_lowercase();
        let matches = |it: &&Command| query.split_whitespace().all(|word| it.name.to_lowercase().contains(word));
        let found: Vec<_> = self.commands.iter().filter(matches).collect();
        if found.is_empty() {
            ui.label(muted(ui, "No action here has that name."));
        }
        let chosen = choose(ui, chrome, &mut self.cursor, (found.len(), 32.0), |ui, at| {
            entry(ui, found[at]);
            format!("Do: {}", found[at].name)
        });
        chosen.map(|at| Reply::Do(found[at].action.clone()))
    }
}

pub struct Keys(pub Vec<Command>);

impl Form for Keys {
    fn width(&self) -> f32 {
        942.0
    }

    fn ui(&mut self, ui: &mut Ui, chrome: &mut Chrome) -> Option<Reply> {
        chrome.heading(
            ui,
            "Keys",
            "Tab reaches every control. Enter or Escape leaves a text field, and keeps its text.",
        );
        let sides = [
            &[
                (Group::Judge, "Labelling"),
                (Group::Label, "Triples"),
                (Group::Model, "Suggesting"),
                (Group::Cache, "Cache"),
            ][..],
            &[
                (Group::Work, "Workspace"),
                (Group::Move, "Moving"),
                (Group::Coverage, "Coverage"),
                (Group::Grid, "Ability's grids"),
            ],
            &[(Group::Window, "Window"), (Group::Study, "Assertions"), (Group::Ability, "Ability")],
        ];
        ui.spacing_mut().item_spacing.x = 24.0;
        let table = |columns: &mut [Ui]| {
            for (ui, groups) in columns.iter_mut().zip(sides) {
                ui.spacing_mut().item_spacing = egui::vec2(8.0, 0.0);
                for &(group, name) in groups {
                    ui.label(caption(ui, name));
                    ui.add_space(2.0);
                    self.0.iter().filter(|it| it.group == group && !it.keys.is_empty()).for_each(|it| entry(ui, it));
                    ui.add_space(10.0);
                }
            }
        };
        let clear_of_the_bar = Frame::new().inner_margin(Margin { right: 12, ..Margin::ZERO });
        let area = ScrollArea::vertical().min_scrolled_height(ui.available_height());
        area.show(ui, |ui| {
            page::turn_pages(ui);
            clear_of_the_bar.show(ui, |ui| ui.columns(3, table))
        });
        (chrome.entered || ui.input(|input| input.key_pressed(egui::Key::Questionmark))).then_some(Reply::Close)
    }
}
