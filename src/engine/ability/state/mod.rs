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
use crate::engine::stats::share;
use serde::{Deserialize, Serialize};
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

#[derive(Clone, Debug)]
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
    fn is_covered(&self, mode: Mode) -> bool {
        match mode {
            Mode::Test => self.in_test,
            Mode::Oracle => self.in_oracle,
        }
    }
}

pub struct StateCoverage {
    pub goals: Vec<Goal>,
}

impl StateCoverage {
    /// The covered share of the goals. A class with no state has none.
    pub fn share(&self, mode: Mode) -> Option<f64> {
        share(self.goals.iter().filter(|goal| goal.is_covered(mode)).count(), self.goals.len())
    }
}

/// A class and the sources around it, parsed once for any number of suites.
pub struct Subject {
    goals: Vec<Goal>,
    /// Beside the class's file, so that a name which several modules declare means this module's.
    suite_path: String,
    /// An index takes one slice, so a suite joins these while it is measured.
    units: Vec<Unit>,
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
            Ok(Self { goals, suite_path: format!("{folder}/$Suite.java"), units })
        })?
    }

    /// Measures the source of a test class. Broken source is no error: what can be read of it counts.
    pub fn measure(&mut self, suite: &str) -> Result<StateCoverage> {
        with_stack(|| {
            let mut goals = self.goals.clone();
            let parsed = decode(suite.as_bytes()).and_then(|text| parse(self.suite_path.clone(), text, Detail::Bodies));
            if let Ok(suite) = parsed {
                self.units.push(suite);
                reach::cover(&Index::new(&self.units), self.units.len() - 1, &mut goals);
                self.units.pop();
            }
            StateCoverage { goals }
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
