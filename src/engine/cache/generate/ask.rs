//! Asking the model: in batches, again when a reply cannot be read, and never twice for one thing in a run.

use super::prompts::{Prompts, Task};
use crate::engine::Result;
use crate::engine::model::{Decoding, Family, Generator, Prompt, Search};
use crate::engine::progress::Progress;
use crate::engine::store::{Workspace, json, to_json};
use minijinja::Value;
use rusqlite::params;
use serde::{Deserialize, Serialize};

const ATTEMPTS: u64 = 3;
/// Prompts that are answered, and then committed, together.
const BATCH: usize = 16;
const TEMPERATURE: f64 = 0.9;
const TOP_P: f64 = 0.95;

#[derive(Default, Serialize, Deserialize)]
struct Reply {
    texts: Vec<String>,
    input_tokens: usize,
    output_tokens: usize,
}

#[derive(Clone, Copy)]
pub struct Asking {
    pub task: Task,
    /// How many to draw for each prompt; without it, the first attempt gives the likeliest reply.
    pub samples: Option<usize>,
    pub max_tokens: usize,
}

/// What a reply says, or the last reply that could not be read.
pub type Parsed<T> = Result<T, String>;

pub struct Asker<'a> {
    pub workspace: &'a Workspace,
    pub run: i64,
    pub model: &'a dyn Generator,
    pub prompts: &'a Prompts,
    pub seed: u64,
}

impl Asker<'_> {
    /// For each of the template's `values`, one result a sample.
    pub fn ask<T>(
        &self,
        asking: Asking,
        values: &[Value],
        parse: impl Fn(&str) -> Option<T>,
        progress: &Progress,
    ) -> Result<Vec<Vec<Parsed<T>>>> {
        let mut all = Vec::new();
        for batch in values.chunks(BATCH) {
            progress.set_activity(&format!("Asking for {}: {} of {}", asking.task, all.len(), values.len()));
            let prompts = batch.iter().map(|it| self.prompts.render(asking.task, it)).collect::<Result<Vec<_>>>()?;
            let unread = |_| (0..asking.samples.unwrap_or(1)).map(|_| Err(String::new())).collect();
            let mut results: Vec<Vec<Parsed<T>>> = batch.iter().map(unread).collect();
            for attempt in 0..ATTEMPTS {
                let open = prompts.iter().zip(&mut results).filter(|(_, found)| found.iter().any(Result::is_err));
                let (prompts, open): (Vec<_>, Vec<_>) = open.unzip();
                for (found, reply) in open.into_iter().zip(self.replies(&prompts, asking, attempt, progress)?) {
                    let mut fresh: Vec<_> = reply.texts.into_iter().map(|text| parse(&text).ok_or(text)).collect();
                    fresh.sort_by_key(Result::is_err);
                    found.iter_mut().filter(|slot| slot.is_err()).zip(fresh).for_each(|(slot, new)| *slot = new);
                }
            }
            all.extend(results);
            progress.advance(batch.len() as f64 / values.len() as f64);
        }
        Ok(all)
    }

    /// The input and output tokens of the whole run.
    pub fn tokens(&self) -> Result<(i64, i64)> {
        let sql = "SELECT coalesce(sum(reply ->> 'input_tokens'), 0), coalesce(sum(reply ->> 'output_tokens'), 0)
                   FROM replies WHERE run = ?";
        Ok(self.workspace.db().query_row(sql, [self.run], |row| row.try_into())?)
    }

    fn replies(&self, prompts: &[&Prompt], asking: Asking, attempt: u64, progress: &Progress) -> Result<Vec<Reply>> {
        progress.check()?;
        let key = |prompt: &Prompt| {
            blake3::hash(format!("{} {attempt} {prompt:?}", self.model.info().revision).as_bytes()).to_hex().to_string()
        };
        let stored = |prompt: &Prompt| -> Result<Option<Reply>> {
            let sql = "SELECT reply FROM replies WHERE run = ? AND key = ?";
            Ok(self.workspace.rows(sql, params![self.run, key(prompt)], |row| json(row, 0))?.pop())
        };
        let mut new = Vec::new();
        for &prompt in prompts {
            new.extend(stored(prompt)?.is_none().then(|| prompt.clone()));
        }
        if !new.is_empty() {
            let show = |_, text: &str| progress.set_preview(text);
            let generations = self.model.generate(&new, &self.decoding(asking, attempt), progress, &show)?;
            self.workspace.write(|db| {
                for (prompt, it) in new.iter().zip(generations) {
                    // Of a list that met the limit on tokens, the last line is not whole.
                    let texts = it.candidates.into_iter().map(|it| match it.text.rsplit_once('\n') {
                        Some((whole, _)) if !it.finished && asking.task == Task::Facts => whole.into(),
                        _ => it.text,
                    });
                    let reply = Reply {
                        texts: texts.collect(),
                        input_tokens: it.input_tokens,
                        output_tokens: it.output_tokens,
                    };
                    let values = params![self.run, key(prompt), to_json(&reply)?];
                    db.prepare_cached("INSERT OR IGNORE INTO replies VALUES (?, ?, ?)")?.execute(values)?;
                }
                Ok(())
            })?;
        }
        prompts.iter().map(|prompt| Ok(stored(prompt)?.unwrap_or_default())).collect()
    }

    fn decoding(&self, Asking { task, samples, max_tokens }: Asking, attempt: u64) -> Decoding {
        let seed = self.seed.wrapping_mul(ATTEMPTS).wrapping_add(attempt);
        let search = match samples {
            None if attempt == 0 => Search::Beam { beams: 1 },
            _ => Search::Sample { count: samples.unwrap_or(1), temperature: TEMPERATURE, top_p: TOP_P, seed },
        };
        // An endpoint is not given the start of its reply, so it may begin with a line of talk.
        let is_local = self.model.info().family != Family::Endpoint;
        let stop = is_local.then(|| if task == Task::Facts { "\n\n" } else { "\n" }.into());
        Decoding { max_tokens, search, stop: stop.into_iter().collect() }
    }
}
