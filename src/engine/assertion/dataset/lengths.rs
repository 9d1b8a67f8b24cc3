//! How long a dataset's texts are: the paper's table 1, and histograms.

use super::{Dataset, Example, Split};
use crate::engine::Result;
use crate::engine::java::lexer::lexemes;
use crate::engine::progress::Progress;
use crate::engine::report::chart::{Chart, Point, Series, Style};
use crate::engine::report::table::{Column, Table, Type::*, row};
use crate::engine::stats::{self, Bin};
use crate::engine::store::Workspace;
use rayon::prelude::*;
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

const MAX_BINS: usize = 12;

#[rustfmt::skip]
pub const LENGTHS: &[Column] = &[
    ("split", Text), ("examples", Integer),
    ("source_max", Integer), ("source_min", Integer), ("source_mean", Real),
    ("summary_max", Integer), ("summary_min", Integer), ("summary_mean", Real),
    ("assertion_max", Integer), ("assertion_min", Integer), ("assertion_mean", Real),
];

pub const HISTOGRAMS: &[Column] =
    &[("text", Text), ("split", Text), ("from", Integer), ("to", Integer), ("examples", Integer), ("share", Real)];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Measure {
    /// The test prefix and the focal method, in Java tokens.
    #[default]
    Source,
    /// In words.
    Summary,
    /// In Java tokens.
    Assertion,
}

/// By [`Split`], by example and by [`Measure`].
#[derive(Clone, Debug, Default)]
pub struct Lengths([Vec<[usize; 3]>; 3]);

#[derive(Clone, Debug)]
pub struct Histogram {
    pub measure: Measure,
    pub bins: Vec<Bin>,
    /// By [`Split`], the examples in each bin.
    pub counts: [Vec<usize>; 3],
}

impl Lengths {
    pub fn load(workspace: &Workspace, dataset: &Dataset, progress: &Progress) -> Result<Self> {
        let measure = |it: &Example| {
            let tokens = |code| lexemes(code).len();
            [tokens(&it.prefix) + tokens(&it.focal), it.summary.split_whitespace().count(), tokens(&it.assertion)]
        };
        let (mut lengths, total) = (Self::default(), dataset.facts.examples.iter().sum::<usize>());
        for &split in Split::VARIANTS {
            for page in dataset.pages(split) {
                progress.check()?;
                let examples = dataset.some_examples(workspace, split, page)?;
                lengths.0[split as usize].par_extend(examples.par_iter().map(measure));
                progress.advance(examples.len() as f64 / total as f64);
            }
        }
        Ok(lengths)
    }

    fn of(&self, splits: &[Split], measure: Measure) -> impl Iterator<Item = usize> {
        splits.iter().flat_map(|&split| &self.0[split as usize]).map(move |it| it[measure as usize])
    }

    /// A row for each split, and one for all.
    pub fn table(&self) -> Table {
        let row = |(name, splits): (&str, &[Split])| {
            let examples = self.of(splits, Measure::Source).count();
            let mut row = row![name, examples];
            for &measure in Measure::VARIANTS {
                let lengths = || self.of(splits, measure);
                row.extend(row![lengths().max(), lengths().min(), stats::share(lengths().sum(), examples)]);
            }
            row
        };
        let each = Split::VARIANTS.iter().map(|split| (split.into(), std::slice::from_ref(split)));
        Table { columns: LENGTHS, rows: each.chain([("all", Split::VARIANTS)]).map(row).collect() }
    }

    /// Bins of one round width. The last has no end, so that a few long texts do not squeeze the rest.
    pub fn histogram(&self, measure: Measure) -> Histogram {
        let mut all: Vec<_> = self.of(Split::VARIANTS, measure).collect();
        all.sort_unstable();
        let usual = all.get(all.len() * 95 / 100).copied().unwrap_or(0);
        let mut widths = (0..).flat_map(|power| [1, 2, 5].map(|factor| factor * 10_usize.pow(power)));
        let width = widths.find(|width| usual / width + 1 < MAX_BINS).unwrap_or(1);
        let bins = Bin::starting_at(&(0..=usual / width + 1).map(|at| at * width).collect::<Vec<_>>());
        let counts = std::array::from_fn(|split| {
            let mut counts = vec![0; bins.len()];
            self.of(&Split::VARIANTS[split..=split], measure)
                .for_each(|it| counts[(it / width).min(bins.len() - 1)] += 1);
            counts
        });
        Histogram { measure, bins, counts }
    }

    /// The numbers of the examples in one bar.
    pub fn numbers(&self, measure: Measure, split: Split, bin: Bin) -> Vec<usize> {
        (1..).zip(self.of(&[split], measure)).filter(|(_, length)| bin.contains(*length)).map(|it| it.0).collect()
    }
}

impl Histogram {
    /// Of a split's examples, the fraction in one bin.
    pub fn share(&self, split: Split, bin: usize) -> Option<f64> {
        let counts = &self.counts[split as usize];
        stats::share(counts[bin], counts.iter().sum())
    }

    pub fn table(&self) -> Table {
        let rows = Split::VARIANTS.iter().flat_map(|&split| {
            self.bins.iter().enumerate().map(move |(at, bin)| {
                let (text, name) = (<&str>::from(self.measure), <&str>::from(split));
                row![text, name, bin.from, bin.end(), self.counts[split as usize][at], self.share(split, at)]
            })
        });
        Table { columns: HISTOGRAMS, rows: rows.collect() }
    }

    /// A series for each split, in shares of it, so that splits of any size can be compared.
    pub fn chart(&self) -> Chart {
        let series = |&split: &Split| {
            let point = |at| Point::new(at as f64, self.share(split, at).unwrap_or(0.0));
            Series { name: split.to_string(), marks: false, points: (0..self.bins.len()).map(point).collect() }
        };
        let unit = if self.measure == Measure::Summary { "Words" } else { "Tokens" };
        Chart {
            title: format!("Length of the {}", self.measure),
            x_title: format!("{unit} in the {}", self.measure),
            y_title: "Share of the split".into(),
            style: Style::Columns,
            categories: self.bins.iter().map(Bin::to_string).collect(),
            fractions: true,
            series: Split::VARIANTS.iter().map(series).collect(),
            data: self.table(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_outlier_joins_the_last_bar_and_each_bar_lists_its_examples() {
        let train = (0..100).chain([50_000]).map(|length| [length, 0, 0]).collect();
        let lengths = Lengths([train, Vec::new(), vec![[15, 0, 0]]]);
        let Histogram { bins, counts, .. } = lengths.histogram(Measure::Source);
        assert_eq!((bins[1], bins[10]), (Bin { from: 10, to: 19 }, Bin::at_least(100)));
        assert_eq!(lengths.numbers(Measure::Source, Split::Train, bins[10]), [101]);
        for (&split, counts) in Split::VARIANTS.iter().zip(counts) {
            assert!(bins.iter().map(|&bin| lengths.numbers(Measure::Source, split, bin).len()).eq(counts));
        }
    }
}
