//! The stages in order. A resumed run goes through all of them again, and finds the model's replies stored.

use super::GenerateRequest;
use super::ask::Asker;
use super::filter::{self, Filter};
use super::stages::Writer;
use crate::engine::Result;
use crate::engine::cache::funnel::{Fate, Funnel, Item, Stage, kept};
use crate::engine::cache::rules;
use crate::engine::cache::set::{QUESTION, QuerySet, VARIATION, with_negatives};
use crate::engine::cache::wording::Seen;
use crate::engine::error::refuse;
use crate::engine::progress::Progress;
use crate::engine::report::grouped;
use crate::engine::review::sample::rank;
use crate::engine::run::Outcome;
use crate::engine::store::Workspace;

/// In characters.
const LONGEST_QUESTION: usize = 400;

impl GenerateRequest {
    pub fn carry_out(&self, workspace: &Workspace, run: i64, progress: &Progress) -> Result<Outcome> {
        let (mut passages, mut given) = self.source.read(workspace)?;
        let inputs = QuerySet::hash_of(&passages.iter().chain(&given).map(|it| it.query.clone()).collect::<Vec<_>>());
        progress.set_activity(&format!("Loading {}", self.model.model));
        let embedder = (self.filter || !passages.is_empty()).then(|| self.embedder.embedder(progress)).transpose()?;
        let model = self.model.generator(progress)?;
        let asker = &Asker { workspace, run, model: &*model, prompts: &self.prompts, seed: self.seed };
        let can_judge = self.filter && filter::can_judge(asker, &progress.part(0.0))?;
        let (writer, retriever) = (
            Writer { request: self, asker },
            embedder.as_deref().map(|embedder| Filter { asker, embedder, can_judge }),
        );
        let (filter, part) = (retriever.as_ref().filter(|_| self.filter), |share| progress.part(share));

        // Every passage can be retrieved, also those that the limit leaves out.
        Seen::default().sift(&mut passages);
        let corpus: Vec<_> = kept(&passages).into_iter().cloned().collect();
        self.apply_limit(&mut passages);
        let mut facts = writer.facts(&kept(&passages), &part(0.1))?;
        Seen::default().sift(&mut facts);
        if self.filter {
            filter::support(&mut facts);
        }

        let mut questions = writer.questions(&kept(&facts), &part(0.1))?;
        if let Some(retriever) = &retriever {
            retriever.retrieve(&mut questions, &corpus.iter().collect::<Vec<_>>(), self.top, progress)?;
        }
        let too_long = given.iter_mut().filter(|item| item.query.text.chars().count() > LONGEST_QUESTION);
        too_long.for_each(|item| item.reject(Fate::TooLong, ""));
        self.apply_limit(&mut given);
        questions.extend(given);
        let mut seen = Seen::default();
        seen.sift(&mut questions);
        filter.map_or(Ok(()), |it| it.repeats(&mut questions, &[], &part(0.03)))?;

        let asked = kept(&questions);
        let mut variations = writer.variations(&asked, &part(0.25))?;
        // A text that has drifted from one question may still be a good negative of it, so `seen` gets it last.
        seen.clone().sift(&mut variations);
        filter.map_or(Ok(()), |it| it.drift(&mut variations, self.min_similarity, &part(0.27)))?;
        seen.sift(&mut variations);

        let mut by_rule = rules::negatives(&asked, &self.rules, self.seed);
        seen.sift(&mut by_rule);
        let mut by_model = writer.negatives(&asked, &part(0.15))?;
        seen.sift(&mut by_model);
        if let Some(filter) = filter {
            // The long prefix makes its queries alike on purpose.
            let edited = by_rule.partition_point(|item| item.query.kind != <&str>::from(rules::Rule::LongPrefix));
            filter.repeats(&mut by_rule[..edited], &asked, &part(0.02))?;
            filter.distinct(&mut by_model, &part(0.06))?;
            filter.repeats(&mut by_model, &[&asked[..], &kept(&by_rule[..edited])].concat(), &part(0.02))?;
        }

        let funnel = Funnel { run, items: [passages, facts, questions, variations, by_model, by_rule].concat() };
        let (mut outcome, (input, output)) = (self.save(workspace, &funnel)?, asker.tokens()?);
        (outcome.figures["input_tokens"], outcome.figures["output_tokens"]) = (input.into(), output.into());
        outcome.figures["model"] = serde_json::json!(model.info());
        outcome.figures["embedder"] = serde_json::json!(embedder.as_ref().map(|it| it.info()));
        outcome.message +=
            &format!("\nThe model read {} tokens and wrote {}.", grouped(input as usize), grouped(output as usize));
        outcome.inputs = inputs;
        outcome.figures["judged"] = can_judge.into();
        if self.filter && !can_judge {
            outcome.message += "\nThe model failed its trial as a judge, so only the rules and the encoder filtered.";
        }
        Ok(outcome)
    }

    /// Leaves a seeded choice of the usable items.
    fn apply_limit(&self, items: &mut Vec<Item>) {
        let mut ranks: Vec<_> = kept(items).iter().map(|query| rank(self.seed, &query.key())).collect();
        ranks.sort_unstable();
        ranks.dedup();
        if let Some(end) = self.limit.and_then(|limit| ranks.get(limit)) {
            items.retain(|item| !item.is_kept() || rank(self.seed, &item.query.key()) < *end);
        }
    }

    fn save(&self, workspace: &Workspace, funnel: &Funnel) -> Result<Outcome> {
        funnel.save(workspace)?;
        let items = funnel.items.iter().filter(|item| item.is_kept() && item.stage >= Stage::Question);
        let (mut queries, negatives): (Vec<_>, Vec<_>) =
            items.map(|item| &item.query).partition(|it| [QUESTION, VARIATION].contains(&&*it.kind));
        if queries.is_empty() {
            refuse!(
                "no question is left; `testloom export funnel-items --run {}` shows why, and a stronger model may do better{}",
                funnel.run,
                funnel.summary()
            );
        }
        queries.sort_by_cached_key(|query| rank(self.seed, &format!("order {}", query.key())));
        let origin = format!("{}, by {}", self.source.name(), self.model.short_name());
        Ok(funnel.outcome(&QuerySet::save(
            workspace,
            funnel.run,
            self.name.as_deref().unwrap_or_default(),
            &origin,
            &with_negatives(&queries, &negatives, self.seed),
        )?))
    }
}
