//! Two configurations of search, compared.

use crate::engine::report::scatter::Scatter;
use crate::engine::report::steps::Steps;
use crate::engine::report::table::Table;
use crate::engine::search::record::State;
use crate::engine::search::results::comparison::Comparison;
use crate::engine::search::results::{Clock, Configuration, Study, charts};
use crate::engine::search::stored::Stored;
use std::sync::Arc;

pub struct Compared {
    /// The number of finished searches, and what was asked for.
    basis: (usize, Vec<String>, Option<String>, Clock),
    /// Of all configurations.
    pub names: Vec<String>,
    pub study: Study,
    pub curves: Steps,
    pub similarities: Steps,
    /// Of the study's first two configurations, if it has two.
    pub pair: Option<(Comparison, Scatter, Arc<Table>)>,
}

impl Compared {
    /// `None` while no search is finished. It is `before` again if nothing that matters has changed.
    pub(super) fn of(
        searches: &[Arc<Stored>],
        (pair, subject, clock): (&[String], Option<&str>, Clock),
        before: Option<&Arc<Self>>,
    ) -> Option<Arc<Self>> {
        let done = searches.iter().filter(|it| it.record.state == State::Done).count();
        let basis = (done, pair.to_vec(), subject.map(String::from), clock);
        if let Some(before) = before.filter(|it| it.basis == basis) {
            return Some(before.clone());
        }
        let all = Configuration::all(searches);
        let study = Study::of(&all, pair).ok()?.with_peers(&all);
        let pair = study.comparisons().next().map(|it| (it.clone(), it.scatter(), it.table().into()));
        Some(Arc::new(Self {
            basis,
            names: all.into_iter().map(|it| it.name).collect(),
            curves: study.curves(clock, subject.filter(|it| study.subjects().contains(it))),
            similarities: charts::similarities(&study.configurations),
            study,
            pair,
        }))
    }
}
