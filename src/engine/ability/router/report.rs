//! An evaluation as a table and a picture.

use super::{Evaluation, Evidence, Outcome, Policy, Subject};
use crate::engine::report::listed;
use crate::engine::report::scatter::{Mark, Scatter, Series};
use crate::engine::report::table::{Cell, Column, Table, Type::*, row};

#[rustfmt::skip]
const POLICIES: &[Column] = &[
    ("policy", Text), ("model", Text), ("cost", Real), ("success", Real), ("coverage", Real), ("met", Real),
    ("recommended", Boolean), ("target_chance", Real), ("target_coverage", Real), ("subjects", Integer),
    ("cost_unit", Text),
];

impl Policy {
    pub fn name(self) -> &'static str {
        match self {
            Policy::Router => "router",
            Policy::Fixed(_) => "fixed",
            Policy::Cascade => "cascade",
        }
    }
}

impl Evaluation {
    fn model(&self, policy: Policy) -> Option<&String> {
        if let Policy::Fixed(model) = policy { self.models.get(model) } else { None }
    }

    fn row(&self, name: &str, policy: Option<Policy>, chance: f64, outcome: Outcome) -> Vec<Cell> {
        let (Outcome { cost, success, coverage, met }, model) = (outcome, policy.and_then(|it| self.model(it)));
        let (advised, unit) = (policy == Some(self.recommendation.policy), &self.cost_unit);
        row![name, model, cost, success, coverage, met, advised, chance, self.target.coverage, self.subjects, unit]
    }

    /// Each policy at the user's target, and the oracle.
    pub fn table(&self) -> Table {
        let chance = self.target.chance;
        let rows = self.policies.iter().map(|&(policy, it)| self.row(policy.name(), Some(policy), chance, it));
        Table { columns: POLICIES, rows: rows.chain([self.row("oracle", None, chance, self.oracle)]).collect() }
    }

    /// Cost against how often the target is met. Its data are the table's rows, and the curve's as `router-curve`.
    pub fn scatter(&self) -> Scatter {
        let mark = |label: &str, outcome: &Outcome| Mark { label: label.into(), x: outcome.cost, y: outcome.met };
        let series = |name: &str, points| Series { name: name.into(), points, ..Series::default() };
        let of_kind = |kind: &str| {
            let policies = self.policies.iter().filter(|(policy, _)| policy.name() == kind);
            policies.map(|(policy, it)| mark(self.model(*policy).map_or(kind, String::as_str), it)).collect()
        };
        let mut curve: Vec<_> = self.curve.iter().map(|(_, outcome)| mark("", outcome)).collect();
        curve.dedup();
        let mut series = vec![
            Series { joined: true, ..series("Router, any target", curve) },
            series("One model", of_kind("fixed")),
            series("Cascade", of_kind("cascade")),
            series("Router", of_kind("router")),
            series("Oracle", vec![mark("oracle", &self.oracle)]),
        ];
        series.retain(|series| !series.points.is_empty());
        let mut data = self.table();
        data.rows.extend(self.curve.iter().map(|&(chance, outcome)| self.row("router-curve", None, chance, outcome)));
        Scatter {
            title: "Cost against quality on held-out subjects".into(),
            x_title: format!("Mean cost of a class ({})", self.cost_unit),
            y_title: match 100.0 * self.target.coverage {
                0.0 => "Suites that pass".into(),
                percent => format!("Pass with {percent:.0}% coverage"),
            },
            fractions: true,
            diagonal: false,
            series,
            data,
        }
    }
}

pub(super) fn warnings(evidence: &Evidence, tried: &[usize], partial: &[&Subject]) -> Vec<String> {
    let untried: Vec<_> =
        (0..evidence.models.len()).filter(|at| !tried.contains(at)).map(|at| &evidence.models[at]).collect();
    let partial: Vec<_> = partial.iter().map(|subject| &subject.name).collect();
    [
        ("Left out, for having no trials", untried),
        ("Learned from but not scored, for lacking some model's trials", partial),
    ]
    .into_iter()
    .filter(|(_, names)| !names.is_empty())
    .map(|(why, names)| format!("{why}: {}.", listed(&names)))
    .collect()
}
