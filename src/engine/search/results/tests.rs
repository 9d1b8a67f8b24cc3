use super::comparison::{VERDICTS, Verdict};
use super::*;
use crate::engine::report::figure::Drawing;
use crate::engine::report::steps::Shape;
use crate::engine::runner::protocol::Counters;
use crate::engine::search::record::{Exchange, Export, Hint, Plateau, State, Won};
use crate::engine::search::stored::{self, Stored};
use crate::engine::store::Workspace;
use resvg::usvg::roxmltree::Document;
use std::sync::Arc;

fn at(seconds: u32) -> Moment {
    Moment { seconds: seconds.into(), executions: 100 * u64::from(seconds) }
}

/// Of 100 branches, it covers 10 after a second, and the rest of `covered` after five.
fn record(name: &str, subject: &str, seed: u64, covered: u32) -> Record {
    let counters = Counters { branches: (100 - covered, covered).into(), ..Counters::default() };
    Record {
        name: name.into(),
        subject: subject.into(),
        seed,
        state: State::Done,
        now: at(10),
        branches: 100,
        curve: vec![(at(1), 10), (at(5), covered as usize)],
        export: Some(Export { counters, ..Export::default() }),
        ..Record::default()
    }
}

fn configurations(records: impl IntoIterator<Item = Record>) -> Vec<Configuration> {
    let stored = (1..).zip(records).map(|(id, record)| Arc::new(Stored { id, run: 1, record }));
    Configuration::all(&stored.collect::<Vec<_>>())
}

/// Each row is a configuration, a subject, and what each seed covered.
fn study(rows: &[(&str, &str, &[u32])], names: &[&str]) -> crate::engine::Result<Study> {
    let records = rows.iter().flat_map(|&(name, subject, seeds)| {
        (0..).zip(seeds).map(move |(seed, &covered)| record(name, subject, seed, covered))
    });
    Study::of(&configurations(records), &names.iter().map(|&it| it.into()).collect::<Vec<_>>())
}

fn names(study: &Study) -> Vec<&str> {
    study.configurations.iter().map(|it| it.name.as_str()).collect()
}

#[test]
fn only_the_newest_finished_search_of_a_seed_counts() {
    let stopped = Record { state: State::Stopped, ..record("a", "S", 0, 90) };
    let all = configurations([record("a", "S", 0, 20), record("a", "S", 1, 30), record("a", "S", 0, 40), stopped]);
    assert_eq!(all[0].subjects["S"].iter().map(|it| it.id).collect::<Vec<_>>(), [3, 2]);
}

#[test]
fn subjects_are_counted_as_better_worse_or_neither() {
    let (low, high, mixed) = (&[20, 21, 22, 23][..], &[50, 60, 70, 80][..], &[19, 55, 65, 90][..]);
    let ours = [("a", "P", high), ("a", "Q", low), ("a", "R", high), ("a", "Alone", high)];
    let study = study(&[&ours[..], &[("b", "P", low), ("b", "Q", high), ("b", "R", mixed)]].concat(), &["a", "b"]);
    let comparison = study.unwrap().comparisons().next().unwrap();
    assert_eq!(comparison.contests.iter().map(|it| it.verdict()).collect::<Vec<_>>(), VERDICTS);
    let mark = &comparison.scatter().series[0].points[0];
    assert!(mark.label == "P" && (mark.x - 21.5).abs() < 1e-9 && (mark.y - 65.0).abs() < 1e-9, "{mark:?}");
    assert_eq!(comparison.caveat(), None);
}

#[test]
fn three_seeds_are_too_few_even_if_ties_make_p_small() {
    let study = study(&[("a", "S", &[90, 90, 90]), ("b", "S", &[20, 20, 20])], &["a", "b"]).unwrap();
    let comparison = study.comparisons().next().unwrap();
    assert!(comparison.contests[0].test.mann_whitney() < 0.05);
    assert_eq!(comparison.contests[0].verdict(), Verdict::Neither);
    assert!(comparison.caveat().unwrap().contains("too few seeds"));
}

#[test]
fn configurations_are_found_by_a_beginning_or_by_what_they_share() {
    let rows = ["mosa 5 s", "mosa 9 s", "random"].map(|name| (name, "S", &[20][..]));
    let rows = [&rows[..], &[("other", "T", &[20])]].concat();
    assert_eq!(names(&study(&rows, &[]).unwrap()), ["random", "mosa 9 s", "mosa 5 s"]);
    assert_eq!(names(&study(&rows, &["MOSA 5", "r"]).unwrap()), ["mosa 5 s", "random"]);
    for (wanted, refusal) in [(&["mosa"][..], "could be"), (&["x"], "no configuration"), (&["r", "random"], "twice")] {
        assert!(study(&rows, wanted).unwrap_err().to_string().contains(refusal), "{wanted:?}");
    }
    let apart = study(&rows, &["other", "random"]).unwrap();
    assert!(apart.curves(Clock::Seconds, None).series.is_empty());
    assert!(apart.comparisons().next().unwrap().caveat().unwrap().contains("no subject in common"));
}

#[test]
fn a_curve_averages_the_quartiles_of_the_subjects() {
    let study = study(&[("a", "P", &[20, 40, 100]), ("a", "Q", &[60])], &[]).unwrap();
    let percents = |clock, only| {
        let rounded = |it: &crate::engine::report::chart::Point| {
            let (low, high) = it.interval.unwrap();
            (it.x, [low, it.y, high].map(|share| (100.0 * share).round() as u8))
        };
        study.curves(clock, only).series[0].points.iter().map(rounded).collect::<Vec<_>>()
    };
    assert_eq!(
        percents(Clock::Seconds, None),
        [(0.0, [0; 3]), (1.0, [10; 3]), (5.0, [45, 50, 65]), (10.0, [45, 50, 65])]
    );
    assert_eq!(percents(Clock::Executions, Some("P"))[2], (500.0, [30, 40, 70]));
}

fn hinted() -> Record {
    let hint = |(seconds, bred, similarity): (_, &[bool], _)| Hint {
        answered: at(seconds),
        won: bred.iter().map(|&is_bred| Won { line: 7, is_bred }).collect(),
        similarity,
        ..Hint::default()
    };
    let hints = [(3, &[][..], Some(0.25)), (4, &[true], None), (5, &[true, false], Some(0.5))].map(hint).into();
    let plateaus =
        vec![Plateau { from: at(1), to: Some(at(5)), hint: Some(2) }, Plateau { from: at(5), to: None, hint: None }];
    Record { hints, plateaus, ..record("</text>&", "S", 0, 50) }
}

#[test]
fn a_search_is_drawn_with_its_plateaus_and_what_each_hint_won() {
    let search = Stored { id: 1, run: 1, record: hinted() };
    let chart = charts::coverage(&search, Clock::Executions);
    assert_eq!(chart.spans, [100.0..500.0, 500.0..1000.0]);
    let events: Vec<_> = chart.events.iter().map(|it| (it.x, it.y, it.shape, it.label.as_str())).collect();
    assert_eq!(
        events,
        [(300.0, 0.1, Shape::Ring, ""), (400.0, 0.1, Shape::Diamond, "+1"), (500.0, 0.5, Shape::Triangle, "+2")]
    );
    assert!(Document::parse(&chart.svg()).unwrap().descendants().any(|node| node.text() == Some("+2")));
    let hints = tables::hint_rows(&search, &vec![Exchange::default(); 3]);
    for (row, columns) in [
        (&hints[2], tables::HINTS),
        (&chart.data.rows[0], tables::CURVE),
        (&tables::search_row(&search), tables::SEARCHES),
    ] {
        assert_eq!(row.len(), columns.len());
    }
}

#[test]
fn similarities_accumulate_and_names_stay_text() {
    let study = Study::of(&configurations([hinted(), record("plain", "S", 0, 20)]), &[]).unwrap();
    let [series] = &charts::similarities(&study.configurations).series[..] else {
        panic!("one configuration has hints")
    };
    let points: Vec<_> = series.points.iter().map(|it| (it.x, it.y)).collect();
    assert_eq!(points, [(0.0, 0.0), (0.25, 0.5), (0.5, 1.0), (1.0, 1.0)]);
    for svg in [study.curves(Clock::Seconds, None).svg(), study.comparisons().next().unwrap().scatter().svg()] {
        let document = Document::parse(&svg).unwrap();
        assert!(document.descendants().filter_map(|node| node.text()).any(|text| text.starts_with("</text>&")));
    }
}

#[test]
fn only_a_running_search_is_read_again() {
    let folder = tempfile::tempdir().unwrap();
    let (workspace, mut library) = (Workspace::open(&folder.path().join("a.db")).unwrap(), Library::default());
    let run = workspace.begin_run("search", &()).unwrap();
    stored::begin(&workspace, run.id, &record("a", "P", 0, 20), "").unwrap();
    let id = stored::begin(&workspace, run.id, &Record::default(), "").unwrap();
    library.refresh(&workspace).unwrap();
    let finished = library.searches[0].clone();

    stored::save(&workspace, id, &Record { now: at(3), ..Record::default() }, &[], "").unwrap();
    library.refresh(&workspace).unwrap();
    assert!(Arc::ptr_eq(&finished, &library.searches[0]));
    assert_eq!((library.searches[1].record.now, library.searches[1].record.state), (at(3), State::Searching));

    drop(run);
    assert!(library.refresh(&workspace).unwrap() && !library.refresh(&workspace).unwrap());
    assert_eq!(library.searches[1].record.state, State::Stopped);
}
