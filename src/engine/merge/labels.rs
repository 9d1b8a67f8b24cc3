//! Joins two logs of labels.

use super::Merged;
use crate::engine::Result;
use crate::engine::store::Workspace;
use crate::engine::store::labels::Label;
use rustc_hash::FxHashMap;

/// Appends the entries, as far as the one numbered `last`, that are later than their labeller's opinion here. The last
/// entry of a log counts, so an earlier one cannot be put in.
pub fn add(from: &Workspace, to: &Workspace, last: i64, merged: &mut Merged) -> Result<()> {
    let log = from.label_log(0)?;
    if log.is_empty() {
        return Ok(());
    }
    let item = |label: &Label| (label.kind, label.key.clone(), label.labeller.to_ascii_lowercase());
    let mut here = FxHashMap::<_, Vec<Label>>::default();
    for (_, label) in to.label_log(0)? {
        here.entry(item(&label)).or_default().push(label);
    }
    for (_, label) in log.into_iter().take_while(|(id, _)| *id <= last) {
        let earlier = here.get(&item(&label)).map_or(&[][..], Vec::as_slice);
        if earlier.last().is_none_or(|latest| latest.time < label.time) {
            to.append_label(&label)?;
            merged.labels += 1;
        } else if !earlier.iter().any(|it| it.time == label.time && it.opinion == label.opinion) {
            merged.outdated += 1;
        }
    }
    Ok(())
}
