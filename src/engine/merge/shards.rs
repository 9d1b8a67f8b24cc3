//! Finds the shards of one command, and joins them into the run that the command would have made whole.

use super::copy::{Change::*, Copier};
use super::links::Links;
use super::source::{Entry, Source, blame};
use super::{Merger, rows};
use crate::engine::Result;
use crate::engine::ability::experiment;
use crate::engine::assertion::dataset::Dataset;
use crate::engine::assertion::generator::Facts;
use crate::engine::assertion::generator::predict::PredictRequest;
use crate::engine::error::refuse;
use crate::engine::mining::{self, MineRequest};
use crate::engine::progress::Progress;
use crate::engine::provenance::Used;
use crate::engine::report::listed;
use crate::engine::run::{Outcome, Request};
use crate::engine::search::{self, record::State};
use crate::engine::shard;
use crate::engine::store::runs::Run;
use crate::engine::store::{Workspace, json, to_json};
use rusqlite::params;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;
use std::collections::BTreeMap;

/// The parts of a request that tell where and with what leave it ran, and not what it did.
const LOCAL: [&str; 9] =
    ["shard", "output", "url", "device", "jdk", "tools", "interpreter", "allow_build", "allow_unprotected"];

#[derive(Clone, Copy)]
struct Piece<'a> {
    /// `None` for a shard in the workspace itself.
    source: Option<&'a Source>,
    entry: &'a Entry,
}

impl Piece<'_> {
    fn read<T>(&self, to: &Workspace, progress: &Progress, work: impl FnOnce(&Copier, i64) -> Result<T>) -> Result<T> {
        let Some(source) = self.source else { return work(&Copier { from: to, to, progress }, self.entry.run.id) };
        work(&Copier { from: &source.open()?, to, progress }, self.entry.run.id).map_err(blame(&source.path))
    }
}

/// All the shards of a command.
pub struct Group<'a> {
    /// By their indexes.
    pieces: Vec<Piece<'a>>,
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

    fn entries(&self) -> impl Iterator<Item = &'a Entry> {
        self.pieces.iter().map(|it| it.entry).chain(self.replaced.iter().copied())
    }

    fn runs(&self) -> impl Iterator<Item = &'a Run> {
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

    pub fn join(&self, merger: &mut Merger, progress: &Progress) -> Result<()> {
        let (first, to) = (self.pieces[0], merger.workspace);
        progress.set_activity(&format!("Joining {} shards", self.len()));
        let mut run = Run {
            started: self.runs().map(|run| run.started).min().unwrap_or_default(),
            finished: self.runs().filter_map(|run| run.finished).max(),
            labels: None,
            ..first.entry.run.clone()
        };
        run.request.as_object_mut().into_iter().for_each(|fields| _ = fields.shift_remove("shard"));
        run.id = merger.record(&run)?;
        if let Some(source) = first.source {
            let links = Links { from: &source.open()?, to, entries: &source.entries, merger };
            links.rename(first.entry.run.id, &mut run)?;
        }
        let outcomes: Vec<_> = self.runs().map(|run| &run.outcome).collect();
        let outcome = match Request::of(&run)? {
            Request::Mine(request) => self.projects(&request, to, run.id, progress)?,
            Request::Predict(request) => self.answers(*request, to, &mut run, progress)?,
            Request::Experiment(_) => {
                self.passes(to, run.id, progress)?;
                experiment::joined(to, &run, &outcomes)?
            }
            _ => {
                self.searches(to, run.id, progress)?;
                search::request::joined(to, &run, &outcomes)?
            }
        };
        (run.inputs, run.outcome) = (outcome.inputs, outcome.figures);
        merger.amend(&run)?;
        self.entries().try_for_each(|entry| merger.remember(entry, run.id))?;
        merger.merged.joined.push(run.id);
        merger.merged.findings.push(format!("Run {} joins {} shards. {}", run.id, self.len(), outcome.message));
        Ok(())
    }

    fn projects(&self, request: &MineRequest, to: &Workspace, run: i64, progress: &Progress) -> Result<Outcome> {
        let mut projects = Vec::new();
        for piece in &self.pieces {
            let sql = "SELECT id, root FROM projects WHERE run = ?";
            let found =
                piece.read(to, progress, |it, old| it.from.rows(sql, [old], |row| <(i64, String)>::try_from(row)))?;
            projects.extend(found.into_iter().map(|(id, root)| (request.place_of(&root), id, piece)));
        }
        projects.sort_by(|a, b| a.0.cmp(&b.0));
        if let Some(pair) = projects.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            refuse!(
                "nothing was merged: two shards have mined {}, so its folder changed while they ran; run them again",
                pair[0].0.2.display()
            );
        }
        for (_, id, piece) in &projects {
            piece.read(to, progress, |copier, _| rows::project(copier, *id, run))?;
            progress.advance(1.0 / projects.len() as f64);
        }
        mining::outcome(to, run, request)
    }

    fn answers(
        &self,
        mut request: PredictRequest,
        to: &Workspace,
        run: &mut Run,
        progress: &Progress,
    ) -> Result<Outcome> {
        let (dataset, mut parts) = (Dataset::find(to, request.dataset.as_deref())?, Vec::new());
        if !run.inputs.starts_with(&dataset.hash) {
            refuse!(
                "nothing was merged: the shards answered another dataset than the {} of this workspace",
                dataset.name
            );
        }
        let clause = format!("dataset = {}", dataset.id);
        let name = rows::name_among(to, "generators", &clause, request.name.as_deref().unwrap_or_default())?;
        let sql = "INSERT INTO generators VALUES (NULL, ?, ?, ?, '', 1)";
        let generator = to.db().prepare_cached(sql)?.insert(params![run.id, dataset.id, name])?;
        for piece in &self.pieces {
            piece.read(to, progress, |copier, old| {
                parts
                    .extend(copier.from.rows("SELECT facts FROM generators WHERE run = ?", [old], |row| json(row, 0))?);
                let clause = "generator IN (SELECT id FROM generators WHERE run = ?)";
                copier.rows("answers", clause, [old], &[("generator", To(generator))])
            })?;
        }
        to.db().execute(
            "UPDATE generators SET facts = ? WHERE id = ?",
            params![to_json(&Facts::sum(parts))?, generator],
        )?;
        (run.request["name"], request.name) = (name.clone().into(), Some(name));
        request.joined(to, run.id)
    }

    fn passes(&self, to: &Workspace, run: i64, progress: &Progress) -> Result<()> {
        self.pieces.iter().try_for_each(|piece| {
            piece.read(to, progress, |copier, old| {
                copier.missing("subjects", "run = ?", [old], &[("run", To(run))])?;
                copier.rows("passes", "run = ?", [old], &[("run", To(run))])?;
                rows::prompts(copier, old)
            })
        })
    }

    /// In the order in which they were dealt. One that was stopped has been run again, and is left out.
    fn searches(&self, to: &Workspace, run: i64, progress: &Progress) -> Result<()> {
        let mut all = Vec::new();
        for (index, piece) in self.pieces.iter().enumerate() {
            let found = piece.read(to, progress, |copier, old| search::stored::searches(copier.from, Some(old)))?;
            let over = found.into_iter().filter(|it| it.record.state != State::Stopped);
            all.extend(over.enumerate().map(|(turn, it)| (turn, index, it.id)));
        }
        all.sort_unstable();
        for (_, index, id) in all {
            let copy = |copier: &Copier, _| copier.family(("searches", id), &[("run", To(run))], ("hints", "search"));
            self.pieces[index].read(to, progress, copy)?;
        }
        Ok(())
    }
}
