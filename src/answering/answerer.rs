use std::collections::HashSet;
use std::time::{Duration, Instant};

use porsa_models::{Model, Reading};
use porsa_text::Period;
use porsa_text::question::{Unquotable, unquotable};

use super::merge::{Group, merge};
use super::{Answer, Calibration, Candidate, Evidence, Explanation, Fit, Reply, Retrieved};
use crate::Result;

const DEFAULT_ANSWERS: usize = 3;
/// Another answer disputes the first if its passage alone would give it with this probability, and
/// the model scores it at most this far behind.
const DISPUTING_PROBABILITY: f32 = 0.5;
const DISPUTING_MARGIN: f32 = 4.0;

#[derive(Clone, Copy)]
pub(crate) struct Answerer<'a> {
    pub model: &'a Model,
    /// `None` if `model` reranks too.
    pub reranker: Option<&'a Model>,
    pub calibration: &'a Calibration,
}

impl Answerer<'_> {
    /// Every question of a batch waits for all of it, so each one's `took_ms` is the batch's.
    pub fn reply(self, batch: &mut [Retrieved]) -> Result<Vec<Reply>> {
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

    fn compose(self, retrieved: &Retrieved, readings: &[Reading]) -> Reply {
        let Retrieved { query, effort, time, passages, .. } = retrieved;
        let mut groups = merge(passages, readings, query.k.unwrap_or(DEFAULT_ANSWERS));
        for Group { spans, features, .. } in &mut groups {
            if time.as_ref().is_some_and(|time| time.is_belied(&passages[spans[0].0].hit, &spans[0].1.range)) {
                features.fit = Some(Fit::Other);
            }
        }
        let is_firm = time.as_ref().is_some_and(|time| time.is_firm);
        let is_stale =
            is_firm && groups.first().is_none_or(|best| matches!(best.features.fit, Some(Fit::Undated | Fit::Other)));
        let unquotable = unquotable(&query.question).filter(|why| effort.is_some() || *why == Unquotable::YesOrNo);
        let answered = !is_stale
            && unquotable.is_none()
            && groups.first().is_some_and(|best| self.calibration.judge(*effort, best.features).1);
        let mut ceiling: f32 = if unquotable.is_some() { 0.0 } else { 1.0 };
        let answers = groups.iter().map(|group| {
            ceiling = ceiling.min(self.calibration.judge(*effort, group.features).0);
            let (passage, best) = (&passages[group.spans[0].0].hit, &group.spans[0].1);
            let evidence: Vec<_> = group
                .spans
                .iter()
                .flat_map(|(index, span)| Evidence::with_copies(&passages[*index], span.range.clone()))
                .collect();
            Answer {
                text: passage.text()[best.range.clone()].to_owned(),
                confidence: self.calibration.curve(*effort).map(|_| ceiling),
                score: ceiling,
                amount: group.meaning.amount.clone(),
                date: group.meaning.date,
                age_days: passages[group.spans[0].0].distance.filter(|_| group.features.fit == Some(Fit::Within)),
                sources: evidence
                    .iter()
                    .filter(|evidence| evidence.copy_of.is_none())
                    .map(|evidence| &evidence.article)
                    .collect::<HashSet<_>>()
                    .len(),
                conflicts: disputes(retrieved, group, &groups[0]),
                evidence,
            }
        });
        Reply {
            question: query.question.clone(),
            answered,
            took_ms: 0.0,
            partial: retrieved.is_partial,
            unquotable,
            time_covered: is_firm.then_some(!is_stale),
            time: time.clone(),
            undated_left_out: None,
            answers: answers.collect(),
            explanation: explain(retrieved, readings),
        }
    }
}

/// Whether another article says something else, as surely, about the same day. Over longer times
/// a different figure is more likely a change.
fn disputes(retrieved: &Retrieved, group: &Group, first: &Group) -> bool {
    let [ours, theirs] = [group, first].map(|group| &retrieved.passages[group.spans[0].0]);
    let [our_day, their_day] = [ours, theirs]
        .map(|passage| passage.hit.article.published.map(Period::from).filter(|period| period.days() == 1));
    let is_same_time = our_day.is_some() && our_day == their_day
        || ours.fit == Some(Fit::Mentions) && theirs.fit == Some(Fit::Mentions);
    let is_sure = |group: &Group| group.features.probability >= DISPUTING_PROBABILITY && group.features.relevance > 0.0;
    let is_close = group.features.score >= first.features.score - DISPUTING_MARGIN;
    is_same_time
        && ours.hit.article.id != theirs.hit.article.id
        && is_sure(group)
        && is_sure(first)
        && is_close
        && !group.meaning.agrees_with(&first.meaning)
}

fn explain(retrieved: &Retrieved, readings: &[Reading]) -> Explanation {
    let candidates = retrieved.passages.iter().zip(readings).map(|(chosen, reading)| Candidate {
        article: chosen.hit.article.id.clone(),
        title: chosen.hit.article.title.clone(),
        copies: chosen.copies.len(),
        retrieval_score: chosen.hit.score,
        time_penalty: chosen.penalty,
        relevance: reading.relevance,
        span: reading.spans.first().map(|span| chosen.hit.text()[span.range.clone()].to_owned()),
        span_score: reading.spans.first().map(|span| span.score),
    });
    Explanation {
        terms: retrieved.terms.clone(),
        retrieve_ms: milliseconds(retrieved.took),
        tokens: readings.iter().map(|reading| reading.tokens).sum(),
        candidates: candidates.collect(),
        ..Explanation::default()
    }
}

pub(crate) fn milliseconds(duration: Duration) -> f64 {
    duration.as_micros() as f64 / 1000.0
}
