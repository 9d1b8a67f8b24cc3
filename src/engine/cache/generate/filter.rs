//! The checks that drop items: by retrieval, by rule, and by the model as a judge.

use super::ask::{Asker, Asking};
use super::parse;
use super::prompts::Task;
use crate::engine::Result;
use crate::engine::cache::funnel::{Fate, Item, kept};
use crate::engine::cache::memo::Vectors;
use crate::engine::cache::rules::{contrast, numbers};
use crate::engine::cache::set::Query;
use crate::engine::cache::wording::words;
use crate::engine::model::Embedder;
use crate::engine::progress::Progress;
use minijinja::context;

/// The least share of a fact's words that its passage must have.
const SUPPORT: f64 = 0.5;
/// From this cosine on, the judge is asked whether two questions are one.
const ALIKE: f32 = 0.85;
const JUDGING: Asking = Asking { task: Task::Judge, samples: None, max_tokens: 8 };

/// Pairs whose verdict is known. Small models give one answer to every pair, and this finds them out.
const TRIAL: [(&str, &str, bool); 4] = [
    ("Where can I park my bicycle?", "Where is there parking for bikes?", true),
    ("Where can I park my bicycle?", "Where can I repair my bicycle?", false),
    ("How long does delivery take?", "How soon will my order arrive?", true),
    ("How long does delivery take?", "How much does delivery cost?", false),
];

/// Whether the model can tell questions apart.
pub fn can_judge(asker: &Asker, progress: &Progress) -> Result<bool> {
    let values = TRIAL.map(|(first, second, _)| context! { first, second });
    let verdicts = asker.ask(JUDGING, &values, parse::yes_or_no, progress)?;
    Ok(verdicts.into_iter().flatten().eq(TRIAL.map(|(.., same)| Ok(same))))
}

/// Drops the facts that the model made up.
pub fn support(facts: &mut [Item]) {
    for fact in remaining(facts) {
        let (text, passage) = (&fact.query.text, &fact.query.original);
        let (own, known) = (words(text), words(passage));
        let shared = own.iter().filter(|word| known.contains(word)).count();
        if let Some(number) = numbers(text).difference(&numbers(passage)).next() {
            fact.reject(Fate::Unsupported, format!("the passage has no {number}"));
        } else if (shared as f64) < SUPPORT * own.len() as f64 {
            fact.reject(Fate::Unsupported, format!("the passage has {shared} of its {} words", own.len()));
        }
    }
}

pub struct Filter<'a> {
    pub asker: &'a Asker<'a>,
    pub embedder: &'a dyn Embedder,
    pub can_judge: bool,
}

impl Filter<'_> {
    /// Drops the questions whose passage is not among the `top` nearest.
    pub fn retrieve(&self, questions: &mut [Item], passages: &[&Query], top: usize, progress: &Progress) -> Result<()> {
        let vectors = self.vectors(&[passages, &kept(questions)].concat(), progress)?;
        for (cosines, question) in vectors.cosines(passages.len()..vectors.cut.len()).zip(remaining(questions)) {
            progress.check()?;
            let scores = &cosines[..passages.len()];
            let own = passages.iter().zip(scores).filter(|(passage, _)| passage.source == question.query.source);
            let own = own.fold(f32::MIN, |best, (_, &score)| best.max(score));
            let place = 1 + scores.iter().filter(|&&score| score > own).count();
            if place > top {
                question.reject(Fate::NotRetrieved, format!("its passage is number {place} of {}", passages.len()));
            }
        }
        Ok(())
    }

    /// Drops the variations that no longer ask what their question does.
    pub fn drift(&self, variations: &mut [Item], least: f64, progress: &Progress) -> Result<()> {
        let queries = kept(variations);
        let originals: Vec<_> = queries.iter().map(|it| Query { text: it.original.clone(), ..(*it).clone() }).collect();
        let vectors = self.vectors(&queries.into_iter().chain(&originals).collect::<Vec<_>>(), progress)?;
        for (at, item) in remaining(variations).enumerate() {
            let similarity = vectors.cosine(at, originals.len() + at);
            if let Some(rule) = contrast(&item.query.original, &item.query.text) {
                item.reject(Fate::Drifted, format!("it differs by the rule {rule}"));
            } else if f64::from(similarity) < least {
                item.reject(Fate::Drifted, format!("its cosine with the question is {similarity:.2}"));
            }
        }
        let pairs = remaining(variations).map(|item| (item.query.original.clone(), item)).collect();
        self.judge(pairs, true, progress)
    }

    /// Drops the model's negatives that are only variations.
    pub fn distinct(&self, negatives: &mut [Item], progress: &Progress) -> Result<()> {
        let doubtful = remaining(negatives).filter(|it| contrast(&it.query.original, &it.query.text).is_none());
        self.judge(doubtful.map(|item| (item.query.original.clone(), item)).collect(), false, progress)
    }

    /// Drops the items that ask what one of `others`, or an earlier item, asks. Each would be a group of its own, and a
    /// cache would be blamed for a hit that is right.
    pub fn repeats(&self, items: &mut [Item], others: &[&Query], progress: &Progress) -> Result<()> {
        let all = [others, &kept(items)].concat();
        let (vectors, mut nearest) = (self.vectors(&all, progress)?, Vec::new());
        for ((at, query), cosines) in
            all.iter().enumerate().skip(others.len()).zip(vectors.cosines(others.len()..all.len()))
        {
            progress.check()?;
            let alike = cosines.into_iter().zip(all[..at].iter().map(|it| &it.text)).filter(|it| it.0 >= ALIKE);
            let doubtful = alike.filter(|(_, text)| **text != query.original && contrast(text, &query.text).is_none());
            nearest.push(doubtful.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, text)| text.clone()));
        }
        let pairs = nearest.into_iter().zip(remaining(items)).filter_map(|(text, item)| Some((text?, item)));
        self.judge(pairs.collect(), false, progress)
    }

    /// Keeps each item that asks the same as its text if `same`, and otherwise each that does not.
    fn judge(&self, pairs: Vec<(String, &mut Item)>, same: bool, progress: &Progress) -> Result<()> {
        if !self.can_judge {
            // Texts that get here look alike. That speaks for a variation, and against a group of its own.
            for (text, item) in pairs.into_iter().filter(|_| !same) {
                item.reject(Fate::Unjudged, format!("no rule tells it from: {text}"));
            }
            progress.advance(1.0);
            return Ok(());
        }
        let values: Vec<_> =
            pairs.iter().map(|(text, it)| context! { first => &**text, second => &*it.query.text }).collect();
        let verdicts = self.asker.ask(JUDGING, &values, parse::yes_or_no, progress)?;
        for ((text, item), verdict) in pairs.into_iter().zip(verdicts.into_iter().flatten()) {
            match verdict {
                Ok(found) if found == same => {}
                Ok(true) => item.reject(Fate::SameMeaning, format!("the judge takes it for: {text}")),
                Ok(false) => item.reject(Fate::Drifted, "the judge says so"),
                Err(reply) => item.reject(Fate::Unjudged, reply),
            }
        }
        Ok(())
    }

    fn vectors(&self, queries: &[&Query], progress: &Progress) -> Result<Vectors> {
        let (workspace, queries) = (self.asker.workspace, queries.iter().copied().cloned().collect::<Vec<_>>());
        Vectors::store(workspace, self.embedder, &queries, &progress.part(0.0))?;
        Vectors::load(workspace, self.embedder.info(), &queries)
    }
}

fn remaining(items: &mut [Item]) -> impl Iterator<Item = &mut Item> {
    items.iter_mut().filter(|item| item.is_kept())
}
