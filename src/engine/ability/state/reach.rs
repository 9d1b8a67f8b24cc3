//! Searches from the tests of a suite to the fields that they reach.

use super::cycles::on_cycle;
use super::uses::{Uses, Vertex, Within};
use super::{Goal, junit};
use crate::engine::java::body::Field;
use crate::engine::java::index::Index;
use rustc_hash::{FxHashMap, FxHashSet};

/// Marks the `goals` that the tests in the file numbered `suite` cover.
pub fn cover<'a>(index: &'a Index<'a>, suite: usize, goals: &mut [Goal]) {
    let uses = Uses::new(index, suite);
    let mut vertices = roots(index, suite);
    let mut pending: Vec<_> = (0..vertices.len()).map(|root| (root, Within::default())).collect();
    let mut numbers: FxHashMap<_, _> = vertices.iter().cloned().zip(0..).collect();
    let (mut edges, mut places) = (Vec::<Vec<usize>>::new(), Vec::<Vec<Within>>::new());
    while let Some(vertex) = vertices.get(edges.len()) {
        let used = uses.of(vertex).into_iter().map(|(next, within)| {
            let number = numbers.entry(next).or_insert_with_key(|next| {
                vertices.push(next.clone());
                vertices.len() - 1
            });
            (*number, within)
        });
        let (next, within) = used.unzip();
        edges.push(next);
        places.push(within);
    }

    let recursive = on_cycle(&edges);
    let mut seen: FxHashSet<_> = pending.iter().copied().collect();
    let mut fields = FxHashMap::<_, Vec<Within>>::default();
    while let Some((at, around)) = pending.pop() {
        // A copy of the class in the suite is not the class.
        if let Vertex::Field(Field { owner: Some(owner), name }) = vertices[at]
            && index.class(owner).file != suite
        {
            fields.entry((index.class(owner).name.as_str(), name)).or_default().push(around);
        }
        for (&next, place) in edges[at].iter().zip(&places[at]) {
            let repetition = around.repetition || place.repetition || recursive[at];
            let state = (next, Within { repetition, assertion: around.assertion || place.assertion });
            if seen.insert(state) {
                pending.push(state);
            }
        }
    }

    for goal in goals {
        let ways = fields.get(&(goal.class.as_str(), goal.field.as_str())).into_iter().flatten();
        let ways: Vec<_> = ways.filter(|way| way.repetition || !goal.iterated).copied().collect();
        (goal.in_test, goal.in_oracle) = (!ways.is_empty(), ways.iter().any(|way| way.assertion));
    }
}

/// The tests, and what runs around them.
fn roots<'a>(index: &Index, suite: usize) -> Vec<Vertex<'a>> {
    let family = |class| index.ancestor_classes(class).filter(|&owner| !index.is_jdk(owner));
    let (mut roots, mut owners) = (FxHashSet::default(), FxHashSet::default());
    for class in index.classes_in(suite) {
        let methods = family(class).flat_map(|owner| index.methods(owner));
        let mut tests = methods.filter(|&id| junit::runs(index, class, index.method(id))).peekable();
        if tests.peek().is_some() {
            owners.extend(index.enclosing(class).flat_map(family));
        }
        roots.extend(tests.map(Vertex::Method));
    }
    for class in owners {
        roots.insert(Vertex::Initialisers { class, is_static: true });
        roots.extend(index.methods(class).filter(|&id| junit::is_fixture(index.method(id))).map(Vertex::Method));
    }
    roots.into_iter().collect()
}
