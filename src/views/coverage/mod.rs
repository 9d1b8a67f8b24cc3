//! What a project's tests cover, how they ended, the assertions proposed for those that have none, and the
//! searches for new tests.

mod executions;
mod files;
mod patch;
mod proposals;
mod search;
mod source;

use super::widgets::button::Button;
use super::widgets::list::header;
use super::widgets::{self, caption, picker, screen};
use crate::app::action::{Action, CoverageAction, CoverageTab, JavaForm, Motion, Open};
use crate::app::loader::Loader;
use crate::app::loader::coverage::{Chosen, Loaded, Search, Wish};
use crate::engine::store::runs::Status;
use egui::Ui;
use lucide_icons::Icon;

const TABS: [(CoverageTab, &str, &str); 5] = [
    (CoverageTab::Files, "Files", "F"),
    (CoverageTab::Tests, "Tests", "T"),
    (CoverageTab::Proposals, "Proposals", "P"),
    (CoverageTab::Searches, "Searches", "S"),
    (CoverageTab::Compare, "Compare", "C"),
];

#[derive(Default)]
pub struct Coverage {
    pub wish: Wish,
    /// Whether the tab is settled. At first it is the one that has something to show.
    has_tab: bool,
    files: files::Files,
    tests: executions::Executions,
    proposals: proposals::Proposed,
    search: search::SearchView,
    compare: search::compare::Compare,
}

impl Coverage {
    pub fn show(&mut self, tab: CoverageTab) {
        (self.wish.tab, self.has_tab) = (tab, true);
    }

    pub fn show_search(&mut self, chosen: Chosen) {
        self.show(CoverageTab::Searches);
        self.search.side.turn();
        self.wish.search = chosen;
    }

    /// Starts afresh on a run of the kind that `tab` shows.
    pub fn choose(&mut self, run: Option<i64>, tab: CoverageTab) {
        if tab == CoverageTab::Proposals {
            (self.wish.proposals, self.proposals) = (run, Default::default());
        } else if tab == CoverageTab::Searches {
            self.show_search(run.map_or(Chosen::Newest, Chosen::OfRun));
        } else {
            (self.wish.suite, self.wish.file, self.files, self.tests) =
                (run, 0, Default::default(), Default::default());
        }
    }

    pub fn move_cursor(&mut self, loaded: &Loaded, motion: Motion) {
        match (self.wish.tab, &loaded.searches) {
            (CoverageTab::Files, _) => self.files.list.move_cursor(motion),
            (CoverageTab::Tests, _) => self.tests.list.move_cursor(motion),
            (CoverageTab::Proposals, _) => self.proposals.list.move_cursor(motion),
            (CoverageTab::Searches, Some(searches)) => self.search.move_cursor(searches, &mut self.wish.search, motion),
            _ => {}
        }
    }

    fn shown_search<'a>(&self, loaded: &'a Loaded) -> Option<&'a Search> {
        loaded.searches.as_ref()?.shown.as_deref().filter(|_| self.wish.tab == CoverageTab::Searches)
    }

    pub fn step_hint(&mut self, loaded: &Loaded, steps: isize) {
        self.shown_search(loaded).into_iter().for_each(|search| self.search.side.step_hint(search, steps));
    }

    pub fn next_pane(&mut self, loaded: &Loaded) {
        self.shown_search(loaded).into_iter().for_each(|search| self.search.side.next_pane(search));
    }

    pub fn next_gap(&mut self, loaded: &Loaded) {
        if let Some(suite) = loaded.suite.as_ref().filter(|_| self.wish.tab == CoverageTab::Files) {
            self.files.next_gap(suite);
        }
        self.shown_search(loaded).into_iter().for_each(|search| self.search.side.next_gap(search));
    }

    pub fn ui(&mut self, ui: &mut Ui, loader: &Loader<Wish>, working: bool, actions: &mut Vec<Action>) {
        let (loaded, wish) = (&loader.loaded, &mut self.wish);
        if let Some(failure) = &loader.failure {
            return screen::unreadable(ui, failure, actions);
        }
        if !loaded.is_read {
            return;
        }
        if !std::mem::replace(&mut self.has_tab, true) && loaded.suite_runs.is_empty() && loaded.searching.is_some() {
            wish.tab = CoverageTab::Searches;
        }
        if matches!(wish.tab, CoverageTab::Searches | CoverageTab::Compare) {
            head(ui, wish.tab, None, &[], actions);
            return ui.push_id(wish.tab as usize, |ui| self.searches(ui, loader, working, actions)).inner;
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

    fn searches(&mut self, ui: &mut Ui, loader: &Loader<Wish>, working: bool, actions: &mut Vec<Action>) {
        let (loaded, wish) = (&loader.loaded, &mut self.wish);
        let Some(searches) = &loaded.searches else { return };
        match (wish.tab, &searches.shown, &searches.compared) {
            _ if searches.all.is_empty() => {
                search::welcome(ui, loaded.searching == Some(Status::Running), working, actions)
            }
            (CoverageTab::Searches, Some(shown), _) => self.search.ui(ui, searches, shown, wish, actions),
            (CoverageTab::Compare, _, Some(compared)) => self.compare.ui(ui, compared, wish, actions),
            (CoverageTab::Compare, ..) if !loader.is_busy() => {
                let purpose = "Here configurations are compared over their seeds and subjects, as their searches end.";
                widgets::empty(ui, Icon::GitCompareArrows, "No search is done yet", purpose, |_| {});
            }
            _ => {}
        }
    }
}

fn head(ui: &mut Ui, tab: CoverageTab, run: Option<i64>, runs: &[(i64, String)], actions: &mut Vec<Action>) {
    let searching = [("Search for tests…", Icon::Dna, Open::Java(JavaForm::Search))];
    let running = [
        ("Run tests…", Icon::Play, Open::Java(JavaForm::Test)),
        ("Propose assertions…", Icon::WandSparkles, Open::Java(JavaForm::Propose)),
    ];
    let tools = if matches!(tab, CoverageTab::Searches | CoverageTab::Compare) { &searching[..] } else { &running };
    screen::head(ui, tools, actions, |ui, actions| {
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
    widgets::empty(ui, Icon::Gauge, "No tests run yet", purpose, |ui| {
        let sample = ui.add_enabled(!working, Button::new("Run the sample's tests").icon(Icon::Sparkles).primary());
        actions.extend(sample.clicked().then(Action::test_sample));
        let own = ui.add(Button::new("Run your own…").icon(Icon::FolderOpen).quiet());
        actions.extend(own.clicked().then_some(Action::Open(Open::Java(JavaForm::Test))));
        ui.label(caption(ui, "The sample needs Maven and a JDK from 17 to 25. You are asked before it is built."));
    });
}
