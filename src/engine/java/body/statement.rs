//! Declarations and statements, which open scopes and declare names.

use super::scope::{Reader, with_brackets};
use crate::engine::java::ast::{Kind, Node, Role};
use crate::engine::java::types::Ty;
use crate::engine::java::typing::supertypes;

impl<'a> Reader<'_, 'a> {
    /// Reads any node, and gives its type if it has one.
    pub fn read(&mut self, node: Node<'a>) -> Ty {
        self.read_as(node, &Ty::Unknown)
    }

    /// `target` is the type that the place asks for, from which a lambda's parameters get theirs.
    pub fn read_as(&mut self, node: Node<'a>, target: &Ty) -> Ty {
        let ty = self.expression(node, target).unwrap_or_else(|| {
            self.statement(node);
            Ty::Unknown
        });
        self.found.types[node.id().0 as usize] = ty.clone();
        ty
    }

    pub fn optional(&mut self, node: Option<Node<'a>>) -> Ty {
        node.map(|node| self.read(node)).unwrap_or_default()
    }

    /// Reads the children, apart from those in the roles that are `done`.
    pub fn rest(&mut self, node: Node<'a>, done: &[Role]) {
        let is_label = |part: &Node| matches!(part.role(), Role::Name | Role::Key);
        node.children().filter(|part| !is_label(part) && !done.contains(&part.role())).for_each(|it| _ = self.read(it));
    }

    fn statement(&mut self, node: Node<'a>) {
        match node.kind() {
            kind if kind.declares_type() => self.scoped(|reader| reader.type_declaration(node)),
            kind if kind.declares_method() => self.scoped(|reader| reader.method(node)),
            Kind::Block
            | Kind::ConstructorBody
            | Kind::ForStatement
            | Kind::SwitchBlock
            | Kind::SwitchRule
            | Kind::TryStatement
            | Kind::CatchClause => self.scoped(|reader| reader.rest(node, &[])),
            Kind::LocalVariableDeclaration | Kind::FieldDeclaration => self.variables(node),
            Kind::Resource | Kind::FormalParameter if node.child(Role::Type).is_some() => self.variables(node),
            Kind::SpreadParameter | Kind::CatchFormalParameter | Kind::TypePattern => self.parameter(node),
            Kind::EnhancedForStatement => self.scoped(|reader| {
                reader.rest(node, &[Role::Body]);
                let part = |role| node.child(role).map_or(&Ty::Unknown, |part| reader.found.ty(part));
                let (declared, item) = (part(Role::Type), reader.index.element(part(Role::Value)));
                let ty = if declared.is_known() { with_brackets(declared, node) } else { item };
                reader.declare(node.name(), ty);
                reader.optional(node.child(Role::Body));
            }),
            Kind::EnumConstant => {
                self.rest(node, &[Role::Body]);
                node.child(Role::Body).into_iter().for_each(|body| self.anonymous_class(self.this(), body));
            }
            Kind::ReturnStatement => {
                let target = self.returns.0.clone();
                let given = node.children().next().map(|value| self.read_as(value, &target));
                if matches!(self.returns.1, Ty::Unknown | Ty::Null) {
                    self.returns.1 = given.unwrap_or_default();
                }
            }
            Kind::LabeledStatement => node.children().skip(1).for_each(|part| _ = self.read(part)),
            Kind::PackageDeclaration | Kind::ImportDeclaration | Kind::BreakStatement | Kind::ContinueStatement => {}
            _ => self.rest(node, &[]),
        }
    }

    fn type_declaration(&mut self, node: Node<'a>) {
        match (self.found.class(node), node.child(Role::Body)) {
            (Some(class), _) => self.enter(class),
            (None, Some(body)) => {
                self.declare_type_params(node);
                let superclass =
                    self.optional(node.child_of_kind(Kind::Superclass).and_then(|it| it.children().next()));
                self.enter_unindexed(superclass, body);
            }
            (None, None) => {}
        }
        // A record's components are its fields, and no locals of its methods.
        self.scoped(|reader| reader.rest(node, &[Role::Body]));
        // Its own member types are not in scope in its `extends` and `implements`, which the index has resolved.
        let written: Vec<_> = supertypes(node).collect();
        let resolved = self.found.class(node).map_or(&[][..], |class| self.index.supers(class));
        for (part, ty) in written.iter().rev().zip(resolved.iter().rev()) {
            self.found.types[part.id().0 as usize] = ty.clone();
        }
        self.optional(node.child(Role::Body));
    }

    pub fn anonymous_class(&mut self, supertype: Ty, body: Node<'a>) {
        self.scoped(|reader| {
            reader.enter_unindexed(supertype, body);
            reader.read(body);
        });
    }

    fn method(&mut self, node: Node<'a>) {
        self.declare_type_params(node);
        let returns = self.optional(node.child(Role::Type));
        let outer = std::mem::replace(&mut self.returns, (returns, Ty::Unknown));
        self.rest(node, &[Role::Type]);
        self.returns = outer;
    }

    fn variables(&mut self, node: Node<'a>) {
        self.optional(node.child_of_kind(Kind::Modifiers));
        let declared = self.optional(node.child(Role::Type));
        for declarator in node.children_of_kind(Kind::VariableDeclarator).chain(node.child(Role::Name).map(|_| node)) {
            let ty = with_brackets(&declared, declarator);
            let value = declarator.child(Role::Value).map(|value| self.read_as(value, &ty));
            if node.kind() != Kind::FieldDeclaration {
                self.declare(declarator.name(), if ty.is_known() { ty } else { value.unwrap_or_default() });
            }
        }
    }

    /// A type and then a name, neither of which has a role in the grammar.
    fn parameter(&mut self, node: Node<'a>) {
        let mut parts = node.children().filter(|part| part.kind() != Kind::Modifiers);
        let ty = self.optional(parts.next());
        self.optional(node.child_of_kind(Kind::Modifiers));
        match parts.find(|part| matches!(part.kind(), Kind::Identifier | Kind::VariableDeclarator)) {
            Some(name) if name.kind() == Kind::Identifier => self.declare(name.text(), ty),
            Some(declarator) => self.declare(declarator.name(), ty.array(1)),
            None => {}
        }
    }
}
