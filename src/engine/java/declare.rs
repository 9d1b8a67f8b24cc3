//! Reads the declarations out of a syntax tree.

use super::ast::{Ast, Kind, Node, Role};
use super::lexer::code_tokens;
use super::typing::supertypes;
use super::unit::{
    Annotation, CONSTRUCTOR, Import, MethodDecl, Modifiers, TypeDecl, TypeKind, TypeParam, TypeRef, Unit, Variable,
};
use super::{Span, generated};

pub(super) fn unit(path: String, text: String, ast: Ast, has_errors: bool) -> Unit {
    let mut reader = Reader {
        text: &text,
        comments: &ast.comments,
        path: &path,
        has_errors,
        package: String::new(),
        imports: Vec::new(),
        types: Vec::new(),
    };
    reader.members(ast.root(&text), None);
    let Reader { package, imports, mut types, .. } = reader;
    types.iter_mut().for_each(generated::add_members);
    Unit { path, text, ast, has_errors, package, imports, types }
}

struct Reader<'a> {
    text: &'a str,
    comments: &'a [Span],
    path: &'a str,
    has_errors: bool,
    package: String,
    imports: Vec<Import>,
    types: Vec<TypeDecl>,
}

impl Reader<'_> {
    fn members(&mut self, parent: Node, owner: Option<usize>) {
        for node in parent.children() {
            match node.kind() {
                Kind::PackageDeclaration => self.package = dotted_child(node),
                Kind::ImportDeclaration => self.imports.push(Import {
                    path: dotted_child(node),
                    is_static: code_tokens(node.text()).nth(1).is_some_and(|t| t.text == "static"),
                    wildcard: node.child_of_kind(Kind::Asterisk).is_some(),
                }),
                kind if kind.declares_method() => {
                    let owner = owner.unwrap_or_else(|| self.file_type());
                    self.method(node, owner);
                }
                // Outside a class, which is where broken source can leave it, a field parses as a local.
                Kind::FieldDeclaration | Kind::LocalVariableDeclaration => {
                    let owner = owner.unwrap_or_else(|| self.file_type());
                    self.types[owner].fields.extend(Variable::declared_by(node));
                }
                Kind::EnumConstant => {
                    if let Some(owner) = owner {
                        let ty = TypeRef::named(&self.types[owner].name);
                        let constant = Variable { name: node.name().into(), ty, ..Variable::default() };
                        self.types[owner].fields.push(constant);
                    }
                }
                Kind::EnumBodyDeclarations | Kind::Error => self.members(node, owner),
                _ => _ = self.type_declaration(node, owner),
            }
        }
    }

    /// The type that takes members found outside any: the one that the file is named after.
    fn file_type(&mut self) -> usize {
        let file = self.path.rsplit('/').next().unwrap_or_default();
        let name = file.split('.').next().unwrap_or_default();
        self.types.iter().position(|found| found.outer.is_none() && found.name == name).unwrap_or_else(|| {
            self.types.push(TypeDecl {
                name: name.into(),
                kind: TypeKind::Class,
                node: None,
                outer: None,
                modifiers: Modifiers::default(),
                type_params: Vec::new(),
                supers: Vec::new(),
                fields: Vec::new(),
                methods: Vec::new(),
            });
            self.types.len() - 1
        })
    }

    fn type_declaration(&mut self, node: Node, outer: Option<usize>) -> bool {
        let kind = match node.kind() {
            Kind::ClassDeclaration => TypeKind::Class,
            Kind::InterfaceDeclaration | Kind::AnnotationTypeDeclaration => TypeKind::Interface,
            Kind::EnumDeclaration => TypeKind::Enum,
            Kind::RecordDeclaration => TypeKind::Record,
            _ => return false,
        };
        let at = self.types.len();
        self.types.push(TypeDecl {
            name: node.name().into(),
            kind,
            node: Some(node.id()),
            outer,
            modifiers: Modifiers::of(node),
            type_params: type_params(node),
            supers: supertypes(node).map(TypeRef::of).collect(),
            fields: parameters(node).0,
            methods: Vec::new(),
        });
        if let Some(body) = node.child(Role::Body) {
            self.members(body, Some(at));
        }
        if kind == TypeKind::Record {
            generated::add_record_members(&mut self.types[at], parameters(node));
        }
        true
    }

    fn method(&mut self, node: Node, owner: usize) {
        let record = node.parent().and_then(Node::parent);
        let (params, varargs) = match record {
            Some(record) if node.kind() == Kind::CompactConstructorDeclaration => parameters(record),
            _ => parameters(node),
        };
        let body = node.child(Role::Body);
        let is_method = node.kind() == Kind::MethodDeclaration;
        let method = MethodDecl {
            name: if is_method { node.name() } else { CONSTRUCTOR }.into(),
            modifiers: Modifiers::of(node),
            type_params: type_params(node),
            params,
            varargs,
            returns: TypeRef::declared(node, node),
            span: node.span(),
            doc: doc_before(self.text, self.comments, node.span().start),
            body: body.map(Node::id),
        };
        self.types[owner].methods.push(method);
        if let Some(body) = body {
            self.local_types(body, owner);
        }
    }

    fn local_types(&mut self, parent: Node, owner: usize) {
        for node in parent.children() {
            if self.has_errors && parent.kind() == Kind::Error && node.kind() == Kind::MethodDeclaration {
                self.method(node, owner);
            } else if !self.type_declaration(node, Some(owner)) {
                self.local_types(node, owner);
            }
        }
    }
}

/// The nearest `/** */` comment, or run of `///` lines, with only comments from it to `start`.
pub(super) fn doc_before(source: &str, comments: &[Span], start: u32) -> Option<Span> {
    let earlier = &comments[..comments.partition_point(|found| found.end <= start)];
    let (mut edge, mut run) = (start, None::<Span>);
    for &comment in earlier.iter().rev() {
        let (gap, text) = (Span::new(comment.end, edge).of(source), comment.of(source));
        let is_doc_line = text.starts_with("///") && !text.starts_with("////");
        if !gap.trim().is_empty() || (run.is_some() && (!is_doc_line || gap.matches('\n').count() > 1)) {
            break;
        }
        if is_doc_line {
            run = Some(Span::new(comment.start, run.unwrap_or(comment).end));
        } else if text.starts_with("/**") && text != "/**/" {
            return Some(comment);
        }
        edge = comment.start;
    }
    run
}

fn dotted_child(node: Node) -> String {
    let name = node.children().find(|c| matches!(c.kind(), Kind::Identifier | Kind::ScopedIdentifier));
    name.map(|name| code_tokens(name.text()).map(|token| token.text).collect()).unwrap_or_default()
}

pub(super) fn type_params(node: Node) -> Vec<TypeParam> {
    let read = |param: Node| TypeParam {
        name: param.child_of_kind(Kind::TypeIdentifier).map_or("", Node::text).into(),
        bound: param.child_of_kind(Kind::TypeBound).and_then(|b| b.children().next()).map(TypeRef::of),
    };
    node.list(Role::TypeParameters).map(read).collect()
}

fn parameters(node: Node) -> (Vec<Variable>, bool) {
    let params = node.list(Role::Parameters).filter_map(Variable::parameter).collect();
    (params, node.list(Role::Parameters).any(|param| param.kind() == Kind::SpreadParameter))
}

pub(super) fn dimensions(node: Node) -> u8 {
    node.text().matches('[').count().min(u8::MAX.into()) as u8
}

pub(super) fn is_annotation(node: &Node) -> bool {
    matches!(node.kind(), Kind::Annotation | Kind::MarkerAnnotation)
}

impl Modifiers {
    fn of(declaration: Node) -> Self {
        let mut found = Self::default();
        let Some(node) = declaration.children().next().filter(|n| n.kind() == Kind::Modifiers) else {
            return found;
        };
        for token in code_tokens(node.text()) {
            match token.text {
                "public" => found.is_public = true,
                "private" => found.is_private = true,
                "static" => found.is_static = true,
                "final" => found.is_final = true,
                "default" => found.is_default = true,
                _ => {}
            }
        }
        let annotation = |node: Node| Annotation { name: node.name().into(), node: node.id() };
        found.annotations = node.children().filter(is_annotation).map(annotation).collect();
        found
    }
}

impl Variable {
    /// The variables of a field or local declaration.
    fn declared_by(node: Node<'_>) -> impl Iterator<Item = Self> {
        let declarators = node.children_of_kind(Kind::VariableDeclarator);
        declarators.map(move |declarator| Self {
            name: declarator.name().into(),
            ty: TypeRef::declared(node, declarator),
            modifiers: Modifiers::of(node),
            value: declarator.child(Role::Value).map(Node::id),
        })
    }

    fn parameter(node: Node) -> Option<Self> {
        let (name, ty) = match node.kind() {
            Kind::FormalParameter => (node.name(), TypeRef::declared(node, node)),
            Kind::SpreadParameter => {
                let mut ty = TypeRef::of(node.children().find(|c| c.kind() != Kind::Modifiers)?);
                ty.dims = ty.dims.saturating_add(1);
                (node.child_of_kind(Kind::VariableDeclarator)?.name(), ty)
            }
            _ => return None,
        };
        Some(Self { name: name.into(), ty, modifiers: Modifiers::of(node), value: None })
    }
}

impl TypeRef {
    pub fn of(node: Node) -> Self {
        let mut parts = node.children().filter(|part| !is_annotation(part) && part.kind() != Kind::Super);
        match node.kind() {
            Kind::ArrayType => {
                let mut ty = node.child(Role::Element).map(Self::of).unwrap_or_default();
                ty.dims = ty.dims.saturating_add(node.child(Role::Dimensions).map_or(1, dimensions));
                ty
            }
            Kind::GenericType => {
                let args = node.child_of_kind(Kind::TypeArguments).into_iter().flat_map(Node::children);
                Self { args: args.map(Self::of).collect(), ..parts.next().map(Self::of).unwrap_or_default() }
            }
            Kind::ScopedTypeIdentifier => {
                Self::named(&parts.map(|part| Self::of(part).name).collect::<Vec<_>>().join("."))
            }
            Kind::AnnotatedType | Kind::Wildcard | Kind::CatchType => parts.next().map(Self::of).unwrap_or_default(),
            _ => Self::named(node.text()),
        }
    }

    /// The type in `declaration`, plus the brackets after the name in `declarator` (`int xs[]`).
    pub fn declared(declaration: Node, declarator: Node) -> Self {
        let mut ty = declaration.child(Role::Type).map(Self::of).unwrap_or_default();
        ty.dims = ty.dims.saturating_add(declarator.child(Role::Dimensions).map_or(0, dimensions));
        ty
    }
}
