//! What an experiment will take, before any model is loaded or anything is built.

use super::ExperimentRequest;
use crate::engine::Result;
use crate::engine::ability::pass::Pass;
use crate::engine::ability::results::{self, Results};
use crate::engine::ability::subject::Subjects;
use crate::engine::model::BYTES_A_TOKEN;
use crate::engine::progress::Progress;
use crate::engine::report::table::{Column, Table, Type::*, row};
use crate::engine::report::{count, grouped};
use crate::engine::store::Workspace;

#[rustfmt::skip]
const COLUMNS: &[Column] = &[
    ("model", Text), ("requests", Integer), ("input_tokens", Integer), ("output_tokens", Integer), ("price", Real),
    ("most_requests", Integer), ("most_price", Real), ("minutes", Real),
];

pub struct Estimate {
    pub subjects: usize,
    pub attempts: usize,
    /// A row for each model.
    pub table: Table,
    pub sentence: String,
}

#[derive(Clone, Copy, Default)]
struct Usage {
    requests: usize,
    input: usize,
    output: usize,
}

impl ExperimentRequest {
    /// The likely figures take two passes for a multi-pass attempt, and replies as long as the model's in its newest
    /// experiment, or else half the limit. The most has every pass made, and every reply at the limit.
    pub fn estimate(&self, workspace: &Workspace, progress: &Progress) -> Result<Estimate> {
        let subjects = Subjects::find(&self.origin, &self.classes, progress)?;
        let attempts = self.attempts(&subjects)?;
        let scripts = subjects.chosen.iter().map(|it| self.recipe.script(&it.subject, &it.source, &it.target));
        let scripts = scripts.collect::<Result<Vec<_>>>()?;
        let usage = |reply: usize, most_passes: usize| {
            let mut usage = Usage::default();
            for script in &scripts {
                let [first, more] =
                    [script.system.len() + script.first.len(), script.more.len()].map(|it| it / BYTES_A_TOKEN);
                for (_, repetitions, passes) in self.kinds() {
                    for pass in 0..passes.min(most_passes) {
                        usage.requests += repetitions;
                        usage.input += repetitions * (first + pass * (reply + more));
                        usage.output += repetitions * reply;
                    }
                }
            }
            usage
        };
        let (most, mut rows) = (usage(self.recipe.max_tokens, usize::MAX), Vec::new());
        let (mut tokens, mut prices, mut minutes) = (0, None, Some(0.0));
        for contender in &self.models {
            let record = Record::of(workspace, &contender.name())?;
            let likely = usage(record.map_or(self.recipe.max_tokens / 2, |it| it.reply.min(self.recipe.max_tokens)), 2);
            let [price, most_price] =
                [likely, most].map(|it| contender.price.map(|price| price.of(it.input, it.output)));
            let time = record.map(|it| it.seconds_a_token * likely.output as f64 / 60.0);
            rows.push(row![
                contender.name(),
                likely.requests,
                likely.input,
                likely.output,
                price,
                most.requests,
                most_price,
                time
            ]);
            tokens += likely.input + likely.output;
            let (sum, most_sum) = prices.unwrap_or((0.0, 0.0));
            prices = price.zip(most_price).map(|(price, most)| (sum + price, most_sum + most));
            minutes = minutes.zip(time).map(|(sum, time)| sum + time);
        }
        let price = prices.map(|(likely, most)| format!(" The price is about {likely:.4}, and up to {most:.4}."));
        let time =
            minutes.map(|it| format!(" At its models' last speed it takes {}.", count(it.ceil() as usize, "minute")));
        let sentence = format!(
            "{} at {}, of about {} tokens in all.{}{}",
            count(attempts, "attempt"),
            count(scripts.len(), "subject"),
            grouped(tokens.next_multiple_of(1000)),
            price.unwrap_or_default(),
            time.unwrap_or_default()
        );
        Ok(Estimate { subjects: scripts.len(), attempts, table: Table { columns: COLUMNS, rows }, sentence })
    }
}

/// What a model took in its newest experiment.
#[derive(Clone, Copy)]
struct Record {
    reply: usize,
    seconds_a_token: f64,
}

impl Record {
    fn of(workspace: &Workspace, model: &str) -> Result<Option<Self>> {
        for (run, request) in results::experiments(workspace)? {
            let Some(at) = request.models.iter().position(|it| it.name() == model) else { continue };
            let attempts = Results::load(workspace, &[run.id])?.attempts;
            let passes: Vec<&Pass> =
                attempts.iter().filter(|it| it.place.model == at).flat_map(|it| &it.passes).collect();
            let (tokens, seconds) =
                passes.iter().fold((0, 0.0), |sum, it| (sum.0 + it.output_tokens, sum.1 + it.seconds));
            if tokens > 0 {
                return Ok(Some(Self { reply: tokens / passes.len(), seconds_a_token: seconds / tokens as f64 }));
            }
        }
        Ok(None)
    }
}
