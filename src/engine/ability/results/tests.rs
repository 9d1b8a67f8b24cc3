use super::*;
use crate::engine::model::ModelChoice;
use crate::engine::runner::protocol::Counters;

/// A pass that covers so many of ten branches and so many tenths of the state, or that fails.
fn pass(covered: Option<(u32, u32)>) -> Pass {
    let Some((branches, state)) = covered else { return Pass { ending: Some(Ending::Exception), ..Pass::default() } };
    let counters = Some(Counters { branches: (10 - branches, branches).into(), ..Counters::default() });
    Pass { ending: Some(Ending::Passed), counters, state_in_oracle: Some(f64::from(state) / 10.0), ..Pass::default() }
}

/// The model, whether it is multi-pass, the subject, and the passes.
type Made<'a> = (usize, bool, usize, &'a [Option<(u32, u32)>]);

/// Two models at two subjects, twice in one pass and once in up to three.
fn results(made: &[Made]) -> Results {
    let model = |name: &str| Contender { model: ModelChoice { model: name.into(), ..Default::default() }, price: None };
    let models = vec![model("a"), model("b")];
    let request = ExperimentRequest { models, repetitions: 2, multi_pass: 1, passes: 3, ..Default::default() };
    let subjects = ["p.A", "q.A"].map(|it| Subject { class: it.into(), binary_name: it.into(), ..Default::default() });
    let attempts = made.iter().enumerate().map(|(repetition, &(model, multi, subject, passes))| {
        (Place { run: 1, model, subject, multi, repetition }, passes.iter().copied().map(pass).collect())
    });
    let mut results = Results::of(vec![1]);
    results.add((1, &request), subjects.into(), attempts.collect(), &mut FxHashSet::default());
    results
}

#[test]
fn coverage_is_of_the_suites_that_were_kept() {
    let results = results(&[
        (0, false, 0, &[Some((2, 9))]),
        (0, false, 0, &[Some((6, 7))]),
        (0, false, 1, &[None]),
        (0, true, 0, &[Some((1, 1)), Some((5, 5)), None]),
        (1, true, 0, &[Some((9, 9))]),
    ]);
    let score = results.score(0, 0);
    assert_eq!((score.mean_branch, score.max_branch, score.mean_state), (Some(0.4), Some(0.6), Some(0.8)));
    assert!((score.combined.unwrap() - 0.6).abs() < 1e-12);
    assert_eq!((results.score(0, 1).combined, results.total(0).combined), (None, score.combined));
    assert_eq!((results.total(0).successes, results.total(0).attempts), (2, 3));
    assert_eq!((results.measure(Measure::Success, 2, 0), results.score(2, 0).max_branch), (Some(2.0), Some(0.5)));
    // The last attempt has passes to come.
    assert_eq!((results.total(3).attempts, results.left()), (0, 12 - 4));
    assert_eq!(results.labels(), ["p.A", "q.A"]);
}

#[test]
fn all_who_tie_win_and_multi_pass_arms_can_take_wins_away() {
    let results = results(&[
        (0, false, 0, &[Some((2, 5))]),
        (0, false, 0, &[Some((8, 5))]),
        (1, false, 0, &[Some((6, 5))]),
        (1, false, 1, &[None]),
        (1, true, 0, &[Some((7, 4)), None]),
    ]);
    assert_eq!(results.wins(false), [[0, 1, 1], [1, 0, 1], [0; 3], [0; 3]]);
    assert_eq!(results.wins(true), [[0, 1, 1], [0, 0, 1], [0; 3], [1, 0, 0]]);
}
