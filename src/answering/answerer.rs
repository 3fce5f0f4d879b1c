use std::sync::Arc;
use std::time::{Duration, Instant};

use porsa_index::Hit;
use porsa_models::{Model, Reading, Task};
use porsa_text::{Article, terms};

use super::merge::{Group, merge};
use super::{Answer, Calibration, Candidate, Effort, Evidence, Explanation, Query, Reply};
use crate::Result;

const DEFAULT_ANSWERS: usize = 3;

#[derive(Clone, Copy)]
pub(crate) struct Answerer<'a> {
    pub model: &'a Model,
    pub calibration: &'a Calibration,
}

/// A question with the passages to read for it.
pub(crate) struct Retrieved<'a> {
    pub query: &'a Query,
    /// `None` if the passage was given and not searched for.
    pub effort: Option<Effort>,
    pub hits: Vec<Hit>,
    pub took: Duration,
}

impl<'a> Retrieved<'a> {
    pub fn from_context(query: &'a Query, context: &str) -> Self {
        let article = Arc::new(Article { body: context.to_owned(), ..Article::default() });
        Self {
            query,
            effort: None,
            hits: vec![Hit { article, range: 0..context.len(), score: 0.0 }],
            took: Duration::ZERO,
        }
    }
}

impl Answerer<'_> {
    /// Every question of a batch waits for all of it, so each one's `took_ms` is the batch's.
    pub fn reply(self, batch: &[Retrieved]) -> Result<Vec<Reply>> {
        let start = Instant::now();
        let readings = self.read(batch)?;
        let read = start.elapsed();
        let mut replies: Vec<_> =
            batch.iter().zip(&readings).map(|(retrieved, readings)| self.compose(retrieved, readings)).collect();
        let (took, retrieved) = (start.elapsed(), batch.iter().map(|retrieved| retrieved.took).sum::<Duration>());
        for reply in &mut replies {
            reply.took_ms = milliseconds(retrieved + took);
            reply.explanation.read_ms = milliseconds(read);
            reply.explanation.merge_ms = milliseconds(took - read);
        }
        Ok(replies)
    }

    pub fn read(self, batch: &[Retrieved]) -> Result<Vec<Vec<Reading>>> {
        let passages: Vec<Vec<_>> =
            batch.iter().map(|retrieved| retrieved.hits.iter().map(Hit::passage).collect()).collect();
        let tasks = batch
            .iter()
            .zip(&passages)
            .map(|(retrieved, passages)| Task { question: &retrieved.query.question, passages });
        Ok(self.model.read(&tasks.collect::<Vec<_>>())?)
    }

    fn compose(self, retrieved: &Retrieved, readings: &[Reading]) -> Reply {
        let Retrieved { query, effort, hits, .. } = retrieved;
        let groups = merge(hits, readings, query.k.unwrap_or(DEFAULT_ANSWERS));
        let answered = groups.first().is_some_and(|best| self.calibration.judge(*effort, best.features).1);
        let mut ceiling = 1.0f32;
        let answers = groups.into_iter().map(|Group { spans, features }| {
            ceiling = ceiling.min(self.calibration.judge(*effort, features).0);
            Answer {
                text: hits[spans[0].0].text()[spans[0].1.range.clone()].to_owned(),
                confidence: ceiling,
                evidence: spans.into_iter().map(|(hit, span)| Evidence::new(&hits[hit], span.range)).collect(),
            }
        });
        let explanation = explain(retrieved, readings);
        Reply { question: query.question.clone(), answered, took_ms: 0.0, answers: answers.collect(), explanation }
    }
}

fn explain(retrieved: &Retrieved, readings: &[Reading]) -> Explanation {
    let candidates = retrieved.hits.iter().zip(readings).map(|(hit, reading)| Candidate {
        article: hit.article.id.clone(),
        title: hit.article.title.clone(),
        retrieval_score: hit.score,
        relevance: reading.relevance,
        span: reading.spans.first().map(|span| hit.text()[span.range.clone()].to_owned()),
        span_score: reading.spans.first().map(|span| span.score),
    });
    Explanation {
        terms: terms::of_question(&retrieved.query.question),
        retrieve_ms: milliseconds(retrieved.took),
        tokens: readings.iter().map(|reading| reading.tokens).sum(),
        candidates: candidates.collect(),
        ..Explanation::default()
    }
}

fn milliseconds(duration: Duration) -> f64 {
    duration.as_micros() as f64 / 1000.0
}
