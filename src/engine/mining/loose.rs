//! Finding the assertions of test methods that come without their projects.

use super::suite::Suite;
use super::{trace, triple};
use crate::engine::Result;
use crate::engine::java::index::Index;
use crate::engine::java::lexer::strip_comments;
use crate::engine::java::parse::{Detail, decode, parse, threads};
use rayon::prelude::*;

/// For each method, the prefix and the text of each of its assertions. One that cannot be parsed has none.
pub fn cut(methods: &[&str]) -> Result<Vec<Vec<(String, String)>>> {
    let pool = threads()?;
    Ok(pool.install(|| {
        let wrapped = |(at, method): (usize, &&str)| {
            let text = decode(format!("package p{at}; class Loose {{ {method}\n}}").as_bytes()).ok()?;
            Some((at, parse(String::new(), text, Detail::Bodies).ok().filter(|unit| !unit.has_errors)?))
        };
        let (places, units): (Vec<_>, Vec<_>) = methods.par_iter().enumerate().filter_map(wrapped).unzip();
        let index = Index::new(&units);
        let suite = Suite::new(&index);
        let cuts = suite.tests.par_iter().map(|&test| {
            let (file, span) = (index.class(test.class).file, index.method(test).span);
            let (source, assertions) = (&units[file].text, trace::trace(&suite, test, &[]).assertions);
            let cut = |it: &trace::Assertion| {
                (triple::prefix(source, span, it.span, &triple::tail(it, span)), strip_comments(it.span.of(source)))
            };
            (places[file], assertions.iter().map(cut).collect())
        });
        let mut found = vec![Vec::new(); methods.len()];
        cuts.collect::<Vec<_>>().into_iter().for_each(|(at, cuts)| found[at] = cuts);
        found
    }))
}
