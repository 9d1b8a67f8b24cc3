//! Reviewing the triples of one mining run: finding them, labelling them, and judging the labels.

pub mod filter;
pub mod import;
pub mod sample;
pub mod summary;
pub mod tables;

mod catalog;
mod consensus;

pub use consensus::{Judgement, Standing};

use super::Result;
use super::error::refuse;
use super::java::lexer::strip_comments;
use super::mining::stored::{self, Reader, Triple};
use super::mining::words::WordIndex;
use super::store::Workspace;
use super::store::labels::{Kind, Label, Opinion, same_labeller};
use catalog::Catalog;
use rustc_hash::FxHashMap;
use std::cell::OnceCell;

/// A triple's position among those of its run.
pub type Position = u32;

/// The texts of a triple, with its corrections and without comments.
pub struct Example {
    pub key: String,
    /// The class of the focal method.
    pub class: String,
    pub prefix: String,
    pub focal: String,
    pub summary: String,
    pub assertion: String,
    pub edited: bool,
}

pub struct Review {
    /// `None` until something has been mined.
    run: Option<i64>,
    catalog: Catalog,
    words: OnceCell<Vec<WordIndex>>,
    /// The current labels of each labelled triple, oldest first.
    labels: FxHashMap<Position, Vec<Label>>,
    labellers: Vec<String>,
    /// How much of the label log has been read.
    seen: i64,
    reader: Reader,
}

impl Review {
    /// Opens the given mining run, or the newest.
    pub fn open(workspace: &Workspace, run: Option<i64>) -> Result<Self> {
        let run = stored::choose_run(workspace, run)?;
        let catalog = run.map(|run| Catalog::load(workspace, run)).transpose()?.unwrap_or_default();
        let mut review = Self {
            run,
            catalog,
            words: OnceCell::new(),
            labels: FxHashMap::default(),
            labellers: Vec::new(),
            seen: 0,
            reader: Reader::default(),
        };
        review.refresh(workspace)?;
        Ok(review)
    }

    /// Takes in the labels written since the last call, by anyone. Tells whether there were any.
    pub fn refresh(&mut self, workspace: &Workspace) -> Result<bool> {
        let log = workspace.label_log(self.seen)?;
        let any = !log.is_empty();
        for (number, label) in log {
            if !self.labellers.contains(&label.labeller) {
                self.labellers.push(label.labeller.clone());
            }
            if label.kind == Kind::Triple {
                for position in self.positions(workspace, &label.key)? {
                    let labels = self.labels.entry(position).or_default();
                    labels.retain(|other| other.labeller != label.labeller);
                    labels.extend((!label.opinion.is_blank()).then(|| label.clone()));
                }
            }
            self.seen = number;
        }
        Ok(any)
    }

    /// Whether this is what [`Review::open`] would load now.
    pub fn is_current(&self, workspace: &Workspace, wanted: Option<i64>) -> Result<bool> {
        let run = stored::choose_run(workspace, wanted)?;
        let projects = run.map(|run| stored::projects(workspace, run)).transpose()?.unwrap_or_default();
        Ok(run == self.run && projects.len() == self.catalog.projects.len())
    }

    pub fn run(&self) -> Option<i64> {
        self.run
    }

    pub fn labellers(&self) -> &[String] {
        &self.labellers
    }

    /// Where the triples with this key are. Copies of one test, as in two forks, share a key.
    pub fn positions(&self, workspace: &Workspace, key: &str) -> Result<Vec<Position>> {
        let ids = stored::triples_with_key(workspace, key)?;
        Ok(ids.into_iter().filter_map(|id| self.catalog.position(id)).collect())
    }

    /// A triple's row in the workspace, which stays the same whichever run is open.
    pub fn id(&self, position: Position) -> u32 {
        self.catalog.triples[position as usize].id
    }

    /// A number that the triples of one test share.
    pub fn test_of(&self, position: Position) -> usize {
        self.catalog.triples[position as usize].test as usize
    }

    pub fn position(&self, id: u32) -> Option<Position> {
        self.catalog.position(id)
    }

    pub fn triple(&mut self, workspace: &Workspace, position: Position) -> Result<Triple> {
        self.reader.triple(workspace, self.id(position))
    }

    pub fn source(&mut self, workspace: &Workspace, member: &stored::Member) -> Result<std::sync::Arc<str>> {
        self.reader.source(workspace, member)
    }

    pub fn example(&mut self, workspace: &Workspace, position: Position, labeller: Option<&str>) -> Result<Example> {
        let triple = self.triple(workspace, position)?;
        let link = triple.focal(self.judgement(position, labeller).focal);
        let focal = strip_comments(link.method.span.of(&self.source(workspace, &link.method)?));
        let judgement = self.judgement(position, labeller);
        let summary = judgement.summary_for(link).unwrap_or(&link.summary).into();
        let edited = !judgement.focal.is_empty() || !judgement.summary.is_empty();
        Ok(Example {
            key: triple.key.clone(),
            class: link.method.class.clone(),
            prefix: triple.prefix(),
            focal,
            summary,
            assertion: triple.assertion(),
            edited,
        })
    }

    pub fn opinion(&self, position: Position, labeller: &str) -> Option<&Opinion> {
        let labels = self.labels.get(&position)?;
        labels.iter().find(|label| same_labeller(&label.labeller, labeller)).map(|label| &label.opinion)
    }

    /// How a triple stands with one labeller or, given none, with all of them.
    pub fn judgement(&self, position: Position, labeller: Option<&str>) -> Judgement<'_> {
        Judgement::of(self.labels.get(&position).map_or(&[], |labels| labels), labeller)
    }
}

fn has_item(workspace: &Workspace, kind: Kind, key: &str) -> Result<bool> {
    match kind {
        Kind::Triple => Ok(!stored::triples_with_key(workspace, key)?.is_empty()),
        Kind::Prediction => super::assertion::stored::has_prediction(workspace, key),
        Kind::Query => super::cache::set::has_query(workspace, key),
        Kind::Hit => super::cache::set::has_hit(workspace, key),
    }
}

/// Checks that `key` names an item that can be labelled, and that `focal` could be its focal
/// method. Gives the focal method to record, which is empty for the mined one.
pub fn check_item(workspace: &Workspace, kind: Kind, key: &str, focal: Option<&str>) -> Result<Option<String>> {
    if !has_item(workspace, kind, key)? {
        refuse!("this workspace has no {kind} with the key {key:?}; the `key` column of an export has the keys");
    }
    let Some(focal) = focal else { return Ok(None) };
    let Some(newest) = stored::triples_with_key(workspace, key)?.pop() else {
        refuse!("only a triple has a focal method");
    };
    let triple = Reader::default().triple(workspace, newest)?;
    let signatures: Vec<_> = triple.test.candidates.iter().map(|candidate| candidate.method.signature()).collect();
    match signatures.iter().position(|signature| *signature == focal.replace(' ', "")) {
        Some(0) => Ok(Some(String::new())),
        Some(at) => Ok(Some(signatures[at].clone())),
        None => refuse!("{focal:?} is not a candidate for this triple; they are {}", signatures.join(", ")),
    }
}
