//! The generators that answer from the training examples.

use super::adapt::adapt;
use super::{Answer, Candidate};
use crate::engine::Result;
use crate::engine::assertion::dataset::Example;
use crate::engine::assertion::retrieval::{Corpus, Match, tokens};
use crate::engine::assertion::text;
use crate::engine::progress::Progress;
use rayon::prelude::*;

pub struct Retriever<'a> {
    train: &'a [Example],
    corpus: Corpus<'a>,
    adapts: bool,
}

impl<'a> Retriever<'a> {
    pub fn new(train: &'a [Example], summary: bool, adapts: bool) -> Self {
        Self { train, corpus: Corpus::new(train, summary), adapts }
    }

    /// The distinct assertions of each query's `count` nearest examples, scored by their similarity.
    pub fn answer(&self, queries: &[Example], count: usize, progress: &Progress) -> Result<Vec<Answer>> {
        let answer = |(query, matches): (&Example, Vec<Match>)| {
            let (mut candidates, query) =
                (Vec::<Candidate>::new(), if self.adapts { tokens(query, false) } else { Vec::new() });
            for found in &matches {
                let own = &self.train[found.at];
                let text = if self.adapts {
                    adapt(&own.assertion, &tokens(own, false), &query)
                } else {
                    own.assertion.clone()
                };
                if !candidates.iter().any(|other| text::same(&other.text, &text)) {
                    candidates.push(Candidate { text, score: Some(found.similarity) });
                }
            }
            let source =
                |best: &Match| format!("from training example {}, similarity {:.2}", best.at + 1, best.similarity);
            Answer { candidates, note: matches.first().map(source).unwrap_or_default() }
        };
        Ok(queries.par_iter().zip(self.corpus.nearest(queries, count, |_, _| true, progress)?).map(answer).collect())
    }

    /// The similarity from which on retrieval is sure: the one at which its right answers on these
    /// examples most outnumber its wrong ones. `None` if they never do.
    pub fn threshold(&self, validation: &[Example], progress: &Progress) -> Result<Option<f64>> {
        let answers = self.answer(validation, 1, progress)?;
        let judged = answers
            .iter()
            .zip(validation)
            .map(|(answer, it)| (similarity(answer), text::same(answer.best(), &it.assertion)));
        Ok(best_threshold(judged.collect()))
    }
}

pub fn similarity(answer: &Answer) -> f64 {
    answer.candidates.first().and_then(|best| best.score).unwrap_or(0.0)
}

fn best_threshold(mut judged: Vec<(f64, bool)>) -> Option<f64> {
    judged.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (mut lead, mut best) = (0, (0, None));
    for equals in judged.chunk_by(|a, b| a.0 == b.0) {
        lead += equals.iter().map(|&(_, is_right)| if is_right { 1 } else { -1 }).sum::<i64>();
        if lead > best.0 {
            best = (lead, Some(equals[0].0));
        }
    }
    best.1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_threshold_ends_where_retrieval_stops_paying() {
        let judged = [(0.9, true), (0.8, false), (0.7, true), (0.7, true), (0.5, true), (0.5, false), (0.2, false)];
        assert_eq!(best_threshold(judged.into()), Some(0.7));
        assert_eq!(best_threshold(vec![(0.9, false), (0.5, true)]), None);
    }
}
