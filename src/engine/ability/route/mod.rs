//! The run that has each class of a project tested by the model that suits it, and writes the suites that pass.

mod plan;

#[cfg(feature = "gui")]
pub use plan::runs;
pub use plan::{Plan, PolicyChoice, ROUTES, Route, routes, table};

use super::ask::{Asker, Reply};
use super::bench::{Bench, Site};
use super::experiment::{ExperimentRequest, MOST_REPETITIONS};
use super::pass::Place;
use super::results::{Arm, Results};
use super::router::Target;
use super::subject::{Chosen, Subjects};
use crate::engine::error::refuse;
use crate::engine::progress::Progress;
use crate::engine::report::{count, grouped, write_with_folders};
use crate::engine::run::{Outcome, flag};
use crate::engine::store::Workspace;
use crate::engine::{Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::path::PathBuf;

/// Only a file that begins so is ever replaced. Any other is the user's, and its class is passed over.
const MARK: &str = "// Written by a model through testloom. Delete this line to keep the file from being replaced.\n";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RouteRequest {
    /// The runs to learn from; the newest experiment when empty.
    pub experiments: Vec<i64>,
    pub chance: f64,
    pub coverage: f64,
    pub policy: PolicyChoice,
    /// The most attempts of one model at one class.
    pub tries: usize,
    /// A root of test sources.
    pub output: PathBuf,
    /// The user sets its origin, classes, seed and settings. Settling takes the rest from the experiments.
    pub attempts: ExperimentRequest,
}

impl Default for RouteRequest {
    fn default() -> Self {
        let (experiments, policy, attempts) = Default::default();
        Self { chance: 0.5, coverage: 0.5, tries: 3, output: "generated-tests".into(), experiments, policy, attempts }
    }
}

impl RouteRequest {
    pub fn target(&self) -> Target {
        Target { chance: self.chance, coverage: self.coverage }
    }

    pub fn arguments(&self) -> Vec<String> {
        let (ExperimentRequest { origin, classes, seed, settings, .. }, usual) = (&self.attempts, Self::default());
        let experiments: Vec<_> = self.experiments.iter().map(i64::to_string).collect();
        [
            vec!["ability".into(), "route".into(), origin.argument()],
            flag("class", Some(classes.join(",")).filter(|it| !it.is_empty())),
            flag("experiments", Some(experiments.join(",")).filter(|it| !it.is_empty())),
            flag("chance", Some(self.chance)),
            flag("coverage", Some(self.coverage)),
            flag("policy", Some(self.policy).filter(|&it| it != usual.policy)),
            flag("tries", Some(self.tries).filter(|&it| it != usual.tries)),
            flag("seed", Some(seed).filter(|&&it| it != 0)),
            flag("output", Some(self.output.display())),
            settings.arguments(),
        ]
        .concat()
    }

    pub fn check_limits(&self) -> Result<()> {
        if ![self.chance, self.coverage].iter().all(|share| (0.0..=1.0).contains(share)) {
            refuse!("--chance and --coverage are fractions from 0 to 1");
        }
        if !(1..=MOST_REPETITIONS).contains(&self.tries) {
            refuse!("--tries is from 1 to {MOST_REPETITIONS}");
        }
        Ok(())
    }

    pub fn settle(&mut self, workspace: &Workspace) -> Result<()> {
        self.check_limits()?;
        self.output = std::path::absolute(&self.output).map_err(Error::at(&self.output))?;
        if self.output.is_file() {
            refuse!("{} is a file; give the folder to write tests under", self.output.display());
        }
        let (results, attempts) = (Results::load(workspace, &self.experiments)?, &mut self.attempts);
        (attempts.models, attempts.repetitions, attempts.multi_pass) = (Vec::new(), self.tries, 0);
        for arm in &results.arms {
            if arm.is_multi() && attempts.multi_pass > 0 && arm.passes != attempts.passes {
                refuse!("these experiments differ in --passes; route by those that agree");
            } else if arm.is_multi() {
                (attempts.multi_pass, attempts.passes) = (self.tries, arm.passes);
            }
            if attempts.models.iter().all(|it| it.name() != arm.contender.name()) {
                attempts.models.push(arm.contender.clone());
            }
        }
        (attempts.recipe, self.experiments) = (results.recipe, results.runs);
        attempts.origin.settle()?;
        attempts.settings.settle()
    }

    /// What it would try, which takes no build and no model. The request is settled.
    pub fn plan(&self, workspace: &Workspace, progress: &Progress) -> Result<Plan> {
        self.plan_for(&Subjects::find(&self.attempts.origin, &self.attempts.classes, progress)?, workspace)
    }

    fn plan_for(&self, subjects: &Subjects, workspace: &Workspace) -> Result<Plan> {
        let subjects = subjects.chosen.iter().map(|chosen| &chosen.subject);
        Plan::of(&Results::load(workspace, &self.experiments)?, (self.policy, self.target()), subjects)
    }

    pub fn carry_out(&self, workspace: &Workspace, run: i64, progress: &Progress) -> Result<Outcome> {
        let ExperimentRequest { origin, classes, settings, recipe, seed, models, .. } = &self.attempts;
        let site = &Site::prepare((origin, classes, settings), recipe, (workspace, run), &progress.part(0.0))?;
        let files = site.subjects.chosen.iter().map(|chosen| self.file_for(chosen)).collect::<Vec<_>>();
        let Plan { sentence, mut routes } = self.plan_for(&site.subjects, workspace)?;
        // The experiments may have gone on since a run that resumes was planned.
        for (route, Route { arms, predicted, .. }) in routes.iter_mut().zip(plan::stored(workspace, run)?) {
            (route.arms, route.predicted) = (arms, predicted);
        }
        for (route, file) in routes.iter_mut().zip(&files) {
            // Git may have changed the line's end.
            if file.exists() && !std::fs::read(file).map_err(Error::at(file))?.starts_with(MARK.trim_end().as_bytes()) {
                *route =
                    Route { class: route.class.clone(), file: Some(file.display().to_string()), ..Route::default() };
            }
        }
        plan::save(workspace, run, &routes)?;

        let (mut bench, arms) = (Bench::new(site, workspace, *seed, progress)?, Results::load(workspace, &[run])?.arms);
        let steps = routes.iter().map(|route| route.arms.len()).sum::<usize>() as f64;
        // One model at a time is in memory.
        for stage in 0..routes.iter().map(|route| route.arms.len()).max().unwrap_or(0) {
            for arm @ Arm { name, contender, .. } in &arms {
                let asker = Asker::new(contender, recipe, progress);
                let model = models.iter().position(|it| it == contender).unwrap_or_default();
                for (subject, route) in routes.iter_mut().enumerate().filter(|it| it.1.arms.get(stage) == Some(name)) {
                    for repetition in 0..self.tries {
                        if route.coverage.is_some_and(|coverage| coverage >= self.coverage) {
                            break;
                        }
                        let (place, mut replies) =
                            (Place { run, model, subject, multi: arm.is_multi(), repetition }, Vec::new());
                        bench.attempt(&asker, (place, repetition..repetition + 1), arm.passes, |it| {
                            replies = it.to_vec()
                        })?;
                        keep_if_best(route, name, &replies, &files[subject])?;
                    }
                    progress.advance(1.0 / steps);
                }
            }
        }
        plan::save(workspace, run, &routes)?;
        self.outcome(&routes, &sentence, site.fingerprint(), &Results::load(workspace, &[run])?)
    }

    fn file_for(&self, chosen: &Chosen) -> PathBuf {
        let folder = chosen.target.package.split('.').fold(self.output.clone(), |folder, part| folder.join(part));
        folder.join(format!("{}.java", chosen.target.test_class()))
    }

    fn outcome(&self, routes: &[Route], policy: &str, inputs: String, made: &Results) -> Result<Outcome> {
        let written = routes.iter().filter(|route| route.arm.is_some()).count();
        let kept = routes.iter().filter(|route| route.file.is_some()).count() - written;
        let met = routes.iter().filter(|route| route.coverage.is_some_and(|it| it >= self.coverage)).count();
        let price: Option<f64> = made.attempts.iter().map(|attempt| attempt.price()).sum();
        let seconds: f64 = made.attempts.iter().map(|attempt| attempt.sum(|pass| pass.seconds)).sum();
        let figures = json!({
            "classes": routes.len(), "written": written, "met": met, "kept": kept, "attempts": made.attempts.len(),
            "price": price, "seconds": seconds, "policy": policy, "routes": table(routes).to_json(),
        });
        let [written, met, all] = [written, met, routes.len()].map(grouped);
        let (folder, coverage) = (self.output.display(), 100.0 * self.coverage);
        let message = format!(
            "Wrote passing suites for {written} of {all} classes under {folder}, {met} with {coverage:.0}% coverage or \
             more.{}\n{policy}",
            if kept > 0 { format!(" Left {} of yours alone.", count(kept, "file")) } else { String::new() }
        );
        Ok(Outcome { inputs, figures, message })
    }
}

/// Writes an attempt's suite if it passes and covers more than any before it.
fn keep_if_best(route: &mut Route, arm: &str, replies: &[Reply], file: &std::path::Path) -> Result<()> {
    route.attempts += 1;
    match replies.iter().rfind(|(pass, _)| pass.passed()) {
        Some((pass, transcript)) if pass.coverage() > route.coverage => {
            write_with_folders(file, |out| Ok(write!(out, "{MARK}{}", transcript.suite)?))?;
            (route.ending, route.coverage) = (pass.ending, pass.coverage());
            (route.arm, route.file) = (Some(arm.into()), Some(file.to_string_lossy().into()));
        }
        None if route.file.is_none() => route.ending = replies.last().and_then(|(pass, _)| pass.ending),
        _ => {}
    }
    Ok(())
}
