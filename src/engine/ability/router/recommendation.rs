//! Whether the router has earned its place.

use super::evaluation::best_suited;
use super::{Evidence, Outcome, SLACK, Target};
use crate::engine::report::count;
use crate::engine::stats::{Estimate, mean_estimate};

/// With fewer, even a win on every subject is within chance.
const FEWEST_SUBJECTS: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Policy {
    Router,
    /// Always the model at this place.
    Fixed(usize),
    /// The models in the order of [`Evidence::cheapest_first`], until a suite meets the target.
    Cascade,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Recommendation {
    pub policy: Policy,
    pub sentence: String,
}

/// A policy that needs no metrics, with its outcome on each subject.
type Simple = (Policy, Vec<Outcome>);

impl Recommendation {
    pub(super) fn of(evidence: &Evidence, router: &[Outcome], simple: &[Simple], target: Target) -> Self {
        let (routed, gain) = (Outcome::mean(router), gain(router, simple));
        let means = simple.iter().map(|(policy, outcomes)| (*policy, Outcome::mean(outcomes)));
        let (rival, theirs) = best_suited(means, |it| it.1, target).unwrap_or((Policy::Cascade, routed));
        let wins = gain.filter(|gain| gain.low > SLACK && router.len() >= FEWEST_SUBJECTS);
        let suits = routed.met + SLACK >= target.chance.min(theirs.met) && routed.cost < theirs.cost;
        let (policy, outcome) = if wins.is_some() && suits { (Policy::Router, routed) } else { (rival, theirs) };

        let advice = match policy {
            Policy::Router => "Use the router".into(),
            Policy::Fixed(model) => format!("Use {} for every class", evidence.models[model]),
            Policy::Cascade => "Try the cheapest model first, and escalate when it misses".into(),
        };
        let shortfall = match outcome.met + SLACK < target.chance {
            true => format!(", which is short of the {:.0}% asked for", 100.0 * target.chance),
            false => String::new(),
        };
        let reason = match wins {
            Some(Estimate { value, low, high }) if suits => format!(
                "That is {:.1} points more than any mixture of simple policies gives at its cost (95% interval {:.1} to {:.1}).",
                100.0 * value,
                100.0 * low,
                100.0 * high
            ),
            Some(_) if routed.cost < theirs.cost => {
                "The router is good for its cost, but meets the target too seldom.".into()
            }
            Some(_) => "The router is good for its cost, but this target is met for less without it.".into(),
            None if router.len() < FEWEST_SUBJECTS => {
                format!("It takes {FEWEST_SUBJECTS} subjects to judge the router.")
            }
            None => "The router is not clearly better than simple policies of the same cost.".into(),
        };
        let (subjects, met) = (count(router.len(), "held-out subject"), 100.0 * outcome.met);
        let sentence =
            format!("{advice}: on {subjects} it meets the target {met:.0}% of the time{shortfall}. {reason}");
        Self { policy, sentence }
    }
}

/// How much more often the router meets the target than the best mixture of simple policies at its cost.
///
/// Picking between two simple policies at random reaches any point on the line between them, so the
/// router must stand above the best such line at its own cost. The differences are paired by subject.
/// Each counts its cost at the line's slope, which lets the noise in costs into the interval.
fn gain(router: &[Outcome], simple: &[Simple]) -> Option<Estimate> {
    let means: Vec<_> = simple.iter().map(|(_, outcomes)| (Outcome::mean(outcomes), outcomes)).collect();
    let cheapest = means.iter().map(|it| it.0.cost).reduce(f64::min)?;
    let budget = Outcome::mean(router).cost.max(cheapest);
    let pairs = means.iter().filter(|low| low.0.cost <= budget).flat_map(|low| {
        let dearer = means.iter().filter(|high| high.0.cost > budget).map(move |high| {
            let (span, rise) = (high.0.cost - low.0.cost, high.0.met - low.0.met);
            (low, high, (budget - low.0.cost) / span, rise / span)
        });
        dearer.chain([(low, low, 0.0, 0.0)])
    });
    let met = |low: Outcome, high: Outcome, share: f64| low.met + share * (high.met - low.met);
    let (low, high, share, slope) = pairs.max_by(|a, b| met(a.0.0, a.1.0, a.2).total_cmp(&met(b.0.0, b.1.0, b.2)))?;
    let differences = router.iter().zip(low.1.iter().zip(high.1)).map(|(ours, (&low, &high))| {
        ours.met - met(low, high, share) - slope * (ours.cost - low.cost - share * (high.cost - low.cost))
    });
    mean_estimate(&differences.collect::<Vec<_>>())
}
