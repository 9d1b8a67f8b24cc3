//! Gives each expression a statement: a literal, a collection, a known call, a new one, or uninterpreted code.

use super::verbatim::{Meaning, verbatim};
use super::{DEEPEST, Flattener, NOT_KEPT};
use crate::engine::python::literal::unquoted;
use crate::engine::python::{is_name, parts};
use crate::engine::search::catalogue::{Callable, Role, TypeId};
use crate::engine::search::hint::ReadStatement;
use crate::engine::search::python::spell::{hole, marked};
use tree_sitter::Node;

/// The place of a value, or why there is none.
type Placed = Result<usize, String>;

impl<'a> Flattener<'a> {
    fn kind(&self, runtime: &str) -> Option<TypeId> {
        self.known.types.iter().position(|it| it.runtime == runtime)
    }

    fn push(&mut self, statement: ReadStatement) -> usize {
        self.statements.push(statement);
        self.statements.len() - 1
    }

    pub(super) fn value(&mut self, node: Node) -> Placed {
        self.depth += 1;
        let place = if self.depth > DEEPEST { Err("it is nested too deeply".into()) } else { self.evaluate(node) };
        self.depth -= 1;
        place
    }

    fn evaluate(&mut self, node: Node) -> Placed {
        let (text, inner) = (self.source(node), parts(node));
        let number = text.replace(['_', ' '], "");
        let literal = match node.kind() {
            "string" => unquoted(text).map(|it| ("str", it)),
            "true" | "false" => Some(("bool", text.to_lowercase())),
            "integer" | "float" | "unary_operator" if number.parse::<i64>().is_ok() => Some(("int", number)),
            "float" | "unary_operator" if number.contains(['.', 'e']) && number.parse::<f64>().is_ok() => {
                Some(("float", number))
            }
            _ => None,
        };
        if let Some((kind, value)) = literal {
            return Ok(self.push(ReadStatement {
                kind: self.kind(kind),
                value: Some(value),
                ..ReadStatement::default()
            }));
        }
        if let Some(Meaning::Value(place)) = self.scope.get(text) {
            return Ok(*place);
        }
        match (node.kind(), &inner[..]) {
            ("none", _) => Ok(self.push(ReadStatement { kind: self.kind("any"), ..ReadStatement::default() })),
            ("parenthesized_expression", &[only]) if only.kind() != "yield" => self.value(only),
            (kind @ ("list" | "tuple" | "set" | "dictionary" | "expression_list"), _)
                if !inner.iter().any(|it| it.kind().ends_with("splat")) =>
            {
                let items = inner.iter().flat_map(|&it| if it.kind() == "pair" { parts(it) } else { vec![it] });
                let inputs = Some(items.map(|it| self.value(it)).collect::<Result<_, _>>()?);
                let kind = self.kind(if kind == "expression_list" { "tuple" } else { kind.trim_end_matches("ionary") });
                Ok(self.push(ReadStatement { kind, inputs, ..ReadStatement::default() }))
            }
            ("await", &[awaited]) => {
                let input = self.value(awaited)?;
                self.unknown(format!("{}.run({})", marked("asyncio", ""), hole(0)), Role::Uninterpreted, vec![input])
            }
            ("call", &[callee, arguments])
                if arguments.kind() == "argument_list"
                    && !parts(arguments).iter().any(|it| it.kind().ends_with("splat")) =>
            {
                self.call(callee, &parts(arguments))
            }
            ("identifier" | "attribute", _) => {
                let (code, inputs) = self.head(node)?;
                let known = self.known(&inputs).find(|it| it.template == code && it.role != Role::Observer).cloned();
                match known {
                    Some(callable) => Ok(self.add(callable, inputs)),
                    None => {
                        self.unknown(code, if inputs.is_empty() { Role::Maker } else { Role::Uninterpreted }, inputs)
                    }
                }
            }
            _ => self.uninterpreted(node, None),
        }
    }

    /// What is called or read, as a template, with the value that it is reached from if there is one.
    fn head(&mut self, node: Node) -> Result<(String, Vec<usize>), String> {
        let text = self.source(node);
        let is_path = text.split('.').all(is_name) && !self.scope.contains_key(text);
        let (first, rest) = text.split_at(text.find('.').unwrap_or(text.len()));
        match (self.meaning(first).filter(|_| is_path || first == text), &parts(node)[..]) {
            (Some(Meaning::Global(code)), _) => {
                let path =
                    code.strip_prefix('\u{3}').and_then(|it| it.strip_suffix(":\u{4}")).map(|it| it.to_owned() + rest);
                let inside = path.as_ref().and_then(|it| it.strip_prefix(self.module)?.strip_prefix('.'));
                let own = inside.map(|it| it.split_at(it.find('.').unwrap_or(it.len())));
                Ok((
                    own.map_or_else(|| code.clone() + rest, |(name, rest)| marked(self.module, name) + rest),
                    Vec::new(),
                ))
            }
            (None, _) if node.kind() == "identifier" => Err(format!("{text} is not defined")),
            (_, &[object, name]) if node.kind() == "attribute" && !self.scope.contains_key(text) => {
                Ok((format!("{}.{}", hole(0), self.source(name)), vec![self.value(object)?]))
            }
            _ => Ok((hole(0), vec![self.value(node)?])),
        }
    }

    /// The callables that the search knows, first those that can be called on the first of these values.
    fn known(&self, inputs: &[usize]) -> impl Iterator<Item = &'a Callable> + use<'a> {
        let (kind, known) = (inputs.first().and_then(|&it| self.statements[it].kind), self.known);
        let takes = move |it: &Callable| {
            kind.zip(it.parameters.first()).is_some_and(|(a, &b)| a == b || known.fits.contains(&(a, b)))
        };
        let is_open = kind.is_none() || kind == self.kind("unknown");
        let exact = known.callables.iter().rev().filter(move |it| takes(it));
        exact.chain(known.callables.iter().filter(move |_| is_open))
    }

    fn call(&mut self, callee: Node, arguments: &[Node]) -> Placed {
        let (head, mut inputs) = self.head(callee)?;
        let mut keywords = vec![""; inputs.len()];
        for &it in arguments {
            let name = it.child_by_field_name("name").filter(|_| it.kind() == "keyword_argument");
            inputs.push(self.value(name.and(it.child_by_field_name("value")).unwrap_or(it))?);
            keywords.push(name.map_or("", |it| self.source(it)));
        }
        let (receivers, opening) = (inputs.len() - arguments.len(), format!("{head}("));
        let like: Vec<_> = self
            .known(&inputs[..receivers])
            .filter(|it| {
                it.template.contains(&opening) && it.role != Role::Observer && it.names.len() == it.parameters.len()
            })
            .collect();
        let is_bare = |it: &&&Callable| it.template.starts_with(&opening) && it.nests;
        if let Some((callable, given)) =
            like.iter().filter(is_bare).find_map(|it| Some((*it, self.bind(it, &keywords)?)))
        {
            let inputs = given
                .into_iter()
                .map(|it| it.map_or_else(|| self.push(ReadStatement::default()), |at| inputs[at]))
                .collect();
            return Ok(self.add(callable.clone(), inputs));
        }
        let word =
            |at: usize| if keywords[at].is_empty() { hole(at) } else { format!("{}={}", keywords[at], hole(at)) };
        let code = format!("{opening}{})", (receivers..inputs.len()).map(word).collect::<Vec<_>>().join(", "));
        let own = like.into_iter().find(|it| it.role == Role::Target);
        let role = if own.is_some() {
            Role::Target
        } else if receivers == 0 && head.contains('\u{3}') {
            Role::Maker
        } else {
            Role::Uninterpreted
        };
        let role =
            if role == Role::Uninterpreted && receivers == 0 && !self.keeps_uninterpreted { Role::Maker } else { role };
        let place = self.unknown(code, role, inputs)?;
        if let Some((own, new)) = own.zip(self.reading.addition.callables.last_mut()) {
            (new.name, new.unit, new.receiver) = (own.name.clone(), own.unit.clone(), own.receiver);
            new.parameters.iter_mut().zip(&own.parameters).take(receivers).for_each(|(new, own)| *new = *own);
        }
        Ok(place)
    }

    /// For each parameter, the number of its argument, if the call fits the callable. A positional one has no keyword.
    fn bind(&self, callable: &Callable, keywords: &[&str]) -> Option<Vec<Option<usize>>> {
        let mut given = vec![None; callable.parameters.len()];
        for (at, keyword) in keywords.iter().enumerate() {
            let place = if keyword.is_empty() { at } else { callable.names.iter().position(|it| it == keyword)? };
            given.get_mut(place).filter(|it| it.is_none())?.replace(at);
        }
        let is_whole = given
            .iter()
            .zip(&callable.parameters)
            .all(|(it, &kind)| it.is_some() || self.known.types[kind].odds.absent > 0.0);
        is_whole.then_some(given)
    }

    fn add(&mut self, callable: Callable, inputs: Vec<usize>) -> usize {
        let (kind, number) = (callable.result, self.reading.addition.callables.len());
        self.reading.addition.callables.push(callable);
        self.push(ReadStatement { kind, callable: Some(number), value: None, inputs: Some(inputs) })
    }

    /// A call of something new, which takes and gives values of any type.
    pub(super) fn unknown(&mut self, template: String, role: Role, inputs: Vec<usize>) -> Placed {
        if role == Role::Uninterpreted && !self.keeps_uninterpreted {
            return Err(NOT_KEPT.into());
        }
        let name = template.split('(').next().and_then(|it| it.rsplit(['.', ':']).next()).unwrap_or_default();
        let name = name.chars().filter(|it| it.is_alphabetic() || *it == '_').collect();
        let (parameters, result) = (vec![self.kind("any").unwrap_or(0); inputs.len()], self.kind("unknown"));
        Ok(self.add(Callable { template, name, role, parameters, result, nests: true, ..Callable::default() }, inputs))
    }

    /// It is a whole statement if it `defines` a name, which may be empty.
    pub(super) fn uninterpreted(&mut self, node: Node, defines: Option<&str>) -> Placed {
        let (template, inputs) = verbatim(node, self.text, &|name| self.meaning(name))?;
        let place = self.unknown(template, Role::Uninterpreted, inputs)?;
        if let Some(new) = self.reading.addition.callables.last_mut() {
            let is_atom =
                node.kind().ends_with("comprehension") || matches!(node.kind(), "call" | "subscript" | "string");
            (new.name, new.block, new.nests) = (defines.unwrap_or("code").into(), defines.is_some(), is_atom);
            new.result = new.result.filter(|_| defines != Some(""));
            self.statements[place].kind = new.result;
        }
        Ok(place)
    }
}
