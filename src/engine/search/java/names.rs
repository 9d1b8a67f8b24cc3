//! Names for a test's variables, and for the test.

use crate::engine::java::lexer::{TokenKind, code_tokens, is_keyword};
use crate::engine::java::literal::is_name;
use crate::engine::search::catalogue::{Callable, Catalogue, Role, Shape};
use crate::engine::search::polish::Case;
use crate::engine::search::polish::names::{self, Words, free, lower, simple, upper};
use crate::engine::search::test::Test;
use rustc_hash::FxHashSet;

pub struct Variables {
    /// The names that a hint's own code declares, and those of packages.
    barred: FxHashSet<String>,
    given: FxHashSet<String>,
}

impl Variables {
    pub fn new(test: &Test, catalogue: &Catalogue) -> Self {
        let mut barred: FxHashSet<_> = ["java", "javax", "org", "com"].map(String::from).into_iter().collect();
        for callable in test.0.iter().filter_map(|it| Some(&catalogue.callables[it.callable()?])) {
            let words = code_tokens(&callable.template).filter(|it| it.kind == TokenKind::Word);
            barred.extend(words.filter(|_| callable.role == Role::Uninterpreted).map(|it| it.text.into()));
        }
        Self { barred, given: FxHashSet::default() }
    }

    pub fn has(&self, name: &str) -> bool {
        self.given.contains(name)
    }

    /// That of the parameter that takes it, or else of its type. Single letters are left to lambdas.
    pub fn name(&mut self, at: usize, test: &Test, catalogue: &Catalogue) -> String {
        let kind = &catalogue.types[test.0[at].kind.unwrap_or(0)];
        let parameter = test.0.iter().find_map(|user| {
            let place = user.inputs.iter().position(|&it| it == at)?;
            catalogue.callables[user.callable()?].names.get(place).filter(|it| it.len() > 2).cloned()
        });
        let is_result = test.0[at].callable().is_some_and(|it| catalogue.callables[it].role == Role::Target);
        let own = match kind.shape {
            Shape::Object => lower(&simple(&kind.name)),
            _ if is_result => "result".into(),
            Shape::Array | Shape::Sequence => "items".into(),
            Shape::Map => "map".into(),
            Shape::Text => "text".into(),
            _ => "value".into(),
        };
        let is_fit = |it: &String| is_name(it) && it.len() > 1 && !is_keyword(it);
        let stem = parameter.filter(is_fit).or(Some(own).filter(is_fit)).unwrap_or("value".into());
        free(&stem, |it| !self.barred.contains(it) && self.given.insert(it.into()))
    }
}

/// There is at least one, and the best comes first.
pub fn test_names(case: &Case, catalogue: &Catalogue) -> Vec<String> {
    let is_new = |callable: &Callable| callable.template.starts_with("new ");
    let (called, names) = names::test_names(case, catalogue, &Words { null: "Null", throws: "Throws", is_new });
    let sound = |name: String| {
        let name: String = name.chars().filter(char::is_ascii_alphanumeric).take(100).collect();
        // A bare name could be that of a method of Object.
        if name == called || !is_name(&name) { format!("calls{}", upper(&name)) } else { name }
    };
    names.into_iter().map(sound).collect()
}
