//! Suggestions and their predictions, in the workspace.

use super::input::Input;
use super::text;
use crate::engine::Result;
use crate::engine::error::refuse;
use crate::engine::model::Info;
use crate::engine::report::table::{Cell, Column, Type::*, row};
use crate::engine::review::Judgement;
use crate::engine::store::labels::Kind;
use crate::engine::store::{Workspace, json, to_json};
use rusqlite::params;

#[derive(Clone, Debug)]
pub struct Prediction {
    pub key: String,
    pub text: String,
    pub probability: Option<f64>,
    /// The model ended it, and not the limit on tokens.
    pub finished: bool,
    pub ids: Vec<u32>,
}

/// One asking of a model about one triple.
#[derive(Clone, Debug)]
pub struct Suggestion {
    pub run: i64,
    pub triple: String,
    pub with_summary: bool,
    pub model: Info,
    pub input: Input,
    pub expected: String,
    /// Whose corrections are in the input, if any are. It is empty for the majority.
    pub editor: Option<String>,
    /// Best first.
    pub predictions: Vec<Prediction>,
}

#[rustfmt::skip]
pub const PREDICTIONS: &[Column] = &[
    ("kind", Text), ("key", Text), ("triple", Text), ("rank", Integer), ("expected", Text), ("predicted", Text),
    ("exact", Boolean), ("probability", Real), ("finished", Boolean), ("verdict", Text), ("note", Text),
    ("with_summary", Boolean), ("cut", Text), ("model", Text), ("revision", Text), ("device", Text),
    ("precision", Text), ("run", Integer),
];

impl Suggestion {
    pub(super) fn save(&self, workspace: &Workspace) -> Result<()> {
        let db = workspace.db();
        let values = params![
            self.run,
            self.triple,
            self.with_summary,
            to_json(&self.model)?,
            to_json(&self.input)?,
            self.expected,
            self.editor
        ];
        let id = db.prepare_cached("INSERT INTO suggestions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)")?.insert(values)?;
        for (rank, it) in (1..).zip(&self.predictions) {
            let values = params![id, rank, it.key, it.text, it.probability, it.finished, to_json(&it.ids)?];
            db.prepare_cached("INSERT INTO predictions VALUES (?, ?, ?, ?, ?, ?, ?)")?.execute(values)?;
        }
        Ok(())
    }

    pub fn read(workspace: &Workspace, id: i64) -> Result<Self> {
        let sql = "SELECT key, text, probability, finished, ids FROM predictions WHERE suggestion = ? ORDER BY rank";
        let predictions = workspace.rows(sql, [id], |row| {
            Ok(Prediction {
                key: row.get(0)?,
                text: row.get(1)?,
                probability: row.get(2)?,
                finished: row.get(3)?,
                ids: json(row, 4)?,
            })
        })?;
        let sql = "SELECT run, triple, with_summary, model, input, expected, editor FROM suggestions WHERE id = ?";
        Ok(workspace.db().prepare_cached(sql)?.query_row([id], |row| {
            Ok(Self {
                run: row.get(0)?,
                triple: row.get(1)?,
                with_summary: row.get(2)?,
                model: json(row, 3)?,
                input: json(row, 4)?,
                expected: row.get(5)?,
                editor: row.get(6)?,
                predictions,
            })
        })?)
    }

    /// Its rows of [`PREDICTIONS`], with the verdicts of one labeller or of the majority.
    pub fn rows(&self, workspace: &Workspace, labeller: Option<&str>) -> Result<Vec<Vec<Cell>>> {
        let row = |(rank, it): (usize, &Prediction)| {
            let labels = workspace.labels_of(Kind::Prediction, &it.key)?;
            let (judgement, model) = (Judgement::of(&labels, labeller), &self.model);
            let verdict = judgement.standing.cell();
            #[rustfmt::skip]
            let row = row![
                <&str>::from(Kind::Prediction), &it.key, &self.triple, rank, &self.expected, &it.text,
                text::same(&self.expected, &it.text), it.probability, it.finished, verdict, judgement.note,
                self.with_summary, self.input.describe_cut().unwrap_or_default(), &model.name, &model.revision,
                &model.device, &model.precision, self.run,
            ];
            Ok(row)
        };
        (1..).zip(&self.predictions).map(row).collect()
    }
}

/// A triple's suggestions, the newest run's first.
pub fn of_triple(workspace: &Workspace, triple: &str) -> Result<Vec<Suggestion>> {
    let sql = "SELECT id FROM suggestions WHERE triple = ? ORDER BY run DESC, with_summary DESC LIMIT 50";
    workspace.rows(sql, [triple], |row| row.get(0))?.into_iter().map(|id| Suggestion::read(workspace, id)).collect()
}

/// The ids and triples of the suggestions of one run, or of all.
pub fn list(workspace: &Workspace, run: Option<i64>) -> Result<Vec<(i64, String)>> {
    if let Some(id) = run
        && workspace.run(id)?.kind != "suggest"
    {
        refuse!("run {id} suggested nothing; `testloom runs` lists the runs");
    }
    let sql = "SELECT id, triple FROM suggestions WHERE run BETWEEN ? AND ? ORDER BY run, id";
    workspace.rows(sql, [run.unwrap_or(0), run.unwrap_or(i64::MAX)], |row| row.try_into())
}

pub fn newest_run(workspace: &Workspace) -> Result<Option<i64>> {
    Ok(workspace.db().query_row("SELECT max(run) FROM suggestions", [], |row| row.get(0))?)
}

pub fn has_prediction(workspace: &Workspace, key: &str) -> Result<bool> {
    Ok(workspace
        .db()
        .prepare_cached("SELECT 1 FROM predictions WHERE key = ?1 UNION ALL SELECT 1 FROM answers WHERE key = ?1")?
        .exists([key])?)
}
