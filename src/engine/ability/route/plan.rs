//! Which models to try on each class, and the record of how that went.

use crate::engine::Result;
use crate::engine::ability::pass::Ending;
use crate::engine::ability::results::Results;
use crate::engine::ability::router::{self, Policy, Router, Target};
use crate::engine::ability::subject::Subject;
use crate::engine::error::refuse;
use crate::engine::report::table::{Column, Table, Type::*, row};
use crate::engine::store::{Workspace, json, to_json};
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

#[rustfmt::skip]
pub const ROUTES: &[Column] = &[
    ("class", Text), ("models", Text), ("predicted_chance", Real), ("predicted_coverage", Real),
    ("predicted_cost", Real), ("attempts", Integer), ("ending", Text), ("model", Text), ("coverage", Real), ("file", Text),
];

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, IntoStaticStr, VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum PolicyChoice {
    /// The router if it wins on held-out subjects, and otherwise the simple policy that suits the target.
    #[default]
    Recommended,
    Router,
    Cascade,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Route {
    pub class: String,
    /// The names of the arms to try, in order.
    pub arms: Vec<String>,
    /// The chance, the coverage and the cost that are predicted for the first.
    pub predicted: Option<[f64; 3]>,
    pub attempts: usize,
    /// Of the best attempt, or of the last.
    pub ending: Option<Ending>,
    pub arm: Option<String>,
    pub coverage: Option<f64>,
    pub file: Option<String>,
}

pub struct Plan {
    /// Which policy it follows, and why.
    pub sentence: String,
    pub routes: Vec<Route>,
}

impl Plan {
    pub(super) fn of<'a>(
        results: &Results,
        (choice, target): (PolicyChoice, Target),
        subjects: impl Iterator<Item = &'a Subject>,
    ) -> Result<Self> {
        let evidence = results.evidence()?;
        let (policy, sentence) = match choice {
            PolicyChoice::Router => (Policy::Router, "The router chooses a model for each class.".into()),
            PolicyChoice::Cascade => (Policy::Cascade, "The models are tried from the cheapest up.".into()),
            PolicyChoice::Recommended => {
                let recommendation = router::evaluate(&evidence, target, 0)?.recommendation;
                (recommendation.policy, recommendation.sentence)
            }
        };
        let (router, cascade) = (Router::fit(&evidence)?, evidence.cheapest_first());
        let route = |subject: &Subject| {
            let predictions = router.predict(&subject.values());
            let arms = match policy {
                Policy::Router => vec![router::choose(&predictions, target)],
                Policy::Fixed(arm) => vec![arm],
                Policy::Cascade => cascade.clone(),
            };
            let predicted = predictions[arms[0]].map(|it| [it.chance, it.coverage, it.cost]);
            let arms = arms.into_iter().map(|arm| evidence.models[arm].clone()).collect();
            Route { class: subject.class.clone(), arms, predicted, ..Route::default() }
        };
        Ok(Self { sentence, routes: subjects.map(route).collect() })
    }
}

pub(super) fn save(workspace: &Workspace, run: i64, routes: &[Route]) -> Result<()> {
    workspace.write(|db| {
        for (subject, route) in (0_u32..).zip(routes) {
            db.execute("INSERT OR REPLACE INTO routes VALUES (?, ?, ?)", (run, subject, to_json(route)?))?;
        }
        Ok(())
    })
}

pub(super) fn stored(workspace: &Workspace, run: i64) -> Result<Vec<Route>> {
    workspace.rows("SELECT facts FROM routes WHERE run = ? ORDER BY subject", [run], |row| json(row, 0))
}

/// The routing runs that have a plan, newest first.
pub fn runs(workspace: &Workspace) -> Result<Vec<i64>> {
    workspace.rows("SELECT DISTINCT run FROM routes ORDER BY run DESC", [], |row| row.get(0))
}

/// Those of a run, or of the newest.
pub fn routes(workspace: &Workspace, run: Option<i64>) -> Result<Vec<Route>> {
    match runs(workspace)?.into_iter().find(|&it| run.is_none_or(|run| run == it)) {
        Some(run) => stored(workspace, run),
        None => refuse!("there is no such routing run; `testloom ability route` makes one"),
    }
}

pub fn table(routes: &[Route]) -> Table {
    let row = |it: &Route| {
        let [chance, coverage, cost] = it.predicted.map_or([None; 3], |figures| figures.map(Some));
        let (arms, ending) = (it.arms.join(", "), it.ending.map(|ending| ending.to_string()));
        row![&it.class, arms, chance, coverage, cost, it.attempts, ending, it.arm.clone(), it.coverage, it.file.clone()]
    };
    Table { columns: ROUTES, rows: routes.iter().map(row).collect() }
}
