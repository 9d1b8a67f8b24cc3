//! The figures that can be exported.

use super::{Export, TableName, narrowed};
use crate::engine::Result;
use crate::engine::assertion::dataset::lengths::Measure;
use crate::engine::assertion::tuning::losses;
use crate::engine::coverage::stored as covered;
use crate::engine::error::refuse;
use crate::engine::progress::Progress;
use crate::engine::report::figure::{Drawing, Figure};
use crate::engine::review::Review;
use crate::engine::store::Workspace;
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum FigureName {
    Precision,
    Rules,
    AssertTypes,
    SourceLengths,
    SummaryLengths,
    AssertionLengths,
    Losses,
    Scores,
    ScoresByType,
    ScoresByLength,
    EditDistances,
    Overlap,
    Stages,
    Strength,
    Coverage,
    SearchCoverage,
    SearchCurves,
    SearchScatter,
    SearchSimilarity,
    Thresholds,
    TradeOff,
    BestScores,
    HitsByKind,
    Funnel,
    QueryReview,
    Success,
    Causes,
    Survival,
}

impl FigureName {
    /// The table that has its numbers.
    pub fn table(self) -> TableName {
        match self {
            FigureName::Precision => TableName::Precision,
            FigureName::Rules => TableName::Rules,
            FigureName::AssertTypes => TableName::AssertTypes,
            FigureName::SourceLengths | FigureName::SummaryLengths | FigureName::AssertionLengths => {
                TableName::LengthHistograms
            }
            FigureName::Losses => TableName::Losses,
            FigureName::Scores => TableName::Scores,
            FigureName::ScoresByType => TableName::ScoresByType,
            FigureName::ScoresByLength => TableName::ScoresByLength,
            FigureName::EditDistances => TableName::EditDistances,
            FigureName::Overlap => TableName::Overlap,
            FigureName::Stages => TableName::Stages,
            FigureName::Strength => TableName::Verification,
            FigureName::Coverage => TableName::Coverage,
            FigureName::SearchCoverage => TableName::SearchCurve,
            FigureName::SearchCurves => TableName::SearchMedians,
            FigureName::SearchScatter => TableName::SearchComparison,
            FigureName::SearchSimilarity => TableName::SearchHints,
            FigureName::Thresholds | FigureName::TradeOff => TableName::Thresholds,
            FigureName::BestScores => TableName::BestScores,
            FigureName::HitsByKind => TableName::HitsByKind,
            FigureName::Funnel => TableName::Funnel,
            FigureName::QueryReview => TableName::QueryReview,
            FigureName::Success => TableName::Success,
            FigureName::Causes => TableName::Causes,
            FigureName::Survival => TableName::Survival,
        }
    }

    /// Draws what the export of its table chooses.
    pub fn draw(self, workspace: &Workspace, export: &Export, progress: &Progress) -> Result<Box<dyn Drawing>> {
        let Export { scope, view, .. } = export;
        let evaluation = || scope.evaluation(workspace, view.labeller.as_deref(), progress);
        let histogram = |measure| scope.lengths(workspace, progress).map(|it| it.histogram(measure).chart());
        Ok(match self {
            FigureName::Precision | FigureName::Rules | FigureName::AssertTypes => match export.bars(workspace)? {
                figure if figure.bars.is_empty() => {
                    refuse!("there is nothing to draw yet; mine a project and, for precision, label some triples")
                }
                figure => Box::new(figure),
            },
            FigureName::SourceLengths => Box::new(histogram(Measure::Source)?),
            FigureName::SummaryLengths => Box::new(histogram(Measure::Summary)?),
            FigureName::AssertionLengths => Box::new(histogram(Measure::Assertion)?),
            FigureName::Losses => match scope.curves(workspace)? {
                curves if curves.iter().all(|(_, losses)| losses.is_empty()) => {
                    refuse!("there is nothing to draw yet; no model has been trained on this dataset")
                }
                curves => Box::new(losses::chart(&curves)),
            },
            FigureName::Success | FigureName::Causes | FigureName::Survival => {
                super::ability::draw(&scope.ability.results(workspace, export.run)?, self)?
            }
            FigureName::Funnel => Box::new(export.funnel(workspace)?.figure()),
            FigureName::QueryReview => {
                match export.source(workspace, progress).review()?.figure(view.labeller.as_deref()) {
                    figure if figure.bars.is_empty() => {
                        refuse!("there is nothing to draw yet; label some of `export query-sample`")
                    }
                    figure => Box::new(figure),
                }
            }
            FigureName::Scores => Box::new(evaluation()?.scores_chart()),
            FigureName::ScoresByType => Box::new(evaluation()?.by_type().chart()),
            FigureName::ScoresByLength => Box::new(evaluation()?.by_length().chart()),
            FigureName::EditDistances => Box::new(evaluation()?.edit_distances().chart()),
            FigureName::Stages | FigureName::Strength => match evaluation()? {
                it if it.verified().next().is_none() => {
                    refuse!("there is nothing to draw yet; `testloom assert verify` runs the answers")
                }
                it => Box::new(if self == FigureName::Stages { it.stages().chart() } else { it.strength_chart() }),
            },
            FigureName::Coverage => {
                Box::new(covered::figure(&covered::files(workspace, covered::choose_run(workspace, export.run)?)?))
            }
            FigureName::SearchCoverage
            | FigureName::SearchCurves
            | FigureName::SearchScatter
            | FigureName::SearchSimilarity => scope.search.draw(workspace, export.run, self)?,
            FigureName::Overlap => match evaluation()?.overlap_plot() {
                plot if plot.intersections.is_empty() => {
                    refuse!("there is nothing to draw; no generator has an exact match")
                }
                plot => Box::new(plot),
            },
            FigureName::Thresholds | FigureName::TradeOff | FigureName::BestScores | FigureName::HitsByKind => {
                match export.source(workspace, progress).chart(self)? {
                    chart if chart.series.is_empty() => refuse!("there is nothing to draw; this replay has no scores"),
                    chart => Box::new(chart),
                }
            }
        })
    }
}

impl Export {
    /// The bar chart of `precision`, `rules` or `assert-types`.
    pub(super) fn bars(&self, workspace: &Workspace) -> Result<Figure> {
        let review = Review::open(workspace, self.run)?;
        let within = narrowed(workspace, &review, &self.view)?;
        Ok(match self.table {
            TableName::Precision => review.precision(within.as_deref(), self.view.labeller.as_deref()),
            TableName::Rules => review.rules(within.as_deref()),
            _ => review.assert_types(within.as_deref()),
        })
    }
}
