//! How a job ended. Whatever a test does is one of these; an `Error` is always testloom's or its installation's.

use super::protocol::{Reply, Status};
use serde::{Deserialize, Serialize};
use std::time::Duration;
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, IntoStaticStr, VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Outcome {
    Passed,
    Failed,
    DidNotCompile,
    TimedOut,
    Crashed,
    /// There was no test, or each was disabled or had an assumption that did not hold.
    Skipped,
}

impl Outcome {
    /// Such as `failed: expected 1`, in one line.
    pub fn with(self, detail: &str) -> String {
        let verb = self.to_string().replace('-', " ").replace("skipped", "was skipped");
        format!("{verb}: {}", detail.lines().next().unwrap_or_default())
    }
}

#[derive(Debug)]
pub struct Report {
    pub outcome: Outcome,
    /// The compiler's messages, the first failure, or why it was stopped.
    pub detail: String,
    pub time: Duration,
    pub reply: Reply,
}

impl Report {
    pub(super) fn of(reply: Reply, time: Duration) -> Self {
        let first = |status| reply.results.iter().find(|it| it.status == status).map(|it| it.message.clone());
        let (outcome, detail) = match (&reply.crash, first(Status::Failed), first(Status::Passed)) {
            (Some(why), ..) => (Outcome::Crashed, why.clone()),
            _ if !reply.diagnostics.is_empty() => {
                let lines = reply.diagnostics.iter().map(|it| format!("line {}: {}", it.line, it.message));
                (Outcome::DidNotCompile, lines.collect::<Vec<_>>().join("\n"))
            }
            (_, Some(message), _) => (Outcome::Failed, message),
            (.., Some(_)) => (Outcome::Passed, String::new()),
            _ => (Outcome::Skipped, first(Status::Skipped).unwrap_or("JUnit found no test to run".into())),
        };
        Self { outcome, detail, time, reply }
    }

    pub fn without_reply(outcome: Outcome, detail: String, time: Duration) -> Self {
        Self { outcome, detail, time, reply: Reply::default() }
    }

    pub fn passed(&self) -> bool {
        self.outcome == Outcome::Passed
    }
}
