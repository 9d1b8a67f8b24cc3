//! A replication package: a folder with a workspace's data, labels, tables and figures, and a script that makes them
//! again. See `docs/replication.md`.

mod inputs;
mod outputs;
mod readme;
mod script;

use super::error::refuse;
use super::export::{Export, TableName};
use super::merge::{self, Source};
use super::progress::Progress;
use super::provenance::Used;
use super::report::table::{Column, Format, Table, Type::*, row};
use super::report::{DRAFT_PREFIX, count, write_with_folders};
use super::run::{Request, switch};
use super::store::runs::Run;
use super::store::{Workspace, json};
use super::{Error, Result};
use inputs::Inputs;
use serde::Serialize;
use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};

const WORKSPACE: &str = "data/workspace.db";
const MODELS: &[Column] =
    &[("run", Integer), ("model", Text), ("revision", Text), ("device", Text), ("precision", Text)];

#[derive(Clone, Debug)]
pub struct Package {
    /// New or empty.
    pub folder: PathBuf,
    /// Copy the projects and files that the runs read.
    pub inputs: bool,
}

#[derive(Debug, Default, Serialize)]
pub struct Packed {
    pub folder: String,
    pub runs: usize,
    pub tables: usize,
    /// Those of the tables that the script has to give again, byte for byte.
    pub exact_tables: usize,
    pub figures: usize,
    pub warnings: Vec<String>,
}

impl Packed {
    pub fn message(&self) -> String {
        format!(
            "Wrote {} and {} of {} to {}.\nIts {} makes them again, and checks the {} whose runs are deterministic.",
            count(self.tables, "table"),
            count(self.figures, "figure"),
            count(self.runs, "run"),
            self.folder,
            script::NAME,
            count(self.exact_tables, "table"),
        )
    }
}

/// A run, as the script repeats it.
struct Step {
    run: Run,
    /// With paths within the package.
    request: Request,
    models: Vec<Used>,
    /// Why it may give other rows the next time.
    doubt: Option<&'static str>,
    /// The doubt is its own, and does not come from what it reads.
    is_uncertain: bool,
}

impl Package {
    pub fn arguments(&self) -> Vec<String> {
        [vec!["package".into(), self.folder.to_string_lossy().into()], switch("no-inputs", !self.inputs)].concat()
    }

    /// The folder appears whole, or not at all.
    pub fn write(&self, workspace: &Workspace, progress: &Progress) -> Result<Packed> {
        let folder = self
            .folder
            .canonicalize()
            .or_else(|_| std::path::absolute(&self.folder))
            .map_err(Error::at(&self.folder))?;
        if folder.exists() && !folder.read_dir().is_ok_and(|mut entries| entries.next().is_none()) {
            refuse!("{} is there already; name a new or empty folder", folder.display());
        }
        // The labels that an import brought are in the log, so the script needs no file of them.
        let source = Source::trusted(workspace)?.only(|run| run.kind != "import");
        let parent = folder.parent().unwrap_or(&folder);
        let draft =
            fs::create_dir_all(parent).and_then(|()| tempfile::Builder::new().prefix(DRAFT_PREFIX).tempdir_in(parent));
        let draft = draft.map_err(Error::at(parent))?;
        let root = draft.path().join("package");
        let packed = self.fill(&root, source, workspace.path(), progress)?;
        _ = fs::remove_dir(&folder);
        fs::rename(&root, &folder).map_err(Error::at(&folder))?;
        Ok(Packed { folder: folder.to_string_lossy().into(), ..packed })
    }

    fn fill(&self, root: &Path, source: Source, original: &Path, progress: &Progress) -> Result<Packed> {
        fs::create_dir_all(root.join("data")).map_err(Error::at(root))?;
        // Merging numbers the finished runs from 1, as the script's workspace will.
        let workspace = &Workspace::open(&root.join(WORKSPACE))?;
        let merged = merge::merge(workspace, &[source], &progress.part(0.2))?;
        if merged.runs.is_empty() {
            refuse!("{} has no finished run to package", original.display());
        }
        let runs: Vec<_> = workspace.runs()?.into_iter().rev().collect();
        let mut inputs = Inputs::new(root, original, self.inputs, &runs, progress);
        let (mut steps, first_label) = (Vec::new(), workspace.label_log(0)?.iter().map(|it| it.1.time).min());
        for run in runs {
            let (request, models) = (inputs.relocated(&run)?, models(workspace, &run)?);
            let own = doubt(&request, &models);
            let doubt = own.or(unknown_labels(&run, &request, first_label));
            steps.push(Step { run, request, models, doubt, is_uncertain: own.is_some() });
        }
        spread_doubt(&mut steps);
        progress.advance(0.2);
        let outputs = outputs::write(workspace, &steps, &inputs, root, &progress.part(0.6))?;

        for (table, name) in [(TableName::Labels, "labels/labels.csv"), (TableName::LabelHistory, "labels/history.csv")]
        {
            save(root, name, |out| Export { table, ..Export::default() }.write(workspace, &progress.part(0.0), out))?;
        }
        let used = steps.iter().flat_map(|step| step.models.iter().map(|it| (step.run.id, it)));
        let rows = used.map(|(run, it)| row![run, &it.name, &it.revision, &it.device, &it.precision]).collect();
        save(root, "models.csv", |out| Table { columns: MODELS, rows }.write(Format::Csv, false, out))?;
        let script = script::text(workspace, &steps, &inputs, &outputs)?;
        save(root, script::NAME, |out| Ok(out.write_all(script.as_bytes())?))?;
        #[cfg(unix)]
        fs::set_permissions(root.join(script::NAME), std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
        save(root, "README.md", |out| Ok(out.write_all(readme::text(&steps, &inputs).as_bytes())?))?;

        let tables = || outputs.iter().flat_map(|it| it.tables.iter().map(|_| it.is_exact));
        Ok(Packed {
            runs: steps.len(),
            tables: tables().count(),
            exact_tables: tables().filter(|&is_exact| is_exact).count(),
            figures: outputs.iter().map(|it| it.figures.len()).sum(),
            warnings: [merged.warnings, inputs.warnings].concat(),
            ..Packed::default()
        })
    }
}

fn save<T>(root: &Path, name: &str, write: impl FnOnce(&mut (dyn std::io::Write + Send)) -> Result<T>) -> Result<T> {
    write_with_folders(&root.join(name), write)
}

fn models(workspace: &Workspace, run: &Run) -> Result<Vec<Used>> {
    let sql = "SELECT model FROM suggestions WHERE run = ?1 UNION SELECT base FROM trainings WHERE run = ?1
               UNION SELECT facts FROM generators WHERE run = ?1 UNION SELECT facts FROM replays WHERE run = ?1";
    let records: Vec<Value> = workspace.rows(sql, [run.id], |row| json(row, 0))?;
    let mut models: Vec<_> = records.iter().chain([&run.outcome]).flat_map(Used::all_in).collect();
    models.sort();
    models.dedup_by(|a, b| (&a.name, &a.revision) == (&b.name, &b.revision));
    Ok(models)
}

fn doubt(request: &Request, models: &[Used]) -> Option<&'static str> {
    match request {
        Request::ServerReplay(_) => Some("it asks a real cache"),
        Request::Search(it) if it.recipe.seconds.is_some() || it.recipe.executions.is_none() => {
            Some("its budget is time")
        }
        Request::Search(it) if it.recipe.model.is_some() => Some("its hints arrive when the model is done"),
        Request::Route(_) => Some("its choices may rest on measured times"),
        _ if request.arguments().iter().any(|it| it == "--endpoint") => Some("it asks a model behind an endpoint"),
        _ if models.iter().any(|it| !it.device.is_empty() && !it.is_on_cpu()) => Some("it ran on a GPU"),
        _ => None,
    }
}

/// The script can only guess those by their times.
fn unknown_labels(run: &Run, request: &Request, first_label: Option<i64>) -> Option<&'static str> {
    let reads_labels = match request {
        Request::Sample(sample) => sample.filter.follows_labels(),
        other => other.mined().is_some(),
    };
    (reads_labels && run.labels.is_none() && first_label.is_some_and(|time| time <= run.started))
        .then_some("which labels it saw is not recorded")
}

/// What is made of a doubtful run's results is doubtful too.
fn spread_doubt(steps: &mut [Step]) {
    for at in 0..steps.len() {
        let (earlier, [step, ..]) = steps.split_at_mut(at) else { continue };
        let (request, dataset) = (&step.run.request, step.run.dataset());
        let set = request["set"].as_str().or(request["source"]["set"].as_str());
        let uses_answers = step.run.kind == "verify" || request["from"].is_string();
        let is_needed = |other: &Run| match &*other.kind {
            "generate" | "negatives" => set.is_some() && other.outcome["set"].as_str() == set,
            "dataset" => dataset.is_some() && other.outcome["dataset"].as_str() == dataset,
            _ => uses_answers && other.dataset() == dataset,
        };
        if earlier.iter().any(|other| other.doubt.is_some() && is_needed(&other.run)) {
            step.doubt = step.doubt.or(Some("it rests on a run that may differ"));
        }
    }
}
