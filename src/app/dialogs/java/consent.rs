//! Asks before a project's build is run, and before tests are run without a sandbox.

use crate::app::dialogs::{Chrome, Form, Reply};
use crate::engine::run::Request;
use crate::engine::runner::Permission;
use crate::views::widgets;
use egui::Ui;
use std::path::{Path, PathBuf};

pub struct Consent {
    workspace: PathBuf,
    /// With all that is `wanted` allowed.
    request: Request,
    wanted: Vec<Permission>,
}

impl Consent {
    pub fn new(workspace: &Path, mut request: Request, wanted: Vec<Permission>) -> Self {
        wanted.iter().for_each(|permission| request.allow(permission));
        Self { workspace: workspace.into(), request, wanted }
    }
}

impl Form for Consent {
    fn ui(&mut self, ui: &mut Ui, chrome: &mut Chrome) -> Option<Reply> {
        // It opens a moment after a form was sent, so a second Enter could agree to what nobody has read.
        chrome.entered = false;
        let (question, verb) = match &self.wanted[..] {
            [Permission::Build(_)] => ("Allow the build?", "Build and run"),
            [Permission::Unprotected(_)] => ("Run without a sandbox?", "Run unprotected"),
            _ => ("Allow the build, and run without a sandbox?", "Build and run unprotected"),
        };
        chrome.heading(ui, question, "Nothing has been run yet. Go on only if you trust the code.");
        chrome.scrolled(ui, |ui| {
            for permission in &self.wanted {
                match permission {
                    Permission::Build(reason) => _ = ui.label(reason),
                    Permission::Unprotected(reason) => widgets::warning(ui, reason),
                }
            }
        });
        chrome.run(ui, verb, &self.workspace, Some(self.request.clone()))
    }
}
