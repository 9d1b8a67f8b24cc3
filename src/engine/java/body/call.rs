//! Calls, `new`, lambdas and method references.

use super::Call;
use super::scope::Reader;
use crate::engine::java::ast::{Kind, Node, Role};
use crate::engine::java::index::MethodId;
use crate::engine::java::types::{Bindings, Ty};
use crate::engine::java::typing::{function_type, is_function, lambda_params};
use crate::engine::java::unit::{CONSTRUCTOR, TypeRef};

impl<'a> Reader<'_, 'a> {
    pub fn invocation(&mut self, node: Node<'a>) -> Ty {
        let (name, object) = (node.name(), node.child(Role::Object));
        self.optional(node.child_of_kind(Kind::TypeArguments));
        let (call, overloads) = match object.filter(|object| object.kind() != Kind::This) {
            Some(object) => {
                let (receiver, is_type) = self.operand(object);
                let overloads = self.overloads(&receiver, name);
                let is_static = is_type && node.child_of_kind(Kind::Super).is_none();
                (Call { name, receiver, is_static, ..Call::default() }, overloads)
            }
            None => {
                self.optional(object);
                self.in_scope(name, node.list(Role::Arguments).count())
            }
        };
        let written = call.anonymous.and_then(|method| self.unit.node(method).child(Role::Type));
        let copied = (name == "clone" && matches!(call.receiver, Ty::Array(_))).then(|| call.receiver.clone());
        let returns = self.complete(node, call, &overloads);
        written.map(|ty| self.resolve(&TypeRef::of(ty))).or(copied).unwrap_or(returns)
    }

    fn overloads(&self, receiver: &Ty, name: &str) -> Vec<MethodId> {
        let class = receiver.class().or_else(|| self.index.jdk("Object").class().filter(|_| name != CONSTRUCTOR));
        class.map(|class| self.index.methods_named(class, name)).unwrap_or_default()
    }

    /// What a bare name may call. The methods of a class around it hide static imports.
    fn in_scope(&self, name: &'a str, arity: usize) -> (Call<'a>, Vec<MethodId>) {
        let call = |receiver: &Ty| Call { name, receiver: receiver.clone(), ..Call::default() };
        for class in self.around.iter().rev() {
            let mut own = class.methods.get(name).into_iter().flatten();
            if let Some(method) = own.find(|method| method.list(Role::Parameters).count() == arity) {
                return (Call { anonymous: Some(method.id()), ..call(&class.this) }, Vec::new());
            }
            let overloads = self.overloads(&class.this, name);
            if !overloads.is_empty() {
                return (call(&class.this), overloads);
            }
        }
        let sources = self.unit.static_sources(name).into_iter().map(|source| self.index.qualified(source, self.unit));
        let sources: Vec<_> = sources.collect();
        let overloads = sources.iter().flat_map(|source| self.overloads(source, name)).collect();
        match sources.first() {
            Some(source) => (Call { is_static: true, ..call(source) }, overloads),
            None => (call(&self.this()), overloads),
        }
    }

    pub fn creation(&mut self, node: Node<'a>) -> Ty {
        let (written, body) = (node.child(Role::Type), node.child_of_kind(Kind::ClassBody));
        let mut ty = self.optional(written);
        // In `outer.new Inner()`, the name is looked up in the class of `outer`.
        for part in node.children().filter(|part| part.role() == Role::None && part.kind() != Kind::ClassBody) {
            let outer = self.read(part).class().zip(written);
            let inner = outer.and_then(|(outer, name)| self.index.member_type(outer, &TypeRef::of(name).name));
            ty = inner.map_or(ty, |class| Ty::Class(class, Vec::new()));
        }
        self.construct(node, &ty);
        body.into_iter().for_each(|body| self.anonymous_class(ty.clone(), body));
        ty
    }

    /// `this(…)` or `super(…)`.
    pub fn delegation(&mut self, node: Node<'a>) -> Ty {
        self.rest(node, &[Role::Constructor, Role::Arguments]);
        let ty = self.optional(node.child(Role::Constructor));
        self.construct(node, &ty);
        Ty::Unknown
    }

    fn construct(&mut self, node: Node<'a>, ty: &Ty) {
        let call = Call { name: CONSTRUCTOR, receiver: ty.clone(), ..Call::default() };
        self.complete(node, call, &self.overloads(ty, CONSTRUCTOR));
    }

    /// Reads the arguments, lambdas last, since their types depend on the method. Gives the result's type.
    fn complete(&mut self, node: Node<'a>, mut call: Call<'a>, overloads: &[MethodId]) -> Ty {
        let index = self.index;
        let read = |arg| if is_function(arg) { function_type(arg) } else { self.read(arg) };
        call.params = node.list(Role::Arguments).map(read).collect();
        let resolved = index.choose_anyway(overloads, &call.params);
        let declared = |at: usize| resolved.as_ref().and_then(|it| index.param_for(it, at)).unwrap_or(&Ty::Unknown);
        call.method = resolved.as_ref().map(|it| it.method);
        let mut bindings = call.method.map(|id| index.bindings(&call.receiver, id.class)).unwrap_or_default();
        call.params.iter().enumerate().for_each(|(at, arg)| index.infer(declared(at), arg, &mut bindings));
        for (at, arg) in node.list(Role::Arguments).enumerate().filter(|(_, arg)| is_function(*arg)) {
            self.function(arg, declared(at), &mut bindings);
        }
        self.record(node, call, &bindings)
    }

    fn record(&mut self, node: Node<'a>, mut call: Call<'a>, bindings: &Bindings) -> Ty {
        let (index, mut returns) = (self.index, Ty::Unknown);
        if let Some(id) = call.method {
            let signature = index.signature(id);
            returns = index.instantiate(&signature.returns, bindings);
            if !index.is_jdk(id.class) {
                call.params = signature.params.iter().map(|ty| index.instantiate(ty, bindings)).collect();
                call.is_static = false;
            }
            call.is_static |= index.method(id).modifiers.is_static;
        }
        self.found.calls.insert(node.id(), call);
        returns
    }

    /// Reads a lambda or a method reference that is passed as `target`, and learns from its result.
    pub fn function(&mut self, node: Node<'a>, target: &Ty, bindings: &mut Bindings) {
        let (takes, gives) = self.index.function_shape(target).unwrap_or_default();
        let params: Vec<_> = takes.iter().map(|ty| self.index.instantiate(ty, bindings)).collect();
        let result = match node.kind() {
            Kind::MethodReference => self.reference(node, &params),
            _ => self.scoped(|reader| reader.lambda(node, &params, &gives)),
        };
        self.index.infer(&gives, &result, bindings);
    }

    fn lambda(&mut self, node: Node<'a>, params: &[Ty], gives: &Ty) -> Ty {
        for (at, param) in lambda_params(node).enumerate() {
            match param.kind() {
                Kind::Identifier => self.declare(param.text(), params.get(at).cloned().unwrap_or_default()),
                _ => _ = self.read(param),
            }
        }
        let outer = std::mem::replace(&mut self.returns, (gives.clone(), Ty::Unknown));
        let value = node.child(Role::Body).map(|body| self.read_as(body, gives)).filter(Ty::is_known);
        let (_, returned) = std::mem::replace(&mut self.returns, outer);
        value.unwrap_or(returned)
    }

    fn reference(&mut self, node: Node<'a>, params: &[Ty]) -> Ty {
        let index = self.index;
        let (receiver, is_type) = node.children().next().map(|first| self.operand(first)).unwrap_or_default();
        let name = node.children().skip(1).find(|it| it.kind() == Kind::Identifier).map_or(CONSTRUCTOR, Node::text);
        let overloads = self.overloads(&receiver, name);
        let is_static = |id: &MethodId| index.method(*id).modifiers.is_static;
        let takes_receiver = is_type && name != CONSTRUCTOR && !overloads.iter().any(is_static);
        let args = params.get(usize::from(takes_receiver)..).unwrap_or_default();
        let method = index.choose_anyway(&overloads, args).map(|it| it.method).or(overloads.first().copied());
        let bindings = method.map(|id| index.bindings(&receiver, id.class)).unwrap_or_default();
        let call = Call { name, method, receiver: receiver.clone(), params: args.to_vec(), ..Call::default() };
        let returns = self.record(node, call, &bindings);
        if name == CONSTRUCTOR { receiver } else { returns }
    }
}
