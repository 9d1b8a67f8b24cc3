//! The tables and figures that can be exported, by name.

mod ability;
mod cache;
mod figures;
mod scope;
mod search;

pub use ability::AbilityScope;
pub use cache::{CacheScope, Source};
pub use figures::FigureName;
pub use scope::Scope;
pub use search::SearchScope;

use super::Result;
use super::ability::{results, route};
use super::assertion::dataset::{self, Dataset, lengths};
use super::assertion::evaluation::{self, breakdown, comparison, execution};
use super::assertion::propose;
use super::assertion::stored::{self as predictions, Suggestion};
use super::assertion::tuning::losses;
use super::cache::{self as study, tables as replays};
use super::coverage::stored as covered;
use super::error::refuse;
use super::metrics;
use super::progress::Progress;
use super::report::table::{self, Cell, Column, Format, Table, Type::*, row};
use super::review::filter::{SortKey, View};
use super::review::{Position, Review, summary, tables};
use super::run::{Request, flag, switch};
use super::search::results as searched;
use super::store::runs::Run;
use super::store::{Workspace, iso_time};
use std::io::Write;
use std::path::Path;
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum TableName {
    #[default]
    Triples,
    Links,
    Labels,
    LabelHistory,
    Unlinked,
    Problems,
    Projects,
    Precision,
    Agreement,
    Rules,
    AssertTypes,
    Predictions,
    PredictionHistory,
    Datasets,
    Examples,
    Lengths,
    LengthHistograms,
    NearDuplicates,
    Losses,
    Scores,
    ScoresByType,
    ScoresByLength,
    ShortAndLong,
    EditDistances,
    Overlap,
    Comparisons,
    Answers,
    Verification,
    Stages,
    Trials,
    Proposals,
    Executions,
    TestResults,
    Coverage,
    CoverageLines,
    Searches,
    SearchCurve,
    SearchHints,
    SearchCallables,
    SearchWithheld,
    SearchComparison,
    SearchMedians,
    QuerySets,
    Queries,
    Funnel,
    FunnelItems,
    QuerySample,
    QueryReview,
    Replays,
    Hits,
    Decisions,
    HitsByKind,
    BestScores,
    Thresholds,
    ClassMetrics,
    MethodMetrics,
    Subjects,
    Success,
    SuccessBySubject,
    Causes,
    Repairs,
    Survival,
    Wins,
    Passes,
    Routes,
    Runs,
}

#[derive(Clone, Debug, Default)]
pub struct Export {
    pub table: TableName,
    /// The mining run; the newest unless given.
    pub run: Option<i64>,
    pub view: View,
    pub scope: Box<Scope>,
    /// The columns to keep, in this order; all when empty.
    pub columns: Vec<String>,
    pub format: Format,
    /// CSV without the guard against formulas.
    pub raw: bool,
}

type Rows<'a> = Box<dyn Iterator<Item = Result<Vec<Cell>>> + 'a>;

/// The rows of some items, each of which has several.
fn flattened<'a, T: 'a>(items: Vec<T>, mut rows: impl FnMut(T) -> Result<Vec<Vec<Cell>>> + 'a) -> (usize, Rows<'a>) {
    let each = move |item| match rows(item) {
        Ok(rows) => rows.into_iter().map(Ok).collect(),
        Err(error) => vec![Err(error)],
    };
    (items.len(), Box::new(items.into_iter().flat_map(each)))
}

/// The triples that a view narrows the run to, or `None` when it has no filter.
fn narrowed(workspace: &Workspace, review: &Review, view: &View) -> Result<Option<Vec<Position>>> {
    (!view.filter.is_empty()).then(|| review.select(workspace, view)).transpose()
}

#[rustfmt::skip]
const RUNS: &[Column] = &[
    ("run", Integer), ("kind", Text), ("status", Text), ("started", Text), ("seconds", Real), ("command", Text),
    ("outcome", Text), ("error", Text), ("version", Text), ("inputs", Text),
];

impl TableName {
    pub fn columns(self) -> &'static [Column] {
        match self {
            TableName::Triples => tables::TRIPLES,
            TableName::Links => tables::LINKS,
            TableName::Labels | TableName::LabelHistory => tables::LABELS,
            TableName::Unlinked => tables::UNLINKED,
            TableName::Problems => tables::PROBLEMS,
            TableName::Projects => tables::PROJECTS,
            TableName::Precision => summary::PRECISION,
            TableName::Agreement => summary::AGREEMENT,
            TableName::Rules => summary::RULES,
            TableName::AssertTypes => summary::ASSERT_TYPES,
            TableName::Predictions | TableName::PredictionHistory => predictions::PREDICTIONS,
            TableName::Datasets => dataset::tables::DATASETS,
            TableName::Examples => dataset::tables::EXAMPLES,
            TableName::Lengths => lengths::LENGTHS,
            TableName::LengthHistograms => lengths::HISTOGRAMS,
            TableName::NearDuplicates => dataset::tables::NEAR_DUPLICATES,
            TableName::Losses => losses::LOSSES,
            TableName::Scores => evaluation::tables::SCORES,
            TableName::ScoresByType => breakdown::BY_TYPE,
            TableName::ScoresByLength => breakdown::BY_LENGTH,
            TableName::ShortAndLong => evaluation::tables::SHORT_AND_LONG,
            TableName::EditDistances => breakdown::EDIT_DISTANCES,
            TableName::Overlap => breakdown::OVERLAP,
            TableName::Comparisons => comparison::COMPARISONS,
            TableName::Answers => evaluation::tables::ANSWERS,
            TableName::Verification => execution::VERIFICATION,
            TableName::Stages => execution::BY_STAGE,
            TableName::Trials => execution::TRIALS,
            TableName::Proposals => propose::PROPOSALS,
            TableName::Executions => covered::EXECUTIONS,
            TableName::TestResults => covered::TESTS,
            TableName::Coverage => covered::FILES,
            TableName::CoverageLines => covered::LINES,
            TableName::Searches => searched::tables::SEARCHES,
            TableName::SearchCurve => searched::tables::CURVE,
            TableName::SearchHints => searched::tables::HINTS,
            TableName::SearchCallables => searched::tables::CALLABLES,
            TableName::SearchWithheld => searched::tables::WITHHELD,
            TableName::SearchComparison => searched::comparison::COMPARISON,
            TableName::SearchMedians => searched::charts::MEDIANS,
            TableName::QuerySets => replays::SETS,
            TableName::Queries => replays::QUERIES,
            TableName::Funnel => study::funnel::FUNNEL,
            TableName::FunnelItems => study::funnel::ITEMS,
            TableName::QuerySample => study::review::SAMPLE,
            TableName::QueryReview => study::review::SHARES,
            TableName::Replays => replays::REPLAYS,
            TableName::Hits | TableName::Decisions => replays::DECISIONS,
            TableName::HitsByKind => replays::BY_KIND,
            TableName::BestScores => replays::SCORES,
            TableName::Thresholds => replays::THRESHOLDS,
            TableName::ClassMetrics | TableName::Subjects => metrics::CLASSES,
            TableName::MethodMetrics => metrics::METHODS,
            TableName::Success => results::SUCCESS,
            TableName::SuccessBySubject => results::BY_SUBJECT,
            TableName::Causes => results::CAUSES,
            TableName::Repairs => results::REPAIRS,
            TableName::Survival => results::SURVIVAL,
            TableName::Wins => results::WINS,
            TableName::Passes => results::PASSES,
            TableName::Routes => route::ROUTES,
            TableName::Runs => RUNS,
        }
    }

    /// Whether the rows come from triples, so that a filter can choose among them.
    pub fn is_filtered(self) -> bool {
        use TableName::*;
        matches!(self, Triples | Links | Labels | LabelHistory | Precision | Agreement | Rules | AssertTypes)
    }

    /// Whether the rows are those of one mining run.
    pub fn is_mined(self) -> bool {
        use TableName::*;
        matches!(self, Triples | Links | Unlinked | Problems | Projects | Precision | Agreement | Rules | AssertTypes)
    }

    /// Whether the rows are those of one dataset.
    pub fn is_of_dataset(self) -> bool {
        use TableName::*;
        self.is_scored() || matches!(self, Examples | Lengths | LengthHistograms | NearDuplicates | Losses)
    }

    /// Whether the rows are those of one query set.
    pub fn is_of_set(self) -> bool {
        use TableName::*;
        matches!(
            self,
            Queries | QuerySample | QueryReview | Replays | Hits | Decisions | HitsByKind | BestScores | Thresholds
        )
    }

    /// Whether the rows are those of experiments of the ability study.
    pub fn is_of_experiments(self) -> bool {
        use TableName::*;
        matches!(self, Subjects | Success | SuccessBySubject | Causes | Repairs | Survival | Wins | Passes)
    }

    /// Whether the rows are about a dataset's generators.
    pub fn is_scored(self) -> bool {
        use TableName::*;
        matches!(
            self,
            Scores
                | ScoresByType
                | ScoresByLength
                | ShortAndLong
                | EditDistances
                | Overlap
                | Comparisons
                | Answers
                | Verification
                | Stages
                | Trials
        )
    }

    /// Whether the rows follow the order of a view.
    pub fn is_sorted(self) -> bool {
        matches!(self, TableName::Triples | TableName::Links)
    }
}

impl Export {
    /// The arguments of the command that writes the same file.
    pub fn arguments(&self, path: &Path) -> Vec<String> {
        [
            vec!["export".into(), self.table.to_string()],
            self.choice(),
            flag("sort", Some(self.view.sort).filter(|&key| key != SortKey::Position && self.table.is_sorted())),
            switch("descending", self.view.descending && self.table.is_sorted()),
            flag("columns", Some(self.columns.join(",")).filter(|names| !names.is_empty())),
            flag("format", Some(self.format).filter(|&format| Format::of_path(path) != Some(format))),
            switch("raw", self.raw),
            flag("output", Some(path.display())),
        ]
        .concat()
    }

    /// The flags that choose its rows, which its figures take too.
    pub fn choice(&self) -> Vec<String> {
        let (run, labeller) = (flag("run", self.run), flag("by", self.view.labeller.as_ref()));
        [run, labeller, self.view.filter.arguments(), self.scope.arguments()].concat()
    }

    /// Finds what is wrong with the request itself, whatever the workspace holds.
    pub fn check(&self) -> Result<()> {
        if !self.table.is_filtered() && !self.view.filter.is_empty() {
            refuse!("filters choose triples, so they do not apply to {}", self.table);
        }
        if self.table.is_of_dataset() && self.run.is_some() {
            refuse!("--run does not apply to {}; choose with --dataset", self.table);
        }
        if self.table.is_of_set() && self.run.is_some() {
            refuse!("--run does not apply to {}; choose with --set", self.table);
        }
        self.scope.check(self.table)?;
        self.kept().map(drop)
    }

    /// The places of the chosen columns.
    fn kept(&self) -> Result<Vec<usize>> {
        let known: Vec<_> = self.table.columns().iter().map(|(name, _)| *name).collect();
        let mut kept = Vec::new();
        for name in &self.columns {
            match known.iter().position(|known| known.eq_ignore_ascii_case(name.trim())) {
                Some(at) if kept.contains(&at) => refuse!("the column {name:?} is named twice"),
                Some(at) => kept.push(at),
                None => refuse!("{} has no column {name:?}; its columns are {}", self.table, known.join(", ")),
            }
        }
        Ok(kept)
    }

    /// Gives the table's columns and rows to `take`. Rows are made as they are asked for.
    pub fn read<T>(
        &self,
        workspace: &Workspace,
        progress: &Progress,
        take: impl FnOnce(&[Column], Rows) -> Result<T>,
    ) -> Result<T> {
        self.check()?;
        let (columns, kept, (total, rows)) = (self.table.columns(), self.kept()?, self.rows(workspace, progress)?);
        progress.restart();
        let rows = rows.map(|row| {
            progress.check()?;
            progress.advance(1.0 / total as f64);
            row.map(|row| if kept.is_empty() { row } else { kept.iter().map(|&at| row[at].clone()).collect() })
        });
        let columns = if kept.is_empty() { columns.to_vec() } else { kept.iter().map(|&at| columns[at]).collect() };
        take(&columns, Box::new(rows))
    }

    /// About how many rows there are, and the rows.
    fn rows<'a>(&'a self, workspace: &'a Workspace, progress: &Progress) -> Result<(usize, Rows<'a>)> {
        let (view, history) = (&self.view, self.table == TableName::LabelHistory);
        let (labeller, review) = (view.labeller.as_deref(), || Review::open(workspace, self.run));
        let (scope, evaluation) = (&self.scope, || self.scope.evaluation(workspace, labeller, progress));
        let suite = || covered::choose_run(workspace, self.run);
        let table = match self.table {
            TableName::Triples => {
                let mut review = review()?;
                let positions = review.select(workspace, view)?;
                let row = move |position| review.triple_row(workspace, position, labeller);
                return Ok((positions.len(), Box::new(positions.into_iter().map(row))));
            }
            TableName::Links => {
                let mut review = review()?;
                let tests = review.tests_in(workspace, view)?;
                return Ok(flattened(tests, move |test| review.link_rows(workspace, test)));
            }
            TableName::Predictions | TableName::PredictionHistory => {
                let newest = predictions::newest_run(workspace)?.filter(|_| self.table == TableName::Predictions);
                let rows = move |(id, _)| Suggestion::read(workspace, id)?.rows(workspace, labeller);
                return Ok(flattened(predictions::list(workspace, self.run.or(newest))?, rows));
            }
            TableName::Labels | TableName::LabelHistory if view.filter.is_empty() => {
                tables::labels_table(workspace, labeller, history, |_| true)?
            }
            TableName::Labels | TableName::LabelHistory => review()?.labels(workspace, view, history)?,
            TableName::Agreement => {
                let review = review()?;
                review.agreement(narrowed(workspace, &review, view)?.as_deref()).pairs
            }
            TableName::Precision | TableName::Rules | TableName::AssertTypes => self.bars(workspace)?.data,
            TableName::Unlinked => review()?.unlinked(workspace)?,
            TableName::Problems => review()?.problems(workspace)?,
            TableName::Projects => review()?.projects(),
            TableName::Datasets => dataset::tables::datasets_table(&Dataset::all(workspace)?),
            TableName::Examples => return scope.examples(workspace),
            TableName::Lengths => scope.lengths(workspace, progress)?.table(),
            TableName::LengthHistograms => scope.histograms(workspace, progress)?,
            TableName::NearDuplicates => return scope.near_duplicates(workspace),
            TableName::Losses => losses::table(&scope.curves(workspace)?),
            TableName::Scores => evaluation()?.scores_table(),
            TableName::ScoresByType => evaluation()?.by_type().table(),
            TableName::ScoresByLength => evaluation()?.by_length().table(),
            TableName::ShortAndLong => evaluation()?.short_and_long_table(),
            TableName::EditDistances => evaluation()?.edit_distances().table(),
            TableName::Overlap => evaluation()?.overlap_table(),
            TableName::Comparisons => evaluation()?.comparisons_table(),
            TableName::Answers => return Ok(scope.answers(evaluation()?)),
            TableName::Verification => evaluation()?.verification_table(),
            TableName::Stages => evaluation()?.stages().table(),
            TableName::Trials => evaluation()?.trials_table(),
            TableName::Proposals => propose::table(workspace, self.run)?,
            TableName::Executions => covered::executions_table(&covered::executions(workspace, suite()?)?),
            TableName::TestResults => covered::tests_table(&covered::executions(workspace, suite()?)?),
            TableName::Coverage => covered::files_table(&covered::files(workspace, suite()?)?),
            TableName::CoverageLines => covered::lines_table(&covered::files(workspace, suite()?)?),
            TableName::Searches
            | TableName::SearchCurve
            | TableName::SearchHints
            | TableName::SearchCallables
            | TableName::SearchWithheld
            | TableName::SearchComparison
            | TableName::SearchMedians => return scope.search.rows(workspace, self.run, self.table),
            TableName::Funnel => self.funnel(workspace)?.table(),
            TableName::FunnelItems => self.funnel(workspace)?.items_table(None),
            TableName::QuerySample => self.source(workspace, progress).review()?.sample_table(labeller),
            TableName::QueryReview => self.source(workspace, progress).review()?.figure(labeller).data,
            TableName::QuerySets
            | TableName::Queries
            | TableName::Replays
            | TableName::Hits
            | TableName::Decisions
            | TableName::HitsByKind
            | TableName::BestScores
            | TableName::Thresholds => self.source(workspace, progress).table(self.table)?,
            TableName::ClassMetrics => metrics::stored::classes(workspace, self.run)?,
            TableName::MethodMetrics => metrics::stored::methods(workspace, self.run)?,
            TableName::Subjects
            | TableName::Success
            | TableName::SuccessBySubject
            | TableName::Causes
            | TableName::Repairs
            | TableName::Survival
            | TableName::Wins
            | TableName::Passes => {
                return Ok(ability::rows(scope.ability.results(workspace, self.run)?, self.table, workspace));
            }
            TableName::Routes => route::table(&route::routes(workspace, self.run)?),
            TableName::Runs => runs_table(workspace.path(), &workspace.runs()?),
        };
        Ok((table.rows.len(), Box::new(table.rows.into_iter().map(Ok))))
    }

    fn funnel(&self, workspace: &Workspace) -> Result<study::funnel::Funnel> {
        study::funnel::Funnel::find(workspace, self.run, self.scope.cache.set.as_deref())
    }

    fn source<'a>(&'a self, workspace: &'a Workspace, progress: &'a Progress) -> Source<'a> {
        Source {
            scope: &self.scope.cache,
            workspace,
            labeller: self.view.labeller.as_deref(),
            seed: self.scope.seed,
            progress,
        }
    }

    /// Writes the table, and tells how many rows it has.
    pub fn write(&self, workspace: &Workspace, progress: &Progress, out: &mut (dyn Write + Send)) -> Result<usize> {
        self.read(workspace, progress, |columns, rows| table::write(columns, rows, self.format, self.raw, out))
    }
}

pub fn runs_table(workspace: &Path, runs: &[Run]) -> Table {
    let row = |run: &Run| {
        let seconds = run.finished.map(|finished| (finished - run.started) as f64 / 1000.0);
        let command = Request::of(run).map(|request| request.command(workspace)).ok();
        let (status, started, outcome) = (<&str>::from(run.status), iso_time(run.started), run.outcome.to_string());
        row![run.id, &run.kind, status, started, seconds, command, outcome, &run.error, &run.version, &run.inputs]
    };
    Table { columns: RUNS, rows: runs.iter().map(row).collect() }
}
