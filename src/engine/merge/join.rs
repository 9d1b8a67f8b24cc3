//! Joins shards into the run that their command would have made whole.

use super::copy::{Change::*, Copier};
use super::links::Links;
use super::shards::{Group, Piece};
use super::source::blame;
use super::{Merger, rows};
use crate::engine::Result;
use crate::engine::ability::experiment;
use crate::engine::assertion::dataset::Dataset;
use crate::engine::assertion::generator::Facts;
use crate::engine::assertion::generator::predict::PredictRequest;
use crate::engine::error::refuse;
use crate::engine::mining::{self, MineRequest};
use crate::engine::progress::Progress;
use crate::engine::run::{Outcome, Request};
use crate::engine::search::{self, record::State};
use crate::engine::store::runs::Run;
use crate::engine::store::{Workspace, json, to_json};
use rusqlite::params;

impl Piece<'_> {
    fn read<T>(&self, to: &Workspace, progress: &Progress, work: impl FnOnce(&Copier, i64) -> Result<T>) -> Result<T> {
        let Some(source) = self.source else { return work(&Copier { from: to, to, progress }, self.entry.run.id) };
        work(&Copier { from: &source.open()?, to, progress }, self.entry.run.id).map_err(blame(&source.path))
    }
}

impl Group<'_> {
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
