//! Writes every table and figure that the runs have, and keeps the command of each.

use super::inputs::{Inputs, RERUN};
use super::{Step, save};
use crate::engine::ability::analysis::{Settings, Study};
use crate::engine::ability::results::{Measure, Results};
use crate::engine::ability::route::RouteRequest;
use crate::engine::ability::router::{self, Target};
use crate::engine::export::{Export, FigureName, TableName};
use crate::engine::progress::Progress;
use crate::engine::report::figure::{Drawing, Picture};
use crate::engine::report::table::{self, Cell, Format, Table};
use crate::engine::run::{Request, flag};
use crate::engine::store::Workspace;
use crate::engine::{Error, Result};
use std::fs;
use std::path::Path;
use strum::VariantArray;

/// What one command writes. Its files are named within the package, and its arguments name those under [`RERUN`].
#[derive(Default)]
pub struct Output {
    pub arguments: Vec<String>,
    pub tables: Vec<String>,
    pub figures: Vec<String>,
    pub is_exact: bool,
}

/// Tables that are about one thing, and have a folder of their own.
struct Topic {
    folder: String,
    chosen: Export,
    tables: Vec<TableName>,
    is_exact: bool,
    /// Those that also have the rows of other runs, which may differ.
    doubtful: Vec<TableName>,
}

fn topic(step: &Step, steps: &[Step]) -> Topic {
    use TableName::*;
    let those = |is_one: fn(TableName) -> bool| TableName::VARIANTS.iter().copied().filter(|&it| is_one(it)).collect();
    let named = |key: &str| step.run.outcome[key].as_str().map(String::from);
    let (mut chosen, is_exact, mut doubtful) = (Export::default(), step.doubt.is_none(), Vec::new());
    let has_doubt = |is_part: &dyn Fn(&Step) -> bool| steps.iter().any(|it| it.doubt.is_some() && is_part(it));
    let tables = match &step.request {
        Request::Sample(request) => {
            (chosen.run, chosen.view.filter.sample) = (request.run, named("name"));
            vec![Triples, Precision, Agreement]
        }
        Request::Dataset(_) | Request::DatasetImport(_) => {
            chosen.scope.dataset = named("dataset");
            if has_doubt(&|it| it.run.dataset() == chosen.scope.dataset.as_deref()) {
                doubtful = those(|it| it.is_scored() || it == Losses);
            }
            those(TableName::is_of_dataset)
        }
        Request::Queries(_) | Request::Negatives(_) | Request::Generate(_) => {
            chosen.scope.cache.set = named("set");
            doubtful.extend(
                has_doubt(&|it| it.run.request["set"] == step.run.outcome["set"] && it.run.kind.ends_with("replay"))
                    .then_some(Replays),
            );
            let funnel = if step.run.kind == "generate" { &[Funnel, FunnelItems][..] } else { &[] };
            [&[Queries, QueryReview, Replays], funnel].concat()
        }
        Request::Replay(_) | Request::ServerReplay(_) => {
            (chosen.scope.cache.set, chosen.scope.cache.replay) = (named("set"), named("replay"));
            vec![Hits, Decisions, HitsByKind, BestScores, Thresholds]
        }
        other => {
            chosen.run = Some(step.run.id);
            match other {
                Request::Mine(_) => those(TableName::is_mined),
                Request::Suggest(_) => vec![Predictions],
                Request::Suite(_) => vec![Executions, TestResults, Coverage, CoverageLines],
                Request::Propose(_) => vec![Proposals],
                Request::Metrics(_) => vec![ClassMetrics, MethodMetrics],
                Request::Experiment(_) => those(TableName::is_of_experiments),
                Request::Route(_) => vec![Routes, Passes],
                Request::Search(_) => vec![Searches, SearchCurve, SearchHints, SearchCallables, SearchWithheld],
                // Its rows are in the tables of its dataset.
                _ => Vec::new(),
            }
        }
    };
    Topic { folder: format!("{:02}-{}", step.run.id, step.run.kind), chosen, tables, is_exact, doubtful }
}

/// A refusal means that there is nothing to show, such as a comparison of one generator.
fn if_any<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(Error::Input(_)) => Ok(None),
        other => other.map(Some),
    }
}

pub fn write(
    workspace: &Workspace,
    steps: &[Step],
    inputs: &Inputs,
    root: &Path,
    progress: &Progress,
) -> Result<Vec<Output>> {
    let mut topics: Vec<_> = steps.iter().map(|step| topic(step, steps)).collect();
    if steps.iter().any(|step| step.run.kind == "search") {
        // The medians are at moments of time, and the comparison has the area under such curves.
        let tables = vec![TableName::SearchComparison, TableName::SearchMedians];
        topics.push(Topic {
            folder: "searches".into(),
            chosen: Export::default(),
            tables,
            is_exact: false,
            doubtful: Vec::new(),
        });
    }
    let (writer, mut outputs) = (Writer { workspace, inputs, root, progress: &progress.part(0.0) }, Vec::new());
    for (at, topic) in topics.iter().enumerate() {
        progress.set_activity(&format!("Writing {}", topic.folder));
        for &table in &topic.tables {
            let export = Export { table, ..topic.chosen.clone() };
            let Some(written) = if_any(writer.table(&export, topic))?.flatten() else { continue };
            outputs.push(written);
            for &figure in FigureName::VARIANTS.iter().filter(|figure| figure.table() == table) {
                outputs.extend(if_any(writer.figure(figure, &export, topic))?);
            }
        }
        if let Some(step) = steps.get(at).filter(|step| step.run.kind == "experiment") {
            let results = Results::load(workspace, &[step.run.id])?;
            outputs.extend(if_any(writer.analysis(&results, topic))?);
            outputs.extend(if_any(writer.router(&results, topic))?);
        }
        progress.advance(1.0 / topics.len() as f64);
    }
    Ok(outputs)
}

struct Writer<'a> {
    workspace: &'a Workspace,
    inputs: &'a Inputs<'a>,
    root: &'a Path,
    progress: &'a Progress,
}

impl Writer<'_> {
    /// Measured times and this machine's paths are never the same twice, so a table that has any is kept apart whole,
    /// and written again without those columns.
    fn table(&self, export: &Export, topic: &Topic) -> Result<Option<Output>> {
        let name = format!("tables/{}/{}.csv", topic.folder, export.table);
        let is_timed = |name: &str| name.ends_with("seconds") || name.ends_with("_per_second");
        let mut is_local: Vec<_> = export.table.columns().iter().map(|(name, _)| is_timed(name)).collect();
        let written = export.read(self.workspace, self.progress, |columns, rows| {
            let mut rows = rows
                .inspect(|row| {
                    for (cell, is_local) in row.iter().flatten().zip(&mut is_local) {
                        *is_local |= matches!(cell, Cell::Text(text) if self.inputs.is_moved(text));
                    }
                })
                .peekable();
            match rows.peek() {
                None => Ok(0),
                _ => save(self.root, &name, |out| table::write(columns, rows, Format::Csv, false, out)),
            }
        })?;
        if written == 0 {
            return Ok(None);
        }
        let mut export = export.clone();
        if is_local.contains(&true) {
            let mut whole = fs::File::open(self.root.join(&name))?;
            save(self.root, &name.replacen("tables", "tables-in-full", 1), |out| Ok(std::io::copy(&mut whole, out)?))?;
            drop(whole);
            let kept = export.table.columns().iter().zip(is_local).filter(|(_, is_local)| !is_local);
            export.columns = kept.map(|(column, _)| column.0.into()).collect();
            save(self.root, &name, |out| export.write(self.workspace, self.progress, out))?;
        }
        let arguments = export.arguments(format!("{RERUN}/{name}").as_ref());
        let is_exact = topic.is_exact && !topic.doubtful.contains(&export.table);
        Ok(Some(Output { arguments, tables: vec![name], is_exact, ..Output::default() }))
    }

    fn figure(&self, figure: FigureName, export: &Export, topic: &Topic) -> Result<Output> {
        let name = self.draw(&*figure.draw(self.workspace, export, self.progress)?, figure.into(), topic)?;
        let chosen = export.choice();
        let arguments = [vec!["figure".into(), figure.to_string()], chosen, to("output", &name)].concat();
        Ok(Output { arguments, figures: vec![name], ..Output::default() })
    }

    fn draw(&self, drawing: &dyn Drawing, name: &str, topic: &Topic) -> Result<String> {
        let name = format!("figures/{}/{name}.pdf", topic.folder);
        save(self.root, &name, |out| Picture::Pdf.write(drawing, out)).map(|()| name)
    }

    /// The output of `ability VERB`, whose files are each named by the flag that writes it.
    fn of_ability(
        &self,
        verb: &str,
        run: i64,
        topic: &Topic,
        tables: &[(&str, Table)],
        (plot, drawing): (&str, &dyn Drawing),
    ) -> Result<Output> {
        let figure = self.draw(drawing, plot, topic)?;
        let arguments =
            [vec!["ability".into(), verb.into()], flag("experiments", Some(run)), to(plot, &figure)].concat();
        let mut output = Output { arguments, figures: vec![figure], ..Output::default() };
        for (flag, table) in tables {
            let name = format!("tables/{}/{flag}.csv", topic.folder);
            save(self.root, &name, |out| table.write(Format::Csv, false, out))?;
            output.arguments.extend(to(flag, &name));
            output.tables.push(name);
        }
        Ok(output)
    }

    fn analysis(&self, results: &Results, topic: &Topic) -> Result<Output> {
        let measure = Measure::default();
        let study = Study::of(&results.observations(measure)?, Settings::default(), self.progress)?;
        let tables = [
            ("correlations", study.correlations_table()),
            ("coefficients", study.coefficients_table()),
            ("fits", study.fits_table()),
            ("warnings", study.warnings_table()),
        ];
        let output =
            self.of_ability("analyze", results.runs[0], topic, &tables, ("heatmap", &study.matrix(measure.title())))?;
        Ok(Output { is_exact: topic.is_exact, ..output })
    }

    /// Its costs may be times, so it is never exact.
    fn router(&self, results: &Results, topic: &Topic) -> Result<Output> {
        let RouteRequest { chance, coverage, .. } = RouteRequest::default();
        let evaluation = router::evaluate(&results.evidence()?, Target { chance, coverage }, 0)?;
        self.of_ability(
            "router",
            results.runs[0],
            topic,
            &[("policies", evaluation.table())],
            ("plot", &evaluation.scatter()),
        )
    }
}

fn to(name: &str, file: &str) -> Vec<String> {
    flag(name, Some(format!("{RERUN}/{file}")))
}
