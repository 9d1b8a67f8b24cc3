//! A dataset, the models trained on it, how well each generator does, and the examples behind that.

mod comparison;
mod dataset;
mod examples;
mod results;
mod training;
mod verification;

use super::widgets::button::Button;
use super::widgets::{self, screen, screen::waiting};
use crate::app::action::{Action, JavaForm, Open, Tab};
use crate::app::loader::{Loaded, Loader, Wish};
use crate::app::session::Snapshot;
use crate::app::work::Work;
use crate::engine::assertion::dataset::Dataset;
use egui::Ui;
use lucide_icons::Icon;
use std::path::Path;

#[derive(Default)]
pub struct Assertions {
    pub tab: Tab,
    pub trainings: training::Trainings,
    results: results::Scores,
    verification: verification::Verification,
    pub examples: examples::Examples,
    /// The newest unless one was chosen.
    dataset: Option<i64>,
    profile: dataset::Facts,
}

impl Assertions {
    /// Starts afresh on this dataset, or on the newest.
    pub fn of(dataset: Option<i64>, tab: Tab) -> Self {
        Self { dataset, tab, ..Self::default() }
    }

    /// The results turn to these two generators when they are next shown.
    pub fn compare(&mut self, names: [String; 2]) {
        self.results.comparing = comparison::Comparing { names: Some(names), reveal: true };
        // Someone who is labelling is left where they are.
        if self.tab == Tab::Training {
            self.tab = Tab::Results;
        }
    }

    pub fn wish(&self, loaded: &Loaded, labeller: &str) -> Wish {
        Wish {
            dataset: self.dataset,
            training: self.trainings.chosen,
            tab: self.tab,
            labeller: labeller.into(),
            browse: self.examples.browse.clone(),
            current: self.examples.place(loaded),
        }
    }

    pub fn ui(
        &mut self,
        ui: &mut Ui,
        (workspace, snapshot): (&Path, &Snapshot),
        loader: &Loader<Wish>,
        working: bool,
        actions: &mut Vec<Action>,
    ) {
        let loaded = &loader.loaded;
        if let Some((dataset, all)) = loaded.dataset.as_ref().zip(loaded.datasets.as_ref()) {
            self.tabs(ui, dataset, all, actions);
        }
        if let Some(failure) = &loader.failure {
            return screen::unreadable(ui, failure, actions);
        }
        let Some(dataset) = &loaded.dataset else {
            if loaded.datasets.is_some() {
                welcome(ui, snapshot.facts.run.is_some(), working, actions);
            }
            return;
        };
        // One that another program adds must not take the screen from the user.
        if !loader.is_busy() {
            self.dataset = Some(dataset.id);
        }
        let (runs, progress) = (&snapshot.facts.runs, &loader.progress);
        ui.push_id((dataset.id, self.tab as usize), |ui| match self.tab {
            Tab::Dataset => self.profile.ui(ui, dataset, loaded.profile.as_deref(), progress, actions),
            Tab::Training => self.trainings.ui(ui, workspace, loaded, runs, actions),
            Tab::Results => self.results.ui(ui, loaded, runs, progress, actions),
            Tab::Verification => self.verification.ui(ui, loaded, working, progress, actions),
            Tab::Examples => self.examples.ui(ui, loaded, &snapshot.verdicts, progress, actions),
        });
    }

    fn tabs(&self, ui: &mut Ui, dataset: &Dataset, all: &[Dataset], actions: &mut Vec<Action>) {
        let tabs = [
            (Tab::Dataset, "Dataset", "D"),
            (Tab::Training, "Training", "T"),
            (Tab::Results, "Results", "R"),
            (Tab::Verification, "Verification", "V"),
            (Tab::Examples, "Examples", "E"),
        ];
        let tools: &[_] = match self.tab {
            Tab::Dataset => &[
                ("Export…", Icon::Download, Open::ExportDataset),
                ("Import…", Icon::Upload, Open::ImportDataset),
                ("Build…", Icon::Hammer, Open::BuildDataset),
            ],
            Tab::Training => &[
                ("Fine-tune…", Icon::Dumbbell, Open::Train),
                ("Summary ablation…", Icon::GitCompareArrows, Open::Ablate),
            ],
            Tab::Results => &[("Add a generator…", Icon::Plus, Open::AddGenerator)],
            Tab::Verification => &[("Run the answers…", Icon::Play, Open::Java(JavaForm::Verify))],
            Tab::Examples => &[],
        };
        screen::head(ui, tools, actions, |ui, actions| {
            let names: Vec<_> = all.iter().map(|it| (it.id, &*it.name)).collect();
            let picked = widgets::picker(ui, "Dataset", dataset.id, &names);
            actions.extend(picked.map(|id| Action::ChooseDataset(Some(id), self.tab)));
            actions.extend(screen::tabs(ui, self.tab, &tabs).map(Action::ShowTab));
        });
    }
}

fn welcome(ui: &mut Ui, mined: bool, working: bool, actions: &mut Vec<Action>) {
    let purpose = "Here you freeze triples into a dataset, fine-tune a model on it, and compare ways of writing \
                   assertions on its test split. Retrieval needs no download, and takes a moment.";
    widgets::empty(ui, Icon::Braces, "No dataset yet", purpose, |ui| {
        let name = if mined { "Try retrieval on the mined triples" } else { "Try retrieval on the sample" };
        if ui.add_enabled(!working, Button::new(name).icon(Icon::Sparkles).primary()).clicked() {
            actions.push(Action::Start(Work::FirstResults));
        }
        if mined && ui.add(Button::new("Build a dataset…").icon(Icon::Hammer).quiet()).clicked() {
            actions.push(Action::Open(Open::BuildDataset));
        }
        if ui.add(Button::new("Import a dataset…").icon(Icon::Upload).quiet()).clicked() {
            actions.push(Action::Open(Open::ImportDataset));
        }
    });
}
