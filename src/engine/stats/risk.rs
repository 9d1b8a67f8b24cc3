//! Choosing the most lenient of many settings whose rate of errors is under a limit, with 95%
//! confidence for all of them together.
//!
//! Each setting has an exact binomial test. They are tested in a fixed order, from strict to lenient,
//! by the fallback procedure (Wiens, 2003): a test that passes hands its share of the 5% on to the
//! next, and one that fails loses it. The strictest settings have too few cases to pass, so the 5% is
//! laid out on up to three starts, which are chosen by the numbers of cases and not by their errors.

use statrs::distribution::{Binomial, DiscreteCDF};
use statrs::function::beta::inv_beta_reg;

const ALPHA: f64 = 0.05;
/// Each start has at least so many times the cases that would pass with no error.
const STARTS: [usize; 3] = [1, 4, 16];
/// More cases than this are never asked for.
const MOST_CASES: usize = 10_000_000;

/// What is known of one setting.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Evidence {
    /// All its cases; how many of them have been looked at, at random; and how many of those were errors.
    pub cases: usize,
    pub seen: usize,
    pub errors: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Finding {
    /// The most lenient setting that passed, and the upper bound on its rate.
    pub safe: Option<(usize, f64)>,
    /// A more lenient setting that would pass if it kept its rate over so many cases.
    pub hope: Option<(usize, usize)>,
}

fn passes(errors: usize, seen: usize, limit: f64, alpha: f64) -> bool {
    Binomial::new(limit, seen as u64).is_ok_and(|binomial| seen > 0 && binomial.cdf(errors as u64) <= alpha)
}

/// The fewest cases from `least` on that pass with this rate of errors. Whole errors make that
/// slightly uneven, so the search may give a few more.
fn cases_needed(rate: f64, least: usize, limit: f64, alpha: f64) -> Option<usize> {
    let steps = std::iter::successors(Some(least.max(1)), |&cases| Some(cases + 1 + cases / 500));
    steps
        .take_while(|&cases| cases <= MOST_CASES && rate < limit)
        .find(|&cases| passes((rate * cases as f64).round() as usize, cases, limit, alpha))
}

/// `settings` run from strict to lenient, and `limit` is above 0 and below 1.
pub fn most_lenient(settings: &[Evidence], limit: f64) -> Finding {
    let starts_of = |count: usize| -> Option<Vec<usize>> {
        let least = cases_needed(0.0, 1, limit, ALPHA / count as f64)?;
        STARTS[..count].iter().map(|times| settings.iter().position(|it| it.cases >= times * least)).collect()
    };
    let Some(starts) = (1..=STARTS.len()).rev().find_map(starts_of) else {
        let hope = |(at, it): (usize, &Evidence)| {
            Some((at, cases_needed(it.errors as f64 / it.seen.max(1) as f64, it.seen + 1, limit, ALPHA)?))
        };
        let hopes = settings.iter().enumerate().filter_map(hope);
        return Finding {
            safe: None,
            hope: hopes.min_by_key(|&(at, needed)| needed.saturating_sub(settings[at].cases)),
        };
    };
    let (mut finding, mut alpha) = (Finding::default(), 0.0);
    for (at, &Evidence { cases, seen, errors }) in settings.iter().enumerate() {
        alpha += ALPHA * starts.iter().filter(|&&start| start == at).count() as f64 / starts.len() as f64;
        if alpha == 0.0 {
            continue;
        }
        if passes(errors, seen, limit, alpha) {
            // Clopper and Pearson's bound, at the level that this test had.
            finding = Finding {
                safe: Some((at, inv_beta_reg((errors + 1) as f64, (seen - errors) as f64, 1.0 - alpha))),
                hope: None,
            };
            continue;
        }
        let hope = cases_needed(errors as f64 / seen.max(1) as f64, seen + 1, limit, alpha).map(|needed| (at, needed));
        // One that looking alone can settle comes before one that needs more cases.
        let is_within_reach =
            |hope: Option<(usize, usize)>| hope.is_some_and(|(at, needed)| needed <= settings[at].cases);
        if finding.hope.is_none() || (seen < cases && is_within_reach(hope) && !is_within_reach(finding.hope)) {
            finding.hope = hope;
        }
        alpha = 0.0;
    }
    finding
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::{Rng, SeedableRng};

    fn whole(cases: usize, errors: usize) -> Evidence {
        Evidence { cases, seen: cases, errors }
    }

    #[test]
    fn fifty_nine_clean_cases_show_five_percent() {
        assert_eq!(most_lenient(&[whole(3, 0), whole(58, 0)], 0.05), Finding { safe: None, hope: Some((1, 59)) });
        let (at, bound) = most_lenient(&[whole(3, 0), whole(59, 0), whole(70, 9)], 0.05).safe.unwrap();
        assert!(at == 1 && (bound - (1.0 - 0.05_f64.powf(1.0 / 59.0))).abs() < 1e-9);
        assert_eq!(most_lenient(&[Evidence { cases: 100, seen: 20, errors: 0 }], 0.05).hope, Some((0, 59)));
        assert_eq!(most_lenient(&[whole(20, 0), whole(50, 25)], 0.05).hope, Some((0, 59)));
        assert_eq!(most_lenient(&[whole(100, 30)], 0.05), Finding::default());
    }

    #[test]
    fn a_later_start_recovers_from_an_unlucky_first() {
        let found =
            most_lenient(&[whole(80, 2), whole(400, 6), whole(2000, 40), whole(3000, 200), whole(3100, 0)], 0.05);
        assert_eq!(found.safe.map(|safe| safe.0), Some(2));
    }

    /// The share of 200 calibrations that choose a setting over the limit, and the share that choose any.
    fn simulated(rate_at: impl Fn(usize) -> f64, limit: f64) -> (f64, f64) {
        let (mut random, mut broken, mut chosen) = (rand_chacha::ChaCha8Rng::seed_from_u64(0), 0, 0);
        for _ in 0..200 {
            // Each setting has cases of its own, which is the worst for testing many.
            let draw = |at: usize| {
                whole(30 * (at + 1), (0..30 * (at + 1)).filter(|_| random.random_bool(rate_at(at))).count())
            };
            if let Some((at, _)) = most_lenient(&(0..50).map(draw).collect::<Vec<_>>(), limit).safe {
                (broken, chosen) = (broken + usize::from(rate_at(at) > limit), chosen + 1);
            }
        }
        (broken as f64 / 200.0, chosen as f64 / 200.0)
    }

    #[test]
    fn the_bound_fails_in_at_most_five_percent_of_calibrations() {
        let (broken, chosen) = simulated(|at| 0.002 * at as f64 + 0.001, 0.05);
        assert!(broken <= 0.05 && chosen > 0.9, "{broken} {chosen}");
        let (broken, _) = simulated(|_| 0.051, 0.05);
        assert!(broken <= 0.05, "{broken}");
    }
}
