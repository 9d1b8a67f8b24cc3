//! Carries out actions, and takes in what the background has finished.

use super::Window;
use super::action::CoverageAction;
use super::action::{Action, Field, Motion, Open, Screen, Tab};
use super::commands::{Command, Group};
use super::dialogs::{
    Dialog, Form, Reply, candidates, dataset, exchange, export, generator, import, labeller, mine, palette, sample,
    suggest, train, workspace,
};
use super::jobs::Job;
use super::key_queue::KeyQueue;
use super::loader::Loader;
use super::loader::ability::Readers;
use super::notice::Notice;
use super::running::java_of;
use super::session::{Ask, Change, Session};
use super::settings::{Appearance, Settings};
use super::work::Work;
use crate::engine::Error;
use crate::engine::python::folder::is_python;
use crate::engine::report::table::Format;
use crate::engine::run::Request;
use crate::views::assertions::Assertions;
use crate::views::triples::Triples;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// A job that fails this soon was refused, and its form comes back with the reason. A form that
/// came back later would take keys meant for something else.
const REFUSAL: Duration = Duration::from_millis(1500);

impl From<Appearance> for egui::ThemePreference {
    fn from(appearance: Appearance) -> Self {
        match appearance {
            Appearance::System => Self::System,
            Appearance::Light => Self::Light,
            Appearance::Dark => Self::Dark,
        }
    }
}

impl Window {
    pub(super) fn perform(&mut self, action: Action) {
        self.save_draft();
        self.ctx.request_repaint();
        match action {
            Action::Show(screen) => {
                self.screen = screen;
                if matches!(
                    screen,
                    Screen::Models | Screen::Assertions | Screen::Coverage | Screen::Cache | Screen::Ability
                ) {
                    self.survey();
                }
            }
            Action::Open(Open::Export) if self.exports_an_experiment() => self.open_dialog(self.experiment_export()),
            // Labelled triples linger in a list that they no longer fit, and these forms should count what they will get.
            Action::Open(which @ (Open::Export | Open::Sample)) if self.triples.view.filter.follows_labels() => {
                self.session.ask(Ask::Refresh);
                self.deferred = Some(which);
            }
            Action::Open(which) => self.open_dialog(self.dialog_for(which)),
            Action::OpenWorkspace(path) => self.open_workspace(&path),
            Action::ChooseRun(run) => {
                if std::mem::replace(&mut self.run, run) != run {
                    self.triples.view.filter = Default::default();
                }
            }
            Action::Start(work) => self.start(work, None),
            Action::CancelJobs => self.jobs.iter().for_each(|job| job.progress.cancel()),
            Action::Dismiss if self.screen == Screen::Ability && self.error.is_none() && self.ability.back() => {}
            Action::Dismiss => (self.error, self.info) = (None, None),
            Action::ExportTable(name, table) => self.open_dialog(self.export_form(export::Source::Table(name, table))),
            Action::ExportFigure(name, figure) => {
                self.open_dialog(self.export_form(export::Source::Figure(name, figure)))
            }
            Action::Filter(filter) => (self.screen, self.triples.view.filter) = (Screen::Triples, filter),
            Action::Cache(action) => self.perform_for_cache(action),
            Action::Coverage(action) => self.perform_for_coverage(action),
            Action::Ability(action) => self.perform_for_ability(action),
            Action::AskConsent(request, wanted) => self.ask_consent(*request, wanted),
            Action::Refresh if self.screen == Screen::Ability => self.ability.refresh(),
            Action::Refresh if self.screen == Screen::Coverage => self.coverage_loader.look(),
            Action::Refresh if self.screen == Screen::Cache => self.cache.refresh(),
            Action::NextUnlabelled if self.screen == Screen::Cache => self.next_unlabelled_query(),
            Action::Judge(verdict) if self.screen == Screen::Cache => self.judge_query(Some(verdict)),
            Action::Withdraw if self.screen == Screen::Cache => self.judge_query(None),
            Action::Refresh if self.screen == Screen::Assertions => self.assertions.examples.refresh(),
            Action::Refresh => self.session.ask(Ask::Refresh),
            Action::Move(motion) => self.move_cursor(motion),
            Action::NextUnlabelled if self.lists_examples() => self.next_unlabelled_answer(),
            Action::Judge(verdict) if self.lists_examples() => self.judge_answer(Some(verdict)),
            Action::Withdraw if self.lists_examples() => self.judge_answer(None),
            Action::NextUnlabelled => self.session.ask(Ask::NextUnlabelled),
            Action::Focus(field) => self.focus(field),
            Action::Judge(verdict) => {
                self.revise_shown(Change::Verdict(Some(verdict)));
                self.move_cursor(Motion::Rows(1));
            }
            Action::Withdraw => self.revise_shown(Change::Verdict(None)),
            Action::Revise(id, change) => self.session.ask(Ask::Revise(id, change)),
            Action::ChooseSuggestion(run, with_summary) => self.suggestion = Some((run, with_summary)),
            Action::Undo | Action::Redo => {
                self.triples.forget_draft();
                self.session.ask(if matches!(action, Action::Undo) { Ask::Undo } else { Ask::Redo });
            }
            Action::LabelAs(name) => {
                self.triples.forget_draft();
                self.triples.view.labeller = Some(name.clone());
                self.change_settings(|settings| settings.labeller = name);
            }
            Action::Appearance(appearance) => {
                self.ctx.set_theme(appearance);
                self.change_settings(|settings| settings.appearance = appearance);
            }
            Action::Suggest(summaries) => self.suggest(summaries),
            Action::ToggleSuggestions => self.triples.show_suggestions(!self.triples.shows_suggestions()),
            Action::Inspect(key) => (self.screen, self.attention.prediction) = (Screen::Attention, Some(key)),
            Action::ShowTab(tab) => self.show_tab(tab),
            Action::ChooseDataset(id, tab) => self.assertions = Assertions::of(id, tab),
            Action::Browse(browse) => {
                self.assertions.examples.open(browse);
                self.show_tab(Tab::Examples);
            }
            Action::Compare(names) => self.assertions.compare(names),
            Action::UseModel(choice) => self.use_model(*choice),
            Action::OfferDownload(bytes, id, waiting) => self.offer_download(bytes, id, waiting),
            Action::OfferRemoval(bytes, id) => self.offer_removal(bytes, id),
            Action::Attended(study) => self.attention.take_in(study),
            Action::Surveyed(machine) => self.machine = machine,
            Action::Connected(served) => self.models.served = Some(served),
        }
    }

    pub(super) fn save_draft(&mut self) {
        if let Some((id, change)) = self.triples.finish_draft() {
            self.session.ask(Ask::Revise(id, change));
        }
    }

    /// A verdict goes to the triple whose code is on screen.
    fn revise_shown(&mut self, change: Change) {
        if let Some(id) = self.session.snapshot.as_ref().and_then(|snapshot| Some(snapshot.detail.as_ref()?.id)) {
            self.session.ask(Ask::Revise(id, change));
        }
    }

    fn move_cursor(&mut self, motion: Motion) {
        match (&self.session.snapshot, self.screen) {
            (_, Screen::Assertions) => self.assertions.examples.move_cursor(motion),
            (_, Screen::Ability) => self.ability.move_cursor(motion),
            (_, Screen::Cache) => self.cache.move_cursor(motion),
            (_, Screen::Coverage) => self.coverage.move_cursor(&self.coverage_loader.loaded, motion),
            (_, Screen::Attention) => self.attention.move_cursor(motion),
            (Some(snapshot), Screen::Runs) => self.runs.move_cursor(&snapshot.facts, motion),
            (Some(snapshot), _) => self.triples.move_cursor(snapshot.listed.len(), motion),
            (None, _) => {}
        }
    }

    fn focus(&mut self, field: Field) {
        self.screen = Screen::Triples;
        self.triples.focus = Some(field);
        self.pause_keys();
    }

    fn pause_keys(&self) {
        self.ctx.with_plugin(|keys: &mut KeyQueue| keys.pause = 2);
    }

    /// Starts what the user asked for.
    pub(super) fn start(&mut self, mut work: Work, form: Option<Dialog>) {
        self.error = None;
        if let (Work::Run(Request::Suggest(request)), Some(_)) = (&work, &form) {
            self.remember_way(request);
        }
        if let Work::Run(request) = &mut work {
            self.follow(request);
            if java_of(request).is_some() {
                self.last_java = Some(request.clone());
            }
        }
        self.spawn(work, form);
    }

    pub(super) fn spawn(&mut self, work: Work, form: Option<Dialog>) {
        self.jobs.push(Job::start(&self.ctx, &self.session.path, work, form));
    }

    fn open_workspace(&mut self, path: &Path) {
        self.triples = Triples::new(&self.settings.labeller);
        (self.overview, self.assertions, self.attention, self.runs, self.screen) = Default::default();
        (self.run, self.opened, self.info, self.error, self.once_open) = (None, false, None, None, None);
        self.session = Session::open(&self.ctx, path, self.wish());
        (self.loader, self.cache_loader, self.cache) = (Loader::new(path), Loader::new(path), Default::default());
        (self.coverage_loader, self.coverage, self.questions) =
            (Loader::new(path), Default::default(), Default::default());
        (self.ability_readers, self.ability) = (Readers::new(path), Default::default());
    }

    /// Starts from the file, which another window may have changed.
    pub(super) fn change_settings(&mut self, change: impl FnOnce(&mut Settings)) {
        if let Some(path) = &self.settings_path {
            self.settings.recent = Settings::load(path).recent;
        }
        change(&mut self.settings);
        if let Some(Err(error)) = self.settings_path.as_ref().map(|path| self.settings.save(path)) {
            self.tell(Notice::info(format!("Your settings last only until the window closes: {error}")));
        }
    }

    pub(super) fn tell(&mut self, notice: Notice) {
        if notice.is_error {
            self.ctx.with_plugin(KeyQueue::discard_presses);
            self.error = Some(notice);
        } else {
            self.info = Some(notice);
        }
    }

    pub(super) fn take_in_answers(&mut self) {
        let verdicts = |session: &Session| session.snapshot.as_ref().map(|it| std::sync::Arc::as_ptr(&it.verdicts));
        let (before, (cursor, notices)) = (verdicts(&self.session), self.session.poll());
        if verdicts(&self.session) != before {
            self.cache_loader.look();
        }
        if let Some(place) = cursor {
            self.triples.set_cursor(place);
        }
        self.loader.poll();
        self.cache_loader.poll();
        self.coverage_loader.poll();
        self.ability_readers.poll();
        if let Some(key) = self.session.revisit.take() {
            self.assertions.examples.revisit(&self.loader.loaded, &key);
            self.cache.revisit(&key);
        }
        notices.into_iter().for_each(|notice| self.tell(notice));
        if let Some(which) = self.deferred.take_if(|_| !self.session.is_busy()) {
            self.open_dialog(self.dialog_for(which));
        }
        if self.session.snapshot.is_some() && !std::mem::replace(&mut self.opened, true) {
            let path = self.session.path.clone();
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            self.ctx.send_viewport_cmd(egui::ViewportCommand::Title(format!("{name} – testloom")));
            self.change_settings(|settings| settings.remember(&path));
            if let Some(action) = self.once_open.take() {
                self.perform(action);
            }
        }
    }

    pub(super) fn take_in_jobs(&mut self) {
        while let Some((at, result)) = self.jobs.iter().enumerate().find_map(|(at, job)| Some((at, job.result()?))) {
            let mut job = self.jobs.remove(at);
            let here = job.workspace == self.session.path;
            match job.work {
                // No triple has changed, so the list can stay as the user left it.
                Work::Run(Request::Suggest(_)) => self.session.ask(Ask::Look),
                Work::Run(_) | Work::Resume(_) | Work::Merge(..) | Work::FirstResults | Work::FirstReplay => {
                    self.session.ask(Ask::Refresh);
                    self.loader.look();
                    self.cache_loader.look();
                    self.coverage_loader.look();
                    self.ability_readers.loader.look();
                }
                Work::Download(..) | Work::Remove(_) => self.survey(),
                _ => {}
            }
            match (result, job.form.take()) {
                (Ok(done), _) => {
                    done.message.into_iter().for_each(|message| self.tell(Notice::info(message)));
                    done.next
                        .into_iter()
                        .filter(|next| here || matches!(next, Action::Surveyed(_)))
                        .for_each(|action| self.perform(action));
                }
                (Err(Error::Cancelled), _) => self.tell(Notice::info(format!("{} was cancelled.", job.title))),
                (Err(error), Some(mut form)) if here && self.dialog.is_none() && job.started.elapsed() < REFUSAL => {
                    form.refuse(error.to_string());
                    self.open_dialog(Some(form));
                }
                (Err(error), _) => self.tell(Notice::error(format!("{} failed: {error}", job.title))),
            }
        }
    }

    /// Folders are offered for mining, or for a search if they are Python, and tables for import;
    /// any other file is taken for a workspace to open, and several for workspaces to merge.
    pub(super) fn take_in_dropped_files(&mut self) {
        let dropped: Vec<PathBuf> =
            self.ctx.input(|input| input.raw.dropped_files.iter().map(|it| it.path().into()).collect());
        let Some(first) = dropped.first() else { return };
        let workspace = &self.session.path;
        if first.is_dir() && is_python(first) {
            self.perform(CoverageAction::SearchPython(first.clone()).into());
        } else if first.is_dir() {
            let folders: Vec<_> = dropped.iter().filter(|path| path.is_dir()).cloned().collect();
            self.open_dialog(Some(Dialog::new(mine::Mine::new(workspace, &folders))));
        } else if Format::of_path(first).is_some() {
            self.open_dialog(Some(Dialog::new(import::Import::new(workspace, Some(first), &self.settings.labeller))));
        } else if dropped.len() > 1 {
            self.open_dialog(Some(Dialog::new(exchange::Merge::new(workspace, &dropped))));
        } else {
            self.dialog = None;
            self.perform(Action::OpenWorkspace(first.clone()));
        }
    }

    pub(super) fn open_dialog(&mut self, dialog: Option<Dialog>) {
        self.dialog = dialog;
        self.pause_keys();
    }

    pub(super) fn show_dialog(&mut self, ui: &egui::Ui) {
        if self.dialog.is_none()
            && let Some(question) = self.questions.pop_front()
        {
            self.open_dialog(Some(question));
        }
        let Some(reply) = self.dialog.as_mut().and_then(|dialog| dialog.show(ui)) else { return };
        let form = self.dialog.take();
        self.pause_keys();
        match reply {
            Reply::Close => {}
            Reply::Do(Action::Start(work)) => self.start(work, form),
            Reply::Do(action) => self.perform(action),
        }
    }

    pub(super) fn export_form(&self, source: export::Source) -> Option<Dialog> {
        Some(Dialog::new(export::Export::new(&self.session.path, source)))
    }

    fn dialog_for(&self, which: Open) -> Option<Dialog> {
        fn some(form: impl Form + 'static) -> Option<Dialog> {
            Some(Dialog::new(form))
        }
        let (path, snapshot, view) = (&self.session.path, self.session.snapshot.as_ref(), &self.triples.view);
        let (loaded, shown) = (&self.loader.loaded, self.loader.loaded.dataset.as_ref());
        match which {
            Open::Palette => some(palette::Palette::new(self.palette_commands())),
            Open::Keys => some(palette::Keys(self.commands.clone())),
            Open::Workspace => some(workspace::Choose::new(path, &self.settings.recent)),
            Open::Mine => some(mine::Mine::new(path, &[])),
            Open::Import => some(import::Import::new(path, None, &self.settings.labeller)),
            Open::Merge => some(exchange::Merge::new(path, &[])),
            Open::Package => some(exchange::Package::new(path)),
            Open::Sample => some(sample::Sample::new(path, snapshot?, view)),
            Open::Export => self.export_form(export::Source::triples(snapshot?, view)),
            Open::Labeller => {
                some(labeller::Labeller::new(&self.settings.labeller, snapshot.map_or(&[], |it| &it.facts.labellers)))
            }
            Open::Suggest => {
                some(suggest::Suggest::new(path, self.suggest_request()?, &self.machine, snapshot?, &view.filter))
            }
            Open::BuildDataset => some(dataset::Build::new(path, snapshot?, view)),
            Open::ImportDataset => some(dataset::Import::new(path)),
            Open::ExportDataset => some(dataset::Export::new(path, shown?)),
            Open::Train => some(train::Train::new(path, shown?, self.trainable_models(), None)),
            Open::Ablate => {
                some(train::Train::new(path, shown?, self.trainable_models(), Some(self.writing_models(&[]))))
            }
            Open::AddGenerator => {
                let (others, models) =
                    (loaded.finished().map(String::from).collect(), self.writing_models(&loaded.trainings));
                some(generator::AddGenerator::new(path, shown?, others, models))
            }
            Open::Cache(form) => self.cache_form(form),
            Open::Ability(form) => self.ability_form(form),
            Open::Java(form) => self.java_form(form),
            Open::Candidates => some(candidates::Candidates::new(snapshot?.detail.clone()?)),
        }
    }

    fn palette_commands(&self) -> Vec<Command> {
        let fixed = self.commands.iter().filter(|command| self.allows(command.group));
        let mut commands: Vec<_> =
            fixed.filter(|it| !matches!(it.action, Action::Open(Open::Palette))).cloned().collect();
        commands.sort_by_key(|command| (command.group == Group::Move, command.group != Group::Work));
        let others = self.settings.recent.iter().filter(|path| Path::new(path) != self.session.path);
        commands.extend(others.map(|path| Command {
            group: Group::Window,
            name: format!("Open {path}"),
            icon: lucide_icons::Icon::Database,
            keys: Vec::new(),
            action: Action::OpenWorkspace(path.into()),
        }));
        commands
    }
}
