//! The searches that a table or a figure is about.

use super::{FigureName, Rows, TableName, flattened};
use crate::engine::Result;
use crate::engine::error::refuse;
use crate::engine::report::figure::Drawing;
use crate::engine::report::listed;
use crate::engine::report::steps::Steps;
use crate::engine::run::flag;
use crate::engine::search::results::{Clock, Configuration, Library, Study, charts, tables};
use crate::engine::search::stored::{self, Stored};
use crate::engine::store::Workspace;
use std::sync::Arc;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct SearchScope {
    /// A table has all unless given, and a figure the newest.
    pub search: Option<i64>,
    pub configurations: Vec<String>,
    /// By its whole or its simple name.
    pub subject: Option<String>,
    pub clock: Option<Clock>,
}

impl SearchScope {
    pub(super) fn arguments(&self) -> Vec<String> {
        [
            flag("search-id", self.search),
            flag("configurations", Some(self.configurations.join(",")).filter(|it| !it.is_empty())),
            flag("subject", self.subject.as_ref()),
            flag("clock", self.clock),
        ]
        .concat()
    }

    pub(super) fn check(&self, table: TableName) -> Result<()> {
        use TableName::*;
        let is_compared = matches!(table, SearchComparison | SearchMedians);
        let is_listed = matches!(table, Searches | SearchCurve | SearchHints | SearchCallables | SearchWithheld);
        for (is_given, applies, name) in [
            (self.search.is_some(), is_listed, "search-id"),
            (!self.configurations.is_empty(), is_listed || is_compared, "configurations"),
            (self.subject.is_some(), is_listed || is_compared, "subject"),
            (self.clock.is_some(), matches!(table, SearchCurve | SearchMedians), "clock"),
        ] {
            if is_given && !applies {
                refuse!("--{name} does not apply to {table}");
            }
        }
        Ok(())
    }

    /// Oldest first, of any configuration.
    fn searches(&self, workspace: &Workspace, run: Option<i64>) -> Result<Vec<Arc<Stored>>> {
        if let Some(run) = run
            && workspace.run(run)?.kind != "search"
        {
            refuse!("run {run} is no search; `testloom runs` lists the runs");
        }
        let mut library = Library::default();
        library.refresh(workspace)?;
        let mut searches = library.searches;
        searches.retain(|it| run.is_none_or(|run| run == it.run) && self.search.is_none_or(|id| id == it.id));
        if let Some(id) = self.search.filter(|_| searches.is_empty()) {
            refuse!("there is no search {id} to choose; `testloom export searches` lists them");
        }
        if let Some(name) = &self.subject {
            searches.retain(|it| it.record.subject == *name || it.record.subject.ends_with(&format!(".{name}")));
            if searches.is_empty() {
                refuse!("{name} has not been searched; `testloom export searches` lists what has");
            }
        }
        Ok(searches)
    }

    /// Only those of the named configurations, finished or not.
    fn listed(&self, workspace: &Workspace, run: Option<i64>) -> Result<Vec<Arc<Stored>>> {
        let mut searches = self.searches(workspace, run)?;
        let mut known: Vec<_> = searches.iter().map(|it| it.record.name.as_str()).collect();
        known.sort_unstable();
        known.dedup();
        let find = |name: &String| Configuration::find(&known, name).map(|at| known[at].to_owned());
        let names = self.configurations.iter().map(find).collect::<Result<Vec<_>>>()?;
        searches.retain(|it| names.is_empty() || names.contains(&it.record.name));
        Ok(searches)
    }

    pub fn study(&self, workspace: &Workspace, run: Option<i64>) -> Result<Study> {
        Study::of(&Configuration::all(&self.searches(workspace, run)?), &self.configurations)
    }

    fn curves(&self, workspace: &Workspace, run: Option<i64>) -> Result<Steps> {
        let study = self.study(workspace, run)?;
        let curves = study.curves(self.clock.unwrap_or_default(), None);
        if curves.series.is_empty() {
            let names: Vec<_> = study.configurations.iter().map(|it| &it.name).collect();
            refuse!("no subject with branches has been searched by each of {}", listed(&names));
        }
        Ok(curves)
    }

    pub(super) fn rows<'a>(
        &self,
        workspace: &'a Workspace,
        run: Option<i64>,
        table: TableName,
    ) -> Result<(usize, Rows<'a>)> {
        let rows: Vec<_> = match table {
            TableName::SearchComparison => {
                self.study(workspace, run)?.comparisons().flat_map(|it| it.table().rows).collect()
            }
            TableName::SearchMedians => self.curves(workspace, run)?.data.rows,
            _ => {
                return Ok(flattened(self.listed(workspace, run)?, move |search| {
                    Ok(match table {
                        TableName::SearchCurve => tables::curve_rows(&search),
                        TableName::SearchHints => tables::hint_rows(&search, &stored::exchanges(workspace, search.id)?),
                        TableName::SearchCallables => tables::callable_rows(&search),
                        TableName::SearchWithheld => tables::withheld_rows(&search),
                        _ => vec![tables::search_row(&search)],
                    })
                }));
            }
        };
        Ok((rows.len(), Box::new(rows.into_iter().map(Ok))))
    }

    pub(super) fn draw(&self, workspace: &Workspace, run: Option<i64>, figure: FigureName) -> Result<Box<dyn Drawing>> {
        Ok(match figure {
            FigureName::SearchCoverage => match self.listed(workspace, run)?.last() {
                Some(it) if it.record.branches > 0 => Box::new(charts::coverage(it, self.clock.unwrap_or_default())),
                Some(it) => refuse!("there is nothing to draw; search {} found no branches to cover", it.id),
                None => refuse!("there is nothing to draw yet; `testloom search java` runs a search"),
            },
            FigureName::SearchCurves => Box::new(self.curves(workspace, run)?),
            FigureName::SearchScatter => match self.study(workspace, run)?.comparisons().next() {
                Some(comparison) if !comparison.contests.is_empty() => Box::new(comparison.scatter()),
                _ => refuse!("there is nothing to draw; it takes two configurations that have searched one subject"),
            },
            _ => match charts::similarities(&Configuration::all(&self.listed(workspace, run)?)) {
                chart if chart.series.is_empty() => {
                    refuse!("there is nothing to draw; it takes hints, and a project with tests of its own")
                }
                chart => Box::new(chart),
            },
        })
    }
}
