//! Results go to standard output; progress, warnings and errors to standard error.

use crate::engine::model::ModelChoice;
use crate::engine::progress::Progress;
use crate::engine::report::table::{Cell, Table, Type};
use crate::engine::run::{Outcome, Request, command_line};
use crate::engine::search::stored::searches;
use crate::engine::store::Workspace;
use crate::engine::store::runs::Status;
use crate::engine::{self, Error};
use anyhow::Result;
use serde_json::Value;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::mpsc;
use std::time::Duration;

#[derive(Clone, Copy)]
pub struct Terminal {
    pub json: bool,
}

impl Terminal {
    /// Prints a result, as the JSON object or as the text.
    pub fn print(self, object: &Value, text: &str) -> Result<()> {
        let mut out = io::stdout().lock();
        if self.json { writeln!(out, "{object}") } else { writeln!(out, "{}", printable(text)) }?;
        Ok(())
    }

    pub fn warn(self, text: &str) {
        _ = writeln!(io::stderr(), "warning: {}", printable(text));
    }

    pub fn note(self, text: &str) {
        _ = writeln!(io::stderr(), "{}", printable(text));
    }

    /// Fails after the result has been printed, which stays the only JSON object.
    pub fn fall_short(self, why: &str) -> ! {
        self.note(&format!("error: {why}"));
        std::process::exit(1)
    }

    pub fn wrote_prompts(self, files: &[PathBuf]) -> Result<()> {
        let files: Vec<_> = files.iter().map(|file| file.to_string_lossy()).collect();
        let text = format!("Wrote {}. Edit them, and give their folder to --prompts.", files.join(", "));
        self.print(&serde_json::json!({ "files": files }), &text)
    }

    /// A reader that has stopped reading, as `head` does, is no failure.
    pub fn fail(self, error: &anyhow::Error) -> ExitCode {
        let cause = match error.downcast_ref() {
            Some(Error::Io(cause) | Error::File { cause, .. }) => Some(cause),
            _ => error.downcast_ref::<io::Error>(),
        };
        if cause.is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe) {
            return ExitCode::SUCCESS;
        }
        let message = format!("{error:#}");
        _ = writeln!(io::stderr(), "error: {}", printable(&message));
        if self.json {
            _ = self.print(&serde_json::json!({ "error": message }), "");
        }
        ExitCode::FAILURE
    }

    /// Does `work` under a progress bar. Ctrl+C cancels it, and a second one ends the program.
    pub fn with_progress<T>(self, work: impl FnOnce(&Progress) -> engine::Result<T>) -> Result<T> {
        let progress = Progress::default();
        let interrupted = progress.clone();
        ctrlc::set_handler(
            move || if interrupted.is_cancelled() { std::process::exit(1) } else { interrupted.cancel() },
        )?;
        let bar = indicatif::ProgressBar::new(1000);
        bar.set_style(indicatif::ProgressStyle::with_template("{bar:30} {percent:>3}%  {eta} left  {wide_msg}")?);
        let (working, done) = mpsc::channel::<()>();
        std::thread::scope(|scope| {
            let (progress, bar) = (&progress, &bar);
            scope.spawn(move || {
                while done.recv_timeout(Duration::from_millis(200)) == Err(mpsc::RecvTimeoutError::Timeout) {
                    bar.set_message(printable(&progress.activity()));
                    bar.set_position((progress.fraction() * 1000.0) as u64);
                }
                bar.finish_and_clear();
            });
            let result = work(progress);
            drop(working);
            Ok(result?)
        })
    }

    pub fn execute(self, workspace: &Workspace, request: Request) -> Result<()> {
        self.finish(workspace, None, |progress| request.execute(workspace, progress))
    }

    /// Downloads the request's models if need be, once it is known to be sound.
    pub fn execute_with(self, models: &[ModelChoice], workspace: &Workspace, mut request: Request) -> Result<()> {
        request.settle(workspace)?;
        self.finish(workspace, None, |progress| {
            models.iter().try_for_each(|model| model.fetch(progress))?;
            progress.restart();
            request.execute(workspace, progress)
        })
    }

    /// Carries out the run numbered `run`, or a new one, and reports how it ended.
    pub fn finish(
        self,
        workspace: &Workspace,
        run: Option<i64>,
        work: impl FnOnce(&Progress) -> engine::Result<Outcome>,
    ) -> Result<()> {
        match self.with_progress(work) {
            Err(error) if matches!(error.downcast_ref(), Some(Error::Cancelled)) => {
                let newest = workspace.runs()?.into_iter().find(|run| run.status == Status::Cancelled);
                let Some(id) = run.or(newest.map(|run| run.id)) else { return Err(error) };
                let stopped = searches(workspace, Some(id))?.pop().and_then(|it| it.record.export);
                if let Some(export) = stopped.filter(|it| !it.path.is_empty()) {
                    self.warn(&format!("{} has the best tests so far", export.path));
                }
                let command = command_line(workspace.path(), vec!["resume".into(), id.to_string()]);
                anyhow::bail!("cancelled; to finish the run: {command}")
            }
            result => self.report(workspace, result?),
        }
    }

    /// Prints what a run found, and names the files that it could not read.
    fn report(self, workspace: &Workspace, mut outcome: Outcome) -> Result<()> {
        let run = outcome.figures["run"].as_i64().unwrap_or_default();
        let mut listed = outcome.figures["problems"].as_array().cloned().unwrap_or_default();
        for problem in &listed {
            let what = if problem["skipped"] == true { "skipped " } else { "" };
            let [path, reason] = ["path", "reason"].map(|key| problem[key].as_str().unwrap_or_default());
            self.warn(&format!("{what}{path}: {reason}"));
        }
        for problem in engine::mining::stored::problems(workspace, run)? {
            let what = if problem.skipped { "skipped " } else { "" };
            self.warn(&format!("{what}{}/{}: {}", problem.project, problem.path, problem.reason));
            listed.push(serde_json::json!({
                "project": problem.project, "path": problem.path, "skipped": problem.skipped, "reason": problem.reason,
            }));
        }
        if outcome.figures.get("skipped").is_some() {
            outcome.figures["problems"] = listed.into();
        }
        self.print(&outcome.figures, &outcome.message)
    }
}

/// File names and notes must not steer the terminal.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', "\u{FFFD}")
}

/// The table with three digits of each figure in one column, since the price of one request is often under 0.001.
pub fn with_digits(mut table: Table, column: &str) -> Table {
    let at = table.column(column);
    for cell in table.rows.iter_mut().filter_map(|row| row.get_mut(at?)) {
        if let Cell::Real(value @ f64::MIN_POSITIVE..) = *cell {
            *cell = format!("{value:.*}", (2.0 - value.log10().floor()).max(0.0) as usize).into();
        }
    }
    table
}

/// The first `width` columns of a table, with text to the left and numbers to the right.
pub fn aligned(table: &Table, width: usize) -> String {
    let header = table.columns.iter().take(width).map(|(name, _)| name.to_string()).collect();
    let body = table.rows.iter().map(|row| row.iter().take(width).map(|cell| cell.rounded()).collect());
    let lines: Vec<Vec<String>> = std::iter::once(header).chain(body).collect();
    let widths: Vec<_> =
        (0..lines[0].len()).map(|at| lines.iter().map(|line| line[at].chars().count()).max().unwrap_or(0)).collect();
    let pad = |line: &Vec<String>| {
        let cells = line.iter().zip(&widths).zip(table.columns).map(|((cell, width), (_, kind))| {
            let room = " ".repeat(width - cell.chars().count());
            if matches!(kind, Type::Integer | Type::Real) { room + cell } else { cell.clone() + &room }
        });
        cells.collect::<Vec<_>>().join("  ").trim_end().to_owned()
    };
    lines.iter().map(pad).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_price_keeps_its_digits() {
        let rows = [0.000_180_58, 12.345, 1234.6, 0.0].map(|cost| vec![Cell::Real(cost)]).into();
        let shown = aligned(&with_digits(Table { columns: &[("cost", Type::Real)], rows }, "cost"), 1);
        assert_eq!(shown.split_whitespace().collect::<Vec<_>>(), ["cost", "0.000181", "12.3", "1235", "0.000"]);
    }
}
