//! What the window does about running Java: the Coverage screen's actions, the forms, and asking for consent.

use super::Window;
use super::action::{Action, Screen};
use super::dialogs::{Dialog, java as forms};
use super::loader::coverage::Chosen;
use super::work::Work;
use crate::engine::coverage::suite::SuiteRequest;
use crate::engine::mining::MineRequest;
use crate::engine::python::folder::is_python;
use crate::engine::run::Request;
use crate::engine::runner::build::Origin;
use crate::engine::runner::{Permission, Settings};
use crate::engine::search::recipe::Recipe;
use crate::engine::search::record::Language;
use crate::engine::search::request::{Python, SearchRequest};
use std::path::PathBuf;

const SAMPLE_SECONDS: u64 = 10;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CoverageTab {
    #[default]
    Files,
    Tests,
    Proposals,
    Searches,
    Compare,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JavaForm {
    Test,
    Propose,
    Verify,
    Search,
}

#[derive(Clone)]
pub enum CoverageAction {
    Show(CoverageTab),
    /// Turns to the run with this id, of the kind that the tab shows.
    Choose(Option<i64>, CoverageTab),
    NextGap,
    SearchSample(Language),
    /// Opens the form on this folder.
    SearchPython(PathBuf),
    ShowSearch(Chosen),
    /// These act on the search that is shown.
    StepHint(isize),
    NextPane,
}

impl From<CoverageAction> for Action {
    fn from(action: CoverageAction) -> Self {
        Action::Coverage(action)
    }
}

impl Action {
    /// A Java project is mined, and a Python one is offered for a search.
    pub fn open_project(folder: PathBuf) -> Self {
        match is_python(&folder) {
            true => CoverageAction::SearchPython(folder).into(),
            false => {
                Action::Start(Work::Run(Request::Mine(MineRequest { folders: vec![folder], ..MineRequest::default() })))
            }
        }
    }

    pub fn test_sample() -> Self {
        Action::Start(Work::Run(Request::Suite(SuiteRequest::default())))
    }

    /// What the user allowed held for the project as it was then, so it is asked for again.
    pub fn repeat(mut request: Request) -> Self {
        if let Some((_, settings)) = java_of(&mut request) {
            (settings.allow_build, settings.allow_unprotected) = (false, false);
        }
        Action::Start(Work::Run(request))
    }
}

/// If a request runs Java: the project that it names, and its settings.
pub(super) fn java_of(request: &mut Request) -> Option<(Option<&Origin>, &mut Settings)> {
    match request {
        Request::Suite(it) => Some((Some(&it.origin), &mut it.settings)),
        Request::Propose(it) => Some((Some(&it.origin), &mut it.settings)),
        Request::Experiment(it) => Some((Some(&it.origin), &mut it.settings)),
        Request::Route(it) => Some((Some(&it.attempts.origin), &mut it.attempts.settings)),
        Request::Search(it) => Some((Some(&it.origin), &mut it.settings)),
        Request::Verify(it) => Some((None, &mut it.settings)),
        _ => None,
    }
}

impl Window {
    pub(super) fn perform_for_coverage(&mut self, action: CoverageAction) {
        match action {
            CoverageAction::Show(tab) => {
                self.screen = Screen::Coverage;
                self.coverage.show(tab);
            }
            CoverageAction::Choose(run, tab) => self.coverage.choose(run, tab),
            CoverageAction::NextGap => self.coverage.next_gap(&self.coverage_loader.loaded),
            CoverageAction::SearchSample(language) => {
                let recipe = Recipe { seconds: Some(SAMPLE_SECONDS), ..Recipe::default() };
                let python = (language == Language::Python).then(Python::default);
                let request = SearchRequest {
                    origin: Origin::Sample,
                    classes: python.is_none().then(|| "Isbn".into()).into_iter().collect(),
                    python,
                    recipe,
                    ..self.usual_search()
                };
                self.start(Work::Run(Request::Search(request.into())), None);
            }
            CoverageAction::SearchPython(folder) => {
                self.perform_for_coverage(CoverageAction::Show(CoverageTab::Searches));
                let (origin, python) = (Origin::Folder(folder), Some(Python::default()));
                let (project, request) =
                    (forms::Project::like(&origin), SearchRequest { origin, python, ..self.usual_search() });
                let form = forms::Search::like(&self.session.path, project, self.coding_models(), request);
                self.open_dialog(Some(Dialog::new(form)));
            }
            CoverageAction::ShowSearch(chosen) => {
                self.screen = Screen::Coverage;
                self.coverage.show_search(chosen);
            }
            CoverageAction::StepHint(steps) => self.coverage.step_hint(&self.coverage_loader.loaded, steps),
            CoverageAction::NextPane => self.coverage.next_pane(&self.coverage_loader.loaded),
        }
    }

    /// Its folder lies beside the workspace, as the window has no working folder that the user knows of.
    fn usual_search(&self) -> SearchRequest {
        let usual = SearchRequest::default();
        SearchRequest { output: self.session.path.with_file_name(&usual.output), ..usual }
    }

    pub(super) fn load_for_coverage(&mut self) {
        let shown = self.screen == Screen::Coverage && self.session.snapshot.is_some();
        self.coverage_loader.show(&self.ctx, shown.then(|| self.coverage.wish.clone()));
    }

    /// The question waits its turn behind any dialog that is open.
    pub(super) fn ask_consent(&mut self, request: Request, wanted: Vec<Permission>) {
        self.questions.push_back(Dialog::new(forms::Consent::new(&self.session.path, request, wanted)));
    }

    /// It starts from what was last asked for, in this window or else in the workspace.
    pub(super) fn java_form(&self, form: JavaForm) -> Option<Dialog> {
        let (path, loaded) = (&self.session.path, &self.loader.loaded);
        let recorded = self.session.snapshot.as_ref()?.facts.runs.iter().filter_map(|run| Request::of(run).ok());
        let mut earlier = self.last_java.iter().cloned().chain(recorded);
        let is_java = |request: &Request| !matches!(request, Request::Search(it) if it.python.is_some());
        let last = earlier.clone().filter(is_java).find_map(|mut request| {
            let (origin, settings) = java_of(&mut request)?;
            // A class path belongs to one project, and a time limit to one kind of run.
            let classpath = if origin.is_some() == (form == JavaForm::Verify) { &[] } else { &settings.classpath[..] };
            Some((origin.cloned(), Settings { classpath: classpath.into(), seconds: None, ..settings.clone() }))
        });
        let (origin, settings) = last.unwrap_or_default();
        let (project, advanced) = (forms::Project::of(origin.as_ref()), forms::Advanced::of(&settings));
        Some(match form {
            JavaForm::Test => Dialog::new(forms::Test::new(path, project, advanced)),
            JavaForm::Propose => {
                Dialog::new(forms::Propose::new(path, project, self.writing_models(&loaded.trainings), advanced))
            }
            JavaForm::Search => {
                let last = earlier.find_map(|request| if let Request::Search(it) = request { Some(*it) } else { None });
                let project = last.as_ref().map_or(project, |last| forms::Project::like(&last.origin));
                let request = last.unwrap_or_else(|| SearchRequest { settings, ..self.usual_search() });
                Dialog::new(forms::Search::like(path, project, self.coding_models(), request))
            }
            JavaForm::Verify => {
                Dialog::new(forms::Verify::new(path, loaded.dataset.as_ref()?, loaded.finished(), advanced))
            }
        })
    }
}
