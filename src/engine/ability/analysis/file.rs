//! Observations from a table that a user brings.

use super::numbers::{Decimal, Reading, decimal};
use super::{Observation, Observations, Warning};
use crate::engine::report::read::{self, Options, Sheet};
use crate::engine::{Error, Result};
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

const SUMMARIES: [&str; 7] = ["total", "totals", "grand total", "sum", "mean", "average", "overall"];

/// What the columns of a file mean. The other numeric ones are metrics.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Columns {
    pub subject: String,
    pub outcome: String,
    pub model: Option<String>,
    pub ignored: Vec<String>,
}

/// A file that has been read.
#[derive(Debug)]
pub struct Source {
    path: PathBuf,
    sheet: Sheet,
    /// Column by column.
    readings: Vec<Vec<Reading>>,
    unnamed: Vec<usize>,
}

impl Source {
    /// The names in `expected`, if any are known, help to find the header.
    pub fn read(path: &Path, expected: &[&str], encoding: Option<&str>, raw: bool) -> Result<Self> {
        let (mut sheet, _) = read::read_all(path, Options { columns: &[], required: expected, encoding, raw })?;
        let mut unnamed = Vec::new();
        for (at, name) in sheet.names.iter_mut().enumerate() {
            if name.is_empty() || name.starts_with("Unnamed: ") || name.starts_with("__index_level_") {
                unnamed.push(at);
            }
            if name.is_empty() {
                *name = format!("column {}", at + 1);
            }
        }
        let column = |at: usize| (0..sheet.records.len()).map(|row| Reading::of(cell(&sheet, row, at))).collect();
        let readings = (0..sheet.names.len()).map(column).collect();
        Ok(Self { path: path.into(), sheet, readings, unnamed })
    }

    /// Every column's name. One with none is called `column 1` and so on.
    pub fn names(&self) -> &[String] {
        &self.sheet.names
    }

    /// Whether the column at this place can be the outcome: most of its cells are numbers, or true and false.
    pub fn can_be_outcome(&self, column: usize) -> bool {
        self.mostly(column, |reading| reading != Reading::Text)
    }

    /// The observations, and what was left out or looks amiss.
    pub fn observations(&self, columns: &Columns) -> Result<(Observations, Vec<Warning>)> {
        self.observe(columns).map_err(|why| Error::Input(format!("{}: {why}", self.path.display())))
    }

    fn observe(&self, columns: &Columns) -> Result<(Observations, Vec<Warning>), String> {
        let (subject, outcome) = (self.sheet.column(&columns.subject)?, self.sheet.column(&columns.outcome)?);
        let model = columns.model.as_ref().map(|name| self.sheet.column(name)).transpose()?;
        if subject == outcome || model.is_some_and(|model| [subject, outcome].contains(&model)) {
            return Err("the subject, the outcome and the model each need a column of their own".into());
        }
        if self.sheet.records.is_empty() {
            return Err("there are no rows under the header".into());
        }
        if !self.can_be_outcome(outcome) {
            return Err(format!("the outcome {} holds no numbers, or mostly text", self.names()[outcome]));
        }
        let mut taken = columns.ignored.iter().map(|name| self.sheet.column(name)).collect::<Result<Vec<_>, _>>()?;
        taken.extend([subject, outcome].into_iter().chain(model));
        let mut warnings = Vec::new();
        let metrics = self.metrics(&taken, &mut warnings)?;

        let subjects = self.labels(subject, &mut warnings)?;
        let models = model.map(|model| self.labels(model, &mut warnings)).transpose()?;
        if let Some((last, record)) = subjects.last().zip(self.sheet.records.last())
            && SUMMARIES.contains(&last.trim_end_matches(':').to_lowercase().as_str())
        {
            warnings.push(Warning::SummaryRow { place: record.place.clone(), subject: (*last).into() });
        }
        let mark = decimal(metrics.iter().chain([&outcome]).flat_map(|&column| &self.readings[column]));
        let outcomes = self.numbers(outcome, mark, true, &mut warnings)?;
        let values = metrics.iter().map(|&column| self.numbers(column, mark, false, &mut warnings));
        let values = values.collect::<Result<Vec<_>, _>>()?;
        let observation = |row: usize| Observation {
            subject: subjects[row].into(),
            model: models.as_ref().map(|models| models[row].into()),
            outcome: outcomes[row],
            values: values.iter().map(|column| column[row]).collect(),
        };
        let metrics = metrics.iter().map(|&column| self.names()[column].clone()).collect();
        Ok((Observations { metrics, rows: (0..subjects.len()).map(observation).collect() }, warnings))
    }

    /// Whether some cells of a column pass `test`, and at least half of those that are not missing.
    fn mostly(&self, column: usize, test: impl Fn(Reading) -> bool) -> bool {
        let known = self.readings[column].iter().copied().filter(|&reading| reading != Reading::Missing);
        let passed = known.clone().filter(|&reading| test(reading)).count();
        passed > 0 && 2 * passed >= known.count()
    }

    fn metrics(&self, taken: &[usize], warnings: &mut Vec<Warning>) -> Result<Vec<usize>, String> {
        let (mut metrics, mut unnamed, mut text, mut seen) = (Vec::new(), Vec::new(), Vec::new(), HashSet::new());
        for (column, name) in self.names().iter().enumerate().filter(|(column, _)| !taken.contains(column)) {
            let is_empty = self.readings[column].iter().all(|&reading| reading == Reading::Missing);
            if self.unnamed.binary_search(&column).is_ok() {
                unnamed.extend((!is_empty).then(|| name.clone()));
            } else if !is_empty && !self.mostly(column, |it| matches!(it, Reading::Number(..) | Reading::Either { .. }))
            {
                text.push(name.clone());
            } else if seen.insert(name) {
                metrics.push(column);
            } else {
                return Err(format!("two columns are called {name}; remove one"));
            }
        }
        if metrics.is_empty() {
            return Err("no other column holds numbers, so there is no metric".into());
        }
        warnings.extend((!unnamed.is_empty()).then_some(Warning::UnnamedColumns(unnamed)));
        warnings.extend((!text.is_empty()).then_some(Warning::TextColumns(text)));
        Ok(metrics)
    }

    fn labels(&self, column: usize, warnings: &mut Vec<Warning>) -> Result<Vec<&str>, String> {
        let labels: Vec<_> = (0..self.sheet.records.len()).map(|row| cell(&self.sheet, row, column)).collect();
        if let Some(row) = labels.iter().position(|label| label.is_empty()) {
            let (place, name) = (&self.sheet.records[row].place, &self.names()[column]);
            return Err(format!("{place} has no {name}; fill it in, or remove the row"));
        }
        let mut spellings = HashMap::new();
        warnings.extend(labels.iter().find_map(|&label| {
            let first = *spellings.entry(label.to_lowercase()).or_insert(label);
            (first != label).then(|| Warning::SimilarNames(first.into(), label.into()))
        }));
        Ok(labels)
    }

    /// `1,234` is read by the decimal mark that its column shows, or else by the file's.
    fn numbers(
        &self,
        column: usize,
        of_file: Option<Decimal>,
        allow_truth: bool,
        warnings: &mut Vec<Warning>,
    ) -> Result<Vec<Option<f64>>, String> {
        let (readings, name) = (&self.readings[column], &self.names()[column]);
        let (mark, mut strays, mut values) = (decimal(readings.iter()).or(of_file), Vec::new(), Vec::new());
        for (row, (&reading, record)) in readings.iter().zip(&self.sheet.records).enumerate() {
            let text = cell(&self.sheet, row, column);
            values.push(match reading {
                Reading::Missing => None,
                Reading::Number(value, _) => Some(value),
                Reading::Truth(truth) if allow_truth => Some(truth.into()),
                Reading::Either { comma, .. } if mark == Some(Decimal::Comma) => Some(comma),
                Reading::Either { point, .. } if mark.is_some() || !text.contains(',') => Some(point),
                Reading::Either { point, comma } => {
                    let place = &record.place;
                    return Err(format!(
                        "{text} on {place} of {name} may be {point} or {comma}; write numbers with a decimal point and \
                         no thousands separator"
                    ));
                }
                Reading::Text | Reading::Truth(_) => {
                    strays.push((&record.place, text));
                    None
                }
            });
        }
        warnings.extend(strays.first().map(|&(place, text)| Warning::NotANumber {
            column: name.clone(),
            place: place.clone(),
            text: text.chars().take(40).collect(),
            cells: strays.len(),
        }));
        Ok(values)
    }
}

fn cell(sheet: &Sheet, row: usize, column: usize) -> &str {
    sheet.records[row].cells[column].as_deref().unwrap_or("").trim()
}
