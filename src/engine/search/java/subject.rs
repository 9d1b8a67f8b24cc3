//! The classes to search, and the project's own tests.

use super::reply::normalised;
use crate::engine::Result;
use crate::engine::error::refuse;
use crate::engine::java::index::{ClassId, Index};
use crate::engine::java::unit::Unit;
use crate::engine::java::{Lines, Span};
use crate::engine::metrics::{Sources, choose};
use crate::engine::mining::is_test_file;
use crate::engine::progress::Progress;
use crate::engine::search::hint::Corpus;
use crate::engine::search::request::SearchRequest;
use crate::engine::search::site::is_ours;
use std::ops::RangeInclusive;

/// A method or a constructor, as it is written.
pub struct Member {
    pub lines: RangeInclusive<u32>,
    pub span: Span,
    /// Up to its body.
    pub head: Span,
    pub doc: Option<Span>,
    /// It is a constructor or a static method that a test can call, and gives the subject.
    pub makes: bool,
}

#[derive(Default)]
pub struct Subject {
    /// Qualified, with dots.
    pub name: String,
    pub binary_name: String,
    pub package: String,
    pub path: String,
    pub source: String,
    /// As they stand after `import`.
    pub imports: Vec<String>,
    pub members: Vec<Member>,
}

impl Subject {
    fn of(index: &Index, id: ClassId) -> Self {
        let (class, unit) = (index.class(id), index.class(id).unit);
        let (lines, inner) = (Lines::new(&unit.text), class.name[unit.package.len()..].trim_start_matches('.'));
        let methods = unit.types.iter().flat_map(|it| &it.methods).filter(|it| !it.span.is_empty());
        let members = methods.map(|method| Member {
            lines: lines.line(method.span.start)..=lines.line(method.span.end),
            span: method.span,
            head: Span::new(method.span.start, method.body.map_or(method.span.end, |it| unit.node(it).span().start)),
            doc: method.doc,
            makes: !method.modifiers.is_private
                && class.decl.methods.iter().any(|it| it.span == method.span)
                && (method.is_constructor() || (method.modifiers.is_static && method.returns.name == class.decl.name)),
        });
        let imports = unit.imports.iter().filter(|it| !it.is_static);
        Self {
            name: class.name.clone(),
            binary_name: format!("{}.{}", unit.package, inner.replace('.', "$")).trim_start_matches('.').into(),
            package: unit.package.clone(),
            path: unit.path.clone(),
            source: unit.text.clone(),
            imports: imports.map(|it| format!("{}{}", it.path, if it.wildcard { ".*" } else { "" })).collect(),
            members: members.collect(),
        }
    }

    /// Without its package.
    pub fn short_name(&self) -> &str {
        self.name[self.package.len()..].trim_start_matches('.')
    }

    /// It is not the name of the project's own test, so that both can stand in one folder.
    pub fn test_class(&self) -> String {
        format!("{}SearchTest", self.short_name().replace('.', ""))
    }

    pub fn test_path(&self) -> String {
        format!("{}/{}.java", self.package.replace('.', "/"), self.test_class()).trim_start_matches('/').into()
    }
}

pub struct Subjects {
    pub chosen: Vec<Subject>,
    pub corpus: Corpus,
    pub hash: String,
}

impl Subjects {
    pub fn find(request: &SearchRequest, progress: &Progress) -> Result<Self> {
        progress.set_activity(&format!("Reading {}", request.origin.name()));
        let mut sources = Sources::of_project(&request.origin, progress)?;
        if sources.units.is_empty() {
            refuse!("{} has no Java sources; a jar of sources has to be unpacked first", request.origin.name());
        }
        let mut tests: Vec<_> = sources.units.extract_if(.., |unit| is_test_file(unit)).collect();
        if let Some(folder) = &request.tests {
            tests = Sources::read(std::slice::from_ref(folder), progress)?.units;
        }
        let index = sources.index()?;
        let classes = choose(&index, &request.classes, request.package.as_deref())?;
        if classes.is_empty() {
            let place = request.package.as_ref().map_or(request.origin.name(), |it| format!("the package {it}"));
            refuse!("{place} has no production class with code to test");
        }
        // Our own files may lie in the project, and hold what a model wrote in an earlier search.
        tests.retain(|unit| request.recipe.model.is_some() && !is_ours(unit.text.as_bytes()));
        let chosen = classes.into_iter().map(|class| Subject::of(&index, class)).collect();
        Ok(Self { chosen, corpus: Corpus::new(tests.iter().flat_map(bodies)), hash: sources.hash()[..16].into() })
    }
}

fn bodies(unit: &Unit) -> impl Iterator<Item = (String, String)> {
    unit.types.iter().flat_map(move |class| {
        let tests = class
            .methods
            .iter()
            .filter(|it| it.modifiers.has(&["Test", "ParameterizedTest"]) || it.name.starts_with("test"));
        tests.filter_map(move |method| {
            let body = unit.node(method.body?).span().of(&unit.text).strip_prefix('{')?.strip_suffix('}')?;
            Some((format!("{}.{}", class.name, method.name), normalised(body)))
        })
    })
}
