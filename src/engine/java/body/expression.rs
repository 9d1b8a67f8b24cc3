//! The types of expressions other than calls, and of the names of types.

use super::scope::{Reader, with_brackets};
use crate::engine::java::ast::{Kind, Node, Role};
use crate::engine::java::declare::is_annotation;
use crate::engine::java::lexer::code_tokens;
use crate::engine::java::types::{ARGUMENT_DEPTH, Bindings, Prim, Ty};
use crate::engine::java::typing::{created_dimensions, is_dotted_name, is_spelled_as_type, operator};
use crate::engine::java::unit::TypeRef;

impl<'a> Reader<'_, 'a> {
    /// None if `node` is neither an expression nor a type.
    pub fn expression(&mut self, node: Node<'a>, target: &Ty) -> Option<Ty> {
        let index = self.index;
        Some(match node.kind() {
            Kind::Identifier | Kind::FieldAccess | Kind::This | Kind::Super => self.operand(node).0,
            Kind::MethodInvocation => self.invocation(node),
            Kind::ObjectCreationExpression => self.creation(node),
            Kind::ExplicitConstructorInvocation => self.delegation(node),
            Kind::LambdaExpression | Kind::MethodReference => {
                self.function(node, target, &mut Bindings::new());
                target.clone()
            }
            Kind::ParenthesizedExpression | Kind::UpdateExpression => self.read_as(node.children().next()?, target),
            Kind::UnaryExpression => index.unary(&self.optional(node.child(Role::Operand))),
            Kind::BinaryExpression => {
                let (left, right) = node.child(Role::Left).zip(node.child(Role::Right))?;
                index.binary(&operator(left, right), &self.read(left), &self.read(right))
            }
            Kind::AssignmentExpression => self.typed_by(node, Role::Left, Role::Right),
            Kind::CastExpression => self.typed_by(node, Role::Type, Role::Value),
            Kind::TernaryExpression => {
                let parts: Vec<_> = node.children().map(|part| self.read_as(part, target)).collect();
                parts.into_iter().skip(1).find(|ty| !matches!(ty, Ty::Null | Ty::Unknown)).unwrap_or_default()
            }
            Kind::InstanceofExpression => {
                self.rest(node, &[Role::Right]);
                let ty = self.optional(node.child(Role::Right));
                node.child(Role::Name).into_iter().for_each(|name| self.declare(name.text(), ty.clone()));
                Ty::Prim(Prim::Boolean)
            }
            Kind::ArrayAccess => {
                self.rest(node, &[Role::Array]);
                index.element(&self.optional(node.child(Role::Array)))
            }
            Kind::ArrayCreationExpression => {
                self.rest(node, &[Role::Type]);
                self.optional(node.child(Role::Type)).array(created_dimensions(node))
            }
            Kind::ClassLiteral => Ty::Class(index.jdk("Class").class()?, vec![self.optional(node.children().next())]),
            _ => return index.literal(node).or_else(|| self.spelled_type(node)),
        })
    }

    /// An expression with the type of its `typed` part, which is also the target of its `value`.
    fn typed_by(&mut self, node: Node<'a>, typed: Role, value: Role) -> Ty {
        self.rest(node, &[value]);
        let ty = node.child(typed).map(|part| self.found.ty(part).clone()).unwrap_or_default();
        node.child(value).into_iter().for_each(|value| _ = self.read_as(value, &ty));
        ty
    }

    fn spelled_type(&mut self, node: Node<'a>) -> Option<Ty> {
        let first = node.children().find(|part| !is_annotation(part) && part.kind() != Kind::Super);
        Some(match node.kind() {
            Kind::TypeIdentifier if node.text() == "var" => Ty::Unknown,
            Kind::TypeIdentifier | Kind::PrimitiveType | Kind::ScopedTypeIdentifier => {
                self.named(&TypeRef::of(node).name)
            }
            Kind::GenericType => {
                let written = node.child_of_kind(Kind::TypeArguments).into_iter().flat_map(Node::children);
                let args = written.map(|arg| self.read(arg).clipped(ARGUMENT_DEPTH)).collect();
                match self.optional(first) {
                    Ty::Class(class, _) => Ty::Class(class, args),
                    other => other,
                }
            }
            Kind::ArrayType => with_brackets(&self.optional(first), node),
            Kind::AnnotatedType | Kind::Wildcard | Kind::CatchType => {
                self.rest(node, &[]);
                first.map(|part| self.found.ty(part).clone()).unwrap_or_default()
            }
            Kind::Annotation | Kind::MarkerAnnotation => {
                self.rest(node, &[]);
                self.named(node.name())
            }
            _ => return None,
        })
    }

    fn named(&self, name: &str) -> Ty {
        match (self.resolve(&TypeRef::named(name)), name.split_once('.')) {
            // The outline of the JDK has `Map.Entry` under its simple name.
            (Ty::External(simple), Some((outer, _)))
                if self.resolve(&TypeRef::named(outer)).class().is_some_and(|it| self.index.is_jdk(it)) =>
            {
                self.index.jdk(&simple)
            }
            (ty, _) => ty,
        }
    }

    pub fn this(&self) -> Ty {
        self.around.last().map(|class| class.this.clone()).unwrap_or_default()
    }

    /// Reads what stands before a dot. Also tells whether it names a type and not a value.
    pub fn operand(&mut self, node: Node<'a>) -> (Ty, bool) {
        let (ty, is_type) = match node.kind() {
            Kind::This => (self.this(), false),
            Kind::Super => (self.superclass(), false),
            Kind::Identifier => match self.variable(node.text()) {
                Some((ty, field)) => {
                    self.found.fields.extend(field.map(|field| (node.id(), field)));
                    (ty, false)
                }
                None => self.type_name(node.text()),
            },
            Kind::FieldAccess => self.field_access(node),
            Kind::TypeIdentifier | Kind::ScopedTypeIdentifier | Kind::GenericType | Kind::ArrayType => {
                (self.read(node), true)
            }
            _ => (self.read(node), false),
        };
        self.found.types[node.id().0 as usize] = ty.clone();
        (ty, is_type)
    }

    fn superclass(&self) -> Ty {
        match self.around.last().filter(|class| class.is_indexed).and_then(|class| class.this.class()) {
            Some(class) => self.index.ancestors(class).get(1).cloned().unwrap_or_default(),
            None => self.this(),
        }
    }

    /// A name that is no variable. It may be a type, a package, or a library's constant.
    fn type_name(&self, name: &str) -> (Ty, bool) {
        let ty = self.named(name);
        if ty.class().is_some() || is_spelled_as_type(name) { (ty, true) } else { (Ty::Unknown, false) }
    }

    fn field_access(&mut self, node: Node<'a>) -> (Ty, bool) {
        let Some((object, name)) = node.child(Role::Object).zip(node.child(Role::Field)) else {
            return Default::default();
        };
        let (holder, is_type) = self.operand(object);
        let own = (object.kind() == Kind::This).then(|| self.unindexed_field(name.text())).flatten();
        if let Some((ty, field)) = own.or_else(|| self.member(&holder, name.text())) {
            self.found.fields.insert(node.id(), field);
            return (ty, false);
        }
        match holder {
            _ if name.kind() == Kind::This => {
                (holder.class().map_or(holder, |class| self.index.ancestors(class)[0].clone()), false)
            }
            Ty::Array(_) => (Ty::Prim(Prim::Int), false),
            _ if (is_type || !holder.is_known()) && is_dotted_name(node) => {
                self.type_name(&code_tokens(node.text()).map(|token| token.text).collect::<String>())
            }
            _ => Default::default(),
        }
    }
}
