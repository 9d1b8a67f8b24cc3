//! The rows of the tables that a review exports.

use super::filter::{SortKey, View};
use super::{Position, Review};
use crate::engine::Result;
use crate::engine::java::lexer::strip_comments;
use crate::engine::mining::stored::{self, Project};
use crate::engine::report::table::{Cell, Column, Table, Type::*, row};
use crate::engine::store::labels::{Kind, Label, same_labeller};
use crate::engine::store::{Workspace, iso_time};
use rustc_hash::FxHashSet;

#[rustfmt::skip]
pub const TRIPLES: &[Column] = &[
    ("key", Text), ("test_class", Text), ("test_method", Text),
    ("focal_class", Text), ("focal_method", Text), ("focal_params", Text),
    ("prefix", Text), ("focal", Text), ("summary", Text), ("assertion", Text), ("assert_type", Text),
    ("verdict", Text), ("note", Text), ("edited_focal", Text), ("edited_summary", Text),
    ("oracle", Text), ("rule", Text), ("confidence", Real), ("ambiguous", Boolean),
    ("project", Text), ("test_file", Text), ("test_line", Integer),
    ("assertion_line", Integer), ("assertion_column", Integer), ("focal_file", Text), ("focal_line", Integer),
];

#[rustfmt::skip]
pub const LINKS: &[Column] = &[
    ("test_class", Text), ("test_method", Text), ("focal_class", Text), ("focal_method", Text), ("focal_params", Text),
    ("primary", Boolean), ("rule", Text), ("confidence", Real), ("ambiguous", Boolean), ("reason", Text),
    ("test_params", Text), ("project", Text), ("test_file", Text), ("test_line", Integer),
    ("focal_file", Text), ("focal_line", Integer),
];

#[rustfmt::skip]
pub const LABELS: &[Column] = &[
    ("kind", Text), ("key", Text), ("labeller", Text), ("verdict", Text), ("note", Text), ("time", Text),
    ("edited_focal", Text), ("edited_summary", Text),
];

#[rustfmt::skip]
pub const UNLINKED: &[Column] = &[
    ("test_class", Text), ("test_method", Text), ("reason", Text),
    ("project", Text), ("test_file", Text), ("test_line", Integer),
];

pub const PROBLEMS: &[Column] = &[("project", Text), ("path", Text), ("skipped", Boolean), ("reason", Text)];

#[rustfmt::skip]
pub const PROJECTS: &[Column] = &[
    ("project", Text), ("files", Integer), ("tests", Integer), ("linked", Integer), ("triples", Integer),
    ("folder", Text), ("inputs", Text),
];

/// A generated member has no line.
fn line(member: &stored::Member) -> Option<u32> {
    (member.line > 0).then_some(member.line)
}

impl Review {
    /// A row of [`TRIPLES`], with the corrections that hold for `labeller`.
    pub fn triple_row(
        &mut self,
        workspace: &Workspace,
        position: Position,
        labeller: Option<&str>,
    ) -> Result<Vec<Cell>> {
        let triple = self.triple(workspace, position)?;
        let link = triple.focal(self.judgement(position, labeller).focal);
        let (test, focal) = (&triple.test.method, &link.method);
        let focal_source = self.source(workspace, focal)?;
        let judgement = self.judgement(position, labeller);
        // A later run may no longer have the picked method among its candidates.
        let picked = !judgement.focal.is_empty() && judgement.focal == focal.signature();
        let lost = !judgement.focal.is_empty() && !picked;
        let standing = if lost { judgement.mined } else { judgement.standing };
        let summary = judgement.summary_for(link);
        #[rustfmt::skip]
        let row = row![
            &triple.key, &test.class, &test.name, &focal.class, &focal.name, &focal.params,
            triple.prefix(), strip_comments(focal.span.of(&focal_source)), summary.unwrap_or(&link.summary),
            triple.assertion(), &triple.assert_type,
            standing.cell(), judgement.note,
            if picked { judgement.focal } else { "" }, summary.unwrap_or_default(),
            if triple.throws { "exception" } else { "value" }, &link.rule, link.confidence, link.ambiguous,
            self.catalog.project_of(position), &test.path, test.line, triple.line, triple.column,
            &focal.path, line(focal),
        ];
        Ok(row)
    }

    /// The linked tests, or those with a triple in `within`, as indexes for [`Review::link_rows`].
    pub fn linked_tests(&self, within: Option<&[Position]>) -> Vec<u32> {
        let catalog = &self.catalog;
        let Some(positions) = within else {
            return (0..).zip(&catalog.tests).filter(|(_, test)| test.link.is_some()).map(|(at, _)| at).collect();
        };
        let mut seen = FxHashSet::default();
        positions.iter().map(|&at| catalog.triples[at as usize].test).filter(|&test| seen.insert(test)).collect()
    }

    /// The linked tests of a view, in its order. Without a filter, those that have no triple
    /// are there too: in their place or, once the others are sorted, after them.
    pub fn tests_in(&self, workspace: &Workspace, view: &View) -> Result<Vec<u32>> {
        if view.filter.is_empty() && view.sort == SortKey::Position && !view.descending {
            return Ok(self.linked_tests(None));
        }
        let mut tests = self.linked_tests(Some(&self.select(workspace, view)?));
        if view.filter.is_empty() {
            let listed: FxHashSet<_> = tests.iter().copied().collect();
            tests.extend(self.linked_tests(None).into_iter().filter(|test| !listed.contains(test)));
        }
        Ok(tests)
    }

    /// One test's rows of [`LINKS`], as mined.
    pub fn link_rows(&mut self, workspace: &Workspace, test: u32) -> Result<Vec<Vec<Cell>>> {
        let entry = &self.catalog.tests[test as usize];
        let (project, found) =
            (&self.catalog.projects[entry.project as usize].name, self.reader.test(workspace, entry.id)?);
        let test = &found.method;
        #[rustfmt::skip]
        let row = |(rank, link): (usize, &stored::Candidate)| row![
            &test.class, &test.name, &link.method.class, &link.method.name, &link.method.params,
            rank == 0, &link.rule, link.confidence, link.ambiguous, &link.reason,
            &test.params, project, &test.path, test.line, &link.method.path, line(&link.method),
        ];
        Ok(found.candidates.iter().enumerate().filter(|(_, link)| link.linked).map(row).collect())
    }

    pub fn unlinked(&self, workspace: &Workspace) -> Result<Table> {
        let sql = "SELECT class, name, unlinked, path, line FROM tests JOIN files ON files.id = file
                   WHERE tests.id >= ? AND tests.id < ? AND unlinked IS NOT NULL";
        let mut rows = Vec::new();
        for project in self.catalog.projects.iter().filter(|project| project.linked < project.tests.len()) {
            rows.extend(workspace.rows(sql, [project.tests.start, project.tests.end], |row| {
                let (class, name, reason, path, line): (String, String, String, String, u32) = row.try_into()?;
                Ok(row![class, name, reason, &project.name, path, line])
            })?);
        }
        Ok(Table { columns: UNLINKED, rows })
    }

    pub fn problems(&self, workspace: &Workspace) -> Result<Table> {
        let problems = self.run.map(|run| stored::problems(workspace, run)).transpose()?.unwrap_or_default();
        Ok(Table {
            columns: PROBLEMS,
            rows: problems.into_iter().map(|it| row![it.project, it.path, it.skipped, it.reason]).collect(),
        })
    }

    pub fn projects(&self) -> Table {
        let row =
            |it: &Project| row![&it.name, it.files, it.tests.len(), it.linked, it.triples.len(), &it.root, &it.inputs];
        Table { columns: PROJECTS, rows: self.catalog.projects.iter().map(row).collect() }
    }

    /// The current labels, or the whole log. Without a filter, those of every run and of none.
    pub fn labels(&self, workspace: &Workspace, view: &View, history: bool) -> Result<Table> {
        let mut keys = FxHashSet::default();
        if !view.filter.is_empty() {
            for position in self.select(workspace, view)?.into_iter().filter(|at| self.labels.contains_key(at)) {
                keys.insert(self.key(workspace, position)?);
            }
        }
        let wanted = |label: &Label| view.filter.is_empty() || label.kind == Kind::Triple && keys.contains(&label.key);
        labels_table(workspace, view.labeller.as_deref(), history, wanted)
    }

    pub(super) fn key(&self, workspace: &Workspace, position: Position) -> Result<String> {
        let mut select = workspace.db().prepare_cached("SELECT key FROM triples WHERE id = ?")?;
        Ok(select.query_row([self.id(position)], |row| row.get(0))?)
    }
}

/// The labels that are `wanted`, of one labeller or of all. It reads nothing that was mined.
pub fn labels_table(
    workspace: &Workspace,
    labeller: Option<&str>,
    history: bool,
    wanted: impl Fn(&Label) -> bool,
) -> Result<Table> {
    let mut labels = if history {
        workspace.label_log(0)?.into_iter().map(|(_, label)| label).collect()
    } else {
        workspace.current_labels()?
    };
    labels.retain(|label| labeller.is_none_or(|name| same_labeller(&label.labeller, name)) && wanted(label));
    let row = |Label { kind, key, labeller, opinion, time }| {
        let (kind, verdict): (&str, &str) = (Kind::into(kind), opinion.verdict.map_or("", Into::into));
        row![kind, key, labeller, verdict, opinion.note, iso_time(time), opinion.edits.focal, opinion.edits.summary]
    };
    Ok(Table { columns: LABELS, rows: labels.into_iter().map(row).collect() })
}
