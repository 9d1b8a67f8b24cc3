//! Joins two logs of labels.

use super::Merged;
use crate::engine::Result;
use crate::engine::report::{count, listed};
use crate::engine::store::Workspace;
use crate::engine::store::labels::{Kind, Label};
use rustc_hash::FxHashMap;
use std::path::Path;

type Item = (Kind, String, String);

fn item(label: &Label) -> Item {
    (label.kind, label.key.clone(), label.labeller.to_ascii_lowercase())
}

fn by_item(log: &[Label]) -> FxHashMap<Item, Vec<Label>> {
    let mut items = FxHashMap::<_, Vec<Label>>::default();
    log.iter().for_each(|label| items.entry(item(label)).or_default().push(label.clone()));
    items
}

fn has(entries: &[Label], label: &Label) -> bool {
    entries.iter().any(|it| it.time == label.time && it.opinion == label.opinion)
}

/// The later counts. Any fixed rule would do for a tie, so that two files that merge each other agree.
fn rank(label: &Label) -> (i64, String) {
    (label.time, format!("{:?}", label.opinion))
}

/// Appends the entries that the workspace lacks, as far as the one numbered `last`. The last entry of a log counts, so
/// a labeller's later opinion is entered again after an earlier one. Tells how many entries the logs then begin alike with.
pub fn add((from, path): (&Workspace, &Path), to: &Workspace, last: i64, merged: &mut Merged) -> Result<i64> {
    let log = |workspace: &Workspace, last: i64| -> Result<Vec<Label>> {
        Ok(workspace.label_log(0)?.into_iter().take_while(|it| it.0 <= last).map(|it| it.1).collect())
    };
    let theirs = log(from, last)?;
    if theirs.is_empty() {
        return Ok(0);
    }
    let mut ours = log(to, i64::MAX)?;
    let mut here = by_item(&ours);
    let has_diverged = |(item, there): &(Item, Vec<Label>)| {
        let here = here.get(item).map_or(&[][..], Vec::as_slice);
        here.last().zip(there.last()).is_some_and(|(a, b)| a.opinion != b.opinion && !has(there, a) && !has(here, b))
    };
    let mut keys: Vec<_> = by_item(&theirs).into_iter().filter(has_diverged).map(|((_, key, _), _)| key).collect();
    keys.sort();
    merged.conflicts += keys.len();
    merged.warnings.extend((!keys.is_empty()).then(|| {
        format!(
            "one labeller judged {} both here and in {}; the later label counts whole, and `export label-history` has \
             both: {}",
            count(keys.len(), "item"),
            path.display(),
            listed(&keys)
        )
    }));
    for label in &theirs {
        let entries = here.entry(item(label)).or_default();
        if !has(entries, label) {
            let later = entries.last().filter(|current| rank(current) > rank(label)).cloned();
            for label in [label.clone()].into_iter().chain(later) {
                to.append_label(&label)?;
                entries.push(label.clone());
                ours.push(label);
            }
            merged.labels += 1;
        }
    }
    let is_same = |(a, b): &(&Label, &Label)| item(a) == item(b) && rank(a) == rank(b);
    Ok(ours.iter().zip(&theirs).take_while(is_same).count() as i64)
}
