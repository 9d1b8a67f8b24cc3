//! The qualified names of types that are not the project's, which the index knows only by their simple names.

use crate::engine::java::simple_name;
use crate::engine::java::unit::Unit;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::LazyLock;

struct JdkType {
    package: &'static str,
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
            let found = JdkType { package, name: format!("{package}.{name}"), depth: depth.parse().unwrap_or(1) };
            types.entry(simple_name(name)).or_insert(found);
        }
    }
    types
});

fn is_listed(package: &str) -> bool {
    static PACKAGES: LazyLock<FxHashSet<&str>> = LazyLock::new(|| JDK.values().map(|known| known.package).collect());
    PACKAGES.contains(package)
}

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
    /// The packages that the file imports as a whole.
    packages: Vec<&'a str>,
}

impl<'a> Names<'a> {
    pub fn new(unit: &'a Unit) -> Self {
        let single = unit.imports.iter().filter(|it| !it.wildcard).map(|it| (simple_name(&it.path), &*it.path));
        let packages = unit.imports.iter().filter(|it| it.wildcard && !it.is_static).map(|it| &*it.path);
        Self { imports: single.collect(), packages: packages.collect() }
    }

    /// The full form of a name as it is `written`, or the name itself if that cannot be told.
    pub fn qualified(&self, written: &str) -> String {
        let (first, rest) = written.split_at(written.find('.').unwrap_or(written.len()));
        // A type that the file does not import can reach it as a result, or as an inherited member.
        let only_jdk = self.packages.iter().all(|package| is_jdk(package));
        let is_meant =
            |known: &&JdkType| only_jdk || known.package == "java.lang" || self.packages.contains(&known.package);
        let known = self.imports.get(first).copied().or_else(|| JDK.get(first).filter(is_meant).map(|it| &*it.name));
        let unlisted = self.packages.iter().find(|package| only_jdk && !is_listed(package));
        match (known, unlisted) {
            (Some(name), _) => format!("{name}{rest}"),
            (None, Some(package)) if first.starts_with(char::is_uppercase) => format!("{package}.{written}"),
            _ => written.into(),
        }
    }
}
