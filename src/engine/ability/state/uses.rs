//! What each piece of code uses directly: the edges of the graph that `reach` searches.

use super::goals::{instance_fields, lineage};
use super::junit;
use crate::engine::java::ast::{Kind, Node, Role};
use crate::engine::java::body::{Call, Field, Meanings};
use crate::engine::java::index::{ClassId, Index, MethodId};
use crate::engine::java::types::Ty;
use crate::engine::java::unit::{CONSTRUCTOR, TypeKind, Variable};
use rustc_hash::FxHashMap;
use std::cell::OnceCell;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Vertex<'a> {
    Field(Field<'a>),
    Method(MethodId),
    /// The initialisers and initialiser blocks of a class.
    Initialisers {
        class: ClassId,
        is_static: bool,
    },
    /// A call of a project's method, which the receiver's class or any heir of it may override.
    Virtual {
        receiver: ClassId,
        method: MethodId,
    },
    /// The same for a library's method, of which no more is known.
    Named {
        receiver: Ty,
        name: &'a str,
        arity: usize,
    },
}

/// What stands around a use.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Within {
    pub repetition: bool,
    pub assertion: bool,
}

pub type Edges<'a> = Vec<(Vertex<'a>, Within)>;

pub struct Uses<'a> {
    index: &'a Index<'a>,
    suite: usize,
    meanings: Vec<OnceCell<Meanings<'a>>>,
    /// For each erased type, the project's classes that are of it.
    heirs: FxHashMap<Ty, Vec<ClassId>>,
}

impl<'a> Uses<'a> {
    pub fn new(index: &'a Index<'a>, suite: usize) -> Self {
        let mut heirs = FxHashMap::<_, Vec<_>>::default();
        for class in index.classes() {
            // A call on an `Object` could be on anything, which says nothing about any one class.
            let types = index.ancestors(class).iter().filter(|ty| !index.is(ty, "Object"));
            types.for_each(|ty| heirs.entry(erased(ty)).or_default().push(class));
        }
        Self { index, suite, meanings: index.units().iter().map(|_| OnceCell::new()).collect(), heirs }
    }

    pub fn of(&self, vertex: &Vertex<'a>) -> Edges<'a> {
        let index = self.index;
        let heirs = |ty: &Ty| self.heirs.get(ty).into_iter().flatten().copied();
        let run = |method| (Vertex::Method(method), Within::default());
        match *vertex {
            Vertex::Field(_) => Vec::new(),
            Vertex::Method(id) => self.method(id),
            Vertex::Initialisers { class, is_static } => self.initialisers(class, is_static),
            Vertex::Virtual { receiver, method } => {
                heirs(&Ty::Class(receiver, Vec::new())).map(|heir| run(index.dispatch(method, heir))).collect()
            }
            Vertex::Named { ref receiver, name, arity } => {
                let named = heirs(receiver).flat_map(|heir| index.methods_named(heir, name));
                named.filter(|&id| !index.is_jdk(id.class) && index.method(id).params.len() == arity).map(run).collect()
            }
        }
    }

    fn method(&self, id: MethodId) -> Edges<'a> {
        let (index, class, method) = (self.index, self.index.class(id.class), self.index.method(id));
        let body = method.body.map(|body| class.unit.node(body));
        let mut implied = Vec::new();
        let delegation = body.and_then(|body| body.child_of_kind(Kind::ExplicitConstructorInvocation));
        if method.is_constructor() && delegation.is_none_or(|call| call.child_of_kind(Kind::This).is_none()) {
            implied.push(Vertex::Initialisers { class: id.class, is_static: false });
            let parent = lineage(index, id.class).nth(1).filter(|_| delegation.is_none());
            let chosen = parent.and_then(|parent| index.choose(&index.methods_named(parent, CONSTRUCTOR), &[]));
            implied.extend(chosen.map(|it| Vertex::Method(it.method)));
        }
        let is_compact = body.and_then(Node::parent).is_some_and(|it| it.kind() == Kind::CompactConstructorDeclaration);
        if method.span.is_empty() || is_compact {
            let uses_all = class.decl.kind == TypeKind::Record
                && matches!(&*method.name, CONSTRUCTOR | "equals" | "hashCode" | "toString");
            let used = instance_fields(class.decl).filter(|it| uses_all || is_accessor(&method.name, &it.name));
            implied.extend(used.map(|it| field(id.class, it)));
        }
        self.code(id.class, body, implied)
    }

    fn initialisers(&self, id: ClassId, is_static: bool) -> Edges<'a> {
        let class = self.index.class(id);
        let fields = class.decl.fields.iter().filter(|it| it.modifiers.is_static == is_static && it.value.is_some());
        let values = fields.clone().filter_map(|it| it.value).map(|value| class.unit.node(value));
        let members = class.decl.node.into_iter().flat_map(|node| class.unit.node(node).list(Role::Body));
        let blocks = members.filter(|it| it.kind() == if is_static { Kind::StaticInitializer } else { Kind::Block });
        self.code(id, values.chain(blocks), fields.map(|it| field(id, it)).collect())
    }

    /// The uses in `nodes`, which belong to `class`, after the `implied` ones that have no source.
    fn code(&self, class: ClassId, nodes: impl IntoIterator<Item = Node<'a>>, implied: Vec<Vertex<'a>>) -> Edges<'a> {
        let file = self.index.class(class).file;
        let (meanings, may_assert) =
            (self.meanings[file].get_or_init(|| self.index.meanings(file)), self.is_test(class));
        let asserts = |node: Node| {
            let is_other = |id: MethodId| self.index.is_jdk(id.class) || !self.is_test(id.class);
            meanings.call(node).is_some_and(|call| junit::asserts(node, call) && !call.method.is_some_and(is_other))
        };
        let mut edges: Edges = implied.into_iter().map(|vertex| (vertex, Within::default())).collect();
        let mut pending: Vec<_> = nodes.into_iter().map(|node| (node, Within::default())).collect();
        while let Some((node, around)) = pending.pop() {
            let mut within = around;
            match node.kind() {
                Kind::ForStatement | Kind::WhileStatement | Kind::DoStatement => within.repetition = true,
                Kind::EnhancedForStatement => {
                    within.repetition = true;
                    let items = node.child(Role::Value).map(|items| meanings.ty(items));
                    edges.extend(items.into_iter().flat_map(|ty| self.iteration(ty)).map(|call| (call, within)));
                }
                Kind::AssertStatement => within.assertion |= may_assert,
                // The last call of a chain answers for all its links.
                Kind::MethodInvocation if may_assert && node.role() != Role::Object => {
                    within.assertion |= std::iter::successors(Some(node), |link| link.child(Role::Object)).any(asserts);
                }
                // A local class runs only where it is called.
                _ if meanings.class(node).is_some() => continue,
                _ => {}
            }
            edges.extend(meanings.field(node).map(|field| (Vertex::Field(field), within)));
            if let Some(call) = meanings.call(node) {
                // A helper that is named like an assertion may act too, so its body is read for its own.
                edges.extend(
                    self.callee(node, call).map(|callee| (callee, if asserts(node) { around } else { within })),
                );
                if within.assertion && junit::compares(call) && !call.params.contains(&Ty::Null) {
                    let compared = call.params.iter().filter(|ty| self.is_in_project(ty));
                    edges.extend(compared.map(|ty| (named(ty, "equals", 1), within)));
                }
            }
            pending.extend(node.children().map(|child| (child, within)));
        }
        edges
    }

    fn callee(&self, node: Node, call: &Call<'a>) -> Option<Vertex<'a>> {
        let is_fixed = call.is_static || call.name == CONSTRUCTOR || node.child_of_kind(Kind::Super).is_some();
        match (call.method.filter(|id| !self.index.is_jdk(id.class)), call.receiver.class()) {
            (Some(method), Some(receiver)) if !is_fixed && !self.index.method(method).modifiers.is_private => {
                Some(Vertex::Virtual { receiver, method })
            }
            (Some(method), _) => Some(Vertex::Method(method)),
            _ => (!is_fixed && call.anonymous.is_none()).then(|| named(&call.receiver, call.name, call.params.len())),
        }
    }

    /// The calls that `for (… : items)` makes, if the items are one of the project's own.
    fn iteration(&self, items: &Ty) -> Vec<Vertex<'a>> {
        if !self.is_in_project(items) {
            return Vec::new();
        }
        let iterator = self.index.jdk("Iterator");
        vec![named(items, "iterator", 0), named(&iterator, "hasNext", 0), named(&iterator, "next", 0)]
    }

    fn is_in_project(&self, ty: &Ty) -> bool {
        ty.class().is_some_and(|class| !self.index.is_jdk(class))
    }

    fn is_test(&self, class: ClassId) -> bool {
        let class = self.index.class(class);
        class.file == self.suite || junit::imports_a_library(class.unit)
    }
}

fn field(owner: ClassId, variable: &Variable) -> Vertex<'_> {
    Vertex::Field(Field { owner: Some(owner), name: &variable.name })
}

fn named<'a>(receiver: &Ty, name: &'a str, arity: usize) -> Vertex<'a> {
    Vertex::Named { receiver: erased(receiver), name, arity }
}

fn erased(ty: &Ty) -> Ty {
    ty.class().map_or_else(|| ty.upper().clone(), |class| Ty::Class(class, Vec::new()))
}

/// Whether a method that a record or Lombok generates is the one for this field.
fn is_accessor(method: &str, field: &str) -> bool {
    let mut subjects = ["get", "is", "set"].into_iter().filter_map(|verb| method.strip_prefix(verb));
    method == field || subjects.any(|rest| rest.eq_ignore_ascii_case(field))
}
