//! The run that takes in another tool's predictions.

use super::sheet::{self, Sheet};
use super::{Answer, Candidate, vet};
use crate::engine::assertion::ask::MAX_CANDIDATES;
use crate::engine::assertion::dataset::{Dataset, Example};
use crate::engine::assertion::evaluation::metrics::check_length;
use crate::engine::assertion::text::{same, without_semicolon};
use crate::engine::error::refuse;
use crate::engine::report::read::{self, Options, Record};
use crate::engine::report::{count, grouped};
use crate::engine::run::{Outcome, flag, switch};
use crate::engine::store::Workspace;
use crate::engine::{Error, Result};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

/// A file is refused if none of its first so many predictions parses.
const SNIFFED: usize = 1000;
const COLUMNS: [&str; 4] = ["predicted", "expected", "number", "key"];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct AnswersRequest {
    /// A table with the column `predicted`, or else plain text with a prediction on each line.
    pub path: PathBuf,
    /// The newest unless given.
    pub dataset: Option<String>,
    pub name: Option<String>,
    pub encoding: Option<String>,
    pub raw: bool,
}

impl AnswersRequest {
    pub fn arguments(&self) -> Vec<String> {
        [
            vec!["assert".into(), "import".into(), self.path.to_string_lossy().into_owned()],
            flag("dataset", self.dataset.as_ref()),
            flag("name", self.name.as_ref()),
            flag("encoding", self.encoding.as_ref()),
            switch("raw", self.raw),
        ]
        .concat()
    }

    pub fn settle(&mut self, workspace: &Workspace) -> Result<()> {
        self.path = std::fs::canonicalize(&self.path).map_err(Error::at(&self.path))?;
        let dataset = Dataset::find(workspace, self.dataset.as_deref())?;
        sheet::settle_name(
            workspace,
            &dataset,
            &mut self.name,
            &self.path.file_stem().unwrap_or_default().to_string_lossy(),
        )?;
        self.dataset = Some(dataset.name);
        Ok(())
    }

    pub fn carry_out(&self, workspace: &Workspace, run: i64) -> Result<Outcome> {
        let (mut sheet, encoding) =
            (Sheet::open(workspace, run, self.dataset.as_deref(), self.name.as_deref())?, self.encoding.as_deref());
        let (records, hash) = if read::is_table(&self.path) {
            read::read(&self.path, Options { columns: &COLUMNS, required: &COLUMNS[..1], encoding, raw: self.raw })?
        } else {
            // An empty line is an example that got no prediction, unless there are no more examples.
            let (mut lines, hash) = read::lines(&self.path, encoding)?;
            while lines.len() > sheet.examples.len() && lines.pop_if(|line| line.trim().is_empty()).is_some() {}
            let record =
                |(line, text)| Record { place: format!("line {line}"), cells: vec![Some(text), None, None, None] };
            ((1..).zip(lines).map(record).collect(), hash)
        };
        let answers =
            align(&records, &sheet.examples).map_err(|why| Error::Input(format!("{}: {why}", self.path.display())))?;
        if !sheet.is_done() {
            // Line numbers, quotation marks and the like would otherwise be scored as a tool's mistakes.
            let given = || answers.iter().map(Answer::best).filter(|text| !text.is_empty()).take(SNIFFED);
            if let Some(first) = given().next().filter(|_| !given().any(vet::parses)) {
                refuse!(
                    "{}: its predictions are not Java statements; the first is `{first}`. Give the code alone",
                    self.path.display()
                );
            }
            sheet.facts.description = format!("imported from {}", self.path.file_name().unwrap_or_default().display());
            sheet.add(&answers)?;
        }
        Ok(Outcome { inputs: hash, ..sheet.outcome()? })
    }
}

/// Rows name their examples by number or by key, or else follow the order of the test split. Several
/// rows for one example, or a JSON list in one, are its candidates, best first.
fn align(records: &[Record], examples: &[Example]) -> Result<Vec<Answer>> {
    let cell = |record: &'_ Record, at: usize| record.cells[at].as_deref().unwrap_or_default().trim().to_owned();
    let has = |at: usize| records.iter().any(|record| !cell(record, at).is_empty());
    let (by_number, by_key, wanted) = (has(2), has(3), count(examples.len(), "example"));
    if !by_number && !by_key && records.len() != examples.len() {
        refuse!(
            "it is misaligned: it has {} and the test split has {wanted}; give one for each, in order and with no header \
             in a plain file, or a table with a `number` or `key` column",
            count(records.len(), "prediction")
        );
    }
    let mut places = FxHashMap::<_, Vec<_>>::default();
    examples.iter().enumerate().for_each(|(at, example)| places.entry(&*example.key).or_default().push(at));
    let mut answers = vec![None; examples.len()];
    for (row, record) in records.iter().enumerate() {
        let (place, expected, number, key) =
            (&record.place, cell(record, 1), cell(record, 2), cell(record, 3).to_lowercase());
        let named = match (by_number, by_key) {
            (true, _) => number
                .parse()
                .ok()
                .filter(|number| (1..=examples.len()).contains(number))
                .map(|number| vec![number - 1]),
            (false, true) => places.get(&*key).cloned(),
            (false, false) => Some(vec![row]),
        };
        if let Err(why) = check_length(&cell(record, 0)) {
            refuse!("the prediction of {place} {why}");
        }
        let Some(named) = named else {
            refuse!(
                "{place} names no example of the test split, which has the numbers 1 to {}; `testloom export examples --split test` lists them",
                grouped(examples.len())
            );
        };
        for at in named {
            if !expected.is_empty() && !same(without_semicolon(&expected), &examples[at].assertion) {
                refuse!(
                    "it is misaligned: {place} expects `{expected}`, but test example {} has `{}`",
                    at + 1,
                    examples[at].assertion
                );
            }
            // In an export of answers, the key is the prediction's.
            if !key.is_empty() && !key.starts_with('p') && key != examples[at].key {
                refuse!(
                    "it is misaligned: {place} has the key {key}, but test example {} has {}; is it for another dataset?",
                    at + 1,
                    examples[at].key
                );
            }
            let (answer, predicted) = (answers[at].get_or_insert_with(Answer::default), cell(record, 0));
            let texts: Vec<String> = serde_json::from_str(&predicted).unwrap_or(vec![predicted]);
            let texts = texts.iter().map(|text| without_semicolon(text)).filter(|text| !text.is_empty());
            answer.candidates.extend(texts.map(|text| Candidate { text: text.into(), score: None }));
            if answer.candidates.len() > MAX_CANDIDATES {
                refuse!("{place} is past the limit of {MAX_CANDIDATES} candidates for one example");
            }
        }
    }
    match answers.iter().position(Option::is_none) {
        Some(at) => refuse!(
            "it has no row for test example {}; an example without a prediction needs a row with an empty one",
            at + 1
        ),
        None => Ok(answers.into_iter().flatten().collect()),
    }
}
