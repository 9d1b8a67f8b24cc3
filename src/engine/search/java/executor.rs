//! The JVM in which a search runs its tests. The other side is `assets/worker/execute/Executor.java`.

use crate::engine::Result;
use crate::engine::error::refuse;
use crate::engine::progress::Progress;
use crate::engine::runner::build::Module;
use crate::engine::runner::{Channel, OWN_TIME, Runner};
use crate::engine::search::bits::Bits;
use crate::engine::search::catalogue::Addition;
use crate::engine::search::execution::{self, Execution, Order, Suspects, World};
use crate::engine::search::request::TEST_SECONDS;
use crate::engine::search::test::Test;
use crate::engine::store::to_json;
use serde::Deserialize;
use serde_json::json;
use std::time::Duration;

/// Over a year, and a part of a day.
const SKEW: Duration = Duration::from_secs((400 * 24 + 7) * 3600 + 1234);

#[derive(Default, Deserialize)]
#[serde(default)]
struct Reply {
    problem: Option<String>,
    given: Bits,
    runs: Vec<Execution>,
    spent: bool,
}

pub struct Executor<'a> {
    runner: &'a Runner,
    module: &'a Module,
    subject: &'a str,
    patience: Duration,
    world: World,
    /// As they are sent. A new JVM gets them all.
    definitions: Vec<String>,
    /// With how many definitions it has had.
    jvm: Option<(Channel<Reply>, usize)>,
    suspects: Suspects,
}

impl<'a> Executor<'a> {
    pub fn new(runner: &'a Runner, module: &'a Module, subject: &'a str, seconds: Option<u64>) -> Self {
        let patience = Duration::from_secs(seconds.unwrap_or(TEST_SECONDS));
        Self {
            runner,
            module,
            subject,
            patience,
            world: World::Frozen,
            definitions: Vec::new(),
            jvm: None,
            suspects: Suspects::default(),
        }
    }

    /// Loads the subject, and gives the goals which that reaches.
    pub fn start(&mut self) -> Result<Bits> {
        let (options, skew): (&[&str], _) = match self.world {
            // The second makes every identity hash the same.
            World::Frozen => (&["-XX:+UnlockExperimentalVMOptions", "-XX:hashCode=2", "-Xmn48m"], None),
            World::Usual => (&["-XX:TieredStopAtLevel=1"], Some(0)),
            World::Foreign => (
                &["-XX:TieredStopAtLevel=1", "-XX:+UnlockExperimentalVMOptions", "-XX:hashCode=3"],
                Some(SKEW.as_millis()),
            ),
        };
        let place = match self.world {
            World::Foreign => ["language=de", "country=DE", "timezone=Asia/Kathmandu", "name=other"],
            _ => ["language=en", "country=US", "timezone=UTC", "name=user"],
        };
        let options = options.iter().map(|it| it.to_string()).chain(place.map(|it| format!("-Duser.{it}")));
        let options: Vec<_> = options.chain([self.runner.guard()]).collect();
        let (mut jvm, setup) = self.runner.start::<Reply>(self.module, "Executor", &options)?;
        // A build runs tests with Java's assertions on, and a plain launcher with them off.
        let (assertions, patience) = (self.world != World::Foreign, self.patience.as_millis());
        let start = json!({ "subject": self.subject, "skew": skew, "assertions": assertions, "patience": patience });
        match jvm.ask(format!("{setup}\n{start}"), self.patience * 15, &Progress::default())? {
            Ok(Reply { problem: Some(why), .. }) => refuse!("{why}"),
            Err((_, why)) => refuse!("it cannot be loaded: {why}"),
            Ok(Reply { given, .. }) => {
                self.jvm = Some((jvm, 0));
                Ok(given)
            }
        }
    }
}

impl execution::Executor for Executor<'_> {
    fn define(&mut self, Addition { types, callables, holder, code, .. }: &Addition) -> Result<()> {
        self.definitions
            .push(to_json(&json!({ "types": types, "callables": callables.len(), "holder": holder, "code": code }))?);
        Ok(())
    }

    fn enter(&mut self, world: World) {
        (self.world, self.jvm) = (world, None);
    }

    fn run(&mut self, tests: &[&Test], order: &Order) -> Result<Vec<Execution>> {
        let Some((jvm, defined)) = &mut self.jvm else { return self.start().and_then(|_| self.run(tests, order)) };
        let tests = self.suspects.batch(tests);
        // It reads the keys in their order, and the tests last.
        let news = self.definitions[std::mem::replace(defined, self.definitions.len())..].iter();
        let news: String = news.map(|it| format!("\"define\":{it},")).collect();
        let request = format!("{{{news}{},\"tests\":{}}}", to_json(order)?.trim_matches(['{', '}']), to_json(&tests)?);
        let answer = jvm.ask(request, OWN_TIME + self.patience * tests.len() as u32, &Progress::default())?;
        let Reply { runs, spent, .. } = answer.unwrap_or_default();
        let is_sound = (1..=tests.len()).contains(&runs.len());
        self.jvm.take_if(|_| spent || !is_sound);
        if is_sound {
            return Ok(runs);
        }
        self.suspects.blame(tests, "it crashes the JVM").map_or_else(|| self.run(tests, order), |it| Ok(vec![it]))
    }
}
