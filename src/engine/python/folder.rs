//! The modules of a folder: a project, with or without `src`, a package, or installed packages.

use super::is_name;
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

/// These hold no module that a user means to test, unless they are packages.
const LEFT_OUT: [&str; 8] = ["build", "dist", "doc", "docs", "examples", "node_modules", "site-packages", "target"];
const SCRIPTS: [&str; 5] = ["__main__", "manage", "noxfile", "setup", "tasks"];

#[derive(Clone, Debug, PartialEq)]
pub struct Module {
    /// As it is imported.
    pub name: String,
    /// The folder from which it is.
    pub root: PathBuf,
    pub file: PathBuf,
}

fn is_package(folder: &Path) -> bool {
    folder.join("__init__.py").is_file()
}

pub struct Folder {
    /// What was given, or the outermost package around it.
    pub top: PathBuf,
    given: PathBuf,
    /// The folders to import from.
    pub roots: Vec<PathBuf>,
}

impl Folder {
    pub fn of(given: &Path) -> Self {
        let is_named = |it: &Path| it.file_name().is_some_and(|name| is_name(&name.to_string_lossy()));
        let package = given.ancestors().take_while(|it| is_package(it) && is_named(it)).last();
        let inner = ["src", "lib"].map(|it| given.join(it)).into_iter().filter(|it| it.is_dir() && !is_package(it));
        let roots = match package.and_then(Path::parent) {
            Some(parent) => vec![parent.into()],
            None => inner.chain([given.into()]).collect(),
        };
        Self { top: package.unwrap_or(given).into(), given: given.into(), roots }
    }

    fn module(&self, file: &Path) -> Option<Module> {
        let (root, inside) = self.roots.iter().find_map(|root| Some((root, file.strip_prefix(root).ok()?)))?;
        let inside = inside.with_extension("");
        let words = inside.iter().map(|it| it.to_str().filter(|it| is_name(it))).collect::<Option<Vec<_>>>()?;
        let name = words.strip_suffix(&["__init__"]).unwrap_or(&words).join(".");
        (!name.is_empty() && file.starts_with(&self.top)).then(|| Module {
            name,
            root: root.clone(),
            file: file.into(),
        })
    }

    /// By its whole name or the path of its file. Nothing is listed, so a large folder costs nothing.
    pub fn named(&self, name: &str) -> Option<Module> {
        let path = name.replace('.', "/");
        let places = self.roots.iter().chain([&self.given]);
        let files = places
            .flat_map(|it| [it.join(&path).join("__init__.py"), it.join(&path).with_extension("py"), it.join(name)]);
        files.filter(|it| it.is_file() && it.extension().is_some_and(|it| it == "py")).find_map(|it| self.module(&it))
    }

    /// All but tests and the scripts of a build, by name.
    pub fn modules(&self) -> impl Iterator<Item = Module> {
        let is_script = |it: &Module| SCRIPTS.contains(&&*it.name) || it.name.ends_with(".__main__");
        let is_tested = |file: &PathBuf| !is_test(file.strip_prefix(&self.given).unwrap_or(file));
        files(&self.given).filter(is_tested).filter_map(|it| self.module(&it)).filter(move |it| !is_script(it))
    }
}

pub fn is_test(path: &Path) -> bool {
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let folders = path.parent().into_iter().flatten();
    name.starts_with("test_") || name.ends_with("_test") || name == "conftest" || name == "tests" || { folders }
        .any(|it| it == "tests" || it == "test")
}

/// The Python files, without those of virtual environments and hidden folders.
pub fn files(root: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let is_wanted = |entry: &DirEntry| {
        let (name, path) = (entry.file_name().to_string_lossy(), entry.path());
        let is_environment = || ["pyvenv.cfg", "conda-meta"].iter().any(|it| path.join(it).exists());
        let is_apart = || (LEFT_OUT.contains(&&*name) && !is_package(path)) || is_environment();
        entry.depth() == 0 || !(name.starts_with('.') || (entry.file_type().is_dir() && is_apart()))
    };
    let entries = WalkDir::new(root).sort_by_file_name().into_iter().filter_entry(is_wanted).flatten();
    entries.map(DirEntry::into_path).filter(|it| it.extension().is_some_and(|it| it == "py") && it.is_file())
}

/// Whether a folder has Python and no Java, as far as its first few thousand entries show.
#[cfg(feature = "gui")]
pub fn is_python(root: &Path) -> bool {
    const LOOKED_AT: usize = 3000;
    if ["pom.xml", "build.gradle", "build.gradle.kts"].iter().any(|it| root.join(it).exists()) {
        return false;
    }
    let is_shown = |it: &DirEntry| it.depth() == 0 || !it.file_name().to_string_lossy().starts_with('.');
    let entries: Vec<_> = WalkDir::new(root).into_iter().filter_entry(is_shown).flatten().take(LOOKED_AT).collect();
    let has = |kind: &str| entries.iter().any(|it| it.path().extension().is_some_and(|it| it == kind));
    has("py") && !has("java")
}
