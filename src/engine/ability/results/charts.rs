//! The charts of an experiment.

use super::Results;
use crate::engine::ability::pass::Ending;
use crate::engine::report::chart::{Chart, Point, Series, Style};
use crate::engine::report::figure::{Bar, Figure};
use crate::engine::stats::share;
use strum::VariantArray;

impl Results {
    /// A bar for each arm that has an attempt.
    pub fn success_figure(&self) -> Figure {
        let bar = |(at, arm): (usize, &super::Arm)| {
            let rate = self.total(at).rate()?;
            Some(Bar { label: arm.name.clone(), value: rate.value, interval: Some((rate.low, rate.high)) })
        };
        Figure {
            title: "Success of each model",
            category_title: "Model",
            value_title: "Share of attempts whose suite passes, with 95% interval",
            fractions: true,
            bars: self.arms.iter().enumerate().filter_map(bar).collect(),
            data: self.success_table(),
        }
    }

    /// The failures that some attempt ended with: the categories of [`Self::causes_chart`].
    pub fn causes(&self) -> Vec<Ending> {
        let is_met = |ending: &Ending| (0..self.arms.len()).any(|arm| self.ended(arm, *ending).0 > 0);
        Ending::VARIANTS.iter().copied().filter(|&it| it != Ending::Passed).filter(is_met).collect()
    }

    /// A series for each arm.
    pub fn causes_chart(&self) -> Chart {
        let causes = self.causes();
        let series = self.arms.iter().enumerate().map(|(at, arm)| {
            let point = |(x, &cause): (usize, _)| Point::new(x as f64, self.ended(at, cause).1.unwrap_or(0.0));
            Series { name: arm.name.clone(), marks: false, points: causes.iter().enumerate().map(point).collect() }
        });
        Chart {
            title: "Causes of failure".into(),
            x_title: "What ended the attempt".into(),
            y_title: "Share of attempts".into(),
            style: Style::Columns,
            series: series.collect(),
            categories: causes.iter().map(|cause| cause.label()).collect(),
            fractions: true,
            data: self.causes_table(),
        }
    }

    /// A series for each multi-pass arm.
    pub fn survival_chart(&self) -> Chart {
        let series = self.arms.iter().enumerate().filter(|(_, arm)| arm.is_multi()).map(|(at, arm)| {
            let all = self.done(at, None).count();
            let shares = self.survivors(at).into_iter().filter_map(|passed| share(passed.len(), all));
            let points = shares.enumerate().map(|(x, share)| Point::new(x as f64, share)).collect();
            Series { name: arm.name.clone(), marks: true, points }
        });
        let series: Vec<_> = series.collect();
        let longest = series.iter().map(|it| it.points.len()).max().unwrap_or(0);
        Chart {
            title: "Passes survived".into(),
            x_title: "Pass".into(),
            y_title: "Share of attempts that survive it".into(),
            style: Style::Lines,
            categories: (1..=longest).map(|pass| pass.to_string()).collect(),
            fractions: true,
            series,
            data: self.survival_table(),
        }
    }
}
