//! The fine-tunings of a workspace, and their loss curves.

use crate::engine::Result;
use crate::engine::assertion::dataset::Dataset;
use crate::engine::store::{Workspace, json};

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
}
