use super::*;
use crate::engine::report::figure::Drawing;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

const TARGET: Target = Target { chance: 0.7, coverage: 0.5 };

/// Two models, of which the second costs three times the first. `chances` is given the first metric,
/// from 0 to 100, and a number from 0 to 1 that no metric shows.
fn simulated(subjects: usize, seed: u64, chances: impl Fn(f64, f64) -> [f64; 2]) -> Evidence {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let subject = |at: usize| {
        let values: Vec<f64> = (0..20).map(|_| random.random_range(0.0..100.0)).collect();
        let trials = chances(values[0], random.random()).into_iter().zip([1.0, 3.0]).map(|(chance, cost)| {
            (0..8).map(|_| Trial { success: random.random_bool(chance), coverage: 0.8, cost }).collect()
        });
        Subject { name: format!("s{at}"), trials: trials.collect(), values: values.into_iter().map(Some).collect() }
    };
    Evidence {
        metrics: (0..20).map(|at| format!("m{at}")).collect(),
        models: vec!["small".into(), "large".into()],
        subjects: (0..subjects).map(subject).collect(),
        cost_unit: "seconds".into(),
    }
}

fn by_size(size: f64, _: f64) -> [f64; 2] {
    [if size < 50.0 { 0.95 } else { 0.05 }, 0.95]
}

fn wins(draws: u64, subjects: usize, target: Target, chances: fn(f64, f64) -> [f64; 2]) -> usize {
    let advice = |seed| evaluate(&simulated(subjects, seed, chances), target, seed).unwrap().recommendation.policy;
    let wins = (0..draws).filter(|&seed| advice(seed) == Policy::Router).count();
    println!("{subjects} subjects: the router is recommended in {wins} of {draws} draws");
    wins
}

#[test]
fn the_router_wins_where_a_metric_decides() {
    let [few, some, many] = [11, 20, 40].map(|subjects| wins(20, subjects, TARGET, by_size));
    assert!(few <= many && some >= 5 && many >= 14);
    let router = Router::fit(&simulated(60, 0, by_size)).unwrap();
    let chosen = |size, target| choose(&router.predict(&[Some(size)]), target);
    assert_eq!([5.0, 95.0, 1e9].map(|size| chosen(size, TARGET)), [0, 1, 1]);
    assert_eq!(chosen(95.0, Target { coverage: 0.9, ..TARGET }), 1);
}

#[test]
fn the_router_is_seldom_recommended_on_noise() {
    assert!(wins(60, 11, Target { chance: 0.55, ..TARGET }, |_, luck| [luck, 0.9]) <= 3);
}

#[test]
fn otherwise_the_cheapest_policy_that_meets_the_target_is() {
    for (chances, policy) in [
        ([1.0, 1.0], Policy::Fixed(0)),
        ([0.0, 1.0], Policy::Fixed(1)),
        ([0.5, 0.9], Policy::Cascade),
        ([0.2, 0.2], Policy::Cascade),
        ([0.0, 0.0], Policy::Fixed(0)),
    ] {
        let evaluation = evaluate(&simulated(8, 0, |_, _| chances), TARGET, 0).unwrap();
        assert_eq!(evaluation.recommendation.policy, policy, "{chances:?}");
        assert_eq!(evaluation.recommendation.sentence.contains("short of the 70%"), chances[1] < 0.5);
        assert!(!evaluation.scatter().svg().contains("NaN"));
    }
}

#[test]
fn a_cascade_pays_for_every_try_and_keeps_its_best_suite() {
    let trials = |cost, results: [(bool, f64); 2]| results.map(|(success, coverage)| Trial { success, coverage, cost });
    let (small, large) = (trials(1.0, [(true, 0.5), (true, 0.25)]), trials(4.0, [(true, 1.0), (false, 0.75)]));
    let coverage = 0.5 * 0.5 + 0.25 * 1.0 + 0.25 * 0.25;
    assert_eq!(
        Outcome::of_cascade(&[&small, &large], TARGET),
        Outcome { cost: 3.0, success: 1.0, coverage, met: 0.75 }
    );
}

#[test]
fn a_subject_is_routed_without_its_own_trials() {
    let mut evidence = simulated(2, 0, |_, _| [1.0, 1.0]);
    evidence.subjects[1].trials[0].iter_mut().for_each(|trial| trial.success = false);
    let evaluation = evaluate(&evidence, TARGET, 0).unwrap();
    assert_eq!(
        (evaluation.policies[3].0, evaluation.policies[3].1.met, evaluation.oracle.met),
        (Policy::Router, 0.5, 1.0)
    );
}

#[test]
fn cost_follows_the_metric_that_drives_it_in_any_unit() {
    for unit in [1e-6, 1e3] {
        let mut evidence = simulated(20, 1, |_, _| [0.0, 1.0]);
        for Subject { values, trials, .. } in &mut evidence.subjects {
            trials[0].iter_mut().for_each(|trial| trial.cost = unit * (1.0 + values[3].unwrap()));
        }
        let small = Router::fit(&evidence).unwrap().predict(&[None, None, None, Some(79.0)])[0].unwrap();
        assert!((small.cost / unit - 80.0).abs() < 2.0 && (small.chance, small.coverage) == (0.0, 0.0), "{small:?}");
    }
}

#[test]
fn missing_trials_are_named_and_none_at_all_are_refused() {
    let mut evidence = simulated(8, 0, by_size);
    evidence.models.push("untried".into());
    evidence.subjects[2].trials[1].clear();
    let evaluation = evaluate(&evidence, TARGET, 0).unwrap();
    assert_eq!((evaluation.subjects, evaluation.table().rows.len()), (7, 5));
    assert!(evaluation.warnings[0].ends_with("untried.") && evaluation.warnings[1].ends_with("s2."));
    assert_eq!(Router::fit(&evidence).unwrap().predict(&[])[2], None);
    evidence.subjects.truncate(1);
    assert!(evaluate(&evidence, TARGET, 0).is_err() && Router::fit(&evidence).is_ok());
    evidence.subjects.clear();
    assert!(Router::fit(&evidence).is_err());
}
