//! Finding the assertions for one test: by watching its values, and among a model's candidates.

use super::{Proposal, literal};
use crate::engine::Result;
use crate::engine::assertion::evaluation::is_vacuous;
use crate::engine::assertion::generator::parses;
use crate::engine::assertion::verify::bench::{self, Bench, killed};
use crate::engine::assertion::verify::rewrite::{self, Edit};
use crate::engine::java::Span;
use crate::engine::java::ast::{Kind, Node, Role};
use crate::engine::java::parse::{Detail, parse};
use crate::engine::java::unit::Unit;
use crate::engine::mining::silent::Silent;
use crate::engine::runner::Worker;
use crate::engine::runner::protocol::Selector;

/// Of those from observed values.
const MOST_CANDIDATES: usize = 16;
const MOST_ASSERTIONS: usize = 3;
const MOST_MUTANTS: usize = 20;
/// How often the whole proposal has to pass.
const REPEATS: usize = 3;

#[derive(Clone)]
struct Candidate {
    text: String,
    /// The call that it takes the place of. Otherwise it follows the last statement.
    around: Option<Span>,
}

/// The last statement of a test, and what it may be about.
struct Ending<'a> {
    last: Node<'a>,
    /// Its call, if it is one.
    call: Option<Node<'a>>,
    /// The variables that the test declares or calls methods on, the last used first.
    names: Vec<&'a str>,
}

impl<'a> Ending<'a> {
    fn of(unit: &'a Unit, test: Span) -> Option<Self> {
        let method = unit.types.iter().flat_map(|it| &it.methods).find(|it| it.span == test)?;
        let statements: Vec<_> = unit.node(method.body?).children().collect();
        let call_of =
            |it: Node<'a>| it.child_of_kind(Kind::MethodInvocation).filter(|_| it.kind() == Kind::ExpressionStatement);
        let mut names = Vec::new();
        for &statement in statements.iter().rev() {
            let declared = statement.children().filter(|it| it.kind() == Kind::VariableDeclarator);
            // A variable that only holds a literal tells nothing of the code under test.
            let declared = declared
                .filter(|it| it.child(Role::Value).is_some_and(|value| value.text().contains('(')))
                .map(Node::name);
            let receiver =
                call_of(statement).and_then(|call| call.child(Role::Object)).filter(|it| it.kind() == Kind::Identifier);
            for name in declared.chain(receiver.map(Node::text).filter(|name| name.starts_with(char::is_lowercase))) {
                names.extend((!names.contains(&name)).then_some(name));
            }
        }
        let last = *statements.last()?;
        Some(Self { last, call: call_of(last), names })
    }

    fn edits(&self, unit: &Unit, chosen: &[Candidate]) -> Vec<Edit> {
        let (start, end) = (self.last.span().start as usize, self.last.span().end as usize);
        let line = &unit.text[unit.text[..start].rfind('\n').map_or(0, |at| at + 1)..start];
        let rest = unit.text[end..].split('\n').next().unwrap_or_default();
        // A comment stays with its statement, and a test on one line stays on one.
        let end = end + if rest.trim_start().starts_with("//") { rest.len() } else { 0 };
        let gap = if line.trim().is_empty() {
            format!("\n{line}")
        } else if end > self.last.span().end as usize {
            "\n".into()
        } else {
            " ".into()
        };
        let mut edits = Vec::new();
        for Candidate { text, around } in chosen {
            edits.extend(rewrite::import_for(unit, text).filter(|import| !edits.contains(import)));
            edits.push(
                around.map_or(Edit::insert(end as u32, format!("{gap}{text};")), |call| Edit(call, text.clone())),
            );
        }
        edits
    }

    /// Assertions of the values that two runs agree on.
    fn observed(&self, worker: &mut Worker, bench: &Bench) -> Result<Vec<Candidate>> {
        let watch = |subject: usize| format!("testloom.worker.Hooks.observe({subject}, ");
        let after: String =
            (1..).zip(&self.names).map(|(subject, name)| format!(" {}{name});", watch(subject))).collect();
        let after = Edit::insert(self.last.span().end, after);
        // Only the compiler knows whether the last call gives a value.
        let wrapped =
            self.call.map(|call| vec![Edit(call.span(), format!("{}{})", watch(0), call.text())), after.clone()]);
        for edits in wrapped.into_iter().chain([vec![after]]) {
            let (job, mut found) = (bench.job(&edits), Vec::new());
            let first = worker.run(&job)?;
            if !first.passed() {
                continue;
            }
            let all = [first.reply.observations, worker.run(&job)?.reply.observations].concat();
            for it in &all {
                let alike =
                    || all.iter().filter(|other| (other.subject, &other.accessor) == (it.subject, &it.accessor));
                let (subject, around) = match it.subject.checked_sub(1) {
                    Some(at) => (self.names.get(at).copied(), None),
                    None => (self.call.map(Node::text), self.call.map(Node::span)),
                };
                let text = subject
                    .and_then(|subject| literal::assertion(subject, it))
                    .filter(|_| alike().count() > 1 && alike().all(|other| other == it));
                let is_new = |text: &String| found.iter().all(|other: &Candidate| other.text != *text);
                found.extend(text.filter(is_new).map(|text| Candidate { text, around }));
                if found.len() == MOST_CANDIDATES {
                    break;
                }
            }
            return Ok(found);
        }
        Ok(Vec::new())
    }
}

pub fn search(worker: &mut Worker, silent: &Silent, suggested: &[String]) -> Result<Proposal> {
    let (test, mut proposal) = (&silent.test, Proposal::of(silent));
    let unit = parse(test.path.clone(), test.source.to_string(), Detail::Bodies).map_err(std::io::Error::other)?;
    let focal = silent.focal.as_ref().map(|(it, _)| it).filter(|it| it.line > 0);
    let bench = &Bench {
        test: Selector { class_name: test.class.clone(), method: Some(test.name.clone()) },
        focus: focal.map(|it| bench::focus(&it.class, &it.name, it.span, &it.source)),
        edits: Vec::new(),
        unit,
    };
    let Some(ending) = Ending::of(&bench.unit, test.span) else { return Ok(proposal.noting("the test is empty")) };
    let bare = bench.job(&[]);
    let report = worker.run(&bare)?;
    if !report.passed() {
        return Ok(proposal.noting(&format!("as it is, the test {}", report.outcome.with(&report.detail))));
    }
    let mutants = bench.mutants(worker, MOST_MUTANTS)?;
    let without = killed(worker, &bare, &report, &mutants, &[])?;
    (proposal.mutants, proposal.killed_without, proposal.killed) = (mutants.len(), without.len(), without.len());

    let suggested =
        suggested.iter().filter(|text| parses(text)).map(|text| Candidate { text: text.clone(), around: None });
    let mut passing = Vec::new();
    for candidate in ending.observed(worker, bench)?.into_iter().chain(suggested).filter(|it| !is_vacuous(&it.text)) {
        let job = bench.job(&ending.edits(&bench.unit, std::slice::from_ref(&candidate)));
        let report = worker.run(&job)?;
        if report.passed() {
            passing.push((candidate, killed(worker, &job, &report, &mutants, &without)?));
        }
    }
    let (chosen, dead) = strongest(&passing, without);
    if chosen.is_empty() {
        return Ok(proposal.noting("it leaves no steady value to assert, and no candidate passes"));
    }
    let edits = ending.edits(&bench.unit, &chosen);
    for _ in 0..REPEATS {
        let report = worker.run(&bench.job(&edits))?;
        if !report.passed() {
            return Ok(
                proposal.noting(&format!("with its assertions, a later run {}", report.outcome.with(&report.detail)))
            );
        }
    }
    Ok(Proposal { assertions: chosen.into_iter().map(|it| it.text).collect(), killed: dead.len(), edits, ..proposal })
}

/// The candidate that kills most, and then those that add most, with all that they kill.
fn strongest(passing: &[(Candidate, Vec<usize>)], mut dead: Vec<usize>) -> (Vec<Candidate>, Vec<usize>) {
    let mut chosen = Vec::<Candidate>::new();
    while chosen.len() < MOST_ASSERTIONS {
        let gain = |killed: &[usize]| killed.iter().filter(|it| !dead.contains(it)).count();
        let free =
            passing.iter().filter(|(it, _)| it.around.is_none() || chosen.iter().all(|other| other.around.is_none()));
        let best = free.rev().max_by_key(|(_, killed)| gain(killed));
        let Some((candidate, killed)) = best.filter(|(_, killed)| chosen.is_empty() || gain(killed) > 0) else { break };
        dead.extend(killed.iter().filter(|it| !dead.contains(it)).collect::<Vec<_>>());
        chosen.push(candidate.clone());
    }
    (chosen, dead)
}
