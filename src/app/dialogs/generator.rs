//! The form that adds a generator to a dataset.

use super::model_field::ModelField;
use super::{Chrome, Form, Reply, given, name_row, row};
use crate::engine::assertion::ask::MAX_CANDIDATES;
use crate::engine::assertion::dataset::{Dataset, Split};
use crate::engine::assertion::generator::import::AnswersRequest;
use crate::engine::assertion::generator::predict::{MAX_SHOTS, Method, PredictRequest};
use crate::engine::report::count;
use crate::engine::run::Request;
use crate::views::widgets::path_field::{PathField, Pick};
use crate::views::widgets::{caption, number, picker, segments};
use egui::{DragValue, Ui};
use std::path::{Path, PathBuf};

/// No method stands for a file of predictions.
#[rustfmt::skip]
const METHODS: [(Option<Method>, &str, &str); 7] = [
    (Some(Method::Retrieval), "Retrieval", "The assertion of the most similar training example, by Jaccard."),
    (Some(Method::Adapted), "Adapted", "The retrieved assertion, with its names and literals fitted to the test."),
    (Some(Method::Model), "Model", "A fine-tuned model, a prompted one, or the endpoint set on the Models screen."),
    (Some(Method::HandOver), "Hand-over", "Adapted retrieval when it is sure, and otherwise another generator."),
    (Some(Method::Filtered), "Filtered", "Another's candidates, less those that do not parse or use names out of scope."),
    (Some(Method::Reranked), "Re-ranked", "Another's candidates, with those first that pass and are not vacuous. Run its answers first."),
    (None, "File", "Another tool's predictions: one a line in the order of the test split, or a table."),
];

pub struct AddGenerator {
    workspace: PathBuf,
    dataset: Dataset,
    method: Option<Method>,
    request: PredictRequest,
    name: String,
    model: ModelField,
    /// The generators that can be built on, and which of them is chosen.
    others: Vec<(usize, String)>,
    other: usize,
    file: PathField,
}

impl AddGenerator {
    pub fn new(workspace: &Path, dataset: &Dataset, others: Vec<String>, model: ModelField) -> Self {
        Self {
            workspace: workspace.into(),
            dataset: dataset.clone(),
            method: Some(Method::Retrieval),
            request: PredictRequest::default(),
            name: String::new(),
            model,
            other: others.len().saturating_sub(1),
            others: others.into_iter().enumerate().collect(),
            file: PathField::default(),
        }
    }

    /// Draws the method's own fields, and gives the request once they are complete.
    fn fields(&mut self, ui: &mut Ui, method: Method) -> Option<PredictRequest> {
        let (mut request, typed) = (PredictRequest { method, ..PredictRequest::default() }, &mut self.request);
        if method == Method::Model {
            self.model.ui(ui);
        }
        if method == Method::HandOver || method.sifts() {
            row(ui, if method.sifts() { "Of" } else { "To" }, |ui| match self.others.is_empty() {
                true => {
                    _ = ui
                        .horizontal(|ui| ui.label(caption(ui, "This needs another generator, and there is none yet.")))
                }
                false => self.other = picker(ui, "Other generator", self.other, &self.others).unwrap_or(self.other),
            });
            request.from = Some(self.others.get(self.other)?.1.clone());
        }
        if method == Method::HandOver {
            row(ui, "Sure from", |ui| {
                ui.horizontal(|ui| {
                    let given = typed.threshold.is_some();
                    let mut by_hand = given;
                    segments(ui, &mut by_hand, &[(false, "As suits the validation split"), (true, "A given")]);
                    if by_hand != given {
                        typed.threshold = by_hand.then_some(0.8);
                    }
                    if let Some(threshold) = &mut typed.threshold {
                        number(ui, DragValue::new(threshold).range(0.0..=1.0).speed(0.005), "similarity");
                    }
                })
            });
            request.threshold = typed.threshold;
        }
        if method.sifts() {
            return Some(request);
        }
        let usual = if method == Method::Model { "As suits the model" } else { "As published" };
        row(ui, "Summary", |ui| {
            segments(ui, &mut typed.summary, &[(None, usual), (Some(true), "With"), (Some(false), "Without")])
        });
        row(ui, "Answers", |ui| {
            ui.horizontal(|ui| {
                number(ui, DragValue::new(&mut typed.candidates).range(1..=MAX_CANDIDATES), "candidates");
                if method == Method::Model {
                    number(
                        ui,
                        DragValue::new(&mut typed.shots).range(0..=MAX_SHOTS),
                        "retrieved examples in the prompt",
                    );
                    (request.model, request.shots) = (self.model.choice(), typed.shots);
                }
            })
        });
        Some(PredictRequest { summary: typed.summary, candidates: typed.candidates, ..request })
    }
}

impl Form for AddGenerator {
    fn width(&self) -> f32 {
        660.0
    }

    fn ui(&mut self, ui: &mut Ui, chrome: &mut Chrome) -> Option<Reply> {
        let examples = count(self.dataset.size(Split::Test), "test example");
        chrome.heading(
            ui,
            "Add a generator",
            &format!("It answers the {examples} of the dataset {}.", self.dataset.name),
        );
        row(ui, "Method", |ui| {
            segments(ui, &mut self.method, &METHODS.map(|(method, name, _)| (method, name)));
            ui.label(caption(ui, METHODS.iter().find(|it| it.0 == self.method).map_or("", |it| it.2)));
        });
        let (dataset, name) = (Some(self.dataset.name.clone()), given(&self.name));
        let request = match self.method {
            Some(method) => {
                self.fields(ui, method).map(|it| Request::Predict(PredictRequest { dataset, name, ..it }.into()))
            }
            None => {
                row(ui, "File", |ui| {
                    chrome.focus(&self.file.ui(ui, "File", "Text, CSV, JSON Lines or Parquet", Pick::File))
                });
                self.file
                    .path()
                    .map(|path| Request::Answers(AnswersRequest { path, dataset, name, ..AnswersRequest::default() }))
            }
        };
        name_row(ui, &mut self.name);
        match request {
            Some(request) if self.method == Some(Method::Model) => {
                chrome.finish(ui, "Add", Some(request.command(&self.workspace)), self.model.start(request))
            }
            request => chrome.run(ui, "Add", &self.workspace, request),
        }
    }
}
