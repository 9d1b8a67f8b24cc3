//! The runner's settings, under a fold.

use crate::app::dialogs::row;
use crate::engine::runner::Settings;
use crate::views::widgets::path_field::{PathField, Pick};
use crate::views::widgets::{fold, number, optional_number, text_field};
use egui::{DragValue, Ui};
use std::path::PathBuf;

pub struct Advanced {
    open: bool,
    jdk: PathField,
    classpath: String,
    tools: PathField,
    seconds: Option<usize>,
    mebibytes: u64,
}

impl Advanced {
    /// It starts open if it holds anything unusual.
    pub fn of(settings: &Settings) -> Self {
        let field = |path: &Option<PathBuf>| path.as_deref().map(PathField::of).unwrap_or_default();
        let mut fold = Self {
            open: false,
            jdk: field(&settings.jdk),
            classpath: std::env::join_paths(&settings.classpath).unwrap_or_default().to_string_lossy().into(),
            tools: field(&settings.tools),
            seconds: settings.seconds.map(|seconds| seconds as usize),
            mebibytes: settings.mebibytes,
        };
        fold.open = fold.settings() != Settings::default();
        fold
    }

    pub fn is_open(&self) -> bool {
        self.open
    }

    /// Unless told otherwise, each `unit` of the work is stopped after `usual` seconds.
    pub fn ui(&mut self, ui: &mut Ui, usual: u64, unit: &str) {
        if !self.fold(ui) {
            return;
        }
        row(ui, "JDK", |ui| self.jdk.ui(ui, "JDK", "That of JAVA_HOME, or the one on the path", Pick::Folder));
        row(ui, "Class path", |ui| {
            let hint = "Classes, test classes and libraries, in place of a build";
            ui.add(text_field(&mut self.classpath, hint)).accessible_name("Class path")
        });
        row(ui, "Tools", |ui| {
            self.tools.ui(ui, "Tools", "A folder with the jars, in place of downloading them", Pick::Folder)
        });
        self.limits(ui, usual, unit, "JVM");
    }

    /// Gives whether it is open.
    pub fn fold(&mut self, ui: &mut Ui) -> bool {
        fold(ui, &mut self.open)
    }

    pub fn limits(&mut self, ui: &mut Ui, usual: u64, unit: &str, process: &str) {
        row(ui, "Limits", |ui| {
            ui.horizontal(|ui| {
                optional_number(ui, &mut self.seconds, &usual.to_string(), &format!("seconds for each {unit}"));
                number(
                    ui,
                    DragValue::new(&mut self.mebibytes).range(128..=1 << 20).speed(8),
                    &format!("MiB for each {process}"),
                );
            })
        });
    }

    /// Nothing is allowed yet.
    pub fn settings(&self) -> Settings {
        Settings {
            jdk: self.jdk.path(),
            tools: self.tools.path(),
            classpath: Settings::split_classpath(self.classpath.trim().as_ref()),
            seconds: self.seconds.map(|seconds| seconds as u64),
            mebibytes: self.mebibytes,
            ..Settings::default()
        }
    }
}
