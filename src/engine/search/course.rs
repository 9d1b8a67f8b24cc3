//! One search from its first generation to the end of its budget: plateaus, rounds of hints, and the record of both.

use super::catalogue::{Catalogue, Role};
use super::evolve::{Candidate, Evolution, Gain};
use super::execution::Executor;
use super::hint::{self, Adviser, Answer, Liaison, News, Question};
use super::recipe::{Preset, Recipe};
use super::record::{Exchange, Hint, Moment, Plateau, Record, Withheld, Won};
use super::test::{Form, Test, Value};
use crate::engine::Result;
use crate::engine::java::parse::STACK_BYTES;
use crate::engine::model::{Family, Generator};
use crate::engine::progress::Progress;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

const SAVE_EVERY: Duration = Duration::from_millis(500);
const POLL: Duration = Duration::from_millis(50);
/// After so many rounds in a row have failed, the model is asked no more.
const MOST_FAILURES: usize = 3;
const MOST_TEXTS: usize = 12;

pub type Show<'a> = &'a dyn Fn(&Test, &Catalogue) -> String;
/// Is given the record, and the exchanges that are new.
pub type Save<'a> = &'a dyn Fn(&Record, &[Exchange]) -> Result<()>;

pub struct Course<'a> {
    pub evolution: Evolution<'a>,
    pub record: Record,
    /// The normalised bodies of each hint's tests.
    pub bodies: Vec<Vec<String>>,
    recipe: &'a Recipe,
    progress: &'a Progress,
    show: Show<'a>,
    save: Save<'a>,
    began: Instant,
    saved: Instant,
    unsaved: Vec<Exchange>,
    /// Of the job's progress.
    share: f64,
    last_gain: Moment,
    /// The generations since the last gain or round, and how many make a plateau.
    stall: usize,
    limit: usize,
}

/// The line to the model's thread.
struct Line<'a> {
    questions: Sender<Vec<Question>>,
    news: Receiver<News>,
    /// Only an endpoint can be silent for good.
    is_heard: Option<&'a AtomicBool>,
    round: Option<Round>,
    rounds: usize,
    failures: usize,
}

struct Round {
    asked: Moment,
    first_hint: usize,
    tests: Vec<Candidate>,
}

impl<'a> Course<'a> {
    pub fn new(
        evolution: Evolution<'a>,
        record: Record,
        recipe: &'a Recipe,
        progress: &'a Progress,
        show: Show<'a>,
        save: Save<'a>,
    ) -> Self {
        let ((bodies, unsaved, share, last_gain, stall), began) = (Default::default(), Instant::now());
        let limit = recipe.plateau;
        Self {
            evolution,
            record,
            bodies,
            recipe,
            progress,
            show,
            save,
            began,
            saved: began,
            unsaved,
            share,
            last_gain,
            stall,
            limit,
        }
    }

    /// The `seeds` are run first. It ends early, and well, when it is cancelled.
    pub fn run(
        &mut self,
        seeds: Vec<Candidate>,
        executor: &mut dyn Executor,
        model: Option<&dyn Generator>,
        liaison: &mut dyn Liaison,
    ) -> Result<()> {
        let given = self.evolution.goals.count(&self.evolution.archive.covered);
        (self.record.branches, self.record.curve) = (given.total(), vec![(Moment::default(), given.covered as usize)]);
        let (progress, is_heard, recipe) = (&Progress::default(), &AtomicBool::new(false), self.recipe);
        std::thread::scope(|scope| {
            let mut line = None;
            if let Some(model) = model {
                let ((questions, rounds), (told, news)) = (mpsc::channel(), mpsc::channel());
                let serve = move || Adviser { model, liaison, recipe, progress, is_heard }.serve(&rounds, &told);
                std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, serve)?;
                let is_heard = Some(is_heard).filter(|_| model.info().family == Family::Endpoint);
                line = Some(Line { questions, news, is_heard, round: None, rounds: 0, failures: 0 });
            }
            let searched = self.evaluate(seeds, executor).and_then(|()| self.search(executor, &mut line));
            self.record.now = self.now();
            progress.cancel();
            let is_pending = line.is_some_and(|it| it.round.is_some());
            if self.record.hints.is_empty() && is_pending && self.record.warnings.is_empty() {
                self.warn("the model had not answered when the search ended".into());
            } else if !self.record.hints.is_empty() && self.record.hints.iter().all(|it| it.kept == 0) {
                self.warn("no reply of the model held a statement that the search could use".into());
            }
            self.progress.advance(1.0 - self.share);
            searched
        })?;
        self.store()
    }

    fn search(&mut self, executor: &mut dyn Executor, line: &mut Option<Line>) -> Result<()> {
        let is_model_only = self.recipe.preset == Preset::ModelOnly;
        while !self.is_over() {
            if !is_model_only {
                let generation = self.evolution.breed();
                self.stall += 1;
                self.evaluate(generation, executor)?;
                self.evolution.select(|_| false);
            }
            let is_stuck = self.stall > self.limit && !self.evolution.is_finished();
            if is_stuck && self.record.plateaus.last().is_none_or(|it| it.to.is_some()) {
                self.record.plateaus.push(Plateau { from: self.last_gain, to: None, hint: None });
            }
            if let Some(open) = line {
                if open.round.is_none() && (is_model_only || is_stuck) && !self.is_over() {
                    self.ask(open);
                }
                self.listen(open, executor)?;
                let is_spent = open.failures >= MOST_FAILURES || self.recipe.rounds.is_some_and(|it| open.rounds >= it);
                line.take_if(|it| is_spent && it.round.is_none());
            } else if is_model_only {
                break;
            }
            self.report(line.as_ref().is_some_and(|it| it.round.is_some()))?;
        }
        Ok(())
    }

    fn now(&self) -> Moment {
        Moment { seconds: self.began.elapsed().as_secs_f64(), executions: self.evolution.executions }
    }

    /// Of the budget that is nearest to its end.
    fn spent(&self) -> f64 {
        let (now, recipe) = (self.now(), self.recipe);
        let of = |used: f64, budget: Option<u64>| budget.map_or(0.0, |it| used / it as f64);
        of(now.seconds, recipe.seconds).max(of(now.executions as f64, recipe.executions))
    }

    fn is_over(&self) -> bool {
        // Even when all is covered, a few more generations find shorter tests and call each method directly.
        let is_finished =
            || self.evolution.is_finished() && (self.stall > 40 || self.recipe.preset == Preset::ModelOnly);
        self.spent() >= 1.0 || self.progress.is_cancelled() || is_finished()
    }

    fn evaluate(&mut self, mut candidates: Vec<Candidate>, executor: &mut dyn Executor) -> Result<()> {
        let left = self.recipe.executions.map_or(u64::MAX, |it| it.saturating_sub(self.evolution.executions));
        candidates.truncate(left.try_into().unwrap_or(usize::MAX));
        while !candidates.is_empty() && self.spent() < 1.0 && !self.progress.is_cancelled() {
            let gains = self.evolution.run(&mut candidates, executor)?;
            self.note(&gains);
        }
        Ok(())
    }

    fn note(&mut self, gains: &[Gain]) {
        let Some((_, first)) = gains.first() else { return };
        let (now, goals) = (self.now(), self.evolution.goals);
        (self.last_gain, self.stall) = (now, 0);
        if let Some(plateau) = self.record.plateaus.last_mut().filter(|it| it.to.is_none()) {
            (plateau.to, plateau.hint) = (Some(now), first.candidate.hint);
        }
        for (goal, by) in gains.iter().map(|(goal, by)| (&goals.all[*goal], &by.candidate)).filter(|it| it.0.counted) {
            by.hint.inspect(|&it| self.record.hints[it].won.push(Won { line: goal.line, is_bred: !by.is_original }));
        }
        let covered = goals.count(&self.evolution.archive.covered).covered as usize;
        if self.record.curve.last().is_some_and(|it| it.1 < covered) {
            self.record.curve.push((now, covered));
        }
    }

    fn ask(&mut self, line: &mut Line) {
        let show = |evolution: &Evolution, test: &Test| (self.show)(test, &evolution.catalogue);
        line.is_heard.inspect(|it| it.store(false, Relaxed));
        _ = line.questions.send(hint::draw(&mut self.evolution, self.recipe, &show));
        line.round = Some(Round { asked: self.now(), first_hint: self.record.hints.len(), tests: Vec::new() });
        line.rounds += 1;
    }

    /// Takes what the model has written, and waits for the rest if the recipe says so.
    fn listen(&mut self, line: &mut Line, executor: &mut dyn Executor) -> Result<()> {
        while let Some(round) = line.round.as_mut().filter(|_| !self.is_over()) {
            let is_long =
                self.recipe.seconds.is_some_and(|it| self.now().seconds - round.asked.seconds > it as f64 / 4.0);
            let is_silent = is_long && line.is_heard.is_some_and(|it| !it.load(Relaxed));
            let waits = self.recipe.stands_still() && (!is_silent || self.recipe.preset == Preset::ModelOnly);
            if self.recipe.stands_still() && !waits {
                self.warn(
                    "the endpoint was silent for a quarter of the budget, so the search went on meanwhile".into(),
                );
            }
            match line.news.recv_timeout(if waits { POLL } else { Duration::ZERO }) {
                Ok(News::Answer(answer)) => self.take(*answer, round, executor)?,
                Ok(News::End(failure)) => {
                    line.failures = if failure.is_some() { line.failures + 1 } else { 0 };
                    failure.into_iter().for_each(|why| self.warn(format!("the search went on without hints: {why}")));
                    line.round.take().map_or(Ok(()), |round| self.conclude(&round, executor))?;
                }
                Err(_) if waits => self.report(true)?,
                Err(_) => break,
            }
        }
        Ok(())
    }

    fn take(&mut self, answer: Answer, round: &mut Round, executor: &mut dyn Executor) -> Result<()> {
        let (Answer { question, mut exchange, reading }, number) = (answer, self.record.hints.len());
        executor.define(&reading.addition)?;
        let tests = reading.tests(&mut self.evolution.catalogue);
        self.evolution.retarget();
        let (catalogue, statements) = (&self.evolution.catalogue, || tests.iter().flat_map(|it| &it.0));
        let roles = statements().filter_map(|it| it.role(catalogue));
        self.record.hints.push(Hint {
            target: self.evolution.goals.units[question.unit].name.clone(),
            asked: round.asked,
            answered: self.now(),
            kept: statements().filter(|it| it.form != Form::Absent).count(),
            uninterpreted: roles.filter(|&it| it == Role::Uninterpreted).count(),
            dropped: exchange.dropped.len(),
            ..Hint::default()
        });
        exchange.tests = tests.iter().map(|it| (self.show)(it, catalogue)).collect();
        self.unsaved.push(exchange);
        self.bodies.push(reading.bodies);
        let candidate = |is_original| move |test| Candidate { test, hint: Some(number), is_original };
        round.tests.extend(tests.iter().cloned().map(candidate(true)));
        let mut candidates: Vec<_> = tests.iter().cloned().map(candidate(true)).collect();
        if !self.recipe.is_published() {
            candidates.extend(tests.iter().flat_map(|it| it.calls(catalogue)).map(candidate(true)));
            // Code that does not compile may still hold a good input.
            for text in reading.texts.iter().take(MOST_TEXTS) {
                self.evolution.pool.prove(&Value::Text(text.clone()), &mut self.evolution.random);
                candidates.extend(
                    (0..4).filter_map(|_| self.evolution.with_text(question.callable, text)).map(candidate(false)),
                );
            }
        }
        self.evaluate(candidates, executor)
    }

    /// The hints, and offspring of them alone, compete with the population. A round in vain doubles the plateau's limit.
    fn conclude(&mut self, round: &Round, executor: &mut dyn Executor) -> Result<()> {
        if self.recipe.preset != Preset::ModelOnly {
            let offspring = self.evolution.breed_from(&round.tests);
            self.evaluate(offspring, executor)?;
        }
        let got_in = self.evolution.select(|it| it.hint.is_some_and(|hint| hint >= round.first_hint));
        let has_won = self.record.hints[round.first_hint..].iter().any(|it| !it.won.is_empty());
        if !(if self.recipe.is_published() { got_in } else { has_won }) {
            self.limit = self.limit.saturating_mul(2);
        }
        self.stall = 0;
        Ok(())
    }

    fn warn(&mut self, warning: String) {
        if !self.record.warnings.contains(&warning) && self.record.warnings.len() < 10 {
            self.record.warnings.push(warning);
        }
    }

    fn report(&mut self, is_asking: bool) -> Result<()> {
        if self.saved.elapsed() < SAVE_EVERY {
            return Ok(());
        }
        let spent = self.spent().min(1.0);
        self.progress.advance(spent - std::mem::replace(&mut self.share, spent));
        self.record.now = self.now();
        let (reached, asking) =
            (100.0 * self.record.reached().unwrap_or(0.0), if is_asking { ", asking the model" } else { "" });
        self.progress.set_activity(&format!("Searching {}: {reached:.0}% of branches{asking}", self.record.subject));
        self.store()
    }

    pub fn store(&mut self) -> Result<()> {
        let Evolution { goals, archive, restraint, catalogue, .. } = &self.evolution;
        (self.record.callables, self.record.lines) = (goals.callables(&archive.covered), goals.lines(&archive.covered));
        let withheld = restraint.stopped.iter().map(|(reason, count, test)| Withheld {
            reason: reason.clone(),
            count: *count,
            example: (self.show)(test, catalogue),
        });
        self.record.withheld = withheld.collect();
        (self.save)(&self.record, &std::mem::take(&mut self.unsaved))?;
        self.saved = Instant::now();
        Ok(())
    }
}
