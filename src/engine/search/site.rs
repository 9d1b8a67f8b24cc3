//! What surrounds one search in any language: its record, its last steps, and its file.

use super::catalogue::Role;
use super::course::{Course, Save};
use super::evolve::Evolution;
use super::execution::Executor;
use super::hint::Corpus;
use super::polish::{Case, Polisher};
use super::record::{Exchange, Export, Record, State};
use super::stored;
use crate::engine::error::refuse;
use crate::engine::progress::Progress;
use crate::engine::report::write_with_folders;
use crate::engine::runner::protocol::Line;
use crate::engine::store::Workspace;
use crate::engine::{Error, Result};
use std::path::Path;

/// Only a file that begins with this comment is ever replaced.
pub const MARK: &str = "Found by testloom's search. Delete this line to keep the file from being replaced.";

/// Git may have changed the line's end.
pub fn is_ours(file: &[u8]) -> bool {
    let line = file.split(|byte| b"\r\n".contains(byte)).next().unwrap_or_default();
    ["//", "#"].iter().any(|sign| line == format!("{sign} {MARK}").as_bytes())
}

pub struct Brief<'a> {
    pub name: &'a str,
    pub source: &'a str,
    /// The path of its tests in the output.
    pub file: String,
}

/// A project, in its language.
pub trait Site {
    fn subjects(&self) -> Vec<Brief<'_>>;

    /// A hash of all that is read.
    fn fingerprint(&self) -> String;

    /// Searches the subject at this place, and gives the text of its file.
    fn attempt(&self, at: usize, record: &mut Record, save: Save, progress: &Progress) -> Result<String>;
}

/// A subject that cannot be searched is recorded with the reason. After a cancel, its file is still written.
pub fn search(
    (site, at, subject): (&dyn Site, usize, &Brief),
    mut record: Record,
    output: &Path,
    (workspace, run): (&Workspace, i64),
    progress: &Progress,
) -> Result<Record> {
    progress.set_activity(&format!("Reading {}", subject.name));
    let (id, path) = (stored::begin(workspace, run, &record, subject.source)?, output.join(&subject.file));
    let save = |record: &Record, exchanges: &[Exchange]| stored::save(workspace, id, record, exchanges, "");
    let found = check_free(&path).and_then(|()| site.attempt(at, &mut record, &save, progress));
    let text = match (found, record.export.as_mut().filter(|it| it.tests > 0)) {
        (Err(Error::Input(problem)), _) => {
            (record.state, record.problem) = (State::Failed, problem);
            String::new()
        }
        (text, None) => text.map(|_| String::new())?,
        (text, Some(export)) => {
            let text = text?;
            write_with_folders(&path, |out| Ok(out.write_all(text.as_bytes())?))?;
            export.path = path.to_string_lossy().into();
            text
        }
    };
    if record.state != State::Failed {
        record.state = if progress.is_cancelled() { State::Stopped } else { State::Done };
    }
    stored::save(workspace, id, &record, &[], &text)?;
    if record.state == State::Stopped { Err(Error::Cancelled) } else { Ok(record) }
}

fn check_free(path: &Path) -> Result<()> {
    if path.exists() && !std::fs::read(path).is_ok_and(|it| is_ours(&it)) {
        refuse!("{} is there already, and may hold your edits; move it, or name another folder", path.display());
    }
    Ok(())
}

/// With the number of assertions that were left out as unstable.
pub fn cases(course: &mut Course, executor: &mut dyn Executor, progress: &Progress) -> Result<(Vec<Case>, usize)> {
    progress.set_activity(&format!("Minimising the tests of {}", course.record.subject));
    course.record.state = State::Finishing;
    course.store()?;
    Polisher { evolution: &mut course.evolution, executor }.cases()
}

/// Completes the record, once the file has been checked.
pub fn conclude(
    course: &mut Course,
    corpus: &Corpus,
    export: Export,
    lines: Vec<Line>,
    progress: &Progress,
) -> Result<()> {
    course.store()?;
    let record = &mut course.record;
    for (hint, bodies) in record.hints.iter_mut().zip(&course.bodies).take_while(|_| !progress.is_cancelled()) {
        (hint.similarity, hint.nearest) = corpus.nearest(bodies).map(|(it, name)| (it, name.into())).unzip();
    }
    record.warnings.extend(never_made(&course.evolution));
    (record.export, record.lines) = (Some(export), lines);
    Ok(())
}

/// Explains a class whose constructors were called, and never came to their end.
fn never_made(evolution: &Evolution) -> Option<String> {
    let Evolution { catalogue, goals, archive, .. } = evolution;
    let own = |is_method: bool| {
        catalogue.callables.iter().filter(move |it| it.role == Role::Target && it.receiver == is_method)
    };
    let methods: Vec<_> = own(true).filter_map(|it| goals.unit_of(it)).collect();
    if methods.is_empty() || methods.iter().any(|&unit| archive.covered.has(goals.units[unit].entry)) {
        return None;
    }
    let thrown = archive.tests.iter().flatten().find_map(|(_, it)| it.execution.thrown.as_deref());
    let thrown = thrown.map(|it| it.replace(char::is_control, "").replace(':', "."));
    let cause = thrown.map(|it| format!("such as {it}")).or(evolution
        .restraint
        .stopped
        .first()
        .map(|it| format!("or was stopped since {}", it.0)));
    Some(format!("it could not be instantiated: every way to make one threw, {}", cause?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn our_file_is_known_with_either_line_end() {
        let known = |start: &str, end: &str| is_ours(format!("{start} {MARK}{end}code").as_bytes());
        assert!(known("//", "\n") && known("//", "\r\n") && known("#", "\r\n"));
        assert!(!known("//", " Edited.\n") && !known("\n//", "\n") && !is_ours(b""));
    }
}
