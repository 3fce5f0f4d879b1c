use std::collections::HashMap;

use porsa_models::{Reading, Span};

use super::meaning::Meaning;
use super::{Chosen, Features};

/// A span scored this far below the best of its answer is the same words by chance, not evidence.
const EVIDENCE_MARGIN: f32 = 9.0;
const RIVAL_MARGIN: f32 = 5.0;
/// What a passage's rank weighs against its spans' scores. Tuned on dev questions.
const PER_RANK: f32 = 1.5;
/// How many spans are weighed for each answer wanted. The rest weigh next to nothing.
const SPANS_PER_ANSWER: usize = 12;

/// Spans that say the same thing.
pub(crate) struct Group {
    /// Each with the index of its passage, best first.
    pub spans: Vec<(usize, Span)>,
    pub meaning: Meaning,
    pub features: Features,
}

/// The best `count` answers in the readings of `passages`.
pub(crate) fn merge(passages: &[Chosen], readings: &[Reading], count: usize) -> Vec<Group> {
    let penalties = penalties(passages, readings);
    let indexed = readings
        .iter()
        .enumerate()
        .flat_map(|(passage, reading)| reading.spans.iter().map(move |span| (passage, span)));
    let mut spans: Vec<_> =
        indexed.map(|(passage, span)| Scored { passage, span, score: span.score - penalties[passage] }).collect();
    spans.sort_by(|a, b| b.score.total_cmp(&a.score));
    spans.truncate(SPANS_PER_ANSWER * count.max(4));
    let Some(top) = spans.first().map(|best| best.score) else { return Vec::new() };

    let (mut drafts, mut places) = (Vec::<Draft>::new(), HashMap::new());
    for scored in spans {
        let meaning = Meaning::of(&passages[scored.passage].hit, &scored.span.range);
        let place = *places.entry(meaning.key.clone()).or_insert_with(|| {
            drafts.push(Draft { meaning, spans: Vec::new(), weight: 0.0 });
            drafts.len() - 1
        });
        drafts[place].weight += f64::from(scored.score - top).exp();
        drafts[place].spans.push(scored);
    }
    drafts.sort_by(|a, b| b.weight.total_cmp(&a.weight));

    let mut groups = Vec::<Group>::new();
    for draft in &drafts {
        let Scored { passage, span: best, .. } = draft.spans[0];
        // A longer or shorter cut of a better answer is not another answer.
        let overlaps = |(other_passage, other): &(usize, Span)| {
            *other_passage == passage && other.range.start < best.range.end && best.range.start < other.range.end
        };
        if groups.len() < count && !groups.iter().flat_map(|group| &group.spans).any(overlaps) {
            groups.push(Group {
                spans: draft.evidence(),
                meaning: draft.meaning.clone(),
                features: draft.features(&drafts, &passages[passage]),
            });
        }
    }
    groups
}

/// A passage away from the time asked for is outdated once a nearer one answers nearly as well.
fn penalties(passages: &[Chosen], readings: &[Reading]) -> Vec<f32> {
    let read =
        || passages.iter().zip(readings).filter_map(|(passage, reading)| Some((passage, reading.spans.first()?)));
    let handicap = |passage: &Chosen| passage.penalty + PER_RANK * passage.behind;
    let leader = read().max_by(|a, b| (a.1.score - handicap(a.0)).total_cmp(&(b.1.score - handicap(b.0))));
    let is_rival = |span: &Span| {
        leader.is_some_and(|(_, best)| {
            span.score >= best.score - RIVAL_MARGIN && (span.relevance > 0.0 || best.relevance <= 0.0)
        })
    };
    let nearest = read().filter(|(_, span)| is_rival(span)).filter_map(|(passage, _)| passage.distance).min();
    let is_outdated =
        |passage: &Chosen| passage.distance.zip(nearest).is_some_and(|(distance, nearest)| distance > nearest);
    passages
        .iter()
        .map(|passage| handicap(passage) + if is_outdated(passage) { RIVAL_MARGIN + 1.0 } else { 0.0 })
        .collect()
}

#[derive(Clone, Copy)]
struct Scored<'a> {
    passage: usize,
    span: &'a Span,
    /// After its passage's penalty.
    score: f32,
}

struct Draft<'a> {
    meaning: Meaning,
    spans: Vec<Scored<'a>>,
    weight: f64,
}

impl Draft<'_> {
    /// One span for each passage.
    fn evidence(&self) -> Vec<(usize, Span)> {
        let mut evidence = Vec::<(usize, Span)>::new();
        for scored in self.spans.iter().filter(|scored| scored.score >= self.spans[0].score - EVIDENCE_MARGIN) {
            if evidence.iter().all(|(other, _)| *other != scored.passage) {
                evidence.push((scored.passage, scored.span.clone()));
            }
        }
        evidence
    }

    fn features(&self, all: &[Draft], passage: &Chosen) -> Features {
        let best = self.spans[0];
        let agreeing: Vec<_> = all.iter().filter(|other| self.meaning.agrees_with(&other.meaning)).collect();
        let share =
            agreeing.iter().map(|draft| draft.weight).sum::<f64>() / all.iter().map(|draft| draft.weight).sum::<f64>();
        let in_passage = agreeing.iter().flat_map(|draft| &draft.spans).filter(|other| other.passage == best.passage);
        Features {
            share: share as f32,
            probability: in_passage.map(|other| other.span.probability).sum(),
            relevance: best.span.relevance,
            score: best.span.score,
            behind: passage.behind,
            fit: passage.fit,
        }
    }
}
