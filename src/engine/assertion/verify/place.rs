//! Finding where a test example was mined, and trying assertions there.

use super::bench::{self, Bench, killed};
use super::rewrite::{self, Edit};
use super::stored::{Site, Trial};
use crate::engine::Result;
use crate::engine::assertion::dataset::Example;
use crate::engine::assertion::generator::parses;
use crate::engine::assertion::text;
use crate::engine::java::Span;
use crate::engine::java::parse::{Detail, parse};
use crate::engine::mining::stored::{self as mined, Member, Reader, Triple};
use crate::engine::runner::build::{Origin, Project};
use crate::engine::runner::protocol::Selector;
use crate::engine::runner::{Outcome, Report, Worker};
use crate::engine::store::Workspace;
use std::sync::Arc;

/// What the controls put in the assertion's place. They fit wherever a call does.
const ALWAYS_FAILS: &str = "testloom.worker.Hooks.fail()";
const NOTHING: &str = "testloom.worker.Hooks.pass()";

pub struct Place {
    pub origin: Origin,
    triple: Triple,
    /// All the assertions of its test.
    assertions: Vec<Span>,
    focal: Member,
    focal_source: Arc<str>,
}

impl Place {
    /// In the newest run that has the example's triple, and in its own repository if that is among them.
    pub fn of(workspace: &Workspace, reader: &mut Reader, example: &Example) -> Result<Option<Self>> {
        let copies = mined::copies_of(workspace, &example.key)?;
        let Some((id, _, root)) = copies.iter().max_by_key(|(id, name, _)| (*name == example.repository, *id)) else {
            return Ok(None);
        };
        let triple = reader.triple(workspace, *id)?;
        // A labeller may have picked another focal method than the first.
        let mut focal = &triple.test.candidates[0].method;
        for candidate in triple.test.candidates.iter().rev().map(|it| &it.method).filter(|it| it.class == example.class)
        {
            if text::same(candidate.span.of(&reader.source(workspace, candidate)?), &example.focal) {
                focal = candidate;
            }
        }
        let (focal_source, assertions) = (reader.source(workspace, focal)?, mined::assertions_beside(workspace, *id)?);
        Ok(Some(Self { origin: Origin::of_root(root), assertions, focal: focal.clone(), focal_source, triple }))
    }

    pub fn path(&self) -> &str {
        &self.triple.test.method.path
    }

    /// Why it cannot be tried, as far as that shows without running it.
    pub fn obstacle(&self, project: &Project) -> Option<&'static str> {
        let is_unchanged = |path: &str, text: &str| project.source(path).is_some_and(|now| now == text);
        if self.triple.assert_type == "expected" {
            Some("the oracle is an annotation, and not a statement")
        } else if !is_unchanged(self.path(), &self.triple.source) || !is_unchanged(&self.focal.path, &self.focal_source)
        {
            Some("its test or its focal class has changed since it was mined")
        } else if self.triple.test.method.span.of(&self.triple.source).contains(char::REPLACEMENT_CHARACTER) {
            Some("its test is not in UTF-8")
        } else {
            project.module_of(self.path()).is_none().then_some("its test is in no module of the build")
        }
    }

    fn bench(&self, isolated: bool) -> Result<Bench> {
        let (test, focal) = (&self.triple.test.method, &self.focal);
        let unit =
            parse(test.path.clone(), self.triple.source.to_string(), Detail::Bodies).map_err(std::io::Error::other)?;
        let mut edits = Vec::new();
        if isolated {
            edits = rewrite::isolating(&unit, test.span, self.triple.span, &self.assertions);
            edits.extend(rewrite::without_other_tests(&unit, test.span));
        }
        let focus = (focal.line > 0).then(|| bench::focus(&focal.class, &focal.name, focal.span, &self.focal_source));
        Ok(Bench {
            unit,
            test: Selector { class_name: test.class.clone(), method: Some(test.name.clone()) },
            focus,
            edits,
        })
    }

    /// Runs the test with `assertion` in its place and, if it passes, against the site's mutants.
    fn trial(&self, worker: &mut Worker, bench: &Bench, assertion: &str, site: &Site) -> Result<(Report, Vec<usize>)> {
        let edits: Vec<_> = rewrite::import_for(&bench.unit, assertion)
            .into_iter()
            .chain([Edit(self.triple.span, assertion.into())])
            .collect();
        let job = bench.job(&edits);
        let report = worker.run(&job)?;
        let killed = if report.passed() {
            killed(worker, &job, &report, &site.mutants, &site.killed_without)?
        } else {
            Vec::new()
        };
        Ok((report, killed))
    }

    /// The controls: the developer's assertion has to pass, and one that always fails has to fail.
    pub fn survey(&self, worker: &mut Worker, most_mutants: usize) -> Result<Site> {
        let (own, mut why) = (self.triple.span.of(&self.triple.source), String::new());
        for isolated in [true, false] {
            let (bench, mut site) = (&self.bench(isolated)?, Site { isolated, ..Site::default() });
            let (report, _) = self.trial(worker, bench, own, &site)?;
            if !report.passed() {
                why = format!("with the developer's own assertion, the test {}", report.outcome.with(&report.detail));
                continue;
            }
            match self.trial(worker, bench, ALWAYS_FAILS, &site)?.0.outcome {
                Outcome::Failed => {}
                Outcome::Passed => return Ok(Site::barred("the test passes whatever stands there")),
                _ => return Ok(Site::barred("the assertion is a part of a larger expression")),
            }
            site.mutants = bench.mutants(worker, most_mutants)?;
            if !site.mutants.is_empty() {
                match self.trial(worker, bench, NOTHING, &site)? {
                    (report, killed) if report.passed() => site.killed_without = killed,
                    // The test needs what its assertion does, so there is nothing to compare with.
                    _ => site.mutants.clear(),
                }
            }
            match self.trial(worker, bench, own, &site)? {
                (report, killed) if report.passed() => site.killed_by_developer = killed,
                _ => return Ok(Site::barred("the test does not pass a second time")),
            }
            return Ok(site);
        }
        Ok(Site::barred(&why))
    }

    /// One trial for each candidate.
    pub fn try_all(&self, worker: &mut Worker, site: &Site, candidates: &[&str]) -> Result<Vec<Trial>> {
        let bench = &self.bench(site.isolated)?;
        let one = |candidate: &&str| {
            // Anything else could reshape the test around it.
            if !parses(candidate) || !text::same(&text::first_statement(candidate), candidate) {
                let detail = "it is not one call or assert statement".into();
                return Ok(Trial { outcome: Outcome::DidNotCompile, detail, coverage: None, killed: Vec::new() });
            }
            let (report, killed) = self.trial(worker, bench, &text::first_statement(candidate), site)?;
            let coverage = report.reply.covered.first().and_then(|it| it.counters);
            Ok(Trial { outcome: report.outcome, detail: report.detail, coverage, killed })
        };
        candidates.iter().map(one).collect()
    }
}
