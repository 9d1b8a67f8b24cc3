//! What a project's tests cover, how they ended, and the assertions proposed for those that have none.

mod executions;
mod files;
mod patch;
mod proposals;
mod source;

use super::widgets::button::Button;
use super::widgets::list::{List, header};
use super::widgets::{self, caption, picker, screen};
use crate::app::action::{Action, CoverageAction, CoverageTab, JavaForm, Motion, Open};
use crate::app::loader::Loader;
use crate::app::loader::coverage::{Loaded, Wish};
use egui::Ui;
use lucide_icons::Icon;

const TABS: [(CoverageTab, &str, &str); 3] = [
    (CoverageTab::Files, "Files", "F"),
    (CoverageTab::Tests, "Tests", "T"),
    (CoverageTab::Proposals, "Proposals", "P"),
];

#[derive(Default)]
pub struct Coverage {
    pub wish: Wish,
    files: files::Files,
    tests: executions::Executions,
    proposals: proposals::Proposed,
}

impl Coverage {
    /// Starts afresh on a run of the kind that `tab` shows.
    pub fn choose(&mut self, run: Option<i64>, tab: CoverageTab) {
        if tab == CoverageTab::Proposals {
            (self.wish.proposals, self.proposals) = (run, Default::default());
        } else {
            (self.wish.suite, self.wish.file, self.files, self.tests) =
                (run, 0, Default::default(), Default::default());
        }
    }

    fn list(&mut self) -> &mut List {
        match self.wish.tab {
            CoverageTab::Files => &mut self.files.list,
            CoverageTab::Tests => &mut self.tests.list,
            CoverageTab::Proposals => &mut self.proposals.list,
        }
    }

    pub fn move_cursor(&mut self, motion: Motion) {
        self.list().move_cursor(motion);
    }

    pub fn next_gap(&mut self, loaded: &Loaded) {
        if let Some(suite) = loaded.suite.as_ref().filter(|_| self.wish.tab == CoverageTab::Files) {
            self.files.next_gap(suite);
        }
    }

    pub fn ui(&mut self, ui: &mut Ui, loader: &Loader<Wish>, working: bool, actions: &mut Vec<Action>) {
        let (loaded, wish) = (&loader.loaded, &mut self.wish);
        if let Some(failure) = &loader.failure {
            return screen::unreadable(ui, failure, actions);
        }
        if !loaded.is_read {
            return;
        }
        let (runs, chosen) = match wish.tab {
            CoverageTab::Proposals => (&loaded.proposal_runs, &mut wish.proposals),
            _ => (&loaded.suite_runs, &mut wish.suite),
        };
        // One that another program adds must not take the screen from the user.
        *chosen = chosen.or(runs.first().map(|run| run.0));
        let (run, tab) = (*chosen, wish.tab);
        head(ui, tab, run, runs, actions);
        let suite = loaded.suite.as_deref().filter(|it| Some(it.run) == run);
        let proposals = loaded.proposals.as_deref().filter(|it| Some(it.run) == run);
        ui.push_id((run, tab as usize), |ui| match (tab, suite, proposals) {
            (CoverageTab::Proposals, ..) if run.is_none() => proposals::welcome(ui, actions),
            _ if run.is_none() => welcome(ui, working, actions),
            (CoverageTab::Files, Some(suite), _) => self.files.ui(ui, suite, loaded.source.as_deref(), actions),
            (CoverageTab::Tests, Some(suite), _) => self.tests.ui(ui, suite, actions),
            (CoverageTab::Proposals, _, Some(proposals)) => self.proposals.ui(ui, proposals, actions),
            _ => screen::waiting(ui, "Reading the run…", &loader.progress),
        });
        self.wish.file = self.files.list.row().unwrap_or(0);
    }
}

fn head(ui: &mut Ui, tab: CoverageTab, run: Option<i64>, runs: &[(i64, String)], actions: &mut Vec<Action>) {
    let tools = [
        ("Run tests…", Icon::Play, Open::Java(JavaForm::Test)),
        ("Propose assertions…", Icon::WandSparkles, Open::Java(JavaForm::Propose)),
    ];
    screen::head(ui, &tools, actions, |ui, actions| {
        actions.extend(screen::tabs(ui, tab, &TABS).map(|tab| CoverageAction::Show(tab).into()));
        if let Some(run) = run.filter(|run| runs.iter().any(|other| other.0 == *run)) {
            ui.add_space(10.0);
            actions.extend(picker(ui, "Shown", run, runs).map(|run| CoverageAction::Choose(Some(run), tab).into()));
        }
    });
}

fn welcome(ui: &mut Ui, working: bool, actions: &mut Vec<Action>) {
    let purpose = "Here you run a Java project's JUnit tests in a sandbox, and see on its source which lines and \
                   branches they reach. Your files are never changed.";
    widgets::empty(ui, Icon::Gauge, "No tests have been run", purpose, |ui| {
        let sample = ui.add_enabled(!working, Button::new("Run the sample's tests").icon(Icon::Sparkles).primary());
        actions.extend(sample.clicked().then(Action::test_sample));
        let own = ui.add(Button::new("Run your own…").icon(Icon::FolderOpen).quiet());
        actions.extend(own.clicked().then_some(Action::Open(Open::Java(JavaForm::Test))));
        ui.label(caption(ui, "The sample needs Maven and a JDK from 17 to 25. You are asked before it is built."));
    });
}
