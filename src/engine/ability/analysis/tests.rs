use super::*;
use crate::engine::Error;
use crate::engine::report::figure::Drawing;
use crate::engine::report::table::Cell;
use crate::engine::testing::seeded;
use proptest::prelude::*;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::SeedableRng;

const QUICK: Settings = Settings { method: Method::Pearson, top: 5, permutations: 99, seed: 0 };

/// One row a subject, with uniform metrics, and an outcome of `slope` times the first of them plus noise.
fn simulated(subjects: usize, metrics: usize, slope: f64, seed: u64) -> Observations {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let row = |at| {
        let values: Vec<f64> = (0..=metrics).map(|_| rand::Rng::random(&mut random)).collect();
        let (outcome, values) = (slope * values[0] + values[metrics], values[..metrics].iter().copied());
        Observation {
            subject: format!("s{at}"),
            model: None,
            outcome: Some(outcome),
            values: values.map(Some).collect(),
        }
    };
    Observations { metrics: (0..metrics).map(|at| format!("m{at}")).collect(), rows: (0..subjects).map(row).collect() }
}

fn study(observations: &Observations, settings: Settings) -> Study {
    Study::of(observations, settings, &Progress::default()).unwrap()
}

fn fit(observations: &Observations, settings: Settings) -> Fit {
    study(observations, settings).overall().unwrap().fit.clone().unwrap()
}

fn changed(mut observations: Observations, change: impl FnMut(&mut Observation)) -> Observations {
    observations.rows.iter_mut().for_each(change);
    observations
}

fn warnings(study: &Study) -> Vec<&'static str> {
    study.all_warnings().into_iter().map(|(_, warning)| warning.name()).collect()
}

fn findings(draws: u64, draw: impl Fn(u64) -> Observations) -> usize {
    (0..draws).filter(|&seed| fit(&draw(seed), Settings { seed, ..QUICK }).permutation_p.unwrap() < LEVEL).count()
}

#[test]
fn noise_fits_well_and_fails_both_checks() {
    let fits: Vec<_> = (0..150).map(|seed| fit(&simulated(11, 50, 0.0, seed), Settings { seed, ..QUICK })).collect();
    let count = |test: fn(&Fit) -> bool| fits.iter().filter(|fit| test(fit)).count();
    assert!(count(|fit| fit.ols.r2 > 0.75) > 100 && count(|fit| fit.cv_r2.unwrap() < 0.0) > 120);
    let found = count(|fit| fit.permutation_p.unwrap() < LEVEL);
    assert!((1..=13).contains(&found), "{found}");
}

#[test]
fn one_real_metric_among_fifty_is_found() {
    assert!(findings(10, |seed| simulated(11, 50, 5.0, seed)) >= 8);
    let found = study(&simulated(40, 50, 3.0, 0), QUICK);
    assert_eq!(found.analyses[0].fit.as_ref().unwrap().metrics[0], "m0");
    assert!(found.analyses[0].sentence().starts_with("Better than chance"));
}

#[test]
fn copies_of_a_row_are_no_new_evidence() {
    let once = simulated(11, 20, 0.0, 3);
    let thrice = Observations { rows: [&once.rows[..]; 3].concat(), ..once.clone() };
    let (a, b) = (fit(&once, QUICK), fit(&thrice, QUICK));
    assert!((a.cv_r2.unwrap() - b.cv_r2.unwrap()).abs() < 1e-9 && a.permutation_p == b.permutation_p);
    let [a, b] = [&once, &thrice].map(|it| study(it, QUICK));
    assert_eq!((warnings(&a), warnings(&b)), (vec![], vec!["repeated-subjects"]));
    let [a, b] = [a, b].map(|it| it.analyses[0].correlations[0].clone());
    assert!(b.p < a.p && b.subject_p == a.p && b.subject_q == a.q);

    let uneven = |seed| {
        let Observations { metrics, rows } = simulated(11, 20, 0.0, seed);
        let copies = rows.into_iter().enumerate().flat_map(|(at, row)| vec![row; 1 + at * at / 10]);
        Observations { metrics, rows: copies.collect() }
    };
    assert!(findings(40, uneven) <= 5);
}

#[test]
fn the_held_out_figure_chooses_without_the_subject() {
    let observations = simulated(9, 6, 0.5, 1);
    let outcomes = || observations.rows.iter().map(|row| row.outcome.unwrap());
    for method in [Method::Pearson, Method::Spearman] {
        let settings = Settings { method, top: 2, permutations: 0, seed: 0 };
        let error = |at: usize| {
            let mut others = observations.clone();
            let (row, fit) = (others.rows.remove(at), fit(&others, settings));
            let value = |name: &String| row.values[others.metrics.iter().position(|it| it == name).unwrap()].unwrap();
            let inputs = [1.0].into_iter().chain(fit.metrics.iter().map(value));
            row.outcome.unwrap() - inputs.zip(&fit.ols.coefficients).map(|(x, it)| x * it.value).sum::<f64>()
        };
        let (press, mean) = ((0..9).map(|at| error(at).powi(2)).sum::<f64>(), outcomes().sum::<f64>() / 9.0);
        let expected = 1.0 - press / outcomes().map(|y| (y - mean).powi(2)).sum::<f64>();
        assert!((fit(&observations, settings).cv_r2.unwrap() - expected).abs() < 1e-9);
    }
}

#[test]
fn a_pooled_fit_gets_no_credit_for_the_gap_between_models() {
    let small = changed(simulated(12, 20, 0.0, 5), |row| row.model = Some("small".into()));
    let large =
        changed(small.clone(), |row| (row.model, row.outcome) = (Some("large".into()), row.outcome.map(|y| y + 9.0)));
    let both = study(&Observations { rows: [&small.rows[..], &large.rows].concat(), ..small.clone() }, QUICK);
    let (pooled, alone) = (both.pooled.as_ref().unwrap(), fit(&small, QUICK));
    let fit = pooled.fit.as_ref().unwrap();
    assert!(fit.terms[1] == "model large" && (fit.ols.coefficients[1].value - 9.0).abs() < 1e-9);
    assert_eq!((&fit.metrics, fit.permutation_p), (&alone.metrics, alone.permutation_p));
    assert!(fit.cv_r2.unwrap() > 0.9 && pooled.sentence().starts_with("No better than chance"));
    assert_eq!((both.matrix("y").cells.len(), both.fits_table().rows.len()), (40, 3));
}

#[test]
fn each_flaw_has_its_warning() {
    let with = |change: fn(&mut Observation)| study(&changed(simulated(12, 6, 3.0, 0), change), QUICK);
    let constant = with(|row| row.values[2] = Some(0.1));
    assert_eq!((warnings(&constant), constant.analyses[0].correlations[2].r), (vec!["constant-metrics"], None));
    let copied = with(|row| row.values[4] = row.values[0].map(|x| 1.0 - 7.0 * x));
    assert_eq!(copied.analyses[0].warnings, [Warning::CollinearMetrics(vec!["m4".into()])]);
    assert_eq!(copied.analyses[0].fit.as_ref().unwrap().metrics.len(), 5);
    let missing = with(|row| row.values[1] = row.values[1].filter(|_| row.subject != "s3"));
    assert_eq!((warnings(&missing), missing.analyses[0].correlations[1].n), (vec!["missing-cells"], 11));
    assert_eq!(warnings(&with(|row| row.values[1] = None)), ["missing-cells", "too-few-values"]);
    assert_eq!(warnings(&with(|row| row.outcome = Some(0.7))), ["constant-outcome"]);
    assert_eq!(warnings(&with(|row| row.outcome = row.values[3])), ["exact-fit"]);
    assert_eq!(warnings(&with(|row| row.values.fill(Some(1.0)))), ["constant-metrics", "no-usable-metric"]);
    for (subjects, top) in [(6, 3), (3, 0), (0, 0)] {
        let analysis = study(&simulated(subjects, 6, 0.0, 0), QUICK).analyses.remove(0);
        assert_eq!(analysis.warnings, [Warning::TooFewSubjects { subjects, top }]);
        assert_eq!(analysis.fit.map_or(0, |fit| fit.metrics.len()), top);
    }
}

#[test]
fn too_much_is_refused_and_a_study_can_be_cancelled() {
    let progress = Progress::default();
    let why = Study::of(&simulated(2, MAX_METRICS + 1, 0.0, 0), QUICK, &progress).unwrap_err();
    assert_eq!(why.to_string(), "1,001 metrics are more than the limit of 1,000");
    progress.cancel();
    assert!(matches!(Study::of(&simulated(9, 3, 0.0, 0), QUICK, &progress), Err(Error::Cancelled)));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn every_figure_is_finite_or_explained(
        rows in prop::collection::vec((0..9_u8, 0..2_u8, prop::collection::vec(awkward(), 4)), 0..24),
        method in prop::sample::select(Method::VARIANTS),
    ) {
        let row = |(subject, model, values): (u8, u8, Vec<_>)| Observation {
            subject: subject.to_string(),
            model: Some(model.to_string()),
            outcome: values[0],
            values: values[1..].into(),
        };
        let metrics = ["a", "b", "c"].map(Into::into).into();
        let observations = Observations { metrics, rows: rows.into_iter().map(row).collect() };
        let study = study(&observations, Settings { method, permutations: 9, ..QUICK });
        let cells = [study.correlations_table(), study.coefficients_table(), study.fits_table()].map(|it| it.rows.concat());
        prop_assert!(cells.concat().iter().all(|cell| !matches!(cell, Cell::Real(value) if !value.is_finite())));
        prop_assert!(study.all().all(|analysis| analysis.fit.is_some() || !analysis.warnings.is_empty()));
        let pictures = study.matrix("y").svg() + &observations.scatter(0, &[Some("0"), Some("1")], "y").svg();
        prop_assert!(!pictures.contains("NaN") && !pictures.contains("inf"));
    }
}

fn awkward() -> impl Strategy<Value = Option<f64>> {
    prop::option::weighted(0.9, prop::sample::select(&[0.0, 0.1, 0.1, 1.0, -3.0, 1e-30, 1e100, f64::NAN][..]))
}
