//! The goals of a class: its fields, and those of the types that they lead to.

use super::Goal;
use super::cycles::on_cycle;
use crate::engine::java::index::{ClassId, Index};
use crate::engine::java::types::Ty;
use crate::engine::java::unit::{TypeDecl, TypeKind, TypeRef, Variable};
use rustc_hash::{FxHashMap, FxHashSet};

/// How the names of collections end, for those that the outline of the JDK lacks.
const COLLECTION_ENDINGS: [&str; 9] =
    ["List", "Set", "Map", "Multimap", "Queue", "Deque", "Stack", "Collection", "Hashtable"];

/// The classes that hold the state of `subject`, and their goals, none of them covered yet.
pub fn of(index: &Index, subject: ClassId) -> (Vec<ClassId>, Vec<Goal>) {
    let (mut classes, mut edges) = (vec![subject], Vec::new());
    let mut numbers = FxHashMap::from_iter([(subject, 0)]);
    while let Some(&class) = classes.get(edges.len()) {
        let number = |next| {
            *numbers.entry(next).or_insert_with(|| {
                classes.push(next);
                classes.len() - 1
            })
        };
        edges.push(held_by(index, class).into_iter().map(number).collect());
    }
    let cyclic = classes.iter().zip(on_cycle(&edges)).filter(|&(_, cyclic)| cyclic);
    let recursive: FxHashSet<_> = cyclic.flat_map(|(&class, _)| lineage(index, class)).collect();

    let mut seen = FxHashSet::default();
    let owners: Vec<_> =
        classes.iter().flat_map(|&class| lineage(index, class)).filter(|&id| seen.insert(id)).collect();
    let mut goals = Vec::new();
    for &owner in &owners {
        for field in instance_fields(index.class(owner).decl) {
            let (class, name) = (index.class(owner).name.clone(), field.name.clone());
            let goal = Goal { class, field: name, iterated: false, in_test: false, in_oracle: false };
            goals.push(goal.clone());
            if recursive.contains(&owner) || holds_many(index, &index.resolve(&field.ty, owner, &[])) {
                goals.push(Goal { iterated: true, ..goal });
            }
        }
    }
    (owners, goals)
}

/// The class and its superclasses in the project.
pub fn lineage(index: &Index, class: ClassId) -> impl Iterator<Item = ClassId> {
    index.ancestor_classes(class).filter(move |&id| id == class || !index.is_jdk(id) && !index.is_interface(id))
}

pub fn instance_fields(decl: &TypeDecl) -> impl Iterator<Item = &Variable> {
    let is_constant = |field: &Variable| match decl.kind {
        TypeKind::Interface => true,
        TypeKind::Enum => field.ty.name == decl.name && !field.modifiers.is_private && !field.modifiers.is_final,
        _ => false,
    };
    decl.fields.iter().filter(move |field| !field.modifiers.is_static && !is_constant(field))
}

/// The project's classes in the types of the fields that `class` declares or inherits.
fn held_by(index: &Index, class: ClassId) -> Vec<ClassId> {
    let mut types = Vec::new();
    for owner in lineage(index, class) {
        let bindings = index.bindings(&index.ancestors(class)[0], owner);
        // A resolved library type has lost its arguments, so they are read as they are spelled.
        let mut spelled: Vec<&TypeRef> = instance_fields(index.class(owner).decl).map(|field| &field.ty).collect();
        spelled.reverse();
        while let Some(ty) = spelled.pop() {
            types.push(index.resolve(&TypeRef::named(&ty.name), owner, &[]).substitute(&bindings, &Ty::clone));
            spelled.extend(ty.args.iter().rev());
        }
    }
    let mut held = Vec::new();
    types.iter().for_each(|ty| add_classes(ty, &mut held));
    held.retain(|&id| !index.is_jdk(id));
    held
}

fn add_classes(ty: &Ty, found: &mut Vec<ClassId>) {
    match ty.upper() {
        Ty::Array(element) => add_classes(element, found),
        Ty::Class(id, args) => {
            found.push(*id);
            args.iter().for_each(|arg| add_classes(arg, found));
        }
        _ => {}
    }
}

fn holds_many(index: &Index, ty: &Ty) -> bool {
    let is_collection = |ty: &Ty| match ty {
        Ty::External(name) => COLLECTION_ENDINGS.iter().any(|ending| name.ends_with(ending)),
        _ => index.is(ty, "Collection") || index.is(ty, "Map"),
    };
    match ty.upper() {
        Ty::Array(_) => true,
        Ty::Class(id, _) => index.is(ty, "Iterable") || index.ancestors(*id).iter().any(is_collection),
        other => is_collection(other),
    }
}
