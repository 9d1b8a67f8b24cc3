//! The study of assertions: datasets, fine-tuning, generators and their scores, suggestions for
//! single triples, and what a model looked at.

pub mod ask;
pub mod attention;
pub mod dataset;
pub mod evaluation;
pub mod generator;
pub mod input;
pub mod propose;
pub mod stored;
pub mod suggest;
pub mod text;
pub mod tuning;
pub mod verify;

mod recipe;
mod retrieval;

use super::Result;
use super::model::{Family, Generator, ModelChoice};
use super::progress::Progress;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

/// Loads a model, or gives the one loaded last if that is the same. Only one is kept, and it is let
/// go before another is loaded.
fn load(choice: &ModelChoice, progress: &Progress) -> Result<Arc<dyn Generator>> {
    type Which = (ModelChoice, Option<SystemTime>);
    static KEPT: Mutex<Option<(Which, Arc<dyn Generator>)>> = Mutex::new(None);
    let which = (choice.clone(), choice.modified());
    let kept = || KEPT.lock().unwrap_or_else(PoisonError::into_inner);
    kept().take_if(|(other, _)| *other != which);
    if let Some((_, model)) = &*kept() {
        return Ok(model.clone());
    }
    progress.set_activity(&format!("Loading {}", choice.model));
    let model: Arc<dyn Generator> = choice.generator(progress)?.into();
    // An endpoint counts its spending, which starts anew with each run.
    if model.info().family != Family::Endpoint {
        *kept() = Some((which, model.clone()));
    }
    Ok(model)
}
