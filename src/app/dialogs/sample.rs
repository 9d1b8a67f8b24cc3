use super::{Chrome, Form, Reply, name_row, row};
use crate::app::session::Snapshot;
use crate::engine::report::count;
use crate::engine::review::filter::View;
use crate::engine::review::sample::{SampleRequest, Strata};
use crate::engine::run::Request;
use crate::views::widgets::{self, segments, text_field};
use egui::Ui;
use std::path::{Path, PathBuf};

pub struct Sample {
    workspace: PathBuf,
    listed: usize,
    request: SampleRequest,
    size: String,
    seed: String,
}

impl Sample {
    pub fn new(workspace: &Path, snapshot: &Snapshot, view: &View) -> Self {
        let (filter, labeller, listed) = (view.filter.clone(), view.labeller.clone(), snapshot.listed.len());
        let request = SampleRequest { run: snapshot.facts.run, filter, labeller, ..SampleRequest::default() };
        Self { workspace: workspace.into(), listed, request, size: listed.clamp(1, 100).to_string(), seed: "0".into() }
    }
}

impl Form for Sample {
    fn ui(&mut self, ui: &mut Ui, chrome: &mut Chrome) -> Option<Reply> {
        let purpose =
            format!("From the {} now listed. A seed gives the same sample anywhere.", count(self.listed, "triple"));
        chrome.heading(ui, "Draw a sample", &purpose);
        let number = |ui: &mut Ui, name: &str, text: &mut String| {
            row(ui, name, |ui| ui.add(text_field(text, "").desired_width(120.0)).accessible_name(name))
        };
        chrome.focus(&number(ui, "Size", &mut self.size));
        number(ui, "Seed", &mut self.seed);
        let request = &mut self.request;
        row(ui, "Strata", |ui| {
            let strata = [
                (None, "None"),
                (Some(Strata::Rule), "Rule"),
                (Some(Strata::AssertType), "Assertion type"),
                (Some(Strata::Project), "Project"),
            ];
            segments(ui, &mut request.stratify, &strata);
            request.equal &= request.stratify.is_some();
            let equal = egui::Checkbox::new(&mut request.equal, "The same number from each, whatever its size");
            ui.add_enabled(request.stratify.is_some(), equal);
        });
        name_row(ui, &mut request.name);

        let (Ok(size @ 1..), Ok(seed)) = (self.size.trim().parse(), self.seed.trim().parse()) else {
            widgets::error(ui, "The size and the seed are whole numbers, and the size is at least 1.");
            return chrome.finish(ui, "Draw", None, None);
        };
        let request = Request::Sample(SampleRequest { size, seed, ..request.clone() });
        chrome.run(ui, "Draw", &self.workspace, Some(request))
    }
}
