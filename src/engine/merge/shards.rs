//! Finds the shards of one command, and checks that they belong together.

use super::Merger;
use super::source::{Entry, Source};
use crate::engine::Result;
use crate::engine::error::refuse;
use crate::engine::provenance::Used;
use crate::engine::report::listed;
use crate::engine::shard;
use crate::engine::store::runs::Run;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;
use std::collections::BTreeMap;

/// The parts of a request that tell where and with what leave it ran, and not what it did.
const LOCAL: [&str; 9] =
    ["shard", "output", "url", "device", "jdk", "tools", "interpreter", "allow_build", "allow_unprotected"];

#[derive(Clone, Copy)]
pub struct Piece<'a> {
    /// `None` for a shard in the workspace itself.
    pub source: Option<&'a Source>,
    pub entry: &'a Entry,
}

/// All the shards of a command.
pub struct Group<'a> {
    /// By their indexes.
    pub pieces: Vec<Piece<'a>>,
    /// Earlier runs of the same shards, in other files.
    replaced: Vec<&'a Entry>,
}

fn without_local(value: &Value) -> Value {
    match value {
        Value::Object(fields) => {
            let kept = fields.iter().filter(|(key, _)| !LOCAL.contains(&key.as_str()));
            kept.map(|(key, value)| (key.clone(), without_local(value))).collect()
        }
        Value::Array(items) => items.iter().map(without_local).collect(),
        other => other.clone(),
    }
}

/// The fields in which two requests differ.
fn differences(a: &Value, b: &Value) -> Vec<String> {
    let fields = a.as_object().into_iter().flatten().filter(|(key, value)| b[key] != **value);
    fields
        .flat_map(|(key, value)| if value.is_object() { differences(value, &b[key]) } else { vec![key.clone()] })
        .collect()
}

/// The commands of which every shard is at hand, and not all have been joined, the oldest first. It warns of those that
/// lack a shard.
pub fn complete<'a>(here: &'a [Entry], sources: &[&'a Source], merger: &mut Merger) -> Result<Vec<Group<'a>>> {
    let theirs = sources.iter().flat_map(|&it| it.entries.iter().map(move |entry| Piece { source: Some(it), entry }));
    let pieces = here.iter().map(|entry| Piece { source: None, entry }).chain(theirs);
    // A file may hold the joined run of shards that another still has.
    let joined: FxHashSet<_> =
        pieces.clone().filter(|it| it.entry.shard.is_whole()).flat_map(|it| &it.entry.origins).collect();
    let is_new = |piece: &Piece| !piece.entry.origins.iter().any(|origin| joined.contains(origin));
    let (mut commands, mut seen) = (FxHashMap::<_, BTreeMap<usize, Vec<Piece>>>::default(), FxHashSet::default());
    for piece in pieces.filter(|it| !it.entry.shard.is_whole()) {
        let Entry { run, shard, origins } = piece.entry;
        if !origins.iter().any(|origin| seen.contains(origin)) {
            let command = (without_local(&run.request), shard.count());
            commands.entry(command).or_default().entry(shard.index()).or_default().push(piece);
        }
        seen.extend(origins);
    }
    let mut commands: Vec<_> = commands.into_iter().collect();
    commands.sort_by_key(|(_, shards)| shards.values().flatten().map(|it| it.entry.run.started).min());
    let (mut groups, mut lacking) = (Vec::new(), Vec::new());
    for ((request, count), shards) in commands {
        let missing: Vec<_> = (0..count).filter(|index| !shards.contains_key(index)).collect();
        let mut group = Group { pieces: Vec::new(), replaced: Vec::new() };
        for mut runs in shards.into_values() {
            runs.sort_by_key(|it| it.entry.run.finished);
            group.pieces.extend(runs.pop());
            group.replaced.extend(runs.iter().filter(|it| it.source.is_some() && is_new(it)).map(|it| it.entry));
        }
        if !group.pieces.iter().any(is_new) {
            continue;
        }
        if !missing.is_empty() {
            lacking.push((request, count, missing));
            continue;
        }
        if !group.replaced.is_empty() {
            let indexes: Vec<_> = group.replaced.iter().map(|it| it.shard.index()).collect();
            merger.merged.warnings.push(format!("{} ran more than once, and the last counts", shard::named(&indexes)));
        }
        merger.merged.warnings.extend(group.check()?);
        groups.push(group);
    }
    for (request, count, missing) in &lacking {
        let other = lacking.iter().find(|it| it.1 == *count && it.0 != *request && it.0["kind"] == request["kind"]);
        let unlike =
            other.map(|it| format!(". Other shards differ from these in {}", listed(&differences(request, &it.0))));
        merger.merged.warnings.push(format!(
            "a {} run still lacks {} of {count}; until then its shards are separate runs, each with a part of the rows{}",
            request["kind"].as_str().unwrap_or_default(),
            shard::named(missing),
            unlike.unwrap_or_default()
        ));
    }
    Ok(groups)
}

/// Those of every shard that joining accounts for.
pub fn origins<'a>(groups: &[Group<'a>]) -> FxHashSet<&'a str> {
    groups.iter().flat_map(Group::entries).flat_map(|entry| &entry.origins).map(String::as_str).collect()
}

impl<'a> Group<'a> {
    pub fn len(&self) -> usize {
        self.pieces.len()
    }

    pub fn entries(&self) -> impl Iterator<Item = &'a Entry> {
        self.pieces.iter().map(|it| it.entry).chain(self.replaced.iter().copied())
    }

    pub fn runs(&self) -> impl Iterator<Item = &'a Run> {
        self.pieces.iter().map(|it| &it.entry.run)
    }

    /// Shards that dealt different lists would leave gaps between them, or do a thing twice. Gives any warning.
    fn check(&self) -> Result<Option<String>> {
        let (first, mut models, mut warning) = (&self.pieces[0].entry.run, FxHashMap::default(), None);
        for (index, run) in self.runs().enumerate() {
            if run.version != first.version {
                refuse!(
                    "nothing was merged: shards 0 and {index} were run by testloom {} and {}",
                    first.version,
                    run.version
                );
            }
            if run.inputs != first.inputs {
                refuse!(
                    "nothing was merged: shards 0 and {index} of the {} run were given different inputs; run the shards \
                     again, on projects and data that stay as they are",
                    run.kind
                );
            }
            for model in Used::all_in(&run.outcome).into_iter().filter(|it| !it.is_remote()) {
                let (other, earlier) = models.entry(model.name.clone()).or_insert((index, model.clone()));
                if earlier.revision != model.revision {
                    refuse!(
                        "nothing was merged: shards {other} and {index} used different revisions of {}",
                        model.name
                    );
                }
                if (earlier.is_on_cpu(), &earlier.precision) != (model.is_on_cpu(), &model.precision) {
                    warning = Some(format!(
                        "shard {other} ran {} in {} on {}, and shard {index} in {} on {}; the run records the first",
                        model.name, earlier.precision, earlier.device, model.precision, model.device
                    ));
                }
            }
        }
        Ok(warning)
    }
}
