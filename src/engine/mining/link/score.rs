//! The default linker: scores the evidence for each called method, and picks the links.

use super::evidence::{self, Evidence};
use super::names::TestName;
use super::{Candidate, Rule};
use crate::engine::java::index::{Index, MethodId};
use crate::engine::mining::suite::Suite;
use crate::engine::mining::trace::{Call, Nature, Origin, Place, Trace};
use rustc_hash::FxHashMap;

// The weights sum to 1. A name is the author's own statement of intent, so it weighs most; the
// last three only part near ties.
const NAME: f32 = 0.43;
const FLOW: f32 = 0.28;
const CLASS: f32 = 0.16;
const SHARE: f32 = 0.06;
const PARAMS: f32 = 0.05;
const LATENESS: f32 = 0.02;

/// A flow score from which an assertion counts as being about the call.
const CHECKED: f32 = 0.55;
/// How many methods of a class are searched for a name, which bounds the cost of a test.
const MAX_SEARCHED_METHODS: usize = 1_000;

fn score(it: &Evidence) -> f32 {
    let names = NAME * it.name.score + PARAMS * it.params_named + CLASS * it.class;
    let sum = names + FLOW * it.flow + SHARE * it.share + LATENESS * it.lateness;
    match it.call.origin {
        Origin::SetUp => 0.5 * sum,
        Origin::Implied if !it.is_named() => 0.3 * sum,
        _ => sum,
    }
}

pub fn candidates(suite: &Suite, test: MethodId, trace: &Trace) -> Vec<Candidate> {
    let (index, name) = (suite.index, TestName::new(&suite.index.method(test).name));
    let mut found = evidence::collect(suite, test, &name, trace);
    found.sort_by(|a, b| score(b).total_cmp(&score(a)));
    if let Some(hidden) = named_but_not_called(suite, trace, &name, &found) {
        return std::iter::once(hidden).chain(found.iter().map(|it| candidate(index, it, false))).collect();
    }
    let Some(primary) = found.first() else { return Vec::new() };
    let has_link = primary.call.origin != Origin::SetUp || primary.flow > 0.0 || primary.is_named();
    // `testAppendChar` may call other overloads, but it is about the one that it spells.
    let mut best_spelled = FxHashMap::default();
    let mut candidates = Vec::new();
    for (rank, it) in found.iter().enumerate() {
        let best = *best_spelled.entry((it.method.class, &index.method(it.method).name)).or_insert(it.params_named);
        let is_tested = rank == 0 || (it.params_named >= best && also_tested(index, it, primary));
        candidates.push(candidate(index, it, has_link && is_tested));
    }
    let is_other = |rival: &&MethodId| !index.is_jdk(rival.class) && found.iter().all(|other| other.method != **rival);
    for rival in primary.call.rivals.iter().filter(is_other) {
        let reason = "an overload that the known argument types also allow".into();
        candidates.push(Candidate { method: *rival, reason, ..candidate(index, primary, false) });
    }
    candidates
}

/// The method of the class under test that bears exactly the test's name, when the test checks no
/// call of that class. Reflection, a framework or another class must then be calling it.
fn named_but_not_called(suite: &Suite, trace: &Trace, name: &TestName, found: &[Evidence]) -> Option<Candidate> {
    let index = suite.index;
    let is_checked = |call: &Call| call.throws || (call.nature != Nature::Creates && call.result.strength >= 0.9);
    if found.iter().any(|it| it.is_of_class_under_test() && (it.is_named() || is_checked(it.call))) {
        return None;
    }
    let owners = index.ancestor_classes(trace.subject?).filter(|&owner| suite.is_production(owner));
    let mut named = owners
        .flat_map(|owner| index.methods(owner))
        .take(MAX_SEARCHED_METHODS)
        .filter(|&id| name.is(&index.method(id).name));
    let method = named.next().filter(|&first| !index.method(first).is_abstract())?;
    let is_overloaded = named.next().is_some_and(|other| other.class == method.class);
    (!is_overloaded && found.iter().all(|it| it.method != method)).then(|| Candidate {
        method,
        linked: true,
        rule: Rule::Name,
        confidence: NAME + CLASS,
        reason: "the test is named after it, but does not call it directly; its class is the one under test".into(),
        ambiguous: false,
        sites: Vec::new(),
    })
}

/// Whether a method other than the primary one is tested too.
fn also_tested(index: &Index, other: &Evidence, primary: &Evidence) -> bool {
    let call = other.call;
    if call.origin == Origin::SetUp || call.place == Place::Expected || other.class + 0.3 < primary.class {
        return false;
    }
    if call.origin == Origin::Implied {
        return other.is_named() && other.name.score >= primary.name.score;
    }
    if index.method(other.method).name == index.method(primary.method).name {
        return other.flow >= CHECKED && (primary.is_named() || call.nature != Nature::Creates);
    }
    if other.is_named() {
        return other.flow >= 0.3 && other.name.score >= 0.7 * primary.name.score;
    }
    let is_getter = call.nature == Nature::Observes && index.method(other.method).name.starts_with("get");
    match call.nature {
        Nature::Creates | Nature::CleansUp => false,
        _ if primary.is_named() => other.flow >= CHECKED && !is_getter && call.result.strength >= 0.9,
        _ => {
            other.flow >= CHECKED
                && !is_getter
                && (other.is_of_class_under_test() || other.method.class == primary.method.class)
        }
    }
}

fn candidate(index: &Index, evidence: &Evidence, linked: bool) -> Candidate {
    let call = evidence.call;
    let by_effect = call.effect.strength > call.result.strength;
    let (flow_rule, flow_reason) = match evidence.flow {
        _ if call.throws => (Rule::Throws, "it is expected to throw"),
        _ if call.origin == Origin::Implied => (Rule::Called, "a library calls it for the test"),
        _ if call.place == Place::Expected => (Rule::Called, "it computes the expected value"),
        flow if flow < 0.3 => (Rule::Called, "it is called, but no assertion depends on it much"),
        _ if by_effect => (Rule::Effect, "it changes what is asserted"),
        _ if call.result.strength >= 0.9 => (Rule::Result, "its result is asserted"),
        _ => (Rule::Result, "its result flows into an assertion"),
    };
    let ambiguous = !call.rivals.is_empty();
    let reasons = [
        (evidence.is_named() && call.origin != Origin::Implied, "the test is named after it"),
        (evidence.is_named() && call.origin == Origin::Implied, "the test is named after what it is for"),
        (!evidence.is_named() && evidence.name.score >= 0.3, "the name of the test or its class suggests it"),
        (true, flow_reason),
        (evidence.is_of_class_under_test(), "its class is the one under test"),
        (call.origin == Origin::Helper, "a helper calls it"),
        (call.origin == Origin::SetUp, "only the set-up calls it"),
    ];
    let mut reason = reasons.iter().filter(|(holds, _)| *holds).map(|(_, text)| *text).collect::<Vec<_>>().join("; ");
    if ambiguous {
        let rivals: Vec<_> = call.rivals.iter().map(|&rival| format!("({})", index.erased_params(rival))).collect();
        reason += &format!("; the overload is ambiguous, and could also be {}", rivals.join(" or "));
    }
    Candidate {
        method: evidence.method,
        linked,
        rule: if evidence.is_named() { Rule::Name } else { flow_rule },
        confidence: score(evidence) * if ambiguous { 0.8 } else { 1.0 },
        reason,
        ambiguous,
        sites: evidence.sites.clone(),
    }
}
