//! Finding the tests of a project that assert nothing.

use super::Preset;
use super::discover::ProjectFolder;
use super::project::{self, Input};
use crate::engine::Result;
use crate::engine::java::Span;
use crate::engine::java::parse::threads;
use crate::engine::progress::Progress;
use rustc_hash::FxHashMap;
use std::path::Path;
use std::sync::Arc;

#[derive(Clone)]
pub struct Method {
    pub class: String,
    pub name: String,
    pub path: String,
    pub line: u32,
    pub span: Span,
    /// Its whole file.
    pub source: Arc<str>,
}

pub struct Silent {
    pub test: Method,
    /// With its summary.
    pub focal: Option<(Method, String)>,
}

/// Those with no assertion, verification or expected exception, in themselves or in their helpers. Without a folder,
/// they are the sample's.
pub fn find(root: Option<&Path>, progress: &Progress) -> Result<Vec<Silent>> {
    let input = root.map(ProjectFolder::whole).map_or(Input::Sample, Input::Folder);
    let pool = threads()?;
    let mined = pool.install(|| project::mine(&input, Preset::Default, progress, 0.0))?;
    let files: FxHashMap<_, _> =
        mined.files.iter().map(|(at, file)| (*at, (&file.path, Arc::<str>::from(&*file.text)))).collect();
    let methods: FxHashMap<_, _> = mined.methods.iter().map(|(id, method)| (*id, method)).collect();
    let method = |it: &project::Member| {
        let (path, source) = files[&it.file].clone();
        Method {
            class: it.class.clone(),
            name: it.name.clone(),
            path: path.clone(),
            line: it.line,
            span: it.span,
            source,
        }
    };
    let silent = |test: &project::Test| {
        let focal = test.candidates.first().filter(|it| it.linked).map(|it| methods[&it.method]);
        Silent { test: method(&test.member), focal: focal.map(|it| (method(&it.member), it.summary.clone())) }
    };
    Ok(mined.tests.iter().filter(|test| !test.checks).map(silent).collect())
}
