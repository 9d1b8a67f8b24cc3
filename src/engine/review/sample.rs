//! Seeded samples of triples, stored under a name.
//!
//! Each triple is ranked by a hash of the seed and its key, and the lowest are taken. So a seed
//! gives the same sample on any machine and in any order of mining, and without strata a larger
//! sample holds a smaller one of the same seed.

use super::Review;
use super::filter::{Filter, View};
use crate::engine::Result;
use crate::engine::error::refuse;
use crate::engine::mining::stored;
use crate::engine::report::{count, grouped};
use crate::engine::run::{Outcome, flag};
use crate::engine::store::{Workspace, json, to_json};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, IntoStaticStr, VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Strata {
    Rule,
    AssertType,
    Project,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SampleRequest {
    /// When empty, one is made from the other fields.
    pub name: String,
    pub size: usize,
    pub seed: u64,
    pub stratify: Option<Strata>,
    /// The same number from each stratum, not a share in proportion to its size.
    pub equal: bool,
    /// The mining run to draw from.
    pub run: Option<i64>,
    pub filter: Filter,
    /// Whose verdicts the filter reads.
    pub labeller: Option<String>,
}

impl SampleRequest {
    pub fn arguments(&self) -> Vec<String> {
        [
            vec!["sample".into()],
            flag("size", Some(self.size)),
            flag("seed", Some(self.seed)),
            flag("stratify", self.stratify),
            self.equal.then(|| "--equal".into()).into_iter().collect(),
            flag("run", self.run),
            flag("by", self.labeller.as_ref().filter(|_| self.filter.verdict.is_some())),
            self.filter.arguments(),
            flag("name", Some(&self.name).filter(|name| !name.is_empty())),
        ]
        .concat()
    }

    pub fn settle(&mut self, workspace: &Workspace) -> Result<()> {
        self.run = stored::choose_run(workspace, self.run)?;
        self.name = self.name.trim().into();
        if self.size == 0 {
            refuse!("a sample needs a size of at least 1");
        }
        Ok(())
    }
}

/// The names of the samples, newest first.
pub fn names(workspace: &Workspace) -> Result<Vec<String>> {
    workspace.rows("SELECT name FROM samples WHERE kind = 'triple' ORDER BY run DESC", [], |row| row.get(0))
}

fn stored_keys(workspace: &Workspace, name: &str) -> Result<Option<Vec<String>>> {
    Ok(workspace.rows("SELECT keys FROM samples WHERE name = ?", [name], |row| json(row, 0))?.pop())
}

pub fn keys(workspace: &Workspace, name: &str) -> Result<Vec<String>> {
    match (stored_keys(workspace, name)?, names(workspace)?) {
        (Some(keys), _) => Ok(keys),
        (None, known) if known.is_empty() => refuse!("there is no sample called {name:?}; `testloom sample` draws one"),
        (None, known) => refuse!("there is no sample called {name:?}; the samples are {}", known.join(", ")),
    }
}

/// Sorting by this puts keys in a seeded random order.
pub fn rank(seed: u64, key: &str) -> [u8; 32] {
    *blake3::Hasher::new().update(&seed.to_le_bytes()).update(key.as_bytes()).finalize().as_bytes()
}

pub fn draw(workspace: &Workspace, run: i64, request: &SampleRequest) -> Result<Outcome> {
    let review = Review::open(workspace, request.run)?;
    let view = View { filter: request.filter.clone(), labeller: request.labeller.clone(), ..View::default() };
    let catalog = &review.catalog;
    let mut ranked = Vec::new();
    for position in review.select(workspace, &view)? {
        let key = review.key(workspace, position)?;
        let stratum = match request.stratify {
            None => "",
            Some(Strata::Rule) => catalog.rule_of(position),
            Some(Strata::AssertType) => catalog.assert_type_of(position),
            Some(Strata::Project) => catalog.project_of(position),
        };
        ranked.push((rank(request.seed, &key), stratum, key));
    }
    ranked.sort_unstable();
    ranked.dedup_by_key(|(rank, ..)| *rank);
    if ranked.is_empty() {
        refuse!("there are no triples to draw from; mine a project, or loosen the filters");
    }

    let (mut inputs, mut sizes) = (blake3::Hasher::new(), BTreeMap::<&str, usize>::new());
    for (_, stratum, key) in &ranked {
        inputs.update(key.as_bytes());
        *sizes.entry(stratum).or_default() += 1;
    }
    let shares = allocate(&sizes.values().copied().collect::<Vec<_>>(), request.size, request.equal);
    let quotas: BTreeMap<_, _> = sizes.into_keys().zip(shares).collect();
    let (population, mut left) = (ranked.len(), quotas.clone());
    ranked.retain(|(_, stratum, _)| {
        left.get_mut(stratum).and_then(|left| left.checked_sub(1).map(|less| *left = less)).is_some()
    });
    let keys: Vec<_> = ranked.into_iter().map(|(.., key)| key).collect();

    let name = store(workspace, run, request, &keys)?;
    Ok(Outcome {
        inputs: inputs.finalize().to_hex().to_string(),
        figures: serde_json::json!({
            "name": name, "size": keys.len(), "population": population, "strata": request.stratify.map(|_| quotas),
        }),
        message: format!(
            "Drew {} of {} as the sample {name:?}.",
            grouped(keys.len()),
            count(population, "distinct triple")
        ),
    })
}

/// Stores the keys and gives their name. A name never comes to mean other keys, so one that was
/// made up gets a number when it is taken.
fn store(workspace: &Workspace, run: i64, request: &SampleRequest, keys: &[String]) -> Result<String> {
    let SampleRequest { name: given, size, seed, stratify, equal, .. } = request;
    let equal = if *equal { "-equal" } else { "" };
    let made_up = format!("{}{equal}-{size}-seed-{seed}", stratify.map_or("random", Into::into));
    workspace.write(|db| {
        let (mut name, mut number) = (if given.is_empty() { &made_up } else { given }.clone(), 1);
        while let Some(earlier) = stored_keys(workspace, &name)? {
            if earlier == keys {
                return Ok(name);
            }
            if !given.is_empty() {
                refuse!("another sample is already called {name:?}; choose a different name");
            }
            number += 1;
            name = format!("{made_up}-{number}");
        }
        db.execute("INSERT INTO samples VALUES (?, 'triple', ?, ?)", (&name, run, to_json(&keys)?))?;
        Ok(name)
    })
}

/// Shares `total` among strata of the given sizes, none of which gives more than it has.
fn allocate(sizes: &[usize], total: usize, equal: bool) -> Vec<usize> {
    let population: usize = sizes.iter().sum();
    let total = total.min(population);
    let mut order: Vec<_> = (0..sizes.len()).collect();
    let mut shares = vec![0; sizes.len()];
    if equal {
        // Smallest first, so that what a small stratum lacks is spread over the larger ones.
        order.sort_by_key(|&at| sizes[at]);
        let mut left = total;
        for (done, &at) in order.iter().enumerate() {
            shares[at] = sizes[at].min(left / (sizes.len() - done));
            left -= shares[at];
        }
    } else {
        // The method of largest remainders.
        shares = sizes.iter().map(|size| size * total / population).collect();
        order.sort_by_key(|&at| std::cmp::Reverse(sizes[at] * total % population));
        let left = total - shares.iter().sum::<usize>();
        order.iter().take(left).for_each(|&at| shares[at] += 1);
    }
    shares
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::testing::seeded;
    use proptest::prelude::*;

    #[test]
    fn shares_are_proportional_or_equal() {
        assert_eq!(allocate(&[70, 26, 4], 10, false), [7, 3, 0]);
        assert_eq!(allocate(&[70, 26, 2], 10, true), [4, 4, 2]);
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn shares_add_up_and_fit(sizes in prop::collection::vec(1..50_usize, 1..8), total in 1..200_usize, equal: bool) {
            let shares = allocate(&sizes, total, equal);
            prop_assert_eq!(shares.iter().sum::<usize>(), total.min(sizes.iter().sum()));
            prop_assert!(shares.iter().zip(&sizes).all(|(share, size)| share <= size));
        }
    }
}
