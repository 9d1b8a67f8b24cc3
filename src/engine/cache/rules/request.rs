//! The run that makes a new set: another one, with hard negatives by rule among its queries.

use super::{Rule, list, negatives};
use crate::engine::Result;
use crate::engine::cache::funnel::{Funnel, kept};
use crate::engine::cache::set::{QuerySet, questions, with_negatives};
use crate::engine::cache::wording::Seen;
use crate::engine::error::refuse;
use crate::engine::run::{Outcome, flag};
use crate::engine::store::Workspace;
use serde::{Deserialize, Serialize};
use strum::VariantArray;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct NegativesRequest {
    /// The one used last unless given.
    pub set: Option<String>,
    pub name: Option<String>,
    pub rules: Vec<Rule>,
    pub seed: u64,
}

impl Default for NegativesRequest {
    fn default() -> Self {
        Self { set: None, name: None, rules: Rule::VARIANTS.into(), seed: 0 }
    }
}

impl NegativesRequest {
    pub fn arguments(&self) -> Vec<String> {
        [
            vec!["cache".into(), "negatives".into()],
            flag("set", self.set.as_ref()),
            flag("name", self.name.as_ref()),
            flag("rules", (self.rules != Rule::VARIANTS).then(|| list(&self.rules))),
            flag("seed", Some(self.seed).filter(|&seed| seed != 0)),
        ]
        .concat()
    }

    pub fn settle(&mut self, workspace: &Workspace) -> Result<()> {
        if self.rules.is_empty() {
            refuse!("choose at least one rule");
        }
        let set = QuerySet::find(workspace, self.set.as_deref())?;
        QuerySet::settle_name(workspace, &mut self.name, &format!("{}-negatives", set.name))?;
        self.set = Some(set.name);
        Ok(())
    }

    pub fn carry_out(&self, workspace: &Workspace, run: i64) -> Result<Outcome> {
        let set = QuerySet::find(workspace, self.set.as_deref())?;
        let queries = set.queries(workspace)?;
        let mut funnel = Funnel { run, items: negatives(&questions(&queries), &self.rules, self.seed) };
        Seen::of(&queries).sift(&mut funnel.items);
        let added = kept(&funnel.items);
        if added.is_empty() {
            refuse!("no rule gives a new query for {}; the rules know English, and change only what is safe", set.name);
        }
        // The order of a log matters to a cache, so it stays, and the negatives go in between.
        let all = with_negatives(&queries.iter().collect::<Vec<_>>(), &added, self.seed);
        funnel.save(workspace)?;
        let (name, origin) =
            (self.name.as_deref().unwrap_or_default(), format!("{}, with negatives by rule", set.name));
        Ok(funnel.outcome(&QuerySet::save(workspace, run, name, &origin, &all)?))
    }
}
