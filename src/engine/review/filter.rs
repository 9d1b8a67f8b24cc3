//! Searching, filtering and sorting the triples of a run.

use super::catalog::TestEntry;
use super::{Position, Review, Standing, consensus, sample};
use crate::engine::Result;
use crate::engine::mining::search;
use crate::engine::mining::words::WordIndex;
use crate::engine::run::{flag, switch};
use crate::engine::store::Workspace;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

/// A triple must meet every condition that is set.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Filter {
    /// Every word must be in the test, the assertion, the focal method or its summary.
    pub search: String,
    pub project: Option<String>,
    pub rule: Option<String>,
    pub assert_type: Option<String>,
    pub has_summary: Option<bool>,
    pub verdict: Option<Standing>,
    pub sample: Option<String>,
    /// Only triples on which labellers differ.
    pub disagreements: bool,
    /// Only triples whose focal overload is uncertain.
    pub ambiguous: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum SortKey {
    /// The order of the source or, in a sample, of the draw.
    #[default]
    Position,
    Verdict,
    Test,
    Focal,
    AssertType,
    Rule,
    Confidence,
}

/// Some triples in some order, as one labeller sees them or as all do together.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct View {
    pub filter: Filter,
    pub sort: SortKey,
    pub descending: bool,
    pub labeller: Option<String>,
}

impl Filter {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Whether labelling a triple can change whether it fits.
    pub fn follows_labels(&self) -> bool {
        self.verdict.is_some() || self.disagreements
    }

    pub fn arguments(&self) -> Vec<String> {
        [
            flag("search", Some(&self.search).filter(|words| !words.is_empty())),
            flag("project", self.project.as_ref()),
            flag("rule", self.rule.as_ref()),
            flag("assert-type", self.assert_type.as_ref()),
            flag("has-summary", self.has_summary),
            flag("verdict", self.verdict),
            flag("sample", self.sample.as_ref()),
            switch("disagreements", self.disagreements),
            switch("ambiguous", self.ambiguous),
        ]
        .concat()
    }
}

/// For each of `names`, whether it is the one wanted, if any is.
fn allowed<'a>(names: impl Iterator<Item = &'a String>, wanted: &Option<String>) -> Vec<bool> {
    names.map(|name| wanted.as_ref().is_none_or(|wanted| name.eq_ignore_ascii_case(wanted))).collect()
}

impl Review {
    pub fn select(&self, workspace: &Workspace, view: &View) -> Result<Vec<Position>> {
        let (catalog, filter) = (&self.catalog, &view.filter);
        let mut chosen = match &filter.sample {
            Some(name) => {
                let each = sample::keys(workspace, name)?.into_iter().map(|key| self.positions(workspace, &key));
                each.collect::<Result<Vec<_>>>()?.into_iter().filter_map(|copies| copies.first().copied()).collect()
            }
            None => (0..catalog.triples.len() as Position).collect::<Vec<_>>(),
        };

        let projects = allowed(catalog.projects.iter().map(|project| &project.name), &filter.project);
        let (rules, types) = (
            allowed(catalog.rules.all.iter(), &filter.rule),
            allowed(catalog.assert_types.all.iter(), &filter.assert_type),
        );
        let fits = |test: &TestEntry| {
            test.link.as_ref().is_some_and(|link| {
                projects[test.project as usize]
                    && rules[link.rule as usize]
                    && (link.ambiguous || !filter.ambiguous)
                    && filter
                        .has_summary
                        .is_none_or(|wanted| catalog.methods[link.method as usize].has_summary == wanted)
            })
        };
        let tests: Vec<_> = catalog.tests.iter().map(fits).collect();
        chosen.retain(|&position| {
            let triple = &catalog.triples[position as usize];
            tests[triple.test as usize] && types[triple.assert_type as usize]
        });

        let by_verdict = filter.verdict.is_some() || view.sort == SortKey::Verdict;
        let standings = if by_verdict { self.standings(view) } else { Vec::new() };
        if let Some(wanted) = filter.verdict {
            chosen.retain(|&position| standings[position as usize] == wanted);
        }
        if filter.disagreements {
            chosen.retain(|position| self.labels.get(position).is_some_and(|labels| consensus::disagree(labels)));
        }
        for term in search::terms(&filter.search) {
            if !chosen.is_empty() {
                self.keep_matches(workspace, &term, &mut chosen)?;
            }
        }
        self.sort(&mut chosen, view, &standings);
        Ok(chosen)
    }

    fn standings(&self, view: &View) -> Vec<Standing> {
        let mut standings = vec![Standing::Unlabelled; self.catalog.triples.len()];
        for &position in self.labels.keys() {
            standings[position as usize] = self.judgement(position, view.labeller.as_deref()).standing;
        }
        standings
    }

    /// The index of each project's words, which is read when it is first needed.
    pub fn words(&self, workspace: &Workspace) -> Result<&[WordIndex]> {
        if self.words.get().is_none() {
            _ = self.words.set(self.run.map(|run| WordIndex::of_run(workspace, run)).transpose()?.unwrap_or_default());
        }
        Ok(self.words.get().map_or(&[], Vec::as_slice))
    }

    fn keep_matches(&self, workspace: &Workspace, term: &str, chosen: &mut Vec<Position>) -> Result<()> {
        let (catalog, prefix) = (&self.catalog, search::is_prefix(term));
        let [mut methods, mut tests, mut triples]: [Vec<bool>; 3] = Default::default();
        let mut indexes = self.words(workspace)?.iter();
        for project in &catalog.projects {
            let mut found = vec![false; project.methods.len() + project.tests.len() + project.triples.len()];
            indexes.next().inspect(|index| index.mark(term, prefix, &mut found));
            let (in_methods, rest) = found.split_at(project.methods.len());
            methods.extend(in_methods);
            tests.extend(&rest[..project.tests.len()]);
            triples.extend(&rest[project.tests.len()..]);
        }
        for (found, test) in tests.iter_mut().zip(&catalog.tests) {
            *found |= test.link.as_ref().is_some_and(|link| methods[link.method as usize]);
        }
        self.positions(workspace, term)?.into_iter().for_each(|position| triples[position as usize] = true);
        let is_match = |name: &String| if prefix { name.to_lowercase().starts_with(term) } else { name == term };
        let types: Vec<_> = catalog.assert_types.all.iter().map(is_match).collect();
        chosen.retain(|&position| {
            let triple = &catalog.triples[position as usize];
            triples[position as usize] | tests[triple.test as usize] | types[triple.assert_type as usize]
        });
        Ok(())
    }

    /// Triples that compare equal stay in their order, whichever way the sort runs.
    fn sort(&self, chosen: &mut [Position], view: &View, standings: &[Standing]) {
        if view.sort == SortKey::Position {
            if view.descending {
                chosen.reverse();
            }
            return;
        }
        let catalog = &self.catalog;
        let (rules, types) = (catalog.rules.order(), catalog.assert_types.order());
        let key = |position: Position| {
            let test = catalog.test_of(position);
            match (view.sort, &test.link) {
                (SortKey::Verdict, _) => standings[position as usize] as u32,
                (SortKey::AssertType, _) => types[catalog.triples[position as usize].assert_type as usize],
                (SortKey::Focal, Some(link)) => catalog.methods[link.method as usize].order,
                (SortKey::Rule, Some(link)) => rules[link.rule as usize],
                (SortKey::Confidence, Some(link)) => (link.confidence * 1000.0).round() as u32,
                _ => test.order,
            }
        };
        // Every key is a small number, so counting them sorts in linear time.
        let keys: Vec<_> = chosen.iter().map(|&position| key(position) as usize).collect();
        let largest = keys.iter().copied().max().unwrap_or(0);
        let bucket = |key: usize| if view.descending { largest - key } else { key };
        let mut starts = vec![0; largest + 2];
        keys.iter().for_each(|&key| starts[bucket(key) + 1] += 1);
        (1..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
        let unsorted = chosen.to_vec();
        for (position, key) in unsorted.into_iter().zip(keys) {
            chosen[starts[bucket(key)]] = position;
            starts[bucket(key)] += 1;
        }
    }

    /// The values that the filters on project, rule and assertion type can take.
    pub fn choices(&self) -> [Vec<String>; 3] {
        let projects = self.catalog.projects.iter().map(|project| project.name.clone()).collect();
        [projects, self.catalog.rules.all.clone(), self.catalog.assert_types.all.clone()].map(
            |mut names: Vec<String>| {
                names.sort();
                names.dedup();
                names
            },
        )
    }
}
