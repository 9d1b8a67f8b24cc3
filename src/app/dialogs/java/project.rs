//! Choosing the project to run.

use crate::app::dialogs::{Chrome, row};
use crate::engine::runner::build::Origin;
use crate::engine::search::record::Language;
use crate::views::widgets::path_field::{PathField, Pick};
use crate::views::widgets::{caption, segments};
use egui::Ui;

pub struct Project {
    sample: bool,
    /// The sample that is offered.
    built_in: Origin,
    folder: PathField,
}

impl Project {
    pub fn of(origin: Option<&Origin>) -> Self {
        let folder = origin.and_then(Origin::folder).map(PathField::of).unwrap_or_default();
        Self { sample: false, built_in: Origin::Sample, folder }
    }

    /// It starts on the sample if that is the origin.
    pub fn like(origin: &Origin) -> Self {
        Self { sample: *origin == Origin::Sample, ..Self::of(Some(origin)) }
    }

    /// For the ability study, whose sample is the data structures.
    pub fn of_subjects(origin: Option<&Origin>) -> Self {
        Self { sample: origin == Some(&Origin::Structures), built_in: Origin::Structures, ..Self::of(origin) }
    }

    pub fn ui(&mut self, ui: &mut Ui, chrome: &mut Chrome) {
        self.in_language(ui, chrome, Language::Java);
    }

    pub fn in_language(&mut self, ui: &mut Ui, chrome: &mut Chrome, language: Language) {
        let (sample, hint) = match language {
            Language::Java => {
                ("A small lending library, which Maven builds.", "The folder of a Maven or Gradle project")
            }
            Language::Python => ("A module that prices parcels.", "The folder of a project or a package"),
        };
        row(ui, "Project", |ui| {
            segments(ui, &mut self.sample, &[(false, "A folder"), (true, "The sample")]);
            if self.sample && self.built_in == Origin::Structures {
                ui.label(caption(ui, "Eleven data structures, each with a repOK invariant."));
            } else if self.sample {
                ui.label(caption(ui, sample));
            } else {
                chrome.focus(&self.folder.ui(ui, "Project", hint, Pick::Folder));
            }
        });
    }

    pub fn origin(&self) -> Option<Origin> {
        if self.sample { Some(self.built_in.clone()) } else { self.folder.path().map(Origin::Folder) }
    }
}
