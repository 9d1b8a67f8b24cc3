//! `model embed` and `model score`, and what they share with `model generate`.

use super::Terminal;
use super::model::ModelFlags;
use crate::engine;
use crate::engine::model::{Info, ModelChoice};
use crate::engine::progress::Progress;
use crate::engine::report::read;
use anyhow::{Result, bail, ensure};
use serde_json::json;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("input").required(true))]
pub struct Embed {
    /// The text
    #[arg(long, group = "input", allow_hyphen_values = true)]
    text: Option<String>,
    /// A file with one text a line
    #[arg(long, group = "input", value_name = "FILE")]
    texts: Option<PathBuf>,
    #[command(flatten)]
    model: ModelFlags,
}

#[derive(serde::Serialize)]
struct Embedded<'a> {
    embeddings: &'a [Vec<f32>],
    model: &'a Info,
    seconds: f64,
}

impl Embed {
    pub fn run(self, terminal: Terminal) -> Result<()> {
        let (choice, texts) = (self.model.choice(), one_or_lines(self.text, self.texts.as_deref())?);
        let (embedder, progress) = load(terminal, choice, ModelChoice::embedder)?;
        let start = Instant::now();
        let embeddings = embedder.embed(&texts, &progress)?;
        let seconds = start.elapsed().as_secs_f64();
        // Written as they are turned into text, since a `Value` of many vectors would take more memory than the model.
        let mut out = BufWriter::new(io::stdout().lock());
        if terminal.json {
            let object = Embedded { embeddings: &embeddings, model: embedder.info(), seconds };
            serde_json::to_writer(&mut out, &object).map_err(io::Error::from)?;
            writeln!(out)?;
        } else {
            embeddings.iter().try_for_each(|vector| writeln!(out, "{}", joined(vector, " ")))?;
        }
        Ok(out.flush()?)
    }
}

#[derive(clap::Args)]
pub struct Score {
    /// A table with the columns first and second
    #[arg(long, value_name = "FILE")]
    pairs: PathBuf,
    /// The table's encoding, if it is not UTF-8 and has no byte-order mark
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    #[command(flatten)]
    model: ModelFlags,
}

impl Score {
    pub fn run(self, terminal: Terminal) -> Result<()> {
        let (choice, columns, path) = (self.model.choice(), &["first", "second"], self.pairs.display());
        let options = read::Options { columns, required: columns, encoding: self.encoding.as_deref(), raw: false };
        let pair = |record: read::Record| match <[_; 2]>::try_from(record.cells) {
            Ok([Some(first), Some(second)]) => Ok((first, second)),
            _ => bail!("{path}: {} lacks one of its two texts", record.place),
        };
        let pairs = read::read(&self.pairs, options)?.0.into_iter().map(pair).collect::<Result<Vec<_>>>()?;
        ensure!(!pairs.is_empty(), "{path} has no rows under its header");
        let (scorer, progress) = load(terminal, choice, ModelChoice::scorer)?;
        let start = Instant::now();
        let scores = scorer.score(&pairs, &progress)?;
        let object = json!({ "scores": scores, "model": scorer.info(), "seconds": start.elapsed().as_secs_f64() });
        terminal.print(&object, &joined(&scores, "\n"))
    }
}

/// Downloads and loads a model under a progress bar. The bar then makes way for the model's
/// output, while Ctrl+C goes on cancelling the `Progress` that is handed back.
pub fn load<T>(
    terminal: Terminal,
    mut choice: ModelChoice,
    open: fn(&ModelChoice, &Progress) -> engine::Result<T>,
) -> Result<(T, Progress)> {
    choice.settle()?;
    terminal.with_progress(|progress| {
        choice.fetch(progress)?;
        Ok((open(&choice, progress)?, progress.clone()))
    })
}

fn joined(numbers: &[f32], separator: &str) -> String {
    numbers.iter().map(f32::to_string).collect::<Vec<_>>().join(separator)
}

/// The text that was given, or the lines of a file that are not blank.
pub fn one_or_lines(text: Option<String>, file: Option<&Path>) -> Result<Vec<String>> {
    let Some(path) = file else { return Ok(text.into_iter().collect()) };
    let mut lines = read::lines(path, None)?.0;
    lines.retain(|line| !line.trim().is_empty());
    ensure!(!lines.is_empty(), "{}: it is empty; put one text on each line", path.display());
    Ok(lines)
}
