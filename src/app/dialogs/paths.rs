//! The field of a form that takes one path or several.

use super::Chrome;
use crate::views::widgets::button::Button;
use crate::views::widgets::path_field::{PathField, Pick};
use egui::Ui;
use lucide_icons::Icon;
use std::path::PathBuf;

/// It always has a first line.
pub struct Paths(Vec<PathField>);

impl Paths {
    pub fn of(paths: &[PathBuf]) -> Self {
        let mut fields: Vec<_> = paths.iter().map(|path| PathField::of(path)).collect();
        fields.resize_with(fields.len().max(1), PathField::default);
        Self(fields)
    }

    pub fn ui(&mut self, ui: &mut Ui, chrome: &mut Chrome, name: &str, hint: &str, pick: Pick) {
        egui::ScrollArea::vertical().max_height(170.0).show(ui, |ui| {
            for field in &mut self.0 {
                chrome.focus(&field.ui(ui, name, hint, pick));
            }
        });
        if ui.add(Button::new(&format!("Another {}", name.to_lowercase())).icon(Icon::Plus).quiet()).clicked() {
            self.0.push(PathField::default());
        }
    }

    pub fn first(&self) -> Option<PathBuf> {
        self.0[0].path()
    }

    /// Those of the lines that are filled in.
    pub fn given(&self) -> Vec<PathBuf> {
        self.0.iter().filter_map(PathField::path).collect()
    }
}
