//! Reads for the Cache screen. Each part is made when a tab shows it, and kept until what it rests on changes.

mod parts;

pub use parts::{AtThreshold, Calibrated, Contents, Curves, Listed, Listing, Reviewed};

use super::thread::Wanted;
use crate::app::action::CacheTab;
use crate::app::caching::Swept;
use crate::engine::Result;
use crate::engine::cache::judge::{Judge, Queries};
use crate::engine::cache::replay::Replay;
use crate::engine::cache::set::QuerySet;
use crate::engine::cache::tables;
use crate::engine::progress::Progress;
use crate::engine::report::table::Table;
use crate::engine::store::Workspace;
use std::sync::Arc;

#[derive(Clone, Default, PartialEq)]
pub struct Wish {
    /// Each of these is the newest unless named.
    pub set: Option<String>,
    pub replay: Option<String>,
    pub tab: CacheTab,
    pub labeller: String,
    pub swept: Option<Swept>,
    /// A place among the sweep's thresholds, in place of the replay's own.
    pub level: Option<usize>,
    /// The limit on the share of hits that are wrong.
    pub limit: f64,
    /// A list keeps its rows, so that they never jump, until it or its number changes.
    pub listed: (Listed, u32),
}

#[derive(Clone, Default)]
pub struct Loaded {
    /// `None` until they have been read.
    pub sets: Option<Vec<QuerySet>>,
    /// The one that all the rest is about.
    pub set: Option<QuerySet>,
    pub queries: Option<Arc<Queries>>,
    pub contents: Option<Arc<Contents>>,
    pub replays: Vec<Arc<Replay>>,
    pub replay: Option<Arc<Replay>>,
    /// All that follows goes by the user's own verdicts.
    pub review: Option<Arc<Reviewed>>,
    /// With a row for each of `replays`.
    pub compared: Option<Arc<Table>>,
    pub at_threshold: Option<Arc<AtThreshold>>,
    pub listing: Option<Arc<Listing>>,
    pub curves: Option<Arc<Curves>>,
    pub calibrated: Option<Arc<Calibrated>>,
    /// What they were made for, and the last entry of the log of labels at the time.
    pub basis: (Wish, i64),
}

impl Wanted for Wish {
    type Loaded = Loaded;

    fn read(
        &self,
        workspace: &Workspace,
        progress: &Progress,
        loaded: &mut Loaded,
        preview: &dyn Fn(&Loaded),
    ) -> Result<()> {
        let sets = QuerySet::all(workspace)?;
        let set = sets.iter().find(|it| Some(&it.name) == self.set.as_ref()).or(sets.first()).cloned();
        if set != loaded.set {
            *loaded = Loaded { set: set.clone(), ..Loaded::default() };
        }
        loaded.sets = Some(sets);
        let Some(set) = &set else { return Ok(()) };
        let kept = loaded.forget_what_changed(self, Replay::all(workspace, set)?, workspace.last_label()?);
        progress.restart();
        let queries = match &loaded.queries {
            Some(queries) => queries.clone(),
            None => {
                preview(loaded);
                loaded.queries.insert(Queries::new(set.queries(workspace)?).into()).clone()
            }
        };
        match self.tab {
            CacheTab::Queries => fill(&mut loaded.contents, || Contents::read(workspace, set, &queries)),
            CacheTab::Review => fill(&mut loaded.review, || Reviewed::read(workspace, set, &self.labeller)),
            _ => self.judge(workspace, &Judge::load(workspace, &queries, Some(&self.labeller))?, loaded, kept),
        }
    }
}

fn fill<T>(part: &mut Option<Arc<T>>, make: impl FnOnce() -> Result<T>) -> Result<()> {
    if part.is_none() {
        *part = Some(make()?.into());
    }
    Ok(())
}

impl Wish {
    /// `kept` is the listing that a label has put out of date, whose rows stay.
    fn judge(
        &self,
        workspace: &Workspace,
        judge: &Judge,
        loaded: &mut Loaded,
        kept: Option<Arc<Listing>>,
    ) -> Result<()> {
        let Some(replay) = loaded.replay.clone() else { return Ok(()) };
        let sweep = self.swept.as_ref().filter(|it| it.replay == replay.id).map(|it| &*it.sweep);
        let decisions = || match sweep.zip(self.level) {
            Some((sweep, level)) => Ok(sweep.decisions[level].clone()),
            None => replay.decisions(workspace),
        };
        fill(&mut loaded.at_threshold, || Ok(AtThreshold::of(judge, &replay, &decisions()?)))?;
        if self.tab == CacheTab::Hits || kept.is_some() {
            let places = kept.map(|listing| listing.places.clone());
            fill(&mut loaded.listing, || Ok(Listing::of(judge, &replay, &decisions()?, &self.listed, places)))?;
        }
        match (self.tab, sweep) {
            (CacheTab::Replays, _) => fill(&mut loaded.compared, || {
                let counted = loaded.replays.iter().map(|it| Ok((&**it, judge.counts(&it.decisions(workspace)?))));
                Ok(tables::replays(counted.collect::<Result<Vec<_>>>()?))
            }),
            (CacheTab::Threshold, Some(sweep)) => {
                fill(&mut loaded.curves, || Ok(Curves::of(sweep, judge)))?;
                fill(&mut loaded.calibrated, || Calibrated::of(sweep, judge, &replay, self.limit))
            }
            _ => Ok(()),
        }
    }
}

impl Loaded {
    /// Gives the listing if only its verdicts are out of date.
    fn forget_what_changed(&mut self, wish: &Wish, replays: Vec<Replay>, last_label: i64) -> Option<Arc<Listing>> {
        let (old, seen) = std::mem::replace(&mut self.basis, (wish.clone(), last_label));
        let (known, shown) = (self.replays.len(), self.replay.as_ref().map(|it| it.id));
        self.replays = replays.into_iter().map(Arc::new).collect();
        let named = self.replays.iter().find(|it| Some(&it.name) == wish.replay.as_ref());
        self.replay = named.or(self.replays.last()).cloned();

        let relabelled = (seen, &old.labeller) != (last_label, &wish.labeller);
        let replaced = shown != self.replay.as_ref().map(|it| it.id);
        let (moved, swept) = (replaced || old.level != wish.level, replaced || old.swept != wish.swept);
        self.review.take_if(|_| relabelled);
        self.compared.take_if(|_| relabelled || known != self.replays.len());
        self.at_threshold.take_if(|_| relabelled || moved);
        self.curves.take_if(|_| relabelled || swept);
        self.calibrated.take_if(|_| relabelled || swept || old.limit != wish.limit);
        self.listing.take_if(|it| moved || it.listed != wish.listed || old.labeller != wish.labeller);
        self.listing.take_if(|_| relabelled)
    }
}
