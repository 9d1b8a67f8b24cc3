//! Loss curves as a table and as a chart.

use super::curves::{Loss, Training};
use crate::engine::Result;
use crate::engine::assertion::dataset::Dataset;
use crate::engine::report::chart::{Chart, Point, Series};
use crate::engine::report::table::{Column, Table, Type::*, row};
use crate::engine::store::Workspace;

#[rustfmt::skip]
pub const LOSSES: &[Column] = &[
    ("training", Text), ("step", Integer), ("epoch", Real), ("loss", Real), ("validation_loss", Real),
    ("learning_rate", Real), ("seconds", Real), ("batch", Text), ("run", Integer),
];

pub type Curve = (Training, Vec<Loss>);

/// Of every fine-tuning on the dataset, oldest first.
pub fn curves(workspace: &Workspace, dataset: &Dataset) -> Result<Vec<Curve>> {
    let curve = |it: Training| it.losses(workspace).map(|losses| (it, losses));
    Training::all(workspace, dataset)?.into_iter().map(curve).collect()
}

pub fn table(curves: &[Curve]) -> Table {
    let rows = curves.iter().flat_map(|(Training { name, run, .. }, losses)| {
        losses.iter().map(move |it| {
            let batch = serde_json::json!(it.batch).to_string();
            row![name, it.step, it.epoch, it.loss, it.validation_loss, it.learning_rate, it.seconds, batch, *run]
        })
    });
    Table { columns: LOSSES, rows: rows.collect() }
}

/// Two series for each fine-tuning: its training loss, and its validation loss.
pub fn chart(curves: &[Curve]) -> Chart {
    let series = |(training, losses): &Curve| {
        let line = |what, marks, loss: fn(&Loss) -> Option<f64>| Series {
            name: format!("{}, {what}", training.name),
            marks,
            points: losses.iter().filter_map(|it| Some(Point::new(it.step as f64, loss(it)?))).collect(),
        };
        [line("training", false, |it| Some(it.loss)), line("validation", true, |it| it.validation_loss)]
    };
    Chart {
        title: "Loss".into(),
        x_title: "Step".into(),
        y_title: "Loss".into(),
        series: curves.iter().flat_map(series).collect(),
        data: table(curves),
        ..Chart::default()
    }
}
