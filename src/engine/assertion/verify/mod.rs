//! Putting generated assertions back into their tests, and running them. See `docs/verification.md`.

pub mod stored;

pub(super) mod bench;
mod place;
pub(super) mod rewrite;

use super::dataset::{Dataset, Example, Split};
use super::evaluation::Evaluation;
use super::text;
use crate::engine::error::refuse;
use crate::engine::mining::stored::Reader;
use crate::engine::progress::Progress;
use crate::engine::report::{count, grouped};
use crate::engine::run::{Outcome, flag};
use crate::engine::runner::build::Origin;
use crate::engine::runner::{Runner, Settings, Worker};
use crate::engine::store::Workspace;
use crate::engine::{Error, Result};
use place::Place;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use stored::{Findings, Site, Store};

/// For one run of one test.
pub const SECONDS: u64 = 10;
pub const MAX_MUTANTS: usize = 1000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct VerifyRequest {
    /// The newest unless given.
    pub dataset: Option<String>,
    /// All that are done when empty.
    pub generators: Vec<String>,
    /// Only the examples of these; all when empty.
    pub repositories: Vec<String>,
    /// The most mutants of one focal method.
    pub mutants: usize,
    pub settings: Settings,
}

impl Default for VerifyRequest {
    fn default() -> Self {
        let (dataset, generators, repositories, settings) = Default::default();
        Self { mutants: 20, dataset, generators, repositories, settings }
    }
}

/// An example to run.
struct Task {
    number: usize,
    place: Place,
    /// Each under its key as a prediction.
    candidates: BTreeMap<String, String>,
}

impl VerifyRequest {
    pub fn arguments(&self) -> Vec<String> {
        let list = |name, names: &[String]| flag(name, Some(names.join(",")).filter(|it| !it.is_empty()));
        [
            vec!["assert".into(), "verify".into()],
            flag("dataset", self.dataset.as_ref()),
            list("generators", &self.generators),
            list("repositories", &self.repositories),
            flag("mutants", Some(self.mutants).filter(|&it| it != Self::default().mutants)),
            self.settings.arguments(),
        ]
        .concat()
    }

    pub fn settle(&mut self, workspace: &Workspace) -> Result<()> {
        if self.mutants > MAX_MUTANTS {
            refuse!("--mutants is at most {MAX_MUTANTS}");
        }
        self.dataset = Some(self.evaluation(workspace, &Progress::default())?.dataset.name);
        self.settings.settle()
    }

    /// The projects that it runs.
    pub fn origins(&self, workspace: &Workspace) -> Result<Vec<Origin>> {
        let examples = Dataset::find(workspace, self.dataset.as_deref())?.examples(workspace, Split::Test)?;
        Ok(self.tasks(workspace, examples.iter())?.into_keys().collect())
    }

    fn evaluation(&self, workspace: &Workspace, progress: &Progress) -> Result<Evaluation> {
        let dataset = Dataset::find(workspace, self.dataset.as_deref())?;
        let evaluation = Evaluation::load(workspace, &dataset, &self.generators, 0, &progress.part(0.0))?;
        if evaluation.generators.is_empty() {
            refuse!("{} has no generator that is done; `testloom assert predict` adds one", dataset.name);
        }
        Ok(evaluation)
    }

    /// By project, and as yet without candidates.
    fn tasks<'a>(
        &self,
        workspace: &Workspace,
        examples: impl Iterator<Item = &'a Example>,
    ) -> Result<BTreeMap<Origin, Vec<Task>>> {
        let (mut tasks, mut reader, mut known) =
            (BTreeMap::<_, Vec<_>>::new(), Reader::default(), std::collections::BTreeSet::new());
        for (number, example) in (1..).zip(examples) {
            known.insert(&*example.repository);
            if (self.repositories.is_empty() || self.repositories.iter().any(|it| it.trim() == example.repository))
                && let Some(place) = Place::of(workspace, &mut reader, example)?
            {
                tasks.entry(place.origin.clone()).or_default().push(Task {
                    number,
                    place,
                    candidates: BTreeMap::new(),
                });
            }
        }
        if let Some(name) = self.repositories.iter().find(|name| !known.contains(name.trim())) {
            refuse!("the test split has no repository called {name:?}; it has {}", Vec::from_iter(known).join(", "));
        }
        if tasks.is_empty() {
            refuse!("these examples were not mined into this workspace, so there is no project to run them in");
        }
        if tasks.len() > 1 && !self.settings.classpath.is_empty() {
            refuse!("--classpath is that of one project; choose it with --repositories");
        }
        Ok(tasks)
    }

    pub fn carry_out(&self, workspace: &Workspace, run: i64, progress: &Progress) -> Result<Outcome> {
        let evaluation = self.evaluation(workspace, progress)?;
        let mut projects = self.tasks(workspace, evaluation.cases.iter().map(|case| &case.example))?;
        let (total, findings) =
            (projects.values().map(Vec::len).sum::<usize>(), Findings::load(workspace, &evaluation.dataset)?);
        let store = Store { workspace, dataset: evaluation.dataset.id, run };
        let (count, mut unbuilt) = (projects.len(), Vec::new());
        for (origin, tasks) in &mut projects {
            for task in tasks.iter_mut() {
                let (at, answers) = (task.number - 1, evaluation.generators.iter());
                let texts = answers.flat_map(|it| &it.attempts[at].answer.candidates).map(|it| &it.text);
                task.candidates =
                    texts.map(|it| (text::key(&evaluation.cases[at].example.key, it), it.clone())).collect();
            }
            let runner = match Runner::prepare(origin, &self.settings, SECONDS, workspace.path(), progress) {
                // One project does not hold up the others, so long as there is another.
                Err(why @ (Error::Input(_) | Error::File { .. })) if unbuilt.len() + 1 < count => {
                    unbuilt.push(format!("{} was left out: {why}", origin.name()));
                    continue;
                }
                prepared => prepared?,
            };
            progress.set_activity(&format!("Running the tests of {}", origin.name()));
            self.run_project(&runner, tasks, &findings, &store, &progress.part(tasks.len() as f64 / total as f64))?;
        }
        Ok(outcome(&self.evaluation(workspace, progress)?, unbuilt))
    }

    /// Runs what has not been run with this build and these limits.
    fn run_project(
        &self,
        runner: &Runner,
        tasks: &[Task],
        findings: &Findings,
        store: &Store,
        progress: &Progress,
    ) -> Result<()> {
        let build = &format!("{} {}", runner.fingerprint(), self.mutants);
        // An obstacle may have gone, so it is looked at again.
        let known = |task: &Task| {
            findings.sites.get(&task.number).filter(|it| it.0 == *build && it.1.obstacle.is_none()).map(|it| &it.1)
        };
        let untried = |task: &Task, key: &String| {
            known(task).is_none() || !findings.trials.contains_key(&(task.number, key.clone()))
        };
        let mut by_module = BTreeMap::<usize, Vec<&Task>>::new();
        for task in tasks {
            let is_done = known(task).is_some() && !task.candidates.keys().any(|key| untried(task, key));
            match (task.place.obstacle(&runner.project), runner.project.module_of(task.place.path())) {
                _ if is_done => {}
                (None, Some(module)) => by_module.entry(module).or_default().push(task),
                (why, _) => store.save(task.number, Some((build, &Site::barred(why.unwrap_or_default()))), &[])?,
            }
        }
        let total = by_module.values().map(Vec::len).sum::<usize>();
        let work = |worker: &mut Worker, task: &&Task| {
            let site = known(task).cloned().map_or_else(|| task.place.survey(worker, self.mutants), Ok)?;
            let new = task.candidates.iter().filter(|(key, _)| site.obstacle.is_none() && untried(task, key));
            let (keys, texts): (Vec<_>, Vec<_>) = new.map(|(key, text)| (key.clone(), &**text)).unzip();
            Ok((task.place.try_all(worker, &site, &texts)?, keys, site))
        };
        by_module.iter().try_for_each(|(&module, tasks)| {
            runner.each((&runner.project.modules[module], tasks), progress, work, |task, (trials, keys, site)| {
                progress.advance(1.0 / total as f64);
                let trials: Vec<_> = keys.iter().map(String::as_str).zip(trials).collect();
                store.save(task.number, known(task).is_none().then_some((build, &site)), &trials)
            })
        })
    }
}

fn outcome(evaluation: &Evaluation, unbuilt: Vec<String>) -> Outcome {
    let (obstacles, table) = (evaluation.obstacles(), evaluation.verification_table());
    let runnable = evaluation.cases.iter().filter(|case| case.usable_site().is_some()).count();
    let mut lines =
        vec![format!("{} of {} can be run.", grouped(runnable), count(evaluation.cases.len(), "test example"))];
    lines.extend(obstacles.iter().map(|(why, number)| format!("  {}: {why}", grouped(*number))));
    let figures = serde_json::json!({
        "dataset": evaluation.dataset.name, "n": evaluation.cases.len(), "runnable": runnable,
        "obstacles": serde_json::Value::from_iter(obstacles), "generators": table.to_json(), "left_out": unbuilt,
    });
    lines.extend(unbuilt);
    Outcome { inputs: evaluation.dataset.hash.clone(), figures, message: lines.join("\n") }
}
