//! The only place that starts other people's code. See `docs/runner.md`.

pub mod build;
pub mod jdk;
pub mod protocol;
pub(crate) mod python;
pub mod sandbox;
pub mod tools;

mod channel;
mod jvm;
mod outcome;
mod pool;
mod process;
mod settings;
mod worker;

pub use channel::Channel;
pub use outcome::{Outcome, Report};
pub use pool::Runner;
pub use settings::{Permission, Settings};
pub use worker::{OWN_TIME, Worker};

use super::Result;
use super::error::refuse;
use std::path::PathBuf;

pub const CACHE_VARIABLE: &str = "TESTLOOM_CACHE";

/// Where tools, the worker and built copies of projects are kept. Any of it can be deleted.
pub fn cache_folder() -> Result<PathBuf> {
    let usual = || directories::ProjectDirs::from("", "", "testloom").map(|folders| folders.cache_dir().into());
    match variable(CACHE_VARIABLE).or_else(usual) {
        Some(folder) => Ok(std::path::absolute(folder)?),
        None => refuse!("there is no home folder to keep builds in; set {CACHE_VARIABLE} to a folder"),
    }
}

/// A relative entry of the path is passed over, since it would let a project supply the program.
fn on_the_path(name: &std::path::Path) -> Option<PathBuf> {
    std::env::split_paths(&std::env::var_os("PATH")?)
        .map(|it| it.join(name))
        .find(|it| it.is_absolute() && it.is_file())
}

fn variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(Into::into)
}
