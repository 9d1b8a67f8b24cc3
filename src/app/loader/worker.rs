//! Reads for the Assertions screen: what is quick comes first, and what is slow is kept.

use super::thread::Wanted;
use super::{Browse, Curves, Listing, Loaded, Pair, Profile, Results, Verified, Wish};
use crate::app::action::Tab;
use crate::engine::Result;
use crate::engine::assertion::dataset::Dataset;
use crate::engine::assertion::evaluation::Evaluation;
use crate::engine::assertion::generator::Generator;
use crate::engine::assertion::tuning::curves::Training;
use crate::engine::assertion::verify::stored::Findings;
use crate::engine::progress::Progress;
use crate::engine::store::Workspace;
use crate::engine::store::runs::Status;
use std::sync::Arc;

struct Worker<'a> {
    workspace: &'a Workspace,
    progress: &'a Progress,
    loaded: &'a mut Loaded,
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
        Worker { workspace, progress, loaded }.update(self, preview)
    }
}

impl Worker<'_> {
    fn update(&mut self, wish: &Wish, preview: &dyn Fn(&Loaded)) -> Result<()> {
        let datasets = Dataset::all(self.workspace)?;
        let dataset = datasets.iter().find(|it| Some(it.id) == wish.dataset).or(datasets.first()).cloned();
        if dataset != self.loaded.dataset {
            *self.loaded = Loaded { dataset: dataset.clone(), ..Loaded::default() };
        }
        self.loaded.datasets = Some(datasets);
        let Some(dataset) = &dataset else { return Ok(()) };
        self.loaded.generators = Generator::all(self.workspace, dataset)?;
        self.loaded.trainings = Training::all(self.workspace, dataset)?;
        self.progress.restart();
        match wish.tab {
            Tab::Dataset => self.profile(dataset, preview),
            Tab::Training => self.curves(wish.training),
            Tab::Results => {
                let evaluation = self.evaluation(dataset, &wish.labeller, preview)?;
                self.loaded.results.take_if(|results| !Arc::ptr_eq(&results.evaluation, &evaluation));
                self.loaded.results.get_or_insert_with(|| Results::of(evaluation).into());
                Ok(())
            }
            Tab::Verification => {
                let evaluation = self.evaluation(dataset, &wish.labeller, preview)?;
                self.loaded.verified.take_if(|verified| !Arc::ptr_eq(&verified.evaluation, &evaluation));
                self.loaded.verified.get_or_insert_with(|| Verified::of(evaluation).into());
                Ok(())
            }
            Tab::Examples => self.examples(dataset, wish, preview),
        }
    }

    fn profile(&mut self, dataset: &Dataset, preview: &dyn Fn(&Loaded)) -> Result<()> {
        if self.loaded.profile.is_none() {
            preview(self.loaded);
            self.loaded.profile = Some(Profile::read(self.workspace, dataset, self.progress)?.into());
        }
        Ok(())
    }

    fn curves(&mut self, chosen: Option<i64>) -> Result<()> {
        let all = &self.loaded.trainings;
        let Some(training) = all.iter().find(|it| Some(it.id) == chosen).or(all.last()) else { return Ok(()) };
        let shown: Vec<_> = all.iter().filter(|it| it.run == training.run).collect();
        let is_final =
            |old: &Curves| shown.iter().all(|it| it.done) && old.all.iter().map(|it| &it.0).eq(shown.iter().copied());
        if !self.loaded.curves.as_deref().is_some_and(is_final) {
            self.loaded.curves = Some(Curves::read(self.workspace, &shown)?.into());
        }
        Ok(())
    }

    /// Every generator has to be scored again when more answers have been run. That takes seconds, so it waits for
    /// the running to end, unless a new generator has to be scored now. Tells whether anything was forgotten.
    fn forget_old_findings(&mut self) -> Result<bool> {
        let (version, loaded) = (Findings::version(self.workspace)?, &mut *self.loaded);
        if version == loaded.findings {
            return Ok(false);
        }
        let is_running = self.workspace.runs()?.iter().any(|run| run.kind == "verify" && run.status == Status::Running);
        let is_whole = loaded.evaluation.as_ref().is_some_and(|it| it.generators.len() == loaded.finished().count());
        if is_running && is_whole {
            return Ok(false);
        }
        (loaded.findings, loaded.evaluation, loaded.listing) = (version, None, None);
        Ok(true)
    }

    /// Scores only the generators that are new. It is the same one as before unless something changed.
    fn evaluation(&mut self, dataset: &Dataset, labeller: &str, preview: &dyn Fn(&Loaded)) -> Result<Arc<Evaluation>> {
        self.forget_old_findings()?;
        let Self { workspace, progress, loaded } = self;
        let is_new = |name: &&str| loaded.evaluation.as_ref().is_none_or(|old| old.generator(name).is_none());
        let new: Vec<_> = loaded.finished().filter(is_new).map(String::from).collect();
        let labels = Some((labeller.into(), workspace.last_label()?));
        let mut evaluation = match &loaded.evaluation {
            Some(old) if new.is_empty() && labels == loaded.labels => return Ok(old.clone()),
            Some(old) if new.is_empty() => Evaluation::clone(old),
            old => {
                preview(loaded);
                let mut scored = Evaluation::load(workspace, dataset, &new, 0, progress)?;
                scored.generators.extend(old.iter().flat_map(|old| old.generators.clone()));
                scored.generators.sort_by_key(|it| it.generator.id);
                scored
            }
        };
        evaluation.refresh_labels(workspace, Some(labeller))?;
        loaded.labels = labels;
        Ok(loaded.evaluation.insert(evaluation.into()).clone())
    }

    fn examples(&mut self, dataset: &Dataset, wish: &Wish, preview: &dyn Fn(&Loaded)) -> Result<()> {
        let answers = matches!(wish.browse.0, Browse::Answers(_));
        if let Some(listing) = self.loaded.listing.clone().filter(|it| it.browse == wish.browse)
            && self.loaded.evaluation.is_some()
            && self.forget_old_findings()?
        {
            let evaluation = self.evaluation(dataset, &wish.labeller, &|_| {})?;
            self.loaded.listing = Some(listing.with_rows_of(&evaluation).into());
        }
        // Answers that were asked for before there were any are listed once they come.
        let awaited = |it: &Listing| answers && it.generator.is_none() && self.loaded.finished().next().is_some();
        if self.loaded.listing.as_ref().is_none_or(|it| it.browse != wish.browse || awaited(it)) {
            if answers {
                self.evaluation(dataset, &wish.labeller, preview)?;
            }
            let (browse, evaluation) = (wish.browse.clone(), self.loaded.evaluation.as_deref());
            self.loaded.listing =
                Some(Listing::read(self.workspace, dataset, browse, evaluation, self.progress)?.into());
        }
        // The cursor may still be on an example of another dataset.
        let current = wish.current.filter(|&(split, number)| number <= dataset.size(split));
        if self.loaded.pair.as_ref().map(|pair| pair.place) != current {
            let pair = current.map(|place| Pair::read(self.workspace, dataset, place));
            self.loaded.pair = pair.transpose()?.map(Arc::new);
        }
        Ok(())
    }
}
