//! Mines one project in memory: reads, indexes, traces and links. `save.rs` stores the result.

use super::discover::{ProjectFolder, Skipped, read_source};
use super::link::{self, Candidate, Preset};
use super::suite::{Suite, detail_needed};
use super::words::WordIndex;
use super::{sample, search, trace, triple};
use crate::engine::Result;
use crate::engine::java::index::{Index, MethodId};
use crate::engine::java::parse;
use crate::engine::java::unit::Unit;
use crate::engine::java::{Lines, Span};
use crate::engine::progress::Progress;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::path::Path;

/// Where a project's files come from.
pub enum Input {
    Folder(ProjectFolder),
    Sample,
}

impl Input {
    pub fn name(&self) -> &str {
        match self {
            Input::Folder(folder) => &folder.name,
            Input::Sample => sample::NAME,
        }
    }

    /// The folder on disk; empty for the sample.
    pub fn root(&self) -> String {
        match self {
            Input::Folder(folder) => folder.root.to_string_lossy().into_owned(),
            Input::Sample => String::new(),
        }
    }
}

#[derive(Default)]
pub struct Mined {
    /// A hash of every file's path and text.
    pub input_hash: String,
    pub file_count: usize,
    pub triple_count: usize,
    pub skipped: Vec<Skipped>,
    /// Files with syntax errors, of which the readable part was mined.
    pub partial: Vec<String>,
    /// The files that hold a test or a candidate, under their number in the project.
    pub files: Vec<(usize, File)>,
    pub methods: Vec<(MethodId, Method)>,
    pub tests: Vec<Test>,
    pub words: WordIndex,
}

pub struct File {
    pub path: String,
    pub text: String,
    pub hash: blake3::Hash,
}

/// What tests and focal methods have in common.
pub struct Member {
    pub file: usize,
    pub class: String,
    pub name: String,
    pub params: String,
    pub span: Span,
    pub line: u32,
}

pub struct Method {
    pub member: Member,
    pub summary: String,
    pub search: String,
    digest: blake3::Hash,
}

pub struct Test {
    pub member: Member,
    pub candidates: Vec<Candidate>,
    pub unlinked: Option<&'static str>,
    pub search: String,
    pub triples: Vec<Triple>,
    /// It asserts, verifies or expects something.
    pub checks: bool,
}

pub struct Triple {
    pub key: String,
    pub kind: String,
    pub expects_exception: bool,
    pub span: Span,
    pub tail: Vec<Span>,
    pub line: u32,
    pub column: u32,
    pub search: String,
}

/// `share` is the part of the whole run that this project stands for.
pub fn mine(input: &Input, preset: Preset, progress: &Progress, share: f64) -> Result<Mined> {
    let mut mined = Mined::default();
    let parsed: Vec<_> = match input {
        Input::Sample => sample::FILES.iter().map(|(path, text)| read_text(path, text.as_bytes())).collect(),
        Input::Folder(folder) => {
            let listing = folder.list();
            mined.skipped = listing.skipped;
            let read = |(name, path): &(String, _)| {
                progress.check()?;
                progress.advance(share / listing.files.len() as f64);
                Ok(read_file(name, Path::new(path)))
            };
            listing.files.par_iter().with_max_len(1).map(read).collect::<Result<_>>()?
        }
    };
    let (mut units, mut hashes, mut input_hash) = (Vec::new(), Vec::new(), blake3::Hasher::new());
    for result in parsed {
        match result {
            Ok((unit, hash)) => {
                input_hash.update(unit.path.as_bytes()).update(hash.as_bytes());
                mined.partial.extend(unit.has_errors.then(|| unit.path.clone()));
                units.push(unit);
                hashes.push(hash);
            }
            Err(skipped) => mined.skipped.push(skipped),
        }
    }
    (mined.input_hash, mined.file_count) = (input_hash.finalize().to_hex().to_string(), units.len());
    link_all(&units, preset, progress, &mut mined)?;

    let mut used = vec![false; units.len()];
    let members =
        mined.tests.iter().map(|test| &test.member).chain(mined.methods.iter().map(|(_, method)| &method.member));
    members.for_each(|member| used[member.file] = true);
    let files = units.into_iter().zip(hashes).map(|(unit, hash)| File { path: unit.path, text: unit.text, hash });
    mined.files = files.enumerate().filter(|(at, _)| used[*at]).collect();
    Ok(mined)
}

fn read_file(name: &str, path: &Path) -> Result<(Unit, blake3::Hash), Skipped> {
    read_text(name, &read_source(path).map_err(|reason| Skipped { path: name.into(), reason })?)
}

fn read_text(name: &str, bytes: &[u8]) -> Result<(Unit, blake3::Hash), Skipped> {
    let parsed = parse::decode(bytes).and_then(|text| {
        let (detail, hash) = (detail_needed(name, &text), blake3::hash(text.as_bytes()));
        Ok((parse::parse(name.into(), text, detail)?, hash))
    });
    parsed.map_err(|refusal| Skipped { path: name.into(), reason: refusal.to_string() })
}

fn link_all(units: &[Unit], preset: Preset, progress: &Progress, mined: &mut Mined) -> Result<()> {
    let index = Index::new(units);
    let suite = Suite::new(&index);
    let lines: Vec<std::sync::OnceLock<Lines>> = units.iter().map(|_| Default::default()).collect();
    let lines = |file: usize| lines[file].get_or_init(|| Lines::new(&units[file].text));
    let member = |id: MethodId| {
        let (class, method) = (index.class(id.class), index.method(id));
        let line = if method.span.is_empty() { 0 } else { lines(class.file).line(method.span.start) };
        let (name, params) = (method.name.clone(), index.erased_params(id));
        Member { file: class.file, class: class.name.clone(), name, params, span: method.span, line }
    };

    let by_class: Vec<_> = suite.tests.chunk_by(|a, b| a.class == b.class).collect();
    let linked = by_class.par_iter().flat_map(|tests| {
        let (suite, set_up) = (&suite, suite.set_up(tests[0].class));
        tests.par_iter().map(move |&test| {
            progress.check()?;
            let trace = trace::trace(suite, test, &set_up);
            Ok((test, link::link(preset, suite, test, &trace), trace.assertions, trace.checks))
        })
    });
    let linked: Vec<_> = linked.collect::<Result<_>>()?;

    let mut ids: Vec<_> = linked.iter().flat_map(|(_, outcome, ..)| &outcome.candidates).map(|it| it.method).collect();
    ids.sort_unstable();
    ids.dedup();
    let describe = |id: MethodId| {
        let (member, summary) = (member(id), index.summary(id));
        let code = member.span.of(&units[member.file].text);
        let digest =
            triple::focal_digest(&format!("{}.{}({})", member.class, member.name, member.params), code, &summary);
        let search = search::document(&[&member.class, &member.name], &[code, &summary]);
        (id, Method { member, summary, search, digest })
    };
    mined.methods = ids.into_par_iter().map(describe).collect();

    let digests: FxHashMap<_, _> = mined.methods.iter().map(|(id, method)| (*id, method.digest)).collect();
    let finish = |(id, outcome, assertions, checks): (MethodId, link::Outcome, Vec<trace::Assertion>, bool)| {
        let member = member(id);
        let (source, lines) = (units[member.file].text.as_str(), lines(member.file));
        let mut triples = Vec::new();
        if let Some(primary) = outcome.candidates.first().filter(|best| best.linked) {
            let mut keys = triple::Keys::new(source, &member.class, member.span, digests[&primary.method]);
            triples.extend(assertions.iter().map(|assertion| {
                let (span, tail) = (assertion.span, triple::tail(assertion, member.span));
                let code = span.of(source);
                Triple {
                    key: keys.next(span, &tail),
                    kind: assertion.kind.into(),
                    expects_exception: assertion.expects_exception,
                    span,
                    tail,
                    line: lines.line(span.start),
                    column: lines.column(span.start),
                    // The type is searched in the catalogue, as a whole.
                    search: search::document(&[], &[code.strip_prefix(assertion.kind).unwrap_or(code)]),
                }
            }));
        }
        let starts = std::iter::once(member.span.start).chain(triples.iter().map(|triple| triple.span.end));
        let ends = triples.iter().map(|triple| triple.span.start).chain([member.span.end]);
        let between: Vec<_> = starts.zip(ends).map(|(start, end)| Span::new(start, end).of(source)).collect();
        let search = search::document(&[&member.class, &member.name], &between);
        Test { member, candidates: outcome.candidates, unlinked: outcome.unlinked, search, triples, checks }
    };
    mined.tests = linked.into_par_iter().map(finish).collect();
    mined.triple_count = mined.tests.iter().map(|test| test.triples.len()).sum();
    let (methods, tests) = (mined.methods.iter().map(|(_, it)| &*it.search), mined.tests.iter().map(|it| &*it.search));
    let triples = mined.tests.iter().flat_map(|test| &test.triples).map(|it| &*it.search);
    mined.words = WordIndex::build(methods.chain(tests).chain(triples));
    Ok(())
}
