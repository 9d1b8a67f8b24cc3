//! Measuring folders, or importing CK's own tables, as a run.

use super::{Measured, Sources, import, measure, stored};
use crate::engine::error::refuse;
use crate::engine::progress::Progress;
use crate::engine::report::{count, grouped};
use crate::engine::run::{Outcome, flag};
use crate::engine::store::Workspace;
use crate::engine::{Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct MetricsRequest {
    /// Folders or Java files, which are measured as one project; or else tables that CK wrote.
    pub paths: Vec<PathBuf>,
    /// Of the tables.
    pub encoding: Option<String>,
}

/// A file that was left out, or of which only a part was read.
#[derive(Serialize)]
struct Problem {
    path: String,
    skipped: bool,
    reason: String,
}

struct Found {
    measured: Measured,
    files: usize,
    problems: Vec<Problem>,
    hash: String,
}

fn is_source(path: &Path) -> bool {
    path.is_dir() || path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("java"))
}

impl MetricsRequest {
    pub fn arguments(&self) -> Vec<String> {
        let paths = self.paths.iter().map(|path| path.to_string_lossy().into_owned()).collect();
        [vec!["metrics".into()], paths, flag("encoding", self.encoding.as_ref())].concat()
    }

    /// Makes the paths absolute, and drops those that another already covers.
    pub fn settle(&mut self) -> Result<()> {
        for path in &mut self.paths {
            *path = std::fs::canonicalize(&path).map_err(Error::at(path))?;
        }
        let sources = self.paths.iter().filter(|path| is_source(path)).count();
        if self.paths.is_empty() || (1..self.paths.len()).contains(&sources) {
            refuse!("give either folders of Java files to measure, or CK's tables to import");
        }
        if sources > 0 && self.encoding.is_some() {
            refuse!("--encoding applies to CK's tables; Java files are read as UTF-8");
        }
        self.paths.sort();
        self.paths.dedup_by(|inner, outer| inner.starts_with(outer));
        Ok(())
    }

    pub fn carry_out(&self, workspace: &Workspace, run: i64, progress: &Progress) -> Result<Outcome> {
        let measures = self.paths.iter().all(|path| is_source(path));
        let Found { measured, files, problems, hash } = if measures { self.measure(progress) } else { self.import() }?;
        stored::save(workspace, run, &measured)?;
        let (classes, methods) = (measured.classes.rows.len(), measured.methods.rows.len());
        let skipped = problems.iter().filter(|problem| problem.skipped).count();
        Ok(Outcome {
            inputs: hash,
            message: format!(
                "{} {} class{} and {} from {}{}.",
                if measures { "Measured" } else { "Imported" },
                grouped(classes),
                if classes == 1 { "" } else { "es" },
                count(methods, "method"),
                count(files, "file"),
                if skipped > 0 { format!("; {skipped} skipped") } else { String::new() },
            ),
            figures: json!({
                "classes": classes, "methods": methods, "files": files, "skipped": skipped, "problems": problems,
            }),
        })
    }

    fn measure(&self, progress: &Progress) -> Result<Found> {
        progress.set_activity("Reading the sources");
        let sources = Sources::read(&self.paths, &progress.part(0.5))?;
        if sources.units.is_empty() {
            let paths: Vec<_> = self.paths.iter().map(|path| path.to_string_lossy()).collect();
            match sources.skipped.first() {
                Some(first) => refuse!("no Java file could be read; {}: {}", first.path, first.reason),
                None => refuse!("there are no Java files under {}", paths.join(" or ")),
            }
        }
        progress.set_activity("Measuring");
        let measured = measure(&sources.index()?, &progress.part(0.5))?;
        let problem = |path: &str, skipped, reason: &str| Problem { path: path.into(), skipped, reason: reason.into() };
        let broken = sources.units.iter().filter(|unit| unit.has_errors);
        let partial = broken.map(|unit| problem(&unit.path, false, "syntax errors; the readable part was measured"));
        let problems = sources.skipped.iter().map(|it| problem(&it.path, true, &it.reason)).chain(partial).collect();
        Ok(Found { measured, files: sources.units.len(), problems, hash: sources.hash() })
    }

    fn import(&self) -> Result<Found> {
        let (mut measured, mut problems, mut hasher) = (Measured::default(), Vec::new(), blake3::Hasher::new());
        for path in &self.paths {
            let imported = import::import(path, self.encoding.as_deref(), &mut measured)?;
            hasher.update(imported.hash.as_bytes());
            if !imported.missing.is_empty() {
                let reason = format!("these columns are missing, and are left empty: {}", imported.missing.join(", "));
                problems.push(Problem { path: path.to_string_lossy().into_owned(), skipped: false, reason });
            }
        }
        Ok(Found { measured, files: self.paths.len(), problems, hash: hasher.finalize().to_hex().to_string() })
    }
}
