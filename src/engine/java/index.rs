//! The symbol index of one project: its classes and how they descend from each other.
//!
//! Name lookup is in `names.rs`, member lookup in `members.rs`.

use super::names::Scope;
use super::parse::{Detail, parse};
use super::types::{Bindings, Prim, Ty};
use super::unit::{MethodDecl, TypeDecl, Unit};
use rustc_hash::FxHashMap;
use std::sync::{LazyLock, OnceLock};

/// More ancestors than this are not followed, which also ends cycles in broken source.
pub const MAX_ANCESTORS: usize = 128;

/// The hierarchy and commonest methods of the JDK's core types, enough to choose between overloads.
static JDK: LazyLock<Option<Unit>> = LazyLock::new(|| {
    let outline = include_str!("../../../assets/jdk-outline.txt");
    parse(String::new(), outline.into(), Detail::Declarations).ok()
});

/// Whether the outline of the JDK has a type of this simple name.
pub fn is_jdk_type(name: &str) -> bool {
    JDK.iter().flat_map(|outline| &outline.types).any(|declared| declared.name == name)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ClassId(pub(super) u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct MethodId {
    pub class: ClassId,
    pub index: u32,
}

pub struct Class<'a> {
    pub unit: &'a Unit,
    /// The position of `unit` among the project's files.
    pub file: usize,
    pub decl: &'a TypeDecl,
    /// Fully qualified, with dots.
    pub name: String,
    pub outer: Option<ClassId>,
    pub(super) supers: Vec<Ty>,
    pub(super) members: OnceLock<super::members::Members>,
    ancestors: OnceLock<Vec<Ty>>,
}

pub struct Index<'a> {
    units: &'a [Unit],
    classes: Vec<Class<'a>>,
    first_jdk: usize,
    /// Modules may declare the same name, so it can have several classes.
    pub(super) by_name: FxHashMap<String, Vec<ClassId>>,
    pub(super) nested: FxHashMap<(ClassId, &'a str), ClassId>,
    jdk: FxHashMap<&'a str, ClassId>,
    descendants: OnceLock<FxHashMap<ClassId, Vec<ClassId>>>,
}

impl<'a> Index<'a> {
    pub fn new(units: &'a [Unit]) -> Self {
        let mut index = Index {
            units,
            classes: Vec::new(),
            first_jdk: units.iter().map(|unit| unit.types.len()).sum(),
            by_name: FxHashMap::default(),
            nested: FxHashMap::default(),
            jdk: FxHashMap::default(),
            descendants: OnceLock::new(),
        };
        for (file, unit) in units.iter().chain(JDK.as_ref()).enumerate() {
            index.add(file, unit);
        }
        // A supertype may be a member type that an outer class inherits, which the first round
        // cannot see yet.
        for round in 0..2 {
            for at in 0..index.classes.len() {
                let class = &index.classes[at];
                if round == 0 || class.supers.iter().any(|ty| ty.class().is_none()) {
                    let scope = Scope::header(ClassId(at as u32));
                    let supers = class.decl.supers.iter().map(|ty| index.resolve_in(ty, scope)).collect();
                    index.classes[at].supers = supers;
                }
            }
        }
        index
    }

    fn add(&mut self, file: usize, unit: &'a Unit) {
        let first = self.classes.len();
        for decl in &unit.types {
            let id = ClassId(self.classes.len() as u32);
            let outer = decl.outer.map(|outer| ClassId((first + outer) as u32));
            let prefix = outer.map_or(&unit.package, |outer| &self.class(outer).name);
            let name = if prefix.is_empty() { decl.name.clone() } else { format!("{prefix}.{}", decl.name) };
            match outer {
                Some(outer) => _ = self.nested.entry((outer, &decl.name)).or_insert(id),
                None if self.is_jdk(id) => _ = self.jdk.insert(&decl.name, id),
                None => self.by_name.entry(name.clone()).or_default().push(id),
            }
            let (members, ancestors) = Default::default();
            self.classes.push(Class { unit, file, decl, name, outer, supers: Vec::new(), members, ancestors });
        }
    }

    /// The project's classes, file by file.
    pub fn classes(&self) -> impl Iterator<Item = ClassId> + use<> {
        (0..self.first_jdk as u32).map(ClassId)
    }

    /// The project's files. A file's number is its place here.
    pub fn units(&self) -> &'a [Unit] {
        self.units
    }

    /// The classes of one file, in the order of [`Unit::types`].
    pub fn classes_in(&self, file: usize) -> impl Iterator<Item = ClassId> + use<> {
        let first = self.classes.partition_point(|class| class.file < file);
        (first..first + self.units[file].types.len()).map(|at| ClassId(at as u32))
    }

    /// The superclass and interfaces that `class` names, the superclass first.
    pub fn supers(&self, class: ClassId) -> &[Ty] {
        &self.class(class).supers
    }

    pub fn class(&self, id: ClassId) -> &Class<'a> {
        &self.classes[id.0 as usize]
    }

    pub fn method(&self, id: MethodId) -> &'a MethodDecl {
        &self.class(id.class).decl.methods[id.index as usize]
    }

    pub fn methods(&self, class: ClassId) -> impl Iterator<Item = MethodId> + use<> {
        (0..self.class(class).decl.methods.len() as u32).map(move |index| MethodId { class, index })
    }

    pub fn is_jdk(&self, id: ClassId) -> bool {
        id.0 as usize >= self.first_jdk
    }

    /// The JDK type with this simple name.
    pub fn jdk(&self, name: &str) -> Ty {
        self.jdk.get(name).map_or_else(|| Ty::External(name.into()), |&id| Ty::Class(id, Vec::new()))
    }

    /// Whether `ty` is the JDK type with this simple name.
    pub fn is(&self, ty: &Ty, name: &str) -> bool {
        ty.class().is_some_and(|id| self.is_jdk(id) && self.class(id).name == name)
    }

    /// The class and those around it, from the inside out.
    pub fn enclosing(&self, class: ClassId) -> impl Iterator<Item = ClassId> {
        std::iter::successors(Some(class), |&inner| self.class(inner).outer)
    }

    /// The class, its superclasses, its interfaces and `Object`, in the order of member lookup.
    /// Type arguments are in terms of the class's own variables.
    pub fn ancestors(&self, class: ClassId) -> &[Ty] {
        self.class(class).ancestors.get_or_init(|| {
            let variables = self.class(class).decl.type_params.iter();
            let own = variables.map(|param| self.variable(param, Scope::header(class))).collect();
            let (mut found, mut pending) = (Vec::<Ty>::new(), vec![Ty::Class(class, own)]);
            while let Some(ty) = pending.pop().filter(|_| found.len() < MAX_ANCESTORS) {
                if let Some(id) = ty.class() {
                    if found.iter().any(|seen| seen.class() == Some(id)) {
                        continue;
                    }
                    let bindings = self.own_bindings(&ty);
                    let supers = self.class(id).supers.iter().rev();
                    pending.extend(supers.map(|ty| ty.substitute(&bindings, &|_| Ty::Unknown)));
                }
                found.push(ty);
            }
            found.sort_by_key(|ty| ty.class().is_some_and(|id| id != class && self.is_interface(id)));
            found.push(self.jdk("Object"));
            found
        })
    }

    pub fn ancestor_classes(&self, class: ClassId) -> impl DoubleEndedIterator<Item = ClassId> {
        self.ancestors(class).iter().filter_map(Ty::class)
    }

    /// The project's classes that descend from `class`.
    pub(super) fn descendants(&self, class: ClassId) -> &[ClassId] {
        let all = self.descendants.get_or_init(|| {
            let mut all = FxHashMap::<ClassId, Vec<ClassId>>::default();
            for heir in self.classes() {
                self.ancestor_classes(heir).skip(1).for_each(|ancestor| all.entry(ancestor).or_default().push(heir));
            }
            all
        });
        all.get(&class).map_or(&[], Vec::as_slice)
    }

    pub fn descends(&self, class: ClassId, from: ClassId) -> bool {
        self.ancestor_classes(class).any(|ancestor| ancestor == from)
    }

    /// The names of the library types that `class` descends from.
    pub fn external_ancestors(&self, class: ClassId) -> impl Iterator<Item = &str> {
        self.ancestors(class).iter().filter_map(|ty| match ty {
            Ty::External(name) => Some(&**name),
            _ => None,
        })
    }

    pub fn is_interface(&self, class: ClassId) -> bool {
        self.class(class).decl.kind == super::unit::TypeKind::Interface
    }

    fn own_bindings(&self, ty: &Ty) -> Bindings {
        let Ty::Class(id, args) = ty.upper() else { return Bindings::new() };
        let names = self.class(*id).decl.type_params.iter().map(|param| param.name.as_str().into());
        names.zip(args.iter().cloned()).collect()
    }

    /// `ty` seen as its ancestor: `ArrayList<String>` as `Iterable` is `Iterable<String>`.
    pub fn seen_as(&self, ty: &Ty, ancestor: ClassId) -> Option<Ty> {
        let found = self.ancestors(ty.class()?).iter().find(|found| found.class() == Some(ancestor))?;
        Some(found.substitute(&self.own_bindings(ty), &|_| Ty::Unknown))
    }

    /// What the type variables of `owner` stand for in a value of type `ty`.
    pub fn bindings(&self, ty: &Ty, owner: ClassId) -> Bindings {
        if self.class(owner).decl.type_params.is_empty() {
            return Bindings::new();
        }
        self.seen_as(ty, owner).map(|ty| self.own_bindings(&ty)).unwrap_or_default()
    }

    /// `ty` with its variables filled in. One that nothing binds becomes its bound, unless that is
    /// only `Object`: then the type is unknown, and rules out no overload.
    pub fn instantiate(&self, ty: &Ty, bindings: &Bindings) -> Ty {
        ty.substitute(bindings, &|var| if self.is(var, "Object") { Ty::Unknown } else { var.upper().clone() })
    }

    /// The type of the loop variable in `for (… : ty)`.
    pub fn element(&self, ty: &Ty) -> Ty {
        match (ty, self.jdk("Iterable").class().and_then(|iterable| self.seen_as(ty, iterable))) {
            (Ty::Array(element), _) => (**element).clone(),
            (_, Some(Ty::Class(_, args))) => args.into_iter().next().unwrap_or_default(),
            _ => Ty::Unknown,
        }
    }

    pub fn boxed(&self, ty: &Ty) -> Ty {
        let found = Prim::BOXES.iter().find(|(prim, _)| *ty == Ty::Prim(*prim));
        found.map_or_else(|| ty.clone(), |(_, name)| self.jdk(name))
    }

    pub fn unboxed(&self, ty: &Ty) -> Option<Prim> {
        match ty {
            Ty::Prim(prim) => Some(*prim),
            _ => Prim::BOXES.iter().find(|(_, name)| self.is(ty, name)).map(|(prim, _)| *prim),
        }
    }

    /// The simple name of the erasure: `List`, `int[]`, and `Object` for a free type variable.
    pub fn erased_name(&self, ty: &Ty) -> String {
        match ty.upper() {
            Ty::Prim(prim) => <&str>::from(prim).into(),
            Ty::Array(element) => self.erased_name(element) + "[]",
            Ty::Class(id, _) => self.class(*id).decl.name.clone(),
            Ty::External(name) => name.to_string(),
            _ => "Object".into(),
        }
    }
}
