//! The classes of a project that a user names.

use crate::engine::Result;
use crate::engine::error::refuse;
use crate::engine::java::index::{ClassId, Index};
use crate::engine::report::{grouped, listed};
use rustc_hash::FxHashSet;

const MOST_SUBJECTS: usize = 5000;

/// The named ones and those of the package; with neither, every top-level class with code.
/// In the order of their files. Of a name that several modules declare, the first is taken.
pub fn choose(index: &Index, names: &[String], package: Option<&str>) -> Result<Vec<ClassId>> {
    let mut seen = FxHashSet::default();
    let all: Vec<_> = index.classes().filter(|&class| seen.insert(&index.class(class).name)).collect();
    let mut chosen = Vec::new();
    for name in names.iter().map(|name| name.trim().trim_end_matches(".java").replace('$', ".")) {
        let ending = format!(".{name}");
        let named = |is: &dyn Fn(&str) -> bool| all.iter().copied().filter(|&it| is(&index.class(it).name)).collect();
        let whole: Vec<_> = named(&|it| it == name);
        match &(if whole.is_empty() { named(&|it| it.ends_with(&ending)) } else { whole })[..] {
            [] => refuse!("the project's production code has no class called {name}"),
            [one] => chosen.push(*one),
            several => {
                let names: Vec<_> = several.iter().map(|&it| index.class(it).name.clone()).collect();
                refuse!("{name} could be {}; give its whole name", listed(&names))
            }
        }
    }
    let has_code = |&class: &ClassId| index.class(class).decl.methods.iter().any(|method| method.body.is_some());
    let is_inside = |&class: &ClassId| package.is_none_or(|it| index.class(class).name.starts_with(&format!("{it}.")));
    if names.is_empty() || package.is_some() {
        chosen.extend(
            all.into_iter().filter(|&class| index.class(class).outer.is_none()).filter(has_code).filter(is_inside),
        );
    }
    if chosen.len() > MOST_SUBJECTS {
        refuse!(
            "the limit is {} classes; choose among these {} with --class",
            grouped(MOST_SUBJECTS),
            grouped(chosen.len())
        );
    }
    chosen.sort();
    chosen.dedup();
    Ok(chosen)
}
