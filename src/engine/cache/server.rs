//! Replays a query set through a real cache. It tells neither scores nor entries, so the answer that is
//! put for a query names that query, and the answer to a hit then tells which entry matched.

use super::gptcache::{Client, base_address};
use super::judge::Queries;
use super::replay::{Facts, Replay};
use super::set::QuerySet;
use super::simulate::Decision;
use crate::engine::error::refuse;
use crate::engine::progress::Progress;
use crate::engine::report::grouped;
use crate::engine::run::{Outcome, flag, switch};
use crate::engine::store::Workspace;
use crate::engine::{Error, Result};
use rusqlite::params;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

pub use super::gptcache::EXAMPLE as EXAMPLE_URL;

/// A cache cannot be listed, so it is asked for this many of the queries before anything is put.
const PROBES: usize = 50;
const SIGNATURE: &str = "testloom run ";
const START_AGAIN: &str = "start the server with an empty cache that nothing else uses, and replay again";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ServerRequest {
    /// The one used last unless given.
    pub set: Option<String>,
    pub name: Option<String>,
    pub url: String,
    /// How long the server may be silent.
    pub timeout_seconds: u64,
    /// The user has agreed to what [`Self::warning`] says.
    pub write: bool,
}

impl Default for ServerRequest {
    fn default() -> Self {
        Self { set: None, name: None, url: String::new(), timeout_seconds: 120, write: false }
    }
}

impl ServerRequest {
    pub fn arguments(&self) -> Vec<String> {
        let timeout = Some(self.timeout_seconds).filter(|&seconds| seconds != Self::default().timeout_seconds);
        [
            vec!["cache".into(), "replay-server".into()],
            flag("set", self.set.as_ref()),
            flag("name", self.name.as_ref()),
            flag("url", Some(&self.url)),
            flag("request-timeout", timeout),
            switch("write", self.write),
        ]
        .concat()
    }

    /// What a replay of this set does to the cache.
    pub fn warning(set: &QuerySet) -> String {
        format!(
            "This writes each query of {} that misses into the cache ({} at most), with a made-up answer that \
             the cache will then give to anyone. The entries cannot be removed over HTTP.",
            set.name,
            grouped(set.facts.queries)
        )
    }

    pub fn check(&self) -> Result<()> {
        if !(1..=86_400).contains(&self.timeout_seconds) {
            refuse!("the time-out must be from 1 to 86400 seconds");
        }
        base_address(&self.url).map(drop)
    }

    pub fn settle(&mut self, workspace: &Workspace) -> Result<()> {
        self.check()?;
        self.url = base_address(&self.url)?;
        let set = QuerySet::find(workspace, self.set.as_deref())?;
        if !self.write {
            let warning = Self::warning(&set);
            refuse!("nothing was sent to {}. {warning} If this cache can be thrown away, add --write", self.url);
        }
        Replay::settle_name(workspace, &set, &mut self.name, "gptcache")?;
        self.set = Some(set.name);
        Ok(())
    }

    pub fn carry_out(&self, workspace: &Workspace, run: i64, progress: &Progress) -> Result<Outcome> {
        let set = QuerySet::find(workspace, self.set.as_deref())?;
        let queries = &Queries::new(set.queries(workspace)?);
        let sql = "SELECT entry FROM server_answers WHERE run = ? ORDER BY place";
        let mut exchange = Exchange {
            client: Client::new(&self.url, self.timeout_seconds, progress),
            queries,
            run,
            // Other workspaces have runs of the same number.
            prefix: format!("{SIGNATURE}{run} of {}, query ", workspace.run(run)?.started),
            entries: workspace.rows(sql, [run], |row| row.get(0))?,
        };
        exchange.finish(workspace, progress)?;
        let facts = Facts { description: format!("the cache at {}", self.url), ..Facts::default() };
        Replay::save(workspace, run, &set, self.name.as_deref().unwrap_or_default(), &facts, &exchange.decisions())?
            .outcome(workspace, &set, queries)
    }
}

struct Exchange<'a> {
    client: Client<'a>,
    queries: &'a Queries,
    run: i64,
    /// Of this run's answers, each of which ends in the number of its query.
    prefix: String,
    /// For each query so far, the place of the entry that it hit.
    entries: Vec<Option<u32>>,
}

impl Exchange<'_> {
    fn finish(&mut self, workspace: &Workspace, progress: &Progress) -> Result<()> {
        let size = self.queries.all.len();
        progress.set_activity("Checking what the cache holds");
        match self.entries.len().checked_sub(1) {
            None => (0..size).step_by(size.div_ceil(PROBES)).try_for_each(|place| self.get(place).map(drop))?,
            Some(last) => self.rejoin(last)?,
        }
        progress.set_activity("Replaying");
        progress.advance(self.entries.len() as f64 / size as f64);
        for place in self.entries.len()..size {
            let entry = self.get(place)?;
            // A miss is recorded before its put, after which the query would hit itself.
            let values = params![self.run, place as i64, entry];
            workspace.db().prepare_cached("INSERT INTO server_answers VALUES (?, ?, ?)")?.execute(values)?;
            self.entries.push(entry);
            if entry.is_none() {
                self.put(place)?;
            }
            progress.advance(1.0 / size as f64);
        }
        Ok(())
    }

    /// Checks that the cache is as the run left it, and makes the last put if that never arrived.
    fn rejoin(&self, last: usize) -> Result<()> {
        let missed = self.entries[last].is_none();
        if missed && self.get(last)? == Some(last as u32) {
            return Ok(());
        }
        // The newest entry is the first that a restart loses.
        if let Some(newest) = self.entries[..last].iter().rposition(Option::is_none)
            && self.get(newest)?.is_none()
        {
            refuse!("the cache at {} has lost entries since run {} stopped; {START_AGAIN}", self.client.url, self.run);
        }
        if missed { self.put(last) } else { Ok(()) }
    }

    /// The place of the entry that a query hits.
    fn get(&self, place: usize) -> Result<Option<u32>> {
        let query = &self.queries.all[place];
        let Some(answer) = self.client.get(&query.text).map_err(|error| self.stopped(error))? else { return Ok(None) };
        let entry = answer.strip_prefix(&self.prefix).and_then(|number| number.parse::<u32>().ok()?.checked_sub(1));
        if entry.is_some_and(|entry| self.entries.get(entry as usize) == Some(&None)) {
            return Ok(entry);
        }
        // Somebody else's answer may be private, so it is not repeated.
        let whose = if answer.starts_with(SIGNATURE) { "another replay" } else { "something other than testloom" };
        let (state, written) = match self.entries.is_empty() {
            true => ("is not empty", "nothing was written"),
            false => ("holds entries that are not this run's", "the counts would be wrong"),
        };
        refuse!(
            "the cache at {} {state}: the query from {} got an answer that was put by {whose}, so {written}; {START_AGAIN}",
            self.client.url,
            query.source
        )
    }

    fn put(&self, place: usize) -> Result<()> {
        let answer = format!("{}{}", self.prefix, place + 1);
        self.client.put(&self.queries.all[place].text, &answer).map_err(|error| self.stopped(error))
    }

    /// Once the cache has been written to, a new run would be refused.
    fn stopped(&self, error: Error) -> Error {
        match error {
            Error::Input(cause) if !self.entries.is_empty() => Error::Input(format!(
                "{cause}. {} of {} queries are done; `testloom resume {}` goes on, if the cache keeps its entries",
                grouped(self.entries.len()),
                grouped(self.queries.all.len()),
                self.run
            )),
            other => other,
        }
    }

    /// Evictions cannot be seen, so a group counts as held once one of its queries was put.
    fn decisions(&self) -> Vec<Decision> {
        let mut held = FxHashSet::default();
        let decide = |(&entry, group): (&Option<u32>, &Option<u32>)| {
            let had_group = group.is_some_and(|group| held.contains(&group));
            held.extend(group.filter(|_| entry.is_none()));
            Decision { hit: entry.is_some(), entry, score: None, had_group }
        };
        self.entries.iter().zip(&self.queries.identities.groups).map(decide).collect()
    }
}
