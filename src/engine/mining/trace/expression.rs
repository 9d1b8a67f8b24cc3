//! The type and the sources of every expression other than a call.

use super::Tracer;
use super::scope::Value;
use crate::engine::java::ast::{Kind, Node, Role};
use crate::engine::java::lexer::code_tokens;
use crate::engine::java::types::{Prim, Ty};
use crate::engine::java::typing::{
    created_dimensions, function_type, is_dotted_name, is_spelled_as_type, lambda_params, operator,
};
use crate::engine::java::unit::TypeRef;

impl<'a> Tracer<'a> {
    pub(super) fn optional(&mut self, node: Option<Node<'a>>) -> Value {
        node.map(|node| self.expression(node)).unwrap_or_default()
    }

    /// An expression whose value nobody uses, so that it is there for its effect.
    pub(super) fn discarded(&mut self, node: Node<'a>) -> Value {
        match node.kind() {
            Kind::MethodInvocation => self.invocation(node, true),
            _ => self.expression(node),
        }
    }

    pub(super) fn expression(&mut self, node: Node<'a>) -> Value {
        let index = self.suite.index;
        if let Some(ty) = index.literal(node) {
            return Value::of(ty);
        }
        match node.kind() {
            Kind::ClassLiteral => {
                let of = node.children().map(|ty| self.resolve(&TypeRef::of(ty))).collect();
                Value::of(index.jdk("Class").class().map_or(Ty::Unknown, |class| Ty::Class(class, of)))
            }
            Kind::Identifier => self.variable(node.text()).unwrap_or_else(|| self.type_name(node.text())),
            Kind::This => Value { ty: Ty::Class(self.frame.class, Vec::new()), ..self.frame.this.clone() },
            Kind::Super => {
                let ty = index.ancestors(self.frame.class).get(1).cloned().unwrap_or_default();
                Value { ty, exact: None, ..self.frame.this.clone() }
            }
            Kind::FieldAccess => self.field_access(node),
            Kind::MethodInvocation => self.invocation(node, false),
            Kind::ObjectCreationExpression => self.creation(node),
            Kind::LambdaExpression | Kind::MethodReference => self.function(node, &[]).0,
            Kind::ParenthesizedExpression | Kind::UpdateExpression => self.optional(node.children().next()),
            Kind::CastExpression => {
                let value = self.optional(node.child(Role::Value));
                self.stored(self.resolve(&TypeRef::declared(node, node)), value)
            }
            Kind::AssignmentExpression => self.assignment(node),
            Kind::BinaryExpression => self.binary(node),
            Kind::UnaryExpression => {
                let value = self.optional(node.child(Role::Operand));
                Value { ty: index.unary(&value.ty), ..value }
            }
            Kind::InstanceofExpression => {
                let value = self.optional(node.child(Role::Left));
                match node.child(Role::Right).zip(node.child(Role::Name)) {
                    Some((ty, name)) => self.declare(name.text(), &TypeRef::of(ty), value.clone()),
                    None => node.children().skip(1).for_each(|pattern| self.statement(pattern)),
                }
                self.derived(Ty::Prim(Prim::Boolean), [&value])
            }
            Kind::TernaryExpression => {
                let parts = self.parts(node);
                let ty = parts.iter().skip(1).map(|part| &part.ty).find(|ty| **ty != Ty::Null);
                self.derived(ty.cloned().unwrap_or_default(), &parts)
            }
            Kind::ArrayAccess => {
                let parts = self.parts(node);
                let array = parts.first().cloned().unwrap_or_default();
                Value { ty: index.element(&array.ty), exact: None, ..array }
            }
            Kind::ArrayCreationExpression => {
                let element = self.resolve(&node.child(Role::Type).map(TypeRef::of).unwrap_or_default());
                let ty = element.array(created_dimensions(node));
                let parts = self.parts(node);
                self.derived(ty, &parts)
            }
            Kind::SwitchExpression => {
                node.children().for_each(|part| self.statement(part));
                Value::default()
            }
            Kind::GenericType | Kind::TypeIdentifier | Kind::ScopedTypeIdentifier | Kind::ArrayType => {
                Value { is_type: true, ..Value::of(self.resolve(&TypeRef::of(node))) }
            }
            _ => {
                let parts = self.parts(node);
                self.derived(Ty::Unknown, &parts)
            }
        }
    }

    fn parts(&mut self, node: Node<'a>) -> Vec<Value> {
        node.children().map(|part| self.expression(part)).collect()
    }

    /// A name that is no variable. It may be a type, a package, or a library's constant.
    fn type_name(&self, name: &str) -> Value {
        let ty = self.resolve(&TypeRef::named(name));
        if ty.class().is_some() || is_spelled_as_type(name) {
            Value { is_type: true, ..Value::of(ty) }
        } else {
            Value::default()
        }
    }

    fn field_access(&mut self, node: Node<'a>) -> Value {
        let holder = self.optional(node.child(Role::Object));
        let name = node.child(Role::Field).map_or("", Node::text);
        if let Some(value) = self.field(&holder, name) {
            return value;
        }
        match holder.ty {
            _ if name == "this" => Value::of(holder.ty),
            Ty::Array(_) => self.derived(Ty::Prim(Prim::Int), [&holder]),
            _ if is_dotted_name(node) && (holder.is_type || !holder.ty.is_known()) && holder.source.is_none() => {
                self.type_name(&code_tokens(node.text()).map(|token| token.text).collect::<String>())
            }
            _ => self.derived(Ty::Unknown, [&holder]),
        }
    }

    fn assignment(&mut self, node: Node<'a>) -> Value {
        let Some((left, right)) = node.child(Role::Left).zip(node.child(Role::Right)) else {
            return Value::default();
        };
        let mut value = self.expression(right);
        if operator(left, right) != "=" && is_dotted_name(left) {
            let old = self.expression(left);
            value = self.derived(old.ty.clone(), [&old, &value]);
        }
        if left.kind() == Kind::Identifier {
            self.assign_variable(left.text(), value.clone());
            return value;
        }
        let holder = self.optional(left.children().next());
        if let Some(field) = left.child(Role::Field) {
            self.assign_field(&holder, field.text(), value.clone());
        }
        if let Some((object, source)) = holder.object.zip(value.source) {
            self.flow.change(object, source, 0.8);
        }
        value
    }

    fn binary(&mut self, node: Node<'a>) -> Value {
        let Some((left, right)) = node.child(Role::Left).zip(node.child(Role::Right)) else {
            return Value::default();
        };
        let (a, b) = (self.expression(left), self.expression(right));
        let ty = self.suite.index.binary(&operator(left, right), &a.ty, &b.ty);
        self.derived(ty, [&a, &b])
    }

    /// Reads a lambda or a method reference as if it were called here with `params`. Gives the
    /// function, whose source is the last thing it does, and the type of its result.
    pub(super) fn function(&mut self, node: Node<'a>, params: &[Value]) -> (Value, Ty) {
        let first = self.calls.len();
        let result = if node.kind() == Kind::MethodReference {
            self.reference(node, params)
        } else {
            self.scoped(|tracer| tracer.lambda(node, params))
        };
        let source = result.source.or(self.last_call(first).map(|at| self.calls[at].result_node));
        (Value { source, ..Value::of(function_type(node)) }, result.ty)
    }

    fn lambda(&mut self, node: Node<'a>, params: &[Value]) -> Value {
        for (at, param) in lambda_params(node).enumerate() {
            let name = if param.kind() == Kind::Identifier { param.text() } else { param.name() };
            self.declare(name, &TypeRef::declared(param, param), params.get(at).cloned().unwrap_or_default());
        }
        match node.child(Role::Body) {
            Some(block) if block.kind() == Kind::Block => {
                let outer = self.frame.returned.take();
                self.statement(block);
                std::mem::replace(&mut self.frame.returned, outer).unwrap_or_default()
            }
            body => self.optional(body),
        }
    }
}
