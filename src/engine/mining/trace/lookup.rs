//! Which method a call means.

use super::Tracer;
use super::call::Site;
use super::scope::Value;
use crate::engine::java::index::{ClassId, MethodId};
use crate::engine::java::overload::Resolved;
use crate::engine::java::types::Ty;

impl Tracer<'_> {
    pub(super) fn overloads_on(&self, receiver: &Value, name: &str) -> Vec<MethodId> {
        let on = |class: Option<ClassId>| class.map(|class| self.suite.index.methods_named(class, name));
        let declared = on(receiver.ty.class()).filter(|found| !found.is_empty());
        let mut found = declared.or_else(|| on(receiver.exact)).unwrap_or_default();
        found.retain(|&id| self.is_visible(id));
        found
    }

    fn is_visible(&self, id: MethodId) -> bool {
        !self.suite.index.method(id).modifiers.is_private || self.suite.is_test_code(id.class)
    }

    /// The methods that a bare name may call. Those of an enclosing class hide static imports.
    pub(super) fn overloads_in_scope(&self, name: &str) -> (Value, Vec<MethodId>) {
        let (index, unit) = (self.suite.index, self.frame.unit);
        for class in index.enclosing(self.frame.class) {
            let found = index.methods_named(class, name);
            if !found.is_empty() {
                let this = if class == self.frame.class { self.frame.this.clone() } else { Value::default() };
                return (Value { ty: Ty::Class(class, Vec::new()), ..this }, found);
            }
        }
        let sources = unit.static_sources(name).into_iter().filter_map(|source| index.qualified(source, unit).class());
        let imported = sources.flat_map(|class| index.methods_named(class, name));
        let usable = imported.filter(|&id| index.method(id).modifiers.is_static && self.is_visible(id));
        (Value { is_type: true, ..Value::default() }, usable.collect())
    }

    pub(super) fn takes(&self, id: MethodId, count: usize) -> bool {
        let method = self.suite.index.method(id);
        method.params.len() == count || (method.varargs && count + 1 >= method.params.len())
    }

    pub(super) fn choose(&self, overloads: &[MethodId], args: &[Value]) -> Option<Resolved> {
        let types: Vec<_> = args.iter().map(|arg| arg.ty.clone()).collect();
        self.suite.index.choose_anyway(overloads, &types)
    }

    /// The project's method that a call ends in, if any.
    pub(super) fn in_project(&self, resolved: Option<Resolved>, site: &Site) -> Option<Resolved> {
        let index = self.suite.index;
        let owner = resolved.as_ref().map(|call| call.method.class);
        if owner.is_some_and(|class| !index.is_jdk(class)) {
            return resolved;
        }
        // A library's convenience overloads end in the one that a subclass implements, as
        // `Writer.write(String)` does in `write(char[], int, int)`.
        let class = site.receiver.class().filter(|&class| !index.is_jdk(class))?;
        let mut own = index.methods_named(class, site.name);
        own.retain(|&id| !index.is_jdk(id.class) && self.is_visible(id));
        self.choose(&own, &site.args).or_else(|| {
            let widest = own.into_iter().max_by_key(|&id| index.method(id).params.len())?;
            (owner != index.jdk("Object").class()).then(|| Resolved::only(widest))
        })
    }

    /// The method that runs. Behind an abstract one is the class under test, if that fits the
    /// receiver, or else the only implementation that there is.
    pub(super) fn target(&self, declared: MethodId, receiver: &Value) -> MethodId {
        let index = self.suite.index;
        let Some(class) = receiver.class() else { return declared };
        let method = index.dispatch(declared, class);
        if !index.method(method).is_abstract() || !self.suite.is_production(class) {
            return method;
        }
        let of_subject = self.subject.filter(|&it| index.descends(it, class)).map(|it| index.dispatch(method, it));
        of_subject
            .filter(|&found| !index.method(found).is_abstract())
            .or_else(|| index.sole_implementation(method, class, |heir| self.suite.is_production(heir)))
            .unwrap_or(method)
    }
}
