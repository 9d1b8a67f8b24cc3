//! What several labellers' opinions of a triple add up to.

use crate::engine::mining::stored::{Candidate, Triple};
use crate::engine::store::labels::{Label, Opinion, Verdict, same_labeller};
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, IntoStaticStr, VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Standing {
    #[default]
    Unlabelled,
    Correct,
    Incorrect,
    Unsure,
    /// No verdict has more than half of the votes.
    Disputed,
}

impl Standing {
    /// As a table has it, where no verdict is an empty cell.
    pub fn cell(self) -> &'static str {
        if self == Standing::Unlabelled { "" } else { self.into() }
    }
}

impl From<Option<Verdict>> for Standing {
    fn from(verdict: Option<Verdict>) -> Self {
        match verdict {
            None => Standing::Unlabelled,
            Some(Verdict::Correct) => Standing::Correct,
            Some(Verdict::Incorrect) => Standing::Incorrect,
            Some(Verdict::Unsure) => Standing::Unsure,
        }
    }
}

impl Opinion {
    /// The verdict on the link as it was mined. Whoever picked another focal method found it wrong.
    pub fn on_mined_link(&self) -> Option<Verdict> {
        if self.edits.focal.is_empty() { self.verdict } else { Some(Verdict::Incorrect) }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Judgement<'a> {
    /// Of the triple with its corrections.
    pub standing: Standing,
    /// Of the link as it was mined.
    pub mined: Standing,
    /// The corrections that hold; empty where there is none.
    pub focal: &'a str,
    pub summary: &'a str,
    /// The one labeller's note. Notes of several are in the `labels` table.
    pub note: &'a str,
}

impl<'a> Judgement<'a> {
    /// The edited summary, unless it was written for a picked method other than `link`.
    pub fn summary_for(&self, link: &Candidate) -> Option<&'a str> {
        let applies = self.focal.is_empty() || self.focal == link.method.signature();
        Some(self.summary).filter(|summary| applies && !summary.is_empty())
    }

    /// The majority decides on the mined link. If it rejects that, the latest correction counts.
    pub fn of(labels: &'a [Label], labeller: Option<&str>) -> Self {
        let counted = labels.iter().filter(|label| labeller.is_none_or(|name| same_labeller(&label.labeller, name)));
        let opinions = || counted.clone().map(|label| &label.opinion);
        let votes = || opinions().filter_map(Opinion::on_mined_link);
        let majority = votes().find(|verdict| 2 * votes().filter(|other| other == verdict).count() > votes().count());
        let mined = if majority.is_none() && votes().next().is_some() { Standing::Disputed } else { majority.into() };
        let correction = opinions().rfind(|opinion| mined == Standing::Incorrect && !opinion.edits.focal.is_empty());
        let focal = correction.map_or("", |opinion| &opinion.edits.focal);
        let summary = opinions().rfind(|opinion| opinion.edits.focal == focal && !opinion.edits.summary.is_empty());
        Self {
            standing: correction.map_or(mined, |opinion| opinion.verdict.into()),
            mined,
            focal,
            summary: summary.map_or("", |opinion| &opinion.edits.summary),
            note: opinions().next().filter(|_| opinions().count() == 1).map_or("", |opinion| &opinion.note),
        }
    }
}

/// Whether two labellers gave different verdicts on the mined link.
pub(super) fn disagree(labels: &[Label]) -> bool {
    let mut votes = labels.iter().filter_map(|label| label.opinion.on_mined_link());
    votes.next().is_some_and(|first| votes.any(|other| other != first))
}

impl Triple {
    /// The candidate with this signature, or the mined primary link.
    pub fn focal(&self, correction: &str) -> &Candidate {
        let mut candidates = self.test.candidates.iter().filter(|_| !correction.is_empty());
        candidates.find(|candidate| candidate.method.signature() == correction).unwrap_or(&self.test.candidates[0])
    }
}
