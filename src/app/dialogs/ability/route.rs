//! The form that has each class of a project tested by the model that suits it.

use super::{FORECAST_HEIGHT, classes_row, forecast};
use crate::app::action::Action;
use crate::app::dialogs::java::{Advanced, Project};
use crate::app::dialogs::{Chrome, Form, Reply, names, row};
use crate::app::loader::Inquiry;
use crate::app::work::{Machine, Work};
use crate::engine::Result;
use crate::engine::ability::experiment::{ExperimentRequest, MOST_REPETITIONS};
use crate::engine::ability::route::{PolicyChoice, RouteRequest};
use crate::engine::coverage::suite::SOURCE_SECONDS;
use crate::engine::model::ModelChoice;
use crate::engine::progress::Progress;
use crate::engine::report::{count, grouped};
use crate::engine::run::Request;
use crate::engine::store::Workspace;
use crate::views::widgets::path_field::{PathField, Pick};
use crate::views::widgets::{number, percentage, segments};
use egui::{DragValue, Ui};
use std::path::{Path, PathBuf};

const POLICIES: [(PolicyChoice, &str); 3] = [
    (PolicyChoice::Recommended, "As recommended"),
    (PolicyChoice::Router, "The router"),
    (PolicyChoice::Cascade, "Cheapest first, then escalate"),
];

struct Planned {
    sentence: String,
    /// Those that some class may be given to.
    models: Vec<ModelChoice>,
}

impl Planned {
    fn of(mut request: RouteRequest, workspace: &Workspace, progress: &Progress) -> Result<Self> {
        request.settle(workspace)?;
        let plan = request.plan(workspace, progress)?;
        let most = count(request.tries * plan.routes.iter().map(|route| route.arms.len()).sum::<usize>(), "attempt");
        let is_tried = |name: String| {
            let mut arms = plan.routes.iter().flat_map(|route| &route.arms);
            arms.any(|arm| arm.split(" ×").next() == Some(&name))
        };
        let models = request.attempts.models.into_iter().filter(|it| is_tried(it.name())).map(|it| it.model).collect();
        let classes = format!("{} class{}", grouped(plan.routes.len()), if plan.routes.len() == 1 { "" } else { "es" });
        Ok(Self { sentence: format!("Up to {most} at {classes}. {}", plan.sentence), models })
    }
}

pub struct Route {
    workspace: PathBuf,
    machine: Machine,
    project: Project,
    classes: String,
    output: PathField,
    request: RouteRequest,
    advanced: Advanced,
    plan: Inquiry<RouteRequest, Planned>,
}

impl Route {
    pub fn new(workspace: &Path, request: RouteRequest, machine: &Machine) -> Self {
        Self {
            workspace: workspace.into(),
            machine: machine.clone(),
            project: Project::of_subjects(None),
            classes: String::new(),
            output: PathField::of(&workspace.with_file_name(&request.output)),
            advanced: Advanced::of(&request.attempts.settings),
            request,
            plan: Inquiry::typed(),
        }
    }

    fn fields(&mut self, ui: &mut Ui) {
        classes_row(ui, &mut self.classes);
        let RouteRequest { chance, coverage, policy, tries, attempts, .. } = &mut self.request;
        row(ui, "Target", |ui| {
            ui.horizontal(|ui| {
                percentage(ui, chance, "chance of a suite that passes");
                percentage(ui, coverage, "coverage");
            })
        });
        row(ui, "Policy", |ui| segments(ui, policy, &POLICIES));
        row(ui, "Attempts", |ui| {
            ui.horizontal(|ui| {
                number(ui, DragValue::new(tries).range(1..=MOST_REPETITIONS), "at most of one model at one class");
                number(ui, DragValue::new(&mut attempts.seed), "seed");
            })
        });
        row(ui, "Write to", |ui| self.output.ui(ui, "Output", "The root of test sources", Pick::Folder));
        self.advanced.ui(ui, SOURCE_SECONDS, "suite");
    }

    fn request(&self) -> Option<RouteRequest> {
        let (origin, classes, settings) = (self.project.origin()?, names(&self.classes), self.advanced.settings());
        let attempts = ExperimentRequest { origin, classes, settings, ..self.request.attempts.clone() };
        Some(RouteRequest { output: self.output.path()?, attempts, ..self.request.clone() })
    }
}

impl Form for Route {
    fn width(&self) -> f32 {
        super::WIDTH
    }

    fn height(&self) -> f32 {
        700.0
    }

    fn ui(&mut self, ui: &mut Ui, chrome: &mut Chrome) -> Option<Reply> {
        let purpose =
            "The experiment's models write tests, each for the classes that suit it. Suites that pass are kept.";
        chrome.heading(ui, "Route a project", purpose);
        self.project.ui(ui, chrome);
        chrome.scrolled_above(ui, FORECAST_HEIGHT, |ui| self.fields(ui));

        let (request, workspace) = (self.request(), self.workspace.clone());
        self.plan.poll();
        if let Some(request) = request.clone() {
            self.plan.ask(ui, request, move |it, progress| Planned::of(it, &Workspace::open(&workspace)?, progress));
        }
        let lack = request.is_none().then_some("name a project and a folder to write to, and the plan is shown here");
        forecast(ui, &self.plan, lack, |plan| &plan.sentence);
        let request = request.map(|request| Request::Route(request.into()));
        let command = request.as_ref().map(|request| request.command(&self.workspace));
        let work = request.zip(self.plan.fresh()).map(|(request, plan)| {
            plan.models.iter().rfold(Work::Run(request), |work, model| self.machine.fetching(model, work))
        });
        chrome.finish(ui, "Write the tests", command, work.map(Action::Start))
    }
}
