//! The experiments that a table or a figure is about.

use super::{FigureName, Rows, TableName, flattened};
use crate::engine::Result;
use crate::engine::ability::results::Results;
use crate::engine::ability::state::Mode;
use crate::engine::error::refuse;
use crate::engine::report::figure::Drawing;
use crate::engine::run::flag;
use crate::engine::store::Workspace;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct AbilityScope {
    /// The runs to pool; the newest when empty.
    pub experiments: Vec<i64>,
    /// In place of the preset's.
    pub state: Option<Mode>,
}

impl AbilityScope {
    pub(super) fn arguments(&self) -> Vec<String> {
        let runs: Vec<_> = self.experiments.iter().map(i64::to_string).collect();
        [flag("experiments", Some(runs.join(",")).filter(|it| !it.is_empty())), flag("state", self.state)].concat()
    }

    /// `run` is pooled with the others.
    pub fn results(&self, workspace: &Workspace, run: Option<i64>) -> Result<Results> {
        let mut results = Results::load(workspace, &[&self.experiments, run.as_slice()].concat())?;
        results.mode = self.state.unwrap_or(results.mode);
        Ok(results)
    }
}

pub(super) fn rows(mut results: Results, table: TableName, workspace: &Workspace) -> (usize, Rows<'_>) {
    let table = match table {
        TableName::Subjects => results.subjects_table(),
        TableName::Success => results.success_table(),
        TableName::SuccessBySubject => results.by_subject_table(),
        TableName::Causes => results.causes_table(),
        TableName::Repairs => results.repairs_table(),
        TableName::Survival => results.survival_table(),
        TableName::Wins => results.wins_table(),
        _ => return flattened(std::mem::take(&mut results.attempts), move |it| results.pass_rows(workspace, &it)),
    };
    (table.rows.len(), Box::new(table.rows.into_iter().map(Ok)))
}

pub(super) fn draw(results: &Results, figure: FigureName) -> Result<Box<dyn Drawing>> {
    let (chart, lack) = match figure {
        _ if !results.attempts.iter().any(|it| it.is_done) => refuse!("there is nothing to draw; no attempt is done"),
        FigureName::Causes => (results.causes_chart(), "no attempt failed"),
        FigureName::Survival => (results.survival_chart(), "the experiment has no multi-pass attempts"),
        _ => return Ok(Box::new(results.success_figure())),
    };
    if chart.categories.is_empty() {
        refuse!("there is nothing to draw; {lack}");
    }
    Ok(Box::new(chart))
}
