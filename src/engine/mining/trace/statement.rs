//! Statements, and following the test into its helpers.

use super::scope::{Frame, Value};
use super::{Origin, Tracer};
use crate::engine::java::Span;
use crate::engine::java::ast::{Kind, Node, NodeId, Role};
use crate::engine::java::index::{ClassId, MethodId};
use crate::engine::java::unit::TypeRef;

const MAX_HELPER_DEPTH: usize = 5;
/// Reading one helper more often than this, for one test, seldom shows anything new.
const MAX_HELPER_VISITS: u32 = 8;

impl<'a> Tracer<'a> {
    /// Reads the body of `method` and gives what it returns.
    pub(super) fn run(&mut self, id: MethodId, this: Value, args: &[Value]) -> Option<Value> {
        let method = self.suite.index.method(id);
        let frame = Frame::new(self.suite.index, id.class, &method.type_params, this);
        let body = frame.unit.node(method.body?);
        let caller = std::mem::replace(&mut self.frame, frame);
        for (at, param) in method.params.iter().enumerate() {
            self.declare_parameter(param, args.get(at).cloned().unwrap_or_default());
        }
        self.statement(body);
        std::mem::replace(&mut self.frame, caller).returned
    }

    /// Reads a helper that is called at `site`. Also tells whether the helper asserts.
    pub(super) fn follow(&mut self, id: MethodId, this: Value, args: &[Value], site: Span) -> (Option<Value>, bool) {
        let (visits, asserts) = self.visits.get(&id).copied().unwrap_or_default();
        let recursive = self.helpers.iter().any(|&(open, _)| open == id);
        if visits >= MAX_HELPER_VISITS || recursive || !self.afford(self.suite.index.method(id).span) {
            return (None, asserts);
        }
        let checks = self.checks;
        self.helpers.push((id, site));
        let returned = self.run(id, this, args);
        self.helpers.pop();
        let asserts = self.checks > checks;
        self.visits.insert(id, (visits + 1, asserts));
        (returned, asserts)
    }

    fn afford(&mut self, code: Span) -> bool {
        let left = self.helper_budget.checked_sub((code.end - code.start) as usize);
        let affordable = left.filter(|_| self.helpers.len() < MAX_HELPER_DEPTH);
        affordable.map(|left| self.helper_budget = left).is_some()
    }

    /// Reads the initialiser of a field of test code, as set-up.
    pub(super) fn initialiser(&mut self, owner: ClassId, node: NodeId) -> Option<Value> {
        let frame = Frame::new(self.suite.index, owner, &[], Value::default());
        let node = frame.unit.node(node);
        if !self.afford(node.span()) {
            return None;
        }
        let caller = std::mem::replace(&mut self.frame, frame);
        let was_set_up = std::mem::replace(&mut self.in_set_up, true);
        // No method has this index; the entry only counts towards the depth.
        self.helpers.push((MethodId { class: owner, index: u32::MAX }, Span::default()));
        let value = self.expression(node);
        self.helpers.pop();
        (self.frame, self.in_set_up) = (caller, was_set_up);
        Some(value)
    }

    pub(super) fn origin(&self) -> Origin {
        match (self.in_set_up, self.helpers.is_empty()) {
            (true, _) => Origin::SetUp,
            (false, true) => Origin::Test,
            (false, false) => Origin::Helper,
        }
    }

    pub(super) fn statement(&mut self, node: Node<'a>) {
        match node.kind() {
            Kind::Block | Kind::ConstructorBody | Kind::ForStatement | Kind::SwitchBlock => {
                self.scoped(|tracer| node.children().for_each(|child| tracer.statement(child)));
            }
            Kind::ExpressionStatement => node.children().for_each(|child| _ = self.discarded(child)),
            Kind::LocalVariableDeclaration => {
                for declarator in node.children_of_kind(Kind::VariableDeclarator) {
                    self.local(node, declarator);
                }
            }
            Kind::Resource | Kind::FormalParameter => self.local(node, node),
            Kind::TypePattern => {
                if let (Some(ty), Some(name)) = (node.children().next(), node.children().nth(1)) {
                    self.declare(name.text(), &TypeRef::of(ty), Value::default());
                }
            }
            Kind::EnhancedForStatement => self.scoped(|tracer| {
                let items = tracer.optional(node.child(Role::Value));
                let item = tracer.derived(tracer.suite.index.element(&items.ty), [&items]);
                tracer.declare(node.name(), &TypeRef::declared(node, node), item);
                node.child(Role::Body).into_iter().for_each(|body| tracer.statement(body));
            }),
            Kind::TryStatement => self.scoped(|tracer| tracer.try_statement(node)),
            Kind::ReturnStatement => {
                let value = self.optional(node.children().next());
                if self.frame.returned.as_ref().is_none_or(|earlier| earlier.source.is_none()) {
                    self.frame.returned = Some(value);
                }
            }
            Kind::AssertStatement => self.assert_statement(node),
            Kind::ExplicitConstructorInvocation => self.frame.returned = Some(self.delegation(node)),
            // A method of an anonymous class.
            Kind::MethodDeclaration => self.scoped(|tracer| {
                let returned = tracer.frame.returned.take();
                node.list(Role::Parameters).chain(node.child(Role::Body)).for_each(|part| tracer.statement(part));
                tracer.frame.returned = returned;
            }),
            Kind::FieldDeclaration
            | Kind::ClassDeclaration
            | Kind::RecordDeclaration
            | Kind::EnumDeclaration
            | Kind::InterfaceDeclaration
            | Kind::BreakStatement
            | Kind::ContinueStatement
            | Kind::Modifiers => {}
            Kind::IfStatement
            | Kind::ThrowStatement
            | Kind::SwitchBlockStatementGroup
            | Kind::WhileStatement
            | Kind::DoStatement
            | Kind::SwitchLabel
            | Kind::SwitchRule
            | Kind::SynchronizedStatement
            | Kind::LabeledStatement
            | Kind::YieldStatement
            | Kind::StaticInitializer
            | Kind::ClassBody
            | Kind::Error
            | Kind::Other => node.children().for_each(|child| self.statement(child)),
            _ => _ = self.expression(node),
        }
    }

    fn local(&mut self, declaration: Node<'a>, declarator: Node<'a>) {
        let value = self.optional(declarator.child(Role::Value));
        self.declare(declarator.name(), &TypeRef::declared(declaration, declarator), value);
    }

    /// A caught exception is taken to come from the last call in the `try`.
    fn try_statement(&mut self, node: Node<'a>) {
        let (first, mut thrower) = (self.calls.len(), None);
        for part in node.children() {
            if part.kind() != Kind::CatchClause {
                self.statement(part);
                thrower = self.last_call(first).map(|at| self.calls[at].result_node);
                continue;
            }
            self.scoped(|tracer| {
                if let Some(param) = part.child_of_kind(Kind::CatchFormalParameter) {
                    let ty = param.child_of_kind(Kind::CatchType).map(TypeRef::of).unwrap_or_default();
                    tracer.declare(param.name(), &ty, Value { source: thrower, ..Value::default() });
                }
                part.child(Role::Body).into_iter().for_each(|body| tracer.statement(body));
            });
        }
    }
}
