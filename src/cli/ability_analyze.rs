use super::reading::Reading;
use super::terminal::aligned;
use super::{Terminal, between, choice, wrong_usage};
use crate::engine::ability::analysis::{
    Analysis, Columns, MAX_PERMUTATIONS, MAX_TOP, Method, Observations, Settings, Source, Study,
};
use crate::engine::report::figure::{Drawing, Picture};
use crate::engine::report::table::{Cell, Column, Format, Table, Type::*, row};
use crate::engine::report::{count, listed, save_apart};
use anyhow::{Context, Result, bail};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

/// The text shows so many correlations of each model, or the top metrics if those are more.
const SHOWN: usize = 10;
#[rustfmt::skip]
const CORRELATIONS: &[Column] =
    &[("metric", Text), ("n", Integer), ("r", Real), ("p", Real), ("q", Real), ("subject_p", Real), ("subject_q", Real)];
const COEFFICIENTS: &[Column] = &[("term", Text), ("coefficient", Real), ("error", Real), ("t", Real), ("p", Real)];

#[derive(clap::Args)]
pub struct Args {
    /// CSV, JSON Lines or Parquet; its other numeric columns are the metrics [default: an experiment's results]
    #[arg(requires_all = ["subject", "outcome"])]
    pub file: Option<PathBuf>,
    /// The column that names each row's class or other subject
    #[arg(long, value_name = "COLUMN", requires = "file")]
    subject: Option<String>,
    /// The column to explain
    #[arg(long, value_name = "COLUMN")]
    pub outcome: Option<String>,
    /// The column that names each row's model: analyse each model, and all of them pooled
    #[arg(long, value_name = "COLUMN", requires = "file")]
    by: Option<String>,
    /// Columns that are not metrics
    #[arg(long, value_name = "A,B", value_delimiter = ',', requires = "file")]
    ignore: Vec<String>,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    pub settings: SettingsFlags,
    #[command(flatten)]
    files: Files,
}

#[derive(clap::Args)]
pub struct SettingsFlags {
    /// The correlation that ranks the metrics
    #[arg(long, default_value_t, value_parser = choice::<Method>(), ignore_case = true)]
    method: Method,
    /// How many of the strongest metrics the fit takes
    #[arg(long, value_name = "N", default_value_t = Settings::default().top, value_parser = between(1, MAX_TOP))]
    top: usize,
    /// How often the subjects are shuffled; 0 leaves the test out
    #[arg(long, value_name = "N", default_value_t = Settings::default().permutations)]
    #[arg(value_parser = between(0, MAX_PERMUTATIONS))]
    permutations: usize,
    /// The seed of the shuffles
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

impl SettingsFlags {
    pub fn settings(&self) -> Settings {
        Settings { method: self.method, top: self.top, permutations: self.permutations, seed: self.seed }
    }
}

#[derive(clap::Args)]
#[command(
    next_help_heading = "Files to write (tables as .csv, .jsonl, .parquet or .tex; figures as .svg, .pdf or .png)"
)]
struct Files {
    /// The table of correlations
    #[arg(long, value_name = "FILE", value_parser = table_file)]
    correlations: Option<(PathBuf, Format)>,
    /// The table of coefficients
    #[arg(long, value_name = "FILE", value_parser = table_file)]
    coefficients: Option<(PathBuf, Format)>,
    /// The table of fits
    #[arg(long, value_name = "FILE", value_parser = table_file)]
    fits: Option<(PathBuf, Format)>,
    /// The table of warnings
    #[arg(long, value_name = "FILE", value_parser = table_file)]
    warnings: Option<(PathBuf, Format)>,
    /// The figure of every metric's correlation for every model
    #[arg(long, value_name = "FILE", value_parser = picture_file)]
    heatmap: Option<(PathBuf, Picture)>,
    /// The figure of the outcome against one metric, with a line for each model
    #[arg(long, value_name = "FILE", value_parser = picture_file)]
    scatter: Option<(PathBuf, Picture)>,
    /// The scatter plot's metric [default: the strongest]
    #[arg(long, value_name = "NAME", requires = "scatter")]
    metric: Option<String>,
}

pub fn table_file(path: &str) -> Result<(PathBuf, Format)> {
    Ok((path.into(), Format::of_path(Path::new(path)).context("end it with .csv, .jsonl, .parquet or .tex")?))
}

pub fn picture_file(path: &str) -> Result<(PathBuf, Picture)> {
    Ok((path.into(), Picture::of_path(Path::new(path))?))
}

impl Args {
    /// Analyses the file.
    pub fn run(&self, terminal: Terminal) -> Result<()> {
        let (Some(file), Some(subject), Some(outcome)) = (&self.file, &self.subject, &self.outcome) else {
            wrong_usage("name a file, with its --subject and --outcome columns")
        };
        let Files { correlations, coefficients, fits, warnings, .. } = &self.files;
        let mut tables = [correlations, coefficients, fits, warnings].into_iter().flatten();
        if tables.any(|(path, _)| path.canonicalize().is_ok_and(|path| file.canonicalize().is_ok_and(|it| it == path)))
        {
            bail!("{} is the input; write to another file", file.display());
        }
        let source = Source::read(file, &[subject, outcome], self.reading.encoding.as_deref(), self.reading.raw)?;
        let (model, ignored) = (self.by.clone(), self.ignore.clone());
        let columns = Columns { subject: subject.clone(), outcome: outcome.clone(), model, ignored };
        let (observations, warnings) = source.observations(&columns)?;
        let study = terminal.with_progress(|progress| Study::of(&observations, self.settings.settings(), progress))?;
        self.report(&observations, &Study { warnings, ..study }, outcome, terminal)
    }

    /// Writes the files that were asked for, and prints the study. `outcome` is its name in the figures.
    pub fn report(&self, observations: &Observations, study: &Study, outcome: &str, terminal: Terminal) -> Result<()> {
        for (model, warning) in study.all_warnings() {
            let model = model.map(|model| format!("{model}: ")).unwrap_or_default();
            terminal.warn(&format!("{model}{warning} [{}]", warning.name()));
        }
        self.files.write(observations, study, outcome)?;
        let paragraphs: Vec<_> = study.all().flat_map(|analysis| described(analysis, study.settings)).collect();
        terminal.print(&object(study), &paragraphs.join("\n\n"))
    }
}

impl Files {
    fn write(&self, observations: &Observations, study: &Study, outcome: &str) -> Result<()> {
        let draw = |(path, picture): &(PathBuf, Picture), drawing: &dyn Drawing| {
            save_apart(path, |out| picture.write(drawing, out))
        };
        if let Some(file) = &self.scatter {
            let models: Vec<_> = study.analyses.iter().map(|analysis| analysis.model.as_deref()).collect();
            draw(file, &observations.scatter(self.plotted(study)?, &models, outcome))?;
        }
        if let Some(file) = &self.heatmap {
            draw(file, &study.matrix(outcome))?;
        }
        for (file, table) in [
            (&self.correlations, study.correlations_table()),
            (&self.coefficients, study.coefficients_table()),
            (&self.fits, study.fits_table()),
            (&self.warnings, study.warnings_table()),
        ] {
            if let Some((path, format)) = file {
                save_apart(path, |out| table.write(*format, false, out))?;
            }
        }
        Ok(())
    }

    fn plotted(&self, study: &Study) -> Result<usize> {
        let strongest = study.overall().and_then(|analysis| analysis.fit.as_ref()?.metrics.first());
        let name =
            self.metric.as_ref().or(strongest).context("there is no fit; name the metric to plot with --metric")?;
        let place = study.metrics.iter().position(|metric| metric == name);
        let place = place.or_else(|| study.metrics.iter().position(|metric| metric.eq_ignore_ascii_case(name)));
        place.with_context(|| format!("there is no metric called {name}; the metrics are {}", listed(&study.metrics)))
    }
}

/// The figures at the top are those of the last fit, which is over all the rows.
fn object(study: &Study) -> Value {
    let (Settings { method, top, permutations, seed }, fits) = (study.settings, study.fits_table().to_json());
    let mut object = fits.as_array().and_then(|fits| fits.last()).cloned().unwrap_or_default();
    for (key, value) in [
        ("correlations", study.correlations_table().to_json()),
        ("coefficients", study.coefficients_table().to_json()),
        ("fits", fits),
        ("warnings", study.warnings_table().to_json()),
        ("settings", json!({ "method": method.to_string(), "top": top, "permutations": permutations, "seed": seed })),
    ] {
        object[key] = value;
    }
    object
}

fn described(analysis: &Analysis, settings: Settings) -> Vec<String> {
    let model = analysis.model.as_ref().map(|model| format!("{model}: ")).unwrap_or_default();
    let mut paragraphs =
        vec![format!("{model}{} of {}", count(analysis.rows, "row"), count(analysis.subjects, "subject"))];
    let mut strongest: Vec<_> = analysis.correlations.iter().filter_map(|it| Some((it.r?.abs(), it))).collect();
    strongest.sort_by(|a, b| b.0.total_cmp(&a.0));
    let rows = strongest.iter().take(SHOWN.max(settings.top)).map(|(_, it)| {
        [row![&it.metric, it.n, it.r], [it.p, it.q, it.subject_p, it.subject_q].map(chance).into()].concat()
    });
    let table = Table { columns: CORRELATIONS, rows: rows.collect() };
    if !table.rows.is_empty() {
        let (shown, width) = (table.rows.len(), if analysis.rows > analysis.subjects { 7 } else { 5 });
        let heading =
            format!("The strongest {shown} of {} ({}):", count(strongest.len(), "correlation"), settings.method);
        paragraphs.push(format!("{heading}\n{}", aligned(&table, width)));
    }
    let Some(fit) = &analysis.fit else { return [paragraphs, vec![analysis.sentence()]].concat() };
    let (ols, shown) = (&fit.ols, |cell: Cell| if cell == Cell::Null { "none".into() } else { cell.rounded() });
    let terms = fit.terms.iter().zip(&ols.coefficients);
    let rows = terms.map(|(term, it)| row![term, amount(it.value), amount(it.error), it.t, chance(it.p)]);
    paragraphs.push(aligned(&Table { columns: COEFFICIENTS, rows: rows.collect() }, COEFFICIENTS.len()));
    let [f, f_p, cv_r2, p] = [ols.f.into(), chance(ols.f_p), fit.cv_r2.into(), chance(fit.permutation_p)].map(shown);
    paragraphs.push(format!(
        "R² {:.3}, adjusted {:.3}, F {f} (p {f_p}). These take no account of how the metrics were chosen.\n\
         Held-out R² {cv_r2}, permutation p {p}. These do.\n{}",
        ols.r2,
        ols.adjusted_r2,
        analysis.sentence()
    ));
    paragraphs
}

fn chance(p: Option<f64>) -> Cell {
    if p.is_some_and(|p| p < 0.001) { "<0.001".into() } else { p.into() }
}

/// A coefficient's size follows its metric's unit, so three places may show nothing of it.
fn amount(value: f64) -> String {
    if value == 0.0 || (1e-3..1e6).contains(&value.abs()) { format!("{value:.5}") } else { format!("{value:.2e}") }
}
