//! Storing a dataset, with its hash and what crosses its splits.

use super::sieve::Dropped;
use super::{Dataset, Example, Facts, Nearest, Split, SplitBy, split::SHARES};
use crate::engine::Result;
use crate::engine::assertion::retrieval::Corpus;
use crate::engine::error::refuse;
use crate::engine::mining::triple::PLACEHOLDER;
use crate::engine::progress::Progress;
use crate::engine::report::{count, grouped};
use crate::engine::run::Outcome;
use crate::engine::store::{Workspace, to_json};
use rusqlite::params;
use rustc_hash::FxHashSet;
use strum::VariantArray;

const SHARED_PROJECTS: &str = "The splits share projects, so scores are higher than on an unseen project.";

pub struct Draft {
    pub origin: &'static str,
    pub split_by: Option<SplitBy>,
    pub splits: [Vec<Example>; 3],
    pub dropped: Dropped,
}

/// The name that a new dataset gets.
pub fn settle_name(workspace: &Workspace, name: &mut Option<String>, usual: &str) -> Result<()> {
    let taken: Vec<_> = Dataset::all(workspace)?.into_iter().map(|dataset| dataset.name).collect();
    crate::engine::run::settle_name(name, usual, &taken, "dataset")
}

/// Stores what `draft` makes, unless this run stored it before it was interrupted.
pub fn freeze(
    workspace: &Workspace,
    run: i64,
    name: &str,
    progress: &Progress,
    draft: impl FnOnce(&Progress) -> Result<Draft>,
) -> Result<Outcome> {
    if !Dataset::all(workspace)?.iter().any(|dataset| dataset.run == run) {
        let mut draft = draft(&progress.part(0.6))?;
        if let Some(empty) = Split::VARIANTS.iter().find(|&&split| draft.splits[split as usize].is_empty()) {
            refuse!("the {empty} split is empty; a dataset needs examples in train, validation and test");
        }
        progress.set_activity("Looking for near-duplicates");
        draft.find_nearest(&progress.part(0.4))?;
        draft.save(workspace, run, name, progress)?;
    }
    Ok(Dataset::find(workspace, Some(name))?.outcome())
}

impl Draft {
    fn find_nearest(&mut self, progress: &Progress) -> Result<()> {
        for (&split, share) in Split::VARIANTS.iter().zip([0.47, 0.06]) {
            let (earlier, later) = self.splits.split_at_mut(split as usize + 1);
            let corpus = Corpus::new(&earlier[split as usize], false);
            for examples in later {
                let found = corpus.nearest(examples, 1, |_, _| true, &progress.part(share))?;
                for (example, found) in examples.iter_mut().zip(found.concat()) {
                    if example.nearest.is_none_or(|nearest| found.similarity > nearest.similarity) {
                        example.nearest = Some(Nearest { split, number: found.at + 1, similarity: found.similarity });
                    }
                }
            }
        }
        Ok(())
    }

    /// It covers the texts, their order and their splits, so an exported dataset has it again when imported.
    fn hash(&self) -> String {
        let mut hasher = blake3::Hasher::new();
        for examples in &self.splits {
            hasher.update(&(examples.len() as u64).to_le_bytes());
            for text in examples.iter().flat_map(|it| [&it.prefix, &it.focal, &it.summary, &it.assertion]) {
                hasher.update(&(text.len() as u64).to_le_bytes()).update(text.as_bytes());
            }
        }
        hasher.finalize().to_hex().to_string()
    }

    fn facts(&self) -> Facts {
        let each = |measure: fn(&[Example]) -> usize| self.splits.each_ref().map(|examples| measure(examples));
        let is_near = |example: &&Example| example.nearest.is_some_and(Nearest::is_duplicate);
        let mut facts = Facts {
            origin: self.origin.into(),
            split_by: self.split_by,
            examples: each(<[_]>::len),
            repositories: each(|all| {
                all.iter().map(|it| &it.repository).filter(|it| !it.is_empty()).collect::<FxHashSet<_>>().len()
            }),
            near_duplicates: self.splits.each_ref().map(|examples| examples.iter().filter(is_near).count()),
            with_summary: each(|all| all.iter().filter(|it| !it.summary.is_empty()).count()).iter().sum(),
            dropped: self.dropped.0.clone(),
            warnings: Vec::new(),
        };
        let shares = facts.examples.map(|size| size as f64 / facts.examples.iter().sum::<usize>() as f64);
        if let Some(by) =
            self.split_by.filter(|_| shares.iter().zip(SHARES).any(|(share, wanted)| (share - wanted).abs() > 0.05))
        {
            let shares = shares.map(|share| format!("{:.0}", 100.0 * share)).join(":");
            facts.warnings.push(format!(
                "A split by {by} has too few groups to come near 80:10:10, and is {shares}; {}.",
                by.remedy()
            ));
        }
        match self.split_by {
            Some(SplitBy::Class) => facts.warnings.push(SHARED_PROJECTS.into()),
            Some(SplitBy::Example) => facts
                .warnings
                .push("The splits share tests, and a prefix may spell out an assertion of another split.".into()),
            Some(SplitBy::Repository) => {}
            None => facts.warnings.extend(self.shared_repositories()),
        }
        let unmarked = self.splits.iter().flatten().filter(|it| !it.prefix.contains(PLACEHOLDER));
        let giving_away = unmarked.filter(|it| it.prefix.contains(&it.assertion)).count();
        if giving_away > 0 {
            facts.warnings.push(format!(
                "In {}, the prefix holds the assertion; put {PLACEHOLDER} in its place.",
                count(giving_away, "example")
            ));
        }
        facts
    }

    fn shared_repositories(&self) -> Option<String> {
        let [train, _, test] =
            self.splits.each_ref().map(|all| all.iter().map(|it| &it.repository).collect::<FxHashSet<_>>());
        train.intersection(&test).any(|name| !name.is_empty()).then(|| SHARED_PROJECTS.into())
    }

    fn save(&self, workspace: &Workspace, run: i64, name: &str, progress: &Progress) -> Result<()> {
        workspace.write(|db| {
            settle_name(workspace, &mut Some(name.into()), "")?;
            let values = params![run, name, self.hash(), to_json(&self.facts())?];
            let id = db.prepare_cached("INSERT INTO datasets VALUES (NULL, ?, ?, ?, ?)")?.insert(values)?;
            let mut insert = db.prepare_cached("INSERT INTO examples VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?;
            for (split, examples) in Split::VARIANTS.iter().zip(&self.splits) {
                for (number, it) in (1_i64..).zip(examples) {
                    progress.check()?;
                    let (split, nearest) = (<&str>::from(split), it.nearest.as_ref().map(to_json).transpose()?);
                    #[rustfmt::skip]
                    insert.execute(params![
                        id, split, number, it.key, it.repository, it.class, it.prefix, it.focal, it.summary,
                        it.assertion, it.scope, nearest,
                    ])?;
                }
            }
            Ok(())
        })
    }
}

impl Dataset {
    /// What there is to say of it, as figures and in a few lines.
    pub fn outcome(&self) -> Outcome {
        let (facts, [train, validation, test]) = (&self.facts, self.facts.examples);
        let (total, near) = (train + validation + test, facts.near_duplicates);
        let by = facts.split_by.map_or("as they came".into(), |by| format!("by {by}"));
        let mut lines = vec![format!(
            "The dataset {} has {}, split {by}: {} to train on, {} to validate and {} to test. Its hash begins {}.",
            self.name,
            count(total, "example"),
            grouped(train),
            grouped(validation),
            grouped(test),
            &self.hash[..12],
        )];
        if !facts.dropped.is_empty() {
            lines.push(format!("Left out: {}.", Dropped(facts.dropped.clone()).describe()));
        }
        lines.push(format!(
            "Near-duplicates of an earlier split: {} in validation, {} in test.",
            grouped(near[1]),
            grouped(near[2])
        ));
        lines.extend(facts.warnings.clone());
        let figures = serde_json::json!({
            "dataset": self.name, "hash": self.hash, "origin": facts.origin, "split_by": facts.split_by,
            "examples": total, "train": train, "validation": validation, "test": test,
            "with_summary": facts.with_summary, "near_duplicates": near[1] + near[2],
            "dropped": serde_json::Value::from_iter(facts.dropped.clone()), "warnings": facts.warnings,
        });
        Outcome { inputs: self.hash.clone(), figures, message: lines.join("\n") }
    }
}
