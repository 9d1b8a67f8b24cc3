//! The types that a class or a method uses, and the methods that it calls.

use super::file::{File, own};
use super::names::is_jdk;
use crate::engine::java::ast::{Kind, Node, NodeId, Role};
use crate::engine::java::body::Call;
use crate::engine::java::index::{ClassId, MethodId};
use crate::engine::java::types::Ty;
use crate::engine::java::typing::supertypes;
use crate::engine::java::unit::TypeRef;
use rustc_hash::FxHashSet;

#[derive(PartialEq, Eq, Hash)]
pub enum Coupled {
    Class(ClassId),
    /// A library's type, a type variable, or the element of an array of primitives.
    Named(String),
}

/// A method of the project.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Target {
    Indexed(MethodId),
    /// In an anonymous class of the same file.
    Anonymous(NodeId),
}

/// CK tells calls apart by their signatures, with the type arguments filled in.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Callee<'a> {
    Project(Target, Ty, Vec<Ty>),
    Jdk(Ty, &'a str, Vec<Ty>),
    /// Of a library's method, only the name is known.
    Library(&'a str),
}

#[derive(Default)]
pub struct Coupling {
    pub types: FxHashSet<Coupled>,
    /// The distinct methods that it calls.
    pub response: usize,
    /// The distinct methods and constructors of the project that it calls, other than through `super`.
    pub fan_out: usize,
    /// The same, in source order, whatever their type arguments.
    pub targets: Vec<Target>,
    pub static_calls: usize,
}

impl Coupling {
    pub fn of(holder: Node, file: &File) -> Self {
        let mut reader = Reader { file, found: Self::default() };
        let (mut response, mut fan_out, mut targets) =
            (FxHashSet::default(), FxHashSet::default(), FxHashSet::default());
        for node in std::iter::once(holder).chain(own(holder)) {
            reader.types_in(node);
            let is_call = node.kind() == Kind::MethodInvocation;
            let Some(call) = file.meanings.call(node) else { continue };
            let callee = reader.callee(call);
            let is_plain = is_call && node.child_of_kind(Kind::Super).is_none();
            if is_plain {
                reader.found.static_calls += usize::from(call.is_static && !matches!(callee, Callee::Library(_)));
            }
            if let Callee::Project(target, owner, _) = &callee
                && (is_plain || node.kind() == Kind::ObjectCreationExpression)
            {
                reader.couple(owner);
                reader.found.targets.extend(targets.insert(*target).then_some(*target));
                fan_out.insert(callee.clone());
            }
            response.extend(is_call.then_some(callee));
        }
        Self { response: response.len(), fan_out: fan_out.len(), ..reader.found }
    }
}

struct Reader<'f, 'a> {
    file: &'f File<'a>,
    found: Coupling,
}

impl<'a> Reader<'_, 'a> {
    fn callee(&self, call: &Call<'a>) -> Callee<'a> {
        let index = self.file.index;
        let owner = |class| index.seen_as(&call.receiver, class).unwrap_or(Ty::Class(class, Vec::new()));
        match (call.anonymous, call.method) {
            (Some(method), _) => Callee::Project(Target::Anonymous(method), Ty::Unknown, Vec::new()),
            (_, Some(id)) if !index.is_jdk(id.class) => {
                let owner = if call.is_static { Ty::Class(id.class, Vec::new()) } else { owner(id.class) };
                Callee::Project(Target::Indexed(id), owner, call.params.clone())
            }
            _ if self.is_library(&call.receiver) => Callee::Library(call.name),
            _ => Callee::Jdk(call.receiver.upper().clone(), call.name, self.likely_params(call)),
        }
    }

    /// The JDK's signatures are not known, so the arguments stand in for them. Its overloads differ mostly in
    /// primitives and arrays. The methods named here are the commonest generic and variadic ones.
    fn likely_params(&self, call: &Call) -> Vec<Ty> {
        let index = self.file.index;
        let coarse = |ty: &Ty| match (ty, index.unboxed(ty)) {
            (_, Some(prim)) => Ty::Prim(prim),
            (Ty::Array(_), _) => ty.clone(),
            _ if call.name == "requireNonNull" => ty.clone(),
            _ => Ty::Unknown,
        };
        match call.method.map(|id| index.method(id)) {
            _ if matches!(call.name, "format" | "printf" | "asList" | "hash") => Vec::new(),
            Some(method) if !method.varargs && !method.modifiers.is_static => vec![Ty::Unknown; call.params.len()],
            _ => call.params.iter().map(coarse).collect(),
        }
    }

    fn is_library(&self, ty: &Ty) -> bool {
        matches!(ty.upper(), Ty::External(name) if !is_jdk(&self.file.names.qualified(name)))
    }

    fn types_in(&mut self, node: Node) {
        match node.kind() {
            Kind::LocalVariableDeclaration if node.parent().is_some_and(|it| it.kind() == Kind::ForStatement) => {}
            Kind::LocalVariableDeclaration
            | Kind::FieldDeclaration
            | Kind::ObjectCreationExpression
            | Kind::CastExpression => self.all(node.child(Role::Type)),
            Kind::ArrayCreationExpression | Kind::Annotation | Kind::MarkerAnnotation => self.all([node]),
            Kind::ReturnStatement | Kind::ThrowStatement | Kind::ClassLiteral => self.all(node.children()),
            Kind::InstanceofExpression => self.all(node.child(Role::Left).into_iter().chain(node.child(Role::Right))),
            Kind::GenericType => {
                let args = node.child_of_kind(Kind::TypeArguments).into_iter().flat_map(Node::children);
                self.all(args.filter(|arg| arg.kind() != Kind::Wildcard).chain([node]));
            }
            Kind::ClassDeclaration | Kind::InterfaceDeclaration | Kind::RecordDeclaration => self.all(supertypes(node)),
            kind if kind.declares_method() => {
                self.all(node.child(Role::Type));
                for param in node.list(Role::Parameters) {
                    let Some(ty) = param.children().find(|part| part.kind() != Kind::Modifiers) else { continue };
                    let is_array = param.kind() == Kind::SpreadParameter || param.child(Role::Dimensions).is_some();
                    self.written(ty, &self.file.meanings.ty(ty).clone().array(is_array.into()));
                }
            }
            _ => {}
        }
    }

    fn all<'n>(&mut self, nodes: impl IntoIterator<Item = Node<'n>>) {
        nodes.into_iter().for_each(|node| self.written(node, self.file.meanings.ty(node)));
    }

    /// A type from outside the project is told by its full name, where that is written out.
    fn written(&mut self, node: Node, ty: &Ty) {
        let base = if node.kind() == Kind::GenericType { node.children().next().unwrap_or(node) } else { node };
        match ty {
            Ty::External(_) if base.kind() == Kind::ScopedTypeIdentifier => self.external(&TypeRef::of(base).name),
            _ => self.couple(ty),
        }
    }

    fn couple(&mut self, ty: &Ty) {
        match ty {
            Ty::Class(class, _) if !self.file.index.is_jdk(*class) => {
                _ = self.found.types.insert(Coupled::Class(*class))
            }
            Ty::External(name) => self.external(name),
            Ty::Var(name, _) => _ = self.found.types.insert(Coupled::Named(name.to_string())),
            Ty::Array(element) => match **element {
                Ty::Prim(prim) => _ = self.found.types.insert(Coupled::Named(<&str>::from(prim).into())),
                _ => self.couple(element),
            },
            _ => {}
        }
    }

    fn external(&mut self, written: &str) {
        let name = self.file.names.qualified(written);
        if !is_jdk(&name) {
            self.found.types.insert(Coupled::Named(name));
        }
    }
}
