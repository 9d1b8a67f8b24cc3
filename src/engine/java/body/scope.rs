//! What is in scope at a place: variables, type variables, and the classes around it.

use super::{Field, Meanings};
use crate::engine::java::ast::{Kind, Node, Role};
use crate::engine::java::declare::{dimensions, type_params};
use crate::engine::java::index::{ClassId, Index};
use crate::engine::java::types::Ty;
use crate::engine::java::unit::{TypeParam, TypeRef, Unit};
use rustc_hash::FxHashMap;

/// A class whose body is being read.
pub(super) struct Around<'a> {
    /// The class itself or, if it is not in the index, its supertype.
    pub this: Ty,
    pub is_indexed: bool,
    /// The methods of a class that is not in the index.
    pub methods: FxHashMap<&'a str, Vec<Node<'a>>>,
}

struct Local {
    ty: Ty,
    /// How many classes are around its declaration.
    depth: usize,
    /// It is a field of a class that is not in the index.
    is_field: bool,
}

pub(super) struct Reader<'i, 'a> {
    pub index: &'i Index<'a>,
    pub unit: &'a Unit,
    pub found: Meanings<'a>,
    /// From the outside in.
    pub around: Vec<Around<'a>>,
    /// The declared type of what a `return` gives, and the first known type that one gave.
    pub returns: (Ty, Ty),
    /// The innermost class that is in the index.
    class: ClassId,
    variables: Vec<TypeParam>,
    /// For each name its declarations, of which the last hides the others.
    locals: FxHashMap<&'a str, Vec<Local>>,
    declared: Vec<&'a str>,
}

impl<'i, 'a> Reader<'i, 'a> {
    pub fn new(index: &'i Index<'a>, class: ClassId, found: Meanings<'a>) -> Self {
        let (around, returns, variables, locals, declared) = Default::default();
        let mut reader =
            Self { index, unit: index.class(class).unit, found, around, returns, class, variables, locals, declared };
        if index.class(class).decl.node.is_none() {
            reader.around.push(reader.indexed(class));
        }
        reader
    }

    fn indexed(&self, class: ClassId) -> Around<'a> {
        Around { this: self.index.ancestors(class)[0].clone(), is_indexed: true, methods: FxHashMap::default() }
    }

    pub fn resolve(&self, ty: &TypeRef) -> Ty {
        self.index.resolve(ty, self.class, &self.variables)
    }

    /// Runs `read` in a block of its own.
    pub fn scoped<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let (declared, variables, around, class) =
            (self.declared.len(), self.variables.len(), self.around.len(), self.class);
        let result = read(self);
        for name in self.declared.drain(declared..) {
            self.locals.entry(name).or_default().pop();
        }
        self.variables.truncate(variables);
        self.around.truncate(around);
        self.class = class;
        result
    }

    pub fn enter(&mut self, class: ClassId) {
        self.around.push(self.indexed(class));
        self.class = class;
    }

    /// Enters the body of a class that is not in the index.
    pub fn enter_unindexed(&mut self, supertype: Ty, body: Node<'a>) {
        let mut methods = FxHashMap::<_, Vec<_>>::default();
        body.children_of_kind(Kind::MethodDeclaration).for_each(|it| methods.entry(it.name()).or_default().push(it));
        self.around.push(Around { this: supertype, is_indexed: false, methods });
        for field in body.children_of_kind(Kind::FieldDeclaration) {
            let ty = self.optional(field.child(Role::Type));
            for declarator in field.children_of_kind(Kind::VariableDeclarator) {
                self.add(declarator.name(), with_brackets(&ty, declarator), true);
            }
        }
    }

    pub fn declare_type_params(&mut self, declaration: Node) {
        self.variables.extend(type_params(declaration));
    }

    pub fn declare(&mut self, name: &'a str, ty: Ty) {
        self.add(name, ty, false);
    }

    fn add(&mut self, name: &'a str, ty: Ty, is_field: bool) {
        self.locals.entry(name).or_default().push(Local { ty, depth: self.around.len(), is_field });
        self.declared.push(name);
    }

    /// The type of the local, field or imported constant with this name.
    pub fn variable(&self, name: &'a str) -> Option<(Ty, Option<Field<'a>>)> {
        let local = self.locals.get(name).and_then(|all| all.last());
        let mut nearer = self.around.iter().skip(local.map_or(0, |local| local.depth)).rev();
        let imported = || {
            let mut sources = self.unit.static_sources(name).into_iter();
            sources.find_map(|source| self.member(&self.index.qualified(source, self.unit), name))
        };
        let field = |(ty, field)| (ty, Some(field));
        (nearer.find_map(|class| self.member(&class.this, name)).map(field))
            .or_else(|| local.map(|it| (it.ty.clone(), it.is_field.then_some(Field { owner: None, name }))))
            .or_else(|| imported().map(field))
    }

    /// `this.name`, where the innermost class declares it and is not in the index.
    pub fn unindexed_field(&self, name: &'a str) -> Option<(Ty, Field<'a>)> {
        let local = self.locals.get(name)?.iter().rfind(|it| it.is_field && it.depth == self.around.len())?;
        Some((local.ty.clone(), Field { owner: None, name }))
    }

    pub fn member(&self, holder: &Ty, name: &'a str) -> Option<(Ty, Field<'a>)> {
        let index = self.index;
        let (owner, field) = index.field(holder.class()?, name)?;
        let ty = index.instantiate(&index.resolve(&field.ty, owner, &[]), &index.bindings(holder, owner));
        Some((ty, Field { owner: Some(owner), name }))
    }
}

/// `ty` with the brackets after the name in `int xs[]`.
pub(super) fn with_brackets(ty: &Ty, declarator: Node) -> Ty {
    ty.clone().array(declarator.child(Role::Dimensions).map_or(0, dimensions))
}
