//! The modules to search, and the project's own tests.

use crate::engine::error::refuse;
use crate::engine::java::parse::decode;
use crate::engine::mining::{read_source, relative};
use crate::engine::progress::Progress;
use crate::engine::python::folder::{self, Folder, Module};
use crate::engine::python::{normalised, parse, tests, walk};
use crate::engine::report::listed;
use crate::engine::runner::cache_folder;
use crate::engine::search::hint::Corpus;
use crate::engine::search::request::{Python, SearchRequest};
use crate::engine::search::site::is_ours;
use crate::engine::{Error, Result};
use std::path::{Path, PathBuf};

const SAMPLE: (&str, &str) = ("parcels.py", include_str!("../../../../assets/python/sample/parcels.py"));
const MOST_MODULES: usize = 5000;

pub struct Subject {
    pub module: Module,
    pub source: String,
}

pub struct Project {
    pub subjects: Vec<Subject>,
    /// The folders to import from, and those that tests may read.
    pub paths: Vec<PathBuf>,
    pub readable: Vec<PathBuf>,
    pub corpus: Corpus,
}

/// For showing and prompting. Python reads the file itself, in the encoding that it declares.
fn text(file: &Path) -> Result<String> {
    let text = read_source(file).and_then(|it| decode(&it).map_err(|it| it.to_string()));
    text.map_err(|why| Error::Input(format!("{}: {why}", file.display())))
}

fn sample() -> Result<PathBuf> {
    let folder = cache_folder()?.join("python-sample");
    std::fs::create_dir_all(&folder).map_err(Error::at(&folder))?;
    crate::engine::report::write_atomically(&folder.join(SAMPLE.0), |out| Ok(out.write_all(SAMPLE.1.as_bytes())?))?;
    Ok(folder)
}

/// A module is named in whole, by its file, or by the end of its name in any letter case.
fn named(folder: &Folder, name: &str, place: &Path) -> Result<Module> {
    if let Some(module) = folder.named(name) {
        return Ok(module);
    }
    if place.join(name).is_file() {
        refuse!("Python cannot import {name}: a module's path is made of names, and ends with .py");
    }
    let (mut all, end): (Vec<_>, _) = (folder.modules().collect(), format!(".{}", name.to_lowercase()));
    let like: Vec<_> = all.iter().filter(|it| format!(".{}", it.name.to_lowercase()).ends_with(&end)).collect();
    match like[..] {
        [only] => return Ok(only.clone()),
        [] => {}
        _ => refuse!(
            "{name} could be {}; give its whole name",
            listed(&like.iter().map(|it| &it.name).collect::<Vec<_>>())
        ),
    }
    all.sort_by_cached_key(|it| strsim::levenshtein(&it.name, name));
    let nearest = all.first().map(|it| format!("; the nearest is {}", it.name)).unwrap_or_default();
    refuse!("{} has no module {name}{nearest}", place.display())
}

impl Project {
    pub fn find(request: &SearchRequest, python: &Python, progress: &Progress) -> Result<Self> {
        let root = request.origin.folder().map_or_else(sample, |it| Ok(it.into()))?;
        progress.set_activity(&format!("Reading {}", root.display()));
        let (folder, mut subjects) = (Folder::of(&root), Vec::<Subject>::new());
        for name in &request.classes {
            let module = named(&folder, name.trim(), &root)?;
            subjects.push(Subject { source: text(&module.file)?, module });
        }
        let prefix = request.package.as_ref().map_or(String::new(), |it| format!("{it}."));
        let is_chosen = |it: &Module| format!("{}.", it.name).starts_with(&prefix);
        let listing = (request.classes.is_empty() || request.package.is_some()).then(|| folder.modules());
        for module in listing.into_iter().flatten().filter(is_chosen) {
            progress.check()?;
            if subjects.len() == MOST_MODULES {
                refuse!("{} has over 5,000 modules; choose some with --module or --package", root.display());
            }
            // One that cannot be read is left for Python to explain.
            let source = text(&module.file).unwrap_or_default();
            let tree = parse(&source);
            if tree.root_node().has_error() || walk(tree.root_node(), |_| true).any(|it| it.kind() == "def") {
                subjects.push(Subject { module, source });
            }
        }
        subjects.sort_by(|a, b| a.module.name.cmp(&b.module.name));
        subjects.dedup_by(|a, b| a.module.name == b.module.name);
        if subjects.is_empty() {
            let place = request.package.as_ref().map_or(root.display().to_string(), |it| format!("the package {it}"));
            refuse!("{place} has no Python module with a function to test");
        }
        let home = request.tests.as_ref().unwrap_or(&root);
        let files = request.recipe.model.iter().flat_map(|_| folder::files(home));
        let files = files.filter(|it| request.tests.is_some() || folder::is_test(it.strip_prefix(home).unwrap_or(it)));
        let corpus = Corpus::new(files.flat_map(|it| bodies(&relative(home, &it), &text(&it).unwrap_or_default())));
        let paths = [&folder.roots[..], &python.imports].concat();
        Ok(Self { subjects, paths, readable: [&[folder.top], &python.imports[..]].concat(), corpus })
    }
}

/// Our own files may lie in the project, and hold what a model wrote in an earlier search.
fn bodies(path: &str, text: &str) -> Vec<(String, String)> {
    let tree = parse(if is_ours(text.as_bytes()) { "" } else { text });
    tests(tree.root_node(), text).map(|(name, body)| (format!("{path}::{name}"), normalised(body, text))).collect()
}
