//! Turns a draft into tests, by the four steps of CodaMOSA (Lemieux and others, 2023): nested expressions are given
//! statements of their own, what cannot be understood is dropped with what needs it, callables that the search did not
//! know are added, and other code is kept as uninterpreted statements.

mod values;
mod verbatim;

use super::reply::Draft;
use super::spell::{hole, marked};
use crate::engine::python::literal::unquoted;
use crate::engine::python::{is_name, normalised, parts, tests, tokens, walk};
use crate::engine::search::catalogue::{Addition, Role};
use crate::engine::search::hint::{ReadStatement, Reading};
use crate::engine::search::record::Dropped;
use std::collections::BTreeMap;
use tree_sitter::Node;
use verbatim::Meaning;

const DEEPEST: usize = 40;
const MOST_TESTS: usize = 20;
const NOT_KEPT: &str = "it would be an uninterpreted statement";

pub struct Flattener<'a> {
    module: &'a str,
    known: &'a Addition,
    names: &'a BTreeMap<String, String>,
    keeps_uninterpreted: bool,
    pub reading: Reading,
    /// Of the test that is being read.
    text: &'a str,
    scope: BTreeMap<&'a str, Meaning>,
    statements: Vec<ReadStatement>,
    depth: usize,
}

impl<'a> Flattener<'a> {
    pub fn new(
        module: &'a str,
        known: &'a Addition,
        names: &'a BTreeMap<String, String>,
        keeps_uninterpreted: bool,
    ) -> Self {
        let (reading, text, scope, statements, depth) = Default::default();
        Self { module, known, names, keeps_uninterpreted, reading, text, scope, statements, depth }
    }

    /// Each test begins with all that stands outside the tests, and their classes' set-up.
    pub fn read(&mut self, draft: &'a Draft) {
        let (root, text) = (draft.tree.root_node(), &*draft.text);
        self.reading.errors.extend_from_slice(&draft.dropped);
        for literal in tokens(root).filter(|it| it.kind() == "string").filter_map(|it| unquoted(&text[it.byte_range()]))
        {
            if !literal.is_empty() && self.reading.texts.iter().all(|it| **it != literal) {
                self.reading.texts.push(literal.into());
            }
        }
        let loose: Vec<_> = parts(root).into_iter().filter(|it| tests(*it, text).next().is_none()).collect();
        let is_set_up = |it: &Node| {
            it.child_by_field_name("name").is_some_and(|it| ["setUp", "setup_method"].contains(&&text[it.byte_range()]))
        };
        let set_up = walk(root, |_| true).filter(|it| it.kind() == "function_definition").filter(is_set_up);
        let set_up: Vec<_> = set_up.filter_map(|it| it.child_by_field_name("body")).collect();
        let mut bodies: Vec<_> = tests(root, text).map(|it| Some(it.1)).take(MOST_TESTS).collect();
        bodies.extend(bodies.is_empty().then_some(None));
        for body in bodies {
            (self.text, self.scope) = (text, BTreeMap::new());
            loose.iter().chain(&set_up).chain(&body).for_each(|&it| self.statement(it));
            self.reading.bodies.push(normalised(body.unwrap_or(root), text));
            self.reading.tests.push(std::mem::take(&mut self.statements));
        }
    }

    fn source(&self, node: Node) -> &'a str {
        &self.text[node.byte_range()]
    }

    fn meaning(&self, name: &str) -> Option<Meaning> {
        let (package, last) = (self.module.split('.').next(), self.module.rsplit('.').next());
        let global = match self.names.get(name) {
            Some(code) => Some(code.clone()),
            None if last == Some(name) => Some(marked(self.module, "")),
            None => (package == Some(name) || name == "pytest").then(|| marked(name, "")),
        };
        self.scope.get(name).cloned().or(global.map(Meaning::Global))
    }

    fn statement(&mut self, node: Node) {
        self.depth += 1;
        let done = if self.depth > DEEPEST { Err("it is nested too deeply".into()) } else { self.understand(node) };
        self.depth -= 1;
        if let Err(reason) = done {
            let list = if reason == NOT_KEPT { &mut self.reading.dropped } else { &mut self.reading.errors };
            let dropped = Dropped { code: self.text[node.byte_range()].into(), reason };
            list.extend((!list.contains(&dropped)).then_some(dropped));
        }
    }

    fn understand(&mut self, node: Node) -> Result<(), String> {
        let (inner, field) = (parts(node), |name| node.child_by_field_name(name));
        let expects_failure = || inner.first().is_some_and(|it| self.source(*it).to_lowercase().contains("raises"));
        match node.kind() {
            "block" | "expression_statement" => inner.into_iter().for_each(|it| self.statement(it)),
            "import_statement" | "import_from_statement" => self.import(node),
            "try_statement" => field("body").into_iter().for_each(|it| self.statement(it)),
            "with_statement" if expects_failure() => field("body").into_iter().for_each(|it| self.statement(it)),
            "assert_statement" | "return_statement" => inner.first().map_or(Ok(()), |&it| self.tested(it))?,
            "pass_statement" | "string" | "ellipsis" | "identifier" | "future_import_statement" => {}
            "if_statement" if field("condition").is_some_and(|it| self.source(it).contains("__name__")) => {}
            "assignment" => {
                field("left").zip(field("right")).map_or(Ok(()), |(left, right)| self.assign(node, left, right))?
            }
            "function_definition" | "class_definition" | "decorated_definition" => {
                let name =
                    field("definition").unwrap_or(node).child_by_field_name("name").map_or("", |it| self.source(it));
                // A model often writes the subject out again.
                if self.names.get(name).is_none_or(|it| it == name) {
                    let place = self.uninterpreted(node, Some(name))?;
                    self.scope.insert(name, Meaning::Value(place));
                }
            }
            kind if kind.ends_with("_statement") || kind == "augmented_assignment" => {
                _ = self.uninterpreted(node, Some(""))?
            }
            _ => self.tested(node)?,
        }
        Ok(())
    }

    /// A name that the subject has is taken from there, wherever the model imports it from.
    fn import(&mut self, node: Node) {
        let from = node.child_by_field_name("module_name").map(|it| self.source(it));
        for it in node.children_by_field_name("name", &mut node.walk()) {
            let alias = it.child_by_field_name("alias").map(|it| self.source(it));
            let name = self.source(it.child_by_field_name("name").unwrap_or(it));
            let first = name.split('.').next().unwrap_or(name);
            let code = match (from, self.names.get(name).filter(|it| *it != name)) {
                (Some(_), Some(own)) => own.clone(),
                (Some(from), _) if format!("{from}.{name}") == self.module => marked(self.module, ""),
                (Some(from), _) => marked(from, name),
                (None, _) => marked(if alias.is_some() { name } else { first }, ""),
            };
            self.scope.insert(alias.unwrap_or(first), Meaning::Global(code));
        }
    }

    fn assign(&mut self, whole: Node, left: Node, right: Node) -> Result<(), String> {
        let name = self.source(left);
        if left.kind() == "identifier" || name.strip_prefix("self.").is_some_and(is_name) {
            let place = self.value(right).inspect_err(|_| _ = self.scope.remove(name))?;
            self.scope.insert(name, Meaning::Value(place));
        } else if left.kind().contains("pattern") {
            let all = self.value(right)?;
            for (at, part) in parts(left).into_iter().enumerate().filter(|it| it.1.kind() == "identifier") {
                let place = self.unknown(format!("{}[{at}]", hole(0)), Role::Uninterpreted, vec![all])?;
                self.scope.insert(self.source(part), Meaning::Value(place));
            }
        } else {
            self.uninterpreted(whole, Some(""))?;
        }
        Ok(())
    }

    /// An assertion gives way to the expressions in it.
    fn tested(&mut self, node: Node) -> Result<(), String> {
        let callee = node.child_by_field_name("function").map_or("", |it| self.source(it));
        let is_check =
            ["print", "isinstance", "type", "pytest.approx"].contains(&callee) || callee.starts_with("self.assert");
        match node.kind() {
            "comparison_operator"
            | "boolean_operator"
            | "not_operator"
            | "parenthesized_expression"
            | "argument_list" => {
                let objects = parts(node).into_iter().filter(|it| matches!(self.scope.get(self.source(*it)), Some(&Meaning::Value(at)) if self.statements[at].callable.is_some()));
                // Comparing two objects runs their class's code.
                if node.kind() == "comparison_operator" && objects.count() > 1 && self.keeps_uninterpreted {
                    return self.uninterpreted(node, None).map(drop);
                }
                parts(node).into_iter().for_each(|it| self.statement(it));
            }
            "call" if is_check => node.child_by_field_name("arguments").into_iter().for_each(|it| self.statement(it)),
            _ if walk(node, |_| true)
                .any(|it| matches!(it.kind(), "call" | "attribute" | "subscript" | "identifier")) =>
            {
                _ = self.value(node)?
            }
            _ => {}
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests;
