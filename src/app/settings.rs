//! What the window remembers between launches, in a small JSON file of the user's own.

use crate::engine::Result;
use crate::engine::assertion::suggest::SuggestRequest;
use crate::engine::report::write_with_folders;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

const MAX_RECENT: usize = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Appearance {
    #[default]
    System,
    Light,
    Dark,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub labeller: String,
    pub appearance: Appearance,
    /// Workspaces, the latest first.
    pub recent: Vec<String>,
    /// The model, and how it was last asked.
    pub suggest: SuggestRequest,
}

impl Default for Settings {
    fn default() -> Self {
        let account =
            ["USER", "USERNAME"].iter().find_map(|name| std::env::var(name).ok().filter(|it| !it.trim().is_empty()));
        Self {
            labeller: account.unwrap_or_else(|| "me".into()),
            appearance: Appearance::System,
            recent: Vec::new(),
            suggest: SuggestRequest::default(),
        }
    }
}

impl Settings {
    pub fn usual_path() -> Option<PathBuf> {
        directories::ProjectDirs::from("", "", "testloom").map(|folders| folders.config_dir().join("settings.json"))
    }

    /// Nothing here is precious, so a missing or broken file gives the defaults.
    pub fn load(path: &Path) -> Self {
        std::fs::read(path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        write_with_folders(path, |out| Ok(serde_json::to_writer_pretty(out, self).map_err(std::io::Error::from)?))
    }

    pub fn remember(&mut self, workspace: &Path) {
        self.recent.retain(|other| Path::new(other) != workspace && Path::new(other).is_file());
        self.recent.splice(0..0, workspace.to_str().map(Into::into));
        self.recent.truncate(MAX_RECENT);
    }
}
