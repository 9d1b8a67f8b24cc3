//! Chooses the files that a suite can pass through on its way to some classes.

use crate::engine::java::index::{ClassId, Index};
use crate::engine::java::lexer::code_tokens;
use crate::engine::java::unit::Unit;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

/// The files of `classes`, those that name one of them (factories, fixtures), and then whatever a
/// kept file names or is extended by. The project's own tests stay out: they would bring in everything.
pub fn around<'a>(index: &Index<'a>, classes: &[ClassId]) -> Vec<&'a Unit> {
    let units = index.units();
    let mut declaring = FxHashMap::<&str, Vec<usize>>::default();
    let mut extending = FxHashMap::<usize, Vec<usize>>::default();
    let mut tests = FxHashSet::default();
    for id in index.classes() {
        let class = index.class(id);
        if class.outer.is_none() {
            declaring.entry(&class.decl.name).or_default().push(class.file);
        }
        for ancestor in index.ancestor_classes(id).skip(1) {
            extending.entry(index.class(ancestor).file).or_default().push(class.file);
        }
        if class.decl.methods.iter().any(super::junit::is_marked_test) {
            tests.insert(class.file);
        }
    }

    let outermost = classes.iter().filter_map(|&class| index.enclosing(class).last());
    let names: FxHashSet<&str> = outermost.map(|class| index.class(class).decl.name.as_str()).collect();
    let names_one = |unit: &Unit| code_tokens(&unit.text).any(|token| names.contains(token.text));
    let users = (0..units.len()).filter(|file| !tests.contains(file) && names_one(&units[*file]));
    let mut pending: Vec<usize> = users.chain(classes.iter().map(|&class| index.class(class).file)).collect();
    let mut kept = BTreeMap::new();
    while let Some(file) = pending.pop() {
        if kept.insert(file, &units[file]).is_none() {
            let named = code_tokens(&units[file].text).filter_map(|token| declaring.remove(token.text)).flatten();
            pending.extend(named.chain(extending.remove(&file).unwrap_or_default()).filter(|it| !tests.contains(it)));
        }
    }
    kept.into_values().collect()
}
