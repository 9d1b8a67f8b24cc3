//! The qualified names of types that are not the project's, which the index knows only by their simple names.

use crate::engine::java::simple_name;
use crate::engine::java::unit::Unit;
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

struct JdkType {
    name: String,
    depth: usize,
}

/// By simple name. The first package that has a name keeps it.
static JDK: LazyLock<FxHashMap<&str, JdkType>> = LazyLock::new(|| {
    let lines = include_str!("../../../assets/jdk-types.txt").lines().filter(|line| !line.starts_with('#'));
    let (mut types, mut package) = (FxHashMap::default(), "");
    for word in lines.flat_map(str::split_whitespace) {
        let (name, depth) = word.split_once(':').unwrap_or((word, ""));
        if name.starts_with("java.") {
            package = name;
        } else {
            let found = JdkType { name: format!("{package}.{name}"), depth: depth.parse().unwrap_or(1) };
            types.entry(simple_name(name)).or_insert(found);
        }
    }
    types
});

pub fn is_jdk(qualified: &str) -> bool {
    qualified.starts_with("java.") || qualified.starts_with("javax.")
}

/// The depth of inheritance of a class that is not the project's, as far as it is known.
pub fn depth(qualified: &str) -> usize {
    let known = JDK.get(simple_name(qualified)).filter(|known| known.name == qualified);
    if qualified == "java.lang.Object" { 0 } else { known.map_or(1, |known| known.depth) }
}

pub struct Names<'a> {
    imports: FxHashMap<&'a str, &'a str>,
    /// The package that the file imports as a whole, if all such are the JDK's.
    fallback: Option<&'a str>,
}

impl<'a> Names<'a> {
    pub fn new(unit: &'a Unit) -> Self {
        let paths = |wildcard| {
            let imports = unit.imports.iter().filter(move |it| it.wildcard == wildcard && !(wildcard && it.is_static));
            imports.map(|it| it.path.as_str())
        };
        let fallback = paths(true).next_back().filter(|_| paths(true).all(is_jdk));
        Self { imports: paths(false).map(|path| (simple_name(path), path)).collect(), fallback }
    }

    /// The full form of a name as it is `written`, or the name itself if that cannot be told.
    pub fn qualified(&self, written: &str) -> String {
        let (first, rest) = written.split_at(written.find('.').unwrap_or(written.len()));
        let known = self.imports.get(first).copied().or_else(|| JDK.get(first).map(|known| &*known.name));
        match (known, self.fallback) {
            (Some(name), _) => format!("{name}{rest}"),
            (None, Some(package)) if first.starts_with(char::is_uppercase) => format!("{package}.{written}"),
            _ => written.into(),
        }
    }
}
