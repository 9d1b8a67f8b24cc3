//! The `model` commands. They use no workspace.

pub use super::model_flags::ModelFlags;

use super::terminal::aligned;
use super::{Terminal, model_run};
use crate::engine::model::{ENDPOINT_PREFIX, Endpoint, catalogue, hub};
use crate::engine::report::size;
use crate::engine::report::table::{Column, Table, Type, row};
use anyhow::Result;
use serde_json::json;

#[derive(clap::Subcommand)]
pub enum Model {
    /// Write text with a model
    Generate(Box<super::model_generate::Generate>),
    /// Turn texts into vectors
    Embed(model_run::Embed),
    /// Score pairs of texts with a cross-encoder
    Score(model_run::Score),
    /// List the suggested models and those that are downloaded
    List {
        /// List the models of this OpenAI-compatible server instead, which tests the connection
        #[arg(long, value_name = "URL")]
        endpoint: Option<String>,
        /// The environment variable that holds the server's key; '' sends none
        #[arg(long, value_name = "NAME", default_value_t = Endpoint::default().key_variable, requires = "endpoint")]
        key_variable: String,
    },
    /// Download a model from the Hugging Face hub, or resume or update one
    Download {
        /// Its id on the hub, such as google-t5/t5-small
        id: String,
        /// Only say how much there is to download
        #[arg(long)]
        dry_run: bool,
    },
    /// Delete a downloaded model from the cache, which Python's tools share
    Remove {
        /// Its id, from `testloom model list`
        id: String,
    },
}

impl Model {
    pub fn run(self, terminal: Terminal) -> Result<()> {
        match self {
            Self::Generate(command) => command.run(terminal),
            Self::Embed(command) => command.run(terminal),
            Self::Score(command) => command.run(terminal),
            Self::List { endpoint: None, .. } => list(terminal),
            Self::List { endpoint: Some(url), key_variable } => {
                let names = Endpoint { url, key_variable, ..Endpoint::default() }.models()?;
                let ids: Vec<_> = names.iter().map(|name| format!("{ENDPOINT_PREFIX}{name}")).collect();
                let models: Vec<_> = ids.iter().map(|id| json!({ "id": id })).collect();
                let text = if ids.is_empty() { "The server has no models.".into() } else { ids.join("\n") };
                terminal.print(&json!({ "models": models }), &text)
            }
            Self::Download { id, dry_run: true } => {
                let bytes = hub::size(&id)?;
                let text = format!("{id} has {} to download.", size(bytes));
                terminal.print(&json!({ "id": id, "missing_bytes": bytes }), &text)
            }
            Self::Download { id, dry_run: false } => {
                terminal.with_progress(|progress| hub::download(&id, progress))?;
                let (bytes, cache) = (on_disk(&id), hub::cache_folder());
                let text = format!("{id} is in {}, and takes {}.", cache.display(), size(bytes));
                terminal.print(&json!({ "id": id, "bytes": bytes, "cache": cache.to_string_lossy() }), &text)
            }
            Self::Remove { id } => {
                let bytes = on_disk(&id);
                hub::remove(&id)?;
                terminal.print(&json!({ "id": id, "bytes": bytes }), &format!("Removed {id} ({}).", size(bytes)))
            }
        }
    }
}

fn on_disk(id: &str) -> u64 {
    hub::cached().iter().find(|model| model.id == id).map_or(0, |model| model.bytes)
}

fn list(terminal: Terminal) -> Result<()> {
    const COLUMNS: &[Column] = &[
        ("model", Type::Text),
        ("role", Type::Text),
        ("size", Type::Real),
        ("state", Type::Text),
        ("licence", Type::Text),
        ("about", Type::Text),
    ];
    let (cached, entries, cache) = (hub::cached(), catalogue::entries(), hub::cache_folder());
    let others = cached.iter().map(|model| &model.id).filter(|id| entries.iter().all(|entry| entry.id != **id));
    let (mut objects, mut rows) = (Vec::new(), Vec::new());
    for id in entries.iter().map(|entry| &entry.id).chain(others) {
        let (entry, here) = (entries.iter().find(|entry| entry.id == *id), cached.iter().find(|model| model.id == *id));
        let (licence, about) = (entry.map(|entry| &entry.licence), entry.map(|entry| &entry.about));
        let (role, default) = (entry.map(|entry| entry.role.to_string()), entry.is_some_and(|entry| entry.default));
        let (bytes, cached_bytes) = (entry.map(|entry| entry.bytes), here.map_or(0, |model| model.bytes));
        objects.push(json!({
            "id": id, "role": role, "default": default, "bytes": bytes, "licence": licence, "about": about,
            "downloaded": here.is_some_and(|model| model.complete), "cached_bytes": cached_bytes,
        }));
        let role = role.map(|role| if default { role + " (default)" } else { role });
        let state = here.map(|model| if model.complete { "downloaded" } else { "partial" });
        rows.push(row![id, role, size(bytes.unwrap_or(cached_bytes)), state, licence, about]);
    }
    let total = size(cached.iter().map(|model| model.bytes).sum());
    let text =
        format!("{}\n\n{total} in {}", aligned(&Table { columns: COLUMNS, rows }, COLUMNS.len()), cache.display());
    terminal.print(&json!({ "models": objects, "cache": cache.to_string_lossy() }), &text)
}
