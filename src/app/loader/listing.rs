//! The examples behind a cell, a bar or a point.

use crate::engine::Result;
use crate::engine::assertion::dataset::tables::{EXAMPLES, NEAR_DUPLICATES};
use crate::engine::assertion::dataset::{Dataset, Example, Split};
use crate::engine::assertion::evaluation::tables::ANSWERS;
use crate::engine::assertion::evaluation::{Evaluation, Scored, Selection};
use crate::engine::progress::Progress;
use crate::engine::report::table::Table;
use crate::engine::store::Workspace;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq)]
pub enum Browse {
    Answers(Selection),
    Split(Split),
    NearDuplicates,
    /// What they have in common, and their numbers.
    Chosen(String, Split, Vec<usize>),
}

impl Default for Browse {
    fn default() -> Self {
        Browse::Answers(Selection::default())
    }
}

impl Browse {
    /// Whose answers a selection lists, unless it leaves that open.
    pub fn generator(selection: &Selection) -> Option<&str> {
        selection.generator.iter().chain(&selection.right).chain(&selection.wrong).next().map(String::as_str)
    }
}

#[derive(Clone)]
pub struct Listing {
    pub browse: (Browse, u32),
    /// Whose answers these are, if they are answers.
    pub generator: Option<String>,
    pub table: Arc<Table>,
    /// The split and the number of each row's example.
    pub places: Vec<(Split, usize)>,
}

impl Listing {
    /// The same examples in the same order, with what is now known of their answers.
    pub(super) fn with_rows_of(&self, evaluation: &Evaluation) -> Self {
        let is_listed = |it: &Scored| Some(it.name()) == self.generator.as_deref();
        let Some(generator) = evaluation.generators.iter().position(is_listed) else { return self.clone() };
        let rows = self.places.iter().map(|(_, number)| evaluation.answer_row((generator, number - 1))).collect();
        Self { table: Table { columns: ANSWERS, rows }.into(), ..self.clone() }
    }

    pub(super) fn read(
        workspace: &Workspace,
        dataset: &Dataset,
        browse: (Browse, u32),
        evaluation: Option<&Evaluation>,
        progress: &Progress,
    ) -> Result<Self> {
        let (mut generator, mut places, mut rows) = (None, Vec::new(), Vec::new());
        let mut add = |place, row| {
            places.push(place);
            rows.push(row);
            progress.check()
        };
        let columns = match (&browse.0, evaluation.filter(|it| !it.generators.is_empty())) {
            (Browse::Answers(selection), Some(evaluation)) => {
                generator = Some(Browse::generator(selection).unwrap_or(evaluation.generators[0].name()).into());
                for answer in evaluation.answers(&Selection { generator: generator.clone(), ..selection.clone() }) {
                    add((Split::Test, answer.1 + 1), evaluation.answer_row(answer))?;
                }
                ANSWERS
            }
            (Browse::Answers(_), None) => ANSWERS,
            (&Browse::Split(split), _) => {
                for page in dataset.pages(split) {
                    for (number, example) in page.clone().zip(dataset.some_examples(workspace, split, page)?) {
                        add((split, number), example.row(split, number))?;
                    }
                }
                EXAMPLES
            }
            (Browse::NearDuplicates, _) => {
                for found in dataset.near_duplicates(workspace)? {
                    add((found.split, found.number), dataset.near_duplicate_row(workspace, found)?)?;
                }
                NEAR_DUPLICATES
            }
            (Browse::Chosen(_, split, numbers), _) => {
                for &number in numbers {
                    add((*split, number), dataset.example(workspace, *split, number)?.row(*split, number))?;
                }
                EXAMPLES
            }
        };
        Ok(Self { browse, generator, table: Table { columns, rows }.into(), places })
    }
}

/// An example, and the most similar one of an earlier split.
pub struct Pair {
    pub place: (Split, usize),
    pub example: Example,
    pub nearest: Option<Example>,
}

impl Pair {
    pub(super) fn read(workspace: &Workspace, dataset: &Dataset, place: (Split, usize)) -> Result<Self> {
        let example = dataset.example(workspace, place.0, place.1)?;
        let nearest = example.nearest.map(|it| dataset.example(workspace, it.split, it.number)).transpose()?;
        Ok(Self { place, example, nearest })
    }
}
