//! What running the answers found: which compile, pass and kill mutants, and what re-ranking by that gains.

use super::breakdown::{Breakdown, Kind};
use super::{Attempt, Case, Evaluation, Outcome, Scored, Selection};
use crate::engine::assertion::verify::stored::{Site, Trial};
use crate::engine::report::chart::{Chart, Point, Series, Style};
use crate::engine::report::table::{Cell, Column, Table, Type::*, row};
use crate::engine::runner;
use crate::engine::stats::share;
use std::collections::BTreeMap;

#[rustfmt::skip]
pub const VERIFICATION: &[Column] = &[
    ("generator", Text), ("run", Integer), ("exact_match", Real), ("compiles", Real), ("passes", Real),
    ("vacuous", Real), ("sound", Real), ("kills", Real), ("reranked_exact_match", Real), ("reranked_sound", Real),
    ("mutants", Integer), ("killed_without", Integer), ("killed", Integer), ("killed_reranked", Integer),
    ("killed_by_developer", Integer), ("repeats", Real), ("kills_unrepeated", Real),
];

#[rustfmt::skip]
pub const BY_STAGE: &[Column] = &[
    ("generator", Text), ("stage", Text), ("run", Integer), ("count", Integer), ("share", Real), ("low", Real),
    ("high", Real),
];

#[rustfmt::skip]
pub const TRIALS: &[Column] = &[
    ("generator", Text), ("number", Integer), ("rank", Integer), ("predicted", Text), ("execution", Text),
    ("vacuous", Boolean), ("mutants", Integer), ("killed", Integer), ("killed_without", Integer),
    ("killed_by_developer", Integer), ("line_coverage", Real), ("branch_coverage", Real), ("isolated", Boolean),
    ("detail", Text), ("repeats", Boolean),
];

/// A candidate as it ran.
#[derive(Clone, Debug)]
pub struct Tried {
    pub trial: Trial,
    /// It would hold, or check nothing, whatever the code did.
    pub vacuous: bool,
    /// It kills a mutant that the test does not kill without it.
    pub kills: bool,
    /// It passes, and an earlier assertion of the test is the same.
    pub repeats: bool,
}

impl Tried {
    pub fn passes(&self) -> bool {
        self.trial.outcome == runner::Outcome::Passed
    }

    pub fn is_sound(&self) -> bool {
        self.passes() && !self.vacuous
    }
}

impl Case {
    pub fn usable_site(&self) -> Option<&Site> {
        self.site.as_ref().filter(|site| site.obstacle.is_none())
    }
}

impl Attempt {
    pub fn first_tried(&self) -> Option<&Tried> {
        self.tried.as_ref()?.first()
    }

    /// The place of the candidate that re-ranking puts first: the first sound one, or else the first.
    pub fn reranked(&self) -> usize {
        self.tried.iter().flatten().position(Tried::is_sound).unwrap_or(0)
    }

    pub(super) fn ran_as(&self, wanted: Outcome) -> bool {
        let (Some(tried), first) = (&self.tried, self.first_tried()) else { return false };
        let compiles = first.is_some_and(|it| it.trial.outcome != runner::Outcome::DidNotCompile);
        match wanted {
            Outcome::DoesNotCompile => !compiles,
            Outcome::Compiles => compiles,
            Outcome::Fails => compiles && !first.is_some_and(Tried::passes),
            Outcome::Passes => first.is_some_and(Tried::passes),
            Outcome::Vacuous => first.is_some_and(|it| it.passes() && it.vacuous),
            Outcome::Sound => first.is_some_and(Tried::is_sound),
            Outcome::Kills => first.is_some_and(|it| it.kills),
            Outcome::Repeats => first.is_some_and(|it| it.repeats),
            Outcome::KillsUnrepeated => first.is_some_and(|it| it.kills && !it.repeats),
            Outcome::RunAndExact => self.is_exact(),
            Outcome::RerankedExact => self.rank == Some(self.reranked() + 1),
            Outcome::RerankedSound => tried.iter().any(Tried::is_sound),
            _ => true,
        }
    }

    /// The cells of `answers` that tell how its first candidate ran.
    pub(super) fn execution_cells(&self, case: &Case) -> Vec<Cell> {
        let (first, site) = (self.first_tried(), case.usable_site().filter(|_| self.tried.is_some()));
        let detail = first.map(|it| &it.trial.detail).or(case.site.as_ref().and_then(|site| site.obstacle.as_ref()));
        row![
            first.map(|it| <&str>::from(it.trial.outcome)),
            first.map(|it| it.vacuous),
            site.map(|it| it.mutants.len()),
            first.filter(|it| it.passes()).map(|it| it.trial.killed.len()),
            site.map(|it| it.killed_without.len()),
            site.map(|it| it.killed_by_developer.len()),
            detail,
        ]
    }
}

/// The mutants of the examples that a generator was run on, and how many of them are killed.
#[derive(Clone, Copy, Default)]
struct Strength {
    mutants: usize,
    without: usize,
    first: usize,
    reranked: usize,
    developer: usize,
}

impl Selection {
    /// The examples behind a generator's cell in a column of [`VERIFICATION`].
    pub fn of_verified(generator: &str, column: &str) -> Self {
        let outcome = match column {
            "exact_match" => Outcome::RunAndExact,
            "compiles" => Outcome::Compiles,
            "passes" => Outcome::Passes,
            "vacuous" => Outcome::Vacuous,
            "sound" => Outcome::Sound,
            "kills" | "killed" => Outcome::Kills,
            "repeats" => Outcome::Repeats,
            "kills_unrepeated" => Outcome::KillsUnrepeated,
            "reranked_exact_match" => Outcome::RerankedExact,
            "reranked_sound" | "killed_reranked" => Outcome::RerankedSound,
            _ => Outcome::Run,
        };
        Self::of(generator, outcome)
    }
}

impl Evaluation {
    /// The generators that have been run on every example that was. Another has been only where it repeats one of
    /// them, which is no fair sample of it.
    pub fn verified(&self) -> impl Iterator<Item = &Scored> {
        let is_whole = |it: &&Scored| {
            self.cases.iter().zip(&*it.attempts).all(|(case, it)| case.usable_site().is_none() || it.tried.is_some())
        };
        self.generators.iter().filter(is_whole).filter(|it| it.attempts.iter().any(|it| it.first_tried().is_some()))
    }

    /// Without any, nothing is known of what the answers kill.
    fn has_mutants(&self) -> bool {
        self.cases.iter().filter_map(Case::usable_site).any(|site| !site.mutants.is_empty())
    }

    /// How many examples cannot be run, for each reason without its particulars.
    pub fn obstacles(&self) -> BTreeMap<String, usize> {
        let mut counts = BTreeMap::new();
        for why in self.cases.iter().filter_map(|case| case.site.as_ref()?.obstacle.as_ref()) {
            *counts.entry(why.split(':').next().unwrap_or(why).into()).or_default() += 1;
        }
        counts
    }

    /// An assertion that does not pass would be taken out, so it counts as none.
    fn strength(&self, scored: &Scored) -> Strength {
        let mut sum = Strength::default();
        for (case, attempt) in self.cases.iter().zip(&*scored.attempts) {
            let Some((site, tried)) = case.usable_site().zip(attempt.tried.as_ref()) else { continue };
            let without = site.killed_without.len();
            let killed = |at: usize| tried.get(at).filter(|it| it.passes()).map_or(without, |it| it.trial.killed.len());
            sum.mutants += site.mutants.len();
            sum.without += without;
            sum.first += killed(0);
            sum.reranked += killed(attempt.reranked());
            sum.developer += site.killed_by_developer.len();
        }
        sum
    }

    pub fn verification_table(&self) -> Table {
        let row = |it: &Scored| {
            let count = |column| self.count(&Selection::of_verified(it.name(), column));
            let of =
                |name| share(count(name), count("run")).filter(|_| !name.starts_with("kills") || self.has_mutants());
            let Strength { mutants, without, first, reranked, developer } = self.strength(it);
            #[rustfmt::skip]
            let cells = row![
                it.name(), count("run"), of("exact_match"), of("compiles"), of("passes"), of("vacuous"), of("sound"),
                of("kills"), of("reranked_exact_match"), of("reranked_sound"), mutants, without, first, reranked,
                developer, of("repeats"), of("kills_unrepeated"),
            ];
            cells
        };
        Table { columns: VERIFICATION, rows: self.verified().map(row).collect() }
    }

    /// How far the first candidates get.
    pub fn stages(&self) -> Breakdown {
        let mut stages = vec![
            ("compiles", Outcome::Compiles),
            ("passes", Outcome::Passes),
            ("sound", Outcome::Sound),
            ("kills a mutant", Outcome::Kills),
            ("exact match", Outcome::RunAndExact),
        ];
        stages.retain(|it| it.1 != Outcome::Kills || self.has_mutants());
        let parts = |it: &Scored| {
            let part =
                |&(_, outcome)| self.part(Selection::of(it.name(), outcome), &Selection::of(it.name(), Outcome::Run));
            (it.name().into(), stages.iter().map(part).collect())
        };
        let kind =
            Kind { columns: BY_STAGE, titles: ["How far the answers get", "Stage", "Share of the examples run"] };
        Breakdown {
            categories: stages.iter().map(|it| it.0.into()).collect(),
            generators: self.verified().map(parts).collect(),
            kind,
        }
    }

    /// A series is one of [`Self::verified`]. Mutants of one method are not independent, so there are no intervals.
    pub fn strength_chart(&self) -> Chart {
        let series = |it: &Scored| {
            let Strength { mutants, without, first, reranked, developer } = self.strength(it);
            let point = |(at, killed)| Some(Point::new(at as f64, share(killed, mutants)?));
            let points = [without, first, reranked, developer].into_iter().enumerate().filter_map(point).collect();
            Series { name: it.name().into(), marks: false, points }
        };
        Chart {
            title: "Mutants killed".into(),
            x_title: "Assertion in the test".into(),
            y_title: "Share of the mutants".into(),
            style: Style::Columns,
            categories: ["none", "generated", "re-ranked", "developer's"].map(Into::into).into(),
            fractions: true,
            series: self.verified().map(series).collect(),
            data: self.verification_table(),
        }
    }

    /// Every candidate that was run.
    pub fn trials_table(&self) -> Table {
        let mut rows = Vec::new();
        for scored in &self.generators {
            for (number, (case, attempt)) in (1_usize..).zip(self.cases.iter().zip(&*scored.attempts)) {
                let Some((site, tried)) = case.usable_site().zip(attempt.tried.as_ref()) else { continue };
                for (rank, (candidate, it)) in (1_usize..).zip(attempt.answer.candidates.iter().zip(tried)) {
                    let (trial, coverage) = (&it.trial, it.trial.coverage.unwrap_or_default());
                    #[rustfmt::skip]
                    rows.push(row![
                        scored.name(), number, rank, &candidate.text, <&str>::from(trial.outcome), it.vacuous,
                        site.mutants.len(), it.passes().then_some(trial.killed.len()), site.killed_without.len(),
                        site.killed_by_developer.len(), coverage.lines.share(), coverage.branches.share(),
                        site.isolated, &trial.detail, it.repeats,
                    ]);
                }
            }
        }
        Table { columns: TRIALS, rows }
    }
}
