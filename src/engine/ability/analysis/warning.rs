use super::Observation;
use super::correlations::FEWEST_PAIRS;
use super::design::{Column, Design};
use crate::engine::report::{count, grouped, listed};
use std::fmt;
use strum::IntoStaticStr;

/// Its name is stable, and it displays as a sentence. Lists are of metrics or columns.
#[derive(Clone, Debug, PartialEq, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Warning {
    MissingOutcomes(usize),
    MissingCells {
        cells: usize,
        metrics: Vec<String>,
    },
    TooFewValues(Vec<String>),
    ConstantMetrics(Vec<String>),
    CollinearMetrics(Vec<String>),
    ConstantOutcome,
    NoUsableMetric,
    /// With the most metrics that the fit can take.
    TooFewSubjects {
        subjects: usize,
        top: usize,
    },
    RepeatedSubjects {
        rows: usize,
        subjects: usize,
    },
    VariesWithinSubject(Vec<String>),
    SubjectsAlike,
    ExactFit,
    TextColumns(Vec<String>),
    UnnamedColumns(Vec<String>),
    /// The first of a column's `cells` that are no numbers.
    NotANumber {
        column: String,
        place: String,
        text: String,
        cells: usize,
    },
    SummaryRow {
        place: String,
        subject: String,
    },
    SimilarNames(String, String),
}

impl Warning {
    pub fn name(&self) -> &'static str {
        self.into()
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&match self {
            Self::MissingOutcomes(rows) => format!("Left out for a missing outcome: {}.", count(*rows, "row")),
            Self::MissingCells { cells, metrics } => format!(
                "{} in {}. A correlation leaves out such a row, and the fit puts the metric's mean there.",
                count(*cells, "missing cell"),
                listed(metrics)
            ),
            Self::TooFewValues(metrics) => {
                format!("No correlation, for too few values or one outcome for them all: {}.", listed(metrics))
            }
            Self::ConstantMetrics(metrics) => format!("No correlation, for being constant: {}.", listed(metrics)),
            Self::CollinearMetrics(metrics) => {
                format!("Collinear with other metrics, and so never fitted beside them: {}.", listed(metrics))
            }
            Self::ConstantOutcome => "The outcome is constant, so there is nothing to explain.".into(),
            Self::NoUsableMetric => "No metric varies, so there is no fit.".into(),
            Self::TooFewSubjects { subjects, top: 0 } => {
                format!("Too few subjects for a fit: it needs 4, and has {subjects}.")
            }
            Self::TooFewSubjects { subjects, top } => {
                format!("Too few subjects for all the top metrics: {subjects} allow {top} at most.")
            }
            Self::RepeatedSubjects { rows, subjects } => format!(
                "{} rows come from {}. The p and q of rows, and the t and F tests, take them as independent and are too \
                 small. Go by subject_p, subject_q, cv_r2 and permutation_p.",
                grouped(*rows),
                count(*subjects, "subject")
            ),
            Self::VariesWithinSubject(metrics) => format!(
                "The permutation test sees only each subject's mean of those that vary within one: {}.",
                listed(metrics)
            ),
            Self::SubjectsAlike => {
                "All subjects have the same mean outcome or the same mean metrics, so there is no permutation test.".into()
            }
            Self::ExactFit => "The fit is exact, so it has no t or F test. A metric may be a copy of the outcome.".into(),
            Self::TextColumns(columns) => format!("Not taken as metrics, for holding text: {}.", listed(columns)),
            Self::UnnamedColumns(columns) => format!("Not taken as metrics, for having no name: {}.", listed(columns)),
            Self::NotANumber { column, place, text, cells } => format!(
                "{text:?} on {place} of {column} is not a number, and counts as missing{}.",
                if *cells > 1 { format!(" ({} such cells in that column)", grouped(*cells)) } else { String::new() }
            ),
            Self::SummaryRow { place, subject } => {
                format!("{subject:?} on {place} counts as a subject. Remove the row if it sums up the others.")
            }
            Self::SimilarNames(a, b) => format!("{a:?} and {b:?} differ only in letter case, and count as two."),
        })
    }
}

/// What is amiss with one model's rows, before any fit.
pub(super) fn of_rows(names: &[String], rows: &[&Observation], design: &Design) -> Vec<Warning> {
    let (used, subjects, all) = (design.rows(), design.subject_count, design.all());
    let those = |test: &dyn Fn(&Column) -> bool| {
        let found = names.iter().zip(&design.metrics).filter(|(_, column)| test(column));
        Some(found.map(|(name, _)| name.clone()).collect::<Vec<_>>()).filter(|names| !names.is_empty())
    };
    let is_constant = |column: &Column| design.direction(column, &all).is_none();
    let is_sparse = |column: &Column| {
        let known: Vec<_> = column.values.iter().map(Option::is_some).collect();
        let hides_outcome = || design.direction(&design.outcome, &known).is_none() && !is_constant(&design.outcome);
        column.known() < used && (column.known() < FEWEST_PAIRS || hides_outcome())
    };
    let varies = |column: &Column| {
        let mut first = vec![None; subjects];
        let mut values = design.subjects.iter().zip(&column.values);
        values.any(|(&subject, value)| value.is_some_and(|value| *first[subject].get_or_insert(value) != value))
    };
    let cells = design.metrics.iter().map(|column| used - column.known()).sum();
    let warnings = [
        (rows.len() > used).then(|| Warning::MissingOutcomes(rows.len() - used)),
        those(&|column| column.known() < used).map(|metrics| Warning::MissingCells { cells, metrics }),
        those(&is_sparse).map(Warning::TooFewValues),
        those(&|column| column.known() >= FEWEST_PAIRS && is_constant(column)).map(Warning::ConstantMetrics),
        (used > subjects).then_some(Warning::RepeatedSubjects { rows: used, subjects }),
        those(&varies).map(Warning::VariesWithinSubject),
    ];
    warnings.into_iter().flatten().collect()
}
