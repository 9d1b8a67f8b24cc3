use super::reading::Reading;
use super::{Terminal, wrong_usage};
use crate::engine;
use crate::engine::assertion::dataset::Dataset;
use crate::engine::assertion::evaluation;
use crate::engine::assertion::evaluation::files::{Predictions, Scoring};
use crate::engine::report::{count, grouped};
use crate::engine::stats::Estimate;
use crate::engine::store::Workspace;
use anyhow::Result;
use std::path::{Path, PathBuf};

impl Reading {
    fn predictions(&self, path: &Path, terminal: Terminal) -> Result<Predictions> {
        let predictions = Predictions::read(path, self.encoding.as_deref(), self.raw)?;
        predictions.warnings.iter().for_each(|warning| terminal.warn(warning));
        Ok(predictions)
    }
}

#[derive(clap::Args)]
pub struct Score {
    /// CSV, JSON Lines or Parquet with the columns expected and predicted
    file: PathBuf,
    /// The seed of the bootstrap intervals
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    reading: Reading,
}

impl Score {
    pub fn run(self, terminal: Terminal) -> Result<()> {
        let Scoring { n, answered, equivalent, scores } =
            self.reading.predictions(&self.file, terminal)?.score(self.seed)?;
        let mut object = serde_json::json!({ "n": n, "answered": answered, "equivalent": equivalent });
        let mut lines = vec![format!("{}, {} of them answered.\n", count(n, "example"), grouped(answered))];
        for (key, name, scale, Estimate { value, low, high }) in [
            ("exact_match", "Exact match, %", 100.0, scores.exact_match),
            ("bleu4", "BLEU-4", 1.0, scores.bleu4),
            ("rouge_l", "ROUGE-L", 1.0, scores.rouge_l),
        ] {
            for (suffix, figure) in [("", value), ("_low", low), ("_high", high)] {
                object[format!("{key}{suffix}")] = figure.into();
            }
            let [value, low, high] = [value, low, high].map(|it| scale * it);
            lines.push(format!("{name:<15}{value:>7.2}  (95% interval {low:.2} to {high:.2})"));
        }
        lines.push(format!("\nMisses that are equivalent by rule: {}", grouped(equivalent)));
        terminal.print(&object, &lines.join("\n"))
    }
}

#[derive(clap::Args)]
pub struct Compare {
    /// A file with the columns expected and predicted
    #[arg(required_unless_present = "generators", requires = "file_b")]
    file_a: Option<PathBuf>,
    /// Another, with the same examples in the same order
    file_b: Option<PathBuf>,
    /// Compare two of a dataset's generators, in place of files
    #[arg(long, value_name = "A,B", value_delimiter = ',', conflicts_with_all = ["file_a", "encoding", "raw"])]
    generators: Vec<String>,
    /// Their dataset [default: the newest]
    #[arg(long, value_name = "NAME", conflicts_with = "file_a")]
    dataset: Option<String>,
    #[command(flatten)]
    reading: Reading,
}

impl Compare {
    pub fn run(self, open: impl Fn() -> engine::Result<Workspace>, terminal: Terminal) -> Result<()> {
        let comparison = match (&self.file_a, &self.file_b, &self.generators[..]) {
            (Some(a), Some(b), _) => {
                self.reading.predictions(a, terminal)?.compare(&self.reading.predictions(b, terminal)?)?
            }
            (.., [a, b]) => {
                let workspace = open()?;
                evaluation::compare(&workspace, &Dataset::find(&workspace, self.dataset.as_deref())?, a, b)?
            }
            _ => wrong_usage("name two generators, as in --generators A,B; `export comparisons` has every pair"),
        };
        terminal.print(&comparison.figures(), &comparison.message())
    }
}
