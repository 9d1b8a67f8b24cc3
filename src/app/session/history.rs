//! The user's changes to their labels, with undo and redo. Undoing appends to the log like any change.

use crate::engine::Result;
use crate::engine::mining::stored::Triple;
use crate::engine::store::Workspace;
use crate::engine::store::labels::{Kind, Opinion, Verdict};

#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    /// `None` withdraws the verdict.
    Verdict(Option<Verdict>),
    Note(String),
    /// The candidate of this rank is the right focal method.
    Focal(usize),
    /// An empty one restores the mined summary.
    Summary(String),
    /// A verdict on the triple's prediction with this key.
    Prediction(String, Option<Verdict>),
}

impl Change {
    fn apply(self, triple: &Triple, opinion: &mut Opinion) {
        let mut set_focal = |focal: String| {
            // A summary describes one method.
            if std::mem::replace(&mut opinion.edits.focal, focal) != opinion.edits.focal {
                opinion.edits.summary.clear();
            }
        };
        match self {
            Change::Verdict(verdict) => {
                // A picked method stands for "correct, with this focal method".
                if verdict != Some(Verdict::Correct) {
                    set_focal(String::new());
                }
                opinion.verdict = verdict;
            }
            Change::Focal(rank) => {
                let picked = triple.test.candidates.get(rank).filter(|_| rank > 0);
                set_focal(picked.map(|candidate| candidate.method.signature()).unwrap_or_default());
                opinion.verdict = Some(Verdict::Correct);
            }
            Change::Prediction(_, verdict) => opinion.verdict = verdict,
            Change::Note(note) => opinion.note = note,
            Change::Summary(text) if text == triple.focal(&opinion.edits.focal).summary => {
                opinion.edits.summary.clear()
            }
            Change::Summary(text) => opinion.edits.summary = text,
        }
    }

    fn noun(&self) -> &'static str {
        match self {
            Change::Verdict(_) => "verdict",
            Change::Prediction(..) => "verdict on a suggestion",
            Change::Note(_) => "note",
            Change::Focal(_) => "focal method",
            Change::Summary(_) => "summary",
        }
    }
}

/// A verdict on a generator's answer, a query or a cache's hit.
#[derive(Clone, Debug, PartialEq)]
pub struct Judgement {
    /// The key of the row that an undo goes back to, and what to call it, such as `example 3`.
    pub place: (String, String),
    pub item: (Kind, String),
    pub verdict: Option<Verdict>,
}

struct Step {
    /// The key of the triple or example at which it was taken.
    place: String,
    item: (Kind, String),
    /// The opinion that taking this step restores.
    opinion: Opinion,
    what: String,
}

/// One labeller's steps.
#[derive(Default)]
pub struct History {
    undo: Vec<Step>,
    redo: Vec<Step>,
}

impl History {
    pub fn can_undo_and_redo(&self) -> (bool, bool) {
        (!self.undo.is_empty(), !self.redo.is_empty())
    }

    pub fn revise(&mut self, workspace: &Workspace, labeller: &str, triple: &Triple, change: Change) -> Result<()> {
        let what = format!("the {} of {}", change.noun(), triple.test.method.short_name());
        let item = match &change {
            Change::Prediction(key, _) => (Kind::Prediction, key.clone()),
            _ => (Kind::Triple, triple.key.clone()),
        };
        let opinions = workspace.revise(item.0, &item.1, labeller, |it| change.apply(triple, it))?;
        self.record(triple.key.clone(), item, opinions, what);
        Ok(())
    }

    pub fn judge(&mut self, workspace: &Workspace, labeller: &str, judgement: Judgement) -> Result<()> {
        let Judgement { place: (place, name), item, verdict } = judgement;
        let opinions = workspace.revise(item.0, &item.1, labeller, |it| it.verdict = verdict)?;
        self.record(place, item, opinions, format!("the verdict on {name}"));
        Ok(())
    }

    fn record(&mut self, place: String, item: (Kind, String), (before, after): (Opinion, Opinion), what: String) {
        if before != after {
            self.undo.push(Step { place, item, opinion: before, what });
            self.redo.clear();
        }
    }

    /// Undoes or redoes a step. Gives the key of its triple or example, and a sentence about it.
    pub fn travel(&mut self, workspace: &Workspace, labeller: &str, back: bool) -> Result<Option<(String, String)>> {
        let (from, to) = if back { (&mut self.undo, &mut self.redo) } else { (&mut self.redo, &mut self.undo) };
        let Some(step) = from.last() else { return Ok(None) };
        let (before, _) = workspace.revise(step.item.0, &step.item.1, labeller, |it| *it = step.opinion.clone())?;
        let done = (step.place.clone(), format!("{} {}.", if back { "Undid" } else { "Redid" }, step.what));
        to.extend(from.pop().map(|step| Step { opinion: before, ..step }));
        Ok(Some(done))
    }
}
