//! What one source file declares, as written. Names are resolved later, by the index.

use super::Span;
use super::ast::{Ast, Node, NodeId};

pub const CONSTRUCTOR: &str = "<init>";

#[derive(Debug)]
pub struct Unit {
    /// Relative to the project, with `/` between the parts.
    pub path: String,
    pub text: String,
    pub ast: Ast,
    pub has_errors: bool,
    pub package: String,
    pub imports: Vec<Import>,
    /// Every named type, an outer one before those in it.
    pub types: Vec<TypeDecl>,
}

impl Unit {
    pub fn node(&self, id: NodeId) -> Node<'_> {
        self.ast.node(id, &self.text)
    }

    pub fn root(&self) -> Node<'_> {
        self.ast.root(&self.text)
    }

    /// The documentation comment of a declaration.
    pub fn doc(&self, declaration: Node) -> Option<Span> {
        super::declare::doc_before(&self.text, &self.ast.comments, declaration.span().start)
    }
}

#[derive(Debug)]
pub struct Import {
    /// The dotted name, without a closing `.*`.
    pub path: String,
    pub is_static: bool,
    pub wildcard: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeKind {
    Class,
    Interface,
    Enum,
    Record,
}

#[derive(Debug)]
pub struct TypeDecl {
    pub name: String,
    pub kind: TypeKind,
    /// None for the type that takes the members found outside any.
    pub node: Option<NodeId>,
    /// The index in [`Unit::types`] of the enclosing type.
    pub outer: Option<usize>,
    pub modifiers: Modifiers,
    pub type_params: Vec<TypeParam>,
    /// The superclass first, then the interfaces.
    pub supers: Vec<TypeRef>,
    pub fields: Vec<Variable>,
    pub methods: Vec<MethodDecl>,
}

#[derive(Clone, Debug, Default)]
pub struct Modifiers {
    pub is_public: bool,
    pub is_private: bool,
    pub is_static: bool,
    pub is_final: bool,
    pub is_default: bool,
    pub annotations: Vec<Annotation>,
}

impl Modifiers {
    pub fn annotation(&self, names: &[&str]) -> Option<&Annotation> {
        self.annotations.iter().find(|found| names.contains(&super::simple_name(&found.name)))
    }

    pub fn has(&self, names: &[&str]) -> bool {
        self.annotation(names).is_some()
    }
}

#[derive(Clone, Debug)]
pub struct Annotation {
    pub name: String,
    pub node: NodeId,
}

#[derive(Clone, Debug)]
pub struct TypeParam {
    pub name: String,
    pub bound: Option<TypeRef>,
}

/// A type as it is spelled. The name is empty for a bare wildcard.
#[derive(Clone, Debug, Default)]
pub struct TypeRef {
    pub name: String,
    pub args: Vec<TypeRef>,
    pub dims: u8,
}

impl TypeRef {
    pub fn named(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }
}

/// A field or a parameter.
#[derive(Clone, Debug, Default)]
pub struct Variable {
    pub name: String,
    pub ty: TypeRef,
    pub modifiers: Modifiers,
    pub value: Option<NodeId>,
}

#[derive(Debug, Default)]
pub struct MethodDecl {
    /// [`CONSTRUCTOR`] for a constructor.
    pub name: String,
    pub modifiers: Modifiers,
    pub type_params: Vec<TypeParam>,
    /// A varargs parameter has its array type.
    pub params: Vec<Variable>,
    pub varargs: bool,
    pub returns: TypeRef,
    /// Empty for a member that the compiler or Lombok generates.
    pub span: Span,
    pub doc: Option<Span>,
    pub body: Option<NodeId>,
}

impl MethodDecl {
    pub fn is_constructor(&self) -> bool {
        self.name == CONSTRUCTOR
    }

    /// Whether it is declared without a body. A native method counts too.
    pub fn is_abstract(&self) -> bool {
        self.body.is_none() && !self.span.is_empty()
    }
}
