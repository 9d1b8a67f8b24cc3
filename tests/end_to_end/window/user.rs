//! Someone at the window, who finds things by their names and waits until each step is done.

use egui::{Event, Key, Modifiers, Role};
use egui_kittest::Harness;
use egui_kittest::kittest::{NodeT, Queryable};
use std::path::Path;
use std::time::{Duration, Instant};
use testloom::Window;

/// Only a hang takes this long.
const HANG: Duration = Duration::from_secs(120);

pub struct User(pub Harness<'static, Option<Window>>);

impl User {
    /// The settings are kept beside the workspace.
    pub fn opens(workspace: &Path) -> Self {
        let (workspace, settings) = (workspace.to_owned(), workspace.with_file_name("settings.json"));
        let mut built = false;
        let draw = move |ui: &mut egui::Ui, window: &mut Option<Window>| {
            // Fonts that are installed in one frame can be used from the next.
            match window {
                Some(window) if built => window.show(ui),
                _ => *window = Some(Window::new(ui.ctx(), &workspace, Some(settings.clone()))),
            }
            built = true;
        };
        let builder = Harness::builder().with_size([1440.0, 900.0]).allow_missing_glyphs().with_max_steps(1_000_000);
        let mut user = Self(builder.with_step_dt(1.0 / 60.0).build_ui_state(draw, None));
        user.waits();
        user
    }

    #[track_caller]
    pub fn waits_until(&mut self, done: impl Fn(&Self) -> bool) {
        let began = Instant::now();
        self.0.step();
        while !done(self) {
            assert!(began.elapsed() < HANG, "the window never got there: {:#?}", self.0);
            std::thread::sleep(Duration::from_millis(1));
            self.0.step();
        }
    }

    /// Until the window is idle in two frames running, so that all it has learnt is drawn.
    pub fn waits(&mut self) {
        let was_idle = std::cell::Cell::new(false);
        self.waits_until(|user| {
            let idle = user.0.state().as_ref().is_some_and(Window::is_idle);
            was_idle.replace(idle) && idle
        });
    }

    #[track_caller]
    pub fn clicks(&mut self, name: &str) {
        self.0.get_by_role_and_label(Role::Button, name).click();
        self.waits();
    }

    /// Presses and lets go of a key, without waiting for a frame.
    pub fn strikes(&mut self, modifiers: Modifiers, key: Key, text: Option<char>) {
        let event = |pressed| Event::Key { key, physical_key: None, pressed, repeat: false, modifiers };
        let events = [Some(event(true)), text.map(|text| Event::Text(text.into())), Some(event(false))];
        self.0.input_mut().events.extend(events.into_iter().flatten());
    }

    pub fn presses(&mut self, modifiers: Modifiers, key: Key) {
        self.strikes(modifiers, key, None);
        self.waits();
    }

    pub fn drops(&mut self, path: &Path) {
        self.0.input_mut().dropped_files.push(std::sync::Arc::new(Dropped(path.into())));
        self.waits();
    }

    pub fn commands(&mut self, key: Key) {
        self.presses(Modifiers::COMMAND, key);
    }

    /// All within one frame, faster than anyone could. A line break is Enter.
    pub fn types(&mut self, text: &str) {
        for letter in text.chars() {
            match Key::from_name(&letter.to_string()) {
                _ if letter == '\n' => self.strikes(Modifiers::NONE, Key::Enter, None),
                Some(key) => self.strikes(Modifiers::NONE, key, Some(letter)),
                None => self.0.input_mut().events.push(Event::Text(letter.into())),
            }
        }
        self.waits();
    }

    #[track_caller]
    pub fn follows(&mut self, link: &str) {
        self.0.get_by_role_and_label(Role::Link, link).click();
        self.waits();
    }

    #[track_caller]
    pub fn fills(&mut self, field: &str, text: &str) {
        self.0.get_by_role_and_label(Role::TextInput, field).focus();
        self.waits();
        self.types(text);
    }

    #[track_caller]
    pub fn sets(&mut self, number: &str, text: &str) {
        self.0.get_by_role_and_label(Role::SpinButton, number).focus();
        self.waits();
        self.types(text);
    }

    /// Opens a plot's mark by keyboard.
    #[track_caller]
    pub fn picks(&mut self, plot: &str, mark: usize) {
        self.0.get_by_role_and_label(Role::Figure, plot).focus();
        self.waits();
        (0..mark).for_each(|_| self.presses(Modifiers::NONE, Key::ArrowRight));
        self.types("\n");
    }

    /// Runs an action from the palette.
    pub fn asks_for(&mut self, action: &str) {
        self.commands(Key::K);
        self.types(&format!("{action}\n"));
    }

    pub fn sees(&self, text: &str) -> bool {
        self.0.query_all_by_label_contains(text).next().is_some()
    }

    /// The visible rows of a table.
    pub fn rows(&self) -> Vec<String> {
        self.0.query_all_by_role(Role::Row).filter_map(|row| row.accesskit_node().label()).collect()
    }
}

#[derive(Debug)]
struct Dropped(std::path::PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        std::fs::read(&self.0).map_err(|error| error.to_string())
    }
}
