//! The tables and charts of replays.

use super::judge::{Counts, Judge, Outcome};
use super::replay::Replay;
use super::set::{Query, QuerySet};
use super::simulate::Decision;
use super::sweep::Level;
use crate::engine::report::chart::{Chart, Point, Series, Style};
use crate::engine::report::table::{Cell, Column, Table, Type::*, row};
use crate::engine::review::Standing;
use crate::engine::stats::wilson;
use crate::engine::store::labels::Kind;
use std::collections::BTreeMap;
use strum::VariantArray;

/// The columns of a table with counts: those before them, and those after.
macro_rules! counted {
    ([$($before:expr),*], [$($after:expr),*]) => {
        &[
            $($before,)* ("correct_hits", Integer), ("incorrect_hits", Integer), ("correct_misses", Integer),
            ("incorrect_misses", Integer), ("unjudged_hits", Integer), ("unjudged_misses", Integer), ("hit_rate", Real),
            ("wrong_hit_rate", Real), ("wrong_hit_rate_low", Real), ("wrong_hit_rate_high", Real), $($after),*
        ]
    };
}

pub const SETS: &[Column] = &[
    ("set", Text),
    ("queries", Integer),
    ("groups", Integer),
    ("ungrouped", Integer),
    ("origin", Text),
    ("hash", Text),
    ("run", Integer),
];
#[rustfmt::skip]
pub const QUERIES: &[Column] = &[
    ("number", Integer), ("query", Text), ("group", Text), ("answer", Text), ("kind", Text), ("original", Text),
    ("source", Text), ("key", Text),
];
pub const REPLAYS: &[Column] = counted!(
    [("replay", Text)],
    [
        ("queries", Integer),
        ("threshold", Real),
        ("cut", Integer),
        ("description", Text),
        ("revision", Text),
        ("precision", Text),
        ("run", Integer)
    ]
);
pub const BY_KIND: &[Column] = counted!([("kind", Text)], []);
pub const THRESHOLDS: &[Column] = counted!(
    [("threshold", Real)],
    [
        ("orders", Integer),
        ("hits_least", Integer),
        ("hits_most", Integer),
        ("incorrect_hits_least", Integer),
        ("incorrect_hits_most", Integer)
    ]
);
#[rustfmt::skip]
pub const DECISIONS: &[Column] = &[
    ("kind", Text), ("key", Text), ("query", Text), ("matched", Text), ("verdict", Text), ("note", Text),
    ("outcome", Text), ("score", Real), ("answer", Text), ("matched_answer", Text), ("group", Text),
    ("matched_group", Text), ("query_kind", Text), ("cut", Boolean), ("number", Integer), ("matched_number", Integer),
];
pub const SCORES: &[Column] = &[("from", Real), ("to", Real), ("outcome", Text), ("queries", Integer)];

/// The bins of a histogram of scores.
const BINS: usize = 20;

impl Counts {
    fn cells(self) -> Vec<Cell> {
        let (low, high) = wilson(self.of(Outcome::IncorrectHit), self.judged_hits()).unzip();
        self.0.map(Cell::from).into_iter().chain(row![self.hit_rate(), self.wrong_hit_rate(), low, high]).collect()
    }
}

pub fn sets(sets: &[QuerySet]) -> Table {
    let row = |it: &QuerySet| {
        row![&it.name, it.facts.queries, it.facts.groups, it.facts.ungrouped, &it.facts.origin, &it.hash, it.run]
    };
    Table { columns: SETS, rows: sets.iter().map(row).collect() }
}

pub fn queries(queries: &[Query]) -> Table {
    let row = |(at, it): (usize, &Query)| {
        row![at + 1, &it.text, &it.group, &it.answer, &it.kind, &it.original, &it.source, it.key()]
    };
    Table { columns: QUERIES, rows: queries.iter().enumerate().map(row).collect() }
}

/// The VaryGen paper's table of four counts, with a row for each replay.
pub fn replays<'a>(counted: impl IntoIterator<Item = (&'a Replay, Counts)>) -> Table {
    let row = |(it, counts): (&Replay, Counts)| {
        let (facts, simulated) = (&it.facts, it.facts.simulated.as_ref());
        let (threshold, model) = simulated.map(|it| (it.threshold, &it.embedder)).unzip();
        let (revision, precision) = model.map(|it| (&it.revision, &it.precision)).unzip();
        [
            row![&it.name],
            counts.cells(),
            row![counts.total(), threshold, facts.cut.len(), &facts.description, revision, precision, it.run],
        ]
        .concat()
    };
    Table { columns: REPLAYS, rows: counted.into_iter().map(row).collect() }
}

pub fn thresholds(levels: &[Level]) -> Table {
    let row = |level: &Level| {
        let spread = |figure: fn(Counts) -> usize| {
            level
                .spread(|counts| Some(figure(counts) as f64))
                .map(|(least, most)| (least as usize, most as usize))
                .unzip()
        };
        let (hits, wrong) = (spread(Counts::hits), spread(|counts| counts.of(Outcome::IncorrectHit)));
        [row![level.threshold], level.counts.cells(), row![level.shuffled.len(), hits.0, hits.1, wrong.0, wrong.1]]
            .concat()
    };
    Table { columns: THRESHOLDS, rows: levels.iter().map(row).collect() }
}

/// Both rates against the threshold, each with its range over the other orders.
pub fn rates_chart(levels: &[Level]) -> Chart {
    let series = |name: &str, rate: fn(Counts) -> Option<f64>| {
        let point = |level: &Level| Point {
            x: level.threshold,
            y: rate(level.counts).unwrap_or(f64::NAN),
            interval: level.spread(rate),
        };
        Series { name: name.into(), marks: false, points: levels.iter().map(point).collect() }
    };
    let series =
        vec![series("Queries that hit", Counts::hit_rate), series("Hits that are incorrect", Counts::wrong_hit_rate)];
    let (title, x_title, y_title) = ("Hits and incorrect hits by threshold".into(), "Threshold".into(), "Share".into());
    Chart { title, x_title, y_title, fractions: true, series, data: thresholds(levels), ..Chart::default() }
}

/// Wrong-hit rate against hit rate, and the place among `levels` of each of its points.
pub fn trade_off_chart(levels: &[Level]) -> (Chart, Vec<usize>) {
    let point = |(at, level): (usize, &Level)| {
        let (x, y) = (100.0 * level.counts.hit_rate()?, level.counts.wrong_hit_rate()?);
        Some((Point { x, y, interval: level.spread(Counts::wrong_hit_rate) }, at))
    };
    let mut points: Vec<_> = levels.iter().enumerate().filter_map(point).collect();
    points.sort_by(|a, b| a.0.x.total_cmp(&b.0.x));
    let (points, places) = points.into_iter().unzip();
    let (title, x_title, y_title) =
        ("Incorrect hits against hits".into(), "Queries that hit, %".into(), "Hits that are incorrect".into());
    let series = vec![Series { name: "Thresholds".into(), marks: true, points }];
    (Chart { title, x_title, y_title, fractions: true, series, data: thresholds(levels), ..Chart::default() }, places)
}

/// The best scores of a replay's queries, in bins.
pub struct Histogram {
    pub chart: Chart,
    /// For each series and bin, the places of its queries.
    pub members: Vec<Vec<Vec<usize>>>,
}

impl Judge<'_> {
    /// A row of [`DECISIONS`]. A miss is shown with its nearest entry, and has no key to label.
    pub fn row(&self, replay: &Replay, query: usize, decision: &Decision) -> Vec<Cell> {
        let (own, hit) = (&self.queries.all[query], decision.entry.filter(|_| decision.hit));
        let of_entry =
            |text: fn(&Query) -> &str| decision.entry.map_or("", |entry| text(&self.queries.all[entry as usize]));
        let (standing, note) = hit.map_or((Standing::Unlabelled, ""), |entry| self.label(query, entry));
        let (verdict, outcome) = (standing.cell(), self.outcome(query, decision));
        let is_cut = |at: u32| replay.facts.cut.binary_search(&at).is_ok();
        #[rustfmt::skip]
        let row = row![
            hit.map(|_| <&str>::from(Kind::Hit)), hit.map(|entry| self.queries.hit_key(query, entry)), &own.text,
            of_entry(|it| &it.text), verdict, note, <&str>::from(outcome), decision.score.map(f64::from), &own.answer,
            of_entry(|it| &it.answer), &own.group, of_entry(|it| &it.group), &own.kind,
            is_cut(query as u32) || decision.entry.is_some_and(is_cut), query + 1, decision.entry.map(|at| at + 1),
        ];
        row
    }

    /// The counts for each kind of query, in order of name.
    pub fn kinds(&self, decisions: &[Decision]) -> Vec<(String, Counts)> {
        let mut kinds = BTreeMap::<&str, Counts>::new();
        self.queries
            .all
            .iter()
            .zip(self.outcomes(decisions))
            .for_each(|(query, outcome)| kinds.entry(&query.kind).or_default().0[outcome as usize] += 1);
        kinds.into_iter().map(|(kind, counts)| (kind.into(), counts)).collect()
    }

    /// For each of [`Judge::kinds`], the share of its queries that got a right answer from the cache, and a wrong one.
    pub fn kinds_chart(&self, decisions: &[Decision]) -> Chart {
        let kinds = self.kinds(decisions);
        let series = |(name, outcome): (&str, Outcome)| {
            let point = |(at, (_, counts)): (usize, &(String, Counts))| Point {
                x: at as f64,
                y: counts.of(outcome) as f64 / counts.total() as f64,
                interval: wilson(counts.of(outcome), counts.total()),
            };
            Series { name: name.into(), marks: false, points: kinds.iter().enumerate().map(point).collect() }
        };
        Chart {
            title: "Hits by kind of query".into(),
            x_title: "Kind of query".into(),
            y_title: "Share of its queries".into(),
            style: Style::Columns,
            categories: kinds
                .iter()
                .map(|(kind, _)| if kind.is_empty() { "none given".into() } else { kind.clone() })
                .collect(),
            fractions: true,
            series: [("Correct hits", Outcome::CorrectHit), ("Incorrect hits", Outcome::IncorrectHit)]
                .map(series)
                .into(),
            data: Table {
                columns: BY_KIND,
                rows: kinds.iter().map(|(kind, counts)| [row![kind], counts.cells()].concat()).collect(),
            },
        }
    }

    /// With a series for each outcome that occurs.
    pub fn histogram(&self, decisions: &[Decision]) -> Histogram {
        let scores =
            || decisions.iter().enumerate().filter_map(|(at, decision)| Some((at, f64::from(decision.score?))));
        let (low, high) = scores().fold((1.0, 1.0), |(low, high), (_, score)| (score.min(low), score.max(high)));
        let width = [0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0, 2.0]
            .into_iter()
            .find(|width| width * BINS as f64 >= high - low)
            .unwrap_or((high - low) / BINS as f64);
        let first = (low / width).floor().min((high / width).ceil() - 1.0);
        let (bins, edge) =
            (((high / width).ceil() - first) as usize, |bin: usize| ((first + bin as f64) * width * 1e6).round() / 1e6);
        let mut members = vec![vec![Vec::new(); bins]; Outcome::VARIANTS.len()];
        for (at, score) in scores() {
            members[self.outcome(at, &decisions[at]) as usize]
                [(1..bins).take_while(|&bin| edge(bin) as f32 <= score as f32).count()]
            .push(at);
        }
        let (outcomes, members): (Vec<Outcome>, Vec<_>) =
            Outcome::VARIANTS.iter().zip(members).filter(|(_, bins)| bins.iter().any(|bin| !bin.is_empty())).unzip();
        let (mut series, mut rows) = (Vec::new(), Vec::new());
        for (outcome, bins) in outcomes.iter().zip(&members) {
            let points =
                bins.iter().enumerate().map(|(bin, members)| Point::new(bin as f64, members.len() as f64)).collect();
            series.push(Series { name: outcome.to_string().replace('-', " "), marks: false, points });
            rows.extend(
                bins.iter()
                    .enumerate()
                    .map(|(bin, members)| row![edge(bin), edge(bin + 1), <&str>::from(outcome), members.len()]),
            );
        }
        let (title, x_title, y_title) = ("Best scores".into(), "Best score, from".into(), "Queries".into());
        let categories = (0..bins).map(|bin| edge(bin).to_string()).collect();
        Histogram {
            chart: Chart {
                title,
                x_title,
                y_title,
                style: Style::Columns,
                categories,
                fractions: false,
                series,
                data: Table { columns: SCORES, rows },
            },
            members,
        }
    }
}
