//! What the loader has read, as plain data. Each part is read when its tab is first shown.

use super::{Listing, Pair, Verified};
use crate::engine::Result;
use crate::engine::assertion::dataset::Dataset;
use crate::engine::assertion::dataset::lengths::{Histogram, Lengths, Measure};
use crate::engine::assertion::evaluation::Evaluation;
use crate::engine::assertion::evaluation::breakdown::Breakdown;
use crate::engine::assertion::generator::Generator;
use crate::engine::assertion::tuning::curves::Training;
use crate::engine::assertion::tuning::losses::{self, Curve};
use crate::engine::progress::Progress;
use crate::engine::report::chart::Chart;
use crate::engine::report::table::Table;
use crate::engine::report::upset::UpSet;
use crate::engine::store::Workspace;
use std::sync::Arc;
use strum::VariantArray;

#[derive(Clone, Default)]
pub struct Loaded {
    /// `None` until they have been read.
    pub datasets: Option<Vec<Dataset>>,
    /// The one that all the rest is about.
    pub dataset: Option<Dataset>,
    pub trainings: Vec<Training>,
    pub generators: Vec<Generator>,
    pub profile: Option<Arc<Profile>>,
    pub curves: Option<Arc<Curves>>,
    /// It goes by the user's own verdicts.
    pub evaluation: Option<Arc<Evaluation>>,
    pub results: Option<Arc<Results>>,
    pub verified: Option<Arc<Verified>>,
    pub listing: Option<Arc<Listing>>,
    pub pair: Option<Arc<Pair>>,
    /// Whose labels the evaluation goes by, and the last entry of the log at the time.
    pub(super) labels: Option<(String, i64)>,
    /// The version of what had been found by running the answers when they were scored.
    pub(super) findings: (i64, i64),
}

impl Loaded {
    /// Whether any answer has been run.
    pub fn is_verified(&self) -> bool {
        self.evaluation.as_ref().is_some_and(|evaluation| evaluation.verified().next().is_some())
    }

    /// The names of the generators that have answered every example.
    pub fn finished(&self) -> impl Iterator<Item = &str> {
        self.generators.iter().filter(|it| it.done).map(|it| &*it.name)
    }
}

pub struct Profile {
    pub lengths: Lengths,
    pub table: Arc<Table>,
    /// By [`Measure`].
    pub histograms: Vec<(Histogram, Chart)>,
}

impl Profile {
    pub(super) fn read(workspace: &Workspace, dataset: &Dataset, progress: &Progress) -> Result<Self> {
        let lengths = Lengths::load(workspace, dataset, progress)?;
        let histograms = Measure::VARIANTS.iter().map(|&measure| lengths.histogram(measure));
        let histograms = histograms.map(|histogram| (histogram.clone(), histogram.chart())).collect();
        Ok(Self { table: lengths.table().into(), histograms, lengths })
    }
}

/// The trainings of one run: an ablation has two.
pub struct Curves {
    pub all: Vec<Curve>,
    pub chart: Chart,
}

impl Curves {
    pub(super) fn read(workspace: &Workspace, trainings: &[&Training]) -> Result<Self> {
        let all = trainings.iter().map(|&it| Ok((it.clone(), it.losses(workspace)?))).collect::<Result<Vec<_>>>()?;
        Ok(Self { chart: losses::chart(&all), all })
    }
}

pub struct Results {
    pub evaluation: Arc<Evaluation>,
    pub scores: Arc<Table>,
    pub short_and_long: Arc<Table>,
    pub comparisons: Arc<Table>,
    /// By type, by length, and by edit distance.
    pub breakdowns: [(Breakdown, Chart); 3],
    pub overlap: UpSet,
}

impl Results {
    pub(super) fn of(evaluation: Arc<Evaluation>) -> Self {
        let breakdowns = [evaluation.by_type(), evaluation.by_length(), evaluation.edit_distances()];
        Self {
            scores: evaluation.scores_table().into(),
            short_and_long: evaluation.short_and_long_table().into(),
            comparisons: evaluation.comparisons_table().into(),
            breakdowns: breakdowns.map(|breakdown| (breakdown.clone(), breakdown.chart())),
            overlap: evaluation.overlap_plot(),
            evaluation,
        }
    }
}
