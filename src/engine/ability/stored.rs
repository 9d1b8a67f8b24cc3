//! Subjects and passes in the workspace.

use super::pass::{Pass, Place, Transcript};
use super::subject::Subject;
use crate::engine::Result;
use crate::engine::error::refuse;
use crate::engine::store::{Workspace, json, to_json};
use rusqlite::{Row, params};

/// Stores the subjects of a run that begins, and holds one that resumes to the same.
pub(super) fn keep_subjects(workspace: &Workspace, run: i64, found: &[(&Subject, &str)]) -> Result<()> {
    let earlier = subjects(workspace, run)?;
    let is_same = |(earlier, (now, _)): (&Subject, &(&Subject, _))| earlier.key() == now.key();
    match earlier.len() {
        0 => workspace.write(|db| {
            let mut insert = db.prepare("INSERT INTO subjects VALUES (?, ?, ?, ?)")?;
            for (number, (subject, source)) in (0_u32..).zip(found) {
                insert.execute(params![run, number, to_json(subject)?, source])?;
            }
            Ok(())
        }),
        count if count == found.len() && earlier.iter().zip(found).all(is_same) => Ok(()),
        _ => refuse!("the classes have changed since run {run} began; restore them, or start a new run"),
    }
}

pub fn subjects(workspace: &Workspace, run: i64) -> Result<Vec<Subject>> {
    workspace.rows("SELECT facts FROM subjects WHERE run = ? ORDER BY number", [run], |row| json(row, 0))
}

/// The file of a run's subject.
pub fn source(workspace: &Workspace, run: i64, subject: usize) -> Result<String> {
    let sql = "SELECT source FROM subjects WHERE run = ? AND number = ?";
    Ok(workspace.db().query_row(sql, [run, subject as i64], |row| row.get(0))?)
}

impl Place {
    fn columns(self) -> [i64; 5] {
        [self.run, self.model as i64, self.multi.into(), self.subject as i64, self.repetition as i64]
    }
}

/// Stores passes, each with its number in its attempt, or replaces them once they are judged.
pub(super) fn save<'a>(
    workspace: &Workspace,
    passes: impl IntoIterator<Item = (Place, usize, &'a (Pass, Transcript))>,
) -> Result<()> {
    workspace.write(|db| {
        for (place, number, (pass, transcript)) in passes {
            let Transcript { system, prompt, .. } = transcript;
            let hash = blake3::hash(to_json(&[system, prompt])?.as_bytes()).to_hex()[..32].to_owned();
            db.execute("INSERT OR IGNORE INTO prompts VALUES (?, ?, ?)", [&hash, system, prompt])?;
            let ([run, model, multi, subject, repetition], facts) = (place.columns(), to_json(pass)?);
            db.execute(
                "INSERT OR REPLACE INTO passes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                params![run, model, multi, subject, repetition, number as i64, facts, hash, to_json(transcript)?],
            )?;
        }
        Ok(())
    })
}

/// The passes of one attempt, in order, with all that was said.
pub fn transcripts(workspace: &Workspace, place: Place) -> Result<Vec<(Pass, Transcript)>> {
    let sql = "SELECT facts, transcript, system, message FROM passes JOIN prompts ON hash = prompt
               WHERE (run, model, multi, subject, repetition) = (?, ?, ?, ?, ?) ORDER BY pass";
    workspace.rows(sql, place.columns(), |row| {
        Ok((json(row, 0)?, Transcript { system: row.get(2)?, prompt: row.get(3)?, ..json(row, 1)? }))
    })
}

/// Every attempt of a run that has begun, with its passes.
pub(super) fn attempts(workspace: &Workspace, run: i64) -> Result<Vec<(Place, Vec<Pass>)>> {
    let sql = "SELECT model, multi, subject, repetition, facts FROM passes WHERE run = ?
               ORDER BY model, multi, subject, repetition, pass";
    let read = |row: &Row| {
        let number = |column| row.get::<_, u32>(column).map(|number| number as usize);
        let place = Place { run, model: number(0)?, multi: row.get(1)?, subject: number(2)?, repetition: number(3)? };
        Ok((place, json(row, 4)?))
    };
    let mut attempts: Vec<(Place, Vec<Pass>)> = Vec::new();
    for (place, pass) in workspace.rows(sql, [run], read)? {
        match attempts.last_mut() {
            Some((last, passes)) if *last == place => passes.push(pass),
            _ => attempts.push((place, vec![pass])),
        }
    }
    Ok(attempts)
}
