//! What the names, field accesses and calls in a file's code refer to.
//!
//! [`Index::meanings`] walks a file once, with its scopes. Any node of the file can then be looked up:
//!
//! ```text
//! let meanings = index.meanings(class.file);
//! let fields = body.descendants().filter_map(|node| meanings.field(node));
//! let callees = body.descendants().filter_map(|node| meanings.call(node)?.method);
//! ```
//!
//! The file must be parsed with its bodies, and the thread must be one of `parse::threads`, for its stack.
//! What cannot be told is `Ty::Unknown` or `None`.

mod call;
mod expression;
mod scope;
mod statement;
#[cfg(test)]
mod tests;

use super::ast::{Node, NodeId};
use super::index::{ClassId, Index, MethodId};
use super::types::Ty;
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Field<'a> {
    /// The class that declares it, which may be one of the JDK's. None for an anonymous class.
    pub owner: Option<ClassId>,
    pub name: &'a str,
}

#[derive(Clone, Debug, Default)]
pub struct Call<'a> {
    /// `unit::CONSTRUCTOR` for a constructor.
    pub name: &'a str,
    /// The method that the compiler picks, if the index has it; it may be one of the JDK's.
    /// [`Index::dispatch`] gives the one that runs.
    pub method: Option<MethodId>,
    /// The declaration, if it is in an anonymous class of this file and so not in the index.
    pub anonymous: Option<NodeId>,
    /// The type that it is called on, or that is created.
    pub receiver: Ty,
    /// The method is static or, if it is unknown, is called on a type or imported.
    pub is_static: bool,
    /// The parameter types of a project's method as this call fills them in, or else the arguments' types.
    pub params: Vec<Ty>,
}

#[derive(Default)]
pub struct Meanings<'a> {
    types: Vec<Ty>,
    fields: FxHashMap<NodeId, Field<'a>>,
    calls: FxHashMap<NodeId, Call<'a>>,
    classes: FxHashMap<NodeId, ClassId>,
    /// By where the declaration starts.
    methods: FxHashMap<u32, MethodId>,
}

impl<'a> Meanings<'a> {
    /// The type of an expression, or the one that a type's name means.
    pub fn ty(&self, node: Node) -> &Ty {
        &self.types[node.id().0 as usize]
    }

    /// The field that an `Identifier` or a whole `FieldAccess` reads or writes.
    pub fn field(&self, node: Node) -> Option<Field<'a>> {
        self.fields.get(&node.id()).copied()
    }

    /// What a call, a `new`, a `this(…)`, a `super(…)` or a method reference calls.
    pub fn call(&self, node: Node) -> Option<&Call<'a>> {
        self.calls.get(&node.id())
    }

    /// The class that a type's declaration declares.
    pub fn class(&self, declaration: Node) -> Option<ClassId> {
        self.classes.get(&declaration.id()).copied()
    }

    /// The method that the declaration of a method or a constructor declares.
    pub fn method(&self, declaration: Node) -> Option<MethodId> {
        self.methods.get(&declaration.span().start).copied()
    }
}

impl<'a> Index<'a> {
    pub fn meanings(&self, file: usize) -> Meanings<'a> {
        let unit = &self.units()[file];
        let mut found = Meanings { types: vec![Ty::Unknown; unit.ast.slots.len()], ..Meanings::default() };
        for class in self.classes_in(file) {
            found.classes.extend(self.class(class).decl.node.map(|node| (node, class)));
            let written = self.methods(class).filter(|&id| !self.method(id).span.is_empty());
            found.methods.extend(written.map(|id| (self.method(id).span.start, id)));
        }
        // Members that broken source leaves outside any type belong to one without a node.
        let classes = self.classes_in(file);
        let Some(class) = classes.min_by_key(|&class| self.class(class).decl.node.is_some()) else { return found };
        let mut reader = scope::Reader::new(self, class, found);
        reader.read(unit.root());
        reader.found
    }
}
