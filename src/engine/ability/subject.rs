//! The classes that models are asked to test, with their metrics.

use super::suite::Target;
use crate::engine::Result;
use crate::engine::error::refuse;
use crate::engine::java::index::{ClassId, Index};
use crate::engine::java::simple_name;
use crate::engine::metrics::{self, Sources};
use crate::engine::mining::is_test_file;
use crate::engine::progress::Progress;
use crate::engine::report::table::{Cell, Type, row};
use crate::engine::runner::build::Origin;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// CK's table begins with the file, the class and its type. The rest are numbers.
const NAMES: usize = 3;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Subject {
    /// Qualified, with dots.
    pub class: String,
    /// As the JVM and CK write it, with `$` before a nested class.
    pub binary_name: String,
    pub path: String,
    /// Of its file.
    pub hash: String,
    /// CK's `type`.
    pub kind: String,
    /// CK's numbers, in its order.
    pub metrics: Vec<Option<f64>>,
    /// Its method whose name begins with `repOK`.
    pub invariant: Option<String>,
}

/// The places of the numbers that measure something. `modifiers` is a set of flags.
fn quantities() -> impl Iterator<Item = (usize, &'static str)> {
    metrics::CLASSES[NAMES..].iter().map(|column| column.0).enumerate().filter(|(_, name)| *name != "modifiers")
}

impl Subject {
    /// The same in any run that tests the same source.
    pub fn key(&self) -> String {
        format!("{} {}", self.class, self.hash)
    }

    pub fn simple_name(&self) -> &str {
        simple_name(&self.binary_name)
    }

    /// The names of [`Self::values`].
    pub fn metric_names() -> Vec<String> {
        quantities().map(|(_, name)| name.into()).collect()
    }

    pub fn values(&self) -> Vec<Option<f64>> {
        quantities().map(|(at, _)| self.metrics.get(at).copied().flatten()).collect()
    }

    /// Its row of CK's table.
    pub fn row(&self) -> Vec<Cell> {
        let numbers = metrics::CLASSES[NAMES..].iter().zip(&self.metrics).map(|((_, kind), value)| match kind {
            Type::Integer => value.map(|value| value as i64).into(),
            _ => Cell::from(*value),
        });
        row![&self.path, &self.binary_name, &self.kind].into_iter().chain(numbers).collect()
    }
}

pub(super) struct Chosen {
    pub subject: Subject,
    pub source: String,
    pub target: Target,
}

/// A project's production code, and the classes that were chosen of it.
pub(super) struct Subjects {
    pub sources: Sources,
    pub chosen: Vec<Chosen>,
}

impl Subjects {
    /// Tests are left out of the project, so that they raise no class's fan-in.
    pub fn find(origin: &Origin, names: &[String], progress: &Progress) -> Result<Self> {
        let progress = &progress.part(0.0);
        progress.set_activity(&format!("Measuring {}", origin.name()));
        let mut sources = Sources::of_project(origin, progress)?;
        sources.units.retain(|unit| !is_test_file(unit));
        let index = sources.index()?;
        let classes = metrics::choose(&index, names, None)?;
        if classes.is_empty() {
            refuse!("{} has no production class with code to test", origin.name());
        }
        let measured = metrics::measure(&index, progress)?.classes.rows;
        let rows: FxHashMap<_, _> =
            measured.iter().map(|row| ((row[0].to_string(), row[1].to_string()), row)).collect();
        let chosen = classes.into_iter().map(|class| {
            let mut chosen = describe(&index, class);
            if let Some(row) = rows.get(&(chosen.subject.path.clone(), chosen.subject.binary_name.clone())) {
                chosen.subject.kind = row[2].to_string();
                chosen.subject.metrics = row[NAMES..].iter().map(|cell| cell.to_string().parse().ok()).collect();
            }
            chosen
        });
        let chosen = chosen.collect();
        drop(index);
        Ok(Self { sources, chosen })
    }
}

fn describe(index: &Index, id: ClassId) -> Chosen {
    let class = index.class(id);
    let (unit, mut names) =
        (class.unit, index.enclosing(id).map(|it| index.class(it).decl.name.clone()).collect::<Vec<_>>());
    names.reverse();
    let callable = class.decl.methods.iter().filter(|it| it.params.is_empty() && !it.modifiers.is_private);
    let checks = callable.map(|it| &it.name).filter(|name| name.to_lowercase().starts_with("repok"));
    let subject = Subject {
        class: class.name.clone(),
        binary_name: format!("{}.{}", unit.package, names.join("$")).trim_start_matches('.').into(),
        path: unit.path.clone(),
        hash: blake3::hash(unit.text.as_bytes()).to_hex()[..16].into(),
        // The paper's structures have several, of which this one calls the others.
        invariant: checks.min_by_key(|name| (!name.ends_with("complete"), name.len())).cloned(),
        ..Subject::default()
    };
    let own = unit.imports.iter().filter(|it| !it.is_static && !it.wildcard).map(|it| it.path.clone());
    let imports = own.chain(class.outer.map(|_| class.name.clone())).collect();
    let target = Target { package: unit.package.clone(), names, imports, ..Target::default() };
    Chosen { subject, source: unit.text.clone(), target }
}
