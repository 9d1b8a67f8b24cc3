//! The model that a user asks for, as a run records it, and the way from there to a loaded model.

use super::endpoint::{PREFIX, Remote};
use super::local::train::Start;
use super::local::{Checkpoint, LocalEmbedder, LocalGenerator, LocalScorer};
use super::{DeviceChoice, Embedder, Endpoint, Generator, PairScorer, Precision, hub};
use crate::engine::error::refuse;
use crate::engine::progress::Progress;
use crate::engine::run::flag;
use crate::engine::{Error, Result};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ModelChoice {
    /// A hub id, a folder, a .gguf file, or `openai:NAME`.
    pub model: String,
    pub device: DeviceChoice,
    pub precision: Precision,
    /// Only for `openai:NAME`.
    pub endpoint: Endpoint,
}

enum Source<'a> {
    Hub(&'a str),
    Path(PathBuf),
    Endpoint(&'a str),
}

impl ModelChoice {
    pub fn is_remote(&self) -> bool {
        self.model.trim().starts_with(PREFIX)
    }

    /// Its id, if it is a model of the hub.
    pub fn hub_id(&self) -> Option<&str> {
        if let Ok(Source::Hub(id)) = self.source() { Some(id) } else { None }
    }

    /// The model's name without its owner, folder or prefix.
    pub fn short_name(&self) -> String {
        let name = self.model.trim_start_matches(PREFIX);
        name.rsplit(['/', '\\']).find(|part| !part.is_empty()).unwrap_or(name).into()
    }

    /// The flags that make this choice.
    pub fn arguments(&self) -> Vec<String> {
        let mut arguments = flag("model", Some(&self.model));
        if self.is_remote() {
            arguments.extend(self.endpoint.arguments());
        } else {
            arguments.extend(flag("device", Some(self.device).filter(|&device| device != DeviceChoice::Auto)));
            arguments.extend(flag("precision", Some(self.precision).filter(|&chosen| chosen != Precision::Auto)));
        }
        arguments
    }

    /// Checks the choice, makes a path absolute, and clears the settings that do not apply.
    pub fn settle(&mut self) -> Result<()> {
        self.model = match self.source()? {
            Source::Hub(id) => id.into(),
            Source::Endpoint(name) => format!("{PREFIX}{name}"),
            Source::Path(path) => match path.into_os_string().into_string() {
                Ok(path) => path,
                Err(path) => refuse!("the path {} is not Unicode; move the model to one that is", path.display()),
            },
        };
        if self.is_remote() {
            (self.device, self.precision) = Default::default();
            return self.endpoint.settle();
        }
        self.endpoint = Endpoint::default();
        Ok(())
    }

    /// Downloads a model of the hub that is not in the cache. Nothing else here downloads.
    pub fn fetch(&self, progress: &Progress) -> Result<()> {
        match self.source()? {
            Source::Hub(id) => hub::ensure(id, progress),
            Source::Path(_) | Source::Endpoint(_) => Ok(()),
        }
    }

    pub fn generator(&self, progress: &Progress) -> Result<Box<dyn Generator>> {
        Ok(match self.source()? {
            Source::Endpoint(name) => Box::new(Remote::new(name, &self.endpoint)?),
            _ => Box::new(LocalGenerator::load(&self.checkpoint(self.precision, progress)?)?),
        })
    }

    pub fn embedder(&self, progress: &Progress) -> Result<Box<dyn Embedder>> {
        Ok(match self.source()? {
            Source::Endpoint(name) => Box::new(Remote::new(name, &self.endpoint)?),
            _ => Box::new(LocalEmbedder::load(&self.checkpoint(self.precision, progress)?)?),
        })
    }

    pub fn scorer(&self, progress: &Progress) -> Result<Box<dyn PairScorer>> {
        match self.source()? {
            Source::Endpoint(_) => refuse!("an endpoint cannot score pairs; use a local cross-encoder"),
            _ => Ok(Box::new(LocalScorer::load(&self.checkpoint(self.precision, progress)?)?)),
        }
    }

    /// The model, ready to be fine-tuned in f32. Each of `markers` becomes one token.
    pub fn start(&self, markers: &[&str], seed: u64, progress: &Progress) -> Result<Start> {
        Start::load(&self.checkpoint(Precision::F32, progress)?, markers, seed)
    }

    /// When a model on disk was last written, which tells cheaply that it is no longer the one loaded.
    pub fn modified(&self) -> Option<std::time::SystemTime> {
        let Ok(Source::Path(path)) = self.source() else { return None };
        let entries = path.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        entries.chain([path.clone()]).filter_map(|file| file.metadata().ok()?.modified().ok()).max()
    }

    fn checkpoint<'a>(&'a self, precision: Precision, progress: &'a Progress) -> Result<Checkpoint<'a>> {
        let (path, revision) = match self.source()? {
            Source::Endpoint(_) => refuse!("a model behind an endpoint has no files here; name a hub id or a folder"),
            Source::Hub(id) => hub::find(id).map(|snapshot| (snapshot.folder, snapshot.commit)),
            Source::Path(path) => hash_weights(&path, progress).map(|hash| (path, hash)),
        }?;
        Checkpoint::open(self.model.trim(), &path, revision, self.device, precision, progress)
    }

    /// A folder comes before a hub id of the same spelling, as it does in `transformers`.
    fn source(&self) -> Result<Source<'_>> {
        let model = self.model.trim();
        let path = hub::expand(model.as_ref());
        match model.strip_prefix(PREFIX).map(str::trim) {
            Some("") => refuse!("name the endpoint's model after the colon, as in {PREFIX}NAME"),
            Some(name) => Ok(Source::Endpoint(name)),
            None if model.is_empty() => refuse!("choose a model; `testloom model list` suggests some"),
            None if path.is_file() && !is_gguf(&path) => {
                refuse!("{model} is not a .gguf file; for any other kind of model, name its folder")
            }
            None if path.exists() => Ok(Source::Path(std::path::absolute(&path).map_err(Error::at(&path))?)),
            None if hub::is_id(model) && !is_gguf(&path) => Ok(Source::Hub(model)),
            // An address may hold a password, so it is not repeated.
            None if model.contains("://") => {
                refuse!("a model is not named by an address; give its hub id, or {PREFIX}NAME and an endpoint")
            }
            None => refuse!("{model} does not exist; name a folder, a .gguf file, a hub id or {PREFIX}NAME"),
        }
    }
}

fn is_gguf(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gguf"))
}

/// Stands in for a commit: it changes when the weights do, wherever they are moved.
fn hash_weights(path: &Path, progress: &Progress) -> Result<String> {
    let is_weights = |file: &PathBuf| {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        !name.starts_with('.') && (name.ends_with(".safetensors") || name.starts_with("pytorch_model") || is_gguf(file))
    };
    let mut files = vec![path.to_owned()];
    if path.is_dir() {
        let entries = path.read_dir().map_err(Error::at(path))?.flatten();
        files = entries.map(|entry| entry.path()).filter(is_weights).filter(|file| file.is_file()).collect();
        files.sort();
    }
    progress.set_activity(&format!("Reading {}", path.display()));
    let mut hasher = blake3::Hasher::new();
    files.iter().try_for_each(|file| hub::read_through(file, progress, |bytes| _ = hasher.update(bytes)))?;
    Ok(hasher.finalize().to_hex().to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn named(model: &str) -> ModelChoice {
        ModelChoice { model: model.into(), ..ModelChoice::default() }
    }

    #[test]
    fn settling_makes_a_path_absolute_and_forgets_an_unused_endpoint() {
        let mut choice = named("models");
        choice.endpoint.url = "http://me:secret@localhost".into();
        choice.settle().unwrap();
        assert_eq!(choice, named(std::path::absolute("models").unwrap().to_str().unwrap()));
    }

    #[test]
    fn loading_says_how_to_get_a_missing_model() {
        let error = named("nobody/nothing").generator(&Progress::default()).err().unwrap();
        assert!(error.to_string().ends_with("testloom model download nobody/nothing"), "{error}");
    }

    #[test]
    fn the_revision_of_a_folder_follows_its_weights_alone() {
        let folder = tempfile::tempdir().unwrap();
        let after = |name: &str, contents: &str| {
            std::fs::write(folder.path().join(name), contents).unwrap();
            hash_weights(folder.path(), &Progress::default()).unwrap()
        };
        let first = after("model.safetensors", "1");
        assert_eq!(after("README.md", "notes"), first);
        assert_ne!(after("model.safetensors", "2"), first);
    }
}
