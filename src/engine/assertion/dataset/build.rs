//! The run that makes a dataset of mined triples.

use super::freeze::{self, Draft};
use super::sieve::{Limits, Sieve};
use super::{Example, SplitBy, split};
use crate::engine::Result;
use crate::engine::error::refuse;
use crate::engine::java::parse::{Detail, parse};
use crate::engine::java::simple_name;
use crate::engine::mining::stored::{choose_run, projects};
use crate::engine::progress::Progress;
use crate::engine::review::filter::{Filter, View};
use crate::engine::review::{Position, Review, Standing};
use crate::engine::run::{Outcome, flag, switch};
use crate::engine::store::Workspace;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct BuildRequest {
    pub name: Option<String>,
    /// The mining run; the newest unless given.
    pub run: Option<i64>,
    pub filter: Filter,
    /// Whose verdicts and corrections count; the majority's unless given.
    pub labeller: Option<String>,
    /// Also keep triples without a summary.
    pub unsummarised: bool,
    pub split_by: SplitBy,
    pub limits: Limits,
    pub seed: u64,
}

impl BuildRequest {
    pub fn arguments(&self) -> Vec<String> {
        [
            vec!["dataset".into(), "build".into()],
            flag("name", self.name.as_ref()),
            flag("split-by", Some(self.split_by)),
            switch("unsummarised", self.unsummarised),
            self.limits.arguments(),
            flag("seed", Some(self.seed)),
            flag("run", self.run),
            flag("by", self.labeller.as_ref()),
            self.filter.arguments(),
        ]
        .concat()
    }

    pub fn settle(&mut self, workspace: &Workspace) -> Result<()> {
        self.limits.check()?;
        self.run = choose_run(workspace, self.run)?;
        if self.run.is_none() {
            refuse!("there are no triples yet; mine a project first");
        }
        freeze::settle_name(workspace, &mut self.name, "mined")
    }

    pub fn carry_out(&self, workspace: &Workspace, run: i64, progress: &Progress) -> Result<Outcome> {
        freeze::freeze(workspace, run, self.name.as_deref().unwrap_or_default(), progress, |progress| {
            self.draft(workspace, progress)
        })
    }

    /// Reads the triples twice, so that only the texts of those that stay are held.
    fn draft(&self, workspace: &Workspace, progress: &Progress) -> Result<Draft> {
        let (mut review, labeller) = (Review::open(workspace, self.run)?, self.labeller.as_deref());
        let view = View { filter: self.filter.clone(), labeller: self.labeller.clone(), ..View::default() };
        let mut positions = review.select(workspace, &view)?;
        if positions.is_empty() {
            refuse!("no triple fits the filters");
        }
        positions.sort_unstable();
        let projects = projects(workspace, self.run.unwrap_or_default())?;
        let read = |review: &mut Review, position: Position| -> Result<Example> {
            progress.check()?;
            let (id, it) = (review.id(position), review.example(workspace, position, labeller)?);
            let repository = projects[projects.partition_point(|project| project.triples.end <= id)].name.clone();
            let (key, class, prefix, focal, summary, assertion) =
                (it.key, it.class, it.prefix, it.focal, it.summary, it.assertion);
            Ok(Example { key, repository, class, prefix, focal, summary, assertion, ..Example::default() })
        };
        progress.set_activity("Reading the triples");
        let mut sieve = Sieve::new(&self.limits);
        for &position in &positions {
            progress.advance(0.6 / positions.len() as f64);
            let example = read(&mut review, position)?;
            if review.judgement(position, labeller).standing == Standing::Incorrect {
                sieve.dropped.add("judged incorrect", 1);
            } else if example.summary.trim().is_empty() && !self.unsummarised {
                sieve.dropped.add("without a summary", 1);
            } else {
                sieve.offer(example, review.test_of(position), |_| position);
            }
        }
        let (kept, dropped) = sieve.finish(self.seed)?;
        let (mut examples, mut file) = (Vec::new(), (Arc::<str>::from(""), String::new()));
        for &position in &kept {
            progress.advance(0.4 / kept.len() as f64);
            let source = review.triple(workspace, position)?.source;
            if !Arc::ptr_eq(&source, &file.0) {
                file = (source.clone(), declared_names(&source));
            }
            examples.push(Example { scope: file.1.clone(), ..read(&mut review, position)? });
        }
        let splits = split::split(examples, self.split_by, self.seed)?;
        Ok(Draft { origin: "mined", split_by: Some(self.split_by), splits, dropped })
    }
}

/// The types, fields and imported names of a file.
fn declared_names(source: &str) -> String {
    let Ok(unit) = parse(String::new(), source.into(), Detail::Declarations) else { return String::new() };
    let imported = unit.imports.iter().filter(|import| !import.wildcard).map(|import| simple_name(&import.path));
    let declared = unit.types.iter().flat_map(|it| it.fields.iter().map(|field| &*field.name).chain([&*it.name]));
    let mut names: Vec<_> = imported.chain(declared).collect();
    names.sort_unstable();
    names.dedup();
    names.join(" ")
}
