//! The assertions of AssertJ and Truth, which are chains of calls.

use super::assertion::Operand;
use super::scope::Value;
use super::{Tracer, library};
use crate::engine::java::ast::{Kind, Node, Role};
use crate::engine::java::types::Ty;
use crate::engine::java::typing::{is_dotted_name, is_function};

/// No real chain is longer, and the search for its start is repeated at every link.
const MAX_CHAIN: usize = 200;

impl<'a> Tracer<'a> {
    /// The links of the AssertJ or Truth chain that ends at `last`, first link first.
    pub(super) fn fluent_chain(&mut self, last: Node<'a>) -> Option<Vec<Node<'a>>> {
        let inner = |link: &Node<'a>| link.child(Role::Object).filter(|object| object.kind() == Kind::MethodInvocation);
        let links = || std::iter::successors(Some(last), inner).take(MAX_CHAIN);
        let root = links().last()?;
        let (name, object) = (root.name(), root.child(Role::Object));
        if name != "that" && !library::begins_chain(name, root.list(Role::Arguments).count()) {
            return None;
        }
        let receiver = match object {
            Some(object) if !is_dotted_name(object) => return None,
            _ => object.map(|object| self.expression(object)),
        };
        let is_production = match &receiver {
            Some(receiver) => receiver.class().is_some_and(|class| self.suite.is_production(class)),
            None => self.overloads_in_scope(name).1.iter().any(|id| self.suite.is_production(id.class)),
        };
        // `that` and `then` are common words; Mockito has a `then` too.
        let is_library = match (name, receiver.map(|receiver| receiver.ty)) {
            ("that" | "then", Some(ty)) => {
                matches!(ty, Ty::External(ty) if &*ty == "Expect" || ty.contains("Assertions"))
            }
            ("that" | "then", None) => self.frame.unit.static_sources(name).iter().any(|from| from.contains("assertj")),
            _ => true,
        };
        let mut chain: Vec<_> = links().collect();
        chain.reverse();
        let is_mockito = chain.iter().any(|link| link.name() == "should");
        (is_library && !is_production && !is_mockito && (chain.len() > 1 || library::expects_exception(name)))
            .then_some(chain)
    }

    pub(super) fn fluent_assertion(&mut self, last: Node<'a>, chain: &[Node<'a>]) -> Value {
        let (mut subject, mut throws) = (None::<Operand>, false);
        for (at, &link) in chain.iter().enumerate() {
            let (name, first) = (link.name(), self.calls.len());
            if link.list(Role::Arguments).any(is_function)
                && !library::expects_exception(name)
                && !library::describes(name)
                && let Some(subject) = &subject
            {
                let item = self.suite.index.element(&subject.value.ty);
                let item = Value {
                    ty: if item.is_known() { item } else { subject.value.ty.clone() },
                    exact: None,
                    ..subject.value.clone()
                };
                for function in link.list(Role::Arguments).filter(|&arg| is_function(arg)) {
                    let result = self.function(function, std::slice::from_ref(&item)).0;
                    self.check(&result, 0.8);
                }
                continue;
            }
            let mut operands = self.operands(link.list(Role::Arguments));
            if library::describes(name) {
                self.scaffolding(&operands);
            } else if library::expects_exception(name) {
                throws = true;
                if !self.expect_throw(first) {
                    operands.iter().for_each(|code| self.check(&code.value, 1.0));
                }
            } else if at == 0 || name == "that" {
                subject = operands.pop();
                subject.iter().for_each(|subject| self.check_actual(&subject.value));
            } else if let Some(subject) = subject.as_ref().filter(|_| !operands.is_empty()) {
                self.compare(link, subject, &operands);
            }
        }
        self.emit(last, chain[0].name(), throws);
        Value::default()
    }
}
