//! The commands of the ability study.

use super::ability_analyze::{self, picture_file, table_file};
use super::ability_run::{Experiment, Prompts, Route, TargetFlags};
use super::scope::AbilityFlags;
use super::terminal::{aligned, with_digits};
use super::{Terminal, wrong_usage};
use crate::engine::ability::analysis::Study;
use crate::engine::ability::results::{Measure, Results};
use crate::engine::ability::router;
use crate::engine::report;
use crate::engine::report::count;
use crate::engine::report::figure::Picture;
use crate::engine::report::table::{Format, Table};
use crate::engine::store::Workspace;
use anyhow::Result;
use serde_json::json;
use std::path::PathBuf;

#[derive(clap::Subcommand)]
pub enum Ability {
    /// Have models write tests of classes, several times each, and run them
    Run(Box<Experiment>),
    /// Write the prompts of `run` to a folder, for editing
    Prompts(Prompts),
    /// Report each model's success, coverage and causes of failure
    Report(AbilityFlags),
    /// Correlate code metrics with an outcome, of an experiment or of a file, and check the fit against chance
    Analyze(Box<Analyze>),
    /// Compare the router with simple policies on held-out subjects
    Router(Router),
    /// Have each class of a project tested by the cheapest model that suits it, and write the suites that pass
    Route(Box<Route>),
}

impl Ability {
    pub fn run(self, open: impl Fn() -> crate::engine::Result<Workspace>, terminal: Terminal) -> Result<()> {
        match self {
            Ability::Run(command) => command.run(&open()?, terminal),
            Ability::Prompts(command) => command.run(terminal),
            Ability::Report(flags) => report(&results(flags, &open()?, terminal)?, terminal),
            Ability::Analyze(command) if command.args.file.is_some() => command.args.run(terminal),
            Ability::Analyze(command) => command.run(&open()?, terminal),
            Ability::Router(command) => command.run(&open()?, terminal),
            Ability::Route(command) => command.run(&open()?, terminal),
        }
    }
}

fn results(flags: AbilityFlags, workspace: &Workspace, terminal: Terminal) -> Result<Results> {
    let results = flags.scope().results(workspace, None)?;
    if results.left() > 0 {
        terminal.warn(&format!("{} not yet done, and left out", count(results.left(), "attempt")));
    }
    Ok(results)
}

/// Without the tokens, time and price, to fit a terminal.
pub fn success(results: &Results) -> String {
    let table = results.success_table();
    aligned(&table, table.column("tokens").unwrap_or_default())
}

fn report(results: &Results, terminal: Terminal) -> Result<()> {
    let has_multi = results.arms.iter().any(|arm| arm.is_multi());
    let (mut object, mut text) = (json!({ "runs": results.runs, "state": results.mode }), success(results));
    object["success"] = results.success_table().to_json();
    let whole = |table: Table| (table.columns.len(), table);
    for (key, title, (width, table)) in [
        ("causes", "What ended the attempts", whole(results.causes_table())),
        ("survival", "Passes survived", whole(results.survival_table())),
        ("wins", "Subjects won", (if has_multi { 7 } else { 4 }, results.wins_table())),
        ("repairs", "Replies whose wrapping was mended", whole(results.repairs_table())),
    ] {
        object[key] = table.to_json();
        if !table.rows.is_empty() {
            text += &format!("\n\n{title}\n{}", aligned(&table, width));
        }
    }
    terminal.print(&object, &text)
}

#[derive(clap::Args)]
#[command(mut_arg("outcome", |outcome| {
    outcome.help("The column to explain or, of an experiment, success (the default), branch, state or combined")
}))]
#[command(mut_arg("file", |file| file.conflicts_with_all(["experiments", "state"])))]
pub struct Analyze {
    #[command(flatten)]
    args: ability_analyze::Args,
    #[command(flatten)]
    scope: AbilityFlags,
}

impl Analyze {
    fn run(self, workspace: &Workspace, terminal: Terminal) -> Result<()> {
        let measure = self
            .args
            .outcome
            .as_deref()
            .map_or(Ok(Measure::default()), str::parse)
            .unwrap_or_else(|_| wrong_usage("without a file, --outcome is success, branch, state or combined"));
        let observations = results(self.scope, workspace, terminal)?.observations(measure)?;
        let settings = self.args.settings.settings();
        let study = terminal.with_progress(|progress| Study::of(&observations, settings, progress))?;
        self.args.report(&observations, &study, measure.title(), terminal)
    }
}

#[derive(clap::Args)]
#[command(mut_arg("state", |state| state.hide(true)))]
pub struct Router {
    #[command(flatten)]
    target: TargetFlags,
    /// Write the table of policies, as .csv, .jsonl, .parquet or .tex
    #[arg(long, value_name = "FILE", value_parser = table_file)]
    policies: Option<(PathBuf, Format)>,
    /// Write the plot of cost against quality, as .svg, .pdf or .png
    #[arg(long, value_name = "FILE", value_parser = picture_file)]
    plot: Option<(PathBuf, Picture)>,
    /// The seed that deals more than 20 subjects into folds
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    scope: AbilityFlags,
}

impl Router {
    fn run(self, workspace: &Workspace, terminal: Terminal) -> Result<()> {
        let evidence = results(self.scope, workspace, terminal)?.evidence()?;
        let evaluation = router::evaluate(&evidence, self.target.target(), self.seed)?;
        evaluation.warnings.iter().for_each(|warning| terminal.warn(warning));
        let (table, recommendation) = (evaluation.table(), &evaluation.recommendation);
        if let Some((path, format)) = &self.policies {
            report::save(workspace.path(), path, |out| table.write(*format, false, out))?;
        }
        if let Some((path, picture)) = &self.plot {
            report::save(workspace.path(), path, |out| picture.write(&evaluation.scatter(), out))?;
        }
        let object = json!({
            "subjects": evaluation.subjects, "cost_unit": evaluation.cost_unit, "policies": table.to_json(),
            "recommended": recommendation.policy.name(), "sentence": recommendation.sentence,
        });
        let width = table.column("recommended").unwrap_or_default();
        let (shown, unit) = (aligned(&with_digits(table, "cost"), width), &evaluation.cost_unit);
        terminal.print(&object, &format!("{shown}\n\nCost is the {unit} of one class. {}", recommendation.sentence))
    }
}
