//! The form that runs generators' answers in their tests.

use super::Advanced;
use crate::app::dialogs::{Chrome, Form, Reply, names, row};
use crate::engine::assertion::dataset::{Dataset, Split};
use crate::engine::assertion::verify::{MAX_MUTANTS, SECONDS, VerifyRequest};
use crate::engine::report::count;
use crate::engine::run::Request;
use crate::views::widgets::{caption, number, text_field};
use egui::{DragValue, Ui};
use std::path::{Path, PathBuf};

pub struct Verify {
    workspace: PathBuf,
    dataset: Dataset,
    /// Each that is done, and whether it is to be run.
    generators: Vec<(String, bool)>,
    repositories: String,
    mutants: usize,
    advanced: Advanced,
}

impl Verify {
    pub fn new<'a>(
        workspace: &Path,
        dataset: &Dataset,
        generators: impl Iterator<Item = &'a str>,
        advanced: Advanced,
    ) -> Self {
        Self {
            workspace: workspace.into(),
            dataset: dataset.clone(),
            generators: generators.map(|name| (name.into(), true)).collect(),
            repositories: String::new(),
            mutants: VerifyRequest::default().mutants,
            advanced,
        }
    }

    fn fields(&mut self, ui: &mut Ui) {
        row(ui, "Generators", |ui| {
            ui.horizontal_wrapped(|ui| {
                ui.spacing_mut().item_spacing.x = 16.0;
                if self.generators.is_empty() {
                    ui.label(caption(ui, "None has answered yet. Add a generator first."));
                }
                for (name, chosen) in &mut self.generators {
                    ui.checkbox(chosen, &**name);
                }
            })
        });
        row(ui, "Projects", |ui| {
            let hint = "All, or the names of some repositories with commas";
            ui.add(text_field(&mut self.repositories, hint)).accessible_name("Repositories")
        });
        row(ui, "Mutants", |ui| {
            let field = DragValue::new(&mut self.mutants).range(0..=MAX_MUTANTS);
            ui.horizontal(|ui| number(ui, field, "at most of each focal method"))
        });
        self.advanced.ui(ui, SECONDS, "test");
    }

    fn request(&self) -> Option<Request> {
        let chosen: Vec<_> = self.generators.iter().filter(|it| it.1).map(|it| it.0.clone()).collect();
        let request = VerifyRequest {
            dataset: Some(self.dataset.name.clone()),
            generators: if chosen.len() == self.generators.len() { Vec::new() } else { chosen.clone() },
            repositories: names(&self.repositories),
            mutants: self.mutants,
            settings: self.advanced.settings(),
        };
        (!chosen.is_empty()).then_some(Request::Verify(request))
    }
}

impl Form for Verify {
    fn width(&self) -> f32 {
        super::WIDTH
    }

    fn ui(&mut self, ui: &mut Ui, chrome: &mut Chrome) -> Option<Reply> {
        let purpose = format!(
            "Each candidate for the {} of {} is put back into its test, and run in a sandbox. What has been run \
             before is kept. You are asked before a build.",
            count(self.dataset.size(Split::Test), "test example"),
            self.dataset.name
        );
        chrome.heading(ui, "Run the answers", &purpose);
        chrome.scrolled(ui, |ui| self.fields(ui));
        chrome.run(ui, "Run", &self.workspace, self.request())
    }
}
