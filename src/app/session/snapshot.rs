//! What the window draws, as plain data. It holds no verdict of anyone but the user, except in totals.

use super::Verdicts;
use crate::engine::Result;
use crate::engine::assertion::stored::{self, Suggestion};
use crate::engine::export::runs_table;
use crate::engine::mining::stored::Triple;
use crate::engine::report::figure::Figure;
use crate::engine::report::table::{Cell, Table};
use crate::engine::review::summary::Totals;
use crate::engine::review::{Position, Review, sample};
use crate::engine::run::command_line;
use crate::engine::store::Workspace;
use crate::engine::store::labels::{Kind, Opinion, Verdict, same_labeller};
use crate::engine::store::runs::Run;
use rustc_hash::FxHashMap;
use std::sync::Arc;

#[derive(Clone, Default)]
pub struct Snapshot {
    pub facts: Arc<Facts>,
    /// The projects, rules and assertion types that can be filtered on.
    pub choices: Arc<[Vec<String>; 3]>,
    /// The ids of the listed triples, in order.
    pub listed: Arc<[u32]>,
    /// How many of them have the user's verdict.
    pub labelled: usize,
    /// The rows in and near view, by id.
    pub rows: Arc<FxHashMap<u32, Row>>,
    pub detail: Option<Arc<Detail>>,
    pub report: Option<Arc<Report>>,
    pub lists: Option<Arc<Lists>>,
    pub verdicts: Arc<Verdicts>,
    pub can_undo: bool,
    pub can_redo: bool,
}

#[derive(Default)]
pub struct Facts {
    /// The mining run that is shown.
    pub run: Option<i64>,
    pub runs: Vec<Run>,
    /// As it is listed, without what all commands begin with, and with times to the minute.
    pub runs_table: Arc<Table>,
    pub samples: Vec<String>,
    pub labellers: Vec<String>,
}

impl Facts {
    pub(super) fn read(workspace: &Workspace, review: &Review) -> Result<Self> {
        let runs = workspace.runs()?;
        Ok(Self {
            run: review.run(),
            runs_table: brief(workspace, runs_table(workspace.path(), &runs)).into(),
            runs,
            samples: sample::names(workspace)?,
            labellers: review.labellers().to_vec(),
        })
    }
}

fn brief(workspace: &Workspace, mut table: Table) -> Table {
    let (head, columns) =
        (command_line(workspace.path(), Vec::new()), ["started", "command"].map(|it| table.column(it)));
    for (at, cell) in table.rows.iter_mut().flat_map(|row| row.iter_mut().enumerate()) {
        match cell {
            Cell::Text(time) if Some(at) == columns[0] => *time = time.replace('T', " ").chars().take(16).collect(),
            Cell::Text(command) if Some(at) == columns[1] => *command = command.replacen(&head, "", 1).trim().into(),
            _ => {}
        }
    }
    table
}

pub struct Row {
    pub verdict: Option<Verdict>,
    pub annotated: bool,
    pub test: String,
    pub focal: String,
    pub assertion: String,
    pub assert_type: String,
    pub rule: String,
    pub confidence: f64,
}

impl Row {
    pub(super) fn read(workspace: &Workspace, review: &mut Review, position: Position, labeller: &str) -> Result<Self> {
        let triple = review.triple(workspace, position)?;
        let opinion = review.opinion(position, labeller).cloned().unwrap_or_default();
        let link = triple.focal(&opinion.edits.focal);
        Ok(Self {
            verdict: opinion.verdict,
            annotated: !Opinion { verdict: None, ..opinion }.is_blank(),
            test: triple.test.method.short_name(),
            focal: link.method.short_name(),
            assertion: triple.span.of(&triple.source).split_whitespace().take(40).collect::<Vec<_>>().join(" "),
            assert_type: triple.assert_type.clone(),
            rule: link.rule.clone(),
            confidence: link.confidence,
        })
    }
}

pub struct Detail {
    pub id: u32,
    pub triple: Triple,
    pub opinion: Opinion,
    /// The file of the focal method, which is the one that the user picked, if they did.
    pub focal_source: Arc<str>,
    /// The one to show is first, and then the newest.
    pub suggestions: Vec<Arc<Suggestion>>,
    /// The user's verdicts on the first suggestion's predictions.
    pub prediction_verdicts: Verdicts,
}

impl Detail {
    pub(super) fn read(
        workspace: &Workspace,
        review: &mut Review,
        position: Position,
        labeller: &str,
        first: Option<(i64, bool)>,
    ) -> Result<Self> {
        let triple = review.triple(workspace, position)?;
        let opinion = review.opinion(position, labeller).cloned().unwrap_or_default();
        let focal_source = review.source(workspace, &triple.focal(&opinion.edits.focal).method)?;
        let mut suggestions: Vec<_> = stored::of_triple(workspace, &triple.key)?.into_iter().map(Arc::new).collect();
        // One that was made from another's corrections would give those away.
        suggestions.retain(|it| it.editor.as_ref().is_none_or(|editor| same_labeller(editor, labeller)));
        suggestions.sort_by_key(|it| Some((it.run, it.with_summary)) != first);
        let mut prediction_verdicts = FxHashMap::default();
        for it in suggestions.iter().take(1).flat_map(|suggestion| &suggestion.predictions) {
            let verdict = workspace.label(Kind::Prediction, &it.key, labeller)?.and_then(|label| label.opinion.verdict);
            prediction_verdicts.extend(verdict.map(|verdict| (it.key.clone(), verdict)));
        }
        Ok(Self { id: review.id(position), triple, opinion, focal_source, suggestions, prediction_verdicts })
    }
}

/// The part of the overview that follows the labels.
pub struct Report {
    pub totals: Totals,
    pub precision: Figure,
    pub precision_table: Arc<Table>,
    pub compared: usize,
    pub disagreements: usize,
    pub alpha: Option<f64>,
    pub pairs: Arc<Table>,
}

impl Report {
    pub(super) fn read(review: &Review, labeller: &str, everyone: bool) -> Self {
        let (precision, agreement) = (review.precision(None, (!everyone).then_some(labeller)), review.agreement(None));
        Self {
            totals: review.totals(Some(labeller)),
            precision_table: precision.data.clone().into(),
            precision,
            compared: agreement.items,
            disagreements: agreement.disagreements,
            alpha: agreement.alpha,
            pairs: agreement.pairs.into(),
        }
    }
}

/// The part of the overview that mining fixed.
pub struct Lists {
    pub rules: Figure,
    pub assert_types: Figure,
    pub projects: Arc<Table>,
    pub unlinked: Arc<Table>,
    pub problems: Arc<Table>,
}

impl Lists {
    pub(super) fn read(workspace: &Workspace, review: &Review) -> Result<Self> {
        Ok(Self {
            rules: review.rules(None),
            assert_types: review.assert_types(None),
            projects: review.projects().into(),
            unlinked: review.unlinked(workspace)?.into(),
            problems: review.problems(workspace)?.into(),
        })
    }
}
