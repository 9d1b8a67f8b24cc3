//! Measures every file, counts who uses whom, and lays the results out as CK's tables.

use super::class::{self, Class, Method};
use super::columns::{CLASSES, METHODS};
use super::coupling::{Coupled, Target};
use super::modifiers::*;
use crate::engine::Result;
use crate::engine::java::index::{ClassId, Index};
use crate::engine::java::parse;
use crate::engine::progress::Progress;
use crate::engine::report::table::{Cell, Table, row};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// Rows are in the order of the files, and within a file in source order, an outer class first.
#[derive(Clone, Debug)]
pub struct Measured {
    pub classes: Table,
    pub methods: Table,
}

impl Default for Measured {
    fn default() -> Self {
        let empty = |columns| Table { columns, rows: Vec::new() };
        Self { classes: empty(CLASSES), methods: empty(METHODS) }
    }
}

/// The index must be of files with their bodies, as [`super::Sources::index`] gives.
pub fn measure(index: &Index, progress: &Progress) -> Result<Measured> {
    let units = index.units();
    let one = |file| {
        progress.check()?;
        progress.advance(1.0 / units.len() as f64);
        Ok(class::all_in(index, file))
    };
    let all = || (0..units.len()).into_par_iter().with_max_len(1).map(one).collect::<Result<Vec<_>>>();
    let files = parse::threads()?.install(all)?;
    let (incoming, mut measured) = (Incoming::count(&files), Measured::default());
    for (file, (unit, classes)) in units.iter().zip(&files).enumerate() {
        for class in classes {
            measured.classes.rows.push(class_row(&unit.path, class, &incoming));
            let row = |method: &Method| {
                let callers = incoming.callers.get(&anywhere(file, method.target)).copied().unwrap_or(0);
                method_row(&unit.path, class, method, callers)
            };
            measured.methods.rows.extend(class.methods.iter().map(row));
        }
    }
    Ok(measured)
}

#[derive(Default)]
struct Incoming {
    users: FxHashMap<ClassId, usize>,
    children: FxHashMap<ClassId, usize>,
    callers: FxHashMap<(Option<usize>, Target), usize>,
}

/// A node means something only together with its file.
fn anywhere(file: usize, target: Target) -> (Option<usize>, Target) {
    (matches!(target, Target::Anonymous(_)).then_some(file), target)
}

impl Incoming {
    fn count(files: &[Vec<Class>]) -> Self {
        let mut found = Self::default();
        for (file, class) in files.iter().enumerate().flat_map(|(file, all)| all.iter().map(move |it| (file, it))) {
            for coupled in &class.coupling.types {
                if let Coupled::Class(used) = coupled {
                    *found.users.entry(*used).or_default() += 1;
                }
            }
            class.superclass.into_iter().for_each(|parent| *found.children.entry(parent).or_default() += 1);
            for &target in class.methods.iter().flat_map(|method| &method.coupling.targets) {
                *found.callers.entry(anywhere(file, target)).or_default() += 1;
            }
        }
        found
    }
}

#[rustfmt::skip]
fn class_row(path: &str, class: &Class, incoming: &Incoming) -> Vec<Cell> {
    let Class { tally, coupling, fields, lack, connectedness: [tight, loose], .. } = class;
    let of = |counts: &FxHashMap<ClassId, usize>| class.id.and_then(|id| counts.get(&id).copied()).unwrap_or(0);
    let (fan_in, fan_out) = (of(&incoming.users), coupling.types.len());
    let methods: &Vec<_> = &class.methods.iter().filter(|it| !it.is_initialiser).map(|it| it.modifiers).collect();
    let with = |all: &[i64], flags: i64| all.iter().filter(|&modifiers| modifiers & flags != 0).count();
    let by_access = |all: &[i64]| row![
        all.len(), with(all, STATIC), with(all, PUBLIC), with(all, PRIVATE), with(all, PROTECTED),
        all.len() - with(all, ACCESS),
    ];
    [
        row![
            path, &class.name, class.kind, fan_out, fan_in + fan_out, fan_in, fan_out, tally.wmc, class.depth,
            of(&incoming.children), coupling.response, lack.0, lack.1, *tight, *loose,
        ],
        by_access(methods),
        row![
            class.methods.len() - with(methods, PRIVATE), with(methods, ABSTRACT), with(methods, FINAL),
            with(methods, SYNCHRONIZED),
        ],
        by_access(fields),
        row![
            with(fields, FINAL), with(fields, SYNCHRONIZED), coupling.static_calls, tally.loc, tally.returns,
            tally.loops, tally.comparisons, tally.tries, tally.parentheses, tally.strings, tally.numbers,
            tally.assignments, tally.math, tally.variables, tally.nesting, tally.anonymous, tally.inner, tally.lambdas,
            class.words, class.modifiers, tally.logs,
        ],
    ]
    .concat()
}

#[rustfmt::skip]
fn method_row(path: &str, class: &Class, method: &Method, fan_in: usize) -> Vec<Cell> {
    let Method { tally, coupling, .. } = method;
    row![
        path, &class.name, &method.name, method.is_constructor, method.line, coupling.types.len(),
        fan_in + coupling.fan_out, fan_in, coupling.fan_out, tally.wmc, coupling.response, tally.loc, tally.returns,
        tally.variables, method.params, coupling.response, method.local_calls, method.indirect_calls, tally.loops,
        tally.comparisons, tally.tries, tally.parentheses, tally.strings, tally.numbers, tally.assignments, tally.math,
        tally.nesting, tally.anonymous, tally.inner, tally.lambdas, method.words, method.modifiers, tally.logs,
        method.has_doc,
    ]
}
