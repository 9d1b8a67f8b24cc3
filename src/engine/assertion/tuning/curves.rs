//! The fine-tunings of a workspace, and their loss curves.

use crate::engine::Result;
use crate::engine::assertion::dataset::Dataset;
use crate::engine::model::Info;
use crate::engine::model::local::train;
use crate::engine::store::{Workspace, json, to_json};
use rusqlite::params;
use std::path::Path;

#[derive(Clone, Debug, PartialEq)]
pub struct Training {
    pub id: i64,
    pub run: i64,
    pub name: String,
    pub folder: String,
    /// As planned; it may stop early.
    pub steps: usize,
    pub done: bool,
}

/// One update.
#[derive(Clone, Debug, PartialEq)]
pub struct Loss {
    pub step: usize,
    pub epoch: f64,
    pub loss: f64,
    pub validation_loss: Option<f64>,
    pub learning_rate: f64,
    pub seconds: f64,
    /// The numbers of its training examples.
    pub batch: Vec<usize>,
}

impl Training {
    /// Oldest first.
    pub fn all(workspace: &Workspace, dataset: &Dataset) -> Result<Vec<Self>> {
        let sql = "SELECT id, run, name, folder, steps, done FROM trainings WHERE dataset = ? ORDER BY id";
        workspace.rows(sql, [dataset.id], |row| {
            let steps = row.get::<_, i64>(4)? as usize;
            Ok(Self {
                id: row.get(0)?,
                run: row.get(1)?,
                name: row.get(2)?,
                folder: row.get(3)?,
                steps,
                done: row.get(5)?,
            })
        })
    }

    /// Each is stored as soon as its step is done.
    pub fn losses(&self, workspace: &Workspace) -> Result<Vec<Loss>> {
        let sql = "SELECT step, epoch, loss, validation_loss, learning_rate, seconds, batch
                   FROM losses WHERE training = ? ORDER BY step";
        workspace.rows(sql, [self.id], |row| {
            Ok(Loss {
                step: row.get::<_, i64>(0)? as usize,
                epoch: row.get(1)?,
                loss: row.get(2)?,
                validation_loss: row.get(3)?,
                learning_rate: row.get(4)?,
                seconds: row.get(5)?,
                batch: json(row, 6)?,
            })
        })
    }

    pub(super) fn add(
        workspace: &Workspace,
        run: i64,
        dataset: &Dataset,
        folder: &Path,
        steps: usize,
        base: &Info,
    ) -> Result<i64> {
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        let values = params![
            run,
            dataset.id,
            name,
            folder.to_string_lossy(),
            steps.min(i64::MAX as usize) as i64,
            to_json(base)?
        ];
        Ok(workspace.db().prepare_cached("INSERT INTO trainings VALUES (NULL, ?, ?, ?, ?, ?, 0, ?)")?.insert(values)?)
    }

    /// The model that it started from.
    pub(super) fn base(&self, workspace: &Workspace) -> Result<Info> {
        Ok(workspace.db().query_row("SELECT base FROM trainings WHERE id = ?", [self.id], |row| json(row, 0))?)
    }
}

/// It has a connection of its own, since training runs on other threads.
pub(super) struct Journal {
    pub workspace: Workspace,
    pub training: i64,
}

impl train::Journal for Journal {
    fn begin(&mut self, steps: usize) -> Result<()> {
        self.workspace
            .db()
            .execute("DELETE FROM losses WHERE training = ? AND step > ?", [self.training, steps as i64])?;
        Ok(())
    }

    fn record(&mut self, it: &train::Step) -> Result<()> {
        let numbers = to_json(&it.batch.iter().map(|at| at + 1).collect::<Vec<_>>())?;
        let values = params![
            self.training,
            it.number as i64,
            it.epoch,
            it.loss,
            it.validation_loss,
            it.rate,
            it.seconds,
            numbers
        ];
        self.workspace.db().prepare_cached("INSERT INTO losses VALUES (?, ?, ?, ?, ?, ?, ?, ?)")?.execute(values)?;
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        self.workspace.db().execute("UPDATE trainings SET done = 1 WHERE id = ?", [self.training])?;
        Ok(())
    }
}
