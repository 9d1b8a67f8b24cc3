//! The window's shell: it owns the state, draws the views, and carries out what they ask for.

pub mod action;
pub mod jobs;
pub mod loader;
pub mod session;
pub mod theme;
pub mod work;

mod caching;
mod commands;
mod dialogs;
mod evaluating;
mod experimenting;
mod icon;
mod key_queue;
mod notice;
mod perform;
mod running;
pub mod settings;
mod shell;
mod suggesting;

use crate::engine::run::Request;
use crate::views::ability::Ability;
use crate::views::assertions::Assertions;
use crate::views::attention::Attention;
use crate::views::cache::Cache;
use crate::views::coverage::Coverage;
use crate::views::models::Models;
use crate::views::overview::Overview;
use crate::views::runs::Runs;
use crate::views::triples::Triples;
use crate::views::welcome;
use action::{Action, CoverageTab, Open, Screen};
use commands::{Command, Group};
use dialogs::Dialog;
use jobs::Job;
use key_queue::KeyQueue;
use loader::Loader;
use notice::Notice;
use session::{Session, Wish};
use settings::Settings;
use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use work::{Machine, Work};

/// Opens the window on a workspace, and on `project` if one is given.
pub fn run(workspace: &Path, project: Option<PathBuf>) -> anyhow::Result<()> {
    let mut viewport = egui::ViewportBuilder::default()
        .with_title("testloom")
        .with_app_id("testloom")
        .with_inner_size([1440.0, 900.0])
        .with_min_inner_size([1000.0, 620.0]);
    viewport.icon = icon::render(256).map(Into::into);
    let options = eframe::NativeOptions { viewport, dithering: false, ..eframe::NativeOptions::default() };
    let create: eframe::AppCreator = Box::new(|creation| {
        let mut window = Window::new(&creation.egui_ctx, workspace, Settings::usual_path());
        window.once_open = project.map(Action::open_project);
        Ok(Box::new(window))
    });
    eframe::run_native("testloom", options, create).map_err(|error| {
        anyhow::anyhow!("cannot open a window: {error}\nWithout a desktop, use the commands in `testloom --help`.")
    })
}

/// The whole window. It is public for this package's tests and benchmarks, and is no stable interface.
pub struct Window {
    ctx: egui::Context,
    settings: Settings,
    settings_path: Option<PathBuf>,
    commands: Vec<Command>,
    logo: Option<egui::TextureHandle>,
    session: Session,
    loader: Loader<loader::Wish>,
    cache_loader: Loader<loader::cache::Wish>,
    coverage_loader: Loader<loader::coverage::Wish>,
    ability_readers: loader::ability::Readers,
    /// Whether the session's workspace has been seen open.
    opened: bool,
    once_open: Option<Action>,
    screen: Screen,
    /// The mining run to show; the newest unless chosen.
    run: Option<i64>,
    overview: Overview,
    triples: Triples,
    assertions: Assertions,
    attention: Attention,
    coverage: Coverage,
    cache: Cache,
    ability: Ability,
    runs: Runs,
    models: Models,
    machine: Machine,
    dialog: Option<Dialog>,
    /// A dialog that opens once the workspace has answered.
    deferred: Option<Open>,
    /// Each opens when no other dialog is.
    questions: VecDeque<Dialog>,
    /// What last asked for Java to be run, even if it never began.
    last_java: Option<Request>,
    /// The suggestion that the user chose to see, as in [`Wish`].
    suggestion: Option<(i64, bool)>,
    jobs: Vec<Job>,
    info: Option<Notice>,
    error: Option<Notice>,
}

impl Window {
    /// `settings` is the file in which the window remembers things, if it should.
    pub fn new(ctx: &egui::Context, workspace: &Path, settings: Option<PathBuf>) -> Self {
        let (settings_path, settings) = (settings.clone(), settings.as_deref().map(Settings::load).unwrap_or_default());
        theme::install(ctx);
        ctx.add_plugin(KeyQueue::default());
        ctx.set_theme(settings.appearance);
        let triples = Triples::new(&settings.labeller);
        let mut window = Self {
            ctx: ctx.clone(),
            models: Models::new(&settings.suggest.model),
            machine: Machine::default(),
            assertions: Assertions::default(),
            attention: Attention::default(),
            coverage: Coverage::default(),
            cache: Cache::default(),
            ability: Ability::default(),
            ability_readers: loader::ability::Readers::new(workspace),
            loader: Loader::new(workspace),
            cache_loader: Loader::new(workspace),
            coverage_loader: Loader::new(workspace),
            session: Session::open(ctx, workspace, Wish { view: triples.view.clone(), ..Wish::default() }),
            settings,
            settings_path,
            commands: commands::all(),
            logo: icon::render(128).map(|icon| {
                ctx.load_texture(
                    "logo",
                    egui::ColorImage::from(icon),
                    egui::TextureOptions::LINEAR.with_mipmap_mode(Some(egui::TextureFilter::Linear)),
                )
            }),
            opened: false,
            once_open: None,
            screen: Screen::Overview,
            run: None,
            overview: Overview::default(),
            triples,
            runs: Runs::default(),
            dialog: None,
            deferred: None,
            questions: VecDeque::new(),
            last_java: None,
            suggestion: None,
            jobs: Vec::new(),
            info: None,
            error: None,
        };
        window.survey();
        window
    }

    /// Whether nothing is under way: no job, no question to the workspace, no key waiting.
    pub fn is_idle(&self) -> bool {
        !self.session.is_busy()
            && !self.loader.is_busy()
            && !self.cache_loader.is_busy()
            && !self.coverage_loader.is_busy()
            && !self.ability_readers.is_busy()
            && self.jobs.is_empty()
            && self.ctx.plugin::<KeyQueue>().lock().is_empty()
    }

    /// Draws one frame.
    pub fn show(&mut self, ui: &mut egui::Ui) {
        self.take_in_answers();
        self.take_in_jobs();
        self.take_in_dropped_files();
        if self.dialog.is_none()
            && !egui::Popup::is_any_open(ui)
            && let Some(action) = commands::pressed(ui, &self.commands, |group| self.allows(group))
        {
            self.perform(action);
        }

        let mut actions = Vec::new();
        self.rail(ui, &mut actions);
        self.status_bar(ui, &mut actions);
        self.top_bar(ui, &mut actions);
        egui::CentralPanel::default().frame(egui::Frame::new().fill(theme::tokens(ui).background)).show(ui, |ui| {
            // Each screen scrolls by itself.
            ui.push_id(self.screen as usize, |ui| self.screen_ui(ui, &mut actions));
        });
        shell::drop_hint(ui);
        actions.into_iter().for_each(|action| self.perform(action));
        self.show_dialog(ui);

        self.session.show(self.wish());
        let shown = self.screen == Screen::Assertions && self.session.snapshot.is_some();
        self.loader.show(ui, shown.then(|| self.assertions.wish(&self.loader.loaded, &self.settings.labeller)));
        self.load_for_cache();
        self.load_for_coverage();
        self.load_for_ability();
        let awaits_list = self.screen == Screen::Cache && self.cache.list().is_some() && self.cache_loader.is_busy();
        let (busy, typing) = (self.session.is_busy() || awaits_list, ui.text_edit_focused());
        if self.ctx.with_plugin(|keys: &mut KeyQueue| keys.after_frame(busy, typing)) == Some(true) {
            ui.request_repaint();
        }
    }

    fn screen_ui(&mut self, ui: &mut egui::Ui, actions: &mut Vec<Action>) {
        if self.screen == Screen::Models {
            return self.models.ui(ui, &self.settings.suggest.model, &self.machine, &self.jobs, actions);
        }
        let Some(snapshot) = &self.session.snapshot else {
            return welcome::unopened(ui, self.session.failure.as_deref(), actions);
        };
        let (working, writing) = (
            self.jobs.iter().any(|job| matches!(job.work, Work::Run(_) | Work::FirstResults | Work::FirstReplay)),
            self.writing(),
        );
        match self.screen {
            Screen::Runs if !snapshot.facts.runs.is_empty() => {
                self.runs.ui(ui, &self.session.path, &snapshot.facts, actions)
            }
            Screen::Assertions => {
                self.assertions.ui(ui, (&self.session.path, snapshot), &self.loader, working, actions)
            }
            Screen::Coverage => self.coverage.ui(ui, &self.coverage_loader, working, actions),
            Screen::Ability => {
                let experimenting = self.is_experimenting();
                self.ability.ui(ui, &self.ability_readers, experimenting, actions)
            }
            Screen::Cache => {
                let sweeping = self.sweeping();
                self.cache.ui(ui, &self.cache_loader, &snapshot.verdicts, (working, sweeping), actions)
            }
            Screen::Overview if snapshot.facts.run.is_none() => {
                let recent = self.settings.recent.iter().map(Path::new).filter(|path| *path != self.session.path);
                welcome::start(ui, self.logo.as_ref(), &recent.collect::<Vec<_>>(), working, actions);
            }
            screen if snapshot.facts.run.is_none() => welcome::nothing_mined(ui, screen, working, actions),
            Screen::Triples => self.triples.ui(ui, snapshot, writing.as_deref(), actions),
            Screen::Attention => {
                let attending = self.jobs.iter().any(|job| matches!(job.work, Work::Attend(..)));
                self.attention.ui(
                    ui,
                    snapshot.detail.as_deref(),
                    writing.as_deref().or(attending.then_some("")),
                    actions,
                );
            }
            _ => self.overview.ui(ui, snapshot, actions),
        }
    }

    fn wish(&self) -> Wish {
        Wish {
            run: self.run,
            view: self.triples.view.clone(),
            // Rounded, so that scrolling does not ask for rows at every frame.
            top: self.triples.top() / 10 * 10,
            current: self.current(),
            suggestion: self.suggestion,
            report: (self.screen == Screen::Overview).then_some(self.overview.everyone),
            verdicts: matches!(self.screen, Screen::Assertions | Screen::Cache),
        }
    }

    /// The id of the triple under the cursor.
    fn current(&self) -> Option<u32> {
        self.session.snapshot.as_ref()?.listed.get(self.triples.cursor()).copied()
    }

    fn allows(&self, group: Group) -> bool {
        match group {
            Group::Judge if self.lists_examples() => self.assertions.examples.shows_an_answer(&self.loader.loaded),
            Group::Judge if self.screen == Screen::Cache => self.cache.list().is_some_and(|it| it.row().is_some()),
            Group::Move if self.screen == Screen::Cache => self.cache.list().is_some(),
            Group::Cache => self.screen == Screen::Cache && self.cache_loader.loaded.set.is_some(),
            Group::Coverage => self.screen == Screen::Coverage,
            Group::Move if self.screen == Screen::Coverage => self.coverage.wish.tab != CoverageTab::Compare,
            Group::Ability => self.screen == Screen::Ability,
            Group::Grid => self.screen == Screen::Ability && self.ctx.memory(|memory| memory.focused().is_none()),
            Group::Move if self.screen == Screen::Ability => self.ability.has_cursor(),
            Group::Study => self.screen == Screen::Assertions && self.loader.loaded.dataset.is_some(),
            Group::Move if self.screen == Screen::Assertions => self.lists_examples(),
            Group::Judge | Group::Label => self.screen == Screen::Triples && self.current().is_some(),
            Group::Model => matches!(self.screen, Screen::Triples | Screen::Attention) && self.current().is_some(),
            Group::Move => !matches!(self.screen, Screen::Overview | Screen::Models),
            Group::Work => self.session.snapshot.is_some(),
            Group::Window => true,
        }
    }
}

impl eframe::App for Window {
    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        self.show(ui);
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        self.save_draft();
    }
}
