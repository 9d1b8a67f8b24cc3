//! The summary ablation: one model with summaries and one without, alike in all else, and the test
//! of their difference.

use super::TrainRequest;
use crate::engine::Result;
use crate::engine::assertion::dataset::Dataset;
use crate::engine::assertion::evaluation;
use crate::engine::assertion::generator::Generator;
use crate::engine::assertion::generator::predict::{Method, PredictRequest};
use crate::engine::error::refuse;
use crate::engine::model::ModelChoice;
use crate::engine::progress::Progress;
use crate::engine::run::{Outcome, switch};
use crate::engine::store::Workspace;
use serde::{Deserialize, Serialize};

/// How much of the run's time training takes, roughly.
const TRAINING_SHARE: f64 = 0.9;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AblateRequest {
    /// Its output folder gets a folder for each of the two models, and their generators are named after it.
    pub train: TrainRequest,
    /// Ask the model as it is, without fine-tuning.
    pub prompted: bool,
    /// What the names of the two generators begin with. `settle` chooses it.
    #[serde(default)]
    pub name: String,
}

impl AblateRequest {
    pub fn arguments(&self) -> Vec<String> {
        let flags = match self.prompted {
            true => [crate::engine::run::flag("dataset", self.train.dataset.as_ref()), self.train.model.arguments()]
                .concat(),
            false => self.train.flags(),
        };
        [vec!["assert".into(), "ablate".into()], switch("prompted", self.prompted), flags].concat()
    }

    pub fn settle(&mut self, workspace: &Workspace) -> Result<()> {
        let dataset = Dataset::find(workspace, self.train.dataset.as_deref())?;
        if dataset.facts.with_summary == 0 {
            refuse!(
                "{} has no summaries, so there is nothing to leave out; build a dataset of mined triples",
                dataset.name
            );
        }
        let usual = if self.prompted {
            self.train.model.settle()?;
            self.train.dataset = Some(dataset.name.clone());
            self.train.model.short_name()
        } else {
            self.train.settle(workspace)?;
            self.train.folder().file_name().unwrap_or_default().to_string_lossy().into_owned()
        };
        let generators = Generator::all(workspace, &dataset)?;
        let taken = generators.iter().filter_map(|it| ENDINGS.iter().find_map(|ending| it.name.strip_suffix(ending)));
        let mut name = None;
        crate::engine::run::settle_name(&mut name, &usual, &taken.map(String::from).collect::<Vec<_>>(), "generator")?;
        self.name = name.unwrap_or_default();
        Ok(())
    }

    pub fn carry_out(&self, workspace: &Workspace, run: i64, progress: &Progress) -> Result<Outcome> {
        let (names, share) =
            (ENDINGS.map(|ending| format!("{}{ending}", self.name)), if self.prompted { 0.0 } else { TRAINING_SHARE });
        for (name, summary) in names.iter().zip([true, false]) {
            let mut model = self.train.model.clone();
            if !self.prompted {
                let folder = self.train.folder().join(name);
                model = ModelChoice { model: folder.to_string_lossy().into_owned(), ..model };
                let train = TrainRequest { summary, output: Some(folder), ..self.train.clone() };
                train.carry_out(workspace, run, &progress.part(share / 2.0))?;
            }
            let (dataset, name, summary) = (self.train.dataset.clone(), Some(name.clone()), Some(summary));
            let predict =
                PredictRequest { dataset, name, method: Method::Model, model, summary, ..PredictRequest::default() };
            predict.carry_out(workspace, run, &progress.part((1.0 - share) / 2.0))?;
        }
        let dataset = Dataset::find(workspace, self.train.dataset.as_deref())?;
        let comparison = evaluation::compare(workspace, &dataset, &names[0], &names[1])?;
        Ok(Outcome { inputs: dataset.hash, figures: comparison.figures(), message: comparison.message() })
    }
}

const ENDINGS: [&str; 2] = ["-with-summary", "-without-summary"];
