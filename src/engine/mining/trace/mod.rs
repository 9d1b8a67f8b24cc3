//! Reads a test as if running it once, top to bottom: which production methods it calls, which
//! assertions it makes, and how values and side effects flow from the first to the second.

mod assertion;
mod call;
mod effect;
mod expression;
mod flow;
mod fluent;
mod implied;
mod library;
mod lookup;
mod scope;
mod statement;

use super::suite::Suite;
use crate::engine::java::Span;
use crate::engine::java::ast::Node;
use crate::engine::java::index::{ClassId, MethodId};
use flow::{Flow, FlowId};
use rustc_hash::FxHashMap;
use scope::{Frame, Value};
use std::cmp::Reverse;

pub use flow::Reach;

pub struct Trace<'a> {
    /// The class that the test class is named after.
    pub subject: Option<ClassId>,
    pub calls: Vec<Call>,
    /// The assertions written in the test method itself, in source order.
    pub assertions: Vec<Assertion<'a>>,
    /// It asserts, verifies or expects something, there or in a helper.
    pub checks: bool,
    /// Why calls were left out, for explaining a test that has none.
    pub mock_calls: usize,
    /// It writes an object to an object stream.
    pub serialises: bool,
}

/// A call of a production method.
pub struct Call {
    /// The method that runs, as far as the receiver's class is known.
    pub method: MethodId,
    /// The method that the compiler binds the call to.
    pub declared: MethodId,
    /// Other overloads that the known argument types allow.
    pub rivals: Vec<MethodId>,
    pub receiver: Option<ClassId>,
    /// Where the test makes the call, or calls the helper that does. Empty in set-up code.
    pub site: Span,
    pub origin: Origin,
    pub place: Place,
    pub nature: Nature,
    /// The test acted on the receiver, or got it from an action, before this call.
    pub follows_action: bool,
    /// An exception oracle expects this call to throw.
    pub throws: bool,
    /// How strongly the assertions depend on the call's result.
    pub result: Reach,
    /// How strongly they depend on what it did to its receiver or arguments.
    pub effect: Reach,
    result_node: FlowId,
    effect_node: Option<FlowId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Test,
    Helper,
    SetUp,
    /// A library calls it, as `assertEquals` calls `equals`.
    Implied,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Code,
    /// In the expected value of an assertion.
    Expected,
    /// In a failure message, a matcher or a stubbing. Never focal.
    Scaffolding,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Nature {
    /// A constructor or a plain factory.
    Creates,
    /// A getter or a query.
    Observes,
    Acts,
    /// It closes or flushes, which finishes some work and is seldom its point.
    CleansUp,
}

pub struct Assertion<'a> {
    pub node: Node<'a>,
    /// Without a closing `;`, so that a placeholder in its place leaves a statement.
    pub span: Span,
    /// The assertion method's name, or `expected`, `try-fail-catch`, `assert` or `helper`.
    pub kind: &'a str,
    pub expects_exception: bool,
}

struct Tracer<'a> {
    suite: &'a Suite<'a>,
    subject: Option<ClassId>,
    frame: Frame<'a>,
    /// The helpers being read, outermost first, each with the place that calls it.
    helpers: Vec<(MethodId, Span)>,
    /// How often each helper has been read, and whether it asserts.
    visits: FxHashMap<MethodId, (u32, bool)>,
    helper_budget: usize,
    in_set_up: bool,
    fields: FxHashMap<(ClassId, &'a str), Value>,
    flow: Flow,
    calls: Vec<Call>,
    assertions: Vec<Assertion<'a>>,
    /// Assertions met so far, those in helpers included.
    checks: usize,
    /// An annotation or a rule expects the test's last call to throw.
    ends_by_throwing: bool,
    /// The effect of the latest call that the test made for its effect alone.
    last_command: Option<FlowId>,
    mock_calls: usize,
    serialises: bool,
}

/// The bytes of helper code that are read for one test, which keeps the cost linear.
const HELPER_BUDGET: usize = 64 << 10;

pub fn trace<'a>(suite: &'a Suite<'a>, test: MethodId, set_up: &[MethodId]) -> Trace<'a> {
    let mut tracer = Tracer {
        suite,
        subject: suite.subject(test.class),
        frame: Frame::new(suite.index, test.class, &[], Value::default()),
        helpers: Vec::new(),
        visits: FxHashMap::default(),
        helper_budget: HELPER_BUDGET,
        in_set_up: true,
        fields: FxHashMap::default(),
        flow: Flow::default(),
        calls: Vec::new(),
        assertions: Vec::new(),
        checks: 0,
        ends_by_throwing: false,
        last_command: None,
        mock_calls: 0,
        serialises: false,
    };
    for &method in set_up {
        tracer.follow(method, Value::default(), &[], Span::default());
    }
    (tracer.in_set_up, tracer.helper_budget, tracer.checks) = (false, HELPER_BUDGET, 0);
    tracer.expected_exception(test);
    tracer.run(test, Value::default(), &[]);
    tracer.finish()
}

impl<'a> Tracer<'a> {
    fn finish(mut self) -> Trace<'a> {
        let checks = self.checks > 0 || self.ends_by_throwing || self.flow.has_checks();
        if self.ends_by_throwing {
            self.expect_throw(0);
        } else if !self.flow.has_checks() {
            // With nothing asserted, the test can only fail by throwing, most likely at its end.
            self.check_last_action(0.6);
        }
        let reach = self.flow.solve();
        for call in &mut self.calls {
            call.result = reach[call.result_node.0];
            call.effect = call.effect_node.map(|node| reach[node.0]).unwrap_or_default();
        }
        // An assertion inside another is part of it.
        self.assertions.sort_by_key(|assertion| (assertion.span.start, Reverse(assertion.span.end)));
        self.assertions.dedup_by(|later, earlier| later.span.start < earlier.span.end);
        let Self { subject, calls, assertions, mock_calls, serialises, .. } = self;
        Trace { subject, calls, assertions, checks, mock_calls, serialises }
    }
}
