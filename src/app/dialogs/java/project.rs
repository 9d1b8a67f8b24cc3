//! Choosing the project to run.

use crate::app::dialogs::{Chrome, row};
use crate::engine::runner::build::Origin;
use crate::views::widgets::path_field::{PathField, Pick};
use crate::views::widgets::{caption, segments};
use egui::Ui;

pub struct Project {
    sample: bool,
    folder: PathField,
}

impl Project {
    pub fn of(origin: Option<&Origin>) -> Self {
        Self { sample: false, folder: origin.and_then(Origin::folder).map(PathField::of).unwrap_or_default() }
    }

    pub(super) fn ui(&mut self, ui: &mut Ui, chrome: &mut Chrome) {
        row(ui, "Project", |ui| {
            segments(ui, &mut self.sample, &[(false, "A folder"), (true, "The sample")]);
            if self.sample {
                ui.label(caption(ui, "A small lending library, which Maven builds."));
            } else {
                chrome.focus(&self.folder.ui(ui, "Project", "The folder of a Maven or Gradle project", Pick::Folder));
            }
        });
    }

    pub(super) fn origin(&self) -> Option<Origin> {
        if self.sample { Some(Origin::Sample) } else { self.folder.path().map(Origin::Folder) }
    }
}
