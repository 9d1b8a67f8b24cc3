//! A study's prompts, as Jinja templates that a user can edit. Each is a file in a folder.

use crate::engine::error::refuse;
use crate::engine::report::{read, write_atomically};
use crate::engine::{Error, Result};
use minijinja::syntax::SyntaxConfig;
use minijinja::{Environment, UndefinedBehavior, Value};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fmt::{Debug, Display};
use std::path::{Path, PathBuf};
use strum::VariantArray;

/// One of the things that a study asks of a model. Its name is that of its file.
pub trait Task: Copy + Ord + Debug + Display + VariantArray {
    /// The command that writes the templates for editing.
    const COMMAND: &str;

    fn usual(self) -> &'static str;

    /// Values of the kinds that its template is given.
    fn example(self) -> Value;

    /// Refuses a template that could not make a prompt.
    fn check(self, templates: &Templates<Self>) -> Result<()>;

    /// Fills in a template, or a part of one. The values are only ever data.
    fn fill(self, template: &str, values: &Value) -> Result<String> {
        let fill = || {
            let mut environment = Environment::new();
            environment.set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()?);
            environment.set_undefined_behavior(UndefinedBehavior::Strict);
            environment.render_str(template, values.clone())
        };
        fill().map(|text| text.trim().to_owned()).or_else(|error| {
            let names: Vec<_> = self.example().try_iter().into_iter().flatten().map(|it| it.to_string()).collect();
            refuse!("the template {self}.txt is wrong: {error}; its variables are {}", names.join(", "))
        })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Templates<T: Ord>(pub BTreeMap<T, String>);

impl<T: Task> Default for Templates<T> {
    fn default() -> Self {
        Self::of(T::usual)
    }
}

fn file(task: impl Task, folder: &Path) -> PathBuf {
    folder.join(format!("{task}.txt"))
}

impl<T: Task> Templates<T> {
    pub fn of(text: impl Fn(T) -> &'static str) -> Self {
        Self(T::VARIANTS.iter().map(|&task| (task, text(task).into())).collect())
    }

    pub fn template(&self, task: T) -> &str {
        self.0.get(&task).map_or(task.usual(), |template| template)
    }

    /// Where edited templates are kept, so that a command can name them. Each version has a folder of its own.
    pub fn folder_beside(&self, usual: &Self, workspace: &Path) -> Option<PathBuf> {
        let version = || blake3::hash(format!("{:?}", self.0).as_bytes()).to_hex();
        (self != usual).then(|| workspace.with_extension("prompts").join(&version()[..8]))
    }

    /// Writes the templates for editing, and gives their files.
    pub fn write(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        let files: Vec<_> = T::VARIANTS.iter().map(|&task| file(task, folder)).collect();
        if let Some(file) = files.iter().find(|file| file.exists()) {
            refuse!("{} exists, and may hold your edits; name another folder", file.display());
        }
        std::fs::create_dir_all(folder).map_err(Error::at(folder))?;
        for (task, file) in T::VARIANTS.iter().zip(&files) {
            write_atomically(file, |out| Ok(out.write_all(self.template(*task).as_bytes())?))?;
        }
        Ok(files)
    }

    /// Becomes the templates in `folder`, after writing these there if they were edited in the window.
    pub fn settle(&mut self, folder: Option<&mut PathBuf>, usual: Self) -> Result<()> {
        if let Some(folder) = folder {
            *folder = std::path::absolute(&*folder).map_err(Error::at(folder))?;
            if *self != usual && !folder.exists() {
                self.check()?;
                self.write(folder)?;
            }
            *self = usual.overlaid(folder)?;
        }
        self.check()
    }

    fn overlaid(mut self, folder: &Path) -> Result<Self> {
        let found: Vec<_> = T::VARIANTS.iter().filter(|&&task| file(task, folder).exists()).collect();
        if found.is_empty() {
            let (first, command) = (T::VARIANTS[0], T::COMMAND);
            refuse!("{} holds no template, such as {first}.txt; `testloom {command}` writes them", folder.display());
        }
        for &task in found {
            self.0.insert(task, read::lines(&file(task, folder), None)?.0.join("\n"));
        }
        Ok(self)
    }

    fn check(&self) -> Result<()> {
        T::VARIANTS.iter().try_for_each(|task| task.check(self))
    }
}
