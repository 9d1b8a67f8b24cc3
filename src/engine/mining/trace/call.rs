//! Reads calls, `new` and method references, and types their results.

use super::scope::Value;
use super::{Tracer, library};
use crate::engine::java::Span;
use crate::engine::java::ast::{Kind, Node, Role};
use crate::engine::java::index::MethodId;
use crate::engine::java::overload::Resolved;
use crate::engine::java::types::{Bindings, Ty};
use crate::engine::java::typing::{function_type, is_function};
use crate::engine::java::unit::{CONSTRUCTOR, TypeRef};

/// A call whose receiver and arguments have been read.
pub(super) struct Site<'a> {
    pub name: &'a str,
    pub span: Span,
    pub receiver: Value,
    pub args: Vec<Value>,
    pub discarded: bool,
}

impl<'a> Tracer<'a> {
    pub(super) fn invocation(&mut self, node: Node<'a>, discarded: bool) -> Value {
        if let Some(chain) = self.fluent_chain(node) {
            return self.fluent_assertion(node, &chain);
        }
        let (name, object) = (node.name(), node.child(Role::Object));
        let (receiver, overloads) = match object {
            Some(object) => {
                let receiver = if discarded { self.discarded(object) } else { self.expression(object) };
                let overloads = self.overloads_on(&receiver, name);
                (receiver, overloads)
            }
            None => self.overloads_in_scope(name),
        };
        let arg_nodes: Vec<_> = node.list(Role::Arguments).collect();
        let arity_fits = |&id: &MethodId| self.takes(id, arg_nodes.len());
        if !overloads.iter().any(arity_fits) && library::is_assertion(name, object.map(|_| &receiver), arg_nodes.len())
        {
            return self.plain_assertion(node, &arg_nodes);
        }

        let first = self.calls.len();
        let args = self.arguments(&arg_nodes);
        let span = node.child(Role::Name).map_or(node.span(), Node::span);
        let mut site = Site { name, span, receiver, args, discarded };
        let resolved = self.choose(&overloads, &site.args);
        let returns = self.complete(&mut site, resolved.as_ref(), &arg_nodes);
        if site.receiver.is_mock {
            self.mock_calls += 1;
            return Value { is_mock: true, ..Value::of(returns) };
        }
        match self.in_project(resolved, &site) {
            Some(resolved) => self.project_call(node, site, resolved, returns),
            None => self.library_call(node, &site, returns, first),
        }
    }

    /// Reads the arguments, apart from lambdas, whose parameter types depend on the method.
    fn arguments(&mut self, nodes: &[Node<'a>]) -> Vec<Value> {
        let read =
            |&node: &Node<'a>| if is_function(node) { Value::of(function_type(node)) } else { self.expression(node) };
        nodes.iter().map(read).collect()
    }

    /// Reads the lambdas among the arguments, and infers the type of the result.
    fn complete(&mut self, site: &mut Site<'a>, resolved: Option<&Resolved>, nodes: &[Node<'a>]) -> Ty {
        let index = self.suite.index;
        let mut bindings =
            resolved.map(|call| index.bindings(&site.receiver.ty, call.method.class)).unwrap_or_default();
        let declared = |at: usize| index.param_for(resolved?, at);
        for (at, arg) in site.args.iter().enumerate() {
            declared(at).into_iter().for_each(|param| index.infer(param, &arg.ty, &mut bindings));
        }
        for (at, &node) in nodes.iter().enumerate().filter(|(_, node)| is_function(**node)) {
            site.args[at] = self.function_argument(node, declared(at), &site.receiver, &mut bindings);
        }
        resolved.map(|call| index.instantiate(&index.signature(call.method).returns, &bindings)).unwrap_or_default()
    }

    fn function_argument(
        &mut self,
        node: Node<'a>,
        param: Option<&Ty>,
        receiver: &Value,
        bindings: &mut Bindings,
    ) -> Value {
        let index = self.suite.index;
        let Some((takes, gives)) = param.and_then(|ty| index.function_shape(ty)) else {
            return self.function(node, &[]).0;
        };
        let types = takes.iter().map(|ty| index.instantiate(ty, bindings));
        let params: Vec<_> = types.map(|ty| Value { source: receiver.source, ..Value::of(ty) }).collect();
        let (function, result) = self.function(node, &params);
        index.infer(&gives, &result, bindings);
        function
    }

    fn project_call(&mut self, node: Node<'a>, site: Site<'a>, resolved: Resolved, returns: Ty) -> Value {
        let method = self.target(resolved.method, &site.receiver);
        if self.suite.is_production(method.class) {
            return self.production_call(&site, method, resolved, returns);
        }
        let (returned, asserts) = self.follow(method, site.receiver.clone(), &site.args, site.span);
        if site.discarded && (asserts || site.name.starts_with("assert")) {
            if !asserts {
                site.args.iter().for_each(|arg| self.check(arg, 0.9));
            }
            self.helper_assertion(node);
        }
        match returned {
            Some(value) if value.source.is_some() || value.ty.is_known() => {
                self.stored(if returns.is_known() { returns } else { value.ty.clone() }, value)
            }
            _ => self.derived(returns, site.args.iter().chain([&site.receiver])),
        }
    }

    pub(super) fn creation(&mut self, node: Node<'a>) -> Value {
        let type_node = node.child(Role::Type);
        let name = type_node.map(TypeRef::of).unwrap_or_default();
        // In `outer.new Inner()`, the name is looked up in the class of `outer`.
        let outer =
            node.children().next().filter(|first| first.role() == Role::None && first.kind() != Kind::ClassBody);
        let inner = self.optional(outer).class().and_then(|outer| self.suite.index.member_type(outer, &name.name));
        let ty = inner.map_or_else(|| self.resolve(&name), |class| Ty::Class(class, Vec::new()));
        let value = self.construct(node, ty, type_node.map_or(node.span(), Node::span));
        if let Some(body) = node.child_of_kind(Kind::ClassBody) {
            self.statement(body);
        }
        value
    }

    /// `super(…)` or `this(…)` in a constructor of test code.
    pub(super) fn delegation(&mut self, node: Node<'a>) -> Value {
        let target = self.optional(node.child(Role::Constructor));
        self.construct(node, target.ty, node.span())
    }

    fn construct(&mut self, node: Node<'a>, ty: Ty, span: Span) -> Value {
        let arg_nodes: Vec<_> = node.list(Role::Arguments).collect();
        let (receiver, args) = (Value { is_type: true, ..Value::of(ty.clone()) }, self.arguments(&arg_nodes));
        let mut site = Site { name: CONSTRUCTOR, span, receiver, args, discarded: false };
        let resolved = self.choose(&self.overloads_on(&site.receiver, CONSTRUCTOR), &site.args);
        self.complete(&mut site, resolved.as_ref(), &arg_nodes);
        let object = Some(self.flow.object(site.args.iter().filter_map(|arg| arg.object)));
        let source = match resolved {
            Some(resolved) if self.suite.is_production(resolved.method.class) => {
                self.production_call(&site, resolved.method, resolved, ty.clone()).source
            }
            Some(resolved) if self.suite.is_test_code(resolved.method.class) => {
                let this = Value { object, ..Value::of(ty.clone()) };
                self.follow(resolved.method, this, &site.args, span).0.and_then(|value| value.source)
            }
            _ => None,
        };
        let source = source.or_else(|| self.derived(Ty::Unknown, &site.args).source);
        Value { source, object, ..Value::of(ty) }
    }

    /// `Type::method`, `value::method` or `Type::new`, as if called with `params`.
    pub(super) fn reference(&mut self, node: Node<'a>, params: &[Value]) -> Value {
        let mut receiver = self.optional(node.children().next());
        let name_node = node.children().skip(1).find(|part| part.kind() == Kind::Identifier);
        let name = name_node.map_or(CONSTRUCTOR, Node::text);
        let overloads = self.overloads_on(&receiver, name);
        let index = self.suite.index;
        let mut args = params;
        if receiver.is_type && name != CONSTRUCTOR && !overloads.iter().any(|&id| index.method(id).modifiers.is_static)
        {
            let (instance, rest) =
                params.split_first().map_or((Value::default(), params), |(it, rest)| (it.clone(), rest));
            (receiver, args) = (Value { ty: receiver.ty, ..instance }, rest);
        }
        // Without the interface that it is passed as, a reference does not tell its arguments.
        let fewest = overloads.iter().map(|&id| index.method(id).params.len()).min().unwrap_or(0);
        let resolved =
            self.choose(&overloads, args).or_else(|| self.choose(&overloads, &vec![Value::default(); fewest]));
        let Some(resolved) = resolved.filter(|call| !receiver.is_mock && !index.is_jdk(call.method.class)) else {
            return self.derived(Ty::Unknown, [&receiver]);
        };
        let returns = match name_node {
            Some(_) => index.instantiate(&index.signature(resolved.method).returns, &Bindings::new()),
            None => receiver.ty.clone(),
        };
        let site =
            Site { name, span: name_node.unwrap_or(node).span(), receiver, args: args.to_vec(), discarded: false };
        self.project_call(node, site, resolved, returns)
    }
}
