//! The thread behind a session. It carries out asks in order, and keeps the snapshot true.

use super::history::History;
use super::verdicts::Follower;
use super::{Answer, Ask, Detail, Facts, Lists, POLL, Report, Row, Snapshot, Wish};
use crate::app::notice::Notice;
use crate::engine::Result;
use crate::engine::mining::stored::Reader;
use crate::engine::review::filter::View;
use crate::engine::review::{Position, Review};
use crate::engine::store::Workspace;
use crate::engine::store::runs::Status;
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Instant;

/// Rows read before and after the top one, so that scrolling seldom meets a blank.
const ROWS_AROUND: (usize, usize) = (30, 90);

struct Worker {
    workspace: Workspace,
    review: Review,
    history: History,
    verdicts: Follower,
    wish: Wish,
    snapshot: Snapshot,
    /// The listed triples, and the view that chose them.
    listed: Vec<Position>,
    view: Option<View>,
    /// Which kind of report the snapshot holds, if it is up to date.
    reported: Option<bool>,
    data_version: i64,
    /// While a run grows, it is not loaded again before this.
    next_load: Instant,
    relist: bool,
    recount: bool,
    cursor: Option<usize>,
    stayed: bool,
    revisit: Option<String>,
    notice: Option<Notice>,
}

pub(super) fn serve(path: &Path, wish: Wish, inbox: &Receiver<Ask>, send: impl Fn(Answer)) {
    let mut worker = match Worker::open(path, wish) {
        Ok(worker) => worker,
        Err(error) => return send(Answer { failure: Some(error.to_string()), ..Answer::default() }),
    };
    let (mut answered, mut asked) = (0, true);
    loop {
        let changed = worker.update(asked).unwrap_or_else(|error| {
            // The same failure would come at every poll, so only one that the user caused is told.
            worker.notice = worker.notice.take().or(asked.then(|| Notice::error(error)));
            asked
        });
        if changed {
            let (cursor, notice) = (worker.cursor.take(), worker.notice.take());
            let (stayed, revisit) = (std::mem::take(&mut worker.stayed), worker.revisit.take());
            send(Answer {
                answered,
                snapshot: worker.snapshot.clone(),
                cursor,
                stayed,
                revisit,
                notice,
                failure: None,
            });
        }
        let first = match inbox.recv_timeout(POLL) {
            Err(RecvTimeoutError::Disconnected) => return,
            other => other.ok(),
        };
        asked = first.is_some();
        for ask in first.into_iter().flat_map(|first| std::iter::once(first).chain(inbox.try_iter())) {
            answered += 1;
            if let Err(error) = worker.handle(ask) {
                worker.notice = Some(Notice::error(format!("Not saved: {error}")));
            }
        }
    }
}

impl Worker {
    fn open(path: &Path, wish: Wish) -> Result<Self> {
        let workspace = Workspace::open(path)?;
        let data_version = workspace.data_version()?;
        let review = Review::open(&workspace, wish.run)?;
        let facts = Facts::read(&workspace, &review)?.into();
        Ok(Self {
            snapshot: Snapshot { facts, choices: review.choices().into(), ..Snapshot::default() },
            workspace,
            review,
            history: History::default(),
            verdicts: Follower::default(),
            wish,
            listed: Vec::new(),
            view: None,
            reported: None,
            data_version,
            next_load: Instant::now(),
            relist: true,
            recount: true,
            cursor: None,
            stayed: false,
            revisit: None,
            notice: None,
        })
    }

    fn labeller(&self) -> String {
        self.wish.view.labeller.clone().unwrap_or_default()
    }

    fn has_verdict(&self, position: Position, labeller: &str) -> bool {
        self.review.opinion(position, labeller).is_some_and(|opinion| opinion.verdict.is_some())
    }

    fn place_of(&self, id: u32) -> Option<usize> {
        self.snapshot.listed.iter().position(|&other| other == id)
    }

    fn go_to(&mut self, place: usize) {
        (self.cursor, self.wish.current) = (Some(place), self.snapshot.listed.get(place).copied());
        if place.abs_diff(self.wish.top) > ROWS_AROUND.0 {
            self.wish.top = place;
        }
    }

    fn handle(&mut self, ask: Ask) -> Result<()> {
        let labeller = self.labeller();
        match ask {
            Ask::Show(wish) => {
                if wish.view.labeller != self.wish.view.labeller {
                    (self.history, self.reported) = (History::default(), None);
                }
                if wish.run != self.wish.run {
                    self.relist = true;
                }
                self.wish = wish;
            }
            Ask::Revise(id, change) => {
                let triple = match self.review.position(id) {
                    Some(position) => self.review.triple(&self.workspace, position)?,
                    // Another run has come into view since the user saw this triple.
                    None => Reader::default().triple(&self.workspace, id)?,
                };
                let saved = self.history.revise(&self.workspace, &labeller, &triple, change);
                if let Some(place) = saved.as_ref().err().and_then(|_| self.place_of(id)) {
                    self.go_to(place);
                }
                saved?;
            }
            Ask::Judge(judgement) => {
                let place = judgement.place.0.clone();
                self.history
                    .judge(&self.workspace, &labeller, judgement)
                    .inspect_err(|_| self.revisit = Some(place))?;
            }
            Ask::Undo | Ask::Redo => {
                if let Some((key, what)) = self.history.travel(&self.workspace, &labeller, matches!(ask, Ask::Undo))? {
                    let copies = self.review.positions(&self.workspace, &key)?;
                    if let Some(place) = self.listed.iter().position(|position| copies.contains(position)) {
                        self.go_to(place);
                    }
                    (self.notice, self.revisit) = (Some(Notice::info(what)), Some(key));
                }
            }
            Ask::NextUnlabelled => {
                self.take_in_labels()?;
                let next = self.wish.current.and_then(|id| self.place_of(id)).map_or(0, |place| place + 1);
                match (next..self.listed.len()).chain(0..next).find(|&at| !self.has_verdict(self.listed[at], &labeller))
                {
                    Some(place) => self.go_to(place),
                    None => self.notice = Some(Notice::info("Every triple in this list has your verdict.")),
                }
            }
            Ask::Refresh => self.relist = true,
            Ask::Look => self.next_load = Instant::now(),
        }
        Ok(())
    }

    fn take_in_labels(&mut self) -> Result<bool> {
        let any = self.review.refresh(&self.workspace)?;
        if any {
            (self.reported, self.recount) = (None, true);
        }
        Ok(any)
    }

    /// Brings the snapshot up to date, and tells whether the window should have it.
    fn update(&mut self, asked: bool) -> Result<bool> {
        let version = self.workspace.data_version()?;
        let mut written = version != self.data_version && Instant::now() >= self.next_load;
        // A process that dies writes nothing, so a running run has to be watched.
        if !written && self.snapshot.facts.runs.iter().any(|run| run.status == Status::Running) {
            let runs = self.workspace.runs()?;
            written = !runs.iter().map(|run| run.status).eq(self.snapshot.facts.runs.iter().map(|run| run.status));
        }
        if !asked && !written {
            // In an idle moment, so that the first search is as quick as the rest.
            self.review.words(&self.workspace)?;
            return Ok(false);
        }
        if written || self.relist {
            self.data_version = version;
            self.reload()?;
        }
        if self.take_in_labels()? | written | self.relist {
            self.snapshot.facts = Facts::read(&self.workspace, &self.review)?.into();
        }
        (self.snapshot.can_undo, self.snapshot.can_redo) = self.history.can_undo_and_redo();
        if std::mem::take(&mut self.relist) || self.view.as_ref() != Some(&self.wish.view) {
            self.list()?;
        }
        self.read_what_is_shown()?;
        Ok(true)
    }

    fn reload(&mut self) -> Result<()> {
        if !self.review.is_current(&self.workspace, self.wish.run)? {
            let began = Instant::now();
            self.review = Review::open(&self.workspace, self.wish.run)?;
            self.next_load = Instant::now() + 10 * began.elapsed();
            // In another run, the user's place is the triple with the same key.
            if let Some(id) = self.wish.current.filter(|&id| self.review.position(id).is_none()) {
                let key = Reader::default().triple(&self.workspace, id)?.key;
                self.wish.current = self.review.positions(&self.workspace, &key)?.first().map(|&at| self.review.id(at));
            }
            self.snapshot = Snapshot { choices: self.review.choices().into(), ..Snapshot::default() };
            (self.listed, self.reported, self.relist) = (Vec::new(), None, true);
        }
        Ok(())
    }

    fn list(&mut self) -> Result<()> {
        let view = self.wish.view.clone();
        let old = self.view.replace(view.clone());
        self.listed = self.review.select(&self.workspace, &view)?;
        self.snapshot.listed = self.listed.iter().map(|&position| self.review.id(position)).collect();
        self.recount = true;
        // A new question is read from its first answer; otherwise the user keeps their place.
        let stays = old.is_some_and(|old| {
            (old.sort, old.descending) == (view.sort, view.descending)
                && (old.filter == view.filter || view.filter.is_empty())
        });
        self.stayed = stays && self.cursor.is_none();
        self.go_to(self.wish.current.filter(|_| stays).and_then(|id| self.place_of(id)).unwrap_or(0));
        Ok(())
    }

    fn read_what_is_shown(&mut self) -> Result<()> {
        let labeller = self.labeller();
        if std::mem::take(&mut self.recount) {
            self.snapshot.labelled = self.listed.iter().filter(|&&at| self.has_verdict(at, &labeller)).count();
        }
        let Self { workspace, review, wish, snapshot, .. } = self;
        let near = self.listed.iter().take(wish.top + ROWS_AROUND.1).skip(wish.top.saturating_sub(ROWS_AROUND.0));
        let rows = near.map(|&at| Ok((review.id(at), Row::read(workspace, review, at, &labeller)?)));
        snapshot.rows = Arc::new(rows.collect::<Result<_>>()?);
        let current = wish.current.and_then(|id| review.position(id));
        snapshot.detail = current
            .map(|at| Detail::read(workspace, review, at, &labeller, wish.suggestion))
            .transpose()?
            .map(Arc::new);
        if wish.verdicts {
            snapshot.verdicts = self.verdicts.read(workspace, &labeller)?;
        }
        if let Some(everyone) = wish.report.filter(|_| wish.report != self.reported) {
            snapshot.report = Some(Report::read(review, &labeller, everyone).into());
            if snapshot.lists.is_none() {
                snapshot.lists = Some(Lists::read(workspace, review)?.into());
            }
            self.reported = wish.report;
        }
        Ok(())
    }
}
