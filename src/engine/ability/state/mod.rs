//! Object state coverage: which fields of a class a suite can reach, judged from source alone.
//!
//! The definition follows state field coverage (Molina, Aguirre and Gorla, ASE 2025).

mod cycles;
mod goals;
mod junit;
mod reach;
mod sources;
#[cfg(test)]
mod tests;
mod uses;

use crate::engine::Result;
use crate::engine::error::refuse;
use crate::engine::java::index::Index;
use crate::engine::java::parse::{Detail, STACK_BYTES, decode, parse};
use crate::engine::java::unit::Unit;
use serde::{Deserialize, Serialize};
use std::sync::{Mutex, PoisonError};
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

/// Where the search for fields starts.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, IntoStaticStr, VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Mode {
    /// Whole tests, with their set-up.
    Test,
    /// The expressions inside assertions.
    Oracle,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Goal {
    /// The qualified name of the class that declares the field.
    pub class: String,
    pub field: String,
    /// The field must be reached inside a loop or a recursive method.
    pub iterated: bool,
    pub in_test: bool,
    pub in_oracle: bool,
}

impl Goal {
    pub fn is_covered(&self, mode: Mode) -> bool {
        match mode {
            Mode::Test => self.in_test,
            Mode::Oracle => self.in_oracle,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StateCoverage {
    pub goals: Vec<Goal>,
    /// Why the answer may be partial.
    pub warning: Option<String>,
}

impl StateCoverage {
    /// The covered share of the goals. A class with no state has none.
    pub fn share(&self, mode: Mode) -> Option<f64> {
        let covered = self.goals.iter().filter(|goal| goal.is_covered(mode)).count();
        (!self.goals.is_empty()).then(|| covered as f64 / self.goals.len() as f64)
    }
}

/// A class and the sources around it, parsed once for any number of suites.
pub struct Subject {
    goals: Vec<Goal>,
    /// Beside the class's file, so that a name which several modules declare means this module's.
    suite_path: String,
    /// An index takes one slice, so a suite joins these while it is measured.
    units: Mutex<Vec<Unit>>,
}

impl Subject {
    /// Prepares the class with this qualified name. `project` needs no bodies.
    pub fn new(project: &Index, name: &str) -> Result<Self> {
        let Some(class) = project.classes().find(|&class| project.class(class).name == name) else {
            refuse!("the project has no class named {name}");
        };
        with_stack(|| {
            let (owners, goals) = goals::of(project, class);
            let with_bodies = |unit: &Unit| {
                parse(unit.path.clone(), unit.text.clone(), Detail::Bodies)
                    .or_else(|refusal| refuse!("{} cannot be read for state coverage: {refusal}", unit.path))
            };
            let units = sources::around(project, &owners).into_iter().map(with_bodies).collect::<Result<_>>()?;
            let folder = project.class(class).unit.path.rsplit_once('/').map_or("", |(folder, _)| folder);
            Ok(Self { goals, suite_path: format!("{folder}/$Suite.java"), units: Mutex::new(units) })
        })?
    }

    /// Measures the source of a test class. Broken source is no error: it gives a warning.
    pub fn measure(&self, suite: &str) -> Result<StateCoverage> {
        with_stack(|| {
            let mut goals = self.goals.clone();
            let parsed = decode(suite.as_bytes()).and_then(|text| parse(self.suite_path.clone(), text, Detail::Bodies));
            let warning = match parsed {
                Ok(suite) => {
                    let warning = suite.has_errors.then(|| "the suite has syntax errors".into());
                    let mut units = self.units.lock().unwrap_or_else(PoisonError::into_inner);
                    units.push(suite);
                    reach::cover(&Index::new(&units), units.len() - 1, &mut goals);
                    units.pop();
                    warning
                }
                Err(refusal) => Some(format!("the suite was not read: {refusal}")),
            };
            StateCoverage { goals, warning }
        })
    }
}

/// Runs `work` where the front end has room to recurse.
fn with_stack<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work)?;
        Ok(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}
