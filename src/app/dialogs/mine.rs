use super::java::language_of;
use super::paths::Paths;
use super::{Chrome, Form, Reply, row};
use crate::app::action::{Action, CoverageAction};
use crate::app::work::Work;
use crate::engine::mining::{MineRequest, Preset};
use crate::engine::run::Request;
use crate::engine::search::record::Language;
use crate::views::widgets::button::Button;
use crate::views::widgets::path_field::Pick;
use crate::views::widgets::{caption, segments};
use egui::Ui;
use lucide_icons::Icon;
use std::path::{Path, PathBuf};

pub struct Mine {
    workspace: PathBuf,
    folders: Paths,
    preset: Preset,
    /// The first folder, and whether it is Python.
    looked_at: (Option<PathBuf>, bool),
}

impl Mine {
    pub fn new(workspace: &Path, folders: &[PathBuf]) -> Self {
        Self {
            workspace: workspace.into(),
            folders: Paths::of(folders),
            preset: Preset::Default,
            looked_at: (None, false),
        }
    }
}

impl Form for Mine {
    fn ui(&mut self, ui: &mut Ui, chrome: &mut Chrome) -> Option<Reply> {
        chrome.heading(ui, "Mine a folder", "One Java project, or a folder of many. Nothing in it is built or run.");
        row(ui, "Folder", |ui| {
            self.folders.ui(ui, chrome, "Folder", "Type a path, or drop a folder here", Pick::Folder)
        });
        let first = self.folders.first();
        if self.looked_at.0 != first {
            self.looked_at = (first.clone(), first.as_deref().and_then(language_of) == Some(Language::Python));
        }
        if let (Some(folder), true) = &self.looked_at {
            let offer = |ui: &mut Ui| {
                ui.label(caption(ui, "This looks like Python, which has no triples to mine."));
                ui.add(Button::new("Search it for tests…").icon(Icon::Dna)).clicked()
            };
            if row(ui, "", offer) {
                return Some(Reply::Do(CoverageAction::SearchPython(folder.clone()).into()));
            }
        }
        row(ui, "Linker", |ui| {
            segments(ui, &mut self.preset, &[(Preset::Default, "Default"), (Preset::Saga, "SAGA")]);
            let method = match self.preset {
                Preset::Default => "Scores the called methods on names, types and data flow into the assertions.",
                Preset::Saga => "As published: the naming convention, then the static call graph.",
            };
            ui.label(caption(ui, method));
        });
        let folders = self.folders.given();
        let ready = !folders.is_empty();
        let request = Request::Mine(MineRequest { folders, preset: self.preset, ..MineRequest::default() });
        let command = request.command(&self.workspace);
        chrome.finish(ui, "Mine", Some(command), ready.then_some(Action::Start(Work::Run(request))))
    }
}
