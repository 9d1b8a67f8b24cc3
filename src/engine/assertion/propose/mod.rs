//! Assertions for the tests that have none, as a patch to review. See `docs/verification.md`.

mod literal;
mod patch;
mod search;

use super::ask::{self, Asking};
use super::verify::SECONDS;
use super::verify::rewrite::Edit;
use crate::engine::error::refuse;
use crate::engine::java::lexer::strip_comments;
use crate::engine::mining::silent::{self, Silent};
use crate::engine::mining::triple::PLACEHOLDER;
use crate::engine::model::ModelChoice;
use crate::engine::progress::Progress;
use crate::engine::report;
use crate::engine::report::count;
use crate::engine::report::table::{Column, Table, Type::*, row};
use crate::engine::run::{Outcome, flag};
use crate::engine::runner::build::Origin;
use crate::engine::runner::{Runner, Settings, Worker};
use crate::engine::store::{Workspace, json, to_json};
use crate::engine::{Error, Result};
use rusqlite::params;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

const ASKING: Asking = Asking { candidates: 5, temperature: None, seed: 0, max_tokens: 64, max_input: 1024 };

#[rustfmt::skip]
pub const PROPOSALS: &[Column] = &[
    ("test_class", Text), ("test_method", Text), ("assertions", Text), ("mutants", Integer),
    ("killed_without", Integer), ("killed", Integer), ("note", Text), ("test_file", Text), ("test_line", Integer),
];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ProposeRequest {
    pub origin: Origin,
    /// Its candidates are tried beside those from observed values.
    pub model: Option<ModelChoice>,
    pub output: PathBuf,
    pub settings: Settings,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Proposal {
    pub class: String,
    pub method: String,
    pub path: String,
    pub line: u32,
    pub assertions: Vec<String>,
    /// Why there is none.
    pub note: String,
    /// Of the focal method, and how many the test kills as it is and with the assertions.
    pub mutants: usize,
    pub killed_without: usize,
    pub killed: usize,
    #[serde(skip)]
    edits: Vec<Edit>,
}

impl Proposal {
    fn of(Silent { test, .. }: &Silent) -> Self {
        Self {
            class: test.class.clone(),
            method: test.name.clone(),
            path: test.path.clone(),
            line: test.line,
            ..Self::default()
        }
    }

    fn noting(self, why: &str) -> Self {
        Self { note: why.into(), ..self }
    }
}

/// Those of a run, or of the newest that finished.
pub fn table(workspace: &Workspace, run: Option<i64>) -> Result<Table> {
    let sql = "SELECT facts FROM proposals
               WHERE run = coalesce(?, (SELECT max(id) FROM runs WHERE kind = 'propose' AND status = 'done')) ORDER BY rowid";
    let rows = workspace.rows(sql, [run], |row| {
        let it: Proposal = json(row, 0)?;
        Ok(row![
            it.class,
            it.method,
            it.assertions.join("; "),
            it.mutants,
            it.killed_without,
            it.killed,
            it.note,
            it.path,
            it.line
        ])
    })?;
    Ok(Table { columns: PROPOSALS, rows })
}

impl ProposeRequest {
    pub fn arguments(&self) -> Vec<String> {
        [
            vec!["assert".into(), "propose".into(), self.origin.argument()],
            self.model.iter().flat_map(ModelChoice::arguments).collect(),
            flag("output", Some(self.output.display())),
            self.settings.arguments(),
        ]
        .concat()
    }

    pub fn settle(&mut self) -> Result<()> {
        self.origin.settle()?;
        self.output = std::path::absolute(&self.output).map_err(Error::at(&self.output))?;
        if self.output.is_dir() || !self.output.parent().is_some_and(|folder| folder.is_dir()) {
            refuse!("cannot write {}; name a file in a folder that exists", self.output.display());
        }
        if self.output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("java")) {
            refuse!("the output is a patch, and no source is changed; name a file such as assertions.patch");
        }
        self.model.iter_mut().try_for_each(ModelChoice::settle)?;
        self.settings.settle()
    }

    pub fn carry_out(&self, workspace: &Workspace, run: i64, progress: &Progress) -> Result<Outcome> {
        progress.set_activity("Looking for tests that assert nothing");
        let silent = silent::find(self.origin.folder(), progress)?;
        let (mut proposals, mut text, mut inputs) = (Vec::new(), String::new(), String::new());
        if !silent.is_empty() {
            let runner = Runner::prepare(&self.origin, &self.settings, SECONDS, workspace.path(), progress)?;
            let suggested = self.suggestions(&silent, &progress.part(0.3))?;
            (proposals, text) =
                propose(&runner, &silent, &suggested, &progress.part(if self.model.is_some() { 0.7 } else { 1.0 }))?;
            inputs = runner.fingerprint();
        }
        report::save(workspace.path(), &self.output, |out| Ok(out.write_all(text.as_bytes())?))?;
        workspace.write(|db| {
            db.execute("DELETE FROM proposals WHERE run = ?", [run])?;
            let insert =
                |it| Ok(db.execute("INSERT INTO proposals VALUES (?, ?)", params![run, to_json(it)?]).map(drop)?);
            proposals.iter().try_for_each(insert)
        })?;
        let sum = |of: fn(&Proposal) -> usize| proposals.iter().map(of).sum::<usize>();
        let (helped, assertions) = (sum(|it| (!it.assertions.is_empty()).into()), sum(|it| it.assertions.len()));
        let (mutants, without, killed) = (sum(|it| it.mutants), sum(|it| it.killed_without), sum(|it| it.killed));
        let figures = serde_json::json!({
            "silent_tests": silent.len(), "proposed": helped, "assertions": assertions, "mutants": mutants,
            "killed_without": without, "killed": killed, "file": self.output.to_string_lossy(),
        });
        let message = match silent.len() {
            0 => "Every test asserts something, so the patch is empty.".into(),
            found => format!(
                "Found {} with no assertion. {} adds {} to {helped} of them.\nOf {} of their focal methods, they killed \
                 {without} and now kill {killed}. The assertions pin what the code does, right or wrong, so read them.",
                count(found, "test"),
                self.output.display(),
                count(assertions, "assertion"),
                count(mutants, "mutant"),
            ),
        };
        Ok(Outcome { inputs, figures, message })
    }

    /// The model's candidates for the end of each test.
    fn suggestions(&self, silent: &[Silent], progress: &Progress) -> Result<Vec<Vec<String>>> {
        let Some(choice) = &self.model else { return Ok(vec![Vec::new(); silent.len()]) };
        let (model, mut all) = (super::load(choice, progress)?, Vec::new());
        for batch in silent.chunks(ask::BATCH) {
            let input = |Silent { test, focal }: &Silent| {
                let code = strip_comments(test.span.of(&test.source));
                let prefix = format!("{} {PLACEHOLDER}; }}", code.strip_suffix('}').unwrap_or(&code).trim_end());
                let (focal, summary) =
                    focal.as_ref().map_or(("", ""), |(it, summary)| (it.span.of(&it.source), summary));
                ASKING.input([&prefix, &strip_comments(focal), summary], &[], &*model)
            };
            let inputs = batch.iter().map(input).collect::<Result<Vec<_>>>()?;
            let prompts: Vec<_> = inputs.iter().map(|input| input.prompt()).collect();
            let generations = model.generate(&prompts, &ASKING.decoding(model.info()), progress, &|_, _| {})?;
            let found = inputs.iter().zip(generations).map(|(input, it)| ask::assertions(model.info(), input, it));
            all.extend(found.map(|found| found.into_iter().map(|it| it.text).collect()));
            progress.advance(batch.len() as f64 / silent.len() as f64);
        }
        Ok(all)
    }
}

/// A proposal for each test, and the patch of them all.
fn propose(
    runner: &Runner,
    silent: &[Silent],
    suggested: &[Vec<String>],
    progress: &Progress,
) -> Result<(Vec<Proposal>, String)> {
    let project = &runner.project;
    let returns =
        |it: &Silent| patch::has_returns(&std::fs::read(project.root.join(&it.test.path)).ok()?, &it.test.source);
    let module_of = |it: &Silent| project.module_of(&it.test.path).filter(|_| returns(it).is_some());
    let unrun = "its file is in no module of the build, or is not plain UTF-8 with one kind of line end";
    let mut proposals: Vec<_> = silent.iter().map(|it| Proposal::of(it).noting(unrun)).collect();
    let modules: Vec<_> = silent.iter().map(module_of).collect();
    for (number, module) in project.modules.iter().enumerate() {
        let places: Vec<_> = (0..silent.len()).filter(|&at| modules[at] == Some(number)).collect();
        let work = |worker: &mut Worker, &at: &usize| search::search(worker, &silent[at], &suggested[at]);
        runner.each((module, &places), progress, work, |&at, proposal| {
            progress.set_activity(&proposal.class);
            progress.advance(1.0 / silent.len() as f64);
            proposals[at] = proposal;
            Ok(())
        })?;
    }
    let mut pairs: Vec<_> = silent.iter().zip(&proposals).collect();
    pairs.sort_by_key(|(it, _)| &it.test.path);
    let of_file = |pairs: &[(&Silent, &Proposal)]| {
        let (first, proposals) = (pairs[0].0, pairs.iter().map(|pair| pair.1));
        patch::of_file(&first.test.path, &first.test.source, returns(first) == Some(true), proposals)
    };
    let text = pairs.chunk_by(|a, b| a.0.test.path == b.0.test.path).map(of_file).collect();
    Ok((proposals, text))
}
