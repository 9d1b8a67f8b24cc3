//! The form for a fine-tuning, and for the summary ablation, which is two of them.

use super::model_field::ModelField;
use super::{Chrome, Form, Reply, row};
use crate::engine::assertion::ask::MAX_TOKENS;
use crate::engine::assertion::dataset::{Dataset, Split};
use crate::engine::assertion::tuning::TrainRequest;
use crate::engine::assertion::tuning::ablate::AblateRequest;
use crate::engine::mining::Preset;
use crate::engine::model::local::train::{Schedule, Settings};
use crate::engine::report::count;
use crate::engine::run::Request;
use crate::views::widgets::path_field::{PathField, Pick};
use crate::views::widgets::{caption, fold, number, optional_number, segments};
use egui::{DragValue, Ui};
use std::path::{Path, PathBuf};

pub struct Train {
    workspace: PathBuf,
    dataset: Dataset,
    request: TrainRequest,
    model: ModelField,
    /// An ablation can also ask one of these as it is.
    prompted_model: Option<ModelField>,
    prompted: bool,
    output: PathField,
    more: bool,
}

impl Train {
    /// With a `prompted_model`, the form is the ablation's.
    pub fn new(workspace: &Path, dataset: &Dataset, model: ModelField, prompted_model: Option<ModelField>) -> Self {
        let (workspace, dataset, request) = (workspace.into(), dataset.clone(), TrainRequest::of(Preset::Default));
        Self {
            workspace,
            dataset,
            request,
            model,
            prompted_model,
            prompted: false,
            output: PathField::default(),
            more: false,
        }
    }

    fn fields(&mut self, ui: &mut Ui) {
        self.model.ui(ui);
        row(ui, "Folder", |ui| {
            self.output.ui(ui, "Output folder", "A new one beside the workspace if left empty", Pick::Folder)
        });
        let (mut preset, request) = (self.request.preset, &mut self.request);
        row(ui, "Preset", |ui| segments(ui, &mut preset, &[(Preset::Default, "Default"), (Preset::Saga, "SAGA")]));
        if preset != request.preset {
            *request = TrainRequest { summary: request.summary, similar: request.similar, ..TrainRequest::of(preset) };
        }
        row(ui, "Input", |ui| {
            ui.horizontal(|ui| {
                if self.prompted_model.is_none() && self.dataset.facts.with_summary > 0 {
                    ui.checkbox(&mut request.summary, "The summary");
                    ui.add_space(10.0);
                }
                ui.checkbox(&mut request.similar, "The assertion of the most similar training example");
            })
        });
        let settings = &mut request.settings;
        row(ui, "Training", |ui| {
            ui.horizontal(|ui| {
                number(ui, DragValue::new(&mut settings.epochs).range(1..=10_000), "epochs");
                number(ui, DragValue::new(&mut settings.batch_size).range(1..=65_536), "examples a step");
                let rate = DragValue::new(&mut settings.learning_rate).range(1e-8..=1.0).speed(1e-5);
                number(ui, rate.custom_formatter(|rate, _| format!("{rate:e}")).max_decimals(8), "learning rate");
            });
            let (steps, examples) = (settings.steps(self.dataset.size(Split::Train)), self.dataset.size(Split::Train));
            ui.label(caption(ui, format!("At most {} over {}.", count(steps, "step"), count(examples, "example"))));
        });
        if fold(ui, &mut self.more) {
            line(ui, "Tokens", |ui| {
                number(ui, DragValue::new(&mut request.max_input).range(1..=1 << 17), "in");
                number(ui, DragValue::new(&mut request.max_output).range(1..=MAX_TOKENS), "out");
                number(ui, DragValue::new(&mut settings.micro_batch).range(1..=65_536), "examples in memory at once");
            });
            more(ui, settings);
        }
    }
}

fn line(ui: &mut Ui, name: &str, fields: impl FnOnce(&mut Ui)) {
    row(ui, name, |ui| ui.horizontal(fields));
}

fn more(ui: &mut Ui, settings: &mut Settings) {
    let fraction = |value| DragValue::new(value).range(0.0..=1.0).speed(0.005);
    line(ui, "Rate", |ui| {
        segments(ui, &mut settings.schedule, &[(Schedule::Linear, "Falls to zero"), (Schedule::Constant, "Constant")]);
        number(ui, fraction(&mut settings.warmup), "of the steps to warm up");
    });
    line(ui, "Regularise", |ui| {
        number(ui, fraction(&mut settings.dropout), "dropout");
        number(ui, fraction(&mut settings.weight_decay), "weight decay");
        number(ui, DragValue::new(&mut settings.clip).range(0.0..=1e3).speed(0.05), "largest gradient norm");
    });
    line(ui, "Validation", |ui| {
        optional_number(ui, &mut settings.validate_every, "one epoch", "between two, in steps");
        number(ui, DragValue::new(&mut settings.patience).range(1..=1000), "without a new best end the run");
    });
    line(ui, "Limit", |ui| optional_number(ui, &mut settings.max_steps, "all", "steps"));
    row(ui, "Seed", |ui| ui.add(DragValue::new(&mut settings.seed)).accessible_name("Seed"));
}

impl Form for Train {
    fn width(&self) -> f32 {
        660.0
    }

    fn ui(&mut self, ui: &mut Ui, chrome: &mut Chrome) -> Option<Reply> {
        let (ablation, name) = (self.prompted_model.is_some(), &self.dataset.name);
        let (title, verb, purpose) = match ablation {
            true => (
                "Summary ablation",
                "Run both",
                format!("Answers the dataset {name} with summaries and without, and tests the difference."),
            ),
            false => (
                "Fine-tune a model",
                "Fine-tune",
                format!(
                    "A T5 model learns from the dataset {name}. The best checkpoint is kept, and a stopped run resumes."
                ),
            ),
        };
        chrome.heading(ui, title, &purpose);
        chrome.scrolled(ui, |ui| {
            if ablation {
                row(ui, "How", |ui| {
                    segments(ui, &mut self.prompted, &[(false, "Fine-tune twice"), (true, "Prompt a model as it is")])
                });
            }
            match &mut self.prompted_model {
                Some(model) if self.prompted => model.ui(ui),
                _ => self.fields(ui),
            }
        });
        let model = self.prompted_model.as_ref().filter(|_| self.prompted).unwrap_or(&self.model);
        let (dataset, output) = (Some(self.dataset.name.clone()), self.output.path());
        let train = TrainRequest { dataset, output, model: model.choice(), ..self.request.clone() };
        let request = match ablation {
            true => Request::Ablate(AblateRequest { train, prompted: self.prompted, name: String::new() }.into()),
            false => Request::Train(train.into()),
        };
        chrome.finish(ui, verb, Some(request.command(&self.workspace)), model.start(request))
    }
}
