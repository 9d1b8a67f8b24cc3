//! The part of a dataset that a table or a figure is about.

use super::{AbilityScope, CacheScope, Rows, SearchScope, TableName, flattened};
use crate::engine::Result;
use crate::engine::assertion::dataset::lengths::{self, Lengths, Measure};
use crate::engine::assertion::dataset::{Dataset, Split};
use crate::engine::assertion::evaluation::{Evaluation, Selection};
use crate::engine::assertion::generator::Generator;
use crate::engine::assertion::tuning::losses;
use crate::engine::error::refuse;
use crate::engine::progress::Progress;
use crate::engine::report::table::Table;
use crate::engine::run::flag;
use crate::engine::store::Workspace;
use strum::VariantArray;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scope {
    /// The newest unless given.
    pub dataset: Option<String>,
    /// All that are done when empty.
    pub generators: Vec<String>,
    /// For the bootstrap, and for other orders of queries.
    pub seed: u64,
    /// Of `examples`; all unless given.
    pub split: Option<Split>,
    /// Of `answers`.
    pub selection: Selection,
    pub cache: CacheScope,
    pub ability: AbilityScope,
    pub search: SearchScope,
}

impl Scope {
    pub(super) fn arguments(&self) -> Vec<String> {
        let list = |name, names: &[String]| flag(name, Some(names.join(",")).filter(|it| !it.is_empty()));
        let selection = &self.selection;
        [
            flag("dataset", self.dataset.as_ref()),
            list("generators", self.names()),
            flag("seed", Some(self.seed).filter(|&seed| seed != 0)),
            flag("split", self.split),
            flag("outcome", selection.outcome),
            flag("distance", selection.distance),
            flag("type", selection.assert_type),
            flag("length", selection.length),
            flag("near-duplicate", selection.near_duplicate),
            list("matched-by", &selection.right),
            list("missed-by", &selection.wrong),
            self.cache.arguments(),
            self.ability.arguments(),
            self.search.arguments(),
        ]
        .concat()
    }

    fn names(&self) -> &[String] {
        if self.selection.generator.is_some() { self.selection.generator.as_slice() } else { &self.generators }
    }

    /// Refuses what would have no effect on a table.
    pub(super) fn check(&self, table: TableName) -> Result<()> {
        for (is_given, applies, what) in [
            (self.dataset.is_some(), table.is_of_dataset(), "--dataset does"),
            (!self.generators.is_empty(), table.is_scored(), "--generators does"),
            (self.ability != AbilityScope::default(), table.is_of_experiments(), "--experiments and --state do"),
            (self.split.is_some(), table == TableName::Examples, "--split chooses examples, so it does"),
            (
                self.selection != Selection::default(),
                table == TableName::Answers,
                "these filters choose answers, so they do",
            ),
        ] {
            if is_given && !applies {
                refuse!("{what} not apply to {table}");
            }
        }
        self.search.check(table)?;
        self.cache.check(table)
    }

    pub fn dataset(&self, workspace: &Workspace) -> Result<Dataset> {
        Dataset::find(workspace, self.dataset.as_deref())
    }

    /// The chosen generators, followed by any others that the selection names. There is at least one.
    pub fn evaluation(&self, workspace: &Workspace, labeller: Option<&str>, progress: &Progress) -> Result<Evaluation> {
        let (dataset, mut names) = (self.dataset(workspace)?, self.names().to_vec());
        for name in self.selection.right.iter().chain(&self.selection.wrong) {
            let name = Generator::find(workspace, &dataset, name)?.name;
            if !names.is_empty() && !names.iter().any(|it| it.trim().eq_ignore_ascii_case(&name)) {
                names.push(name);
            }
        }
        let mut evaluation = Evaluation::load(workspace, &dataset, &names, self.seed, progress)?;
        if evaluation.generators.is_empty() {
            refuse!("{} has no generator that is done; `testloom assert predict` adds one", dataset.name);
        }
        if labeller.is_some() {
            evaluation.refresh_labels(workspace, labeller)?;
        }
        Ok(evaluation)
    }

    pub(super) fn lengths(&self, workspace: &Workspace, progress: &Progress) -> Result<Lengths> {
        Lengths::load(workspace, &self.dataset(workspace)?, progress)
    }

    pub(super) fn histograms(&self, workspace: &Workspace, progress: &Progress) -> Result<Table> {
        let all = self.lengths(workspace, progress)?;
        let rows = Measure::VARIANTS.iter().flat_map(|&measure| all.histogram(measure).table().rows);
        Ok(Table { columns: lengths::HISTOGRAMS, rows: rows.collect() })
    }

    pub(super) fn curves(&self, workspace: &Workspace) -> Result<Vec<losses::Curve>> {
        losses::curves(workspace, &self.dataset(workspace)?)
    }

    pub(super) fn examples<'a>(&self, workspace: &'a Workspace) -> Result<(usize, Rows<'a>)> {
        let dataset = self.dataset(workspace)?;
        let splits = Split::VARIANTS.iter().copied().filter(|&it| self.split.is_none_or(|split| split == it));
        let total = splits.clone().map(|split| dataset.size(split)).sum();
        let pages = splits.flat_map(|split| dataset.pages(split).map(move |page| (split, page))).collect();
        let (_, rows) = flattened(pages, move |(split, page)| {
            let examples = dataset.some_examples(workspace, split, page.clone())?;
            Ok(examples.into_iter().zip(page).map(|(example, number)| example.row(split, number)).collect())
        });
        Ok((total, rows))
    }

    pub(super) fn near_duplicates<'a>(&self, workspace: &'a Workspace) -> Result<(usize, Rows<'a>)> {
        let dataset = self.dataset(workspace)?;
        let found = dataset.near_duplicates(workspace)?;
        Ok((found.len(), Box::new(found.into_iter().map(move |it| dataset.near_duplicate_row(workspace, it)))))
    }

    pub(super) fn answers(&self, evaluation: Evaluation) -> (usize, Rows<'static>) {
        let mut answers = evaluation.answers(&self.selection);
        answers.retain(|(generator, _)| self.names().is_empty() || *generator < self.names().len());
        (answers.len(), Box::new(answers.into_iter().map(move |it| Ok(evaluation.answer_row(it)))))
    }
}
